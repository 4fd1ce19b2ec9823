//! Runs `check`, `reflect` or `link` on every program.

use std::path::PathBuf;

use anyhow::Result;

use super::arguments::Programs;
use super::exit::Exit;
use super::input::{self, Input};
use super::job::{self, Report, Task};
use super::output::Printer;
use super::trace::Timings;
use super::{batch, emit, policy};

pub fn run(arguments: &Programs, task: &Task<'_>) -> Result<Exit> {
    run_inputs(&input::gather(arguments)?, arguments, task)
}

pub fn run_inputs(inputs: &[Input], arguments: &Programs, task: &Task<'_>) -> Result<Exit> {
    let jobs: Vec<(&Input, PathBuf)> = inputs.iter().zip(emit::stems(inputs.iter().map(Input::path))).collect();
    let timings = arguments.time_passes.then(Timings::default);
    let work = |(input, stem): &(&Input, PathBuf)| job::run(input.load(arguments)?, task, stem, timings.as_ref());
    let is_shared = arguments.target.len() > 1 || inputs.iter().any(|input| input.in_tree);
    let mut printer = Printer::new(arguments.format, is_shared, matches!(task, Task::Check));
    let finish = |mut report: Report, input: &Input| {
        policy::apply(&mut report, input, arguments);
        report
    };
    if is_shared {
        // What is worth saying about one program of a tree depends on all the others.
        let mut results: Vec<Result<Report>> = Vec::new();
        batch::each(&jobs, arguments.jobs, work, |result| {
            results.push(result);
            Ok(())
        })?;
        let in_trees = results.iter_mut().zip(inputs).filter(|(_, input)| input.in_tree);
        policy::drop_what_others_use(&mut in_trees.flat_map(|(result, _)| result).collect::<Vec<_>>());
        for (result, input) in results.into_iter().zip(inputs) {
            printer.print(result.map(|report| printer.style.prepare(finish(report, input))))?;
        }
    } else {
        let style = printer.style;
        batch::each(
            &jobs,
            arguments.jobs,
            |job| Ok(style.prepare(finish(work(job)?, job.0))),
            |result| printer.print(result),
        )?;
    }
    let exit = printer.finish()?;
    if let Some(timings) = timings {
        timings.print()?;
    }
    Ok(exit)
}
