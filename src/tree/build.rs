//! One program in one setting, ready to compile.

use std::sync::{Arc, OnceLock};

use super::memo::Memo;
use super::repeats::{Compiled, Repeats};
use super::usage::Usage;
use crate::analysis::Analysis;
use crate::frontend::Preprocessed;
use crate::linker::LinkOptions;
use crate::target::Api;
use crate::{CompiledShader, Diagnostic, Outcome, Preamble, Source, Stage, Status, Target};

/// What has been compiled and checked, by the hashes of the tokens.
#[derive(Default)]
pub struct Cache {
    shaders: Memo<(blake3::Hash, Target), CompiledShader>,
    verdicts: Memo<(Vec<blake3::Hash>, Target, LinkOptions), Outcome>,
}

impl Cache {
    fn compile(&self, stage: Stage, source: &Source, target: &Target, preamble: &Preamble) -> Compiled {
        let tokens = Preprocessed::of(stage, source, target, preamble);
        let hash = tokens.fingerprint();
        let compile = || {
            let (object, diagnostics) = tokens.compile(target);
            CompiledShader::new(stage, object, diagnostics)
        };
        (self.shaders.get(&(hash, target.clone()), compile), hash)
    }
}

/// What a tree knows of a build besides its shaders.
#[derive(Default)]
pub struct Origin {
    /// For each shader, where others with the same tokens may be found.
    pub caches: Vec<Option<Arc<Cache>>>,
    /// For each shader, the earlier runs of the preprocessor on its file.
    pub repeats: Vec<Option<Arc<Repeats>>>,
    /// Whether it is only compiled, and not linked.
    pub is_header: bool,
    /// The errors that the engine has before it compiles anything.
    pub errors: Vec<Diagnostic>,
    /// Where to record what it uses, and the program's number there.
    pub usage: Option<(Arc<Usage>, usize)>,
}

/// The shaders of one program, each with what the engine puts around it.
#[non_exhaustive]
pub struct Build {
    shaders: Vec<(Stage, Source, Preamble)>,
    target: Target,
    /// How it is linked.
    pub options: LinkOptions,
    pub(super) origin: Origin,
    compiled: Vec<OnceLock<(CompiledShader, Option<blake3::Hash>)>>,
}

/// The target of the first shader, unless another needs the compatibility profile.
fn implied_target(shaders: &[(Stage, Source, Preamble)]) -> Target {
    let targets = shaders.iter().map(|(_, source, preamble)| crate::implied_target(source, preamble));
    let chosen = targets.min_by_key(|target| target.api() != Api::Compatibility);
    chosen.unwrap_or_else(|| Target::generous(Api::Compatibility))
}

impl Build {
    /// A program that is in no tree. Without a target, the versions of its shaders pick one.
    pub fn new(shaders: Vec<(Stage, Source, Preamble)>, target: Option<Target>, options: LinkOptions) -> Self {
        let target = target.unwrap_or_else(|| implied_target(&shaders));
        let compiled = shaders.iter().map(|_| OnceLock::new()).collect();
        Self { shaders, target, options, origin: Origin::default(), compiled }
    }

    /// What [`compile`](crate::compile) and [`analyze`](crate::analyze) take for each shader.
    pub fn shaders(&self) -> &[(Stage, Source, Preamble)] {
        &self.shaders
    }

    /// What it is compiled and linked for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    fn cache(&self, index: usize) -> Option<&Cache> {
        self.origin.caches.get(index)?.as_deref()
    }

    /// Compiles the shader with this index, unless this or another build of the tree has compiled the same tokens.
    ///
    /// # Panics
    ///
    /// If there is no such shader.
    pub fn compile(&self, index: usize) -> &CompiledShader {
        &self.compile_and_hash(index).0
    }

    /// As [`analyze`](crate::analyze). If the shader has not been compiled yet, it need not be after this.
    ///
    /// # Panics
    ///
    /// If there is no such shader.
    pub fn analyze(&self, index: usize) -> Analysis {
        let (stage, source, preamble) = &self.shaders[index];
        let (shader, analysis) = crate::analyze(*stage, source, &self.target, preamble);
        self.compiled[index].get_or_init(|| (shader, None));
        analysis
    }

    fn compile_and_hash(&self, index: usize) -> &(CompiledShader, Option<blake3::Hash>) {
        self.compiled[index].get_or_init(|| {
            let (stage, source, preamble) = &self.shaders[index];
            let Some(cache) = self.cache(index) else {
                return (crate::compile(*stage, source, &self.target, preamble), None);
            };
            let run = || cache.compile(*stage, source, &self.target, preamble);
            let (shader, hash) = match self.origin.repeats.get(index).and_then(Option::as_ref) {
                Some(repeats) => repeats.get(preamble, &self.target, run),
                None => run(),
            };
            (shader, Some(hash))
        })
    }

    /// As [`check`](crate::check).
    pub fn check(&self) -> Outcome {
        self.conclude(|shaders| {
            let check = || crate::check(shaders, &self.target, &self.options);
            let hashes: Option<Vec<_>> = (0..shaders.len()).map(|index| self.compile_and_hash(index).1).collect();
            match hashes.zip(self.cache(0)) {
                Some((hashes, cache)) => {
                    cache.verdicts.get(&(hashes, self.target.clone(), self.options.clone()), check)
                }
                None => check(),
            }
        })
    }

    /// As [`link`](crate::link). One of a tree's `headers` gives no program.
    pub fn link(&self) -> Outcome {
        self.conclude(|shaders| crate::link(shaders, &self.target, &self.options))
    }

    fn conclude(&self, link: impl FnOnce(&[&CompiledShader]) -> Outcome) -> Outcome {
        if !self.origin.errors.is_empty() {
            return Outcome { status: Status::CompileError, diagnostics: self.origin.errors.clone(), program: None };
        }
        let shaders: Vec<_> = (0..self.shaders.len()).map(|index| self.compile(index)).collect();
        let outcome = if self.origin.is_header {
            let status = if shaders.iter().all(|shader| shader.is_ok()) { Status::Ok } else { Status::CompileError };
            let diagnostics = shaders.iter().flat_map(|shader| shader.diagnostics()).cloned().collect();
            Outcome { status, diagnostics, program: None }
        } else {
            link(&shaders)
        };
        if let Some((usage, number)) = self.origin.usage.as_ref().filter(|_| outcome.status == Status::Ok) {
            let sources = self.shaders.iter().map(|(_, source, _)| source);
            usage.record(*number, &sources.zip(shaders).collect::<Vec<_>>(), &outcome.diagnostics);
        }
        outcome
    }

    /// As [`preprocess`](crate::preprocess), for each shader in turn. Comments say which file each part is from.
    pub fn preprocess(&self) -> (String, Vec<Diagnostic>) {
        let mut whole = String::new();
        let mut diagnostics = self.origin.errors.clone();
        for (stage, source, preamble) in &self.shaders {
            let (text, found) = Preprocessed::of(*stage, source, &self.target, preamble).into_marked_text();
            whole += &text;
            diagnostics.extend(found);
        }
        (whole, diagnostics)
    }
}
