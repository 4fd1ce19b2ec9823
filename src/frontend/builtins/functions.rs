//! The table of built-in functions, other than those on textures, images and subgroups. Rows of one name stand together.

use std::f64::consts::PI;

use super::signature::Pattern::{self, Component, Generic, Lanes};
use super::signature::{Row, Sizes};
use super::{Emit, Passing, formula, matrix};
use crate::Stage;
use crate::frontend::language::*;
use crate::nir::Alu::{self, *};
use crate::nir::Scalar::{self, *};
use crate::nir::{Access, AtomicOp, Axis, Barrier, CounterOp, Grain, InterpolateAt, Op, SubgroupOp, Type};
use crate::target::Extension::*;

pub(super) type Parameter = (Pattern, Passing);

pub(super) const fn row(
    name: &'static str,
    feature: Feature,
    scalars: &'static [Scalar],
    (result, _): Parameter,
    parameters: &'static [Parameter],
    emit: Emit,
) -> Row {
    Row {
        name,
        feature,
        scalars,
        result,
        parameters,
        emit,
        sizes: Sizes::Any,
        stages: &[],
        folds: true,
        lenient: false,
    }
}

const fn one(op: Alu) -> Emit {
    Emit::Alu([op; 3])
}

pub(super) const fn value(pattern: Pattern) -> Parameter {
    (pattern, Passing::Value)
}

const fn lanes(scalar: Scalar) -> Parameter {
    value(Lanes(scalar))
}

const fn vector(lanes: u8) -> Parameter {
    value(Pattern::Vector(lanes))
}

pub(super) const fn fixed(scalar: Scalar) -> Parameter {
    value(Pattern::Fixed(Type::scalar(scalar)))
}

pub(super) const G: Parameter = value(Generic);
const S: Parameter = value(Component);
const M: Parameter = value(Pattern::Matrix);
const OUT: Parameter = (Generic, Passing::Out);
const BOOLS: Parameter = lanes(Bool);
const INT: Parameter = fixed(Int);
pub(super) const UINT: Parameter = fixed(Uint);
pub(super) const VOID: Parameter = value(Pattern::Fixed(Type::VOID));
const STREAM: Parameter = (Pattern::Fixed(Type::INT), Passing::Stream);
const COUNTER: Parameter = (Pattern::Fixed(Type::ATOMIC_UINT), Passing::Opaque(Access::all()));

const B: &[Scalar] = &[Bool];
const F: &[Scalar] = &[Float];
const FD: &[Scalar] = &[Float, Double];
const IU: &[Scalar] = &[Int, Uint];
const FIU: &[Scalar] = &[Float, Int, Uint];
const IU64: &[Scalar] = &[Int, Uint, Int64, Uint64];
const SIGNED: &[Scalar] = &[Int, Int64];
const NUMBERS: &[Scalar] = &[Float, Double, Int, Uint, Int64, Uint64];
const FRAGMENT: &[Stage] = &[Stage::Fragment];

const V460: Feature = since(460, NEVER, &[]);
const TRINARY: Feature = only_with(&[AMD_shader_trinary_minmax]);
const INTEGER_MIX: Feature = since(450, 310, &[EXT_shader_integer_mix, ARB_ES3_1_compatibility]);
const INTEGER_FUNCTIONS: Feature = since(400, 310, &[ARB_gpu_shader5, MESA_shader_integer_functions]);
const BIT_ENCODING: Feature = since(330, 300, &[ARB_shader_bit_encoding, ARB_gpu_shader5]);
const PACK_16: Feature = since(420, 300, &[ARB_shading_language_packing]);
const PACK_UNORM_16: Feature = since(400, 300, &[ARB_shading_language_packing, ARB_gpu_shader5]);
const PACK_8: Feature = since(400, 310, &[ARB_shading_language_packing, ARB_gpu_shader5]);
const DERIVATIVES: Feature = since(110, 300, &[OES_standard_derivatives]);
const DERIVATIVE_CONTROL: Feature = since(450, NEVER, &[ARB_derivative_control]);
const MEMORY_BARRIER: Feature = since(420, 310, &[ARB_shader_image_load_store, ARB_compute_shader]);
const MEMORY_ATOMICS: Feature = since(430, 310, &[ARB_shader_storage_buffer_object, ARB_compute_shader]);
const COUNTER_OPS: Feature = only_with(&[ARB_shader_atomic_counter_ops]);
const VOTE: Feature = only_with(&[ARB_shader_group_vote]);
const BALLOT: Feature = only_with(&[ARB_shader_ballot]);
const CLOCK: Feature = only_with(&[ARB_shader_clock]);

