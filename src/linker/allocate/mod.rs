//! The fourth phase: checks the limits, gives each active resource its location, offset and index, and lists all but
//! the program's inputs and outputs.
//!
//! An [`Allocation`] comes from the declarations and an [`Activity`] alone, never from the IR. So `check` can try one
//! on what the source statically uses, without the optimiser.

mod attributes;
mod blocks;
mod counters;
mod feedback;
mod limits;
mod measure;
mod subroutines;
mod uniforms;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::declare::{Declared, GlobalId, Symbols};
use super::optimize::{Activity, MergedStage, Optimized, ProgramCode};
use super::reporter::Reporter;
use super::rules::Checked;
use super::{LimitUse, Resources, StageTables, UniformValues};
use crate::Stage;
use crate::nir::{Placement, Properties, Shader, Slot};

/// A program that is within the target's limits, and whose variables all have their final placements.
pub struct Allocated<'a> {
    declared: &'a Declared<'a>,
    code: ProgramCode,
    allocation: Allocation,
}

impl<'a> Allocated<'a> {
    /// Gives nothing if the program exceeds a limit, or if the locations that it asks for collide.
    pub fn new(optimized: Optimized<'a>) -> Option<Self> {
        let checked = optimized.checked();
        let declared = &checked.declared;
        let mut code = optimized.into_code();
        let allocation = Allocation::new(checked, &code.activity, declared.reporter, Purpose::Program)?;
        for stage in &mut code.stages {
            allocation.place_attributes_and_colours(&declared.symbols, stage);
            allocation.place_uniforms(&declared.symbols, &mut stage.shader);
        }
        Some(Self { declared, code, allocation })
    }

    pub fn declared(&self) -> &'a Declared<'a> {
        self.declared
    }

    pub fn into_parts(self) -> (ProgramCode, Allocation) {
        (self.code, self.allocation)
    }
}

/// Whether all that the source statically uses can be allocated with no diagnostic. If so, what is active can too.
pub fn fits_as_declared(checked: &Checked) -> bool {
    let trial = Reporter::default();
    Allocation::new(checked, &Activity::of_source(checked), &trial, Purpose::Verdict).is_some() && trial.is_empty()
}

/// Reports what [`Allocated::new`] would.
pub fn check(optimized: Optimized) {
    let checked = optimized.checked();
    Allocation::new(checked, &optimized.into_code().activity, checked.declared.reporter, Purpose::Verdict);
}

#[derive(PartialEq)]
enum Purpose {
    Program,
    /// Uniforms and blocks are not listed. Their lists can be very long, and making them finds no fault.
    Verdict,
}

/// Where an attribute or a fragment output is.
#[derive(Clone, Copy)]
pub struct IoLocation {
    pub location: u32,
    /// Only a fragment output has one.
    pub dual_source_index: Option<u32>,
}

/// What a stage finds an opaque uniform or a block by, among its own tables.
#[derive(Clone, Copy)]
enum StageIndices {
    /// A uniform that holds samplers or images, and perhaps values at `offset` in the default block.
    Opaque { offset: u32, first_sampler: u32, first_image: u32 },
    /// A block, or an atomic counter's buffer.
    Buffer(u32),
}

/// Only what is active has an entry in these.
#[derive(Default)]
pub struct Allocation {
    pub resources: Resources,
    pub values: UniformValues,
    pub tables: [StageTables; Stage::ALL.len()],
    pub limits: Vec<LimitUse>,
    pub inactive_locations: Vec<Range<u32>>,
    pub io_locations: FxHashMap<GlobalId, IoLocation>,
    /// The offset in the default block of each uniform that holds only values, which is the same for all stages.
    offsets: FxHashMap<GlobalId, u32>,
    /// A block is under its first member.
    stage_indices: FxHashMap<(Stage, GlobalId), StageIndices>,
}

/// Fills an [`Allocation`]. Each file here adds the methods for one kind of resource.
struct Allocator<'a> {
    declared: &'a Declared<'a>,
    symbols: &'a Symbols<'a>,
    activity: &'a Activity,
    /// Not the program's own, if this is only a trial.
    reporter: &'a Reporter,
    allocation: Allocation,
}

impl Allocation {
    fn new(checked: &Checked, activity: &Activity, reporter: &Reporter, purpose: Purpose) -> Option<Self> {
        let declared = &checked.declared;
        let symbols = &declared.symbols;
        let mut allocator = Allocator { declared, symbols, activity, reporter, allocation: Self::default() };
        allocator.locate_attributes();
        allocator.locate_colours();
        // The limits also bound the size of what is listed below.
        allocator.check_limits();
        if reporter.has_errors() {
            return None;
        }
        if purpose == Purpose::Program {
            allocator.list_default_block();
        }
        allocator.list_counters();
        if purpose == Purpose::Program {
            allocator.list_blocks();
        }
        allocator.list_subroutines();
        if let Some(feedback) = &checked.feedback {
            allocator.list_feedback(feedback);
        }
        (!reporter.has_errors()).then_some(allocator.allocation)
    }

    fn place_attributes_and_colours(&self, symbols: &Symbols, MergedStage { shader, variables, .. }: &mut MergedStage) {
        for (&global, assigned) in &self.io_locations {
            if let Some(&id) = variables.get(&global)
                && shader.variables.get(id).is_some()
            {
                let variable = &mut shader.variables[id];
                variable.placement.slot = Some(Slot::Generic(assigned.location as u16));
                variable.placement.component = symbols.globals[global].component() as u8;
                variable.qualifiers.index = assigned.dual_source_index;
            }
        }
    }

    /// Gives uniforms and blocks their offsets and indices.
    fn place_uniforms(&self, symbols: &Symbols, shader: &mut Shader) {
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

    /// Where a stage finds a uniform or a block, if that is active there. The other fields have no meaning for it.
    fn placement(&self, stage: Stage, global: GlobalId) -> Option<Placement> {
        let unused = Placement::default();
        if let Some(&offset) = self.offsets.get(&global) {
            return Some(Placement { offset, ..unused });
        }
        Some(match *self.stage_indices.get(&(stage, global))? {
            StageIndices::Opaque { offset, first_sampler, first_image } => {
                Placement { offset, sampler: first_sampler, image: first_image, ..unused }
            }
            StageIndices::Buffer(buffer) => Placement { buffer, ..unused },
        })
    }
}

/// The binding that one element of a sampler, image or block has after linking. Without a stated one, all have 0.
fn initial_binding(stated: Option<u32>, element: u32) -> u32 {
    stated.map_or(0, |first| first + element)
}
