//! The formats of one line a diagnostic: `short` and `github`.

use glslink::Diagnostic;

use super::repository;
use super::wording::printable;

pub fn short(found: &Diagnostic) -> String {
    format!("{}\n", printable(&found.to_string()))
}

/// A workflow command, which GitHub shows beside the line.
pub fn github(found: &Diagnostic) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned();
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = found.location.as_ref().map(|at| {
        let (file, end) = (property(&repository::path(at)), repository::end(at));
        // GitHub takes columns only within one line, and counts the last one in.
        if end.line() == at.line() {
            let (line, first) = (at.line(), at.column());
            format!("file={file},line={line},col={first},endLine={line},endColumn={},", first.max(end.column() - 1))
        } else {
            format!("file={file},line={},endLine={},", at.line(), end.line())
        }
    });
    let related = found
        .related
        .iter()
        .map(|it| format!("\n{}:{}: {}", repository::path(&it.location), it.location.line(), it.message));
    let help = found.help.iter().map(|help| format!("\nhelp: {help}"));
    let message: String = std::iter::once(found.message.clone()).chain(related).chain(help).collect();
    format!("::{} {}title={}::{}\n", found.severity, place.unwrap_or_default(), found.code, data(&message))
}
