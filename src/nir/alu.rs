//! The arithmetic opcodes: one table gives each its name, types and meaning.
//!
//! Constant folding, the front end's constant expressions and the interpreter all evaluate through it.
//! Where GLSL leaves a result undefined, evaluation picks one and never traps.

use half::f16;
use serde::{Deserialize, Serialize};

use super::{Constant, Kind, ValueType};

/// How an opcode's operand and result types relate. Operands have the result's lanes unless a variant says not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Operands and result are of one floating-point type.
    Float,
    /// Operands and result are of one integer type.
    Integer,
    /// Operands and result are of one integer or boolean type.
    Logic,
    /// Floating-point operands, boolean result.
    FloatTest,
    /// Integer or boolean operands, boolean result.
    IntegerTest,
    /// The first `n` operands have the result's type; the rest are 32-bit integers.
    Counted(u8),
    /// A 32-bit integer for each lane of the operand.
    Count,
    /// A boolean, then two operands of the result's type.
    Select,
    /// The result has a kind of its own.
    Convert,
    /// One lane of the operands' kind, from all of their lanes.
    Reduce,
    /// A fixed operand type and result type.
    Fixed(ValueType, ValueType),
}

/// One lane of every operand.
struct Lane<'a> {
    operands: &'a [Constant],
    lane: usize,
    result: Kind,
}

impl Lane<'_> {
    fn f(&self, operand: usize) -> f64 {
        self.operands[operand].float(self.lane)
    }

    fn i(&self, operand: usize) -> i64 {
        self.operands[operand].signed(self.lane)
    }

    fn u(&self, operand: usize) -> u64 {
        self.operands[operand].bits[self.lane]
    }

    fn width(&self) -> u32 {
        self.operands[0].ty.kind.bits()
    }

    fn shift(&self) -> u32 {
        self.u(1) as u32 % self.width()
    }

    /// The mask of the bit field whose offset and size are two operands from `first`, and its offset.
    fn field(&self, first: usize) -> (u64, u32) {
        let offset = self.u(first) as u32 % 32;
        let size = (self.u(first + 1) as u32).min(32);
        (((1 << size) - 1) << offset, offset)
    }

    fn signed_field(&self) -> i64 {
        let (mask, offset) = self.field(1);
        let unused = 64 - (self.u(2) as u32).min(32);
        (((self.u(0) & mask) >> offset).unbounded_shl(unused) as i64).unbounded_shr(unused)
    }

    fn exponent(&self) -> i64 {
        let number = self.f(0);
        if number.is_normal() { (number.to_bits() >> 52 & 0x7ff) as i64 - 1022 } else { 0 }
    }

    /// Rounds a partial result as the target's arithmetic would.
    fn round(&self, number: f64) -> f64 {
        if self.width() == 64 { number } else { (number as f32).into() }
    }

    /// Drivers' `ldexp` gives no subnormal numbers.
    fn flush(&self, number: f64) -> f64 {
        let smallest = if self.width() == 64 { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() };
        if number.abs() < smallest { 0f64.copysign(number) } else { number }
    }

    fn dot(&self) -> f64 {
        let [a, b] = [&self.operands[0], &self.operands[1]];
        (0..a.lanes().len()).map(|lane| self.round(a.float(lane) * b.float(lane))).fold(-0.0, |x, y| self.round(x + y))
    }

    fn half(&self, lane: usize) -> u64 {
        f16::from_f64(self.operands[0].float(lane)).to_bits().into()
    }
}

fn scale(number: f64, exponent: i64) -> f64 {
    // In two steps, since the whole power may overflow where the product does not.
    let exponent = exponent.clamp(-2200, 2046) as i32;
    number * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}

fn highest_bit(bits: u64) -> i64 {
    63 - i64::from(bits.leading_zeros())
}

trait IntoBits {
    fn into_bits(self, kind: Kind) -> u64;
}

impl IntoBits for f64 {
    fn into_bits(self, kind: Kind) -> u64 {
        kind.float_bits(self)
    }
}

impl IntoBits for u64 {
    fn into_bits(self, kind: Kind) -> u64 {
        kind.integer_bits(self)
    }
}

impl IntoBits for i64 {
    fn into_bits(self, kind: Kind) -> u64 {
        kind.integer_bits(self as u64)
    }
}

impl IntoBits for bool {
    fn into_bits(self, _: Kind) -> u64 {
        self.into()
    }
}

