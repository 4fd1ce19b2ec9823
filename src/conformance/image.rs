//! Images in host memory. The bottom row comes first, as in OpenGL.

use std::path::Path;

use ash::vk;
use glslink::nir::{Dim, Scalar};

use super::{Run, Stop};

pub type Color = [f32; 4];

/// The most that every Vulkan device takes.
const MAX_SIDE: u32 = 4096;
const MAX_LAYERS: u32 = 256;
const MAX_TEXELS: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub vulkan: vk::Format,
    channels: usize,
    channel: Channel,
}

#[derive(Clone, Copy, PartialEq)]
enum Channel {
    Unorm8,
    Unorm16,
    Word(Scalar),
}

impl Format {
    pub const RGBA8: Self = Self { vulkan: vk::Format::R8G8B8A8_UNORM, channels: 4, channel: Channel::Unorm8 };
    /// That of depth buffers.
    pub const DEPTH: Self = Self { vulkan: vk::Format::D32_SFLOAT, channels: 1, channel: Channel::Word(Scalar::Float) };
    /// That of depth textures. It is normalised, so that comparisons clamp their reference.
    pub const SHADOW: Self = Self { vulkan: vk::Format::D16_UNORM, channels: 1, channel: Channel::Unorm16 };

    pub fn named(name: &str) -> Run<Self> {
        let (vulkan, channels, word) = match name {
            // OpenGL lets a generic compressed format stay uncompressed.
            "GL_RGBA" | "GL_RGBA8" | "GL_COMPRESSED_RGBA" => return Ok(Self::RGBA8),
            "GL_R32F" => (vk::Format::R32_SFLOAT, 1, Scalar::Float),
            "GL_R32I" => (vk::Format::R32_SINT, 1, Scalar::Int),
            "GL_R32UI" => (vk::Format::R32_UINT, 1, Scalar::Uint),
            "GL_RG32F" => (vk::Format::R32G32_SFLOAT, 2, Scalar::Float),
            "GL_RGBA32F" => (vk::Format::R32G32B32A32_SFLOAT, 4, Scalar::Float),
            "GL_RGBA32I" => (vk::Format::R32G32B32A32_SINT, 4, Scalar::Int),
            "GL_RGBA32UI" => (vk::Format::R32G32B32A32_UINT, 4, Scalar::Uint),
            _ => return Err(Stop::Skip(format!("the runner has no format {name}"))),
        };
        Ok(Self { vulkan, channels, channel: Channel::Word(word) })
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
        self == Self::DEPTH || self == Self::SHADOW
    }

    fn bytes(self) -> usize {
        self.channels
            * match self.channel {
                Channel::Unorm8 => 1,
                Channel::Unorm16 => 2,
                Channel::Word(_) => 4,
            }
    }

    fn encode(self, color: Color, out: &mut Vec<u8>) {
        for &value in &color[..self.channels] {
            match self.channel {
                Channel::Unorm8 => out.push((value * 255.0).round() as u8),
                Channel::Unorm16 => out.extend(((value * 65535.0).round() as u16).to_le_bytes()),
                Channel::Word(Scalar::Float) => out.extend(value.to_le_bytes()),
                Channel::Word(_) => out.extend((value as i64 as u32).to_le_bytes()),
            }
        }
    }

    fn decode(self, texel: &[u8]) -> Color {
        std::array::from_fn(|at| match self.channel {
            _ if at >= self.channels => f32::from(at == 3),
            Channel::Unorm8 => f32::from(texel[at]) / 255.0,
            Channel::Unorm16 => f32::from(u16::from_le_bytes(texel.as_chunks().0[at])) / 65535.0,
            Channel::Word(scalar) => {
                super::words::value(u32::from_le_bytes(texel.as_chunks().0[at]).into(), scalar) as f32
            }
        })
    }
}

#[derive(Clone)]
pub struct Image {
    pub format: Format,
    pub dim: Dim,
    pub width: u32,
    pub height: u32,
    /// Those of an array, or the slices of a three-dimensional image, which has one level.
    pub layers: u32,
    pub levels: u32,
    /// The levels in order, each with all its layers.
    pub bytes: Vec<u8>,
}

impl Image {
    /// An image of `[width, height, layers]`, whose texel at `[x, y, layer, level]` `paint` gives.
    pub fn new(
        format: Format,
        dim: Dim,
        [width, height, layers]: [u32; 3],
        levels: u32,
        paint: impl Fn([u32; 4]) -> Color,
    ) -> Run<Self> {
        let texels = u64::from(width.min(MAX_SIDE)) * u64::from(height.min(MAX_SIDE)) * u64::from(layers);
        if width.max(height) > MAX_SIDE || layers > MAX_LAYERS || !(1..=MAX_TEXELS).contains(&texels) {
            return Err(Stop::Skip(format!("the runner cannot make an image of {width} x {height} x {layers} texels")));
        }
        let levels = levels.clamp(1, width.max(height).ilog2() + 1);
        let mut image = Self { format, dim, width, height, layers, levels, bytes: Vec::new() };
        for level in 0..levels {
            let [width, height] = image.size(level);
            for (layer, y) in (0..layers).flat_map(|layer| (0..height).map(move |y| (layer, y))) {
                (0..width).for_each(|x| format.encode(paint([x, y, layer, level]), &mut image.bytes));
            }
        }
        Ok(image)
    }

    pub fn array_layers(&self) -> u32 {
        if self.dim == Dim::D3 { 1 } else { self.layers }
    }

    pub fn size(&self, level: u32) -> [u32; 2] {
        [self.width, self.height].map(|side| (side >> level).max(1))
    }

    pub fn level_offset(&self, level: u32) -> usize {
        let texels: u32 = (0..level).map(|level| self.size(level).iter().product::<u32>() * self.layers).sum();
        texels as usize * self.format.bytes()
    }

    /// Clears every layer of the first level.
    pub fn clear(&mut self, color: Color) {
        let (mut texel, end) = (Vec::new(), self.level_offset(1));
        self.format.encode(color, &mut texel);
        self.bytes[..end].copy_from_slice(&texel.repeat(end / texel.len()));
    }

    /// A texel of the first layer and level.
    pub fn texel(&self, x: u32, y: u32) -> Color {
        self.format.decode(&self.bytes[(y * self.width + x) as usize * self.format.bytes()..][..self.format.bytes()])
    }

    pub fn save_png(&self, path: &Path) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        for y in (0..self.height).rev() {
            (0..self.width).for_each(|x| Format::RGBA8.encode(self.texel(x, y), &mut bytes));
        }
        let mut encoder = png::Encoder::new(std::fs::File::create(path)?, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        Ok(encoder.write_header()?.write_image_data(&bytes)?)
    }
}
