//! Passes one coordinate in place of several varyings that differ from it only by uniform offsets, as a filter's taps do.
//!
//! ```text
//! producer                 producer, after     consumer, after
//! left = uv - texel;       left = uv;          left - texel
//! right = uv + texel;                          left + texel
//! ```
//!
//! The weights of an interpolation add up to 1, so an offset that is equal at all vertices may be added before it or
//! after. Only the rounding differs, so exact code is left alone, and so are varyings of less than full precision.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::access::{SlotComponent, lanes, replace_reads};
use super::propagate::{MAX_COST, read_original};
use super::scalars::{Lane, loaded_uniform};
use super::transfer::Transfer;
use super::uses::{PackingClass, ScalarVarying, VaryingUses};
use super::{Fate, Pair, run_step};
use crate::Stage;
use crate::linker::failure::PassFailure;
use crate::nir::{Alu, Function, Mode, Op, Precision, Rewrite, Scalar, Shader, VarId};

/// A scalar varying, as the uniform terms that are added to its coordinate.
struct Shifted {
    component: SlotComponent,
    /// Each with `fadd` or `fsub`, the outermost first.
    terms: SmallVec<[(Alu, Lane); 2]>,
}

/// The scalars of one coordinate. The first carries it.
struct Family {
    coordinate: Lane,
    members: Vec<Shifted>,
}

impl Pair<'_> {
    pub(super) fn share_coordinates(&mut self) -> Result<(), PassFailure> {
        // Other invocations may read or write a control shader's outputs.
        if !self.options.optimize || self.producer.stage == Stage::TessControl {
            return Ok(());
        }
        let uses = self.uses();
        let Some(consumer) = self.consumer.as_deref_mut() else { return Ok(()) };
        let mut families = families(self.producer, consumer, &uses);
        let mut transfer = Transfer::new(self.producer, self.options.uniform_limit(consumer.stage));
        families.retain_mut(|Family { members, .. }| {
            members.retain(|member| member.terms.iter().all(|&(_, term)| transfer.admits_all(consumer, term)));
            members.len() > 1
        });
        if families.is_empty() {
            return Ok(());
        }

        *self.cached_uses = None;
        run_step(consumer, "propagate_varyings", |consumer| add_offsets(consumer, &uses, &families, &mut transfer))?;
        self.log.moved_uniforms.extend(transfer.uniforms);
        self.log.moved_uniforms.sort_unstable();
        self.log.moved_uniforms.dedup();
        for Family { members, .. } in &families {
            for member in &members[1..] {
                self.log.record(member.component, Fate::Offset { from: self.log.name(members[0].component) });
            }
        }
        run_step(self.producer, "propagate_varyings", |producer| store_coordinates(producer, &families))?;
        self.options.clean_up(consumer)?;
        Ok(())
    }
}

/// The coordinates that several varyings share.
fn families(producer: &Shader, consumer: &Shader, uses: &VaryingUses) -> Vec<Family> {
    let mut by_coordinate = IndexMap::<(Lane, PackingClass), Vec<Shifted>, FxBuildHasher>::default();
    for (component, varying) in uses.read() {
        let Some(store) = varying.only_store() else { continue };
        if component.arrives_unchanged() && is_plain(producer, consumer, varying) {
            let (coordinate, shifted) = split_offsets(producer.main(), component, store.source);
            // What others see too must keep its value.
            if shifted.terms.is_empty() || !varying.observed {
                by_coordinate.entry((coordinate, varying.class)).or_default().push(shifted);
            }
        }
    }
    let mut families = Vec::new();
    for ((coordinate, _), mut members) in by_coordinate {
        if members.len() > 1 && members.iter().any(|member| !member.terms.is_empty()) {
            let plainest = (0..members.len()).min_by_key(|&index| members[index].terms.len());
            members.swap(0, plainest.expect("there are members"));
            families.push(Family { coordinate, members });
        }
    }
    families
}

/// Whether it is a `float` of full precision that may be computed in another way.
fn is_plain(producer: &Shader, consumer: &Shader, varying: &ScalarVarying) -> bool {
    let is_free = |shader: &Shader, id: Option<VarId>| {
        id.map(|id| &shader.variables[id].qualifiers)
            .is_some_and(|it| !it.invariant && !it.precise && matches!(it.precision, None | Some(Precision::High)))
    };
    varying.scalar == Scalar::Float
        && !varying.indexed
        && is_free(producer, varying.output)
        && is_free(consumer, varying.input)
}

