//! Names the component that each lane of a load or store reaches, and redirects loads lane by lane.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use crate::nir::io::Address;
use crate::nir::{Alu, Builtin, Function, Kind, Mode, Rewrite, Shader, Slot, Value, VarId, Variable};

/// One 32-bit component of a slot. A scalar varying is known by the one at which it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SlotComponent {
    pub slot: Slot,
    pub component: u8,
}

impl SlotComponent {
    /// Where one lane of a direct access starts.
    pub fn of_lane(shader: &Shader, address: &Address, lane: u8) -> Self {
        let offset = address.word.saturating_add(u32::from(lane) * address.lane_words());
        Self::in_variable(&shader.variables[address.variable], offset)
    }

    /// The component that is `offset` from the start of a variable's first slot.
    pub fn in_variable(variable: &Variable, offset: u32) -> Self {
        Self { slot: variable.first_slot().advanced(offset / 4), component: (offset % 4) as u8 }
    }

    pub fn start_of(variable: &Variable) -> Self {
        Self { slot: variable.first_slot(), component: variable.placement.component }
    }

    /// A later component of the same slot.
    pub fn plus(self, components: u8) -> Self {
        Self { component: self.component + components, ..self }
    }

    /// The same component of the back colour, for a front colour.
    pub fn back_color(self) -> Option<Self> {
        let back = match self.slot.builtin()? {
            Builtin::FrontColor => Builtin::BackColor,
            Builtin::FrontSecondaryColor => Builtin::BackSecondaryColor,
            _ => return None,
        };
        Some(Self { slot: Slot::Builtin(back, 0), ..self })
    }

    /// Whether no fixed function can change or replace it on the way.
    pub fn arrives_unchanged(self) -> bool {
        matches!(self.slot.builtin(), None | Some(Builtin::FogFragCoord))
    }
}

/// One of the two stages of a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Producer,
    Consumer,
}

impl Side {
    /// The mode of its variables for the varyings between the two.
    pub fn mode(self) -> Mode {
        match self {
            Self::Producer => Mode::Output,
            Self::Consumer => Mode::Input,
        }
    }
}

/// Something that each side has one of.
#[derive(Default)]
pub(super) struct PerSide<T> {
    pub producer: T,
    pub consumer: T,
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Producer => &self.producer,
            Side::Consumer => &self.consumer,
        }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Producer => &mut self.producer,
            Side::Consumer => &mut self.consumer,
        }
    }
}

/// The lanes in a mask.
pub(super) fn lanes(mask: u8) -> impl Iterator<Item = u8> {
    (0..4).filter(move |lane| mask >> lane & 1 != 0)
}

/// The same bits as a value of another kind.
pub(super) fn reinterpret(function: &mut Function, value: Value, kind: Kind) -> Value {
    if function.ty(value).kind == kind { value } else { function.convert(Alu::Bitcast, kind, value) }
}

/// One lane of one direct read of a varying.
pub(super) struct LaneRead<'a> {
    pub component: SlotComponent,
    pub access: Value,
    pub address: &'a Address,
}

impl LaneRead<'_> {
    /// Reads a lane of another variable in the same way, and for the same vertex.
    pub fn repeat_on_variable(&self, shader: &Shader, function: &mut Function, variable: VarId, lane: u8) -> Value {
        let deref = shader.deref_io(function, variable, self.address.vertex);
        self.repeat_on_deref(function, deref, lane)
    }

    pub fn repeat_on_deref(&self, function: &mut Function, deref: Value, lane: u8) -> Value {
        let copy = function.emit_copy_of(self.access);
        function.operands_mut(copy)[0] = deref;
        if let Some(ty) = function.deref_type(deref).value_type() {
            function.set_type(copy, ty);
        }
        let value = function.lane(copy, lane);
        reinterpret(function, value, function.ty(self.access).kind)
    }
}

/// Replaces the lanes for which `replacement` gives a value, in each direct read of a variable of this mode.
pub(super) fn replace_reads(
    shader: &mut Shader,
    mode: Mode,
    mut replacement: impl FnMut(&Shader, &mut Function, LaneRead<'_>) -> Option<Value>,
) -> bool {
    shader.rewrite_main(|shader, function, access| {
        let Some(address) = shader.io_layout().accessed(function, access) else { return Rewrite::Keep };
        let is_direct_read = address.dynamic.is_empty() && !function.op(access).has_effects();
        if !is_direct_read || shader.variables[address.variable].mode != mode {
            return Rewrite::Keep;
        }
        let lane_count = function.ty(access).lanes;
        let mut replaced = SmallVec::<[Option<Value>; 4]>::new();
        for lane in 0..lane_count {
            let component = SlotComponent::of_lane(shader, &address, lane);
            replaced.push(replacement(shader, function, LaneRead { component, access, address: &address }));
        }
        if replaced.iter().all(Option::is_none) {
            return Rewrite::Keep;
        }
        // The lanes that stay need a read of their own, since this one is replaced.
        let rest = if replaced.contains(&None) { function.emit_copy_of(access) } else { access };
        Rewrite::Replace(function.vector_from(lane_count, |function, lane| {
            replaced[usize::from(lane)].unwrap_or_else(|| function.lane(rest, lane))
        }))
    })
}
