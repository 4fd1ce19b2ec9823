//! Rewrites one stage to follow a [`Packing`]: each packed vector becomes a variable, and the accesses move to those.

use super::access::{Side, SlotComponent, lanes, reinterpret, replace_reads};
use super::pack::{PackedVector, Packing, VectorId};
use super::uses::width_of;
use super::verify::{Accessed, Moves, Trace};
use super::{Options, run_step};
use crate::linker::failure::{PassFailure, run_on};
use crate::nir::opt::{dce, remove_unused_values, simplify_new};
use crate::nir::{Function, Op, Precision, Rewrite, Shader, SideTable, Type, Value, VarId, Variable};

/// Bounds the search among the stores that wait. No target has this many slots.
const MOST_PENDING: usize = 256;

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
    let first_new = shader.main().id_bound();
    let changed = run_step(shader, "pack_varyings", |shader| {
        let changed = repacker.replace_variables(shader, keeps_declarations);
        repacker.move_whole_variables(shader);
        changed
    })?;
    let trace = before.zip(repacker.moves).map(|(before, moves)| {
        let after = Accessed::by(shader, side.mode());
        Trace { before, moves, after }
    });
    if changed && options.optimize {
        run_on(shader, |shader| simplify_new(shader, first_new))?;
        run_on(shader, remove_unused_values)?;
    } else if changed {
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

/// The lanes of a packed vector that wait to be stored.
struct PendingStore {
    variable: VarId,
    vertex: Option<Value>,
    lanes: [Option<Value>; 4],
}

/// Stores that follow each other become one for each packed vector, as finalizing wants them.
fn move_stores(
    shader: &mut Shader,
    is_replaced: impl Fn(VarId) -> bool,
    destination: impl Fn(SlotComponent) -> Option<Destination>,
) {
    let last = shader.main().body().last().copied();
    let mut pending = Vec::<PendingStore>::new();
    shader.rewrite_main(|shader, function, value| {
        let moved = match function.op(value) {
            Op::Store(written) => shader.io_layout().accessed(function, value).map(|address| (written, address)),
            _ => None,
        };
        let Some((written, address)) = moved.filter(|(_, address)| is_replaced(address.variable)) else {
            if !pending.is_empty() && (!function.is_pure(value) || Some(value) == last) {
                emit_stores(shader, function, &mut pending);
            }
            return Rewrite::Keep;
        };
        if pending.iter().any(|store| store.vertex != address.vertex) {
            emit_stores(shader, function, &mut pending);
        }
        for from in lanes(written) {
            let Some(to) = destination(SlotComponent::of_lane(shader, &address, from)) else { continue };
            let position = pending.iter().rposition(|store| store.variable == to.variable).unwrap_or_else(|| {
                pending.push(PendingStore { variable: to.variable, vertex: address.vertex, lanes: [None; 4] });
                pending.len() - 1
            });
            pending[position].lanes[usize::from(to.lane)] = Some(function.lane(function.operand(value, 1), from));
        }
        if Some(value) == last || pending.len() > MOST_PENDING {
            emit_stores(shader, function, &mut pending);
        }
        Rewrite::Remove
    });
}

fn emit_stores(shader: &Shader, function: &mut Function, pending: &mut Vec<PendingStore>) {
    for store in pending.drain(..) {
        let deref = shader.deref_io(function, store.variable, store.vertex);
        let Some(ty) = function.deref_type(deref).value_type() else { continue };
        let mut mask = 0;
        let value = function.vector_from(ty.lanes, |function, lane| match store.lanes[usize::from(lane)] {
            Some(scalar) => {
                mask |= 1 << lane;
                reinterpret(function, scalar, ty.kind)
            }
            None => function.undef(ty.with_lanes(1)),
        });
        function.emit_void(Op::Store(mask), &[deref, value]);
    }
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
