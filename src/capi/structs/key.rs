//! The OpenGL state that picks a variant, as C gives it.

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Stage;
use crate::nir::BlendEquation;
use crate::nir::lower::{Comparison, DepthMode, DrawPixels};
use crate::st::GlError::{InvalidEnum, InvalidValue};
use crate::st::{GlResult, Key, PointSize, Triangulated};

/// The state of the textures that one stage's first 32 samplers read, with a bit for each sampler.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, FromBytes, IntoBytes, Immutable)]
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
#[derive(Clone, Copy, PartialEq, Eq, Hash, FromBytes, IntoBytes, Immutable)]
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
    /// An advanced equation, such as GL_MULTIPLY, that the fragment shader blends by itself; 0 for none.
    pub blend_equation: u32,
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
/// The draw has no indices, so gl_BaseVertex is 0 although the device gives the first vertex.
pub const GLSLINK_KEY_WITHOUT_INDICES: u32 = 1 << 16;
/// glClipControl with GL_ZERO_TO_ONE: the shader's depth already runs from 0 to w, and is not converted.
pub const GLSLINK_KEY_DEPTH_ZERO_TO_ONE: u32 = 1 << 17;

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
    pub(in crate::capi) fn to_key(self) -> GlResult<Key> {
        let has = |flag| self.flags & flag != 0;
        let mut key = Key::default();
        if self.alpha_test != 0 {
            key.alpha_test = comparison(self.alpha_test)?;
        }
        if self.blend_equation != 0 {
            key.blend_equation = Some(BlendEquation::from_gl_enum(self.blend_equation).ok_or(InvalidEnum)?);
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
        key.without_indices = has(GLSLINK_KEY_WITHOUT_INDICES);
        key.depth_zero_to_one = has(GLSLINK_KEY_DEPTH_ZERO_TO_ONE);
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
