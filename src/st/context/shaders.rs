//! Shader objects.

use std::sync::Arc;

use super::compilation::{Compilation, Input};
use super::named_strings::{Includes, search_path};
use super::share::wrong_name;
use super::{Context, GlResult};
use crate::{Source, Stage};

/// A shader object. A query of what compiling found waits for it.
#[derive(Debug)]
pub struct ShaderObject {
    stage: Stage,
    source: Option<Source>,
    /// The source as it was given, if that is not UTF-8.
    raw_source: Option<Arc<[u8]>>,
    pub(super) compilation: Option<Compilation>,
    pub(super) attachments: u32,
    delete_pending: bool,
    pub(super) label: Vec<u8>,
}

impl ShaderObject {
    /// `GL_SHADER_TYPE`
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The source as text, once there is one.
    pub fn source(&self) -> Option<&str> {
        self.source.as_ref().map(Source::text)
    }

    /// `glGetShaderSource`: the bytes that were given, even if they are not UTF-8.
    pub fn source_bytes(&self) -> Option<&[u8]> {
        self.raw_source.as_deref().or(self.source().map(str::as_bytes))
    }

    /// `GL_COMPILE_STATUS`
    pub fn is_compiled(&self) -> bool {
        self.compilation.as_ref().is_some_and(|compilation| compilation.verdict.wait().is_ok)
    }

    /// `GL_COMPLETION_STATUS_KHR`: whether no query would wait.
    pub fn is_complete(&self) -> bool {
        self.compilation.as_ref().is_none_or(|compilation| compilation.verdict.is_complete())
    }

    /// `GL_DELETE_STATUS`
    pub fn is_delete_pending(&self) -> bool {
        self.delete_pending
    }

    /// `glGetShaderInfoLog`
    pub fn info_log(&self) -> String {
        self.compilation.as_ref().map(|compilation| compilation.verdict.wait().log.clone()).unwrap_or_default()
    }

    /// A copy for a context's view.
    pub(super) fn duplicate(&self) -> Self {
        Self {
            source: self.source.clone(),
            raw_source: self.raw_source.clone(),
            compilation: self.compilation.clone(),
            label: self.label.clone(),
            ..*self
        }
    }
}

/// What info logs call a source must not depend on the object's name, as logs are cached.
pub(super) fn source_of(stage: Stage, text: String, string_starts: Vec<usize>) -> Source {
    Source::of_strings(stage.name(), text, string_starts)
}

/// The strings of `glShaderSource` as one source, and their bytes if those are not UTF-8.
pub(super) fn join_strings(stage: Stage, strings: &[&[u8]]) -> (Source, Option<Arc<[u8]>>) {
    // A character may span two strings, so they are joined first.
    match String::from_utf8(strings.concat()) {
        Ok(text) => (source_of(stage, text, later_starts(strings.iter().map(|string| string.len()))), None),
        Err(error) => {
            let texts: Vec<_> = strings.iter().map(|string| String::from_utf8_lossy(string)).collect();
            let starts = later_starts(texts.iter().map(|text| text.len()));
            (source_of(stage, texts.concat(), starts), Some(error.into_bytes().into()))
        }
    }
}

/// Where each string but the first starts.
fn later_starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut ends = Vec::new();
    for length in lengths {
        ends.push(ends.last().unwrap_or(&0) + length);
    }
    ends.pop();
    ends
}

impl Context {
    /// `glCreateShader`
    pub fn create_shader(&mut self, stage: Stage) -> u32 {
        let shader = ShaderObject {
            stage,
            source: None,
            raw_source: None,
            compilation: None,
            attachments: 0,
            delete_pending: false,
            label: Vec::new(),
        };
        self.change(|objects| objects.add_shader(shader))
    }

    /// The shader of this name, for queries.
    pub fn shader(&self, name: u32) -> GlResult<&ShaderObject> {
        self.view.shaders.get(&name).ok_or_else(|| wrong_name(self.view.programs.contains_key(&name)))
    }

    /// `glShaderSource`, for one string. It changes nothing that was compiled before.
    pub fn shader_source(&mut self, name: u32, text: impl Into<String>) -> GlResult {
        self.set_source(name, |stage| (source_of(stage, text.into(), Vec::new()), None))
    }

    /// `glShaderSource`. `__FILE__` counts the strings, and `__LINE__` starts again in each.
    pub fn shader_source_strings(&mut self, name: u32, strings: &[&[u8]]) -> GlResult {
        self.set_source(name, |stage| join_strings(stage, strings))
    }

    fn set_source(&mut self, name: u32, make: impl FnOnce(Stage) -> (Source, Option<Arc<[u8]>>)) -> GlResult {
        self.synchronize();
        let (source, raw_source) = make(self.shader(name)?.stage);
        self.change(|objects| {
            let shader = objects.shader_mut(name)?;
            shader.source = Some(source);
            shader.raw_source = raw_source;
            Ok(())
        })
    }

    /// `glCompileShader`
    pub fn compile_shader(&mut self, name: u32) -> GlResult {
        self.compile_shader_with_paths(name, &[])
    }

    /// `glCompileShaderIncludeARB`: a relative `#include` is looked for under each path in turn.
    pub fn compile_shader_with_paths(&mut self, name: u32, search_paths: &[&str]) -> GlResult {
        self.synchronize();
        let shader = self.shader(name)?;
        let search_paths = search_paths.iter().map(|path| search_path(path)).collect::<GlResult<_>>()?;
        let Some(source) = shader.source.clone() else { return Ok(()) };
        let compilation = self.start_compiling(shader.stage, source, search_paths);
        self.change(|objects| objects.shader_mut(name).map(|shader| shader.compilation = Some(compilation)))
    }

    pub(super) fn start_compiling(&self, stage: Stage, source: Source, search_paths: Vec<String>) -> Compilation {
        // Other sources need not keep the named strings alive, nor miss the cache when one of them changes.
        let may_include = memchr::memmem::find(source.text().as_bytes(), b"include").is_some();
        let includes = may_include.then(|| Includes::new(self.group.objects().named_strings.clone(), search_paths));
        let compilation = Compilation::new(Input::new(stage, source, &self.target, includes), self.cache.clone());
        self.group.pool().run(&compilation.verdict, self.compiler_threads);
        compilation
    }

    /// `glDeleteShader`. The object stays while it is attached.
    pub fn delete_shader(&mut self, name: u32) -> GlResult {
        if name == 0 {
            return Ok(());
        }
        self.change(|objects| {
            objects.shader_mut(name)?.delete_pending = true;
            objects.collect_shader(name);
            Ok(())
        })
    }
}
