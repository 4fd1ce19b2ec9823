//! Rewrites the texture instructions that a driver lacks in terms of those that it has.

use super::{VEC4, with_lane};
use crate::nir::{
    AccessKinds, Alu, Contract, Dim, Function, Kind, Lowered, Modes, Op, Operands, PassResult, Properties, Rewrite,
    Shader, Tex, TexOp, TexSources as Source, Texture, Value, ValueType,
};

/// How the old `shadow` functions spread a comparison's result: `GL_DEPTH_TEXTURE_MODE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthMode {
    /// (r, r, r, 1)
    #[default]
    Luminance,
    /// (r, r, r, r)
    Intensity,
    /// (0, 0, 0, r)
    Alpha,
    /// (r, 0, 0, 1)
    Red,
}

/// What the pass `lower_tex` rewrites. A mask has a bit for each of the stage's first 32 samplers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TexOptions {
    /// Divide by the projector.
    pub projectors: bool,
    /// Address rectangle textures from 0 to 1, as two-dimensional ones.
    pub rectangles: bool,
    /// Add texel offsets to the coordinate.
    pub offsets: bool,
    /// Turn gradients into a level, except on cube maps.
    pub gradients: bool,
    /// The samplers whose s, t and r are clamped to the texture, for `GL_CLAMP`.
    pub clamp: [u32; 3],
    /// The samplers whose texels are Y, U, V and alpha by BT.601, in the narrow range.
    pub yuv: u32,
    /// Each sampler's mode. With it, every comparison but a gather gives one lane.
    pub depth_modes: Option<[DepthMode; 32]>,
}

/// Rewrites texture instructions as the options say.
pub fn lower_tex(shader: &mut Shader, options: &TexOptions) -> PassResult {
    let lowered = Lowered::of(AccessKinds::TEXTURE, Modes::UNIFORM);
    Contract::new("lower_tex").needs(Properties::INLINED).needs_lowered(lowered).run(shader, |shader| {
        Ok(shader.functions[0].rewrite(|function, value| {
            let Op::Tex(tex) = function.op(value) else { return Rewrite::Keep };
            let original = Lookup::new(function, tex, value);
            let mut lookup = original;
            lookup.lower_sources(function, options);
            let depth_mode = options.depth_modes.map(|modes| modes.get(lookup.sampler).copied().unwrap_or_default());
            let spread = tex.texture.shadow && tex.op == TexOp::Sample && function.ty(value).lanes == 4;
            Rewrite::Replace(if let Some(mode) = depth_mode.filter(|_| spread) {
                let result = lookup.emit(function, ValueType::FLOAT);
                spread_comparison(function, result, mode)
            } else if lookup.is_in(options.yuv)
                && tex.texture.dim != Dim::ExternalYuv
                && matches!(tex.op, TexOp::Sample | TexOp::Fetch)
                && function.ty(value) == VEC4
            {
                let texel = lookup.emit(function, VEC4);
                yuv_to_rgb(function, texel)
            } else if lookup != original {
                lookup.emit(function, function.ty(value))
            } else {
                return Rewrite::Keep;
            })
        }))
    })
}

/// A texture instruction, taken apart.
#[derive(Clone, Copy, PartialEq)]
struct Lookup {
    tex: Tex,
    /// By the position of the source's bit.
    sources: [Option<Value>; 10],
    /// The sampler's index; of a dynamically indexed array, the first.
    sampler: usize,
}

impl Lookup {
    fn new(function: &Function, tex: Tex, value: Value) -> Self {
        let source =
            |bit: usize| tex.position(Source::from_bits_retain(1u16 << bit)).map(|at| function.operand(value, at));
        let offset = function.constant_index(function.operand(value, 0)).unwrap_or(0);
        Self { tex, sources: std::array::from_fn(source), sampler: usize::from(tex.base) + offset as usize }
    }

    fn source(&mut self, source: Source) -> &mut Option<Value> {
        &mut self.sources[source.bits().trailing_zeros() as usize]
    }

    fn is_in(&self, mask: u32) -> bool {
        mask.unbounded_shr(self.sampler as u32) & 1 != 0
    }

    fn emit(&self, function: &mut Function, ty: ValueType) -> Value {
        let bits = self.sources.iter().rev().fold(0, |bits, source| bits << 1 | u16::from(source.is_some()));
        let operands: Operands = self.sources.iter().flatten().copied().collect();
        function.emit(Op::Tex(Tex { sources: Source::from_bits_retain(bits), ..self.tex }), ty, &operands)
    }

    fn lower_sources(&mut self, function: &mut Function, options: &TexOptions) {
        let Tex { op, texture: Texture { dim, .. }, sources, .. } = self.tex;
        let filters = matches!(op, TexOp::Sample | TexOp::Gather | TexOp::QueryLod);
        let clamped = options.clamp.map(|mask| filters && dim != Dim::Cube && self.is_in(mask));
        let normalize = options.rectangles && dim == Dim::Rect;
        let offset = options.offsets && sources.contains(Source::OFFSET);
        // The later steps need the real coordinate.
        if options.projectors || normalize || offset || clamped.contains(&true) {
            self.project(function);
        }
        if normalize {
            self.normalize(function, filters);
        }
        if offset {
            self.add_offset(function, filters);
        }
        for lane in (0..dim.lanes()).filter(|&lane| clamped[usize::from(lane)]) {
            self.clamp(function, lane);
        }
        if options.gradients && dim != Dim::Cube {
            self.level_from_gradients(function);
        }
    }

