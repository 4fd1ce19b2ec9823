//! Variants: a pipeline's finalized stages with one [`Key`]'s state built in, compiled once and kept.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::finalize::finalize_programs;
use super::{Driver, Error, Finalized, Key, Options, PointSize, SharedResources, TextureKey, Triangulated, generated};
use crate::Stage;
use crate::linker::LinkedProgram;
use crate::nir::lower::{self, Comparison, Indirect, TexOptions};
use crate::nir::{Builtin, Mode, PassResult, Shader, Uses, Xfb, opt};

/// A pipeline that is compiled for one key.
#[derive(Debug)]
pub struct Variant<S> {
    stages: Vec<(Finalized, S)>,
}

impl<S> Variant<S> {
    /// Each stage with the driver's shader, in pipeline order. Its IR lists the state values that it needs.
    pub fn stages(&self) -> &[(Finalized, S)] {
        &self.stages
    }
}

/// The finalized stages of a program, or of a pipeline of separable programs, and the variants built so far.
pub struct Variants<D: Driver> {
    driver: D,
    stages: Vec<Finalized>,
    shared: Option<Arc<SharedResources>>,
    built: FxHashMap<Key, Arc<Variant<D::Shader>>>,
}

impl<D: Driver> Variants<D> {
    /// Finalizes linked stages, which may each come from another program.
    pub fn new(stages: impl IntoIterator<Item = Shader>, driver: D) -> Result<Self, Error> {
        Self::of_programs(stages.into_iter().map(|stage| [stage]), driver)
    }

    /// Finalizes the stages that each program gives to a pipeline. Those of one program can share their resources.
    pub fn of_programs(
        programs: impl IntoIterator<Item = impl IntoIterator<Item = Shader>>,
        driver: D,
    ) -> Result<Self, Error> {
        let (mut stages, shared) = finalize_programs(programs, &driver)?;
        stages.sort_by_key(Finalized::stage);
        Ok(Self { driver, stages, shared, built: FxHashMap::default() })
    }

    /// Finalizes copies of a program's stages.
    pub fn of(program: &LinkedProgram, driver: D) -> Result<Self, Error> {
        Self::of_programs([program.stages.iter().map(|stage| stage.shader.clone())], driver)
    }

    /// The stages that every variant starts from, in pipeline order.
    pub fn stages(&self) -> &[Finalized] {
        &self.stages
    }

    /// The variant for a key, which is built on first use.
    pub fn get(&mut self, key: &Key) -> Result<Arc<Variant<D::Shader>>, Error> {
        if let Some(variant) = self.built.get(key) {
            return Ok(variant.clone());
        }
        let variant = Arc::new(self.build(key)?);
        self.built.insert(key.clone(), variant.clone());
        Ok(variant)
    }

    fn build(&self, key: &Key) -> Result<Variant<D::Shader>, Error> {
        let options = self.driver.options();
        let mut stages = self.stages.clone();
        let is_compute = stages.first().is_some_and(|stage| stage.stage() == Stage::Compute);
        if key.generate_stages && !is_compute {
            let state = self.shared.as_ref().map_or(&[][..], |shared| &shared.state);
            generated::complete(&mut stages, key, state)?;
        }
        let rasterized = stages.iter().map(Finalized::stage).filter(|&stage| stage < Stage::Fragment).max();
        let mut done: Vec<Finalized> = Vec::with_capacity(stages.len());
        for Finalized { mut ir, declarations, .. } in stages {
            let producer = done.last_mut().filter(|_| ir.stage != Stage::Compute);
            let mut changed = lower_for_driver(&mut ir, key, &options)?;
            if ir.stage == Stage::Fragment {
                changed |= lower_fragment(&mut ir, key, &options)?;
                // After any other stage, the primitives are that stage's own.
                if rasterized.is_none_or(|stage| stage == Stage::Vertex) {
                    changed |= lower_primitive_id(&mut ir, key)?;
                }
            } else if Some(ir.stage) == rasterized && ir.stage != Stage::TessControl {
                changed |= lower_last_vertex_stage(&mut ir, key, &options)?;
            } else {
                // A separable program may capture, but in this pipeline a later stage does.
                ir.xfb = Xfb::default();
            }
            if let Some(producer) = &producer {
                changed |= read_only_written(&mut ir, &producer.ir)?;
            }
            if changed {
                opt::optimize(&mut ir)?;
                lower::gather_info(&mut ir)?;
            }
            options.form.finish(&mut ir)?;
            let mut stage = Finalized { shared: self.shared.clone(), ..Finalized::new(ir, declarations) };
            if let Some(producer) = producer {
                producer.outputs.connect(&mut stage.inputs, options.locations);
            }
            done.push(stage);
        }
        let compile = |stage| self.driver.create_shader(&stage).map(|shader| (stage, shader));
        Ok(Variant { stages: done.into_iter().map(compile).collect::<Result<_, _>>()? })
    }
}

fn when(wanted: bool, pass: impl FnOnce() -> PassResult) -> PassResult {
    if wanted { pass() } else { Ok(false) }
}

