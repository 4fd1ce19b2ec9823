//! The formats of one line a diagnostic: `short` and `github`.

use glslink::Diagnostic;

use super::wording::printable;

pub fn short(found: &Diagnostic) -> String {
    format!("{}\n", printable(&found.to_string()))
}

/// A workflow command, which GitHub shows beside the line.
pub fn github(found: &Diagnostic) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned();
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = found
        .location
        .as_ref()
        .map(|at| format!("file={},line={},col={},", property(at.source().name()), at.line(), at.column()));
    let related = found
        .related
        .iter()
        .map(|it| format!("\n{}:{}: {}", it.location.source().name(), it.location.line(), it.message));
    let help = found.help.iter().map(|help| format!("\nhelp: {help}"));
    let message: String = std::iter::once(found.message.clone()).chain(related).chain(help).collect();
    format!("::{} {}title={}::{}\n", found.severity, place.unwrap_or_default(), found.code, data(&message))
}
