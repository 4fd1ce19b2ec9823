//! Conversions between numeric types, and which of them happen implicitly.

use super::Checker;
use super::operand::{Form, Operand, columns_from};
use crate::frontend::language::{self as feature, Feature};
use crate::frontend::report::Checked;
use crate::nir::{Alu, Function, Scalar, Type, Value};

/// How good a match an argument is for a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    FloatToDouble,
    IntegerToFloat,
    IntegerToDouble,
    Other,
}

impl Fit {
    pub fn is_better_than(self, other: Fit) -> bool {
        // A conversion between integers ranks neither above nor below one from an integer to a float.
        self < other && !(self >= Fit::IntegerToFloat && other == Fit::Other)
    }
}

/// The feature that makes a conversion implicit, if any does.
fn implicit(from: Type, to: Type) -> Option<(Fit, Feature)> {
    use Scalar::*;
    let (from, to) = (from.numeric()?, to.numeric()?);
    if (from.rows, from.columns) != (to.rows, to.columns) {
        return None;
    }
    let fit = match (from.scalar, to.scalar) {
        (Int, Uint) => return Some((Fit::Other, feature::INT_TO_UINT)),
        (Int | Uint, Float) => Fit::IntegerToFloat,
        (Float, Double) => Fit::FloatToDouble,
        (Int | Uint | Int64 | Uint64, Double) => Fit::IntegerToDouble,
        (Int, Int64) | (Int | Uint | Int64, Uint64) => Fit::Other,
        _ => return None,
    };
    Some((fit, feature::IMPLICIT_CONVERSIONS))
}

/// Converts a scalar or vector as a constructor does.
pub fn convert_value(code: &mut Function, value: Value, from: Scalar, to: Scalar) -> Value {
    let (source, result) = (code.ty(value), code.ty(value).with_kind(to.kind()));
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

impl Checker<'_> {
    /// Whether, and how well, a value of one type can stand where another is wanted.
    #[inline]
    pub(super) fn fit(&self, from: Type, to: Type) -> Option<Fit> {
        if from == to {
            return Some(Fit::Exact);
        }
        implicit(from, to).filter(|&(_, feature)| self.has(feature)).map(|(fit, _)| fit)
    }

    /// The one of two types that the other converts to.
    pub(super) fn common_type(&self, a: Type, b: Type) -> Option<Type> {
        self.fit(b, a).map(|_| a).or_else(|| self.fit(a, b).map(|_| b))
    }

    /// A numeric operand that has been read, with components of another type.
    pub(super) fn convert(&mut self, operand: Operand, to: Scalar) -> Operand {
        let Some(shape) = operand.ty.numeric().filter(|shape| shape.scalar != to) else { return operand };
        let source = operand.columns();
        let columns =
            columns_from(shape.columns, |column| convert_value(&mut self.code, source[column], shape.scalar, to));
        Operand { ty: Type::matrix(to, shape.columns, shape.rows), form: Form::Values(columns), ..operand }
    }

    /// Converts an operand that has been read implicitly, or reports that it has the wrong type.
    #[inline]
    pub(super) fn coerce(&mut self, operand: Operand, to: Type) -> Checked<Operand> {
        match (self.fit(operand.ty, to), to.numeric()) {
            (Some(Fit::Exact), _) => Ok(operand),
            (Some(_), Some(shape)) => Ok(self.convert(operand, shape.scalar)),
            _ => {
                let (wanted, found) = (self.show(to), self.show(operand.ty));
                let which = if wanted == found { "another " } else { "" };
                let reported = error!(self, TYPE_MISMATCH, operand.at, "expected {wanted}, found {which}{found}");
                self.help_convert(operand.ty, to);
                Err(reported)
            }
        }
    }

    /// Says how to get from one type to another, where a constructor would do.
    pub(super) fn help_convert(&mut self, from: Type, to: Type) {
        let (Some(source), Some(result)) = (from.numeric(), to.numeric()) else { return };
        let directive = implicit(from, to).and_then(|(_, feature)| self.language.how_to_get(feature));
        let implicitly =
            directive.map(|directive| format!("; for an implicit conversion, {directive}")).unwrap_or_default();
        let help = format!("convert it with `{}(...)`{implicitly}", self.ir.types.display(to));
        self.report.help(|| (source.components() == 1 || source.components() >= result.components()).then_some(help));
    }
}
