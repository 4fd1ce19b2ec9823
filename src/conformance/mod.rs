//! Conformance cases: reading them, and running them against their own expectations.

pub mod case;
