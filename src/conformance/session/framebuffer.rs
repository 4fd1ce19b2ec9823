//! The commands that choose, clear and copy framebuffers.

use glslink::nir::{Dim, Scalar};

use super::{Session, WINDOW, unknown_command};
use crate::conformance::format::{Format, Texel};
use crate::conformance::image::Image;
use crate::conformance::words::{count, counts, floats};
use crate::conformance::{Run, Stop};

/// The least `GL_MAX_DRAW_BUFFERS` of OpenGL.
const MAX_DRAW_BUFFERS: usize = 8;

/// Colour attachments of one size.
#[derive(Clone)]
pub(super) struct Framebuffer {
    /// The image of each draw buffer that has one.
    pub colors: Vec<Option<usize>>,
    /// The first of those images, which probes and blits read.
    pub first: usize,
}

impl Framebuffer {
    pub fn of(image: usize) -> Self {
        Self { colors: vec![Some(image)], first: image }
    }

    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.colors.iter().flatten().copied()
    }
}

impl Session<'_> {
    pub(super) fn framebuffer(&mut self, words: &[&str]) -> Run {
        let (draws, reads, words) = match *words {
            ["flip", switch @ ("on" | "off")] => {
                self.flip(switch == "on");
                return Ok(());
            }
            ["draw", ref rest @ ..] => (true, false, rest),
            ["read", ref rest @ ..] => (false, true, rest),
            _ => (true, true, words),
        };
        let framebuffer = match *words {
            ["winsys"] => Framebuffer::of(WINDOW),
            ["tex", "2d" | "layered", ref units @ ..] if units.len() <= MAX_DRAW_BUFFERS => {
                self.attach_textures(units)?
            }
            ["ms", format, ref numbers @ ..] => self.attach_renderbuffer(Format::named(format)?, counts(numbers)?)?,
            _ => return Err(unknown_command()),
        };
        let size = |image: &Image| (image.size(0), image.layers);
        for image in framebuffer.images().map(|image| &self.memory.images[image]) {
            if image.dim != Dim::D2 || size(image) != size(&self.memory.images[framebuffer.first]) {
                return Err(Stop::Skip("the runner draws only to two-dimensional colour textures of one size".into()));
            }
            if !image.format.renderable {
                return Err(Stop::Skip("the runner cannot draw to this format".into()));
            }
        }
        if reads {
            self.read_target = framebuffer.first;
        }
        if draws {
            self.key.draw_buffers = framebuffer.colors.len() as u8;
            self.draw_framebuffer = framebuffer;
        }
        Ok(())
    }

    fn attach_textures(&mut self, units: &[&str]) -> Run<Framebuffer> {
        let mut colors = Vec::new();
        for &unit in units {
            colors.push(if unit == "-1" { None } else { Some(self.bound_texture(count(unit)?)?.image) });
        }
        match colors.iter().flatten().next() {
            Some(&first) => Ok(Framebuffer { colors, first }),
            None => Err(Stop::Fail("a framebuffer needs an attachment".into())),
        }
    }

    fn attach_renderbuffer(&mut self, format: Format, [width, height, samples]: [u32; 3]) -> Run<Framebuffer> {
        let mut image = Image::new(format, Dim::D2, [width, height, 1], 1, |_| [0.0; 4])?;
        if samples > 0 {
            image.make_multisampled(self.gpu.get()?.sample_count(format, samples)?);
        }
        Ok(Framebuffer::of(self.add_image(image)))
    }

    /// Chooses which row of the draw framebuffer is the first in memory. What it holds does not move.
    fn flip(&mut self, top_row_first: bool) {
        // The key stays set, so that one variant serves both orders, as it would in a driver.
        self.key.flip = true;
        for image in self.draw_framebuffer.images() {
            self.memory.images[image].top_row_first = top_row_first;
        }
    }

    pub(super) fn clear(&mut self, words: &[&str]) -> Run {
        match *words {
            ["color", ref color @ ..] => self.clear_color = floats(color)?,
            ["depth", ref depth @ ..] => self.clear_depth = Some(floats::<1>(depth)?[0]),
            [] => {
                for image in self.draw_framebuffer.images() {
                    self.memory.images[image].clear(self.clear_color);
                }
                if let Some(value) = self.clear_depth
                    && let Some(depth) = self.depth_buffer(self.draw_framebuffer.first)?
                {
                    self.memory.images[depth].clear([value; 4]);
                }
            }
            _ => return Err(unknown_command()),
        }
        Ok(())
    }

    /// The depth buffer that goes with a colour image. As in piglit, only the window has one. It is made on first use.
    pub(super) fn depth_buffer(&mut self, color: usize) -> Run<Option<usize>> {
        if color != WINDOW {
            return Ok(None);
        }
        let Image { width, height, top_row_first, .. } = self.memory.images[WINDOW];
        let depth = match self.window_depth {
            Some(depth) => depth,
            None => self.add_image(Image::new(Format::DEPTH, Dim::D2, [width, height, 1], 1, |_| [1.0; 4])?),
        };
        self.memory.images[depth].top_row_first = top_row_first;
        self.window_depth = Some(depth);
        Ok(Some(depth))
    }

    /// Copies all of the read framebuffer to all of the draw framebuffer.
    pub(super) fn blit(&mut self, buffer: &str, filter: &str) -> Run {
        let linear = match filter {
            "linear" => true,
            "nearest" => false,
            _ => return Err(unknown_command()),
        };
        match buffer {
            "color" => {}
            "depth" | "stencil" if linear => return Err(Stop::Fail("only colours can be filtered".into())),
            // Only the window has these, and OpenGL ignores a buffer that one side lacks.
            "depth" | "stencil" => return Ok(()),
            _ => return Err(unknown_command()),
        }
        let source = self.frame().clone();
        for target in self.draw_framebuffer.images() {
            blit_color(&source, &mut self.memory.images[target], linear)?;
        }
        Ok(())
    }
}

