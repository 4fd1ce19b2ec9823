//! Runs one draw or dispatch on a Vulkan device.
//!
//! Images and buffers live in host [`Memory`]. Each [`Job`] uploads what it uses, runs, and downloads what it may have
//! written, so that only pipelines and the samples of multisampled images outlive it. The copies cost little beside
//! compiling a pipeline.
#![expect(unsafe_code, reason = "every call into the Vulkan loader is unsafe")]

mod capabilities;
mod device;
mod feedback;
mod fetch;
mod multisample;
mod pipeline;
mod record;
mod scope;

use std::sync::Arc;

use ash::vk;
pub use device::Gpu;
use glslink::nir::Texture;
use glslink::spirv::Module;
use glslink::st::Variant;

use super::image::Image;

/// The images and buffers of one case. Jobs name them by position.
#[derive(Default)]
pub struct Memory {
    pub images: Vec<Image>,
    pub buffers: Vec<Vec<u8>>,
    /// What the last draw with transform feedback counted.
    pub primitives: Option<Primitives>,
}

/// The primitives of stream 0.
#[derive(Clone, Copy)]
pub struct Primitives {
    pub generated: u64,
    /// Those that fitted the feedback buffers.
    pub written: u64,
}

pub struct Job {
    pub variant: Arc<Variant<Module>>,
    /// Each binding's number, and a descriptor for each of its elements, in the order of first use.
    pub descriptors: Vec<(u32, Vec<Descriptor>)>,
    pub work: Work,
}

pub enum Descriptor {
    Uniform(Vec<u8>),
    Storage(usize),
    Sampled(usize, Texture, Sampler),
    StorageImage(usize, Texture),
    /// The image of a draw buffer, which the fragment shader reads.
    InputAttachment(usize),
}

#[derive(Clone, Copy)]
pub struct Sampler {
    pub mag: vk::Filter,
    pub min: vk::Filter,
    pub mipmaps: Option<vk::SamplerMipmapMode>,
    pub wrap: [vk::SamplerAddressMode; 3],
    pub border: [f32; 4],
    pub compare: vk::CompareOp,
    pub bias: f32,
    pub base_level: u32,
    pub max_level: u32,
    pub swizzle: [vk::ComponentSwizzle; 4],
}

pub enum Work {
    /// The groups, and their size if that is variable.
    Dispatch([u32; 3], Option<[u32; 3]>),
    Draw(Draw),
}

pub struct Draw {
    pub raster: Raster,
    pub viewport: [u32; 2],
    /// The image of each draw buffer that has one.
    pub colors: Vec<Option<usize>>,
    /// One of those images. The others share its size, its samples and its order of rows.
    pub frame: usize,
    /// The depth buffer, if the depth test is on.
    pub depth: Option<usize>,
    /// The binding point and the buffer of each that transform feedback writes.
    pub feedback: Vec<(u32, usize)>,
    /// For each vertex, four words for each of the vertex module's inputs.
    pub vertices: Vec<u8>,
    pub first: u32,
    pub count: u32,
    /// The vertices to draw instead, for a primitive that Vulkan lacks.
    pub indices: Option<Vec<u32>>,
    pub instances: u32,
}

/// The state that a graphics pipeline is built with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Raster {
    pub topology: vk::PrimitiveTopology,
    pub patch_vertices: u32,
    pub polygon_mode: vk::PolygonMode,
    pub clockwise: bool,
    pub first_provokes: bool,
    pub cull: vk::CullModeFlags,
    /// `GL_RASTERIZER_DISCARD`
    pub discard: bool,
    pub depth_clamp: bool,
    pub depth_function: vk::CompareOp,
    pub alpha_to_coverage: bool,
    pub alpha_to_one: bool,
}

impl Default for Raster {
    /// OpenGL's initial state.
    fn default() -> Self {
        Self {
            topology: vk::PrimitiveTopology::POINT_LIST,
            patch_vertices: 3,
            polygon_mode: vk::PolygonMode::FILL,
            clockwise: false,
            first_provokes: false,
            cull: vk::CullModeFlags::NONE,
            discard: false,
            depth_clamp: false,
            depth_function: vk::CompareOp::LESS,
            alpha_to_coverage: false,
            alpha_to_one: false,
        }
    }
}
