//! GLSL ES has no 1D or rectangle textures. A 1D one becomes a 2D one of a single row.

use crate::nir::{
    Alu, Contract, Dim, Function, ImageAccess, ImageOp, Op, Operands, PassResult, Rewrite, Shader, Tex, TexOp,
    TexSources, Texture, Value, ValueType,
};
use crate::target::Version;

/// The texture that stands for this one in a version.
pub fn flattened(texture: Texture, version: Version) -> Texture {
    match texture.dim {
        Dim::D1 | Dim::Rect if version.es => Texture { dim: Dim::D2, ..texture },
        _ => texture,
    }
}

/// `lower_tex` has already seen to rectangle samplers.
pub fn lower_to_two_dimensions(shader: &mut Shader) -> PassResult {
    Contract::new("lower_to_two_dimensions").run(shader, |shader| {
        Ok(shader.functions[0].rewrite(|function, value| match function.op(value) {
            Op::Tex(tex) if tex.texture.dim == Dim::D1 => Rewrite::Replace(lower_lookup(function, value, tex)),
            Op::Image(image) if matches!(image.texture.dim, Dim::D1 | Dim::Rect) => {
                Rewrite::Replace(lower_image(function, value, image))
            }
            _ => Rewrite::Keep,
        }))
    })
}

fn lower_lookup(function: &mut Function, value: Value, tex: Tex) -> Value {
    let mut operands = Operands::from_slice(function.operands(value));
    for source in [TexSources::COORDINATE, TexSources::OFFSET, TexSources::DDX, TexSources::DDY] {
        let Some(position) = tex.position(source) else { continue };
        let lane = function.ty(operands[position]).with_lanes(1);
        let row = if source == TexSources::COORDINATE && lane.kind.is_float() {
            // The middle of the row, so that filtering never reaches the border.
            let middle = function.float(0.5);
            match tex.position(TexSources::PROJECTOR) {
                Some(projector) => function.alu(Alu::FMul, &[operands[projector], middle]),
                None => middle,
            }
        } else {
            function.integer_of(lane, 0)
        };
        operands[position] = with_row(function, operands[position], row);
    }
    let texture = Texture { dim: Dim::D2, ..tex.texture };
    let op = Op::Tex(Tex { texture, ..tex });
    if tex.op == TexOp::Size {
        return size_without_rows(function, op, texture, &operands);
    }
    function.emit(op, function.ty(value), &operands)
}

fn lower_image(function: &mut Function, value: Value, image: ImageAccess) -> Value {
    let mut operands = Operands::from_slice(function.operands(value));
    let texture = Texture { dim: Dim::D2, ..image.texture };
    let op = Op::Image(ImageAccess { texture, ..image });
    if image.texture.dim == Dim::D1 {
        if image.op == ImageOp::Size {
            return size_without_rows(function, op, texture, &operands);
        }
        let row = function.uint(0);
        operands[1] = with_row(function, operands[1], row);
    }
    function.emit(op, function.ty(value), &operands)
}

/// Puts a row between a coordinate's first lane and its layer, if it has one.
fn with_row(function: &mut Function, coordinate: Value, row: Value) -> Value {
    function.vector_from(function.ty(coordinate).lanes + 1, |function, lane| match lane {
        0 => function.lane(coordinate, 0),
        1 => row,
        _ => function.lane(coordinate, 1),
    })
}

fn size_without_rows(function: &mut Function, query: Op, texture: Texture, operands: &[Value]) -> Value {
    let size = function.emit(query, ValueType::INT.with_lanes(texture.size_lanes()), operands);
    function.swizzle(size, if texture.arrayed { &[0, 2] } else { &[0] })
}
