//! Which globals are active: those that the optimised IR uses, or as an upper bound those that the source does.

use super::merge::Merged;
use super::symbols::{GlobalId, Symbols};
use super::{Linker, Stages};
use crate::Stage;
use crate::nir::{Mode, Op, Shader, Slot, Variable};

/// The generic slots between two stages, or after the last.
pub(super) struct VaryingCount {
    pub producer: Stage,
    pub consumer: Option<Stage>,
    pub slots: u32,
    pub patch_slots: u32,
}

pub(super) struct Activity {
    /// The stages that use each global.
    pub stages: Vec<Stages>,
    /// How many elements of each uniform array's outermost dimension may be read.
    pub lengths: Vec<u32>,
    pub varyings: Vec<VaryingCount>,
}

impl Symbols<'_> {
    /// The global of a uniform, or the first member of a uniform or storage block.
    pub fn global_of(&self, stage: Stage, variable: &Variable) -> Option<GlobalId> {
        match variable.mode {
            Mode::Uniform => self.named(Some(stage), &variable.name).or(self.named(None, &variable.name)),
            Mode::Ubo | Mode::Ssbo => {
                self.blocks[self.block_named(None, variable.mode, &variable.name)?].members.first().copied()
            }
            _ => None,
        }
        .filter(|&id| self.globals[id].mode == variable.mode)
        // A uniform that moved here from another stage may share its name with something of this one.
        .or_else(|| self.named(None, &variable.name).filter(|_| variable.mode == Mode::Uniform))
    }
}

impl Activity {
    /// What is active whatever the code does: captured outputs, the built-ins and located varyings that the last
    /// stage writes, and uniforms that have an initialiser to query.
    pub fn kept(linker: &Linker) -> Self {
        let last = linker.units[linker.units.len() - 1].stage;
        let each = linker.symbols.globals.iter().enumerate().map(|(id, global)| {
            let initialised = global.mode == Mode::Uniform && global.initial_scalars().is_some();
            let is_fixed = global.builtin.is_some() || (global.location.is_some() && last != Stage::Fragment);
            let is_result = is_fixed && global.uses.written.is_some() && global.scope == Some(last);
            if initialised || is_result || linker.feedback.captures(id) {
                (global.declared_in, u32::MAX)
            } else {
                Default::default()
            }
        });
        let (stages, lengths) = each.unzip();
        Self { stages, lengths, varyings: Vec::new() }
    }

    /// All that the source statically uses, with the varyings unpacked.
    pub fn declared(linker: &Linker) -> Self {
        let symbols = &linker.symbols;
        let count = |producer, consumer| {
            let mut count = VaryingCount { producer, consumer, slots: 0, patch_slots: 0 };
            for (_, output) in symbols.generic(producer, Mode::Output) {
                let (end, first) = match output.placement.slot {
                    Some(Slot::Generic(first)) => (&mut count.slots, first),
                    Some(Slot::Patch(first)) => (&mut count.patch_slots, first),
                    _ => continue,
                };
                *end = symbols.slots(output).saturating_add(first.into()).max(*end);
            }
            count
        };
        let consumers = linker.units.iter().skip(1).map(|unit| Some(unit.stage)).chain([None]);
        let mut stages = Self::kept(linker).stages;
        stages.iter_mut().zip(&symbols.globals).for_each(|(stages, global)| *stages |= global.uses.stages);
        Self {
            stages,
            lengths: vec![u32::MAX; symbols.globals.len()],
            varyings: linker.units.iter().zip(consumers).map(|(unit, consumer)| count(unit.stage, consumer)).collect(),
        }
    }

    /// Notes the variables of some modes that a stage's code names.
    pub fn add_variables(&mut self, symbols: &Symbols, merged: &Merged, modes: &[Mode]) {
        let used = merged.shader.used_variables();
        for (&global, variable) in &merged.variables {
            if modes.contains(&symbols.globals[global].mode) && used.get(variable.index()) == Some(&true) {
                self.stages[global] |= merged.shader.stage.into();
            }
        }
    }

    /// Notes the uniforms, array elements and block members that a stage's code reaches.
    pub fn add_uniforms(&mut self, symbols: &Symbols, shader: &Shader) {
        let mut globals = vec![None; shader.variables.id_bound()];
        shader
            .variables
            .iter()
            .for_each(|(id, variable)| globals[id.index()] = symbols.global_of(shader.stage, variable));
        let code = shader.main();
        for &value in code.body() {
            // Whatever takes a deref as an operand, be it a longer deref, says which part of it is used.
            for &deref in code.operands(value) {
                let Some(mode @ (Mode::Uniform | Mode::Ubo | Mode::Ssbo)) = code.deref_mode(deref) else { continue };
                let Some(id) = code.deref_variable(deref).and_then(|variable| globals[variable.index()]) else {
                    continue;
                };
                let block = symbols.globals[id].block.map(|block| &symbols.blocks[block]);
                match (code.op(value), block) {
                    (op, None) if mode == Mode::Uniform && code.deref_parent(deref).is_none() => {
                        let index =
                            matches!(op, Op::DerefArray(_)).then(|| code.constant_index(code.operand(value, 1)));
                        self.lengths[id] =
                            index.flatten().map_or(u32::MAX, |index| index.saturating_add(1)).max(self.lengths[id]);
                        self.add_uniform(symbols, id, shader.stage);
                    }
                    (Op::DerefField(member, _), Some(block))
                        if code.deref_type(deref) == symbols.types.innermost(block.ty) =>
                    {
                        self.stages[block.members[member as usize]] |= shader.stage.into();
                    }
                    _ => {}
                }
            }
        }
    }

    /// A uniform that the optimiser moved to a later stage still counts for the stages whose source reads it.
    fn add_uniform(&mut self, symbols: &Symbols, id: GlobalId, stage: Stage) {
        let source = symbols.globals[id].uses.stages;
        self.stages[id] |= if source.contains(stage) { stage.into() } else { source };
    }
}
