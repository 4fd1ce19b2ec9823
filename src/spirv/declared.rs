//! What the translator remembers of the variables that it has declared.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::writer::Id;
use crate::nir::layout::Rules;
use crate::nir::{Mode, Slot, Type, ValueType};

/// Where each 32-bit component is, by its mode, slot, index and number.
pub(super) type IoComponents = FxHashMap<(Mode, Slot, u8, u8), IoComponent>;

/// One component of an input or output.
#[derive(Clone, Copy)]
pub(super) struct IoComponent {
    pub variable: Id,
    pub class: StorageClass,
    /// The component's type.
    pub ty: Id,
    /// Its lane or element, if the variable has several.
    pub element: Option<u32>,
    pub per_vertex: bool,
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

/// A uniform buffer that is declared with its members' names and types.
pub(super) struct View<'a> {
    pub descriptor: Descriptor,
    /// Sorted by offset.
    pub members: Vec<Member<'a>>,
}

/// A member of a [`View`], or of a structure in one.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub name: &'a str,
    pub ty: Type,
    pub offset: u32,
    pub rules: Rules,
}
