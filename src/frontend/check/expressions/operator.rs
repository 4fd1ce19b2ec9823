//! The unary and binary operators.

use glsl_lang::ast::{self, BinaryOpData, UnaryOpData};

use super::Expressions;
use super::conversion::{self, common_type, convert_value};
use super::operand::{Operand, Repr};
use crate::frontend::builtins::matrix::{self, columns_from};
use crate::frontend::builtins::{Columns, by_scalar};
use crate::frontend::check::context::Context;
use crate::frontend::check::type_rules;
use crate::frontend::check::yuv;
use crate::frontend::language as feature;
use crate::frontend::lint::Operation;
use crate::frontend::parse::at;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::TokenRange;
use crate::nir::{Alu, Contents, Function, Numeric, Scalar, Type, TypeKind, Value};

/// Which operands an operator takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Arithmetic,
    Integer,
    Shift,
    /// Scalars only. `swapped` says that the opcode takes the operands the other way round.
    Order {
        swapped: bool,
    },
    Boolean,
}

/// An operator's class, and its opcodes for floats, signed integers and unsigned integers.
fn describe(operator: &BinaryOpData) -> (Class, [Alu; 3]) {
    use Alu::*;
    match operator {
        BinaryOpData::Add => (Class::Arithmetic, [FAdd, IAdd, IAdd]),
        BinaryOpData::Sub => (Class::Arithmetic, [FSub, ISub, ISub]),
        BinaryOpData::Mult => (Class::Arithmetic, [FMul, IMul, IMul]),
        BinaryOpData::Div => (Class::Arithmetic, [FDiv, IDiv, UDiv]),
        BinaryOpData::Mod => (Class::Integer, [FMod, IRem, URem]),
        BinaryOpData::BitAnd => (Class::Integer, [And; 3]),
        BinaryOpData::BitOr => (Class::Integer, [Or; 3]),
        BinaryOpData::BitXor => (Class::Integer, [Xor; 3]),
        BinaryOpData::LShift => (Class::Shift, [Shl; 3]),
        BinaryOpData::RShift => (Class::Shift, [IShr, IShr, UShr]),
        BinaryOpData::Lt => (Class::Order { swapped: false }, [FLt, ILt, ULt]),
        BinaryOpData::Gt => (Class::Order { swapped: true }, [FLt, ILt, ULt]),
        BinaryOpData::Gte => (Class::Order { swapped: false }, [FGe, IGe, UGe]),
        BinaryOpData::Lte => (Class::Order { swapped: true }, [FGe, IGe, UGe]),
        BinaryOpData::And => (Class::Boolean, [And; 3]),
        BinaryOpData::Or => (Class::Boolean, [Or; 3]),
        BinaryOpData::Equal => (Class::Boolean, [IEq; 3]),
        BinaryOpData::Xor | BinaryOpData::NonEqual => (Class::Boolean, [INe; 3]),
    }
}

impl Expressions<'_, '_> {
    pub(super) fn unary(&mut self, operator: &ast::UnaryOp, operand: Operand, here: TokenRange) -> Checked<Operand> {
        let operand = self.read(operand)?;
        let sign = at(operator);
        if operator.content == UnaryOpData::Complement {
            self.cx.require(feature::INTEGERS, sign, "the operator `~`")?;
        }
        let (op, shape) = match (&operator.content, operand.ty.numeric()) {
            (UnaryOpData::Not, Some(shape)) if operand.ty == Type::BOOL => (Alu::Not, shape),
            (UnaryOpData::Complement, Some(shape)) if shape.scalar.is_integer() => (Alu::Not, shape),
            (UnaryOpData::Minus, Some(shape)) if shape.scalar != Scalar::Bool => {
                (by_scalar(shape.scalar, [Alu::FNeg, Alu::INeg, Alu::INeg]), shape)
            }
            (UnaryOpData::Add, Some(shape)) if shape.scalar != Scalar::Bool => {
                return Ok(Operand { at: here, ..operand });
            }
            _ => {
                let text = self.cx.spelling(sign);
                bail!(self.cx, OPERAND_TYPE, here, "`{text}` cannot take {}", self.cx.show(operand.ty));
            }
        };
        let source = operand.columns();
        let columns = self.code.with_precision(operand.precision, |code| {
            columns_from(shape.columns, |column| code.alu(op, &[source[column]]))
        });
        Ok(Operand { repr: Repr::Values(columns), at: here, ..operand })
    }

