//! `glDrawPixels` and its pixel transfer state. piglit has no commands for these.

use ash::vk::{CullModeFlags, PolygonMode};
use glslink::nir::lower::DrawPixels;
use glslink::nir::{Builtin, Dim, Slot, State};

use super::draw::corners;
use super::vertices::Attributes;
use super::{Session, unknown_command};
use crate::conformance::format::Format;
use crate::conformance::image::{Color, Image};
use crate::conformance::words::{count, floats};
use crate::conformance::{Run, Stop};

#[derive(Default)]
pub(super) struct Pixels {
    scale_and_bias: bool,
    /// The image that `gl_Pixels` reads, while a rectangle of pixels is drawn.
    source: Option<usize>,
    /// The image that `gl_PixelMaps` reads.
    maps: Option<usize>,
}

impl Pixels {
    /// The image behind one of the samplers that the variant adds.
    pub fn image_of(&self, sampler: &str) -> Option<usize> {
        match sampler {
            "gl_Pixels" => self.source,
            "gl_PixelMaps" => self.maps,
            _ => None,
        }
    }
}

impl Session<'_> {
    pub(super) fn pixel_transfer(&mut self, words: &[&str]) -> Run {
        match *words {
            [which @ ("scale" | "bias"), ref values @ ..] => {
                let state = if which == "scale" { State::PixelScale } else { State::PixelBias };
                self.fixed.set(state, floats(values)?);
                self.pixels.scale_and_bias = true;
            }
            ["map", "off"] => self.pixels.maps = None,
            ["map", ref values @ ..] => {
                let entries: Vec<Color> = values.chunks(4).map(floats).collect::<Run<_>>()?;
                let size = u32::try_from(entries.len()).unwrap_or(u32::MAX);
                let image = Image::new(Format::RGBA32F, Dim::D2, [size, size, 1], 1, |[s, t, ..]| {
                    let [red, _, blue, _] = entries[s as usize];
                    let [_, green, _, alpha] = entries[t as usize];
                    [red, green, blue, alpha]
                })?;
                self.pixels.maps = Some(self.add_image(image));
            }
            _ => return Err(unknown_command()),
        }
        Ok(())
    }

    /// Draws the texels of a unit's texture as pixels, from a position in the window.
    pub(super) fn draw_pixels(&mut self, unit: &str, position: &[&str]) -> Run {
        let [x, y] = floats(position)?;
        let source = self.bound_texture(count(unit)?)?.image;
        let Image { dim, width, height, format, .. } = self.memory.images[source];
        if dim != Dim::D2 || !format.scalar().is_float() || format.is_depth() {
            return Err(Stop::Skip("the runner draws pixels only from two-dimensional textures of colours".into()));
        }

        let mut call = self.draw_call("GL_TRIANGLE_STRIP", [0, 4]);
        call.attributes = Attributes::default();
        call.attributes.set(Slot::Generic(0), &corners(self.window_to_clip([x, y, width as f32, height as f32])));
        call.attributes.set(Slot::Builtin(Builtin::MultiTexCoord0, 0), &corners([0.0, 0.0, 1.0, 1.0]));
        // Pixels are not a polygon: they are always filled, and face the front.
        call.raster.polygon_mode = PolygonMode::FILL;
        call.raster.cull = CullModeFlags::NONE;
        call.raster.clockwise = false;

        let mut transfer = DrawPixels::default();
        transfer.scale_and_bias = self.pixels.scale_and_bias;
        transfer.maps = self.pixels.maps.is_some();
        call.pixels = Some(transfer);
        self.pixels.source = Some(source);
        self.draw_arrays(call)
    }
}
