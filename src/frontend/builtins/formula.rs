//! The built-in functions that take more than one instruction.

use super::{Call, by_scalar};
use crate::nir::Alu::{self, *};
use crate::nir::{AtomicOp, Axis, CounterOp, Function, Grain, InterpolateAt, Kind, Op, Value, ValueType};

pub const MIN: [Alu; 3] = [FMin, IMin, UMin];
pub const MAX: [Alu; 3] = [FMax, IMax, UMax];
pub const LESS: [Alu; 3] = [FLt, ILt, ULt];
pub const AT_LEAST: [Alu; 3] = [FGe, IGe, UGe];

impl Call<'_> {
    /// The first `N` arguments, spread to the lanes of the result.
    fn all<const N: usize>(&mut self) -> [Value; N] {
        std::array::from_fn(|index| self.spread(index))
    }

    /// The opcode that suits the first parameter's type.
    fn typed(&mut self, opcodes: [Alu; 3], a: Value, b: Value) -> Value {
        self.alu(by_scalar(self.scalar(), opcodes), &[a, b])
    }

    fn times_scalar(&mut self, vector: Value, scalar: Value) -> Value {
        let factor = self.code.splat(scalar, self.code.ty(vector).lanes);
        self.alu(FMul, &[vector, factor])
    }

    fn with_number(&mut self, op: Alu, value: Value, number: f64) -> Value {
        let number = self.number(value, number);
        self.alu(op, &[value, number])
    }
}

pub fn dot_product(code: &mut Function, a: Value, b: Value) -> Value {
    code.alu(if code.ty(a).lanes == 1 { FMul } else { FDot }, &[a, b])
}

pub fn scaled(call: &mut Call<'_>, factor: f64) -> Value {
    call.with_number(FMul, call.argument(0), factor)
}

pub fn swapped(call: &mut Call<'_>, opcodes: [Alu; 3]) -> Value {
    call.typed(opcodes, call.argument(1), call.argument(0))
}

pub fn modf(call: &mut Call<'_>) -> Value {
    let x = call.argument(0);
    let whole = call.alu(FTrunc, &[x]);
    call.outputs.push(whole);
    let (infinite, zero, fraction) = (call.alu(FIsInf, &[x]), call.number(x, 0.0), call.alu(FSub, &[x, whole]));
    call.alu(Select, &[infinite, zero, fraction])
}

pub fn frexp(call: &mut Call<'_>) -> Value {
    let exponent = call.alu(FExponent, &[call.argument(0)]);
    call.outputs.push(exponent);
    call.alu(FSignificand, &[call.argument(0)])
}

pub fn clamp(call: &mut Call<'_>) -> Value {
    let [x, low, high] = call.all();
    if call.scalar().is_float() && low == call.number(x, 0.0) && high == call.number(x, 1.0) {
        return call.alu(FSat, &[x]);
    }
    let raised = call.typed(MAX, x, low);
    call.typed(MIN, raised, high)
}

fn of_three(call: &mut Call<'_>, opcodes: [Alu; 3]) -> Value {
    let [a, b, c] = call.all();
    let first = call.typed(opcodes, a, b);
    call.typed(opcodes, first, c)
}

pub fn min3(call: &mut Call<'_>) -> Value {
    of_three(call, MIN)
}

pub fn max3(call: &mut Call<'_>) -> Value {
    of_three(call, MAX)
}

pub fn mid3(call: &mut Call<'_>) -> Value {
    let [a, b, c] = call.all();
    let (low, high) = (call.typed(MIN, a, b), call.typed(MAX, a, b));
    let capped = call.typed(MIN, high, c);
    call.typed(MAX, low, capped)
}

/// `mix` with booleans.
pub fn pick(call: &mut Call<'_>) -> Value {
    let [no, yes, condition] = call.all();
    call.alu(Select, &[condition, yes, no])
}

pub fn step(call: &mut Call<'_>) -> Value {
    let [edge, x] = call.all();
    let (below, zero, one) = (call.alu(FLt, &[x, edge]), call.number(x, 0.0), call.number(x, 1.0));
    call.alu(Select, &[below, zero, one])
}

pub fn smoothstep(call: &mut Call<'_>) -> Value {
    let [low, high, x] = call.all();
    let (offset, range) = (call.alu(FSub, &[x, low]), call.alu(FSub, &[high, low]));
    let ratio = call.alu(FDiv, &[offset, range]);
    let t = call.alu(FSat, &[ratio]);
    let (square, twice) = (call.alu(FMul, &[t, t]), call.with_number(FMul, t, -2.0));
    let factor = call.with_number(FAdd, twice, 3.0);
    call.alu(FMul, &[square, factor])
}

