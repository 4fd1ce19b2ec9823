//! The strict targets: what each specification promises of every implementation.
//!
//! The values are those of the API's state tables, also where the language's built-in constants promise more, and
//! where a later version promises less than an earlier one.

use super::Api;
use super::Limit::{self, *};

/// Limits that share a value.
type Minimum = (i32, &'static [Limit]);

pub struct Specification {
    pub name: &'static str,
    pub api: Api,
    /// The newest desktop and ES language versions; 0 for none.
    pub newest: (u16, u16),
    /// Each list overrides those before it. A limit that none names is 0.
    pub minimums: &'static [&'static [Minimum]],
}

/// OpenGL 4.1, in a forward-compatible context.
pub const MACOS: &str = "macos";

#[rustfmt::skip]
pub const SPECIFICATIONS: &[Specification] = &[
    Specification { name: "gl21", api: Api::Compatibility, newest: (120, 0), minimums: &[COMMON, GL21] },
    Specification { name: "gl33", api: Api::Core, newest: (330, 0), minimums: &[COMMON, BLOCKS, GL33] },
    Specification { name: "gl41", api: Api::Core, newest: (410, 100), minimums: &[COMMON, BLOCKS, GL33, TESSELLATION, GL41] },
    Specification { name: "gl43", api: Api::Core, newest: (430, 300), minimums: &[COMMON, BLOCKS, GL33, TESSELLATION, GL41, COMPUTE, GL43] },
    Specification { name: "gl46", api: Api::Core, newest: (460, 310), minimums: &[COMMON, BLOCKS, GL33, TESSELLATION, GL41, COMPUTE, GL43, GL46] },
    Specification { name: "es20", api: Api::Es, newest: (0, 100), minimums: &[COMMON, ES20] },
    Specification { name: "es30", api: Api::Es, newest: (0, 300), minimums: &[COMMON, BLOCKS, ES30] },
    Specification { name: "es31", api: Api::Es, newest: (0, 310), minimums: &[COMMON, BLOCKS, ES30, COMPUTE, ES31] },
    Specification { name: "es32", api: Api::Es, newest: (0, 320), minimums: &[COMMON, BLOCKS, ES30, COMPUTE, ES31, TESSELLATION, ES32] },
    Specification { name: "webgl1", api: Api::Es, newest: (0, 100), minimums: &[COMMON, ES20] },
    Specification { name: "webgl2", api: Api::Es, newest: (0, 300), minimums: &[COMMON, BLOCKS, ES30] },
    Specification { name: MACOS, api: Api::Core, newest: (410, 100), minimums: &[COMMON, BLOCKS, GL33, TESSELLATION, GL41] },
];

const VARYINGS: &[Limit] = &[VaryingFloats, VaryingComponents];

/// What GL 2.1 and ES 2.0 agree on. Before explicit locations, only the storage bounds their number.
const COMMON: &[Minimum] = &[
    (1, &[DrawBuffers, ColorAttachments, Viewports, VertexStreams]),
    (8, &[VaryingVectors]),
    (16, &[FragmentUniformVectors]),
    (32, &[VaryingFloats, VaryingComponents, VertexOutputComponents, FragmentInputComponents]),
    (64, &[FragmentUniformComponents, CombinedFragmentUniformComponents]),
    (128, &[VertexUniformVectors]),
    (512, &[VertexUniformComponents, CombinedVertexUniformComponents]),
    (8192, &[UniformLocations]),
];

const GL21: &[Minimum] = &[
    (2, &[TextureImageUnits, CombinedTextureImageUnits, TextureCoords, TextureUnits]),
    (6, &[ClipPlanes]),
    (8, &[Lights]),
    (16, &[VertexAttribs]),
];

const ES20: &[Minimum] = &[(8, &[VertexAttribs, TextureImageUnits, CombinedTextureImageUnits])];

