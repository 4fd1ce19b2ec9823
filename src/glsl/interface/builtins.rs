//! The built-in inputs and outputs that stay built in, and the built-in attributes.

use indexmap::IndexMap;

use super::colors::is_color;
use super::varyings::{is_per_vertex, stands_in, variable_at};
use super::{Interface, IoVector, Places};
use crate::Stage;
use crate::frontend::language as feature;
use crate::frontend::vocabulary;
use crate::glsl::Attribute;
use crate::glsl::names::PREFIX;
use crate::glsl::unit::Unit;
use crate::nir::{Builtin, DepthLayout, Distances, Interpolation, Kind, Mode, Scalar, Shader, Slot, SlotUse, Type};

/// A built-in that the code uses.
struct Used {
    name: &'static str,
    /// The type of its value, or of each element.
    ty: Type,
    is_array: bool,
}

fn type_of(builtin: Builtin) -> Type {
    let ty = builtin.value_type();
    Type::vector(if ty.kind == Kind::Int32 { Scalar::Int } else { Scalar::Float }, ty.lanes)
}

/// The built-in that a component belongs to, and its element if that is an array.
fn element_at(builtin: Builtin, slot: u8, component: u8, distances: Distances) -> (Builtin, Option<u8>) {
    let compact = 4 * slot + component;
    match builtin {
        Builtin::ClipDistance if compact >= distances.clip && distances.cull > 0 => {
            (Builtin::CullDistance, Some(compact - distances.clip))
        }
        _ if builtin.is_compact() => (builtin, Some(compact)),
        Builtin::TexCoord | Builtin::SampleMask | Builtin::BoundingBox => (builtin, Some(slot)),
        _ => (builtin, None),
    }
}

impl Interface<'_> {
    pub(super) fn declare_builtins(&mut self, unit: &mut Unit, position: usize, mode: Mode, places: &mut Places) {
        let shader = unit.shader;
        let info = &shader.info;
        let slots: Vec<&SlotUse> = match mode {
            Mode::Input => info.inputs.iter().collect(),
            _ => info.outputs.iter().chain(&info.outputs_read).collect(),
        };
        let mut used = IndexMap::new();
        for slot_use in slots {
            let Some(builtin) = slot_use.slot.builtin() else { continue };
            if places.has_slot(slot_use.slot, slot_use.index) || !self.stays_built_in(unit, builtin, mode) {
                continue;
            }
            if (shader.stage, mode) == (Stage::Vertex, Mode::Input) && !unit.version().compatibility {
                self.declare_attribute(unit, builtin, places);
            } else {
                place_slot(unit, slot_use, mode, &mut used, places);
            }
        }

        let has_block = is_per_vertex(shader.stage, mode) || mode == Mode::Output && shader.stage < Stage::Fragment;
        if self.program.separable && has_block && !unit.version().es {
            redeclare_per_vertex(unit, mode, &used);
        } else {
            let fragment = self.stages.get(position + usize::from(mode == Mode::Output));
            redeclare_colors(unit, mode, &used, fragment.filter(|next| next.stage == Stage::Fragment));
        }
        if mode == Mode::Output {
            qualify_outputs(unit, &used);
        }
    }

    fn stays_built_in(&self, unit: &Unit, builtin: Builtin, mode: Mode) -> bool {
        let info = &unit.shader.info;
        match builtin {
            _ if is_color(builtin) || stands_in(builtin, self.keeps_legacy_varyings) => false,
            // A key has turned it into distances, and a shader may not write both.
            Builtin::ClipVertex if mode == Mode::Output => info.output_distances == Distances::default(),
            // It is only a hint.
            Builtin::BoundingBox => {
                unit.version().es || !info.outputs_read.iter().all(|it| it.slot.builtin() != Some(builtin))
            }
            _ => true,
        }
    }

    fn declare_attribute(&mut self, unit: &mut Unit, builtin: Builtin, places: &mut Places) {
        let name = format!("{PREFIX}{}", builtin.name());
        if unit.names.is_taken(&name) {
            unit.dialect.refuse(&name, format_args!("`gl_{}`, nor a free name for it", builtin.name()));
        }
        let typed = unit.typed(type_of(builtin), None, &name);
        unit.declare(format_args!("in {typed}"));
        places.add((Slot::Builtin(builtin, 0), 0, 0), IoVector::new(name.as_str(), type_of(builtin), None));
        self.map.attributes.push(Attribute { name, builtin });
    }
}

