//! The labels of `KHR_debug`, for the kinds of object that a context holds.

use super::GlError::InvalidValue;
use super::{Context, GlResult, require};

/// `GL_MAX_LABEL_LENGTH`. A label must be shorter.
pub(crate) const MAX_LABEL_LENGTH: usize = 256;

/// An object, by its kind and its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Object {
    /// A shader.
    Shader(u32),
    /// A program.
    Program(u32),
    /// A program pipeline.
    Pipeline(u32),
}

impl Context {
    /// `glObjectLabel`. The empty label is none.
    pub fn set_label(&mut self, object: Object, label: &[u8]) -> GlResult {
        require(label.len() < MAX_LABEL_LENGTH, InvalidValue)?;
        let label = label.to_vec();
        let found = match object {
            Object::Shader(name) => self.change(|objects| objects.shader_mut(name).map(|shader| shader.label = label)),
            Object::Program(name) => self.change_program(name, Ok(()), |program| program.label = label),
            Object::Pipeline(name) => self.pipelines.get_mut(&name).map(|it| it.label = label).ok_or(InvalidValue),
        };
        found.map_err(|_| InvalidValue)
    }

    /// `glGetObjectLabel`
    pub fn label(&self, object: Object) -> GlResult<&[u8]> {
        let label = match object {
            Object::Shader(name) => self.view.shaders.get(&name).map(|shader| &shader.label),
            Object::Program(name) => self.view.programs.get(&name).map(|program| &program.state.label),
            Object::Pipeline(name) => self.pipelines.get(&name).map(|pipeline| &pipeline.label),
        };
        label.map(Vec::as_slice).ok_or(InvalidValue)
    }
}
