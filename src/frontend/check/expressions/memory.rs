//! Reading and writing operands: the rules, the record of each use, and the loads and stores.

use super::Expressions;
use super::operand::{Operand, Place, Repr, Swizzle};
use crate::frontend::builtins::Columns;
use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::check::handles;
use crate::frontend::check::names::{BindingId, ReadOnly};
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::TokenRange;
use crate::nir::{Access, Alu, Contents, Function, Mode, Numeric, Op, Type, Value, Variable};

/// The choice that a run-time index makes among `count` values.
#[inline(never)]
pub fn choose(
    code: &mut Function,
    index: Value,
    count: u8,
    mut option: impl FnMut(&mut Function, u8) -> Value,
) -> Value {
    let mut chosen = option(code, 0);
    for position in 1..count {
        let number = code.uint(position.into());
        let candidate = option(code, position);
        let matches = code.alu(Alu::IEq, &[index, number]);
        chosen = code.select(matches, candidate, chosen);
    }
    chosen
}

/// The lanes of a whole vector that a place selects.
#[inline]
pub fn select_lanes(code: &mut Function, whole: Value, place: &Place) -> Value {
    let value = match place.swizzle {
        Some(swizzle) => code.swizzle(whole, swizzle.lanes()),
        None => whole,
    };
    match place.lane {
        Some(index) => choose(code, index, code.ty(value).lanes, |code, lane| code.lane(value, lane)),
        None => value,
    }
}

impl Expressions<'_, '_> {
    /// Uses an operand's value: records the read, and loads it if it is numeric.
    #[inline]
    pub fn read(&mut self, operand: Operand) -> Checked<Operand> {
        self.note_read(&operand)?;
        Ok(self.loaded(operand))
    }

    #[inline(always)]
    pub(super) fn note_read(&mut self, operand: &Operand) -> Checked<()> {
        match operand.binding() {
            Some(id) if !self.is_read_again(id, operand.ty) => self.note_variable_read(id, operand.ty, operand.at),
            None if matches!(operand.repr, Repr::Instance { .. }) => Err(self.block_is_no_value(operand.at)),
            _ => Ok(()),
        }
    }

    #[cold]
    fn block_is_no_value(&mut self, at: TokenRange) -> Reported {
        error!(self.cx, OPERAND_TYPE, at, "a block is not a value; select one of its members")
    }

    /// Whether numbers are read from a readable variable that has been read before, which leaves nothing to note.
    #[inline(always)]
    fn is_read_again(&self, id: BindingId, ty: Type) -> bool {
        let binding = &self.names[id];
        binding.usage.read.is_some() && !binding.access.contains(Access::WRITEONLY) && ty.numeric().is_some()
    }

    #[inline(never)]
    fn note_variable_read(&mut self, id: BindingId, ty: Type, at: TokenRange) -> Checked<()> {
        if self.names[id].usage.read.is_none() {
            self.names[id].usage.read = Some(self.cx.span(at));
            self.functions.current.check_initialized(self.cx, self.names, id, at);
        }
        // A copy of it may take a handle from each of its parts.
        if handles::has_handles(self.cx, ty) && ty.handle().is_none() {
            self.spell_out(ty, at)?;
        }
        if self.names[id].access.contains(Access::WRITEONLY) && !self.cx.types.contains(ty, Contents::IMAGE) {
            bail!(self.cx, MEMORY_ACCESS, at, "this reads a variable that is `writeonly`");
        }
        Ok(())
    }

    /// Loads an operand if it is numeric and still in memory.
    #[inline(always)]
    pub(super) fn loaded(&mut self, mut operand: Operand) -> Operand {
        self.load(&mut operand);
        operand
    }

    /// The same in place.
    #[inline]
    pub(super) fn load(&mut self, operand: &mut Operand) {
        if let (Repr::Place(place), Some(shape)) = (&operand.repr, operand.ty.numeric()) {
            self.code.move_to(operand.at);
            self.code.set_current_precision(operand.precision);
            let columns = match shape.columns {
                1 => {
                    let whole = self.code.load(place.deref);
                    [select_lanes(self.code, whole, place); 4]
                }
                count => self.load_columns(place.deref, count),
            };
            self.code.set_current_precision(None);
            operand.repr = Repr::Values(columns);
        }
    }

    #[inline(never)]
    fn load_columns(&mut self, matrix: Value, count: u8) -> Columns {
        columns_from(count, |column| {
            let deref = self.code.deref_element(&self.cx.types, matrix, column as u32);
            self.code.load(deref)
        })
    }

