//! The texture functions. A name spells out its options, and the sampler's type gives the sizes.

use smallvec::{SmallVec, smallvec};

use super::{Call, Candidate, Candidates, Emit, Formal, Obstacle, Passing, lacking};
use crate::Stage;
use crate::frontend::keywords::texture_shape;
use crate::frontend::language::*;
use crate::nir::{Access, Dim, Function, Op, Scalar, Tex, TexOp, TexSources, Texture, Type, Types, Value, ValueType};
use crate::target::Extension::*;

const GATHER: Feature = since(400, 310, &[ARB_texture_gather, ARB_gpu_shader5]);
/// Gathers of a chosen component, with a comparison, or from a rectangle.
const FULL_GATHER: Feature = since(400, 310, &[ARB_gpu_shader5]);
const SHADOW_LOD: Feature = only_with(&[EXT_texture_shadow_lod]);
const MULTISAMPLE_FETCH: Feature = since(130, 300, &[ARB_texture_multisample]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Implicit,
    Lod,
    Grad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Offsets {
    None,
    One,
    Four,
}

/// The sampler that an old name, such as `shadow2D`, is for.
#[derive(Clone, Copy, Debug)]
struct Fixed {
    dim: Dim,
    arrayed: bool,
    shadow: bool,
}

/// What a texture function's name says.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    op: TexOp,
    fixed: Option<Fixed>,
    projects: bool,
    level: Level,
    offsets: Offsets,
    feature: Feature,
    /// Whether it is an old name that only vertex shaders had at first.
    is_vertex_lod: bool,
}

impl Sampling {
    pub fn named(name: &str) -> Option<Self> {
        let plain = |op, feature| Self {
            op,
            fixed: None,
            projects: false,
            level: Level::Implicit,
            offsets: Offsets::None,
            feature,
            is_vertex_lod: false,
        };
        let flat = Some(Fixed { dim: Dim::D2, arrayed: false, shadow: false });
        Some(match name {
            "textureQueryLod" => plain(TexOp::QueryLod, since(400, NEVER, &[ARB_texture_query_lod])),
            "textureQueryLOD" => plain(TexOp::QueryLod, only_with(&[ARB_texture_query_lod, EXT_texture_query_lod])),
            "textureQueryLevels" => plain(TexOp::Levels, since(430, NEVER, &[ARB_texture_query_levels])),
            "textureSamples" => plain(TexOp::Samples, since(450, NEVER, &[ARB_shader_texture_image_samples])),
            "textureGather" => plain(TexOp::Gather, GATHER),
            "textureGatherOffset" => Self { offsets: Offsets::One, ..plain(TexOp::Gather, GATHER) },
            "textureGatherOffsets" => Self { offsets: Offsets::Four, ..plain(TexOp::Gather, GPU_SHADER5) },
            "texture4" => Self { fixed: flat, ..plain(TexOp::Gather, only_with(&[AMD_texture_texture4])) },
            _ => {
                let starts = [
                    ("textureSize", TexOp::Size),
                    ("texelFetch", TexOp::Fetch),
                    ("texture", TexOp::Sample),
                    ("shadow", TexOp::Sample),
                ];
                let (start, op) = starts.into_iter().find(|(start, _)| name.starts_with(start))?;
                let feature = if op == TexOp::Sample { V130 } else { MULTISAMPLE_FETCH };
                plain(op, feature).with_options(&name[start.len()..], start == "shadow")?
            }
        })
    }

