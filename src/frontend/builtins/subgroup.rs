//! The table of the functions of `KHR_shader_subgroup`.

use super::functions::{G, Parameter, UINT, VOID, fixed, row, value};
use super::signature::{Pattern, Row};
use super::{Call, Emit, Passing};
use crate::Stage;
use crate::frontend::language::{Feature, SUBGROUP_BALLOT, SUBGROUPS, only_with};
use crate::nir::Scalar::{self, Bool, Double, Float, Int, Uint};
use crate::nir::{Barrier, Invocations, Op, Reduction, SubgroupOp, Type, Value};
use crate::target::Extension::*;

const VOTE: Feature = only_with(&[KHR_shader_subgroup_vote]);
const ARITHMETIC: Feature = only_with(&[KHR_shader_subgroup_arithmetic]);
const SHUFFLE: Feature = only_with(&[KHR_shader_subgroup_shuffle]);
const RELATIVE: Feature = only_with(&[KHR_shader_subgroup_shuffle_relative]);
const CLUSTERED: Feature = only_with(&[KHR_shader_subgroup_clustered]);
const QUAD: Feature = only_with(&[KHR_shader_subgroup_quad]);

const ANY: &[Scalar] = &[Float, Double, Int, Uint, Bool];
const NUMBERS: &[Scalar] = &[Float, Double, Int, Uint];
const BITS: &[Scalar] = &[Int, Uint, Bool];
/// For a function that has one overload.
const ONE: &[Scalar] = &[Bool];

const BOOL: Parameter = fixed(Bool);
const MASK: Parameter = value(Pattern::Fixed(Type::vector(Uint, 4)));
const CLUSTER_SIZE: Parameter = (Pattern::Fixed(Type::UINT), Passing::ClusterSize);

const fn barrier(name: &'static str, barrier: Barrier) -> Row {
    row(name, SUBGROUPS, ONE, VOID, &[], Emit::Instruction(Op::Barrier(barrier)))
}

const fn operation(
    name: &'static str,
    feature: Feature,
    scalars: &'static [Scalar],
    result: Parameter,
    parameters: &'static [Parameter],
    op: SubgroupOp,
) -> Row {
    row(name, feature, scalars, result, parameters, Emit::Instruction(Op::Subgroup(op))).at_run_time()
}

const fn reduction(name: &'static str, scalars: &'static [Scalar], op: Reduction, invocations: Invocations) -> Row {
    row(name, ARITHMETIC, scalars, G, &[G], Emit::Reduce(op, invocations)).at_run_time()
}

