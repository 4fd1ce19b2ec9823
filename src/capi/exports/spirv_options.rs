//! What a driver tells the SPIR-V back end of its device.

use zerocopy::{FromBytes, IntoBytes};

use crate::nir::Shader;
use crate::nir::lower::{Form, Indirect};
use crate::spirv::{self, Backend, Layout, Module, Vulkan};
use crate::st::GlError::InvalidValue;
use crate::st::{Driver, Error, Finalized, GlResult, Options, require};

/// The pipeline uses VK_EXT_depth_clip_control, so that positions stay as the shader wrote them.
pub const GLSLINK_SPIRV_DEPTH_CLIP_CONTROL: u32 = 1;
/// The rasterizer gives a pixel's corner as gl_FragCoord, and not its centre.
pub const GLSLINK_SPIRV_INTEGER_PIXEL_CENTERS: u32 = 1 << 1;
/// Texel offsets are added to the coordinate.
pub const GLSLINK_SPIRV_LOWER_OFFSETS: u32 = 1 << 2;
/// Gradients become a level, except on cube maps.
pub const GLSLINK_SPIRV_LOWER_GRADIENTS: u32 = 1 << 3;
/// A resource has one binding, and a block one declaration without gaps, in every stage and variant of a program.
pub const GLSLINK_SPIRV_PORTABLE_LAYOUT: u32 = 1 << 4;
/// The device has shaderSignedZeroInfNanPreserveFloat32, which a stage with `precise` arithmetic then asks for.
pub const GLSLINK_SPIRV_PRESERVE_FLOAT32: u32 = 1 << 5;
/// The same for shaderSignedZeroInfNanPreserveFloat64.
pub const GLSLINK_SPIRV_PRESERVE_FLOAT64: u32 = 1 << 6;

const ALL_FLAGS: u32 = (1 << 7) - 1;

/// The device cannot index an array of samplers, so that the choice becomes branches.
pub const GLSLINK_NO_INDEXING_SAMPLERS: u32 = 1 << 1;
/// The same for images.
pub const GLSLINK_NO_INDEXING_IMAGES: u32 = 1 << 2;
/// The same for uniform and storage blocks.
pub const GLSLINK_NO_INDEXING_BUFFERS: u32 = 1 << 3;

/// No input or output is indexed dynamically, and none is an aggregate.
pub const GLSLINK_FORM_DIRECT_IO: u32 = 1;
/// Each load of an input and each store of an output has one lane.
pub const GLSLINK_FORM_SCALAR_IO: u32 = 1 << 1;
/// Phis have one lane, where their sources allow.
pub const GLSLINK_FORM_SCALAR_PHIS: u32 = 1 << 2;
/// No local is indexed dynamically.
pub const GLSLINK_FORM_DIRECT_LOCALS: u32 = 1 << 3;
/// Each access chain stands in the block of its use.
pub const GLSLINK_FORM_LOCAL_DEREFS: u32 = 1 << 4;
/// Variables of the function stand for phis.
pub const GLSLINK_FORM_REGISTERS: u32 = 1 << 5;

// The bits are those of the Rust types.
const _: () = assert!(
    GLSLINK_NO_INDEXING_SAMPLERS == Indirect::SAMPLERS.bits()
        && GLSLINK_NO_INDEXING_IMAGES == Indirect::IMAGES.bits()
        && GLSLINK_NO_INDEXING_BUFFERS == Indirect::BUFFERS.bits()
        && GLSLINK_FORM_DIRECT_IO == Form::DIRECT_IO.bits()
        && GLSLINK_FORM_SCALAR_IO == Form::SCALAR_IO.bits()
        && GLSLINK_FORM_SCALAR_PHIS == Form::SCALAR_PHIS.bits()
        && GLSLINK_FORM_DIRECT_LOCALS == Form::DIRECT_LOCALS.bits()
        && GLSLINK_FORM_LOCAL_DEREFS == Form::LOCAL_DEREFS.bits()
        && GLSLINK_FORM_REGISTERS == Form::REGISTERS.bits()
);

