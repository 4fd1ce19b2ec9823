//! What the translator remembers of the variables that it has declared.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::lanes::Lane;
use super::map::BindingKind;
use super::shapes::Shape;
use super::writer::Id;
use crate::nir::{Mode, Scalar, Slot, ValueType};

/// Where each 32-bit component is, by its mode, slot, index and number.
pub(super) type IoComponents = FxHashMap<(Mode, Slot, u8, u8), IoComponent>;

/// One component of an input or output.
#[derive(Clone, Copy)]
pub(super) struct IoComponent {
    pub vector: IoVector,
    pub lane: u8,
}

/// A scalar or vector that is an input or output, or an element of one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct IoVector {
    pub variable: Id,
    pub class: StorageClass,
    pub per_vertex: bool,
    /// Its index, if the variable is an array of scalars.
    pub element: Option<u32>,
    pub scalar: Scalar,
    pub lanes: u8,
    /// A bit for each lane that the stage uses.
    pub used: u8,
}

/// The lanes that were stored in an output, and are not written yet as more may follow.
pub(super) struct PendingStore {
    pub vector: IoVector,
    pub vertex: Option<Id>,
    pub lanes: [Option<Lane>; 4],
}

/// The variable of each register, by the register's id.
pub(super) type Registers = FxHashMap<u32, RegisterVariable>;

#[derive(Clone, Copy)]
pub(super) struct RegisterVariable {
    pub variable: Id,
    /// The type of one element.
    pub ty: ValueType,
    pub length: u32,
}

/// The variable of a binding.
#[derive(Clone, Copy)]
pub(super) struct Descriptor {
    pub variable: Id,
    /// The type of one descriptor.
    pub ty: Id,
    pub class: StorageClass,
    /// The stage's index of the first.
    pub first: u32,
    pub count: u32,
}

/// A way to declare a buffer. In the portable layout each buffer has only the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum View {
    Members,
    Words,
}

#[derive(Default)]
pub(super) struct Buffers {
    /// By the kind, the stage's index of the first buffer, and the view.
    pub views: FxHashMap<(BindingKind, u32, View), BufferView>,
    /// The type of each structure inside a block.
    pub structures: FxHashMap<Shape, Id>,
}

/// The shape of a view, and its variable once something is accessed through it.
#[derive(Clone)]
pub(super) struct BufferView {
    pub shape: Rc<Shape>,
    pub descriptor: Option<Descriptor>,
}
