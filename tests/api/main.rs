//! Tests of the library's interface and of the command line.

mod codes;
mod conformance;
mod context;
mod linking;
mod opt;
mod support;
mod variants;
