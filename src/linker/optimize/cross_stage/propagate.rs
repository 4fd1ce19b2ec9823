//! The forward sweep: the consumer stops reading what it can know without a varying.
//!
//! ```text
//! producer                 consumer, before     after
//! v.x = position.x;        v.x                  v.x
//! v.y = 1.0;               v.y                  1.0           a constant
//! v.z = scale * 2.0;       v.z                  scale * 2.0   a uniform expression
//! v.w = position.x;        v.w                  v.x           a duplicate
//! ```
//!
//! A value that is equal at every vertex comes through any interpolation unchanged. So if all the stores of a scalar
//! give one such value, the consumer may use that; on a path without a store the varying is undefined, and that value
//! will do as well. Two scalars are duplicates if they are given equal values in the same basic blocks, and are
//! interpolated alike.
//!
//! Only the consumer's code changes. The backward sweep removes the stores that are then unread.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::access::{LaneRead, SlotComponent, reinterpret, replace_reads};
use super::scalars::{Lane, ScalarNumbering, ValueNumber};
use super::transfer::Transfer;
use super::uses::{PackingClass, ScalarVarying, VaryingUses};
use super::{Fate, Pair, run_step};
use crate::Stage;
use crate::linker::failure::PassFailure;
use crate::nir::{Builtin, Constant, Function, Mode, Precision, Shader, Struct, Types, Value, ValueType, VarId};

/// The most operations in a uniform expression that the consumer repeats, perhaps for every fragment.
pub(super) const MAX_COST: u32 = 8;

/// What the consumer uses instead of a scalar varying.
#[derive(Clone, Copy)]
enum Replacement {
    /// Nothing stores it, so any value is right. A built-in gets this one, which fixed function would give.
    Unwritten(Constant),
    Constant(Constant),
    /// An expression in the producer.
    Uniform(Lane),
    Duplicate(SlotComponent),
}

type Replacements = FxHashMap<SlotComponent, Replacement>;

impl Pair<'_> {
    pub(super) fn propagate(&mut self) -> Result<(), PassFailure> {
        let uses = self.uses();
        let Some(consumer) = self.consumer.as_deref_mut() else { return Ok(()) };
        let mut transfer = Transfer::new(self.producer, self.options.uniform_limit(consumer.stage));
        let mut finder = Finder::new(self.producer, &uses, consumer.stage);
        let mut replacements = Replacements::default();
        for (component, varying) in uses.read().filter(|(_, varying)| !varying.indexed) {
            let mut found = finder.unwritten(component, varying);
            if self.options.optimize {
                found = found
                    .or_else(|| finder.constant_or_uniform(component, varying, |it| transfer.admits_all(consumer, it)))
                    .or_else(|| finder.duplicate(component, varying));
            }
            if let Some(replacement) = found {
                replacements.insert(component, replacement);
            }
        }
        if replacements.is_empty() {
            return Ok(());
        }

        *self.cached_uses = None;
        run_step(consumer, "propagate_varyings", |consumer| apply(consumer, &uses, &replacements, &mut transfer))?;
        self.log.moved_uniforms.extend(transfer.uniforms);
        for (component, replacement) in replacements {
            let fate = match replacement {
                Replacement::Unwritten(_) => Fate::Unwritten,
                Replacement::Constant(constant) => Fate::Constant { value: constant.to_string() },
                Replacement::Uniform(_) => Fate::Uniform,
                Replacement::Duplicate(original) => {
                    let kept = &uses.varyings[&original];
                    let merged = &uses.varyings[&component];
                    raise_precision(self.producer, kept.output, merged.output);
                    raise_precision(consumer, kept.input, merged.input);
                    Fate::Merged { with: self.log.name(original) }
                }
            };
            self.log.record(component, fate);
        }
        self.options.clean_up(consumer)?;
        Ok(())
    }
}

/// A varying that serves for another must be as precise as both.
fn raise_precision(shader: &mut Shader, kept: Option<VarId>, merged: Option<VarId>) {
    if let (Some(kept), Some(merged)) = (kept, merged) {
        let needed = shader.variables[merged].qualifiers.precision;
        let precision = &mut shader.variables[kept].qualifiers.precision;
        *precision = Precision::higher(*precision, needed);
    }
}

#[derive(PartialEq, Eq, Hash)]
struct StoreKey {
    basic_block: u32,
    vertex: Option<Value>,
    value: ValueNumber,
}

/// What two scalars must share for one to serve for the other.
#[derive(PartialEq, Eq, Hash)]
struct DuplicateKey {
    class: PackingClass,
    width: u8,
    invariant: bool,
    stores: SmallVec<[StoreKey; 1]>,
}

struct Finder<'a> {
    producer: &'a Shader,
    uses: &'a VaryingUses,
    consumer: Stage,
    numbering: ScalarNumbering<'a>,
    /// The first scalar with each key.
    originals: FxHashMap<DuplicateKey, SlotComponent>,
}

impl<'a> Finder<'a> {
    fn new(producer: &'a Shader, uses: &'a VaryingUses, consumer: Stage) -> Self {
        let numbering = ScalarNumbering::new(producer.main());
        Self { producer, uses, consumer, numbering, originals: FxHashMap::default() }
    }

