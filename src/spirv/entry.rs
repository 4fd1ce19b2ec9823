//! The entry point's execution model and modes, and the system values.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode as Mode, ExecutionModel, Op as Spv, StorageClass};

use super::code::Translator;
use super::error::unsupported;
use super::map::builtin_name;
use super::options::{Layout, Vulkan};
use super::subgroup::{MASK, needs_vulkan_1_1};
use super::writer::Id;
use crate::Stage;
use crate::nir::{Builtin, DepthLayout, Kind, Op, Primitive, Spacing, State, Uses, Value, ValueType, Winding};
use crate::st::Error;

impl Translator<'_> {
    pub fn declare_entry_point(&mut self) -> ExecutionModel {
        self.declare_float_controls();
        let (layout, w) = (&self.shader.layout, &mut self.w);
        let vertices = layout.vertices.unwrap_or(1).max(1);
        if !self.shader.xfb.outputs.is_empty() {
            w.require(Capability::TransformFeedback);
            w.mode(Mode::Xfb, &[]);
        }
        match self.shader.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => {
                w.require(Capability::Tessellation);
                w.mode(Mode::OutputVertices, &[vertices]);
                ExecutionModel::TessellationControl
            }
            Stage::TessEvaluation => {
                w.require(Capability::Tessellation);
                let spacing = match layout.spacing {
                    Some(Spacing::FractionalEven) => Mode::SpacingFractionalEven,
                    Some(Spacing::FractionalOdd) => Mode::SpacingFractionalOdd,
                    _ => Mode::SpacingEqual,
                };
                let winding =
                    if layout.winding == Some(Winding::Cw) { Mode::VertexOrderCw } else { Mode::VertexOrderCcw };
                let modes = [input_mode(layout.input), spacing, winding];
                modes
                    .into_iter()
                    .chain(layout.point_mode.then_some(Mode::PointMode))
                    .for_each(|mode| w.mode(mode, &[]));
                ExecutionModel::TessellationEvaluation
            }
            Stage::Geometry => {
                w.require(Capability::Geometry);
                let output = match layout.output {
                    Some(Primitive::Points) => Mode::OutputPoints,
                    Some(Primitive::LineStrip) => Mode::OutputLineStrip,
                    _ => Mode::OutputTriangleStrip,
                };
                [input_mode(layout.input), output].into_iter().for_each(|mode| w.mode(mode, &[]));
                w.mode(Mode::OutputVertices, &[vertices]);
                w.mode(Mode::Invocations, &[layout.invocations.unwrap_or(1)]);
                ExecutionModel::Geometry
            }
            Stage::Fragment => {
                self.declare_fragment_modes();
                ExecutionModel::Fragment
            }
            Stage::Compute => {
                w.mode(Mode::LocalSize, &layout.local_size.unwrap_or([1; 3]));
                // Its decoration overrides the mode, whether or not the code reads it.
                if layout.variable_local_size {
                    self.local_size();
                }
                ExecutionModel::GLCompute
            }
        }
    }

    /// Without these, a device may compute `x * 0.0` or `x + 0.0` as if there were no NaN and one zero, even where it
    /// may not contract.
    fn declare_float_controls(&mut self) {
        let f = self.f;
        for (kind, is_offered) in
            [(Kind::Float32, self.options.preserve_float32), (Kind::Float64, self.options.preserve_float64)]
        {
            let is_precise = |&value: &Value| {
                f.is_exact(value) && f.operands(value).iter().chain([&value]).any(|&it| f.ty(it).kind == kind)
            };
            if is_offered && f.body().iter().any(is_precise) {
                self.w.require(Capability::SignedZeroInfNanPreserve);
                self.w.mode(Mode::SignedZeroInfNanPreserve, &[kind.bits()]);
            }
        }
    }

    fn declare_fragment_modes(&mut self) {
        let (layout, w) = (&self.shader.layout, &mut self.w);
        let writes = |builtin| self.shader.info.outputs.iter().any(|it| it.slot.builtin() == Some(builtin));
        if layout.post_depth_coverage {
            w.require(Capability::SampleMaskPostDepthCoverage);
        }
        let promises = |depth| writes(Builtin::FragDepth) && layout.depth == Some(depth);
        let modes = [
            (Mode::OriginUpperLeft, true),
            (Mode::EarlyFragmentTests, layout.early_fragment_tests || layout.post_depth_coverage),
            (Mode::PostDepthCoverage, layout.post_depth_coverage),
            (Mode::DepthReplacing, writes(Builtin::FragDepth)),
            (Mode::DepthGreater, promises(DepthLayout::Greater)),
            (Mode::DepthLess, promises(DepthLayout::Less)),
            (Mode::DepthUnchanged, promises(DepthLayout::Unchanged)),
            (Mode::StencilRefReplacingEXT, writes(Builtin::FragStencilRef)),
        ];
        modes.into_iter().filter(|&(_, wanted)| wanted).for_each(|(mode, _)| w.mode(mode, &[]));
    }

    /// Reads `SampleId` if the shader must run for each sample. Vulkan decides that by what a module uses, and the
    /// input that asked for it may have been optimised away.
    pub fn request_sample_shading(&mut self) -> Result<(), Error> {
        if self.shader.stage == Stage::Fragment && self.shader.info.uses.contains(Uses::SAMPLE_SHADING) {
            let sample = self.system_value(Builtin::SampleID, ValueType::INT)?;
            self.w.keep(sample);
        }
        Ok(())
    }

    /// The local size. One that is variable has the specialisation constants 0, 1 and 2.
    fn local_size(&mut self) -> Id {
        *self.variables.entry(Op::SystemValue(Builtin::LocalGroupSize)).or_insert_with(|| {
            let word = self.w.value_type(ValueType::INT);
            let extents = [0, 1, 2].map(|axis| {
                let extent = self.w.specialization_constant(Spv::SpecConstant, word, &[1]);
                self.w.decorate(extent, Decoration::SpecId, &[axis]);
                extent
            });
            let vector = self.w.value_type(ValueType::INT.with_lanes(3));
            let size = self.w.specialization_constant(Spv::SpecConstantComposite, vector, &extents);
            self.w.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
            size
        })
    }

    pub fn system_value(&mut self, builtin: Builtin, ty: ValueType) -> Result<Id, Error> {
        match builtin {
            Builtin::LocalGroupSize => return Ok(self.local_size()),
            Builtin::NumSubgroups | Builtin::SubgroupID if self.w.vulkan == Vulkan::V1_0 => {
                return Err(needs_vulkan_1_1());
            }
            Builtin::LastFragDepth | Builtin::LastFragStencil => {
                let name = builtin_name(builtin);
                return Err(Error::Driver(format!("the SPIR-V back end has no input attachment for `{name}ARM`")));
            }
            _ => {}
        }
        let builtin = with_one_name(builtin);
        let (meaning, capability) =
            system_builtin(builtin, self.w.vulkan).ok_or_else(|| unsupported(builtin_name(builtin)))?;
        let is_mask = ty.kind == Kind::Int64;
        let held = self.w.value_type(if is_mask { MASK } else { ty });
        let index = (builtin == Builtin::SampleMaskIn).then(|| self.w.uint(0));
        let variable = *self.variables.entry(Op::SystemValue(builtin)).or_insert_with(|| {
            let declared = if index.is_some() { self.w.array_type(held, 1) } else { held };
            let variable = self.w.variable(&builtin_name(builtin), StorageClass::Input, declared, None);
            self.w.decorate(variable, Decoration::BuiltIn, &[meaning as u32]);
            if self.shader.stage == Stage::Fragment && ty.kind.is_integer() {
                self.w.decorate(variable, Decoration::Flat, &[]);
            }
            self.w.require(capability);
            variable
        });
        let value = self.w.load(StorageClass::Input, held, variable, index.as_slice());
        if builtin == Builtin::InstanceID {
            // Vulkan's index includes the base instance, which GLSL ES cannot read.
            let base = match self.options.layout {
                Layout::PerStage => self.system_value(Builtin::BaseInstance, ty)?,
                Layout::Portable => self.load_integer_state(State::BaseInstance)?,
            };
            return Ok(self.w.op(Spv::ISub, held, &[value, base]));
        }
        Ok(if is_mask { self.narrow_mask(value) } else { value })
    }
}

