//! Texture lookups and image accesses.

use rustc_hash::FxHashMap;

use super::forms::{coordinate_lanes, packed_sources};
use super::memory::atomic_suffix;
use super::writer::Writer;
use crate::frontend::language as feature;
use crate::glsl::expression::Expression;
use crate::glsl::unit::Argument;
use crate::nir::{Dim, ImageAccess, ImageOp, Precision, Scalar, Tex, TexOp, TexSources, Type, Value};

/// The sources that are arguments of their own, in GLSL's order.
const ARGUMENTS: [TexSources; 7] = [
    TexSources::COMPARATOR,
    TexSources::LOD,
    TexSources::SAMPLE,
    TexSources::DDX,
    TexSources::DDY,
    TexSources::OFFSET,
    TexSources::BIAS,
];

/// What a lookup's name says after `texture`.
fn options(tex: Tex) -> String {
    let words = [
        (TexSources::PROJECTOR, "Proj"),
        (TexSources::LOD, "Lod"),
        (TexSources::DDX, "Grad"),
        (TexSources::OFFSET, "Offset"),
    ];
    let stated = words.iter().filter(|(source, _)| tex.sources.contains(*source));
    stated
        .filter(|(source, _)| tex.op == TexOp::Sample || *source == TexSources::OFFSET)
        .map(|(_, word)| *word)
        .collect()
}

/// The old name of a comparison, whose four lanes follow the texture's depth mode.
fn shadow_name(tex: Tex) -> String {
    let shape = match tex.texture.dim {
        Dim::D1 => "1D",
        Dim::Rect => "2DRect",
        Dim::Cube => "Cube",
        _ => "2D",
    };
    format!("shadow{shape}{}{}", if tex.texture.arrayed { "Array" } else { "" }, options(tex))
}

impl Writer<'_, '_> {
    /// The sampler or image at `base`, plus what the instruction's first operand adds.
    fn handle(&mut self, value: Value, table: &FxHashMap<u32, Expression>, base: u16, ty: Type) -> Option<Expression> {
        let offset = self.function.operand(value, 0);
        let mut handle = match self.bits(offset) {
            Some([known, ..]) => table.get(&(u32::from(base) + known as u32))?.clone(),
            None => {
                let first = table.get(&base.into())?;
                let text = format!("{}[{}]", first.text.strip_suffix("[0]")?, self.operand(offset).text);
                Expression::variable(text, ty, first.precision)
            }
        };
        handle.ty = ty;
        Some(handle)
    }

    pub fn texture(&mut self, value: Value, tex: Tex) {
        let Some(sampler) = self.handle(value, &self.globals.samplers, tex.base, Type::sampler(tex.texture)) else {
            return self.refuse_instruction(value);
        };
        let is_lookup = matches!(tex.op, TexOp::Sample | TexOp::Fetch | TexOp::Gather);
        let precision = if is_lookup { sampler.precision } else { Some(Precision::High) };
        let mut arguments = vec![Argument::from(sampler)];
        self.add_sources(value, tex, &mut arguments);

        let ty = self.signs.ty(self.function, value);
        let name = match tex.op {
            TexOp::Sample => format!("texture{}", options(tex)),
            TexOp::Fetch => format!("texelFetch{}", options(tex)),
            TexOp::Gather => format!("textureGather{}", options(tex)),
            TexOp::Size => "textureSize".into(),
            TexOp::Levels => "textureQueryLevels".into(),
            TexOp::Samples => "textureSamples".into(),
            TexOp::QueryLod if self.unit.version().at_least(400, feature::NEVER) => "textureQueryLod".into(),
            TexOp::QueryLod => "textureQueryLOD".into(),
        };
        // Outside the compatibility profile, `lower_tex` has left each comparison one lane.
        let result = if tex.op == TexOp::Sample && tex.texture.shadow && ty == Type::VEC4 {
            let old_name = shadow_name(tex);
            self.unit.call(&[&format!("{old_name}ARB"), &old_name], arguments, ty)
        } else {
            self.unit.call(&[&name], arguments, ty).with_precision(precision)
        };
        self.define(value, result);
    }

    fn add_sources(&mut self, value: Value, tex: Tex, arguments: &mut Vec<Argument>) {
        let lanes = coordinate_lanes(self.function, value, tex);
        if !lanes.is_empty() {
            let scalar = if tex.op == TexOp::Fetch { Scalar::Int } else { Scalar::Float };
            let coordinate = self.construct_lanes(value, &lanes, scalar);
            arguments.push(self.expression_of(&coordinate).into());
        }
        for source in ARGUMENTS.into_iter().filter(|&source| !packed_sources(tex).contains(source)) {
            let Some(operand) = tex.position(source).map(|position| self.function.operand(value, position)) else {
                continue;
            };
            let scalar = if self.function.ty(operand).kind.is_float() { Scalar::Float } else { Scalar::Int };
            let is_constant = self.bits(operand).is_some();
            if source == TexSources::OFFSET && !is_constant {
                self.unit.dialect.require(feature::GPU_SHADER5, "textureGatherOffset", "offsets that are not constant");
            }
            let expression = self.operand_as(operand, scalar);
            arguments.push(Argument { expression, must_be_constant: source == TexSources::OFFSET && is_constant });
        }
        if tex.op == TexOp::Gather && tex.component != 0 {
            let expression = self.unit.literal(Scalar::Int, &[tex.component.into()]);
            arguments.push(Argument { expression, must_be_constant: true });
        }
    }

    pub fn image(&mut self, value: Value, image: ImageAccess) {
        let Some(handle) = self.handle(value, &self.globals.images, image.base, Type::image(image.texture)) else {
            return self.refuse_instruction(value);
        };
        let precision = if image.op == ImageOp::Load { handle.precision } else { Some(Precision::High) };
        let address = 1 + usize::from(image.texture.dim == Dim::Multisample);
        let mut arguments = vec![handle];
        for (position, &operand) in self.function.operands(value)[1..].iter().enumerate() {
            arguments
                .push(self.operand_as(operand, if position < address { Scalar::Int } else { image.texture.texel }));
        }
        let name = match image.op {
            ImageOp::Load => "imageLoad".into(),
            ImageOp::Store => "imageStore".into(),
            ImageOp::Atomic(op) => format!("imageAtomic{}", atomic_suffix(op)),
            ImageOp::Size => "imageSize".into(),
            ImageOp::Samples => "imageSamples".into(),
        };
        let ty = if image.op == ImageOp::Store { Type::VOID } else { self.signs.ty(self.function, value) };
        let call = self.call_in_place(&[&name], arguments, ty).with_precision(precision);
        self.define(value, call);
    }
}
