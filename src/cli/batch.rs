//! Runs a job for each input on several threads, and hands over the results in the order of the inputs.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;

/// Results that wait for an earlier one.
struct Queue<R, S> {
    waiting: std::collections::BTreeMap<usize, R>,
    next: usize,
    sink: S,
}

/// The number that `--jobs` asks for, or else one for each core.
pub fn threads(jobs: Option<NonZeroUsize>) -> usize {
    jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// glibc gives the top of its heap back after each program, and the next one pays a page fault for every page of it.
/// Freeing one large block raises that threshold to twice its size; see `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

pub fn each<T: Sync, R: Send>(
    inputs: &[T],
    jobs: Option<NonZeroUsize>,
    job: impl Fn(&T) -> R + Sync,
    mut sink: impl FnMut(R) -> io::Result<()> + Send,
) -> Result<()> {
    if let [only] = inputs {
        return Ok(sink(job(only))?);
    }
    keep_freed_memory();
    let threads = threads(jobs).min(inputs.len());
    let progress = io::stderr().is_terminal().then(|| ProgressBar::new(inputs.len() as u64));
    let queue = Mutex::new(Queue { waiting: Default::default(), next: 0, sink });
    let step = |(index, input): (usize, &T)| -> io::Result<()> {
        let result = job(input);
        let mut guard = queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let Queue { waiting, next, sink } = &mut *guard;
        waiting.insert(index, result);
        while let Some(result) = waiting.remove(next) {
            *next += 1;
            match &progress {
                Some(bar) => bar.suspend(|| sink(result)).map(|()| bar.inc(1))?,
                None => sink(result)?,
            }
        }
        Ok(())
    };
    // Threads take the inputs in order, so few results ever wait.
    let mut numbered = inputs.iter().enumerate();
    let outcome = match threads {
        ..=1 => numbered.try_for_each(step),
        _ => rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?
            .install(|| numbered.par_bridge().try_for_each(step)),
    };
    progress.inspect(ProgressBar::finish_and_clear);
    Ok(outcome?)
}

/// Gives all the results at once.
pub fn collect<T: Sync, R: Send>(
    inputs: &[T],
    jobs: Option<NonZeroUsize>,
    job: impl Fn(&T) -> R + Sync,
) -> Result<Vec<R>> {
    let mut results = Vec::new();
    each(inputs, jobs, job, |result| {
        results.push(result);
        Ok(())
    })?;
    Ok(results)
}
