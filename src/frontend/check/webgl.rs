//! What WebGL forbids beyond GLSL ES. WebGL 1 enforces Appendix A of GLSL ES 1.00.

use glsl_lang::ast::{
    self, BinaryOpData, ConditionData, DeclarationData, ExprData, ForInitStatementData, IterationStatementData,
};

use super::context::Context;
use super::names::{BindingId, Entity, Names, ReadOnly, Storage};
use crate::Stage;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, Symbol, TokenRange};
use crate::nir::{Contents, Mode, Type, Types};

fn is_webgl_1(cx: &Context<'_>) -> bool {
    cx.target.is_webgl() && cx.version().number == 100
}

pub fn check_name(cx: &mut Context<'_>, name: TokenRange) -> Checked<()> {
    if !cx.target.is_webgl() {
        return Ok(());
    }
    let text = cx.name(name);
    if text.starts_with("webgl_") || text.starts_with("_webgl_") || text.contains("__") {
        bail!(cx, WEBGL, name, "WebGL reserves the name `{text}`");
    }
    let longest = if is_webgl_1(cx) { 256 } else { 1024 };
    if text.len() > longest {
        bail!(cx, WEBGL, name, "WebGL allows names of at most {longest} characters");
    }
    Ok(())
}

/// Checks the type of a structure's member.
pub fn check_member(cx: &mut Context<'_>, ty: Type, name: TokenRange) -> Checked<()> {
    if cx.target.is_webgl() && structure_depth(&cx.types, ty) >= 4 {
        bail!(cx, WEBGL, name, "WebGL nests structures at most 4 deep");
    }
    Ok(())
}

fn structure_depth(types: &Types, ty: Type) -> u32 {
    let Some(structure) = types.as_struct(types.innermost(ty)) else { return 0 };
    1 + structure.fields.iter().map(|field| structure_depth(types, field.ty)).fold(0, u32::max)
}

/// Checks an operand of `?:` or `,`.
pub fn check_operand(cx: &mut Context<'_>, ty: Type, operator: &str, at: TokenRange) -> Checked<()> {
    let is_webgl_2 = cx.target.is_webgl() && !is_webgl_1(cx);
    if is_webgl_2 && (ty == Type::VOID || cx.types.contains(ty, Contents::ARRAY)) {
        bail!(cx, WEBGL, at, "in WebGL 2 the operator `{operator}` cannot take {}", cx.show(ty));
    }
    Ok(())
}

/// The variable that each name in some tokens means.
fn variables_in(cx: &Context<'_>, names: &Names, tokens: TokenRange) -> impl Iterator<Item = BindingId> {
    let is_name = |index: &u32| cx.kind_at(*index) == Some(Kind::Word) && cx.kind_at(index - 1) != Some(Kind::Dot);
    (tokens.start..tokens.end).filter(is_name).filter_map(|index| {
        match names.scopes.get(cx.symbol(TokenRange::one(index))) {
            Some(Entity::Variable(binding)) => Some(binding),
            _ => None,
        }
    })
}

fn is_constant(names: &Names, id: BindingId) -> bool {
    matches!(names[id].storage, Storage::Constant(_))
}

/// Checks an index that is not a constant expression, into an array in this mode.
pub fn check_index(
    cx: &mut Context<'_>,
    names: &Names,
    mode: Option<Mode>,
    element: Type,
    index: TokenRange,
) -> Checked<()> {
    let is_free = mode == Some(Mode::Uniform) && cx.stage() == Stage::Vertex && element.as_sampler().is_none();
    let is_known = |id| is_constant(names, id) || names[id].read_only == Some(ReadOnly::LoopIndex);
    if is_webgl_1(cx) && !is_free && !variables_in(cx, names, index).all(is_known) {
        bail!(cx, WEBGL, index, "in WebGL 1 this index may use only constants and loop indices");
    }
    Ok(())
}

/// Makes the variable that a loop steps read-only for its body.
pub fn freeze_loop_index(cx: &Context<'_>, names: &mut Names, step: &ast::Expr) {
    let index = is_webgl_1(cx).then(|| variables_in(cx, names, at(step)).next());
    if let Some(index) = index.flatten() {
        names[index].read_only = Some(ReadOnly::LoopIndex);
    }
}

pub fn check_loop(cx: &mut Context<'_>, names: &Names, iteration: &ast::IterationStatement) -> Checked<()> {
    if is_webgl_1(cx) && !is_counted_loop(cx, names, iteration) {
        let keyword = at(iteration).first();
        bail!(cx, WEBGL, keyword, "in WebGL 1 a loop must be a `for` that steps its own index between constants");
    }
    Ok(())
}

/// Whether a loop has the form `for (type i = constant; i < constant; i += constant)`.
fn is_counted_loop(cx: &Context<'_>, names: &Names, iteration: &ast::IterationStatement) -> bool {
    use BinaryOpData::{Equal, Gt, Gte, Lt, Lte, NonEqual};
    let has_only_constants = |tokens| variables_in(cx, names, tokens).all(|id| is_constant(names, id));
    if let IterationStatementData::For(start, rest, _) = &iteration.content
        && let ForInitStatementData::Declaration(declaration) = &start.content
        && let DeclarationData::InitDeclaratorList(list) = &declaration.content
        && let (Some(name), Some(initializer), []) = (&list.head.name, &list.head.initializer, &list.tail[..])
        && let (Some(condition), Some(step)) = (&rest.condition, &rest.post_expr)
        && let ConditionData::Expr(condition) = &condition.content
        && let ExprData::Binary(operator, tested, bound) = &condition.content
    {
        let index = cx.symbol(at(name));
        let steps = match &step.content {
            ExprData::PostInc(target) | ExprData::PostDec(target) => is_variable(cx, target, index),
            ExprData::Unary(sign, target) => {
                matches!(cx.token(at(sign)).kind, Kind::Increment | Kind::Decrement) && is_variable(cx, target, index)
            }
            ExprData::Assignment(target, sign, amount) => {
                matches!(cx.token(at(sign)).kind, Kind::PlusAssign | Kind::MinusAssign)
                    && is_variable(cx, target, index)
                    && has_only_constants(at(amount))
            }
            _ => false,
        };
        let compares = matches!(operator.content, Lt | Gt | Lte | Gte | Equal | NonEqual);
        let is_bounded = has_only_constants(at(initializer)) && has_only_constants(at(bound));
        return steps && compares && is_variable(cx, tested, index) && is_bounded;
    }
    false
}

fn is_variable(cx: &Context<'_>, expression: &ast::Expr, name: Symbol) -> bool {
    matches!(expression.content, ExprData::Variable(_)) && cx.symbol(at(expression)) == name
}
