//! Renders what was found about a program, in each format.

mod json;
mod tables;
mod text;

use std::borrow::Cow;

use super::arguments::Format;
use super::job::Report;

pub fn render(report: &Report, format: Format) -> String {
    match format {
        Format::Text => text::render(report),
        Format::Json => json::render(report),
    }
}

/// Says on one line of standard error why glslink could not do its work.
pub fn complain(error: &anyhow::Error) {
    use std::io::Write;
    // If standard error is closed too, there is no one left to tell.
    _ = writeln!(std::io::stderr(), "error: {}", printable(&format!("{error:#}")));
}

/// Text with its control characters escaped, so that a terminal shows them rather than obeys them.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape =
        |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.to_string() };
    text.chars().map(escape).collect()
}
