//! What linking makes.

mod consistency;
pub(super) mod pipeline;
pub(super) mod resources;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use self::pipeline::OuterVarying;
use super::{Interface, Resources, StageLink};
use crate::Stage;
use crate::nir::{BlendSupport, Shader};
use crate::target::{ExtensionSet, Version};

/// A program that linked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinkedProgram {
    /// The stages, in pipeline order.
    pub stages: Vec<LinkedStage>,
    /// The active resources. Those of [`Interface::Uniform`] are also the uniform table.
    pub resources: Resources,
    /// The uniforms' first values.
    pub uniforms: UniformValues,
    /// How much of each limit the program uses.
    pub limits: Vec<LimitUse>,
    /// The newest language version among the shaders.
    pub version: Version,
    /// Whether the program may share a pipeline with others.
    pub separable: bool,
    /// What became of the varyings after each stage.
    pub varyings: Vec<StageLink>,
    /// The advanced blend equations that a draw may use with its fragment stage.
    pub blend_support: BlendSupport,
    /// The extensions that any of the shaders enables.
    pub(crate) extensions: ExtensionSet,
    /// The locations that the source gives to uniforms that are not active. Setting one does nothing.
    pub(crate) inactive_locations: Vec<Range<u32>>,
    /// What a separable program declares at its two ends.
    #[serde(rename = "outer_ports")]
    pub(crate) outer_varyings: Vec<OuterVarying>,
}

impl LinkedProgram {
    /// The program that has no stage at all.
    pub(crate) fn empty() -> Self {
        Self {
            stages: Vec::new(),
            resources: Resources::default(),
            uniforms: UniformValues::default(),
            limits: Vec::new(),
            version: Version::desktop(110),
            separable: false,
            varyings: Vec::new(),
            blend_support: BlendSupport::default(),
            extensions: ExtensionSet::default(),
            inactive_locations: Vec::new(),
            outer_varyings: Vec::new(),
        }
    }

    /// One stage, if the program has it.
    pub fn stage(&self, stage: Stage) -> Option<&LinkedStage> {
        self.stages.iter().find(|linked| linked.shader.stage == stage)
    }
}

/// One stage of a linked program.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinkedStage {
    /// The code: inlined, with every variable placed.
    pub shader: Shader,
    /// What the stage's indices stand for.
    pub tables: StageTables,
}

/// From a stage's indices, which [`Placement`](crate::nir::Placement) gives, to the program's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageTables {
    /// The uniform of each sampler.
    pub samplers: Vec<UniformElement>,
    /// The uniform of each image.
    pub images: Vec<UniformElement>,
    /// Each uniform block's index in [`Interface::UniformBlock`].
    pub uniform_blocks: Vec<u32>,
    /// Each storage block's index in [`Interface::ShaderStorageBlock`].
    pub storage_blocks: Vec<u32>,
    /// Each counter buffer's index in [`Interface::AtomicCounterBuffer`].
    pub counter_buffers: Vec<u32>,
}

impl StageTables {
    /// The table for one of the three interfaces of buffers; for any other, nothing.
    pub fn buffers(&self, interface: Interface) -> &[u32] {
        match interface {
            Interface::UniformBlock => &self.uniform_blocks,
            Interface::ShaderStorageBlock => &self.storage_blocks,
            Interface::AtomicCounterBuffer => &self.counter_buffers,
            _ => &[],
        }
    }
}

/// One element of a sampler or image uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UniformElement {
    /// The uniform's index in [`Interface::Uniform`].
    pub uniform: u32,
    /// The element; 0 if the uniform is not an array.
    pub element: u32,
    /// Its index in [`UniformValues::units`].
    pub unit: u32,
}

/// The values of a program's uniforms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UniformValues {
    /// The default block of all stages, laid out as `std140` and little-endian. A boolean is a 32-bit 0 or 1, and a
    /// subroutine uniform holds an index. Built-in state, samplers, images and counters take no room in it.
    pub block: Vec<u8>,
    /// The texture or image unit of each sampler and image; see [`Resource::unit`](super::Resource::unit).
    pub units: Vec<u32>,
}

/// How much of one limit a program uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LimitUse {
    /// What is counted, such as "varying vectors".
    pub what: String,
    /// OpenGL's name of the limit.
    pub limit: String,
    /// How many the program uses.
    pub used: u32,
    /// How many the target allows.
    pub allowed: u32,
}
