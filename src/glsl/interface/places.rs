//! From the slots and components of lowered IO back to declared variables.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::glsl::expression::Expression;
use crate::glsl::names::Names;
use crate::nir::{Io, Precision, Slot, Type, TypeKind, Types};

/// A scalar or vector that is an input or output, or a part of one.
#[derive(Debug)]
pub struct IoVector {
    /// The variable, or `gl_in`. The index of a vertex follows it, if the access has one.
    pub root: String,
    /// The members and subscripts after that.
    pub path: String,
    pub ty: Type,
    pub precision: Option<Precision>,
}

impl IoVector {
    pub fn new(root: impl Into<String>, ty: Type, precision: Option<Precision>) -> Self {
        Self { root: root.into(), path: String::new(), ty, precision }
    }

    pub fn expression(&self, vertex: Option<&Expression>) -> Expression {
        let text = match vertex {
            Some(vertex) => format!("{}[{}]{}", self.root, vertex.text, self.path),
            None => format!("{}{}", self.root, self.path),
        };
        Expression::variable(text, self.ty, self.precision)
    }

    pub fn lanes(&self) -> u8 {
        self.ty.numeric().map_or(1, |numeric| numeric.rows)
    }

    /// The 32-bit components in a lane.
    pub fn lane_words(&self) -> u8 {
        1 + u8::from(self.ty.numeric().is_some_and(|numeric| numeric.scalar.is_64_bit()))
    }

    /// The scalars and vectors inside a variable, in order.
    pub fn parts(self, types: &Types, names: &Names, parts: &mut Vec<IoVector>) {
        let part = |suffix: String, ty, precision: Option<Precision>| Self {
            root: self.root.clone(),
            path: format!("{}{suffix}", self.path),
            ty,
            precision: precision.or(self.precision),
        };
        match (types.kind(self.ty), types.element(self.ty)) {
            _ if self.ty.value_type().is_some() => parts.push(self),
            (TypeKind::Struct(structure), _) => {
                for field in &structure.fields {
                    let member = format!(".{}", names.visible(&field.name));
                    part(member, field.ty, field.qualifiers.precision).parts(types, names, parts);
                }
            }
            (_, Some((element, Some(length)))) => {
                for index in 0..length {
                    part(format!("[{index}]"), element, None).parts(types, names, parts);
                }
            }
            _ => {}
        }
    }
}

/// A 32-bit component of a slot, with the slot's [`Io::index`].
pub type Component = (Slot, u8, u8);

/// One lane of a vector.
#[derive(Clone, Debug)]
pub struct Place {
    pub vector: Rc<IoVector>,
    pub lane: u8,
}

/// The places of one stage's inputs or outputs. An output may have several, as feedback captures a copy.
#[derive(Default)]
pub struct Places(FxHashMap<Component, SmallVec<[Place; 1]>>);

impl Places {
    pub fn add_lane(&mut self, component: Component, vector: &Rc<IoVector>, lane: u8) {
        self.0.entry(component).or_default().push(Place { vector: Rc::clone(vector), lane });
    }

    /// Adds a vector that lies in one slot, from this component on.
    pub fn add(&mut self, (slot, index, first): Component, vector: IoVector) {
        let vector = Rc::new(vector);
        for lane in 0..vector.lanes() {
            self.add_lane((slot, index, first + lane * vector.lane_words()), &vector, lane);
        }
    }

    pub fn has_slot(&self, slot: Slot, index: u8) -> bool {
        (0..4).any(|component| self.0.contains_key(&(slot, index, component)))
    }

    /// Where a lane of an access is.
    pub fn of(&self, io: Io, lane: u8) -> &[Place] {
        let component = io.component + lane * (1 + u8::from(io.scalar.is_64_bit()));
        self.0.get(&(io.slot, io.index, component)).map_or(&[], |places| places)
    }
}