/// Both forms of a subgroup mask read one variable.
fn with_one_name(builtin: Builtin) -> Builtin {
    match builtin {
        Builtin::SubgroupEqMask => Builtin::SubGroupEqMask,
        Builtin::SubgroupGeMask => Builtin::SubGroupGeMask,
        Builtin::SubgroupGtMask => Builtin::SubGroupGtMask,
        Builtin::SubgroupLeMask => Builtin::SubGroupLeMask,
        Builtin::SubgroupLtMask => Builtin::SubGroupLtMask,
        _ => builtin,
    }
}

fn input_mode(primitive: Option<Primitive>) -> Mode {
    match primitive {
        Some(Primitive::Points) => Mode::InputPoints,
        Some(Primitive::Lines) => Mode::InputLines,
        Some(Primitive::LinesAdjacency) => Mode::InputLinesAdjacency,
        Some(Primitive::TrianglesAdjacency) => Mode::InputTrianglesAdjacency,
        Some(Primitive::Quads) => Mode::Quads,
        Some(Primitive::Isolines) => Mode::Isolines,
        _ => Mode::Triangles,
    }
}

fn system_builtin(builtin: Builtin, vulkan: Vulkan) -> Option<(BuiltIn, Capability)> {
    use Capability::{DrawParameters, SampleRateShading, Shader};
    let (subgroups, ballots) = match vulkan {
        Vulkan::V1_0 => (Capability::SubgroupBallotKHR, Capability::SubgroupBallotKHR),
        _ => (Capability::GroupNonUniform, Capability::GroupNonUniformBallot),
    };
    Some(match builtin {
        Builtin::VertexID => (BuiltIn::VertexIndex, Shader),
        Builtin::InstanceID => (BuiltIn::InstanceIndex, Shader),
        Builtin::BaseVertex => (BuiltIn::BaseVertex, DrawParameters),
        Builtin::BaseInstance => (BuiltIn::BaseInstance, DrawParameters),
        Builtin::DrawID => (BuiltIn::DrawIndex, DrawParameters),
        Builtin::ViewID => (BuiltIn::ViewIndex, Capability::MultiView),
        Builtin::PrimitiveID => (BuiltIn::PrimitiveId, Shader),
        Builtin::InvocationID => (BuiltIn::InvocationId, Shader),
        Builtin::PatchVerticesIn => (BuiltIn::PatchVertices, Shader),
        Builtin::TessCoord => (BuiltIn::TessCoord, Shader),
        Builtin::FragCoord => (BuiltIn::FragCoord, Shader),
        Builtin::FrontFacing => (BuiltIn::FrontFacing, Shader),
        Builtin::PointCoord => (BuiltIn::PointCoord, Shader),
        Builtin::SampleID => (BuiltIn::SampleId, SampleRateShading),
        Builtin::SamplePosition => (BuiltIn::SamplePosition, SampleRateShading),
        Builtin::SampleMaskIn => (BuiltIn::SampleMask, Shader),
        Builtin::HelperInvocation => (BuiltIn::HelperInvocation, Shader),
        Builtin::NumWorkGroups => (BuiltIn::NumWorkgroups, Shader),
        Builtin::WorkGroupID => (BuiltIn::WorkgroupId, Shader),
        Builtin::LocalInvocationID => (BuiltIn::LocalInvocationId, Shader),
        Builtin::GlobalInvocationID => (BuiltIn::GlobalInvocationId, Shader),
        Builtin::LocalInvocationIndex => (BuiltIn::LocalInvocationIndex, Shader),
        Builtin::NumSubgroups => (BuiltIn::NumSubgroups, subgroups),
        Builtin::SubgroupID => (BuiltIn::SubgroupId, subgroups),
        Builtin::SubGroupSize => (BuiltIn::SubgroupSize, subgroups),
        Builtin::SubGroupInvocation => (BuiltIn::SubgroupLocalInvocationId, subgroups),
        Builtin::SubGroupEqMask => (BuiltIn::SubgroupEqMask, ballots),
        Builtin::SubGroupGeMask => (BuiltIn::SubgroupGeMask, ballots),
        Builtin::SubGroupGtMask => (BuiltIn::SubgroupGtMask, ballots),
        Builtin::SubGroupLeMask => (BuiltIn::SubgroupLeMask, ballots),
        Builtin::SubGroupLtMask => (BuiltIn::SubgroupLtMask, ballots),
        _ => return None,
    })
}
