//! Warns of instructions that need their neighbours, where those may have taken another way.

use super::Walk;
use crate::Stage;
use crate::diagnostics::{Code, codes};
use crate::nir::{Barrier, Dim, Op, Tex, TexOp, TexSources, Value};

/// Whether a texture instruction takes the derivatives of its coordinate.
fn takes_derivatives(tex: Tex) -> bool {
    let states_level = tex.sources.intersects(TexSources::LOD | TexSources::DDX);
    let has_levels = !matches!(tex.texture.dim, Dim::Rect | Dim::External);
    has_levels && (tex.op == TexOp::Sample && !states_level || tex.op == TexOp::QueryLod)
}

/// What needs the neighbours.
#[derive(Clone, Copy)]
enum Need {
    Barrier,
    Derivative,
    Sample,
}

impl Need {
    fn code(self) -> Code {
        match self {
            Self::Barrier => codes::DIVERGENT_BARRIER,
            Self::Derivative => codes::DIVERGENT_DERIVATIVE,
            Self::Sample => codes::DIVERGENT_SAMPLE,
        }
    }

    fn subject(self) -> &'static str {
        match self {
            Self::Barrier => "`barrier`",
            Self::Derivative => "this derivative",
            Self::Sample => "this sample's level of detail",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Barrier => "let every invocation of the group reach it, and put only the work under the condition",
            Self::Derivative => "take it before the branch",
            Self::Sample => "sample before the branch, or use `textureLod` or `textureGrad`",
        }
    }
}

impl Walk<'_> {
    /// `has_divergent_operand` matters since the derivative of what is equal everywhere is 0 on any path.
    pub(super) fn check_divergence(&mut self, value: Value, has_divergent_operand: bool) {
        let stage = self.object.ir.stage;
        let differentiates = stage == Stage::Fragment && has_divergent_operand;
        let need = match self.frame.code.op(value) {
            Op::Barrier(Barrier::Control) if stage == Stage::Compute => Need::Barrier,
            Op::Derivative(..) if differentiates => Need::Derivative,
            Op::Tex(tex) if differentiates && takes_derivatives(tex) => Need::Sample,
            _ => return,
        };
        // A `discard` in a loop also returns, which is no branch of the author's.
        let with_discarded = self.terms.conditions.or(self.path, self.discarded);
        let conditions = &self.terms.conditions;
        let branch = conditions.divergent_test(with_discarded).and(conditions.divergent_test(self.path));
        let Some(test) = branch.or(conditions.divergent_test(self.discarded)) else { return };

        let code = if branch.is_some() { need.code() } else { codes::DERIVATIVE_AFTER_DISCARD };
        let span = self.span_of(self.site(value));
        if self.has_warned(code, span) || !self.terms.conditions.can_hold(self.path) {
            return;
        }
        let (place, help) = match branch {
            Some(_) => ("where only some invocations run", need.help()),
            None => ("after a `discard` that only some fragments take", "move it before the `discard`"),
        };
        let warning = self.warning(code, span, format!("{} is undefined {place}", need.subject())).with_help(help);
        let warning = self.with_note(warning, self.span_of(test), "this may differ among them");
        self.add(span, warning);
    }
}