/// The bits of each of `lanes` fields in a word, and the number that stands for 1 in one.
fn field_of(lanes: u8, signed: bool) -> (u32, f64) {
    let bits = 32 / u32::from(lanes);
    (bits, ((1u32 << (bits - u32::from(signed))) - 1).into())
}

pub fn pack(call: &mut Call<'_>, signed: bool) -> Value {
    let x = call.argument(0);
    let lanes = call.code.ty(x).lanes;
    let (bits, one) = field_of(lanes, signed);
    let raised = call.with_number(FMax, x, if signed { -1.0 } else { 0.0 });
    let clamped = call.with_number(FMin, raised, 1.0);
    let scaled = call.with_number(FMul, clamped, one);
    let rounded = call.alu(FRoundEven, &[scaled]);
    let code = &mut *call.code;
    let fields = code.convert(FToI, Kind::Int32, rounded);
    (0..lanes).fold(code.uint(0), |word, lane| {
        let operands = [word, code.lane(fields, lane), code.uint(bits * u32::from(lane)), code.uint(bits)];
        code.alu(Insert, &operands)
    })
}

pub fn unpack(call: &mut Call<'_>, signed: bool) -> Value {
    let word = call.spread(0);
    let ty = call.code.ty(word);
    let (bits, one) = field_of(ty.lanes, signed);
    let offsets = call.code.vector_from(ty.lanes, |code, lane| code.uint(bits * u32::from(lane)));
    let sizes = call.code.integer_of(ty, bits.into());
    let fields = call.alu(if signed { IExtract } else { UExtract }, &[word, offsets, sizes]);
    let floats = call.code.convert(IToF, Kind::Float32, fields);
    let scaled = call.with_number(FDiv, floats, one);
    if signed { call.with_number(FMax, scaled, -1.0) } else { scaled }
}

pub fn pack_double(call: &mut Call<'_>) -> Value {
    let bits = call.alu(Pack64, &[call.argument(0)]);
    call.code.convert(Bitcast, Kind::Float64, bits)
}

pub fn unpack_double(call: &mut Call<'_>) -> Value {
    let bits = call.code.convert(Bitcast, Kind::Int64, call.argument(0));
    call.alu(Unpack64, &[bits])
}

/// Makes 1 the output where `a < b`, and else 0.
fn output_less(call: &mut Call<'_>, a: Value, b: Value) {
    let ty = call.code.ty(a);
    let operands = [call.alu(ULt, &[a, b]), call.code.integer_of(ty, 1), call.code.integer_of(ty, 0)];
    let flag = call.alu(Select, &operands);
    call.outputs.push(flag);
}

pub fn add_carry(call: &mut Call<'_>) -> Value {
    let [a, b] = call.all();
    let sum = call.alu(IAdd, &[a, b]);
    output_less(call, sum, a);
    sum
}

pub fn subtract_borrow(call: &mut Call<'_>) -> Value {
    let [a, b] = call.all();
    output_less(call, a, b);
    call.alu(ISub, &[a, b])
}

pub fn multiply_extended(call: &mut Call<'_>) -> Value {
    let [a, b] = call.all();
    let halves = [call.typed([IMulHigh, IMulHigh, UMulHigh], a, b), call.alu(IMul, &[a, b])];
    call.outputs.extend(halves);
    halves[1]
}

fn magnitude(call: &mut Call<'_>, x: Value) -> Value {
    if call.code.ty(x).lanes == 1 {
        return call.alu(FAbs, &[x]);
    }
    let square = call.alu(FDot, &[x, x]);
    call.alu(FSqrt, &[square])
}

pub fn length(call: &mut Call<'_>) -> Value {
    magnitude(call, call.argument(0))
}

pub fn distance(call: &mut Call<'_>) -> Value {
    let difference = call.alu(FSub, &[call.argument(0), call.argument(1)]);
    magnitude(call, difference)
}

pub fn dot(call: &mut Call<'_>) -> Value {
    let [a, b] = call.all();
    dot_product(call.code, a, b)
}

pub fn cross(call: &mut Call<'_>) -> Value {
    let [a, b] = call.all();
    let terms = [([1, 2, 0], [2, 0, 1]), ([2, 0, 1], [1, 2, 0])].map(|(of_a, of_b)| {
        let factors = [call.code.swizzle(a, &of_a), call.code.swizzle(b, &of_b)];
        call.alu(FMul, &factors)
    });
    call.alu(FSub, &terms)
}

pub fn normalize(call: &mut Call<'_>) -> Value {
    let x = call.argument(0);
    if call.code.ty(x).lanes == 1 {
        return call.alu(FSign, &[x]);
    }
    let square = call.alu(FDot, &[x, x]);
    let factor = call.alu(FRsq, &[square]);
    call.times_scalar(x, factor)
}

