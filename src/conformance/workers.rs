//! Spreads cases over worker processes, so that a driver that crashes or hangs costs one case.
//!
//! A worker reads a path a line, as JSON, and answers each with a line that starts with [`MARK`]. Whatever else
//! appears on its output, such as a validation layer's messages, goes to standard error.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::runner::Runner;
use super::{Outcome, Stop};

const MARK: &str = "glslink-outcome ";

/// Is a worker, until the input ends.
pub fn serve(mut runner: Runner) -> anyhow::Result<()> {
    for line in io::stdin().lines() {
        let path: std::ffi::OsString = serde_json::from_str(&line?)?;
        writeln!(io::stdout(), "{MARK}{}", serde_json::to_string(&runner.run(path.as_ref()))?)?;
    }
    Ok(())
}

/// How to run cases.
pub struct Pool<'a> {
    /// Makes the command that starts a worker.
    pub command: &'a (dyn Fn() -> io::Result<Command> + Sync),
    pub workers: usize,
    pub timeout: Duration,
}

impl Pool<'_> {
    /// Runs the cases, and reports each outcome in their order. An error from `report` ends the run.
    pub fn run(&self, cases: &[PathBuf], mut report: impl FnMut(&Path, Outcome) -> io::Result<()>) -> io::Result<()> {
        let next = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for sender in vec![sender; self.workers.min(cases.len())] {
                let mut indices =
                    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < cases.len());
                scope.spawn(move || {
                    let mut worker = None;
                    indices.try_for_each(|index| sender.send((index, self.run_one(&mut worker, &cases[index]))))
                });
            }
            let (mut early, mut reported) = (BTreeMap::new(), 0);
            for (index, outcome) in receiver {
                early.insert(index, outcome);
                while let Some(outcome) = early.remove(&reported) {
                    report(&cases[reported], outcome?)?;
                    reported += 1;
                }
            }
            Ok(())
        })
    }

    /// Runs a case on the worker, which it starts if need be, and drops if it does not answer.
    fn run_one(&self, slot: &mut Option<Worker>, case: &Path) -> io::Result<Outcome> {
        let mut worker = slot.take().map_or_else(|| Worker::start((self.command)()?), Ok)?;
        let request = serde_json::to_string(case.as_os_str())?;
        // A worker that has died shows below, as the end of its output.
        _ = worker.child.stdin.as_ref().map(|mut input| writeln!(input, "{request}"));
        let reason = match worker.outcomes.recv_timeout(self.timeout) {
            Ok(outcome) => {
                *slot = Some(worker);
                return Ok(outcome);
            }
            Err(RecvTimeoutError::Timeout) => format!("it did not end within {} seconds", self.timeout.as_secs()),
            Err(RecvTimeoutError::Disconnected) => {
                format!("it crashed the process that ran it ({})", worker.child.wait()?)
            }
        };
        Ok(Err(Stop::Fail(reason)).into())
    }
}

struct Worker {
    child: Child,
    outcomes: Receiver<Outcome>,
}

impl Worker {
    fn start(mut command: Command) -> io::Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().expect("a piped output"));
        let (sender, outcomes) = mpsc::channel();
        std::thread::spawn(move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                match line.split_once(MARK).and_then(|(_, json)| serde_json::from_str(json).ok()) {
                    Some(outcome) => _ = sender.send(outcome),
                    None => eprintln!("{line}"),
                }
            }
        });
        Ok(Self { child, outcomes })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It may be hung, and holds nothing that needs an orderly end.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
