//! Transform feedback. The linker has packed what is captured, so each capture gets an output of its own.

use std::rc::Rc;

use smol_str::SmolStr;

use super::varyings::storage_words;
use super::{Interface, IoVector, Places, layout_qualifier};
use crate::Stage;
use crate::frontend::language as feature;
use crate::glsl::dialect::is_native;
use crate::glsl::names::{Names, is_identifier};
use crate::glsl::unit::Unit;
use crate::linker::{self, Resource};
use crate::nir::{Interpolation, Mode, Qualifiers, Scalar, Shader, XfbOutput};
use crate::target::Version;

pub struct Capture<'a> {
    resource: &'a Resource,
    /// The name that feedback knows it by in the translation.
    name: SmolStr,
    /// The buffer and the byte offset of the output to declare. `gl_SkipComponents1` and the like need none.
    output: Option<(u32, u32)>,
}

pub fn capturing_stage(stages: &[Shader]) -> Option<Stage> {
    stages.iter().map(|shader| shader.stage).rfind(|&stage| stage < Stage::Fragment)
}

/// Where the version can, the text says what is captured, and the application's names do not matter.
fn uses_qualifiers(version: Version) -> bool {
    is_native(version, feature::ENHANCED_LAYOUTS)
}

pub fn plan<'a>(interface: &Interface<'a>, version: Version, names: &mut Names) -> Vec<Capture<'a>> {
    let resources = &interface.program.resources;
    let stage = capturing_stage(interface.stages);
    let Some(shader) = interface.stages.iter().find(|shader| Some(shader.stage) == stage) else { return Vec::new() };
    let mut captures = Vec::new();
    for resource in &resources[linker::Interface::TransformFeedbackVarying] {
        let buffer =
            resource.buffer.map(|index| &resources[linker::Interface::TransformFeedbackBuffer][index as usize]);
        let output = buffer.map(|buffer| buffer.binding).zip(resource.offset);
        let is_unchanged_builtin = matches!(resource.name.as_str(), "gl_Position" | "gl_PointSize")
            && shader.xfb.outputs.iter().any(|it| output == Some(place_of(it)) && it.slot.builtin().is_some());
        let output = output.filter(|_| uses_qualifiers(version) || !is_unchanged_builtin);
        let name = match output {
            None => resource.name.clone(),
            Some(_)
                if is_identifier(&resource.name)
                    && !names.is_taken(&names.visible(&resource.name))
                    && names.can_keep(&resource.name) =>
            {
                names.keep(&resource.name)
            }
            Some(_) => names.fresh_prefixed(&format!("captured_{}", resource.name)),
        };
        captures.push(Capture { resource, name, output });
    }
    captures
}

fn place_of(output: &XfbOutput) -> (u32, u32) {
    (output.buffer.into(), output.offset)
}

pub fn names_for_api(captures: &[Capture], version: Version) -> Vec<String> {
    if uses_qualifiers(version) {
        return Vec::new();
    }
    captures.iter().map(|capture| capture.name.to_string()).collect()
}

pub fn declare(unit: &mut Unit, captures: &[Capture], places: &mut Places) {
    let xfb = &unit.shader.xfb;
    if uses_qualifiers(unit.version()) {
        for (buffer, stride) in xfb.strides.iter().enumerate().filter(|(_, stride)| **stride != 0) {
            unit.declare(format_args!("layout(xfb_buffer = {buffer}, xfb_stride = {stride}) out"));
        }
    } else {
        check_api_can_place(unit, captures);
    }
    for capture in captures {
        if let Some((buffer, offset)) = capture.output {
            declare_capture(unit, capture, buffer, offset, places);
        }
    }
}

/// A list of names puts each capture directly after the one before. The source's qualifiers may have said otherwise.
fn check_api_can_place(unit: &mut Unit, captures: &[Capture]) {
    let shader = unit.shader;
    let has_markers = captures.iter().any(|capture| capture.resource.buffer.is_none());
    if has_markers && unit.version().es {
        unit.dialect.refuse("main", "`gl_SkipComponents` or `gl_NextBuffer`");
    }
    let mut ends = [0; 4];
    for Capture { resource, .. } in captures.iter().filter(|_| !has_markers) {
        let (Some(buffer), Some(offset)) = (resource.buffer, resource.offset) else { continue };
        if offset != ends[buffer as usize] {
            unit.dialect.refuse(&resource.name, "`xfb_offset` qualifier");
        }
        ends[buffer as usize] = offset + 4 * shader.types.words(resource.ty) * resource.array_size;
    }
    let strides = shader.xfb.strides.into_iter().filter(|&stride| stride != 0);
    let buffers = strides.clone().count();
    let is_plain = strides.eq(ends.into_iter().take(buffers)) && (buffers <= 1 || buffers == captures.len());
    if !has_markers && !is_plain {
        unit.dialect.refuse("main", "`xfb_buffer` or `xfb_stride` qualifier");
    }
}

fn declare_capture(unit: &mut Unit, capture: &Capture, buffer: u32, offset: u32, places: &mut Places) {
    let shader = unit.shader;
    let Capture { resource, name, .. } = capture;
    let mut parts = Vec::new();
    for element in 0..resource.array_size {
        let path = if resource.array_size > 1 { format!("[{element}]") } else { String::new() };
        IoVector { path, ..IoVector::new(name.as_str(), resource.ty, None) }.parts(
            &shader.types,
            unit.names,
            &mut parts,
        );
    }

    let mut stream = 0;
    let mut offset_of_lane = offset;
    for part in parts.into_iter().map(Rc::new) {
        for lane in 0..part.lanes() {
            let mut components = shader.xfb.outputs.iter().flat_map(|output| output.components());
            if let Some(source) = components.find(|it| place_of(it) == (buffer, offset_of_lane)) {
                stream = source.stream;
                places.add_lane((source.slot, source.stream, source.component), &part, lane);
            }
            offset_of_lane += 4 * u32::from(part.lane_words());
        }
    }

    let mut entries = Vec::new();
    if stream != 0 {
        unit.dialect.require(feature::STREAMS, &resource.name, "vertex streams");
        entries.push(format!("stream = {stream}"));
    }
    if uses_qualifiers(unit.version()) {
        entries.push(format!("xfb_buffer = {buffer}, xfb_offset = {offset}"));
    }
    let is_float = resource.ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Float);
    let qualifiers = Qualifiers { interpolation: (!is_float).then_some(Interpolation::Flat), ..Qualifiers::default() };
    let storage = storage_words(unit, &qualifiers, Mode::Output, &resource.name);
    let dimension = if resource.array_size > 1 { format!("[{}]", resource.array_size) } else { String::new() };
    let typed = unit.typed(resource.ty, None, name);
    unit.declare(format_args!("{}{storage} {typed}{dimension}", layout_qualifier(&entries)));
}
