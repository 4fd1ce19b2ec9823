//! Quick fixes: the edits that a diagnostic carries, those that its help suggests, and a comment that silences it.

use glslink::Diagnostic;
use glslink::diagnostics::Location;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, TextEdit, WorkspaceEdit};

use super::session::Session;
use crate::lsp::positions::{self, text_of};

struct Fix {
    title: String,
    /// All in the file of the diagnostic.
    edits: Vec<(Location, String)>,
    is_certain: bool,
}

pub fn offer(session: &mut Session<'_>, parameters: &CodeActionParams) -> Vec<CodeAction> {
    let uri = &parameters.text_document.uri;
    let Some(cursor) = session.cursor_at(uri, parameters.range.start) else { return Vec::new() };
    let Some(document) = session.project.documents.get(&cursor.file) else { return Vec::new() };
    // A filter's output has the name of the file, but another text.
    let is_in_buffer =
        |at: &Location| cursor.checked.file_of(at) == Some(&cursor.file) && at.source().text() == *document.text;
    let is_selected = |at: &&Location| {
        let range = positions::range(at);
        range.start.line <= parameters.range.end.line && parameters.range.start.line <= range.end.line
    };

    let mut actions = Vec::new();
    for found in &cursor.checked.diagnostics {
        let Some(at) = found.location.as_ref().filter(|at| is_in_buffer(at)).filter(is_selected) else { continue };
        let fixes = [carried(found), respelling(found, at), extension(found, at), silencing(found, at)];
        for fix in fixes.into_iter().flatten().filter(|fix| fix.edits.iter().all(|(at, _)| is_in_buffer(at))) {
            let edits = fix.edits.into_iter().map(|(at, text)| TextEdit::new(positions::range(&at), text)).collect();
            let action = CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                edit: Some(WorkspaceEdit::new([(uri.clone(), edits)].into())),
                is_preferred: Some(fix.is_certain),
                ..CodeAction::default()
            };
            // Two stages may read the same line.
            if !actions.contains(&action) {
                actions.push(action);
            }
        }
    }
    actions
}

fn carried(found: &Diagnostic) -> Option<Fix> {
    let first = found.fix.first()?;
    Some(Fix {
        title: format!("Replace `{}` with `{}`", text_of(&first.location), first.replacement),
        edits: found.fix.iter().map(|edit| (edit.location.clone(), edit.replacement.clone())).collect(),
        is_certain: true,
    })
}

/// What stands in backquotes in a diagnostic's help.
fn quoted(found: &Diagnostic) -> impl Iterator<Item = &str> {
    found.help.iter().flat_map(|help| help.split('`').skip(1).step_by(2))
}

fn respelling(found: &Diagnostic, at: &Location) -> Option<Fix> {
    found.help.as_ref().filter(|help| help.starts_with("did you mean"))?;
    // At the use of a macro, the place is not that of the word.
    let written = text_of(at);
    let is_named = found.message.split('`').any(|part| part.trim_start_matches('#') == written);
    let meant = quoted(found).next().filter(|_| is_named)?.trim_start_matches('#');
    Some(Fix { title: format!("Change to `{meant}`"), edits: vec![(at.clone(), meant.into())], is_certain: false })
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Adds the directive after the file's own `#version`.
fn extension(found: &Diagnostic, at: &Location) -> Option<Fix> {
    let directive = quoted(found).find(|part| part.starts_with("#extension "))?;
    let text = at.source().text();
    let mut end = 0;
    text.split_inclusive('\n')
        .inspect(|line| end += line.len())
        .find(|line| line.trim_start().starts_with("#version"))?;
    let edit = (Location::new(at.source(), end..end), format!("{directive}{}", line_end(text)));
    Some(Fix { title: format!("Add `{directive}`"), edits: vec![edit], is_certain: false })
}

fn silencing(found: &Diagnostic, at: &Location) -> Option<Fix> {
    let text = at.source().text();
    let start = text[..at.range().start].rfind(['\r', '\n']).map_or(0, |end| end + 1);
    // A comment would cut a continued line in two.
    if found.is_error() || text[..start].trim_end_matches(['\r', '\n']).ends_with('\\') {
        return None;
    }
    let line = at.line_text();
    let indent = &line[..line.len() - line.trim_start().len()];
    let comment = format!("{indent}// glslink: allow({}){}", found.code, line_end(text));
    let edits = vec![(Location::new(at.source(), start..start), comment)];
    Some(Fix { title: format!("Allow `{}` here", found.code), edits, is_certain: false })
}
