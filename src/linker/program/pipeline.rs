//! What a separable program declares at its two ends, for a pipeline to match against its neighbour's.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::LinkedProgram;

/// One leaf of an input of the first stage, or of an output of the last, whether it is active or not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct OuterVarying {
    pub is_output: bool,
    pub name: SmolStr,
    /// The stated location and component, which then identify it rather than its name.
    pub address: Option<(u32, u32)>,
    /// The whole variable or block that it is a part of, spelled out, since two programs share no table of types.
    pub shape: SmolStr,
}

impl OuterVarying {
    fn matches(&self, other: &Self) -> bool {
        self.address == other.address
            && self.shape == other.shape
            && (self.address.is_some() || self.name == other.name)
    }
}

impl LinkedProgram {
    /// The name of a varying that keeps this program's outputs from matching the next one's inputs exactly.
    pub(crate) fn first_mismatch<'a>(&'a self, next: &'a LinkedProgram) -> Option<&'a str> {
        let outputs = || self.outer_varyings.iter().filter(|varying| varying.is_output);
        let inputs = || next.outer_varyings.iter().filter(|varying| !varying.is_output);
        let unfed_input = inputs().find(|input| !outputs().any(|output| output.matches(input)));
        let unread_output = || outputs().find(|output| !inputs().any(|input| output.matches(input)));
        unfed_input.or_else(unread_output).map(|varying| varying.name.as_str())
    }
}
