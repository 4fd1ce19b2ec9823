//! The varyings between two stages of a program: a variable for each run of components that the linker packed.
//!
//! Both stages declare them alike and match them by name, so no version needs locations.

use std::collections::BTreeMap;

use smol_str::{SmolStr, format_smolstr};

use super::{IoVector, Places};
use crate::Stage;
use crate::glsl::lower::is_legacy_varying;
use crate::glsl::names::{Names, PREFIX};
use crate::glsl::unit::Unit;
use crate::nir::{Builtin, Interpolation, Mode, Qualifiers, Sampling, Scalar, Shader, Slot, SlotUse, Type, Variable};

pub struct Varying {
    name: SmolStr,
    slot: Slot,
    component: u8,
    ty: Type,
    qualifiers: Qualifiers,
}

/// Whether a built-in is declared as an ordinary varying.
pub fn stands_in(builtin: Builtin, keeps_legacy: bool) -> bool {
    is_legacy_varying(builtin) && !keeps_legacy
}

/// The varyings that a stage writes for its consumer, for itself, or for a stage of another program.
pub fn plan(producer: &Shader, consumer: Option<&Shader>, keeps_legacy: bool, names: &mut Names) -> Vec<Varying> {
    let is_own = |used: &&SlotUse| match used.slot.builtin() {
        Some(builtin) => stands_in(builtin, keeps_legacy),
        None => consumer.is_some(),
    };
    let wanted = match consumer {
        Some(consumer) => &consumer.info.inputs,
        None => &producer.info.outputs,
    };
    let mut slots: BTreeMap<Slot, SlotUse> = BTreeMap::new();
    for used in wanted.iter().chain(&producer.info.outputs_read).filter(is_own) {
        let merged = slots.entry(used.slot).or_insert(*used);
        for (scalar, other) in merged.scalars.iter_mut().zip(used.scalars) {
            *scalar = scalar.or(other);
        }
    }

    let mut varyings = Vec::new();
    for used in slots.values() {
        let written = |component| variable_at(producer, Mode::Output, used.slot, component);
        let read = |component| variable_at(consumer?, Mode::Input, used.slot, component);
        for (component, ty) in runs(used) {
            let sides = [read(component), written(component)];
            let name = match (used.slot, sides.iter().flatten().next()) {
                (Slot::Builtin(builtin, index), _) if consumer.is_none() => legacy_name(builtin, index),
                (Slot::Builtin(builtin, index), _) => names.fresh_shared(&legacy_name(builtin, index)[PREFIX.len()..]),
                (_, Some(variable)) => names.fresh_shared(variable.name.trim_start_matches("packed:")),
                (_, None) => names.fresh_shared("varying"),
            };
            let mut qualifiers = qualifiers_of(used, ty);
            qualifiers.invariant = sides.iter().flatten().any(|variable| variable.qualifiers.invariant);
            qualifiers.precision = sides.iter().flatten().next().and_then(|variable| variable.qualifiers.precision);
            varyings.push(Varying { name, slot: used.slot, component, ty, qualifiers });
        }
    }
    varyings
}

/// Declares the compatibility varyings that a program's first stage reads from another program.
pub fn declare_outer_inputs(unit: &mut Unit, keeps_legacy: bool, places: &mut Places) {
    let mut varyings = Vec::new();
    for used in &unit.shader.info.inputs {
        if let Slot::Builtin(builtin, index) = used.slot
            && stands_in(builtin, keeps_legacy)
        {
            for (component, ty) in runs(used) {
                let qualifiers = qualifiers_of(used, ty);
                varyings.push(Varying {
                    name: legacy_name(builtin, index),
                    slot: used.slot,
                    component,
                    ty,
                    qualifiers,
                });
            }
        }
    }
    declare(unit, &varyings, Mode::Input, places);
}

fn legacy_name(builtin: Builtin, index: u8) -> SmolStr {
    match builtin {
        Builtin::TexCoord => format_smolstr!("{PREFIX}TexCoord{index}"),
        _ => format_smolstr!("{PREFIX}{}", builtin.name()),
    }
}

