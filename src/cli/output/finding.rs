//! What is printed once for a whole run.

use std::borrow::Cow;
use std::sync::Arc;

use glslink::Diagnostic;

use crate::cli::input::Subject;

/// One diagnostic, and every program that gives it.
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub subjects: Vec<Arc<Subject>>,
}

/// A word that a POSIX shell passes on as it is.
fn quoted(word: String) -> String {
    let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-+=.,/:".contains(letter));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The flags that choose a subject's setting, unless that is the default.
pub fn set_flags(subject: &Subject) -> Option<String> {
    let options = subject.options.as_ref().filter(|options| !options.is_empty())?;
    let flags: Vec<String> =
        options.iter().map(|(name, value)| format!("--set {}", quoted(format!("{name}={value}")))).collect();
    Some(flags.join(" "))
}

/// A diagnostic whose message ends with the fewest flags that repeat it.
pub fn with_setting<'a>(found: &'a Diagnostic, subjects: &[Arc<Subject>]) -> Cow<'a, Diagnostic> {
    let simplest = subjects.iter().min_by_key(|subject| subject.options.as_ref().map_or(0, Vec::len));
    let Some(flags) = simplest.and_then(|subject| set_flags(subject)) else { return Cow::Borrowed(found) };
    let mut found = found.clone();
    found.message += &format!(" (with {flags})");
    Cow::Owned(found)
}
