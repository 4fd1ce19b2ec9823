//! Lets the user choose the program, the variant and the options in view, through code actions, which every editor has.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use glslink::tree::Program;
use indexmap::IndexSet;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Command, ExecuteCommandParams, Uri,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::session::Session;
use crate::lsp::checked::ProgramId;
use crate::lsp::documents::FileId;
use crate::lsp::positions;

pub const KIND: CodeActionKind = CodeActionKind::new("source.view");
pub const COMMAND: &str = "glslink.choose";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Choice {
    Program { uri: Uri, id: ProgramId },
    Variant(String),
    Option { name: String, value: String },
    DefaultOptions,
}

/// Only when the user asks, since a header's list takes a look at every program.
pub fn offer(session: &mut Session<'_>, parameters: &CodeActionParams) -> Result<Vec<CodeAction>> {
    let context = &parameters.context;
    let is_wanted = context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
        && context.only.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| KIND.as_str().starts_with(kind.as_str())));
    let uri = &parameters.text_document.uri;
    let Some(cursor) = is_wanted.then(|| session.cursor_at(uri, parameters.range.start)).flatten() else {
        return Ok(Vec::new());
    };
    let Ok(candidates) = session.project.candidates(&cursor.file) else { return Ok(Vec::new()) };
    let in_view = &cursor.checked.candidate;
    let mut choices = Vec::new();

    if let Some(first) = candidates.first() {
        let text = session.project.documents.text(&cursor.file)?;
        let start = positions::offset(&text, lsp_types::Position::new(parameters.range.start.line, 0));
        choices.extend(of_options(&first.program, text[start..].lines().next().unwrap_or_default()));
    }
    let variants: BTreeSet<&String> = candidates.iter().filter_map(|it| it.id.variant.as_ref()).collect();
    for variant in variants.into_iter().filter(|&variant| Some(variant) != in_view.id.variant.as_ref()) {
        choices.push((format!("View the variant {variant}"), Choice::Variant(variant.clone())));
    }
    for other in candidates.iter().filter(|it| it.id != in_view.id && it.id.variant == in_view.id.variant) {
        (session.check_wanted)()?;
        if session.project.reads(other).contains(&cursor.file) {
            let choice = Choice::Program { uri: uri.clone(), id: other.id.clone() };
            choices.push((format!("View through {}", other.label()), choice));
        }
    }
    choices.into_iter().map(action).collect()
}

/// The other values of each option that a line names, and a way back to the defaults.
fn of_options(program: &Program, line: &str) -> Vec<(String, Choice)> {
    let changed = program.options();
    let words: IndexSet<&str> = line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect();
    let mut choices = Vec::new();
    for (name, values) in words.into_iter().filter_map(|word| Some((word, program.option_values(word)?))) {
        let current = changed.iter().find(|(other, _)| other == name).map_or(&values[0], |(_, value)| value);
        for value in values.iter().filter(|&value| value != current) {
            let choice = Choice::Option { name: name.into(), value: value.to_string() };
            choices.push((format!("View with {name} = {value}"), choice));
        }
    }
    if !changed.is_empty() {
        choices.push(("View with the default options".into(), Choice::DefaultOptions));
    }
    choices
}

fn action((title, choice): (String, Choice)) -> Result<CodeAction> {
    let command = Command::new(title.clone(), COMMAND.into(), Some(vec![serde_json::to_value(choice)?]));
    Ok(CodeAction { title, kind: Some(KIND), command: Some(command), ..CodeAction::default() })
}

pub fn execute(session: &mut Session<'_>, parameters: ExecuteCommandParams) -> Result<Option<Value>> {
    let project = &mut *session.project;
    match Choice::deserialize(parameters.arguments.first().context("the command needs a choice")?)? {
        Choice::Program { uri, id } => project.choose_program(FileId::of_uri(&uri).context("that is no file")?, id),
        Choice::Variant(name) => project.preferences.variant = Some(name),
        Choice::Option { name, value } => project.preferences.set_option(name, value),
        Choice::DefaultOptions => project.preferences.settings.options.clear(),
    }
    Ok(None)
}
