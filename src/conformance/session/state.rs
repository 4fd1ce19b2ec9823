//! The commands that set fixed-function state.

use ash::vk;
use glslink::nir::lower::Comparison;
use glslink::nir::{BlendEquation, Builtin, Slot, State, StateValue};

use super::{Session, unknown_command};
use crate::conformance::image::Image;
use crate::conformance::words::{count, floats};
use crate::conformance::{Run, Stop};

#[derive(Default)]
pub(super) struct AlphaTest {
    enabled: bool,
    function: Comparison,
    reference: f32,
}

impl AlphaTest {
    /// What the shader must test. `GL_SAMPLE_ALPHA_TO_ONE` comes first, and so decides the test for every fragment.
    pub fn comparison(&self, alpha_is_one: bool) -> Comparison {
        let passes_one = match self.function {
            _ if !self.enabled => return Comparison::Always,
            function if !alpha_is_one => return function,
            Comparison::Never | Comparison::Less => false,
            Comparison::Equal | Comparison::LessEqual => self.reference == 1.0,
            Comparison::Greater | Comparison::NotEqual => self.reference < 1.0,
            Comparison::GreaterEqual | Comparison::Always => true,
        };
        if passes_one { Comparison::Always } else { Comparison::Never }
    }
}

/// The function that an enumerant such as `GL_LEQUAL` names, for the state tracker and for Vulkan.
fn comparison(name: &str) -> Run<(Comparison, vk::CompareOp)> {
    Ok(match name {
        "GL_NEVER" => (Comparison::Never, vk::CompareOp::NEVER),
        "GL_LESS" => (Comparison::Less, vk::CompareOp::LESS),
        "GL_EQUAL" => (Comparison::Equal, vk::CompareOp::EQUAL),
        "GL_LEQUAL" => (Comparison::LessEqual, vk::CompareOp::LESS_OR_EQUAL),
        "GL_GREATER" => (Comparison::Greater, vk::CompareOp::GREATER),
        "GL_NOTEQUAL" => (Comparison::NotEqual, vk::CompareOp::NOT_EQUAL),
        "GL_GEQUAL" => (Comparison::GreaterEqual, vk::CompareOp::GREATER_OR_EQUAL),
        "GL_ALWAYS" => (Comparison::Always, vk::CompareOp::ALWAYS),
        _ => return Err(Stop::Fail(format!("`{name}` is not a comparison"))),
    })
}

/// The advanced equation that an enumerant such as `GL_HSL_HUE` names.
fn blend_equation(name: &str) -> Run<BlendEquation> {
    let qualifier = name.to_lowercase().replacen("gl_", "blend_support_", 1);
    BlendEquation::from_qualifier(&qualifier).ok_or_else(|| Stop::Skip(format!("the runner cannot blend by `{name}`")))
}

/// The number of a light, clip plane or texture coordinate, of which there are eight.
fn one_of_eight(word: &str) -> Run<u8> {
    word.parse().ok().filter(|&number| number < 8).ok_or_else(|| Stop::Fail(format!("`{word}` is not from 0 to 7")))
}

impl Session<'_> {
    pub(super) fn set_state(&mut self, words: &[&str]) -> Run {
        match *words {
            [switch @ ("enable" | "disable"), capability] => self.enable(capability, switch == "enable")?,
            ["blend", "equation", "off"] => self.key.blend_equation = None,
            ["blend", "equation", name] => self.key.blend_equation = Some(blend_equation(name)?),
            ["shade", "model", model @ ("flat" | "smooth")] => self.key.flat_shading = model == "flat",
            ["provoking", "vertex", end @ ("first" | "last")] => self.raster.first_provokes = end == "first",
            ["frontface", winding @ ("cw" | "ccw")] => self.raster.clockwise = winding == "cw",
            ["depthfunc", function] => (_, self.raster.depth_function) = comparison(function)?,
            ["alphafunc", function, reference] => {
                let [reference] = floats(&[reference])?;
                (self.alpha_test.function, _) = comparison(function)?;
                self.alpha_test.reference = reference.clamp(0.0, 1.0);
                self.fixed.set(State::AlphaReference, [self.alpha_test.reference, 0.0, 0.0, 0.0]);
            }
            ["texcoord", unit, ref coordinate @ ..] => {
                self.set_texture_coordinate(one_of_eight(unit)?, floats(coordinate)?)
            }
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
            "GL_DEPTH_CLAMP" => self.raster.depth_clamp = on,
            "GL_CULL_FACE" => self.raster.cull = if on { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE },
            "GL_ALPHA_TEST" => self.alpha_test.enabled = on,
            "GL_SAMPLE_SHADING" => self.key.sample_shading = on,
            "GL_SAMPLE_ALPHA_TO_COVERAGE" => self.raster.alpha_to_coverage = on,
            "GL_SAMPLE_ALPHA_TO_ONE" => self.raster.alpha_to_one = on,
            _ => {
                let plane = capability.strip_prefix("GL_CLIP_PLANE").or(capability.strip_prefix("GL_CLIP_DISTANCE"));
                let plane = one_of_eight(plane.ok_or_else(unknown_command)?)?;
                self.key.clip_planes =
                    self.key.clip_planes.map(|planes| planes & !(1 << plane) | u8::from(on) << plane);
            }
        }
        Ok(())
    }

    /// Sets the current coordinate of a unit, which is also the raster position's.
    fn set_texture_coordinate(&mut self, unit: u8, coordinate: [f32; 4]) {
        let attribute = Builtin::ALL[Builtin::MultiTexCoord0 as usize + usize::from(unit)];
        self.current.set(Slot::Builtin(attribute, 0), &[coordinate]);
        if unit == 0 {
            self.fixed.set(State::RasterTexCoord, coordinate);
        }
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
}
