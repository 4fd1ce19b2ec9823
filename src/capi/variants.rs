//! SPIR-V for the programs in use. The comments on what is public go into `include/glslink.h`.
#![expect(unsafe_code, reason = "C calls these by name, with raw pointers")]

use std::ffi::c_char;

use super::current::Handle;
use super::enums::stage;
use super::exports::on;
use super::pointers::Out;
use crate::Stage;
use crate::nir::lower::{Comparison, DepthMode, DrawPixels};
use crate::st::GlError::{InvalidEnum, InvalidValue};
use crate::st::{GlResult, Key, PointSize, Triangulated};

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
/// Multisampling is off: the shader drops gl_SampleMask, and interpolates at the centre for any sample.
pub const GLSLINK_KEY_SINGLE_SAMPLED: u32 = 1 << 13;
/// The triangles are the halves of quads, and gl_PrimitiveID counts the quads.
pub const GLSLINK_KEY_TRIANGULATED_QUADS: u32 = 1 << 14;
/// The triangles are the parts of one polygon, so gl_PrimitiveID is 0. With the bit above it is GL_INVALID_VALUE.
pub const GLSLINK_KEY_TRIANGULATED_POLYGON: u32 = 1 << 15;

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

/// The comparison of an enumerant from `GL_NEVER` to `GL_ALWAYS`.
fn comparison(enumerant: u32) -> GlResult<Comparison> {
    Ok(match enumerant {
        0x0200 => Comparison::Never,
        0x0201 => Comparison::Less,
        0x0202 => Comparison::Equal,
        0x0203 => Comparison::LessEqual,
        0x0204 => Comparison::Greater,
        0x0205 => Comparison::NotEqual,
        0x0206 => Comparison::GreaterEqual,
        0x0207 => Comparison::Always,
        _ => return Err(InvalidEnum),
    })
}

impl TextureState {
    fn depth_mode(&self, sampler: usize) -> DepthMode {
        let is_in = |samplers: u32| samplers & (1 << sampler) != 0;
        if is_in(self.depth_intensity) {
            DepthMode::Intensity
        } else if is_in(self.depth_alpha) {
            DepthMode::Alpha
        } else if is_in(self.depth_red) {
            DepthMode::Red
        } else {
            DepthMode::Luminance
        }
    }
}

impl StateKey {
    fn to_key(self) -> GlResult<Key> {
        let has = |flag| self.flags & flag != 0;
        let mut key = Key::default();
        if self.alpha_test != 0 {
            key.alpha_test = comparison(self.alpha_test)?;
        }
        key.clamp_vertex_color = has(GLSLINK_KEY_CLAMP_VERTEX_COLOR);
        key.clamp_fragment_color = has(GLSLINK_KEY_CLAMP_FRAGMENT_COLOR);
        key.two_sided_color = has(GLSLINK_KEY_TWO_SIDED_COLOR);
        key.flat_shading = has(GLSLINK_KEY_FLAT_SHADING);
        key.clip_planes = has(GLSLINK_KEY_CLIP_PLANES).then_some(self.clip_planes as u8);
        if has(GLSLINK_KEY_PROGRAM_POINT_SIZE) {
            key.point_size = Some(PointSize::Program);
        } else if has(GLSLINK_KEY_STATE_POINT_SIZE) {
            key.point_size = Some(PointSize::State);
        }
        key.flip = has(GLSLINK_KEY_FLIP);
        key.sample_shading = has(GLSLINK_KEY_SAMPLE_SHADING);
        key.single_sampled = has(GLSLINK_KEY_SINGLE_SAMPLED);
        key.triangulated = match (has(GLSLINK_KEY_TRIANGULATED_QUADS), has(GLSLINK_KEY_TRIANGULATED_POLYGON)) {
            (false, false) => None,
            (true, false) => Some(Triangulated::Quads),
            (false, true) => Some(Triangulated::Polygon),
            (true, true) => return Err(InvalidValue),
        };
        if has(GLSLINK_KEY_DRAW_PIXELS) {
            key.draw_pixels = Some(DrawPixels {
                scale_and_bias: has(GLSLINK_KEY_PIXEL_SCALE_AND_BIAS),
                maps: has(GLSLINK_KEY_PIXEL_MAPS),
            });
        }
        key.generate_stages = has(GLSLINK_KEY_GENERATE_STAGES);
        key.draw_buffers = self.draw_buffers as u8;
        key.patch_vertices = self.patch_vertices as u8;
        for (&stage, state) in Stage::ALL.iter().zip(self.textures) {
            let textures = key.textures_mut(stage);
            textures.clamp = state.clamp;
            textures.yuv = state.yuv;
            textures.depth_modes = std::array::from_fn(|sampler| state.depth_mode(sampler));
        }
        Ok(key)
    }
}

/// The pointers lead into the handle's cache, which keeps the stage for as long as its programs live.
fn fetch_module(handle: &mut Handle, key: Key, stage: Stage) -> GlResult<Module> {
    Ok(match handle.variants.fetch(&handle.context, key, stage)? {
        Some(fetched) => Module {
            words: fetched.words().as_ptr(),
            word_count: fetched.words().len(),
            binding_map: fetched.binding_map().as_ptr(),
        },
        None => Module { words: std::ptr::null(), word_count: 0, binding_map: std::ptr::null() },
    })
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
    // SAFETY: the header's rule for outputs.
    let module = unsafe { Out::new(module) };
    let fetch = |handle: &mut Handle| {
        module.write(fetch_module(handle, known.to_key()?, stage(shader_type)?)?);
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, fetch) }.is_some()
}