#[rustfmt::skip]
pub static ROWS: &[Row] = &[
    // Angles and exponentials.
    row("radians", ALWAYS, F, G, &[G], Emit::Value(|call| formula::scaled(call, PI / 180.0))),
    row("degrees", ALWAYS, F, G, &[G], Emit::Value(|call| formula::scaled(call, 180.0 / PI))),
    row("sin", ALWAYS, F, G, &[G], one(FSin)),
    row("cos", ALWAYS, F, G, &[G], one(FCos)),
    row("tan", ALWAYS, F, G, &[G], one(FTan)),
    row("asin", ALWAYS, F, G, &[G], one(FAsin)),
    row("acos", ALWAYS, F, G, &[G], one(FAcos)),
    row("atan", ALWAYS, F, G, &[G], one(FAtan)),
    row("atan", ALWAYS, F, G, &[G, G], one(FAtan2)),
    row("sinh", V130, F, G, &[G], one(FSinh)),
    row("cosh", V130, F, G, &[G], one(FCosh)),
    row("tanh", V130, F, G, &[G], one(FTanh)),
    row("asinh", V130, F, G, &[G], one(FAsinh)),
    row("acosh", V130, F, G, &[G], one(FAcosh)),
    row("atanh", V130, F, G, &[G], one(FAtanh)),
    row("pow", ALWAYS, F, G, &[G, G], one(FPow)),
    row("exp", ALWAYS, F, G, &[G], one(FExp)),
    row("log", ALWAYS, F, G, &[G], one(FLog)),
    row("exp2", ALWAYS, F, G, &[G], one(FExp2)),
    row("log2", ALWAYS, F, G, &[G], one(FLog2)),
    row("sqrt", ALWAYS, FD, G, &[G], one(FSqrt)),
    row("inversesqrt", ALWAYS, FD, G, &[G], one(FRsq)),
    // Common functions.
    row("abs", ALWAYS, FD, G, &[G], one(FAbs)),
    row("abs", INTEGERS, SIGNED, G, &[G], one(IAbs)).lenient(),
    row("sign", ALWAYS, FD, G, &[G], one(FSign)),
    row("sign", INTEGERS, SIGNED, G, &[G], one(ISign)).lenient(),
    row("floor", ALWAYS, FD, G, &[G], one(FFloor)),
    row("ceil", ALWAYS, FD, G, &[G], one(FCeil)),
    row("fract", ALWAYS, FD, G, &[G], one(FFract)),
    row("trunc", V130, FD, G, &[G], one(FTrunc)),
    row("truncate", GPU_SHADER4, FD, G, &[G], one(FTrunc)),
    row("round", INTEGERS, FD, G, &[G], one(FRoundEven)),
    row("roundEven", V130, FD, G, &[G], one(FRoundEven)),
    row("mod", ALWAYS, FD, G, &[G, G], one(FMod)),
    row("mod", ALWAYS, FD, G, &[G, S], one(FMod)).vectors(),
    row("modf", V130, FD, G, &[G, OUT], Emit::Value(formula::modf)),
    row("min", ALWAYS, FD, G, &[G, G], Emit::Alu(formula::MIN)),
    row("min", ALWAYS, FD, G, &[G, S], Emit::Alu(formula::MIN)).vectors(),
    row("min", INTEGERS, IU64, G, &[G, G], Emit::Alu(formula::MIN)).lenient(),
    row("min", INTEGERS, IU64, G, &[G, S], Emit::Alu(formula::MIN)).vectors().lenient(),
    row("max", ALWAYS, FD, G, &[G, G], Emit::Alu(formula::MAX)),
    row("max", ALWAYS, FD, G, &[G, S], Emit::Alu(formula::MAX)).vectors(),
    row("max", INTEGERS, IU64, G, &[G, G], Emit::Alu(formula::MAX)).lenient(),
    row("max", INTEGERS, IU64, G, &[G, S], Emit::Alu(formula::MAX)).vectors().lenient(),
    row("clamp", ALWAYS, FD, G, &[G, G, G], Emit::Value(formula::clamp)),
    row("clamp", ALWAYS, FD, G, &[G, S, S], Emit::Value(formula::clamp)).vectors(),
    row("clamp", INTEGERS, IU64, G, &[G, G, G], Emit::Value(formula::clamp)).lenient(),
    row("clamp", INTEGERS, IU64, G, &[G, S, S], Emit::Value(formula::clamp)).vectors().lenient(),
    row("min3", TRINARY, FIU, G, &[G, G, G], Emit::Value(formula::min3)),
    row("max3", TRINARY, FIU, G, &[G, G, G], Emit::Value(formula::max3)),
    row("mid3", TRINARY, FIU, G, &[G, G, G], Emit::Value(formula::mid3)),
    row("mix", ALWAYS, FD, G, &[G, G, G], one(FLerp)),
    row("mix", ALWAYS, FD, G, &[G, G, S], one(FLerp)).vectors(),
    row("mix", V130, FD, G, &[G, G, BOOLS], Emit::Value(formula::pick)),
    row("mix", INTEGER_MIX, &[Int, Uint, Bool], G, &[G, G, BOOLS], Emit::Value(formula::pick)),
    row("mix", INT64, &[Int64, Uint64], G, &[G, G, BOOLS], Emit::Value(formula::pick)),
    row("step", ALWAYS, FD, G, &[G, G], Emit::Value(formula::step)),
    row("step", ALWAYS, FD, G, &[S, G], Emit::Value(formula::step)).vectors(),
    row("smoothstep", ALWAYS, FD, G, &[G, G, G], Emit::Value(formula::smoothstep)),
    row("smoothstep", ALWAYS, FD, G, &[S, S, G], Emit::Value(formula::smoothstep)).vectors(),
    row("isnan", V130, FD, BOOLS, &[G], one(FIsNan)),
    row("isinf", V130, FD, BOOLS, &[G], one(FIsInf)),
    row("fma", GPU_SHADER5, F, G, &[G, G, G], one(FFma)),
    row("fma", DOUBLES, &[Double], G, &[G, G, G], one(FFma)),
    row("frexp", INTEGER_FUNCTIONS, F, G, &[G, (Lanes(Int), Passing::Out)], Emit::Value(formula::frexp)),
    row("frexp", DOUBLES, &[Double], G, &[G, (Lanes(Int), Passing::Out)], Emit::Value(formula::frexp)),
    row("ldexp", INTEGER_FUNCTIONS, F, G, &[G, lanes(Int)], one(FLdexp)),
    row("ldexp", DOUBLES, &[Double], G, &[G, lanes(Int)], one(FLdexp)),
    // Bits and packing.
    row("floatBitsToInt", BIT_ENCODING, &[Float], lanes(Int), &[G], one(Bitcast)),
    row("floatBitsToUint", BIT_ENCODING, &[Float], lanes(Uint), &[G], one(Bitcast)),
    row("intBitsToFloat", BIT_ENCODING, &[Int], lanes(Float), &[G], one(Bitcast)),
    row("uintBitsToFloat", BIT_ENCODING, &[Uint], lanes(Float), &[G], one(Bitcast)),
    row("doubleBitsToInt64", INT64, &[Double], lanes(Int64), &[G], one(Bitcast)),
    row("doubleBitsToUint64", INT64, &[Double], lanes(Uint64), &[G], one(Bitcast)),
    row("int64BitsToDouble", INT64, &[Int64], lanes(Double), &[G], one(Bitcast)),
    row("uint64BitsToDouble", INT64, &[Uint64], lanes(Double), &[G], one(Bitcast)),
    row("packUnorm2x16", PACK_UNORM_16, F, UINT, &[vector(2)], Emit::Value(|call| formula::pack(call, false))),
    row("unpackUnorm2x16", PACK_UNORM_16, F, vector(2), &[UINT], Emit::Value(|call| formula::unpack(call, false))),
    row("packSnorm2x16", PACK_16, F, UINT, &[vector(2)], Emit::Value(|call| formula::pack(call, true))),
    row("unpackSnorm2x16", PACK_16, F, vector(2), &[UINT], Emit::Value(|call| formula::unpack(call, true))),
    row("packUnorm4x8", PACK_8, F, UINT, &[vector(4)], Emit::Value(|call| formula::pack(call, false))),
    row("unpackUnorm4x8", PACK_8, F, vector(4), &[UINT], Emit::Value(|call| formula::unpack(call, false))),
    row("packSnorm4x8", PACK_8, F, UINT, &[vector(4)], Emit::Value(|call| formula::pack(call, true))),
    row("unpackSnorm4x8", PACK_8, F, vector(4), &[UINT], Emit::Value(|call| formula::unpack(call, true))),
    row("packHalf2x16", PACK_16, F, UINT, &[vector(2)], one(PackHalf)),
    row("unpackHalf2x16", PACK_16, F, vector(2), &[UINT], one(UnpackHalf)),
    row("packDouble2x32", DOUBLES, &[Uint], fixed(Double), &[vector(2)], Emit::Value(formula::pack_double)),
    row("unpackDouble2x32", DOUBLES, &[Uint], vector(2), &[fixed(Double)], Emit::Value(formula::unpack_double)),
    row("packInt2x32", INT64, &[Int], fixed(Int64), &[vector(2)], one(Pack64)),
    row("unpackInt2x32", INT64, &[Int], vector(2), &[fixed(Int64)], one(Unpack64)),
    row("packUint2x32", INT64, &[Uint], fixed(Uint64), &[vector(2)], one(Pack64)),
    row("unpackUint2x32", INT64, &[Uint], vector(2), &[fixed(Uint64)], one(Unpack64)),
    row("bitfieldExtract", INTEGER_FUNCTIONS, IU, G, &[G, INT, INT], Emit::Alu([IExtract, IExtract, UExtract])),
    row("bitfieldInsert", INTEGER_FUNCTIONS, IU, G, &[G, G, INT, INT], one(Insert)),
    row("bitfieldReverse", INTEGER_FUNCTIONS, IU, G, &[G], one(BitReverse)),
    row("bitCount", INTEGER_FUNCTIONS, IU, lanes(Int), &[G], one(BitCount)),
    row("findLSB", INTEGER_FUNCTIONS, IU, lanes(Int), &[G], one(FindLsb)),
    row("findMSB", INTEGER_FUNCTIONS, IU, lanes(Int), &[G], Emit::Alu([IFindMsb, IFindMsb, UFindMsb])),
    row("uaddCarry", INTEGER_FUNCTIONS, &[Uint], G, &[G, G, OUT], Emit::Value(formula::add_carry)),
    row("usubBorrow", INTEGER_FUNCTIONS, &[Uint], G, &[G, G, OUT], Emit::Value(formula::subtract_borrow)),
    row("umulExtended", INTEGER_FUNCTIONS, &[Uint], VOID, &[G, G, OUT, OUT], Emit::Value(formula::multiply_extended)),
    row("imulExtended", INTEGER_FUNCTIONS, &[Int], VOID, &[G, G, OUT, OUT], Emit::Value(formula::multiply_extended)),
    // Geometry and matrices.
    row("length", ALWAYS, FD, S, &[G], Emit::Value(formula::length)),
    row("distance", ALWAYS, FD, S, &[G, G], Emit::Value(formula::distance)),
    row("dot", ALWAYS, FD, S, &[G, G], Emit::Value(formula::dot)),
    row("cross", ALWAYS, FD, vector(3), &[vector(3), vector(3)], Emit::Value(formula::cross)),
    row("normalize", ALWAYS, FD, G, &[G], Emit::Value(formula::normalize)),
    row("faceforward", ALWAYS, FD, G, &[G, G, G], Emit::Value(formula::faceforward)),
    row("reflect", ALWAYS, FD, G, &[G, G], Emit::Value(formula::reflect)),
    row("refract", ALWAYS, FD, G, &[G, G, S], Emit::Value(formula::refract)),
    row("matrixCompMult", ALWAYS, FD, M, &[M, M], Emit::Matrix(matrix::component_product)).sized(Sizes::Matrices),
    row("outerProduct", V120, FD, M, &[G, value(Pattern::Row)], Emit::Matrix(matrix::outer_product)).sized(Sizes::Matrices),
    row("transpose", V120, FD, value(Pattern::Transposed), &[M], Emit::Matrix(matrix::transpose)).sized(Sizes::Matrices),
    row("determinant", since(150, 300, &[]), FD, S, &[M], Emit::Value(matrix::determinant)).sized(Sizes::SquareMatrices),
    row("inverse", since(140, 300, &[]), FD, M, &[M], Emit::Matrix(matrix::inverse)).sized(Sizes::SquareMatrices),
    // Vector relations.
    row("lessThan", ALWAYS, NUMBERS, BOOLS, &[G, G], Emit::Alu(formula::LESS)).vectors(),
    row("greaterThanEqual", ALWAYS, NUMBERS, BOOLS, &[G, G], Emit::Alu(formula::AT_LEAST)).vectors(),
    row("greaterThan", ALWAYS, NUMBERS, BOOLS, &[G, G], Emit::Value(|call| formula::swapped(call, formula::LESS))).vectors(),
    row("lessThanEqual", ALWAYS, NUMBERS, BOOLS, &[G, G], Emit::Value(|call| formula::swapped(call, formula::AT_LEAST))).vectors(),
    row("equal", ALWAYS, &Scalar::ALL, BOOLS, &[G, G], Emit::Alu([FEq, IEq, IEq])).vectors(),
    row("notEqual", ALWAYS, &Scalar::ALL, BOOLS, &[G, G], Emit::Alu([FNe, INe, INe])).vectors(),
    row("any", ALWAYS, B, S, &[G], one(Any)).vectors(),
    row("all", ALWAYS, B, S, &[G], one(All)).vectors(),
    row("not", ALWAYS, B, G, &[G], one(Not)).vectors(),
    // Fragments.
    row("dFdx", DERIVATIVES, F, G, &[G], Emit::Value(|call| formula::derivative(call, Axis::X, Grain::Any))).only_in(FRAGMENT),
    row("dFdy", DERIVATIVES, F, G, &[G], Emit::Value(|call| formula::derivative(call, Axis::Y, Grain::Any))).only_in(FRAGMENT),
    row("fwidth", DERIVATIVES, F, G, &[G], Emit::Value(|call| formula::width(call, Grain::Any))).only_in(FRAGMENT),
    row("dFdxCoarse", DERIVATIVE_CONTROL, F, G, &[G], Emit::Value(|call| formula::derivative(call, Axis::X, Grain::Coarse))).only_in(FRAGMENT),
    row("dFdyCoarse", DERIVATIVE_CONTROL, F, G, &[G], Emit::Value(|call| formula::derivative(call, Axis::Y, Grain::Coarse))).only_in(FRAGMENT),
    row("fwidthCoarse", DERIVATIVE_CONTROL, F, G, &[G], Emit::Value(|call| formula::width(call, Grain::Coarse))).only_in(FRAGMENT),
    row("dFdxFine", DERIVATIVE_CONTROL, F, G, &[G], Emit::Value(|call| formula::derivative(call, Axis::X, Grain::Fine))).only_in(FRAGMENT),
    row("dFdyFine", DERIVATIVE_CONTROL, F, G, &[G], Emit::Value(|call| formula::derivative(call, Axis::Y, Grain::Fine))).only_in(FRAGMENT),
    row("fwidthFine", DERIVATIVE_CONTROL, F, G, &[G], Emit::Value(|call| formula::width(call, Grain::Fine))).only_in(FRAGMENT),
    row("interpolateAtCentroid", SAMPLE_INTERPOLATION, F, G, &[(Generic, Passing::Interpolant)], Emit::Value(|call| formula::interpolate(call, InterpolateAt::Centroid))).only_in(FRAGMENT),
    row("interpolateAtSample", SAMPLE_INTERPOLATION, F, G, &[(Generic, Passing::Interpolant), INT], Emit::Value(|call| formula::interpolate(call, InterpolateAt::Sample))).only_in(FRAGMENT),
    row("interpolateAtOffset", SAMPLE_INTERPOLATION, F, G, &[(Generic, Passing::Interpolant), vector(2)], Emit::Value(|call| formula::interpolate(call, InterpolateAt::Offset))).only_in(FRAGMENT),
    row("helperInvocationEXT", DEMOTE, B, S, &[], Emit::Instruction(Op::IsHelper)).only_in(FRAGMENT),
    row("beginInvocationInterlockARB", INTERLOCK, F, VOID, &[], Emit::Instruction(Op::Barrier(Barrier::BeginInterlock))).only_in(FRAGMENT),
    row("endInvocationInterlockARB", INTERLOCK, F, VOID, &[], Emit::Instruction(Op::Barrier(Barrier::EndInterlock))).only_in(FRAGMENT),
    row("noise1", DESKTOP, F, vector(1), &[G], Emit::Value(formula::noise)).at_run_time(),
    row("noise2", DESKTOP, F, vector(2), &[G], Emit::Value(formula::noise)).at_run_time(),
    row("noise3", DESKTOP, F, vector(3), &[G], Emit::Value(formula::noise)).at_run_time(),
    row("noise4", DESKTOP, F, vector(4), &[G], Emit::Value(formula::noise)).at_run_time(),
    // Primitives and barriers.
    row("EmitVertex", ALWAYS, F, VOID, &[], Emit::Value(|call| call.instruction(Op::EmitVertex(0)))).only_in(&[Stage::Geometry]),
    row("EmitStreamVertex", STREAMS, F, VOID, &[STREAM], Emit::Value(|call| formula::on_stream(call, Op::EmitVertex))).only_in(&[Stage::Geometry]),
    row("EndPrimitive", ALWAYS, F, VOID, &[], Emit::Value(|call| call.instruction(Op::EndPrimitive(0)))).only_in(&[Stage::Geometry]),
    row("EndStreamPrimitive", STREAMS, F, VOID, &[STREAM], Emit::Value(|call| formula::on_stream(call, Op::EndPrimitive))).only_in(&[Stage::Geometry]),
    row("barrier", ALWAYS, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::Control)))).only_in(&[Stage::TessControl, Stage::Compute]),
    row("memoryBarrier", MEMORY_BARRIER, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::Memory)))),
    row("memoryBarrierAtomicCounter", COMPUTE, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::AtomicCounter)))),
    row("memoryBarrierBuffer", COMPUTE, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::Buffer)))),
    row("memoryBarrierImage", COMPUTE, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::Image)))),
    row("memoryBarrierShared", COMPUTE, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::Shared)))).only_in(&[Stage::Compute]),
    row("groupMemoryBarrier", COMPUTE, F, VOID, &[], Emit::Value(|call| call.instruction(Op::Barrier(Barrier::Group)))).only_in(&[Stage::Compute]),
    // Atomics.
    row("atomicAdd", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::Add))),
    row("atomicMin", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::UMin))),
    row("atomicMax", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::UMax))),
    row("atomicAnd", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::And))),
    row("atomicOr", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::Or))),
    row("atomicXor", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::Xor))),
    row("atomicExchange", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S], Emit::Value(|call| formula::atomic(call, AtomicOp::Exchange))),
    row("atomicCompSwap", MEMORY_ATOMICS, IU, S, &[(Component, Passing::Memory), S, S], Emit::Value(|call| formula::atomic(call, AtomicOp::CompareExchange))),
    row("atomicCounter", ATOMIC_COUNTERS, F, UINT, &[COUNTER], Emit::Value(|call| call.instruction(Op::Counter(CounterOp::Read)))),
    row("atomicCounterIncrement", ATOMIC_COUNTERS, F, UINT, &[COUNTER], Emit::Value(|call| call.instruction(Op::Counter(CounterOp::Increment)))),
    row("atomicCounterDecrement", ATOMIC_COUNTERS, F, UINT, &[COUNTER], Emit::Value(|call| call.instruction(Op::Counter(CounterOp::Decrement)))),
    row("atomicCounterAdd", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Add))),
    row("atomicCounterSubtract", V460, F, UINT, &[COUNTER, UINT], Emit::Value(formula::subtract_from_counter)),
    row("atomicCounterMin", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::UMin))),
    row("atomicCounterMax", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::UMax))),
    row("atomicCounterAnd", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::And))),
    row("atomicCounterOr", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Or))),
    row("atomicCounterXor", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Xor))),
    row("atomicCounterExchange", V460, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Exchange))),
    row("atomicCounterCompSwap", V460, F, UINT, &[COUNTER, UINT, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::CompareExchange))),
    row("atomicCounterAddARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Add))),
    row("atomicCounterSubtractARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(formula::subtract_from_counter)),
    row("atomicCounterMinARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::UMin))),
    row("atomicCounterMaxARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::UMax))),
    row("atomicCounterAndARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::And))),
    row("atomicCounterOrARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Or))),
    row("atomicCounterXorARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Xor))),
    row("atomicCounterExchangeARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::Exchange))),
    row("atomicCounterCompSwapARB", COUNTER_OPS, F, UINT, &[COUNTER, UINT, UINT], Emit::Value(|call| formula::counter(call, AtomicOp::CompareExchange))),
    // Groups of invocations, and time.
    row("anyInvocation", V460, B, S, &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::Any)))).at_run_time(),
    row("allInvocations", V460, B, S, &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::All)))).at_run_time(),
    row("allInvocationsEqual", V460, B, S, &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::AllEqual)))).at_run_time(),
    row("anyInvocationARB", VOTE, B, S, &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::Any)))).at_run_time(),
    row("allInvocationsARB", VOTE, B, S, &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::All)))).at_run_time(),
    row("allInvocationsEqualARB", VOTE, B, S, &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::AllEqual)))).at_run_time(),
    row("ballotARB", BALLOT, B, fixed(Uint64), &[S], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::Ballot)))).at_run_time(),
    row("readInvocationARB", BALLOT, FIU, G, &[G, UINT], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::Read)))).at_run_time(),
    row("readFirstInvocationARB", BALLOT, FIU, G, &[G], Emit::Value(|call| call.instruction(Op::Subgroup(SubgroupOp::ReadFirst)))).at_run_time(),
    row("clockARB", CLOCK, &[Uint64], S, &[], Emit::Value(|call| call.instruction(Op::Clock))),
    row("clock2x32ARB", CLOCK, &[Uint], vector(2), &[], Emit::Value(formula::clock_halves)),
    // The checker supplies its operands, which are built-in variables.
    row("ftransform", DESKTOP, F, vector(4), &[], Emit::Value(matrix::transform)).only_in(&[Stage::Vertex]),
];
