//! Tests of the library's interface and of the command line.

mod codes;
mod conformance;
mod support;
mod variants;
