//! Operations across invocations. Vulkan 1.0 has only a few, through the extensions that mirror OpenGL's older ones.

use spirv::{Capability, GroupOperation, Op as Spv, Scope};

use super::code::Translator;
use super::options::Vulkan;
use super::writer::{Id, Words};
use crate::nir::{Builtin, Invocations, Kind, Reduction, SubgroupOp, Value, ValueType};
use crate::st::Error;

/// Vulkan's subgroup mask.
pub(super) const MASK: ValueType = ValueType::new(Kind::Int32, 4);

pub(super) fn needs_vulkan_1_1() -> Error {
    Error::Driver("SPIR-V for Vulkan 1.0 cannot express most of `KHR_shader_subgroup`; it needs Vulkan 1.1".into())
}

impl Translator<'_> {
    pub fn subgroup(&mut self, op: SubgroupOp, value: Value) -> Result<Id, Error> {
        let (opcode, capability, operands) = if self.w.vulkan == Vulkan::V1_0 {
            let takes_bool = self.f.operands(value).first().is_some_and(|&first| self.f.ty(first) == ValueType::BOOL);
            let (opcode, capability) = extension_spelling(op, takes_bool).ok_or_else(needs_vulkan_1_1)?;
            (opcode, capability, self.operands(value))
        } else {
            self.core_instruction(op, value)?
        };
        self.w.require(capability);
        if op != SubgroupOp::Ballot {
            return Ok(self.w.typed(opcode, self.f.ty(value), &operands));
        }
        let mask = self.w.typed(opcode, MASK, &operands);
        Ok(self.narrow_mask(mask))
    }

    fn core_instruction(&mut self, op: SubgroupOp, value: Value) -> Result<(Spv, Capability, Words), Error> {
        use SubgroupOp::*;
        let mut operands = self.operands(value);
        operands.insert(0, self.w.uint(Scope::Subgroup as u32));
        // Before SPIR-V 1.5, a broadcast must name its invocation by a constant.
        let is_dynamic = self.f.operands(value).get(1).is_some_and(|&id| self.f.constant(id).is_none());
        let must_shuffle = matches!(op, Read | QuadRead) && is_dynamic && self.w.vulkan < Vulkan::V1_2;
        match op {
            BallotCount => operands.insert(1, GroupOperation::Reduce as u32),
            BallotInclusiveCount => operands.insert(1, GroupOperation::InclusiveScan as u32),
            BallotExclusiveCount => operands.insert(1, GroupOperation::ExclusiveScan as u32),
            QuadSwapHorizontal => operands.push(self.w.uint(0)),
            QuadSwapVertical => operands.push(self.w.uint(1)),
            QuadSwapDiagonal => operands.push(self.w.uint(2)),
            QuadRead if must_shuffle => operands[2] = self.invocation_in_quad(operands[2])?,
            _ => {}
        }
        let (opcode, capability) = core_spelling(if must_shuffle { Shuffle } else { op });
        Ok((opcode, capability, operands))
    }

    /// The subgroup's number for a member of this invocation's quad.
    fn invocation_in_quad(&mut self, member: Id) -> Result<Id, Error> {
        let operands = [self.system_value(Builtin::SubGroupInvocation, ValueType::INT)?, self.w.uint(!3)];
        let first = self.w.typed(Spv::BitwiseAnd, ValueType::INT, &operands);
        Ok(self.w.typed(Spv::BitwiseOr, ValueType::INT, &[first, member]))
    }

    pub fn reduce(&mut self, reduction: Reduction, invocations: Invocations, value: Value) -> Result<Id, Error> {
        if self.w.vulkan == Vulkan::V1_0 {
            return Err(needs_vulkan_1_1());
        }
        let (operation, capability) = match invocations {
            Invocations::All => (GroupOperation::Reduce, Capability::GroupNonUniformArithmetic),
            Invocations::Inclusive => (GroupOperation::InclusiveScan, Capability::GroupNonUniformArithmetic),
            Invocations::Exclusive => (GroupOperation::ExclusiveScan, Capability::GroupNonUniformArithmetic),
            Invocations::Cluster(_) => (GroupOperation::ClusteredReduce, Capability::GroupNonUniformClustered),
        };
        self.w.require(capability);
        let scope = self.w.uint(Scope::Subgroup as u32);
        let mut operands = Words::from_slice(&[scope, operation as u32, self.operand(value, 0)]);
        if let Invocations::Cluster(size) = invocations {
            operands.push(self.w.uint(size));
        }
        let ty = self.f.ty(value);
        Ok(self.w.typed(reduction_opcode(reduction, ty.kind), ty, &operands))
    }

    /// The 64 bits of a subgroup mask that `ARB_shader_ballot` has.
    pub fn narrow_mask(&mut self, mask: Id) -> Id {
        let low = self.w.part(mask, MASK, 0, 2);
        self.w.typed(Spv::Bitcast, ValueType::new(Kind::Int64, 1), &[low])
    }
}