    fn with_options(mut self, mut rest: &str, shadow: bool) -> Option<Self> {
        if let Some((dim, arrayed, after)) = texture_shape(rest) {
            (self.fixed, rest) = (Some(Fixed { dim, arrayed, shadow }), after);
        }
        let mut take = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
        if self.op == TexOp::Sample {
            self.projects = take("Proj");
            self.level = if take("Lod") {
                Level::Lod
            } else if take("Grad") {
                Level::Grad
            } else {
                Level::Implicit
            };
        }
        self.offsets = if self.op != TexOp::Size && take("Offset") { Offsets::One } else { Offsets::None };
        let Some(Fixed { dim, arrayed, .. }) = self.fixed else { return (rest.is_empty() && !shadow).then_some(self) };
        let is_plain = self.op == TexOp::Sample && self.offsets == Offsets::None;
        self.feature = match (rest, self.level) {
            _ if matches!(dim, Dim::Multisample | Dim::External) || dim == Dim::Cube && arrayed => return None,
            ("ARB", Level::Grad) if is_plain && !arrayed => only_with(&[ARB_shader_texture_lod]),
            ("EXT", Level::Implicit) if is_plain && shadow => only_with(&[EXT_shadow_samplers]),
            ("EXT", Level::Lod | Level::Grad) if is_plain && !shadow => only_with(&[EXT_shader_texture_lod]),
            ("", _) if !is_plain || self.level == Level::Grad || shadow && dim == Dim::Cube => GPU_SHADER4,
            ("", _) if arrayed => only_with(&[EXT_texture_array, EXT_gpu_shader4]),
            ("", _) if dim == Dim::D3 => since(110, NEVER, &[OES_texture_3D]),
            ("", _) if shadow || matches!(dim, Dim::D1 | Dim::Rect) => DESKTOP,
            ("", _) => ALWAYS,
            _ => return None,
        };
        self.is_vertex_lod = rest.is_empty() && self.level == Level::Lod;
        Some(self)
    }

    pub fn obstacle(&self, language: &Language) -> Option<Obstacle> {
        let is_old = self.fixed.is_some_and(|fixed| fixed.dim != Dim::Rect) && self.op == TexOp::Sample;
        if is_old && language.lacks_deprecated() {
            return Some(Obstacle::Removed);
        }
        let anywhere = !self.is_vertex_lod || language.stage == Stage::Vertex;
        let stage = (self.op == TexOp::QueryLod && language.stage != Stage::Fragment).then_some(Obstacle::Stage);
        lacking(
            language,
            &[
                self.feature,
                if anywhere { ALWAYS } else { since(130, 300, &[ARB_shader_texture_lod, EXT_gpu_shader4]) },
            ],
        )
        .or(stage)
    }

    /// What using this on a texture needs besides the name itself, if that is possible at all.
    fn needs(&self, Texture { dim, arrayed, shadow, texel }: Texture) -> Option<Feature> {
        let has_levels = !matches!(dim, Dim::Rect | Dim::Buffer | Dim::Multisample);
        let is_filtered = !matches!(dim, Dim::Buffer | Dim::Multisample);
        let shape = if dim == Dim::External { Dim::D2 } else { dim };
        let fits_name = self.fixed.is_none_or(|it| (it.dim, it.arrayed, it.shadow) == (shape, arrayed, shadow));
        let takes_offset = self.offsets == Offsets::None || is_filtered && !matches!(dim, Dim::Cube | Dim::External);
        let is_large_shadow = shadow && (dim == Dim::Cube || dim == Dim::D2 && arrayed);
        match self.op {
            _ if !fits_name || !takes_offset => None,
            _ if dim == Dim::ExternalYuv => {
                let is_plain = self.fixed.is_none() && self.offsets == Offsets::None && self.level == Level::Implicit;
                (is_plain && matches!(self.op, TexOp::Sample | TexOp::Size | TexOp::Fetch)).then_some(ALWAYS)
            }
            _ if self.fixed.is_some() && texel != Scalar::Float && self.op == TexOp::Gather => None,
            TexOp::Size => Some(ALWAYS),
            TexOp::Levels | TexOp::QueryLod => has_levels.then_some(ALWAYS),
            TexOp::Samples => (dim == Dim::Multisample).then_some(ALWAYS),
            TexOp::Fetch => (!shadow && dim != Dim::Cube).then_some(ALWAYS),
            TexOp::Gather => matches!(dim, Dim::D2 | Dim::Cube | Dim::Rect).then_some(if shadow || dim == Dim::Rect {
                FULL_GATHER
            } else {
                ALWAYS
            }),
            _ if !is_filtered || self.projects && (arrayed || dim == Dim::Cube) => None,
            _ if dim == Dim::External && self.level != Level::Implicit => None,
            _ if self.level == Level::Lod && !has_levels
                || self.level == Level::Grad && shadow && arrayed && dim == Dim::Cube =>
            {
                None
            }
            _ if self.level == Level::Lod && is_large_shadow => Some(SHADOW_LOD),
            _ if self.fixed.is_some() && texel != Scalar::Float => Some(GPU_SHADER4),
            _ if self.level == Level::Implicit && self.offsets == Offsets::One && is_large_shadow => {
                Some(since(110, NEVER, &[EXT_texture_shadow_lod]))
            }
            _ => Some(ALWAYS),
        }
    }

