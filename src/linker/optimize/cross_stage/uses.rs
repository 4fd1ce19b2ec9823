//! Who stores and who reads each scalar that passes between two stages.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::access::{SlotComponent, lanes};
use super::scalars::Lane;
use crate::Stage;
use crate::nir::io::Address;
use crate::nir::lower::Components;
use crate::nir::opt::demanded_lanes;
use crate::nir::{Builtin, Interpolation, Mode, Op, Regions, Sampling, Scalar, Shader, Slot, Value, VarId, Variable};

/// What the scalars that share a slot must have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum PackingClass {
    /// One for each vertex, and the rasterizer does not interpolate it.
    Flat,
    Patch,
    Interpolated {
        perspective: bool,
        sampling: Sampling,
    },
    /// Only transform feedback, or the producer itself, reads it.
    Unread {
        stream: u32,
    },
}

impl PackingClass {
    pub fn of(reader: Option<Stage>, variable: &Variable, scalar: Scalar) -> Self {
        let qualifiers = &variable.qualifiers;
        if matches!(variable.first_slot(), Slot::Patch(_)) {
            return Self::Patch;
        }
        let can_interpolate = scalar == Scalar::Float && qualifiers.interpolation != Some(Interpolation::Flat);
        match reader {
            None => Self::Unread { stream: qualifiers.stream },
            Some(Stage::Fragment) if can_interpolate => Self::Interpolated {
                perspective: qualifiers.interpolation != Some(Interpolation::NoPerspective),
                sampling: qualifiers.sampling,
            },
            Some(_) => Self::Flat,
        }
    }

    pub fn is_unread(self) -> bool {
        matches!(self, Self::Unread { .. })
    }

    /// Gives a new variable the qualifiers of this class.
    pub fn qualify(self, variable: &mut Variable) {
        let qualifiers = &mut variable.qualifiers;
        if let Self::Interpolated { perspective, sampling } = self {
            qualifiers.interpolation = if perspective { None } else { Some(Interpolation::NoPerspective) };
            qualifiers.sampling = sampling;
        } else {
            qualifiers.interpolation = Some(Interpolation::Flat);
        }
        if let Self::Unread { stream } = self {
            qualifiers.stream = stream;
        }
        qualifiers.patch = self == Self::Patch;
    }
}

/// One store of a scalar.
#[derive(Clone, Copy)]
pub(super) struct Store {
    pub source: Lane,
    /// Stores of one basic block always run together. An emitted vertex and a barrier also end one.
    pub basic_block: u32,
    pub vertex: Option<Value>,
    /// Whether it is outside every `if` and loop.
    pub unconditional: bool,
}

/// One lane of a varying.
pub(super) struct ScalarVarying {
    pub scalar: Scalar,
    pub class: PackingClass,
    pub output: Option<VarId>,
    /// The variable that the consumer reads it through, if it does.
    pub input: Option<VarId>,
    pub stores: SmallVec<[Store; 1]>,
    /// Whether something besides the consumer needs it: transform feedback, fixed function or the producer.
    pub observed: bool,
    /// Whether a dynamic index can reach it, so that it moves only with its whole variable.
    pub indexed: bool,
    /// Whether the consumer interpolates it at a position of its own choice.
    pub resampled: bool,
}

impl ScalarVarying {
    fn unused(scalar: Scalar, class: PackingClass) -> Self {
        Self {
            scalar,
            class,
            output: None,
            input: None,
            stores: SmallVec::new(),
            observed: false,
            indexed: false,
            resampled: false,
        }
    }

    pub fn is_needed(&self) -> bool {
        self.input.is_some() || self.observed || self.indexed
    }

    /// Its store, if it has just one and that always runs.
    pub fn only_store(&self) -> Option<&Store> {
        match &self.stores[..] {
            [store] if store.unconditional => Some(store),
            _ => None,
        }
    }

    /// How many components it takes.
    pub fn width(&self) -> u8 {
        width_of(self.scalar)
    }
}

/// How many 32-bit components a scalar takes.
pub(super) fn width_of(scalar: Scalar) -> u8 {
    if scalar.is_64_bit() { 2 } else { 1 }
}

pub(super) struct VaryingUses {
    /// The scalars that are accessed directly or captured, in order of slot and component.
    pub varyings: IndexMap<SlotComponent, ScalarVarying, FxBuildHasher>,
    /// The components of the variables that either stage indexes dynamically.
    pub indexed: Components,
    /// The lanes that are needed of each of the consumer's values, if there is a consumer.
    pub demanded: Option<Vec<u8>>,
}

impl VaryingUses {
    pub fn of(producer: &Shader, consumer: Option<&Shader>) -> Self {
        let varyings = IndexMap::with_capacity_and_hasher(28, FxBuildHasher);
        let mut uses = Self { varyings, indexed: Components::default(), demanded: None };
        uses.add_producer(producer);
        if let Some(consumer) = consumer {
            uses.add_consumer(consumer);
        }
        uses.add_feedback(producer);
        uses.mark_indexed(producer, consumer);
        uses.mark_fixed_function_reads(consumer.map(|consumer| consumer.stage));
        uses.varyings.sort_unstable_keys();
        uses
    }

