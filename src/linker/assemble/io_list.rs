//! Lists the program's own inputs and outputs: those of its first and its last stage.
//!
//! The variables in the IR decide what is listed. But a variable may by now be a part of what the source declared, or
//! hold two declarations, so each is traced back to its declaration, which gives the name and the type:
//!
//! | Variable | Lists |
//! |---|---|
//! | `tint` | `tint` |
//! | `bones[1]`, `tint.x`, split for a [`Form`](crate::nir::lower::Form) | All of `bones`, or of `tint` |
//! | `gl_ClipDistance`, once the cull distances have joined it | Both arrays |
//! | `packed:tint,fog`, or one that is not active | Nothing |

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use crate::Stage;
use crate::linker::allocate::Allocation;
use crate::linker::declare::{Declared, GlobalId, Symbols};
use crate::linker::optimize::{Activity, MergedStage};
use crate::linker::{Interface, Resource, leaves};
use crate::nir::layout::Rules;
use crate::nir::{Builtin, Mode, Shader, Types, Variable};

/// In the order in which they are listed.
const MODES: [Mode; 3] = [Mode::Input, Mode::SystemValue, Mode::Output];

pub(super) struct IoList<'a> {
    symbols: &'a Symbols<'a>,
    /// The active inputs and outputs, in the order of the list.
    active: Vec<GlobalId>,
    /// Each of those by the mode and name of its variable.
    by_variable: FxHashMap<(Mode, SmolStr), GlobalId>,
    without_variable: FxHashSet<GlobalId>,
}

/// The stage whose variables of a mode are the program's own.
fn outer_stage(stages: &[MergedStage], mode: Mode) -> &MergedStage {
    if mode == Mode::Output { &stages[stages.len() - 1] } else { &stages[0] }
}

impl<'a> IoList<'a> {
    /// The stages must still have their variables whole.
    pub fn new(declared: &'a Declared<'a>, activity: &Activity, stages: &[MergedStage]) -> Self {
        let symbols = &declared.symbols;
        let mut active = Vec::new();
        let mut by_variable = FxHashMap::default();
        for mode in MODES {
            let MergedStage { shader, variables, .. } = outer_stage(stages, mode);
            for (id, _) in symbols.of_stage(shader.stage, mode).filter(|&(id, _)| activity.is_active(id)) {
                active.push(id);
                if let Some(variable) = variables.get(&id).and_then(|&variable| shader.variables.get(variable)) {
                    by_variable.insert((mode, variable.name.clone()), id);
                }
            }
        }
        Self { symbols, active, by_variable, without_variable: FxHashSet::default() }
    }

    /// Some outputs are active although no code is left that names them, such as a `gl_FragDepth` that only dead code
    /// writes. They have no variable even before IO is lowered, and are listed from their declarations alone.
    pub fn keep_those_without_variables(&mut self, stages: &[MergedStage]) {
        let present = self.with_variables(stages);
        self.without_variable = self.active.iter().copied().filter(|id| !present.contains(id)).collect();
    }

    pub fn list(self, stages: &[MergedStage], allocation: &mut Allocation) {
        let present = self.with_variables(stages);
        for &id in self.active.iter().filter(|id| present.contains(id) || self.without_variable.contains(id)) {
            let stage = outer_stage(stages, self.symbols.globals[id].mode).shader.stage;
            self.list_leaves(id, stage, allocation);
        }
    }

    /// The declarations that the stages' variables stand for.
    fn with_variables(&self, stages: &[MergedStage]) -> FxHashSet<GlobalId> {
        let mut present = FxHashSet::default();
        for mode in MODES {
            let shader = &outer_stage(stages, mode).shader;
            for (_, variable) in shader.variables.of_mode(mode) {
                if let Some(id) = self.declaration_of(variable) {
                    present.insert(id);
                }
                if holds_cull_distances(shader, variable)
                    && let Some(id) = self.active_builtin(mode, Builtin::CullDistance)
                {
                    present.insert(id);
                }
            }
        }
        present
    }

    /// A part has the name of its whole, followed by subscripts, fields or a lane.
    fn declaration_of(&self, variable: &Variable) -> Option<GlobalId> {
        let mut name = variable.name.clone();
        loop {
            if let Some(&id) = self.by_variable.get(&(variable.mode, name.clone())) {
                return Some(id);
            }
            name = name[..name.rfind(['[', '.'])?].into();
        }
    }

    fn active_builtin(&self, mode: Mode, builtin: Builtin) -> Option<GlobalId> {
        self.active.iter().copied().find(|&id| {
            let global = &self.symbols.globals[id];
            global.mode == mode && global.builtin == Some(builtin)
        })
    }

    fn list_leaves(&self, id: GlobalId, stage: Stage, allocation: &mut Allocation) {
        let types = &self.symbols.types;
        let global = &self.symbols.globals[id];
        let interface = if global.mode == Mode::Output { Interface::ProgramOutput } else { Interface::ProgramInput };
        let is_attribute = stage == Stage::Vertex && global.mode == Mode::Input;
        let locations_of = if is_attribute { Types::attribute_locations } else { Types::slots };
        let assigned = allocation.io_locations.get(&id);
        let mut location = assigned.map(|assigned| assigned.location).or(global.location());

        // Messages call a member of `gl_in` or `gl_out` by its own name, but the list names it like any other.
        let name = match self.symbols.block_of(global) {
            Some(block) if block.instance.is_some() => format_smolstr!("{}.{}", block.name, global.name),
            _ => global.name.clone(),
        };
        leaves::walk(types, &name, self.symbols.vertex_type(global), 0, Rules::STD430, &mut |leaf| {
            let location_stride = locations_of(types, leaf.ty);
            allocation.resources[interface].push(Resource {
                location,
                location_stride,
                index: assigned.and_then(|assigned| assigned.dual_source_index),
                component: global.component(),
                patch: global.qualifiers.patch,
                referenced_by: stage.into(),
                ..leaf.resource()
            });
            location = location.map(|first| first + location_stride * leaf.elements());
        });
    }
}

/// Lowering IO merges the cull distances into the array of clip distances.
fn holds_cull_distances(shader: &Shader, variable: &Variable) -> bool {
    let distances =
        if variable.mode == Mode::Output { shader.info.output_distances } else { shader.info.input_distances };
    variable.builtin == Some(Builtin::ClipDistance) && distances.cull > 0
}