/// The first component and the type of each vector in a slot. A built-in is always whole.
fn runs(used: &SlotUse) -> Vec<(u8, Type)> {
    if let Some(builtin) = used.slot.builtin() {
        return vec![(0, Type::vector(Scalar::Float, builtin.value_type().lanes))];
    }
    let mut runs = Vec::new();
    let mut component = 0;
    for run in used.scalars.chunk_by(|a, b| a == b) {
        if let Some(scalar) = run[0] {
            let lanes = if scalar.is_64_bit() { run.len() / 2 } else { run.len() };
            runs.push((component, Type::vector(scalar, lanes as u8)));
        }
        component += run.len() as u8;
    }
    runs
}

fn qualifiers_of(used: &SlotUse, ty: Type) -> Qualifiers {
    let patch = matches!(used.slot, Slot::Patch(_));
    let is_float = ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Float);
    let interpolation = if is_float || patch { used.interpolation } else { Some(Interpolation::Flat) };
    Qualifiers { patch, interpolation, sampling: used.sampling, ..Qualifiers::default() }
}

/// The variable that the linker put at a component.
pub fn variable_at(shader: &Shader, mode: Mode, slot: Slot, component: u8) -> Option<&Variable> {
    let holds = |variable: &&Variable| match slot.builtin() {
        Some(builtin) => variable.builtin == Some(builtin),
        None => shader.io_layout().footprint(variable).any(|(own, mask)| own == slot && mask >> component & 1 != 0),
    };
    shader.variables.of_mode(mode).map(|(_, variable)| variable).find(holds)
}

/// Whether a stage has one of these inputs or outputs for each vertex.
pub fn is_per_vertex(stage: Stage, mode: Mode) -> bool {
    match stage {
        Stage::TessControl => true,
        Stage::TessEvaluation | Stage::Geometry => mode == Mode::Input,
        _ => false,
    }
}

pub fn declare(unit: &mut Unit, varyings: &[Varying], mode: Mode, places: &mut Places) {
    let shader = unit.shader;
    for varying in varyings {
        let Varying { name, slot, component, ty, qualifiers } = varying;
        // A control shader may keep an output to itself.
        let is_read = |used: &SlotUse| used.slot == *slot;
        if mode == Mode::Input && !shader.info.inputs.iter().any(is_read) {
            continue;
        }
        let subject = variable_at(shader, mode, *slot, *component).map_or(name.as_str(), |variable| {
            let parts = variable.name.trim_start_matches("packed:");
            parts.split([',', '[']).next().unwrap_or(parts)
        });
        if !unit.names.claim(name) {
            unit.dialect.refuse(subject, format_args!("way to both read and write `{subject}` between programs"));
        }
        let storage = storage_words(unit, qualifiers, mode, subject);
        let per_vertex = is_per_vertex(shader.stage, mode) && !qualifiers.patch;
        let typed = unit.typed_per_vertex(*ty, qualifiers.precision, name, per_vertex);
        unit.declare(format_args!("{storage} {typed}"));
        places.add((*slot, 0, *component), IoVector::new(name.as_str(), *ty, qualifiers.precision));
    }
}

/// `invariant flat centroid out` and the like, in the order that every version takes.
pub fn storage_words(unit: &mut Unit, qualifiers: &Qualifiers, mode: Mode, subject: &str) -> String {
    let mut words = Vec::new();
    // Before 4.20, the two sides must agree.
    if qualifiers.invariant && (mode == Mode::Output || !unit.version().at_least(420, 300)) {
        words.push("invariant");
    }
    match qualifiers.interpolation {
        Some(Interpolation::Flat) => words.push("flat"),
        Some(Interpolation::NoPerspective) => words.push("noperspective"),
        Some(Interpolation::Smooth) | None => {}
    }
    match qualifiers.sampling {
        Sampling::Centroid => words.push("centroid"),
        Sampling::Sample => words.push("sample"),
        Sampling::Center => {}
    }
    if qualifiers.patch {
        words.push("patch");
    }
    for word in &words {
        unit.dialect.require_word(word, subject);
    }
    words.push(match mode {
        Mode::Input => "in",
        _ if qualifiers.fetch => "inout",
        _ => "out",
    });
    words.join(" ")
}
