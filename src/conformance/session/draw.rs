//! The commands that draw and dispatch.

use std::sync::Arc;

use ash::vk::{PolygonMode, PrimitiveTopology as Topology};
use glslink::Stage;
use glslink::nir::lower::{Comparison, DrawPixels};
use glslink::nir::{Builtin, Primitive, Slot};
use glslink::spirv::Module;
use glslink::st::{self, PointSize, Variant, Variants};
use glslink::target::Api;

use super::primitives::Assembly;
use super::vertices::Attributes;
use super::{Session, unknown_command};
use crate::conformance::format::Format;
use crate::conformance::vulkan::{Draw, Job, Raster, Work};
use crate::conformance::words::{count, counts, floats};
use crate::conformance::{Run, Stop};

const MAX_VERTICES: u32 = 1 << 22;

/// One call that draws, with the state that may differ from the session's.
pub(super) struct DrawCall<'a> {
    mode: &'a str,
    first: u32,
    count: u32,
    instances: u32,
    pub attributes: Attributes,
    pub raster: Raster,
    /// The binding point and the buffer of each that transform feedback writes.
    pub feedback: Vec<(u32, usize)>,
    /// The pixel transfer operations, if it stands for `glDrawPixels`.
    pub pixels: Option<DrawPixels>,
}

impl From<st::Error> for Stop {
    fn from(error: st::Error) -> Self {
        Self::Fail(error.to_string())
    }
}

pub(super) fn corners([x, y, width, height]: [f32; 4]) -> [[f32; 4]; 4] {
    [[x, y], [x + width, y], [x, y + height], [x + width, y + height]].map(|[x, y]| [x, y, 0.0, 1.0])
}

