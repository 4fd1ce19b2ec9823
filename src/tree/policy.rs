//! Which warnings are shown, and which of them fail a program.

use std::sync::Arc;

use super::config::Config;
use super::settings::Settings;
use super::usage::Usage;
use crate::diagnostics::{Code, Location, Severity};
use crate::{Diagnostic, Linting, Status};

#[derive(Clone, Copy, PartialEq)]
enum Ruling {
    Deny,
    Allow,
    Warn,
}

/// The `deny`, `allow` and `warn` lists of the settings and of a tree, and what the tree's other programs use.
#[derive(Clone)]
pub struct Policy {
    /// The first entry for a code wins.
    rulings: Arc<[(Code, Ruling)]>,
    pub(super) usage: Arc<Usage>,
}

/// Whether a line holds a comment such as `// glslink: allow(code, other-code)`.
fn line_allows(line: &str, code: Code) -> bool {
    let list = line.split_once("glslink: allow(").and_then(|(_, rest)| rest.split_once(')'));
    list.is_some_and(|(list, _)| list.split(',').any(|name| name.trim() == code.name()))
}

/// Whether such a comment stands on the line of a place, or alone on the line before.
fn is_allowed_at(at: &Location, code: Code) -> bool {
    let source = at.source();
    let start = source.line_start(at.range().start);
    let before = start.checked_sub(1).map(|end| source.line_around(end).trim_start());
    let comment_before = before.filter(|line| line.starts_with("//") || line.starts_with("/*"));
    line_allows(source.line_around(start), code) || comment_before.is_some_and(|line| line_allows(line, code))
}

impl Policy {
    /// The policy of a program that is in no tree.
    pub fn new(settings: &Settings) -> Self {
        Self::of_tree(settings, &Config::default())
    }

    pub(super) fn of_tree(settings: &Settings, config: &Config) -> Self {
        let mut rulings = Vec::new();
        rulings.extend(settings.deny.iter().map(|&code| (code, Ruling::Deny)));
        rulings.extend(settings.allow.iter().map(|&code| (code, Ruling::Allow)));
        rulings.extend(config.deny.iter().map(|code| (code.get_ref().0, Ruling::Deny)));
        rulings.extend(settings.warn.iter().map(|&code| (code, Ruling::Warn)));
        rulings.extend(config.allow.iter().map(|code| (code.get_ref().0, Ruling::Allow)));
        rulings.extend(config.warn.iter().flat_map(|codes| &codes.0).map(|&code| (code, Ruling::Warn)));
        Self { rulings: rulings.into(), usage: Arc::default() }
    }

    pub(super) fn with_usage(&self, usage: Usage) -> Self {
        Self { rulings: self.rulings.clone(), usage: usage.into() }
    }

    fn ruling(&self, code: Code) -> Ruling {
        match self.rulings.iter().find(|(known, _)| *known == code) {
            Some(&(_, ruling)) => ruling,
            None if code.is_on_by_default() => Ruling::Warn,
            None => Ruling::Allow,
        }
    }

    /// How hard to look for the lints that are shown.
    pub fn linting(&self) -> Linting {
        let is_added = |code: Code| !code.is_on_by_default() && self.ruling(code) != Ruling::Allow;
        if self.rulings.iter().any(|&(code, _)| is_added(code)) { Linting::Thorough } else { Linting::Quick }
    }

    /// Whether a lint can fail a program.
    pub(super) fn denies_a_lint(&self) -> bool {
        self.rulings.iter().any(|&(code, _)| code.is_lint() && self.ruling(code) == Ruling::Deny)
    }

    /// Whether a diagnostic is to be shown. A comment in the source may allow a warning at its place.
    ///
    /// A warning that something in a shared file is unused stays only if all programs with that file have been checked.
    pub fn shows(&self, found: &Diagnostic) -> bool {
        let is_silenced = || {
            self.ruling(found.code) == Ruling::Allow
                || self.usage.is_refuted(found)
                || found.location.as_ref().is_some_and(|at| is_allowed_at(at, found.code))
        };
        found.is_error() || !is_silenced()
    }

    /// Drops the warnings that are not to be shown, and makes errors of those that are denied.
    pub fn apply(&self, status: &mut Status, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain(|found| self.shows(found));
        for found in diagnostics.iter_mut().filter(|it| !it.is_error() && self.ruling(it.code) == Ruling::Deny) {
            found.severity = Severity::Error;
            let compiles = *status != Status::CompileError && found.code.is_from_linking();
            *status = if compiles { Status::LinkError } else { Status::CompileError };
        }
    }
}
