//! The diagnostics of all programs, by file, and what the editor has been told of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use glslink::diagnostics::Location;
use glslink::tree::Error;
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    PublishDiagnosticsParams, Range,
};

use super::checked::{Candidate, ProgramId};
use super::documents::{Documents, FileId};
use super::project::{Problem, View};
use super::{positions, skipped};

type ByFile = HashMap<FileId, Vec<Diagnostic>>;

/// What one program has found.
struct Findings {
    label: String,
    by_file: ByFile,
}

/// What there is to say of an open file itself.
struct Notes {
    in_view: Option<ProgramId>,
    by_file: ByFile,
}

#[derive(Default)]
pub struct Board {
    programs: BTreeMap<ProgramId, Findings>,
    notes: BTreeMap<FileId, Notes>,
    published: ByFile,
    /// The files whose diagnostics may differ from those that were published.
    changed: BTreeSet<FileId>,
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    Diagnostic { range, severity: Some(severity), source: Some("glslink".into()), message, ..Diagnostic::default() }
}

fn place(location: &Location) -> Option<(FileId, Range)> {
    Some((FileId::of_source(location.source().name())?, positions::range(location)))
}

/// Adds a diagnostic at its place, or else at the top of `home`.
///
/// An error also stands at its other places in open files. So an edit that breaks another stage shows where it is made.
fn add(by_file: &mut ByFile, found: &glslink::Diagnostic, home: &FileId, documents: &Documents) {
    let severity = if found.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
    let own = found.location.as_ref().and_then(place).unwrap_or_else(|| (home.clone(), Range::default()));
    let others: Vec<_> = found.related.iter().filter_map(|it| Some((place(&it.location)?, &it.message))).collect();
    let link = |(file, range): &(FileId, Range), message: &str| DiagnosticRelatedInformation {
        location: lsp_types::Location::new(documents.uri(file), *range),
        message: message.into(),
    };
    let at = |range, message, related: Vec<_>| Diagnostic {
        code: Some(NumberOrString::String(found.code.name().into())),
        related_information: (!related.is_empty()).then_some(related),
        ..plain(range, severity, message)
    };

    let mut message = found.message.clone();
    message.extend(found.help.as_ref().map(|help| format!("\nhelp: {help}")));
    let related = others.iter().map(|(other, message)| link(other, message)).collect();
    by_file.entry(own.0.clone()).or_default().push(at(own.1, message, related));

    let Some(location) = found.location.as_ref().filter(|_| found.is_error()) else { return };
    let name = location.source().name().rsplit(['/', '\\']).next().unwrap_or_default();
    for ((file, range), _) in others.iter().filter(|((file, _), _)| *file != own.0 && documents.get(file).is_some()) {
        let message = format!("{name}:{}: {}", location.line(), found.message);
        by_file.entry(file.clone()).or_default().push(at(*range, message, vec![link(&own, "the error")]));
    }
}

fn add_error(by_file: &mut ByFile, error: &Error, file: &FileId, documents: &Documents) {
    if let Error::Configuration(found) = error {
        add(by_file, found, file, documents);
    }
    if !by_file.contains_key(file) {
        let message = format!("this file cannot be checked: {error}");
        by_file.insert(file.clone(), vec![plain(Range::default(), DiagnosticSeverity::ERROR, message)]);
    }
}

impl Board {
    pub fn has(&self, program: &ProgramId) -> bool {
        self.programs.contains_key(program)
    }

    pub fn set_program(
        &mut self,
        candidate: &Candidate,
        found: Result<&[glslink::Diagnostic], &Error>,
        documents: &Documents,
    ) {
        let Some(home) = candidate.id.files.first().map(|path| FileId::of(path)) else { return };
        let mut by_file = ByFile::new();
        match found {
            Ok(all) => all.iter().for_each(|found| add(&mut by_file, found, &home, documents)),
            Err(error) => add_error(&mut by_file, error, &home, documents),
        }
        self.changed.extend(by_file.keys().cloned());
        let old = self.programs.insert(candidate.id.clone(), Findings { label: candidate.label(), by_file });
        self.changed.extend(old.into_iter().flat_map(|old| old.by_file.into_keys()));
    }

