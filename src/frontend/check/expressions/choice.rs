//! The operators that choose what to evaluate: `&&`, `||` and `?:`.
//!
//! Each starts an `if` before it knows what the arms hold, and takes it back if they turn out to need none.

use glsl_lang::ast;

use super::operand::{Operand, Place, Repr};
use super::{Expressions, conversion};
use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::check::builder::Mark;
use crate::frontend::check::{handles, type_rules, webgl, yuv};
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Alu, LocalId, Type, Value, ValueType};

/// A `?:` whose last operand has not been evaluated yet.
pub struct OpenChoice {
    condition: Checked<Operand>,
    yes: Checked<Operand>,
    /// Where an array or a structure goes, as no phi can hold one.
    result: Option<LocalId>,
    before_if: Mark,
    end_of_yes: Mark,
    edge_from_yes: Value,
    /// The count of effects before either arm.
    effects: u32,
    at: TokenRange,
}

impl Expressions<'_, '_> {
    /// Evaluates an operand that may be skipped.
    fn in_branch<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        self.functions.current.branches += 1;
        let result = evaluate(self);
        self.functions.current.branches -= 1;
        result
    }

    /// `&&` if `is_and`, else `||`.
    pub(super) fn short_circuit(
        &mut self,
        is_and: bool,
        left: Checked<Operand>,
        right: &ast::Expr,
        at: TokenRange,
    ) -> Checked<Operand> {
        let left = match left.and_then(|left| self.read_condition(left)) {
            Ok(left) => left,
            Err(reported) => return self.condition(right).and(Err(reported)),
        };
        let before_if = self.code.mark();
        let effects = self.evaluation.effects;
        let needs_right = if is_and { left.first() } else { self.code.alu(Alu::Not, &[left.first()]) };
        self.code.begin_if(needs_right);
        let before_right = self.code.mark();
        let right = self.in_branch(|this| this.condition(right))?;

        let constant = left.constant && right.constant;
        let operator = if is_and { Alu::And } else { Alu::Or };
        let value = if self.code.mark() == before_right || constant && self.evaluation.effects == effects {
            self.code.rewind(before_if);
            self.code.alu(operator, &[left.first(), right.first()])
        } else {
            let evaluated = self.code.begin_else();
            let skipped = self.code.end_if();
            let decided = self.code.bool(!is_and);
            match constant {
                true => self.code.alu(operator, &[left.first(), right.first()]),
                false => self.code.emit_phi(ValueType::BOOL, [(evaluated, right.first()), (skipped, decided)]),
            }
        };
        Ok(Operand { constant, ..Operand::computed(Type::BOOL, value, at) })
    }

    pub(super) fn begin_choice(&mut self, condition: &ast::Expr, yes: &ast::Expr, at: TokenRange) -> Box<OpenChoice> {
        let condition = self.condition(condition);
        let before_if = self.code.mark();
        let effects = self.evaluation.effects;
        // After an error any value will do, so that the arms are still checked.
        let test = condition.as_ref().map_or_else(|_| self.code.bool(false), Operand::first);
        self.code.begin_if(test);

        let yes = self.in_branch(|this| this.value(yes));
        let mut result = None;
        if let Ok(yes) = &yes
            && self.is_copied_aggregate(yes.ty)
        {
            let local = self.code.add_local("", yes.ty);
            self.store_in_local(local, yes);
            result = Some(local);
        }
        let end_of_yes = self.code.mark();
        let edge_from_yes = self.code.begin_else();
        Box::new(OpenChoice { condition, yes, result, before_if, end_of_yes, edge_from_yes, effects, at })
    }

    fn is_copied_aggregate(&self, ty: Type) -> bool {
        ty.numeric().is_none() && ty != Type::VOID && !handles::is_opaque(self.cx, ty)
    }

    fn store_in_local(&mut self, local: LocalId, value: &Operand) {
        let place = Place::temporary(self.code.deref_local(local));
        self.store(place, value);
    }

    pub(super) fn end_choice(&mut self, open: OpenChoice, no: Checked<Operand>) -> Checked<Operand> {
        let at = open.at;
        let no = self.read(no?)?;
        let condition = open.condition?;
        let yes = open.yes?;
        let ty = self.choice_type(yes.ty, no.ty, at)?;
        let precision = yes.precision.max(no.precision);

        let no = self.coerce(no, ty)?;
        if let Some(local) = open.result {
            self.store_in_local(local, &no);
        }
        let edge_from_no = self.code.end_if();
        // The conversion of the first arm belongs in that arm, but only now is its type known.
        let yes = match ty.numeric() {
            Some(shape) => self.code.insert_at(open.end_of_yes, |code| conversion::convert(code, yes, shape.scalar)),
            None => yes,
        };

        if condition.constant && yes.constant && no.constant {
            if self.evaluation.effects == open.effects {
                self.code.rewind(open.before_if);
            }
            let chosen = if self.code.is_true(condition.first()) { yes } else { no };
            return Ok(Operand { precision, at, ..chosen });
        }
        let repr = match (open.result, ty.numeric()) {
            (Some(local), _) => Repr::Place(Place::temporary(self.code.deref_local(local))),
            (None, Some(shape)) => Repr::Values(self.code.with_precision(precision, |code| {
                columns_from(shape.columns, |column| {
                    let sources = [(open.edge_from_yes, yes.columns()[column]), (edge_from_no, no.columns()[column])];
                    code.emit_phi(shape.column_value(), sources)
                })
            })),
            (None, None) => Repr::Void,
        };
        Ok(Operand { ty, repr, constant: false, precision, at })
    }

    fn choice_type(&mut self, yes: Type, no: Type, at: TokenRange) -> Checked<Type> {
        let cx = &mut *self.cx;
        let Some(ty) = conversion::common_type(cx, yes, no) else {
            bail!(cx, TYPE_MISMATCH, at, "the results of `?:` differ in type: {} and {}", cx.show(yes), cx.show(no));
        };
        yuv::check_is_no_standard(cx, ty, at)?;
        if handles::is_opaque(cx, ty) {
            bail!(cx, OPAQUE, at, "`?:` cannot choose between opaque values");
        }
        if cx.types.as_array(ty).is_some() {
            type_rules::check_whole_use(cx, ty, at, "arrays in `?:`")?;
        }
        webgl::check_operand(cx, ty, "?:", at)?;
        Ok(ty)
    }
}
