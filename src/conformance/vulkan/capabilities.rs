//! The optional capabilities of SPIR-V that extensions of GLSL need. A device that meets one that it lacks may crash.

use ash::vk;
use glslink::spirv::Module;
use spirv::{Capability, Op};

/// Those of them that a device lacks.
pub(super) struct Lacking(Vec<Capability>);

impl Lacking {
    pub fn new(
        subgroups: vk::SubgroupFeatureFlags,
        interlock: &vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT<'_>,
    ) -> Self {
        use vk::SubgroupFeatureFlags as Has;
        let optional = [
            (Capability::GroupNonUniformArithmetic, subgroups.contains(Has::ARITHMETIC)),
            (Capability::GroupNonUniformShuffle, subgroups.contains(Has::SHUFFLE)),
            (Capability::GroupNonUniformShuffleRelative, subgroups.contains(Has::SHUFFLE_RELATIVE)),
            (Capability::GroupNonUniformClustered, subgroups.contains(Has::CLUSTERED)),
            (Capability::GroupNonUniformQuad, subgroups.contains(Has::QUAD)),
            (Capability::FragmentShaderPixelInterlockEXT, interlock.fragment_shader_pixel_interlock != 0),
            (Capability::FragmentShaderSampleInterlockEXT, interlock.fragment_shader_sample_interlock != 0),
        ];
        Self(optional.into_iter().filter(|&(_, is_present)| !is_present).map(|(capability, _)| capability).collect())
    }

    pub fn needed_by(&self, module: &Module) -> Option<Capability> {
        const HEADER_WORDS: usize = 5;
        const DECLARATION: u32 = 2 << 16 | Op::Capability as u32;
        let declarations = module.words[HEADER_WORDS..].chunks_exact(2).take_while(|words| words[0] == DECLARATION);
        declarations.filter_map(|words| Capability::from_u32(words[1])).find(|capability| self.0.contains(capability))
    }
}