/// What GL 3.3 and ES 3.0 agree on.
const BLOCKS: &[Minimum] = &[
    (-8, &[MinProgramTexelOffset, MinProgramTextureGatherOffset]),
    (1, &[SampleMaskWords]),
    (4, &[Samples, TransformFeedbackBuffers, TransformFeedbackSeparateAttribs, TransformFeedbackSeparateComponents]),
    (7, &[ProgramTexelOffset, ProgramTextureGatherOffset]),
    (12, &[VertexUniformBlocks, FragmentUniformBlocks]),
    (15, &[VaryingVectors]),
    (16, &[VertexAttribs, VertexTextureImageUnits, TextureImageUnits]),
    (60, VARYINGS),
    (64, &[VertexOutputComponents, TransformFeedbackInterleavedComponents]),
    (256, &[VertexUniformVectors]),
    (1024, &[VertexUniformComponents]),
    (16384, &[UniformBlockSize]),
    (
        12 * 4096 + 1024,
        &[CombinedVertexUniformComponents, CombinedFragmentUniformComponents, CombinedGeometryUniformComponents],
    ),
];

const GL33: &[Minimum] = &[
    (1, &[DualSourceDrawBuffers, GeometryShaderInvocations]),
    (8, &[DrawBuffers, ColorAttachments, ClipDistances, CombinedClipAndCullDistances]),
    (12, &[GeometryUniformBlocks]),
    (16, &[GeometryTextureImageUnits]),
    (36, &[CombinedUniformBlocks, UniformBufferBindings]),
    (48, &[CombinedTextureImageUnits]),
    (64, &[GeometryInputComponents]),
    (128, &[GeometryOutputComponents, FragmentInputComponents]),
    (256, &[GeometryOutputVertices, FragmentUniformVectors]),
    (1024, &[FragmentUniformComponents, GeometryUniformComponents, GeometryTotalOutputComponents]),
];

const ES30: &[Minimum] = &[
    (4, &[DrawBuffers, ColorAttachments]),
    (24, &[CombinedUniformBlocks, UniformBufferBindings]),
    (32, &[CombinedTextureImageUnits]),
    (60, &[FragmentInputComponents]),
    (224, &[FragmentUniformVectors]),
    (896, &[FragmentUniformComponents]),
    (12 * 4096 + 896, &[CombinedFragmentUniformComponents]),
];

const TESSELLATION_COMPONENTS: &[Limit] = &[
    TessControlInputComponents,
    TessControlOutputComponents,
    TessEvaluationInputComponents,
    TessEvaluationOutputComponents,
];

/// What GL 4.1 and ES 3.2 agree on.
const TESSELLATION: &[Minimum] = &[
    (12, &[TessControlUniformBlocks, TessEvaluationUniformBlocks]),
    (16, &[TessControlTextureImageUnits, TessEvaluationTextureImageUnits]),
    (32, &[PatchVertices, GeometryShaderInvocations]),
    (60, &[CombinedUniformBlocks]),
    (64, &[TessGenLevel]),
    (120, &[TessPatchComponents]),
    (1024, &[TessControlUniformComponents, TessEvaluationUniformComponents]),
    (12 * 4096 + 1024, &[CombinedTessControlUniformComponents, CombinedTessEvaluationUniformComponents]),
];

const GL41: &[Minimum] = &[
    (4, &[VertexStreams]),
    (16, &[Viewports]),
    (60, &[UniformBufferBindings]),
    (80, &[CombinedTextureImageUnits]),
    (128, TESSELLATION_COMPONENTS),
    (256, &[Subroutines]),
    (1024, &[SubroutineUniformLocations]),
    (4096, &[TessControlTotalOutputComponents]),
];

/// What GL 4.3 and ES 3.1 agree on.
const COMPUTE: &[Minimum] = &[
    (1, &[AtomicCounterBufferBindings, CombinedAtomicCounterBuffers]),
    (8, &[ComputeAtomicCounters, CombinedAtomicCounters]),
    (16, &[ComputeTextureImageUnits]),
    (32, &[AtomicCounterBufferSize]),
    (64, &[ComputeWorkGroupSizeZ]),
    (1024, &[UniformLocations]),
    (65535, &[ComputeWorkGroupCountX, ComputeWorkGroupCountY, ComputeWorkGroupCountZ]),
];

