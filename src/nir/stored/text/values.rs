//! The text of a value's type, such as `f32x4` or `&ssbo`, and of a constant, such as `1` or `f32x2(0.5, 1.0)`.

use std::fmt::{self, Formatter};

use crate::nir::stored::cursor::{Cursor, Parsed};
use crate::nir::stored::notation::{Spelled, Term, join};
use crate::nir::{Constant, Function, Kind, Mode, Value, ValueType};

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.kind, self.lanes) {
            (Kind::Deref(mode), _) => write!(f, "&{}", mode.spelling()),
            (kind, 1) => f.write_str(kind.spelling()),
            (kind, lanes) => write!(f, "{}x{lanes}", kind.spelling()),
        }
    }
}

pub(super) fn read_value_type(line: &mut Cursor<'_>) -> Parsed<ValueType> {
    let is_deref = line.eat("&");
    let word = line.word()?;
    let ty = if is_deref { Mode::from_term(Term::word(word)).ok().map(ValueType::deref) } else { data_type(word) };
    ty.ok_or_else(|| format!("`{word}` is not a value's type"))
}

fn data_type(word: &str) -> Option<ValueType> {
    let (kind, lanes) = word.split_once('x').unwrap_or((word, "1"));
    let kind = Kind::from_term(Term::word(kind)).ok()?;
    let lanes = lanes.parse().ok().filter(|lanes| (1..=4).contains(lanes))?;
    Some(ValueType::new(kind, lanes))
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lanes = join((0..self.lanes().len()).map(|lane| lane_text(self, lane)));
        let shows_its_type = self.ty.lanes == 1 && self.ty.kind.bits() <= 32 && !lanes.starts_with("0x");
        if shows_its_type { f.write_str(&lanes) } else { write!(f, "{}({lanes})", self.ty) }
    }
}

fn lane_text(constant: &Constant, lane: usize) -> String {
    match constant.ty.kind {
        Kind::Bool => (constant.bits[lane] != 0).to_string(),
        kind if !kind.is_float() => constant.signed(lane).to_string(),
        _ if !constant.float(lane).is_finite() => format!("{:#x}", constant.bits[lane]),
        // `{:?}` gives the fewest digits that read back the same, and always a point or an exponent.
        Kind::Float32 => format!("{:?}", constant.float(lane) as f32),
        _ => format!("{:?}", constant.float(lane)),
    }
}

/// Reads a constant or an undefined value.
pub(super) fn read_constant(function: &mut Function, line: &mut Cursor<'_>) -> Parsed<Value> {
    let (ty, words) = match line.peek_word().and_then(type_of_literal) {
        Some(ty) => (ty, vec![line.word()?]),
        None => {
            let ty = read_value_type(line)?;
            line.expect("(")?;
            (ty, line.list(")", Cursor::word)?)
        }
    };
    if words == ["undef"] {
        return Ok(function.undef(ty));
    }
    if words.len() != usize::from(ty.lanes) {
        return Err(format!("a constant of type {ty} has {} lanes", ty.lanes));
    }
    let bits = words.iter().map(|word| lane_bits(ty.kind, word)).collect::<Parsed<Vec<_>>>()?;
    Ok(function.intern(Constant::from_fn(ty, |lane| bits[lane])))
}

/// The type of a constant that is written without one.
fn type_of_literal(word: &str) -> Option<ValueType> {
    match word {
        "true" | "false" => Some(ValueType::BOOL),
        _ if word.starts_with(char::is_alphabetic) => None,
        _ if word.contains(['.', 'e']) => Some(ValueType::FLOAT),
        _ => Some(ValueType::INT),
    }
}

fn lane_bits(kind: Kind, word: &str) -> Parsed<u64> {
    let bits = match (word.strip_prefix("0x"), kind) {
        (_, Kind::Void | Kind::Deref(_)) => None,
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (_, Kind::Bool) => word.parse::<bool>().ok().map(u64::from),
        (_, Kind::Float32) => word.parse::<f32>().ok().map(|number| number.to_bits().into()),
        (_, Kind::Float64) => word.parse::<f64>().ok().map(f64::to_bits),
        _ => word.parse::<i128>().ok().map(|number| number as u64),
    };
    bits.map(|bits| kind.integer_bits(bits)).ok_or_else(|| format!("`{word}` is not a constant of this type"))
}
