//! Gives the varyings that remain their final slots, with as few as the classes allow.
//!
//! Variables that are indexed dynamically go first, each as a whole. Every other scalar is free to move, and fills
//! the components that are left; it is then reached through a new variable for each run of one type in a slot.

use rustc_hash::FxHashMap;

use super::scalars::{MAX_DEPTH, Scalars};
use super::survey::{Class, Store, Survey, Varying, Word, lanes, reinterpret, replace_reads};
use super::verify::{Accessed, Moves, Side, assert_stages_agree};
use super::{Pair, step};
use crate::Stage;
use crate::nir::opt::{dce, simplify};
use crate::nir::{Contents, Interpolation, Mode, Op, PassError, Rewrite, Scalar, Shader, Slot, Type, VarId, Variable};

/// Only this many slots are searched for room. A program that needs more fails the linker's limits.
const SEARCHED: usize = 256;

impl Class {
    /// Gives a variable the qualifiers of this class.
    pub(super) fn qualify(self, variable: &mut Variable) {
        let qualifiers = &mut variable.qualifiers;
        (qualifiers.interpolation, qualifiers.sampling) = match self {
            Self::Interpolated { perspective: true, sampling } => (None, sampling),
            Self::Interpolated { sampling, .. } => (Some(Interpolation::NoPerspective), sampling),
            _ => (Some(Interpolation::Flat), Default::default()),
        };
        qualifiers.patch = self == Self::Patch;
        qualifiers.stream = if let Self::Unread { stream } = self { stream } else { 0 };
    }
}

/// The slots of one space: each one's class, and a bit for each component that is taken.
#[derive(Default)]
struct Space(Vec<(Class, u8)>);

impl Space {
    fn has_room(&self, slot: usize, class: Class, mask: u8) -> bool {
        self.0.get(slot).is_none_or(|&(own, taken)| own == class && taken & mask == 0)
    }

    /// The first place for `mask`, shifted by a multiple of `step`, in each of `rows` slots. It may lie beyond the end.
    fn find(&self, class: Class, mask: u8, step: u8, rows: usize) -> (usize, u8) {
        let shifts = || (0..4).step_by(step.into()).filter(move |shift| mask << shift < 16);
        let mut places = (0..self.0.len().min(SEARCHED)).flat_map(|slot| shifts().map(move |shift| (slot, shift)));
        let fits = |&(first, shift): &(usize, u8)| {
            (first..self.0.len().min(first + rows)).all(|slot| self.has_room(slot, class, mask << shift))
        };
        places.find(fits).unwrap_or((self.0.len(), 0))
    }

    fn take(&mut self, class: Class, mask: u8, (first, shift): (usize, u8), rows: usize) -> Word {
        self.0.resize(self.0.len().max(first + rows), (class, 0));
        self.0[first..first + rows].iter_mut().for_each(|(_, taken)| *taken |= mask << shift);
        let space = if class == Class::Patch { Slot::Patch(0) } else { Slot::Generic(0) };
        Word { slot: space.advanced(first as u32), component: shift }
    }
}

/// A packed variable.
struct Run {
    first: Word,
    scalar: Scalar,
    class: Class,
    lanes: u8,
    /// The variables of the producer and of the consumer that its lanes come from.
    sources: [Vec<VarId>; 2],
}

#[derive(Default)]
struct Packing {
    /// The per-vertex slots, and the per-patch ones.
    spaces: [Space; 2],
    /// The new place of each scalar, and of the start of each variable that moves as a whole.
    places: FxHashMap<Word, Word>,
    /// The variables that move as a whole, in the producer and in the consumer.
    wholes: [Vec<(VarId, Word)>; 2],
    runs: Vec<Run>,
    /// The run and lane of each scalar that is free to move.
    lanes: FxHashMap<Word, (usize, u8)>,
}

