//! The programmable stages of the pipeline.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A shader stage. The graphics stages sort in pipeline order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// The vertex shader.
    Vertex,
    /// The tessellation control shader.
    TessControl,
    /// The tessellation evaluation shader.
    TessEvaluation,
    /// The geometry shader.
    Geometry,
    /// The fragment shader.
    Fragment,
    /// The compute shader.
    Compute,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: &[Stage] =
        &[Self::Vertex, Self::TessControl, Self::TessEvaluation, Self::Geometry, Self::Fragment, Self::Compute];

    /// The name in machine-readable output, such as `tess_control`.
    pub fn name(self) -> &'static str {
        ["vertex", "tess_control", "tess_evaluation", "geometry", "fragment", "compute"][self as usize]
    }

    /// The usual file extension, such as `tesc`.
    pub fn extension(self) -> &'static str {
        ["vert", "tesc", "tese", "geom", "frag", "comp"][self as usize]
    }
}

/// The name in prose, such as "tessellation control".
impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TessControl => "tessellation control",
            Self::TessEvaluation => "tessellation evaluation",
            _ => self.name(),
        })
    }
}
