//! What a driver tells the back end of its device, and how it wants resources laid out.

use spirv::Capability;

/// The choices that change a module. The default suits Vulkan 1.2, and assumes no optional property of the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// How resources are bound and declared.
    pub layout: Layout,
    /// The oldest version of Vulkan that must take the modules.
    pub vulkan: Vulkan,
    /// The device's `maxUniformBufferRange`. A default block that is larger goes into a storage buffer.
    pub max_uniform_buffer_range: Option<u32>,
    /// The device's `shaderSignedZeroInfNanPreserveFloat32`, which a stage with `precise` arithmetic then asks for.
    pub preserve_float32: bool,
    /// The device's `shaderSignedZeroInfNanPreserveFloat64`, likewise.
    pub preserve_float64: bool,
}

/// How resources are bound and declared. A buffer's bytes are where the resource list says in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// Each stage has bindings of its own, and declares only what it uses.
    #[default]
    PerStage,
    /// A resource has one binding, and a block one declaration without gaps, in every stage and variant of a program.
    /// SPIRV-Cross needs this to write stages that link.
    Portable,
}

/// A version of Vulkan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Vulkan {
    /// Vulkan 1.0, which takes SPIR-V 1.0.
    V1_0,
    /// Vulkan 1.1, which takes SPIR-V 1.3.
    V1_1,
    /// Vulkan 1.2, which takes SPIR-V 1.5.
    #[default]
    V1_2,
}

impl Vulkan {
    /// The newest version of SPIR-V that it takes, as a module's header has it.
    pub(super) fn spirv_version(self) -> u32 {
        match self {
            Self::V1_0 => 0x0001_0000,
            Self::V1_1 => 0x0001_0300,
            Self::V1_2 => 0x0001_0500,
        }
    }

    /// The extension that brings a capability, unless this version has it.
    pub(super) fn extension(self, capability: Capability) -> Option<&'static str> {
        use Capability::*;
        Some(match capability {
            ShaderClockKHR => "SPV_KHR_shader_clock",
            StencilExportEXT => "SPV_EXT_shader_stencil_export",
            SampleMaskPostDepthCoverage => "SPV_KHR_post_depth_coverage",
            SubgroupBallotKHR => "SPV_KHR_shader_ballot",
            SubgroupVoteKHR => "SPV_KHR_subgroup_vote",
            DemoteToHelperInvocation => "SPV_EXT_demote_to_helper_invocation",
            FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => "SPV_EXT_fragment_shader_interlock",
            ShaderViewportIndexLayerEXT => "SPV_EXT_shader_viewport_index_layer",
            DrawParameters if self < Self::V1_1 => "SPV_KHR_shader_draw_parameters",
            MultiView if self < Self::V1_1 => "SPV_KHR_multiview",
            SignedZeroInfNanPreserve if self < Self::V1_2 => "SPV_KHR_float_controls",
            UniformTexelBufferArrayDynamicIndexing | StorageTexelBufferArrayDynamicIndexing if self < Self::V1_2 => {
                "SPV_EXT_descriptor_indexing"
            }
            _ => return None,
        })
    }
}
