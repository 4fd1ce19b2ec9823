//! `break`, `continue`, `discard`, `demote` and `return`.

use glsl_lang::ast::{self, JumpStatementData};

use super::Statements;
use crate::Stage;
use crate::frontend::check::declarations::Returns;
use crate::frontend::check::expressions::{Operand, Place, conversion};
use crate::frontend::keywords::{Control, Word};
use crate::frontend::language as feature;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Op, Type, Value};

impl Statements<'_, '_> {
    pub(super) fn jump(&mut self, jump: &ast::JumpStatement) -> Checked<()> {
        let keyword = at(jump).first();
        if self.checker.cx.word(keyword) == Word::Control(Control::Demote) {
            return self.demote(keyword);
        }
        let checker = &mut *self.checker;
        let is_in_loop = checker.functions.current.loops > 0;
        self.is_reachable = false;
        match &jump.content {
            JumpStatementData::Break => {
                let Some(innermost) = self.jump_targets.last_mut() else {
                    bail!(checker.cx, MISPLACED_JUMP, keyword, "`break` must be inside a loop or a `switch`");
                };
                innermost.has_break = true;
                checker.code.jump(Op::Break);
            }
            JumpStatementData::Continue if is_in_loop => self.continue_loop(),
            JumpStatementData::Continue => {
                bail!(checker.cx, MISPLACED_JUMP, keyword, "`continue` must be inside a loop")
            }
            JumpStatementData::Discard => {
                if checker.cx.stage() != Stage::Fragment {
                    bail!(checker.cx, WRONG_STAGE, keyword, "only a fragment shader can `discard`");
                }
                checker.code.emit_void(Op::Discard, &[]);
                // A loop around it must end, whatever the driver does with a discarded fragment.
                if is_in_loop {
                    // A `return` would put the critical section that follows inside control flow.
                    let may_interlock = checker.cx.has(feature::INTERLOCK) && checker.code.name == "main";
                    checker.code.jump(if may_interlock { Op::Break } else { Op::Return });
                }
            }
            JumpStatementData::Return(value) => self.return_statement(value.as_deref(), keyword)?,
        }
        Ok(())
    }

    fn demote(&mut self, keyword: TokenRange) -> Checked<()> {
        let cx = &mut self.checker.cx;
        if cx.stage() != Stage::Fragment {
            bail!(cx, WRONG_STAGE, keyword, "only a fragment shader can `demote`");
        }
        self.checker.code.emit_void(Op::Demote, &[]);
        Ok(())
    }

    /// Goes on with the innermost loop. From a `switch`, that takes a `break` and a flag.
    pub(super) fn continue_loop(&mut self) {
        let code = &mut self.checker.code;
        let innermost = self.jump_targets.last_mut().expect("a `continue` stands in a loop");
        innermost.has_continue = true;
        if innermost.is_switch {
            let flag = *innermost.continue_flag.get_or_insert_with(|| code.new_flag());
            code.set_flag(flag, true);
            code.jump(Op::Break);
        } else {
            code.jump(Op::Continue);
        }
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, keyword: TokenRange) -> Checked<()> {
        self.checker.functions.current.has_return = true;
        let value = value.map(|value| self.checker.expressions().value(value)).transpose()?;
        let cx = &mut self.checker.cx;
        match (value, self.returns) {
            (None, Returns::Nothing) | (_, Returns::Unknown) => {}
            (None, Returns::Value(ty, _)) => bail!(cx, RETURN, keyword, "this function must return {}", cx.show(ty)),
            (Some(value), Returns::Nothing) => bail!(cx, RETURN, value.at, "a `void` function cannot return a value"),
            (Some(value), Returns::Value(ty, deref)) => self.store_result(value, ty, deref)?,
        }
        self.checker.code.jump(Op::Return);
        Ok(())
    }

    fn store_result(&mut self, value: Operand, ty: Type, deref: Value) -> Checked<()> {
        let cx = &mut self.checker.cx;
        if value.ty != ty && conversion::implicit(cx, value.ty, ty).is_some() {
            let what = format!("conversion of a returned {} to {}", cx.show(value.ty), cx.show(ty));
            cx.require(feature::RETURN_CONVERSIONS, value.at, what)?;
        }
        let mut expressions = self.checker.expressions();
        let value = expressions.coerce(value, ty)?;
        expressions.store(Place::temporary(deref), &value);
        Ok(())
    }
}
