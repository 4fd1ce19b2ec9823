//! Reads a shader once for all settings of its options, to learn which settings reach each part of it.
//!
//! The preprocessor follows one branch of each conditional. This follows every branch that some setting takes, and
//! keeps the [`Set`] of those settings as it goes. A `#define` changes its name only within the current set:
//!
//! ```glsl
//! #if QUALITY >= 2        // reached by QUALITY in {2, 3}
//! #define FANCY           // FANCY is defined in that set, and undefined outside it
//! #endif
//! #if defined FANCY && defined FOG      // reached by QUALITY in {2, 3} and FOG = true
//! ```
//!
//! The result only guides a sweep. Each verdict comes from compiling one setting in the usual way.

mod macros;
mod sets;
mod uses;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::macros::Macros;
pub use self::macros::Variable;
pub use self::sets::{Set, Sets};
pub use self::uses::Use;
use self::uses::{Position, Uses};
use super::define::{Definition, Macro};
use super::{Preprocessor, find_version};
use crate::diagnostics::{Location, Span};
use crate::frontend::Preamble;
use crate::frontend::token::{Kind, Symbol, Token};
use crate::{Source, Stage, Target};

/// `#pragma glslink_option 7` stands for the line that defines the option of that number.
pub const OPTION_PRAGMA: &str = "glslink_option";

/// The options that may vary, by their numbers.
#[derive(Clone, Copy)]
pub struct Varied<'a> {
    pub variables: &'a [Variable],
    /// Those that are macros from the start, and that the source cannot change.
    pub overrides: &'a [usize],
    /// Those that are `const` variables of the source.
    pub constants: &'a [usize],
}

#[derive(Default)]
pub struct Exploration {
    /// The settings for each way in which a conditional that holds anything can go.
    pub outcomes: Vec<Set>,
    pub uses: Vec<Use>,
    /// Each `#if`, `#elif` and `#else` that was met, with the settings that enter its group.
    pub groups: Vec<(Location, Set)>,
    /// The text between those directives, with the settings that read it.
    pub passages: Vec<(Source, Range<usize>, Set)>,
    /// Whether the conditions were too complex to follow to the end.
    pub is_incomplete: bool,
}

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    outer: Set,
    /// The settings that have entered none of its groups.
    remaining: Set,
    outcomes: Vec<Set>,
    /// The count of what had been read before it.
    read_before: usize,
}

struct Explorer<'a, 's> {
    macros: Macros<'a, 's>,
    varied: Varied<'a>,
    /// The settings that read the current line.
    current: Set,
    conditionals: Vec<Conditional>,
    /// For each file with `#pragma once`, the settings that have read it.
    read_once: FxHashMap<String, Set>,
    /// For each open file that fewer settings read than include: how many files wait for it, and those that include it.
    narrowed: Vec<(usize, Set)>,
    /// Counts the tokens of code and the directives, other than those of conditionals.
    read: usize,
    /// From the first token of the current passage to its last.
    passage: Option<Span>,
    uses: Uses,
    position: Position,
    found: Exploration,
}

pub fn run(
    stage: Stage,
    source: &Source,
    target: &Target,
    preamble: &Preamble,
    varied: Varied<'_>,
    sets: &mut Sets,
) -> Exploration {
    let version = find_version(source, preamble);
    let mut preprocessor = Preprocessor::new(stage, &preamble.open(source), target, preamble, version);
    preprocessor.start();
    let mut explorer = Explorer {
        macros: Macros::new(preprocessor, sets, varied.variables),
        varied,
        current: Set::ALL,
        conditionals: Vec::new(),
        read_once: FxHashMap::default(),
        narrowed: Vec::new(),
        read: 0,
        passage: None,
        uses: Uses::default(),
        position: Position::default(),
        found: Exploration::default(),
    };
    explorer.add_preamble();
    explorer.read_all();
    let Explorer { macros, uses, found, .. } = explorer;
    let uses = uses.finish(macros.sets);
    Exploration { uses, is_incomplete: macros.is_exhausted(), ..found }
}

impl Explorer<'_, '_> {
    fn add_preamble(&mut self) {
        let symbols: Vec<_> = self.macros.preprocessor.unit.symbols.iter().map(|(symbol, _)| symbol).collect();
        for name in symbols {
            if let Definition::Macro(definition) = self.macros.preprocessor.definitions[name.index()] {
                self.note_macro(name, definition);
            }
        }
        for &option in self.varied.overrides.iter().chain(self.varied.constants) {
            let name = self.macros.preprocessor.intern(&self.varied.variables[option].name);
            self.uses.add_option(name, option);
        }
        for &option in self.varied.overrides {
            let name = self.macros.preprocessor.intern(&self.varied.variables[option].name);
            self.macros.pin(name, option);
        }
    }

    fn read_all(&mut self) {
        let mut line = Vec::new();
        while !self.macros.preprocessor.stopped && !self.macros.is_exhausted() {
            let preprocessor = &mut self.macros.preprocessor;
            match preprocessor.file.peek() {
                Some(hash) if hash.starts_directive() => {
                    let include_words = preprocessor.include_words();
                    let hash = preprocessor.take_directive(&mut line);
                    self.extend_passage(hash.span);
                    self.extend_passage(line.last().unwrap_or(&hash).span);
                    self.directive(&line, include_words);
                }
                Some(_) => {
                    let token = preprocessor.take_token();
                    self.uses.add_code(&mut self.position, &token, self.current, &preprocessor.unit.symbols);
                    self.extend_passage(token.span);
                    self.read += 1;
                }
                None => self.close_file(),
            }
        }
    }