fn blit_color(source: &Image, target: &mut Image, linear: bool) -> Run {
    let scalar = source.format.scalar();
    if scalar != target.format.scalar() || linear && scalar != Scalar::Float {
        return Err(Stop::Fail("integers can only be copied unfiltered, to integers of the same signedness".into()));
    }
    if target.samples > 1 {
        return Err(Stop::Skip("the runner cannot blit to a multisampled framebuffer".into()));
    }
    if source.samples > 1 && source.size(0) != target.size(0) {
        return Err(Stop::Fail("a multisampled framebuffer can only be copied to one of its own size".into()));
    }
    let filters = linear && source.size(0) != target.size(0);
    let x_scale = f64::from(source.width) / f64::from(target.width);
    let y_scale = f64::from(source.height) / f64::from(target.height);
    target.repaint(|x, y| {
        let x = (f64::from(x) + 0.5) * x_scale;
        let y = (f64::from(y) + 0.5) * y_scale;
        if filters { bilinear(source, x, y) } else { source.texel(x as u32, y as u32) }
    });
    Ok(())
}

/// The weighted mean of the four texels around a point, clamped to the edge.
fn bilinear(image: &Image, x: f64, y: f64) -> Texel {
    let neighbours = |position: f64, size: u32| {
        let position = (position - 0.5).clamp(0.0, f64::from(size - 1));
        [(position.floor() as u32, 1.0 - position.fract()), (position.ceil() as u32, position.fract())]
    };
    let mut sum = [0.0; 4];
    for (y, y_weight) in neighbours(y, image.height) {
        for (x, x_weight) in neighbours(x, image.width) {
            for (total, value) in sum.iter_mut().zip(image.texel(x, y)) {
                *total += value * x_weight * y_weight;
            }
        }
    }
    sum
}