    /// Combines the lanes of a source with those of `other`, leaving a layer as it is.
    fn combine(&mut self, function: &mut Function, source: Source, op: Alu, other: Value) {
        let Some(value) = *self.source(source) else { return };
        let lanes = function.ty(value).lanes;
        let spatial = lanes.min(self.tex.texture.dim.lanes());
        let operands = [function.truncate(value, spatial), function.splat(other, spatial)];
        let combined = function.alu(op, &operands);
        let with_layer =
            |function: &mut Function, lane| function.lane(if lane < spatial { combined } else { value }, lane);
        *self.source(source) = Some(if spatial == lanes { combined } else { function.vector_from(lanes, with_layer) });
    }

    fn project(&mut self, function: &mut Function) {
        if let Some(projector) = self.source(Source::PROJECTOR).take() {
            self.combine(function, Source::COORDINATE, Alu::FDiv, projector);
            self.combine(function, Source::COMPARATOR, Alu::FDiv, projector);
        }
    }

    /// The size of the first level, without layers, as floats.
    fn size(&self, function: &mut Function) -> Value {
        let mut query = Self { tex: Tex { op: TexOp::Size, component: 0, ..self.tex }, sources: [None; 10], ..*self };
        query.sources[0] = self.sources[0];
        *query.source(Source::LOD) = (self.tex.texture.dim != Dim::Rect).then(|| function.uint(0));
        let size = query.emit(function, ValueType::INT.with_lanes(self.tex.texture.size_lanes()));
        let size = function.truncate(size, self.tex.texture.dim.lanes());
        function.convert(Alu::IToF, Kind::Float32, size)
    }

    fn normalize(&mut self, function: &mut Function, filters: bool) {
        self.tex.texture.dim = Dim::D2;
        if filters {
            let size = self.size(function);
            for source in [Source::COORDINATE, Source::DDX, Source::DDY] {
                self.combine(function, source, Alu::FDiv, size);
            }
        } else if matches!(self.tex.op, TexOp::Fetch | TexOp::Size) {
            *self.source(Source::LOD) = Some(function.uint(0));
        }
    }

    fn add_offset(&mut self, function: &mut Function, filters: bool) {
        let Some(mut offset) = self.source(Source::OFFSET).take() else { return };
        if filters {
            offset = function.convert(Alu::IToF, Kind::Float32, offset);
            if self.tex.texture.dim != Dim::Rect {
                let size = self.size(function);
                offset = function.alu(Alu::FDiv, &[offset, size]);
            }
        }
        self.combine(function, Source::COORDINATE, if filters { Alu::FAdd } else { Alu::IAdd }, offset);
    }

    fn clamp(&mut self, function: &mut Function, lane: u8) {
        let Some(coordinate) = *self.source(Source::COORDINATE) else { return };
        let part = function.lane(coordinate, lane);
        let clamped = if self.tex.texture.dim == Dim::Rect {
            let (size, zero) = (self.size(function), function.float(0.0));
            let operands = [function.alu(Alu::FMax, &[part, zero]), function.lane(size, lane)];
            function.alu(Alu::FMin, &operands)
        } else {
            function.alu(Alu::FSat, &[part])
        };
        *self.source(Source::COORDINATE) = Some(with_lane(function, coordinate, lane, clamped));
    }

    fn level_from_gradients(&mut self, function: &mut Function) {
        let (Some(ddx), Some(ddy)) = (self.source(Source::DDX).take(), self.source(Source::DDY).take()) else { return };
        if self.tex.texture.dim == Dim::Rect {
            return;
        }
        let size = self.size(function);
        let squares = [ddx, ddy].map(|gradient| {
            let texels = function.alu(Alu::FMul, &[gradient, size]);
            function.alu(if function.ty(texels).lanes == 1 { Alu::FMul } else { Alu::FDot }, &[texels, texels])
        });
        let longest = function.alu(Alu::FMax, &squares);
        let operands = [function.alu(Alu::FLog2, &[longest]), function.float(0.5)];
        *self.source(Source::LOD) = Some(function.alu(Alu::FMul, &operands));
    }
}

fn spread_comparison(function: &mut Function, result: Value, mode: DepthMode) -> Value {
    let (zero, one) = (function.float(0.0), function.float(1.0));
    function.vector(&match mode {
        DepthMode::Luminance => [result, result, result, one],
        DepthMode::Intensity => [result; 4],
        DepthMode::Alpha => [zero, zero, zero, result],
        DepthMode::Red => [result, zero, zero, one],
    })
}

fn yuv_to_rgb(function: &mut Function, texel: Value) -> Value {
    const BLACK: [f32; 4] = [16.0 / 255.0, 128.0 / 255.0, 128.0 / 255.0, 0.0];
    const ROWS: [[f32; 4]; 3] =
        [[1.164_384, 0.0, 1.596_027, 0.0], [1.164_384, -0.391_762, -0.812_968, 0.0], [1.164_384, 2.017_232, 0.0, 0.0]];
    let constant =
        |function: &mut Function, row: [f32; 4]| function.vector_from(4, |f, at| f.float(row[usize::from(at)]));
    let black = constant(function, BLACK);
    let centred = function.alu(Alu::FSub, &[texel, black]);
    function.vector_from(4, |function, lane| match ROWS.get(usize::from(lane)) {
        Some(&row) => {
            let row = constant(function, row);
            function.alu(Alu::FDot, &[centred, row])
        }
        None => function.lane(texel, 3),
    })
}
