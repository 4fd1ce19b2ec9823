//! OpenGL's enumerant for each type.

use crate::nir::{Dim, Numeric, Scalar, Texture, Type};

pub(super) fn enumerant(ty: Type) -> u32 {
    let ty = ty.as_handle().unwrap_or(ty);
    let opaque = || ty.as_sampler().map(sampler).or(ty.as_image().map(image));
    ty.numeric().map(numeric).or_else(opaque).unwrap_or(if ty == Type::ATOMIC_UINT { 0x92DB } else { 0 })
}

fn numeric(Numeric { scalar, rows, columns }: Numeric) -> u32 {
    if columns > 1 {
        // The three square matrices come first, then 2x3, 2x4, 3x2, 3x4, 4x2 and 4x3.
        let (square, oblong) = if scalar == Scalar::Double { (0x8F46, 0x8F49) } else { (0x8B5A, 0x8B65) };
        let columns = u32::from(columns) - 2;
        let rows = u32::from(rows) - 2;
        return if columns == rows {
            square + columns
        } else {
            oblong + 2 * columns + rows - u32::from(rows > columns)
        };
    }
    let (single, pair) = match scalar {
        Scalar::Bool => (0x8B56, 0x8B57),
        Scalar::Int => (0x1404, 0x8B53),
        Scalar::Uint => (0x1405, 0x8DC6),
        Scalar::Float => (0x1406, 0x8B50),
        Scalar::Double => (0x140A, 0x8FFC),
        Scalar::Int64 => (0x140E, 0x8FE9),
        Scalar::Uint64 => (0x140F, 0x8FF5),
    };
    if rows == 1 { single } else { pair + u32::from(rows) - 2 }
}

fn texel_position(texture: Texture) -> usize {
    match texture.texel {
        Scalar::Int => 1,
        Scalar::Uint => 2,
        _ => 0,
    }
}

fn sampler(texture: Texture) -> u32 {
    // Float, signed, unsigned and shadow.
    let kinds = match (texture.dim, texture.arrayed) {
        (Dim::D1, false) => [0x8B5D, 0x8DC9, 0x8DD1, 0x8B61],
        (Dim::D1, true) => [0x8DC0, 0x8DCE, 0x8DD6, 0x8DC3],
        (Dim::D2, false) => [0x8B5E, 0x8DCA, 0x8DD2, 0x8B62],
        (Dim::D2, true) => [0x8DC1, 0x8DCF, 0x8DD7, 0x8DC4],
        (Dim::D3, _) => [0x8B5F, 0x8DCB, 0x8DD3, 0],
        (Dim::Cube, false) => [0x8B60, 0x8DCC, 0x8DD4, 0x8DC5],
        (Dim::Cube, true) => [0x900C, 0x900E, 0x900F, 0x900D],
        (Dim::Rect, _) => [0x8B63, 0x8DCD, 0x8DD5, 0x8B64],
        (Dim::Buffer, _) => [0x8DC2, 0x8DD0, 0x8DD8, 0],
        (Dim::Multisample, false) => [0x9108, 0x9109, 0x910A, 0],
        (Dim::Multisample, true) => [0x910B, 0x910C, 0x910D, 0],
        (Dim::External, _) => [0x8D66, 0, 0, 0],
        (Dim::ExternalYuv, _) => [0x8BE7, 0, 0, 0],
    };
    kinds[if texture.shadow { 3 } else { texel_position(texture) }]
}

fn image(texture: Texture) -> u32 {
    let shape = match (texture.dim, texture.arrayed) {
        (Dim::D1, false) => 0,
        (Dim::D2 | Dim::External | Dim::ExternalYuv, false) => 1,
        (Dim::D3, _) => 2,
        (Dim::Rect, _) => 3,
        (Dim::Cube, false) => 4,
        (Dim::Buffer, _) => 5,
        (Dim::D1, true) => 6,
        (Dim::D2 | Dim::External | Dim::ExternalYuv, true) => 7,
        (Dim::Cube, true) => 8,
        (Dim::Multisample, false) => 9,
        (Dim::Multisample, true) => 10,
    };
    0x904C + 11 * texel_position(texture) as u32 + shape
}