    pub fn set_view(&mut self, file: &FileId, view: &View, dims_skipped: bool, documents: &Documents) {
        let mut notes = Notes { in_view: None, by_file: ByFile::new() };
        let inform = |message: &str| vec![plain(Range::default(), DiagnosticSeverity::INFORMATION, message.into())];
        match (&view.problem, &view.checked) {
            (Some(Problem::Tree(error)), _) => add_error(&mut notes.by_file, error, file, documents),
            (Some(Problem::Inactive), _) => {
                let message = "this file is not checked: with these options, no program includes it";
                notes.by_file.insert(file.clone(), inform(message));
            }
            (Some(Problem::Unread), _) => {
                let message = "this file is not checked: no program reads it; `glslink init` may find one";
                notes.by_file.insert(file.clone(), inform(message));
            }
            (None, Some(checked)) => {
                self.set_program(&checked.candidate, Ok(&checked.diagnostics), documents);
                notes.in_view = Some(checked.candidate.id.clone());
                let message = format!("skipped in {}", checked.candidate.label());
                let dim = |part: &Location| Diagnostic {
                    tags: Some(vec![DiagnosticTag::UNNECESSARY]),
                    ..plain(positions::range(part), DiagnosticSeverity::HINT, message.clone())
                };
                if dims_skipped {
                    notes.by_file.insert(file.clone(), skipped::everywhere(checked, file).iter().map(dim).collect());
                }
            }
            (None, None) => {}
        }
        // The editor gets an answer to each edit, even if that is the same as before.
        self.published.remove(file);
        self.changed.extend(notes.by_file.keys().chain([file]).cloned());
        let old = self.notes.insert(file.clone(), notes);
        self.changed.extend(old.into_iter().flat_map(|old| old.by_file.into_keys()));
    }

    /// Drops the diagnostics in a file, whose places have moved.
    pub fn note_edit(&mut self, file: &FileId) {
        for findings in self.programs.values_mut() {
            findings.by_file.remove(file);
        }
    }

    /// Drops what is said of closed files, and of the programs that are neither in view nor among these.
    pub fn keep_only(&mut self, programs: &HashSet<ProgramId>, documents: &Documents) {
        for (file, notes) in self.notes.extract_if(.., |file, _| documents.get(file).is_none()) {
            self.changed.extend(notes.by_file.into_keys().chain([file]));
        }
        let is_in_view = |id: &ProgramId| self.notes.values().any(|notes| notes.in_view.as_ref() == Some(id));
        for (_, findings) in self.programs.extract_if(.., |id, _| !programs.contains(id) && !is_in_view(id)) {
            self.changed.extend(findings.by_file.into_keys());
        }
    }

    /// Each of a file's diagnostics once. Those that the program in view lacks say which program has them.
    fn of_file(&self, file: &FileId) -> Vec<Diagnostic> {
        let in_view = self.notes.get(file).and_then(|notes| notes.in_view.as_ref());
        let (viewed, others): (Vec<_>, Vec<_>) = self.programs.iter().partition(|(id, _)| Some(*id) == in_view);
        let mut lists: Vec<(&ByFile, Option<&str>)> = viewed.iter().map(|(_, it)| (&it.by_file, None)).collect();
        lists.extend(others.iter().map(|(_, it)| (&it.by_file, Some(it.label.as_str()))));
        lists.extend(self.notes.values().map(|notes| (&notes.by_file, None)));

        let mut seen = HashSet::new();
        let mut all = Vec::new();
        for (by_file, label) in lists {
            for found in by_file.get(file).into_iter().flatten().filter(|it| seen.insert((it.range, &it.message))) {
                let mut found = found.clone();
                found.message.extend(label.map(|label| format!("\nin {label}")));
                all.push(found);
            }
        }
        all
    }

    /// What the editor has not been told yet.
    pub fn take_news(&mut self, documents: &Documents) -> Vec<PublishDiagnosticsParams> {
        let mut news = Vec::new();
        for file in std::mem::take(&mut self.changed) {
            let diagnostics = self.of_file(&file);
            if self.published.get(&file) != Some(&diagnostics) {
                let version = documents.get(&file).map(|document| document.version);
                news.push(PublishDiagnosticsParams::new(documents.uri(&file), diagnostics.clone(), version));
                self.published.insert(file, diagnostics);
            }
        }
        news
    }
}
