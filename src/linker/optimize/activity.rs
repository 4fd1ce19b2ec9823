//! Which globals are active: those that the optimised IR uses, or as an upper bound those that the source does.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::merge::MergedStage;
use crate::Stage;
use crate::linker::declare::{DeclaredStage, GlobalId, Scope, Symbols};
use crate::linker::ids::entries;
use crate::linker::rules::Checked;
use crate::linker::{StageLink, Stages};
use crate::nir::side_table::Id;
use crate::nir::{Function, Mode, Op, Shader, SideTable, Value};

/// As many elements as an array has.
const ALL_ELEMENTS: u32 = u32::MAX;

/// The generic slots between two stages, or after the last.
pub struct VaryingCount {
    pub producer: Stage,
    pub consumer: Option<Stage>,
    pub slots: u32,
    pub patch_slots: u32,
}

pub struct Activity {
    /// The stages that use each global.
    stages: SideTable<GlobalId, Stages>,
    /// How many elements of each uniform array's outermost dimension may be read.
    elements_read: SideTable<GlobalId, u32>,
    pub varyings: Vec<VaryingCount>,
}

impl Activity {
    pub fn stages(&self, id: GlobalId) -> Stages {
        self.stages[id]
    }

    pub fn is_active(&self, id: GlobalId) -> bool {
        !self.stages[id].is_empty()
    }

    /// How many leading elements of an active uniform array are active. It may be more than the array has.
    pub fn active_elements(&self, id: GlobalId) -> u32 {
        self.elements_read[id].max(1)
    }

    /// What is active whatever the code does: captured outputs, the built-ins that the last stage writes, the located
    /// varyings that it writes and that `main` can reach, and uniforms that have an initialiser to query.
    pub(super) fn regardless_of_code(checked: &Checked) -> Self {
        let globals = &checked.declared.symbols.globals;
        let last = checked.declared.last_stage().stage;
        let mut stages = SideTable::filled(globals.bound(), Stages::default());
        let mut elements_read = SideTable::filled(globals.bound(), 0);
        // Few programs end in located varyings, and only they pay for this walk.
        let is_reached = LazyCell::new(|| reached_globals(checked.declared.last_stage(), globals.bound()));
        for (id, global) in entries(globals) {
            let is_initialised = global.mode == Mode::Uniform && global.initial_scalars().is_some();
            let is_located_varying =
                global.mode == Mode::Output && global.location().is_some() && last != Stage::Fragment;
            let is_written_last = global.uses.written.is_some() && global.scope == Scope::Stage(last);
            let is_result = is_written_last && (global.builtin.is_some() || is_located_varying && is_reached[id]);
            if is_initialised || is_result || checked.is_captured(id) {
                stages[id] = global.declared_in;
                elements_read[id] = ALL_ELEMENTS;
            }
        }
        Self { stages, elements_read, varyings: Vec::new() }
    }

    /// All that the source statically uses, with the varyings unpacked.
    pub fn of_source(checked: &Checked) -> Self {
        let mut activity = Self::regardless_of_code(checked);
        for (id, global) in entries(&checked.declared.symbols.globals) {
            activity.stages[id] |= global.uses.stages;
            activity.elements_read[id] = ALL_ELEMENTS;
        }
        let stages = checked.declared.stages();
        for (index, producer) in stages.iter().enumerate() {
            let consumer = stages.get(index + 1).map(|next| next.stage);
            activity.varyings.push(provisional_count(checked, producer.stage, consumer));
        }
        activity
    }

    /// Notes the variables of some modes that a stage's code names.
    pub(super) fn add_variables(&mut self, symbols: &Symbols, stage: &MergedStage, modes: &[Mode]) {
        let used = stage.shader.used_variables();
        for (&global, &variable) in &stage.variables {
            if modes.contains(&symbols.globals[global].mode) && used[variable.index()] {
                self.stages[global] |= stage.shader.stage.into();
            }
        }
    }

