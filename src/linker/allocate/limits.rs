//! Counts what the active resources use of each limit.

use super::Allocator;
use super::measure::{Bound, Contribution};
use crate::Stage;
use crate::diagnostics::{Diagnostic, codes};
use crate::linker::declare::{Block, DeclaredStage, Global, GlobalId, Scope, StageIo};
use crate::linker::ids::entries;
use crate::linker::leaves;
use crate::linker::optimize::VaryingCount;
use crate::nir::layout::Rules;
use crate::nir::{Mode, Packing, Type};
use crate::target::Limit;

/// The most entries that one block may put in the resource list.
const MOST_LEAVES: u32 = 1 << 18;

/// What has a limit in each stage, and another on the sum over the stages.
#[derive(Clone, Copy)]
enum Counted {
    Samplers,
    Images,
    Counters,
    CounterBuffers,
    UniformBlocks,
    StorageBlocks,
}

impl Counted {
    const ALL: [Self; 6] =
        [Self::Samplers, Self::Images, Self::Counters, Self::CounterBuffers, Self::UniformBlocks, Self::StorageBlocks];

    fn name(self) -> &'static str {
        match self {
            Self::Samplers => "samplers",
            Self::Images => "images",
            Self::Counters => "atomic counters",
            Self::CounterBuffers => "counter buffers",
            Self::UniformBlocks => "uniform blocks",
            Self::StorageBlocks => "storage blocks",
        }
    }

    fn stage_limit(self, stage: Stage) -> Limit {
        match self {
            Self::Samplers => Limit::texture_units(stage),
            Self::Images => Limit::image_uniforms(stage),
            Self::Counters => Limit::atomic_counters(stage),
            Self::CounterBuffers => Limit::atomic_counter_buffers(stage),
            Self::UniformBlocks => Limit::uniform_blocks(stage),
            Self::StorageBlocks => Limit::storage_blocks(stage),
        }
    }

    fn combined_limit(self) -> Limit {
        match self {
            Self::Samplers => Limit::CombinedTextureImageUnits,
            Self::Images => Limit::CombinedImageUniforms,
            Self::Counters => Limit::CombinedAtomicCounters,
            Self::CounterBuffers => Limit::CombinedAtomicCounterBuffers,
            Self::UniformBlocks => Limit::CombinedUniformBlocks,
            Self::StorageBlocks => Limit::CombinedShaderStorageBlocks,
        }
    }
}

impl<'a> Allocator<'a> {
    pub(super) fn check_limits(&mut self) {
        for count in &self.activity.varyings {
            self.check_varyings(count);
        }
        self.check_blocks(Mode::Ubo, Limit::UniformBlockSize, Limit::UniformBufferBindings);
        self.check_blocks(Mode::Ssbo, Limit::ShaderStorageBlockSize, Limit::ShaderStorageBufferBindings);
        self.check_counter_buffer_sizes();
        for stage in self.declared.stages() {
            self.check_uniform_components(stage.stage);
            match stage.stage {
                Stage::Compute => self.check_shared_memory(),
                Stage::Geometry => self.check_total_outputs(stage, Limit::GeometryTotalOutputComponents),
                Stage::TessControl => self.check_total_outputs(stage, Limit::TessControlTotalOutputComponents),
                _ => {}
            }
        }
        let mut writable = Vec::new();
        for counted in Counted::ALL {
            if let Some(contributions) = self.check_count(counted)
                && matches!(counted, Counted::Images | Counted::StorageBlocks)
            {
                writable.extend(contributions);
            }
        }
        if !writable.is_empty() {
            self.check_output_resources(writable);
        }
        // Too many components make too many locations, which would be no news.
        if !self.reporter.has_errors() {
            self.check_uniform_locations();
        }
    }

