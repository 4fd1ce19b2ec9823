//! Checks two stages against each other after packing. Only debug builds do.
//!
//! Packing rewrites each stage alone, so a fault in it leaves two valid shaders that disagree. This follows each
//! component through what each stage's own code and variables say, and not through the packer's tables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{SlotComponent, lanes};
use crate::nir::opt::demanded_lanes;
use crate::nir::{Mode, Op, Shader};

/// The components of generic varyings that a stage's code can reach.
pub(super) struct Accessed(FxHashSet<SlotComponent>);

/// Where one stage had each component before packing, and where it has it now.
pub(super) type Moves = FxHashMap<SlotComponent, SlotComponent>;

impl Accessed {
    /// The outputs that a producer writes, or the inputs that a consumer reads.
    pub fn by(shader: &Shader, mode: Mode) -> Self {
        let function = shader.main();
        let demanded = demanded_lanes(function);
        let mut components = FxHashSet::default();
        for &access in function.body() {
            let Some(address) = shader.io_layout().accessed(function, access) else { continue };
            let variable = &shader.variables[address.variable];
            if variable.mode != mode || variable.builtin.is_some() {
                continue;
            }
            let mask = match function.op(access) {
                Op::Store(mask) => mask,
                _ if mode == Mode::Input => demanded[access.index()],
                _ => continue,
            };
            for start in address.reachable_words() {
                for lane in lanes(mask) {
                    let offset = start.saturating_add(u32::from(lane) * address.lane_words());
                    components.insert(SlotComponent::in_variable(variable, offset));
                }
            }
        }
        Self(components)
    }
}

/// What one stage did with the varyings while it was repacked.
pub(super) struct Trace {
    pub before: Accessed,
    pub moves: Moves,
    pub after: Accessed,
}

/// Panics unless each component that the consumer reads is still the one that the producer writes for that varying.
pub(super) fn assert_stages_agree(producer: &Trace, consumer: &Trace) {
    let mut origins = FxHashMap::default();
    for (old, new) in &producer.moves {
        if let Some(other) = origins.insert(new, old) {
            panic!("the outputs at {old:?} and {other:?} both moved to {new:?}");
        }
    }
    for old in consumer.before.0.intersection(&producer.before.0) {
        let Some(new) = consumer.moves.get(old) else { panic!("the input at {old:?} has no place after packing") };
        assert_eq!(producer.moves.get(old), Some(new), "the stages moved the varying at {old:?} to different places");
        assert!(producer.after.0.contains(new), "nothing writes the varying that moved from {old:?} to {new:?}");
        assert!(consumer.after.0.contains(new), "nothing reads the varying that moved from {old:?} to {new:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nir::Slot;

    /// A stage that accesses component 0 of a slot, and moves it to another.
    fn trace(from: u16, to: u16) -> Trace {
        let [from, to] = [from, to].map(|slot| SlotComponent { slot: Slot::Generic(slot), component: 0 });
        let only = |component| Accessed(FxHashSet::from_iter([component]));
        Trace { before: only(from), moves: Moves::from_iter([(from, to)]), after: only(to) }
    }

    #[test]
    #[should_panic = "to different places"]
    fn stages_that_disagree_are_caught() {
        assert_stages_agree(&trace(3, 0), &trace(3, 1));
    }

    #[test]
    #[should_panic = "nothing writes"]
    fn a_lost_store_is_caught() {
        let producer = Trace { after: Accessed(FxHashSet::default()), ..trace(3, 0) };
        assert_stages_agree(&producer, &trace(3, 0));
    }
}
