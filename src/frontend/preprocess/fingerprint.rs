//! A hash of all that checking reads from a preprocessed shader. Two units with one hash compile alike.

use super::Unit;
use crate::diagnostics::{SourceMap, Span};

fn push_text(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend((text.len() as u32).to_le_bytes());
    bytes.extend(text.as_bytes());
}

/// The file of a span, and the includes that led there.
fn push_file(bytes: &mut Vec<u8>, sources: &SourceMap, span: Span) {
    push_text(bytes, sources.locate(span).source().name());
    for include in sources.include_chain(span) {
        let at = sources.locate(include);
        push_text(bytes, at.source().name());
        bytes.extend((at.range().start as u32).to_le_bytes());
    }
}

/// It covers each token's spelling and place, since diagnostics point there. Macros that leave no token do not count.
pub fn fingerprint(unit: &Unit, sources: &SourceMap) -> blake3::Hash {
    const NEW_FILE: u8 = u8::MAX;
    let mut bytes = Vec::with_capacity(unit.tokens.len() * 12);
    let Unit { language, disabled, invariant_all, is_cut_short, incomplete_from, lints, .. } = unit;
    push_text(&mut bytes, &format!("{:?}", (language, disabled, invariant_all, is_cut_short, incomplete_from, lints)));
    push_file(&mut bytes, sources, unit.start);
    let mut file = 0..0;
    for token in &unit.tokens {
        if !file.contains(&token.span.start) {
            file = sources.extent(token.span);
            bytes.push(NEW_FILE);
            push_file(&mut bytes, sources, token.span);
        }
        bytes.push(token.kind as u8);
        bytes.extend((token.span.start - file.start).to_le_bytes());
        if token.symbol.index() != 0 {
            push_text(&mut bytes, unit.symbols.text(token.symbol));
        }
    }
    blake3::hash(&bytes)
}
