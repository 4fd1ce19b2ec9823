//! Why the back end refuses a stage.

use std::fmt::Display;

use super::limits::Limit;
use crate::Stage;
use crate::nir::Op;
use crate::st::Error;

pub(super) fn unsupported(what: impl Display) -> Error {
    Error::Driver(format!("SPIR-V for Vulkan cannot express {what}"))
}

pub(super) fn not_finalized(op: Op) -> Error {
    Error::Driver(format!("the SPIR-V back end met `{}` in a form that its options lower", op.name()))
}

pub(super) fn past(Limit { most, what }: Limit, stage: Stage) -> Error {
    Error::Limit { stage, most, what }
}