impl Pair<'_> {
    pub(super) fn pack(&mut self) -> Result<(), PassError> {
        let (survey, mut packing) = (self.survey(), Packing::default());
        packing.place_wholes(self.producer, self.consumer.as_deref(), &survey);
        packing.place_scalars(self.producer, &survey, self.options.optimize);
        self.ledger.close(&survey, &packing.places);
        let link = &mut self.ledger.link;
        [link.slots, link.patch_slots] = packing.spaces.each_ref().map(|space| space.0.len() as u32);
        link.components = packing.spaces[0].0.iter().map(|(_, taken)| taken.count_ones()).sum();
        self.producer.xfb.move_outputs(|slot, component| {
            let place = packing.places.get(&Word { slot, component });
            place.map_or((slot, component), |place| (place.slot, place.component))
        });
        let keeps_declarations = self.consumer.is_none();
        let mut sides = Vec::new();
        let shaders = [Some(&mut *self.producer), self.consumer.as_deref_mut()];
        for (side, shader) in shaders.into_iter().flatten().enumerate() {
            let before = cfg!(debug_assertions).then(|| Accessed::by(shader, MODES[side]));
            let mut moves = before.is_some().then(Moves::default);
            let apply = |shader: &mut Shader| packing.apply(shader, side, keeps_declarations, moves.as_mut());
            let changed = step(shader, "pack_varyings", apply)?;
            if let (Some(before), Some(moves)) = (before, moves) {
                sides.push(Side { before, moves, after: Accessed::by(shader, MODES[side]) });
            }
            if changed {
                if self.options.optimize {
                    simplify(shader)?;
                }
                dce(shader)?;
            }
        }
        if let [producer, consumer] = &sides[..] {
            assert_stages_agree(producer, consumer);
        }
        Ok(())
    }
}

const MODES: [Mode; 2] = [Mode::Output, Mode::Input];

impl Packing {
    fn space(&mut self, class: Class) -> &mut Space {
        &mut self.spaces[usize::from(class == Class::Patch)]
    }

    fn place_wholes(&mut self, producer: &Shader, consumer: Option<&Shader>, survey: &Survey) {
        // The consumer goes first, as its qualifiers decide the class.
        for (side, shader) in consumer.map(|consumer| (1, consumer)).into_iter().chain([(0, producer)]) {
            let (layout, reader) = (shader.io_layout(), (side == 1).then_some(shader.stage));
            for (id, variable) in shader.variables.of_mode(MODES[side]) {
                if variable.builtin.is_some() || !survey.indexed.overlap(layout, variable) {
                    continue;
                }
                let old = Word { slot: variable.first_slot(), component: variable.placement.component };
                if !self.places.contains_key(&old) {
                    self.place_whole(shader, variable, reader, old);
                }
                self.wholes[side].push((id, self.places.get(&old).copied().unwrap_or(old)));
            }
        }
    }

    fn place_whole(&mut self, shader: &Shader, variable: &Variable, reader: Option<Stage>, old: Word) {
        let (layout, ty) = (shader.io_layout(), variable.vertex_type(&shader.types));
        let scalar = shader.types.innermost(ty).numeric().map_or(Scalar::Float, |numeric| numeric.scalar);
        let (class, rows) = (Class::of(reader, variable, scalar), shader.types.slots(ty).min(u16::MAX.into()) as usize);
        // No later slot takes a component that the first does not, so room for the first is room for all.
        let widest = layout.footprint(variable).next().map_or(0xf, |(_, mask)| mask >> old.component);
        let (first, shift) = self.space(class).find(class, widest, 1 + u8::from(scalar.is_64_bit()), rows);
        self.space(class).take(class, 0, (first, shift), rows);
        for (row, (slot, mask)) in layout.footprint(variable).enumerate() {
            let mask = mask >> old.component;
            let new = self.space(class).take(class, mask, (first + row, shift), 1);
            for word in lanes(mask) {
                let moved = Word { component: new.component + word, ..new };
                self.places.insert(Word { slot, component: old.component + word }, moved);
            }
        }
    }

