//! The text form: [`Display`](std::fmt::Display) writes a [`Shader`](crate::nir::Shader) and
//! [`FromStr`](std::str::FromStr) reads it back. Each declaration and instruction is one line.

mod parse;
mod print;
mod values;

pub use parse::{ParseError, parse_stages};

use super::cursor::Parsed;
use super::notation::{Fields, Record};
use crate::nir::{Placement, Precision, Qualifiers, Type, Types, Variable};

/// The letters of a swizzle.
const LANES: &str = "xyzw";

/// How an instruction or a local states its precision.
fn precision_keyword(precision: Precision) -> &'static str {
    match precision {
        Precision::Low => "lowp",
        Precision::Medium => "mediump",
        Precision::High => "highp",
    }
}

/// The placement of a variable that states none.
fn unstated_placement() -> Option<Placement> {
    Fields::default().into_record().ok()
}

/// What follows a variable's name. Its qualifiers stand among its own fields.
fn variable_fields(variable: &Variable) -> Fields {
    let mut fields = variable.qualifiers.to_fields();
    fields.put("builtin", &variable.builtin, Some(None));
    fields.put("per_vertex", &variable.per_vertex, Some(false));
    fields.put("at", &variable.placement, unstated_placement());
    fields.put("initializer", &variable.initializer, Some(None));
    fields
}

/// The reverse of [`variable_fields`].
fn apply_variable_fields(variable: &mut Variable, mut fields: Fields) -> Parsed<()> {
    variable.qualifiers = Qualifiers::take_fields(&mut fields)?;
    variable.builtin = fields.take("builtin", Some(None))?;
    variable.per_vertex = fields.take("per_vertex", Some(false))?;
    variable.placement = fields.take("at", unstated_placement())?;
    variable.initializer = fields.take("initializer", Some(None))?;
    fields.finish()
}

/// A built-in type, or an array of one, as GLSL writes it. GLSL has no name of its own for a handle.
fn built_in_type_name(types: &Types, ty: Type) -> String {
    let prefix = if types.innermost(ty).as_handle().is_some() { "handle_" } else { "" };
    format!("{prefix}{}", types.display(ty))
}
