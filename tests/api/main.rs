//! Tests of the library's interface and of the command line.

mod codes;
mod support;
