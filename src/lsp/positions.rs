//! Byte offsets as the protocol's positions, which count lines and UTF-16 units from 0.

use glslink::Source;
use glslink::diagnostics::Location;
use lsp_types::{Position, Range};

pub fn position(source: &Source, offset: usize) -> Position {
    let at = Location::new(source, offset..offset);
    let before = at.line_text().chars().take(at.column() as usize - 1);
    Position::new(at.line() - 1, before.map(char::len_utf16).sum::<usize>() as u32)
}

pub fn range(location: &Location) -> Range {
    let bytes = location.range();
    Range::new(position(location.source(), bytes.start), position(location.source(), bytes.end))
}

/// A position past the end of its line, or of the text, stands for that end.
pub fn offset(text: &str, position: Position) -> usize {
    let mut rest = text;
    for _ in 0..position.line {
        let Some(end) = rest.find(['\r', '\n']) else { return text.len() };
        rest = rest[end..].strip_prefix("\r\n").unwrap_or(&rest[end + 1..]);
    }
    let mut units = 0;
    let is_passed = |&letter: &char| {
        units += letter.len_utf16() as u32;
        units <= position.character && !matches!(letter, '\r' | '\n')
    };
    text.len() - rest.len() + rest.chars().take_while(is_passed).map(char::len_utf8).sum::<usize>()
}

pub fn text_of(location: &Location) -> &str {
    &location.source().text()[location.range()]
}
