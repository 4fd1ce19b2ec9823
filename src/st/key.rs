//! The OpenGL state that changes a pipeline's code.

use crate::Stage;
use crate::nir::BlendEquation;
use crate::nir::lower::{Comparison, DepthMode, DrawPixels};

/// Where the size of points comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PointSize {
    /// `glPointSize`.
    State,
    /// The shader, if it writes one: `GL_PROGRAM_POINT_SIZE`.
    Program,
}

/// The primitives that a driver draws as triangles, because its hardware lacks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Triangulated {
    /// `GL_QUADS` or `GL_QUAD_STRIP`, each quad as two triangles in a row.
    Quads,
    /// `GL_POLYGON`.
    Polygon,
}

/// The state of the textures that one stage's first 32 samplers read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TextureKey {
    /// For s, t and r, a bit for each sampler that wraps by `GL_CLAMP`.
    pub clamp: [u32; 3],
    /// A bit for each sampler whose texture holds YUV.
    pub yuv: u32,
    /// Each sampler's `GL_DEPTH_TEXTURE_MODE`.
    pub depth_modes: [DepthMode; 32],
}

impl TextureKey {
    /// Whether two samplers need the same code. The depth mode matters only to `shadow` ones.
    pub(super) fn treats_alike(&self, first: u32, second: u32, shadow: bool) -> bool {
        let bit = |mask: u32, sampler: u32| mask.unbounded_shr(sampler) & 1;
        let depth_mode = |sampler: u32| self.depth_modes.get(sampler as usize).copied().unwrap_or_default();
        let mut masks = self.clamp.into_iter().chain([self.yuv]);
        masks.all(|mask| bit(mask, first) == bit(mask, second)) && (!shadow || depth_mode(first) == depth_mode(second))
    }
}

/// What picks a variant. The default changes nothing: the stages do what their source says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Key {
    /// The alpha test.
    pub alpha_test: Comparison,
    /// `GL_CLAMP_VERTEX_COLOR`
    pub clamp_vertex_color: bool,
    /// `GL_CLAMP_FRAGMENT_COLOR`
    pub clamp_fragment_color: bool,
    /// `GL_VERTEX_PROGRAM_TWO_SIDE`
    pub two_sided_color: bool,
    /// `glShadeModel(GL_FLAT)`
    pub flat_shading: bool,
    /// A bit for each enabled clip plane; `None` if the driver sees to them.
    pub clip_planes: Option<u8>,
    /// When points are drawn by a driver that needs their size written, where it comes from.
    pub point_size: Option<PointSize>,
    /// Whether the framebuffer may hold its top row first. [`State::WindowTransform`](crate::nir::State) says if it does.
    pub flip: bool,
    /// `GL_SAMPLE_SHADING`, with a minimum of 1.
    pub sample_shading: bool,
    /// Whether multisampling is off, for a driver that would still apply `gl_SampleMask` and look samples up.
    pub single_sampled: bool,
    /// What the triangles of the draw are parts of, so that `gl_PrimitiveID` counts those.
    pub triangulated: Option<Triangulated>,
    /// Whether the fragment shader serves `glDrawPixels`, and how. With `generate_stages`, a vertex stage that
    /// transforms nothing takes the place of the stages before it.
    pub draw_pixels: Option<DrawPixels>,
    /// How many draw buffers `gl_FragColor` reaches, if more than one.
    pub draw_buffers: u8,
    /// Whether the draw has no indices, for a driver whose `gl_BaseVertex` is then the first vertex and not 0.
    pub without_indices: bool,
    /// `glClipControl` with `GL_ZERO_TO_ONE`: depth already runs from 0 to w, whatever the driver's options ask for.
    pub depth_zero_to_one: bool,
    /// Whether to generate the vertex, control and fragment stages that a draw needs and the program lacks.
    pub generate_stages: bool,
    /// `GL_PATCH_VERTICES`, which a generated control stage needs.
    pub patch_vertices: u8,
    /// The advanced equation that the fragment shader blends by itself, reading the first draw buffer.
    pub blend_equation: Option<BlendEquation>,
    textures: [TextureKey; Stage::ALL.len()],
}

impl Key {
    /// The state of one stage's textures.
    pub fn textures(&self, stage: Stage) -> &TextureKey {
        &self.textures[stage as usize]
    }

    /// The same, to change.
    pub fn textures_mut(&mut self, stage: Stage) -> &mut TextureKey {
        &mut self.textures[stage as usize]
    }

    /// The clip planes that the variant must apply. Pixels are never clipped.
    pub(super) fn clipping(&self) -> Option<u8> {
        self.clip_planes.filter(|_| self.draw_pixels.is_none())
    }
}
