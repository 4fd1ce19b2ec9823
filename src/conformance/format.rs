//! OpenGL's internal formats: the Vulkan format that stores each, and the bits of a texel.

use ash::vk;
use glslink::nir::Scalar;
use half::f16;

use super::{Run, Stop};

/// Red, green, blue and alpha. A double holds every value of every channel.
pub type Texel = [f64; 4];

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub vulkan: vk::Format,
    /// The width of each stored channel. Red has the lowest bits.
    widths: &'static [u32],
    encoding: Encoding,
    base: Base,
    /// Whether a draw to the Vulkan format leaves what OpenGL's would hold.
    pub renderable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unorm,
    Snorm,
    Float,
    Int,
    Uint,
}

/// OpenGL's base internal format. Those that Vulkan lacks are stored as the four channels that a shader reads.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Red,
    Rg,
    Rgb,
    Rgba,
    Alpha,
    Luminance,
    LuminanceAlpha,
    Intensity,
    Depth,
}

/// For each encoding and width, the formats of one, two and four channels.
const UNPACKED: [(Encoding, [u32; 4], [vk::Format; 3]); 12] = {
    use vk::Format as F;
    [
        (Encoding::Unorm, [8; 4], [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM]),
        (Encoding::Unorm, [16; 4], [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM]),
        (Encoding::Snorm, [8; 4], [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM]),
        (Encoding::Snorm, [16; 4], [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM]),
        (Encoding::Float, [16; 4], [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT]),
        (Encoding::Float, [32; 4], [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT]),
        (Encoding::Int, [8; 4], [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT]),
        (Encoding::Int, [16; 4], [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT]),
        (Encoding::Int, [32; 4], [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT]),
        (Encoding::Uint, [8; 4], [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT]),
        (Encoding::Uint, [16; 4], [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT]),
        (Encoding::Uint, [32; 4], [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT]),
    ]
};

impl Format {
    pub const RGBA8: Self = Self::new(vk::Format::R8G8B8A8_UNORM, &[8; 4], Encoding::Unorm, Base::Rgba);
    pub const RGBA32F: Self = Self::new(vk::Format::R32G32B32A32_SFLOAT, &[32; 4], Encoding::Float, Base::Rgba);
    /// That of depth buffers.
    pub const DEPTH: Self = Self::new(vk::Format::D32_SFLOAT, &[32], Encoding::Float, Base::Depth);
    /// That of depth textures. It is normalised, so that comparisons clamp their reference.
    pub const SHADOW: Self = Self::new(vk::Format::D16_UNORM, &[16], Encoding::Unorm, Base::Depth);

    const fn new(vulkan: vk::Format, widths: &'static [u32], encoding: Encoding, base: Base) -> Self {
        let renderable = matches!(base, Base::Red | Base::Rg | Base::Rgb | Base::Rgba);
        Self { vulkan, widths, encoding, base, renderable }
    }

    /// The colour format of a name such as `GL_RG16F`.
    pub fn named(name: &str) -> Run<Self> {
        let plain = name.trim_end_matches("_ARB").trim_end_matches("_EXT");
        let format = plain.strip_prefix("GL_").and_then(Self::parse);
        format.ok_or_else(|| Stop::Skip(format!("the runner has no format {name}")))
    }

    fn parse(name: &str) -> Option<Self> {
        use vk::Format as F;
        // OpenGL lets a generic compressed format stay uncompressed.
        let generic = name.strip_prefix("COMPRESSED_").filter(|rest| !rest.contains(char::is_numeric));
        let sampled_as = |name| Self::unpacked(name).map(|format| Self { renderable: false, ..format });
        match generic.unwrap_or(name) {
            "R11F_G11F_B10F" => Some(Self::new(F::B10G11R11_UFLOAT_PACK32, &[11, 11, 10], Encoding::Float, Base::Rgb)),
            "RGB10_A2" => Some(Self::new(F::A2B10G10R10_UNORM_PACK32, &[10, 10, 10, 2], Encoding::Unorm, Base::Rgba)),
            "RGB10_A2UI" => Some(Self::new(F::A2B10G10R10_UINT_PACK32, &[10, 10, 10, 2], Encoding::Uint, Base::Rgba)),
            "R3_G3_B2" | "RGB565" => Self::unpacked("RGB8"),
            "RGB5_A1" => Self::unpacked("RGBA8"),
            // The commands paint these only with 0 and 1, which every encoding holds exactly.
            "RGB9_E5" => sampled_as("RGB16F"),
            "SRGB" | "SRGB8" => sampled_as("RGB8"),
            "SRGB_ALPHA" | "SRGB8_ALPHA8" => sampled_as("RGBA8"),
            "SLUMINANCE" | "SLUMINANCE8" => sampled_as("LUMINANCE8"),
            "SLUMINANCE_ALPHA" | "SLUMINANCE8_ALPHA8" => sampled_as("LUMINANCE8_ALPHA8"),
            name => Self::unpacked(name),
        }
    }

    /// The format of a name that is a base, a width and an encoding, of which the last two may be left out.
    fn unpacked(name: &str) -> Option<Self> {
        let (base, rest) = split_base(name)?;
        let suffix = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let encoding = match suffix {
            "" => Encoding::Unorm,
            "_SNORM" => Encoding::Snorm,
            "F" => Encoding::Float,
            "I" => Encoding::Int,
            "UI" => Encoding::Uint,
            _ => return None,
        };
        // OpenGL lets a normalised format have more bits than its name asks for.
        let width = match (rest.strip_suffix(suffix)?, encoding) {
            ("" | "2" | "4" | "5" | "6", Encoding::Unorm) | ("", Encoding::Snorm) => 8,
            ("10" | "12", Encoding::Unorm) => 16,
            (digits, _) => digits.parse().ok()?,
        };
        let (_, widths, [one, two, four]) = UNPACKED.iter().find(|row| row.0 == encoding && row.1[0] == width)?;
        Some(match base {
            Base::Red => Self::new(*one, &widths[..1], encoding, base),
            Base::Rg => Self::new(*two, &widths[..2], encoding, base),
            _ => Self::new(*four, widths, encoding, base),
        })
    }

