//! SPIR-V for the programs in use. The comments on what is public go into `include/glslink.h`.
#![expect(unsafe_code, reason = "C calls these by name, with raw pointers")]

use std::ffi::{CString, c_char};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::current::Handle;
use super::enums::stage;
use super::exports::on;
use super::pointers::Out;
use crate::Stage;
use crate::linker::LinkedProgram;
use crate::nir::lower::{Comparison, DepthMode, DrawPixels};
use crate::spirv::Backend;
use crate::st::GlError::{InvalidEnum, InvalidOperation, OutOfMemory};
use crate::st::{GlResult, Key, LowerIo, PointSize, Variants};

/// The state of the textures that one stage's first 32 samplers read, with a bit for each sampler.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TextureState {
    /// For s, t and r, those that wrap by GL_CLAMP.
    pub clamp: [u32; 3],
    /// Those that hold YUV.
    pub yuv: u32,
    /// Those whose GL_DEPTH_TEXTURE_MODE is GL_INTENSITY. The default is GL_LUMINANCE.
    pub depth_intensity: u32,
    /// Those for which it is GL_ALPHA.
    pub depth_alpha: u32,
    /// Those for which it is GL_RED.
    pub depth_red: u32,
}

/// The OpenGL state that picks a variant. Zero it, and set `size` and what you need.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct StateKey {
    /// sizeof(glslink_key), so that a later release can add fields at the end.
    pub size: u32,
    /// Any of the GLSLINK_KEY_ bits.
    pub flags: u32,
    /// The alpha test's function, such as GL_GREATER; 0 for no test.
    pub alpha_test: u32,
    /// With GLSLINK_KEY_CLIP_PLANES, a bit for each enabled plane.
    pub clip_planes: u32,
    /// How many draw buffers gl_FragColor reaches, if more than one.
    pub draw_buffers: u32,
    /// GL_PATCH_VERTICES, for a generated control stage.
    pub patch_vertices: u32,
    /// For the vertex, control, evaluation, geometry, fragment and compute stages.
    pub textures: [TextureState; 6],
}

/// GL_CLAMP_VERTEX_COLOR
pub const GLSLINK_KEY_CLAMP_VERTEX_COLOR: u32 = 1;
/// GL_CLAMP_FRAGMENT_COLOR
pub const GLSLINK_KEY_CLAMP_FRAGMENT_COLOR: u32 = 1 << 1;
/// GL_VERTEX_PROGRAM_TWO_SIDE
pub const GLSLINK_KEY_TWO_SIDED_COLOR: u32 = 1 << 2;
/// glShadeModel(GL_FLAT)
pub const GLSLINK_KEY_FLAT_SHADING: u32 = 1 << 3;
/// The shader computes the distances to the planes in `clip_planes`.
pub const GLSLINK_KEY_CLIP_PLANES: u32 = 1 << 4;
/// The shader writes glPointSize's value.
pub const GLSLINK_KEY_STATE_POINT_SIZE: u32 = 1 << 5;
/// The shader writes its own point size, or else glPointSize's.
pub const GLSLINK_KEY_PROGRAM_POINT_SIZE: u32 = 1 << 6;
/// The framebuffer may hold its top row first.
pub const GLSLINK_KEY_FLIP: u32 = 1 << 7;
/// GL_SAMPLE_SHADING
pub const GLSLINK_KEY_SAMPLE_SHADING: u32 = 1 << 8;
/// The fragment shader serves glDrawPixels.
pub const GLSLINK_KEY_DRAW_PIXELS: u32 = 1 << 9;
/// It applies the pixel scale and bias.
pub const GLSLINK_KEY_PIXEL_SCALE_AND_BIAS: u32 = 1 << 10;
/// It applies the pixel maps.
pub const GLSLINK_KEY_PIXEL_MAPS: u32 = 1 << 11;
/// The stages that a draw needs and the programs lack are generated.
pub const GLSLINK_KEY_GENERATE_STAGES: u32 = 1 << 12;

/// One stage of a variant. It stays valid until one of the programs that were in use is linked again or deleted.
#[repr(C)]
pub struct Module {
    /// The SPIR-V; NULL if the variant has no such stage.
    pub words: *const u32,
    /// The number of words.
    pub word_count: usize,
    /// Where each resource went, and the state values that the stage needs, as JSON.
    pub binding_map: *const c_char,
}

/// The variants of one combination of programs.
pub(super) struct Pipeline {
    programs: Vec<(Stage, Weak<LinkedProgram>)>,
    variants: Variants<Backend>,
    maps: FxHashMap<(Key, Stage), CString>,
}

