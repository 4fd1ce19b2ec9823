//! The statements of a function's body.

mod jumps;
mod loops;
mod switch;

use glsl_lang::ast::{self, SelectionRestStatementData, StatementData};

use super::Checker;
use super::builder::Flag;
use super::declarations::{Ending, Returns};
use super::expressions::Operand;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::Value;

pub struct Statements<'c, 'a> {
    checker: &'c mut Checker<'a>,
    returns: Returns,
    /// Whether any path reaches the current statement.
    is_reachable: bool,
    /// The loops and switches around it, innermost last.
    jump_targets: Vec<JumpTarget>,
}

/// A loop or a `switch`. Both are loops in the IR.
struct JumpTarget {
    is_switch: bool,
    has_break: bool,
    has_continue: bool,
    /// In a `switch`, the flag that passes a `continue` on to the loop around it.
    continue_flag: Option<Flag>,
}

impl<'c, 'a> Statements<'c, 'a> {
    pub fn new(checker: &'c mut Checker<'a>, returns: Returns) -> Self {
        Self { checker, returns, is_reachable: true, jump_targets: Vec::new() }
    }

    pub fn function_body(mut self, body: &ast::CompoundStatement) -> Ending {
        // Only in GLSL ES 1.00 may the body hide a parameter, and WebGL's conformance suite forbids it there too.
        if self.checker.cx.version().number == 100 && !self.checker.cx.target.is_webgl() {
            self.scoped(at(body), |this| this.list(&body.statement_list));
        } else {
            self.list(&body.statement_list);
        }
        if self.is_reachable { Ending::Reachable } else { Ending::Unreachable }
    }

    /// Checks some tokens in a scope of their own.
    fn scoped<T>(&mut self, tokens: TokenRange, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.checker.names.scopes.open();
        self.checker.cx.record_scope();
        let result = inside(self);
        self.checker.names.scopes.close();
        self.checker.cx.record_end_of_scope(tokens);
        result
    }

    fn list(&mut self, statements: &[ast::Statement]) {
        for statement in statements {
            if self.checker.cx.reporter.is_full() {
                return;
            }
            let code = &self.checker.code;
            let after_jump = code.ends_in_jump().then(|| code.mark());
            self.statement(statement);
            // A statement after a jump is checked, but leaves no code.
            if let Some(mark) = after_jump {
                self.checker.code.rewind(mark);
            }
        }
    }

    fn statement(&mut self, statement: &ast::Statement) {
        self.checker.cx.reporter.move_to(at(statement).start as usize);
        // Each error has been reported, and the next statement is checked in any case.
        let _ = self.statement_content(statement);
    }

    fn statement_content(&mut self, statement: &ast::Statement) -> Checked<()> {
        match &statement.content {
            StatementData::Declaration(declaration) => self.checker.declarations().declaration(declaration)?,
            StatementData::Expression(statement) => self.effect(statement.0.as_ref()),
            StatementData::Selection(selection) => self.selection(selection),
            StatementData::Switch(switch) => self.switch(switch),
            StatementData::CaseLabel(label) => {
                bail!(self.checker.cx, SWITCH, at(label), "a label must stand directly inside a `switch`")
            }
            StatementData::Iteration(iteration) => self.scoped(at(statement), |this| this.iteration(iteration)),
            StatementData::Jump(jump) => self.jump(jump)?,
            StatementData::Compound(compound) => self.scoped(at(statement), |this| this.list(&compound.statement_list)),
        }
        Ok(())
    }

    /// Evaluates an expression, if there is one, for its effects.
    fn effect(&mut self, expression: Option<&ast::Expr>) {
        if let Some(expression) = expression {
            let _ = self.checker.expressions().effect(expression);
        }
    }

    /// The value to branch on. After an error any will do, so that the branches are still checked.
    fn branch_value(&mut self, condition: Checked<Operand>) -> Value {
        match condition {
            Ok(operand) => operand.first(),
            Err(_) => self.checker.code.bool(false),
        }
    }

    fn condition(&mut self, expression: &ast::Expr) -> Value {
        let condition = self.checker.expressions().condition(expression);
        self.branch_value(condition)
    }

    /// An `if`, with every `else if` after it. Each of those is an `if` in the second arm of the one before.
    fn selection(&mut self, mut selection: &ast::SelectionStatement) {
        let was_reachable = self.is_reachable;
        let mut any_arm_goes_on = false;
        let mut open = 0;
        loop {
            let (arm, otherwise) = match &selection.rest.content {
                SelectionRestStatementData::Statement(arm) => (arm, None),
                SelectionRestStatementData::Else(arm, otherwise) => (arm, Some(&**otherwise)),
            };
            let condition = self.condition(&selection.cond);
            self.checker.code.begin_if(condition);
            self.checker.functions.current.branches += 1;
            open += 1;
            self.scoped(at(arm), |this| this.statement(arm));
            any_arm_goes_on |= self.is_reachable;

            self.checker.code.begin_else();
            self.is_reachable = was_reachable;
            let Some(otherwise) = otherwise else { break };
            let StatementData::Selection(next) = &otherwise.content else {
                self.scoped(at(otherwise), |this| this.statement(otherwise));
                break;
            };
            self.checker.cx.reporter.move_to(at(next).start as usize);
            selection = next;
        }
        for _ in 0..open {
            self.checker.code.end_if();
        }
        self.checker.functions.current.branches -= open;
        self.is_reachable |= any_arm_goes_on;
    }

    fn begin_jump_target(&mut self, is_switch: bool) {
        self.checker.code.begin_loop();
        self.jump_targets.push(JumpTarget { is_switch, has_break: false, has_continue: false, continue_flag: None });
        let body = &mut self.checker.functions.current;
        body.branches += 1;
        body.loops += u32::from(!is_switch);
    }

    fn end_jump_target(&mut self) -> JumpTarget {
        self.checker.code.end_loop();
        let target = self.jump_targets.pop().expect("each loop that ends was begun");
        let body = &mut self.checker.functions.current;
        body.branches -= 1;
        body.loops -= u32::from(!target.is_switch);
        target
    }
}