/// Takes the uniform terms off a stored lane, and gives the coordinate that is left.
fn split_offsets(function: &Function, component: SlotComponent, mut lane: Lane) -> (Lane, Shifted) {
    let mut shifted = Shifted { component, terms: SmallVec::new() };
    let mut budget = MAX_COST;
    while let Op::Alu(alu @ (Alu::FAdd | Alu::FSub)) = function.op(lane.value)
        && !function.is_exact(lane.value)
    {
        let [a, b] = [0, 1].map(|side| Lane::source_of(function, function.operand(lane.value, side), lane.index));
        let orders = if alu == Alu::FAdd { &[(a, b), (b, a)][..] } else { &[(a, b)] };
        let fits = |&(rest, term)| Some((rest, term, left_after(function, term, budget.checked_sub(1)?)?));
        let Some((rest, term, left)) = orders.iter().find_map(fits) else { break };
        shifted.terms.push((alu, term));
        lane = rest;
        budget = left;
    }
    (lane, shifted)
}

/// What is left of a budget of operations after a uniform expression. `None` if the lane is none, or costs more.
fn left_after(function: &Function, lane: Lane, budget: u32) -> Option<u32> {
    let Some(arithmetic) = lane.as_arithmetic(function) else {
        let is_uniform = function.constant(lane.value).is_some() || loaded_uniform(function, lane.value).is_some();
        return is_uniform.then_some(budget);
    };
    let budget = budget.checked_sub(1).filter(|_| !function.is_exact(lane.value))?;
    arithmetic.inputs.into_iter().try_fold(budget, |budget, input| left_after(function, input, budget))
}

/// Makes the consumer read each family's carrier, and add the terms itself.
fn add_offsets(consumer: &mut Shader, uses: &VaryingUses, families: &[Family], transfer: &mut Transfer<'_>) -> bool {
    let mut carriers = FxHashMap::default();
    // The terms go first, where every read sees them.
    let body = std::mem::take(&mut consumer.functions[0].body);
    for Family { members, .. } in families {
        for member in members {
            carriers.insert(member.component, (members[0].component, member));
            for &(_, term) in &member.terms {
                transfer.copy(consumer, term);
            }
        }
    }
    consumer.functions[0].body.extend(body);

    replace_reads(consumer, Mode::Input, |shader, function, read| {
        let &(carrier, member) = carriers.get(&read.component)?;
        let input = uses.varyings[&carrier].input.expect("the consumer reads each member");
        let mut value = read_original(shader, function, &read, carrier, input).expect("the carrier is in its variable");
        for (alu, term) in member.terms.iter().rev() {
            value = function.alu(*alu, &[value, transfer.copies[term]]);
        }
        Some(value)
    })
}

/// Makes the producer store the coordinate itself to each carrier that had an offset.
fn store_coordinates(producer: &mut Shader, families: &[Family]) -> bool {
    let rebased = families.iter().filter(|family| !family.members[0].terms.is_empty());
    let coordinates: FxHashMap<_, _> = rebased.map(|family| (family.members[0].component, family.coordinate)).collect();
    !coordinates.is_empty()
        && producer.rewrite_main(|shader, function, store| {
            let Op::Store(written) = function.op(store) else { return Rewrite::Keep };
            let Some(address) = shader.io_layout().accessed(function, store) else { return Rewrite::Keep };
            let mut replaced = [None; 4];
            for lane in lanes(written).filter(|_| address.dynamic.is_empty()) {
                replaced[usize::from(lane)] = coordinates.get(&SlotComponent::of_lane(shader, &address, lane));
            }
            if replaced.iter().all(Option::is_none) {
                return Rewrite::Keep;
            }
            let old = function.operand(store, 1);
            let new =
                function.vector_from(function.ty(old).lanes, |function, lane| match replaced[usize::from(lane)] {
                    Some(coordinate) => function.lane(coordinate.value, coordinate.index),
                    None => function.lane(old, lane),
                });
            function.emit_void(Op::Store(written), &[function.operand(store, 0), new]);
            Rewrite::Remove
        })
}
