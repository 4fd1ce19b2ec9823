//! A shader's global variables.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Builtin, Qualifiers, Type};

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Mode {
    /// A function's temporary, or a parameter passed by reference.
    Local,
    /// A global that is private to the invocation.
    Global,
    /// A table that holds its initialiser for ever.
    Constant,
    /// A stage input.
    Input,
    /// A stage output.
    Output,
    /// A value that the pipeline supplies.
    SystemValue,
    /// A uniform of the default block, opaque ones too. Built-in state has a `gl_` name.
    Uniform,
    /// A uniform block, or an array of them.
    Ubo,
    /// A shader storage block, or an array of them.
    Ssbo,
    /// Memory that a work group shares.
    Shared,
}

impl Mode {
    pub(crate) const ALL: [Self; 10] = [
        Self::Local,
        Self::Global,
        Self::Constant,
        Self::Input,
        Self::Output,
        Self::SystemValue,
        Self::Uniform,
        Self::Ubo,
        Self::Ssbo,
        Self::Shared,
    ];
}

/// One vec4 of a stage's inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Slot {
    /// A built-in, and which of its vec4s.
    Builtin(Builtin, u8),
    /// A location of an attribute, a varying or a colour output.
    Generic(u16),
    /// A location of a per-patch varying.
    Patch(u16),
}

/// Where the linker put a variable. Only the fields that suit its mode and type have a meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placement {
    /// The first slot of an input or output.
    pub slot: Option<Slot>,
    /// The first 32-bit component in that slot.
    pub component: u8,
    /// Whether an array of scalars holds four elements a slot.
    pub compact: bool,
    /// Whether something outside the program sees this input or output, so that it must stay where it is.
    pub always_active: bool,
    /// The byte offset of a uniform in the default block, which is laid out as `std140`.
    pub offset: u32,
    /// The stage's index of a uniform's first sampler. In a structure, each member path takes consecutive indices.
    pub sampler: u32,
    /// The stage's index of a uniform's first image, counted as samplers are.
    pub image: u32,
    /// The stage's index of a block, of the first block of an array, or of an atomic counter's buffer.
    pub buffer: u32,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// The name. A uniform or storage block has its block name; a member of an input or output block is a
    /// variable of its own, named `Block.member` if the block has an instance name.
    pub name: SmolStr,
    /// The type. That of an input or output block's member has the block's array dimensions around it.
    pub ty: Type,
    /// Where it lives.
    pub mode: Mode,
    /// Its qualifiers.
    pub qualifiers: Qualifiers,
    /// What a built-in input, output or system value means.
    pub builtin: Option<Builtin>,
    /// Whether the outermost array dimension selects a vertex.
    pub per_vertex: bool,
    /// The scalars of a constant, or of a uniform's first value, in order. Matrices go by columns.
    pub initializer: Option<Arc<[u64]>>,
    /// Where the linker put it.
    pub placement: Placement,
}

impl Variable {
    /// A variable with no qualifiers.
    pub fn new(name: impl Into<SmolStr>, ty: Type, mode: Mode) -> Self {
        Self {
            name: name.into(),
            ty,
            mode,
            qualifiers: Qualifiers::default(),
            builtin: None,
            per_vertex: false,
            initializer: None,
            placement: Placement::default(),
        }
    }
}

/// A [`Variable`]'s id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VarId(pub(crate) u32);

impl VarId {
    /// A dense index for side tables, below [`Variables::id_bound`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A shader's variables. An id stays valid until its variable is removed, and is not used again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variables(pub(super) Vec<Option<Variable>>);

impl Variables {
    /// Adds a variable.
    pub fn add(&mut self, variable: Variable) -> VarId {
        // A variable is large, so the first steps of growth would move much.
        if self.0.is_empty() {
            self.0.reserve(16);
        }
        self.0.push(Some(variable));
        VarId(self.0.len() as u32 - 1)
    }

    /// Removes a variable that no deref names.
    pub fn remove(&mut self, id: VarId) -> Option<Variable> {
        self.0[id.index()].take()
    }

    /// Removes variables that no deref names.
    pub(crate) fn remove_all(&mut self, ids: impl IntoIterator<Item = VarId>) {
        for id in ids {
            self.remove(id);
        }
    }

    /// The variable, unless it was removed.
    pub fn get(&self, id: VarId) -> Option<&Variable> {
        self.0.get(id.index())?.as_ref()
    }

    /// One more than the largest id.
    pub fn id_bound(&self) -> usize {
        self.0.len()
    }

    /// The variables, in order of id.
    pub fn iter(&self) -> impl Iterator<Item = (VarId, &Variable)> {
        self.0.iter().zip(0..).filter_map(|(variable, id)| Some((VarId(id), variable.as_ref()?)))
    }

    /// The variables, in order of id.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (VarId, &mut Variable)> {
        self.0.iter_mut().zip(0..).filter_map(|(variable, id)| Some((VarId(id), variable.as_mut()?)))
    }

    /// The variables of one mode.
    pub fn of_mode(&self, mode: Mode) -> impl Iterator<Item = (VarId, &Variable)> {
        self.iter().filter(move |(_, variable)| variable.mode == mode)
    }
}

impl Index<VarId> for Variables {
    type Output = Variable;

    fn index(&self, id: VarId) -> &Variable {
        self.get(id).expect("a variable that was not removed")
    }
}

impl IndexMut<VarId> for Variables {
    fn index_mut(&mut self, id: VarId) -> &mut Variable {
        self.0[id.index()].as_mut().expect("a variable that was not removed")
    }
}
