//! The program's globals and blocks, each merged from all of its declarations. All their types are in one table.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::{SmolStr, format_smolstr};

use crate::Stage;
use crate::linker::ids::entries;
use crate::linker::reporter::SourceSpan;
use crate::linker::{Stages, leaves};
use crate::nir::interface::{Initializer, Object, Usage};
use crate::nir::layout::Rules;
use crate::nir::side_table::impl_id;
use crate::nir::{Builtin, Contents, Mode, Qualifiers, SideTable, Type, Types, Variable};

/// Ids count up in order of declaration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BlockId(u32);

impl_id!(GlobalId, BlockId);

/// Uniforms and buffers belong to the whole program. All else, and a subroutine uniform, belongs to one stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Program,
    Stage(Stage),
}

/// The largest constant index into an array's outermost dimension.
#[derive(Clone, Copy)]
pub struct LargestIndex<'a> {
    pub index: u32,
    pub span: SourceSpan<'a>,
}

/// The first static uses in any object.
#[derive(Clone, Copy, Default)]
pub struct Uses<'a> {
    pub read: Option<SourceSpan<'a>>,
    pub written: Option<SourceSpan<'a>>,
    pub largest_index: Option<LargestIndex<'a>>,
    /// Whether an index into the outermost dimension is not a constant expression.
    pub has_dynamic_index: bool,
    pub stages: Stages,
}

impl<'a> Uses<'a> {
    pub(super) fn add(&mut self, object: &'a Object, usage: &Usage) {
        let in_object = |span| SourceSpan::new(object, span);
        self.read = self.read.or(usage.read.map(in_object));
        self.written = self.written.or(usage.written.map(in_object));
        if let Some((index, span)) = usage.max_index
            && self.largest_index.is_none_or(|largest| index > largest.index)
        {
            self.largest_index = Some(LargestIndex { index, span: in_object(span) });
        }
        self.has_dynamic_index |= usage.dynamic_index.is_some();
        if usage.first().is_some() {
            self.stages |= object.ir.stage.into();
        }
    }

    pub fn first(&self) -> Option<SourceSpan<'a>> {
        self.read.or(self.written)
    }

    pub fn any(&self) -> bool {
        self.first().is_some()
    }
}

/// What identifies an input or output that the source gives a location.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StatedLocation {
    pub location: u32,
    pub component: u32,
}

/// A global variable, a constant or a block's member.
pub struct Global<'a> {
    pub name: &'a SmolStr,
    pub scope: Scope,
    pub mode: Mode,
    /// The declared type; a member's lacks its block's dimensions.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub builtin: Option<Builtin>,
    /// Whether the source has a declaration of it. Only a built-in can lack one.
    pub explicit: bool,
    pub span: SourceSpan<'a>,
    pub block: Option<BlockId>,
    pub initializer: &'a Initializer,
    pub uses: Uses<'a>,
    pub declared_in: Stages,
    /// Whether its variable's outermost dimension selects a vertex.
    pub per_vertex: bool,
    /// The location that a member of an input or output block has from its block, or from the member before it.
    pub(super) inherited_location: Option<u32>,
    /// Whether its declarations disagree, so that further rules would only add noise.
    pub broken: bool,
}

impl Global<'_> {
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with("gl_")
    }

    pub fn initial_scalars(&self) -> Option<&Arc<[u64]>> {
        match self.initializer {
            Initializer::Constant(scalars) => Some(scalars),
            _ => None,
        }
    }

    /// The location that the source gives it, in so many words or through its block.
    pub fn location(&self) -> Option<u32> {
        self.qualifiers.location.or(self.inherited_location)
    }

    pub fn stated_location(&self) -> Option<StatedLocation> {
        Some(StatedLocation { location: self.location()?, component: self.component() })
    }

    // GLSL specifies 0 for each of these where the source states nothing.

    pub fn component(&self) -> u32 {
        self.qualifiers.component.unwrap_or(0)
    }

    pub fn dual_source_index(&self) -> u32 {
        self.qualifiers.index.unwrap_or(0)
    }

    pub fn counter_binding(&self) -> u32 {
        self.qualifiers.binding.unwrap_or(0)
    }

    pub fn counter_offset(&self) -> u32 {
        self.qualifiers.offset.unwrap_or(0)
    }

    pub fn feedback_buffer(&self) -> u32 {
        self.qualifiers.xfb_buffer.unwrap_or(0)
    }
}

