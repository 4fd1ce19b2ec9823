//! Tests of the library's interface and of the command line.

mod circles;
mod codes;
mod conformance;
mod context;
mod glsl;
mod layers;
mod limits;
mod linking;
mod opt;
mod options;
mod rules_of_calls;
mod sharing;
mod spirv;
mod steps;
mod support;
mod trees;
mod variants;