const fn clustered(name: &'static str, scalars: &'static [Scalar], op: Reduction) -> Row {
    row(name, CLUSTERED, scalars, G, &[G, CLUSTER_SIZE], Emit::ReduceCluster(op)).at_run_time()
}

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    barrier("subgroupBarrier", Barrier::Subgroup),
    barrier("subgroupMemoryBarrier", Barrier::SubgroupMemory),
    barrier("subgroupMemoryBarrierBuffer", Barrier::SubgroupBuffer),
    barrier("subgroupMemoryBarrierImage", Barrier::SubgroupImage),
    barrier("subgroupMemoryBarrierShared", Barrier::SubgroupShared).only_in(&[Stage::Compute]),
    operation("subgroupElect", SUBGROUPS, ONE, BOOL, &[], SubgroupOp::Elect),
    operation("subgroupAll", VOTE, ONE, BOOL, &[BOOL], SubgroupOp::All),
    operation("subgroupAny", VOTE, ONE, BOOL, &[BOOL], SubgroupOp::Any),
    operation("subgroupAllEqual", VOTE, ANY, BOOL, &[G], SubgroupOp::AllEqual),
    operation("subgroupBroadcast", SUBGROUP_BALLOT, ANY, G, &[G, UINT], SubgroupOp::Read),
    operation("subgroupBroadcastFirst", SUBGROUP_BALLOT, ANY, G, &[G], SubgroupOp::ReadFirst),
    operation("subgroupBallot", SUBGROUP_BALLOT, ONE, MASK, &[BOOL], SubgroupOp::BallotWords),
    operation("subgroupInverseBallot", SUBGROUP_BALLOT, ONE, BOOL, &[MASK], SubgroupOp::InverseBallot),
    operation("subgroupBallotBitExtract", SUBGROUP_BALLOT, ONE, BOOL, &[MASK, UINT], SubgroupOp::BallotBit),
    operation("subgroupBallotBitCount", SUBGROUP_BALLOT, ONE, UINT, &[MASK], SubgroupOp::BallotCount),
    operation("subgroupBallotInclusiveBitCount", SUBGROUP_BALLOT, ONE, UINT, &[MASK], SubgroupOp::BallotInclusiveCount),
    operation("subgroupBallotExclusiveBitCount", SUBGROUP_BALLOT, ONE, UINT, &[MASK], SubgroupOp::BallotExclusiveCount),
    operation("subgroupBallotFindLSB", SUBGROUP_BALLOT, ONE, UINT, &[MASK], SubgroupOp::BallotFirst),
    operation("subgroupBallotFindMSB", SUBGROUP_BALLOT, ONE, UINT, &[MASK], SubgroupOp::BallotLast),
    operation("subgroupShuffle", SHUFFLE, ANY, G, &[G, UINT], SubgroupOp::Shuffle),
    operation("subgroupShuffleXor", SHUFFLE, ANY, G, &[G, UINT], SubgroupOp::ShuffleXor),
    operation("subgroupShuffleUp", RELATIVE, ANY, G, &[G, UINT], SubgroupOp::ShuffleUp),
    operation("subgroupShuffleDown", RELATIVE, ANY, G, &[G, UINT], SubgroupOp::ShuffleDown),
    operation("subgroupQuadBroadcast", QUAD, ANY, G, &[G, UINT], SubgroupOp::QuadRead),
    operation("subgroupQuadSwapHorizontal", QUAD, ANY, G, &[G], SubgroupOp::QuadSwapHorizontal),
    operation("subgroupQuadSwapVertical", QUAD, ANY, G, &[G], SubgroupOp::QuadSwapVertical),
    operation("subgroupQuadSwapDiagonal", QUAD, ANY, G, &[G], SubgroupOp::QuadSwapDiagonal),
    reduction("subgroupAdd", NUMBERS, Reduction::Add, Invocations::All),
    reduction("subgroupInclusiveAdd", NUMBERS, Reduction::Add, Invocations::Inclusive),
    reduction("subgroupExclusiveAdd", NUMBERS, Reduction::Add, Invocations::Exclusive),
    clustered("subgroupClusteredAdd", NUMBERS, Reduction::Add),
    reduction("subgroupMul", NUMBERS, Reduction::Mul, Invocations::All),
    reduction("subgroupInclusiveMul", NUMBERS, Reduction::Mul, Invocations::Inclusive),
    reduction("subgroupExclusiveMul", NUMBERS, Reduction::Mul, Invocations::Exclusive),
    clustered("subgroupClusteredMul", NUMBERS, Reduction::Mul),
    reduction("subgroupMin", NUMBERS, Reduction::Min, Invocations::All),
    reduction("subgroupInclusiveMin", NUMBERS, Reduction::Min, Invocations::Inclusive),
    reduction("subgroupExclusiveMin", NUMBERS, Reduction::Min, Invocations::Exclusive),
    clustered("subgroupClusteredMin", NUMBERS, Reduction::Min),
    reduction("subgroupMax", NUMBERS, Reduction::Max, Invocations::All),
    reduction("subgroupInclusiveMax", NUMBERS, Reduction::Max, Invocations::Inclusive),
    reduction("subgroupExclusiveMax", NUMBERS, Reduction::Max, Invocations::Exclusive),
    clustered("subgroupClusteredMax", NUMBERS, Reduction::Max),
    reduction("subgroupAnd", BITS, Reduction::And, Invocations::All),
    reduction("subgroupInclusiveAnd", BITS, Reduction::And, Invocations::Inclusive),
    reduction("subgroupExclusiveAnd", BITS, Reduction::And, Invocations::Exclusive),
    clustered("subgroupClusteredAnd", BITS, Reduction::And),
    reduction("subgroupOr", BITS, Reduction::Or, Invocations::All),
    reduction("subgroupInclusiveOr", BITS, Reduction::Or, Invocations::Inclusive),
    reduction("subgroupExclusiveOr", BITS, Reduction::Or, Invocations::Exclusive),
    clustered("subgroupClusteredOr", BITS, Reduction::Or),
    reduction("subgroupXor", BITS, Reduction::Xor, Invocations::All),
    reduction("subgroupInclusiveXor", BITS, Reduction::Xor, Invocations::Inclusive),
    reduction("subgroupExclusiveXor", BITS, Reduction::Xor, Invocations::Exclusive),
    clustered("subgroupClusteredXor", BITS, Reduction::Xor),
];

pub fn reduce(call: &mut Call<'_>, reduction: Reduction, invocations: Invocations) -> Value {
    let reduction = match (reduction, call.scalar()) {
        (Reduction::Min, Uint) => Reduction::UMin,
        (Reduction::Max, Uint) => Reduction::UMax,
        _ => reduction,
    };
    let value = call.argument(0);
    call.code.emit(Op::Reduce(reduction, invocations), call.code.ty(value), &[value])
}

pub fn reduce_cluster(call: &mut Call<'_>, reduction: Reduction) -> Value {
    let size = call.code.constant_index(call.argument(1)).expect("the checker wants a constant");
    reduce(call, reduction, Invocations::Cluster(size))
}
