//! Declares inputs and outputs, from the slot tables.

use spirv::{BuiltIn, Capability, Decoration, StorageClass};

use super::code::Translator;
use super::declared::{IoComponent, IoVector};
use super::error::unsupported;
use super::map::{Location, builtin_name};
use super::options::Vulkan;
use super::varyings::{self, Run};
use super::writer::Id;
use crate::Stage;
use crate::nir::{Builtin, Interpolation, Mode, Precision, Sampling, Scalar, Slot, SlotUse, Variable};
use crate::st::{Error, SlotTable};

/// Vulkan's least `maxTessellationPatchSize`, which sizes the inputs of the tessellation stages.
const PATCH_VERTICES: u32 = 32;

#[derive(Clone, Copy)]
enum Shape {
    Vector(u8),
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

/// A variable's name as other languages can spell it. The linker calls what it has packed `packed:a,b[1]`.
fn identifier(name: &str) -> String {
    let words = name.trim_start_matches("packed:").split([',', '.', '[', ']']).filter(|word| !word.is_empty());
    words.map(|word| word.trim_start_matches("gl_")).collect::<Vec<_>>().join("_")
}

impl Translator<'_> {
    pub fn declare_interface(&mut self) -> Result<(), Error> {
        for (mode, table) in [(Mode::Input, self.stage.inputs()), (Mode::Output, self.stage.outputs())] {
            let mut last_builtin = None;
            for (slot, location) in table.uses().iter().zip(table.locations()) {
                match (location, slot.slot.builtin()) {
                    (Some(location), _) => self.declare_location(mode, table, slot, location)?,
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

    /// The variables of the source that lie in some components of a slot.
    fn source_variables(&self, mode: Mode, slot: &SlotUse, run: Run) -> Vec<&Variable> {
        let used = (run.first..run.first + run.lanes).filter(|component| slot.mask() >> component & 1 != 0);
        let mut variables: Vec<_> = used.filter_map(|it| self.source_variable(mode, slot.slot, it)).collect();
        variables.dedup_by(|a, b| std::ptr::eq(*a, *b));
        variables
    }

    /// Joins the names of what was packed into one variable. GLSL keeps `gl_` to itself, so a built-in loses that.
    fn variable_name(&self, mode: Mode, slot: &SlotUse, run: Run) -> String {
        let numbered = |name: &str, is_first: bool, number: u16| match is_first {
            true => name.to_owned(),
            false => format!("{name}_{number}"),
        };
        let number = match slot.slot {
            Slot::Builtin(builtin, number) => {
                return numbered(&format!("glslink_{}", builtin.name()), number == 0, number.into());
            }
            Slot::Generic(number) | Slot::Patch(number) => number,
        };
        let variables = self.source_variables(mode, slot, run).into_iter().filter(|it| !it.name.is_empty());
        let names: Vec<_> =
            variables.map(|it| numbered(&identifier(&it.name), it.first_slot() == slot.slot, number)).collect();
        if names.is_empty() { format!("location_{number}") } else { names.join("_") }
    }

    fn declare_location(&mut self, mode: Mode, table: &SlotTable, slot: &SlotUse, location: u32) -> Result<(), Error> {
        let mut used = (0..).zip(slot.scalars).filter_map(|(component, scalar)| Some((component, scalar?)));
        let Some((first, scalar)) = used.next() else { return Ok(()) };
        let name = self.name_of(mode, slot.slot, first);
        let listed = if mode == Mode::Input { &mut self.map.inputs } else { &mut self.map.outputs };
        listed.push(Location { name, slot: slot.slot, index: slot.index, location, scalar });

        // An attribute's or a colour's type must agree with its format.
        let formatted = |lanes| {
            let scalar = if matches!(scalar, Scalar::Float | Scalar::Int) { scalar } else { Scalar::Uint };
            [Run { first: 0, lanes, scalar }].into_iter().collect()
        };
        let runs = match (self.shader.stage, mode) {
            (Stage::Vertex, Mode::Input) => formatted(used.last().map_or(first, |(last, _)| last) + 1),
            (Stage::Fragment, Mode::Output) => formatted(4),
            _ => varyings::runs(table, mode, slot),
        };
        for run @ Run { first, lanes, scalar } in runs {
            let name = self.variable_name(mode, slot, run);
            let variable =
                self.declare(Declaration { mode, slot, first, shape: Shape::Vector(lanes), scalar, name })?;
            self.w.decorate(variable, Decoration::Location, &[location]);
            if first > 0 {
                self.w.decorate(variable, Decoration::Component, &[first.into()]);
            }
            let is_secondary =
                matches!(slot.slot.builtin(), Some(Builtin::SecondaryFragColor | Builtin::SecondaryFragData));
            if (self.shader.stage, mode) == (Stage::Fragment, Mode::Output) && (slot.index == 1 || is_secondary) {
                self.w.decorate(variable, Decoration::Index, &[1]);
            }
            self.decorate_located(variable, mode, table, slot, run);
        }
        Ok(())
    }

    fn decorate_located(&mut self, variable: Id, mode: Mode, table: &SlotTable, slot: &SlotUse, run: Run) {
        let sources = self.source_variables(mode, slot, run);
        let is_low = |it: &&Variable| matches!(it.qualifiers.precision, Some(Precision::Low | Precision::Medium));
        let is_relaxed = run.scalar == Scalar::Float && !sources.is_empty() && sources.iter().all(is_low);
        let declared = sources.first().and_then(|it| it.qualifiers.interpolation);
        if is_relaxed && !table.captures().iter().any(|captured| captured.slot == slot.slot) {
            self.w.decorate(variable, Decoration::RelaxedPrecision, &[]);
        }
        // Vulkan asks only a fragment shader how to interpolate, but in GLSL both sides must say the same.
        let read = table.neighbour().map(|uses| uses.iter().find(|it| it.slot == slot.slot));
        match (self.shader.stage, mode, read) {
            (Stage::Vertex, Mode::Input, _) | (Stage::Fragment, ..) => {}
            (_, Mode::Output, Some(Some(read))) => self.decorate_interpolation(variable, run.scalar, read),
            (.., None) => {
                self.decorate_interpolation(variable, run.scalar, &SlotUse { interpolation: declared, ..*slot })
            }
            _ => self.decorate_interpolation(variable, run.scalar, slot),
        }
    }

    fn decorate_interpolation(&mut self, variable: Id, scalar: Scalar, slot: &SlotUse) {
        if scalar != Scalar::Float || slot.interpolation == Some(Interpolation::Flat) {
            if !matches!(slot.slot, Slot::Patch(_)) {
                self.w.decorate(variable, Decoration::Flat, &[]);
            }
        } else if slot.interpolation == Some(Interpolation::NoPerspective) {
            self.w.decorate(variable, Decoration::NoPerspective, &[]);
        }
        match slot.sampling {
            Sampling::Center => {}
            Sampling::Centroid => self.w.decorate(variable, Decoration::Centroid, &[]),
            Sampling::Sample => {
                self.w.require(Capability::SampleRateShading);
                self.w.decorate(variable, Decoration::Sample, &[]);
            }
        }
    }

    fn declare_builtin(&mut self, mode: Mode, slot: &SlotUse, builtin: Builtin) -> Result<(), Error> {
        use Capability as Needs;
        use Scalar::{Float, Uint};
        use Shape::{Array, Vector};
        let (info, stage) = (&self.shader.info, self.shader.stage);
        let sizes = if mode == Mode::Input { info.input_distances } else { info.output_distances };
        let before_geometry =
            |own| if self.w.vulkan >= Vulkan::V1_2 { own } else { Needs::ShaderViewportIndexLayerEXT };
        let (meaning, shape, scalar, capability) = match builtin {
            Builtin::Position => (BuiltIn::Position, Vector(4), Float, Needs::Shader),
            Builtin::PointSize => {
                let capability = match stage {
                    Stage::Vertex => Needs::Shader,
                    Stage::TessControl | Stage::TessEvaluation => Needs::TessellationPointSize,
                    _ => Needs::GeometryPointSize,
                };
                (BuiltIn::PointSize, Vector(1), Float, capability)
            }
            Builtin::ClipDistance => (BuiltIn::ClipDistance, Array(sizes.clip), Float, Needs::ClipDistance),
            Builtin::Layer if stage >= Stage::Geometry => (BuiltIn::Layer, Vector(1), Uint, Needs::Geometry),
            Builtin::Layer => (BuiltIn::Layer, Vector(1), Uint, before_geometry(Needs::ShaderLayer)),
            Builtin::ViewportIndex => {
                let is_late = stage >= Stage::Geometry;
                let capability =
                    if is_late { Needs::MultiViewport } else { before_geometry(Needs::ShaderViewportIndex) };
                (BuiltIn::ViewportIndex, Vector(1), Uint, capability)
            }
            Builtin::PrimitiveID => (BuiltIn::PrimitiveId, Vector(1), Uint, Needs::Geometry),
            Builtin::TessLevelOuter => (BuiltIn::TessLevelOuter, Array(4), Float, Needs::Shader),
            Builtin::TessLevelInner => (BuiltIn::TessLevelInner, Array(2), Float, Needs::Shader),
            Builtin::FragDepth => (BuiltIn::FragDepth, Vector(1), Float, Needs::Shader),
            Builtin::FragStencilRef => (BuiltIn::FragStencilRefEXT, Vector(1), Uint, Needs::StencilExportEXT),
            Builtin::SampleMask => (BuiltIn::SampleMask, Array(1), Uint, Needs::Shader),
            // Only a hint, which Vulkan does not take.
            Builtin::BoundingBox => return Ok(()),
            _ => return Err(unsupported(builtin_name(builtin))),
        };
        let name = builtin_name(builtin);
        self.declare_meaning(Declaration { mode, slot, first: 0, shape, scalar, name }, meaning, capability)?;
        if builtin == Builtin::ClipDistance {
            let name = builtin_name(Builtin::CullDistance);
            let cull = Declaration { mode, slot, first: sizes.clip, shape: Array(sizes.cull), scalar, name };
            self.declare_meaning(cull, BuiltIn::CullDistance, Needs::CullDistance)?;
        }
        Ok(())
    }

    fn declare_meaning(
        &mut self,
        declaration: Declaration<'_>,
        meaning: BuiltIn,
        needs: Capability,
    ) -> Result<(), Error> {
        if !matches!(declaration.shape, Shape::Array(0)) {
            let variable = self.declare(declaration)?;
            self.w.decorate(variable, Decoration::BuiltIn, &[meaning as u32]);
            self.w.require(needs);
        }
        Ok(())
    }

    fn declare(&mut self, declaration: Declaration<'_>) -> Result<Id, Error> {
        let Declaration { mode, slot, first, shape, scalar, ref name } = declaration;
        let word = self.w.stored_type(scalar);
        let (mut whole, count) = match shape {
            Shape::Vector(lanes) => (self.w.vector_type(word, lanes), lanes),
            Shape::Array(length) => (self.w.array_type(word, length.into()), length),
        };
        if slot.per_vertex {
            whole = self.w.array_type(whole, self.vertices(mode));
        }
        let class = if mode == Mode::Input { StorageClass::Input } else { StorageClass::Output };
        let variable = self.w.variable(name, class, whole, None);
        let single =
            IoVector { variable, class, per_vertex: slot.per_vertex, element: None, scalar, lanes: 1, used: 1 };
        let components = (first..first + count).map(|at| (slot.slot.advanced((at / 4).into()), at % 4));
        for (position, (at, component)) in (0..).zip(components.clone()) {
            let declared = match shape {
                Shape::Vector(lanes) => {
                    let used = slot.mask() >> first & ((1 << lanes) - 1);
                    IoComponent { vector: IoVector { lanes, used, ..single }, lane: position }
                }
                Shape::Array(_) => {
                    IoComponent { vector: IoVector { element: Some(position.into()), ..single }, lane: 0 }
                }
            };
            self.io_components.insert((mode, at, slot.index, component), declared);
        }
        self.decorate_qualifiers(variable, &declaration, count);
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

    fn decorate_qualifiers(&mut self, variable: Id, declaration: &Declaration<'_>, count: u8) {
        let &Declaration { mode, slot, first, scalar, .. } = declaration;
        let stage = self.shader.stage;
        if (stage, mode) == (Stage::Fragment, Mode::Input) {
            self.decorate_interpolation(variable, scalar, slot);
        }
        if matches!(slot.slot, Slot::Patch(_) | Slot::Builtin(Builtin::TessLevelOuter | Builtin::TessLevelInner, _)) {
            self.w.decorate(variable, Decoration::Patch, &[]);
        }
        let is_invariant = |at| self.source_variable(mode, slot.slot, at).is_some_and(|it| it.qualifiers.invariant);
        if mode == Mode::Output && (first..first + count).any(is_invariant) {
            self.w.decorate(variable, Decoration::Invariant, &[]);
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
}
