//! Arithmetic as operators and built-in functions.

use super::forms;
use super::lines::Line;
use super::signs::{operand_sign, scalar_with};
use super::writer::Writer;
use crate::frontend::language::INT64;
use crate::glsl::expression::{Expression, Precedence};
use crate::nir::{Alu, Kind, Precision, Scalar, Shape, Type, Value};

/// How an opcode is written.
enum Spelling {
    Operator(&'static str),
    Prefix(char),
    /// The operator for scalars, and the function for vectors.
    Comparison(&'static str, &'static str),
    Function(&'static str),
    /// A function whose last operand may be one scalar for all lanes.
    Spreading(&'static str),
    /// A function that takes `highp` and gives this precision.
    Fixed(&'static str, Precision),
    Conversion,
    /// It has code of its own.
    Other,
}

fn spelling(op: Alu) -> Spelling {
    use Alu::*;
    use Spelling::*;
    match op {
        FAdd | IAdd => Operator("+"),
        FSub | ISub => Operator("-"),
        FMul | IMul => Operator("*"),
        FDiv | IDiv | UDiv => Operator("/"),
        IRem | URem => Operator("%"),
        And => Operator("&"),
        Or => Operator("|"),
        Xor => Operator("^"),
        FNeg | INeg => Prefix('-'),
        Not => Prefix('~'),
        FLt | ILt | ULt => Comparison("<", "lessThan"),
        FGe | IGe | UGe => Comparison(">=", "greaterThanEqual"),
        FEq | IEq => Comparison("==", "equal"),
        FNe | INe => Comparison("!=", "notEqual"),
        FMod => Spreading("mod"),
        FLerp => Spreading("mix"),
        FMin | IMin | UMin => Spreading("min"),
        FMax | IMax | UMax => Spreading("max"),
        FAbs | IAbs => Function("abs"),
        FSign | ISign => Function("sign"),
        FFloor => Function("floor"),
        FCeil => Function("ceil"),
        FTrunc => Function("trunc"),
        FRoundEven => Function("roundEven"),
        FFract => Function("fract"),
        FSqrt => Function("sqrt"),
        FRsq => Function("inversesqrt"),
        FPow => Function("pow"),
        FExp => Function("exp"),
        FExp2 => Function("exp2"),
        FLog => Function("log"),
        FLog2 => Function("log2"),
        FSin => Function("sin"),
        FCos => Function("cos"),
        FTan => Function("tan"),
        FAsin => Function("asin"),
        FAcos => Function("acos"),
        FAtan | FAtan2 => Function("atan"),
        FSinh => Function("sinh"),
        FCosh => Function("cosh"),
        FTanh => Function("tanh"),
        FAsinh => Function("asinh"),
        FAcosh => Function("acosh"),
        FAtanh => Function("atanh"),
        FDot => Function("dot"),
        FIsNan => Function("isnan"),
        FIsInf => Function("isinf"),
        All => Function("all"),
        Any => Function("any"),
        BitReverse => Fixed("bitfieldReverse", Precision::High),
        BitCount => Fixed("bitCount", Precision::Low),
        FindLsb => Fixed("findLSB", Precision::Low),
        UFindMsb | IFindMsb => Fixed("findMSB", Precision::Low),
        PackHalf => Fixed("packHalf2x16", Precision::High),
        UnpackHalf => Fixed("unpackHalf2x16", Precision::Medium),
        FToF | FToI | FToU | IToF | UToF | IToI | UToU => Conversion,
        FFma | FSat | FLdexp | FSignificand | FExponent | IMulHigh | UMulHigh | Shl | IShr | UShr | UExtract
        | IExtract | Insert | Select | Bitcast | Pack64 | Unpack64 => Other,
    }
}

impl Writer<'_, '_> {
    pub fn arithmetic(&mut self, value: Value, op: Alu) {
        if let Some(product) = forms::product(self.function, value) {
            return self.product(value, &product);
        }
        let ty = self.signs.ty(self.function, value);
        let scalar = self.operand_scalar(value, op);
        let expression = match spelling(op) {
            Spelling::Operator(_) | Spelling::Prefix(_) if scalar == Scalar::Bool => self.logic(value, op, ty),
            Spelling::Operator(operator) => self.operator(value, operator, scalar, ty),
            Spelling::Prefix(operator) => Expression::prefix(operator, &self.operands(value, scalar)[0]),
            Spelling::Comparison(operator, function) => self.comparison(value, operator, function, scalar),
            Spelling::Function(name) => {
                let operands = self.operands(value, scalar);
                self.unit.call(&[name], operands, ty)
            }
            Spelling::Spreading(name) => self.spreading(value, name, scalar, ty),
            Spelling::Fixed(name, precision) => {
                let operands = self.operands(value, scalar);
                self.unit.call(&[name], operands, ty).with_precision(Some(precision))
            }
            Spelling::Conversion => {
                let operands = self.operands(value, scalar);
                self.unit.construct(ty, &operands)
            }
            Spelling::Other => self.other(value, op, scalar, ty),
        };
        self.define(value, expression);
    }

    /// The component type of the operands that an operation works on.
    fn operand_scalar(&self, value: Value, op: Alu) -> Scalar {
        let operands = self.function.operands(value);
        match op.shape() {
            Shape::Float | Shape::Integer | Shape::Logic | Shape::Counted(_) | Shape::Select => {
                self.signs.scalar(self.function, value)
            }
            _ => scalar_with(self.function.ty(operands[0]).kind, operand_sign(op).or(self.signs.first_of(operands))),
        }
    }

    /// All the operands as one type, with the precision that the operation needs.
    fn operands(&mut self, value: Value, scalar: Scalar) -> Vec<Expression> {
        let mut operands: Vec<_> =
            self.function.operands(value).iter().map(|&it| self.operand_as(it, scalar)).collect();
        self.widen(value, &mut operands);
        operands
    }

    fn operator(&mut self, value: Value, mut operator: &'static str, scalar: Scalar, ty: Type) -> Expression {
        let [left, right] = [0, 1].map(|position| self.function.operand(value, position));
        let right = self.narrowed(right, scalar);
        let is_right_spread = right.lanes() < self.function.ty(value).lanes;
        let left = if is_right_spread { self.operand_as(left, scalar) } else { self.narrowed(left, scalar) };
        let mut operands = [left, right];
        self.widen(value, &mut operands);
        let [left, mut right] = operands;
        if operator == "+" && right.precedence == Precedence::Prefix && right.text.starts_with('-') {
            operator = "-";
            right = Expression::new(&right.text[1..], right.ty, Precedence::Postfix, right.precision);
        }
        Expression::binary(&left, operator, &right, ty)
    }

    fn spreading(&mut self, value: Value, name: &str, scalar: Scalar, ty: Type) -> Expression {
        let (&last, others) = self.function.operands(value).split_last().expect("two or three operands");
        let mut operands: Vec<_> = others.iter().map(|&it| self.operand_as(it, scalar)).collect();
        operands.push(self.narrowed(last, scalar));
        self.widen(value, &mut operands);
        self.unit.call(&[name], operands, ty)
    }

    fn comparison(&mut self, value: Value, operator: &'static str, function: &str, scalar: Scalar) -> Expression {
        let ty = self.signs.ty(self.function, value);
        let operands = self.operands(value, scalar);
        if ty != Type::BOOL {
            return self.unit.call(&[function], operands, ty);
        }
        // People put the constant last.
        if self.bits(self.function.operand(value, 0)).is_some() {
            let mirrored = match operator {
                "<" => ">",
                ">=" => "<=",
                symmetric => symmetric,
            };
            return Expression::binary(&operands[1], mirrored, &operands[0], ty);
        }
        Expression::binary(&operands[0], operator, &operands[1], ty)
    }

    /// GLSL's logical operators take no vectors.
    fn logic(&mut self, value: Value, op: Alu, ty: Type) -> Expression {
        let operands = self.operands(value, Scalar::Bool);
        match (op, ty == Type::BOOL) {
            (Alu::Not, true) => operands[0].negated(),
            (Alu::Not, false) => self.unit.call(&["not"], operands, ty),
            (Alu::Xor, true) => Expression::binary(&operands[0], "!=", &operands[1], ty),
            (Alu::Xor, false) => self.unit.call(&["notEqual"], operands, ty),
            (_, true) => Expression::binary(&operands[0], if op == Alu::And { "&&" } else { "||" }, &operands[1], ty),
            (_, false) => {
                let bits = Type::vector(Scalar::Uint, operands[0].lanes());
                let [a, b] = [0, 1].map(|position| self.unit.construct(bits, &operands[position..=position]));
                let combined = Expression::binary(&a, if op == Alu::And { "&" } else { "|" }, &b, bits);
                self.unit.construct(ty, &[combined])
            }
        }
    }

    fn other(&mut self, value: Value, op: Alu, scalar: Scalar, ty: Type) -> Expression {
        let operands = self.function.operands(value);
        match op {
            Alu::FFma => {
                let operands = self.operands(value, scalar);
                if self.unit.dialect.has_call("fma", &[ty; 3]) {
                    return self.unit.call(&["fma"], operands, ty);
                }
                Expression::binary(&Expression::binary(&operands[0], "*", &operands[1], ty), "+", &operands[2], ty)
            }
            Alu::FSat => {
                let mut operands = self.operands(value, scalar);
                operands.extend([0.0, 1.0].map(|bound| self.unit.literal(scalar, &[scalar.kind().float_bits(bound)])));
                self.unit.call(&["clamp"], operands, ty)
            }
            Alu::FLdexp => {
                let arguments = [self.operand_as(operands[0], scalar), self.operand_as(operands[1], Scalar::Int)];
                self.unit.call(&["ldexp"], arguments, ty).with_precision(Some(Precision::High))
            }
            Alu::Shl | Alu::IShr | Alu::UShr => {
                let mut shifted = [self.operand_as(operands[0], scalar)];
                self.widen(value, &mut shifted);
                let count = self.narrowed(operands[1], self.signs.scalar(self.function, operands[1]));
                Expression::binary(&shifted[0], if op == Alu::Shl { "<<" } else { ">>" }, &count, ty)
            }
            Alu::UExtract | Alu::IExtract => self.bit_field(value, "bitfieldExtract", scalar, ty),
            Alu::Insert => self.bit_field(value, "bitfieldInsert", scalar, ty),
            Alu::FSignificand | Alu::FExponent => self.frexp(value, op, scalar),
            Alu::IMulHigh | Alu::UMulHigh => self.high_product(value, scalar, ty),
            Alu::Select => self.select_between(value, scalar, ty),
            _ => self.repack(value, op, ty),
        }
    }

    /// A variable for a function's `out` parameter.
    fn output_variable(&mut self, ty: Type) -> Expression {
        let name = self.unit.names.fresh("");
        let declaration = self.unit.typed(ty, None, &name);
        self.lines.push(Line::Statement(declaration));
        Expression::variable(name.as_str(), ty, None)
    }

    fn frexp(&mut self, value: Value, op: Alu, scalar: Scalar) -> Expression {
        let number = self.operand_as(self.function.operand(value, 0), scalar);
        let ty = number.ty;
        let exponent = self.output_variable(Type::vector(Scalar::Int, number.lanes()));
        let call = self.unit.call(&["frexp"], [number, exponent.clone()], ty);
        let significand = self.temporary(&call, None);
        if op == Alu::FExponent { exponent } else { significand }
    }

    fn high_product(&mut self, value: Value, scalar: Scalar, ty: Type) -> Expression {
        let mut arguments = self.operands(value, scalar);
        let high = self.output_variable(ty);
        arguments.extend([high.clone(), self.output_variable(ty)]);
        let name = if scalar.is_signed() { "imulExtended" } else { "umulExtended" };
        let call = self.unit.call(&[name], arguments, Type::VOID);
        self.lines.push(Line::Expression(call.text));
        high
    }

    /// GLSL takes one offset and one size for all lanes.
    fn bit_field(&mut self, value: Value, name: &str, scalar: Scalar, ty: Type) -> Expression {
        let operands = self.function.operands(value);
        let (data, field) = operands.split_at(operands.len() - 2);
        let call = |this: &mut Self, lanes: &[u8], field: [Expression; 2]| {
            let mut arguments: Vec<_> = data.iter().map(|&it| this.lanes_as(it, lanes, scalar)).collect();
            this.widen(value, &mut arguments);
            let precision = arguments.iter().filter_map(|argument| argument.precision).max();
            arguments.extend(field);
            this.unit.call(&[name], arguments, Type::vector(scalar, lanes.len() as u8)).with_precision(precision)
        };
        let lanes = &[0, 1, 2, 3][..self.function.ty(value).lanes.into()];
        let narrowed = [0, 1].map(|position| self.narrowed(field[position], Scalar::Int));
        if narrowed.iter().all(|it| it.lanes() == 1) {
            return call(self, lanes, narrowed);
        }
        self.by_lanes(value, ty, |this, lane| {
            let field = [0, 1].map(|position| this.lanes_as(field[position], &[lane], Scalar::Int));
            call(this, &[lane], field)
        })
    }

    fn by_lanes(&mut self, value: Value, ty: Type, lane: impl Fn(&mut Self, u8) -> Expression) -> Expression {
        for &operand in self.function.operands(value) {
            self.pin(operand);
        }
        let lanes: Vec<_> = (0..self.function.ty(value).lanes).map(|index| lane(self, index)).collect();
        self.unit.construct(ty, &lanes)
    }

    fn select_between(&mut self, value: Value, scalar: Scalar, ty: Type) -> Expression {
        let &[condition, yes, no] = self.function.operands(value) else { unreachable!("`select` has three operands") };
        let one = if scalar.is_float() { scalar.kind().float_bits(1.0) } else { 1 };
        let is_all = |operand, wanted| {
            self.function.constant(operand).is_some_and(|it| it.lanes().iter().all(|&bits| bits == wanted))
        };
        if is_all(yes, one) && is_all(no, 0) {
            let condition = self.narrowed(condition, Scalar::Bool);
            return self.unit.construct(ty, &[condition]);
        }
        let chooser = self.narrowed(condition, Scalar::Bool);
        let is_scalar_choice = chooser.lanes() == 1;
        if !is_scalar_choice && !scalar.is_float() && !self.unit.dialect.has_call("mix", &[ty, ty, chooser.ty]) {
            return self.by_lanes(value, ty, |this, lane| {
                let mut arms = [yes, no].map(|arm| this.lanes_as(arm, &[lane], scalar));
                this.widen_for_literals(value, &mut arms);
                Expression::conditional(&this.lanes_as(condition, &[lane], Scalar::Bool), &arms[0], &arms[1])
            });
        }
        let mut arms = [yes, no].map(|arm| self.operand_as(arm, scalar));
        self.widen_for_literals(value, &mut arms);
        let [yes, no] = arms;
        if is_scalar_choice {
            return Expression::conditional(&chooser, &yes, &no);
        }
        self.unit.call(&["mix"], [no, yes, chooser], ty)
    }

    /// The same bits as another type.
    fn repack(&mut self, value: Value, op: Alu, ty: Type) -> Expression {
        let operand = self.function.operand(value, 0);
        let inner = forms::through_int64(self.function, value).map(|inner| self.function.operand(inner, 0));
        let (name, operand, scalar) = match (op, inner) {
            (Alu::Bitcast, None) => {
                let operand = self.operand(operand);
                return self.reinterpret(operand, self.signs.scalar(self.function, value));
            }
            (Alu::Bitcast, Some(halves)) => ("packDouble2x32", halves, Scalar::Uint),
            (_, Some(double)) => ("unpackDouble2x32", double, Scalar::Double),
            _ if self.function.ty(value).kind == Kind::Int64 => ("packUint2x32", operand, Scalar::Uint),
            _ => ("unpackUint2x32", operand, Scalar::Uint64),
        };
        if inner.is_none() {
            self.unit.dialect.require(INT64, "uint64_t", "64-bit integers");
        }
        let operand = self.operand_as(operand, scalar);
        self.unit.call(&[name], [operand], ty)
    }
}
