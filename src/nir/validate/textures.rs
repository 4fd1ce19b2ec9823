//! The types that a texture or image instruction takes and gives, which follow from its texture.

use smallvec::{SmallVec, smallvec};

use crate::nir::{AtomicOp, Dim, ImageAccess, ImageOp, Tex, TexOp, TexSources, ValueType};

const INT: ValueType = ValueType::INT;
const FLOAT: ValueType = ValueType::FLOAT;

/// The types of the operands after the sampler, or `None` if it cannot give `result`.
pub(super) fn tex_operands(tex: Tex, result: ValueType) -> Option<SmallVec<[ValueType; 9]>> {
    let Tex { op, texture, sources, .. } = tex;
    let gives_result = match op {
        TexOp::Size => result == INT.with_lanes(texture.size_lanes()),
        TexOp::Levels | TexOp::Samples => result == INT,
        TexOp::QueryLod => result == FLOAT.with_lanes(2),
        TexOp::Sample if texture.shadow => [FLOAT, FLOAT.with_lanes(4)].contains(&result),
        TexOp::Sample | TexOp::Fetch | TexOp::Gather => result == ValueType::new(texture.texel.kind(), 4),
    };
    let number = if matches!(op, TexOp::Fetch | TexOp::Size) { INT } else { FLOAT };
    let plane = texture.dim.lanes();
    let source_type = |source| match source {
        TexSources::COORDINATE if op == TexOp::QueryLod => Some(FLOAT.with_lanes(plane)),
        TexSources::COORDINATE => Some(number.with_lanes(texture.coordinate_lanes())),
        TexSources::PROJECTOR | TexSources::COMPARATOR | TexSources::BIAS => Some(FLOAT),
        TexSources::DDX | TexSources::DDY => Some(FLOAT.with_lanes(plane)),
        TexSources::OFFSET if texture.dim != Dim::Cube => Some(INT.with_lanes(plane)),
        TexSources::LOD => Some(number),
        TexSources::SAMPLE => Some(INT),
        _ => None,
    };
    let (required, optional) = sources_of(op);
    let has_sources = sources.contains(required) && (required | optional).contains(sources);
    let types = (sources - TexSources::SAMPLER).iter().map(source_type);
    (gives_result && has_sources && tex.component < 4).then(|| types.collect())?
}

/// The sources that an operation must have, and those that it may have.
fn sources_of(op: TexOp) -> (TexSources, TexSources) {
    let placed = TexSources::SAMPLER | TexSources::COORDINATE;
    match op {
        TexOp::Sample => (placed, TexSources::all() - TexSources::SAMPLE),
        TexOp::Fetch => (placed, TexSources::OFFSET | TexSources::LOD | TexSources::SAMPLE),
        TexOp::Gather => (placed, TexSources::OFFSET | TexSources::COMPARATOR),
        TexOp::QueryLod => (placed, TexSources::empty()),
        TexOp::Size => (TexSources::SAMPLER, TexSources::LOD),
        TexOp::Levels | TexOp::Samples => (TexSources::SAMPLER, TexSources::empty()),
    }
}

/// The types of the operands after the image, or `None` if it cannot give `result`.
pub(super) fn image_operands(image: ImageAccess, result: ValueType) -> Option<SmallVec<[ValueType; 4]>> {
    let ImageAccess { op, texture, .. } = image;
    let texel = ValueType::new(texture.texel.kind(), 4);
    let component = texel.with_lanes(1);
    let (gives, data): (_, &[ValueType]) = match op {
        ImageOp::Size => return (result == INT.with_lanes(texture.size_lanes())).then(SmallVec::new),
        ImageOp::Samples => return (result == INT).then(SmallVec::new),
        ImageOp::Load => (texel, &[]),
        ImageOp::Store => (ValueType::VOID, &[texel]),
        ImageOp::Atomic(AtomicOp::CompareExchange) => (component, &[component; 2]),
        ImageOp::Atomic(_) => (component, &[component]),
    };
    let mut types: SmallVec<_> = smallvec![INT.with_lanes(texture.image_coordinate_lanes())];
    types.extend((texture.dim == Dim::Multisample).then_some(INT));
    types.extend_from_slice(data);
    (result == gives).then_some(types)
}
