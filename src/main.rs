//! The `glslink` command.
fn main() {}
