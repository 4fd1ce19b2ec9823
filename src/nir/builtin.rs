//! The built-in inputs, outputs and system values.

use serde::{Deserialize, Serialize};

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
}