    fn result(&self, texture: Texture, language: &Language) -> Type {
        match self.op {
            TexOp::Size => Type::vector(Scalar::Int, texture.size_lanes()),
            TexOp::Levels | TexOp::Samples => Type::INT,
            TexOp::QueryLod => Type::vector(Scalar::Float, 2),
            TexOp::Sample if texture.shadow && (self.fixed.is_none() || language.version.es) => Type::FLOAT,
            _ => Type::vector(texture.texel, 4),
        }
    }

    pub(super) fn candidates(self, arguments: &[Type], language: &Language, types: &mut Types, found: &mut Candidates) {
        let Some((texture, needed)) =
            arguments.first().and_then(|ty| ty.as_sampler()).and_then(|it| Some((it, self.needs(it)?)))
        else {
            return;
        };
        let obstacle = self.obstacle(language).or(lacking(language, &[needed]));
        // A projective coordinate has its divisor either next or in the fourth lane.
        let short = texture.coordinate_lanes() + 1;
        for projected in [short, 4].into_iter().skip(usize::from(!self.projects || texture.shadow || short == 4)) {
            let formals = self.formals(texture, projected, language, types);
            let candidate = Candidate {
                formals,
                result: self.result(texture, language),
                obstacle,
                folds: false,
                emit: Emit::Texture(self),
            };
            if let Some((last, hindrance)) =
                self.optional_last(texture, language).filter(|_| arguments.len() != candidate.formals.len())
            {
                let formals = candidate.formals.iter().copied().chain([last]).collect();
                found.push(Candidate { formals, obstacle: obstacle.or(hindrance), ..candidate.clone() });
            }
            found.push(candidate);
        }
    }

    fn formals(
        &self,
        texture: Texture,
        projected: u8,
        language: &Language,
        types: &mut Types,
    ) -> SmallVec<[Formal; 6]> {
        let source =
            |source, scalar, lanes| Formal { ty: Type::vector(scalar, lanes), passing: Passing::Value, source };
        let (lanes, plane) = (texture.coordinate_lanes(), texture.dim.lanes());
        let mut formals = smallvec![Formal {
            source: TexSources::SAMPLER,
            ..Formal::new(Type::sampler(texture), Passing::Opaque(Access::all()))
        }];
        let has_levels = !matches!(texture.dim, Dim::Rect | Dim::Buffer | Dim::Multisample);
        let compares_in_coordinate = texture.shadow && self.op == TexOp::Sample && lanes < 4;
        let mut push = |present: bool, formal| formals.extend(present.then_some(formal));
        match self.op {
            TexOp::Size | TexOp::Levels | TexOp::Samples => {}
            TexOp::QueryLod => push(true, source(TexSources::COORDINATE, Scalar::Float, plane)),
            TexOp::Fetch => push(true, source(TexSources::COORDINATE, Scalar::Int, lanes)),
            _ => {
                let lanes = if self.projects {
                    projected
                } else if compares_in_coordinate {
                    lanes.max(2) + 1
                } else {
                    lanes
                };
                push(true, source(TexSources::COORDINATE, Scalar::Float, lanes));
                push(texture.shadow && !compares_in_coordinate, source(TexSources::COMPARATOR, Scalar::Float, 1));
            }
        }
        push(matches!(self.op, TexOp::Size | TexOp::Fetch) && has_levels, source(TexSources::LOD, Scalar::Int, 1));
        push(self.op == TexOp::Fetch && texture.dim == Dim::Multisample, source(TexSources::SAMPLE, Scalar::Int, 1));
        push(self.level == Level::Lod, source(TexSources::LOD, Scalar::Float, 1));
        push(self.level == Level::Grad, source(TexSources::DDX, Scalar::Float, plane));
        push(self.level == Level::Grad, source(TexSources::DDY, Scalar::Float, plane));
        let offset = source(TexSources::OFFSET, Scalar::Int, plane);
        match self.offsets {
            Offsets::None => {}
            Offsets::One if self.op == TexOp::Gather && language.has(GPU_SHADER5) => push(true, offset),
            Offsets::One => push(true, Formal { passing: Passing::Constant, ..offset }),
            Offsets::Four => {
                push(true, Formal { ty: types.array(offset.ty, Some(4)), passing: Passing::Constant, ..offset })
            }
        }
        formals
    }

