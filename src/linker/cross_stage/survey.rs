//! Who stores and who reads each scalar that passes between two stages.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Stage;
use crate::nir::io::Address;
use crate::nir::lower::Components;
use crate::nir::opt::demanded_lanes;
use crate::nir::{
    Alu, Builtin, Function, Interpolation, Kind, Mode, Op, Rewrite, Sampling, Scalar, Shader, Slot, Value, VarId,
    Variable,
};

/// Where a scalar varying starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Word {
    pub slot: Slot,
    pub component: u8,
}

impl Word {
    /// The place of one lane of a direct access.
    pub fn of(shader: &Shader, address: &Address, lane: u8) -> Self {
        let word = address.word.saturating_add(u32::from(lane) * address.lane_words());
        Self::at(&shader.variables[address.variable], word)
    }

    /// The place that is `word` components from the start of a variable's first slot.
    pub fn at(variable: &Variable, word: u32) -> Self {
        Self { slot: variable.first_slot().advanced(word / 4), component: (word % 4) as u8 }
    }

    /// The same component of the back colour, for a front colour.
    pub fn back_color(self) -> Option<Self> {
        let back = match self.slot.builtin()? {
            Builtin::FrontColor => Builtin::BackColor,
            Builtin::FrontSecondaryColor => Builtin::BackSecondaryColor,
            _ => return None,
        };
        Some(Self { slot: Slot::Builtin(back, 0), ..self })
    }
}

/// What the scalars that share a slot must have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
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

impl Class {
    pub fn of(reader: Option<Stage>, variable: &Variable, scalar: Scalar) -> Self {
        let qualifiers = &variable.qualifiers;
        match reader {
            _ if matches!(variable.first_slot(), Slot::Patch(_)) => Self::Patch,
            None => Self::Unread { stream: qualifiers.stream },
            Some(Stage::Fragment)
                if scalar == Scalar::Float && qualifiers.interpolation != Some(Interpolation::Flat) =>
            {
                let perspective = qualifiers.interpolation != Some(Interpolation::NoPerspective);
                Self::Interpolated { perspective, sampling: qualifiers.sampling }
            }
            Some(_) => Self::Flat,
        }
    }
}

/// One store of a scalar.
#[derive(Clone, Copy)]
pub(super) struct Store {
    pub value: Value,
    pub lane: u8,
    /// Stores of one site always run together, for one emitted vertex.
    pub site: u32,
    pub vertex: Option<Value>,
    /// Whether it stands in no `if` or loop.
    pub unconditional: bool,
}

/// One lane of a varying.
pub(super) struct Varying {
    pub scalar: Scalar,
    pub class: Class,
    pub output: Option<VarId>,
    /// The variable that the consumer reads it through, if it does.
    pub input: Option<VarId>,
    pub stores: SmallVec<[Store; 1]>,
    /// Whether something besides the consumer needs it: transform feedback, fixed function or the producer.
    pub observed: bool,
    /// Whether a dynamic index can reach it, so that it moves only with its whole variable.
    pub indexed: bool,
    /// Whether the consumer interpolates it at a place of its own choice.
    pub resampled: bool,
}

impl Varying {
    pub fn is_needed(&self) -> bool {
        self.input.is_some() || self.observed || self.indexed
    }

    /// Its store, if it has just one and that always runs.
    pub fn only_store(&self) -> Option<&Store> {
        self.stores.first().filter(|store| store.unconditional && self.stores.len() == 1)
    }

    pub fn words(&self) -> u8 {
        1 + u8::from(self.scalar.is_64_bit())
    }
}

#[derive(Default)]
pub(super) struct Survey {
    /// The scalars that are accessed directly or captured, in order of place.
    pub varyings: IndexMap<Word, Varying, FxBuildHasher>,
    /// The components of the variables that either stage indexes dynamically.
    pub indexed: Components,
    /// The lanes that are needed of each of the consumer's values.
    pub demanded: Vec<u8>,
}

impl Survey {
    pub fn of(producer: &Shader, consumer: Option<&Shader>) -> Self {
        let mut survey = Self::default();
        survey.note_producer(producer);
        consumer.into_iter().for_each(|consumer| survey.note_consumer(consumer));
        survey.note_feedback(producer);
        let read_backs: Vec<Word> = survey.read().filter_map(|(word, _)| word.back_color()).collect();
        let rasterized = consumer.is_none_or(|consumer| consumer.stage == Stage::Fragment);
        for (word, varying) in &mut survey.varyings {
            let sides = [varying.output.map(|id| (producer, id)), consumer.zip(varying.input)];
            let overlaps = |(side, id): (&Shader, VarId)| survey.indexed.overlap(side.io_layout(), &side.variables[id]);
            varying.indexed = sides.into_iter().flatten().any(overlaps);
            varying.observed |= rasterized && read_backs.contains(word)
                || word.slot.builtin().is_some_and(|builtin| consumer.is_none() || !is_plain(builtin));
        }
        survey.varyings.sort_unstable_keys();
        survey
    }

    /// The scalars that the consumer reads directly.
    pub fn read(&self) -> impl Iterator<Item = (Word, &Varying)> {
        self.varyings.iter().filter(|(_, varying)| varying.input.is_some()).map(|(&word, varying)| (word, varying))
    }

    fn entry(&mut self, word: Word, scalar: Scalar, class: Class) -> &mut Varying {
        let (output, input, stores, observed, indexed, resampled) = Default::default();
        self.varyings.entry(word).or_insert(Varying {
            scalar,
            class,
            output,
            input,
            stores,
            observed,
            indexed,
            resampled,
        })
    }

