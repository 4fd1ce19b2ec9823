//! The commands that set fixed-function state, and those that choose and clear the framebuffer.

use ash::vk;
use glslink::nir::{Builtin, Dim, Slot, State, StateValue};

use super::{Session, WINDOW, unknown_command};
use crate::conformance::image::{Format, Image};
use crate::conformance::words::{count, floats};
use crate::conformance::{Run, Stop};

/// The number of a light or clip plane, of which there are eight.
fn one_of_eight(word: &str) -> Run<u8> {
    word.parse().ok().filter(|&number| number < 8).ok_or_else(|| Stop::Fail(format!("`{word}` is not from 0 to 7")))
}

impl Session<'_> {
    pub(super) fn set_state(&mut self, words: &[&str]) -> Run {
        match *words {
            [switch @ ("enable" | "disable"), capability] => self.enable(capability, switch == "enable")?,
            ["shade", "model", model @ ("flat" | "smooth")] => self.key.flat_shading = model == "flat",
            ["provoking", "vertex", end @ ("first" | "last")] => self.raster.first_provokes = end == "first",
            ["frontface", winding @ ("cw" | "ccw")] => self.raster.clockwise = winding == "cw",
            ["polygon", "mode", "GL_FRONT_AND_BACK", mode] => {
                self.raster.polygon_mode = match mode {
                    "GL_LINE" => vk::PolygonMode::LINE,
                    "GL_POINT" => vk::PolygonMode::POINT,
                    _ => vk::PolygonMode::FILL,
                }
            }
            ["ortho"] => {
                let Image { width, height, .. } = *self.draw_target();
                self.ortho([0.0, width as f32, 0.0, height as f32]);
            }
            ["ortho", ref planes @ ..] => self.ortho(floats(planes)?),
            ["frustum", ref planes @ ..] => self.frustum(floats(planes)?),
            ["clip", "plane", plane, ref equation @ ..] => {
                self.fixed.set(StateValue::new(State::ClipPlane, one_of_eight(plane)?, 0), floats(equation)?);
            }
            ["light", light, parameter, "float", ref values @ ..] => {
                let state = match parameter {
                    "GL_AMBIENT" => State::LightAmbient,
                    "GL_DIFFUSE" => State::LightDiffuse,
                    "GL_SPECULAR" => State::LightSpecular,
                    "GL_POSITION" => State::LightPosition,
                    _ => return Err(unknown_command()),
                };
                self.fixed.set(StateValue::new(state, one_of_eight(light)?, 0), floats(values)?);
            }
            ["color", ref color @ ..] => self.current.set(Slot::Builtin(Builtin::Color, 0), &[floats(color)?]),
            ["patch", "parameter", "vertices", vertices] => self.raster.patch_vertices = count(vertices)?.clamp(1, 32),
            ["patch", "parameter", "default", "level", "outer", ref levels @ ..] => {
                self.fixed.set(State::DefaultOuterLevels, floats(levels)?)
            }
            ["patch", "parameter", "default", "level", "inner", ref levels @ ..] => {
                let [u, v] = floats(levels)?;
                self.fixed.set(State::DefaultInnerLevels, [u, v, 0.0, 0.0]);
            }
            _ => return Err(unknown_command()),
        }
        Ok(())
    }

    fn enable(&mut self, capability: &str, on: bool) -> Run {
        match capability {
            "GL_VERTEX_PROGRAM_TWO_SIDE" => self.key.two_sided_color = on,
            "GL_PROGRAM_POINT_SIZE" | "GL_VERTEX_PROGRAM_POINT_SIZE" => self.program_point_size = on,
            "GL_DEPTH_TEST" => self.depth_test = on,
            _ => {
                let plane = capability.strip_prefix("GL_CLIP_PLANE").or(capability.strip_prefix("GL_CLIP_DISTANCE"));
                let plane = one_of_eight(plane.ok_or_else(unknown_command)?)?;
                self.key.clip_planes =
                    self.key.clip_planes.map(|planes| planes & !(1 << plane) | u8::from(on) << plane);
            }
        }
        Ok(())
    }

    fn ortho(&mut self, [left, right, bottom, top]: [f32; 4]) {
        let (width, height) = (right - left, top - bottom);
        let shift = [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0];
        let columns = [[2.0 / width, 0.0, 0.0, 0.0], [0.0, 2.0 / height, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0], shift];
        self.fixed.set_matrix(State::Projection, 0, columns);
    }

    fn frustum(&mut self, [left, right, bottom, top, near, far]: [f32; 6]) {
        let (width, height, depth) = (right - left, top - bottom, far - near);
        let columns = [
            [2.0 * near / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 * near / height, 0.0, 0.0],
            [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
            [0.0, 0.0, -2.0 * far * near / depth, 0.0],
        ];
        self.fixed.set_matrix(State::Projection, 0, columns);
    }

    pub(super) fn framebuffer(&mut self, words: &[&str]) -> Run {
        let (draws, reads, words) = match *words {
            ["draw", ref rest @ ..] => (true, false, rest),
            ["read", ref rest @ ..] => (false, true, rest),
            _ => (true, true, words),
        };
        let images: Vec<usize> = match *words {
            ["winsys"] => vec![WINDOW],
            ["tex", "2d" | "layered", ref units @ ..] if (1..=4).contains(&units.len()) && !units.contains(&"-1") => {
                units.iter().map(|unit| Ok(self.bound_texture(count(unit)?)?.image)).collect::<Run<_>>()?
            }
            _ => return Err(unknown_command()),
        };
        let first = &self.memory.images[images[0]];
        let suits = |it: &Image| {
            it.dim == Dim::D2 && !it.format.is_depth() && (it.size(0), it.layers) == (first.size(0), first.layers)
        };
        if !images.iter().all(|&image| suits(&self.memory.images[image])) {
            return Err(Stop::Skip("the runner draws only to two-dimensional colour textures of one size".into()));
        }
        if reads {
            self.read_target = images[0];
        }
        if draws {
            self.key.draw_buffers = images.len() as u8;
            (self.draw_targets, self.depth) = (images, None);
        }
        Ok(())
    }

    pub(super) fn clear(&mut self, words: &[&str]) -> Run {
        match *words {
            ["color", ref color @ ..] => self.clear_color = floats(color)?,
            ["depth", ref depth @ ..] => self.clear_depth = Some(floats::<1>(depth)?[0]),
            [] => {
                self.draw_targets.iter().for_each(|&image| self.memory.images[image].clear(self.clear_color));
                if let Some(value) = self.clear_depth {
                    let depth = self.depth_buffer()?;
                    self.memory.images[depth].clear([value; 4]);
                }
            }
            _ => return Err(unknown_command()),
        }
        Ok(())
    }

    /// The draw target's depth buffer, which is made on first use.
    pub(super) fn depth_buffer(&mut self) -> Run<usize> {
        let Image { width, height, layers, .. } = *self.draw_target();
        let depth = match self.depth {
            Some(depth) => depth,
            None => self.add_image(Image::new(Format::DEPTH, Dim::D2, [width, height, layers], 1, |_| [1.0; 4])?),
        };
        Ok(*self.depth.insert(depth))
    }
}
