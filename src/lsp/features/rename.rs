//! Renames a thing in all the files that name it, or says why that would break the program.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use glslink::analysis::{Analysis, Declaration, DeclarationKind};
use glslink::diagnostics::Location;
use lsp_types::{
    AnnotatedTextEdit, ChangeAnnotation, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier,
    PrepareRenameResponse, RenameParams, TextDocumentEdit, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};

use super::occurrences::{self, Group};
use super::session::{Cursor, Named, Session};
use crate::lsp::checked::Shader;
use crate::lsp::documents::{Documents, FileId};
use crate::lsp::positions::{self, text_of};

const GUESSES: &str = "guesses";

fn renamable(cursor: &Cursor) -> Result<Named<'_>> {
    let named = cursor.name().context("there is nothing to rename here")?;
    let name = &named.declaration.name;
    ensure!(name != "main" && !name.starts_with("gl_"), "GLSL fixes the name `{name}`");
    ensure!(cursor.checked.candidate.program.option_values(name).is_none(), "`{name}` is an option of the project");
    match occurrences::in_view(cursor, &named).obstacle {
        Some(obstacle) => bail!(obstacle),
        None => Ok(named),
    }
}

pub fn prepare(session: &mut Session<'_>, place: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
    let Some(cursor) = session.cursor(&place) else { return Ok(None) };
    Ok(Some(PrepareRenameResponse::Range(positions::range(renamable(&cursor)?.location))))
}

pub fn rename(session: &mut Session<'_>, parameters: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position) else { return Ok(None) };
    let named = renamable(&cursor)?;
    let (old, new) = (named.declaration.name.as_str(), parameters.new_name.as_str());
    if old == new {
        return Ok(None);
    }
    check_spelling(&named, new)?;
    let objector = |shader: &Shader, index: usize| clash(&shader.analysis, index, new);
    let found = occurrences::everywhere(session, &cursor, &named, Some(&objector))?;
    if let Some(obstacle) = &found.obstacle {
        bail!("{obstacle}");
    }
    if !found.guesses.is_empty() && !session.client.confirms_edits {
        let count = found.guesses.len();
        session
            .warnings
            .push(format!("glslink also renamed {count} in text that is not checked; please look those over"));
    }
    let edits = edits(&found, old, new, &session.project.documents)?;
    Ok(Some(workspace_edit(edits, session)))
}

fn check_spelling(named: &Named<'_>, new: &str) -> Result<()> {
    let is_word = new.starts_with(|first: char| !first.is_ascii_digit())
        && new.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    ensure!(is_word, "a name has only letters, digits and `_`, and starts with no digit");
    // Before all text, only the language and the engine have named anything.
    let taken = named.spot.shader.analysis.suggestions_at(named.spot.source.name(), 0);
    let may_hide = |kind| named.declaration.kind == DeclarationKind::Member && kind == Some(DeclarationKind::Function);
    let is_taken = taken.iter().any(|it| it.name == new && !may_hide(it.kind));
    ensure!(!is_taken && !new.starts_with("gl_"), "`{new}` already has a meaning");
    Ok(())
}

/// The places that name some declarations. A use inside a macro counts where the macro is used.
fn mentions(analysis: &Analysis, is_wanted: impl Fn(usize) -> bool + Copy) -> impl Iterator<Item = &Location> {
    let declared = analysis.declarations.iter().enumerate().filter(move |&(index, _)| is_wanted(index));
    let used = analysis.references.iter().filter(move |it| is_wanted(it.declaration));
    declared
        .filter_map(|(_, it)| it.location.as_ref())
        .chain(used.map(|it| it.expansion.as_ref().unwrap_or(&it.location)))
}

/// Whether a new name would collide with another declaration, hide it or be hidden by it. It errs towards yes.
fn clash(analysis: &Analysis, index: usize, new: &str) -> Option<String> {
    let own = &analysis.declarations[index];
    let is_member = |it: &Declaration| it.kind == DeclarationKind::Member && it.mode.is_none();
    let shares_function = |other: usize| {
        let is_inside = |extent: &Location, at: &Location| {
            extent.range().contains(&at.range().start) && extent.source().name() == at.source().name()
        };
        let [mine, theirs]: [Vec<&Location>; 2] =
            [index, other].map(|one| mentions(analysis, move |it| it == one).collect());
        let mut extents = analysis.declarations.iter().filter_map(|it| it.extent.as_ref());
        extents.any(|extent| [&mine, &theirs].iter().all(|places| places.iter().any(|at| is_inside(extent, at))))
    };
    let clashes = |&(other_index, other): &(usize, &Declaration)| match (own.kind, other.kind) {
        (DeclarationKind::Macro, _) | (_, DeclarationKind::Macro) => true,
        (DeclarationKind::Member, DeclarationKind::Member) if own.parent == other.parent => true,
        _ if is_member(own) || is_member(other) => false,
        _ => !own.is_local && !other.is_local || shares_function(other_index),
    };
    let (_, other) = analysis.declarations.iter().enumerate().filter(|(_, it)| it.name == new).find(clashes)?;
    let place = other.location.as_ref().map(|at| format!(", at {}:{}", at.source().name(), at.line()));
    Some(format!("`{new}` already has a meaning{}", place.unwrap_or_default()))
}

/// For each file its edits, each with whether it is a guess.
type Edits = BTreeMap<FileId, Vec<(TextEdit, bool)>>;

fn edits(found: &Group, old: &str, new: &str, documents: &Documents) -> Result<Edits> {
    let mut edits = Edits::new();
    let certain = found.certain().map(|it| (it, false));
    for (((file, _), at), is_guess) in certain.chain(found.guesses.iter().map(|it| (it, true))) {
        let name = at.source().name();
        ensure!(text_of(at) == old, "a macro or the engine puts `{old}` together, at {name}:{}", at.line());
        let is_as_saved = edits.contains_key(file) || *documents.text(file)? == at.source().text();
        ensure!(is_as_saved, "what is compiled is not the text of {name}");
        edits.entry(file.clone()).or_default().push((TextEdit::new(positions::range(at), new.into()), is_guess));
    }
    Ok(edits)
}

fn workspace_edit(edits: Edits, session: &Session<'_>) -> WorkspaceEdit {
    let documents = &session.project.documents;
    let has_guesses = edits.values().flatten().any(|&(_, is_guess)| is_guess);
    if !has_guesses || !session.client.confirms_edits {
        let plain =
            |(file, edits): (FileId, Vec<_>)| (documents.uri(&file), edits.into_iter().map(|(it, _)| it).collect());
        return WorkspaceEdit::new(edits.into_iter().map(plain).collect());
    }
    let annotated = |(text_edit, is_guess)| match is_guess {
        true => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: GUESSES.into() }),
        false => OneOf::Left(text_edit),
    };
    let of_file = |(file, edits): (FileId, Vec<_>)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier {
            uri: documents.uri(&file),
            version: documents.get(&file).map(|document| document.version),
        },
        edits: edits.into_iter().map(annotated).collect(),
    };
    let annotation = ChangeAnnotation {
        label: "Rename in text that is not checked".into(),
        needs_confirmation: Some(true),
        description: Some("Skipped #if branches and unused macros are searched by spelling".into()),
    };
    WorkspaceEdit {
        changes: None,
        document_changes: Some(DocumentChanges::Edits(edits.into_iter().map(of_file).collect())),
        change_annotations: Some(HashMap::from([(GUESSES.into(), annotation)])),
    }
}
