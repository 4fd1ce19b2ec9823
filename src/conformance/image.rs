//! Images in host memory. The bottom row comes first, as in OpenGL, unless a framebuffer is flipped.

use std::path::Path;

use glslink::nir::Dim;

use super::format::{Format, Texel};
use super::{Run, Stop};

pub type Color = [f32; 4];

/// The most that every Vulkan device takes.
const MAX_SIDE: u32 = 4096;
const MAX_LAYERS: u32 = 256;
const MAX_TEXELS: u64 = 1 << 24;

#[derive(Clone)]
pub struct Image {
    pub format: Format,
    pub dim: Dim,
    pub width: u32,
    pub height: u32,
    /// Those of an array, or the slices of a three-dimensional image, which has one level.
    pub layers: u32,
    pub levels: u32,
    /// The levels in order, each with all its layers. Of a multisampled image, the resolved pixels.
    pub bytes: Vec<u8>,
    pub samples: u32,
    /// Whether it has been cleared since the device last wrote it.
    pub cleared: bool,
    pub top_row_first: bool,
}

impl Image {
    /// An image of `[width, height, layers]`, whose texel at `[x, y, layer, level]` `paint` gives.
    pub fn new<T: Into<f64>>(
        format: Format,
        dim: Dim,
        [width, height, layers]: [u32; 3],
        levels: u32,
        paint: impl Fn([u32; 4]) -> [T; 4],
    ) -> Run<Self> {
        let texels = u64::from(width.min(MAX_SIDE)) * u64::from(height.min(MAX_SIDE)) * u64::from(layers);
        if width.max(height) > MAX_SIDE || layers > MAX_LAYERS || !(1..=MAX_TEXELS).contains(&texels) {
            return Err(Stop::Skip(format!("the runner cannot make an image of {width} x {height} x {layers} texels")));
        }
        let levels = levels.clamp(1, width.max(height).ilog2() + 1);
        let mut image = Self {
            format,
            dim,
            width,
            height,
            layers,
            levels,
            bytes: Vec::new(),
            samples: 1,
            cleared: false,
            top_row_first: false,
        };
        for level in 0..levels {
            let [width, height] = image.size(level);
            for layer in 0..layers {
                for y in 0..height {
                    for x in 0..width {
                        format.encode(paint([x, y, layer, level]).map(T::into), &mut image.bytes);
                    }
                }
            }
        }
        Ok(image)
    }

    /// Gives each pixel of a new image this many samples, all zero.
    pub fn make_multisampled(&mut self, samples: u32) {
        self.samples = samples;
        self.clear([0.0; 4]);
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
        let mut texel = Vec::new();
        self.format.encode(color.map(f64::from), &mut texel);
        let end = self.level_offset(1);
        self.bytes[..end].copy_from_slice(&texel.repeat(end / texel.len()));
        self.cleared = true;
    }

    /// The row in memory that is `y` above the bottom, and the other way round.
    fn row(&self, y: u32) -> u32 {
        if self.top_row_first { self.height - 1 - y } else { y }
    }

    /// A texel of the first layer and level.
    pub fn texel(&self, x: u32, y: u32) -> Texel {
        let size = self.format.bytes();
        let start = (self.row(y) * self.width + x) as usize * size;
        self.format.decode(&self.bytes[start..start + size])
    }

    /// Gives each texel of the first layer and level the value that `paint` has for its x and y.
    pub fn repaint(&mut self, paint: impl Fn(u32, u32) -> Texel) {
        let mut bytes = Vec::new();
        for row in 0..self.height {
            for x in 0..self.width {
                self.format.encode(paint(x, self.row(row)), &mut bytes);
            }
        }
        self.bytes[..bytes.len()].copy_from_slice(&bytes);
    }

    pub fn save_png(&self, path: &Path) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        for y in (0..self.height).rev() {
            for x in 0..self.width {
                Format::RGBA8.encode(self.texel(x, y), &mut bytes);
            }
        }
        let mut encoder = png::Encoder::new(std::fs::File::create(path)?, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        Ok(encoder.write_header()?.write_image_data(&bytes)?)
    }
}
