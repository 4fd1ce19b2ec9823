//! Conditional groups, and the integer expressions of `#if` and `#line`.

use super::Preprocessor;
use crate::diagnostics::{Diagnostic, Span, codes};
use crate::frontend::limits;
use crate::frontend::parse::literal;
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, Token};

/// An `#if` whose `#endif` has not come yet.
pub struct Group {
    opened_at: Span,
    /// Whether one of its branches has been read.
    taken: bool,
    saw_else: bool,
}

fn precedence(operator: Kind) -> Option<u8> {
    Some(match operator {
        Kind::OrOr => 1,
        Kind::AndAnd => 2,
        Kind::Bar => 3,
        Kind::Caret => 4,
        Kind::Ampersand => 5,
        Kind::EqualEqual | Kind::NotEqual => 6,
        Kind::Less | Kind::Greater | Kind::LessEqual | Kind::GreaterEqual => 7,
        Kind::ShiftLeft | Kind::ShiftRight => 8,
        Kind::Plus | Kind::Minus => 9,
        Kind::Star | Kind::Slash | Kind::Percent => 10,
        _ => return None,
    })
}

/// `None` for a division by zero.
fn apply(operator: Kind, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        Kind::OrOr => (a != 0 || b != 0).into(),
        Kind::AndAnd => (a != 0 && b != 0).into(),
        Kind::Bar => a | b,
        Kind::Caret => a ^ b,
        Kind::Ampersand => a & b,
        Kind::EqualEqual => (a == b).into(),
        Kind::NotEqual => (a != b).into(),
        Kind::Less => (a < b).into(),
        Kind::Greater => (a > b).into(),
        Kind::LessEqual => (a <= b).into(),
        Kind::GreaterEqual => (a >= b).into(),
        Kind::ShiftLeft => a.wrapping_shl(b as u32),
        Kind::ShiftRight => a.wrapping_shr(b as u32),
        Kind::Plus => a.wrapping_add(b),
        Kind::Minus => a.wrapping_sub(b),
        Kind::Star => a.wrapping_mul(b),
        _ if b == 0 => return None,
        Kind::Slash => a.wrapping_div(b),
        _ => a.wrapping_rem(b),
    })
}

/// Where in an expression the evaluator is.
#[derive(Clone, Copy)]
struct Within<'a> {
    directive: &'a Token,
    depth: usize,
    /// False on the side of `&&` or `||` that does not matter, where only the syntax must be right.
    live: bool,
}

