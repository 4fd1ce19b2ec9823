//! piglit's test textures, and their parameters.

use ash::vk;
use glslink::nir::lower::DepthMode;
use glslink::nir::{Dim, Scalar};
use glslink::target::Api;

use super::{Session, unknown_command};
use crate::conformance::format::Format;
use crate::conformance::image::{Color, Image};
use crate::conformance::vulkan::Sampler;
use crate::conformance::words::{count, counts, floats, integers};
use crate::conformance::{Run, Stop};

const RGBW: [Color; 4] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];

const YMCK: [Color; 4] = [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]];

pub(super) const NEAREST: Sampler = Sampler {
    mag: vk::Filter::NEAREST,
    min: vk::Filter::NEAREST,
    mipmaps: None,
    wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 3],
    border: [0.0; 4],
    compare: vk::CompareOp::GREATER,
    bias: 0.0,
    base_level: 0,
    max_level: 1000,
    swizzle: [vk::ComponentSwizzle::IDENTITY; 4],
};

#[derive(Clone, Copy)]
pub(super) struct TextureObject {
    pub image: usize,
    /// The shape, and whether it has layers.
    pub target: (Dim, bool),
    pub sampler: Sampler,
    pub depth_mode: DepthMode,
    /// Whether s, t and r wrap by `GL_CLAMP`.
    pub clamp: [bool; 3],
    /// Whether its texels are Y, U, V and alpha.
    pub yuv: bool,
}

impl TextureObject {
    /// The device's sampler. Under `GL_CLAMP` the shader clamps the coordinate, and a linear filter meets the border.
    pub fn device_sampler(&self) -> Sampler {
        let mut sampler = self.sampler;
        let linear = sampler.min == vk::Filter::LINEAR || sampler.mag == vk::Filter::LINEAR;
        for (wrap, clamp) in sampler.wrap.iter_mut().zip(self.clamp) {
            if clamp && linear {
                *wrap = vk::SamplerAddressMode::CLAMP_TO_BORDER;
            }
        }
        sampler
    }
}

/// piglit's integer texture, which folds its two constants into the channels that the format has.
fn integer_texture(format: Format, [width, height]: [u32; 2], [b, a]: [i32; 2]) -> Run<Image> {
    if format.scalar() == Scalar::Float {
        return Err(Stop::Fail("an integer texture needs an integer format".into()));
    }
    Image::new(format, Dim::D2, [width, height, 1], 1, |[x, y, ..]| {
        let (x, y) = (x as i32, y as i32);
        match format.channels() {
            1 => [x.wrapping_add(y.wrapping_mul(b)).wrapping_add(a), 0, 0, 1],
            2 => [x.wrapping_add(b), y.wrapping_add(a), 0, 1],
            3 => [x, y, b.wrapping_add(a), 1],
            _ => [x, y, b, a],
        }
    })
}

/// Bottom left, bottom right, top left and top right: tiles of a size, repeated as far as the image reaches.
fn tiles(format: Format, [width, height]: [u32; 2], tile: [u32; 2], colors: [Color; 4]) -> Run<Image> {
    let paint = |at: [u32; 4]| colors[(at[0] / tile[0].max(1) % 2 + at[1] / tile[1].max(1) % 2 * 2) as usize];
    Image::new(format, Dim::D2, [width, height, 1], 1, paint)
}

/// Depths that rise from 0 at the left to 1 at the right.
fn gradient(dim: Dim, size: [u32; 3]) -> Run<Image> {
    Image::new(Format::SHADOW, dim, size, 1, |at| [at[0] as f32 / (size[0].max(2) - 1) as f32; 4])
}

fn colors<const N: usize>(words: &[&str]) -> Run<[Color; N]> {
    let mut colors = [[0.0; 4]; N];
    for (index, color) in colors.iter_mut().enumerate() {
        *color = floats(words.get(4 * index..).unwrap_or_default())?;
    }
    Ok(colors)
}