    /// The format that stands in where a shader reads texels of this type and nothing is bound.
    pub fn holding(texel: Scalar) -> Run<Self> {
        Self::named(match texel {
            Scalar::Int => "GL_RGBA32I",
            Scalar::Uint => "GL_RGBA32UI",
            _ => "GL_RGBA8",
        })
    }

    pub fn is_depth(self) -> bool {
        self.base == Base::Depth
    }

    pub fn is_fixed_point(self) -> bool {
        matches!(self.encoding, Encoding::Unorm | Encoding::Snorm)
    }

    pub fn is_signed_fixed_point(self) -> bool {
        self.encoding == Encoding::Snorm
    }

    /// The type of what a shader reads and writes.
    pub fn scalar(self) -> Scalar {
        match self.encoding {
            Encoding::Int => Scalar::Int,
            Encoding::Uint => Scalar::Uint,
            _ => Scalar::Float,
        }
    }

    /// The number of channels that OpenGL's format has. More may be stored.
    pub fn channels(self) -> usize {
        match self.base {
            Base::Rgba => 4,
            Base::Rgb => 3,
            Base::Rg | Base::LuminanceAlpha => 2,
            Base::Red | Base::Alpha | Base::Luminance | Base::Intensity | Base::Depth => 1,
        }
    }

    /// The channels that a draw may write. The stored alpha of a format without one must stay 1.
    pub fn write_mask(self) -> vk::ColorComponentFlags {
        use vk::ColorComponentFlags as Channels;
        if self.base == Base::Rgb { Channels::R | Channels::G | Channels::B } else { Channels::RGBA }
    }

    pub fn bytes(self) -> usize {
        self.widths.iter().sum::<u32>() as usize / 8
    }

    pub fn encode(self, [red, green, blue, alpha]: Texel, out: &mut Vec<u8>) {
        let stored = match self.base {
            Base::Rgb => [red, green, blue, 1.0],
            Base::Alpha => [0.0, 0.0, 0.0, alpha],
            Base::Luminance => [red, red, red, 1.0],
            Base::LuminanceAlpha => [red, red, red, alpha],
            Base::Intensity => [red; 4],
            Base::Red | Base::Rg | Base::Rgba | Base::Depth => [red, green, blue, alpha],
        };
        let mut bits = 0_u128;
        let mut shift = 0;
        for (&width, value) in self.widths.iter().zip(stored) {
            bits |= u128::from(self.encoding.encode(value, width) & largest(width)) << shift;
            shift += width;
        }
        out.extend_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }

    pub fn decode(self, bytes: &[u8]) -> Texel {
        let mut padded = [0; 16];
        padded[..bytes.len()].copy_from_slice(bytes);
        let mut bits = u128::from_le_bytes(padded);
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for (&width, value) in self.widths.iter().zip(&mut texel) {
            *value = self.encoding.decode(bits as u32 & largest(width), width);
            bits >>= width;
        }
        texel
    }
}

/// The base format that a name starts with, and the rest of the name.
fn split_base(name: &str) -> Option<(Base, &str)> {
    const BASES: [(&str, Base); 8] = [
        ("RGBA", Base::Rgba),
        ("RGB", Base::Rgb),
        ("RG", Base::Rg),
        ("RED", Base::Red),
        ("R", Base::Red),
        ("ALPHA", Base::Alpha),
        ("LUMINANCE", Base::Luminance),
        ("INTENSITY", Base::Intensity),
    ];
    let (base, rest) = BASES.iter().find_map(|&(prefix, base)| Some((base, name.strip_prefix(prefix)?)))?;
    match rest.split_once("_ALPHA") {
        Some((_, alpha)) if base == Base::Luminance => Some((Base::LuminanceAlpha, alpha)),
        _ => Some((base, rest)),
    }
}

/// The largest unsigned number of this many bits.
fn largest(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

/// The bits that a float of 10 or 11 bits lacks beside a half, not counting the sign.
fn missing_mantissa(width: u32) -> u32 {
    15 - width
}

impl Encoding {
    fn encode(self, value: f64, width: u32) -> u32 {
        match self {
            Self::Unorm => (value.clamp(0.0, 1.0) * f64::from(largest(width))).round() as u32,
            Self::Snorm => (value.clamp(-1.0, 1.0) * f64::from(largest(width - 1))).round() as i32 as u32,
            Self::Int | Self::Uint => value as i64 as u32,
            Self::Float if width == 32 => (value as f32).to_bits(),
            Self::Float if width == 16 => f16::from_f64(value).to_bits().into(),
            Self::Float => u32::from(f16::from_f64(value.max(0.0)).to_bits()) >> missing_mantissa(width),
        }
    }

    fn decode(self, bits: u32, width: u32) -> f64 {
        let signed = (bits << (32 - width)) as i32 >> (32 - width);
        match self {
            Self::Unorm => f64::from(bits) / f64::from(largest(width)),
            Self::Snorm => (f64::from(signed) / f64::from(largest(width - 1))).max(-1.0),
            Self::Int => signed.into(),
            Self::Uint => bits.into(),
            Self::Float if width == 32 => f32::from_bits(bits).into(),
            Self::Float if width == 16 => f16::from_bits(bits as u16).into(),
            Self::Float => f16::from_bits((bits << missing_mantissa(width)) as u16).into(),
        }
    }
}
