//! `gl_FragColor` and its relatives, which become declared outputs outside the compatibility profile.

use super::declared::{DUAL_SOURCE, require_fetch};
use super::varyings::variable_at;
use super::{IoVector, Places};
use crate::glsl::names::PREFIX;
use crate::glsl::unit::Unit;
use crate::nir::{Builtin, Mode, Slot, Type};

pub fn is_color(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, FragColor | FragData | SecondaryFragColor | SecondaryFragData)
}

/// Declares the colours that have no variable of their own.
pub fn declare(unit: &mut Unit, places: &mut Places) {
    let info = &unit.shader.info;
    let mut first = Vec::new();
    let mut second = Vec::new();
    for used in info.outputs.iter().chain(&info.outputs_read) {
        let (source, buffer) = match used.slot {
            Slot::Builtin(Builtin::FragColor | Builtin::FragData, buffer) => (&mut first, buffer.into()),
            Slot::Builtin(Builtin::SecondaryFragColor | Builtin::SecondaryFragData, buffer) => {
                (&mut second, buffer.into())
            }
            // A key has spread `gl_FragColor` over the draw buffers.
            Slot::Generic(buffer) if !places.has_slot(used.slot, used.index) => (&mut first, buffer),
            _ => continue,
        };
        if !source.contains(&(used.slot, buffer)) {
            source.push((used.slot, buffer));
        }
    }
    let fetches = first.iter().any(|(slot, _)| info.outputs_read.iter().any(|used| used.slot == *slot));
    let stays_built_in = unit.version().compatibility && !fetches && second.is_empty();
    let noncoherent = unit.shader.variables.of_mode(Mode::Output).any(|(_, output)| output.qualifiers.noncoherent);
    if fetches {
        require_fetch(unit, noncoherent, "gl_LastFragData");
    }
    let storage = match (fetches, noncoherent) {
        (true, true) => "layout(location = 0, noncoherent) inout",
        (true, false) => "layout(location = 0) inout",
        (false, _) => "layout(location = 0) out",
    };
    declare_source(unit, &first, "", (!stays_built_in).then_some(storage), places);
    if !second.is_empty() {
        unit.dialect.require(DUAL_SOURCE, "gl_SecondaryFragColorEXT", "second source for blending");
        declare_source(unit, &second, "Secondary", Some("layout(location = 0, index = 1) out"), places);
    }
}

/// One source of blending, given its slots and their draw buffers. Without `storage` it stays built in.
fn declare_source(unit: &mut Unit, slots: &[(Slot, u16)], adjective: &str, storage: Option<&str>, places: &mut Places) {
    let Some(&(first_slot, _)) = slots.first() else { return };
    let is_single = matches!(slots, [(Slot::Builtin(Builtin::FragColor | Builtin::SecondaryFragColor, _), _)]);
    let prefix = if storage.is_some() { PREFIX } else { "gl_" };
    let name = format!("{prefix}{adjective}{}", if is_single { "FragColor" } else { "FragData" });
    let precision = variable_at(unit.shader, Mode::Output, first_slot, 0).and_then(|it| it.qualifiers.precision);
    if let Some(storage) = storage {
        let last = slots.iter().map(|&(_, buffer)| buffer).max().filter(|_| !is_single);
        let dimension = last.map_or(String::new(), |last| format!("[{}]", last + 1));
        let typed = unit.typed(Type::VEC4, precision, &name);
        unit.declare(format_args!("{storage} {typed}{dimension}"));
    }
    for &(slot, buffer) in slots {
        let path = if is_single { String::new() } else { format!("[{buffer}]") };
        places.add((slot, 0, 0), IoVector { path, ..IoVector::new(name.as_str(), Type::VEC4, precision) });
    }
}
