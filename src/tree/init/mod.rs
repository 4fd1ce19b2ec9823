//! Works out a `glslink.toml` from what a folder holds.
//!
//! `layout` pairs the files by their names and contents, and `sources` reads their includes and conditions. The draft
//! is then tried, to pick a version for the files that state none and to learn which names stay undeclared.

mod layout;
mod sources;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use toml::Value;

use self::layout::{File, Layout, joined};
use self::sources::Survey;
use super::description::{Description, Scope, is_described};
use super::error::{Error, Result};
use super::file_source::FileSource;
use super::files::{Files, or_dot};
use super::open::Tree;
use super::settings::Settings;
use super::{iris, unchecked};
use crate::diagnostics::{Location, codes};
use crate::{Diagnostic, Status};

/// The versions to try, in the order in which they win a tie.
const VERSIONS: [&str; 10] =
    ["330", "120", "300 es", "100", "330 compatibility", "410", "430", "310 es", "460", "460 compatibility"];
/// How many programs each version is tried on.
const SAMPLE: usize = 64;

const HEADING: &str = r#"# How this folder's shaders form programs. Run `glslink check` here to check them all.

# Check each program for these; `glslink targets` lists them. By default its #version picks one.
# targets = ["gl33", "es30"]
# Warnings that fail the check, and warnings to silence; `glslink explain` lists the codes.
# deny = ["varying-never-written"]
# allow = ["unused-uniform"]
"#;

const ENDING: &str = "
# With variants, each program is checked once in each.
# [variants.low]
# defines = { SHADOWS = false }

# What `glslink check --sweep` varies. The first value is the default.
# [options]
# QUALITY = [1, 0, 2]
";

/// A `glslink.toml` for a folder that has none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// The file's text.
    pub text: String,
    /// How many programs it names.
    pub programs: usize,
    /// What was guessed, and what is left for the author to say, each as a sentence.
    pub notes: Vec<String>,
}

/// Works out how a folder's shaders form programs. It writes nothing.
pub fn draft(source: Arc<dyn FileSource>, folder: &Path) -> Result<Draft> {
    let files = Arc::new(Files::new(source));
    let root = files.name(folder);
    let settings = Arc::new(Settings::default());
    let open = |text: &str| {
        Tree::open(&files, &settings, Description::read(&files, &settings, &root, Scope::Folder, Some(text))?)
    };
    if files.is_file(&root.join(iris::PROPERTIES)) {
        let text = format!("preset = \"iris\"\n\n{HEADING}");
        return Ok(Draft { programs: open(&text)?.members.len(), text, notes: Vec::new() });
    }

    let (all, shaders) = read_folder(&files, &root)?;
    let survey = Survey::new(&shaders, &all);
    let layout = Layout::new(&shaders, &survey.included);
    if layout.tables.is_empty() && !layout.is_shadertoy {
        let message = format!(
            "{} holds no shader whose stage can be told; docs/trees.md says how to name them",
            or_dot(&root).display()
        );
        return Err(Error::Request(message));
    }
    let mut notes = layout.notes.clone();
    let write = |version: Option<&str>, supplied: &BTreeSet<String>| contents(&layout, &survey, version, supplied);

    let mut version = None;
    let unversioned = layout.placed.iter().filter(|file| !file.source.text().contains("#version")).count();
    if unversioned > 0 {
        let own = layout.is_shadertoy.then_some("300 es");
        let mut trials = Vec::new();
        for candidate in own.into_iter().chain(VERSIONS) {
            let (failures, errors) = try_out(&open(&write(Some(candidate), &BTreeSet::new()))?, SAMPLE);
            // A wrong version shows as syntax errors, and those hide many of the others.
            let hiding = errors.iter().filter(|it| [codes::SYNTAX, codes::UNAVAILABLE].contains(&it.code)).count();
            trials.push(((failures, hiding, errors.len()), candidate));
            if failures == 0 {
                break;
            }
        }
        version = trials.into_iter().min_by_key(|&(faults, _)| faults).map(|(_, best)| best);
        notes
            .extend(version.map(|it| format!("Files without a #version: {unversioned}. Version {it} fits them best.")));
    }

    let tree = open(&write(version, &BTreeSet::new()))?;
    let (failures, errors) = try_out(&tree, usize::MAX);
    let undeclared = errors.iter().filter(|error| error.code == codes::UNDECLARED).filter_map(word_at);
    let (in_capitals, others): (BTreeSet<_>, BTreeSet<_>) = undeclared.partition(|name| *name == name.to_uppercase());
    let supplied = &survey.tested_and_undefined | &in_capitals;
    let supplied = &supplied - &layout.stage_macros;
    if !supplied.is_empty() {
        notes.push(format!("The engine seems to supply these macros; see `[source.defines]`: {}.", joined(&supplied)));
    }
    if !others.is_empty() {
        notes.push(format!("These names are undeclared, and may come from a `prelude`: {}.", joined(&others)));
    }
    let is_placeholder = |at: &Location| at.source().text()[at.range()].starts_with(['@', '$']);
    if let Some(at) = errors.iter().filter_map(|error| error.location.as_ref()).find(|at| is_placeholder(at)) {
        let (file, line) = (at.source().name(), at.line());
        notes.push(format!("The engine seems to fill in placeholders, as at {file}:{line}. `replace` can do so too."));
    }
    if failures > 0 {
        notes.push(format!("Programs that do not pass yet: {failures}. `glslink check` says why."));
    }
    Ok(Draft { text: write(version, &supplied), programs: tree.members.len(), notes })
}

