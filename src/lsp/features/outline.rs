//! The globals of a file, and a search among those of the programs in view.

use std::collections::BTreeMap;

use anyhow::Result;
use glslink::analysis::{Declaration, DeclarationKind};
use glslink::diagnostics::Location;
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, OneOf, Position, SymbolKind, WorkspaceSymbol,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};

use super::session::{Session, spelled};
use crate::lsp::documents::FileId;
use crate::lsp::positions;

fn kind(declaration: &Declaration) -> SymbolKind {
    match declaration.kind {
        DeclarationKind::Function => SymbolKind::FUNCTION,
        DeclarationKind::Type => SymbolKind::STRUCT,
        DeclarationKind::Block => SymbolKind::INTERFACE,
        DeclarationKind::Member => SymbolKind::FIELD,
        _ if declaration.value.is_some() => SymbolKind::CONSTANT,
        _ => SymbolKind::VARIABLE,
    }
}

#[expect(deprecated, reason = "the field `deprecated` must still be given")]
fn symbol(declaration: &Declaration, name: &Location) -> DocumentSymbol {
    // The protocol wants the name inside the whole, which a macro may prevent.
    let holds_name = |extent: &&Location| {
        let (whole, part) = (extent.range(), name.range());
        extent.source().name() == name.source().name() && whole.start <= part.start && part.end <= whole.end
    };
    DocumentSymbol {
        name: declaration.name.to_string(),
        detail: Some(declaration.summary()),
        kind: kind(declaration),
        tags: None,
        deprecated: None,
        range: positions::range(declaration.extent.as_ref().filter(holds_name).unwrap_or(name)),
        selection_range: positions::range(name),
        children: None,
    }
}

pub fn of_document(
    session: &mut Session<'_>,
    parameters: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let Some(cursor) = session.cursor_at(&parameters.text_document.uri, Position::default()) else { return Ok(None) };
    let mut by_offset = BTreeMap::new();
    for declaration in cursor.checked.shaders.iter().flat_map(|shader| &shader.analysis.declarations) {
        if let Some(name) = spelled(declaration).filter(|name| cursor.checked.file_of(name) == Some(&cursor.file))
            && !declaration.is_local
        {
            by_offset.insert(name.range().start, symbol(declaration, name));
        }
    }
    let mut symbols: Vec<DocumentSymbol> = Vec::new();
    for symbol in by_offset.into_values() {
        match symbols.last_mut() {
            Some(parent) if symbol.range.end <= parent.range.end => {
                parent.children.get_or_insert_default().push(symbol)
            }
            _ => symbols.push(symbol),
        }
    }
    Ok(Some(DocumentSymbolResponse::Nested(symbols)))
}

/// Whether a name has all the letters of a query, in order.
fn matches(name: &str, query: &str) -> bool {
    let mut letters = name.chars();
    query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

pub fn search(session: &mut Session<'_>, parameters: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
    let open: Vec<FileId> = session.project.documents.latest_first().cloned().collect();
    let mut found = BTreeMap::new();
    for file in open {
        (session.check_wanted)()?;
        let Some(checked) = session.project.view(&file).checked.clone() else { continue };
        let declarations = checked.shaders.iter().flat_map(|shader| &shader.analysis.declarations);
        for declaration in declarations.filter(|it| !it.is_local && matches(&it.name, &parameters.query)) {
            let Some(place) = spelled(declaration).and_then(|name| session.place(&checked, name)) else { continue };
            let key = (place.uri.to_string(), place.range.start);
            let symbol = WorkspaceSymbol {
                name: declaration.name.to_string(),
                kind: kind(declaration),
                tags: None,
                container_name: None,
                location: OneOf::Left(place),
                data: None,
            };
            found.insert(key, symbol);
        }
    }
    Ok(Some(WorkspaceSymbolResponse::Nested(found.into_values().collect())))
}
