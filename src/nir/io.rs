//! Where in a stage's slots an access through an input or output deref falls.

use smallvec::SmallVec;

use super::{
    Builtin, Contents, Function, Io, Mode, Op, Sampling, Scalar, Shader, Slot, Type, Types, Value, VarId, Variable,
    Variables,
};
use crate::Stage;

impl Variable {
    /// The first slot of an input or output.
    pub(crate) fn first_slot(&self) -> Slot {
        self.placement.slot.or(self.builtin.map(|builtin| Slot::Builtin(builtin, 0))).unwrap_or(Slot::Generic(0))
    }

    /// The type without the dimension that selects a vertex.
    pub(crate) fn vertex_type(&self, types: &Types) -> Type {
        types.as_array(self.ty).filter(|_| self.per_vertex).map_or(self.ty, |(element, _)| element)
    }

    /// Whether it is an array of scalars that holds four elements a slot.
    pub(crate) fn is_compact(&self) -> bool {
        self.placement.compact || self.builtin.is_some_and(Builtin::is_compact)
    }

    /// Whether its slots differ in what they hold, so that an offset in slots cannot stand for a dynamic index.
    pub(crate) fn has_uneven_slots(&self, types: &Types) -> bool {
        self.is_compact() || types.contains(self.ty, Contents::STRUCT | Contents::WIDE)
    }
}

/// The parts of a shader that say where its inputs and outputs are.
#[derive(Clone, Copy)]
pub(crate) struct IoLayout<'a> {
    pub stage: Stage,
    pub types: &'a Types,
    pub variables: &'a Variables,
}

/// What the deref of a scalar or vector input or output names.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub variable: VarId,
    pub vertex: Option<Value>,
    /// The 32-bit components from the start of the variable's first slot, where every dynamic index is 0.
    pub word: u32,
    pub dynamic: SmallVec<[DynamicIndex; 2]>,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DynamicIndex {
    pub index: Value,
    /// In 32-bit components.
    pub stride: u32,
    pub length: u32,
}

/// Consecutive lanes of an access that lie in one slot.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub io: Io,
    pub first_lane: u8,
    pub lanes: u8,
}

impl Shader {
    pub(crate) fn io_layout(&self) -> IoLayout<'_> {
        IoLayout { stage: self.stage, types: &self.types, variables: &self.variables }
    }
}

impl Address {
    /// The 32-bit components in a lane.
    pub fn lane_words(&self) -> u32 {
        1 + u32::from(self.scalar.is_64_bit())
    }

    /// Each value that `word` can take under the dynamic indices.
    pub fn reachable_words(&self) -> Vec<u32> {
        self.dynamic.iter().fold(vec![self.word], |words, &DynamicIndex { stride, length, .. }| {
            let elements = |word: u32| (0..length).map(move |index| word.saturating_add(index.saturating_mul(stride)));
            words.into_iter().flat_map(elements).take(1 << 12).collect()
        })
    }
}

impl IoLayout<'_> {
    pub fn is_attribute(&self, variable: &Variable) -> bool {
        self.stage == Stage::Vertex && variable.mode == Mode::Input
    }

    /// The slots that a part of a variable takes.
    pub fn slots(&self, variable: &Variable, ty: Type) -> u32 {
        if self.is_attribute(variable) { self.types.attribute_locations(ty) } else { self.types.slots(ty) }
    }

    /// The address that a load, store or interpolation accesses, if it is of an input or output.
    #[inline(always)]
    pub fn accessed(&self, function: &Function, access: Value) -> Option<Address> {
        if !matches!(function.op(access), Op::Load | Op::Store(_) | Op::Interpolate(_)) {
            return None;
        }
        let deref = function.operand(access, 0);
        matches!(function.deref_mode(deref)?, Mode::Input | Mode::Output).then(|| self.address(function, deref))?
    }

    pub fn address(&self, function: &Function, deref: Value) -> Option<Address> {
        let id = function.deref_variable(deref)?;
        let variable = &self.variables[id];
        let path = function.deref_path(deref);
        let scalar = function.deref_type(deref).numeric()?.scalar;
        let vertex = path.get(1).filter(|_| variable.per_vertex).map(|&step| function.operand(step, 1));
        let word = variable.placement.component.into();
        let mut address = Address { variable: id, vertex, word, dynamic: SmallVec::new(), scalar };
        let words = |ty| if variable.is_compact() { 1 } else { self.slots(variable, ty).saturating_mul(4) };
        for &step in &path[1 + usize::from(vertex.is_some())..] {
            let parent = function.deref_type(function.operand(step, 0));
            let skipped = if let Op::DerefField(field, _) = function.op(step) {
                let before = &self.types.as_struct(parent)?.fields[..field as usize];
                before.iter().map(|field| words(field.ty)).fold(0, u32::saturating_add)
            } else {
                let index = *function.operands(step).get(1)?;
                let stride = words(function.deref_type(step));
                let length = self.types.element(parent)?.1.unwrap_or(1).max(1);
                match function.constant_index(index) {
                    Some(known) => known.min(length - 1).saturating_mul(stride),
                    None => {
                        address.dynamic.push(DynamicIndex { index, stride, length });
                        0
                    }
                }
            };
            address.word = address.word.saturating_add(skipped);
        }
        Some(address)
    }

    /// Divides the lanes in `mask` of an access at `word` into runs that each lie in one slot.
    pub fn pieces(&self, address: &Address, word: u32, mask: u8) -> SmallVec<[Piece; 2]> {
        let variable = &self.variables[address.variable];
        let mut pieces = SmallVec::<[Piece; 2]>::new();
        let qualifiers = &variable.qualifiers;
        let interpolated = self.stage == Stage::Fragment && variable.mode == Mode::Input;
        for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
            let within = word % 4 + u32::from(lane) * address.lane_words();
            if let Some(last) = pieces.last_mut().filter(|last| last.first_lane + last.lanes == lane && within != 4) {
                last.lanes += 1;
                continue;
            }
            // Both halves of a wide attribute have one location.
            let (spill, index) = match variable.mode {
                _ if self.is_attribute(variable) => (0, within / 4),
                Mode::Output => (within / 4, qualifiers.index.unwrap_or(qualifiers.stream)),
                _ => (within / 4, 0),
            };
            let io = Io {
                slot: variable.first_slot().advanced(word / 4 + spill),
                slots: 1,
                component: (within % 4) as u8,
                scalar: address.scalar,
                interpolation: qualifiers.interpolation.filter(|_| interpolated),
                sampling: if interpolated { qualifiers.sampling } else { Sampling::Center },
                index: index as u8,
            };
            pieces.push(Piece { io, first_lane: lane, lanes: 1 });
        }
        pieces
    }

    /// The same for an access with a dynamic offset in slots, which can reach the whole variable.
    pub fn dynamic_pieces(&self, address: &Address, mask: u8) -> SmallVec<[Piece; 2]> {
        let variable = &self.variables[address.variable];
        let slots = self.slots(variable, variable.vertex_type(self.types)).try_into().unwrap_or(u8::MAX);
        let mut pieces = self.pieces(address, address.word % 4, mask);
        for piece in &mut pieces {
            piece.io.slots = slots;
        }
        pieces
    }
}
