//! The words and numbers of a case's commands and vertex data.

use glslink::nir::{Numeric, Scalar};

use super::{Run, Stop};

/// The words of a line, without its comment. Brackets, commas and semicolons only separate.
pub fn split(line: &str) -> Vec<&str> {
    let code = line.split('#').next().unwrap_or_default();
    code.split(|letter: char| letter.is_whitespace() || "(),;".contains(letter))
        .filter(|word| !word.is_empty())
        .collect()
}

fn malformed(word: &str) -> Stop {
    Stop::Fail(format!("`{word}` is not a number of the right kind"))
}

/// The first `N` words. Like piglit, this ignores any more.
fn first<const N: usize, T: Copy + Default>(words: &[&str], read: impl Fn(&str) -> Run<T>) -> Run<[T; N]> {
    let mut values = [T::default(); N];
    let words = words.get(..N).ok_or_else(|| Stop::Fail(format!("expected {N} numbers")))?;
    values.iter_mut().zip(words).try_for_each(|(value, word)| read(word).map(|read| *value = read))?;
    Ok(values)
}

pub fn floats<const N: usize>(words: &[&str]) -> Run<[f32; N]> {
    first(words, |word| Ok(f32::from_bits(bits(word, Scalar::Float)? as u32)))
}

pub fn counts<const N: usize>(words: &[&str]) -> Run<[u32; N]> {
    first(words, |word| integer(word).and_then(|number| number.try_into().ok()).ok_or_else(|| malformed(word)))
}

pub fn integers<const N: usize>(words: &[&str]) -> Run<[i32; N]> {
    first(words, |word| integer(word).and_then(|number| number.try_into().ok()).ok_or_else(|| malformed(word)))
}

pub fn count(word: &str) -> Run<u32> {
    counts(&[word]).map(|[count]| count)
}

fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']);
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?.into(),
        None => digits.parse::<u64>().map(i128::from).or(digits.parse::<f64>().map(|real| real as u64 as i128)).ok()?,
    };
    Some(sign * magnitude)
}

/// The bits of a number. A floating-point one in hexadecimal is its bit pattern.
pub fn bits(word: &str, scalar: Scalar) -> Run<u64> {
    let decimal =
        word.strip_suffix(['f', 'F']).filter(|rest| rest.ends_with(|last: char| last.is_ascii_digit())).unwrap_or(word);
    let bits = match scalar {
        Scalar::Float if !word.starts_with("0x") => decimal.parse().ok().map(|real: f32| real.to_bits().into()),
        Scalar::Double if !word.starts_with("0x") => decimal.parse().ok().map(f64::to_bits),
        _ => integer(word).map(|number| number as u64),
    };
    bits.ok_or_else(|| malformed(word))
}

/// The number that bits stand for.
pub fn value(bits: u64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => f32::from_bits(bits as u32).into(),
        Scalar::Double => f64::from_bits(bits),
        Scalar::Int => (bits as i32).into(),
        Scalar::Int64 => bits as i64 as f64,
        Scalar::Uint64 => bits as f64,
        _ => (bits as u32).into(),
    }
}

/// The bytes that a buffer holds of a scalar.
pub fn bytes(bits: u64, scalar: Scalar) -> Vec<u8> {
    bits.to_le_bytes()[..if scalar.is_64_bit() { 8 } else { 4 }].to_vec()
}

/// The bits of the scalar that a buffer holds in these bytes.
pub fn from_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The scalar, vector or matrix type of this name.
pub fn numeric(name: &str) -> Run<Numeric> {
    const SCALARS: [(&str, &str, Scalar); 7] = [
        ("float", "", Scalar::Float),
        ("double", "d", Scalar::Double),
        ("int", "i", Scalar::Int),
        ("uint", "u", Scalar::Uint),
        ("bool", "b", Scalar::Bool),
        ("int64_t", "i64", Scalar::Int64),
        ("uint64_t", "u64", Scalar::Uint64),
    ];
    let shaped = |&(single, prefix, scalar): &(&str, &str, Scalar)| {
        let (columns, rows) = match *name.strip_prefix(prefix).unwrap_or_default().as_bytes() {
            _ if name == single => (b'1', b'1'),
            [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows),
            [b'm', b'a', b't', side @ b'2'..=b'4'] => (side, side),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (columns, rows),
            _ => return None,
        };
        Some(Numeric { scalar, rows: rows - b'0', columns: columns - b'0' })
    };
    SCALARS.iter().find_map(shaped).ok_or_else(|| Stop::Skip(format!("the runner has no type `{name}`")))
}

/// Whether `left operator right` holds.
pub fn compare(left: f64, operator: &str, right: f64) -> Run<bool> {
    Ok(match operator {
        "==" | "=" => left == right,
        "!=" => left != right,
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        _ => return Err(Stop::Skip(format!("the runner has no comparison `{operator}`"))),
    })
}
