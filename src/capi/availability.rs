//! Refuses the entry points and enumerants that a strict target's version lacks.

use super::enums::{self, *};
use crate::Stage;
use crate::linker::Interface;
use crate::st::GlError::{InvalidEnum, InvalidOperation};
use crate::st::features::*;
use crate::st::{Context, GlResult, require};

/// An entry point that the version lacks does nothing.
#[inline]
pub(super) fn offer(gl: &Context, feature: Feature) -> GlResult {
    require(gl.has(feature), InvalidOperation)
}

/// The name of a parameter or property, if the version has it.
pub(super) fn known(gl: &Context, name: u32) -> GlResult<u32> {
    let references = [REFERENCED_BY, UNIFORM_BLOCK_REFERENCED_BY, ATOMIC_COUNTER_BUFFER_REFERENCED_BY];
    let stage = references.into_iter().find_map(|table| stage_in(table, name).ok());
    let has_stage = !gl.target().is_strict() || stage.is_none_or(|stage| gl.has_stage(stage));
    require(has_stage && feature_of(name).is_none_or(|feature| gl.has(feature)), InvalidEnum).and(Ok(name))
}

/// What a parameter or property needs, beyond the entry points that take it.
fn feature_of(name: u32) -> Option<Feature> {
    Some(match name {
        TRANSFORM_FEEDBACK_BUFFER_MODE | TRANSFORM_FEEDBACK_VARYINGS | TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => {
            VERSION_3
        }
        MAJOR_VERSION | MINOR_VERSION | NUM_EXTENSIONS => VERSION_3,
        ACTIVE_UNIFORM_BLOCKS | ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => UNIFORM_BLOCKS,
        CONTEXT_PROFILE_MASK => PROFILES,
        GEOMETRY_VERTICES_OUT | GEOMETRY_INPUT_TYPE | GEOMETRY_OUTPUT_TYPE => GEOMETRY,
        GEOMETRY_SHADER_INVOCATIONS => INVOCATIONS,
        LOCATION_INDEX => DUAL_SOURCE,
        TESS_CONTROL_OUTPUT_VERTICES..=TESS_GEN_POINT_MODE | IS_PER_PATCH => TESSELLATION,
        NUM_COMPATIBLE_SUBROUTINES | COMPATIBLE_SUBROUTINES | MAX_NUM_COMPATIBLE_SUBROUTINES => SUBROUTINES,
        SHADER_COMPILER | SHADER_BINARY_FORMATS | NUM_SHADER_BINARY_FORMATS => FROM_ES2,
        PROGRAM_BINARY_RETRIEVABLE_HINT | PROGRAM_BINARY_LENGTH => BINARIES,
        NUM_PROGRAM_BINARY_FORMATS | PROGRAM_BINARY_FORMATS => BINARIES,
        PROGRAM_SEPARABLE | PROGRAM_PIPELINE_BINDING => PIPELINES,
        ACTIVE_ATOMIC_COUNTER_BUFFERS | UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX => COUNTERS,
        COMPUTE_WORK_GROUP_SIZE => COMPUTE,
        MAX_LABEL_LENGTH => LABELS,
        NUM_SHADING_LANGUAGE_VERSIONS => LANGUAGE_LIST,
        LOCATION_COMPONENT..=TRANSFORM_FEEDBACK_BUFFER_STRIDE => ENHANCED_LAYOUTS,
        SPIR_V_BINARY | NUM_SPIR_V_EXTENSIONS => SPIR_V,
        COMPLETION_STATUS | MAX_SHADER_COMPILER_THREADS => GENEROUS_ONLY,
        _ => return None,
    })
}

/// The stage of a shader type, if the target has it.
pub(super) fn stage(gl: &Context, shader_type: u32) -> GlResult<Stage> {
    let stage = enums::stage(shader_type)?;
    require(gl.has_stage(stage), InvalidEnum).and(Ok(stage))
}

/// The interface of an enumerant, if the version has it.
pub(super) fn interface(gl: &Context, enumerant: u32) -> GlResult<Interface> {
    let interface = enums::interface(enumerant)?;
    let is_known = match interface {
        Interface::Subroutine(_) | Interface::SubroutineUniform(_) => gl.has(SUBROUTINES),
        Interface::TransformFeedbackBuffer => gl.has(ENHANCED_LAYOUTS),
        _ => true,
    };
    require(is_known, InvalidEnum).and(Ok(interface))
}