    pub(super) fn binary_expression(
        &mut self,
        operator: &ast::BinaryOp,
        left: Checked<Operand>,
        right: &ast::Expr,
        here: TokenRange,
    ) -> Checked<Operand> {
        let left = left.and_then(|left| self.note_read(&left).map(|()| self.take(left, at(right))));
        let right = self.value(right)?;
        self.binary(operator, at(operator), left?, right, here)
    }

    /// Applies an operator to operands that have been read.
    pub(super) fn binary(
        &mut self,
        operator: &BinaryOpData,
        sign: TokenRange,
        left: Operand,
        right: Operand,
        at: TokenRange,
    ) -> Checked<Operand> {
        self.code.move_to(at);
        if matches!(operator, BinaryOpData::Equal | BinaryOpData::NonEqual) {
            return self.equality(*operator == BinaryOpData::Equal, sign, left, right, at);
        }
        let (class, opcodes) = describe(operator);
        if matches!(class, Class::Integer | Class::Shift) {
            self.cx.require(feature::INTEGERS, sign, format_args!("the operator `{}`", self.cx.spelling(sign)))?;
        }
        let Some(shapes) = Shapes::of(self.cx, class, *operator == BinaryOpData::Mult, left.ty, right.ty) else {
            return Err(bad_operands(self.cx, sign, left.ty, right.ty));
        };
        let constant = left.constant && right.constant;
        let precision = if class == Class::Shift { left.precision } else { left.precision.max(right.precision) };
        let Numeric { scalar, columns, rows } = shapes.result;
        let op = by_scalar(scalar, opcodes);
        let x = self.convert(left, scalar).columns();
        let y = match class {
            Class::Shift => [convert_value(self.code, right.first(), shapes.right.scalar, Scalar::Uint); 4],
            _ => self.convert(right, scalar).columns(),
        };
        if let Class::Order { swapped } = class {
            let operands = if swapped { [y[0], x[0]] } else { [x[0], y[0]] };
            let value = self.code.with_precision(precision, |code| code.alu(op, &operands));
            return Ok(Operand { constant, ..Operand::computed(Type::BOOL, value, at) });
        }
        if let Some(operation) = Operation::of_opcode(op) {
            self.code.note_operation(operation, [x[0], y[0]], matches!(op, Alu::UDiv | Alu::URem), at);
        }
        let values = self.code.with_precision(precision, |code| shapes.compute(code, op, x, y));
        Ok(Operand { ty: Type::matrix(scalar, columns, rows), repr: Repr::Values(values), constant, precision, at })
    }

    fn equality(
        &mut self,
        wants_equal: bool,
        sign: TokenRange,
        left: Operand,
        right: Operand,
        at: TokenRange,
    ) -> Checked<Operand> {
        let Some(ty) = common_type(self.cx, left.ty, right.ty).filter(|&ty| ty != Type::VOID) else {
            return Err(bad_operands(self.cx, sign, left.ty, right.ty));
        };
        if self.cx.types.contains(ty, Contents::OPAQUE | Contents::SUBROUTINE) {
            bail!(self.cx, OPAQUE, sign, "opaque values cannot be compared");
        }
        if ty.numeric().is_none() {
            yuv::check_holds_no_standard(self.cx, ty, sign)?;
            type_rules::check_whole_use(self.cx, ty, sign, "comparison of arrays")?;
            self.spell_out(ty, sign)?;
        }
        let constant = left.constant && right.constant;
        let left = self.coerce(left, ty)?;
        let right = self.coerce(right, ty)?;
        let value = self.compare(wants_equal, left, right);
        Ok(Operand { constant, ..Operand::computed(Type::BOOL, value, at) })
    }

