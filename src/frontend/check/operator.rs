//! The unary and binary operators.

use glsl_lang::ast::{self, AssignmentOpData, BinaryOpData, UnaryOpData};

use super::convert::convert_value;
use super::operand::{Form, Operand, columns_from};
use super::{At, Checker, at};
use crate::frontend::builtins::{by_scalar, matrix};
use crate::frontend::language as feature;
use crate::frontend::report::{Checked, Reported};
use crate::nir::{Alu, Contents, Function, Numeric, Scalar, Type, TypeKind, Value};

/// The operator inside `+=` and its kin.
pub fn compound_operator(operator: &AssignmentOpData) -> Option<BinaryOpData> {
    Some(match operator {
        AssignmentOpData::Equal => return None,
        AssignmentOpData::Mult => BinaryOpData::Mult,
        AssignmentOpData::Div => BinaryOpData::Div,
        AssignmentOpData::Mod => BinaryOpData::Mod,
        AssignmentOpData::Add => BinaryOpData::Add,
        AssignmentOpData::Sub => BinaryOpData::Sub,
        AssignmentOpData::LShift => BinaryOpData::LShift,
        AssignmentOpData::RShift => BinaryOpData::RShift,
        AssignmentOpData::And => BinaryOpData::BitAnd,
        AssignmentOpData::Xor => BinaryOpData::BitXor,
        AssignmentOpData::Or => BinaryOpData::BitOr,
    })
}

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

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: &ast::UnaryOp, operand: &ast::Expr, here: At) -> Checked<Operand> {
        let operand = self.value(operand)?;
        if operator.content == UnaryOpData::Complement {
            self.require(feature::INTEGERS, at(operator), "the operator `~`")?;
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
            _ => bail!(
                self,
                OPERAND_TYPE,
                here,
                "`{}` cannot take {}",
                self.spelling(at(operator)),
                self.show(operand.ty)
            ),
        };
        let source = operand.columns();
        let columns = columns_from(shape.columns, |column| self.code.alu(op, &[source[column]]));
        Ok(Operand { form: Form::Values(columns), at: here, ..operand })
    }

    pub(super) fn binary_expression(
        &mut self,
        operator: &ast::BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        here: At,
    ) -> Checked<Operand> {
        let left = self.value(left);
        let (position, effects) = (self.code.body.len(), self.effects);
        let (right, mut left) = (self.value(right), left?);
        if matches!(left.form, Form::Place(_)) && self.effects != effects {
            left = self.snapshot(left, position);
        }
        self.binary(operator, at(operator), left, right?, here)
    }

    /// Applies an operator to operands that have been read.
    pub(super) fn binary(
        &mut self,
        operator: &BinaryOpData,
        sign: At,
        left: Operand,
        right: Operand,
        at: At,
    ) -> Checked<Operand> {
        if matches!(operator, BinaryOpData::Equal | BinaryOpData::NonEqual) {
            return self.equality(*operator == BinaryOpData::Equal, sign, left, right, at);
        }
        let (class, opcodes) = describe(operator);
        if matches!(class, Class::Integer | Class::Shift) {
            self.require(feature::INTEGERS, sign, format_args!("the operator `{}`", self.spelling(sign)))?;
        }
        let shapes = left.ty.numeric().zip(right.ty.numeric());
        let is_product = *operator == BinaryOpData::Mult;
        let Some((a, b, result)) = shapes.and_then(|(a, b)| Some((a, b, self.result_shape(class, is_product, a, b)?)))
        else {
            return Err(self.bad_operands(sign, left.ty, right.ty));
        };
        let constant = left.constant && right.constant;
        let op = by_scalar(result.scalar, opcodes);
        let x = self.convert(left, result.scalar).columns();
        let y = match class {
            Class::Shift => [convert_value(&mut self.code, right.first(), b.scalar, Scalar::Uint); 4],
            _ => self.convert(right, result.scalar).columns(),
        };
        let code = &mut self.code;
        let columns = match class {
            Class::Order { swapped } => {
                let value = code.alu(op, &if swapped { [y[0], x[0]] } else { [x[0], y[0]] });
                return Ok(Operand::value(Type::BOOL, value, constant, at));
            }
            _ if is_product && is_algebraic(a, b) => {
                matrix::product(code, &x[..a.columns.into()], &y[..b.columns.into()])
            }
            _ => {
                let spread = |columns: [Value; 4], shape: Numeric, code: &mut Function| match shape.rows {
                    1 => [code.splat(columns[0], result.rows); 4],
                    _ => columns,
                };
                let (x, y) = (spread(x, a, code), spread(y, b, code));
                columns_from(result.columns, |column| code.alu(op, &[x[column], y[column]]))
            }
        };
        Ok(Operand {
            ty: Type::matrix(result.scalar, result.columns, result.rows),
            form: Form::Values(columns),
            constant,
            at,
        })
    }

    /// The shape that an operator computes in, if it takes these operands.
    fn result_shape(&self, class: Class, is_product: bool, a: Numeric, b: Numeric) -> Option<Numeric> {
        if class == Class::Shift {
            return (a.scalar.is_integer() && b.scalar.is_integer() && (b.rows == 1 || b.rows == a.rows)).then_some(a);
        }
        let scalar = self.common_type(Type::scalar(a.scalar), Type::scalar(b.scalar))?.numeric()?.scalar;
        let suits = match class {
            Class::Integer => scalar.is_integer(),
            Class::Order { .. } => scalar != Scalar::Bool && a.rows == 1 && b.rows == 1,
            Class::Boolean => scalar == Scalar::Bool && a.rows == 1 && b.rows == 1,
            _ => scalar != Scalar::Bool,
        };
        let (columns, rows) = match (a, b) {
            (Numeric { rows: 1, .. }, other) | (other, Numeric { rows: 1, .. }) => (other.columns, other.rows),
            _ if !is_product || !is_algebraic(a, b) => {
                (a.columns == b.columns && a.rows == b.rows).then_some((a.columns, a.rows))?
            }
            (Numeric { columns: 1, .. }, _) => (a.rows == b.rows).then_some((1, b.columns))?,
            _ => (a.columns == b.rows).then_some((b.columns, a.rows))?,
        };
        suits.then_some(Numeric { scalar, rows, columns })
    }

    #[cold]
    fn bad_operands(&mut self, sign: At, left: Type, right: Type) -> Reported {
        let reported = error!(
            self,
            OPERAND_TYPE,
            sign,
            "`{}` cannot take {} and {}",
            self.spelling(sign),
            self.show(left),
            self.show(right)
        );
        for (from, to) in [(left, right), (right, left)] {
            if let (Some(from_shape), Some(to)) = (from.numeric(), to.numeric())
                && from_shape.scalar == Scalar::Int
                && self.fit(Type::INT, Type::scalar(to.scalar)).is_none()
                && to.scalar != Scalar::Bool
                && !matches!(self.spelling(sign), "<<" | ">>" | "<<=" | ">>=")
            {
                self.help_convert(from, Type::vector(to.scalar, from_shape.rows));
            }
        }
        reported
    }

    fn equality(&mut self, wants_equal: bool, sign: At, left: Operand, right: Operand, at: At) -> Checked<Operand> {
        let Some(ty) = self.common_type(left.ty, right.ty).filter(|&ty| ty != Type::VOID) else {
            return Err(self.bad_operands(sign, left.ty, right.ty));
        };
        let opaque = self.ir.types.contains(ty, Contents::OPAQUE | Contents::SUBROUTINE);
        ensure!(!opaque, self, OPAQUE, sign, "opaque values cannot be compared");
        if ty.numeric().is_none() {
            self.check_whole_array(ty, sign, "comparison of arrays")?;
            self.expand(ty, sign)?;
        }
        let (left, right) = (self.coerce(left, ty)?, self.coerce(right, ty)?);
        let value = self.compare(wants_equal, &left, &right);
        Ok(Operand::value(Type::BOOL, value, left.constant && right.constant, at))
    }

    fn compare(&mut self, wants_equal: bool, left: &Operand, right: &Operand) -> Value {
        let (float, integer, reduce, join) = match wants_equal {
            true => (Alu::FEq, Alu::IEq, Alu::All, Alu::And),
            false => (Alu::FNe, Alu::INe, Alu::Any, Alu::Or),
        };
        let parts = match self.ir.types.kind(left.ty) {
            TypeKind::Numeric(shape @ Numeric { columns: 1, .. }) => {
                let operands = [left, right].map(|operand| self.loaded(operand.clone()).first());
                let lanes = self.code.alu(by_scalar(shape.scalar, [float, integer, integer]), &operands);
                return if shape.rows == 1 { lanes } else { self.code.alu(reduce, &[lanes]) };
            }
            TypeKind::Struct(structure) => structure.fields.len() as u32,
            _ => self.ir.types.element(left.ty).and_then(|(_, length)| length).unwrap_or(0),
        };
        let mut result = None;
        for index in 0..parts {
            let (left, right) = (self.part(left, index), self.part(right, index));
            let part = self.compare(wants_equal, &left, &right);
            result = Some(result.map_or(part, |earlier| self.code.alu(join, &[earlier, part])));
        }
        result.unwrap_or_else(|| self.code.bool(wants_equal))
    }
}

/// Whether `*` is the product of linear algebra rather than one of components.
fn is_algebraic(a: Numeric, b: Numeric) -> bool {
    a.rows > 1 && b.rows > 1 && (a.columns > 1 || b.columns > 1)
}