impl Preprocessor<'_> {
    pub(super) fn open_group(&mut self, directive: &str, name: &Token, mut rest: &[Token]) -> Checked<()> {
        let holds = if directive == "if" {
            self.condition(name, rest)
        } else {
            let tested = self.expect(Kind::Word, "a macro's name", name, &mut rest);
            tested.and_then(|tested| {
                self.note_macro_reference(tested);
                self.expect_bare(rest)?;
                Ok(self.is_defined(tested) == (directive == "ifdef"))
            })
        };
        self.groups.push(Group { opened_at: name.span, taken: false, saw_else: false });
        self.enter_branch(holds)
    }

    pub(super) fn next_branch(&mut self, directive: &str, name: &Token, rest: &[Token]) -> Checked<()> {
        let group = self.innermost_group(name)?;
        let Group { taken, saw_else, .. } = *group;
        group.saw_else |= directive == "else";
        let holds = if saw_else {
            Err(self.reporter.error(codes::UNBALANCED_CONDITIONAL, name, format!("`#{directive}` comes after `#else`")))
        } else if directive == "else" {
            self.expect_bare(rest).map(|()| !taken)
        } else if taken {
            Ok(false)
        } else {
            self.condition(name, rest)
        };
        self.enter_branch(holds)
    }

    pub(super) fn close_group(&mut self, name: &Token, rest: &[Token]) -> Checked<()> {
        if self.is_as_in_c() && self.groups.is_empty() {
            self.reporter.add(Diagnostic::warning(codes::UNBALANCED_CONDITIONAL, self.without_if(name)), name);
            return Ok(());
        }
        self.innermost_group(name)?;
        self.groups.pop();
        self.expect_bare(rest)
    }

    fn innermost_group(&mut self, name: &Token) -> Checked<&mut Group> {
        if self.groups.len() == self.file.outer_groups {
            return Err(self.reporter.error(codes::UNBALANCED_CONDITIONAL, name, self.without_if(name)));
        }
        Ok(self.groups.last_mut().expect("a group is open"))
    }

    fn without_if(&self, name: &Token) -> String {
        format!("`#{}` has no `#if`", self.spelling(name))
    }

    pub(super) fn check_groups_closed(&mut self) {
        if self.groups.len() > self.file.outer_groups {
            // The lines that were meant to follow the `#endif` may have been skipped.
            self.distrust_rest();
            self.reporter.move_to(self.unit.tokens.len());
        }
        for group in self.groups.drain(self.file.outer_groups..) {
            self.reporter.error(codes::UNBALANCED_CONDITIONAL, group.opened_at, "this conditional has no `#endif`");
        }
    }

    /// Reads on if the branch is taken, and else skips to the directive that ends it.
    fn enter_branch(&mut self, holds: Checked<bool>) -> Checked<()> {
        if let (Ok(true), Some(group)) = (holds, self.groups.last_mut()) {
            group.taken = true;
            return Ok(());
        }
        if holds.is_err() {
            self.mark_incomplete();
        }
        self.skip_branch();
        holds.map(drop)
    }

    /// Moves to the directive that ends the current branch.
    pub(super) fn skip_branch(&mut self) {
        let mut depth = 0;
        loop {
            let start = self.file.end_of_taken();
            while self.file.skip_to_directive() {
                match self.file.directive_name() {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "elif" | "else" | "endif" if depth == 0 => break,
                    "endif" => depth -= 1,
                    _ => {}
                }
                self.file.skip_directive();
            }
            self.note_skipped(start);
            if !self.is_as_in_c() || self.waiting.is_empty() || self.file.peek().is_some() {
                return;
            }
            self.close_file();
        }
    }

    pub(super) fn condition(&mut self, directive: &Token, rest: &[Token]) -> Checked<bool> {
        self.is_in_condition = true;
        let tokens = self.expand_list(rest, true);
        self.is_in_condition = false;
        let mut remaining = tokens.as_slice();
        let value = self.evaluate(directive, &mut remaining)?;
        self.expect_end(remaining).map(|()| value != 0)
    }

    /// Evaluates the longest expression at the start of `tokens`, which are expanded already.
    pub(super) fn evaluate(&mut self, directive: &Token, tokens: &mut &[Token]) -> Checked<i64> {
        self.conditional(tokens, Within { directive, depth: 0, live: true })
    }

    /// C has `?:`, and GLSL's preprocessor does not.
    fn conditional(&mut self, tokens: &mut &[Token], within: Within<'_>) -> Checked<i64> {
        let test = self.binary(tokens, 0, within)?;
        let Some(question) = tokens.first().filter(|it| it.kind == Kind::Question && self.is_as_in_c()) else {
            return Ok(test);
        };
        *tokens = &tokens[1..];
        let side = |is_chosen: bool| Within { live: within.live && is_chosen, depth: within.depth + 1, ..within };
        let yes = self.conditional(tokens, side(test != 0))?;
        self.expect(Kind::Colon, "`:`", question, tokens)?;
        let no = self.conditional(tokens, side(test == 0))?;
        Ok(if test != 0 { yes } else { no })
    }

    /// A loader's preprocessor also takes a fraction, and cuts it off.
    fn integer(&self, number: &Token) -> Option<i64> {
        let text = self.spelling(number);
        let whole = literal::integer(text).map(|(value, _)| value as i64);
        whole.or_else(|| text.parse::<f64>().ok().filter(|_| self.is_as_in_c()).map(|value| value as i64))
    }

    fn binary(&mut self, tokens: &mut &[Token], above: u8, within: Within<'_>) -> Checked<i64> {
        let mut left = self.unary(tokens, within)?;
        while let Some(operator) = tokens.first()
            && let Some(level) = precedence(operator.kind).filter(|&level| level > above)
        {
            *tokens = &tokens[1..];
            let decided = operator.kind == if left == 0 { Kind::AndAnd } else { Kind::OrOr };
            let right = self.binary(
                tokens,
                level,
                Within { live: within.live && !decided, depth: within.depth + 1, ..within },
            )?;
            left = match apply(operator.kind, left, right) {
                None if within.live => return Err(self.reporter.error(codes::DIRECTIVE, operator, "division by zero")),
                result => result.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, tokens: &mut &[Token], within: Within<'_>) -> Checked<i64> {
        let Some(token) = tokens.split_off_first() else {
            return Err(self.reporter.error(codes::DIRECTIVE, within.directive, "the expression lacks an operand"));
        };
        if within.depth > limits::PREPROCESSOR_NESTING {
            let message = format!("the expression nests deeper than the limit of {}", limits::PREPROCESSOR_NESTING);
            return Err(self.reporter.error(codes::TOO_COMPLEX, token, message));
        }
        let inner = Within { depth: within.depth + 1, ..within };
        match token.kind {
            Kind::Plus => self.unary(tokens, inner),
            Kind::Minus => self.unary(tokens, inner).map(i64::wrapping_neg),
            Kind::Tilde => self.unary(tokens, inner).map(|value| !value),
            Kind::Bang => self.unary(tokens, inner).map(|value| (value == 0).into()),
            Kind::LeftParen => {
                let value = self.conditional(tokens, inner)?;
                self.expect(Kind::RightParen, "a matching `)`", token, tokens).map(|_| value)
            }
            Kind::Number => self.integer(token).ok_or_else(|| self.malformed(token, "an integer")),
            Kind::Word => self.name_in_expression(token, tokens, within),
            Kind::Faulty => Err(self.reporter.suppress()),
            _ => Err(self.malformed(token, "an operand")),
        }
    }

    fn name_in_expression(&mut self, name: &Token, tokens: &mut &[Token], within: Within<'_>) -> Checked<i64> {
        if self.spelling(name) == "defined" {
            let parenthesized = tokens.first().is_some_and(|open| open.kind == Kind::LeftParen);
            *tokens = &tokens[parenthesized.into()..];
            let tested = self.expect(Kind::Word, "a macro's name", name, tokens)?;
            if parenthesized {
                self.expect(Kind::RightParen, "`)`", tested, tokens)?;
            }
            self.note_macro_reference(tested);
            return Ok(self.is_defined(tested).into());
        }
        if within.live && (self.unit.language.version.es || self.spelling(within.directive) == "line") {
            let text = self.unit.symbols.spelling(name);
            let reported =
                self.reporter.error(codes::UNDEFINED_MACRO, name, format!("the macro `{text}` is not defined"));
            self.reporter.help(|| Some(format!("it does not count as 0 here; test it with `defined({text})`")));
            return Err(reported);
        }
        Ok(0)
    }
}
