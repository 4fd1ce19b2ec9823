//! Arrays that get their size late: from a second declaration, or from the number of vertices.

use super::{Globals, is_per_vertex};
use crate::Stage;
use crate::diagnostics::Span;
use crate::frontend::check::context::Context;
use crate::frontend::check::names::{BindingId, Names, Role, Storage};
use crate::frontend::check::type_rules;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Mode, Primitive, VarId};
use crate::target::Limit;

/// The arrays whose size the stage's layout gives.
#[derive(Default)]
pub struct VertexArrays {
    waiting: Vec<BindingId>,
    /// The number of vertices that was stated or implied first, and where.
    count: Option<(u32, Span)>,
}

impl Globals {
    /// Gives the outermost dimension of a variable or a block its length, if it has none.
    ///
    /// For a local, this changes only the binding. The end of its function gives the type to the IR.
    pub fn resize(
        &mut self,
        cx: &mut Context<'_>,
        names: &mut Names,
        id: BindingId,
        length: u32,
        at: TokenRange,
    ) -> Checked<()> {
        let binding = &mut names[id];
        let Some((element, None)) = cx.types.as_array(binding.ty) else { return Ok(()) };
        if let Some((index, used)) = binding.usage.max_index.filter(|&(index, _)| index >= length) {
            let reported =
                error!(cx, ARRAY_SIZE, at, "this gives the size {length} to an array that was indexed with {index}");
            cx.reporter.note(used, "indexed here");
            return Err(reported);
        }
        binding.ty = cx.types.array(element, Some(length));
        match (&binding.storage, binding.role) {
            (&Storage::Global(variable), _) => self.resize_variable(cx, variable, length),
            (_, Role::Block(block)) => {
                for member in self.interface.blocks[block].members.clone() {
                    let variable = self.interface.declarations[member].variable.expect("a member has a variable");
                    self.resize_variable(cx, variable, length);
                }
            }
            _ => {}
        }
        self.has_resized = true;
        type_rules::check_size(cx, binding.ty, at)
    }

    fn resize_variable(&mut self, cx: &mut Context<'_>, id: VarId, length: u32) {
        let ty = &mut self.variables[id].ty;
        if let Some((element, _)) = cx.types.as_array(*ty) {
            *ty = cx.types.array(element, Some(length));
        }
    }

    /// Checks an input or output that has an element for each vertex, and sizes it if that size is known.
    pub fn size_by_vertices(
        &mut self,
        cx: &mut Context<'_>,
        names: &mut Names,
        id: BindingId,
        (mode, patch): (Mode, bool),
        name: TokenRange,
    ) -> Checked<()> {
        let stage = cx.stage();
        if !is_per_vertex(stage, mode, patch) {
            return Ok(());
        }
        let Some((_, length)) = cx.types.as_array(names[id].ty) else {
            bail!(cx, VERTEX_ARRAY, name, "in a {stage} shader this must be an array, with an element for each vertex");
        };
        if mode == Mode::Input && stage != Stage::Geometry {
            let count = cx.target.limit(Limit::PatchVertices).max(1) as u32;
            if length.is_some_and(|length| length != count) {
                bail!(cx, VERTEX_ARRAY, name, "the size must be gl_MaxPatchVertices ({count})");
            }
            return self.resize(cx, names, id, count, name);
        }
        self.vertex_arrays.waiting.push(id);
        let stated = match stage {
            Stage::Geometry => self.layout.input.map(Primitive::vertices),
            _ => self.layout.vertices,
        };
        match (length, stated) {
            (Some(length), _) => self.check_vertex_count(cx, length, name),
            (None, Some(count)) => self.resize(cx, names, id, count, name),
            (None, None) => Ok(()),
        }
    }

    pub fn check_vertex_count(&mut self, cx: &mut Context<'_>, count: u32, at: TokenRange) -> Checked<()> {
        let (earlier, first) = *self.vertex_arrays.count.get_or_insert((count, cx.span(at)));
        if earlier == count {
            return Ok(());
        }
        let reported =
            error!(cx, VERTEX_ARRAY, at, "this means {count} vertices, but an earlier declaration means {earlier}");
        cx.reporter.note(first, "the earlier declaration");
        Err(reported)
    }

    /// Sizes the arrays that have waited for the stage's layout.
    pub fn set_vertex_count(
        &mut self,
        cx: &mut Context<'_>,
        names: &mut Names,
        count: u32,
        at: TokenRange,
    ) -> Checked<()> {
        self.check_vertex_count(cx, count, at)?;
        for id in std::mem::take(&mut self.vertex_arrays.waiting) {
            self.resize(cx, names, id, count, at)?;
        }
        Ok(())
    }
}
