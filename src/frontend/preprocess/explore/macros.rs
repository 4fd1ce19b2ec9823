//! Macros whose definitions depend on the options, and the settings in which a condition on them holds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sets::{Set, Sets};
use crate::frontend::limits;
use crate::frontend::preprocess::Preprocessor;
use crate::frontend::preprocess::define::{Definition, Macro};
use crate::frontend::token::{Kind, Symbol, Token};

/// The combinations of definitions that may be tried for the conditions of one shader.
const MOST_CASES: usize = 1 << 20;

/// An option, as the preprocessor sees it.
pub struct Variable {
    pub name: String,
    /// The replacement for each value. `None` defines nothing.
    pub values: Vec<Option<String>>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Fixed(Definition),
    /// The value that this option has.
    Option(usize),
}

/// What a name means in each of some sets that do not overlap and together hold every setting.
type Meanings = Vec<(Set, Meaning)>;

#[derive(Clone, Copy)]
enum Test<'t> {
    IsDefined(&'t Token),
    Expression { directive: &'t Token, tokens: &'t [Token] },
}

pub struct Macros<'a, 's> {
    pub preprocessor: Preprocessor<'a>,
    pub sets: &'s mut Sets,
    variables: &'a [Variable],
    /// The names that vary. The preprocessor's own table has them as undefined, except while a case is tried.
    varying: FxHashMap<Symbol, Meanings>,
    /// The options that act as overrides.
    pinned: FxHashSet<Symbol>,
    definitions_of_values: FxHashMap<(usize, usize), Definition>,
    cases: usize,
    /// The settings in which the conditions since this was last taken have an error.
    pub faulty: Set,
}

/// The parts of an expression between the operators of one kind that stand outside parentheses.
fn split(tokens: &[Token], operator: Kind) -> Vec<&[Token]> {
    let mut depth = 0;
    let is_operator = |token: &Token| {
        depth += i32::from(token.kind == Kind::LeftParen) - i32::from(token.kind == Kind::RightParen);
        depth == 0 && token.kind == operator
    };
    tokens.split(is_operator).collect()
}

fn inside_parentheses(tokens: &[Token]) -> Option<&[Token]> {
    let [Token { kind: Kind::LeftParen, .. }, inner @ .., _] = tokens else { return None };
    matches!(split(tokens, Kind::RightParen)[..], [_, []]).then_some(inner)
}