/// The image that a `texture` command describes after its kind and unit, and whether it has layers.
fn paint(kind: &[&str], words: &[&str], sampler: &mut Sampler) -> Run<(Image, bool)> {
    let layer_colors = |dim, size| Image::new(Format::RGBA8, dim, size, 1, |at| RGBW[at[2] as usize % 4]);
    let image = match (kind, words) {
        (["rgbw"], [_, _, format @ ..]) => {
            let ([width, height], format) = (counts(words)?, Format::named(format.first().unwrap_or(&"GL_RGBA"))?);
            let quadrant = |at: [u32; 4]| RGBW[usize::from(at[0] >= width / 2) + 2 * usize::from(at[1] >= height / 2)];
            Image::new(format, Dim::D2, [width, height, 1], 1, quadrant)
        }
        (["rgbw", "1D"], []) => Image::new(Format::RGBA8, Dim::D1, [4, 1, 1], 1, |at| RGBW[at[0] as usize]),
        (["rgbw", "3D"], []) => {
            Image::new(Format::RGBA8, Dim::D3, [2; 3], 1, |[x, y, z, _]| [RGBW, YMCK][z as usize][(x + 2 * y) as usize])
        }
        (["rgbw", "1DArray"], _) => counts(words).and_then(|[width, layers]| layer_colors(Dim::D1, [width, 1, layers])),
        (["rgbw" | "junk", "2DArray"], _) => layer_colors(Dim::D2, counts(words)?),
        (["miptree"], []) => {
            sampler.mipmaps = Some(vk::SamplerMipmapMode::NEAREST);
            Image::new(Format::RGBA8, Dim::D2, [8, 8, 1], 4, |at| RGBW[at[3] as usize])
        }
        (["checkerboard"], ["0", _, _, rest @ ..]) => {
            let (size, [first, second]) = (counts(&words[1..])?, colors(rest)?);
            (sampler.wrap, sampler.border) = ([vk::SamplerAddressMode::CLAMP_TO_BORDER; 3], RGBW[0]);
            tiles(Format::RGBA8, size, size.map(|side| side / 2), [first, second, second, first])
        }
        (["quads"], ["0", _, _, _, _, rest @ ..]) => {
            tiles(Format::RGBA8, counts(&words[1..])?, counts(&words[3..])?, colors(rest)?)
        }
        (["integer"], [_, _, _, _, format]) => {
            integer_texture(Format::named(format)?, counts(words)?, integers(&words[2..])?)
        }
        (["external"], _) => {
            let texels: [Color; 4] = colors(words)?;
            Image::new(Format::RGBA8, Dim::External, [2, 2, 1], 1, |[x, y, ..]| texels[(x + 2 * y) as usize])
        }
        (["storage"], ["2D", format, size @ ..]) => {
            let [levels, width, height] = counts(size)?;
            Image::new(Format::named(format)?, Dim::D2, [width, height, 1], levels, |_| [0.0; 4])
        }
        (["shadow1D"], _) => counts(words).and_then(|[width]| gradient(Dim::D1, [width, 1, 1])),
        (["shadow1DArray"], _) => counts(words).and_then(|[width, layers]| gradient(Dim::D1, [width, 1, layers])),
        (["shadow2D"], _) => counts(words).and_then(|[width, height]| gradient(Dim::D2, [width, height, 1])),
        (["shadowRect"], _) => counts(words).and_then(|[width, height]| gradient(Dim::Rect, [width, height, 1])),
        (["shadow2DArray"], _) => gradient(Dim::D2, counts(words)?),
        _ => Err(unknown_command()),
    };
    Ok((image?, kind.iter().any(|word| word.ends_with("Array"))))
}

/// The position of a word among the choices, which are in the order of Vulkan's enumerants.
fn choice(word: &str, choices: &str) -> Run<i32> {
    choices.split(' ').position(|choice| choice == word).map(|position| position as i32).ok_or_else(unknown_command)
}

