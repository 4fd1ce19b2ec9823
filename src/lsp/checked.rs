//! One program, checked and analysed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use glslink::analysis::Analysis;
use glslink::diagnostics::Location;
use glslink::linker::LinkedProgram;
use glslink::tree::{self, Build, Program};
use glslink::{Diagnostic, Source, Stage};
use serde::{Deserialize, Serialize};

use super::documents::FileId;

/// Tells a program from the others of its tree, and outlasts an edit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProgramId {
    pub files: Vec<PathBuf>,
    pub variant: Option<String>,
    /// How many others with these files and this variant come before it, for other targets or from other tables.
    pub twin: usize,
}

#[derive(Clone)]
pub struct Candidate {
    pub id: ProgramId,
    pub program: Program,
    has_twins: bool,
}

impl Candidate {
    pub fn all(programs: Vec<Program>) -> Vec<Self> {
        let mut counts = HashMap::<(Vec<PathBuf>, Option<String>), usize>::new();
        let mut all = Vec::new();
        for program in programs {
            let files: Vec<PathBuf> = program.files().into_iter().map(PathBuf::from).collect();
            let variant = program.variant().map(String::from);
            let count = counts.entry((files.clone(), variant.clone())).or_default();
            all.push(Self { id: ProgramId { files, variant, twin: *count }, program, has_twins: false });
            *count += 1;
        }
        for one in &mut all {
            one.has_twins = counts[&(one.id.files.clone(), one.id.variant.clone())] > 1;
        }
        all
    }

    /// Such as `world0/sky.vsh + sky.fsh [fast]`.
    pub fn label(&self) -> String {
        let folder = self.id.files.first().and_then(|file| file.parent()?.file_name());
        let names = self.id.files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy()));
        let mut label = folder.map(|name| format!("{}/", name.display())).unwrap_or_default();
        label += &names.collect::<Vec<_>>().join(" + ");
        label.extend(self.id.variant.as_ref().map(|name| format!(" [{name}]")));
        if self.has_twins
            && let Ok(build) = self.program.build()
        {
            label += &format!(" for {}", build.target().name());
        }
        label
    }

    /// The diagnostics that its tree shows.
    pub fn diagnostics(&self, build: &Build) -> Vec<Diagnostic> {
        let mut outcome = build.check();
        self.program.policy().apply(&mut outcome.status, &mut outcome.diagnostics);
        outcome.diagnostics
    }
}

pub struct Shader {
    pub stage: Stage,
    pub analysis: Analysis,
}

pub struct Checked {
    pub candidate: Candidate,
    /// In pipeline order.
    pub shaders: Vec<Shader>,
    pub diagnostics: Vec<Diagnostic>,
    /// The file behind each source's name.
    files: HashMap<String, Option<FileId>>,
    build: Build,
    linked: OnceCell<Option<LinkedProgram>>,
}

impl Checked {
    pub fn new(candidate: &Candidate) -> Result<Self, tree::Error> {
        let build = candidate.program.build()?;
        let stages = build.shaders().iter().map(|&(stage, ..)| stage).enumerate();
        let mut shaders: Vec<_> =
            stages.map(|(index, stage)| Shader { stage, analysis: build.analyze(index) }).collect();
        shaders.sort_by_key(|shader| shader.stage);
        let mut files = HashMap::new();
        for name in shaders.iter().flat_map(|shader| shader.analysis.sources()).map(Source::name) {
            if !files.contains_key(name) {
                files.insert(name.to_owned(), FileId::of_source(name));
            }
        }
        let diagnostics = candidate.diagnostics(&build);
        Ok(Self { candidate: candidate.clone(), shaders, diagnostics, files, build, linked: OnceCell::new() })
    }

    pub fn file_of(&self, location: &Location) -> Option<&FileId> {
        self.file_of_source(location.source())
    }

    pub fn file_of_source(&self, source: &Source) -> Option<&FileId> {
        self.files.get(source.name())?.as_ref()
    }

    pub fn reads(&self, file: &FileId) -> bool {
        self.files.values().flatten().any(|own| own == file)
    }

    /// Each shader that reads a file, with its source for it.
    pub fn readers<'a>(&'a self, file: &FileId) -> impl DoubleEndedIterator<Item = (&'a Shader, &'a Source)> {
        self.shaders.iter().filter_map(move |shader| {
            let source = shader.analysis.sources().find(|source| self.file_of_source(source) == Some(file))?;
            Some((shader, source))
        })
    }

    /// It is linked when this is first asked for, since only a hover needs the optimiser.
    pub fn linked(&self) -> Option<&LinkedProgram> {
        self.linked.get_or_init(|| self.build.link().program).as_ref()
    }
}