    /// Notes the uniforms, array elements and block members that a stage's code reaches.
    pub(super) fn add_uniforms(&mut self, symbols: &Symbols, shader: &Shader) {
        let mut globals = shader.variables.table(None);
        for (id, variable) in shader.variables.iter() {
            globals[id] = symbols.global_of(shader.stage, variable);
        }
        let code = shader.main();
        for &user in code.body().iter().filter(|&&it| !code.op(it).is_arithmetic()) {
            // Whatever takes a deref as an operand, be it a longer deref, says which part of it is used.
            for &deref in code.operands(user) {
                let Some(mode @ (Mode::Uniform | Mode::Ubo | Mode::Ssbo)) = code.deref_mode(deref) else { continue };
                let Some(id) = code.deref_variable(deref).and_then(|variable| globals[variable]) else { continue };
                if let Some(block) = symbols.block_of(&symbols.globals[id]) {
                    if let Op::DerefField(member, _) = code.op(user)
                        && code.deref_type(deref) == symbols.types.innermost(block.ty)
                    {
                        self.stages[block.members[member as usize]] |= shader.stage.into();
                    }
                } else if mode == Mode::Uniform && code.deref_parent(deref).is_none() {
                    self.elements_read[id] = self.elements_read[id].max(elements_reached(code, user));
                    // A uniform that the optimiser moved here counts for the stages whose source reads it.
                    let readers = symbols.globals[id].uses.stages;
                    self.stages[id] |= if readers.contains(shader.stage) { shader.stage.into() } else { readers };
                }
            }
        }
    }

    /// Notes the slots between two stages, and the uniforms that moved from one to the other.
    pub(super) fn add_link(&mut self, symbols: &Symbols, link: &StageLink) {
        let &StageLink { producer, consumer, slots, patch_slots, .. } = link;
        self.varyings.push(VaryingCount { producer, consumer, slots, patch_slots });
        for name in &link.moved_uniforms {
            self.add_moved_uniform(symbols, name, producer);
        }
        if let Some(consumer) = consumer {
            for name in &link.hoisted_uniforms {
                self.add_moved_uniform(symbols, name, consumer);
            }
        }
    }

    /// An active uniform still counts for the stage that it moved out of.
    fn add_moved_uniform(&mut self, symbols: &Symbols, name: &str, origin: Stage) {
        if let Some(id) = symbols.named(Scope::Program, name)
            && self.is_active(id)
            && symbols.globals[id].uses.stages.contains(origin)
        {
            self.stages[id] |= origin.into();
        }
    }
}

/// Which globals the functions that `main` reaches name.
fn reached_globals(stage: &DeclaredStage, count: usize) -> SideTable<GlobalId, bool> {
    let mut named = FxHashSet::default();
    for node in stage.calls.reachable.iter().map(|&id| &stage.calls.functions.nodes[id]) {
        for &value in node.code.body() {
            if let Op::DerefVar(variable, _) = node.code.op(value) {
                named.insert((node.object_id.to_index(), variable));
            }
        }
    }
    let mut is_reached = SideTable::filled(count, false);
    for (object_id, declared) in entries(&stage.objects) {
        for (declaration, &global) in declared.object.interface.declarations.iter().zip(&declared.globals) {
            is_reached[global] |= declaration.variable.is_some_and(|it| named.contains(&(object_id.to_index(), it)));
        }
    }
    is_reached
}

/// How many leading elements of a whole array its user can reach.
fn elements_reached(code: &Function, user: Value) -> u32 {
    if matches!(code.op(user), Op::DerefArray(_))
        && let Some(index) = code.constant_index(code.operand(user, 1))
    {
        return index.saturating_add(1);
    }
    ALL_ELEMENTS
}

fn provisional_count(checked: &Checked, producer: Stage, consumer: Option<Stage>) -> VaryingCount {
    let symbols = &checked.declared.symbols;
    let mut count = VaryingCount { producer, consumer, slots: 0, patch_slots: 0 };
    for (id, output) in symbols.generic(producer, Mode::Output) {
        if let Some(end) = checked.slots().end(symbols, id) {
            let used = if output.qualifiers.patch { &mut count.patch_slots } else { &mut count.slots };
            *used = end.max(*used);
        }
    }
    count
}
