//! Turns accesses to inputs and outputs into intrinsics that name a slot and a component.
//!
//! # The idea
//!
//! The linker has given each variable its first slot and component. A deref's constant indices move on from there, and
//! its dynamic ones become an offset in slots. Only the lanes that something needs are loaded. For `v[1].y`, where
//! `vec4 v[2]` is at location 3:
//!
//! ```text
//! %0 = deref_var @v
//! %1 = deref_array %0, 1                %2: f32 = load_input(component=1, slot=Generic(4)) 0
//! %2: f32x4 = load %1            =>     %3: f32x4 = vector f32(undef), %2, f32(undef), f32(undef)
//! %3: f32 = swizzle(y) %2               %4: f32 = swizzle(y) %3
//! ```
//!
//! `simplify` then sees through the vector. An access that crosses a slot, as that of a `dvec4` does, becomes one
//! intrinsic for each slot.
//!
//! # Why it is sound
//!
//! Both stages find a component by the same [`IoLayout`], so they agree on it. A lane that is not loaded is one that
//! liveness shows no effect to need. An offset in slots can stand for an index only if all the variable's slots are
//! alike, so any other dynamic index first becomes branches. The variables stay, for the resource list to be built
//! from.

use super::indirect::lower_indirect_where;
use super::{gather_info, lower_clip_cull_distance_arrays, lower_outputs_to_temporaries};
use crate::nir::function::Operands;
use crate::nir::io::{Address, IoLayout, Piece};
use crate::nir::opt;
use crate::nir::{
    AccessKinds, Alu, Contract, Function, Lowered, Mode, Modes, Op, PassResult, Properties, Regions, Rewrite, Shader,
    Value,
};

const ACCESSES: AccessKinds = AccessKinds::LOAD_STORE.union(AccessKinds::INTERPOLATION);

/// Lowers all of a stage's IO, cleans up, and gathers [`Shader::info`]. It never removes an IO variable.
///
/// Outputs go through temporaries, so that each is stored once at the end, or before each emitted vertex.
pub fn lower_io_passes(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_io_passes").needs(Properties::INLINED | Properties::IO_PLACED);
    contract.lowers(Lowered::of(ACCESSES, Modes::IO)).run(shader, |shader| {
        if !is_settled(shader) {
            lower_outputs_to_temporaries(shader)?;
            opt::optimize(shader)?;
        }
        // Merging the distances changes derefs in place, so that all must be looked at again.
        let first_new = if lower_clip_cull_distance_arrays(shader)? { 0 } else { shader.main().id_bound() };
        lower_io(shader, Modes::IO)?;
        opt::simplify_new(shader, first_new)?;
        opt::remove_unused_values(shader)?;
        gather_info(shader)?;
        Ok(true)
    })
}

/// Whether the shader is optimised and already stores each output once, unconditionally, as the linker leaves most.
fn is_settled(shader: &Shader) -> bool {
    if !shader.properties.contains(Properties::EXACTNESS_PROPAGATED | Properties::NO_COPIES) {
        return false;
    }
    // The lanes of a fetched output that the code leaves alone must be stored too.
    if shader.variables.of_mode(Mode::Output).any(|(_, output)| output.qualifiers.fetch) {
        return false;
    }
    let function = shader.main();
    let mut regions = Regions::default();
    let mut stored = Vec::new();
    for &value in function.body() {
        match function.op(value) {
            Op::EmitVertex(_) => return false,
            op @ (Op::Load | Op::Store(_)) if function.deref_mode(function.operand(value, 0)) == Some(Mode::Output) => {
                let deref = function.operand(value, 0);
                if op == Op::Load || regions.depth() > 0 || !function.is_direct(deref) {
                    return false;
                }
                stored.push((function.deref_variable(deref), function.deref_offset(&shader.types, deref)));
            }
            op => regions.advance(value, op),
        }
    }
    stored.sort_unstable();
    stored.windows(2).all(|pair| pair[0] != pair[1])
}

