//! Runs a job for each input on several threads, and prints the results in the order of the inputs.

use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;

use anyhow::Result;
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{Exit, output};

/// How many results a thread may hold back. It bounds memory, and is large enough that threads seldom wait.
const RESULTS_A_THREAD: usize = 64;

/// A job gives the text for standard output, and how the run should end. One that fails stops no other.
pub fn run<T: Sync>(
    inputs: &[T],
    jobs: Option<NonZeroUsize>,
    job: impl Fn(&T) -> Result<(String, Exit)> + Sync,
) -> Result<Exit> {
    let threads = match inputs.len() {
        ..=1 => 1,
        count => jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from).min(count),
    };
    let pool = (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build()).transpose()?;
    // The bar draws itself only on a terminal.
    let progress = if inputs.len() > 1 { ProgressBar::new(inputs.len() as u64) } else { ProgressBar::hidden() };
    let step = |input| (job(input), progress.inc(1)).0;
    let mut exit = Exit::Success;
    for chunk in inputs.chunks(if threads == 1 { 1 } else { threads * RESULTS_A_THREAD }) {
        let results: Vec<_> = match &pool {
            Some(pool) => pool.install(|| chunk.par_iter().with_max_len(1).map(step).collect()),
            None => chunk.iter().map(step).collect(),
        };
        exit = exit.max(progress.suspend(|| print(results))?);
    }
    progress.finish_and_clear();
    Ok(exit)
}

fn print(results: Vec<Result<(String, Exit)>>) -> std::io::Result<Exit> {
    let (mut stdout, mut worst) = (BufWriter::new(std::io::stdout().lock()), Exit::Success);
    for result in results {
        worst = worst.max(match result {
            Ok((text, exit)) => stdout.write_all(text.as_bytes()).map(|()| exit)?,
            Err(error) => stdout.flush().map(|()| (output::complain(&error), Exit::Usage).1)?,
        });
    }
    stdout.flush().map(|()| worst)
}
