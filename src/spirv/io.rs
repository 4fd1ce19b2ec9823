//! Inputs and outputs, declared from the slot tables.
//!
//! Each component of a varying is a variable of its own. Two stages then match by Vulkan's rules without knowing each
//! other, however the slot was packed and whichever components each uses. Attributes and colours are whole vec4s.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op as Spv, StorageClass};

use super::code::{Translator, not_finalized};
use super::map::builtin_name;
use super::types::words_in;
use super::writer::{Id, Words};
use super::{Location, unsupported};
use crate::Stage;
use crate::nir::{
    Builtin, InterpolateAt, Interpolation, Io, Mode, Op, Sampling, Scalar, Slot, SlotUse, Value, Variable,
};
use crate::st::Error;

/// Vulkan's least `maxTessellationPatchSize`, which sizes the inputs of the tessellation stages.
const PATCH_VERTICES: u32 = 32;

/// Where each 32-bit component is, by its mode, slot, index and number.
pub(super) type Places = FxHashMap<(Mode, Slot, u8, u8), Place>;

#[derive(Clone, Copy)]
pub(super) struct Place {
    variable: Id,
    class: StorageClass,
    /// The component's type.
    ty: Id,
    /// Its lane or element, if the variable has several.
    element: Option<u32>,
    per_vertex: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Scalar,
    Vec4,
    Array(u8),
}

/// A variable to declare. It covers the components from `first`, which may run on into the next slot.
struct Declaration<'a> {
    mode: Mode,
    slot: &'a SlotUse,
    first: u8,
    shape: Shape,
    scalar: Scalar,
    name: String,
}

