//! Conformance cases: reading them, and running them against their own expectations.
//!
//! A case links through `st::Context` and draws with the SPIR-V back end's modules on a Vulkan device. What the
//! runner cannot do is a skip that says why, never a pass.

pub mod case;
mod format;
mod image;
mod parser_test;
mod program;
mod requirements;
pub mod runner;
mod session;
mod vulkan;
mod words;
pub mod workers;

use serde::{Deserialize, Serialize};

/// Why a case ends early.
pub enum Stop {
    Fail(String),
    Skip(String),
}

type Run<T = ()> = Result<T, Stop>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Skip,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub result: Verdict,
    /// Why it did not pass.
    pub reason: Option<String>,
}

impl From<Run> for Outcome {
    fn from(ran: Run) -> Self {
        match ran {
            Ok(()) => Self { result: Verdict::Pass, reason: None },
            Err(Stop::Fail(reason)) => Self { result: Verdict::Fail, reason: Some(reason) },
            Err(Stop::Skip(reason)) => Self { result: Verdict::Skip, reason: Some(reason) },
        }
    }
}
