//! Checks one program in one setting after another, and knows each error again when it comes back.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostics::Location;
use crate::tree::build::{Build, Cache};
use crate::tree::error::Result;
use crate::tree::options::{OptionValue, Setting};
use crate::tree::program::{Program, edits_of};
use crate::tree::usage::is_about_use;
use crate::{Diagnostic, Status};

/// One error, whichever setting has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ErrorId(usize);

struct Trial {
    status: Status,
    errors: Rc<[ErrorId]>,
    /// One for each of those.
    diagnostics: Vec<Diagnostic>,
}

pub struct Trials<'a> {
    program: &'a Program,
    /// For the shaders that the tree's cache does not keep.
    cache: Arc<Cache>,
    done: HashMap<Setting, Trial>,
    /// The place of each error, by its identity.
    errors: IndexMap<String, Option<Location>>,
    /// The errors that have been seen for the first time, and where.
    new_errors: VecDeque<(ErrorId, Setting)>,
}

/// An error stays the same one if only the numbers in its message change, as they do with each value of a size.
fn identity(error: &Diagnostic) -> String {
    let place = error.location.as_ref().map(|at| (at.source().name(), at.range().start));
    let words = error.message.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let names: Vec<&str> = words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit())).collect();
    format!("{place:?} {} {}", error.code, names.join(" "))
}

impl<'a> Trials<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            cache: Arc::default(),
            done: HashMap::new(),
            errors: IndexMap::new(),
            new_errors: VecDeque::new(),
        }
    }

    /// The setting that changes are counted from.
    pub fn base(&self) -> &'a Setting {
        &self.program.0.shared.setting
    }

    pub fn value_count(&self, option: usize) -> usize {
        self.program.0.shared.options[option].values.len()
    }

    pub fn changes(&self, setting: &Setting) -> Vec<(String, OptionValue)> {
        self.program.0.shared.changes(setting)
    }

    pub fn count(&self) -> usize {
        self.done.len()
    }

    fn with_cache(&self, mut build: Build) -> Build {
        build.origin.caches.resize(build.shaders().len(), None);
        for cache in &mut build.origin.caches {
            cache.get_or_insert_with(|| self.cache.clone());
        }
        build
    }

    /// Checking it also tells the tree what the program uses.
    pub fn default_build(&self) -> Result<Build> {
        Ok(self.with_cache(self.program.build()?))
    }

    pub fn errors_of(&mut self, setting: &Setting) -> Result<Rc<[ErrorId]>> {
        if let Some(trial) = self.done.get(setting) {
            return Ok(trial.errors.clone());
        }
        let plan = &self.program.0;
        let edits = Arc::new(edits_of(&plan.shared.options, setting));
        let mut outcome = self.with_cache(plan.build(setting, &edits, None)?).check();
        outcome.diagnostics.retain(|found| !is_about_use(found));
        plan.policy.apply(&mut outcome.status, &mut outcome.diagnostics);
        outcome.diagnostics.retain(Diagnostic::is_error);

        let mut errors = Vec::new();
        for diagnostic in &outcome.diagnostics {
            let (index, earlier) = self.errors.insert_full(identity(diagnostic), diagnostic.location.clone());
            if earlier.is_none() {
                self.new_errors.push_back((ErrorId(index), setting.clone()));
            }
            errors.push(ErrorId(index));
        }
        let errors: Rc<[ErrorId]> = errors.into();
        self.done.insert(
            setting.clone(),
            Trial { status: outcome.status, errors: errors.clone(), diagnostics: outcome.diagnostics },
        );
        Ok(errors)
    }

    pub fn has_error(&mut self, setting: &Setting, error: ErrorId) -> Result<bool> {
        Ok(self.errors_of(setting)?.contains(&error))
    }

    pub fn take_new_error(&mut self) -> Option<(ErrorId, Setting)> {
        self.new_errors.pop_front()
    }

    pub fn location(&self, error: ErrorId) -> Option<&Location> {
        self.errors[error.0].as_ref()
    }

    /// An error as it is worded in a setting that has it.
    pub fn report(&self, error: ErrorId, setting: &Setting) -> (Status, Diagnostic) {
        let trial = &self.done[setting];
        let index = trial.errors.iter().position(|&other| other == error).expect("the setting has the error");
        (trial.status, trial.diagnostics[index].clone())
    }
}
