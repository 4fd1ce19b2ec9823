//! One call of `glLinkProgram` or `glProgramBinary`: what it read, and what came of it.

use std::sync::{Arc, OnceLock};

use super::cache::Key;
use super::compilation::Compilation;
use super::linked::{self, Linked};
use super::locations::UniformTable;
use super::pool::Task;
use super::{Context, DiskCache, info_log, samplers};
use crate::linker::{Interface, LinkOptions, LinkedProgram, Stages, UniformElement};
use crate::target::{Api, Target};

pub(super) const NOT_COMPILED: &str = "error: an attached shader has not been compiled successfully\n";

/// All that a link reads.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub shaders: Vec<Compilation>,
    pub options: LinkOptions,
}

/// A link, which may still be running.
pub(super) type Link = Arc<Task<Outcome>>;

#[derive(Debug)]
pub(super) struct Outcome {
    pub code: Option<Arc<Code>>,
    pub log: String,
}

impl Outcome {
    pub fn failure(log: impl Into<String>) -> Self {
        Self { code: None, log: log.into() }
    }

    pub fn success(program: LinkedProgram, recipe: Recipe, log: String) -> Self {
        Self::of(Linked::Whole(Arc::new(program)), recipe, log)
    }

    fn of(linked: Linked, recipe: Recipe, log: String) -> Self {
        Self { code: Some(Arc::new(Code::new(linked, recipe))), log }
    }
}

/// What a successful link makes and nothing changes afterwards, with the tables that make the calls of a draw quick.
#[derive(Debug)]
pub(super) struct Code {
    pub linked: Linked,
    pub recipe: Recipe,
    pub stages: Stages,
    pub uniforms: UniformTable,
    /// The offset of each subroutine uniform's elements in the default block.
    pub subroutine_offsets: Vec<usize>,
    samplers_read: OnceLock<Vec<UniformElement>>,
}

impl Code {
    fn new(linked: Linked, recipe: Recipe) -> Self {
        let stages = linked.stages();
        let mut subroutine_offsets = Vec::new();
        for stage in stages.iter() {
            for uniform in &linked.resources()[Interface::SubroutineUniform(stage)] {
                subroutine_offsets.extend((0..uniform.array_size).flat_map(|element| uniform.scalar_offsets(element)));
            }
        }
        let uniforms = UniformTable::new(&linked.resources()[Interface::Uniform]);
        Self { linked, recipe, stages, uniforms, subroutine_offsets, samplers_read: OnceLock::new() }
    }

    /// All of the program. One from the cache is decoded at the first call.
    #[inline]
    pub fn program(&self) -> &Arc<LinkedProgram> {
        self.linked.whole(|| self.recipe.link(&self.recipe.shaders.first()?.input.target).program)
    }

    /// The samplers that some code can read.
    pub fn samplers_read(&self) -> &[UniformElement] {
        self.samplers_read.get_or_init(|| samplers::read_by(self.program()))
    }
}

/// What a link takes from its context, so that it can run on any thread.
pub(super) struct Linker {
    target: Arc<Target>,
    cache: Option<DiskCache>,
}

impl Linker {
    pub fn link(&self, recipe: Recipe) -> Outcome {
        if recipe.shaders.is_empty() && self.target.api() == Api::Compatibility {
            // Every stage is fixed-function.
            return Outcome::success(LinkedProgram::empty(), recipe, String::new());
        }
        // A stored program has lost the names of its locals.
        let cache = self.cache.as_ref().filter(|_| !recipe.options.keep_names).map(|cache| (cache, self.key(&recipe)));
        let entry = cache.and_then(|(cache, key)| cache.load(key));
        if let Some((linked, log)) = entry.and_then(linked::decode) {
            return Outcome::of(linked, recipe, log);
        }
        let outcome = recipe.link(&self.target);
        let shaders: Vec<_> = recipe.shaders.iter().map(|shader| shader.input.compiled()).collect();
        // What compiling said is in the shaders' own logs, unless it is why the link failed.
        let all_compiled = shaders.iter().all(|shader| shader.is_ok());
        let told = if all_compiled { shaders.iter().map(|shader| shader.diagnostics().len()).sum() } else { 0 };
        let log = info_log(&outcome.diagnostics[told..]);
        let Some(linked) = outcome.program else { return Outcome::failure(log) };
        if let Some((cache, key)) = cache
            && let Ok(bytes) = linked::encode(&linked, &log)
        {
            cache.store(key, &bytes);
        }
        Outcome::success(linked, recipe, log)
    }

    fn key(&self, recipe: &Recipe) -> Key {
        let shaders: Vec<_> = recipe.shaders.iter().map(|shader| shader.input.key()).collect();
        Key::of(&(&self.target, shaders, &recipe.options))
    }
}

impl Recipe {
    fn link(&self, target: &Target) -> crate::Outcome {
        let shaders: Vec<_> = self.shaders.iter().map(|shader| shader.input.compiled()).collect();
        crate::link(&shaders, target, &self.options)
    }

    /// Waits for each shader, and says whether all have compiled.
    pub fn is_compiled(&self) -> bool {
        self.shaders.iter().all(|shader| shader.verdict.wait().is_ok)
    }
}

impl Context {
    /// A program's options, with those that belong to the context.
    pub(super) fn with_own_options(&self, options: LinkOptions) -> LinkOptions {
        let Self { lower_io, form, optimize, keep_names, .. } = *self;
        LinkOptions { lower_io, form, optimize, keep_names, warn_unused: false, ..options }
    }

    pub(super) fn linker(&self) -> Linker {
        Linker { target: self.target.clone(), cache: self.cache.clone() }
    }

    pub(super) fn start_linking(&self, work: impl FnOnce(&Linker) -> Outcome + Send + 'static) -> Link {
        let linker = self.linker();
        let link = Task::new(move || work(&linker));
        self.group.pool().run(&link, self.compiler_threads);
        link
    }
}
