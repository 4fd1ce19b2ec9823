//! `for`, `while` and `do`. Each becomes an endless loop with a `break` where its condition fails.

use glsl_lang::ast::{self, ConditionData, ForInitStatementData, IterationStatementData, StatementData};

use super::Statements;
use crate::frontend::check::webgl;
use crate::frontend::parse::at;
use crate::nir::Value;

impl Statements<'_, '_> {
    pub(super) fn iteration(&mut self, iteration: &ast::IterationStatement) {
        let was_reachable = self.is_reachable;
        let condition = match &iteration.content {
            IterationStatementData::While(condition, body) => self.tested_loop(iteration, Some(condition), None, body),
            IterationStatementData::DoWhile(body, condition) => {
                self.check_form(iteration);
                self.do_while(body, condition)
            }
            IterationStatementData::For(start, rest, body) => {
                self.for_start(start);
                self.tested_loop(iteration, rest.condition.as_ref(), rest.post_expr.as_deref(), body)
            }
        };
        let has_break = self.end_jump_target().has_break;
        self.is_reachable = was_reachable && (has_break || !self.checker.code.is_true(condition));
    }

    fn check_form(&mut self, iteration: &ast::IterationStatement) {
        // After an error the body is still checked.
        let _ = webgl::check_loop(&mut self.checker.cx, &mut self.checker.names, iteration);
    }

    fn for_start(&mut self, start: &ast::ForInitStatement) {
        match &start.content {
            ForInitStatementData::Expression(expression) => self.effect(expression.as_ref()),
            ForInitStatementData::Declaration(declaration) => {
                let _ = self.checker.declarations().declaration(declaration);
            }
        }
    }

    /// Builds all but the end of a loop that tests first, and gives its condition.
    fn tested_loop(
        &mut self,
        iteration: &ast::IterationStatement,
        condition: Option<&ast::Condition>,
        step: Option<&ast::Expr>,
        body: &ast::Statement,
    ) -> Value {
        self.begin_jump_target(false);
        let condition = match condition {
            Some(condition) => self.loop_condition(condition),
            None => self.checker.code.bool(true),
        };
        self.checker.code.break_unless(condition);

        // The step is checked where it stands, before the body's declarations can hide a name, but runs after.
        let before_step = self.checker.code.mark();
        self.effect(step);
        self.check_form(iteration);
        let step = self.checker.code.detach(before_step);

        // The body shares the loop's scope.
        match &body.content {
            StatementData::Compound(compound) => self.list(&compound.statement_list),
            _ => self.statement(body),
        }
        self.checker.code.begin_step();
        self.checker.code.attach(step);
        condition
    }

    fn loop_condition(&mut self, condition: &ast::Condition) -> Value {
        match &condition.content {
            ConditionData::Expr(expression) => self.condition(expression),
            ConditionData::Assignment(ty, name, initializer) => {
                let value = self.checker.declarations().condition_variable(ty, at(name), initializer);
                self.branch_value(value)
            }
        }
    }

    /// Builds all but the end of a loop that tests last, and gives its condition.
    fn do_while(&mut self, body: &ast::Statement, condition: &ast::Expr) -> Value {
        let before_loop = self.checker.code.mark();
        self.begin_jump_target(false);
        let before_body = self.checker.code.mark();
        self.scoped(at(body), |this| this.statement(body));

        let has_continue = self.jump_targets.last().is_some_and(|target| target.has_continue);
        if !has_continue && !self.checker.code.ends_in_jump() {
            let condition = self.condition(condition);
            self.checker.code.break_unless(condition);
            self.checker.code.begin_step();
            return condition;
        }

        // The test must be in the step, which no jump may leave. So its result waits in a flag for the next iteration.
        self.checker.code.begin_step();
        let condition = self.condition(condition);
        let code = &mut self.checker.code;
        let goes_on = code.new_flag();
        code.write_flag(goes_on, condition);
        code.insert_at(before_loop, |code| code.set_flag(goes_on, true));
        code.insert_at(before_body, |code| {
            let condition = code.read_flag(goes_on);
            code.break_unless(condition);
        });
        condition
    }
}
