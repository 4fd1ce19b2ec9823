//! Gives each implicitly sized array its size, and each block its final type.

use super::limit_of;
use super::stage::DeclaredStage;
use super::symbols::{BlockId, GlobalId, LargestIndex, Scope, Symbols};
use crate::diagnostics::codes;
use crate::linker::ids::ids;
use crate::linker::reporter::{Reporter, SourceSpan};
use crate::nir::{Mode, Type, Types};
use crate::target::Limit;
use crate::{Stage, Target};

pub(super) fn size_arrays(symbols: &mut Symbols, stages: &[DeclaredStage], target: &Target, reporter: &Reporter) {
    let mut sizer = Sizer { symbols, stages, target, reporter };
    for id in ids(&sizer.symbols.globals) {
        sizer.size_global(id);
    }
    for id in ids(&sizer.symbols.blocks) {
        sizer.size_block(id);
    }
    sizer.check_sizes();
}

/// An array whose outermost dimension may need a size.
struct Array<'a> {
    name: &'a str,
    ty: Type,
    span: SourceSpan<'a>,
    largest_index: Option<LargestIndex<'a>>,
    /// If that dimension selects a vertex, how many the stage's layout says there are.
    vertices: Option<u32>,
}

struct Sizer<'a, 'b> {
    symbols: &'b mut Symbols<'a>,
    stages: &'b [DeclaredStage<'b>],
    target: &'b Target,
    reporter: &'b Reporter,
}

impl Sizer<'_, '_> {
    fn size_global(&mut self, id: GlobalId) {
        let global = &self.symbols.globals[id];
        let block = self.symbols.block_of(global);
        let ends_buffer = global.mode == Mode::Ssbo && block.is_some_and(|block| block.members.last() == Some(&id));
        if ends_buffer || global.broken || self.symbols.types.as_array(global.ty).is_none() {
            return;
        }
        let largest_index = global.uses.largest_index;
        let is_sized_by_indices = largest_index.is_some() && !global.uses.has_dynamic_index;
        if global.mode == Mode::Ssbo && self.symbols.is_unsized(global.ty) && !is_sized_by_indices {
            let message = format!("`{}` has no size, and only a storage block's last member may lack one", global.name);
            self.reporter.error(global.span, codes::ARRAY_SIZE_MISMATCH, message);
        }
        let selects_vertex = global.per_vertex && block.is_none();
        let vertices = if selects_vertex { self.vertex_count(global.scope, global.mode) } else { None };
        let array = Array { name: global.name, ty: global.ty, span: global.span, largest_index, vertices };
        self.symbols.globals[id].ty = self.sized(&array);
    }

    fn size_block(&mut self, id: BlockId) {
        let block = &self.symbols.blocks[id];
        let array = Array {
            name: block.instance.unwrap_or(block.name),
            ty: block.ty,
            span: block.span,
            largest_index: block.uses.largest_index,
            vertices: if block.per_vertex { self.vertex_count(block.scope, block.mode) } else { None },
        };
        let ty = self.sized(&array);
        self.symbols.blocks[id].ty = self.with_merged_members(id, ty);
    }

    fn sized(&mut self, &Array { name, ty, span, largest_index, vertices }: &Array) -> Type {
        let Some((element, stated)) = self.symbols.types.as_array(ty) else { return ty };
        if let (Some(stated), Some(vertices)) = (stated, vertices)
            && stated != vertices
        {
            let message =
                format!("`{name}` has {stated} elements, but the stage's layout gives it {vertices} vertices");
            self.reporter.error(span, codes::ARRAY_SIZE_MISMATCH, message);
            return ty;
        }
        let implied = largest_index.map_or(1, |largest| largest.index.saturating_add(1));
        let length = stated.or(vertices).unwrap_or(implied);
        if let Some(LargestIndex { index, span: access }) = largest_index
            && index >= length
        {
            let message = format!("`{name}` is indexed with {index}, but the program gives it {length} elements");
            let error = access.error(codes::ARRAY_SIZE_MISMATCH, message);
            self.reporter.add(error.with_related(span.locate(), "declared here"));
        }
        self.symbols.types.array(element, Some(length))
    }

    /// The size of the dimension that selects a vertex.
    fn vertex_count(&self, scope: Scope, mode: Mode) -> Option<u32> {
        let owner = self.stages.iter().find(|declared| scope == Scope::Stage(declared.stage))?;
        match (owner.stage, mode) {
            (Stage::Geometry, _) => owner.layout.input.map(|primitive| primitive.vertices()),
            (_, Mode::Output) => owner.layout.vertices,
            _ => Some(limit_of(self.target, Limit::PatchVertices)),
        }
    }

    /// `ty`, a block or an array of blocks, with the sizes and qualifiers that its members now have.
    fn with_merged_members(&mut self, block: BlockId, ty: Type) -> Type {
        let symbols = &mut *self.symbols;
        let Some(mut structure) = symbols.types.as_struct(symbols.types.innermost(ty)).cloned() else { return ty };
        for (field, member) in structure.fields.iter_mut().zip(symbols.members(&symbols.blocks[block])) {
            field.ty = member.ty;
            field.qualifiers.access = member.qualifiers.access;
        }
        let mut merged = symbols.types.structure(structure);
        for length in symbols.dimensions(ty).into_iter().rev() {
            merged = symbols.types.array(merged, length);
        }
        merged
    }

    /// The front end has checked only the sizes that were stated.
    fn check_sizes(&self) {
        let types = &self.symbols.types;
        let limit = Types::MAX_COMPONENTS;
        for global in self.symbols.globals.values() {
            if matches!(global.mode, Mode::Ubo | Mode::Ssbo) {
                continue;
            }
            let copies = self.symbols.block_of(global).map_or(1, |block| types.elements(block.ty));
            if types.components(global.ty).saturating_mul(copies) > limit {
                let message = format!("`{}` has more than the limit of {limit} scalars", global.name);
                self.reporter.error(global.span, codes::TOO_COMPLEX, message);
            }
        }
    }
}