impl Session<'_> {
    pub(super) fn draw(&mut self, words: &[&str]) -> Run {
        let start = words.iter().position(|word| !word.bytes().all(|byte| byte.is_ascii_lowercase())).unwrap_or(0);
        match words.split_at(start) {
            (["arrays"], [mode, range @ ..]) => self.draw_arrays(self.draw_call(mode, counts(range)?)),
            (["arrays", "instanced"], &[mode, first, number, instances]) => {
                let call = self.draw_call(mode, counts(&[first, number])?);
                self.draw_arrays(DrawCall { instances: count(instances)?, ..call })
            }
            (["rect", flags @ ..], numbers) => self.draw_rect(flags, numbers, 1),
            (["instanced", "rect", flags @ ..], [instances, numbers @ ..]) => {
                self.draw_rect(flags, numbers, count(instances)?)
            }
            (["pixels"], [unit, position @ ..]) => self.draw_pixels(unit, position),
            _ => Err(unknown_command()),
        }
    }

    /// A call that draws one instance of some of the vertex data, in the current state.
    pub(super) fn draw_call<'a>(&self, mode: &'a str, [first, count]: [u32; 2]) -> DrawCall<'a> {
        let attributes = self.arrays.clone();
        DrawCall {
            mode,
            first,
            count,
            instances: 1,
            attributes,
            raster: self.raster,
            feedback: Vec::new(),
            pixels: None,
        }
    }

    /// A rectangle of pixels in clip coordinates.
    pub(super) fn window_to_clip(&self, [x, y, width, height]: [f32; 4]) -> [f32; 4] {
        let [across, up] = self.viewport().map(|side| side as f32);
        [2.0 * (x / across) - 1.0, 2.0 * (y / up) - 1.0, 2.0 * (width / across), 2.0 * (height / up)]
    }

    fn draw_rect(&mut self, flags: &[&str], numbers: &[&str], instances: u32) -> Run {
        let mut rect = floats(numbers)?;
        let mut call = DrawCall { instances, ..self.draw_call("GL_TRIANGLE_STRIP", [0, 4]) };
        for &flag in flags {
            match flag {
                "ortho" => rect = self.window_to_clip(rect),
                "patch" => {
                    call.mode = "GL_PATCHES";
                    call.raster.patch_vertices = 4;
                }
                "tex" => {
                    let coordinates = corners(floats(&numbers[4..])?);
                    call.attributes.set(Slot::Builtin(Builtin::MultiTexCoord0, 0), &coordinates);
                    call.attributes.set(Slot::Generic(1), &coordinates);
                }
                _ => return Err(unknown_command()),
            }
        }
        call.attributes.set(Slot::Generic(0), &corners(rect));
        self.draw_arrays(call)
    }

    pub(super) fn draw_arrays(&mut self, call: DrawCall<'_>) -> Run {
        let DrawCall { first, count, instances, .. } = call;
        if first.saturating_add(count) > MAX_VERTICES {
            return Err(Stop::Skip(format!("the runner draws at most {MAX_VERTICES} vertices")));
        }
        let assembly = Assembly::of(call.mode, first..first + count)?;
        let tessellates = call.pixels.is_none() && self.gl.stage_executable(Stage::TessEvaluation).is_some();
        if (assembly.topology == Topology::PATCH_LIST) != tessellates {
            return Err(Stop::Fail("patches are drawn exactly when there is an evaluation shader".into()));
        }
        let raster = self.raster_for(call.raster, &assembly)?;
        self.key.triangulated = assembly.triangulated;
        self.key.draw_pixels = call.pixels;
        self.update_draw_key(raster);
        let variant = self.variant(false)?;

        let (_, vertex_module) = &variant.stages()[0];
        let mut vertices = Vec::new();
        for vertex in 0..(first + count) as usize {
            for input in &vertex_module.map.inputs {
                call.attributes.append(&self.current, input, vertex, &mut vertices)?;
            }
        }
        let depth = if self.depth_test { self.depth_buffer(self.draw_framebuffer.first)? } else { None };
        let draw = Draw {
            raster,
            viewport: self.viewport(),
            colors: self.draw_framebuffer.colors.clone(),
            frame: self.draw_framebuffer.first,
            depth,
            feedback: call.feedback,
            vertices,
            first,
            count,
            indices: assembly.indices,
            instances,
        };
        self.submit(variant, Work::Draw(draw))
    }

    /// Fits a call's state to its primitives and to the framebuffer.
    fn raster_for(&self, mut raster: Raster, assembly: &Assembly) -> Run<Raster> {
        raster.topology = assembly.topology;
        if assembly.triangulated.is_some() {
            if raster.polygon_mode == PolygonMode::LINE {
                return Err(Stop::Skip("the runner cannot outline quads and polygons".into()));
            }
            // As where `GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION` is false.
            raster.first_provokes = false;
        }
        let target = self.draw_target();
        if target.samples == 1 || !target.format.scalar().is_float() {
            raster.alpha_to_coverage = false;
            raster.alpha_to_one = false;
        }
        Ok(raster)
    }

    /// Sets the parts of the key and of the state values that follow from several of OpenGL's.
    fn update_draw_key(&mut self, raster: Raster) {
        let target = self.draw_target();
        let (height, samples, flipped) = (target.height, target.samples, target.top_row_first);
        self.fixed.set_framebuffer(height, samples, flipped);
        self.key.single_sampled = samples == 1;

        let size = if self.program_point_size { PointSize::Program } else { PointSize::State };
        self.key.point_size = self.draws_points(raster).then_some(size);
        self.key.patch_vertices = raster.patch_vertices as u8;
        self.key.alpha_test = self.alpha_test.comparison(raster.alpha_to_one);
        self.key.clamp_fragment_color = self.needs_fragment_clamp();
    }

    /// Whether the shader must apply `GL_CLAMP_FRAGMENT_COLOR`, which starts as `GL_FIXED_ONLY`.
    fn needs_fragment_clamp(&self) -> bool {
        let formats = || self.draw_framebuffer.images().map(|image| self.memory.images[image].format);
        let clamps = self.gl.target().api() == Api::Compatibility && formats().all(Format::is_fixed_point);
        // An unsigned buffer clamps by itself, which is enough unless something sees the colour before it does.
        let seen_early = self.key.alpha_test != Comparison::Always || self.key.draw_pixels.is_some();
        let blends = self.key.blend_equation.is_some() && formats().all(Format::is_fixed_point);
        blends || clamps && (seen_early || formats().any(Format::is_signed_fixed_point))
    }

    fn draws_points(&self, raster: Raster) -> bool {
        let layout = |stage| Some(self.gl.stage_executable(stage)?.linked().stage(stage)?.shader.layout);
        let geometry = layout(Stage::Geometry).map(|layout| layout.output == Some(Primitive::Points));
        let generated = geometry.or(layout(Stage::TessEvaluation).map(|layout| layout.point_mode));
        generated.unwrap_or(raster.topology == Topology::POINT_LIST) || raster.polygon_mode == PolygonMode::POINT
    }

    pub(super) fn dispatch(&mut self, groups: [u32; 3], group_size: Option<[u32; 3]>) -> Run {
        let Some(compute) = self.gl.stage_executable(Stage::Compute).and_then(|it| it.linked().stage(Stage::Compute))
        else {
            return Err(Stop::Fail("there is no compute shader".into()));
        };
        if compute.shader.layout.variable_local_size != group_size.is_some() {
            return Err(Stop::Fail("exactly one of the shader and the command must give the size of a group".into()));
        }
        let variant = self.variant(true)?;
        self.submit(variant, Work::Dispatch(groups, group_size))
    }

    /// The variant of the graphics stages, or of the compute stage, for the current state.
    fn variant(&mut self, compute: bool) -> Run<Arc<Variant<Module>>> {
        if let Some(fault) = self.gl.draw_fault().filter(|_| !self.programs.is_empty()) {
            return Err(Stop::Fail(fault));
        }
        self.update_texture_keys();
        let stages = Stage::ALL.iter().filter(|&&stage| (stage == Stage::Compute) == compute);
        let linked = stages.filter_map(|&stage| {
            let program = self.gl.stage_executable(stage)?.linked();
            Some((program, &program.stage(stage)?.shader))
        });
        let variants = match &mut self.variants[usize::from(compute)] {
            Some(variants) => variants,
            empty => {
                let linked: Vec<_> = linked.collect();
                let programs = linked.chunk_by(|(a, _), (b, _)| std::ptr::eq(*a, *b));
                let shaders = programs.map(|stages| stages.iter().map(|&(_, shader)| shader.clone()));
                empty.insert(Variants::of_programs(shaders, self.gpu.get()?.backend)?)
            }
        };
        Ok(variants.get(&self.key)?)
    }

    fn submit(&mut self, variant: Arc<Variant<Module>>, work: Work) -> Run {
        for (_, module) in variant.stages() {
            self.gpu.get()?.check_capabilities(module)?;
        }
        let job = Job { descriptors: self.descriptors(&variant)?, variant, work };
        Ok(self.gpu.get()?.run(&job, &mut self.memory)?)
    }
}
