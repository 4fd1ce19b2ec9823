//! What a stage's `layout(...) in;` and `layout(...) out;` declarations say.

use serde::{Deserialize, Serialize};

use super::op::choices;

choices! {
    /// A primitive that a stage reads or makes.
    Primitive {
        Points "`points`",
        Lines "`lines`",
        LinesAdjacency "`lines_adjacency`",
        Triangles "`triangles`",
        TrianglesAdjacency "`triangles_adjacency`",
        LineStrip "`line_strip`",
        TriangleStrip "`triangle_strip`",
        Quads "`quads`",
        Isolines "`isolines`",
    }
    /// How the tessellator divides an edge.
    Spacing {
        Equal "`equal_spacing`",
        FractionalEven "`fractional_even_spacing`",
        FractionalOdd "`fractional_odd_spacing`",
    }
    /// The order of a tessellated triangle's vertices.
    Winding {
        Cw "`cw`",
        Ccw "`ccw`",
    }
    /// What a fragment shader promises about the depth that it writes.
    DepthLayout {
        Any "`depth_any`",
        Greater "`depth_greater`",
        Less "`depth_less`",
        Unchanged "`depth_unchanged`",
    }
    /// Which fragments wait for each other's critical sections, and whether in the order of their primitives.
    Interlock {
        PixelOrdered "`pixel_interlock_ordered`",
        PixelUnordered "`pixel_interlock_unordered`",
        SampleOrdered "`sample_interlock_ordered`",
        SampleUnordered "`sample_interlock_unordered`",
    }
}

impl Interlock {
    pub(crate) const ALL: [Self; 4] =
        [Self::PixelOrdered, Self::PixelUnordered, Self::SampleOrdered, Self::SampleUnordered];

    /// The layout qualifier.
    pub(crate) fn qualifier(self) -> &'static str {
        match self {
            Self::PixelOrdered => "pixel_interlock_ordered",
            Self::PixelUnordered => "pixel_interlock_unordered",
            Self::SampleOrdered => "sample_interlock_ordered",
            Self::SampleUnordered => "sample_interlock_unordered",
        }
    }
}

impl Primitive {
    /// The vertices that a geometry shader gets of this primitive.
    pub fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip | Self::Isolines => 2,
            Self::Triangles | Self::TriangleStrip => 3,
            Self::LinesAdjacency | Self::Quads => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}

/// The settings of a whole stage. `None` means not stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StageLayout {
    /// A geometry shader's input primitive, or an evaluation shader's domain.
    pub input: Option<Primitive>,
    /// A geometry shader's output primitive.
    pub output: Option<Primitive>,
    /// A control shader's `vertices`, or a geometry shader's `max_vertices`.
    pub vertices: Option<u32>,
    /// A geometry shader's `invocations`.
    pub invocations: Option<u32>,
    /// An evaluation shader's spacing.
    pub spacing: Option<Spacing>,
    /// An evaluation shader's winding.
    pub winding: Option<Winding>,
    /// `point_mode`
    pub point_mode: bool,
    /// A compute shader's local size.
    pub local_size: Option<[u32; 3]>,
    /// `early_fragment_tests`
    pub early_fragment_tests: bool,
    /// `post_depth_coverage`
    pub post_depth_coverage: bool,
    /// `origin_upper_left`
    pub origin_upper_left: bool,
    /// `pixel_center_integer`
    pub pixel_center_integer: bool,
    /// The layout of `gl_FragDepth`.
    pub depth: Option<DepthLayout>,
    /// The `xfb_stride` of each buffer.
    pub xfb_strides: [Option<u32>; 4],
    /// A vertex shader's `num_views`.
    pub views: Option<u32>,
    /// `local_size_variable`: each dispatch gives the local size.
    pub variable_local_size: bool,
    /// A fragment shader's kind of interlock. One that states none gets [`Interlock::PixelOrdered`].
    pub interlock: Option<Interlock>,
    /// Whether the code may reach a texture or an image through a handle, as `ARB_bindless_texture` allows.
    pub bindless: bool,
}