/// What the SPIR-V is for. Zero it, and set `size` and what you need.
#[repr(C)]
#[derive(Clone, Copy, FromBytes, IntoBytes)]
pub struct SpirvOptions {
    /// sizeof(glslink_spirv_options), so that a later release can add fields at the end.
    pub size: u32,
    /// Any of the GLSLINK_SPIRV_ bits.
    pub flags: u32,
    /// Any of the GLSLINK_NO_INDEXING_ bits.
    pub no_indexing: u32,
    /// Any of the GLSLINK_FORM_ bits.
    pub form: u32,
    /// The number of locations between stages, or 0 for enough. Patches that do not fit start again at 0.
    pub locations: u32,
    /// The device's apiVersion, such as VK_API_VERSION_1_0, or 0 for Vulkan 1.2.
    pub vulkan_version: u32,
    /// The device's maxUniformBufferRange, or 0 for no limit. A default block that is larger goes into a storage buffer.
    pub max_uniform_buffer_range: u32,
}

/// The back end, with lowerings that it does not ask for itself.
#[derive(Clone, Copy)]
pub(super) struct Configured {
    back_end: Backend,
    options: Options,
}

impl Default for Configured {
    fn default() -> Self {
        Self { back_end: Backend::default(), options: Backend::default().options() }
    }
}

impl Driver for Configured {
    type Shader = Module;

    fn options(&self) -> Options {
        self.options
    }

    fn finalize(&self, shader: &mut Shader) -> Result<(), Error> {
        self.back_end.finalize(shader)
    }

    fn create_shader(&self, stage: &Finalized) -> Result<Module, Error> {
        self.back_end.create_shader(stage)
    }
}

/// The newest version that the back end knows and that a device of this `apiVersion` takes.
fn vulkan(api_version: u32) -> GlResult<Vulkan> {
    let major = api_version >> 22;
    let minor = api_version >> 12 & 0x3FF;
    match (major, minor) {
        _ if api_version == 0 => Ok(Vulkan::default()),
        (1, 0) => Ok(Vulkan::V1_0),
        (1, 1) => Ok(Vulkan::V1_1),
        (1, _) => Ok(Vulkan::V1_2),
        _ => Err(InvalidValue),
    }
}

impl SpirvOptions {
    pub(super) fn to_back_end(self) -> GlResult<Configured> {
        require(self.flags & !ALL_FLAGS == 0, InvalidValue)?;
        let has = |flag| self.flags & flag != 0;
        let mut device = spirv::Options::default();
        device.layout = if has(GLSLINK_SPIRV_PORTABLE_LAYOUT) { Layout::Portable } else { Layout::PerStage };
        device.vulkan = vulkan(self.vulkan_version)?;
        device.max_uniform_buffer_range = Some(self.max_uniform_buffer_range).filter(|&range| range != 0);
        device.preserve_float32 = has(GLSLINK_SPIRV_PRESERVE_FLOAT32);
        device.preserve_float64 = has(GLSLINK_SPIRV_PRESERVE_FLOAT64);
        let mut back_end = Backend::default()
            .with_options(device)
            .without_indexing(Indirect::from_bits(self.no_indexing).ok_or(InvalidValue)?)
            .with_form(Form::from_bits(self.form).ok_or(InvalidValue)?);
        if has(GLSLINK_SPIRV_DEPTH_CLIP_CONTROL) {
            back_end = back_end.with_depth_clip_control();
        }
        if self.locations != 0 {
            back_end = back_end.with_locations(self.locations.try_into().map_err(|_| InvalidValue)?);
        }
        let mut options = back_end.options();
        options.integer_pixel_centers = has(GLSLINK_SPIRV_INTEGER_PIXEL_CENTERS);
        options.tex.offsets = has(GLSLINK_SPIRV_LOWER_OFFSETS);
        options.tex.gradients = has(GLSLINK_SPIRV_LOWER_GRADIENTS);
        Ok(Configured { back_end, options })
    }
}
