//! Turns accesses to inputs and outputs into intrinsics that name a slot and a component.

use super::indirect::lower_indirect_where;
use super::{gather_info, lower_clip_cull_distance_arrays, lower_outputs_to_temporaries};
use crate::nir::function::Operands;
use crate::nir::io::{Address, IoLayout};
use crate::nir::opt::{self, demanded_lanes};
use crate::nir::{
    AccessKinds, Alu, Contract, Function, Lowered, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader, Value,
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
        lower_clip_cull_distance_arrays(shader)?;
        lower_io(shader, Modes::IO)?;
        opt::simplify(shader)?;
        opt::dce(shader)?;
        gather_info(shader)?;
        Ok(true)
    })
}

/// Whether the shader is optimised and already stores each output once, unconditionally, as the linker leaves most.
fn is_settled(shader: &Shader) -> bool {
    let (function, mut stored, mut depth) = (shader.main(), Vec::new(), 0);
    let mut is_plain = |&value: &Value| match function.op(value) {
        op @ (Op::If | Op::Loop | Op::EndIf | Op::EndLoop) => {
            depth += if matches!(op, Op::If | Op::Loop) { 1 } else { -1 };
            true
        }
        op @ (Op::Load | Op::Store(_)) if function.deref_mode(function.operand(value, 0)) == Some(Mode::Output) => {
            let deref = function.operand(value, 0);
            stored.push((function.deref_variable(deref), function.deref_offset(&shader.types, deref)));
            matches!(op, Op::Store(_)) && depth == 0 && function.is_direct(deref)
        }
        op => !matches!(op, Op::EmitVertex(_)),
    };
    shader.properties.contains(Properties::EXACTNESS_PROPAGATED | Properties::NO_COPIES)
        && function.body().iter().all(&mut is_plain)
        && {
            stored.sort_unstable();
            stored.windows(2).all(|pair| pair[0] != pair[1])
        }
}

/// Lowers the accesses to inputs, outputs or both. Only the lanes that are needed are loaded.
///
/// A dynamic index becomes an offset in slots, or branches where the variable's slots are not all alike.
pub fn lower_io(shader: &mut Shader, modes: Modes) -> PassResult {
    let contract = Contract::new("lower_io").needs(Properties::IO_PLACED | Properties::NO_COPIES);
    contract.lowers(Lowered::of(ACCESSES, modes & Modes::IO)).run(shader, |shader| {
        let chosen = |mode| (modes & Modes::IO).has(mode);
        let branched = lower_indirect_where(shader, |types, it| chosen(it.mode) && it.has_uneven_slots(types), false);
        let layout = IoLayout { stage: shader.stage, types: &shader.types, variables: &shader.variables };
        Ok(shader.functions.iter_mut().fold(branched, |changed, function| {
            let demanded = demanded_lanes(function);
            // Dead code goes first, as a dead loop might never end on a lane that is no longer loaded.
            changed
                | opt::sweep(function, &demanded)
                | function.rewrite(|function, value| match layout.accessed(function, value) {
                    Some(address) if chosen(layout.variables[address.variable].mode) => {
                        lower_access(function, layout, value, &address, demanded[value.index()])
                    }
                    _ if function.deref_mode(value).is_some_and(chosen)
                        && function.op(value).deref_type().is_some() =>
                    {
                        Rewrite::Remove
                    }
                    _ => Rewrite::Keep,
                })
        }))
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

fn lower_access(
    function: &mut Function,
    layout: IoLayout<'_>,
    access: Value,
    address: &Address,
    demanded: u8,
) -> Rewrite {
    let (op, ty) = (function.op(access), function.ty(access));
    let mask = op.stored_operand().map_or(demanded, |(_, mask)| mask);
    let is_direct = address.dynamic.is_empty();
    let pieces =
        if is_direct { layout.pieces(address, address.word, mask) } else { layout.dynamic_pieces(address, mask) };
    let mut operands: Operands = [slot_offset(function, address)].into_iter().chain(address.vertex).collect();
    if let Op::Store(_) = op {
        operands.insert(0, function.operand(access, 1));
        for piece in pieces {
            let lanes = &[0, 1, 2, 3][piece.first_lane.into()..][..piece.lanes.into()];
            operands[0] = function.swizzle(function.operand(access, 1), lanes);
            function.emit_void(Op::StoreOutput(function.ty(operands[0]).full_mask(), piece.io), &operands);
        }
        return Rewrite::Remove;
    }
    operands.extend_from_slice(&function.operands(access)[1..]);
    let mut lanes = [function.undef(ty.with_lanes(1)); 4];
    for piece in pieces {
        let lowered = match op {
            Op::Interpolate(at) => Op::InterpolateInput(at, piece.io),
            _ if layout.variables[address.variable].mode == Mode::Output => Op::LoadOutput(piece.io),
            _ => Op::LoadInput(piece.io),
        };
        let loaded = function.emit(lowered, ty.with_lanes(piece.lanes), &operands);
        if piece.lanes == ty.lanes {
            return Rewrite::Replace(loaded);
        }
        (0..piece.lanes).for_each(|lane| lanes[usize::from(piece.first_lane + lane)] = function.lane(loaded, lane));
    }
    Rewrite::Replace(function.vector(&lanes[..ty.lanes.into()]))
}
