//! The forward sweep: the consumer stops reading what it can know without a varying.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::report::Fate;
use super::scalars::{self, Lane, MAX_DEPTH, Scalars, Transfer};
use super::survey::{Class, Read, Store, Survey, Varying, Word, reinterpret, replace_reads};
use super::{Pair, step};
use crate::Stage;
use crate::nir::{Builtin, Constant, Function, Mode, PassError, Shader, Value, ValueType, VarId};

/// The most operations in a uniform expression that the consumer repeats, perhaps for every fragment.
const MAX_COST: u32 = 8;

#[derive(Clone, Copy)]
enum Source {
    /// Nothing stores it, so any value is right. A built-in gets this one, which fixed function would give.
    Unwritten(Constant),
    Constant(Constant),
    Uniform(Lane),
    Duplicate(Word),
}

impl Pair<'_> {
    pub(super) fn propagate(&mut self) -> Result<(), PassError> {
        let survey = self.survey();
        let Some(consumer) = self.consumer.as_deref_mut() else { return Ok(()) };
        let mut transfer = Transfer::new(self.producer, self.options.uniform_words[consumer.stage as usize]);
        let mut finder = Finder::new(self.producer, &survey, consumer.stage);
        let mut sources = FxHashMap::default();
        for (word, varying) in survey.read().filter(|(_, varying)| !varying.indexed) {
            let source = finder.unwritten(word, varying).or_else(|| {
                let (finder, admits) =
                    (self.options.optimize.then_some(&mut finder)?, |it| transfer.admits_all(consumer, it));
                finder.known(word, varying, admits).or_else(|| finder.duplicate(word, varying))
            });
            sources.extend(source.map(|source| (word, source)));
        }
        if sources.is_empty() {
            return Ok(());
        }
        *self.latest = None;
        step(consumer, "propagate_varyings", |consumer| apply(consumer, &survey, &sources, &mut transfer))?;
        self.ledger.link.moved_uniforms.extend(transfer.uniforms);
        for (word, source) in sources {
            let fate = match source {
                Source::Unwritten(_) => Fate::Unwritten,
                Source::Constant(constant) => Fate::Constant { value: constant.to_string() },
                Source::Uniform(_) => Fate::Uniform,
                Source::Duplicate(original) => Fate::Merged { with: self.ledger.name(original) },
            };
            self.ledger.record(word, fate);
        }
        self.options.tidy(consumer).map(drop)
    }
}

/// For each store of a scalar: its site, its vertex and the id of its value.
type Stores = SmallVec<[(u32, Option<Value>, u32); 1]>;

/// What two scalars must share for one to stand for the other.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    class: Class,
    words: u8,
    invariant: bool,
    stores: Stores,
}

struct Finder<'a> {
    producer: &'a Shader,
    survey: &'a Survey,
    consumer: Stage,
    scalars: Scalars<'a>,
    originals: FxHashMap<Likeness, Word>,
}

impl<'a> Finder<'a> {
    fn new(producer: &'a Shader, survey: &'a Survey, consumer: Stage) -> Self {
        Self { producer, survey, consumer, scalars: Scalars::new(producer.main()), originals: FxHashMap::default() }
    }

