//! The built-in inputs, outputs and system values.

use serde::{Deserialize, Serialize};

use super::{Kind, ValueType};

macro_rules! builtins {
    ($($variant:ident)*) => {
        /// What a built-in variable means. GLSL's names that differ only by stage or extension share a variant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Builtin {
            $(#[doc = concat!("`gl_", stringify!($variant), "`")] $variant,)*
        }

        impl Builtin {
            /// Every built-in.
            pub const ALL: &[Builtin] = &[$(Self::$variant),*];

            /// The name without `gl_`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($variant),)* }
            }
        }
    };
}

builtins! {
    // Vertex attributes.
    Vertex Normal Color SecondaryColor FogCoord
    MultiTexCoord0 MultiTexCoord1 MultiTexCoord2 MultiTexCoord3
    MultiTexCoord4 MultiTexCoord5 MultiTexCoord6 MultiTexCoord7
    // Varyings. A fragment shader's `gl_Color` and `gl_SecondaryColor` are the front colours.
    Position PointSize ClipDistance CullDistance ClipVertex
    FrontColor FrontSecondaryColor BackColor BackSecondaryColor TexCoord FogFragCoord
    Layer ViewportIndex TessLevelOuter TessLevelInner BoundingBox
    // An output of a geometry shader, an input of a fragment shader, and elsewhere a system value.
    PrimitiveID
    // Fragment outputs.
    FragColor FragData SecondaryFragColor SecondaryFragData FragDepth FragStencilRef SampleMask
    // System values. The tessellation levels are inputs of an evaluation shader.
    VertexID InstanceID BaseVertex BaseInstance DrawID InvocationID PatchVerticesIn TessCoord
    FragCoord FrontFacing PointCoord SampleID SamplePosition SampleMaskIn HelperInvocation
    NumWorkGroups WorkGroupID LocalInvocationID GlobalInvocationID LocalInvocationIndex
    SubGroupSize SubGroupInvocation SubGroupEqMask SubGroupGeMask SubGroupGtMask SubGroupLeMask SubGroupLtMask
    ViewID LocalGroupSize NumSubgroups SubgroupID LastFragColor LastFragDepth LastFragStencil
    // The masks of `KHR_shader_subgroup_ballot`, which are four words and not one 64-bit number.
    SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask
}

impl Builtin {
    /// The type of its value, or of each element if it is an array.
    pub(crate) fn value_type(self) -> ValueType {
        use Builtin::*;
        match self {
            FogCoord | PointSize | ClipDistance | CullDistance | FogFragCoord | TessLevelOuter | TessLevelInner
            | FragDepth | LastFragDepth => ValueType::FLOAT,
            PointCoord | SamplePosition => ValueType::FLOAT.with_lanes(2),
            Normal | TessCoord => ValueType::FLOAT.with_lanes(3),
            Layer | ViewportIndex | PrimitiveID | FragStencilRef | SampleMask | VertexID | InstanceID | BaseVertex
            | BaseInstance | DrawID | InvocationID | PatchVerticesIn | SampleID | SampleMaskIn
            | LocalInvocationIndex | SubGroupSize | SubGroupInvocation | ViewID | NumSubgroups | SubgroupID
            | LastFragStencil => ValueType::INT,
            NumWorkGroups | WorkGroupID | LocalInvocationID | GlobalInvocationID | LocalGroupSize => {
                ValueType::INT.with_lanes(3)
            }
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                ValueType::INT.with_lanes(4)
            }
            SubGroupEqMask | SubGroupGeMask | SubGroupGtMask | SubGroupLeMask | SubGroupLtMask => {
                ValueType::new(Kind::Int64, 1)
            }
            FrontFacing | HelperInvocation => ValueType::BOOL,
            _ => ValueType::FLOAT.with_lanes(4),
        }
    }

    /// Whether it is an array of floats that holds four elements a slot.
    pub(crate) fn is_compact(self) -> bool {
        matches!(self, Self::ClipDistance | Self::CullDistance | Self::TessLevelOuter | Self::TessLevelInner)
    }
}
