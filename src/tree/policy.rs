//! Which warnings are shown, and which of them fail a program.

use std::sync::Arc;

use super::config::Config;
use super::settings::Settings;
use super::usage::Usage;
use crate::diagnostics::{Code, Severity};
use crate::{Diagnostic, Status};

/// The `deny` and `allow` lists of the settings and of a tree, and what the tree's other programs use.
#[derive(Clone)]
pub struct Policy {
    /// Each code, and whether it is denied or else allowed. The first entry for a code wins.
    rulings: Arc<[(Code, bool)]>,
    pub(super) usage: Arc<Usage>,
}

impl Policy {
    /// The policy of a program that is in no tree.
    pub fn new(settings: &Settings) -> Self {
        Self::of_tree(settings, &Config::default())
    }

    pub(super) fn of_tree(settings: &Settings, config: &Config) -> Self {
        let mut rulings = Vec::new();
        rulings.extend(settings.deny.iter().map(|&code| (code, true)));
        rulings.extend(settings.allow.iter().map(|&code| (code, false)));
        rulings.extend(config.deny.iter().map(|code| (code.get_ref().0, true)));
        rulings.extend(config.allow.iter().map(|code| (code.get_ref().0, false)));
        Self { rulings: rulings.into(), usage: Arc::default() }
    }

    pub(super) fn with_usage(&self, usage: Usage) -> Self {
        Self { rulings: self.rulings.clone(), usage: usage.into() }
    }

    /// Drops the warnings that are allowed, and makes errors of those that are denied.
    ///
    /// A warning that something in a shared file is unused stays only if all programs with that file have been checked.
    pub fn apply(&self, status: &mut Status, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|found| {
            if found.is_error() {
                return true;
            }
            let is_denied = self.rulings.iter().find(|(code, _)| *code == found.code).map(|&(_, denies)| denies);
            if is_denied == Some(false) || self.usage.is_refuted(found) {
                return false;
            }
            if is_denied == Some(true) {
                found.severity = Severity::Error;
                let compiles = *status != Status::CompileError && found.code.is_from_linking();
                *status = if compiles { Status::LinkError } else { Status::CompileError };
            }
            true
        });
    }
}