impl StateKey {
    fn to_key(self) -> GlResult<Key> {
        use Comparison::*;
        let has = |flag| self.flags & flag != 0;
        let mut key = Key::default();
        if self.alpha_test != 0 {
            let functions = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
            key.alpha_test = *functions.get(self.alpha_test.wrapping_sub(0x0200) as usize).ok_or(InvalidEnum)?;
        }
        key.clamp_vertex_color = has(GLSLINK_KEY_CLAMP_VERTEX_COLOR);
        key.clamp_fragment_color = has(GLSLINK_KEY_CLAMP_FRAGMENT_COLOR);
        key.two_sided_color = has(GLSLINK_KEY_TWO_SIDED_COLOR);
        key.flat_shading = has(GLSLINK_KEY_FLAT_SHADING);
        key.clip_planes = has(GLSLINK_KEY_CLIP_PLANES).then_some(self.clip_planes as u8);
        let state_size = has(GLSLINK_KEY_STATE_POINT_SIZE).then_some(PointSize::State);
        key.point_size = has(GLSLINK_KEY_PROGRAM_POINT_SIZE).then_some(PointSize::Program).or(state_size);
        (key.flip, key.sample_shading) = (has(GLSLINK_KEY_FLIP), has(GLSLINK_KEY_SAMPLE_SHADING));
        let pixels =
            DrawPixels { scale_and_bias: has(GLSLINK_KEY_PIXEL_SCALE_AND_BIAS), maps: has(GLSLINK_KEY_PIXEL_MAPS) };
        key.draw_pixels = has(GLSLINK_KEY_DRAW_PIXELS).then_some(pixels);
        key.generate_stages = has(GLSLINK_KEY_GENERATE_STAGES);
        (key.draw_buffers, key.patch_vertices) = (self.draw_buffers as u8, self.patch_vertices as u8);
        for (&stage, state) in Stage::ALL.iter().zip(self.textures) {
            let modes = [
                (state.depth_intensity, DepthMode::Intensity),
                (state.depth_alpha, DepthMode::Alpha),
                (state.depth_red, DepthMode::Red),
            ];
            let mode = |sampler: usize| modes.iter().find(|(bits, _)| bits >> sampler & 1 != 0).map(|&(_, mode)| mode);
            let textures = key.textures_mut(stage);
            (textures.clamp, textures.yuv) = (state.clamp, state.yuv);
            textures.depth_modes = std::array::from_fn(|sampler| mode(sampler).unwrap_or_default());
        }
        Ok(key)
    }
}

impl Handle {
    /// The pipeline of the graphics stages in use, or of the compute stage.
    fn pipeline(&mut self, compute: bool) -> GlResult<&mut Pipeline> {
        let stages = Stage::ALL.iter().copied().filter(|&stage| (stage == Stage::Compute) == compute);
        let in_use: Vec<_> =
            stages.filter_map(|stage| Some((stage, self.context.stage_executable(stage)?.linked()))).collect();
        self.pipelines.retain(|pipeline| pipeline.programs.iter().all(|(_, program)| program.strong_count() > 0));
        let addresses = || in_use.iter().map(|&(stage, program)| (stage, Arc::as_ptr(program)));
        let is_same =
            |pipeline: &Pipeline| pipeline.programs.iter().map(|(stage, it)| (*stage, it.as_ptr())).eq(addresses());
        let position = self.pipelines.iter().position(is_same).unwrap_or(self.pipelines.len());
        if position == self.pipelines.len() {
            let shaders = in_use.iter().filter_map(|(stage, program)| Some(program.stage(*stage)?.shader.clone()));
            let variants = Variants::new(shaders, Backend::new(LowerIo::Finalize)).map_err(|_| InvalidOperation)?;
            let programs = in_use.iter().map(|&(stage, program)| (stage, Arc::downgrade(program))).collect();
            self.pipelines.push(Pipeline { programs, variants, maps: FxHashMap::default() });
        }
        Ok(&mut self.pipelines[position])
    }

    fn module(&mut self, key: Key, stage: Stage) -> GlResult<Module> {
        let pipeline = self.pipeline(stage == Stage::Compute)?;
        // The pipeline keeps the variant, and with it the words.
        let variant = pipeline.variants.get(&key).map_err(|_| InvalidOperation)?;
        let Some((_, module)) = variant.stages().iter().find(|(finalized, _)| finalized.stage() == stage) else {
            return Ok(Module { words: std::ptr::null(), word_count: 0, binding_map: std::ptr::null() });
        };
        let map = match pipeline.maps.entry((key, stage)) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(fresh) => fresh.insert(
                serde_json::to_vec(&module.map).ok().and_then(|json| CString::new(json).ok()).ok_or(OutOfMemory)?,
            ),
        };
        Ok(Module { words: module.words.as_ptr(), word_count: module.words.len(), binding_map: map.as_ptr() })
    }
}

/// Fetches one stage, such as GL_VERTEX_SHADER, of the variant of the programs in use. A variant is built once and
/// kept. A NULL key is the one that changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_module(
    context: *mut Handle,
    key: *const StateKey,
    shader_type: u32,
    module: *mut Module,
) -> bool {
    let mut known = StateKey::default();
    if !key.is_null() {
        // SAFETY: the key starts with its size and has that many bytes, and any bytes are a valid `StateKey`.
        unsafe {
            let size = (key.cast::<u32>().read() as usize).min(size_of::<StateKey>());
            key.cast::<u8>().copy_to_nonoverlapping((&raw mut known).cast(), size);
        }
    }
    // SAFETY: the header's rules for outputs and contexts.
    unsafe {
        let module = Out::new(module);
        on(context, |handle| handle.module(known.to_key()?, stage(shader_type)?).map(|found| module.write(found)))
            .is_some()
    }
}
