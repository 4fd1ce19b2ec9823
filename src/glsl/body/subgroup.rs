//! Operations across invocations.

use super::writer::Writer;
use crate::glsl::expression::Expression;
use crate::glsl::unit::Argument;
use crate::nir::{Invocations, Precision, Reduction, Scalar, SubgroupOp, Value};

/// Whether an operation takes a ballot and gives a fact about it.
pub fn queries_ballot(op: SubgroupOp) -> bool {
    use SubgroupOp::*;
    matches!(
        op,
        InverseBallot
            | BallotBit
            | BallotCount
            | BallotInclusiveCount
            | BallotExclusiveCount
            | BallotFirst
            | BallotLast
    )
}

impl Writer<'_, '_> {
    pub fn subgroup(&mut self, value: Value, op: SubgroupOp) -> Expression {
        let function = self.function;
        let operands = function.operands(value);
        let is_about_ballot = queries_ballot(op) || op == SubgroupOp::BallotWords;
        let first = match op {
            _ if queries_ballot(op) => Scalar::Uint,
            SubgroupOp::Ballot | SubgroupOp::BallotWords => Scalar::Bool,
            SubgroupOp::AllEqual => self.signs.scalar(function, operands[0]),
            _ => self.signs.scalar(function, value),
        };
        let arguments: Vec<_> =
            operands.iter().zip([first, Scalar::Uint]).map(|(&it, to)| self.operand_as(it, to)).collect();
        let precision =
            if is_about_ballot { Some(Precision::High) } else { arguments.first().and_then(|it| it.precision) };
        let has_constant_invocation = operands.get(1).is_some_and(|&id| function.constant(id).is_some());
        let names = match op {
            // glslang wants a constant in a broadcast, so a shuffle is the better choice unless the source has none.
            SubgroupOp::Read if !has_constant_invocation => {
                &["readInvocationARB", "subgroupShuffle", "subgroupBroadcast"]
            }
            _ => subgroup_names(op),
        };
        let arguments = arguments.into_iter().zip([false, has_constant_invocation]);
        let arguments = arguments.map(|(expression, must_be_constant)| Argument { expression, must_be_constant });
        self.unit.call(names, arguments, self.signs.ty(function, value)).with_precision(precision)
    }

    pub fn reduce(&mut self, value: Value, reduction: Reduction, invocations: Invocations) -> Expression {
        let function = self.function;
        let mut operands = [self.operand_as(function.operand(value, 0), self.signs.scalar(function, value))];
        self.widen(value, &mut operands);
        let mut arguments = Vec::from(operands.map(Argument::from));
        let adjective = match invocations {
            Invocations::All => "",
            Invocations::Inclusive => "Inclusive",
            Invocations::Exclusive => "Exclusive",
            Invocations::Cluster(size) => {
                let expression = self.unit.literal(Scalar::Uint, &[size.into()]);
                arguments.push(Argument { expression, must_be_constant: true });
                "Clustered"
            }
        };
        let name = format!("subgroup{adjective}{}", reduction_name(reduction));
        self.unit.call(&[&name], arguments, self.signs.ty(function, value))
    }
}

fn reduction_name(reduction: Reduction) -> &'static str {
    match reduction {
        Reduction::Add => "Add",
        Reduction::Mul => "Mul",
        Reduction::Min | Reduction::UMin => "Min",
        Reduction::Max | Reduction::UMax => "Max",
        Reduction::And => "And",
        Reduction::Or => "Or",
        Reduction::Xor => "Xor",
    }
}

fn subgroup_names(op: SubgroupOp) -> &'static [&'static str] {
    match op {
        SubgroupOp::Any => &["anyInvocation", "anyInvocationARB", "subgroupAny"],
        SubgroupOp::All => &["allInvocations", "allInvocationsARB", "subgroupAll"],
        SubgroupOp::AllEqual => &["allInvocationsEqual", "allInvocationsEqualARB", "subgroupAllEqual"],
        SubgroupOp::Ballot => &["ballotARB"],
        SubgroupOp::Read => &["readInvocationARB", "subgroupBroadcast"],
        SubgroupOp::ReadFirst => &["readFirstInvocationARB", "subgroupBroadcastFirst"],
        SubgroupOp::Elect => &["subgroupElect"],
        SubgroupOp::BallotWords => &["subgroupBallot"],
        SubgroupOp::InverseBallot => &["subgroupInverseBallot"],
        SubgroupOp::BallotBit => &["subgroupBallotBitExtract"],
        SubgroupOp::BallotCount => &["subgroupBallotBitCount"],
        SubgroupOp::BallotInclusiveCount => &["subgroupBallotInclusiveBitCount"],
        SubgroupOp::BallotExclusiveCount => &["subgroupBallotExclusiveBitCount"],
        SubgroupOp::BallotFirst => &["subgroupBallotFindLSB"],
        SubgroupOp::BallotLast => &["subgroupBallotFindMSB"],
        SubgroupOp::Shuffle => &["subgroupShuffle"],
        SubgroupOp::ShuffleXor => &["subgroupShuffleXor"],
        SubgroupOp::ShuffleUp => &["subgroupShuffleUp"],
        SubgroupOp::ShuffleDown => &["subgroupShuffleDown"],
        SubgroupOp::QuadRead => &["subgroupQuadBroadcast"],
        SubgroupOp::QuadSwapHorizontal => &["subgroupQuadSwapHorizontal"],
        SubgroupOp::QuadSwapVertical => &["subgroupQuadSwapVertical"],
        SubgroupOp::QuadSwapDiagonal => &["subgroupQuadSwapDiagonal"],
    }
}
