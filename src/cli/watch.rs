//! `check --watch`: checks again whenever a file changes.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};

use super::arguments::Programs;
use super::exit::Exit;
use super::job::Task;
use super::{input, output, process};
use crate::tree;

/// Polling works on every file system, and shader folders are small.
const INTERVAL: Duration = Duration::from_millis(250);

fn snapshot(paths: &[PathBuf]) -> BTreeMap<PathBuf, Option<(SystemTime, u64)>> {
    let stamp = |path: &PathBuf| path.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok();
    paths.iter().flat_map(|path| tree::walk(path)).map(|file| (file.clone(), stamp(&file))).collect()
}

pub fn run(arguments: &Programs) -> Result<Exit> {
    ensure!(!arguments.paths.iter().any(|path| path == "-"), "standard input cannot be watched");
    let roots: Vec<PathBuf> =
        arguments.paths.iter().map(|path| input::tree_root(path).unwrap_or(path).into()).collect();
    loop {
        if std::io::stdout().is_terminal() {
            write!(std::io::stdout(), "\x1b[2J\x1b[H")?;
        }
        let (before, mut headers) = (snapshot(&roots), Vec::new());
        let outcome = input::gather(arguments).and_then(|inputs| {
            let exit = process::run_inputs(&inputs, arguments, &Task::Check);
            headers = inputs
                .iter()
                .flat_map(input::Input::headers)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect();
            exit
        });
        match outcome {
            Err(error) if output::is_closed_pipe(&error) => return Err(error),
            Err(error) => output::complain(&error),
            Ok(_) => {}
        }
        let headers_before = snapshot(&headers);
        while snapshot(&roots) == before && snapshot(&headers) == headers_before {
            std::thread::sleep(INTERVAL);
        }
    }
}