impl Session<'_> {
    pub(super) fn texture(&mut self, words: &[&str]) -> Run {
        let unit = words.iter().position(|word| word.parse::<u32>().is_ok()).ok_or_else(unknown_command)?;
        let mut sampler = NEAREST;
        let (image, arrayed) = paint(&words[..unit], &words[unit + 1..], &mut sampler)?;
        let depth_mode =
            if self.gl.target().api() == Api::Compatibility { DepthMode::Luminance } else { DepthMode::Red };
        let target = (image.dim, arrayed);
        let image = self.add_image(image);
        let object = TextureObject { image, target, sampler, depth_mode, clamp: [false; 3], yuv: false };
        self.active_unit = count(words[unit])?;
        self.textures.entry(self.active_unit).or_default().push(object);
        Ok(())
    }

    pub(super) fn bound_texture(&mut self, unit: u32) -> Run<&mut TextureObject> {
        let bound = self.textures.get_mut(&unit).and_then(|objects| objects.last_mut());
        bound.ok_or_else(|| Stop::Fail(format!("texture unit {unit} has no texture")))
    }

    pub(super) fn bind_image(&mut self, unit: u32, format: Format) -> Run {
        let image = self.bound_texture(unit)?.image;
        if self.memory.images[image].format != format {
            return Err(Stop::Skip("the runner cannot view a texture in another format".into()));
        }
        self.image_units.insert(unit, image);
        Ok(())
    }

    pub(super) fn texture_parameter(&mut self, words: &[&str]) -> Run {
        let TextureObject { sampler, depth_mode, clamp, yuv, .. } = self.bound_texture(self.active_unit)?;
        let [name, value, ..] = *words else { return Err(unknown_command()) };
        match name {
            "mag" => sampler.mag = vk::Filter::from_raw(choice(value, "nearest linear")?),
            "min" => {
                let (filter, mipmaps) =
                    value.split_once("_mipmap_").map_or((value, None), |(filter, mode)| (filter, Some(mode)));
                sampler.min = vk::Filter::from_raw(choice(filter, "nearest linear")?);
                sampler.mipmaps = mipmaps
                    .map(|mode| choice(mode, "nearest linear"))
                    .transpose()?
                    .map(vk::SamplerMipmapMode::from_raw);
            }
            "wrap_s" | "wrap_t" | "wrap_r" => {
                let axis = choice(&name[5..], "s t r")? as usize;
                clamp[axis] = value == "clamp";
                let value = if clamp[axis] { "clamp_to_edge" } else { value };
                let mode = choice(value, "repeat mirrored_repeat clamp_to_edge clamp_to_border")?;
                sampler.wrap[axis] = vk::SamplerAddressMode::from_raw(mode);
            }
            "color_model" if matches!(value, "rgb" | "yuv") => *yuv = value == "yuv",
            "swizzle_r" | "swizzle_g" | "swizzle_b" | "swizzle_a" => {
                let source = choice(value, "identity zero one red green blue alpha")?;
                sampler.swizzle[choice(&name[8..], "r g b a")? as usize] = vk::ComponentSwizzle::from_raw(source);
            }
            "compare_func" => {
                sampler.compare =
                    vk::CompareOp::from_raw(choice(value, "never less equal lequal greater notequal gequal always")?);
            }
            "depth_mode" => {
                let modes = [DepthMode::Luminance, DepthMode::Intensity, DepthMode::Alpha, DepthMode::Red];
                *depth_mode = modes[choice(value, "luminance intensity alpha red")? as usize];
            }
            "border_color" => sampler.border = floats(&words[1..])?,
            "lod_bias" => [sampler.bias] = floats(&[value])?,
            "base_level" => sampler.base_level = count(value)?,
            "max_level" => sampler.max_level = count(value)?,
            _ => return Err(unknown_command()),
        }
        Ok(())
    }
}
