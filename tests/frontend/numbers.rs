//! The literals and constructors of the tables, read without glslink's help.

use glslink::nir::Scalar;

/// Each scalar type, its name, and the prefix of its vectors and matrices.
pub const SCALARS: [(Scalar, &str, &str); 7] = [
    (Scalar::Bool, "bool", "b"),
    (Scalar::Int, "int", "i"),
    (Scalar::Uint, "uint", "u"),
    (Scalar::Int64, "int64_t", "i64"),
    (Scalar::Uint64, "uint64_t", "u64"),
    (Scalar::Float, "float", ""),
    (Scalar::Double, "double", "d"),
];

/// The share of a number, or of 1 if that is more, that rounding may change. The tables give 7 and 15 digits.
const FLOAT_TOLERANCE: f64 = 2e-6;
const DOUBLE_TOLERANCE: f64 = 1e-14;

#[derive(Clone, Copy)]
pub struct Number {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Number {
    /// Reads a literal, whose spelling gives its type.
    pub fn literal(text: &str) -> Self {
        let suffixes = [("lf", Scalar::Double), ("_D", Scalar::Double), ("ul", Scalar::Uint64), ("l", Scalar::Int64)];
        for (suffix, scalar) in suffixes.into_iter().chain([("u", Scalar::Uint)]) {
            if let Some(digits) = text.strip_suffix(suffix) {
                return Self::of(scalar, digits);
            }
        }
        match text {
            "true" | "false" => Self::of(Scalar::Bool, text),
            "INF" | "NAN" => Self::of(Scalar::Float, text),
            _ if text.contains('.') => Self::of(Scalar::Float, text),
            _ => Self::of(Scalar::Int, text),
        }
    }

    fn of(scalar: Scalar, digits: &str) -> Self {
        let integer = || -> i128 {
            let parsed = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i128::from_str_radix(hex, 16));
            parsed.unwrap_or_else(|_| panic!("`{digits}` is not an integer"))
        };
        let bits = match scalar {
            Scalar::Bool => digits.parse::<bool>().unwrap().into(),
            Scalar::Float => digits.parse::<f32>().unwrap().to_bits().into(),
            Scalar::Double => digits.parse::<f64>().unwrap().to_bits(),
            Scalar::Int | Scalar::Uint => (integer() as u32).into(),
            _ => integer() as u64,
        };
        Self { scalar, bits }
    }

    /// Whether `bits` are this number: exactly, or for floating point within rounding.
    pub fn is(self, bits: u64) -> bool {
        let (expected, actual, tolerance) = match self.scalar {
            Scalar::Float => (float(self.bits).into(), float(bits).into(), FLOAT_TOLERANCE),
            Scalar::Double => (f64::from_bits(self.bits), f64::from_bits(bits), DOUBLE_TOLERANCE),
            _ => return self.bits == bits,
        };
        (actual - expected).abs() <= tolerance * f64::max(expected.abs(), 1.0)
    }

    pub fn type_name(self) -> &'static str {
        SCALARS.iter().find(|(scalar, ..)| *scalar == self.scalar).unwrap().1
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.scalar {
            Scalar::Bool => (self.bits != 0).fmt(f),
            Scalar::Float => float(self.bits).fmt(f),
            Scalar::Double => f64::from_bits(self.bits).fmt(f),
            Scalar::Int => (self.bits as i32).fmt(f),
            Scalar::Int64 => (self.bits as i64).fmt(f),
            _ => self.bits.fmt(f),
        }
    }
}

fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// A literal such as `3u`, or a constructor with a number for each component such as `ivec2(3, -4)`.
pub struct Expected<'a> {
    pub type_name: &'a str,
    pub components: Vec<Number>,
}

impl<'a> Expected<'a> {
    pub fn parse(text: &'a str) -> Self {
        let Some((type_name, list)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else {
            let number = Number::literal(text);
            return Self { type_name: number.type_name(), components: vec![number] };
        };
        let (prefix, shape) = split_type(type_name).unwrap_or_else(|| panic!("`{text}` is no vector or matrix"));
        let (scalar, ..) = SCALARS.into_iter().find(|&(_, _, known)| known == prefix).unwrap();
        let components: Vec<_> = list.split(", ").map(|digits| Number::of(scalar, digits)).collect();
        let sizes: Vec<usize> = shape[3..].split('x').map(|size| size.parse().unwrap()).collect();
        let count = if shape.starts_with("vec") { sizes[0] } else { sizes[0] * sizes[sizes.len() - 1] };
        assert_eq!(components.len(), count, "in `{text}`");
        Self { type_name, components }
    }

    /// The types that have its shape, its own among them.
    pub fn types_of_its_shape(&self) -> Vec<String> {
        match split_type(self.type_name) {
            None => SCALARS.iter().map(|(_, name, _)| name.to_string()).collect(),
            Some((_, shape)) if shape.starts_with("mat") => vec![shape.into(), format!("d{shape}")],
            Some((_, shape)) => SCALARS.iter().map(|(_, _, prefix)| format!("{prefix}{shape}")).collect(),
        }
    }
}

/// `("i", "vec2")` for `ivec2`.
fn split_type(name: &str) -> Option<(&str, &str)> {
    let shape = name.find("vec").or(name.find("mat"))?;
    Some(name.split_at(shape))
}
