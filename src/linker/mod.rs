//! Links compiled shader objects into a program.
//!
//! The rules are checked against each object's interface, which records what the source declares and statically
//! uses. The optimised IR is asked only what is active.
//!
//! Linking goes through five phases, each in a folder of its own. A phase is a type that can be made only from the one
//! before, and whose fields are complete as soon as it exists.
//!
//! | Folder | Makes | Which is |
//! |---|---|---|
//! | `declare` | `Declared` | The objects' declarations merged, their arrays sized and their calls resolved |
//! | `rules` | `Checked` | A program that breaks no link rule, with its varyings matched and its feedback planned |
//! | `optimize` | `Optimized` | Each stage's IR, optimised within and across stages, and what is active in it |
//! | `allocate` | `Allocated` | A program within the limits, whose active variables have locations and indices |
//! | `assemble` | [`LinkedProgram`] | The same with IO lowered on request, and its inputs and outputs listed |
//!
//! `program` holds the public types of the result, and `lint` the warnings about portability.

mod allocate;
mod assemble;
mod declare;
mod optimize;
mod program;
mod rules;

mod compare;
mod failure;
mod ids;
pub(crate) mod leaves;
mod lint;
mod options;
mod reporter;

pub use cross_stage::{Fate, StageLink, VaryingFate};
pub(crate) use optimize::cross_stage;
pub use options::{FeedbackMode, LinkOptions};
pub(crate) use program::pipeline::OuterVarying;
pub(crate) use program::resources::split_subscript;
pub use program::resources::{Interface, Property, Resource, Resources, Stages};
pub use program::{LimitUse, LinkedProgram, LinkedStage, StageTables, UniformElement, UniformValues};

use allocate::Allocated;
use declare::Declared;
use optimize::Optimized;
use reporter::Reporter;
use rules::Checked;

use crate::Target;
use crate::diagnostics::Diagnostic;
use crate::nir::interface::Object;

/// A stage that inlines to fewer instructions than this cannot exceed the optimiser's budget.
const SURELY_SMALL: usize = crate::nir::opt::MAX_INSTRUCTIONS / 32;

/// Links objects. There is a program exactly when no diagnostic is an error.
pub(crate) fn link(
    objects: &[&Object],
    target: &Target,
    options: &LinkOptions,
) -> (Option<LinkedProgram>, Vec<Diagnostic>) {
    let reporter = Reporter::default();
    let checked = Declared::new(objects, target, options, &reporter).and_then(Checked::new);
    let program = checked.and_then(|checked| build(&checked));
    debug_assert!(program.as_ref().is_none_or(LinkedProgram::is_consistent));
    let mut diagnostics = reporter.into_diagnostics();
    lint::run(objects, options, &mut diagnostics);
    (program, diagnostics)
}

/// Gives the diagnostics of [`link`], without the optimiser where that could not change them.
pub(crate) fn check(objects: &[&Object], target: &Target, options: &LinkOptions) -> Vec<Diagnostic> {
    let reporter = Reporter::default();
    if let Some(checked) = Declared::new(objects, target, options, &reporter).and_then(Checked::new)
        && verdict_needs_optimizer(&checked)
    {
        if options.lower_io {
            // Lowering can make a stage too large.
            build(&checked);
        } else if let Some(optimized) = Optimized::new(&checked) {
            allocate::check(optimized);
        }
    }
    let mut diagnostics = reporter.into_diagnostics();
    lint::run(objects, options, &mut diagnostics);
    diagnostics
}

fn build(checked: &Checked) -> Option<LinkedProgram> {
    let optimized = Optimized::new(checked)?;
    let allocated = Allocated::new(optimized)?;
    assemble::assemble(allocated)
}

fn verdict_needs_optimizer(checked: &Checked) -> bool {
    checked.boundaries.iter().any(|boundary| !boundary.undefined_inputs.is_empty())
        || checked.declared.stages().iter().any(|stage| !stage.calls.undefined.is_empty())
        || checked.declared.stages().iter().any(|stage| stage.calls.inlined_size() > SURELY_SMALL)
        || optimize::restricts_views(&checked.declared)
        || !allocate::fits_as_declared(checked)
}
