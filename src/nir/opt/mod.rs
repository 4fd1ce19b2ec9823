//! The optimiser: passes that keep a shader's meaning and its level of abstraction.
//!
//! [`optimize`] is the standard order. One forward walk (`simplify`) and one search for what is live (`dce`) do
//! most of the work; the heavier passes run again only when the walk reports that what they read has changed.
//! [`crate::passes`] runs any one of them by name.

mod algebra;
mod alias;
mod constant_tables;
mod copy_prop;
mod dce;
mod dead_stores;
mod dead_variables;
mod elide_copies;
mod handles;
mod inline;
mod invariant;
mod loops;
mod merge_loads;
mod numbering;
mod reassociate;
mod returns;
mod simplify;
mod unroll;
mod unroll_gain;
mod vars_to_ssa;

pub(crate) use constant_tables::opt_constant_tables;
pub(crate) use copy_prop::opt_copy_prop_vars;
pub(crate) use dce::{dce, demanded_lanes, liveness, remove_dead, remove_unused_values};
pub(crate) use dead_stores::{opt_dead_write_vars, remove_unread_shared};
pub use dead_variables::remove_dead_variables;
pub(crate) use elide_copies::opt_elide_copies;
pub(crate) use handles::resolve_handles;
pub(crate) use inline::inline;
pub(crate) use invariant::propagate_invariant;
pub use loops::{TripCount, loop_analyze};
pub(crate) use merge_loads::opt_merge_loads;
pub(crate) use returns::lower_returns;
pub(crate) use simplify::{opt_dead_cf, opt_peephole_select, opt_undef, simplify, simplify_new};
pub(crate) use unroll::unroll_loops;
pub(crate) use vars_to_ssa::lower_vars_to_ssa;

use super::{Contract, Modes, PassResult, Properties, Shader, lower};

/// The most instructions that inlining, unrolling and the lowering of copies may grow a function to.
pub(crate) const MAX_INSTRUCTIONS: usize = 1 << 22;

/// Each round is linear, so a bound on the rounds keeps the whole linear.
const MAX_ROUNDS: usize = 12;

/// Runs the standard optimisations on an inlined shader. It may run again at any later point.
///
/// Of the variables it removes only dead temporaries and constants. It may renumber the values.
pub fn optimize(shader: &mut Shader) -> PassResult {
    Contract::new("optimize").needs(Properties::INLINED).run(shader, |shader| {
        let mut changed = lower::lower_global_vars_to_local(shader)?;
        if !shader.properties.contains(Properties::EXACTNESS_PROPAGATED) {
            shader.note_sample_shading();
            // As temporaries, outputs lose the stores that are overwritten, and with them what those read.
            changed |= lower::lower_outputs_to_temporaries(shader)?;
        }
        changed |= opt_elide_copies(shader)?;
        changed |= lower::lower_all_copies(shader)?;
        changed |= lower_vars_to_ssa(shader)?;
        if !shader.properties.contains(Properties::EXACTNESS_PROPAGATED) {
            changed |= propagate_invariant(shader)?;
        }
        changed |= settle(shader)?;
        // Merging is last, because the other passes see less through a phi of derefs.
        if opt_dead_write_vars(shader)? | opt_merge_loads(shader)? {
            dce(shader)?;
            changed = true;
        }
        changed |= remove_dead_variables(shader, Modes::LOCAL | Modes::GLOBAL | Modes::CONSTANT)?;
        inline::compact(shader);
        Ok(changed)
    })
}

/// Repeats the walks until they find no more.
fn settle(shader: &mut Shader) -> PassResult {
    let mut changed = false;
    // Whether only `simplify` has run since the last `dce`.
    let mut is_clean = false;
    for round in 1..=MAX_ROUNDS {
        let found = simplify::simplify_with_findings(shader)?;
        if is_clean && !found.changed {
            break;
        }
        let removed = dce::dce_with_findings(shader)?;
        changed |= found.changed | removed.changed;
        if round == MAX_ROUNDS {
            break;
        }
        let promoted = found.has_locals && (lower_vars_to_ssa(shader)? || opt_constant_tables(shader)?);
        let unrolled = !promoted && found.has_loops && unroll_loops(shader)?;
        let propagated = !promoted && !unrolled && opt_copy_prop_vars(shader)?;
        is_clean = !(promoted || unrolled || propagated);
        if is_clean && !found.unfinished && !removed.narrows_arithmetic {
            break;
        }
        changed = true;
    }
    Ok(changed)
}
