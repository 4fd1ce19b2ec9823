//! Finds where the value of an option reaches code, and whether it reaches a place where the number itself matters.
//!
//! ```glsl
//! #define TAPS (2 * RADIUS + 1)     // RADIUS flows into TAPS
//! const int last = TAPS - 1;        // TAPS flows into last
//! float weight = weights[last];     // last is in brackets, so each value of RADIUS needs a check
//! ```
//!
//! It goes by names in the text before macros are expanded, and ignores scopes. So it errs towards more checks.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::sets::{Set, Sets};
use crate::frontend::token::{Kind, Symbol, Symbols, Token};

/// The built-in functions that have an argument which must be constant, besides those with `Offset` in their names.
const TAKE_CONSTANTS: [&str; 4] = ["layout", "textureGather", "EmitStreamVertex", "EndStreamPrimitive"];

/// The settings in which an option's value reaches some code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    pub option: usize,
    pub settings: Set,
    /// Whether it reaches a size, an index, a layout or the like.
    pub number_matters: bool,
}

/// A name that is made from another one.
struct Flow {
    from: Symbol,
    settings: Set,
    is_macro: bool,
}

/// Where a run of tokens has come to.
#[derive(Default)]
pub struct Position {
    depth: i32,
    /// The depth outside the brackets or arguments whose numbers matter.
    matters_above: Option<i32>,
    is_in_label: bool,
    last_word: Option<Symbol>,
    /// The depth of the `const` declaration that is being read, and the name whose initialiser this is.
    constant: Option<(i32, Option<Symbol>)>,
}

#[derive(Default)]
pub struct Uses {
    options: FxHashMap<Symbol, usize>,
    flows: FxHashMap<Symbol, Vec<Flow>>,
    /// The macros that put an argument where its number matters.
    take_constants: FxHashSet<Symbol>,
    found: IndexSet<(Symbol, Set, bool), FxBuildHasher>,
}

impl Uses {
    pub fn add_option(&mut self, name: Symbol, option: usize) {
        self.options.insert(name, option);
    }

    pub fn add_macro(&mut self, name: Symbol, parameters: &[Token], body: &[Token], settings: Set, symbols: &Symbols) {
        let mut position = Position::default();
        for token in body {
            self.advance(&mut position, token, symbols);
            if token.kind != Kind::Word {
                continue;
            }
            if parameters.iter().all(|parameter| parameter.symbol != token.symbol) {
                self.flows.entry(name).or_default().push(Flow { from: token.symbol, settings, is_macro: true });
                self.note_word(&position, token.symbol, settings, false);
            } else if position.number_matters() || position.constant.is_some() {
                self.take_constants.insert(name);
            }
        }
    }

    pub fn add_code(&mut self, position: &mut Position, token: &Token, settings: Set, symbols: &Symbols) {
        self.advance(position, token, symbols);
        if token.kind == Kind::Word {
            let may_hold_option = self.options.contains_key(&token.symbol) || self.flows.contains_key(&token.symbol);
            self.note_word(position, token.symbol, settings, may_hold_option);
        }
    }

    fn note_word(&mut self, position: &Position, word: Symbol, settings: Set, may_hold_option: bool) {
        if let Some((_, Some(name))) = position.constant {
            self.flows.entry(name).or_default().push(Flow { from: word, settings, is_macro: false });
        }
        if may_hold_option || position.number_matters() {
            self.found.insert((word, settings, position.number_matters()));
        }
    }

    fn advance(&self, position: &mut Position, token: &Token, symbols: &Symbols) {
        let depth = position.depth;
        match token.kind {
            Kind::Word => match symbols.text(token.symbol).as_str() {
                "case" => position.is_in_label = true,
                "const" => position.constant = Some((depth, None)),
                _ if position.matters_above.is_none() => position.last_word = Some(token.symbol),
                _ => {}
            },
            Kind::LeftParen | Kind::LeftBracket | Kind::LeftBrace => {
                let takes_constants = |callee: Symbol| {
                    let name = symbols.text(callee).as_str();
                    self.take_constants.contains(&callee) || TAKE_CONSTANTS.contains(&name) || name.ends_with("Offset")
                };
                let is_such_call = token.kind == Kind::LeftParen && position.last_word.is_some_and(takes_constants);
                if token.kind == Kind::LeftBracket || is_such_call {
                    position.matters_above.get_or_insert(depth);
                }
                position.depth += 1;
            }
            Kind::RightParen | Kind::RightBracket | Kind::RightBrace => {
                position.depth -= 1;
                position.matters_above.take_if(|outside| *outside >= depth - 1);
                position.constant.take_if(|(start, _)| *start >= depth);
            }
            Kind::Assign | Kind::Comma => {
                if let Some((_, name)) = position.constant.as_mut().filter(|(start, _)| *start == depth) {
                    *name = position.last_word.filter(|_| token.kind == Kind::Assign);
                }
            }
            Kind::Colon => position.is_in_label = false,
            // Brackets need not balance when every branch of a conditional is read.
            Kind::Semicolon => *position = Position::default(),
            _ => position.last_word = position.last_word.filter(|_| position.matters_above.is_some()),
        }
    }

    /// Follows each name that was found back to the options that it is made from.
    pub fn finish(self, sets: &mut Sets) -> Vec<Use> {
        let mut uses = Vec::new();
        let mut found = self.found;
        let mut next = 0;
        while let Some(&(name, settings, number_matters)) = found.get_index(next) {
            next += 1;
            uses.extend(self.options.get(&name).map(|&option| Use { option, settings, number_matters }));
            // A constant has its own type, so only its number carries over from what it is made of.
            for flow in self.flows.get(&name).into_iter().flatten().filter(|flow| flow.is_macro || number_matters) {
                let both = sets.and(settings, flow.settings);
                if both != Set::NONE {
                    found.insert((flow.from, both, number_matters));
                }
            }
        }
        uses
    }
}

impl Position {
    fn number_matters(&self) -> bool {
        self.matters_above.is_some() || self.is_in_label
    }
}
