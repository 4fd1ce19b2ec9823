//! Gives each varying a provisional slot.
//!
//! Inside the program each varying gets slots of its own, the same on both sides, and packing comes later. At the two
//! ends another program may be on the other side, so there the slots are final and depend only on the declarations.

use std::ops::Range;

use super::feedback::Feedback;
use super::locations::first_free;
use super::varyings::{Boundary, Connection};
use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::declare::{Declared, Global, GlobalId, StageIo, Symbols};
use crate::nir::{Interpolation, Kind, Mode, Placement, Sampling, SideTable, Slot};

/// No target comes near this, and below it a provisional slot fits its integer.
const MOST_DECLARED_SLOTS: u32 = 8192;

/// Where a varying starts.
#[derive(Clone, Copy)]
pub struct Start {
    pub slot: Slot,
    pub component: u8,
}

pub struct VaryingSlots {
    /// Only built-in inputs and outputs have one, and the varyings that are used, captured or at an end.
    starts: SideTable<GlobalId, Option<Start>>,
    /// Whether something outside the program sees it.
    always_active: SideTable<GlobalId, bool>,
}

impl VaryingSlots {
    pub(super) fn assign(declared: &Declared, boundaries: &[Boundary], feedback: Option<&Feedback>) -> Self {
        let symbols = &declared.symbols;
        let mut slots = Self {
            starts: symbols.globals.values().iter().map(builtin_start).collect(),
            always_active: SideTable::filled(symbols.globals.bound(), false),
        };
        for end in declared.outer_varyings() {
            slots.assign_end(declared, end);
        }
        for boundary in boundaries {
            slots.assign_boundary(declared, boundary, feedback);
        }
        for output in feedback.into_iter().flat_map(Feedback::outputs) {
            slots.always_active[output] = true;
        }
        slots
    }

    pub fn start(&self, id: GlobalId) -> Option<Start> {
        self.starts[id]
    }

    /// The placement of a global's variable. Attributes and colours have no slot until it is known which are active.
    pub fn placement(&self, id: GlobalId) -> Placement {
        let unplaced = Placement { always_active: self.always_active[id], ..Placement::default() };
        match self.starts[id] {
            Some(Start { slot, component }) => Placement { slot: Some(slot), component, ..unplaced },
            None => unplaced,
        }
    }

    /// One more than the last slot of a varying that has one and is not built in.
    pub fn end(&self, symbols: &Symbols, id: GlobalId) -> Option<u32> {
        match self.starts[id]?.slot {
            Slot::Generic(first) | Slot::Patch(first) => {
                Some(symbols.slots(&symbols.globals[id]).saturating_add(first.into()))
            }
            Slot::Builtin(..) => None,
        }
    }

    fn assign_boundary(&mut self, declared: &Declared, boundary: &Boundary, feedback: Option<&Feedback>) {
        let symbols = &declared.symbols;
        let outputs = StageIo::outputs(boundary.producer);
        let mut requests = Vec::new();
        let mut is_connected = SideTable::filled(symbols.globals.bound(), false);
        for &Connection { output, input } in &boundary.connections {
            is_connected[output] = true;
            is_connected[input] = true;
            let location = symbols.globals[output].location();
            requests.push(Request { io: outputs, varying: output, partner: Some(input), location });
        }
        for io in [outputs, StageIo::inputs(boundary.consumer)] {
            for (id, varying) in symbols.generic(io.stage, io.mode).filter(|&(id, _)| !is_connected[id]) {
                // An input that no output matches must not land on one, so it gives up its location.
                let location = if io.mode == Mode::Output { varying.location() } else { None };
                requests.push(Request { io, varying: id, partner: None, location });
            }
        }
        let is_wanted = |id| symbols.globals[id].uses.any() || feedback.is_some_and(|it| it.captures_any_of(id));
        requests.retain(|request| is_wanted(request.varying) || request.partner.is_some_and(is_wanted));
        self.grant(declared, &requests, false);
    }

    fn assign_end(&mut self, declared: &Declared, io: StageIo) {
        let symbols = &declared.symbols;
        let varyings = || symbols.generic(io.stage, io.mode);
        let mut requests: Vec<Request> =
            varyings().map(|(id, it)| Request { io, varying: id, partner: None, location: it.location() }).collect();
        // Two programs may declare their varyings in different orders.
        requests.sort_by_key(|request| {
            let varying = &symbols.globals[request.varying];
            symbols.block_of(varying).map_or(varying.name, |block| block.name)
        });
        // The optimiser packs the outputs of a program that is not separable.
        let is_final = declared.options.separable || io.mode == Mode::Input;
        // Sharing depends on interpolation, on which two programs need not agree, so it is the last resort.
        let needed = varyings().map(|(_, varying)| symbols.slots(varying)).fold(0, u32::saturating_add);
        self.grant(declared, &requests, is_final && needed > fewest_slots_of_any_stage(declared));
        if is_final {
            self.check_end(declared, io);
        }
        for (id, _) in symbols.of_stage(io.stage, io.mode) {
            self.always_active[id] = declared.options.separable;
        }
    }

