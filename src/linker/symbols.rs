//! The program's globals and blocks, each merged from all of its declarations.
//!
//! Uniforms and buffers belong to the whole program; everything else belongs to one stage. All types are in one table.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Stages;
use super::report::Place;
use crate::Stage;
use crate::nir::interface::{Initializer, Object, Usage};
use crate::nir::layout::Rules;
use crate::nir::{Builtin, Mode, Placement, Qualifiers, Type, Types};

/// An index into [`Symbols::globals`].
pub(super) type GlobalId = usize;
/// An index into [`Symbols::blocks`].
pub(super) type BlockId = usize;
/// The stage that a name belongs to; `None` for the whole program.
pub(super) type Scope = Option<Stage>;

/// The first static uses in any object.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses<'a> {
    pub read: Option<Place<'a>>,
    pub written: Option<Place<'a>>,
    pub max_index: Option<(u32, Place<'a>)>,
    pub stages: Stages,
}

impl<'a> Uses<'a> {
    pub fn add(&mut self, object: &'a Object, usage: &Usage) {
        let place = |span| Place::new(object, span);
        self.read = self.read.or(usage.read.map(place));
        self.written = self.written.or(usage.written.map(place));
        if let Some((index, span)) = usage.max_index
            && self.max_index.is_none_or(|(largest, _)| index > largest)
        {
            self.max_index = Some((index, place(span)));
        }
        if usage.first().is_some() {
            self.stages |= object.ir.stage.into();
        }
    }

    pub fn first(&self) -> Option<Place<'a>> {
        self.read.or(self.written)
    }
}

/// A global variable, a constant or a block's member.
pub(super) struct Global<'a> {
    pub name: &'a SmolStr,
    pub scope: Scope,
    pub mode: Mode,
    /// The declared type; a member's lacks its block's dimensions.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub builtin: Option<Builtin>,
    pub explicit: bool,
    pub place: Place<'a>,
    pub block: Option<BlockId>,
    pub initializer: &'a Initializer,
    pub uses: Uses<'a>,
    pub declared_in: Stages,
    /// Whether its variable's outermost dimension selects a vertex.
    pub per_vertex: bool,
    /// The location of an input or output, stated or inherited from its block.
    pub location: Option<u32>,
    /// The provisional place of a varying.
    pub placement: Placement,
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
}

/// An interface block.
pub(super) struct Block<'a> {
    pub name: &'a SmolStr,
    pub instance: Option<&'a SmolStr>,
    pub scope: Scope,
    pub mode: Mode,
    /// The structure of its members, inside the instance's dimensions.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub explicit: bool,
    pub place: Place<'a>,
    pub members: Vec<GlobalId>,
    /// How a uniform or storage block is laid out.
    pub rules: Rules,
    pub uses: Uses<'a>,
    pub per_vertex: bool,
    pub broken: bool,
}

/// One object, and what its declarations were merged into.
pub(super) struct Part<'a> {
    pub object: &'a Object,
    /// The global of each of its declarations.
    pub globals: Vec<GlobalId>,
    imported: FxHashMap<Type, Type>,
}

impl<'a> Part<'a> {
    pub fn new(object: &'a Object) -> Self {
        Self { object, globals: Vec::new(), imported: FxHashMap::default() }
    }

    /// The program's id for one of the object's types.
    pub fn import(&mut self, types: &mut Types, ty: Type) -> Type {
        if ty.numeric().is_some() {
            return ty;
        }
        *self.imported.entry(ty).or_insert_with(|| types.import(&self.object.ir.types, ty))
    }
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    pub types: Types,
    pub globals: Vec<Global<'a>>,
    pub blocks: Vec<Block<'a>>,
    /// The globals that a bare name reaches. A built-in can be both an input and an output, so its mode is in the key.
    pub global_names: FxHashMap<(Scope, Option<Mode>, &'a str), GlobalId>,
    pub block_names: FxHashMap<(Scope, Mode, &'a str), BlockId>,
}

impl<'a> Symbols<'a> {
    /// The global of this name that the source itself declares, outside any block with an instance name.
    pub fn named(&self, scope: Scope, name: &str) -> Option<GlobalId> {
        self.global_names.get(&(scope, None, name)).copied()
    }

    pub fn block_named(&self, scope: Scope, mode: Mode, name: &str) -> Option<BlockId> {
        self.block_names.get(&(scope, mode, name)).copied()
    }

    /// The globals of one scope and mode, in order of declaration.
    pub fn of(&self, scope: Scope, mode: Mode) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.globals.iter().enumerate().filter(move |(_, global)| global.mode == mode && global.scope == scope)
    }

    /// A stage's inputs or outputs that are not built in.
    pub fn generic(&self, stage: Stage, mode: Mode) -> impl Iterator<Item = (GlobalId, &Global<'a>)> {
        self.of(Some(stage), mode).filter(|(_, global)| !global.is_built_in())
    }

    pub fn blocks_of(&self, scope: Scope, mode: Mode) -> impl Iterator<Item = (BlockId, &Block<'a>)> {
        self.blocks.iter().enumerate().filter(move |(_, block)| block.mode == mode && block.scope == scope)
    }

    pub fn builtin(&self, stage: Stage, mode: Mode, builtin: Builtin) -> Option<&Global<'a>> {
        self.of(Some(stage), mode).map(|(_, global)| global).find(|global| global.builtin == Some(builtin))
    }

    /// The lengths of a type's array dimensions, outermost first.
    pub fn dimensions(&self, ty: Type) -> SmallVec<[Option<u32>; 2]> {
        let arrays = std::iter::successors(self.types.as_array(ty), |&(element, _)| self.types.as_array(element));
        arrays.map(|(_, length)| length).collect()
    }

    /// The number of elements in all of a type's dimensions.
    pub fn elements(&self, ty: Type) -> u32 {
        self.dimensions(ty).iter().fold(1, |count: u32, length| count.saturating_mul(length.unwrap_or(1)))
    }

    pub fn without_vertex(&self, ty: Type, per_vertex: bool) -> Type {
        self.types.as_array(ty).filter(|_| per_vertex).map_or(ty, |(element, _)| element)
    }

    /// The type of an input or output at one vertex, in one instance of its block.
    pub fn port_type(&self, global: &Global) -> Type {
        self.without_vertex(global.ty, global.per_vertex && global.block.is_none())
    }

    /// How many instances of an input's or output's block each vertex has.
    pub fn instances(&self, global: &Global) -> u32 {
        let block = global.block.map(|id| &self.blocks[id]);
        block.map_or(1, |block| self.elements(self.without_vertex(block.ty, block.per_vertex)))
    }

    /// The slots that a varying takes at one vertex.
    pub fn slots(&self, global: &Global) -> u32 {
        self.types.slots(self.port_type(global)).saturating_mul(self.instances(global))
    }

    /// The name that OpenGL knows it by: `Block.member` if its block has an instance name.
    pub fn full_name(&self, global: &Global) -> SmolStr {
        match global.block.map(|id| &self.blocks[id]) {
            Some(block) if block.instance.is_some() && !global.is_built_in() => {
                smol_str::format_smolstr!("{}.{}", block.name, global.name)
            }
            _ => global.name.clone(),
        }
    }
}

/// What messages call a global of this mode.
pub(super) fn noun(mode: Mode) -> &'static str {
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