pub fn faceforward(call: &mut Call<'_>) -> Value {
    let [normal, incident, reference] = call.all();
    let cosine = dot_product(call.code, reference, incident);
    let (faces, flipped) = (call.with_number(FLt, cosine, 0.0), call.alu(FNeg, &[normal]));
    call.code.select(faces, normal, flipped)
}

pub fn reflect(call: &mut Call<'_>) -> Value {
    let [incident, normal] = call.all();
    let cosine = dot_product(call.code, normal, incident);
    let twice = call.with_number(FMul, cosine, 2.0);
    let along_normal = call.times_scalar(normal, twice);
    call.alu(FSub, &[incident, along_normal])
}

pub fn refract(call: &mut Call<'_>) -> Value {
    let ([incident, normal], eta) = (call.all(), call.argument(2));
    let (cosine, one) = (dot_product(call.code, normal, incident), call.number(eta, 1.0));
    let (cosine_squared, eta_squared) = (call.alu(FMul, &[cosine, cosine]), call.alu(FMul, &[eta, eta]));
    let sine_squared = call.alu(FSub, &[one, cosine_squared]);
    let refracted_sine_squared = call.alu(FMul, &[eta_squared, sine_squared]);
    let k = call.alu(FSub, &[one, refracted_sine_squared]);
    let terms = [call.alu(FMul, &[eta, cosine]), call.alu(FSqrt, &[k])];
    let bend = call.alu(FAdd, &terms);
    let parts = [call.times_scalar(incident, eta), call.times_scalar(normal, bend)];
    let (reflects, zero, refracted) =
        (call.with_number(FLt, k, 0.0), call.number(incident, 0.0), call.alu(FSub, &parts));
    call.code.select(reflects, zero, refracted)
}

pub fn derivative(call: &mut Call<'_>, axis: Axis, grain: Grain) -> Value {
    let value = call.argument(0);
    if call.code.constant(value).is_some() {
        call.number(value, 0.0)
    } else {
        call.instruction(Op::Derivative(axis, grain))
    }
}

pub fn width(call: &mut Call<'_>, grain: Grain) -> Value {
    let rates = [Axis::X, Axis::Y].map(|axis| {
        let rate = derivative(call, axis, grain);
        call.alu(FAbs, &[rate])
    });
    call.alu(FAdd, &rates)
}

/// Interpolates the whole vector; the checker then selects the lanes that the argument names.
pub fn interpolate(call: &mut Call<'_>, at: InterpolateAt) -> Value {
    let value = call.instruction(Op::Interpolate(at));
    let whole = call.code.deref_type(call.argument(0)).value_type().unwrap_or(ValueType::FLOAT);
    call.code.set_type(value, whole);
    value
}

/// GLSL 4.40 defines noise as 0, which is what drivers have always given.
pub fn noise(call: &mut Call<'_>) -> Value {
    call.code.float_of(call.candidate.result.value_type().unwrap_or(ValueType::FLOAT), 0.0)
}

pub fn on_stream(call: &mut Call<'_>, op: fn(u8) -> Op) -> Value {
    // The linker refuses a stream that does not exist.
    let stream = call.code.constant_index(call.argument(0)).filter(|&stream| stream < 4).unwrap_or(0);
    call.code.emit_void(op(stream as u8), &[])
}

/// The signed form of an atomic operation, where it has one.
pub fn signed_atomic(op: AtomicOp) -> AtomicOp {
    match op {
        AtomicOp::UMin => AtomicOp::IMin,
        AtomicOp::UMax => AtomicOp::IMax,
        other => other,
    }
}

pub fn atomic(call: &mut Call<'_>, unsigned: AtomicOp) -> Value {
    call.instruction(Op::Atomic(if call.scalar().is_signed() { signed_atomic(unsigned) } else { unsigned }))
}

pub fn counter(call: &mut Call<'_>, op: AtomicOp) -> Value {
    call.instruction(Op::Counter(CounterOp::Atomic(op)))
}

pub fn subtract_from_counter(call: &mut Call<'_>) -> Value {
    let operands = [call.argument(0), call.alu(INeg, &[call.argument(1)])];
    call.code.emit(Op::Counter(CounterOp::Atomic(AtomicOp::Add)), ValueType::INT, &operands)
}

pub fn clock_halves(call: &mut Call<'_>) -> Value {
    let time = call.code.emit(Op::Clock, ValueType::new(Kind::Int64, 1), &[]);
    call.alu(Unpack64, &[time])
}
