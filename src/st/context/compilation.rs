//! One call of `glCompileShader`: what it read, and what came of it.

use std::sync::{Arc, OnceLock};

use super::cache::Key;
use super::named_strings::Includes;
use super::pool::Task;
use super::{DiskCache, info_log};
use crate::analysis::Analysis;
use crate::{CompiledShader, Preamble, Source, Stage, Target};

/// A source as it was when it was compiled. If the cache knows that it compiles, the work waits for a link that the
/// cache does not know.
#[derive(Debug)]
pub(super) struct Input {
    pub stage: Stage,
    pub source: Source,
    pub target: Arc<Target>,
    /// Only a source that may have an `#include` has these.
    pub includes: Option<Arc<Includes>>,
    /// Covers all of the above; made only when there is a cache.
    key: OnceLock<Key>,
    compiled: OnceLock<CompiledShader>,
}

/// What the application can ask of a compile.
#[derive(Debug)]
pub(super) struct Verdict {
    pub is_ok: bool,
    pub log: String,
}

#[derive(Clone, Debug)]
pub(super) struct Compilation {
    pub input: Arc<Input>,
    pub verdict: Arc<Task<Verdict>>,
}

impl Compilation {
    pub fn new(input: Input, cache: Option<DiskCache>) -> Self {
        let input = Arc::new(input);
        Self { input: input.clone(), verdict: Task::new(move || input.verdict(cache.as_ref())) }
    }
}

impl Input {
    pub fn new(stage: Stage, source: Source, target: &Arc<Target>, includes: Option<Includes>) -> Self {
        let includes = includes.map(Arc::new);
        Self { stage, source, target: target.clone(), includes, key: OnceLock::new(), compiled: OnceLock::new() }
    }

    pub fn compiled(&self) -> &CompiledShader {
        self.compiled.get_or_init(|| crate::compile(self.stage, &self.source, &self.target, &self.preamble()))
    }

    pub fn analyze(&self) -> Analysis {
        crate::analyze(self.stage, &self.source, &self.target, &self.preamble()).1
    }

    fn preamble(&self) -> Preamble {
        Preamble { includer: self.includes.clone().map(|it| it as _), ..Preamble::default() }
    }

    pub fn key(&self) -> Key {
        *self.key.get_or_init(|| {
            let includes = self.includes.as_ref().map(|includes| includes.key());
            Key::of(&(&self.target, self.stage, self.source.text(), self.source.string_starts(), includes))
        })
    }

    fn verdict(&self, cache: Option<&DiskCache>) -> Verdict {
        let entry = cache.and_then(|cache| cache.load(self.key()));
        if let Some(log) = entry.and_then(|log| String::from_utf8(log).ok()) {
            return Verdict { is_ok: true, log };
        }
        let compiled = self.compiled();
        let log = info_log(compiled.diagnostics());
        if let Some(cache) = cache.filter(|_| compiled.is_ok()) {
            cache.store(self.key(), log.as_bytes());
        }
        Verdict { is_ok: compiled.is_ok(), log }
    }
}
