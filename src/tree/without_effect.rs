//! Warns of keys and flags that can change nothing.

use std::collections::HashSet;
use std::ops::Range;

use super::config::Layer;
use super::description::Description;
use super::open::Tree;
use super::settings::Settings;
use crate::diagnostics::{Code, codes};
use crate::{Diagnostic, Stage};

/// The codes that are a warning on some target, or under some preset. A test holds the list.
const WARNINGS: &[Code] = &[
    codes::CONTINUED_COMMENT,
    codes::DEAD_UNDEFINED_CALL,
    codes::ERROR_DIRECTIVE,
    codes::EXTENSION_USED,
    codes::FLOAT_SUFFIX,
    codes::GLOBAL_INITIALIZER,
    codes::INTEGER_OVERLOAD,
    codes::LINE_CONTINUATION,
    codes::MISSING_RETURN,
    codes::NO_EFFECT,
    codes::RECTANGLE_WITHOUT_EXTENSION,
    codes::STRAY_SEMICOLON,
    codes::TOTAL_OUTPUT_COMPONENTS,
    codes::UINT_KEYWORD,
    codes::UNAVAILABLE,
    codes::UNBALANCED_CONDITIONAL,
    codes::UNCHECKED_FILE,
    codes::UNIFORM_NAME_TOO_LONG,
    codes::UNINITIALIZED,
    codes::UNSUPPORTED_EXTENSION,
    codes::UNUSED_OUTPUT,
    codes::UNUSED_UNIFORM,
    codes::VARYING_NEVER_DECLARED,
    codes::VARYING_NEVER_WRITTEN,
    codes::VARYING_TYPE_MISMATCH,
    codes::VERSION_NOT_FIRST,
];

fn why_not_allowed(code: Code, mut denied: impl Iterator<Item = Code>) -> Option<String> {
    if !WARNINGS.contains(&code) && !code.is_lint() {
        return Some(format!("allowing `{code}` has no effect: it is always an error"));
    }
    denied.any(|other| other == code).then(|| format!("allowing `{code}` has no effect: it is denied too"))
}

pub fn of_settings(settings: &Settings) -> Vec<Diagnostic> {
    let messages = settings.allow.iter().filter_map(|&code| why_not_allowed(code, settings.deny.iter().copied()));
    messages.map(|message| Diagnostic::warning(codes::NO_EFFECT, message)).collect()
}

struct Finder<'a> {
    tree: &'a Tree,
    found: Vec<Diagnostic>,
}

/// Ask once all of the tree's programs have been checked.
pub fn of_tree(tree: &Tree) -> Vec<Diagnostic> {
    let mut finder = Finder { tree, found: Vec::new() };
    finder.check_lists();
    finder.check_tables();
    finder.check_replaced_keys();
    if tree.shared.settings.variants.is_empty() {
        finder.check_rules();
        finder.check_macro_names();
    }
    finder.found
}

impl Finder<'_> {
    fn warn(&mut self, message: impl Into<String>, span: Range<usize>) {
        self.found.push(Diagnostic::warning(codes::NO_EFFECT, message).at(self.tree.description.file.place(span)));
    }

    fn check_lists(&mut self) {
        let config = &self.tree.description.config;
        for code in &config.allow {
            if let Some(message) = why_not_allowed(code.get_ref().0, config.deny.iter().map(|it| it.get_ref().0)) {
                self.warn(message, code.span());
            }
        }
    }

    fn check_tables(&mut self) {
        let Tree { description: Description { config, .. }, members, .. } = self.tree;
        let mut stages = HashSet::new();
        let mut paired = HashSet::new();
        for member in members {
            stages.extend(member.shaders.iter().map(|shader| (member.table, shader.stage)));
            paired.extend(member.shaders.iter().map(|shader| (member.table, &shader.path)));
        }
        let anywhere: HashSet<Stage> = stages.iter().map(|&(_, stage)| stage).collect();
        for layer in std::iter::once(&config.source).chain(config.variants.values()) {
            self.check_stages(layer, |stage| anywhere.contains(&stage));
        }
        for (index, table) in config.programs.iter().map(|table| table.get_ref()).enumerate() {
            self.check_stages(&table.source, |stage| stages.contains(&(Some(index), stage)));
            if let Some(path) = &table.default_vertex
                && !paired.contains(&(
                    Some(index),
                    &self.tree.shared.files.name(&self.tree.description.root.join(path.get_ref())),
                ))
            {
                self.warn(
                    "`default-vertex` has no effect: no program of this table lacks a vertex shader",
                    path.span(),
                );
            }
        }
    }

    fn check_stages(&mut self, layer: &Layer, is_used: impl Fn(Stage) -> bool) {
        for (stage, inner) in layer.stages().filter(|&(stage, _)| !is_used(stage)) {
            if let Some(span) = inner.any_span() {
                self.warn(format!("this has no effect: no program that it applies to has a {stage} shader"), span);
            }
        }
    }

    fn check_replaced_keys(&mut self) {
        let config = &self.tree.description.config;
        for layer in config.layers() {
            if let Some(version) = &layer.version
                && (layer.force_version.is_some() || config.source.force_version.is_some())
            {
                self.warn("`version` has no effect: `force-version` wins", version.span());
            }
        }
        let in_all = |has: fn(&Layer) -> bool| !config.variants.is_empty() && config.variants.values().all(has);
        if let Some(path) = config.source.prelude.iter().flatten().next().filter(|_| in_all(|it| it.prelude.is_some()))
        {
            self.warn("this `prelude` has no effect: every variant has its own", path.span());
        }
        if let Some(version) = config.source.version.as_ref().filter(|_| in_all(|it| it.version.is_some())) {
            self.warn("this `version` has no effect: every variant has its own", version.span());
        }
        if let Some(target) = config.targets.first().filter(|_| in_all(|it| !it.targets.is_empty())) {
            self.warn("these `targets` have no effect: every variant has its own", target.span());
        }
    }

    fn check_rules(&mut self) {
        for rule in self.tree.recipes.rules.values().filter(|rule| !rule.has_matched()) {
            self.warn("this rule has no effect: it matches nothing in the files that were read", rule.place.range());
        }
    }

    /// Options and overrides are for macros of the shaders, so one that no shader names is most likely misspelled.
    fn check_macro_names(&mut self) {
        let Tree { description: Description { config, .. }, programs, shared, .. } = self.tree;
        let mut names: Vec<_> =
            config.options.keys().chain(config.layers().flat_map(|it| it.overrides.keys())).collect();
        if names.is_empty() || config.layers().any(|layer| !layer.replace.is_empty() || layer.filter.is_some()) {
            return;
        }
        let mut unnamed: HashSet<&str> = names.iter().map(|name| name.get_ref().as_str()).collect();
        let values = config.layers().flat_map(|layer| layer.defines.values().chain(layer.overrides.values()));
        for value in values.chain(config.options.values().flatten()) {
            strike_words(&mut unnamed, &value.0.to_string());
        }
        let mut seen: HashSet<_> = shared.descriptions.iter().cloned().collect();
        for program in programs {
            if unnamed.is_empty() {
                return;
            }
            for path in program.reads().into_iter().filter(|path| seen.insert(path.clone())) {
                if let Ok(source) = shared.files.text(&path) {
                    strike_words(&mut unnamed, source.text());
                }
            }
        }
        names.retain(|name| unnamed.remove(name.get_ref().as_str()));
        for name in names {
            self.warn(format!("this has no effect: no shader names `{}`", name.get_ref()), name.span());
        }
    }
}

fn strike_words(names: &mut HashSet<&str>, text: &str) {
    for word in text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
        names.remove(word);
    }
}
