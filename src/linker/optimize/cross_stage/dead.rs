//! Removes the stores of the scalars that nothing reads, and then the variables that are left unused.

use super::access::{SlotComponent, lanes};
use super::uses::VaryingUses;
use super::{Pair, run_step};
use crate::Stage;
use crate::linker::failure::{PassFailure, run_on_both};
use crate::nir::{Mode, Rewrite, Shader, lower};

/// What a control shader reads back may die with a removed store, and take more stores with it.
const CONTROL_SHADER_ROUNDS: usize = 4;

impl Pair<'_> {
    pub(super) fn remove_dead(&mut self) -> Result<(), PassFailure> {
        let rounds = if self.producer.stage == Stage::TessControl { CONTROL_SHADER_ROUNDS } else { 1 };
        for _ in 0..rounds {
            let uses = self.uses();
            let mut changed = run_step(self.producer, "remove_dead_varyings", |producer| drop_stores(producer, &uses))?;
            if let Some(consumer) = &mut self.consumer {
                changed |= run_on_both(self.producer, consumer, lower::remove_unused_varyings)?;
                if consumer.variables.of_mode(Mode::Global).next().is_some() {
                    self.options.clean_up(consumer)?;
                }
            }
            if !changed {
                break;
            }
            *self.cached_uses = None;
            if !self.options.clean_up(self.producer)? {
                break;
            }
        }
        Ok(())
    }
}

fn drop_stores(producer: &mut Shader, uses: &VaryingUses) -> bool {
    if uses.varyings.values().all(|varying| varying.is_needed() || varying.stores.is_empty()) {
        return false;
    }
    producer.rewrite_main(|shader, function, store| {
        let Some((_, written)) = function.op(store).stored_operand() else { return Rewrite::Keep };
        let Some(address) = shader.io_layout().accessed(function, store) else { return Rewrite::Keep };
        if !address.dynamic.is_empty() {
            return Rewrite::Keep;
        }
        let mut kept = written;
        for lane in lanes(written) {
            let varying = uses.varyings.get(&SlotComponent::of_lane(shader, &address, lane));
            if varying.is_some_and(|varying| !varying.is_needed()) {
                kept &= !(1 << lane);
            }
        }
        function.set_op(store, function.op(store).with_write_mask(kept));
        if kept == 0 { Rewrite::Remove } else { Rewrite::Keep }
    });
    true
}
