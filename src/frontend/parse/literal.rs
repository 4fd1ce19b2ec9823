//! The values of numeric literals.

use crate::nir::Scalar;

#[derive(Clone, Copy, Debug)]
pub struct Literal {
    pub scalar: Scalar,
    pub bits: u64,
    /// Whether it ends in `f`.
    pub float_suffix: bool,
}

/// The value and type of an integer literal, before any check of its range.
pub fn integer(text: &str) -> Option<(u64, Scalar)> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let scalar = match &text[digits.len()..] {
        "" => Scalar::Int,
        "u" | "U" => Scalar::Uint,
        "l" | "L" => Scalar::Int64,
        "ul" | "UL" => Scalar::Uint64,
        _ => return None,
    };
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let valid = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    valid.then(|| (u64::from_str_radix(digits, radix).unwrap_or(u64::MAX), scalar))
}

pub fn parse(text: &str) -> Option<Literal> {
    if let Some((bits, scalar)) = integer(text) {
        return Some(Literal { scalar, bits, float_suffix: false });
    }
    let digits = text.trim_end_matches(['f', 'F', 'l', 'L']);
    if !digits.contains(['.', 'e', 'E']) {
        return None;
    }
    let suffix = &text[digits.len()..];
    let (scalar, bits) = match suffix {
        "" | "f" | "F" => (Scalar::Float, digits.parse::<f32>().ok()?.to_bits().into()),
        "lf" | "LF" => (Scalar::Double, digits.parse::<f64>().ok()?.to_bits()),
        _ => return None,
    };
    Some(Literal { scalar, bits, float_suffix: suffix.len() == 1 })
}
