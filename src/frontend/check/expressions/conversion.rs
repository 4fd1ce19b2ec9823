//! Conversions between numeric types, and which of them happen implicitly.

use super::Expressions;
use super::operand::{Operand, Repr};
use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::check::builder::Builder;
use crate::frontend::check::context::Context;
use crate::frontend::language::{self as feature, Feature};
use crate::frontend::report::Checked;
use crate::nir::{Alu, Function, Scalar, Type, Value};

/// How good a match a value is for a type, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    FloatToDouble,
    IntegerToFloat,
    IntegerToDouble,
    BetweenIntegers,
}

impl Rank {
    pub fn is_better_than(self, other: Rank) -> bool {
        // A conversion between integers ranks neither above nor below one from an integer to a float.
        self < other && !(self >= Rank::IntegerToFloat && other == Rank::BetweenIntegers)
    }
}

/// The rank of a conversion that some dialect makes implicitly, and the feature that it needs.
fn implicit_in_any_dialect(from: Type, to: Type) -> Option<(Rank, Feature)> {
    use Scalar::*;
    let from = from.numeric()?;
    let to = to.numeric()?;
    if (from.rows, from.columns) != (to.rows, to.columns) {
        return None;
    }
    let rank = match (from.scalar, to.scalar) {
        (Int, Uint) => return Some((Rank::BetweenIntegers, feature::INT_TO_UINT)),
        (Int | Uint, Float) => Rank::IntegerToFloat,
        (Float, Double) => Rank::FloatToDouble,
        (Int | Uint | Int64 | Uint64, Double) => Rank::IntegerToDouble,
        (Int, Int64) | (Int | Uint | Int64, Uint64) => Rank::BetweenIntegers,
        _ => return None,
    };
    Some((rank, feature::IMPLICIT_CONVERSIONS))
}

/// Whether, and how well, a value of one type can stand where another is wanted.
#[inline]
pub fn implicit(cx: &Context<'_>, from: Type, to: Type) -> Option<Rank> {
    if from == to {
        return Some(Rank::Exact);
    }
    let (rank, feature) = implicit_in_any_dialect(from, to)?;
    cx.has(feature).then_some(rank)
}

/// The one of two types that the other converts to.
#[inline]
pub fn common_type(cx: &Context<'_>, a: Type, b: Type) -> Option<Type> {
    if implicit(cx, b, a).is_some() { Some(a) } else { implicit(cx, a, b).map(|_| b) }
}

/// Converts a scalar or vector as a constructor does.
pub fn convert_value(code: &mut Function, value: Value, from: Scalar, to: Scalar) -> Value {
    let source = code.ty(value);
    let result = source.with_kind(to.kind());
    let op = match (from, to) {
        _ if source == result => return value,
        (Scalar::Bool, _) => {
            let one = if to.is_float() { code.float_of(result, 1.0) } else { code.integer_of(result, 1) };
            let zero = code.integer_of(result, 0);
            return code.select(value, one, zero);
        }
        (_, Scalar::Bool) => {
            let zero = code.integer_of(source, 0);
            return code.alu(if from.is_float() { Alu::FNe } else { Alu::INe }, &[value, zero]);
        }
        _ if from.is_float() && to.is_float() => Alu::FToF,
        _ if from.is_float() && to.is_signed() => Alu::FToI,
        _ if from.is_float() => Alu::FToU,
        _ if to.is_float() && from.is_signed() => Alu::IToF,
        _ if to.is_float() => Alu::UToF,
        _ if from.is_signed() => Alu::IToI,
        _ => Alu::UToU,
    };
    code.convert(op, to.kind(), value)
}

/// A numeric operand that has been read, with components of another type.
#[inline]
pub(super) fn convert(code: &mut Builder, operand: Operand, to: Scalar) -> Operand {
    let Some(shape) = operand.ty.numeric().filter(|shape| shape.scalar != to) else { return operand };
    let source = operand.columns();
    let columns = code.with_precision(operand.precision, |code| {
        columns_from(shape.columns, |column| convert_value(code, source[column], shape.scalar, to))
    });
    Operand { ty: Type::matrix(to, shape.columns, shape.rows), repr: Repr::Values(columns), ..operand }
}

/// Adds help on how to get from one type to another, where a constructor would do.
pub(super) fn suggest_constructor(cx: &mut Context<'_>, from: Type, to: Type) {
    cx.reporter.help(|| {
        let given = from.numeric()?.components();
        if given > 1 && given < to.numeric()?.components() || to.numeric().is_none() {
            return None;
        }
        let mut help = format!("convert it with `{}(...)`", cx.types.display(to));
        if let Some(directive) = implicit_in_any_dialect(from, to).and_then(|(_, it)| cx.language.how_to_get(it)) {
            help += &format!("; for an implicit conversion, {directive}");
        }
        Some(help)
    });
}

impl Expressions<'_, '_> {
    #[inline]
    pub(super) fn convert(&mut self, operand: Operand, to: Scalar) -> Operand {
        convert(self.code, operand, to)
    }

    /// Converts an operand that has been read implicitly, or reports that it has the wrong type.
    #[inline]
    pub fn coerce(&mut self, operand: Operand, to: Type) -> Checked<Operand> {
        match (implicit(self.cx, operand.ty, to), to.numeric()) {
            (Some(Rank::Exact), _) => Ok(operand),
            (Some(_), Some(shape)) => Ok(self.convert(operand, shape.scalar)),
            _ => {
                let wanted = self.cx.show(to);
                let found = self.cx.show(operand.ty);
                let which = if wanted == found { "another " } else { "" };
                let reported = error!(self.cx, TYPE_MISMATCH, operand.at, "expected {wanted}, found {which}{found}");
                suggest_constructor(self.cx, operand.ty, to);
                Err(reported)
            }
        }
    }
}