fn place_slot(
    unit: &mut Unit,
    slot_use: &SlotUse,
    mode: Mode,
    used: &mut IndexMap<Builtin, Used>,
    places: &mut Places,
) {
    let Slot::Builtin(merged, slot) = slot_use.slot else { return };
    let info = &unit.shader.info;
    let distances = if mode == Mode::Input { info.input_distances } else { info.output_distances };
    // A compact array has an element in each component, and a control shader may read others than it writes.
    let mut mask = 1;
    if merged.is_compact() {
        let read_back = info.outputs_read.iter().filter(|it| mode == Mode::Output && it.slot == slot_use.slot);
        mask = read_back.fold(slot_use.mask(), |mask, it| mask | it.mask());
    }
    for component in (0..4).filter(|component| mask >> component & 1 != 0) {
        let (builtin, element) = element_at(merged, slot, component, distances);
        let name = unit.dialect.require_builtin(builtin, mode, slot_use.per_vertex);
        let ty = type_of(builtin);
        used.insert(builtin, Used { name, ty, is_array: element.is_some() });

        let subscript = element.map_or(String::new(), |element| format!("[{element}]"));
        let (root, path) = match (slot_use.per_vertex, mode) {
            (false, _) => (name, subscript),
            (true, Mode::Input) => ("gl_in", format!(".{name}{subscript}")),
            (true, _) => ("gl_out", format!(".{name}{subscript}")),
        };
        let precision = vocabulary::builtin_precision(builtin, unit.version());
        places.add((slot_use.slot, slot_use.index, component), IoVector { path, ..IoVector::new(root, ty, precision) });
    }
}

/// A separable program must list the members of `gl_PerVertex`, and so must its neighbour. The usual ones are always
/// there, so that the two agree.
fn redeclare_per_vertex(unit: &mut Unit, mode: Mode, used: &IndexMap<Builtin, Used>) {
    const USUAL: [Builtin; 3] = [Builtin::Position, Builtin::PointSize, Builtin::ClipDistance];
    let stage = unit.shader.stage;
    let mut members = String::from("    vec4 gl_Position;\n    float gl_PointSize;\n    float gl_ClipDistance[];\n");
    for (builtin, Used { name, ty, is_array }) in used {
        if vocabulary::is_per_vertex_member(name) && !USUAL.contains(builtin) {
            let dimension = if *is_array { "[]" } else { "" };
            members.push_str(&format!("    {}{dimension};\n", unit.typed(*ty, None, name)));
        }
    }
    unit.dialect.require(feature::VARYING_LOCATIONS, "main", "separable programs");
    let (storage, instance) = if mode == Mode::Input { ("in", " gl_in[]") } else { ("out", " gl_out[]") };
    let instance = if is_per_vertex(stage, mode) { instance } else { "" };
    unit.declare(format_args!("{storage} gl_PerVertex {{\n{members}}}{instance}"));
}

/// Gives the compatibility colours the interpolation with which the fragment shader reads them.
fn redeclare_colors(unit: &mut Unit, mode: Mode, used: &IndexMap<Builtin, Used>, fragment: Option<&Shader>) {
    use Builtin::*;
    for (builtin, Used { name, .. }) in used {
        let read_as = match builtin {
            FrontColor | BackColor => FrontColor,
            FrontSecondaryColor | BackSecondaryColor => FrontSecondaryColor,
            _ => continue,
        };
        let read = fragment.and_then(|it| it.info.inputs.iter().find(|input| input.slot.builtin() == Some(read_as)));
        let interpolation = match read.and_then(|read| read.interpolation) {
            Some(Interpolation::Smooth) => "smooth",
            Some(Interpolation::Flat) => "flat",
            Some(Interpolation::NoPerspective) => "noperspective",
            None => continue,
        };
        let storage = if mode == Mode::Input { "in" } else { "out" };
        unit.declare(format_args!("{interpolation} {storage} vec4 {name}"));
    }
}

fn qualify_outputs(unit: &mut Unit, used: &IndexMap<Builtin, Used>) {
    let shader = unit.shader;
    for (&builtin, Used { name, .. }) in used {
        let variable = variable_at(shader, Mode::Output, Slot::Builtin(builtin, 0), 0);
        if variable.is_some_and(|it| it.qualifiers.invariant && !it.per_vertex) {
            unit.declare(format_args!("invariant {name}"));
        }
    }
    // It is only a promise, so a version that lacks it does without.
    let depth = match shader.layout.depth {
        Some(DepthLayout::Greater) => "depth_greater",
        Some(DepthLayout::Less) => "depth_less",
        Some(DepthLayout::Unchanged) => "depth_unchanged",
        Some(DepthLayout::Any) | None => return,
    };
    if used.contains_key(&Builtin::FragDepth) && unit.dialect.has(feature::DEPTH_LAYOUT) {
        unit.declare(format_args!("layout({depth}) out float gl_FragDepth"));
    }
}