    fn compare(&mut self, wants_equal: bool, left: Operand, right: Operand) -> Value {
        let (float, integer, reduce, join) = match wants_equal {
            true => (Alu::FEq, Alu::IEq, Alu::All, Alu::And),
            false => (Alu::FNe, Alu::INe, Alu::Any, Alu::Or),
        };
        let parts = match self.cx.types.kind(left.ty) {
            TypeKind::Numeric(shape @ Numeric { columns: 1, .. }) => {
                let precision = left.precision.max(right.precision);
                let operands = [left, right].map(|operand| self.loaded(operand).first());
                let op = by_scalar(shape.scalar, [float, integer, integer]);
                let lanes = self.code.with_precision(precision, |code| code.alu(op, &operands));
                return if shape.rows == 1 { lanes } else { self.code.alu(reduce, &[lanes]) };
            }
            TypeKind::Numeric(matrix) => matrix.columns.into(),
            TypeKind::Struct(structure) => structure.fields.len() as u32,
            TypeKind::Array(_, Some(length)) => length,
            _ => unreachable!("only plain values with a size are compared"),
        };
        let mut result = None;
        for position in 0..parts {
            let ours = self.part(&left, position);
            let theirs = self.part(&right, position);
            let part = self.compare(wants_equal, ours, theirs);
            result = Some(result.map_or(part, |earlier| self.code.alu(join, &[earlier, part])));
        }
        result.expect("no aggregate is empty")
    }
}

/// The shapes of a binary operator's operands, and that in which it computes.
struct Shapes {
    left: Numeric,
    right: Numeric,
    result: Numeric,
    /// Whether it is the product of linear algebra, and not one of components.
    is_algebraic: bool,
}

impl Shapes {
    /// There are none if the operator does not take these types.
    #[inline]
    fn of(cx: &Context<'_>, class: Class, is_product: bool, left: Type, right: Type) -> Option<Self> {
        let left = left.numeric()?;
        let right = right.numeric()?;
        if class == Class::Shift {
            let suits = left.scalar.is_integer() && right.scalar.is_integer() && [1, left.rows].contains(&right.rows);
            return suits.then_some(Self { left, right, result: left, is_algebraic: false });
        }
        let scalar = common_type(cx, Type::scalar(left.scalar), Type::scalar(right.scalar))?.numeric()?.scalar;
        let are_scalars = left.rows == 1 && right.rows == 1;
        let suits = match class {
            Class::Integer => scalar.is_integer(),
            Class::Order { .. } => scalar != Scalar::Bool && are_scalars,
            Class::Boolean => scalar == Scalar::Bool && are_scalars,
            _ => scalar != Scalar::Bool,
        };
        let is_algebraic = is_product && left.rows > 1 && right.rows > 1 && (left.columns > 1 || right.columns > 1);
        let (columns, rows, agree) = match (left, right) {
            (Numeric { rows: 1, .. }, other) | (other, Numeric { rows: 1, .. }) => (other.columns, other.rows, true),
            _ if !is_algebraic => (left.columns, left.rows, (left.columns, left.rows) == (right.columns, right.rows)),
            (Numeric { columns: 1, .. }, _) => (1, right.columns, left.rows == right.rows),
            _ => (right.columns, left.rows, left.columns == right.rows),
        };
        (suits && agree).then_some(Self { left, right, result: Numeric { scalar, rows, columns }, is_algebraic })
    }

    #[inline]
    fn compute(&self, code: &mut Function, op: Alu, x: Columns, y: Columns) -> Columns {
        if self.is_algebraic {
            return matrix::product(code, &x[..self.left.columns.into()], &y[..self.right.columns.into()]);
        }
        let mut spread = |columns: Columns, shape: Numeric| match shape.rows {
            1 => [code.splat(columns[0], self.result.rows); 4],
            _ => columns,
        };
        let x = spread(x, self.left);
        let y = spread(y, self.right);
        columns_from(self.result.columns, |column| code.alu(op, &[x[column], y[column]]))
    }
}

#[cold]
fn bad_operands(cx: &mut Context<'_>, sign: TokenRange, left: Type, right: Type) -> Reported {
    let text = cx.spelling(sign);
    let reported = error!(cx, OPERAND_TYPE, sign, "`{text}` cannot take {} and {}", cx.show(left), cx.show(right));
    for (from, to) in [(left, right), (right, left)] {
        if let (Some(Numeric { scalar: Scalar::Int, rows, .. }), Some(to)) = (from.numeric(), to.numeric())
            && conversion::implicit(cx, Type::INT, Type::scalar(to.scalar)).is_none()
            && to.scalar != Scalar::Bool
            && !matches!(text, "<<" | ">>" | "<<=" | ">>=")
        {
            conversion::suggest_constructor(cx, from, Type::vector(to.scalar, rows));
        }
    }
    reported
}
