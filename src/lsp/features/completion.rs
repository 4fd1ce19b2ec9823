//! Completion and signature help.

use anyhow::Result;
use glslink::analysis::{DeclarationKind, Signature, Suggestion};
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, ParameterInformation, ParameterLabel,
    SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use super::session::Session;

pub fn complete(session: &mut Session<'_>, parameters: CompletionParams) -> Result<Option<CompletionResponse>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position) else { return Ok(None) };
    let Some(spot) = cursor.spots().into_iter().next() else { return Ok(None) };
    let suggestions = spot.shader.analysis.suggestions_at(spot.source.name(), spot.offset);
    Ok(Some(CompletionResponse::Array(suggestions.into_iter().enumerate().map(item).collect())))
}

fn item((rank, suggestion): (usize, Suggestion)) -> CompletionItem {
    let kind = match suggestion.kind {
        None => CompletionItemKind::KEYWORD,
        Some(DeclarationKind::Function) => CompletionItemKind::FUNCTION,
        Some(DeclarationKind::Type) => CompletionItemKind::STRUCT,
        Some(DeclarationKind::Member) => CompletionItemKind::FIELD,
        Some(DeclarationKind::Macro) => CompletionItemKind::CONSTANT,
        Some(_) => CompletionItemKind::VARIABLE,
    };
    CompletionItem {
        label: suggestion.name.into(),
        kind: Some(kind),
        detail: suggestion.detail,
        sort_text: Some(format!("{rank:06}")),
        ..CompletionItem::default()
    }
}

pub fn signature_help(session: &mut Session<'_>, parameters: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position_params) else { return Ok(None) };
    let Some(spot) = cursor.spots().into_iter().next() else { return Ok(None) };
    Ok(spot.shader.analysis.call_at(spot.source.name(), spot.offset).map(|call| SignatureHelp {
        signatures: call.signatures.iter().map(|signature| information(&call.name, signature)).collect(),
        active_signature: Some(0),
        active_parameter: Some(call.argument as u32),
    }))
}

/// The parameters are given by offsets, since two may read alike.
pub fn information(name: &str, signature: &Signature) -> SignatureInformation {
    let mut label = signature.result.as_ref().map(|result| format!("{result} ")).unwrap_or_default();
    label += name;
    label.push('(');
    let mut parameters = Vec::new();
    for parameter in &signature.parameters {
        if !parameters.is_empty() {
            label += ", ";
        }
        let offsets = [label.len(), label.len() + parameter.len()].map(|offset| offset as u32);
        parameters.push(ParameterInformation { label: ParameterLabel::LabelOffsets(offsets), documentation: None });
        label += parameter;
    }
    label.push(')');
    SignatureInformation { label, documentation: None, parameters: Some(parameters), active_parameter: None }
}