    /// Checks that an operand can be assigned to, and records the write.
    pub fn writable(&mut self, operand: &Operand) -> Checked<Place> {
        let reason = match operand.repr {
            Repr::Place(_) | Repr::Mixed { .. } if handles::is_opaque(self.cx, operand.ty) => "an opaque variable",
            Repr::Place(place @ Place { read_only: None, binding: Some(id), .. }) => {
                let binding = &mut self.names[id];
                binding.usage.written.get_or_insert_with(|| self.cx.span(operand.at));
                // Outside a buffer, `readonly` is about a handle's image.
                if !binding.access.contains(Access::READONLY) || self.code.deref_mode(place.deref) != Some(Mode::Ssbo) {
                    self.evaluation.effects += 1;
                    return Ok(place);
                }
                "a variable that is `readonly`"
            }
            Repr::Place(Place { read_only: Some(ReadOnly::Input), .. }) => "an input",
            Repr::Place(Place { read_only: Some(ReadOnly::Uniform), .. }) => "a uniform",
            Repr::Place(Place { read_only: Some(ReadOnly::Constant), .. }) => "a `const` variable",
            Repr::Place(Place { read_only: Some(ReadOnly::RepeatedLane), .. }) => "a swizzle that repeats a component",
            Repr::Place(Place { read_only: Some(ReadOnly::LoopIndex), .. }) => "the index of a loop in WebGL 1",
            Repr::Place(Place { read_only: Some(ReadOnly::OtherVertex), .. }) => {
                "a per-vertex output unless `gl_InvocationID` indexes it"
            }
            _ if operand.constant => "a constant",
            _ => "the result of an expression",
        };
        let reported = error!(self.cx, NOT_ASSIGNABLE, operand.at, "cannot assign to {reason}");
        if let Some(binding) = operand.binding().map(|id| &self.names[id])
            && self.globals.declaration(binding).is_none_or(|declaration| declaration.explicit)
        {
            self.cx.reporter.note(binding.span, "declared here");
        }
        Err(reported)
    }

    /// Writes a value that has been read, and has the place's type.
    pub fn store(&mut self, place: Place, value: &Operand) {
        self.code.move_to(value.at);
        match (&value.repr, value.ty.numeric()) {
            (Repr::Values(columns), Some(Numeric { columns: count @ 2.., .. })) => {
                for (index, &column) in (0..count.into()).zip(columns) {
                    let deref = self.code.deref_element(&self.cx.types, place.deref, index);
                    self.code.store(deref, column);
                }
            }
            (&Repr::Values([value, ..]), _) if place.swizzle.is_none() && place.lane.is_none() => {
                self.code.store(place.deref, value);
            }
            (&Repr::Values([value, ..]), _) => store_lanes(self.code, place, value),
            _ => {
                let source = self.address(value);
                self.copy(place.deref, source);
            }
        }
    }

    pub(super) fn copy(&mut self, destination: Value, source: Value) {
        if self.code.deref_mode(source) == Some(Mode::Uniform) {
            handles::copy_uniform(self.code, &self.cx.types, destination, source);
        } else {
            self.code.emit_void(Op::Copy, &[destination, source]);
        }
    }

    /// A deref that holds an operand which has been read.
    pub(super) fn address(&mut self, operand: &Operand) -> Value {
        match &operand.repr {
            Repr::Place(place) => place.deref,
            &Repr::Mixed { handles, .. } => handles,
            &Repr::Table(scalars) => {
                let key = (self.evaluation.pools.scalars(scalars).as_ptr().addr(), operand.ty);
                let table = self.evaluation.tables.get(&key).copied().unwrap_or_else(|| {
                    let initializer = Some(self.scalars(operand));
                    let table = Variable { initializer, ..Variable::new("table", operand.ty, Mode::Constant) };
                    self.globals.variables.add(table)
                });
                self.evaluation.tables.insert(key, table);
                self.code.deref_var(&self.globals.variables, table)
            }
            _ => {
                let temporary = self.temporary(operand.ty);
                self.store(temporary, operand);
                temporary.deref
            }
        }
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let local = self.code.add_local("", ty);
        Place::temporary(self.code.deref_local(local))
    }
}

/// Writes the lanes of a vector that a place selects.
fn store_lanes(code: &mut Function, place: Place, value: Value) {
    let width = code.deref_type(place.deref).numeric().expect("only a vector has lanes").rows;
    let swizzle = place.swizzle.unwrap_or(Swizzle::identity(width));
    let Some(index) = place.lane else {
        let mut spread = [0; 4];
        let mut mask = 0;
        for (&lane, position) in swizzle.lanes().iter().zip(0..) {
            spread[usize::from(lane)] = position;
            mask |= 1 << lane;
        }
        let value = code.swizzle(value, &spread[..width.into()]);
        code.emit_void(Op::Store(mask), &[place.deref, value]);
        return;
    };
    // Other invocations may write the other lanes, so this must not write back what it read.
    let value = code.splat(value, width);
    for (&lane, position) in swizzle.lanes().iter().zip(0..) {
        let position = code.uint(position);
        let matches = code.alu(Alu::IEq, &[index, position]);
        code.if_then(matches, |code| {
            code.emit_void(Op::Store(1 << lane), &[place.deref, value]);
        });
    }
}
