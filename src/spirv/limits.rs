//! The universal limits of SPIR-V that a valid GLSL program can reach.

/// A limit that every consumer of SPIR-V may rely on.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub most: usize,
    /// What is counted.
    pub what: &'static str,
}

pub(super) const NESTING: Limit = Limit { most: 1023, what: "levels of nested control flow in SPIR-V" };
pub(super) const MEMBERS: Limit = Limit { most: 16383, what: "members in a SPIR-V structure" };
pub(super) const CASES: Limit = Limit { most: 16383, what: "cases in a SPIR-V switch" };
pub(super) const INDICES: Limit = Limit { most: 255, what: "indices in one SPIR-V access" };
pub(super) const WORDS: Limit =
    Limit { most: 65535, what: "words in one SPIR-V instruction, such as a constant array" };
pub(super) const GLOBAL_VARIABLES: Limit = Limit { most: 65535, what: "global variables in SPIR-V" };
pub(super) const LOCAL_VARIABLES: Limit = Limit { most: 524_287, what: "local variables in SPIR-V" };
pub(super) const IDS: Limit = Limit { most: 4_194_303, what: "values in SPIR-V" };