    /// What is stored to a scalar, and to the back colour that the rasterizer may choose instead.
    fn stored(&self, component: SlotComponent, varying: &'a ScalarVarying) -> impl Iterator<Item = Lane> + use<'a> {
        let back = match component.back_color() {
            Some(back) if self.consumer == Stage::Fragment => self.uses.varyings.get(&back),
            _ => None,
        };
        std::iter::once(varying).chain(back).flat_map(|varying| &varying.stores).map(|store| store.source)
    }

    fn unwritten(&self, component: SlotComponent, varying: &'a ScalarVarying) -> Option<Replacement> {
        if self.stored(component, varying).next().is_some() {
            return None;
        }
        let ty = ValueType::new(varying.scalar.kind(), 1);
        let is_alpha = component.slot.builtin().is_some() && component.component == 3;
        let constant = Constant::from_fn(ty, |_| if is_alpha { ty.kind.float_bits(1.0) } else { 0 });
        constant_arrives(component, &constant).then_some(Replacement::Unwritten(constant))
    }

    /// `admits` says whether the consumer can read the uniforms of an expression.
    fn constant_or_uniform(
        &mut self,
        component: SlotComponent,
        varying: &'a ScalarVarying,
        mut admits: impl FnMut(Lane) -> bool,
    ) -> Option<Replacement> {
        let mut stored = self.stored(component, varying);
        let first = stored.next()?;
        let facts = self.numbering.facts(first);
        if facts.uniform_cost? > MAX_COST || stored.any(|other| self.numbering.facts(other).number != facts.number) {
            return None;
        }
        if let Some(constant) = first.as_constant(self.producer.main()) {
            return constant_arrives(component, &constant).then_some(Replacement::Constant(constant));
        }
        let can_move = component.arrives_unchanged() && !facts.exact && admits(first);
        can_move.then_some(Replacement::Uniform(first))
    }

    fn duplicate(&mut self, component: SlotComponent, varying: &ScalarVarying) -> Option<Replacement> {
        if !component.arrives_unchanged() || varying.stores.is_empty() {
            return None;
        }
        let stores = varying.stores.iter().map(|store| StoreKey {
            basic_block: store.basic_block,
            vertex: store.vertex,
            value: self.numbering.facts(store.source).number,
        });
        let key = DuplicateKey {
            class: varying.class,
            width: varying.width(),
            invariant: self.producer.variables[varying.output?].qualifiers.invariant,
            stores: stores.collect(),
        };
        let original = *self.originals.entry(key).or_insert(component);
        (original != component).then_some(Replacement::Duplicate(original))
    }
}

/// Whether the consumer sees this constant if the producer stores it.
fn constant_arrives(SlotComponent { slot, component }: SlotComponent, constant: &Constant) -> bool {
    match slot.builtin() {
        None | Some(Builtin::FogFragCoord) => true,
        // Colours may be clamped.
        Some(Builtin::FrontColor | Builtin::FrontSecondaryColor) => (0.0..=1.0).contains(&constant.float(0)),
        // A point sprite replaces the coordinate by (s, t, 0, 1).
        Some(Builtin::TexCoord) => match component {
            2 => constant.float(0) == 0.0,
            3 => constant.float(0) == 1.0,
            _ => false,
        },
        Some(_) => false,
    }
}

fn apply(consumer: &mut Shader, uses: &VaryingUses, replacements: &Replacements, transfer: &mut Transfer<'_>) -> bool {
    // The uniform expressions go first, where every read sees them.
    let body = std::mem::take(&mut consumer.functions[0].body);
    for (component, _) in uses.read() {
        if let Some(&Replacement::Uniform(lane)) = replacements.get(&component) {
            transfer.copy(consumer, lane);
        }
    }
    consumer.functions[0].body.extend(body);

    replace_reads(consumer, Mode::Input, |shader, function, read| {
        let value = match *replacements.get(&read.component)? {
            Replacement::Unwritten(constant) if read.component.slot.builtin().is_none() => function.undef(constant.ty),
            Replacement::Unwritten(constant) | Replacement::Constant(constant) => function.intern(constant),
            Replacement::Uniform(lane) => transfer.copies[&lane],
            Replacement::Duplicate(original) => {
                read_original(shader, function, &read, original, uses.varyings[&original].input?)?
            }
        };
        Some(reinterpret(function, value, function.ty(read.access).kind))
    })
}

/// Reads the scalar at `original` in the variable `input`, as `read` reads its own.
pub(super) fn read_original(
    shader: &Shader,
    function: &mut Function,
    read: &LaneRead<'_>,
    original: SlotComponent,
    input: VarId,
) -> Option<Value> {
    let types = &shader.types;
    let variable = &shader.variables[input];
    let mut deref = shader.deref_io(function, input, read.address.vertex);
    // The slots between the start of what `deref` names and the original.
    let mut slots = (0..).find(|&offset| variable.first_slot().advanced(offset) == original.slot)?;
    while function.deref_type(deref).value_type().is_none() {
        let ty = function.deref_type(deref);
        if let Some(structure) = types.as_struct(ty) {
            let (field, slots_into_field) = field_at(types, structure, slots)?;
            deref = function.deref_field(types, deref, field);
            slots = slots_into_field;
        } else {
            let (element, _) = types.element(ty)?;
            let stride = types.slots(element).max(1);
            deref = function.deref_element(types, deref, slots / stride);
            slots %= stride;
        }
    }
    let components = slots * 4 + u32::from(original.component) - u32::from(variable.placement.component);
    Some(read.repeat_on_deref(function, deref, (components / read.address.lane_words()) as u8))
}

/// The field that holds a structure's nth slot, and which of the field's own slots that is.
fn field_at(types: &Types, structure: &Struct, mut slot: u32) -> Option<(u32, u32)> {
    for (field, index) in structure.fields.iter().zip(0..) {
        let size = types.slots(field.ty);
        if slot < size {
            return Some((index, slot));
        }
        slot -= size;
    }
    None
}
