//! Replaces the dynamic choice of a slot, sampler, image or buffer with branches, for drivers that cannot index them.

use std::ops::Range;

use crate::nir::opt::MAX_INSTRUCTIONS;
use crate::nir::{
    AccessKinds, Alu, Contract, Function, Io, Lowered, Memory, Mode, Modes, Op, PassError, PassResult, Properties,
    Rewrite, Shader, Type, Types, Value, Variable, Variables,
};

bitflags::bitflags! {
    /// What a lowered instruction can choose at run time.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Indirect: u32 {
        /// The slot of an input or output.
        const SLOTS = 1;
        /// One of an array of samplers.
        const SAMPLERS = 1 << 1;
        /// One of an array of images.
        const IMAGES = 1 << 2;
        /// One of several uniform or storage blocks.
        const BUFFERS = 1 << 3;
    }
}

const NAME: &str = "lower_indirect_operands";
/// The access, a comparison and its constant, three markers and a phi.
const VALUES_A_LEAF: usize = 7;

/// Makes each choice of these kinds constant, by a binary tree of `if`s. An index past the end picks the last.
pub fn lower_indirect_operands(shader: &mut Shader, kinds: Indirect) -> PassResult {
    let only = |kind, modes| if kinds.contains(kind) { modes } else { Modes::empty() };
    let lowered = Lowered::of(AccessKinds::TEXTURE, only(Indirect::SAMPLERS, Modes::UNIFORM))
        .and(AccessKinds::IMAGE, only(Indirect::IMAGES, Modes::UNIFORM))
        .and(
            AccessKinds::LOAD_STORE,
            only(Indirect::SLOTS, Modes::IO) | only(Indirect::BUFFERS, Modes::UBO | Modes::SSBO),
        );
    Contract::new(NAME).needs(Properties::INLINED).needs_lowered(lowered).run(shader, |shader| {
        let Shader { types, variables, functions, .. } = shader;
        let mut fits = true;
        let changed = functions[0].rewrite(|function, value| match choice(function.op(value), types, variables) {
            Some((kind, position, count)) if count > 1 && kinds.contains(kind) => {
                let known = function.constant_index(function.operand(value, position)).map(|at| at.min(count - 1));
                let range = known.map_or(0..count, |at| at..at + 1);
                fits &= range.len() <= MAX_INSTRUCTIONS.saturating_sub(function.id_bound()) / VALUES_A_LEAF;
                if fits { Rewrite::Replace(branch(function, value, position, range)) } else { Rewrite::Keep }
            }
            _ => Rewrite::Keep,
        });
        fits.then_some(changed).ok_or(PassError::TooLarge { pass: NAME, limit: MAX_INSTRUCTIONS })
    })
}

/// What an instruction chooses, by which operand, and among how many.
fn choice(op: Op, types: &Types, variables: &Variables) -> Option<(Indirect, usize, u32)> {
    let length = |starts_here: &dyn Fn(&Variable, Type) -> bool| {
        let found = variables.of_mode(Mode::Uniform).find(|(_, it)| starts_here(it, types.innermost(it.ty)));
        found.map(|(_, variable)| types.elements(variable.ty))
    };
    Some(match op {
        Op::LoadInput(io) | Op::InterpolateInput(_, io) | Op::LoadOutput(io) => (Indirect::SLOTS, 0, io.slots.into()),
        Op::StoreOutput(_, io) => (Indirect::SLOTS, 1, io.slots.into()),
        Op::LoadMemory(at) | Op::MemoryAtomic(_, at) | Op::BufferSize(at) => (Indirect::BUFFERS, 0, at.count.into()),
        Op::StoreMemory(_, at) => (Indirect::BUFFERS, 1, at.count.into()),
        Op::Tex(tex) => {
            let count = length(&|it, ty| ty.as_sampler().is_some() && it.placement.sampler == u32::from(tex.base))?;
            (Indirect::SAMPLERS, 0, count)
        }
        Op::Image(image) => (
            Indirect::IMAGES,
            0,
            length(&|it, ty| ty.as_image().is_some() && it.placement.image == u32::from(image.base))?,
        ),
        _ => return None,
    })
}

fn branch(function: &mut Function, value: Value, position: usize, range: Range<u32>) -> Value {
    if range.len() == 1 {
        return direct(function, value, position, range.start);
    }
    let middle = range.start.midpoint(range.end);
    let operands = [function.operand(value, position), function.uint(middle)];
    let below = function.alu(Alu::ULt, &operands);
    function.if_else_for(value, below, |function, low| {
        branch(function, value, position, if low { range.start..middle } else { middle..range.end })
    })
}

/// A copy of an instruction that makes one choice.
fn direct(function: &mut Function, value: Value, position: usize, index: u32) -> Value {
    let slot = |io: Io| Io { slot: io.slot.advanced(index), slots: 1, ..io };
    let buffer = |memory: Memory| Memory { base: memory.base.saturating_add(index as u16), count: 1, ..memory };
    let (op, operand) = match function.op(value) {
        Op::LoadInput(io) => (Op::LoadInput(slot(io)), 0),
        Op::InterpolateInput(at, io) => (Op::InterpolateInput(at, slot(io)), 0),
        Op::LoadOutput(io) => (Op::LoadOutput(slot(io)), 0),
        Op::StoreOutput(mask, io) => (Op::StoreOutput(mask, slot(io)), 0),
        Op::LoadMemory(memory) => (Op::LoadMemory(buffer(memory)), 0),
        Op::StoreMemory(mask, memory) => (Op::StoreMemory(mask, buffer(memory)), 0),
        Op::MemoryAtomic(atomic, memory) => (Op::MemoryAtomic(atomic, buffer(memory)), 0),
        Op::BufferSize(memory) => (Op::BufferSize(buffer(memory)), 0),
        opaque => (opaque, index),
    };
    let copy = function.emit_copy_of(value);
    let operand = function.uint(operand);
    function.set_op(copy, op);
    function.operands_mut(copy)[position] = operand;
    copy
}
