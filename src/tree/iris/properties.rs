//! A pack's `.properties` files. They are preprocessed, so an entry may be there in only some settings.

use std::collections::HashSet;
use std::iter::Peekable;
use std::sync::Arc;

use super::mend::Mender;
use crate::diagnostics::{Location, codes};
use crate::frontend::explore::{self, Set, Sets, Variable, Varied};
use crate::target::Api;
use crate::tree::error::{Error, Result};
use crate::tree::options::{OptionValue, TreeOption};
use crate::{Diagnostic, Preamble, Source, Stage, Target};

/// Any other line that starts with `#` is a comment.
const DIRECTIVES: [&str; 8] = ["if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef"];
const MOST_NESTING: usize = 200;

struct Entry {
    key: String,
    value: String,
    /// The settings in which it is there.
    settings: Set,
}

pub struct Properties(Vec<Entry>);

/// The lines that are no comments, each joined with those that a `\` adds to it.
fn logical_lines(text: &str) -> Vec<String> {
    let is_directive =
        |line: &str| line.split(|it: char| !it.is_ascii_alphabetic()).next().is_some_and(|it| DIRECTIVES.contains(&it));
    let mut lines: Vec<String> = Vec::new();
    let mut continues = false;
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        let content = line.strip_suffix('\\').unwrap_or(line);
        match lines.last_mut() {
            _ if line.strip_prefix('#').is_some_and(|rest| !is_directive(rest)) => continue,
            Some(last) if continues && !line.starts_with('#') => last.push_str(content),
            _ => lines.push(content.into()),
        }
        continues = line.ends_with('\\');
    }
    lines
}

impl Properties {
    pub fn read(
        source: Option<&Source>,
        defines: Vec<(String, String)>,
        options: &[TreeOption],
        sets: &mut Sets,
    ) -> Result<Self> {
        let Some(source) = source else { return Ok(Self(Vec::new())) };
        // The preprocessor gets the directives, and a `;` for each entry.
        let mut skeleton = String::new();
        let mut entries = Vec::new();
        for line in logical_lines(source.text()) {
            if line.starts_with('#') {
                skeleton += &line;
            } else if let Some((key, value)) = line.split_once('=') {
                entries.push((
                    skeleton.len(),
                    Entry { key: key.trim().into(), value: value.trim().into(), settings: Set::NONE },
                ));
                skeleton += ";";
            }
            skeleton += "\n";
        }

        let variable = |it: &TreeOption| Variable {
            name: it.name.clone(),
            values: it.values.iter().map(OptionValue::replacement).collect(),
        };
        let variables: Vec<_> = options.iter().map(variable).collect();
        let varied = Varied { variables: &variables, overrides: &Vec::from_iter(0..options.len()), constants: &[] };
        let preamble = Preamble { defines, loader: Some(Arc::new(Mender::of_program(""))), ..Preamble::default() };
        let target = Target::generous(Api::Compatibility);
        let found =
            explore::run(Stage::Vertex, &Source::new(source.name(), skeleton), &target, &preamble, varied, sets);
        if found.is_incomplete {
            let error = Diagnostic::error(codes::TOO_COMPLEX, "the conditions of this file are too complex to follow");
            return Err(Error::Configuration(error.at(Location::new(source, 0..0)).into()));
        }
        for (_, range, settings) in found.passages {
            let first = entries.partition_point(|(offset, _)| *offset < range.start);
            for (_, entry) in entries[first..].iter_mut().take_while(|(offset, _)| range.contains(offset)) {
                entry.settings = settings;
            }
        }
        Ok(Self(entries.into_iter().map(|(_, entry)| entry).filter(|entry| entry.settings != Set::NONE).collect()))
    }

    /// The entries whose keys start so, each with the rest of its key and its value.
    pub fn with_prefix(&self, prefix: &'static str) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(move |entry| Some((entry.key.strip_prefix(prefix)?, entry.value.as_str())))
    }

    pub fn optional_features(&self) -> Vec<String> {
        let last = self.0.iter().rfind(|entry| entry.key == "iris.features.optional");
        last.iter().flat_map(|entry| entry.value.split_whitespace()).map(String::from).collect()
    }

    /// The options that the menus show, or `None` if they show all.
    pub fn shown_options(&self) -> Option<HashSet<&str>> {
        let is_menu = |rest: &str| rest.is_empty() || rest.starts_with('.') && !rest.ends_with(".columns");
        let menus: Vec<_> = self.with_prefix("screen").filter(|(rest, _)| is_menu(rest)).collect();
        let shown: HashSet<&str> = menus.iter().flat_map(|(_, items)| items.split_whitespace()).collect();
        (menus.iter().any(|(rest, _)| rest.is_empty()) && !shown.contains("*")).then_some(shown)
    }

    /// The settings in which a program, such as `world0/composite2`, is on.
    pub fn where_enabled(&self, program: &str, options: &[TreeOption], sets: &mut Sets) -> Set {
        let key = format!("program.{program}.enabled");
        let mut enabled = Set::ALL;
        for entry in self.0.iter().filter(|entry| entry.key == key) {
            let spaced = ["(", ")", "!", "&&", "||"]
                .iter()
                .fold(entry.value.clone(), |text, sign| text.replace(sign, &format!(" {sign} ")));
            let mut parser = Parser { words: spaced.split_whitespace().peekable(), options, sets };
            // The loader takes what it cannot read for true.
            let holds = parser.any(0).filter(|_| parser.words.next().is_none()).unwrap_or(Set::ALL);
            let by_this = sets.and(entry.settings, holds);
            let by_earlier = sets.without(enabled, entry.settings);
            enabled = sets.or(by_this, by_earlier);
        }
        enabled
    }
}

/// Reads an expression such as `A && !(B || C)`, as the settings in which it holds.
struct Parser<'a> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    options: &'a [TreeOption],
    sets: &'a mut Sets,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Option<Set> {
        let mut holds = self.all(depth)?;
        while self.words.next_if_eq(&"||").is_some() {
            let other = self.all(depth)?;
            holds = self.sets.or(holds, other);
        }
        Some(holds)
    }

    fn all(&mut self, depth: usize) -> Option<Set> {
        let mut holds = self.operand(depth)?;
        while self.words.next_if_eq(&"&&").is_some() {
            let other = self.operand(depth)?;
            holds = self.sets.and(holds, other);
        }
        Some(holds)
    }

    fn operand(&mut self, depth: usize) -> Option<Set> {
        match self.words.next().filter(|_| depth < MOST_NESTING)? {
            "!" => self.operand(depth + 1).map(|holds| self.sets.without(Set::ALL, holds)),
            "(" => self.any(depth + 1).filter(|_| self.words.next() == Some(")")),
            ")" | "&&" | "||" => None,
            "false" | "0" => Some(Set::NONE),
            name => {
                let Some(index) = self.options.iter().position(|option| option.name == name) else {
                    return Some(Set::ALL);
                };
                let values = &self.options[index].values;
                Some(self.sets.with_values(index, values.len(), |value| values[value] != OptionValue::Switch(false)))
            }
        }
    }
}
