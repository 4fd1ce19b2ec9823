//! Tests of the library's interface and of the command line.

mod circles;
mod codes;
mod conformance;
mod context;
mod extensions;
mod glsl;
mod init;
mod iris;
mod layers;
mod layouts;
mod limits;
mod linking;
mod opt;
mod options;
mod paths;
mod rules_of_calls;
mod sharing;
mod spirv;
mod steps;
mod support;
mod sweeps;
mod targets;
mod trees;
mod variants;
mod watching;
mod workspace;
