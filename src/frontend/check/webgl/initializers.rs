//! The initialisers of globals. GLSL ES wants them constant, but WebGL lets 1.00 also read uniforms and other globals.

use super::{entity_at, has_rules_of_es_100};
use crate::diagnostics::codes;
use crate::frontend::builtins::{self, Family};
use crate::frontend::check::context::Context;
use crate::frontend::check::globals::Globals;
use crate::frontend::check::names::{Entity, Names};
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::Mode;

pub fn relaxes_global_initializers(cx: &Context<'_>) -> bool {
    has_rules_of_es_100(cx)
}

/// Checks an initialiser that has no other error, and is not a constant expression.
pub fn check_global_initializer(
    cx: &mut Context<'_>,
    names: &Names,
    globals: &Globals,
    initializer: TokenRange,
) -> Checked<()> {
    for index in initializer.start..initializer.end {
        if let Some(deed) = forbidden_at(cx, names, globals, index) {
            bail!(cx, NOT_CONSTANT, TokenRange::one(index), "in WebGL the initialiser of a global cannot {deed}");
        }
    }
    let message = "this is not a constant expression, which only WebGL allows here".into();
    cx.warn(codes::GLOBAL_INITIALIZER, initializer, message);
    Ok(())
}

/// What a token does that no global's initialiser may.
fn forbidden_at(cx: &Context<'_>, names: &Names, globals: &Globals, index: u32) -> Option<&'static str> {
    let token = TokenRange::one(index);
    let kind = cx.token(token).kind;
    if kind.is_assignment() || matches!(kind, Kind::Increment | Kind::Decrement) {
        return Some("write a variable");
    }
    match entity_at(cx, names, index) {
        Some(Entity::Function) => Some("call a function of the shader's own"),
        Some(Entity::Variable(id)) => {
            // A built-in constant has no declaration.
            let declaration = globals.declaration(&names[id])?;
            if declaration.name.starts_with("gl_") {
                return Some("read a built-in variable");
            }
            matches!(declaration.mode, Mode::Input | Mode::Output).then_some("read an attribute or a varying")
        }
        None if kind == Kind::Word && cx.kind_at(index + 1) == Some(Kind::LeftParen) => {
            matches!(builtins::family(cx.name(token))?, Family::Texture(_)).then_some("look up a texture")
        }
        _ => None,
    }
}
