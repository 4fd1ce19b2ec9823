//! Counts what the active resources use of each limit.

use std::cmp::Reverse;

use super::Allocator;
use crate::Stage;
use crate::diagnostics::{Diagnostic, codes};
use crate::linker::activity::VaryingCount;
use crate::linker::locations::component_limit;
use crate::linker::report::Place;
use crate::linker::symbols::{Block, Global, GlobalId};
use crate::linker::{LimitUse, leaves};
use crate::nir::layout::{Rules, align_up};
use crate::nir::{Mode, Packing, Type, TypeKind, Types};
use crate::target::Limit;

/// The most entries that one variable or block may put in the resource list.
const MOST_LEAVES: u32 = 1 << 18;

/// Something that uses a part of a limit.
#[derive(Clone, Copy)]
pub(super) struct User<'a> {
    name: &'a str,
    place: Place<'a>,
    amount: u32,
}

impl<'a> User<'a> {
    pub fn of(global: &Global<'a>, amount: u32) -> Self {
        Self { name: global.name, place: global.place, amount }
    }

    pub fn new(name: &'a str, place: Place<'a>, amount: u32) -> Self {
        Self { name, place, amount }
    }

    fn of_block(block: &Block<'a>, amount: u32) -> Self {
        Self { name: block.name, place: block.place, amount }
    }
}

/// How many of the basic types inside `ty` pass a test.
pub(super) fn count_of(types: &Types, ty: Type, wanted: fn(Type) -> bool) -> u32 {
    match types.kind(ty) {
        TypeKind::Array(element, length) => count_of(types, element, wanted).saturating_mul(length.unwrap_or(1)),
        TypeKind::Struct(structure) => {
            structure.fields.iter().fold(0, |sum, field| sum.saturating_add(count_of(types, field.ty, wanted)))
        }
        _ => wanted(ty).into(),
    }
}

fn total(users: &[User]) -> u32 {
    users.iter().fold(0, |sum, user| sum.saturating_add(user.amount))
}

