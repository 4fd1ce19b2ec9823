//! The command's exit status.

use std::process::ExitCode;

/// How a run ends. A worse end overrides a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    /// A program or a case failed.
    Failure,
    /// Wrong usage, input that cannot be read, or output that cannot be written.
    Usage,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Failure => 1,
            Exit::Usage => 2,
        })
    }
}