    /// The stores of a scalar, with those of the back colour that the rasterizer may choose instead.
    fn stored(&self, word: Word, varying: &'a Varying) -> impl Iterator<Item = Lane> + use<'a> {
        let back = word.back_color().filter(|_| self.consumer == Stage::Fragment);
        let back = back.and_then(|back| self.survey.varyings.get(&back));
        [varying].into_iter().chain(back).flat_map(|varying| &varying.stores).map(|store| (store.value, store.lane))
    }

    /// Whether the consumer sees this constant if the producer stores it.
    fn passes(&self, word: Word, constant: &Constant) -> bool {
        match word.slot.builtin() {
            None | Some(Builtin::FogFragCoord) => true,
            Some(Builtin::FrontColor | Builtin::FrontSecondaryColor) => (0.0..=1.0).contains(&constant.float(0)),
            // A point sprite replaces the coordinate by (s, t, 0, 1).
            Some(Builtin::TexCoord) => word.component >= 2 && constant.float(0) == f64::from(word.component - 2),
            Some(_) => false,
        }
    }

    fn unwritten(&self, word: Word, varying: &'a Varying) -> Option<Source> {
        let ty = ValueType::new(varying.scalar.kind(), 1);
        let is_alpha = word.slot.builtin().is_some() && word.component == 3;
        let constant = Constant::from_fn(ty, |_| if is_alpha { ty.kind.float_bits(1.0) } else { 0 });
        (self.stored(word, varying).next().is_none() && self.passes(word, &constant))
            .then_some(Source::Unwritten(constant))
    }

    fn known(&mut self, word: Word, varying: &'a Varying, mut admits: impl FnMut(Lane) -> bool) -> Option<Source> {
        let mut stored = self.stored(word, varying);
        let first = stored.next()?;
        let facts = self.scalars.facts(first, MAX_DEPTH);
        if facts.uniform_cost? > MAX_COST || stored.any(|other| self.scalars.facts(other, MAX_DEPTH).id != facts.id) {
            return None;
        }
        match scalars::constant(self.producer.main(), first) {
            Some(constant) => self.passes(word, &constant).then_some(Source::Constant(constant)),
            None => (is_passed_as_it_is(word) && !facts.exact && admits(first)).then_some(Source::Uniform(first)),
        }
    }

    fn duplicate(&mut self, word: Word, varying: &Varying) -> Option<Source> {
        if !is_passed_as_it_is(word) || varying.stores.is_empty() {
            return None;
        }
        let describe = |it: &Store| (it.site, it.vertex, self.scalars.facts((it.value, it.lane), MAX_DEPTH).id);
        let key = Likeness {
            class: varying.class,
            words: varying.words(),
            invariant: self.producer.variables[varying.output?].qualifiers.invariant,
            stores: varying.stores.iter().map(describe).collect(),
        };
        let original = *self.originals.entry(key).or_insert(word);
        (original != word).then_some(Source::Duplicate(original))
    }
}

/// Whether no fixed function can change or replace it on the way.
pub(super) fn is_passed_as_it_is(word: Word) -> bool {
    matches!(word.slot.builtin(), None | Some(Builtin::FogFragCoord))
}

fn apply(
    consumer: &mut Shader,
    survey: &Survey,
    sources: &FxHashMap<Word, Source>,
    transfer: &mut Transfer<'_>,
) -> bool {
    // The uniform expressions go first, where every read sees them.
    let body = std::mem::take(&mut consumer.functions[0].body);
    for (word, _) in survey.read() {
        if let Some(&Source::Uniform(lane)) = sources.get(&word) {
            transfer.copy(consumer, lane);
        }
    }
    consumer.functions[0].body.extend(body);
    replace_reads(consumer, Mode::Input, |shader, function, read| {
        let value = match *sources.get(&read.word)? {
            Source::Unwritten(constant) if read.word.slot.builtin().is_none() => function.undef(constant.ty),
            Source::Unwritten(constant) | Source::Constant(constant) => function.intern(constant),
            Source::Uniform(lane) => transfer.copies[&lane],
            Source::Duplicate(word) => read_other(shader, function, &read, word, survey.varyings[&word].input?)?,
        };
        Some(reinterpret(function, value, function.ty(read.access).kind))
    })
}

/// Reads the scalar at `word` of an input, as `read` reads its own.
fn read_other(shader: &Shader, function: &mut Function, read: &Read<'_>, word: Word, input: VarId) -> Option<Value> {
    let (variable, types) = (&shader.variables[input], &shader.types);
    let mut deref = shader.deref_io(function, input, read.address.vertex);
    let mut slot = (0..).position(|offset| variable.first_slot().advanced(offset) == word.slot)? as u32;
    while function.deref_type(deref).value_type().is_none() {
        let ty = function.deref_type(deref);
        deref = if let Some(structure) = types.as_struct(ty) {
            let mut sizes = structure.fields.iter().map(|field| types.slots(field.ty));
            let field = sizes.position(|size| slot.checked_sub(size).map(|rest| slot = rest).is_none())?;
            function.deref_field(types, deref, field as u32)
        } else {
            let stride = types.slots(types.element(ty)?.0).max(1);
            let index = slot / stride;
            slot %= stride;
            function.deref_element(types, deref, index)
        };
    }
    let words = slot * 4 + u32::from(word.component) - u32::from(variable.placement.component);
    Some(read.through(function, deref, (words / read.address.lane_words()) as u8))
}