    fn check_end(&self, declared: &Declared, io: StageIo) {
        let symbols = &declared.symbols;
        let beyond_limit = symbols.generic(io.stage, io.mode).filter_map(|(id, varying)| {
            let end = self.end(symbols, id)?;
            let room = declared.limit(io.component_limit(varying.qualifiers.patch)) / 4;
            (varying.uses.any() && end > room).then_some((varying, end))
        });
        if let Some((varying, end)) = beyond_limit.max_by_key(|&(_, end)| end) {
            report_too_many(declared, io, varying, end);
        }
    }

    /// `may_share` lets small varyings share a slot.
    fn grant(&mut self, declared: &Declared, requests: &[Request], may_share: bool) {
        let symbols = &declared.symbols;
        let mut allocator = SlotAllocator::new(symbols, requests);
        for request in requests {
            let varying = &symbols.globals[request.varying];
            let slots = symbols.slots(varying);
            let vector = symbols.vertex_type(varying).value_type().filter(|ty| slots == 1 && ty.kind.bits() == 32);
            let (first, component) = match (request.location, vector) {
                (Some(location), _) => (location, varying.component() as u8),
                (None, Some(ty)) if may_share => allocator.share(SharingKey::of(varying, ty.kind), ty.lanes),
                (None, _) => (allocator.take(varying.qualifiers.patch, slots), 0),
            };
            let end = first.saturating_add(slots);
            if end > MOST_DECLARED_SLOTS {
                report_too_many(declared, request.io, varying, end);
                return;
            }
            let slot = if varying.qualifiers.patch { Slot::Patch(first as u16) } else { Slot::Generic(first as u16) };
            self.starts[request.varying] = Some(Start { slot, component });
            if let Some(partner) = request.partner {
                self.starts[partner] = Some(Start { slot, component });
            }
        }
    }
}

fn builtin_start(global: &Global) -> Option<Start> {
    let builtin = global.builtin?;
    matches!(global.mode, Mode::Input | Mode::Output).then_some(Start { slot: Slot::Builtin(builtin, 0), component: 0 })
}

/// Two separable programs must decide alike whether to share slots, whichever stages they have.
fn fewest_slots_of_any_stage(declared: &Declared) -> u32 {
    let all = Stage::ALL.iter().flat_map(|&stage| [StageIo::inputs(stage), StageIo::outputs(stage)]);
    all.map(|io| declared.limit(io.component_limit(false)) / 4).fold(u32::MAX, u32::min)
}

fn report_too_many(declared: &Declared, io: StageIo, varying: &Global, slots: u32) {
    let components = slots.saturating_mul(4);
    let allowance = declared.allowance(io.component_limit(varying.qualifiers.patch));
    let message = format!("with `{}` the varyings take {components} components, {allowance}", varying.name);
    declared.reporter.error(varying.span, codes::LIMIT_EXCEEDED, message);
}

/// A varying that needs slots.
struct Request {
    io: StageIo,
    varying: GlobalId,
    /// The input that gets the same slots.
    partner: Option<GlobalId>,
    /// The slot that it must start at.
    location: Option<u32>,
}

/// What varyings must agree on to share a slot.
#[derive(PartialEq)]
struct SharingKey {
    kind: Kind,
    interpolation: Interpolation,
    sampling: Sampling,
    patch: bool,
    stream: u32,
}

impl SharingKey {
    fn of(varying: &Global, kind: Kind) -> Self {
        let qualifiers = &varying.qualifiers;
        Self {
            kind,
            interpolation: qualifiers.interpolation.unwrap_or(Interpolation::Smooth),
            sampling: qualifiers.sampling,
            patch: qualifiers.patch,
            stream: qualifiers.stream,
        }
    }
}

struct SharedSlot {
    key: SharingKey,
    slot: u32,
    next_component: u8,
}

/// Hands out the slots that no varying states.
struct SlotAllocator {
    /// The stated locations, sorted.
    reserved: Vec<Range<u32>>,
    next: u32,
    next_patch: u32,
    shared: Vec<SharedSlot>,
}

impl SlotAllocator {
    fn new(symbols: &Symbols, requests: &[Request]) -> Self {
        let mut reserved = Vec::new();
        for request in requests {
            if let Some(first) = request.location {
                reserved.push(first..first + symbols.slots(&symbols.globals[request.varying]));
            }
        }
        reserved.sort_by_key(|range| range.start);
        Self { reserved, next: 0, next_patch: 0, shared: Vec::new() }
    }

    fn take(&mut self, patch: bool, slots: u32) -> u32 {
        let next = if patch { &mut self.next_patch } else { &mut self.next };
        let first = first_free(&self.reserved, *next, slots);
        *next = first.saturating_add(slots);
        first
    }

    /// The slot and first component for a vector that may share.
    fn share(&mut self, key: SharingKey, lanes: u8) -> (u32, u8) {
        if let Some(shared) = self.shared.iter_mut().find(|it| it.key == key && it.next_component + lanes <= 4) {
            let component = shared.next_component;
            shared.next_component += lanes;
            return (shared.slot, component);
        }
        let slot = self.take(key.patch, 1);
        if lanes < 4 {
            self.shared.push(SharedSlot { key, slot, next_component: lanes });
        }
        (slot, 0)
    }
}