    fn place_scalars(&mut self, producer: &Shader, survey: &Survey, optimize: bool) {
        let free = survey.varyings.iter().map(|(&word, varying)| (word, varying));
        let free: Vec<_> = free
            .filter(|(word, it)| word.slot.builtin().is_none() && it.is_needed() && !self.places.contains_key(word))
            .collect();
        let mut scalars = Scalars::new(producer.main());
        let is_mixed = optimize && free.iter().any(|(_, varying)| varying.class != free[0].1.class);
        // A value that is equal at all vertices comes through any interpolation.
        let (fillers, others): (Vec<_>, Vec<_>) = free.iter().partition(|(_, varying)| {
            let is_uniform = |store: &Store| scalars.facts((store.value, store.lane), MAX_DEPTH).uniform_cost.is_some();
            is_mixed
                && matches!(varying.class, Class::Interpolated { .. })
                && varying.only_store().is_some_and(is_uniform)
                && !varying.resampled
        });
        // Lanes that were a vector stay one where they can. Wide scalars need even components, so they go first.
        let same = |a: &(Word, &Varying), b: &(Word, &Varying)| {
            (a.0.slot, a.1.class, a.1.scalar) == (b.0.slot, b.1.class, b.1.scalar)
        };
        let mut groups: Vec<&[(Word, &Varying)]> = others.chunk_by(same).collect();
        let is_unread = |varying: &Varying| matches!(varying.class, Class::Unread { .. });
        groups.sort_by_key(|group| (is_unread(group[0].1), 2 - group[0].1.words(), 4 - group.len()));
        let mut placed = Vec::with_capacity(free.len());
        for (index, group) in groups.iter().enumerate() {
            let class = group[0].1.class;
            let later = groups[index..].iter().take(SEARCHED).filter(|it| it[0].1.class == class);
            self.place_group(group, later.map(|it| it.len() as u32 * u32::from(it[0].1.words())).sum(), &mut placed);
        }
        for (word, varying) in fillers {
            let open =
                self.spaces[0].0.iter().find(|&&(class, taken)| taken != 0xf && !matches!(class, Class::Unread { .. }));
            let class = open.map_or(varying.class, |&(class, _)| class);
            placed.push((self.place_one(word, varying, class), word, varying, class));
        }
        placed.sort_unstable_by_key(|&(new, ..)| new);
        placed.into_iter().for_each(|(new, old, varying, class)| self.join_run(new, old, varying, class));
    }

