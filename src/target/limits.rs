//! The implementation limits that compiling and linking depend on.

use crate::Stage;

macro_rules! limits {
    ($($variant:ident $name:literal $gl_enum:literal $generous:literal;)*) => {
        /// An implementation limit. A limit with three components has a variant for each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Limit] = &[$(Self::$variant),*];

            /// OpenGL's name, such as `GL_MAX_VERTEX_ATTRIBS`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The value of OpenGL's enumerant.
            pub fn gl_enum(self) -> u32 {
                match self { $(Self::$variant => $gl_enum,)* }
            }
        }

        pub(super) const GENEROUS: [i32; Limit::ALL.len()] = [$($generous),*];
    };
}

limits! {
    AtomicCounterBufferBindings "GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS" 0x92DC 16;
    AtomicCounterBufferSize "GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE" 0x92D8 16384;
    ClipDistances "GL_MAX_CLIP_DISTANCES" 0x0D32 8;
    ClipPlanes "GL_MAX_CLIP_PLANES" 0x0D32 8;
    ColorAttachments "GL_MAX_COLOR_ATTACHMENTS" 0x8CDF 8;
    CombinedAtomicCounters "GL_MAX_COMBINED_ATOMIC_COUNTERS" 0x92D7 4096;
    CombinedAtomicCounterBuffers "GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS" 0x92D1 80;
    CombinedClipAndCullDistances "GL_MAX_COMBINED_CLIP_AND_CULL_DISTANCES" 0x82FA 8;
    CombinedComputeUniformComponents "GL_MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS" 0x8266 262144;
    CombinedFragmentUniformComponents "GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS" 0x8A33 262144;
    CombinedGeometryUniformComponents "GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS" 0x8A32 262144;
    CombinedImageUniforms "GL_MAX_COMBINED_IMAGE_UNIFORMS" 0x90CF 160;
    CombinedImageUnitsAndFragmentOutputs "GL_MAX_COMBINED_IMAGE_UNITS_AND_FRAGMENT_OUTPUTS" 0x8F39 248;
    CombinedShaderOutputResources "GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES" 0x8F39 248;
    CombinedShaderStorageBlocks "GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS" 0x90DC 80;
    CombinedTessControlUniformComponents "GL_MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS" 0x8E1E 262144;
    CombinedTessEvaluationUniformComponents "GL_MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS" 0x8E1F 262144;
    CombinedTextureImageUnits "GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS" 0x8B4D 160;
    CombinedUniformBlocks "GL_MAX_COMBINED_UNIFORM_BLOCKS" 0x8A2E 75;
    CombinedVertexUniformComponents "GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS" 0x8A31 262144;
    ComputeAtomicCounters "GL_MAX_COMPUTE_ATOMIC_COUNTERS" 0x8265 4096;
    ComputeAtomicCounterBuffers "GL_MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS" 0x8264 16;
    ComputeImageUniforms "GL_MAX_COMPUTE_IMAGE_UNIFORMS" 0x91BD 32;
    ComputeShaderStorageBlocks "GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS" 0x90DB 16;
    ComputeSharedMemorySize "GL_MAX_COMPUTE_SHARED_MEMORY_SIZE" 0x8262 32768;
    ComputeTextureImageUnits "GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS" 0x91BC 32;
    ComputeUniformBlocks "GL_MAX_COMPUTE_UNIFORM_BLOCKS" 0x91BB 15;
    ComputeUniformComponents "GL_MAX_COMPUTE_UNIFORM_COMPONENTS" 0x8263 16384;
    ComputeWorkGroupCountX "GL_MAX_COMPUTE_WORK_GROUP_COUNT_X" 0x91BE 65535;
    ComputeWorkGroupCountY "GL_MAX_COMPUTE_WORK_GROUP_COUNT_Y" 0x91BE 65535;
    ComputeWorkGroupCountZ "GL_MAX_COMPUTE_WORK_GROUP_COUNT_Z" 0x91BE 65535;
    ComputeWorkGroupInvocations "GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS" 0x90EB 1024;
    ComputeWorkGroupSizeX "GL_MAX_COMPUTE_WORK_GROUP_SIZE_X" 0x91BF 1024;
    ComputeWorkGroupSizeY "GL_MAX_COMPUTE_WORK_GROUP_SIZE_Y" 0x91BF 1024;
    ComputeWorkGroupSizeZ "GL_MAX_COMPUTE_WORK_GROUP_SIZE_Z" 0x91BF 1024;
    CullDistances "GL_MAX_CULL_DISTANCES" 0x82F9 8;
    DrawBuffers "GL_MAX_DRAW_BUFFERS" 0x8824 8;
    DualSourceDrawBuffers "GL_MAX_DUAL_SOURCE_DRAW_BUFFERS" 0x88FC 1;
    FragmentAtomicCounters "GL_MAX_FRAGMENT_ATOMIC_COUNTERS" 0x92D6 4096;
    FragmentAtomicCounterBuffers "GL_MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS" 0x92D0 16;
    FragmentImageUniforms "GL_MAX_FRAGMENT_IMAGE_UNIFORMS" 0x90CE 32;
    FragmentInputComponents "GL_MAX_FRAGMENT_INPUT_COMPONENTS" 0x9125 128;
    FragmentShaderStorageBlocks "GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS" 0x90DA 16;
    FragmentUniformBlocks "GL_MAX_FRAGMENT_UNIFORM_BLOCKS" 0x8A2D 15;
    FragmentUniformComponents "GL_MAX_FRAGMENT_UNIFORM_COMPONENTS" 0x8B49 16384;
    FragmentUniformVectors "GL_MAX_FRAGMENT_UNIFORM_VECTORS" 0x8DFD 4096;
    GeometryAtomicCounters "GL_MAX_GEOMETRY_ATOMIC_COUNTERS" 0x92D5 4096;
    GeometryAtomicCounterBuffers "GL_MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS" 0x92CF 16;
    GeometryImageUniforms "GL_MAX_GEOMETRY_IMAGE_UNIFORMS" 0x90CD 32;
    GeometryInputComponents "GL_MAX_GEOMETRY_INPUT_COMPONENTS" 0x9123 128;
    GeometryOutputComponents "GL_MAX_GEOMETRY_OUTPUT_COMPONENTS" 0x9124 128;
    GeometryOutputVertices "GL_MAX_GEOMETRY_OUTPUT_VERTICES" 0x8DE0 1024;
    GeometryShaderInvocations "GL_MAX_GEOMETRY_SHADER_INVOCATIONS" 0x8E5A 32;
    GeometryShaderStorageBlocks "GL_MAX_GEOMETRY_SHADER_STORAGE_BLOCKS" 0x90D7 16;
    GeometryTextureImageUnits "GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS" 0x8C29 32;
    GeometryTotalOutputComponents "GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS" 0x8DE1 1024;
    GeometryUniformBlocks "GL_MAX_GEOMETRY_UNIFORM_BLOCKS" 0x8A2C 15;
    GeometryUniformComponents "GL_MAX_GEOMETRY_UNIFORM_COMPONENTS" 0x8DDF 16384;
    ImageSamples "GL_MAX_IMAGE_SAMPLES" 0x906D 8;
    ImageUnits "GL_MAX_IMAGE_UNITS" 0x8F38 256;
    Lights "GL_MAX_LIGHTS" 0x0D31 8;
    PatchVertices "GL_MAX_PATCH_VERTICES" 0x8E7D 32;
    ProgramTexelOffset "GL_MAX_PROGRAM_TEXEL_OFFSET" 0x8905 31;
    ProgramTextureGatherOffset "GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET" 0x8E5F 31;
    Samples "GL_MAX_SAMPLES" 0x8D57 8;
    SampleMaskWords "GL_MAX_SAMPLE_MASK_WORDS" 0x8E59 1;
    ShaderStorageBlockSize "GL_MAX_SHADER_STORAGE_BLOCK_SIZE" 0x90DE 134217728;
    ShaderStorageBufferBindings "GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS" 0x90DD 80;
    Subroutines "GL_MAX_SUBROUTINES" 0x8DE7 256;
    SubroutineUniformLocations "GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS" 0x8DE8 1024;
    TessControlAtomicCounters "GL_MAX_TESS_CONTROL_ATOMIC_COUNTERS" 0x92D3 4096;
    TessControlAtomicCounterBuffers "GL_MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS" 0x92CD 16;
    TessControlImageUniforms "GL_MAX_TESS_CONTROL_IMAGE_UNIFORMS" 0x90CB 32;
    TessControlInputComponents "GL_MAX_TESS_CONTROL_INPUT_COMPONENTS" 0x886C 128;
    TessControlOutputComponents "GL_MAX_TESS_CONTROL_OUTPUT_COMPONENTS" 0x8E83 128;
    TessControlShaderStorageBlocks "GL_MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS" 0x90D8 16;
    TessControlTextureImageUnits "GL_MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS" 0x8E81 32;
    TessControlTotalOutputComponents "GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS" 0x8E85 4096;
    TessControlUniformBlocks "GL_MAX_TESS_CONTROL_UNIFORM_BLOCKS" 0x8E89 15;
    TessControlUniformComponents "GL_MAX_TESS_CONTROL_UNIFORM_COMPONENTS" 0x8E7F 16384;
    TessEvaluationAtomicCounters "GL_MAX_TESS_EVALUATION_ATOMIC_COUNTERS" 0x92D4 4096;
    TessEvaluationAtomicCounterBuffers "GL_MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS" 0x92CE 16;
    TessEvaluationImageUniforms "GL_MAX_TESS_EVALUATION_IMAGE_UNIFORMS" 0x90CC 32;
    TessEvaluationInputComponents "GL_MAX_TESS_EVALUATION_INPUT_COMPONENTS" 0x886D 128;
    TessEvaluationOutputComponents "GL_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS" 0x8E86 128;
    TessEvaluationShaderStorageBlocks "GL_MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS" 0x90D9 16;
    TessEvaluationTextureImageUnits "GL_MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS" 0x8E82 32;
    TessEvaluationUniformBlocks "GL_MAX_TESS_EVALUATION_UNIFORM_BLOCKS" 0x8E8A 15;
    TessEvaluationUniformComponents "GL_MAX_TESS_EVALUATION_UNIFORM_COMPONENTS" 0x8E80 16384;
    TessGenLevel "GL_MAX_TESS_GEN_LEVEL" 0x8E7E 64;
    TessPatchComponents "GL_MAX_TESS_PATCH_COMPONENTS" 0x8E84 128;
    TextureCoords "GL_MAX_TEXTURE_COORDS" 0x8871 8;
    TextureImageUnits "GL_MAX_TEXTURE_IMAGE_UNITS" 0x8872 32;
    TextureUnits "GL_MAX_TEXTURE_UNITS" 0x84E2 8;
    TransformFeedbackBuffers "GL_MAX_TRANSFORM_FEEDBACK_BUFFERS" 0x8E70 4;
    TransformFeedbackInterleavedComponents "GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS" 0x8C8A 64;
    TransformFeedbackSeparateAttribs "GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS" 0x8C8B 4;
    TransformFeedbackSeparateComponents "GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS" 0x8C80 64;
    UniformBlockSize "GL_MAX_UNIFORM_BLOCK_SIZE" 0x8A30 65536;
    UniformBufferBindings "GL_MAX_UNIFORM_BUFFER_BINDINGS" 0x8A2F 120;
    UniformLocations "GL_MAX_UNIFORM_LOCATIONS" 0x826E 81920;
    VaryingComponents "GL_MAX_VARYING_COMPONENTS" 0x8B4B 128;
    VaryingFloats "GL_MAX_VARYING_FLOATS" 0x8B4B 128;
    VaryingVectors "GL_MAX_VARYING_VECTORS" 0x8DFC 32;
    VertexAtomicCounters "GL_MAX_VERTEX_ATOMIC_COUNTERS" 0x92D2 4096;
    VertexAtomicCounterBuffers "GL_MAX_VERTEX_ATOMIC_COUNTER_BUFFERS" 0x92CC 16;
    VertexAttribs "GL_MAX_VERTEX_ATTRIBS" 0x8869 16;
    VertexImageUniforms "GL_MAX_VERTEX_IMAGE_UNIFORMS" 0x90CA 32;
    VertexOutputComponents "GL_MAX_VERTEX_OUTPUT_COMPONENTS" 0x9122 128;
    VertexShaderStorageBlocks "GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS" 0x90D6 16;
    VertexStreams "GL_MAX_VERTEX_STREAMS" 0x8E71 4;
    VertexTextureImageUnits "GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS" 0x8B4C 32;
    VertexUniformBlocks "GL_MAX_VERTEX_UNIFORM_BLOCKS" 0x8A2B 15;
    VertexUniformComponents "GL_MAX_VERTEX_UNIFORM_COMPONENTS" 0x8B4A 16384;
    VertexUniformVectors "GL_MAX_VERTEX_UNIFORM_VECTORS" 0x8DFB 4096;
    Viewports "GL_MAX_VIEWPORTS" 0x825B 16;
    MinProgramTexelOffset "GL_MIN_PROGRAM_TEXEL_OFFSET" 0x8904 -32;
    MinProgramTextureGatherOffset "GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET" 0x8E5E -32;
    Views "GL_MAX_VIEWS_OVR" 0x9631 6;
}