    /// The address of a direct access of this mode. A dynamic one is noted as such.
    fn direct(&mut self, shader: &Shader, mode: Mode, access: Value) -> Option<Address> {
        let address = shader.io_layout().accessed(shader.main(), access)?;
        if shader.variables[address.variable].mode == mode && !address.dynamic.is_empty() {
            self.indexed.add(shader, address.variable);
        }
        (shader.variables[address.variable].mode == mode && address.dynamic.is_empty()).then_some(address)
    }

    fn note_producer(&mut self, shader: &Shader) {
        let (function, mut site, mut depth) = (shader.main(), 0, 0);
        for &access in function.body() {
            let op = function.op(access);
            site += u32::from(op.is_marker() || matches!(op, Op::EmitVertex(_) | Op::Barrier(_)));
            depth += i32::from(matches!(op, Op::If | Op::Loop)) - i32::from(matches!(op, Op::EndIf | Op::EndLoop));
            let Some(address) = self.direct(shader, Mode::Output, access) else { continue };
            let class = Class::of(None, &shader.variables[address.variable], address.scalar);
            for lane in lanes(op.stored_operand().map_or(function.ty(access).full_mask(), |(_, mask)| mask)) {
                let varying = self.entry(Word::of(shader, &address, lane), address.scalar, class);
                varying.output = Some(address.variable);
                if let Some(&stored) = function.operands(access).get(1) {
                    let (value, lane) = function.lane_source(stored, lane);
                    varying.stores.push(Store { value, lane, site, vertex: address.vertex, unconditional: depth == 0 });
                } else {
                    varying.observed = true;
                }
            }
        }
    }

    fn note_consumer(&mut self, shader: &Shader) {
        let (function, demanded) = (shader.main(), demanded_lanes(shader.main()));
        for &access in function.body() {
            let Some(address) = self.direct(shader, Mode::Input, access) else { continue };
            let class = Class::of(Some(shader.stage), &shader.variables[address.variable], address.scalar);
            for lane in lanes(demanded[access.index()]) {
                let varying = self.entry(Word::of(shader, &address, lane), address.scalar, class);
                (varying.input, varying.class) = (Some(address.variable), class);
                varying.resampled |= !matches!(function.op(access), Op::Load);
            }
        }
        self.demanded = demanded;
    }

    fn note_feedback(&mut self, producer: &Shader) {
        for output in &producer.xfb.outputs {
            let mut component = output.component;
            while component < output.component + output.count {
                let class = Class::Unread { stream: output.stream.into() };
                let varying = self.entry(Word { slot: output.slot, component }, Scalar::Uint, class);
                varying.observed = true;
                component += varying.words();
            }
        }
    }
}

/// Whether only a shader, and no fixed function, reads this built-in once there is a next stage.
fn is_plain(builtin: Builtin) -> bool {
    use Builtin::{BackColor, BackSecondaryColor, FogFragCoord, FrontColor, FrontSecondaryColor, TexCoord};
    matches!(builtin, FrontColor | FrontSecondaryColor | BackColor | BackSecondaryColor | TexCoord | FogFragCoord)
}

/// The lanes in a mask.
pub(super) fn lanes(mask: u8) -> impl Iterator<Item = u8> {
    (0..4).filter(move |lane| mask >> lane & 1 != 0)
}

/// One lane of one direct read of a varying.
pub(super) struct Read<'a> {
    pub word: Word,
    pub access: Value,
    pub address: &'a Address,
}

impl Read<'_> {
    /// Reads a lane of another variable in the same way, and for the same vertex.
    pub fn instead(&self, shader: &Shader, function: &mut Function, variable: VarId, lane: u8) -> Value {
        let deref = shader.deref_io(function, variable, self.address.vertex);
        self.through(function, deref, lane)
    }

    pub fn through(&self, function: &mut Function, deref: Value, lane: u8) -> Value {
        let (copy, ty) = (function.emit_copy_of(self.access), function.deref_type(deref).value_type());
        function.operands_mut(copy)[0] = deref;
        ty.into_iter().for_each(|ty| function.set_type(copy, ty));
        let value = function.lane(copy, lane);
        reinterpret(function, value, function.ty(self.access).kind)
    }
}

/// The same bits as a value of another kind.
pub(super) fn reinterpret(function: &mut Function, value: Value, kind: Kind) -> Value {
    if function.ty(value).kind == kind { value } else { function.convert(Alu::Bitcast, kind, value) }
}

/// Replaces the lanes for which `replacement` gives a value, in each direct read of a variable of this mode.
pub(super) fn replace_reads(
    shader: &mut Shader,
    mode: Mode,
    mut replacement: impl FnMut(&Shader, &mut Function, Read<'_>) -> Option<Value>,
) -> bool {
    shader.rewrite_main(|shader, function, access| {
        let address = shader.io_layout().accessed(function, access).filter(|address| {
            address.dynamic.is_empty()
                && shader.variables[address.variable].mode == mode
                && !function.op(access).has_effects()
        });
        let (Some(address), count) = (address, function.ty(access).lanes) else { return Rewrite::Keep };
        let read = |lane| Read { word: Word::of(shader, &address, lane), access, address: &address };
        let replaced: SmallVec<[_; 4]> = (0..count).map(|lane| replacement(shader, function, read(lane))).collect();
        if replaced.iter().all(Option::is_none) {
            return Rewrite::Keep;
        }
        let rest = if replaced.contains(&None) { function.emit_copy_of(access) } else { access };
        Rewrite::Replace(
            function.vector_from(count, |it, lane| replaced[usize::from(lane)].unwrap_or_else(|| it.lane(rest, lane))),
        )
    })
}
