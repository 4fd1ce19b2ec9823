//! The inputs and outputs that keep their declarations: attributes, colours, and the two ends of a separable program.

use std::rc::Rc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::varyings::storage_words;
use super::{IoVector, Places, layout_qualifier};
use crate::Stage;
use crate::frontend::language::{self as feature, NEVER, since};
use crate::glsl::names::{identifier_from, is_identifier, split_root};
use crate::glsl::unit::Unit;
use crate::linker::{LinkedProgram, OuterVarying};
use crate::nir::io::Address;
use crate::nir::{Contents, Interpolation, Mode, Qualifiers, Shader, Slot, Type, Types, VarId, Variable};
use crate::target::Extension::{ARB_vertex_attrib_64bit, EXT_blend_func_extended};

pub const DUAL_SOURCE: feature::Feature = since(330, NEVER, &[EXT_blend_func_extended]);

fn is_varying(stage: Stage, mode: Mode) -> bool {
    !matches!((stage, mode), (Stage::Vertex, Mode::Input) | (Stage::Fragment, Mode::Output))
}

/// The first leaf that a separable program records of a varying, and the block whose member it is.
fn outer_record<'a>(program: &'a LinkedProgram, variable: &Variable) -> Option<(&'a OuterVarying, Option<&'a str>)> {
    let leaves = || program.outer_varyings.iter().filter(|leaf| leaf.is_output == (variable.mode == Mode::Output));
    let is_own =
        |leaf: &str| leaf.strip_prefix(variable.name.as_str()).is_some_and(|rest| split_root(rest).0.is_empty());
    // A member's variable starts with the name of its block only if that has an instance name.
    let as_member = |leaf: &'a OuterVarying| {
        let (block, member) = leaf.name.split_once('.')?;
        is_own(member).then_some((leaf, Some(block)))
    };
    leaves().find(|leaf| is_own(&leaf.name)).map(|leaf| (leaf, None)).or_else(|| leaves().find_map(as_member))
}

/// The source's name. A member of a block is called `Block_member`, in every program alike.
pub fn name(program: &LinkedProgram, shader: &Shader, variable: &Variable) -> SmolStr {
    if !is_varying(shader.stage, variable.mode) {
        return variable.name.clone();
    }
    match outer_record(program, variable) {
        Some((_, Some(block))) => identifier_from(&format!("{block}.{}", variable.name)).into(),
        _ if is_identifier(&variable.name) => variable.name.clone(),
        _ => identifier_from(&variable.name).into(),
    }
}

pub fn declare(program: &LinkedProgram, unit: &mut Unit, id: VarId, places: &mut Places) {
    let shader = unit.shader;
    let variable = &shader.variables[id];
    let name = unit.names.visible(&name(program, shader, variable));
    if !is_identifier(&name) {
        unit.dialect.refuse(&variable.name, format_args!("name for `{name}`, a part that a `Form` split off"));
    }
    let mut qualifiers = variable.qualifiers;
    let entries = match (shader.stage, variable.mode) {
        (Stage::Vertex, Mode::Input) => attribute_layout(unit, variable),
        (Stage::Fragment, Mode::Output) => color_layout(unit, variable),
        _ => {
            adjust_interpolation(shader, variable, &mut qualifiers);
            varying_layout(program, unit, variable)
        }
    };
    let ty = variable.vertex_type(&shader.types);
    if is_nested(&shader.types, ty) {
        unit.dialect.require(feature::DESKTOP, &variable.name, "inputs or outputs of nested types");
    }
    let storage = storage_words(unit, &qualifiers, variable.mode, &variable.name);
    let typed = unit.typed_per_vertex(ty, qualifiers.precision, &name, variable.per_vertex);
    unit.declare(format_args!("{}{storage} {typed}", layout_qualifier(&entries)));

    let mut parts = Vec::new();
    IoVector::new(name.as_str(), ty, qualifiers.precision).parts(&shader.types, unit.names, &mut parts);
    place_parts(shader, id, parts, places);
}

/// Whether an array or a structure holds another.
fn is_nested(types: &Types, ty: Type) -> bool {
    types.summary(ty).depth > 1
}

