//! Shader objects.

use std::sync::{Arc, OnceLock};

use super::cache::Key;
use super::{Context, GlResult, info_log};
use crate::{CompiledShader, Preamble, Source, Stage, Target};

/// A shader object.
#[derive(Debug)]
pub struct ShaderObject {
    stage: Stage,
    source: Option<Source>,
    pub(super) compilation: Option<Arc<Compilation>>,
    pub(super) attachments: u32,
    delete_pending: bool,
}

/// A source as it was when it was last compiled. If the cache knows that it compiles, the work waits for a link that
/// the cache does not know.
#[derive(Debug)]
pub(super) struct Compilation {
    pub stage: Stage,
    pub source: Source,
    /// Covers the source, the stage and the target; made only when there is a cache.
    key: OnceLock<Key>,
    pub target: Arc<Target>,
    /// The info log of a source that the cache knows to compile.
    cached_log: Option<String>,
    compiled: OnceLock<CompiledShader>,
}

impl Compilation {
    pub fn new(stage: Stage, source: Source, target: &Arc<Target>) -> Self {
        Self {
            stage,
            source,
            key: OnceLock::new(),
            target: target.clone(),
            cached_log: None,
            compiled: OnceLock::new(),
        }
    }

    pub fn compiled(&self) -> &CompiledShader {
        self.compiled.get_or_init(|| crate::compile(self.stage, &self.source, &self.target, &Preamble::default()))
    }

    pub fn key(&self) -> Key {
        *self.key.get_or_init(|| Key::of(&(&self.target, self.stage, self.source.text())))
    }

    pub fn is_ok(&self) -> bool {
        self.cached_log.is_some() || self.compiled().is_ok()
    }

    fn log(&self) -> String {
        self.cached_log.clone().unwrap_or_else(|| info_log(self.compiled().diagnostics()))
    }
}

impl ShaderObject {
    /// `GL_SHADER_TYPE`
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// `glGetShaderSource`, once there is a source.
    pub fn source(&self) -> Option<&str> {
        self.source.as_ref().map(Source::text)
    }

    /// `GL_COMPILE_STATUS`
    pub fn is_compiled(&self) -> bool {
        self.compilation.as_ref().is_some_and(|compilation| compilation.is_ok())
    }

    /// `GL_DELETE_STATUS`
    pub fn is_delete_pending(&self) -> bool {
        self.delete_pending
    }

    /// `glGetShaderInfoLog`
    pub fn info_log(&self) -> String {
        self.compilation.as_ref().map(|compilation| compilation.log()).unwrap_or_default()
    }
}

/// What info logs call a source. It must not depend on the object's name, as logs are cached.
pub(super) fn source_of(stage: Stage, text: impl Into<String>) -> Source {
    Source::new(stage.name(), text)
}

impl Context {
    /// `glCreateShader`
    pub fn create_shader(&mut self, stage: Stage) -> u32 {
        let name = self.fresh_name();
        self.shaders.insert(
            name,
            ShaderObject { stage, source: None, compilation: None, attachments: 0, delete_pending: false },
        );
        name
    }

    /// The shader of this name, for queries.
    pub fn shader(&self, name: u32) -> GlResult<&ShaderObject> {
        self.shaders.get(&name).ok_or_else(|| self.wrong_name(name))
    }

    pub(super) fn shader_mut(&mut self, name: u32) -> GlResult<&mut ShaderObject> {
        let error = self.wrong_name(name);
        self.shaders.get_mut(&name).ok_or(error)
    }

    /// `glShaderSource`. It changes nothing that was compiled before.
    pub fn shader_source(&mut self, name: u32, text: impl Into<String>) -> GlResult {
        let shader = self.shader_mut(name)?;
        shader.source = Some(source_of(shader.stage, text));
        Ok(())
    }

    /// `glCompileShader`
    pub fn compile_shader(&mut self, name: u32) -> GlResult {
        let shader = self.shader(name)?;
        let Some(source) = &shader.source else { return Ok(()) };
        let mut compilation = Compilation::new(shader.stage, source.clone(), &self.target);
        let entry = self.cache.as_ref().and_then(|cache| cache.load(compilation.key()));
        compilation.cached_log = entry.and_then(|log| String::from_utf8(log).ok());
        if compilation.cached_log.is_none()
            && compilation.is_ok()
            && let Some(cache) = &mut self.cache
        {
            cache.store(compilation.key(), compilation.log().as_bytes());
        }
        self.shader_mut(name)?.compilation = Some(Arc::new(compilation));
        Ok(())
    }

    /// `glDeleteShader`. The object stays while it is attached.
    pub fn delete_shader(&mut self, name: u32) -> GlResult {
        if name != 0 {
            self.shader_mut(name)?.delete_pending = true;
            self.collect_shader(name);
        }
        Ok(())
    }

    pub(super) fn collect_shader(&mut self, name: u32) {
        if self.shaders.get(&name).is_some_and(|shader| shader.delete_pending && shader.attachments == 0) {
            self.shaders.remove(&name);
        }
    }
}