/// Lowers the accesses to inputs, outputs or both. Only the lanes that are needed are loaded.
///
/// A dynamic index becomes an offset in slots, or branches where the variable's slots are not all alike.
pub fn lower_io(shader: &mut Shader, modes: Modes) -> PassResult {
    let contract = Contract::new("lower_io").needs(Properties::IO_PLACED | Properties::NO_COPIES);
    contract.lowers(Lowered::of(ACCESSES, modes & Modes::IO)).run(shader, |shader| {
        let chosen = |mode| (modes & Modes::IO).has(mode);
        let mut changed =
            lower_indirect_where(shader, |types, it| chosen(it.mode) && it.has_uneven_slots(types), false);
        let layout = IoLayout { stage: shader.stage, types: &shader.types, variables: &shader.variables };
        for function in &mut shader.functions {
            let live = opt::liveness(function);
            // Dead code goes first, as a dead loop might never end on a lane that is no longer loaded.
            changed |= opt::remove_dead(function, &live).changed;
            changed |= function.rewrite(|function, value| match layout.accessed(function, value) {
                Some(address) if chosen(layout.variables[address.variable].mode) => match function.op(value) {
                    Op::Store(mask) => {
                        lower_store(function, layout, value, &address, mask);
                        Rewrite::Remove
                    }
                    _ => Rewrite::Replace(lower_load(function, layout, value, &address, live[value])),
                },
                _ if function.deref_mode(value).is_some_and(chosen) && function.op(value).deref_type().is_some() => {
                    Rewrite::Remove
                }
                _ => Rewrite::Keep,
            });
        }
        Ok(changed)
    })
}

fn slot_offset(function: &mut Function, address: &Address) -> Value {
    let constant = function.uint(if address.dynamic.is_empty() { 0 } else { address.word / 4 });
    address.dynamic.iter().fold(constant, |sum, dynamic| {
        let stride = function.uint(dynamic.stride / 4);
        let skipped = function.alu(Alu::IMul, &[dynamic.index, stride]);
        function.alu(Alu::IAdd, &[sum, skipped])
    })
}

fn pieces(layout: IoLayout<'_>, address: &Address, mask: u8) -> impl Iterator<Item = Piece> {
    let is_direct = address.dynamic.is_empty();
    if is_direct { layout.pieces(address, address.word, mask) } else { layout.dynamic_pieces(address, mask) }
        .into_iter()
}

fn lower_store(function: &mut Function, layout: IoLayout<'_>, store: Value, address: &Address, mask: u8) {
    let stored = function.operand(store, 1);
    let offset = slot_offset(function, address);
    for piece in pieces(layout, address, mask) {
        let lanes = &[0, 1, 2, 3][piece.first_lane.into()..][..piece.lanes.into()];
        function.set_current_precision(function.precision(stored));
        let part = function.swizzle(stored, lanes);
        function.set_current_precision(None);
        let operands: Operands = [part, offset].into_iter().chain(address.vertex).collect();
        function.emit_void(Op::StoreOutput(function.ty(part).full_mask(), piece.io), &operands);
    }
}

/// Lowers a load or an interpolation, of which the lanes in `live` are needed.
fn lower_load(function: &mut Function, layout: IoLayout<'_>, load: Value, address: &Address, live: u8) -> Value {
    let ty = function.ty(load);
    let mut operands: Operands = [slot_offset(function, address)].into_iter().chain(address.vertex).collect();
    operands.extend_from_slice(&function.operands(load)[1..]);
    let mut lanes = [function.undef(ty.with_lanes(1)); 4];
    let mut whole = None;
    function.set_current_precision(function.precision(load));
    for piece in pieces(layout, address, live) {
        let op = match function.op(load) {
            Op::Interpolate(at) => Op::InterpolateInput(at, piece.io),
            _ if layout.variables[address.variable].mode == Mode::Output => Op::LoadOutput(piece.io),
            _ => Op::LoadInput(piece.io),
        };
        let loaded = function.emit(op, ty.with_lanes(piece.lanes), &operands);
        if piece.lanes == ty.lanes {
            whole = Some(loaded);
            break;
        }
        for lane in 0..piece.lanes {
            lanes[usize::from(piece.first_lane + lane)] = function.lane(loaded, lane);
        }
    }
    let result = whole.unwrap_or_else(|| function.vector(&lanes[..ty.lanes.into()]));
    function.set_current_precision(None);
    result
}
