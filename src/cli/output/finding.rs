//! What is printed once for a whole run.

use glslink::Diagnostic;

use crate::cli::input::Subject;

/// One diagnostic, and every program that gives it.
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub subjects: Vec<Subject>,
}