impl<'a> Allocator<'a, '_> {
    /// Records the sum of what the users take, in units of `unit` components, and returns whether it fits.
    pub(super) fn measure(
        &mut self,
        stage: Option<Stage>,
        what: &str,
        limit: Limit,
        unit: u32,
        users: Vec<User<'a>>,
    ) -> bool {
        self.record(stage, what, (limit, unit), total(&users), users)
    }

    fn record(
        &mut self,
        stage: Option<Stage>,
        what: &str,
        (limit, unit): (Limit, u32),
        used: u32,
        mut users: Vec<User<'a>>,
    ) -> bool {
        let allowed = self.linker.limit(limit) / unit;
        if used > allowed {
            users.sort_by_key(|user| Reverse(user.amount));
            let owner = stage.map_or("the program".into(), |stage| format!("the {stage} shader"));
            let divided = if unit == 1 { String::new() } else { format!(" / {unit}") };
            let most =
                users.first().map_or(String::new(), |user| format!("; `{}` uses most, {}", user.name, user.amount));
            let message = format!(
                "{owner} uses {used} {what}, but the target allows {allowed} ({}{divided}){most}",
                limit.name()
            );
            let error = users
                .first()
                .map_or(self.linker.units[0].place(), |user| user.place)
                .error(codes::LIMIT_EXCEEDED, message);
            let next = users.iter().skip(1).take(3).filter(|user| user.amount > 0);
            self.report.add(next.fold(error, |error, user| {
                error.with_related(user.place.locate(), format!("this uses {}", user.amount))
            }));
        } else if used > 0 {
            let what = stage.map_or_else(|| what.into(), |stage| format!("{stage} {what}"));
            self.done.limits.push(LimitUse { what, limit: limit.name().into(), used, allowed });
        }
        used <= allowed
    }

    /// The globals of a mode that a stage uses, each with an amount, where that is not 0.
    fn users(&self, stage: Stage, mode: Mode, amount: impl Fn(GlobalId, &Global) -> u32) -> Vec<User<'a>> {
        let globals = self.symbols.globals.iter().enumerate();
        let active = globals
            .filter(|&(id, it)| it.mode == mode && self.activity.stages[id].contains(stage) && !it.is_built_in());
        active.map(|(id, global)| User::of(global, amount(id, global))).filter(|user| user.amount > 0).collect()
    }

    fn block_users(&self, stage: Stage, mode: Mode, each: impl Fn(&Block) -> u32) -> Vec<User<'a>> {
        // Unless it is `packed`, a block is active in each stage that declares it.
        let is_kept = |block: &Block| {
            block.qualifiers.packing != Some(Packing::Packed)
                && block.members.first().is_some_and(|&id| self.symbols.globals[id].declared_in.contains(stage))
        };
        let active =
            self.symbols.blocks_of(None, mode).filter(|(_, it)| is_kept(it) || self.block_stages(it).contains(stage));
        active
            .map(|(_, block)| User::of_block(block, each(block).saturating_mul(self.symbols.elements(block.ty))))
            .collect()
    }

    fn counter_buffer_users(&self, stage: Stage) -> Vec<User<'a>> {
        let mut seen = Vec::new();
        let counters = self.active_counters().filter(|&(id, _)| self.activity.stages[id].contains(stage));
        let firsts = counters.filter(|(_, counter)| {
            let binding = counter.qualifiers.binding.unwrap_or(0);
            !seen.contains(&binding) && (seen.push(binding), true).1
        });
        firsts.map(|(_, counter)| User::of(counter, 1)).collect()
    }

    pub(super) fn check_limits(&mut self) {
        self.activity.varyings.iter().for_each(|count| self.check_varyings(count));
        self.check_block_sizes();
        let mut components_fit = true;
        for unit in &self.linker.units {
            components_fit &= self.check_uniform_components(unit.stage);
            self.check_stage_outputs(unit.stage);
        }
        let types = &self.symbols.types;
        let opaque =
            |wanted| move |this: &Self, stage| this.users(stage, Mode::Uniform, |_, it| count_of(types, it.ty, wanted));
        let blocks = |mode| move |this: &Self, stage| this.block_users(stage, mode, |_| 1);
        self.check_stages(
            "samplers",
            Limit::texture_units,
            Limit::CombinedTextureImageUnits,
            opaque(|ty| ty.as_sampler().is_some()),
        );
        let mut outputs = self.check_stages(
            "images",
            Limit::image_uniforms,
            Limit::CombinedImageUniforms,
            opaque(|ty| ty.as_image().is_some()),
        );
        self.check_stages(
            "atomic counters",
            Limit::atomic_counters,
            Limit::CombinedAtomicCounters,
            opaque(|ty| ty == Type::ATOMIC_UINT),
        );
        self.check_stages(
            "counter buffers",
            Limit::atomic_counter_buffers,
            Limit::CombinedAtomicCounterBuffers,
            Self::counter_buffer_users,
        );
        self.check_stages("uniform blocks", Limit::uniform_blocks, Limit::CombinedUniformBlocks, blocks(Mode::Ubo));
        outputs.extend(self.check_stages(
            "storage blocks",
            Limit::storage_blocks,
            Limit::CombinedShaderStorageBlocks,
            blocks(Mode::Ssbo),
        ));
        if !outputs.is_empty() {
            outputs.extend(self.users(Stage::Fragment, Mode::Output, |_, output| types.attribute_locations(output.ty)));
            self.measure(
                None,
                "images, storage blocks and fragment outputs",
                Limit::CombinedShaderOutputResources,
                1,
                outputs,
            );
        }
        if components_fit && !self.report.has_errors() {
            self.check_uniform_locations();
        }
    }

    /// Checks a limit of each stage, and if all fit the one on their sum. Returns the users if that fits too.
    fn check_stages(
        &mut self,
        what: &str,
        each: fn(Stage) -> Limit,
        combined: Limit,
        users: impl Fn(&Self, Stage) -> Vec<User<'a>>,
    ) -> Vec<User<'a>> {
        let (mut all, mut fits) = (Vec::new(), true);
        for unit in &self.linker.units {
            let users = users(self, unit.stage);
            all.extend_from_slice(&users);
            fits &= self.measure(Some(unit.stage), what, each(unit.stage), 1, users);
        }
        if fits && self.measure(None, what, combined, 1, all.clone()) { all } else { Vec::new() }
    }

    fn check_varyings(&mut self, &VaryingCount { producer, consumer, slots, patch_slots }: &VaryingCount) {
        if matches!(producer, Stage::Fragment | Stage::Compute) {
            return;
        }
        for (patch, used, what) in [(false, slots, "varying vectors"), (true, patch_slots, "patch vectors")] {
            let mut limits = vec![(component_limit(producer, Mode::Output, patch), 4)];
            limits.extend(consumer.map(|stage| (component_limit(stage, Mode::Input, patch), 4)));
            limits.extend(
                (consumer == Some(Stage::Fragment) && self.linker.version.es).then_some((Limit::VaryingVectors, 1)),
            );
            let tightest =
                limits.iter().rev().min_by_key(|&&(limit, unit)| self.linker.limit(limit) / unit).unwrap_or(&limits[0]);
            let outputs = self
                .symbols
                .generic(producer, Mode::Output)
                .filter(|(_, it)| it.qualifiers.patch == patch && it.uses.first().is_some());
            let users = outputs.map(|(_, output)| User::of(output, self.symbols.slots(output))).collect();
            self.record(Some(producer), what, *tightest, used, users);
        }
    }

    fn check_uniform_components(&mut self, stage: Stage) -> bool {
        let mut users = self.users(stage, Mode::Uniform, |id, uniform| {
            // An array counts only up to the last element that is read.
            let (words, live) = (self.symbols.types.words(uniform.ty), self.activity.lengths[id].max(1));
            match self.symbols.types.as_array(uniform.ty) {
                Some((element, _)) => self.symbols.types.words(element).saturating_mul(live).min(words),
                None => words,
            }
        });
        if !self.measure(Some(stage), "uniform components", Limit::uniform_components(stage), 1, users.clone()) {
            return false;
        }
        let blocks = self.block_users(stage, Mode::Ubo, |block| self.block_size(block) / 4);
        if !blocks.is_empty() && !self.report.has_errors() {
            users.extend(blocks);
            self.measure(
                Some(stage),
                "uniform components with blocks",
                Limit::combined_uniform_components(stage),
                1,
                users,
            );
        }
        true
    }

    fn check_uniform_locations(&mut self) {
        let uniforms = self.symbols.of(None, Mode::Uniform).filter(|(_, it)| !it.is_built_in());
        let located =
            uniforms.filter(|&(id, it)| it.qualifiers.location.is_some() || !self.activity.stages[id].is_empty());
        let users = located.map(|(_, it)| User::of(it, self.symbols.uniform_locations(it.ty))).collect();
        self.measure(None, "uniform locations", Limit::UniformLocations, 1, users);
    }

    /// The bytes that a buffer must hold for one instance.
    pub(super) fn block_size(&self, block: &Block) -> u32 {
        let types = &self.symbols.types;
        align_up(types.extent(types.innermost(block.ty), block.rules).size, 16)
    }

    fn check_block_sizes(&mut self) {
        let types = &self.symbols.types;
        for (mode, limit, bindings) in [
            (Mode::Ubo, Limit::UniformBlockSize, Limit::UniformBufferBindings),
            (Mode::Ssbo, Limit::ShaderStorageBlockSize, Limit::ShaderStorageBufferBindings),
        ] {
            for (_, block) in self.symbols.blocks_of(None, mode) {
                let members = || block.members.iter().map(|&id| &self.symbols.globals[id]);
                let users = members().map(|it| User::of(it, types.extent(it.ty, block.rules).size)).collect();
                let listed =
                    members().fold(0_u32, |sum, it| sum.saturating_add(leaves::count(types, self.listed_type(it))));
                let instances = self.symbols.elements(block.ty);
                let fault = if !self.record(
                    None,
                    &format!("bytes in block `{}`", block.name),
                    (limit, 1),
                    self.block_size(block),
                    users,
                ) {
                    continue;
                } else if instances > self.linker.limit(bindings) {
                    format!("is an array of {instances}, {}", self.linker.allowance(bindings))
                } else if listed > MOST_LEAVES {
                    format!("has {listed} variables, but glslink lists at most {MOST_LEAVES}")
                } else {
                    continue;
                };
                self.report.error(block.place, codes::LIMIT_EXCEEDED, format!("block `{}` {fault}", block.name));
            }
        }
        for (_, counter) in self.active_counters() {
            let end = counter
                .qualifiers
                .offset
                .unwrap_or(0)
                .saturating_add(self.symbols.elements(counter.ty).saturating_mul(4));
            if end > self.linker.limit(Limit::AtomicCounterBufferSize) {
                let message = format!(
                    "`{}` needs a buffer of {end} bytes, {}",
                    counter.name,
                    self.linker.allowance(Limit::AtomicCounterBufferSize)
                );
                self.report.error(counter.place, codes::LIMIT_EXCEEDED, message);
            }
        }
    }

    /// Shared memory, and all that one invocation or patch of a stage may write.
    fn check_stage_outputs(&mut self, stage: Stage) {
        let (types, Some(unit)) = (&self.symbols.types, self.linker.unit(stage)) else { return };
        let limit = match stage {
            Stage::Compute => {
                let users = self.users(stage, Mode::Shared, |_, shared| types.extent(shared.ty, Rules::STD430).size);
                self.measure(Some(stage), "bytes of shared memory", Limit::ComputeSharedMemorySize, 1, users);
                return;
            }
            Stage::Geometry => Limit::GeometryTotalOutputComponents,
            Stage::TessControl => Limit::TessControlTotalOutputComponents,
            _ => return,
        };
        let written = self.symbols.of(Some(stage), Mode::Output).filter(|(_, output)| output.uses.written.is_some());
        let used = written.fold(0_u32, |sum, (_, output)| {
            let copies = if output.qualifiers.patch { 1 } else { unit.layout.vertices.unwrap_or(1) };
            let words = types.words(self.symbols.port_type(output)).saturating_mul(self.symbols.instances(output));
            sum.saturating_add(words.saturating_mul(copies))
        });
        if used > self.linker.limit(limit) {
            let message =
                format!("the {stage} shader can write {used} components in all, {}", self.linker.allowance(limit));
            self.report.add(unit.place().holds(Diagnostic::leniency(
                self.linker.target.is_strict(),
                codes::TOTAL_OUTPUT_COMPONENTS,
                message,
            )));
        }
    }
}
