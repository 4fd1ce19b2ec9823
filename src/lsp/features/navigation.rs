//! Definitions, references and highlights.

use anyhow::Result;
use glslink::analysis::DeclarationKind;
use glslink::diagnostics::Location;
use lsp_types::{
    DocumentHighlight, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse, Range, ReferenceParams,
};

use super::occurrences::{self, link_key};
use super::session::{Cursor, Named, Session, spelled};
use crate::lsp::checked::Checked;
use crate::lsp::documents::FileId;
use crate::lsp::positions;

pub fn definition(
    session: &mut Session<'_>,
    parameters: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position_params) else { return Ok(None) };
    let mut places: Vec<lsp_types::Location> = match (cursor.name(), included_file(&cursor)) {
        (Some(named), _) => definitions(&cursor.checked, &named)
            .into_iter()
            .filter_map(|it| session.place(&cursor.checked, it))
            .collect(),
        (None, Some(file)) => vec![lsp_types::Location::new(session.project.documents.uri(&file), Range::default())],
        (None, None) => Vec::new(),
    };
    places.dedup();
    Ok(Some(places.into()))
}

fn included_file(cursor: &Cursor) -> Option<FileId> {
    cursor.spots().into_iter().find_map(|spot| {
        let (_, source) = spot.shader.analysis.includes.iter().find(|(path, _)| spot.touches(path))?;
        FileId::of_source(source.name())
    })
}

/// A use leads to its declaration. That leads on to those that the linker matches it with, such as the other stage's.
fn definitions<'a>(checked: &'a Checked, Named { spot, declaration, .. }: &Named<'a>) -> Vec<&'a Location> {
    let own = spelled(declaration);
    let lacks_body = declaration.kind == DeclarationKind::Function && declaration.extent.is_none();
    let mut matched = Vec::new();
    if let Some(key) = link_key(checked, spot.shader, declaration)
        && (lacks_body || own.is_some_and(|own| spot.touches(own)))
    {
        for shader in checked.shaders.iter().filter(|&shader| !std::ptr::eq(shader, spot.shader)) {
            let namesakes = shader.analysis.declarations.iter().filter(|other| other.name == declaration.name);
            let matches = namesakes.filter(|other| link_key(checked, shader, other).as_ref() == Some(&key));
            matched.extend(matches.filter_map(spelled));
        }
    }
    if matched.is_empty() { Vec::from_iter(own) } else { matched }
}

pub fn references(session: &mut Session<'_>, parameters: ReferenceParams) -> Result<Option<Vec<lsp_types::Location>>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position) else { return Ok(None) };
    let Some(named) = cursor.name() else { return Ok(None) };
    let mut found = occurrences::everywhere(session, &cursor, &named, None)?;
    if parameters.context.include_declaration {
        found.uses.append(&mut found.declarations);
    }
    let documents = &session.project.documents;
    let places =
        found.uses.iter().map(|((file, _), at)| lsp_types::Location::new(documents.uri(file), positions::range(at)));
    Ok(Some(places.collect()))
}

pub fn highlights(
    session: &mut Session<'_>,
    parameters: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position_params) else { return Ok(None) };
    let Some(named) = cursor.name() else { return Ok(None) };
    let found = occurrences::in_view(&cursor, &named);
    let here = found.certain().filter(|((file, _), _)| *file == cursor.file);
    Ok(Some(here.map(|(_, at)| DocumentHighlight { range: positions::range(at), kind: None }).collect()))
}
