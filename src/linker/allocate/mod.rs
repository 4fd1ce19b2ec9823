//! Gives each active resource its location, offset and index, checks the limits, and builds the resource list.
//!
//! This reads only the declarations and an [`Activity`], never the IR, so that `check` can run it on static use alone.

mod attributes;
mod blocks;
mod limits;
mod ports;
mod subroutines;
mod uniforms;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activity::Activity;
use super::merge::Merged;
use super::report::Report;
use super::symbols::{GlobalId, Symbols};
use super::{LimitUse, Linker, Resources, StageTables, UniformValues};
use crate::Stage;
use crate::nir::{Mode, Placement, Properties, Slot};

#[derive(Default)]
pub(super) struct Allocation {
    pub resources: Resources,
    pub values: UniformValues,
    pub tables: [StageTables; Stage::ALL.len()],
    pub limits: Vec<LimitUse>,
    pub inactive_locations: Vec<Range<u32>>,
    /// The offset of each uniform in the default block.
    offsets: FxHashMap<GlobalId, u32>,
    /// A stage's indices of each opaque uniform, and of each block under its first member.
    indices: FxHashMap<(Stage, GlobalId), Placement>,
    /// The uniforms that hold samplers or images, and so need indices as well as an offset.
    indexed: FxHashSet<GlobalId>,
    /// The location and dual-source index of each attribute and fragment output.
    locations: FxHashMap<GlobalId, (u32, u32)>,
}

struct Allocator<'a, 'b> {
    linker: &'b Linker<'a>,
    symbols: &'b Symbols<'a>,
    activity: &'b Activity,
    report: &'b Report,
    done: Allocation,
}

pub(super) fn allocate(linker: &Linker, activity: &Activity, report: &Report) -> Allocation {
    let mut allocator = Allocator { linker, symbols: &linker.symbols, activity, report, done: Allocation::default() };
    allocator.place_attributes();
    allocator.place_colours();
    // The limits also bound the size of what is listed below.
    allocator.check_limits();
    if !report.has_errors() {
        allocator.list_default_block();
        allocator.list_counters();
        allocator.list_blocks();
        allocator.list_subroutines();
        allocator.list_ports();
        linker.list_feedback(&mut allocator.done.resources);
    }
    allocator.done
}

impl Allocation {
    /// Gives attributes and fragment outputs their slots, and uniforms and blocks their offsets and indices.
    pub fn place(&self, symbols: &Symbols, Merged { shader, variables }: &mut Merged) {
        for (global, &(location, index)) in &self.locations {
            if let Some(&id) = variables.get(global).filter(|&&id| shader.variables.get(id).is_some()) {
                let variable = &mut shader.variables[id];
                variable.placement.slot = Some(Slot::Generic(location as u16));
                variable.placement.component = variable.qualifiers.component.unwrap_or(0) as u8;
                variable.qualifiers.index = (variable.mode == Mode::Output).then_some(index);
            }
        }
        let mut inactive = Vec::new();
        for (id, variable) in shader.variables.iter_mut() {
            let Some(global) = symbols.global_of(shader.stage, variable) else { continue };
            if symbols.globals[global].is_built_in() {
                continue;
            }
            match self.placement(shader.stage, global) {
                Some(placement) => variable.placement = placement,
                None => inactive.push(id),
            }
        }
        // A `Placement` cannot say "nowhere", so what has no place must not stay.
        if !inactive.is_empty() {
            shader.remove_with_derefs(inactive);
        }
        shader.properties |= Properties::UNIFORMS_PLACED;
    }

    /// Where a stage finds a uniform or a block, if that is active there.
    fn placement(&self, stage: Stage, global: GlobalId) -> Option<Placement> {
        let indices = self.indices.get(&(stage, global)).copied();
        match (self.offsets.get(&global), indices) {
            (Some(&offset), Some(indices)) => Some(Placement { offset, ..indices }),
            (Some(&offset), None) if !self.indexed.contains(&global) => {
                Some(Placement { offset, ..Placement::default() })
            }
            (_, indices) => indices,
        }
    }
}

/// The first of `count` free locations at or after `from`. `reserved` is sorted by start.
pub(super) fn first_free(reserved: &[Range<u32>], from: u32, count: u32) -> u32 {
    let collides = |first: u32, taken: &Range<u32>| first < taken.end && taken.start < first.saturating_add(count);
    reserved.iter().fold(from, |first, taken| if collides(first, taken) { taken.end } else { first })
}