impl Translator<'_> {
    pub fn declare_interface(&mut self) -> Result<(), Error> {
        for (mode, table) in [(Mode::Input, self.stage.inputs()), (Mode::Output, self.stage.outputs())] {
            let mut last_builtin = None;
            for (slot, location) in table.uses().iter().zip(table.locations()) {
                match (location, slot.slot.builtin()) {
                    (Some(location), _) => self.declare_location(mode, slot, location)?,
                    (None, Some(builtin)) if last_builtin.replace(builtin) != Some(builtin) => {
                        self.declare_builtin(mode, &SlotUse { slot: Slot::Builtin(builtin, 0), ..*slot }, builtin)?;
                    }
                    _ => {}
                }
            }
        }
        self.request_sample_shading()
    }

    /// The variable of the source that the linker put in a component.
    fn source_variable(&self, mode: Mode, slot: Slot, component: u8) -> Option<&Variable> {
        let (layout, types) = (self.shader.io_layout(), &self.shader.types);
        let holds = |it: &&Variable| {
            let (first, slots) = (it.first_slot(), layout.slots(it, it.vertex_type(types)));
            it.mode == mode && (first..first.advanced(slots)).contains(&slot) && it.placement.component <= component
        };
        self.stage.declarations().iter().filter(holds).max_by_key(|it| it.placement.component)
    }

    fn name_of(&self, mode: Mode, slot: Slot, component: u8) -> String {
        let declared = self.source_variable(mode, slot, component).map(|it| it.name.to_string());
        slot.builtin().map(builtin_name).or(declared).unwrap_or_default()
    }

    fn declare_location(&mut self, mode: Mode, slot: &SlotUse, location: u32) -> Result<(), Error> {
        let stage = self.shader.stage;
        let used: Vec<(u8, Scalar)> = (0..).zip(slot.scalars).filter_map(|(at, scalar)| Some((at, scalar?))).collect();
        let Some(&(first, scalar)) = used.first() else { return Ok(()) };
        let name = self.name_of(mode, slot.slot, first);
        let listed = if mode == Mode::Input { &mut self.map.inputs } else { &mut self.map.outputs };
        listed.push(Location { name: name.clone(), slot: slot.slot, index: slot.index, location, scalar });
        if matches!((stage, mode), (Stage::Vertex, Mode::Input) | (Stage::Fragment, Mode::Output)) {
            let variable = self.declare(Declaration { mode, slot, first: 0, shape: Shape::Vec4, scalar, name })?;
            self.w.decorate(variable, Decoration::Location, &[location]);
            let secondary =
                matches!(slot.slot.builtin(), Some(Builtin::SecondaryFragColor | Builtin::SecondaryFragData));
            if mode == Mode::Output && (slot.index == 1 || secondary) {
                self.w.decorate(variable, Decoration::Index, &[1]);
            }
            return Ok(());
        }
        for (first, scalar) in used {
            let name = format!("{}_{}", self.name_of(mode, slot.slot, first), ["x", "y", "z", "w"][usize::from(first)]);
            let scalar = if scalar == Scalar::Float { scalar } else { Scalar::Uint };
            let variable = self.declare(Declaration { mode, slot, first, shape: Shape::Scalar, scalar, name })?;
            self.w.decorate(variable, Decoration::Location, &[location]);
            self.w.decorate(variable, Decoration::Component, &[first.into()]);
        }
        Ok(())
    }

    fn declare_builtin(&mut self, mode: Mode, slot: &SlotUse, builtin: Builtin) -> Result<(), Error> {
        use Capability as Needs;
        let (info, stage) = (&self.shader.info, self.shader.stage);
        let sizes = if mode == Mode::Input { info.input_distances } else { info.output_distances };
        let by_stage = |geometry, other| if stage >= Stage::Geometry { geometry } else { other };
        let mut declare = |meaning: BuiltIn, first, shape, scalar, capability| {
            if !matches!(shape, Shape::Array(0)) {
                let name = format!("gl_{meaning:?}");
                let variable = self.declare(Declaration { mode, slot, first, shape, scalar, name })?;
                self.w.decorate(variable, Decoration::BuiltIn, &[meaning as u32]);
                self.w.require(capability);
            }
            Ok(())
        };
        let (float, uint) = (Scalar::Float, Scalar::Uint);
        match builtin {
            Builtin::Position => declare(BuiltIn::Position, 0, Shape::Vec4, float, Needs::Shader),
            Builtin::PointSize => {
                let sized = by_stage(Needs::GeometryPointSize, Needs::TessellationPointSize);
                declare(
                    BuiltIn::PointSize,
                    0,
                    Shape::Scalar,
                    float,
                    if stage == Stage::Vertex { Needs::Shader } else { sized },
                )
            }
            Builtin::ClipDistance => {
                declare(BuiltIn::ClipDistance, 0, Shape::Array(sizes.clip), float, Needs::ClipDistance)?;
                declare(BuiltIn::CullDistance, sizes.clip, Shape::Array(sizes.cull), float, Needs::CullDistance)
            }
            Builtin::Layer => {
                declare(BuiltIn::Layer, 0, Shape::Scalar, uint, by_stage(Needs::Geometry, Needs::ShaderLayer))
            }
            Builtin::ViewportIndex => {
                let capability = by_stage(Needs::MultiViewport, Needs::ShaderViewportIndex);
                declare(BuiltIn::ViewportIndex, 0, Shape::Scalar, uint, capability)
            }
            Builtin::PrimitiveID => declare(BuiltIn::PrimitiveId, 0, Shape::Scalar, uint, Needs::Geometry),
            Builtin::TessLevelOuter => declare(BuiltIn::TessLevelOuter, 0, Shape::Array(4), float, Needs::Shader),
            Builtin::TessLevelInner => declare(BuiltIn::TessLevelInner, 0, Shape::Array(2), float, Needs::Shader),
            Builtin::FragDepth => declare(BuiltIn::FragDepth, 0, Shape::Scalar, float, Needs::Shader),
            Builtin::FragStencilRef => {
                declare(BuiltIn::FragStencilRefEXT, 0, Shape::Scalar, uint, Needs::StencilExportEXT)
            }
            Builtin::SampleMask => declare(BuiltIn::SampleMask, 0, Shape::Array(1), uint, Needs::Shader),
            // Only a hint, which Vulkan does not take.
            Builtin::BoundingBox => Ok(()),
            _ => Err(unsupported(builtin_name(builtin))),
        }
    }

    fn declare(&mut self, declaration: Declaration<'_>) -> Result<Id, Error> {
        let Declaration { mode, slot, first, shape, scalar, ref name } = declaration;
        let ty = self.w.word_type(scalar);
        let (mut whole, count) = match shape {
            Shape::Scalar => (ty, 1),
            Shape::Vec4 => (self.w.vector_type(ty, 4), 4),
            Shape::Array(length) => (self.w.array_type(ty, length.into()), length),
        };
        if slot.per_vertex {
            whole = self.w.array_type(whole, self.vertices(mode));
        }
        let class = if mode == Mode::Input { StorageClass::Input } else { StorageClass::Output };
        let variable = self.w.variable(name, class, whole, None);
        let components = (first..first + count).map(|at| (slot.slot.advanced((at / 4).into()), at % 4));
        for (element, (at, component)) in (0..).zip(components.clone()) {
            let element = (!matches!(shape, Shape::Scalar)).then_some(element);
            let place = Place { variable, class, ty, element, per_vertex: slot.per_vertex };
            self.places.insert((mode, at, slot.index, component), place);
        }
        self.decorate_qualifiers(variable, &declaration);
        if mode == Mode::Output {
            self.decorate_feedback(variable, name, components)?;
        }
        Ok(variable)
    }

    fn vertices(&self, mode: Mode) -> u32 {
        let layout = &self.shader.layout;
        match (self.shader.stage, mode) {
            (Stage::Geometry, _) => layout.input.map_or(1, |primitive| primitive.vertices()),
            (_, Mode::Output) => layout.vertices.unwrap_or(1),
            _ => PATCH_VERTICES,
        }
    }

    fn decorate_qualifiers(&mut self, variable: Id, &Declaration { mode, slot, first, scalar, .. }: &Declaration<'_>) {
        let stage = self.shader.stage;
        let interpolated = (stage, mode) == (Stage::Fragment, Mode::Input);
        let flat = interpolated && (scalar != Scalar::Float || slot.interpolation == Some(Interpolation::Flat));
        let smooth = interpolated && !flat;
        let patch =
            matches!(slot.slot, Slot::Patch(_) | Slot::Builtin(Builtin::TessLevelOuter | Builtin::TessLevelInner, _));
        let invariant = self.source_variable(mode, slot.slot, first).is_some_and(|it| it.qualifiers.invariant);
        let decorations = [
            (Decoration::Flat, flat),
            (Decoration::NoPerspective, smooth && slot.interpolation == Some(Interpolation::NoPerspective)),
            (Decoration::Centroid, smooth && slot.sampling == Sampling::Centroid),
            (Decoration::Sample, interpolated && slot.sampling == Sampling::Sample),
            (Decoration::Patch, patch),
            (Decoration::Invariant, invariant && mode == Mode::Output),
        ];
        decorations
            .into_iter()
            .filter(|it| it.1)
            .for_each(|(decoration, _)| self.w.decorate(variable, decoration, &[]));
        if interpolated && slot.sampling == Sampling::Sample {
            self.w.require(Capability::SampleRateShading);
        }
        if stage == Stage::Geometry && slot.index > 0 {
            self.w.require(Capability::GeometryStreams);
            self.w.decorate(variable, Decoration::Stream, &[slot.index.into()]);
        }
    }

    fn decorate_feedback(
        &mut self,
        variable: Id,
        name: &str,
        components: impl Iterator<Item = (Slot, u8)>,
    ) -> Result<(), Error> {
        let xfb = &self.shader.xfb;
        // Where the variable would start, going by each of its components.
        let mut starts = (0..).zip(components).map(|(element, (slot, component)): (u32, _)| {
            let captured = xfb
                .outputs
                .iter()
                .find(|it| it.slot == slot && (it.component..it.component + it.count).contains(&component))?;
            Some((
                captured.buffer,
                (captured.offset + 4 * u32::from(component - captured.component)).wrapping_sub(4 * element),
            ))
        });
        let start = starts.next().flatten();
        if starts.any(|other| other != start) {
            return Err(unsupported(format_args!("transform feedback of a part of `{name}`")));
        }
        if let Some((buffer, offset)) = start {
            self.w.decorate(variable, Decoration::XfbBuffer, &[buffer.into()]);
            self.w.decorate(variable, Decoration::XfbStride, &[xfb.strides[usize::from(buffer)]]);
            self.w.decorate(variable, Decoration::Offset, &[offset]);
        }
        Ok(())
    }

    /// The pointer to a component and its type, unless it has no variable.
    fn pointer_to(&mut self, mode: Mode, io: Io, word: u8, vertex: Option<Value>) -> Option<(Id, Id)> {
        let place = *self.places.get(&(mode, io.slot, io.index, io.component + word))?;
        let vertex = vertex.filter(|_| place.per_vertex).map(|vertex| self.id(vertex));
        let indices: Words = vertex.into_iter().chain(place.element.map(|element| self.w.uint(element))).collect();
        Some((self.w.access(place.class, place.ty, place.variable, &indices), place.ty))
    }

    pub fn load_io(&mut self, io: Io, load: Value) -> Result<Id, Error> {
        let (op, ty) = (self.f.op(load), self.f.ty(load));
        if io.slots > 1 {
            return Err(not_finalized(op));
        }
        let mode = if matches!(op, Op::LoadOutput(_)) { Mode::Output } else { Mode::Input };
        let (width, vertex) = (words_in(ty.kind), self.f.operands(load).get(1).copied());
        let lane = |lane: u8| {
            let words = lane * width..(lane + 1) * width;
            let pointers: Vec<_> = words.filter_map(|word| self.pointer_to(mode, io, word, vertex)).collect();
            let Some(&(_, word)) = pointers.get(usize::from(width) - 1) else { return self.w.undef(ty.with_lanes(1)) };
            let words: Words = pointers.iter().map(|&(pointer, _)| self.read(io, pointer, word, load)).collect();
            self.w.join_words(ty.kind, word, &words)
        };
        let lanes: Words = (0..ty.lanes).map(lane).collect();
        Ok(self.w.vector(ty, &lanes))
    }

    fn read(&mut self, io: Io, pointer: Id, ty: Id, load: Value) -> Id {
        let varies = io.scalar == Scalar::Float && io.interpolation != Some(Interpolation::Flat);
        let op = match self.f.op(load) {
            Op::InterpolateInput(InterpolateAt::Centroid, _) if varies => Glsl::InterpolateAtCentroid,
            Op::InterpolateInput(InterpolateAt::Sample, _) if varies => Glsl::InterpolateAtSample,
            Op::InterpolateInput(InterpolateAt::Offset, _) if varies => Glsl::InterpolateAtOffset,
            _ => return self.w.op(Spv::Load, ty, &[pointer]),
        };
        self.w.require(Capability::InterpolationFunction);
        let mut operands = self.operands(load);
        operands[0] = pointer;
        self.w.glsl(op, ty, &operands)
    }

    pub fn store_output(&mut self, io: Io, mask: u8, store: Value) -> Result<(), Error> {
        if io.slots > 1 {
            return Err(not_finalized(self.f.op(store)));
        }
        let (value, ty) = (self.operand(store, 0), self.f.ty(self.f.operand(store, 0)));
        let (width, vertex) = (words_in(ty.kind), self.f.operands(store).get(2).copied());
        for lane in (0..ty.lanes).filter(|lane| mask >> lane & 1 != 0) {
            let words = lane * width..(lane + 1) * width;
            let pointers: Vec<_> = words.filter_map(|word| self.pointer_to(Mode::Output, io, word, vertex)).collect();
            let Some(&(_, word)) = pointers.first() else { continue };
            let scalar = self.w.lane(value, ty, lane);
            for (&(pointer, _), word) in pointers.iter().zip(self.w.split_words(ty.kind, word, scalar)) {
                self.w.void(Spv::Store, &[pointer, word]);
            }
        }
        Ok(())
    }
}
