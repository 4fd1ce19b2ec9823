//! Barriers, and a fragment's critical section.

use spirv::{Capability, ExecutionMode, MemorySemantics, Op as Spv, Scope};

use super::code::Translator;
use super::options::Vulkan;
use super::subgroup::needs_vulkan_1_1;
use crate::Stage;
use crate::nir::{Barrier, Interlock};
use crate::st::Error;

impl Translator<'_> {
    pub fn barrier(&mut self, barrier: Barrier) -> Result<(), Error> {
        use MemorySemantics as Of;
        let in_group = self.shader.stage == Stage::Compute;
        let shared = if in_group { Of::WORKGROUP_MEMORY } else { Of::empty() };
        let all = Of::UNIFORM_MEMORY | Of::IMAGE_MEMORY | shared;
        let (scope, memory) = match barrier {
            Barrier::BeginInterlock => {
                self.declare_interlock();
                self.w.void(Spv::BeginInvocationInterlockEXT, &[]);
                return Ok(());
            }
            Barrier::EndInterlock => {
                self.w.void(Spv::EndInvocationInterlockEXT, &[]);
                return Ok(());
            }
            Barrier::Control if in_group => (Scope::Workgroup, shared),
            // A control shader's barrier orders its outputs by itself.
            Barrier::Control => (Scope::Invocation, Of::empty()),
            Barrier::Group | Barrier::Shared if in_group => (Scope::Workgroup, all),
            Barrier::AtomicCounter | Barrier::Buffer => (Scope::Device, Of::UNIFORM_MEMORY),
            Barrier::Image => (Scope::Device, Of::IMAGE_MEMORY),
            Barrier::Memory | Barrier::Group | Barrier::Shared => (Scope::Device, all),
            Barrier::Subgroup | Barrier::SubgroupMemory | Barrier::SubgroupShared => (Scope::Subgroup, all),
            Barrier::SubgroupBuffer => (Scope::Subgroup, Of::UNIFORM_MEMORY),
            Barrier::SubgroupImage => (Scope::Subgroup, Of::IMAGE_MEMORY),
        };
        if scope == Scope::Subgroup {
            if self.w.vulkan == Vulkan::V1_0 {
                return Err(needs_vulkan_1_1());
            }
            self.w.require(Capability::GroupNonUniform);
        }
        let waiting = if scope == Scope::Subgroup { scope } else { Scope::Workgroup };
        let semantics = if memory.is_empty() { memory } else { memory | Of::ACQUIRE_RELEASE };
        let operands = [waiting as u32, scope as u32, semantics.bits()].map(|word| self.w.uint(word));
        match barrier {
            Barrier::Control | Barrier::Subgroup => self.w.void(Spv::ControlBarrier, &operands),
            _ => self.w.void(Spv::MemoryBarrier, &operands[1..]),
        }
        Ok(())
    }

    fn declare_interlock(&mut self) {
        use Capability::{FragmentShaderPixelInterlockEXT as Pixels, FragmentShaderSampleInterlockEXT as Samples};
        let (mode, capability) = match self.shader.layout.interlock.unwrap_or(Interlock::PixelOrdered) {
            Interlock::PixelOrdered => (ExecutionMode::PixelInterlockOrderedEXT, Pixels),
            Interlock::PixelUnordered => (ExecutionMode::PixelInterlockUnorderedEXT, Pixels),
            Interlock::SampleOrdered => (ExecutionMode::SampleInterlockOrderedEXT, Samples),
            Interlock::SampleUnordered => (ExecutionMode::SampleInterlockUnorderedEXT, Samples),
        };
        self.w.require(capability);
        self.w.mode(mode, &[]);
    }
}