macro_rules! alu_ops {
    (|$l:ident| $($variant:ident $name:literal $arity:literal $shape:expr, $doc:literal => $meaning:expr;)*) => {
        /// An operation without effects, applied to each lane unless it says otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Alu {
            $(#[doc = $doc] $variant,)*
        }

        impl Alu {
            /// Every opcode.
            pub const ALL: &[Alu] = &[$(Self::$variant),*];

            /// The name in the text form.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The number of operands.
            pub fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            #[inline]
            pub(crate) fn shape(self) -> Shape {
                use Shape::*;
                match self { $(Self::$variant => $shape,)* }
            }

            fn evaluate_lane(self, $l: &Lane<'_>) -> u64 {
                match self { $(Self::$variant => ($meaning).into_bits($l.result),)* }
            }
        }
    };
}

const VEC2: ValueType = ValueType::new(Kind::Float32, 2);
const IVEC2: ValueType = ValueType::new(Kind::Int32, 2);
const INT64: ValueType = ValueType::new(Kind::Int64, 1);

alu_ops! { |l|
    FAdd "fadd" 2 Float, "`a + b`" => l.f(0) + l.f(1);
    FSub "fsub" 2 Float, "`a - b`" => l.f(0) - l.f(1);
    FMul "fmul" 2 Float, "`a * b`" => l.f(0) * l.f(1);
    FDiv "fdiv" 2 Float, "`a / b`" => l.f(0) / l.f(1);
    FMod "fmod" 2 Float, "`a - b * floor(a / b)`" => l.f(0) - l.round(l.f(1) * l.round(l.f(0) / l.f(1)).floor());
    FFma "ffma" 3 Float, "`a * b + c`" => l.f(0).mul_add(l.f(1), l.f(2));
    FLerp "flerp" 3 Float, "`a * (1 - c) + b * c`" => l.f(0) * (1.0 - l.f(2)) + l.f(1) * l.f(2);
    FNeg "fneg" 1 Float, "`-a`" => -l.f(0);
    FAbs "fabs" 1 Float, "The magnitude." => l.f(0).abs();
    FSign "fsign" 1 Float, "-1, 0 or 1." => f64::from(i8::from(l.f(0) > 0.0) - i8::from(l.f(0) < 0.0));
    FMin "fmin" 2 Float, "The smaller." => l.f(0).min(l.f(1));
    FMax "fmax" 2 Float, "The larger." => l.f(0).max(l.f(1));
    FSat "fsat" 1 Float, "Clamps between 0 and 1." => if l.f(0) > 0.0 { l.f(0).min(1.0) } else { 0.0 };
    FFloor "ffloor" 1 Float, "Rounds down." => l.f(0).floor();
    FCeil "fceil" 1 Float, "Rounds up." => l.f(0).ceil();
    FTrunc "ftrunc" 1 Float, "Rounds towards zero." => l.f(0).trunc();
    FRoundEven "fround_even" 1 Float, "Rounds to nearest, ties to even." => l.f(0).round_ties_even();
    FFract "ffract" 1 Float, "`a - floor(a)`" => l.f(0) - l.f(0).floor();
    FSqrt "fsqrt" 1 Float, "The square root." => l.f(0).sqrt();
    FRsq "frsq" 1 Float, "`1 / sqrt(a)`" => l.f(0).sqrt().recip();
    FPow "fpow" 2 Float, "`a` to the power `b`." => l.f(0).powf(l.f(1));
    FExp "fexp" 1 Float, "e to the power `a`." => l.f(0).exp();
    FExp2 "fexp2" 1 Float, "2 to the power `a`." => l.f(0).exp2();
    FLog "flog" 1 Float, "The natural logarithm." => l.f(0).ln();
    FLog2 "flog2" 1 Float, "The binary logarithm." => l.f(0).log2();
    FSin "fsin" 1 Float, "The sine." => l.f(0).sin();
    FCos "fcos" 1 Float, "The cosine." => l.f(0).cos();
    FTan "ftan" 1 Float, "The tangent." => l.f(0).tan();
    FAsin "fasin" 1 Float, "The arc sine." => l.f(0).asin();
    FAcos "facos" 1 Float, "The arc cosine." => l.f(0).acos();
    FAtan "fatan" 1 Float, "The arc tangent." => l.f(0).atan();
    FAtan2 "fatan2" 2 Float, "The angle of the point `(b, a)`." => l.f(0).atan2(l.f(1));
    FSinh "fsinh" 1 Float, "The hyperbolic sine." => l.f(0).sinh();
    FCosh "fcosh" 1 Float, "The hyperbolic cosine." => l.f(0).cosh();
    FTanh "ftanh" 1 Float, "The hyperbolic tangent." => l.f(0).tanh();
    FAsinh "fasinh" 1 Float, "The inverse hyperbolic sine." => l.f(0).asinh();
    FAcosh "facosh" 1 Float, "The inverse hyperbolic cosine." => l.f(0).acosh();
    FAtanh "fatanh" 1 Float, "The inverse hyperbolic tangent." => l.f(0).atanh();
    FLdexp "fldexp" 2 Counted(1), "`a` times 2 to the power `b`." => l.flush(scale(l.f(0), l.i(1)));
    FSignificand "fsignificand" 1 Float, "The fraction that `frexp` gives." => scale(l.f(0), -l.exponent());
    FExponent "fexponent" 1 Count, "The exponent that `frexp` gives." => l.exponent();
    FDot "fdot" 2 Reduce, "The dot product of two vectors." => l.dot();

    FLt "flt" 2 FloatTest, "`a < b`; false for NaN." => l.f(0) < l.f(1);
    FGe "fge" 2 FloatTest, "`a >= b`; false for NaN." => l.f(0) >= l.f(1);
    FEq "feq" 2 FloatTest, "`a == b`; false for NaN." => l.f(0) == l.f(1);
    FNe "fne" 2 FloatTest, "`a != b`; true for NaN." => l.f(0) != l.f(1);
    FIsNan "fisnan" 1 FloatTest, "Whether it is NaN." => l.f(0).is_nan();
    FIsInf "fisinf" 1 FloatTest, "Whether it is infinite." => l.f(0).is_infinite();
    ILt "ilt" 2 IntegerTest, "Signed `a < b`." => l.i(0) < l.i(1);
    IGe "ige" 2 IntegerTest, "Signed `a >= b`." => l.i(0) >= l.i(1);
    ULt "ult" 2 IntegerTest, "Unsigned `a < b`." => l.u(0) < l.u(1);
    UGe "uge" 2 IntegerTest, "Unsigned `a >= b`." => l.u(0) >= l.u(1);
    IEq "ieq" 2 IntegerTest, "`a == b`, for booleans too." => l.u(0) == l.u(1);
    INe "ine" 2 IntegerTest, "`a != b`, for booleans too." => l.u(0) != l.u(1);

    IAdd "iadd" 2 Integer, "`a + b`, wrapping." => l.u(0).wrapping_add(l.u(1));
    ISub "isub" 2 Integer, "`a - b`, wrapping." => l.u(0).wrapping_sub(l.u(1));
    IMul "imul" 2 Integer, "`a * b`, wrapping." => l.u(0).wrapping_mul(l.u(1));
    IDiv "idiv" 2 Integer, "Signed `a / b`." => l.i(0).checked_div(l.i(1)).unwrap_or(0);
    UDiv "udiv" 2 Integer, "Unsigned `a / b`." => l.u(0).checked_div(l.u(1)).unwrap_or(0);
    IRem "irem" 2 Integer, "The remainder, with the sign of `a`." => l.i(0).checked_rem(l.i(1)).unwrap_or(0);
    URem "urem" 2 Integer, "The unsigned remainder." => l.u(0).checked_rem(l.u(1)).unwrap_or(0);
    INeg "ineg" 1 Integer, "`-a`, wrapping." => l.u(0).wrapping_neg();
    IAbs "iabs" 1 Integer, "The magnitude." => l.i(0).wrapping_abs();
    ISign "isign" 1 Integer, "-1, 0 or 1." => l.i(0).signum();
    IMin "imin" 2 Integer, "The smaller, signed." => l.i(0).min(l.i(1));
    IMax "imax" 2 Integer, "The larger, signed." => l.i(0).max(l.i(1));
    UMin "umin" 2 Integer, "The smaller, unsigned." => l.u(0).min(l.u(1));
    UMax "umax" 2 Integer, "The larger, unsigned." => l.u(0).max(l.u(1));
    IMulHigh "imul_high" 2 Integer, "The upper half of a signed product."
        => ((i128::from(l.i(0)) * i128::from(l.i(1))) >> l.width()) as i64;
    UMulHigh "umul_high" 2 Integer, "The upper half of an unsigned product."
        => ((u128::from(l.u(0)) * u128::from(l.u(1))) >> l.width()) as u64;
    Shl "shl" 2 Counted(1), "`a << b`" => l.u(0) << l.shift();
    IShr "ishr" 2 Counted(1), "`a >> b`, extending the sign." => l.i(0) >> l.shift();
    UShr "ushr" 2 Counted(1), "`a >> b`, shifting in zeros." => l.u(0) >> l.shift();
    BitReverse "bit_reverse" 1 Integer, "The bits in reverse." => l.u(0).reverse_bits() >> (64 - l.width());
    BitCount "bit_count" 1 Count, "The number of set bits." => u64::from(l.u(0).count_ones());
    FindLsb "find_lsb" 1 Count, "The lowest set bit, or -1." => highest_bit(l.u(0) & l.u(0).wrapping_neg());
    UFindMsb "ufind_msb" 1 Count, "The highest set bit, or -1." => highest_bit(l.u(0));
    IFindMsb "ifind_msb" 1 Count, "The highest bit that differs from the sign, or -1."
        => highest_bit((l.i(0) ^ l.i(0) >> 63) as u64);
    UExtract "uextract" 3 Counted(1), "The field of `a` at offset `b` of `c` bits."
        => (l.u(0) & l.field(1).0) >> l.field(1).1;
    IExtract "iextract" 3 Counted(1), "The same field, with its sign extended." => l.signed_field();
    Insert "insert" 4 Counted(2), "`a` with `b` in the field at offset `c` of `d` bits."
        => l.u(0) & !l.field(2).0 | l.u(1) << l.field(2).1 & l.field(2).0;

    And "and" 2 Logic, "`a & b`" => l.u(0) & l.u(1);
    Or "or" 2 Logic, "`a | b`" => l.u(0) | l.u(1);
    Xor "xor" 2 Logic, "`a ^ b`" => l.u(0) ^ l.u(1);
    Not "not" 1 Logic, "Every bit flipped." => !l.u(0);
    All "all" 1 Reduce, "Whether all lanes of a boolean vector are true." => !l.operands[0].lanes().contains(&0);
    Any "any" 1 Reduce, "Whether any lane of a boolean vector is true." => l.operands[0].lanes().contains(&1);
    Select "select" 3 Select, "`a ? b : c`" => if l.u(0) != 0 { l.u(1) } else { l.u(2) };

    FToF "f2f" 1 Convert, "A floating-point number of the other width." => l.f(0);
    FToI "f2i" 1 Convert, "Truncates to a signed integer." => l.f(0) as i64;
    FToU "f2u" 1 Convert, "Truncates to an unsigned integer."
        => if l.f(0) < 0.0 { l.f(0) as i64 as u64 } else { l.f(0) as u64 };
    IToF "i2f" 1 Convert, "Converts a signed integer." => l.i(0) as f64;
    UToF "u2f" 1 Convert, "Converts an unsigned integer." => l.u(0) as f64;
    IToI "i2i" 1 Convert, "An integer of the other width, extending the sign." => l.i(0);
    UToU "u2u" 1 Convert, "An integer of the other width, extending with zeros." => l.u(0);
    Bitcast "bitcast" 1 Convert, "The same bits as the other kind of that width." => l.u(0);
    PackHalf "pack_half" 1 Fixed(VEC2, ValueType::INT), "Two half-precision numbers." => l.half(0) | l.half(1) << 16;
    UnpackHalf "unpack_half" 1 Fixed(ValueType::INT, VEC2), "The reverse of `pack_half`."
        => f16::from_bits((l.operands[0].bits[0] >> (16 * l.lane)) as u16).to_f64();
    Pack64 "pack_64" 1 Fixed(IVEC2, INT64), "Joins a low and a high half." => l.u(0) | l.operands[0].bits[1] << 32;
    Unpack64 "unpack_64" 1 Fixed(INT64, IVEC2), "The reverse of `pack_64`." => l.operands[0].bits[0] >> (32 * l.lane);
}

impl Alu {
    /// The result, of type `ty`, for operands of the right types.
    pub fn evaluate(self, ty: ValueType, operands: &[Constant]) -> Constant {
        Constant::from_fn(ty, |lane| self.evaluate_lane(&Lane { operands, lane, result: ty.kind }))
    }

    /// The result's type, given the type of each operand. That of a conversion is the caller's choice.
    pub(crate) fn result_type(self, operand: impl Fn(usize) -> ValueType) -> ValueType {
        match self.shape() {
            Shape::Float | Shape::Integer | Shape::Logic | Shape::Counted(_) | Shape::Convert => operand(0),
            Shape::FloatTest | Shape::IntegerTest => operand(0).with_kind(Kind::Bool),
            Shape::Count => operand(0).with_kind(Kind::Int32),
            Shape::Select => operand(1),
            Shape::Reduce => operand(0).with_lanes(1),
            Shape::Fixed(_, result) => result,
        }
    }
}