/// An interface block.
pub struct Block<'a> {
    pub name: &'a SmolStr,
    pub instance: Option<&'a SmolStr>,
    pub scope: Scope,
    pub mode: Mode,
    /// The structure of its members, inside the instance's dimensions.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub explicit: bool,
    pub span: SourceSpan<'a>,
    pub members: Vec<GlobalId>,
    /// How a uniform or storage block is laid out.
    pub rules: Rules,
    pub uses: Uses<'a>,
    pub per_vertex: bool,
    pub broken: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Name<'a> {
    pub scope: Scope,
    /// Where the mode tells two of one name apart: for a block, and for a built-in, which can be input and output.
    pub mode: Option<Mode>,
    pub text: &'a str,
}

/// The locations or bytes that a uniform takes.
pub struct UniformRange {
    pub uniform: GlobalId,
    pub range: Range<u32>,
}

#[derive(Default)]
pub struct Symbols<'a> {
    pub types: Types,
    pub globals: SideTable<GlobalId, Global<'a>>,
    pub blocks: SideTable<BlockId, Block<'a>>,
    /// The globals that a bare name reaches.
    pub(super) global_names: FxHashMap<Name<'a>, GlobalId>,
    pub(super) block_names: FxHashMap<Name<'a>, BlockId>,
}

impl<'a> Symbols<'a> {
    /// Hands each input or output block's location down to its members.
    pub(super) fn inherit_block_locations(&mut self) {
        for block in self.blocks.values().iter().filter(|block| block.scope != Scope::Program) {
            let mut next = block.qualifiers.location;
            for &id in &block.members {
                self.globals[id].inherited_location = next;
                let member = &self.globals[id];
                next = member.location().map(|first| first.saturating_add(self.slots(member)));
            }
        }
    }

    /// The global of this name that the source itself declares, outside any block with an instance name.
    pub fn named(&self, scope: Scope, text: &str) -> Option<GlobalId> {
        self.global_names.get(&Name { scope, mode: None, text }).copied()
    }

