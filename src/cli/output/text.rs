//! `--format text`: diagnostics with their source lines, and then what the command adds.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use glslink::Diagnostic;
use glslink::diagnostics::Location;

use indexmap::{IndexMap, IndexSet};

use super::finding::set_flags;
use super::tables;
use super::wording::{counted, printable};
use crate::cli::emit::{EmittedStage, IoSize};
use crate::cli::input::Subject;
use crate::cli::job::Report;

static RENDERER: LazyLock<Renderer> = LazyLock::new(|| match anstream::AutoStream::choice(&std::io::stdout()) {
    anstream::ColorChoice::Never => Renderer::plain(),
    _ => Renderer::styled(),
});

/// A program's name, with the variant and target that tell its results apart.
fn label(Subject { name, target, variant, .. }: &Subject) -> String {
    let variant = variant.as_ref().map(|variant| format!("{variant}, ")).unwrap_or_default();
    printable(&format!("{name} ({variant}{target})")).into()
}

/// The status, and then what the command adds.
pub fn details(report: &Report, is_shared: bool) -> String {
    if report.preprocessed.is_some() {
        return String::new();
    }
    let name = if is_shared { label(&report.subject) } else { printable(&report.subject.name).into() };
    let mut text = format!("{name}: {}\n", report.status);
    if let Some(program) = &report.reflected {
        text += &tables::reflection(program);
    }
    text.extend(report.printed.as_deref());
    text.extend(report.stages.iter().map(stage));
    if report.stages.iter().all(|stage| stage.ir.is_none()) {
        for link in &report.varyings {
            write!(text, "{link}").expect("a string takes any text");
        }
    }
    text
}

fn stage(EmittedStage { stage, inputs, outputs, instructions, file, ir }: &EmittedStage) -> String {
    if let Some(ir) = ir {
        return format!("\n{ir}");
    }
    let size = |IoSize { slots, components }: &IoSize| format!("{components} components in {slots} slots");
    let file = file.as_ref().map_or(String::new(), |file| format!(", written to {}", printable(file)));
    format!("  {stage}: {instructions} instructions, reads {}, writes {}{file}\n", size(inputs), size(outputs))
}

/// The programs that give a diagnostic, each once with all its variants and targets.
fn affected(subjects: &[Arc<Subject>], is_error: bool) -> Option<String> {
    const MOST_SHOWN: usize = 8;
    let mut programs: IndexMap<&str, IndexSet<String>> = IndexMap::new();
    for subject in subjects {
        let Subject { name, target, variant, .. } = &**subject;
        let setting = variant.as_ref().map_or(target.clone(), |variant| format!("{variant} on {target}"));
        let setting = set_flags(subject).map_or(setting.clone(), |flags| format!("{setting} with {flags}"));
        programs.entry(name).or_default().insert(setting);
    }
    let line = |(name, settings): (&&str, &IndexSet<String>)| {
        format!("\n{}", printable(&format!("{name} ({})", Vec::from_iter(settings.iter().cloned()).join(", "))))
    };
    let lines: String = programs.iter().take(MOST_SHOWN).map(line).collect();
    let more =
        programs.len().checked_sub(MOST_SHOWN + 1).map(|more| format!("\nand {} more", more + 1)).unwrap_or_default();
    (!programs.is_empty()).then(|| {
        format!("{} {}:{lines}{more}", if is_error { "this breaks" } else { "in" }, counted(programs.len(), "program"))
    })
}

pub fn diagnostic(diagnostic: &Diagnostic, subjects: &[Arc<Subject>]) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let primary = diagnostic.location.iter().flat_map(|at| excerpt(at, AnnotationKind::Primary, None));
    let related =
        diagnostic.related.iter().flat_map(|it| excerpt(&it.location, AnnotationKind::Context, Some(&it.message)));
    let help = diagnostic
        .help
        .iter()
        .map(|help| Level::HELP.message(help.lines().map(printable).collect::<Vec<_>>().join("\n")));
    let title = level.primary_title(harmless(&diagnostic.message)).id(diagnostic.code.name());
    let note = affected(subjects, diagnostic.is_error()).map(|programs| Level::NOTE.message(programs));
    RENDERER.render(&[title.elements(primary.chain(related)).elements(help.chain(note))])
}

/// The line on which a place starts. The renderer is given no more, as its cost grows with the text.
fn excerpt<'a>(at: &'a Location, kind: AnnotationKind, label: Option<&'a str>) -> Vec<Element<'a>> {
    /// Of a longer line, as minified code has, this many bytes are shown on each side.
    const REACH: usize = 200;
    let (text, range) = (at.source().text(), at.range());
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(REACH))..range.start];
    let line_start = before.rfind(['\n', '\r']).map(|end| end + 1);
    let is_cut = line_start.is_none() && before.len() < range.start;
    let rest = &text[range.start..text.floor_char_boundary(range.start + 2 * REACH)];
    let rest = rest.split(['\n', '\r']).next().unwrap_or(rest);
    let (marked, after) = rest.split_at(range.len().min(rest.len()));

    let [before, marked, after] = [&before[line_start.unwrap_or(0)..], marked, after].map(harmless);
    let annotation = kind.span(before.len()..before.len() + marked.len()).label(label);
    let snippet = Snippet::source(before + &marked + &after).line_start(at.line() as usize).annotation(annotation);
    let path = printable(at.source().name());
    if is_cut {
        // The renderer would count the column from the start of what it is given.
        vec![Origin::path(path).line(at.line() as usize).char_column(at.column() as usize).into(), snippet.into()]
    } else {
        vec![snippet.path(path).into()]
    }
}

/// The renderer draws ASCII's control characters as pictures, but lets the others through to the terminal.
fn harmless(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !letter.is_ascii(), "\u{fffd}")
}
