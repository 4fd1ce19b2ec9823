//! Macro expansion. A replacement goes on a stack to be scanned again, so a chain of macros does not recurse.

use smallvec::SmallVec;

use super::Preprocessor;
use super::define::{Definition, Macro};
use crate::diagnostics::{Span, codes};
use crate::frontend::lex::Lexer;
use crate::frontend::limits;
use crate::frontend::token::{Flags, Kind, Token};

/// The arguments of one use of a macro, end to end.
#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    ends: SmallVec<[usize; 6]>,
}

impl Arguments {
    fn get(&self, index: u32) -> &[Token] {
        let index = index as usize;
        &self.tokens[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]]
    }
}

impl Preprocessor<'_> {
    /// The next token, without expanding it. `None` is the end of the input or of the list being expanded.
    #[inline]
    fn next_unexpanded(&mut self) -> Option<Token> {
        while let Some(token) = self.pending.pop_if(|token| token.kind != Kind::EndOfList) {
            if token.kind != Kind::EndOfMacro {
                return Some(token);
            }
            self.set_active(&token, false);
        }
        if self.pending.is_empty() { self.next_from_file() } else { None }
    }

    fn set_active(&mut self, name: &Token, active: bool) {
        if let Definition::Macro(definition) = &mut self.definitions[name.symbol.index()] {
            definition.active = active;
        }
    }

    #[inline]
    fn may_expand(&self, token: &Token) -> bool {
        token.kind == Kind::Word
            && !matches!(self.definitions[token.symbol.index()], Definition::None | Definition::Barred)
            && !token.flags.contains(Flags::UNEXPANDABLE)
    }

    #[inline]
    pub(super) fn next_expanded(&mut self) -> Option<Token> {
        loop {
            let token = self.next_unexpanded()?;
            if let Some(token) = if self.may_expand(&token) { self.expand(token) } else { Some(token) } {
                return Some(token);
            }
        }
    }

    /// Expands tokens on their own. In a condition, the operand of `defined` stays as it is.
    pub(super) fn expand_list(&mut self, tokens: &[Token], in_condition: bool) -> Vec<Token> {
        let mut expanded = Vec::with_capacity(tokens.len());
        let Some(&first) = tokens.first() else { return expanded };
        self.nesting += 1;
        if self.nesting > limits::PREPROCESSOR_NESTING {
            self.give_up(
                first.span,
                format!("macro calls nest deeper than the limit of {}", limits::PREPROCESSOR_NESTING),
            );
        } else if self.spend(tokens.len(), first.span) {
            self.pending.push(Token { kind: Kind::EndOfList, ..first });
            self.pending.extend(tokens.iter().rev());
            while let Some(token) = self.next_expanded() {
                expanded.push(token);
                if in_condition && token.kind == Kind::Word && self.spelling(&token) == "defined" {
                    expanded.extend(self.next_unexpanded());
                    if expanded.last().is_some_and(|open| open.kind == Kind::LeftParen) {
                        expanded.extend(self.next_unexpanded());
                    }
                }
            }
            self.pending.pop();
        }
        self.nesting -= 1;
        expanded
    }

    /// Counts tokens against the limit. Returns whether expansion may go on.
    fn spend(&mut self, tokens: usize, span: Span) -> bool {
        self.work += tokens + 1;
        if self.work > limits::EXPANSION_WORK {
            self.give_up(
                span,
                format!("macro expansion handles more than the limit of {} tokens", limits::EXPANSION_WORK),
            );
        }
        !self.stopped
    }

    /// Replaces a macro's name, or gives it back if it stays a token.
    fn expand(&mut self, name: Token) -> Option<Token> {
        let faulty = Token { kind: Kind::Faulty, ..name };
        let definition = match self.definitions[name.symbol.index()] {
            Definition::Macro(definition) => definition,
            Definition::Faulty => return Some(faulty),
            _ => {
                let Some(value) = self.predefined(&name) else { return Some(name) };
                self.note_macro_reference(&name);
                return Some(Token { kind: Kind::Number, symbol: self.intern(&value.to_string()), ..name });
            }
        };
        if definition.active {
            return Some(Token { flags: name.flags | Flags::UNEXPANDABLE, ..name });
        }
        let mut arguments = Arguments::default();
        if let Some(count) = definition.parameters {
            match self.next_unexpanded() {
                Some(Token { kind: Kind::LeftParen, .. }) => match self.arguments(&name, count, definition.name) {
                    Some(given) => arguments = given,
                    None => return Some(faulty),
                },
                other => {
                    self.pending.extend(other);
                    return Some(name);
                }
            }
        }
        self.note_macro_reference(&name);
        self.substitute(&name, definition, &arguments);
        None
    }

    fn arguments(&mut self, name: &Token, count: u32, defined_at: Span) -> Option<Arguments> {
        let mut arguments = Arguments::default();
        let mut depth = 0;
        let fault = loop {
            let Some(token) = self.next_unexpanded() else {
                self.distrust_rest();
                break "has no closing `)`".into();
            };
            match token.kind {
                Kind::Comma | Kind::RightParen if depth == 0 => arguments.ends.push(arguments.tokens.len()),
                _ => arguments.tokens.push(token),
            }
            depth += i32::from(token.kind == Kind::LeftParen) - i32::from(token.kind == Kind::RightParen);
            if depth < 0 {
                let given = if count == 0 && *arguments.ends == [0] { 0 } else { arguments.ends.len() };
                if given == count as usize {
                    return self.spend(arguments.tokens.len(), name.span).then_some(arguments);
                }
                break format!("has the wrong number of arguments: {given}, not {count}");
            }
        };
        if !self.stopped || !self.reporter.has_errors() {
            self.reporter.move_to(self.unit.tokens.len());
            let message = format!("this use of the macro `{}` {fault}", self.spelling(name));
            self.reporter.error(codes::MACRO_ARGUMENTS, name, message);
            self.reporter.note(defined_at, "defined here");
        }
        None
    }

    /// Builds the replacement on top of the stack, where expanding an argument leaves it alone.
    fn substitute(&mut self, name: &Token, definition: Macro, arguments: &Arguments) {
        self.pending.push(Token { kind: Kind::EndOfMacro, ..*name });
        let bottom = self.pending.len();
        // Whether `##` came last, and whether the operand before it was an empty argument.
        let (mut pasting, mut left_is_empty) = (false, false);
        for index in definition.first..definition.end {
            let piece = self.replacements[index as usize];
            if piece.token.kind == Kind::HashHash {
                pasting = true;
                continue;
            }
            let pasted = pasting
                || index + 1 < definition.end && self.replacements[index as usize + 1].token.kind == Kind::HashHash;
            let (own, expanded);
            let mut tokens = match piece.parameter.map(|parameter| arguments.get(parameter)) {
                Some(argument) if pasted || !argument.iter().any(|token| self.may_expand(token)) => argument,
                Some(argument) => {
                    expanded = self.expand_list(argument, false);
                    &expanded
                }
                None => {
                    own = [Token { span: name.span, ..piece.token }];
                    &own[..]
                }
            };
            if !self.spend(tokens.len(), name.span) {
                return;
            }
            let joins = std::mem::take(&mut pasting) && !left_is_empty;
            left_is_empty = tokens.is_empty() && !joins;
            if joins && let Some(right) = tokens.split_off_first() {
                self.paste(right);
            }
            self.pending.extend_from_slice(tokens);
        }
        if self.is_in_condition {
            self.check_no_defined_in_replacement(name, bottom);
        }
        if let Some(replacement) = self.pending.get_mut(bottom..) {
            if let Some(first) = replacement.first_mut() {
                first.flags = first.flags & Flags::UNEXPANDABLE | name.flags;
            }
            replacement.reverse();
            self.set_active(name, true);
        }
    }

    fn paste(&mut self, right: &Token) {
        let Some(left) = self.pending.pop() else { return };
        let text = format!("{}{}", self.spelling(&left), self.spelling(right));
        match Lexer::new(&text).next().filter(|whole| (whole.start, whole.end as usize) == (0, text.len())) {
            Some(whole) if whole.kind != Kind::OpenComment => {
                let symbol = self.intern(&text);
                self.pending.push(Token { kind: whole.kind, symbol, flags: left.flags - Flags::UNEXPANDABLE, ..left });
            }
            _ => {
                let message = format!("`##` makes `{text}`, which is not one token");
                self.reporter.move_to(self.unit.tokens.len());
                self.reporter.error(codes::MACRO_ARGUMENTS, &left, message);
                self.pending.push(Token { kind: Kind::Faulty, ..left });
            }
        }
        self.spend(text.len(), left.span);
    }
}