    /// The scalars that the consumer reads directly.
    pub fn read(&self) -> impl Iterator<Item = (SlotComponent, &ScalarVarying)> {
        let read = self.varyings.iter().filter(|(_, varying)| varying.input.is_some());
        read.map(|(&component, varying)| (component, varying))
    }

    fn entry(&mut self, component: SlotComponent, scalar: Scalar, class: PackingClass) -> &mut ScalarVarying {
        self.varyings.entry(component).or_insert_with(|| ScalarVarying::unused(scalar, class))
    }

    /// The address of a direct access of this mode. A dynamic one is noted as such.
    #[inline(always)]
    fn direct_address(&mut self, shader: &Shader, mode: Mode, access: Value) -> Option<Address> {
        let address = shader.io_layout().accessed(shader.main(), access)?;
        if shader.variables[address.variable].mode != mode {
            return None;
        }
        if !address.dynamic.is_empty() {
            self.indexed.add(shader, address.variable);
            return None;
        }
        Some(address)
    }

    fn add_producer(&mut self, shader: &Shader) {
        let function = shader.main();
        let mut regions = Regions::default();
        let mut basic_block = 0;
        for &access in function.body() {
            let op = function.op(access);
            regions.advance(access, op);
            if op.is_marker() || matches!(op, Op::EmitVertex(_) | Op::Barrier(_)) {
                basic_block += 1;
            }
            let Some(address) = self.direct_address(shader, Mode::Output, access) else { continue };
            let class = PackingClass::of(None, &shader.variables[address.variable], address.scalar);
            let mask = op.stored_operand().map_or(function.ty(access).full_mask(), |(_, mask)| mask);
            for lane in lanes(mask) {
                let varying = self.entry(SlotComponent::of_lane(shader, &address, lane), address.scalar, class);
                varying.output = Some(address.variable);
                match function.operands(access).get(1) {
                    Some(&stored) => varying.stores.push(Store {
                        source: Lane::source_of(function, stored, lane),
                        basic_block,
                        vertex: address.vertex,
                        unconditional: regions.depth() == 0,
                    }),
                    // The producer reads it back.
                    None => varying.observed = true,
                }
            }
        }
    }

    fn add_consumer(&mut self, shader: &Shader) {
        let function = shader.main();
        let demanded = demanded_lanes(function);
        for &access in function.body() {
            let Some(address) = self.direct_address(shader, Mode::Input, access) else { continue };
            let class = PackingClass::of(Some(shader.stage), &shader.variables[address.variable], address.scalar);
            for lane in lanes(demanded[access.index()]) {
                let varying = self.entry(SlotComponent::of_lane(shader, &address, lane), address.scalar, class);
                varying.input = Some(address.variable);
                varying.class = class;
                varying.resampled |= !matches!(function.op(access), Op::Load);
            }
        }
        self.demanded = Some(demanded);
    }

    fn add_feedback(&mut self, producer: &Shader) {
        for output in &producer.xfb.outputs {
            let class = PackingClass::Unread { stream: output.stream.into() };
            let mut component = output.component;
            while component < output.component + output.count {
                let varying = self.entry(SlotComponent { slot: output.slot, component }, Scalar::Uint, class);
                varying.observed = true;
                component += varying.width();
            }
        }
    }

    fn mark_indexed(&mut self, producer: &Shader, consumer: Option<&Shader>) {
        let is_indexed = |shader: &Shader, variable: Option<VarId>| {
            variable.is_some_and(|id| self.indexed.overlap(shader.io_layout(), &shader.variables[id]))
        };
        for varying in self.varyings.values_mut() {
            varying.indexed = is_indexed(producer, varying.output)
                || consumer.is_some_and(|consumer| is_indexed(consumer, varying.input));
        }
    }

    fn mark_fixed_function_reads(&mut self, consumer: Option<Stage>) {
        // The rasterizer may give a back colour to a shader that reads the front one.
        let mut back_colors = Vec::new();
        if consumer == Some(Stage::Fragment) {
            back_colors.extend(self.read().filter_map(|(component, _)| component.back_color()));
        }
        for (component, varying) in &mut self.varyings {
            if let Some(builtin) = component.slot.builtin() {
                varying.observed |=
                    consumer.is_none() || !is_only_for_shaders(builtin) || back_colors.contains(component);
            }
        }
    }
}

/// Whether only a shader, and no fixed function, reads this built-in once there is a next stage.
fn is_only_for_shaders(builtin: Builtin) -> bool {
    use Builtin::{BackColor, BackSecondaryColor, FogFragCoord, FrontColor, FrontSecondaryColor, TexCoord};
    matches!(builtin, FrontColor | FrontSecondaryColor | BackColor | BackSecondaryColor | TexCoord | FogFragCoord)
}
