//! The commands that capture vertices by transform feedback, and those that check what was captured.

use glslink::Stage;
use glslink::linker::Interface;

use super::{Session, unknown_command};
use crate::conformance::words::{self, count, counts};
use crate::conformance::{Run, Stop};

const BUFFERS: Interface = Interface::TransformFeedbackBuffer;
const MAX_BUFFERS: u32 = 4;

impl Session<'_> {
    pub(super) fn feedback_command(&mut self, words: &[&str]) -> Run {
        match *words {
            ["buffer", "object", ref numbers @ ..] => {
                let [binding, size] = counts(numbers)?;
                if binding >= MAX_BUFFERS {
                    return Err(Stop::Fail(format!("there are only {MAX_BUFFERS} feedback buffers")));
                }
                self.new_buffer(BUFFERS, binding, size)?;
                Ok(())
            }
            ["draw", "arrays", mode, ref range @ ..] => {
                let mut call = self.draw_call(mode, counts(range)?);
                call.raster.discard = true;
                call.feedback = self.feedback_buffers()?;
                self.gpu.get()?.require_feedback()?;
                self.draw_arrays(call)
            }
            _ => Err(unknown_command()),
        }
    }

    /// The binding point and the buffer of each that the last stage before the rasterizer writes.
    fn feedback_buffers(&self) -> Run<Vec<(u32, usize)>> {
        let last_first = [Stage::Geometry, Stage::TessEvaluation, Stage::Vertex];
        let program = last_first.into_iter().find_map(|stage| self.gl.stage_executable(stage));
        let mut buffers = Vec::new();
        for resource in program.iter().flat_map(|program| &program.linked().resources[BUFFERS]) {
            let Some(&buffer) = self.buffers.get(&(BUFFERS, resource.binding)) else {
                return Err(Stop::Fail(format!("feedback buffer {} is not bound", resource.binding)));
            };
            buffers.push((resource.binding, buffer));
        }
        if buffers.is_empty() {
            return Err(Stop::Fail("the program captures nothing".into()));
        }
        Ok(buffers)
    }

    /// Checks one element of a buffer, taken as an array of the type. Floats may be off by the tolerance of red.
    pub(super) fn probe_feedback(&mut self, ty: &str, binding: &str, element: &str, value: &str) -> Run {
        let scalar = words::numeric(ty)?.scalar;
        let expected_bits = words::bits(value, scalar)?;
        let expected_bytes = words::bytes(expected_bits, scalar);
        let size = expected_bytes.len();
        let offset = count(element)?.saturating_mul(size as u32);
        let tolerance = f64::from(self.tolerance[0]);

        let found_bytes = self.buffer_bytes(BUFFERS, count(binding)?, offset, size)?;
        let found = words::value(words::from_bytes(found_bytes), scalar);
        let expected = words::value(expected_bits, scalar);
        let matches =
            if scalar.is_float() { (found - expected).abs() < tolerance } else { *found_bytes == *expected_bytes };
        if matches { Ok(()) } else { Err(Stop::Fail(format!("at byte {offset} expected {expected}, found {found}"))) }
    }

    /// Checks a count of the last draw that captured.
    pub(super) fn verify_query_object(&self, target: &str, expected: &str) -> Run {
        let Some(primitives) = self.memory.primitives else {
            return Err(Stop::Fail("no `xfb draw arrays` has counted primitives".into()));
        };
        let found = match target {
            "GL_PRIMITIVES_GENERATED" => primitives.generated,
            "GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN" => primitives.written,
            _ => return Err(unknown_command()),
        };
        if found == u64::from(count(expected)?) {
            Ok(())
        } else {
            Err(Stop::Fail(format!("expected {expected}, found {found}")))
        }
    }
}
