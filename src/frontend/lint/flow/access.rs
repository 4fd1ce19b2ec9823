//! Derefs, loads, stores and the other instructions that reach beyond their operands.

use std::hash::BuildHasher;

use super::Walk;
use super::condition::Condition;
use super::control::{Fact, Lanes};
use super::interval::Interval;
use super::memory::Place;
use super::term::{Owner, Taint, TermId, Undefined, UndefinedId, mix};
use crate::Stage;
use crate::nir::interface::Component;
use crate::nir::{Builtin, Interpolation, Kind, LocalId, Mode, Op, Value, VarId};

impl Walk<'_> {
    /// Gives cells to the globals and outputs that only this invocation writes.
    pub(super) fn allocate_globals(&mut self) {
        let shader = &self.object.ir;
        for (id, variable) in shader.variables.iter() {
            // The walk then ends at its first step.
            if self.terms.is_exhausted() {
                return;
            }
            let is_own_output = shader.stage != Stage::TessControl && !variable.qualifiers.fetch;
            if variable.mode == Mode::Global || variable.mode == Mode::Output && is_own_output {
                self.globals[id] = Some(self.memory.allocate(variable.ty));
                let place = self.global_place(id);
                self.memory.undefine(&mut self.terms, place, Owner::Global(id), Condition::ALWAYS, None);
            }
        }
    }

    pub(super) fn global_place(&mut self, id: VarId) -> Place {
        let variable = &self.object.ir.variables[id];
        let (first, count) = match (self.globals[id], variable.mode) {
            (Some(first), _) => (first, self.memory.cell_count(variable.ty)),
            (None, Mode::Input) => (0, self.memory.cell_count(variable.vertex_type(&self.object.ir.types))),
            (None, _) => (0, 0),
        };
        Place {
            ty: variable.ty,
            mode: variable.mode,
            variable: Some(id),
            first,
            count,
            is_exact: true,
            is_per_vertex: variable.per_vertex,
            number: mix(2, id.index() as u64),
            taint: Taint::default(),
        }
    }

    pub(super) fn local_place(&mut self, local: LocalId) -> Place {
        let ty = self.frame.code.locals[local.index()].ty;
        let is_new = self.frame.locals[local].is_none();
        let place = Place {
            ty,
            mode: Mode::Local,
            variable: None,
            first: *self.frame.locals[local].get_or_insert_with(|| self.memory.allocate(ty)),
            count: self.memory.cell_count(ty),
            is_exact: true,
            is_per_vertex: false,
            number: mix(3, local.index() as u64),
            taint: Taint::default(),
        };
        if is_new && let Some(name) = self.frame.sites.unset_local(local) {
            self.memory.undefine(&mut self.terms, place, Owner::Local(name.start), Condition::ALWAYS, None);
        }
        place
    }

    pub(super) fn fact(&mut self, value: Value) -> Option<Fact> {
        match self.frame.code.deref_mode(value) {
            Some(_) => self.frame.facts[value],
            None => Some(Fact::Lanes(self.lanes(value))),
        }
    }

    pub(super) fn place(&self, deref: Value) -> Option<Place> {
        let Fact::Place(index) = self.frame.facts[deref]? else { return None };
        Some(self.places[index as usize])
    }

    /// Works out an instruction that is neither a marker, a jump nor a call.
    #[inline(always)]
    pub(super) fn instruction(&mut self, value: Value) {
        let code = self.frame.code;
        let op = code.op(value);
        let operands = code.operands(value);
        let lanes = match op {
            Op::Param(position) => return self.frame.facts[value] = self.frame.arguments[position as usize],
            Op::DerefCast(_) => return self.frame.facts[value] = self.frame.facts[operands[0]],
            Op::DerefVar(..) | Op::DerefLocal(..) | Op::DerefArray(_) | Op::DerefField(..) => return self.deref(value),
            Op::Store(mask) => return self.store(value, mask),
            Op::Copy => return self.copy(value),
            Op::Discard => return self.discarded = self.terms.conditions.or(self.discarded, self.path),
            Op::EmitVertex(stream) => return self.emit_vertex(value, stream),
            Op::Load | Op::Interpolate(_) if let Some(place) = self.place(operands[0]) => self.load(value, &place),
            Op::Phi if let Some(lanes) = self.phi(value) => lanes,
            Op::Alu(alu) => self.arithmetic(value, alu),
            Op::Swizzle(picked) => {
                let source = self.lanes(operands[0]);
                let width = usize::from(code.ty(value).lanes);
                std::array::from_fn(|lane| source[usize::from(picked[if lane < width { lane } else { 0 }])])
            }
            Op::Vector => self.each_lane(value, |walk, lane| walk.lanes(operands[lane])[0]),
            _ => self.other(value),
        };
        self.frame.facts[value] = Some(Fact::Lanes(lanes));
    }

    #[inline(never)]
    fn deref(&mut self, value: Value) {
        let code = self.frame.code;
        let place = match code.op(value) {
            Op::DerefVar(variable, _) => Some(self.global_place(variable)),
            Op::DerefLocal(local, _) => Some(self.local_place(local)),
            _ => self.part(value),
        };
        self.frame.facts[value] = place.map(|place| {
            self.places.push(place);
            Fact::Place(self.places.len() as u32 - 1)
        });
    }

    fn part(&mut self, deref: Value) -> Option<Place> {
        let code = self.frame.code;
        let parent = code.operand(deref, 0);
        let mut place = self.place(parent)?;
        if let Op::DerefField(position, _) = code.op(deref) {
            place.number = mix(place.number, position.into());
            return Some(self.memory.part(place, code.deref_type(deref), Some(position)));
        }
        let [index, ..] = self.lanes(code.operand(deref, 1));
        let index = self.terms[index];
        self.consume(index.taint, deref);
        place.number = mix(place.number, index.number);
        place.taint.is_divergent |= index.taint.is_divergent;
        if std::mem::take(&mut place.is_per_vertex) {
            return Some(Place { ty: code.deref_type(deref), ..place });
        }
        let position = index.range.constant().filter(|&it| it >= 0.0).map(|it| it as u32);
        Some(self.memory.part(place, code.deref_type(deref), position))
    }

    #[inline(never)]
    fn load(&mut self, load: Value, place: &Place) -> Lanes {
        match place.is_tracked() {
            true if place.is_exact => {
                self.each_lane(load, |walk, lane| walk.read_cell(load, place.cells().start, lane))
            }
            true => self.each_lane(load, |walk, lane| walk.read_some_cell(load, *place, lane)),
            false => self.each_lane(load, |walk, lane| walk.read_outside(load, place, lane)),
        }
    }

    #[inline]
    fn read_cell(&mut self, read: Value, cell: usize, lane: usize) -> TermId {
        let Some(stored) = self.memory.cells[cell].lanes[lane] else { return self.terms.unknown(Taint::default()) };
        let term = self.terms.on_path(stored, self.path);
        match self.terms[term].taint.undefined {
            Some(cause) => self.read_undefined(read, term, cause),
            None => term,
        }
    }

    /// Reads a term that has no value on some paths.
    #[inline(never)]
    fn read_undefined(&mut self, read: Value, term: TermId, cause: UndefinedId) -> TermId {
        let cause = self.terms[cause];
        let live = self.live();
        if self.terms.conditions.and(cause.when, live) == Condition::NEVER {
            return self.terms.with_undefined(term, None);
        }
        if cause.read.is_some() {
            return term;
        }
        let branch = self.deciding_test(cause.when);
        self.terms.with_undefined(term, Some(Undefined { read: Some(self.site(read)), branch, ..cause }))
    }

    /// Reads one of several cells. That is undefined only if nothing has written any of them.
    fn read_some_cell(&mut self, read: Value, place: Place, lane: usize) -> TermId {
        let cells = &self.memory.cells[place.cells()];
        if cells.iter().all(|cell| !cell.is_written) {
            return self.read_cell(read, place.cells().start, lane);
        }
        let mut taint = place.taint;
        for term in cells.iter().filter_map(|cell| cell.lanes[lane]) {
            taint = self.terms.join(taint, Taint { undefined: None, ..self.terms[term].taint });
        }
        self.terms.unknown(taint)
    }

    /// Reads memory that this invocation does not write alone.
    fn read_outside(&mut self, read: Value, place: &Place, lane: usize) -> TermId {
        let mut taint = place.taint;
        let mut range = Interval::ANY;
        let mut number = mix(place.number, lane as u64);
        match (place.mode, place.variable) {
            (Mode::Input | Mode::SystemValue, Some(variable)) => {
                let (is_divergent, known) = self.input(variable, lane);
                taint.is_divergent |= is_divergent;
                range = known;
                if place.mode == Mode::Input && place.is_exact {
                    taint.inputs = self.input_bit(Component { variable, cell: place.first, lane: lane as u8 }, read);
                }
            }
            (Mode::Ssbo | Mode::Shared | Mode::Output, _) => number = self.terms.fresh_number(),
            _ => {}
        }
        self.terms.opaque(number, range, taint)
    }

    /// Whether an input may differ among the invocations that run together, and its range.
    fn input(&self, variable: VarId, lane: usize) -> (bool, Interval) {
        use Builtin::*;
        let variable = &self.object.ir.variables[variable];
        let group = self.object.ir.layout.local_size;
        let size = group.and_then(|sizes| sizes.get(lane).copied());
        match (variable.builtin, size) {
            (Some(LocalInvocationID), Some(size)) => (size > 1, Interval::new(0.0, f64::from(size) - 1.0)),
            (Some(GlobalInvocationID), _) => (size != Some(1), Interval::ANY),
            (Some(LocalInvocationIndex), _) => (group != Some([1; 3]), Interval::ANY),
            (Some(FragCoord), _) => (true, if lane == 2 { Interval::UNIT } else { Interval::NOT_NEGATIVE }),
            (Some(PointCoord | SamplePosition), _) => (true, Interval::UNIT),
            (Some(TessCoord | SampleMaskIn | HelperInvocation | SubGroupInvocation | SubgroupID | InvocationID), _) => {
                (true, Interval::ANY)
            }
            _ if variable.mode == Mode::SystemValue => (false, Interval::ANY),
            _ => (variable.qualifiers.interpolation != Some(Interpolation::Flat), Interval::ANY),
        }
    }

    /// The bit of an input's component in a taint. Those after the first 64 have none.
    fn input_bit(&mut self, component: Component, read: Value) -> u64 {
        if self.object.ir.stage == Stage::Vertex {
            return 0;
        }
        let site = self.site(read);
        if self.inputs.len() < u64::BITS as usize {
            self.inputs.entry(component).or_insert((site, false));
        }
        let Some((bit, _, (_, is_always_read))) = self.inputs.get_full_mut(&component) else { return 0 };
        *is_always_read |= self.path == Condition::ALWAYS;
        1 << bit
    }

    #[inline(never)]
    fn store(&mut self, store: Value, mask: u8) {
        let &[target, value] = self.frame.code.operands(store) else { unreachable!("a store has two operands") };
        let lanes = self.lanes(value);
        let Some(place) = self.place(target) else { return };
        self.check_stored_constant(store, target, value);
        let written = (0..self.frame.code.ty(value).lanes.into()).filter(|lane| mask >> lane & 1 != 0);
        for lane in written {
            let taint = self.terms[lanes[lane]].taint;
            if !place.is_tracked() {
                self.consume(taint, store);
            } else if place.is_exact {
                self.memory.write(&mut self.terms, place.cells().start, lane, lanes[lane], self.path);
            } else {
                // The cells cannot say which of them holds the value, so its effect is taken for granted here.
                self.used_inputs |= taint.inputs;
                self.overwrite(place, 1 << lane, Taint { is_divergent: taint.is_divergent, ..place.taint });
            }
        }
    }

    #[inline(never)]
    fn copy(&mut self, copy: Value) {
        let &[target, source] = self.frame.code.operands(copy) else { unreachable!("a copy has two operands") };
        let (Some(target), Some(source)) = (self.place(target), self.place(source)) else { return };
        if !target.is_tracked() {
            return;
        }
        if !target.is_exact || !source.is_exact || source.is_tracked() && source.count != target.count {
            return self.overwrite(target, u8::MAX, source.taint);
        }
        for (offset, cell) in target.cells().enumerate() {
            for lane in 0..self.memory.cells[cell].width.into() {
                let term = match source.is_tracked() {
                    true => self.read_cell(copy, source.cells().start + offset, lane),
                    false => {
                        let number = mix(source.number, offset as u64);
                        self.read_outside(copy, &Place { first: source.first + offset as u32, number, ..source }, lane)
                    }
                };
                self.memory.write(&mut self.terms, cell, lane, term, self.path);
            }
        }
    }

    /// Gives some lanes of each of a place's cells a value that is unknown, and defined.
    pub(super) fn overwrite(&mut self, place: Place, mask: u8, taint: Taint) {
        for cell in place.cells().filter(|_| place.is_tracked()) {
            for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
                let unknown = self.terms.unknown(taint);
                self.memory.write(&mut self.terms, cell, lane, unknown, self.path);
            }
        }
    }

    #[inline(never)]
    fn emit_vertex(&mut self, emit: Value, stream: u8) {
        self.budget = self.budget.saturating_sub(self.object.ir.variables.id_bound() / 4);
        self.check_outputs(Some((emit, stream)));
        let site = self.site(emit);
        for (id, _) in self.object.ir.variables.of_mode(Mode::Output) {
            let place = self.global_place(id);
            self.memory.undefine(&mut self.terms, place, Owner::Global(id), self.path, Some(site));
        }
    }

    /// Textures, derivatives, atomics and the like. Their operands have an effect, and their result is unknown.
    #[inline(never)]
    fn other(&mut self, value: Value) -> Lanes {
        let code = self.frame.code;
        let op = code.op(value);
        let mut number = mix(4, rustc_hash::FxBuildHasher.hash_one(op));
        let mut is_divergent = false;
        for &operand in code.operands(value) {
            if let Some(place) = self.place(operand) {
                number = mix(number, place.number);
                is_divergent |= place.taint.is_divergent;
            } else if code.deref_mode(operand).is_none() {
                for &lane in &self.lanes(operand)[..code.ty(operand).lanes.into()] {
                    let term = self.terms[lane];
                    number = mix(number, term.number);
                    is_divergent |= term.taint.is_divergent;
                    // A derivative works lane by lane, and its unused lanes harm nothing.
                    if !matches!(op, Op::Derivative(..)) {
                        self.consume(term.taint, value);
                    }
                }
            }
        }
        if self.is_thorough {
            self.check_divergence(value, is_divergent);
        }
        if !matches!(op, Op::Tex(_) | Op::Derivative(..)) {
            number = self.terms.fresh_number();
        }
        let is_divergent = match op {
            Op::Subgroup(_) | Op::Reduce(..) => false,
            _ => is_divergent || op.has_effects() && code.ty(value).kind != Kind::Void,
        };
        let taint = Taint { is_divergent, ..Taint::default() };
        self.each_lane(value, |walk, lane| walk.terms.opaque(mix(number, lane as u64), Interval::ANY, taint))
    }
}