pub(crate) fn lower_for_driver(shader: &mut Shader, key: &Key, options: &Options) -> PassResult {
    let textures = key.textures(shader.stage);
    let leaves_depth_modes = options.has_depth_modes && textures.depth_modes == TextureKey::default().depth_modes;
    let depth_modes = (!leaves_depth_modes).then_some(textures.depth_modes);
    let tex = TexOptions { clamp: textures.clamp, yuv: textures.yuv, depth_modes, ..options.tex };
    // First, so that each texture instruction, colour and coordinate is known by its own index.
    let mut indirect = options.indirect;
    if has_mixed_sampler_array(shader, textures) {
        indirect |= Indirect::SAMPLERS;
    }
    if key.draw_pixels.is_some() {
        indirect |= Indirect::SLOTS;
    }
    let mut changed = when(!indirect.is_empty(), || lower::lower_indirect_operands(shader, indirect))?;
    changed |= when(key.without_indices && shader.stage == Stage::Vertex, || lower::lower_base_vertex(shader))?;
    changed |= when(shader.info.uses.contains(Uses::TEXTURES), || lower::lower_tex(shader, &tex))?;
    Ok(changed)
}

/// Whether the elements of an array of samplers need different code, so that one instruction cannot serve them all.
fn has_mixed_sampler_array(shader: &Shader, textures: &TextureKey) -> bool {
    shader.variables.of_mode(Mode::Uniform).any(|(_, variable)| {
        let Some(texture) = shader.types.innermost(variable.ty).as_sampler() else { return false };
        let first = variable.placement.sampler;
        let mut elements = first..first.saturating_add(shader.types.elements(variable.ty));
        elements.any(|element| !textures.treats_alike(first, element, texture.shadow))
    })
}

pub(crate) fn lower_last_vertex_stage(shader: &mut Shader, key: &Key, options: &Options) -> PassResult {
    let converts_depth = options.depth_zero_to_one && !key.depth_zero_to_one;
    let rewrites_builtins = key.clip_planes.is_some() || key.point_size.is_some() || converts_depth;
    let mut changed = when(rewrites_builtins, || lower::lower_captured_builtins(shader))?;
    changed |= when(!shader.xfb.outputs.is_empty(), || lower::lower_unwritten_captures(shader))?;
    changed |= when(key.clamp_vertex_color, || lower::lower_clamp_color_outputs(shader))?;
    if let Some(planes) = key.clipping() {
        changed |= lower::lower_clip_planes(shader, planes)?;
    }
    if let Some(size) = key.point_size {
        changed |= lower::lower_point_size(shader, size == PointSize::Program)?;
    }
    // Last, so that clip planes see the position in OpenGL's own depth range.
    changed |= when(converts_depth, || lower::lower_clip_halfz(shader))?;
    Ok(changed)
}

pub(crate) fn lower_fragment(shader: &mut Shader, key: &Key, options: &Options) -> PassResult {
    let Shader { layout, info, .. } = &shader;
    let converts_y = key.flip
        || layout.origin_upper_left
        || layout.pixel_center_integer
        || info.system_values.contains(&Builtin::PointCoord);
    let sample_shading = key.sample_shading && !key.single_sampled;
    let per_sample = sample_shading || info.uses.contains(Uses::SAMPLE_SHADING);

    let mut changed = when(converts_y, || lower::lower_wpos_ytransform(shader))?;
    changed |= when(options.integer_pixel_centers, || lower::lower_wpos_center(shader, per_sample))?;
    if let Some(pixels) = key.draw_pixels {
        changed |= lower::lower_drawpixels(shader, pixels, key.clamp_fragment_color)?;
    }
    changed |= when(key.two_sided_color, || lower::lower_two_sided_color(shader))?;
    changed |= when(key.flat_shading, || lower::lower_flatshade(shader))?;
    changed |= when(sample_shading, || lower::lower_sample_shading(shader))?;
    changed |= when(key.single_sampled, || lower::lower_single_sampled(shader))?;
    changed |= when(key.clamp_fragment_color, || lower::lower_clamp_color_outputs(shader))?;
    changed |= when(key.alpha_test != Comparison::Always, || lower::lower_alpha_test(shader, key.alpha_test))?;
    if let Some(equation) = key.blend_equation {
        changed |= lower::lower_blend_equation(shader, equation)?;
    }
    changed |= when(key.draw_buffers > 1, || lower::lower_fragcolor(shader, key.draw_buffers))?;
    Ok(changed)
}

pub(crate) fn lower_primitive_id(shader: &mut Shader, key: &Key) -> PassResult {
    match key.triangulated {
        Some(Triangulated::Quads) => lower::lower_quad_primitive_id(shader),
        Some(Triangulated::Polygon) => lower::lower_polygon_primitive_id(shader),
        None => Ok(false),
    }
}

/// Leaves a consumer no input that its producer lacks, which hardware need not tolerate.
fn read_only_written(consumer: &mut Shader, producer: &Shader) -> PassResult {
    let changed = lower::lower_unwritten_inputs(consumer, &producer.info.outputs)?;
    let (read, written) = (&mut consumer.info.input_distances, producer.info.output_distances);
    // The arrays must have one size on both sides, and a consumer may declare fewer elements.
    if read.cull == 0 && read.clip <= written.clip {
        *read = written;
    }
    Ok(changed)
}
