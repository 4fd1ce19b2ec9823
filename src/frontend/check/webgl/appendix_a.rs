//! Loops and indices. WebGL allows GLSL ES 1.00 only the forms that the language's Appendix A mandates.
//!
//! These checks come after the expressions' own, and read tokens: an expression is constant if it names no variable
//! but constants, and calls no function but built-in ones.

use glsl_lang::ast::{
    self, BinaryOpData, ConditionData, DeclarationData, ExprData, ForInitStatementData, IterationStatementData,
};

use super::{entity_at, has_rules_of_es_100};
use crate::Stage;
use crate::frontend::check::context::Context;
use crate::frontend::check::names::{Binding, Entity, Names, ReadOnly, Storage};
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, Symbol, TokenRange};
use crate::nir::{Contents, Mode, Type};

/// Whether some tokens call no function of the shader's own, and name only variables that pass a test.
fn uses_only(cx: &Context<'_>, names: &Names, tokens: TokenRange, is_allowed: fn(&Binding) -> bool) -> bool {
    (tokens.start..tokens.end).all(|index| match entity_at(cx, names, index) {
        Some(Entity::Variable(id)) => is_allowed(&names[id]),
        Some(Entity::Function) => false,
        _ => true,
    })
}

fn is_constant(binding: &Binding) -> bool {
    matches!(binding.storage, Storage::Constant(_))
}

fn is_constant_or_loop_index(binding: &Binding) -> bool {
    is_constant(binding) || binding.read_only == Some(ReadOnly::LoopIndex)
}

/// Checks an index that is not a constant expression, into an array, a matrix or a vector that is in this mode.
pub fn check_index(
    cx: &mut Context<'_>,
    names: &Names,
    mode: Option<Mode>,
    element: Type,
    index: TokenRange,
) -> Checked<()> {
    if !has_rules_of_es_100(cx) {
        return Ok(());
    }
    let is_vertex_uniform = mode == Some(Mode::Uniform) && cx.stage() == Stage::Vertex;
    let is_free = is_vertex_uniform && !cx.types.contains(element, Contents::OPAQUE);
    if !is_free && !uses_only(cx, names, index, is_constant_or_loop_index) {
        bail!(cx, WEBGL, index, "in WebGL 1 this index may use only constants and loop indices");
    }
    Ok(())
}

/// Checks a loop's header before its body can hide a name, and makes its index read-only for the body.
pub fn check_loop(cx: &mut Context<'_>, names: &mut Names, iteration: &ast::IterationStatement) -> Checked<()> {
    if !has_rules_of_es_100(cx) {
        return Ok(());
    }
    let keyword = at(iteration).first();
    let IterationStatementData::For(start, rest, _) = &iteration.content else {
        bail!(cx, WEBGL, keyword, "WebGL 1 has no loop but `for`");
    };
    let Some((name, first_value)) = only_variable(start) else {
        bail!(cx, WEBGL, keyword, "in WebGL 1 a loop must declare one index, with its first value");
    };
    // A declaration that failed has its own error.
    let Some(Entity::Variable(id)) = entity_at(cx, names, name.start) else { return Ok(()) };
    let index = cx.symbol(name);
    let checked = if !matches!(names[id].ty, Type::INT | Type::FLOAT) {
        Err(error!(cx, WEBGL, name, "in WebGL 1 a loop's index must be an `int` or a `float`"))
    } else if !uses_only(cx, names, first_value, is_constant) {
        Err(error!(cx, WEBGL, first_value, "in WebGL 1 a loop's index must start at a constant"))
    } else if !rest.condition.as_ref().is_some_and(|condition| compares_with_constant(cx, names, condition, index)) {
        let place = rest.condition.as_ref().map_or(keyword, at);
        Err(error!(cx, WEBGL, place, "in WebGL 1 a loop's condition must compare its index with a constant"))
    } else if !rest.post_expr.as_deref().is_some_and(|step| steps_by_constant(cx, names, step, index)) {
        let place = rest.post_expr.as_deref().map_or(keyword, at);
        Err(error!(
            cx,
            WEBGL, place, "in WebGL 1 a loop must step its index with `++`, `--`, or `+=` or `-=` a constant"
        ))
    } else {
        Ok(())
    };
    // Also after an error, so that what the body indexes with it gives no more.
    names[id].read_only = Some(ReadOnly::LoopIndex);
    checked
}

/// The name and the initialiser in `type name = initialiser;`.
fn only_variable(start: &ast::ForInitStatement) -> Option<(TokenRange, TokenRange)> {
    let ForInitStatementData::Declaration(declaration) = &start.content else { return None };
    let DeclarationData::InitDeclaratorList(list) = &declaration.content else { return None };
    let name = list.head.name.as_ref().filter(|_| list.tail.is_empty())?;
    Some((at(name), at(list.head.initializer.as_ref()?)))
}

fn compares_with_constant(cx: &Context<'_>, names: &Names, condition: &ast::Condition, index: Symbol) -> bool {
    use BinaryOpData::{Equal, Gt, Gte, Lt, Lte, NonEqual};
    let ConditionData::Expr(condition) = &condition.content else { return false };
    let ExprData::Binary(operator, tested, bound) = &condition.content else { return false };
    matches!(operator.content, Lt | Gt | Lte | Gte | Equal | NonEqual)
        && is_variable(cx, tested, index)
        && uses_only(cx, names, at(bound), is_constant)
}

/// The appendix lists only `i++` and `i--`, but the conformance suite also requires `++i` and `--i`.
fn steps_by_constant(cx: &Context<'_>, names: &Names, step: &ast::Expr, index: Symbol) -> bool {
    match &step.content {
        ExprData::PostInc(target) | ExprData::PostDec(target) => is_variable(cx, target, index),
        ExprData::Unary(sign, target) => {
            matches!(cx.token(at(sign)).kind, Kind::Increment | Kind::Decrement) && is_variable(cx, target, index)
        }
        ExprData::Assignment(target, sign, amount) => {
            matches!(cx.token(at(sign)).kind, Kind::PlusAssign | Kind::MinusAssign)
                && is_variable(cx, target, index)
                && uses_only(cx, names, at(amount), is_constant)
        }
        _ => false,
    }
}

fn is_variable(cx: &Context<'_>, expression: &ast::Expr, name: Symbol) -> bool {
    matches!(expression.content, ExprData::Variable(_)) && cx.symbol(at(expression)) == name
}