/// Where the generous ES target differs from the desktop ones.
pub(super) const GENEROUS_ES: &[(Limit, i32)] = &[
    (Limit::CombinedImageUniforms, 192),
    (Limit::CombinedImageUnitsAndFragmentOutputs, 280),
    (Limit::CombinedShaderOutputResources, 280),
    (Limit::CombinedTextureImageUnits, 192),
    (Limit::CombinedUniformBlocks, 90),
    (Limit::ImageUnits, 192),
    (Limit::Samples, 4),
    (Limit::UniformBufferBindings, 90),
];

macro_rules! per_stage {
    ($($function:ident: $($variant:ident)*;)*) => {
        impl Limit {
            $(pub(crate) fn $function(stage: Stage) -> Limit {
                [$(Self::$variant),*][stage as usize]
            })*
        }
    };
}

per_stage! {
    uniform_components: VertexUniformComponents TessControlUniformComponents TessEvaluationUniformComponents
        GeometryUniformComponents FragmentUniformComponents ComputeUniformComponents;
    combined_uniform_components: CombinedVertexUniformComponents CombinedTessControlUniformComponents CombinedTessEvaluationUniformComponents
        CombinedGeometryUniformComponents CombinedFragmentUniformComponents CombinedComputeUniformComponents;
    uniform_blocks: VertexUniformBlocks TessControlUniformBlocks TessEvaluationUniformBlocks
        GeometryUniformBlocks FragmentUniformBlocks ComputeUniformBlocks;
    storage_blocks: VertexShaderStorageBlocks TessControlShaderStorageBlocks TessEvaluationShaderStorageBlocks
        GeometryShaderStorageBlocks FragmentShaderStorageBlocks ComputeShaderStorageBlocks;
    texture_units: VertexTextureImageUnits TessControlTextureImageUnits TessEvaluationTextureImageUnits
        GeometryTextureImageUnits TextureImageUnits ComputeTextureImageUnits;
    image_uniforms: VertexImageUniforms TessControlImageUniforms TessEvaluationImageUniforms
        GeometryImageUniforms FragmentImageUniforms ComputeImageUniforms;
    atomic_counters: VertexAtomicCounters TessControlAtomicCounters TessEvaluationAtomicCounters
        GeometryAtomicCounters FragmentAtomicCounters ComputeAtomicCounters;
    atomic_counter_buffers: VertexAtomicCounterBuffers TessControlAtomicCounterBuffers TessEvaluationAtomicCounterBuffers
        GeometryAtomicCounterBuffers FragmentAtomicCounterBuffers ComputeAtomicCounterBuffers;
}

impl Limit {
    /// The limit of this OpenGL name.
    pub fn named(name: &str) -> Option<Limit> {
        Self::ALL.iter().copied().find(|limit| limit.name() == name)
    }
}