impl<'a, 's> Macros<'a, 's> {
    pub fn new(preprocessor: Preprocessor<'a>, sets: &'s mut Sets, variables: &'a [Variable]) -> Self {
        Self {
            preprocessor,
            sets,
            variables,
            varying: FxHashMap::default(),
            pinned: FxHashSet::default(),
            definitions_of_values: FxHashMap::default(),
            cases: 0,
            faulty: Set::NONE,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.cases > MOST_CASES || self.sets.is_exhausted()
    }

    fn take_definition(&mut self, name: Symbol) -> Definition {
        std::mem::replace(&mut self.preprocessor.definitions[name.index()], Definition::None)
    }

    fn take_meanings(&mut self, name: Symbol) -> Meanings {
        let definition = self.take_definition(name);
        self.varying.remove(&name).unwrap_or_else(|| vec![(Set::ALL, Meaning::Fixed(definition))])
    }

    fn is_pinned(&self, name: Symbol) -> bool {
        let definition = self.preprocessor.definitions[name.index()];
        self.pinned.contains(&name)
            || matches!(definition, Definition::Barred | Definition::Macro(Macro { pinned: true, .. }))
    }

    /// Makes an option an override.
    pub fn pin(&mut self, name: Symbol, option: usize) {
        self.take_definition(name);
        self.varying.insert(name, vec![(Set::ALL, Meaning::Option(option))]);
        self.pinned.insert(name);
    }

    /// Carries out the line that defines an option. A value that defines nothing leaves the name as it is.
    pub fn define_option(&mut self, name: Symbol, option: usize, settings: Set) {
        if self.is_pinned(name) {
            return;
        }
        let values = &self.variables[option].values;
        let defining = self.sets.with_values(option, values.len(), |value| values[value].is_some());
        let settings = self.sets.and(settings, defining);
        let before = self.take_meanings(name);
        self.change(name, before, settings, Meaning::Option(option));
    }

    /// Carries out a `#define` or an `#undef` in some settings, and gives the name's new definition.
    pub fn redefine(&mut self, name: Symbol, settings: Set, run: impl FnOnce(&mut Preprocessor<'a>)) -> Definition {
        if self.is_pinned(name) {
            return Definition::None;
        }
        let before = self.take_meanings(name);
        run(&mut self.preprocessor);
        let definition = self.take_definition(name);
        self.change(name, before, settings, Meaning::Fixed(definition));
        definition
    }

    fn change(&mut self, name: Symbol, before: Meanings, mut settings: Set, meaning: Meaning) {
        let mut meanings = Meanings::new();
        for (earlier_settings, earlier) in before {
            let remaining = self.sets.without(earlier_settings, settings);
            if self.is_same(earlier, meaning) {
                settings = self.sets.or(settings, remaining);
            } else if remaining != Set::NONE {
                meanings.push((remaining, earlier));
            }
        }
        match meaning {
            Meaning::Fixed(definition) if meanings.is_empty() => {
                self.preprocessor.definitions[name.index()] = definition
            }
            _ => {
                meanings.push((settings, meaning));
                self.varying.insert(name, meanings);
            }
        }
    }

    fn is_same(&self, a: Meaning, b: Meaning) -> bool {
        match (a, b) {
            (Meaning::Option(a), Meaning::Option(b)) => a == b,
            (Meaning::Fixed(Definition::None), Meaning::Fixed(Definition::None)) => true,
            (Meaning::Fixed(Definition::Macro(a)), Meaning::Fixed(Definition::Macro(b))) => {
                self.preprocessor.same_macro(a, b)
            }
            _ => false,
        }
    }

    /// Those of some settings in which a name is defined.
    pub fn where_defined(&mut self, name: &Token, within: Set) -> Set {
        self.try_cases(Test::IsDefined(name), within, 0)
    }

    /// Those of some settings in which an expression is true.
    ///
    /// `&&`, `||` and `!` become operations on sets, so `A || B || C` costs three tests and not eight.
    pub fn where_true(&mut self, directive: &Token, tokens: &[Token], within: Set, depth: usize) -> Set {
        let whole = Test::Expression { directive, tokens };
        if within == Set::NONE {
            return Set::NONE;
        } else if depth > limits::PREPROCESSOR_NESTING || split(tokens, Kind::Question).len() > 1 {
            return self.try_cases(whole, within, 0);
        }
        if let alternatives @ [_, _, ..] = &split(tokens, Kind::OrOr)[..] {
            let mut undecided = within;
            for alternative in alternatives {
                let holds = self.where_true(directive, alternative, undecided, depth + 1);
                undecided = self.sets.without(undecided, holds);
            }
            return self.sets.without(within, undecided);
        }
        if let terms @ [_, _, ..] = &split(tokens, Kind::AndAnd)[..] {
            return terms.iter().fold(within, |holds, term| self.where_true(directive, term, holds, depth + 1));
        }
        if let Some(inner) = inside_parentheses(tokens) {
            return self.where_true(directive, inner, within, depth + 1);
        }
        if let [Token { kind: Kind::Bang, .. }, operand @ ..] = tokens
            && let Some(inner) = inside_parentheses(operand)
        {
            let holds = self.where_true(directive, inner, within, depth + 1);
            return self.sets.without(within, holds);
        }
        self.try_cases(whole, within, 0)
    }

    /// Gives each name that varies each of its definitions in turn, and lets the preprocessor decide the test.
    fn try_cases(&mut self, test: Test<'_>, within: Set, depth: usize) -> Set {
        self.cases += if depth > limits::PREPROCESSOR_NESTING { MOST_CASES } else { 1 };
        if within == Set::NONE || self.is_exhausted() {
            return Set::NONE;
        }
        let Some((name, meanings)) = self.first_varying(test).and_then(|name| self.varying.remove_entry(&name)) else {
            return self.decide(test, within);
        };
        let mut holds = Set::NONE;
        for (settings, definition) in self.definitions(name, &meanings, within) {
            self.preprocessor.definitions[name.index()] = definition;
            let part = self.try_cases(test, settings, depth + 1);
            holds = self.sets.or(holds, part);
        }
        self.take_definition(name);
        self.varying.insert(name, meanings);
        holds
    }

    fn decide(&mut self, test: Test<'_>, within: Set) -> Set {
        self.preprocessor.work = 0;
        let holds = match test {
            Test::IsDefined(name) => Ok(self.preprocessor.is_defined(name)),
            Test::Expression { directive, tokens } => self.preprocessor.condition(directive, tokens),
        };
        if holds.is_err() {
            self.faulty = self.sets.or(self.faulty, within);
        }
        if matches!(holds, Ok(true)) { within } else { Set::NONE }
    }

    /// A name that varies and that the test reads, also through other macros.
    fn first_varying(&self, test: Test<'_>) -> Option<Symbol> {
        let mut names: Vec<Symbol> = match test {
            Test::IsDefined(name) => return Some(name.symbol).filter(|name| self.varying.contains_key(name)),
            Test::Expression { tokens, .. } => tokens.iter().map(|token| token.symbol).collect(),
        };
        let mut expanded = FxHashSet::default();
        while let Some(name) = names.pop() {
            if self.varying.contains_key(&name) {
                return Some(name);
            }
            if let Definition::Macro(Macro { first, end, .. }) = self.preprocessor.definitions[name.index()]
                && expanded.insert(name)
            {
                let body = &self.preprocessor.replacements[first as usize..end as usize];
                names.extend(body.iter().map(|piece| piece.token.symbol));
            }
        }
        None
    }

    /// The definitions that a name has within some settings, each with the settings that give it.
    fn definitions(&mut self, name: Symbol, meanings: &Meanings, within: Set) -> Vec<(Set, Definition)> {
        let mut definitions = Vec::new();
        for &(settings, meaning) in meanings {
            let settings = self.sets.and(settings, within);
            match meaning {
                Meaning::Fixed(definition) => definitions.push((settings, definition)),
                Meaning::Option(option) => {
                    let count = self.variables[option].values.len();
                    for value in 0..count {
                        let chosen = self.sets.with_values(option, count, |other| other == value);
                        definitions.push((self.sets.and(settings, chosen), self.definition_of(name, option, value)));
                    }
                }
            }
        }
        definitions
    }

    fn definition_of(&mut self, name: Symbol, option: usize, value: usize) -> Definition {
        if let Some(&known) = self.definitions_of_values.get(&(option, value)) {
            return known;
        }
        let variable = &self.variables[option];
        if let Some(replacement) = &variable.values[value] {
            self.preprocessor.define_text(&variable.name, replacement, false);
        }
        let definition = self.take_definition(name);
        self.definitions_of_values.insert((option, value), definition);
        definition
    }
}
