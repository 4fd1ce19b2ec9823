//! The functions on bits that came with GLSL 4.00 and ES 3.10, in terms of shifts and masks.

use crate::nir::{Alu, Contract, Function, Kind, Op, Operands, PassResult, Rewrite, Shader, Value, ValueType};

pub fn lower_integer_functions(shader: &mut Shader) -> PassResult {
    Contract::new("lower_integer_functions").run(shader, |shader| {
        Ok(shader.functions[0].rewrite(|function, value| {
            let Op::Alu(op) = function.op(value) else { return Rewrite::Keep };
            let operands = Operands::from_slice(function.operands(value));
            let ty = function.ty(value);
            if !matches!(function.ty(operands[0]).kind, Kind::Int32 | Kind::Float32) {
                return Rewrite::Keep;
            }
            let mut bits = Bits { function, ty: ty.with_kind(Kind::Int32) };
            Rewrite::Replace(match (op, &operands[..]) {
                (Alu::BitCount, &[x]) => bits.count(x),
                (Alu::BitReverse, &[x]) => bits.reverse(x),
                (Alu::FindLsb, &[x]) => bits.lowest(x),
                (Alu::UFindMsb, &[x]) => bits.highest(x),
                (Alu::IFindMsb, &[x]) => bits.highest_signed(x),
                (Alu::UExtract, &[x, offset, size]) => bits.extract(Alu::UShr, x, offset, size),
                (Alu::IExtract, &[x, offset, size]) => bits.extract(Alu::IShr, x, offset, size),
                (Alu::Insert, &[x, field, offset, size]) => bits.insert(x, field, offset, size),
                (Alu::UMulHigh, &[a, b]) => bits.high_product(a, b),
                (Alu::IMulHigh, &[a, b]) => bits.signed_high_product(a, b),
                (Alu::FLdexp, &[x, exponent]) => bits.scale(x, exponent),
                (Alu::FExponent, &[x]) => bits.exponent(x),
                (Alu::FSignificand, &[x]) => bits.significand(x),
                _ => return Rewrite::Keep,
            })
        }))
    })
}

/// Builds arithmetic on 32-bit integers of one type.
struct Bits<'a> {
    function: &'a mut Function,
    ty: ValueType,
}

