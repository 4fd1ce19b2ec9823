//! Rewrites one stage to follow a [`Packing`]: each packed vector becomes a variable, and the accesses move to those.

use smallvec::SmallVec;

use super::access::{Side, SlotComponent, lanes, reinterpret, replace_reads};
use super::pack::{PackedVector, Packing, VectorId};
use super::uses::width_of;
use super::verify::{Accessed, Moves, Trace};
use super::{Options, run_step};
use crate::linker::failure::{PassFailure, run_on};
use crate::nir::opt::{dce, simplify};
use crate::nir::{Op, Precision, Rewrite, Shader, SideTable, Type, VarId, Variable};

/// A debug build also returns what the stage did with each component, to check against the other stage.
pub(super) fn repack(
    shader: &mut Shader,
    side: Side,
    packing: &Packing,
    keeps_declarations: bool,
    options: &Options,
) -> Result<Option<Trace>, PassFailure> {
    let before = cfg!(debug_assertions).then(|| Accessed::by(shader, side.mode()));
    let mut repacker = Repacker { packing, side, moves: cfg!(debug_assertions).then(Moves::default) };
    let changed = run_step(shader, "pack_varyings", |shader| {
        let changed = repacker.replace_variables(shader, keeps_declarations);
        repacker.move_whole_variables(shader);
        changed
    })?;
    let trace = before.zip(repacker.moves).map(|(before, moves)| {
        let after = Accessed::by(shader, side.mode());
        Trace { before, moves, after }
    });
    if changed {
        if options.optimize {
            run_on(shader, simplify)?;
        }
        run_on(shader, dce)?;
    }
    Ok(trace)
}

/// A lane of one of this stage's new variables.
#[derive(Clone, Copy)]
struct Destination {
    variable: VarId,
    lane: u8,
}

struct Repacker<'a> {
    packing: &'a Packing,
    side: Side,
    /// In a debug build, where the stage's variables put each component.
    moves: Option<Moves>,
}

impl Repacker<'_> {
    /// Replaces the variables whose scalars are free to move, and returns whether there were any.
    fn replace_variables(&mut self, shader: &mut Shader, keeps_declarations: bool) -> bool {
        let Self { packing, side, .. } = *self;
        let moves_whole = |id| packing.wholes[side].binary_search_by_key(&id, |whole| whole.variable).is_ok();
        let replaced: Vec<VarId> = (shader.variables.of_mode(side.mode()))
            .filter(|&(id, variable)| variable.builtin.is_none() && !moves_whole(id))
            .map(|(id, _)| id)
            .collect();
        if replaced.is_empty() {
            return false;
        }
        let is_replaced = |id| replaced.binary_search(&id).is_ok();

        let variables: SideTable<VectorId, Option<VarId>> =
            packing.vectors.values().iter().map(|vector| declare(shader, vector, side)).collect();
        let destination = |old| {
            let packed = packing.lanes.get(&old)?;
            Some(Destination { variable: variables[packed.vector]?, lane: packed.lane })
        };
        if let Some(moves) = &mut self.moves {
            for &old in packing.lanes.keys() {
                if let Some(destination) = destination(old) {
                    moves.insert(old, start_of_lane(shader, destination));
                }
            }
        }

        replace_reads(shader, side.mode(), |shader, function, read| {
            if !is_replaced(read.address.variable) {
                return None;
            }
            Some(match destination(read.component) {
                Some(Destination { variable, lane }) => read.repeat_on_variable(shader, function, variable, lane),
                None => function.undef(function.ty(read.access).with_lanes(1)),
            })
        });
        if side == Side::Producer {
            move_stores(shader, is_replaced, destination);
        }
        if !keeps_declarations {
            shader.remove_with_derefs(replaced.iter().copied());
        }
        true
    }

    fn move_whole_variables(&mut self, shader: &mut Shader) {
        for whole in &self.packing.wholes[self.side] {
            let old = self.moves.is_some().then(|| components_of(shader, whole.variable));
            let placement = &mut shader.variables[whole.variable].placement;
            placement.slot = Some(whole.start.slot);
            placement.component = whole.start.component;
            if let (Some(moves), Some(old)) = (&mut self.moves, old) {
                moves.extend(old.into_iter().zip(components_of(shader, whole.variable)));
            }
        }
    }
}

/// Adds a packed vector's variable to one side, if that side uses it.
fn declare(shader: &mut Shader, vector: &PackedVector, side: Side) -> Option<VarId> {
    let sources: Vec<&Variable> = vector.sources[side].iter().map(|&id| &shader.variables[id]).collect();
    let first = *sources.first()?;
    let mut model = Variable { per_vertex: first.per_vertex, ..Variable::new("", first.ty, side.mode()) };
    vector.class.qualify(&mut model);
    model.qualifiers.precision = first.qualifiers.precision;
    for source in &sources {
        model.qualifiers.precision = Precision::higher(model.qualifiers.precision, source.qualifiers.precision);
        model.qualifiers.invariant |= source.qualifiers.invariant;
        model.placement.always_active |= source.placement.always_active;
    }
    let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
    let name = format!("packed:{}", names.join(","));
    let ty = Type::vector(vector.scalar, vector.lanes);
    Some(shader.add_io_like(&model, name, ty, (vector.start.slot, vector.start.component)))
}

fn move_stores(
    shader: &mut Shader,
    is_replaced: impl Fn(VarId) -> bool,
    destination: impl Fn(SlotComponent) -> Option<Destination>,
) {
    struct LaneMove {
        from: u8,
        to: Destination,
    }

    shader.rewrite_main(|shader, function, store| {
        let Op::Store(written) = function.op(store) else { return Rewrite::Keep };
        let Some(address) = shader.io_layout().accessed(function, store) else { return Rewrite::Keep };
        if !is_replaced(address.variable) {
            return Rewrite::Keep;
        }
        let mut moves = SmallVec::<[LaneMove; 4]>::new();
        for from in lanes(written) {
            if let Some(to) = destination(SlotComponent::of_lane(shader, &address, from)) {
                moves.push(LaneMove { from, to });
            }
        }
        for group in moves.chunk_by(|a, b| a.to.variable == b.to.variable) {
            let deref = shader.deref_io(function, group[0].to.variable, address.vertex);
            let Some(ty) = function.deref_type(deref).value_type() else { continue };
            let mut scalars = [function.undef(ty.with_lanes(1)); 4];
            let mut mask = 0;
            for LaneMove { from, to } in group {
                let scalar = function.lane(function.operand(store, 1), *from);
                scalars[usize::from(to.lane)] = reinterpret(function, scalar, ty.kind);
                mask |= 1 << to.lane;
            }
            let value = function.vector(&scalars[..ty.lanes.into()]);
            function.emit_void(Op::Store(mask), &[deref, value]);
        }
        Rewrite::Remove
    });
}

fn start_of_lane(shader: &Shader, Destination { variable, lane }: Destination) -> SlotComponent {
    let variable = &shader.variables[variable];
    let width = shader.types.innermost(variable.ty).numeric().map_or(1, |numeric| width_of(numeric.scalar));
    SlotComponent::in_variable(variable, (variable.placement.component + lane * width).into())
}

/// Each component that a variable takes.
fn components_of(shader: &Shader, id: VarId) -> Vec<SlotComponent> {
    let slots = shader.io_layout().footprint(&shader.variables[id]);
    slots.flat_map(|(slot, mask)| lanes(mask).map(move |component| SlotComponent { slot, component })).collect()
}
