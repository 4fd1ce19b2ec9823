//! Chooses the variables of a location between two stages.
//!
//! Vulkan matches an output with an input only if their types are the same. So both stages work the type out from what
//! either uses. A location is one vector, up to its last used component, and of unsigned words unless it holds only
//! floats. Where the other stage is not known, it has four lanes. Transform feedback and streams apply to whole
//! variables, so a location whose components differ in those has a variable for each run of like ones.

use smallvec::SmallVec;

use crate::nir::{Mode, Scalar, SlotUse};
use crate::st::SlotTable;

/// The components of a location that make one variable.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub first: u8,
    pub lanes: u8,
    pub scalar: Scalar,
}

/// Where a component goes besides the next stage. The components of a variable must agree in it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Route {
    stream: u8,
    /// The feedback buffer, and the offset that component 0 would have in it.
    capture: Option<(u8, u32)>,
}

/// The variables that hold what a stage uses of a slot.
pub(super) fn runs(table: &SlotTable, mode: Mode, own: &SlotUse) -> SmallVec<[Run; 2]> {
    let theirs = table.neighbour().unwrap_or_default();
    let (written, read) = if mode == Mode::Output { (table.uses(), theirs) } else { (theirs, table.uses()) };
    let uses = || written.iter().chain(read).filter(|it| it.slot == own.slot);
    let route = |component: u8| {
        let stream = uses().find(|it| it.mask() >> component & 1 != 0)?.index;
        let mut captures = table.captures().iter().filter(|it| it.slot == own.slot);
        let captured = captures.find(|it| (it.component..it.component + it.count).contains(&component));
        let capture = captured.map(|it| (it.buffer, it.offset.wrapping_sub(4 * u32::from(it.component))));
        Some(Route { stream, capture })
    };
    let used = [0, 1, 2, 3].map(route);
    let end =
        if table.neighbour().is_some() { used.iter().rposition(Option::is_some).map_or(0, |last| last + 1) } else { 4 };
    let routes = used.map(Option::unwrap_or_default);

    let mut runs = SmallVec::new();
    let mut first = 0;
    for run in routes[..end].chunk_by(|a, b| a == b) {
        let components = first..first + run.len();
        first = components.end;
        if own.scalars[components.clone()].iter().any(Option::is_some) {
            let mut scalars = uses().flat_map(|it| it.scalars[components.clone()].iter().flatten());
            let scalar = if scalars.all(|&it| it == Scalar::Float) { Scalar::Float } else { Scalar::Uint };
            runs.push(Run { first: components.start as u8, lanes: run.len() as u8, scalar });
        }
    }
    runs
}