impl Bits<'_> {
    fn op(&mut self, op: Alu, a: Value, b: Value) -> Value {
        self.function.alu(op, &[a, b])
    }

    fn with(&mut self, op: Alu, a: Value, constant: i64) -> Value {
        let constant = self.function.integer_of(self.ty, constant);
        self.op(op, a, constant)
    }

    /// `value`, or `instead` in the lanes where `tested` is 0.
    fn unless_zero(&mut self, tested: Value, value: Value, instead: Value) -> Value {
        let is_zero = self.with(Alu::IEq, tested, 0);
        self.function.select(is_zero, instead, value)
    }

    /// Adds neighbouring fields of 1, 2, 4, 8 and 16 bits.
    fn count(&mut self, mut x: Value) -> Value {
        for (width, mask) in FIELDS {
            let (low, high) = self.neighbours(x, width, mask);
            x = self.op(Alu::IAdd, low, high);
        }
        x
    }

    /// Swaps those fields.
    fn reverse(&mut self, mut x: Value) -> Value {
        for (width, mask) in FIELDS {
            let (low, high) = self.neighbours(x, width, mask);
            let raised = self.with(Alu::Shl, low, width);
            x = self.op(Alu::Or, raised, high);
        }
        x
    }

    fn neighbours(&mut self, x: Value, width: i64, mask: i64) -> (Value, Value) {
        let lowered = self.with(Alu::UShr, x, width);
        (self.with(Alu::And, x, mask), self.with(Alu::And, lowered, mask))
    }

    /// Sets every bit below the highest, and counts.
    fn highest(&mut self, mut x: Value) -> Value {
        for (width, _) in FIELDS {
            let lowered = self.with(Alu::UShr, x, width);
            x = self.op(Alu::Or, x, lowered);
        }
        let count = self.count(x);
        self.with(Alu::ISub, count, 1)
    }

    fn highest_signed(&mut self, x: Value) -> Value {
        let sign = self.with(Alu::IShr, x, 31);
        let differing = self.op(Alu::Xor, x, sign);
        self.highest(differing)
    }

    fn lowest(&mut self, x: Value) -> Value {
        let negated = self.function.alu(Alu::INeg, &[x]);
        let only = self.op(Alu::And, x, negated);
        self.highest(only)
    }

    /// How far a field of this size must move to reach the top. An empty field does not move.
    fn room_beside(&mut self, size: Value) -> Value {
        let negated = self.function.alu(Alu::INeg, &[size]);
        self.with(Alu::And, negated, 31)
    }

    fn extract(&mut self, shift_right: Alu, x: Value, offset: Value, size: Value) -> Value {
        let end = self.op(Alu::IAdd, offset, size);
        let above = self.room_beside(end);
        let at_top = self.op(Alu::Shl, x, above);
        let room = self.room_beside(size);
        let field = self.op(shift_right, at_top, room);
        self.unless_zero(size, field, size)
    }

    fn insert(&mut self, x: Value, field: Value, offset: Value, size: Value) -> Value {
        let ones = self.function.integer_of(self.ty, -1);
        let room = self.room_beside(size);
        let low_mask = self.op(Alu::UShr, ones, room);
        let mask = self.op(Alu::Shl, low_mask, offset);
        let placed = self.op(Alu::Shl, field, offset);
        let differing = self.op(Alu::Xor, x, placed);
        let flipped = self.op(Alu::And, differing, mask);
        let inserted = self.op(Alu::Xor, x, flipped);
        self.unless_zero(size, inserted, x)
    }

    /// Long multiplication, in halves of 16 bits.
    fn high_product(&mut self, a: Value, b: Value) -> Value {
        let (a_low, a_high) = self.neighbours(a, 16, 0xffff);
        let (b_low, b_high) = self.neighbours(b, 16, 0xffff);
        let low = self.op(Alu::IMul, a_low, b_low);
        let carry = self.with(Alu::UShr, low, 16);
        let first = self.multiply_add(a_high, b_low, carry);
        let (first_low, first_high) = self.neighbours(first, 16, 0xffff);
        let second = self.multiply_add(a_low, b_high, first_low);
        let second_high = self.with(Alu::UShr, second, 16);
        let carries = self.op(Alu::IAdd, first_high, second_high);
        self.multiply_add(a_high, b_high, carries)
    }

    fn multiply_add(&mut self, a: Value, b: Value, addend: Value) -> Value {
        let product = self.op(Alu::IMul, a, b);
        self.op(Alu::IAdd, product, addend)
    }

    /// Read as unsigned, a negative factor is too large by 2³², which adds the other factor to the upper half.
    fn signed_high_product(&mut self, a: Value, b: Value) -> Value {
        let mut high = self.high_product(a, b);
        for (factor, other) in [(a, b), (b, a)] {
            let sign = self.with(Alu::IShr, factor, 31);
            let excess = self.op(Alu::And, sign, other);
            high = self.op(Alu::ISub, high, excess);
        }
        high
    }

    /// In two steps, since the whole power may overflow where the product does not.
    fn scale(&mut self, mut x: Value, exponent: Value) -> Value {
        let exponent = self.with(Alu::IMax, exponent, -252);
        let exponent = self.with(Alu::IMin, exponent, 254);
        let half = self.with(Alu::IShr, exponent, 1);
        for part in [half, self.op(Alu::ISub, exponent, half)] {
            let biased = self.with(Alu::IAdd, part, 127);
            let placed = self.with(Alu::Shl, biased, 23);
            let power = self.function.convert(Alu::Bitcast, Kind::Float32, placed);
            x = self.op(Alu::FMul, x, power);
        }
        x
    }

    fn biased_exponent(&mut self, bits: Value) -> Value {
        let lowered = self.with(Alu::UShr, bits, 23);
        self.with(Alu::And, lowered, 0xff)
    }

    fn exponent(&mut self, x: Value) -> Value {
        let bits = self.function.convert(Alu::Bitcast, Kind::Int32, x);
        let biased = self.biased_exponent(bits);
        let exponent = self.with(Alu::ISub, biased, 126);
        self.unless_zero(biased, exponent, biased)
    }

    /// Replaces the exponent by that of one half.
    fn significand(&mut self, x: Value) -> Value {
        let bits = self.function.convert(Alu::Bitcast, Kind::Int32, x);
        let biased = self.biased_exponent(bits);
        let rest = self.with(Alu::And, bits, 0x807f_ffff);
        let scaled = self.with(Alu::Or, rest, 0x3f00_0000);
        let chosen = self.unless_zero(biased, scaled, bits);
        self.function.convert(Alu::Bitcast, Kind::Float32, chosen)
    }
}

/// Each width of field, and the mask of every other field of that width.
const FIELDS: [(i64, i64); 5] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
