//! Warns of instructions that need their neighbours, where those may have taken another way.

use super::Walk;
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::{Barrier, Dim, Op, Tex, TexOp, TexSources, Value};

/// Whether a texture instruction takes the derivatives of its coordinate.
fn takes_derivatives(tex: Tex) -> bool {
    let states_level = tex.sources.intersects(TexSources::LOD | TexSources::DDX);
    let has_levels = !matches!(tex.texture.dim, Dim::Rect | Dim::External);
    has_levels && (tex.op == TexOp::Sample && !states_level || tex.op == TexOp::QueryLod)
}

impl Walk<'_> {
    /// `has_divergent_operand` matters since the derivative of what is equal everywhere is 0 on any path.
    pub(super) fn check_divergence(&mut self, value: Value, has_divergent_operand: bool) {
        let stage = self.object.ir.stage;
        let differentiates = stage == Stage::Fragment && has_divergent_operand;
        let (code, what, help) = match self.frame.code.op(value) {
            Op::Barrier(Barrier::Control) if stage == Stage::Compute => (
                codes::DIVERGENT_BARRIER,
                "`barrier`",
                "let every invocation of the group reach it, and put only the work under the condition",
            ),
            Op::Derivative(..) if differentiates => {
                (codes::DIVERGENT_DERIVATIVE, "this derivative", "take it before the branch")
            }
            Op::Tex(tex) if differentiates && takes_derivatives(tex) => (
                codes::DIVERGENT_SAMPLE,
                "this sample's level of detail",
                "sample before the branch, or use `textureLod` or `textureGrad`",
            ),
            _ => return,
        };
        // A `discard` in a loop also returns, which is no branch of the author's.
        let with_discarded = self.terms.conditions.or(self.path, self.discarded);
        let conditions = &self.terms.conditions;
        let branch = conditions.divergent_test(with_discarded).and(conditions.divergent_test(self.path));
        let (code, test, place, help) = if let Some(test) = branch {
            (code, test, "where only some invocations run", help)
        } else if let Some(test) = conditions.divergent_test(self.discarded) {
            let place = "after a `discard` that only some fragments take";
            (codes::DERIVATIVE_AFTER_DISCARD, test, place, "move it before the `discard`")
        } else {
            return;
        };
        let span = self.span_of(self.site(value));
        if self.has_warned(code, span) || !self.terms.conditions.can_hold(self.path) {
            return;
        }
        let warning = self.warning(code, span, format!("{what} is undefined {place}")).with_help(help);
        let warning = self.with_note(warning, self.span_of(test), "this may differ among them");
        self.add(span, warning);
    }
}
