//! What WebGL forbids beyond GLSL ES. WebGL 1 enforces Appendix A of GLSL ES 1.00.

use glsl_lang::ast::{
    self, BinaryOpData, ConditionData, DeclarationData, ExprData, ForInitStatementData, IterationStatementData,
};

use super::scope::{Binding, Meaning, ReadOnly, Storage};
use super::{At, Checker, at};
use crate::Stage;
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, Symbol};
use crate::nir::{Contents, Mode, Type};

impl Checker<'_> {
    fn is_webgl_1(&self) -> bool {
        self.target.is_webgl() && self.language.version.number == 100
    }

    pub(super) fn check_webgl_name(&mut self, name: At) -> Checked<()> {
        if self.target.is_webgl() {
            let (text, longest) = (self.name(name), if self.is_webgl_1() { 256 } else { 1024 });
            let is_reserved = text.starts_with("webgl_") || text.starts_with("_webgl_") || text.contains("__");
            ensure!(!is_reserved, self, WEBGL, name, "WebGL reserves the name `{text}`");
            ensure!(text.len() <= longest, self, WEBGL, name, "WebGL allows names of at most {longest} characters");
        }
        Ok(())
    }

    pub(super) fn check_webgl_member(&mut self, ty: Type, name: At) -> Checked<()> {
        ensure!(
            !self.target.is_webgl() || self.structure_depth(ty) < 4,
            self,
            WEBGL,
            name,
            "WebGL nests structures at most 4 deep"
        );
        Ok(())
    }

    /// Checks an operand of `?:` or `,`.
    pub(super) fn check_webgl_choice(&mut self, ty: Type, operator: &str, at: At) -> Checked<()> {
        let is_webgl_2 = self.target.is_webgl() && !self.is_webgl_1();
        let forbidden = is_webgl_2 && (ty == Type::VOID || self.ir.types.contains(ty, Contents::ARRAY));
        ensure!(!forbidden, self, WEBGL, at, "in WebGL 2 the operator `{operator}` cannot take {}", self.show(ty));
        Ok(())
    }

    fn structure_depth(&self, ty: Type) -> u32 {
        let structure = self.ir.types.as_struct(self.ir.types.innermost(ty));
        structure.map_or(0, |it| 1 + it.fields.iter().map(|field| self.structure_depth(field.ty)).max().unwrap_or(0))
    }

    /// The variable that each name in a range of tokens means.
    fn variables_in(&self, range: At) -> impl Iterator<Item = usize> {
        let names = (range.start..range.end)
            .filter(|&at| self.kind_at(at) == Some(Kind::Word) && self.kind_at(at.wrapping_sub(1)) != Some(Kind::Dot));
        names.filter_map(|index| match self.scopes.get(self.symbol(At::token(index as usize))) {
            Some(Meaning::Variable(binding)) => Some(binding),
            _ => None,
        })
    }

    fn has_only_constants(&self, range: At, or_loop_indices: bool) -> bool {
        self.variables_in(range).map(|binding| &self.bindings[binding]).all(|Binding { storage, read_only, .. }| {
            matches!(storage, Storage::Constant(_)) || or_loop_indices && *read_only == Some(ReadOnly::LoopIndex)
        })
    }

    pub(super) fn check_webgl_index(&mut self, mode: Option<Mode>, element: Type, index: At) -> Checked<()> {
        let is_free =
            mode == Some(Mode::Uniform) && self.language.stage == Stage::Vertex && element.as_sampler().is_none();
        let allowed = !self.is_webgl_1() || is_free || self.has_only_constants(index, true);
        ensure!(allowed, self, WEBGL, index, "in WebGL 1 this index may use only constants and loop indices");
        Ok(())
    }

    /// Makes the variable that a loop steps read-only for its body.
    pub(super) fn freeze_webgl_loop_index(&mut self, step: Option<&ast::Expr>) {
        if let Some(index) = step.filter(|_| self.is_webgl_1()).and_then(|step| self.variables_in(at(step)).next()) {
            self.bindings[index].read_only = Some(ReadOnly::LoopIndex);
        }
    }

    pub(super) fn check_webgl_loop(&mut self, iteration: &ast::IterationStatement) -> Checked<()> {
        let keyword = At::token(at(iteration).start as usize);
        let allowed = !self.is_webgl_1() || self.is_counted_loop(iteration).unwrap_or(false);
        ensure!(
            allowed,
            self,
            WEBGL,
            keyword,
            "in WebGL 1 a loop must be a `for` that steps its own index between constants"
        );
        Ok(())
    }

    fn is_counted_loop(&self, iteration: &ast::IterationStatement) -> Option<bool> {
        let IterationStatementData::For(start, rest, _) = &iteration.content else { return None };
        let ForInitStatementData::Declaration(declaration) = &start.content else { return None };
        let DeclarationData::InitDeclaratorList(list) = &declaration.content else { return None };
        let ConditionData::Expr(ast::Expr { content: ExprData::Binary(operator, tested, bound), .. }) =
            &rest.condition.as_ref()?.content
        else {
            return None;
        };
        let index: Symbol = self.symbol(at(list.head.name.as_ref()?));
        let is_index = |expression: &ast::Expr| {
            matches!(expression.content, ExprData::Variable(_)) && self.symbol(at(expression)) == index
        };
        let steps = match &rest.post_expr.as_ref()?.content {
            ExprData::PostInc(target) | ExprData::PostDec(target) => is_index(target),
            ExprData::Unary(sign, target) => {
                matches!(self.token(at(sign)).kind, Kind::Increment | Kind::Decrement) && is_index(target)
            }
            ExprData::Assignment(target, sign, amount) => {
                matches!(self.token(at(sign)).kind, Kind::PlusAssign | Kind::MinusAssign)
                    && is_index(target)
                    && self.has_only_constants(at(amount), false)
            }
            _ => false,
        };
        use BinaryOpData::*;
        let compares = matches!(operator.content, Lt | Gt | Lte | Gte | Equal | NonEqual) && is_index(tested);
        let is_bounded = self.has_only_constants(at(list.head.initializer.as_ref()?), false)
            && self.has_only_constants(at(bound), false);
        Some(list.tail.is_empty() && steps && compares && is_bounded)
    }
}
