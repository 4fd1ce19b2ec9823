//! `switch`, lowered to a loop that runs once, so that `break` needs nothing new.
//!
//! Each run of statements is an `if`. It is entered when one of its labels matches, or when the run before it was
//! entered and did not end in a jump:
//!
//! ```text
//! switch (n) {                  loop
//! case 1: a;                      if n == 1            a
//! case 2: b; break;               if n == 1 || n == 2  b; break
//! default: c;                     if n != 3            c
//! case 3: d;                      if n != 3 || n == 3  d
//! }                               break
//! ```

use glsl_lang::ast::{self, CaseLabelData, StatementData};
use rustc_hash::FxHashMap;

use super::Statements;
use crate::frontend::check::builder::{Flag, Mark};
use crate::frontend::check::expressions::{Operand, conversion};
use crate::frontend::parse::at;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::TokenRange;
use crate::nir::{Alu, Op, Type, Value};

struct Labels {
    selector: Checked<Operand>,
    cases: FxHashMap<Value, TokenRange>,
    default: Option<DefaultLabel>,
}

struct DefaultLabel {
    at: TokenRange,
    /// Whether no later case matches. It is set before the loop, once they are all known.
    is_taken: Flag,
    later_cases: Vec<Value>,
}

fn label_of(statement: &ast::Statement) -> Option<&ast::CaseLabel> {
    match &statement.content {
        StatementData::CaseLabel(label) => Some(label),
        _ => None,
    }
}

impl Statements<'_, '_> {
    /// After an error in the selector or the labels, the statements are still checked.
    pub(super) fn switch(&mut self, switch: &ast::SwitchStatement) {
        let selector = self.selector(&switch.head);
        let cx = &mut self.checker.cx;
        if let Some(first) = switch.body.first().filter(|first| label_of(first).is_none()) {
            error!(cx, SWITCH, at(first), "a `switch` must start with a label");
        } else if let Some(last) = switch.body.last().and_then(label_of) {
            error!(cx, SWITCH, at(last), "the last label of a `switch` needs a statement");
        }

        let was_reachable = self.is_reachable;
        let before_loop = self.checker.code.mark();
        let mut labels = Labels { selector, cases: FxHashMap::default(), default: None };
        self.begin_jump_target(true);
        self.scoped(at(switch), |this| this.runs(&switch.body, &mut labels));
        self.checker.code.jump(Op::Break);
        self.checker.code.begin_step();
        let target = self.end_jump_target();
        self.is_reachable = was_reachable && (self.is_reachable || labels.default.is_none() || target.has_break);

        if let (Ok(selector), Some(default)) = (&labels.selector, &labels.default) {
            self.decide_default(before_loop, selector.first(), default);
        }
        if let Some(flag) = target.continue_flag {
            self.pass_continue_on(before_loop, flag);
        }
    }

    fn selector(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let selector = self.checker.expressions().value(expression)?;
        let cx = &mut self.checker.cx;
        if !matches!(selector.ty, Type::INT | Type::UINT) {
            bail!(cx, SWITCH, selector.at, "a `switch` needs an `int` or `uint`, not {}", cx.show(selector.ty));
        }
        Ok(selector)
    }

    fn decide_default(&mut self, before_loop: Mark, selector: Value, default: &DefaultLabel) {
        self.checker.code.insert_at(before_loop, |code| {
            let mut any_matches = code.bool(false);
            for &case in &default.later_cases {
                let matches = code.alu(Alu::IEq, &[selector, case]);
                any_matches = code.alu(Alu::Or, &[any_matches, matches]);
            }
            let none_matches = code.alu(Alu::Not, &[any_matches]);
            code.write_flag(default.is_taken, none_matches);
        });
    }

    fn pass_continue_on(&mut self, before_loop: Mark, flag: Flag) {
        let code = &mut self.checker.code;
        code.insert_at(before_loop, |code| code.set_flag(flag, false));
        let continues = code.read_flag(flag);
        code.begin_if(continues);
        self.continue_loop();
        self.checker.code.begin_else();
        self.checker.code.end_if();
    }

    fn runs(&mut self, body: &[ast::Statement], labels: &mut Labels) {
        // Whether the next run is entered. `None` means that it is not.
        let mut is_entered = None;
        for run in body.chunk_by(|a, b| label_of(a).is_none() && label_of(b).is_none()) {
            if let Some(label) = label_of(&run[0]) {
                if let Ok(matches) = self.label(label, labels) {
                    let code = &mut self.checker.code;
                    is_entered = Some(is_entered.map_or(matches, |earlier| code.alu(Alu::Or, &[earlier, matches])));
                }
                continue;
            }
            let condition = is_entered.unwrap_or_else(|| self.checker.code.bool(false));
            self.checker.code.begin_if(condition);
            self.is_reachable = true;
            self.list(run);
            let code = &mut self.checker.code;
            if code.ends_in_jump() {
                is_entered = None;
            }
            code.begin_else();
            code.end_if();
        }
    }

    /// Whether the selector matches a label.
    fn label(&mut self, label: &ast::CaseLabel, labels: &mut Labels) -> Checked<Value> {
        let here = at(label);
        self.checker.cx.reporter.move_to(here.start as usize);
        let CaseLabelData::Case(expression) = &label.content else {
            if let Some(earlier) = &labels.default {
                return Err(self.repeated_label(here, earlier.at));
            }
            let is_taken = self.checker.code.new_flag();
            labels.default = Some(DefaultLabel { at: here, is_taken, later_cases: Vec::new() });
            return Ok(self.checker.code.read_flag(is_taken));
        };

        let case = self.checker.expressions().value(expression)?;
        let cx = &mut self.checker.cx;
        if !case.constant {
            bail!(cx, NOT_CONSTANT, case.at, "a case label must be a constant expression");
        }
        let selector = labels.selector.as_ref().map_err(|&reported| reported)?;
        if !matches!(case.ty, Type::INT | Type::UINT) || conversion::common_type(cx, case.ty, selector.ty).is_none() {
            bail!(cx, TYPE_MISMATCH, case.at, "expected {}, found {}", cx.show(selector.ty), cx.show(case.ty));
        }
        if let Some(earlier) = labels.cases.insert(case.first(), here) {
            return Err(self.repeated_label(here, earlier));
        }
        if let Some(default) = &mut labels.default {
            default.later_cases.push(case.first());
        }
        self.checker.code.move_to(selector.at);
        Ok(self.checker.code.alu(Alu::IEq, &[selector.first(), case.first()]))
    }

    fn repeated_label(&mut self, label: TokenRange, earlier: TokenRange) -> Reported {
        let cx = &mut self.checker.cx;
        let reported = error!(cx, SWITCH, label, "the `switch` has this label twice");
        cx.reporter.note(cx.span(earlier), "first here");
        reported
    }
}