    /// Places a group in one piece if that costs no slot, given the components that its class has yet to place.
    fn place_group<'a>(
        &mut self,
        group: &[(Word, &'a Varying)],
        remaining: u32,
        placed: &mut Vec<(Word, Word, &'a Varying, Class)>,
    ) {
        let (class, width) = (group[0].1.class, group[0].1.words());
        let (space, mask) = (self.space(class), (1u8 << (group.len() as u8 * width).min(4)) - 1);
        let spare: u32 =
            space.0.iter().take(SEARCHED).filter(|slot| slot.0 == class).map(|slot| 4 - slot.1.count_ones()).sum();
        let place = space.find(class, mask, width, 1);
        let first = (place.0 < space.0.len() || remaining > spare).then(|| space.take(class, mask, place, 1));
        for (&(word, varying), lane) in group.iter().zip(0..) {
            let new = match first {
                Some(first) => self.note(word, Word { component: first.component + lane * width, ..first }, width),
                None => self.place_one(word, varying, class),
            };
            placed.push((new, word, varying, class));
        }
    }

    fn place_one(&mut self, word: Word, varying: &Varying, class: Class) -> Word {
        let (space, mask) = (self.space(class), (1 << varying.words()) - 1);
        let new = space.take(class, mask, space.find(class, mask, varying.words(), 1), 1);
        self.note(word, new, varying.words())
    }

    fn note(&mut self, old: Word, new: Word, words: u8) -> Word {
        let half = |word: Word, half| Word { component: word.component + half, ..word };
        self.places.extend((0..words).map(|index| (half(old, index), half(new, index))));
        new
    }

    fn join_run(&mut self, new: Word, old: Word, varying: &Varying, class: Class) {
        let continues = |run: &Run| {
            let end = Word { component: run.first.component + run.lanes * varying.words(), ..run.first };
            run.scalar == varying.scalar && end == new
        };
        if !self.runs.last().is_some_and(continues) {
            self.runs.push(Run { first: new, scalar: varying.scalar, class, lanes: 0, sources: Default::default() });
        }
        let index = self.runs.len() - 1;
        let run = &mut self.runs[index];
        self.lanes.insert(old, (index, run.lanes));
        run.lanes += 1;
        for (sources, source) in run.sources.iter_mut().zip([varying.output, varying.input]) {
            sources.extend(source.filter(|source| !sources.contains(source)));
        }
    }

    /// Moves one side's accesses to the packed variables, and removes those that they replace.
    /// `moves` learns where the variables then put each component.
    fn apply(&self, shader: &mut Shader, side: usize, keeps_declarations: bool, mut moves: Option<&mut Moves>) -> bool {
        let is_whole = |id| self.wholes[side].binary_search_by_key(&id, |&(whole, _)| whole).is_ok();
        let replaced = shader.variables.of_mode(MODES[side]).filter(|&(id, it)| it.builtin.is_none() && !is_whole(id));
        let replaced: Vec<VarId> = replaced.map(|(id, _)| id).collect();
        if !replaced.is_empty() {
            let packed: Vec<Option<VarId>> = self.runs.iter().map(|run| run.declare(shader, side)).collect();
            let find = |word| self.lanes.get(&word).and_then(|&(run, lane)| Some((packed[run]?, lane)));
            if let Some(moves) = &mut moves {
                for &old in self.lanes.keys() {
                    moves.extend(find(old).map(|(id, lane)| (old, lane_word(&shader.variables[id], shader, lane))));
                }
            }
            let is_replaced = |id| replaced.binary_search(&id).is_ok();
            replace_reads(shader, MODES[side], |shader, function, read| {
                is_replaced(read.address.variable).then(|| match find(read.word) {
                    Some((variable, lane)) => read.instead(shader, function, variable, lane),
                    None => function.undef(function.ty(read.access).with_lanes(1)),
                })
            });
            if side == 0 {
                move_stores(shader, is_replaced, find);
            }
            if !keeps_declarations {
                shader.remove_with_derefs(replaced.iter().copied());
            }
        }
        for &(id, place) in &self.wholes[side] {
            let old = moves.is_some().then(|| words_of(shader, id));
            let placement = &mut shader.variables[id].placement;
            placement.slot = Some(place.slot);
            placement.component = place.component;
            if let (Some(moves), Some(old)) = (&mut moves, old) {
                moves.extend(old.into_iter().zip(words_of(shader, id)));
            }
        }
        !replaced.is_empty()
    }
}

/// Where a lane of a packed variable starts.
fn lane_word(variable: &Variable, shader: &Shader, lane: u8) -> Word {
    let width = if shader.types.contains(variable.ty, Contents::WIDE) { 2 } else { 1 };
    Word::at(variable, (variable.placement.component + lane * width).into())
}

/// Each component that a variable takes.
fn words_of(shader: &Shader, id: VarId) -> Vec<Word> {
    let slots = shader.io_layout().footprint(&shader.variables[id]);
    slots.flat_map(|(slot, mask)| lanes(mask).map(move |component| Word { slot, component })).collect()
}

impl Run {
    /// Adds this run's variable to one side, if that side uses it.
    fn declare(&self, shader: &mut Shader, side: usize) -> Option<VarId> {
        let sources: Vec<&Variable> = self.sources[side].iter().map(|&id| &shader.variables[id]).collect();
        let mut model =
            Variable { per_vertex: sources.first()?.per_vertex, ..Variable::new("", sources[0].ty, MODES[side]) };
        self.class.qualify(&mut model);
        model.qualifiers.invariant = sources.iter().any(|source| source.qualifiers.invariant);
        model.placement.always_active = sources.iter().any(|source| source.placement.always_active);
        let names: Vec<&str> = sources.iter().map(|source| source.name.as_str()).collect();
        let (name, ty) = (format!("packed:{}", names.join(",")), Type::vector(self.scalar, self.lanes));
        Some(shader.add_io_like(&model, name, ty, (self.first.slot, self.first.component)))
    }
}

fn move_stores(shader: &mut Shader, is_replaced: impl Fn(VarId) -> bool, find: impl Fn(Word) -> Option<(VarId, u8)>) {
    shader.rewrite_main(|shader, function, store| {
        let Op::Store(mask) = function.op(store) else { return Rewrite::Keep };
        let address = shader.io_layout().accessed(function, store).filter(|address| is_replaced(address.variable));
        let Some(address) = address else { return Rewrite::Keep };
        let targets: Vec<_> =
            lanes(mask).filter_map(|lane| Some((find(Word::of(shader, &address, lane))?, lane))).collect();
        for group in targets.chunk_by(|a, b| a.0.0 == b.0.0) {
            let deref = shader.deref_io(function, group[0].0.0, address.vertex);
            let Some(ty) = function.deref_type(deref).value_type() else { continue };
            let (mut scalars, mut mask) = ([function.undef(ty.with_lanes(1)); 4], 0);
            for &((_, to), from) in group {
                let scalar = function.lane(function.operand(store, 1), from);
                scalars[usize::from(to)] = reinterpret(function, scalar, ty.kind);
                mask |= 1 << to;
            }
            let value = function.vector(&scalars[..ty.lanes.into()]);
            function.emit_void(Op::Store(mask), &[deref, value]);
        }
        Rewrite::Remove
    });
}
