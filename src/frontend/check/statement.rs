//! Statements, other than `switch`.

use glsl_lang::ast::{
    self, ConditionData, ExprData, ForInitStatementData, IterationStatementData, JumpStatementData,
    SelectionRestStatementData, StatementData,
};

use super::operand::{Operand, Place};
use super::scope::Meaning;
use super::{At, Checker, at};
use crate::Stage;
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::nir::{Alu, LocalId, Op, Type, Value};

/// A loop or `switch` that is being lowered. Both are loops in the IR.
#[derive(Default)]
pub struct Breakable {
    pub is_switch: bool,
    pub has_break: bool,
    /// In a `switch`, the flag that passes a `continue` on to the loop around it.
    pub continue_flag: Option<LocalId>,
    pub has_continue: bool,
}

impl Checker<'_> {
    /// Statements after a jump are checked, but leave no code.
    pub(super) fn statements(&mut self, statements: &[ast::Statement]) {
        for statement in statements {
            let end = self.code.ends_in_jump().then_some(self.code.body.len());
            if !self.report.is_full() {
                let _ = self.statement(statement);
            }
            end.inspect(|&end| self.code.body.truncate(end));
        }
    }

    fn statement(&mut self, statement: &ast::Statement) -> Checked<()> {
        match &statement.content {
            StatementData::Declaration(declaration) => self.declaration(declaration),
            StatementData::Expression(statement) => {
                statement.0.as_ref().map_or(Ok(()), |expression| self.effect(expression))
            }
            StatementData::Selection(selection) => {
                self.selection(selection);
                Ok(())
            }
            StatementData::Switch(switch) => self.switch(switch),
            StatementData::CaseLabel(label) => {
                bail!(self, SWITCH, at(label), "a label must stand directly inside a `switch`")
            }
            StatementData::Iteration(iteration) => self.scoped(|this| this.iteration(iteration)),
            StatementData::Jump(jump) => self.jump(jump),
            StatementData::Compound(compound) => {
                self.scoped(|this| this.statements(&compound.statement_list));
                Ok(())
            }
        }
    }

    /// Evaluates an expression for its effects.
    fn effect(&mut self, expression: &ast::Expr) -> Checked<()> {
        // The grammar takes the empty declaration `S;` for an expression.
        if matches!(expression.content, ExprData::Variable(_))
            && matches!(self.lookup(at(expression)), Some(Meaning::Type(_)))
        {
            return Ok(());
        }
        match &expression.content {
            // Nothing takes the value, so it needs no copy.
            ExprData::Assignment(target, operator, value) => self.assignment(target, operator, value, at(expression)),
            _ => self.value(expression),
        }
        .map(drop)
    }

    /// The value to branch on. After an error any will do, so that the branches are still checked.
    fn test(&mut self, condition: Checked<Operand>) -> Value {
        condition.map_or_else(|_| self.code.bool(false), |operand| operand.first())
    }

    fn selection(&mut self, selection: &ast::SelectionStatement) {
        let (yes, no) = match &selection.rest.content {
            SelectionRestStatementData::Statement(yes) => (yes, None),
            SelectionRestStatementData::Else(yes, no) => (yes, Some(no)),
        };
        let condition = self.condition(&selection.cond);
        let (test, was_unreachable) = (self.test(condition), self.body.unreachable);
        self.body.branches += 1;
        self.code.emit_void(Op::If, &[test]);
        let _ = self.scoped(|this| this.statement(yes));
        let first_arm_ends = std::mem::replace(&mut self.body.unreachable, was_unreachable);
        self.code.emit_void(Op::Else, &[]);
        let _ = no.map(|no| self.scoped(|this| this.statement(no)));
        self.code.emit_void(Op::EndIf, &[]);
        self.body.unreachable &= first_arm_ends;
        self.body.branches -= 1;
    }

    fn iteration(&mut self, iteration: &ast::IterationStatement) -> Checked<()> {
        match &iteration.content {
            IterationStatementData::While(condition, body) => self.tested_loop(Some(condition), None, body),
            IterationStatementData::DoWhile(body, condition) => self.do_while(body, condition),
            IterationStatementData::For(start, rest, body) => {
                let _ = match &start.content {
                    ForInitStatementData::Expression(expression) => {
                        expression.as_ref().map_or(Ok(()), |it| self.effect(it))
                    }
                    ForInitStatementData::Declaration(declaration) => self.declaration(declaration),
                };
                self.tested_loop(rest.condition.as_ref(), rest.post_expr.as_deref(), body);
            }
        }
        self.check_webgl_loop(iteration)
    }

    fn open_loop(&mut self) {
        self.code.emit_void(Op::Loop, &[]);
        self.body.breakables.push(Breakable::default());
        self.body.branches += 1;
        self.body.loops += 1;
    }

    /// `test` is the condition of the loop, which decides whether what follows it can be reached.
    fn close_loop(&mut self, test: Value, was_unreachable: bool) {
        self.code.emit_void(Op::EndLoop, &[]);
        let has_break = self.body.breakables.pop().is_some_and(|ended| ended.has_break);
        self.body.unreachable = was_unreachable || !has_break && self.code.constant_index(test) == Some(1);
        self.body.branches -= 1;
        self.body.loops -= 1;
    }

    fn break_unless(&mut self, test: Value) {
        if self.code.constant_index(test) != Some(1) {
            let done = self.code.alu(Alu::Not, &[test]);
            self.code.if_then(done, |code| _ = code.emit_void(Op::Break, &[]));
        }
    }

    fn tested_loop(&mut self, condition: Option<&ast::Condition>, step: Option<&ast::Expr>, body: &ast::Statement) {
        let was_unreachable = self.body.unreachable;
        self.open_loop();
        let test = match condition.map(|condition| self.loop_condition(condition)) {
            Some(condition) => self.test(condition),
            None => self.code.bool(true),
        };
        self.break_unless(test);
        // The step is checked where it stands, before the body's declarations can hide a name, but runs after.
        let start = self.code.body.len();
        let _ = step.map(|step| self.effect(step));
        self.freeze_webgl_loop_index(step);
        let step = self.code.body.split_off(start);
        match &body.content {
            StatementData::Compound(compound) => self.statements(&compound.statement_list),
            _ => _ = self.statement(body),
        }
        self.code.emit_void(Op::Continuing, &[]);
        self.code.body.extend(step);
        self.close_loop(test, was_unreachable);
    }

    fn loop_condition(&mut self, condition: &ast::Condition) -> Checked<Operand> {
        match &condition.content {
            ConditionData::Expr(expression) => self.condition(expression),
            ConditionData::Assignment(ty, name, initializer) => {
                let binding = self.condition_variable(ty, at(name), initializer)?;
                let variable = self.binding_operand(binding, at(name));
                self.read(variable).and_then(|value| self.check_condition(value))
            }
        }
    }

    fn do_while(&mut self, body: &ast::Statement, condition: &ast::Expr) {
        let (start, was_unreachable) = (self.code.body.len(), self.body.unreachable);
        self.open_loop();
        let _ = self.scoped(|this| this.statement(body));
        // No jump may leave the part between iterations, so after a `continue` the test waits in a flag.
        let needs_flag = self.code.ends_in_jump() || self.body.breakables.last().is_some_and(|open| open.has_continue);
        if needs_flag {
            self.code.emit_void(Op::Continuing, &[]);
        }
        let condition = self.condition(condition);
        let test = self.test(condition);
        if needs_flag {
            let again = self.code.add_local("", Type::BOOL);
            self.set_flag(again, test);
            self.insert_at(start + 1, |this| {
                let test = this.flag(again);
                this.break_unless(test);
            });
            let yes = self.code.bool(true);
            self.insert_at(start, |this| this.set_flag(again, yes));
        } else {
            self.break_unless(test);
            self.code.emit_void(Op::Continuing, &[]);
        }
        self.close_loop(test, was_unreachable);
    }

    pub(super) fn set_flag(&mut self, flag: LocalId, value: Value) {
        let deref = self.code.deref_local(flag);
        self.code.store(deref, value);
    }

    pub(super) fn flag(&mut self, flag: LocalId) -> Value {
        let deref = self.code.deref_local(flag);
        self.code.load(deref)
    }

    fn jump(&mut self, jump: &ast::JumpStatement) -> Checked<()> {
        let keyword = At::token(at(jump).start as usize);
        self.body.unreachable = true;
        match &jump.content {
            JumpStatementData::Break => {
                let Some(innermost) = self.body.breakables.last_mut() else {
                    bail!(self, MISPLACED_JUMP, keyword, "`break` must be inside a loop or a `switch`");
                };
                innermost.has_break = true;
                self.code.emit_void(Op::Break, &[]);
            }
            JumpStatementData::Continue => {
                ensure!(self.body.loops > 0, self, MISPLACED_JUMP, keyword, "`continue` must be inside a loop");
                self.continue_loop();
            }
            JumpStatementData::Discard => {
                ensure!(
                    self.language.stage == Stage::Fragment,
                    self,
                    WRONG_STAGE,
                    keyword,
                    "only a fragment shader can `discard`"
                );
                self.code.emit_void(Op::Discard, &[]);
                // A loop around it must end, whatever the driver does with a discarded fragment.
                if self.body.loops > 0 {
                    self.code.emit_void(Op::Return, &[]);
                }
            }
            JumpStatementData::Return(value) => self.return_statement(value.as_deref(), keyword)?,
        }
        Ok(())
    }

    pub(super) fn continue_loop(&mut self) {
        let Some(innermost) = self.body.breakables.last_mut() else { return };
        innermost.has_continue = true;
        if !innermost.is_switch {
            self.code.emit_void(Op::Continue, &[]);
            return;
        }
        let flag = *innermost.continue_flag.get_or_insert_with(|| self.code.add_local("", Type::BOOL));
        let yes = self.code.bool(true);
        self.set_flag(flag, yes);
        self.code.emit_void(Op::Break, &[]);
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, keyword: At) -> Checked<()> {
        self.body.has_return = true;
        match (value.map(|value| self.value(value)).transpose()?, self.body.result) {
            (None, None) => {}
            (None, Some((ty, _))) => bail!(self, RETURN, keyword, "this function must return {}", self.show(ty)),
            (Some(value), None) => bail!(self, RETURN, value.at, "a `void` function cannot return a value"),
            (Some(value), Some((ty, deref))) => {
                if value.ty != ty && self.fit(value.ty, ty).is_some() {
                    let what = format!("conversion of a returned {} to {}", self.show(value.ty), self.show(ty));
                    self.require(feature::RETURN_CONVERSIONS, value.at, what)?;
                }
                let value = self.coerce(value, ty)?;
                self.store(Place::temporary(deref), &value);
            }
        }
        self.code.emit_void(Op::Return, &[]);
        Ok(())
    }
}
