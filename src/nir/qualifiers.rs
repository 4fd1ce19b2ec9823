//! What a declaration says about a variable or block member besides its type.

use serde::{Deserialize, Serialize};

use super::Scalar;

/// A precision qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Precision {
    /// `lowp`
    Low,
    /// `mediump`
    Medium,
    /// `highp`
    High,
}

impl Precision {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Low => "lowp",
            Self::Medium => "mediump",
            Self::High => "highp",
        }
    }

    /// The precision that serves the users of both. `None` is full precision.
    pub(crate) fn higher(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        Some(a?.max(b?))
    }
}

/// An interpolation qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interpolation {
    /// `smooth`
    Smooth,
    /// `flat`
    Flat,
    /// `noperspective`
    NoPerspective,
}

/// Where in the pixel an input is interpolated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sampling {
    /// At the centre.
    #[default]
    Center,
    /// `centroid`
    Centroid,
    /// `sample`
    Sample,
}

/// The memory layout of a block.
///
/// OpenGL leaves the layout of `shared` and `packed` blocks to the driver, so the linker replaces those two with its
/// choice. On the generous targets that is `std430`, as in Mesa's llvmpipe. Other drivers may differ, so on the strict
/// targets it is the larger `std140`. IR that was not linked and still says `Shared` or `Packed` gets `std140`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Packing {
    /// `shared`
    Shared,
    /// `packed`
    Packed,
    /// `std140`
    Std140,
    /// `std430`
    Std430,
}

bitflags::bitflags! {
    /// Memory qualifiers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Access: u8 {
        /// `coherent`
        const COHERENT = 1;
        /// `volatile`
        const VOLATILE = 1 << 1;
        /// `restrict`
        const RESTRICT = 1 << 2;
        /// `readonly`
        const READONLY = 1 << 3;
        /// `writeonly`
        const WRITEONLY = 1 << 4;
    }
}

macro_rules! image_formats {
    ($($texel:ident: $($variant:ident $name:literal)*;)*) => {
        /// The format qualifier of an image.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum ImageFormat {
            $($(#[doc = concat!("`", $name, "`")] $variant,)*)*
        }

        impl ImageFormat {
            /// The format that a layout qualifier names.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name => Some(Self::$variant),)*)*
                    _ => None,
                }
            }

            /// The layout qualifier.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            /// The type of a texel's components.
            pub fn texel(self) -> Scalar {
                match self { $($(Self::$variant)|* => Scalar::$texel,)* }
            }
        }
    };
}

image_formats! {
    Float: Rgba32f "rgba32f" Rgba16f "rgba16f" Rg32f "rg32f" Rg16f "rg16f" R11fG11fB10f "r11f_g11f_b10f" R32f "r32f"
        R16f "r16f" Rgba16 "rgba16" Rgb10A2 "rgb10_a2" Rgba8 "rgba8" Rg16 "rg16" Rg8 "rg8" R16 "r16" R8 "r8"
        Rgba16Snorm "rgba16_snorm" Rgba8Snorm "rgba8_snorm" Rg16Snorm "rg16_snorm" Rg8Snorm "rg8_snorm"
        R16Snorm "r16_snorm" R8Snorm "r8_snorm";
    Int: Rgba32i "rgba32i" Rgba16i "rgba16i" Rgba8i "rgba8i" Rg32i "rg32i" Rg16i "rg16i" Rg8i "rg8i" R32i "r32i"
        R16i "r16i" R8i "r8i";
    Uint: Rgba32ui "rgba32ui" Rgba16ui "rgba16ui" Rgb10A2ui "rgb10_a2ui" Rgba8ui "rgba8ui" Rg32ui "rg32ui"
        Rg16ui "rg16ui" Rg8ui "rg8ui" R32ui "r32ui" R16ui "r16ui" R8ui "r8ui";
}

/// A declaration's qualifiers, with the defaults of its scope and block applied. `None` means not stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Qualifiers {
    /// The precision, stated or default. Only GLSL ES records one.
    pub precision: Option<Precision>,
    /// `smooth`, `flat` or `noperspective`.
    pub interpolation: Option<Interpolation>,
    /// `centroid` or `sample`.
    pub sampling: Sampling,
    /// `patch`
    pub patch: bool,
    /// `invariant`
    pub invariant: bool,
    /// `precise`
    pub precise: bool,
    /// A fragment output that starts with the framebuffer's value.
    pub fetch: bool,
    /// The memory qualifiers.
    pub access: Access,
    /// A block's layout.
    pub packing: Option<Packing>,
    /// Whether the matrices in a block member are stored by rows.
    pub row_major: bool,
    /// An image's format.
    pub format: Option<ImageFormat>,
    /// `location`. A block's own location is not copied to its members.
    pub location: Option<u32>,
    /// `component`
    pub component: Option<u32>,
    /// `index`, for dual-source blending.
    pub index: Option<u32>,
    /// `binding`
    pub binding: Option<u32>,
    /// `offset`. Every atomic counter has one, stated or implied.
    pub offset: Option<u32>,
    /// `align`
    pub align: Option<u32>,
    /// `stream`
    pub stream: u32,
    /// `xfb_buffer`, stated or inherited.
    pub xfb_buffer: Option<u32>,
    /// `xfb_offset`, stated or implied by the block's.
    pub xfb_offset: Option<u32>,
    /// `noncoherent`: a fetch sees only what was drawn before the last barrier.
    pub noncoherent: bool,
    /// `yuv`, on a fragment output.
    pub yuv: bool,
    /// `bindless_sampler` or `bindless_image`, stated or default: the uniform may be given handles.
    pub bindless: bool,
}