fn core_spelling(op: SubgroupOp) -> (Spv, Capability) {
    use Capability::{
        GroupNonUniform as Basic, GroupNonUniformBallot as Ballots, GroupNonUniformQuad as Quads,
        GroupNonUniformShuffle as Shuffles, GroupNonUniformShuffleRelative as Relative, GroupNonUniformVote as Votes,
    };
    use SubgroupOp::*;
    match op {
        Elect => (Spv::GroupNonUniformElect, Basic),
        Any => (Spv::GroupNonUniformAny, Votes),
        All => (Spv::GroupNonUniformAll, Votes),
        AllEqual => (Spv::GroupNonUniformAllEqual, Votes),
        Ballot | BallotWords => (Spv::GroupNonUniformBallot, Ballots),
        Read => (Spv::GroupNonUniformBroadcast, Ballots),
        ReadFirst => (Spv::GroupNonUniformBroadcastFirst, Ballots),
        InverseBallot => (Spv::GroupNonUniformInverseBallot, Ballots),
        BallotBit => (Spv::GroupNonUniformBallotBitExtract, Ballots),
        BallotCount | BallotInclusiveCount | BallotExclusiveCount => (Spv::GroupNonUniformBallotBitCount, Ballots),
        BallotFirst => (Spv::GroupNonUniformBallotFindLSB, Ballots),
        BallotLast => (Spv::GroupNonUniformBallotFindMSB, Ballots),
        Shuffle => (Spv::GroupNonUniformShuffle, Shuffles),
        ShuffleXor => (Spv::GroupNonUniformShuffleXor, Shuffles),
        ShuffleUp => (Spv::GroupNonUniformShuffleUp, Relative),
        ShuffleDown => (Spv::GroupNonUniformShuffleDown, Relative),
        QuadRead => (Spv::GroupNonUniformQuadBroadcast, Quads),
        QuadSwapHorizontal | QuadSwapVertical | QuadSwapDiagonal => (Spv::GroupNonUniformQuadSwap, Quads),
    }
}

fn extension_spelling(op: SubgroupOp, takes_bool: bool) -> Option<(Spv, Capability)> {
    Some(match op {
        SubgroupOp::Any => (Spv::SubgroupAnyKHR, Capability::SubgroupVoteKHR),
        SubgroupOp::All => (Spv::SubgroupAllKHR, Capability::SubgroupVoteKHR),
        SubgroupOp::AllEqual if takes_bool => (Spv::SubgroupAllEqualKHR, Capability::SubgroupVoteKHR),
        SubgroupOp::Ballot | SubgroupOp::BallotWords => (Spv::SubgroupBallotKHR, Capability::SubgroupBallotKHR),
        SubgroupOp::Read => (Spv::SubgroupReadInvocationKHR, Capability::SubgroupBallotKHR),
        SubgroupOp::ReadFirst => (Spv::SubgroupFirstInvocationKHR, Capability::SubgroupBallotKHR),
        _ => return None,
    })
}

fn reduction_opcode(reduction: Reduction, kind: Kind) -> Spv {
    let is_float = kind.is_float();
    let is_bool = kind == Kind::Bool;
    match reduction {
        Reduction::Add if is_float => Spv::GroupNonUniformFAdd,
        Reduction::Add => Spv::GroupNonUniformIAdd,
        Reduction::Mul if is_float => Spv::GroupNonUniformFMul,
        Reduction::Mul => Spv::GroupNonUniformIMul,
        Reduction::Min if is_float => Spv::GroupNonUniformFMin,
        Reduction::Min => Spv::GroupNonUniformSMin,
        Reduction::UMin => Spv::GroupNonUniformUMin,
        Reduction::Max if is_float => Spv::GroupNonUniformFMax,
        Reduction::Max => Spv::GroupNonUniformSMax,
        Reduction::UMax => Spv::GroupNonUniformUMax,
        Reduction::And if is_bool => Spv::GroupNonUniformLogicalAnd,
        Reduction::And => Spv::GroupNonUniformBitwiseAnd,
        Reduction::Or if is_bool => Spv::GroupNonUniformLogicalOr,
        Reduction::Or => Spv::GroupNonUniformBitwiseOr,
        Reduction::Xor if is_bool => Spv::GroupNonUniformLogicalXor,
        Reduction::Xor => Spv::GroupNonUniformBitwiseXor,
    }
}