/// The limits on images and storage blocks that a compute shader meets.
const COMPUTE_STORAGE: &[Limit] = &[
    ImageUnits,
    ComputeImageUniforms,
    CombinedImageUniforms,
    ComputeShaderStorageBlocks,
    CombinedShaderStorageBlocks,
    ShaderStorageBufferBindings,
    CombinedShaderOutputResources,
    CombinedImageUnitsAndFragmentOutputs,
];

const GL43: &[Minimum] = &[
    (1, &[FragmentAtomicCounterBuffers]),
    (8, COMPUTE_STORAGE),
    (8, &[FragmentImageUniforms, FragmentShaderStorageBlocks, FragmentAtomicCounters, ComputeAtomicCounterBuffers]),
    (
        14,
        &[
            VertexUniformBlocks,
            TessControlUniformBlocks,
            TessEvaluationUniformBlocks,
            GeometryUniformBlocks,
            FragmentUniformBlocks,
            ComputeUniformBlocks,
        ],
    ),
    (70, &[CombinedUniformBlocks]),
    (84, &[UniformBufferBindings]),
    (96, &[CombinedTextureImageUnits]),
    (512, &[GeometryUniformComponents, ComputeUniformComponents]),
    (1024, &[ComputeWorkGroupInvocations, ComputeWorkGroupSizeX, ComputeWorkGroupSizeY]),
    (32768, &[ComputeSharedMemorySize]),
    (14 * 4096 + 512, &[CombinedGeometryUniformComponents, CombinedComputeUniformComponents]),
    (14 * 4096 + 1024, &[CombinedVertexUniformComponents, CombinedFragmentUniformComponents]),
    (14 * 4096 + 1024, &[CombinedTessControlUniformComponents, CombinedTessEvaluationUniformComponents]),
    (1 << 24, &[ShaderStorageBlockSize]),
];

const GL46: &[Minimum] = &[
    (8, &[CullDistances]),
    (80, &[CombinedTextureImageUnits]),
    (1024, &[GeometryUniformComponents, ComputeUniformComponents]),
    (14 * 4096 + 1024, &[CombinedGeometryUniformComponents, CombinedComputeUniformComponents]),
    (1 << 27, &[ShaderStorageBlockSize]),
];

const ES31: &[Minimum] = &[
    (1, &[ComputeAtomicCounterBuffers]),
    (4, COMPUTE_STORAGE),
    (12, &[ComputeUniformBlocks]),
    (36, &[UniformBufferBindings]),
    (48, &[CombinedTextureImageUnits]),
    (128, &[ComputeWorkGroupInvocations, ComputeWorkGroupSizeX, ComputeWorkGroupSizeY]),
    (256, &[FragmentUniformVectors]),
    (1024, &[FragmentUniformComponents, ComputeUniformComponents]),
    (16384, &[ComputeSharedMemorySize]),
    (12 * 4096 + 1024, &[CombinedFragmentUniformComponents, CombinedComputeUniformComponents]),
    (1 << 27, &[ShaderStorageBlockSize]),
];

const ES32: &[Minimum] = &[
    (1, &[FragmentAtomicCounterBuffers]),
    (4, &[FragmentImageUniforms, FragmentShaderStorageBlocks]),
    (8, &[FragmentAtomicCounters]),
    (12, &[GeometryUniformBlocks]),
    (16, &[GeometryTextureImageUnits]),
    (64, TESSELLATION_COMPONENTS),
    (64, &[GeometryInputComponents, GeometryOutputComponents]),
    (72, &[UniformBufferBindings]),
    (96, &[CombinedTextureImageUnits]),
    (256, &[GeometryOutputVertices]),
    (1024, &[GeometryUniformComponents, GeometryTotalOutputComponents]),
    (2048, &[TessControlTotalOutputComponents]),
];