/// The paths of all files from the root on, and the shaders among them.
fn read_folder(files: &Files, root: &Path) -> Result<(Vec<String>, Vec<File>)> {
    files.kind(root)?.ok_or_else(|| Error::unreadable(root, "there is no such folder"))?;
    let walk = files.walk(root, usize::MAX, &|below| !is_described(files, below) && !files.is_generated(below));
    let mut all = Vec::new();
    let mut shaders = Vec::new();
    for relative in walk.files {
        let path = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let whole = files.name(&root.join(relative));
        if unchecked::is_shader(files, &whole) {
            shaders.push(File { path: path.clone(), source: files.text(&whole)? });
        }
        all.push(path);
    }
    Ok((all, shaders))
}

/// Checks at most about `most` programs, spread evenly. Gives how many fail, and their errors.
fn try_out(tree: &Tree, most: usize) -> (usize, Vec<Diagnostic>) {
    let sample = tree.programs.iter().step_by(tree.programs.len().div_ceil(most).max(1));
    let outcomes = sample.filter_map(|program| Some(program.build().ok()?.check()));
    let failed: Vec<_> = outcomes.filter(|outcome| outcome.status != Status::Ok).collect();
    (failed.len(), failed.into_iter().flat_map(|outcome| outcome.diagnostics).filter(Diagnostic::is_error).collect())
}

/// The name that an error is about, if it is spelled at the error's place and does not come from a macro there.
fn word_at(error: &Diagnostic) -> Option<String> {
    let at = error.location.as_ref()?;
    let word = &at.source().text()[at.range()];
    error.message.contains(&format!("`{word}`")).then(|| word.into())
}

fn contents(layout: &Layout<'_>, survey: &Survey, version: Option<&str>, supplied: &BTreeSet<String>) -> String {
    let list = |items: &BTreeSet<String>| Value::from(Vec::from_iter(items.iter().cloned()));
    let mut lines = vec![HEADING.to_owned()];
    if layout.is_shadertoy {
        lines.push("preset = \"shadertoy\"\n".into());
    }
    lines.push("[source]".into());
    if !survey.folders.is_empty() {
        lines.push(format!("include-dirs = {}", list(&survey.folders)));
    }
    lines.push(format!("include-directives = {}", list(&survey.directives)));
    if !survey.aliases.is_empty() {
        lines.push(format!("include-aliases = {}", Value::from(survey.aliases.clone())));
    }
    lines.push("# The version of a file that has no #version.".into());
    lines.push(version.map_or("# version = \"330\"".into(), |version| format!("version = \"{version}\"")));
    lines.push("# What the engine puts before each file.\n# prelude = [\"header.glsl\"]\n\n[source.defines]".into());
    if supplied.is_empty() {
        lines.push("# MAX_LIGHTS = 8".into());
    } else {
        lines.push("# The shaders use these, and none defines them.".into());
        lines.extend(supplied.iter().map(|name| format!("# {name} = 1")));
    }
    let mut text = lines.join("\n") + "\n";
    for table in &layout.tables {
        _ = write!(text, "\n[[programs]]\n{}\n", table.join("\n"));
    }
    text + ENDING
}
