//! Lets code use an array or structure where it is, and not a copy of it.
//!
//! # The idea
//!
//! GLSL passes by value, so each call copies its aggregate arguments into locals, and `inout` ones back again. Once
//! lowered, a copy costs as much as its type is large. After inlining, most are not needed:
//!
//! ```text
//! copy $t, @table                            copy $t, $s
//! x = $t[i]          =>   x = @table[i]      $t.a = 1.0      =>   $s.a = 1.0
//!                                            copy $s, $t
//! ```
//!
//! One walk finds the *lifetime* of each local that starts as a copy, and where each local is read and written. A
//! second makes the derefs of each such local start from its source instead.
//!
//! # Why it is sound
//!
//! The local's first access is the copy, and all others lie in the copy's region. So each comes after the copy, and can
//! see the source's deref. A lifetime takes in the whole of each construct that it reaches into, as that may be a loop.
//!
//! - A local that nothing else writes equals its source, for as long as nothing writes the source.
//! - A local whose last access copies it back can be its source, if nothing else touches the source meanwhile and no
//!   jump passes over the copy back.
//!
//! A local may be the copy of another that has gone. Copies are judged in order, so it is then held against what stands
//! for that one.

use crate::nir::{
    Contract, Function, LocalId, Mode, Op, OpenConstructs, PassResult, Precision, Properties, Regions, Rewrite, Shader,
    SideTable, Types, Value,
};

/// An instruction's index in the body.
type Position = u32;

/// Replaces each local that is only a copy of other memory by that memory.
pub fn opt_elide_copies(shader: &mut Shader) -> PassResult {
    Contract::new("opt_elide_copies").needs(Properties::INLINED).run(shader, |shader| {
        let function = &mut shader.functions[0];
        if shader.properties.contains(Properties::NO_COPIES) || !function.has(|op| matches!(op, Op::Copy)) {
            // That saves the passes which lower copies their own search.
            shader.properties |= Properties::SPLIT_COPIES | Properties::NO_COPIES;
            return Ok(false);
        }
        let elisions = Accesses::of(function).elisions(function, &shader.types);
        Ok(elisions.values().iter().any(Option::is_some) && elide(function, &elisions))
    })
}

/// What is done to one local.
#[derive(Clone, Default)]
struct Local {
    /// Where any instruction uses a deref of it, and where one writes it. Both are in order.
    uses: Vec<Position>,
    writes: Vec<Position>,
    /// `None` unless it starts as a copy, and is used only in the region of that.
    lifetime: Option<Lifetime>,
    /// The end of the latest lifetime of the locals that it stands for, and that only read it.
    read_until: Option<Position>,
}

#[derive(Clone, Copy)]
struct Lifetime {
    copy_in: Value,
    start: Position,
    /// How many constructs are open at the copy, and the marker that starts its region.
    depth: usize,
    region: Option<Value>,
    /// The last use so far, or the construct in that region which holds it.
    last: Value,
    /// Whether that is a copy back, which no jump passes over.
    is_copied_back: bool,
}

#[derive(Clone, Copy)]
struct Elision {
    copy_in: Value,
    copy_out: Option<Value>,
    /// The local that now holds the contents, unless those are in memory that nothing writes.
    holder: Option<LocalId>,
}

struct Accesses {
    locals: SideTable<LocalId, Local>,
    /// The locals that start as copies, in order.
    copies: Vec<LocalId>,
    /// The local that each deref names a part of, unless that is a scalar or vector.
    roots: SideTable<Value, Option<LocalId>>,
    /// Where each instruction ends. An `if` or `loop` ends with its construct.
    ends: SideTable<Value, Position>,
}

impl Accesses {
    fn of(function: &Function) -> Self {
        let locals = SideTable::from_fn(function.locals.len(), |_| Local::default());
        let mut accesses =
            Self { locals, copies: Vec::new(), roots: function.value_table(None), ends: function.value_table(0) };
        let mut regions = Regions::default();
        // The latest jump of each open loop.
        let mut jumps = OpenConstructs::<(), Option<Position>>::default();
        for (position, &value) in (0..).zip(function.body()) {
            let op = function.op(value);
            accesses.ends[value] = position;
            if op.ends_construct() {
                accesses.ends[regions.construct().expect("a marker in its construct")] = position;
            }
            regions.advance(value, op);
            match op {
                Op::Alu(_) | Op::Swizzle(_) | Op::Vector | Op::DerefVar(..) | Op::If | Op::Else | Op::EndIf => {}
                Op::DerefLocal(local, ty) => accesses.roots[value] = ty.value_type().is_none().then_some(local),
                Op::Loop => jumps.enter_loop(None),
                Op::EndLoop => _ = jumps.leave_loop(),
                Op::Break | Op::Continue => *jumps.current_loop() = Some(position),
                _ if function.operands(value).iter().all(|&operand| accesses.roots[operand].is_none()) => {}
                _ => accesses.note_uses(function, value, &regions, jumps.innermost_loop().and_then(|jump| *jump)),
            }
        }
        accesses
    }

