//! The equations of `KHR_blend_equation_advanced`, which a fragment shader must declare before a draw may use them.

use serde::{Deserialize, Serialize};

use super::op::choices;

choices! {
    /// An advanced blend equation.
    BlendEquation {
        Multiply "`GL_MULTIPLY`",
        Screen "`GL_SCREEN`",
        Overlay "`GL_OVERLAY`",
        Darken "`GL_DARKEN`",
        Lighten "`GL_LIGHTEN`",
        ColorDodge "`GL_COLORDODGE`",
        ColorBurn "`GL_COLORBURN`",
        HardLight "`GL_HARDLIGHT`",
        SoftLight "`GL_SOFTLIGHT`",
        Difference "`GL_DIFFERENCE`",
        Exclusion "`GL_EXCLUSION`",
        HslHue "`GL_HSL_HUE`",
        HslSaturation "`GL_HSL_SATURATION`",
        HslColor "`GL_HSL_COLOR`",
        HslLuminosity "`GL_HSL_LUMINOSITY`",
    }
}

/// Each equation, with its layout qualifier and its enumerant.
const EQUATIONS: [(BlendEquation, &str, u32); 15] = [
    (BlendEquation::Multiply, "blend_support_multiply", 0x9294),
    (BlendEquation::Screen, "blend_support_screen", 0x9295),
    (BlendEquation::Overlay, "blend_support_overlay", 0x9296),
    (BlendEquation::Darken, "blend_support_darken", 0x9297),
    (BlendEquation::Lighten, "blend_support_lighten", 0x9298),
    (BlendEquation::ColorDodge, "blend_support_colordodge", 0x9299),
    (BlendEquation::ColorBurn, "blend_support_colorburn", 0x929A),
    (BlendEquation::HardLight, "blend_support_hardlight", 0x929B),
    (BlendEquation::SoftLight, "blend_support_softlight", 0x929C),
    (BlendEquation::Difference, "blend_support_difference", 0x929E),
    (BlendEquation::Exclusion, "blend_support_exclusion", 0x92A0),
    (BlendEquation::HslHue, "blend_support_hsl_hue", 0x92AD),
    (BlendEquation::HslSaturation, "blend_support_hsl_saturation", 0x92AE),
    (BlendEquation::HslColor, "blend_support_hsl_color", 0x92AF),
    (BlendEquation::HslLuminosity, "blend_support_hsl_luminosity", 0x92B0),
];

impl BlendEquation {
    /// The equation of an enumerant, such as `GL_MULTIPLY`.
    pub fn from_gl_enum(gl_enum: u32) -> Option<Self> {
        EQUATIONS.iter().find(|&&(.., own)| own == gl_enum).map(|&(equation, ..)| equation)
    }

    /// The equation that a layout qualifier such as `blend_support_multiply` names.
    pub fn from_qualifier(qualifier: &str) -> Option<Self> {
        EQUATIONS.iter().find(|&&(_, own, _)| own == qualifier).map(|&(equation, ..)| equation)
    }
}

/// A set of advanced blend equations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlendSupport(u16);

impl BlendSupport {
    /// The equations that a layout qualifier stands for.
    pub(crate) fn named(qualifier: &str) -> Option<Self> {
        if qualifier == "blend_support_all_equations" {
            return Some(Self((1 << EQUATIONS.len()) - 1));
        }
        EQUATIONS.iter().position(|&(_, name, _)| name == qualifier).map(|position| Self(1 << position))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn rows(self) -> impl Iterator<Item = (BlendEquation, &'static str, u32)> {
        EQUATIONS.into_iter().enumerate().filter(move |(position, _)| self.0 >> position & 1 != 0).map(|(_, row)| row)
    }

    /// Whether it has the equation of an enumerant, such as `GL_MULTIPLY`.
    pub fn contains(self, gl_enum: u32) -> bool {
        self.rows().any(|(.., own)| own == gl_enum)
    }

    /// The layout qualifier of each equation, such as `blend_support_multiply`.
    pub fn qualifiers(self) -> impl Iterator<Item = &'static str> {
        self.rows().map(|(_, qualifier, _)| qualifier)
    }
}
