//! Operations across invocations. Vulkan 1.0 has them only through the extensions that mirror OpenGL's.

use spirv::{Capability, Op as Spv, Scope};

use super::code::Translator;
use super::options::Vulkan;
use super::writer::Id;
use crate::nir::{Kind, SubgroupOp, Value, ValueType};

/// Vulkan's subgroup mask.
pub(super) const MASK: ValueType = ValueType::new(Kind::Int32, 4);

impl Translator<'_> {
    pub fn subgroup(&mut self, op: SubgroupOp, value: Value) -> Id {
        let mut operands = self.operands(value);
        let (opcode, capability) = if self.w.vulkan == Vulkan::V1_0 {
            extension_spelling(op)
        } else {
            operands.insert(0, self.w.uint(Scope::Subgroup as u32));
            core_spelling(op, self.w.vulkan)
        };
        self.w.require(capability);
        if op != SubgroupOp::Ballot {
            return self.w.typed(opcode, self.f.ty(value), &operands);
        }
        let mask = self.w.typed(opcode, MASK, &operands);
        self.narrow_mask(mask)
    }

    /// OpenGL's 64 bits of a subgroup mask.
    pub fn narrow_mask(&mut self, mask: Id) -> Id {
        let low = self.w.part(mask, MASK, 0, 2);
        self.w.typed(Spv::Bitcast, ValueType::new(Kind::Int64, 1), &[low])
    }
}

fn core_spelling(op: SubgroupOp, vulkan: Vulkan) -> (Spv, Capability) {
    match op {
        SubgroupOp::Any => (Spv::GroupNonUniformAny, Capability::GroupNonUniformVote),
        SubgroupOp::All => (Spv::GroupNonUniformAll, Capability::GroupNonUniformVote),
        SubgroupOp::AllEqual => (Spv::GroupNonUniformAllEqual, Capability::GroupNonUniformVote),
        SubgroupOp::Ballot => (Spv::GroupNonUniformBallot, Capability::GroupNonUniformBallot),
        // Before SPIR-V 1.5, a broadcast must name its invocation by a constant.
        SubgroupOp::Read if vulkan < Vulkan::V1_2 => (Spv::GroupNonUniformShuffle, Capability::GroupNonUniformShuffle),
        SubgroupOp::Read => (Spv::GroupNonUniformBroadcast, Capability::GroupNonUniformBallot),
        SubgroupOp::ReadFirst => (Spv::GroupNonUniformBroadcastFirst, Capability::GroupNonUniformBallot),
    }
}

fn extension_spelling(op: SubgroupOp) -> (Spv, Capability) {
    match op {
        SubgroupOp::Any => (Spv::SubgroupAnyKHR, Capability::SubgroupVoteKHR),
        SubgroupOp::All => (Spv::SubgroupAllKHR, Capability::SubgroupVoteKHR),
        SubgroupOp::AllEqual => (Spv::SubgroupAllEqualKHR, Capability::SubgroupVoteKHR),
        SubgroupOp::Ballot => (Spv::SubgroupBallotKHR, Capability::SubgroupBallotKHR),
        SubgroupOp::Read => (Spv::SubgroupReadInvocationKHR, Capability::SubgroupBallotKHR),
        SubgroupOp::ReadFirst => (Spv::SubgroupFirstInvocationKHR, Capability::SubgroupBallotKHR),
    }
}
