//! Runs `check`, `reflect` or `link` on every program.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glslink::Diagnostic;
use glslink::tree::FileSource;

use super::arguments::{Check, Programs};
use super::baseline::Baseline;
use super::exit::Exit;
use super::input::{Input, Inputs};
use super::job::{self, Report, Task};
use super::output::{Printer, counted};
use super::trace::Timings;
use super::{batch, emit, fix, sweep};

pub fn check(check: &Check, files: Arc<dyn FileSource>) -> Result<Exit> {
    let arguments = &check.programs;
    if check.fix {
        let Survey { warnings, failing_files } = survey(check, &files)?;
        let count = fix::apply(&warnings, &failing_files)?;
        writeln!(io::stderr(), "made {}", counted(count, "edit"))?;
    }
    if let Some(path) = &check.write_baseline {
        Baseline::write(path, &survey(check, &files)?.warnings)?;
    }
    let baseline = check.baseline.as_ref().or(check.write_baseline.as_ref());
    let baseline = baseline.map(|path| Baseline::read(path, &*files)).transpose()?;
    let inputs = Inputs::gather(arguments, check.affected.as_deref(), files)?;
    if check.sweep {
        return sweep::run(&inputs, arguments);
    }
    run_inputs(inputs, arguments, if check.preprocess { &Task::Preprocess } else { &Task::Check }, baseline.as_ref())
}

/// What a run would say, for the flags that act on that first.
#[derive(Default)]
struct Survey {
    warnings: Vec<Diagnostic>,
    /// The stage files of the programs that have errors.
    failing_files: HashSet<String>,
}

fn survey(check: &Check, files: &Arc<dyn FileSource>) -> Result<Survey> {
    let arguments = &check.programs;
    ensure!(!arguments.paths.iter().any(|path| path == "-"), "standard input is no file to fix or to list warnings of");
    let mut inputs = Inputs::gather(arguments, check.affected.as_deref(), files.clone())?;
    inputs.list.retain(|input| input.program().is_none_or(|program| program.is_enabled()));
    let work = |input: &Input| job::run(inputs.load(input)?, &Task::Check, input.path(), None);
    let mut survey = Survey::default();
    for (report, input) in batch::collect(&inputs.list, arguments.jobs, work)?.into_iter().zip(&inputs.list) {
        let report = report?;
        // What is deprecated is an error on some targets, and its fix is as good there.
        if report.diagnostics.iter().any(|found| found.is_error() && !found.code.is_lint()) {
            survey.failing_files.extend(report.subject.files);
        }
        survey.warnings.extend(report.diagnostics.into_iter().filter(|found| inputs.policy(input).shows(found)));
    }
    Ok(survey)
}

pub fn run(arguments: &Programs, task: &Task<'_>, files: Arc<dyn FileSource>) -> Result<Exit> {
    run_inputs(Inputs::gather(arguments, None, files)?, arguments, task, None)
}

/// Whether some programs have files in common, so that what is worth saying about one depends on the others.
fn share_files(inputs: &[Input], arguments: &Programs) -> bool {
    let count = |is_kind: fn(&Input) -> bool| inputs.iter().filter(|input| is_kind(input)).count();
    let from_one_file = count(|input| matches!(input, Input::ShaderTest(..)));
    let named = count(|input| matches!(input, Input::Named(_)));
    arguments.target.len() > 1 || named > 1 || from_one_file + named < inputs.len() || inputs.is_empty()
}

fn run_inputs(mut inputs: Inputs, arguments: &Programs, task: &Task<'_>, baseline: Option<&Baseline>) -> Result<Exit> {
    inputs.list.retain(|input| input.program().is_none_or(|program| program.is_enabled()));
    let list = &inputs.list;
    let jobs: Vec<(&Input, PathBuf)> = list.iter().zip(emit::stems(list.iter().map(Input::path))).collect();
    let timings = arguments.time_passes.then(Timings::default);
    let work = |(input, stem): &(&Input, PathBuf)| job::run(inputs.load(input)?, task, stem, timings.as_ref());
    let is_shared = share_files(list, arguments);
    let mut printer = Printer::new(arguments.format, is_shared, task);
    let style = printer.style;
    let finish = |mut report: Report, input: &Input| {
        report.diagnostics.retain(|found| !baseline.is_some_and(|baseline| baseline.holds(found)));
        inputs.policy(input).apply(&mut report.status, &mut report.diagnostics);
        style.prepare(report)
    };
    if is_shared {
        let results = batch::collect(&jobs, arguments.jobs, work)?;
        for (result, input) in results.into_iter().zip(list) {
            printer.print(result.map(|report| finish(report, input)))?;
        }
    } else {
        batch::each(&jobs, arguments.jobs, |job| Ok(finish(work(job)?, job.0)), |result| printer.print(result))?;
    }
    printer.add_workspace(&inputs.workspace)?;
    let exit = printer.finish("")?;
    if let Some(timings) = timings {
        timings.print()?;
    }
    Ok(exit)
}
