//! Variants: a pipeline's finalized stages with one [`Key`]'s state built in, compiled once and kept.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Driver, Error, Finalized, Key, Options, PointSize, finalize, generated};
use crate::Stage;
use crate::linker::LinkedProgram;
use crate::nir::lower::{self, Comparison, TexOptions};
use crate::nir::{Builtin, PassResult, Shader, Uses, opt};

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
    built: FxHashMap<Key, Arc<Variant<D::Shader>>>,
}

impl<D: Driver> Variants<D> {
    /// Finalizes linked stages.
    pub fn new(stages: impl IntoIterator<Item = Shader>, driver: D) -> Result<Self, Error> {
        let mut stages = stages.into_iter().map(|shader| finalize(shader, &driver)).collect::<Result<Vec<_>, _>>()?;
        stages.sort_by_key(Finalized::stage);
        Ok(Self { driver, stages, built: FxHashMap::default() })
    }

    /// Finalizes copies of a program's stages.
    pub fn of(program: &LinkedProgram, driver: D) -> Result<Self, Error> {
        Self::new(program.stages.iter().map(|stage| stage.shader.clone()), driver)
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
        let is_compute = stages.iter().all(|stage| stage.stage() == Stage::Compute);
        if key.generate_stages && !is_compute {
            generated::complete(&mut stages, key)?;
        }
        let rasterized = stages.iter().map(Finalized::stage).filter(|&stage| stage < Stage::Fragment).max();
        let mut done: Vec<Finalized> = Vec::with_capacity(stages.len());
        for Finalized { mut ir, declarations, .. } in stages {
            let producer = done.last_mut().filter(|_| ir.stage != Stage::Compute);
            let mut changed = lower_for_driver(&mut ir, key, &options)?;
            if ir.stage == Stage::Fragment {
                changed |= lower_fragment(&mut ir, key, &options)?;
            } else if Some(ir.stage) == rasterized && ir.stage != Stage::TessControl {
                changed |= lower_last_vertex_stage(&mut ir, key, &options)?;
            }
            if let Some(producer) = &producer {
                changed |= read_only_written(&mut ir, &producer.ir)?;
            }
            if changed {
                opt::optimize(&mut ir)?;
                lower::gather_info(&mut ir)?;
            }
            options.form.finish(&mut ir)?;
            let mut stage = Finalized::new(ir, declarations);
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

fn lower_for_driver(shader: &mut Shader, key: &Key, options: &Options) -> PassResult {
    let textures = key.textures(shader.stage);
    let tex =
        TexOptions { clamp: textures.clamp, yuv: textures.yuv, depth_modes: Some(textures.depth_modes), ..options.tex };
    // First, so that each texture instruction and each colour is known by its own index.
    Ok(when(!options.indirect.is_empty(), || lower::lower_indirect_operands(shader, options.indirect))?
        | when(key.without_indices && shader.stage == Stage::Vertex, || lower::lower_base_vertex(shader))?
        | when(shader.info.uses.contains(Uses::TEXTURES), || lower::lower_tex(shader, &tex))?)
}

fn lower_last_vertex_stage(shader: &mut Shader, key: &Key, options: &Options) -> PassResult {
    let rewrites_builtins = key.clip_planes.is_some() || key.point_size.is_some() || options.depth_zero_to_one;
    // Clip planes see the position in OpenGL's own depth range.
    Ok(when(rewrites_builtins, || lower::lower_captured_builtins(shader))?
        | when(key.clamp_vertex_color, || lower::lower_clamp_color_outputs(shader))?
        | key.clip_planes.map_or(Ok(false), |planes| lower::lower_clip_planes(shader, planes))?
        | key.point_size.map_or(Ok(false), |size| lower::lower_point_size(shader, size == PointSize::Program))?
        | when(options.depth_zero_to_one, || lower::lower_clip_halfz(shader))?)
}

fn lower_fragment(shader: &mut Shader, key: &Key, options: &Options) -> PassResult {
    let Shader { layout, info, .. } = &shader;
    let converts_y = key.flip
        || layout.origin_upper_left
        || layout.pixel_center_integer
        || info.system_values.contains(&Builtin::PointCoord);
    let per_sample = key.sample_shading || info.uses.contains(Uses::SAMPLE_SHADING);
    Ok(when(converts_y, || lower::lower_wpos_ytransform(shader))?
        | when(options.integer_pixel_centers, || lower::lower_wpos_center(shader, per_sample))?
        | key.draw_pixels.map_or(Ok(false), |pixels| lower::lower_drawpixels(shader, pixels))?
        | when(key.two_sided_color, || lower::lower_two_sided_color(shader))?
        | when(key.flat_shading, || lower::lower_flatshade(shader))?
        | when(key.sample_shading, || lower::lower_sample_shading(shader))?
        | when(key.clamp_fragment_color, || lower::lower_clamp_color_outputs(shader))?
        | when(key.alpha_test != Comparison::Always, || lower::lower_alpha_test(shader, key.alpha_test))?
        | when(key.draw_buffers > 1, || lower::lower_fragcolor(shader, key.draw_buffers))?)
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
