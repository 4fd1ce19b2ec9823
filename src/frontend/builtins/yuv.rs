//! The colour standards of `EXT_YUV_target`, and its two conversions.
//!
//! `yuvCscStandardEXT` is a structure of one integer. So it can be assigned and passed like any other, and no operator on
//! numbers takes it.

use smallvec::smallvec;

use super::{Call, Candidate, Emit, Formal, Passing, lacking};
use crate::frontend::language::{Language, YUV_TARGET};
use crate::nir::{Alu, Field, Function, Precision, Qualifiers, Scalar, Struct, Type, Types, Value};

pub const STANDARD_TYPE: &str = "yuvCscStandardEXT";

struct Standard {
    name: &'static str,
    /// The weights of red and blue in luma.
    red: f64,
    blue: f64,
    is_full_range: bool,
}

/// A standard's value is its position here.
const STANDARDS: [Standard; 3] = [
    Standard { name: "itu_601", red: 0.299, blue: 0.114, is_full_range: false },
    Standard { name: "itu_601_full_range", red: 0.299, blue: 0.114, is_full_range: true },
    Standard { name: "itu_709", red: 0.2126, blue: 0.0722, is_full_range: false },
];

type Matrix = [[f64; 3]; 3];

impl Standard {
    /// The encoding of black.
    fn black(&self) -> [f64; 3] {
        let luma = if self.is_full_range { 0.0 } else { 16.0 };
        [luma / 255.0, 128.0 / 255.0, 128.0 / 255.0]
    }

    /// What part of the range from 0 to 1 luma takes, and each chroma.
    fn ranges(&self) -> (f64, f64) {
        if self.is_full_range { (1.0, 1.0) } else { (219.0 / 255.0, 224.0 / 255.0) }
    }

    /// The rows that give Y, U and V, less black.
    fn encoding(&self) -> Matrix {
        let &Self { red, blue, .. } = self;
        let green = 1.0 - red - blue;
        let (luma, chroma) = self.ranges();
        [
            [red, green, blue].map(|weight| weight * luma),
            [-red, -green, 1.0 - blue].map(|weight| weight * chroma / (2.0 - 2.0 * blue)),
            [1.0 - red, -green, -blue].map(|weight| weight * chroma / (2.0 - 2.0 * red)),
        ]
    }

    /// The inverse.
    fn decoding(&self) -> Matrix {
        let &Self { red, blue, .. } = self;
        let green = 1.0 - red - blue;
        let (luma, chroma) = self.ranges();
        let y = 1.0 / luma;
        let u = (2.0 - 2.0 * blue) / chroma;
        let v = (2.0 - 2.0 * red) / chroma;
        [[y, 0.0, v], [y, -u * blue / green, -v * red / green], [y, u, 0.0]]
    }
}

pub fn standard_type(types: &mut Types) -> Type {
    let qualifiers = Qualifiers { precision: Some(Precision::Low), ..Qualifiers::default() };
    let fields = vec![Field { name: "standard".into(), ty: Type::INT, qualifiers }];
    types.structure(Struct { name: STANDARD_TYPE.into(), fields, redeclaration: 0 })
}

/// The value of a keyword such as `itu_709`.
pub fn standard_named(name: &str) -> Option<u64> {
    STANDARDS.iter().position(|standard| standard.name == name).map(|position| position as u64)
}

#[derive(Clone, Copy, Debug)]
pub enum Conversion {
    ToYuv,
    ToRgb,
}

impl Conversion {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "rgb_2_yuv" => Some(Self::ToYuv),
            "yuv_2_rgb" => Some(Self::ToRgb),
            _ => None,
        }
    }

    pub(super) fn candidate(self, language: &Language, types: &mut Types) -> Candidate {
        let color = Type::vector(Scalar::Float, 3);
        Candidate {
            formals: smallvec![Formal::new(color, Passing::Value), Formal::new(standard_type(types), Passing::Value)],
            result: color,
            obstacle: lacking(language, &[YUV_TARGET]),
            folds: true,
            emit: Emit::Value(match self {
                Self::ToYuv => to_yuv,
                Self::ToRgb => to_rgb,
            }),
        }
    }
}

fn to_yuv(call: &mut Call<'_>) -> Value {
    let (color, standard) = (call.argument(0), call.argument(1));
    let encoded = transform(call.code, color, standard, Standard::encoding);
    let black = choose(call.code, standard, Standard::black);
    call.alu(Alu::FAdd, &[encoded, black])
}

fn to_rgb(call: &mut Call<'_>) -> Value {
    let (color, standard) = (call.argument(0), call.argument(1));
    let black = choose(call.code, standard, Standard::black);
    let centred = call.alu(Alu::FSub, &[color, black]);
    transform(call.code, centred, standard, Standard::decoding)
}

fn transform(code: &mut Function, color: Value, standard: Value, matrix_of: fn(&Standard) -> Matrix) -> Value {
    code.vector_from(3, |code, row| {
        let row = choose(code, standard, |standard| matrix_of(standard)[usize::from(row)]);
        code.alu(Alu::FDot, &[color, row])
    })
}

/// The vector that belongs to a standard, which may be known only at run time.
fn choose(code: &mut Function, standard: Value, vector_of: impl Fn(&Standard) -> [f64; 3]) -> Value {
    let constant = |code: &mut Function, standard: &Standard| {
        let vector = vector_of(standard);
        code.vector_from(3, |code, lane| code.float(vector[usize::from(lane)] as f32))
    };
    let mut chosen = constant(code, &STANDARDS[0]);
    for (position, other) in (0..).zip(&STANDARDS).skip(1) {
        let position = code.uint(position);
        let matches = code.alu(Alu::IEq, &[standard, position]);
        let candidate = constant(code, other);
        chosen = code.select(matches, candidate, chosen);
    }
    chosen
}