    fn note_uses(&mut self, function: &Function, user: Value, regions: &Regions, last_jump: Option<Position>) {
        let position = self.ends[user];
        let op = function.op(user);
        let operands = function.operands(user);
        for (index, &deref) in operands.iter().enumerate() {
            let Some(id) = self.roots[deref] else { continue };
            if function.deref_parent(user).is_some() {
                self.roots[user] = Some(id);
            }
            let local = &mut self.locals[id];
            let is_write = op.has_effects() && (index == 0 || op != Op::Copy);
            let is_whole_copy = op == Op::Copy && function.deref_parent(deref).is_none();
            if local.uses.is_empty() && is_whole_copy && is_write {
                local.lifetime = Some(Lifetime::starting(user, position, regions));
                self.copies.push(id);
            } else if let Some(lifetime) = local.lifetime {
                let returns = is_whole_copy && !is_write && operands[0] == function.operand(lifetime.copy_in, 1);
                let is_sure = regions.depth() == lifetime.depth && last_jump.is_none_or(|jump| jump < lifetime.start);
                local.lifetime = lifetime.extended(user, regions, returns && is_sure);
            }
            local.uses.push(position);
            if is_write {
                local.writes.push(position);
            }
        }
    }

    fn elisions(mut self, function: &Function, types: &Types) -> SideTable<LocalId, Option<Elision>> {
        let mut elisions = function.local_table(None);
        for id in std::mem::take(&mut self.copies) {
            elisions[id] = self.elision(function, types, id, &elisions);
        }
        elisions
    }

    fn elision(
        &mut self,
        function: &Function,
        types: &Types,
        id: LocalId,
        earlier: &SideTable<LocalId, Option<Elision>>,
    ) -> Option<Elision> {
        let Lifetime { copy_in, start, last, is_copied_back, .. } = self.locals[id].lifetime?;
        let end = self.ends[last];
        let source = function.operand(copy_in, 1);
        let declared = &function.locals[id.index()];
        if declared.precise || function.op(source).deref_type() != Some(declared.ty) {
            return None;
        }
        let holder = match function.deref_mode(source)? {
            Mode::Constant | Mode::Uniform | Mode::Ubo => None,
            Mode::Local => {
                let named = self.roots[source]?;
                earlier[named].map_or(Some(named), |elision| elision.holder)
            }
            _ => return None,
        };
        let lies_within = |positions: &[Position], after: Position, end: Position| {
            positions.get(positions.partition_point(|&it| it <= after)).is_some_and(|&next| next <= end)
        };

        if is_copied_back {
            let holder = holder?;
            let Local { uses, read_until, .. } = &self.locals[holder];
            let is_shared = lies_within(uses, start, end - 1) || read_until.is_some_and(|until| until > start);
            let stored_as = precision_of(function, types, source, holder);
            if is_shared || Precision::higher(stored_as, declared.precision) != stored_as {
                return None;
            }
            // From here on, others may write what this local has become.
            self.locals[id].writes.push(end);
            return Some(Elision { copy_in, copy_out: Some(last), holder: Some(id) });
        }

        let is_changed = |local: LocalId| lies_within(&self.locals[local].writes, start, end);
        if is_changed(id) || holder.is_some_and(is_changed) {
            return None;
        }
        if let Some(holder) = holder {
            let read_until = &mut self.locals[holder].read_until;
            *read_until = Some(end).max(*read_until);
        }
        Some(Elision { copy_in, copy_out: None, holder })
    }
}

/// The precision of a part of a local, which for a member of a structure is the member's.
fn precision_of(function: &Function, types: &Types, deref: Value, local: LocalId) -> Option<Precision> {
    match function.deref_chain(deref).find_map(|step| function.deref_member(types, step)) {
        Some(member) => member.qualifiers.precision,
        None => function.locals[local.index()].precision,
    }
}

impl Lifetime {
    fn starting(copy_in: Value, start: Position, regions: &Regions) -> Self {
        let region = regions.open().last().map(|region| region.start);
        Self { copy_in, start, depth: regions.depth(), region, last: copy_in, is_copied_back: false }
    }

    /// The same up to another use. `None` if that lies outside the region.
    fn extended(self, user: Value, regions: &Regions, is_copied_back: bool) -> Option<Self> {
        let (outer, inner) = regions.open().split_at_checked(self.depth)?;
        let last = inner.first().map_or(user, |region| region.construct);
        (outer.last().map(|region| region.start) == self.region).then_some(Self { last, is_copied_back, ..self })
    }
}

fn elide(function: &mut Function, elisions: &SideTable<LocalId, Option<Elision>>) -> bool {
    let mut is_removed = function.value_table(false);
    for elision in elisions.values().iter().flatten() {
        for copy in elision.copy_out.into_iter().chain([elision.copy_in]) {
            is_removed[copy] = true;
        }
    }
    function.rewrite(|function, value| {
        if function.op(value).is_arithmetic() {
            return Rewrite::Keep;
        }
        for position in 0..function.operands(value).len() {
            if let Op::DerefLocal(local, _) = function.op(function.operand(value, position))
                && let Some(Elision { copy_in, .. }) = elisions[local]
            {
                // The copy has been visited, so its own source has been replaced.
                function.operands_mut(value)[position] = function.operand(copy_in, 1);
            }
        }
        if let Some(parent) = function.deref_parent(value) {
            function.set_type(value, function.ty(parent));
        }
        if is_removed[value] { Rewrite::Remove } else { Rewrite::Keep }
    })
}
