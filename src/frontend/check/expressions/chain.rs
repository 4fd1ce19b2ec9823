//! Walks the operators that group to the right, as in `a = b = c ? d : e ? f : g`, without recursion.

use glsl_lang::ast::{self, ExprData};
use smallvec::SmallVec;

use super::Expressions;
use super::choice::OpenChoice;
use super::operand::Operand;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;

/// An operator that waits for its last operand.
enum Link<'e> {
    Assignment { target: Checked<Operand>, operator: &'e ast::AssignmentOp, at: TokenRange },
    Choice(Box<OpenChoice>),
}

impl Expressions<'_, '_> {
    /// Evaluates an assignment or a `?:`. The value of an assignment may still be in the variable that it came from.
    pub(super) fn chain(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        match &expression.content {
            ExprData::Assignment(target, operator, value)
                if !matches!(value.content, ExprData::Assignment(..) | ExprData::Ternary(..)) =>
            {
                let target = self.expression(target);
                let value = self.expression(value);
                self.assignment(target?, operator, value?, at(expression))
            }
            _ => self.longer_chain(expression),
        }
    }

    fn longer_chain(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let mut links: SmallVec<[Link<'_>; 1]> = SmallVec::new();
        let mut rest = expression;
        loop {
            match &rest.content {
                ExprData::Assignment(target, operator, value) => {
                    links.push(Link::Assignment { target: self.expression(target), operator, at: at(rest) });
                    rest = value;
                }
                ExprData::Ternary(condition, yes, no) => {
                    links.push(Link::Choice(self.begin_choice(condition, yes, at(rest))));
                    self.functions.current.branches += 1;
                    rest = no;
                }
                _ => break,
            }
        }
        let mut result = self.expression(rest);
        while let Some(link) = links.pop() {
            result = match link {
                Link::Assignment { target, operator, at } => {
                    target.and_then(|target| self.assignment(target, operator, result?, at))
                }
                Link::Choice(open) => {
                    self.functions.current.branches -= 1;
                    self.end_choice(*open, result)
                }
            };
            // The caller records the whole.
            if !links.is_empty() {
                self.record(&result);
            }
        }
        result
    }
}
