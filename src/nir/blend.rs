//! The equations of `KHR_blend_equation_advanced`, which a fragment shader must declare before a draw may use them.

use serde::{Deserialize, Serialize};

/// Each equation's layout qualifier and enumerant.
const EQUATIONS: [(&str, u32); 15] = [
    ("blend_support_multiply", 0x9294),
    ("blend_support_screen", 0x9295),
    ("blend_support_overlay", 0x9296),
    ("blend_support_darken", 0x9297),
    ("blend_support_lighten", 0x9298),
    ("blend_support_colordodge", 0x9299),
    ("blend_support_colorburn", 0x929A),
    ("blend_support_hardlight", 0x929B),
    ("blend_support_softlight", 0x929C),
    ("blend_support_difference", 0x929E),
    ("blend_support_exclusion", 0x92A0),
    ("blend_support_hsl_hue", 0x92AD),
    ("blend_support_hsl_saturation", 0x92AE),
    ("blend_support_hsl_color", 0x92AF),
    ("blend_support_hsl_luminosity", 0x92B0),
];

/// A set of advanced blend equations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlendSupport(u16);

impl BlendSupport {
    /// The equations that a layout qualifier stands for.
    pub(crate) fn named(qualifier: &str) -> Option<Self> {
        if qualifier == "blend_support_all_equations" {
            return Some(Self((1 << EQUATIONS.len()) - 1));
        }
        EQUATIONS.iter().position(|&(name, _)| name == qualifier).map(|position| Self(1 << position))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn rows(self) -> impl Iterator<Item = (&'static str, u32)> {
        EQUATIONS.into_iter().enumerate().filter(move |(position, _)| self.0 >> position & 1 != 0).map(|(_, row)| row)
    }

    /// Whether it has the equation of an enumerant, such as `GL_MULTIPLY`.
    pub fn contains(self, gl_enum: u32) -> bool {
        self.rows().any(|(_, equation)| equation == gl_enum)
    }

    /// The layout qualifier of each equation, such as `blend_support_multiply`.
    pub fn qualifiers(self) -> impl Iterator<Item = &'static str> {
        self.rows().map(|(qualifier, _)| qualifier)
    }
}
