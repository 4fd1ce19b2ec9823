//! The text form: [`Display`](std::fmt::Display) writes a [`Shader`](super::Shader) and
//! [`FromStr`](std::str::FromStr) reads it back. Each declaration and instruction is one line.

mod cursor;
mod notation;
mod parse;
mod print;

pub use parse::{ParseError, parse_stages};
use serde::{Deserialize, Serialize};

use super::{Builtin, Kind, Mode, Placement, Qualifiers};

const KINDS: [(Kind, &str); 6] = [
    (Kind::Void, "void"),
    (Kind::Bool, "bool"),
    (Kind::Int32, "i32"),
    (Kind::Int64, "i64"),
    (Kind::Float32, "f32"),
    (Kind::Float64, "f64"),
];

const MODES: [(Mode, &str); 10] = [
    (Mode::Local, "local"),
    (Mode::Global, "global"),
    (Mode::Constant, "constant"),
    (Mode::Input, "input"),
    (Mode::Output, "output"),
    (Mode::SystemValue, "system_value"),
    (Mode::Uniform, "uniform"),
    (Mode::Ubo, "ubo"),
    (Mode::Ssbo, "ssbo"),
    (Mode::Shared, "shared"),
];

const LANES: &str = "xyzw";

fn word_for<T: PartialEq>(table: &[(T, &'static str)], item: T) -> &'static str {
    table.iter().find(|entry| entry.0 == item).map_or("?", |entry| entry.1)
}

fn named<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
}

/// What follows a variable's name.
#[derive(Default, Serialize, Deserialize)]
struct Attributes {
    builtin: Option<Builtin>,
    per_vertex: bool,
    #[serde(flatten)]
    qualifiers: Qualifiers,
    at: Placement,
    initializer: Option<std::sync::Arc<[u64]>>,
}
