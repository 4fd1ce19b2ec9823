//! What the checker knows of one variable.

use std::sync::Arc;

use crate::diagnostics::Span;
use crate::nir::interface::Usage;
use crate::nir::side_table::impl_id;
use crate::nir::{Access, LocalId, Precision, Type, Value, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingId(pub u32);

impl_id!(BindingId);

impl BindingId {
    /// The members of a block are bound directly after its instance.
    pub fn member(self, position: u32) -> Self {
        Self(self.0 + 1 + position)
    }
}

/// A variable, a parameter, a block's instance or a block's member.
#[derive(Clone, Debug)]
pub struct Binding {
    pub ty: Type,
    pub storage: Storage,
    pub role: Role,
    pub span: Span,
    pub read_only: Option<ReadOnly>,
    pub access: Access,
    pub precision: Option<Precision>,
    pub usage: Usage,
}

impl Binding {
    pub fn new(ty: Type, storage: Storage, span: Span, role: Role) -> Self {
        let access = Access::empty();
        Self { ty, storage, role, span, read_only: None, access, precision: None, usage: Usage::default() }
    }
}

#[derive(Clone, Debug)]
pub enum Storage {
    Local(LocalId),
    /// A parameter that is a deref.
    Reference(Value),
    /// A parameter that holds both opaque and plain members: the deref of the uniform, and that of a local copy of
    /// the plain ones.
    Mixed {
        handles: Value,
        data: Value,
    },
    Global(VarId),
    /// A member of a uniform or storage block, by its position.
    Member(VarId, u32),
    /// An input or output block, whose members are variables of their own.
    Instance,
    Constant(Arc<[u64]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A local that starts undefined, and how many loops are around it.
    Uninitialized { loops: u32 },
    /// Any other local, a parameter, or a built-in constant.
    Local,
    /// A global or a member, by its index in the interface's declarations.
    Declaration(usize),
    /// An instance, by its index in the interface's blocks.
    Block(usize),
}

/// Why something cannot be assigned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadOnly {
    Constant,
    Input,
    Uniform,
    Temporary,
    RepeatedLane,
    /// A control shader's output, until it is indexed by `gl_InvocationID`.
    OtherVertex,
    LoopIndex,
}
