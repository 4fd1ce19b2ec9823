//! The command line: `input` gathers programs, `job` processes one, `batch` runs them all, and `output` prints.
//!
//! A module uses only those below it. From the bottom: `exit`, `steps` and `batch`; `arguments` and `trace`; `input`
//! and `emit`; `job`; `output`; `sweep`; then a module for each command.

mod arguments;
mod baseline;
mod batch;
mod emit;
mod exit;
mod explain;
mod fix;
mod init;
mod input;
mod job;
mod opt;
mod output;
mod process;
mod refusal;
mod steps;
mod sweep;
mod targets;
mod test;
mod trace;
mod watch;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use arguments::{Arguments, Command};
use clap::{ColorChoice, CommandFactory, Parser};
use exit::Exit;
use glslink::tree::Disk;
use job::Task;

pub fn main() -> ExitCode {
    let Arguments { command, color } = Arguments::parse();
    match color {
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        ColorChoice::Auto => {}
    }
    let gives_verdict =
        matches!(command, Command::Check(_) | Command::Reflect(_) | Command::Link(_) | Command::Test(_));
    let exit = run(command).unwrap_or_else(|error| {
        if output::is_closed_pipe(&error) {
            // A run that was cut short has not shown that all passes.
            return if gives_verdict { Exit::Usage } else { Exit::Success };
        }
        output::complain(&error);
        Exit::Usage
    });
    exit.into()
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Check(check) if check.watch => watch::run(&check),
        Command::Check(check) => process::check(&check, Arc::new(Disk)),
        Command::Reflect(reflect) => process::run(&reflect.programs, &Task::Reflect(&reflect), Arc::new(Disk)),
        Command::Link(link) => process::run(&link.reflect.programs, &Task::Link(&link), Arc::new(Disk)),
        Command::Test(test) => test::run(&test),
        Command::Opt(options) => opt::run(&options),
        Command::Explain { code } => explain::run(code.as_deref()),
        Command::Targets { name } => targets::show(name.as_deref()).map(|()| Exit::Success),
        Command::Init { folder } => init::run(&folder),
        Command::Lsp { allow_filter, .. } => crate::lsp::run(allow_filter).map(|()| Exit::Success),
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