/// Finds each lane where `lower_io` does.
fn place_parts(shader: &Shader, id: VarId, parts: Vec<IoVector>, places: &mut Places) {
    let layout = shader.io_layout();
    let variable = &shader.variables[id];
    let mut word = u32::from(variable.placement.component);
    for part in parts {
        let Some(numeric) = part.ty.numeric() else { continue };
        let address = Address { variable: id, vertex: None, word, dynamic: SmallVec::new(), scalar: numeric.scalar };
        word += 4 * layout.slots(variable, part.ty);
        let part = Rc::new(part);
        for lane in 0..numeric.rows {
            let io = layout.pieces(&address, address.word, 1 << lane)[0].io;
            places.add_lane((io.slot, io.index, io.component), &part, lane);
        }
    }
}

fn adjust_interpolation(shader: &Shader, variable: &Variable, qualifiers: &mut Qualifiers) {
    // ES wants `flat` on both sides, and old desktop versions want the two to agree.
    if shader.types.contains(variable.ty, Contents::INTEGER | Contents::WIDE) && !qualifiers.patch {
        qualifiers.interpolation = Some(Interpolation::Flat);
    }
    // A key may have moved the inputs to the samples.
    if let Some(used) = shader.info.inputs.iter().find(|used| used.slot == variable.first_slot())
        && shader.stage == Stage::Fragment
    {
        qualifiers.sampling = used.sampling;
    }
}

fn location_of(variable: &Variable) -> Option<u32> {
    match variable.placement.slot? {
        Slot::Generic(location) | Slot::Patch(location) => Some(location.into()),
        Slot::Builtin(..) => None,
    }
}

fn location_entries(unit: &mut Unit, variable: &Variable, location: Option<u32>) -> Vec<String> {
    let mut entries = Vec::from_iter(location.map(|location| format!("location = {location}")));
    if let Some(component) = variable.qualifiers.component.filter(|&component| component != 0) {
        unit.dialect.require(feature::ENHANCED_LAYOUTS, &variable.name, "`component` qualifier");
        entries.push(format!("component = {component}"));
    }
    entries
}

fn attribute_layout(unit: &mut Unit, variable: &Variable) -> Vec<String> {
    let types = &unit.shader.types;
    if types.contains(variable.ty, Contents::ARRAY) {
        unit.dialect.require(feature::DESKTOP, &variable.name, "arrays of attributes");
    }
    if types.contains(variable.ty, Contents::WIDE) {
        unit.dialect.require(since(410, NEVER, &[ARB_vertex_attrib_64bit]), &variable.name, "64-bit attributes");
    }
    location_entries(unit, variable, variable.qualifiers.location)
}

/// ES cannot bind outputs by name, so there each states the location that it was linked with.
fn color_layout(unit: &mut Unit, variable: &Variable) -> Vec<String> {
    let Qualifiers { location, index, fetch, noncoherent, yuv, .. } = variable.qualifiers;
    if fetch {
        require_fetch(unit, noncoherent, &variable.name);
    }
    if yuv {
        unit.dialect.require(feature::YUV_TARGET, &variable.name, "`yuv` outputs");
        // It takes no other qualifier, and is the only colour.
        return vec!["yuv".into()];
    }
    let location = if unit.version().es { location_of(variable) } else { location };
    let mut entries = location_entries(unit, variable, location);
    if let Some(index) = index.filter(|&index| index != 0 && location.is_some()) {
        unit.dialect.require(DUAL_SOURCE, &variable.name, "second source for blending");
        entries.push(format!("index = {index}"));
    }
    if noncoherent {
        entries.push("noncoherent".into());
    }
    entries
}

pub fn require_fetch(unit: &mut Unit, noncoherent: bool, subject: &str) {
    let needed = if noncoherent { feature::NONCOHERENT_FETCH } else { feature::COHERENT_FETCH };
    unit.dialect.require(needed, subject, "framebuffer fetch");
}

fn varying_layout(program: &LinkedProgram, unit: &mut Unit, variable: &Variable) -> Vec<String> {
    let recorded = outer_record(program, variable).and_then(|(leaf, _)| leaf.address);
    let location = recorded.map(|(location, _)| location).or(variable.qualifiers.location);
    if location.is_some() {
        unit.dialect.require(feature::VARYING_LOCATIONS, &variable.name, "locations of varyings");
    }
    let mut entries = location_entries(unit, variable, location);
    if variable.mode == Mode::Output && variable.qualifiers.stream != 0 {
        unit.dialect.require(feature::STREAMS, &variable.name, "vertex streams");
        entries.push(format!("stream = {}", variable.qualifiers.stream));
    }
    entries
}