    pub fn block_named(&self, scope: Scope, mode: Mode, text: &str) -> Option<&Block<'a>> {
        let id = *self.block_names.get(&Name { scope, mode: Some(mode), text })?;
        Some(&self.blocks[id])
    }

    /// The globals of one scope and mode, in order of declaration.
    pub fn of(&self, scope: Scope, mode: Mode) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        entries(&self.globals).filter(move |(_, global)| global.mode == mode && global.scope == scope)
    }

    pub fn of_stage(&self, stage: Stage, mode: Mode) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.of(Scope::Stage(stage), mode)
    }

    /// A stage's inputs or outputs that are not built in.
    pub fn generic(&self, stage: Stage, mode: Mode) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.of_stage(stage, mode).filter(|(_, global)| !global.is_built_in())
    }

    /// The uniforms of the default block, opaque ones too.
    pub fn uniforms(&self) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.of(Scope::Program, Mode::Uniform)
    }

    pub fn counters(&self) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.uniforms().filter(|(_, uniform)| self.types.contains(uniform.ty, Contents::ATOMIC))
    }

    pub fn blocks_of(&self, scope: Scope, mode: Mode) -> impl Iterator<Item = &Block<'a>> {
        self.blocks.values().iter().filter(move |block| block.mode == mode && block.scope == scope)
    }

    pub fn builtin(&self, stage: Stage, mode: Mode, builtin: Builtin) -> Option<&Global<'a>> {
        self.of_stage(stage, mode).map(|(_, global)| global).find(|global| global.builtin == Some(builtin))
    }

    pub fn block_of(&self, member: &Global) -> Option<&Block<'a>> {
        member.block.map(|id| &self.blocks[id])
    }

    pub fn members(&self, block: &Block) -> impl Iterator<Item = &Global<'a>> {
        block.members.iter().map(|&id| &self.globals[id])
    }

    pub fn member_names(&self, block: &Block) -> Vec<&'a SmolStr> {
        self.members(block).map(|member| member.name).collect()
    }

    /// The global of a uniform in the IR, or the first member of a uniform or storage block.
    pub fn global_of(&self, stage: Stage, variable: &Variable) -> Option<GlobalId> {
        match variable.mode {
            Mode::Uniform => {
                // A uniform that moved here from another stage may share its name with something else of this one.
                let own = self.named(Scope::Stage(stage), &variable.name);
                let subroutine = own.filter(|&id| self.globals[id].mode == Mode::Uniform);
                subroutine.or_else(|| self.named(Scope::Program, &variable.name))
            }
            Mode::Ubo | Mode::Ssbo => {
                self.block_named(Scope::Program, variable.mode, &variable.name)?.members.first().copied()
            }
            _ => None,
        }
    }

    /// The lengths of a type's array dimensions, outermost first.
    pub fn dimensions(&self, ty: Type) -> SmallVec<[Option<u32>; 2]> {
        let arrays = std::iter::successors(self.types.as_array(ty), |&(element, _)| self.types.as_array(element));
        arrays.map(|(_, length)| length).collect()
    }

    pub fn is_unsized(&self, ty: Type) -> bool {
        matches!(self.types.as_array(ty), Some((_, None)))
    }

    pub fn without_vertex(&self, ty: Type, per_vertex: bool) -> Type {
        match self.types.as_array(ty) {
            Some((element, _)) if per_vertex => element,
            _ => ty,
        }
    }

    /// The type of an input or output at one vertex, in one instance of its block.
    pub fn vertex_type(&self, global: &Global) -> Type {
        self.without_vertex(global.ty, global.per_vertex && global.block.is_none())
    }

    /// How many instances of an input's or output's block each vertex has.
    pub fn instances(&self, global: &Global) -> u32 {
        self.block_of(global).map_or(1, |block| self.types.elements(self.without_vertex(block.ty, block.per_vertex)))
    }

    /// The slots that a varying takes at one vertex.
    pub fn slots(&self, global: &Global) -> u32 {
        self.types.slots(self.vertex_type(global)).saturating_mul(self.instances(global))
    }

    /// The locations that a uniform takes: one for each element of each leaf.
    pub fn uniform_locations(&self, uniform: &Global) -> u32 {
        leaves::count_elements(&self.types, uniform.ty, |ty| ty != Type::ATOMIC_UINT)
    }

    /// The locations that the source gives to the uniforms of a scope, active or not, in order.
    pub fn stated_uniform_locations(&self, scope: Scope) -> Vec<UniformRange> {
        let mut stated = Vec::new();
        for (id, uniform) in self.of(scope, Mode::Uniform).filter(|(_, uniform)| !uniform.broken) {
            if let Some(first) = uniform.location() {
                let end = first.saturating_add(self.uniform_locations(uniform));
                stated.push(UniformRange { uniform: id, range: first..end });
            }
        }
        stated.sort_by_key(|stated| stated.range.start);
        stated
    }

    /// The bytes that an atomic counter takes in its buffer.
    pub fn counter_bytes(&self, counter: &Global) -> Range<u32> {
        let start = counter.counter_offset();
        start..start.saturating_add(self.types.elements(counter.ty).saturating_mul(4))
    }

    /// The name that OpenGL knows it by: `Block.member` if its block has an instance name.
    pub fn full_name(&self, global: &Global) -> SmolStr {
        match self.block_of(global) {
            Some(block) if block.instance.is_some() && !global.is_built_in() => {
                format_smolstr!("{}.{}", block.name, global.name)
            }
            _ => global.name.clone(),
        }
    }
}

/// What messages call a global of this mode.
pub fn noun(mode: Mode) -> &'static str {
    match mode {
        Mode::Constant => "constant",
        Mode::Input | Mode::SystemValue => "input",
        Mode::Output => "output",
        Mode::Uniform | Mode::Ubo => "uniform",
        Mode::Ssbo => "buffer",
        Mode::Shared => "shared variable",
        Mode::Local | Mode::Global => "global",
    }
}
