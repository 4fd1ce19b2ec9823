//! What programs must know of transform feedback: which objects are active, and with which program.
//!
//! The objects and their buffers are the driver's. It reports each call that it has found valid so far, and gets the
//! errors that concern programs.

use super::GlError::InvalidOperation;
use super::{Context, GlResult, require};
use crate::Stage;
use crate::linker::Interface;

/// A transform feedback object that is active.
#[derive(Debug)]
pub(super) struct Capture {
    pub program: u32,
    is_paused: bool,
}

impl Context {
    /// `glBindTransformFeedback`. The name is the driver's own.
    pub fn bind_feedback(&mut self, name: u32) -> GlResult {
        require(!self.is_capturing(), InvalidOperation)?;
        self.current_feedback = name;
        Ok(())
    }

    /// `glBeginTransformFeedback`. Until it ends, no context can link the program again.
    pub fn begin_feedback(&mut self) -> GlResult {
        require(!self.captures.contains_key(&self.current_feedback), InvalidOperation)?;
        let program = self.capturing_program().ok_or(InvalidOperation)?;
        self.change(|objects| objects.begin_capture(program))?;
        self.captures.insert(self.current_feedback, Capture { program, is_paused: false });
        Ok(())
    }

    /// `glPauseTransformFeedback`
    pub fn pause_feedback(&mut self) -> GlResult {
        let capture = self.captures.get_mut(&self.current_feedback).filter(|capture| !capture.is_paused);
        capture.ok_or(InvalidOperation)?.is_paused = true;
        Ok(())
    }

    /// `glResumeTransformFeedback`. The program that it began with must be in use again.
    pub fn resume_feedback(&mut self) -> GlResult {
        let program = self.capturing_program();
        let capture = self.captures.get_mut(&self.current_feedback);
        capture.filter(|it| it.is_paused && Some(it.program) == program).ok_or(InvalidOperation)?.is_paused = false;
        Ok(())
    }

    /// `glEndTransformFeedback`
    pub fn end_feedback(&mut self) -> GlResult {
        let capture = self.captures.remove(&self.current_feedback).ok_or(InvalidOperation)?;
        self.change(|objects| objects.end_capture(capture.program));
        Ok(())
    }

    /// Whether the bound object is active and not paused, so that the programs in use may not change.
    #[inline]
    pub(super) fn is_capturing(&self) -> bool {
        self.captures.get(&self.current_feedback).is_some_and(|capture| !capture.is_paused)
    }

    /// The program of the last stage before the rasterizer, if it captures anything.
    fn capturing_program(&self) -> Option<u32> {
        let last_first = [Stage::Geometry, Stage::TessEvaluation, Stage::TessControl, Stage::Vertex];
        let name = last_first.into_iter().find_map(|stage| self.stage_program(stage))?;
        let captured = &self.executable_in_use(name)?.resources()[Interface::TransformFeedbackVarying];
        (!captured.is_empty()).then_some(name)
    }
}