    /// The bias or component that may follow the other arguments.
    fn optional_last(&self, texture: Texture, language: &Language) -> Option<(Formal, Option<Obstacle>)> {
        match self.op {
            TexOp::Gather if !texture.shadow && self.fixed.is_none() => {
                Some((Formal::new(Type::INT, Passing::Constant), lacking(language, &[FULL_GATHER])))
            }
            TexOp::Sample if self.level == Level::Implicit && texture.dim != Dim::Rect => {
                let is_layered_shadow =
                    texture.shadow && texture.arrayed && texture.dim != Dim::D1 && self.fixed.is_none();
                let stage = (language.stage != Stage::Fragment).then_some(Obstacle::Stage);
                let bias = Formal { source: TexSources::BIAS, ..Formal::new(Type::FLOAT, Passing::Value) };
                Some((bias, stage.or(lacking(language, &[if is_layered_shadow { SHADOW_LOD } else { ALWAYS }]))))
            }
            _ => None,
        }
    }

    pub(super) fn emit(self, call: &mut Call<'_>) -> Value {
        let texture = call.candidate.formals[0].ty.as_sampler().expect("a sampler comes first");
        let mut sources: SmallVec<[(TexSources, Value); 8]> = SmallVec::new();
        let (mut component, mut offsets) = (0, None);
        for (formal, &columns) in call.candidate.formals.iter().zip(call.arguments) {
            match formal.source {
                TexSources::COORDINATE if self.op == TexOp::Sample => {
                    let (code, whole, lanes) = (&mut *call.code, columns[0], texture.coordinate_lanes());
                    sources.push((TexSources::COORDINATE, code.truncate(whole, lanes)));
                    sources.extend(
                        self.projects.then(|| (TexSources::PROJECTOR, code.lane(whole, code.ty(whole).lanes - 1))),
                    );
                    sources.extend(
                        (texture.shadow && lanes < 4).then(|| (TexSources::COMPARATOR, code.lane(whole, lanes.max(2)))),
                    );
                }
                TexSources::OFFSET if self.offsets == Offsets::Four => offsets = Some(columns),
                source if source.is_empty() => {
                    component = call.code.constant_index(columns[0]).map_or(0, |index| index as u8 & 3)
                }
                source => sources.push((source, columns[0])),
            }
        }
        let ty = call.candidate.result.value_type().unwrap_or(ValueType::FLOAT);
        let emit = |code: &mut Function, offset: Option<Value>| {
            let mut sources = sources.clone();
            sources.extend(offset.map(|offset| (TexSources::OFFSET, offset)));
            sources.sort_unstable_by_key(|(source, _)| source.bits());
            let tex = Tex {
                op: self.op,
                texture,
                sources: sources.iter().map(|&(source, _)| source).collect(),
                component,
                base: 0,
            };
            code.emit(Op::Tex(tex), ty, &sources.iter().map(|&(_, value)| value).collect::<SmallVec<[Value; 8]>>())
        };
        let Some(offsets) = offsets else { return emit(call.code, None) };
        // Each offset selects the texel that a gather returns last.
        call.code.vector_from(4, |code, lane| {
            let texels = emit(code, Some(offsets[usize::from(lane)]));
            code.lane(texels, 3)
        })
    }
}
