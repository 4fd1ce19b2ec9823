//! The command line: `input` gathers programs, `job` processes one, `batch` runs them all, and `output` prints.

mod arguments;
mod batch;
mod emit;
mod explain;
mod input;
mod job;
mod opt;
mod output;
mod test;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use arguments::{Arguments, Command, Programs};
use clap::Parser;
use job::Task;

/// How a run ends. A worse end overrides a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    /// A program or a case failed.
    Failure,
    /// Wrong usage, or input that cannot be read.
    Usage,
}

pub fn main() -> ExitCode {
    let exit = run(Arguments::parse().command).unwrap_or_else(|error| {
        // Whoever closed the pipe has read all that they wanted.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return Exit::Success;
        }
        output::complain(&error);
        Exit::Usage
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Check(programs) => process(&programs, &Task::Check),
        Command::Reflect(reflect) => process(&reflect.programs, &Task::Reflect(&reflect)),
        Command::Link(link) => process(&link.reflect.programs, &Task::Link(&link)),
        Command::Test(test) => test::run(&test),
        Command::Opt(options) => opt::run(&options),
        Command::Explain { code } => explain::run(code.as_deref()),
    }
}

fn process(programs: &Programs, task: &Task) -> Result<Exit> {
    let inputs = input::gather(&programs.paths)?;
    let inputs: Vec<_> = inputs.iter().zip(emit::stems(inputs.iter().map(input::Input::path))).collect();
    batch::run(&inputs, programs.jobs, |(input, stem)| {
        let report = job::run(input.load(programs)?, task, stem)?;
        Ok((output::render(&report, programs.format), report.exit()))
    })
}
