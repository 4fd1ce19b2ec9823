//! Finds what a driver has built for the programs in use, in constant time.

use std::sync::{Arc, Weak};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Context;
use crate::Stage;
use crate::linker::LinkedProgram;

/// The address of each stage's linked program, or 0. Each link has an address of its own.
type Addresses = [usize; Stage::ALL.len()];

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
        let programs = context.programs_running_with(stage);
        let addresses = programs.map(|program| program.map_or(0, |program| Arc::as_ptr(program).addr()));
        if self.entries.get_index(self.last).is_none_or(|(last, _)| *last != addresses) {
            self.last = self.entries.get_index_of(&addresses).unwrap_or_else(|| {
                let stages: Vec<_> = Stage::ALL.iter().zip(programs).filter_map(|(&at, it)| Some((at, it?))).collect();
                let programs = stages.iter().map(|(_, program)| Arc::downgrade(program)).collect();
                self.insert(addresses, Entry { programs, value: make(&stages) })
            });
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
    #[inline]
    fn programs_running_with(&self, wanted: Stage) -> [Option<&Arc<LinkedProgram>>; Stage::ALL.len()] {
        let current = self.executable_in_use(self.current_program);
        std::array::from_fn(|position| {
            let stage = Stage::ALL[position];
            if (stage == Stage::Compute) != (wanted == Stage::Compute) {
                return None;
            }
            let executable = current.or_else(|| self.stage_executable(stage))?;
            executable.code.stages.contains(stage).then(|| executable.linked())
        })
    }
}
