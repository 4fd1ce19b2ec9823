//! What the programs of a tree make of the uniforms and outputs in the stage files that they share.
//!
//! One program may leave unused what another needs. So a declaration is unused only if every program with its file
//! has linked, and none of them uses it.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::memo::lock;
use crate::diagnostics::{Location, codes};
use crate::nir::Mode;
use crate::{CompiledShader, Diagnostic, Source};

/// A file's name, and an offset in it.
type Place = (String, usize);

fn place(at: &Location) -> Place {
    (at.source().name().into(), at.range().start)
}

pub fn is_about_use(found: &Diagnostic) -> bool {
    found.code == codes::UNUSED_UNIFORM || found.code == codes::UNUSED_OUTPUT
}

#[derive(Default)]
struct Learned {
    /// For each stage file, the numbers of the programs that have linked with it.
    linked: HashMap<String, HashSet<usize>>,
    used: HashSet<Place>,
}

#[derive(Default)]
pub struct Usage {
    /// For each stage file, how many programs have it, counting each variant and target.
    programs: HashMap<String, usize>,
    learned: Mutex<Learned>,
}

impl Usage {
    pub fn new(programs: HashMap<String, usize>) -> Self {
        Self { programs, learned: Mutex::default() }
    }

    pub fn is_shared(&self, file: &str) -> bool {
        self.programs.get(file).is_some_and(|&count| count > 1)
    }

    /// Takes in a program that has linked.
    pub fn record(&self, program: usize, shaders: &[(&Source, &CompiledShader)], diagnostics: &[Diagnostic]) {
        if !shaders.iter().any(|(source, _)| self.is_shared(source.name())) {
            return;
        }
        let warnings = diagnostics.iter().filter(|found| is_about_use(found));
        let warned: HashSet<Place> = warnings.filter_map(|found| found.location.as_ref().map(place)).collect();
        let mut declared = Vec::new();
        for interface in shaders.iter().filter_map(|(_, shader)| Some(&shader.object()?.interface)) {
            for it in
                interface.declarations.iter().filter(|it| matches!(it.mode, Mode::Uniform | Mode::Ubo | Mode::Output))
            {
                declared.push(((it.mode, &it.name), place(&interface.sources.locate(it.span))));
            }
        }
        // A uniform that two stages declare gets one warning.
        let unused: HashSet<_> = declared.iter().filter(|(_, at)| warned.contains(at)).map(|&(name, _)| name).collect();
        let mut learned = lock(&self.learned);
        learned.used.extend(declared.into_iter().filter(|(name, _)| !unused.contains(name)).map(|(_, at)| at));
        for (source, _) in shaders {
            learned.linked.entry(source.name().into()).or_default().insert(program);
        }
    }

    /// Whether this warns of something that another program uses, or may use.
    pub fn is_refuted(&self, found: &Diagnostic) -> bool {
        let Some(at) = found.location.as_ref().filter(|at| is_about_use(found) && self.is_shared(at.source().name()))
        else {
            return false;
        };
        let file = at.source().name();
        let learned = lock(&self.learned);
        learned.linked.get(file).map_or(0, HashSet::len) < self.programs[file] || learned.used.contains(&place(at))
    }
}
