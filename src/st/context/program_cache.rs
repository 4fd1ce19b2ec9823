//! Finds what a driver has built for the programs in use, in constant time.

use std::sync::{Arc, Weak};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Context, Executable};
use crate::Stage;
use crate::linker::LinkedProgram;

/// The address of the current linked program, or of each stage's, or 0. Each link has an address of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Addresses {
    Program(usize),
    Pipeline([usize; Stage::ALL.len()]),
}

/// So few entries are never worth a sweep.
const FIRST_SWEEP: usize = 16;

/// A value, such as a [`Variants`](crate::st::Variants), for each set of programs that has been in use together.
///
/// An entry stays while its programs live. Once one is deleted or linked again, a later insertion drops the entry.
#[derive(Debug)]
pub struct ProgramCache<T> {
    entries: IndexMap<Addresses, Entry<T>, FxBuildHasher>,
    /// The position of the entry that was last asked for.
    last: usize,
    /// How many entries there may be before the dead ones are dropped. It doubles, so each insertion pays a constant.
    sweep_at: usize,
}

#[derive(Debug)]
struct Entry<T> {
    /// These also keep the addresses from being used again.
    programs: Vec<Weak<LinkedProgram>>,
    value: T,
}

impl<T> Default for ProgramCache<T> {
    fn default() -> Self {
        Self { entries: IndexMap::default(), last: 0, sweep_at: FIRST_SWEEP }
    }
}

impl<T> ProgramCache<T> {
    /// The value for the programs that run together with `stage`: those of the graphics stages, or the compute stage's
    /// alone. On first use `make` is given each of those stages with its program, in pipeline order.
    #[inline]
    pub fn get_or_insert_with(
        &mut self,
        context: &Context,
        stage: Stage,
        make: impl FnOnce(&[(Stage, &Arc<LinkedProgram>)]) -> T,
    ) -> &mut T {
        self.find(context.addresses(stage), || {
            let stages: Vec<_> = context.programs_running_with(stage).collect();
            // A current program may have no stage at all, and its address must be held even so.
            let current = context.executable_in_use(context.current_program).map(Executable::linked);
            let programs = stages.iter().map(|&(_, program)| program).chain(current).map(Arc::downgrade).collect();
            Entry { programs, value: make(&stages) }
        })
    }

    /// The value for one whole program, whether it is in use or not.
    pub fn of_program(&mut self, program: &Arc<LinkedProgram>, make: impl FnOnce() -> T) -> &mut T {
        let addresses = Addresses::Program(Arc::as_ptr(program).addr());
        self.find(addresses, || Entry { programs: vec![Arc::downgrade(program)], value: make() })
    }

    #[inline]
    fn find(&mut self, addresses: Addresses, make: impl FnOnce() -> Entry<T>) -> &mut T {
        if self.entries.get_index(self.last).is_none_or(|(last, _)| *last != addresses) {
            self.last = self.entries.get_index_of(&addresses).unwrap_or_else(|| self.insert(addresses, make()));
        }
        &mut self.entries[self.last].value
    }

    #[cold]
    fn insert(&mut self, addresses: Addresses, entry: Entry<T>) -> usize {
        if self.entries.len() >= self.sweep_at {
            self.entries.retain(|_, entry| entry.programs.iter().all(|program| program.strong_count() > 0));
            self.sweep_at = FIRST_SWEEP.max(2 * self.entries.len());
        }
        self.entries.insert_full(addresses, entry).0
    }
}

impl Context {
    fn programs_running_with(&self, wanted: Stage) -> impl Iterator<Item = (Stage, &Arc<LinkedProgram>)> {
        let stages = Stage::ALL.iter().filter(move |&&stage| (stage == Stage::Compute) == (wanted == Stage::Compute));
        stages.filter_map(|&stage| Some((stage, self.stage_executable(stage)?.linked())))
    }

    #[inline]
    fn addresses(&self, wanted: Stage) -> Addresses {
        let Some(current) = self.executable_in_use(self.current_program) else {
            return self.pipeline_addresses(wanted);
        };
        let runs_with_it = current.code.stages.contains(Stage::Compute) == (wanted == Stage::Compute);
        Addresses::Program(if runs_with_it { Arc::as_ptr(current.linked()).addr() } else { 0 })
    }

    #[inline(never)]
    fn pipeline_addresses(&self, wanted: Stage) -> Addresses {
        let mut addresses = [0; Stage::ALL.len()];
        for (stage, program) in self.programs_running_with(wanted) {
            addresses[stage as usize] = Arc::as_ptr(program).addr();
        }
        Addresses::Pipeline(addresses)
    }
}