    /// The globals of a mode that a stage uses, each with an amount, where that is not 0.
    fn active_globals(
        &self,
        stage: Stage,
        mode: Mode,
        amount: impl Fn(GlobalId, &Global) -> u32,
    ) -> Vec<Contribution<'a>> {
        entries(&self.symbols.globals)
            .filter(|&(id, it)| it.mode == mode && self.activity.stages(id).contains(stage) && !it.is_built_in())
            .map(|(id, global)| Contribution::of(global, amount(id, global)))
            .filter(|contribution| contribution.amount > 0)
            .collect()
    }

    fn active_blocks(&self, stage: Stage, mode: Mode, per_instance: impl Fn(&Block) -> u32) -> Vec<Contribution<'a>> {
        let mut contributions = Vec::new();
        for block in self.symbols.blocks_of(Scope::Program, mode) {
            let is_declared = self.symbols.members(block).next().is_some_and(|it| it.declared_in.contains(stage));
            // Unless it is `packed`, a block is active in each stage that declares it.
            let is_kept = is_declared && block.qualifiers.packing != Some(Packing::Packed);
            if is_kept || self.block_stages(block).contains(stage) {
                let amount = per_instance(block).saturating_mul(self.symbols.types.elements(block.ty));
                contributions.push(Contribution::of_block(block, amount));
            }
        }
        contributions
    }

    /// Each buffer is counted under the first of its counters.
    fn active_counter_buffers(&self, stage: Stage) -> Vec<Contribution<'a>> {
        let mut bindings = Vec::new();
        let mut contributions = Vec::new();
        for (id, counter) in self.symbols.counters() {
            if self.activity.stages(id).contains(stage) && !bindings.contains(&counter.counter_binding()) {
                bindings.push(counter.counter_binding());
                contributions.push(Contribution::of(counter, 1));
            }
        }
        contributions
    }

    fn count_in_stage(&self, counted: Counted, stage: Stage) -> Vec<Contribution<'a>> {
        let opaque = |wanted: fn(Type) -> bool| {
            let count = |_, uniform: &Global| match uniform.qualifiers.bindless {
                // A handle takes no unit.
                true => 0,
                false => leaves::count_elements(&self.symbols.types, uniform.ty, wanted),
            };
            self.active_globals(stage, Mode::Uniform, count)
        };
        match counted {
            Counted::Samplers => opaque(|ty| ty.as_sampler().is_some()),
            Counted::Images => opaque(|ty| ty.as_image().is_some()),
            Counted::Counters => opaque(|ty| ty == Type::ATOMIC_UINT),
            Counted::CounterBuffers => self.active_counter_buffers(stage),
            Counted::UniformBlocks => self.active_blocks(stage, Mode::Ubo, |_| 1),
            Counted::StorageBlocks => self.active_blocks(stage, Mode::Ssbo, |_| 1),
        }
    }

    /// Checks the limit of each stage, and if all fit the one on their sum. Returns what was counted if that fits too.
    fn check_count(&mut self, counted: Counted) -> Option<Vec<Contribution<'a>>> {
        let mut all = Vec::new();
        let mut fits = true;
        for &DeclaredStage { stage, .. } in self.declared.stages() {
            let contributions = self.count_in_stage(counted, stage);
            fits &= self.measure(Scope::Stage(stage), counted.name(), counted.stage_limit(stage), &contributions);
            all.extend(contributions);
        }
        (fits && self.measure(Scope::Program, counted.name(), counted.combined_limit(), &all)).then_some(all)
    }

    fn check_output_resources(&mut self, mut writable: Vec<Contribution<'a>>) {
        let locations = |_, output: &Global| self.symbols.types.attribute_locations(output.ty);
        writable.extend(self.active_globals(Stage::Fragment, Mode::Output, locations));
        let what = "images, storage blocks and fragment outputs";
        self.measure(Scope::Program, what, Limit::CombinedShaderOutputResources, &writable);
    }

    fn check_varyings(&mut self, count: &VaryingCount) {
        if !StageIo::outputs(count.producer).are_varyings() {
            return;
        }
        for (patch, used, what) in [(false, count.slots, "varying vectors"), (true, count.patch_slots, "patch vectors")]
        {
            let contributions: Vec<_> = (self.symbols.generic(count.producer, Mode::Output))
                .filter(|(_, output)| output.qualifiers.patch == patch && output.uses.any())
                .map(|(_, output)| Contribution::of(output, self.symbols.slots(output)))
                .collect();
            let bound = self.tightest_varying_bound(count, patch);
            self.measure_total(Scope::Stage(count.producer), what, bound, used, &contributions);
        }
    }

    /// Of equal limits, it is the later one.
    fn tightest_varying_bound(&self, count: &VaryingCount, patch: bool) -> Bound {
        let tighter = |earlier, later| if self.allowed(later) <= self.allowed(earlier) { later } else { earlier };
        let mut bound = Bound::in_vectors(StageIo::outputs(count.producer).component_limit(patch));
        if let Some(consumer) = count.consumer {
            bound = tighter(bound, Bound::in_vectors(StageIo::inputs(consumer).component_limit(patch)));
        }
        if count.consumer == Some(Stage::Fragment) && self.declared.version.es {
            bound = tighter(bound, Bound::of(Limit::VaryingVectors));
        }
        bound
    }

    fn check_uniform_components(&mut self, stage: Stage) {
        let types = &self.symbols.types;
        let mut contributions = self.active_globals(stage, Mode::Uniform, |id, uniform| {
            let whole = types.words(uniform.ty);
            // An array counts only up to the last element that is read.
            match types.as_array(uniform.ty) {
                Some((element, _)) => types.words(element).saturating_mul(self.activity.active_elements(id)).min(whole),
                None => whole,
            }
        });
        let scope = Scope::Stage(stage);
        self.measure(scope, "uniform components", Limit::uniform_components(stage), &contributions);
        let blocks = self.active_blocks(stage, Mode::Ubo, |block| self.block_size(block) / 4);
        if !blocks.is_empty() && !self.reporter.has_errors() {
            contributions.extend(blocks);
            let limit = Limit::combined_uniform_components(stage);
            self.measure(scope, "uniform components with blocks", limit, &contributions);
        }
    }

    fn check_uniform_locations(&mut self) {
        let contributions: Vec<_> = (self.symbols.uniforms())
            .filter(|&(id, it)| !it.is_built_in() && (it.location().is_some() || self.activity.is_active(id)))
            .map(|(_, uniform)| Contribution::of(uniform, self.symbols.uniform_locations(uniform)))
            .collect();
        self.measure(Scope::Program, "uniform locations", Limit::UniformLocations, &contributions);
    }

    fn check_blocks(&mut self, mode: Mode, size_limit: Limit, binding_limit: Limit) {
        let symbols = self.symbols;
        let types = &symbols.types;
        for block in symbols.blocks_of(Scope::Program, mode) {
            let sizes: Vec<_> =
                symbols.members(block).map(|it| Contribution::of(it, types.extent(it.ty, block.rules).size)).collect();
            let what = format!("bytes in block `{}`", block.name);
            if !self.measure_total(Scope::Program, &what, Bound::of(size_limit), self.block_size(block), &sizes) {
                continue;
            }
            let instances = types.elements(block.ty);
            let leaf_counts = symbols.members(block).map(|member| leaves::count(types, self.listed_type(member)));
            let listed = leaf_counts.fold(0, u32::saturating_add);
            let fault = if instances > self.declared.limit(binding_limit) {
                format!("is an array of {instances}, {}", self.declared.allowance(binding_limit))
            } else if listed > MOST_LEAVES {
                format!("has {listed} variables, but glslink lists at most {MOST_LEAVES}")
            } else {
                continue;
            };
            self.reporter.error(block.span, codes::LIMIT_EXCEEDED, format!("block `{}` {fault}", block.name));
        }
    }

    fn check_counter_buffer_sizes(&self) {
        let limit = Limit::AtomicCounterBufferSize;
        for (id, counter) in self.symbols.counters() {
            let end = self.symbols.counter_bytes(counter).end;
            if self.activity.is_active(id) && end > self.declared.limit(limit) {
                let allowance = self.declared.allowance(limit);
                let message = format!("`{}` needs a buffer of {end} bytes, {allowance}", counter.name);
                self.reporter.error(counter.span, codes::LIMIT_EXCEEDED, message);
            }
        }
    }

    fn check_shared_memory(&mut self) {
        let size = |_, shared: &Global| self.symbols.types.extent(shared.ty, Rules::STD430).size;
        let sizes = self.active_globals(Stage::Compute, Mode::Shared, size);
        self.measure(Scope::Stage(Stage::Compute), "bytes of shared memory", Limit::ComputeSharedMemorySize, &sizes);
    }

    /// All that one invocation or patch of a stage may write.
    fn check_total_outputs(&self, stage: &DeclaredStage, limit: Limit) {
        let symbols = self.symbols;
        let vertices = stage.layout.vertices.expect("the rules require a vertex count of this stage");
        let mut used = 0_u32;
        for (_, output) in symbols.of_stage(stage.stage, Mode::Output).filter(|(_, it)| it.uses.written.is_some()) {
            let copies = if output.qualifiers.patch { 1 } else { vertices };
            let components = symbols.types.words(symbols.vertex_type(output)).saturating_mul(symbols.instances(output));
            used = used.saturating_add(components.saturating_mul(copies));
        }
        if used > self.declared.limit(limit) {
            let allowance = self.declared.allowance(limit);
            let message = format!("the {} shader can write {used} components in all, {allowance}", stage.stage);
            let is_error = self.declared.target.is_strict();
            self.reporter.add(stage.span().attach(Diagnostic::leniency(
                is_error,
                codes::TOTAL_OUTPUT_COMPONENTS,
                message,
            )));
        }
    }
}