    fn extend_passage(&mut self, span: Span) {
        self.passage.get_or_insert(span).end = span.end;
    }

    fn end_passage(&mut self) {
        if let Some(span) = self.passage.take() {
            let at = self.macros.preprocessor.reporter.sources.locate(span);
            self.found.passages.push((at.source().clone(), at.range(), self.current));
        }
    }

    fn close_file(&mut self) {
        self.end_passage();
        let waiting = self.macros.preprocessor.waiting.len();
        if let Some((_, including)) = self.narrowed.pop_if(|(depth, _)| *depth == waiting) {
            self.current = including;
        }
        self.macros.preprocessor.close_file();
    }

    fn directive(&mut self, line: &[Token], include_words: Option<usize>) {
        let Some((name, rest)) = line.split_first() else { return };
        let directive = self.macros.preprocessor.unit.symbols.text(name.symbol).clone();
        if !matches!(directive.as_str(), "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif") {
            self.read += 1;
        }
        if let Some(words) = include_words {
            return self.include(name, &line[words..]);
        }
        match (directive.as_str(), rest) {
            ("if" | "ifdef" | "ifndef", _) => {
                let (outer, read_before) = (self.current, self.read);
                self.conditionals.push(Conditional { outer, remaining: outer, outcomes: Vec::new(), read_before });
                self.enter_group(&directive, name, rest);
            }
            ("elif" | "else", _) => self.enter_group(&directive, name, rest),
            ("endif", _) => self.close_conditional(),
            ("define", [defined, ..]) if defined.kind == Kind::Word => {
                let definition = self.macros.redefine(defined.symbol, self.current, |it| _ = it.define(name, rest));
                if let Definition::Macro(definition) = definition {
                    self.note_macro(defined.symbol, definition);
                }
            }
            ("undef", [defined, ..]) if defined.kind == Kind::Word => {
                self.macros.redefine(defined.symbol, self.current, |_| {});
            }
            ("pragma", _) => self.pragma(rest),
            _ => {}
        }
    }

    fn note_macro(&mut self, name: Symbol, Macro { parameters, first, end, .. }: Macro) {
        let preprocessor = &self.macros.preprocessor;
        let count = parameters.unwrap_or(0) as usize;
        let pieces = &preprocessor.replacements[first as usize - count..end as usize];
        let tokens: Vec<Token> = pieces.iter().map(|piece| piece.token).collect();
        let (parameters, body) = tokens.split_at(count);
        self.uses.add_macro(name, parameters, body, self.current, &preprocessor.unit.symbols);
    }

    fn pragma(&mut self, rest: &[Token]) {
        let preprocessor = &mut self.macros.preprocessor;
        let words: Vec<&str> = rest.iter().take(3).map(|token| preprocessor.spelling(token)).collect();
        match words[..] {
            ["once"] => {
                let read = self.read_once.entry(preprocessor.file.identity().into()).or_insert(Set::NONE);
                *read = self.macros.sets.or(*read, self.current);
            }
            [OPTION_PRAGMA, number] => {
                let Some(option) = number.parse().ok().filter(|&it: &usize| it < self.varied.variables.len()) else {
                    return;
                };
                let name = preprocessor.intern(&self.varied.variables[option].name);
                self.uses.add_option(name, option);
                self.macros.define_option(name, option, self.current);
            }
            _ => {}
        }
    }

    fn include(&mut self, name: &Token, path: &[Token]) {
        self.end_passage();
        let Ok((header, span)) = self.macros.preprocessor.find_include(name, path) else {
            // Only the current settings stop here.
            self.macros.preprocessor.stopped = false;
            return;
        };
        let read_before = self.read_once.get(header.identity()).copied().unwrap_or(Set::NONE);
        let reading = self.macros.sets.without(self.current, read_before);
        let guard = self.macros.preprocessor.guard_of(&header);
        let guarded = guard.map_or(Set::NONE, |symbol| self.macros.where_defined(&Token { symbol, ..*name }, reading));
        if guarded == reading {
            return;
        }
        if self.macros.preprocessor.enter_include(&header, span).is_err() {
            self.macros.preprocessor.stopped = false;
        } else if reading != self.current {
            self.narrowed.push((self.macros.preprocessor.waiting.len(), self.current));
            self.current = reading;
        }
    }

    fn enter_group(&mut self, directive: &str, name: &Token, rest: &[Token]) {
        self.end_passage();
        let Some(conditional) = self.conditionals.last_mut() else { return };
        let remaining = conditional.remaining;
        let entering = match (directive, rest.first()) {
            ("else", _) => remaining,
            ("ifdef", Some(tested)) => self.macros.where_defined(tested, remaining),
            ("ifndef", Some(tested)) => {
                let defined = self.macros.where_defined(tested, remaining);
                self.macros.sets.without(remaining, defined)
            }
            _ => self.macros.where_true(name, rest, remaining, 0),
        };
        conditional.remaining = self.macros.sets.without(remaining, entering);
        conditional.outcomes.push(entering);
        self.found.outcomes.push(std::mem::replace(&mut self.macros.faulty, Set::NONE));
        self.found.groups.push((self.macros.preprocessor.reporter.sources.locate(name.span), entering));
        self.current = entering;
        if entering == Set::NONE {
            self.macros.preprocessor.skip_branch();
        }
    }

    fn close_conditional(&mut self) {
        self.end_passage();
        let Some(Conditional { outer, remaining, outcomes, read_before }) = self.conditionals.pop() else { return };
        if self.read > read_before {
            self.found.outcomes.extend(outcomes);
            self.found.outcomes.push(remaining);
        }
        self.current = outer;
    }
}
