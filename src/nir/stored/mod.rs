//! The two stored forms of a shader, binary and text, which every later release must read.
//!
//! Neither depends on how the IR's types are laid out in memory. `schema` gives each variant, field and flag its
//! number in the binary form and its spelling in the text form. Its tables expand to exhaustive matches, so a change
//! to a type in memory does not compile until the schema says how it is stored.
//!
//! - A new variant or flag gets a new row, with a number that was never used. Old files read as before.
//! - A new field, or any other change to the bytes, needs a new [`Version`](codec::Version). The reader asks for the
//!   version where the bytes differ, and `tests/ir/fixtures` gets a file of it.
//! - The text form states no version. It only gains words, and leaves out each field that has its default.

mod binary;
mod codec;
mod cursor;
mod notation;
mod quoting;
mod schema;
mod tables;
mod text;
mod types;

pub use binary::ReadError;
pub use text::{ParseError, parse_stages};
