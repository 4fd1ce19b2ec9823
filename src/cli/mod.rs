//! The command line: `input` gathers programs, `job` processes one, `batch` runs them all, and `output` prints.
//!
//! A module uses only those below it. From the bottom: `exit`, `steps` and `batch`; `arguments` and `trace`; `input`
//! and `emit`; `job`; `output` and `policy`; then a module for each command.

mod arguments;
mod batch;
mod emit;
mod exit;
mod explain;
mod input;
mod job;
mod opt;
mod output;
mod policy;
mod process;
mod refusal;
mod steps;
mod targets;
mod test;
mod trace;
mod watch;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use arguments::{Arguments, Command};
use clap::{ColorChoice, CommandFactory, Parser};
use exit::Exit;
use job::Task;

pub fn main() -> ExitCode {
    let Arguments { command, color } = Arguments::parse();
    match color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    let exit = run(command).unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            return Exit::Success;
        }
        output::complain(&error);
        Exit::Usage
    });
    exit.into()
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Check(check) if check.watch => watch::run(&check.programs),
        Command::Check(check) => {
            process::run(&check.programs, if check.preprocess { &Task::Preprocess } else { &Task::Check })
        }
        Command::Reflect(reflect) => process::run(&reflect.programs, &Task::Reflect(&reflect)),
        Command::Link(link) => process::run(&link.reflect.programs, &Task::Link(&link)),
        Command::Test(test) => test::run(&test),
        Command::Opt(options) => opt::run(&options),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::Targets { name } => targets::show(name.as_deref()).map(|()| Exit::Success),
        Command::Init { folder } => {
            let (path, programs) = crate::tree::init::write(&folder)?;
            let path = output::printable(&path.to_string_lossy()).into_owned();
            let programs = output::counted(programs, "program");
            print(format!("wrote {path}, which names {programs}\n").as_bytes())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "glslink", &mut script);
            print(&script)
        }
    }
}

fn print(text: &[u8]) -> Result<Exit> {
    std::io::stdout().write_all(text)?;
    Ok(Exit::Success)
}
