//! What a driver asks at a draw, whatever its back end.

use std::ffi::c_char;

use super::arguments::{on, succeeds};
use crate::Stage;
use crate::capi::current::{Handle, refuse};
use crate::capi::enums::{self, stage};
use crate::capi::pointers::Out;
use crate::linker::Interface;
use crate::nir::Shader;
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, Draw, GlResult};

/// What an enumerant from `GL_POINTS` to `GL_PATCHES` draws.
fn draw_of(mode: u32) -> GlResult<Draw> {
    Ok(match mode {
        0x0 => Draw::Points,
        0x1..=0x3 => Draw::Lines,
        0x4..=0x6 => Draw::Triangles,
        0x7..=0x9 => Draw::Quads,
        0xA | 0xB => Draw::LinesAdjacency,
        0xC | 0xD => Draw::TrianglesAdjacency,
        0xE => Draw::Patches,
        _ => return Err(InvalidEnum),
    })
}

fn check(handle: &mut Handle, draw: Draw) -> GlResult {
    handle.context.check_draw(draw).map_err(|reason| refuse(&mut handle.message, &reason))
}

fn buffer_interface(kind: u32) -> GlResult<Interface> {
    let buffers = [Interface::UniformBlock, Interface::ShaderStorageBlock, Interface::AtomicCounterBuffer];
    buffers.into_iter().find(|interface| interface.gl_enum() == kind).ok_or(InvalidEnum)
}

/// Says whether the programs in use can draw primitives of a mode, such as GL_TRIANGLES. If not, the error is
/// GL_INVALID_OPERATION, and glslink_last_message says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_check_draw(context: *mut Handle, mode: u32) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| check(handle, draw_of(mode)?)) }.is_some()
}

/// The same for glDispatchCompute.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_check_dispatch(context: *mut Handle) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| check(handle, Draw::Compute)) }.is_some()
}

/// Says whether the fragment shader in use declares an advanced blend equation, such as GL_MULTIPLY. If not, a draw with
/// that equation must fail. It sets no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_supports_blend_equation(context: *mut Handle, equation: u32) -> bool {
    let supports = |handle: &mut Handle| {
        let fragment = handle.context.stage_executable(Stage::Fragment);
        Ok(fragment.is_some_and(|executable| executable.linked().blend_support.contains(equation)))
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, supports) }.unwrap_or(false)
}

/// The `num_views` of the vertex shader in use, or 1 if it states none. A draw must fail unless the framebuffer has as
/// many views. It sets no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_view_count(context: *mut Handle) -> u32 {
    let views = |handle: &mut Handle| Ok(shader_in_use(handle, Stage::Vertex).and_then(|shader| shader.layout.views));
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, views) }.flatten().unwrap_or(1)
}

/// Says whether the compute shader in use has `local_size_variable`. If so, only glDispatchComputeGroupSizeARB may run
/// it, and if not, that call must fail. It sets no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_has_variable_group_size(context: *mut Handle) -> bool {
    let is_variable =
        |handle: &mut Handle| Ok(shader_in_use(handle, Stage::Compute).is_some_and(|it| it.layout.variable_local_size));
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, is_variable) }.unwrap_or(false)
}

/// Says whether the fragment shader in use has a `yuv` output. A draw must fail unless the draw buffer agrees. It sets
/// no error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_writes_yuv(context: *mut Handle) -> bool {
    let has_yuv = |shader: &Shader| shader.variables.iter().any(|(_, variable)| variable.qualifiers.yuv);
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| Ok(shader_in_use(handle, Stage::Fragment).is_some_and(has_yuv))) }.unwrap_or(false)
}

fn shader_in_use(handle: &Handle, stage: Stage) -> Option<&Shader> {
    Some(&handle.context.stage_executable(stage)?.linked().stage(stage)?.shader)
}

/// Says why a check of a draw, or a fetch of code, last set GL_INVALID_OPERATION. The text lasts until the next one does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_last_message(context: *mut Handle) -> *const c_char {
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| Ok(handle.message.as_ptr())) }.unwrap_or(c"".as_ptr())
}

/// A program's default uniform block, and what has changed since it was last fetched.
#[repr(C)]
pub struct Storage {
    /// The block, laid out as std140. It stays valid until the program is linked again or deleted.
    pub bytes: *const u8,
    /// Its size.
    pub size: usize,
    /// The first byte that changed.
    pub dirty_start: usize,
    /// One past the last; equal to `dirty_start` if none did.
    pub dirty_end: usize,
    /// Whether a sampler's or image's unit, or a block's binding, changed.
    pub bindings_changed: bool,
}

/// Fetches a program's uniform storage, and marks it clean.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_storage(context: *mut Handle, program: u32, storage: *mut Storage) -> bool {
    // SAFETY: the header's rule for outputs.
    let storage = unsafe { Out::new(storage) };
    let fetch = |Handle { context, .. }: &mut Handle| {
        let changes = context.take_changes(program)?;
        let block = &context.program(program)?.executable_in_use().ok_or(InvalidOperation)?.values().block;
        let (dirty_start, dirty_end, bindings_changed) =
            (changes.bytes.start, changes.bytes.end, changes.units || changes.bindings);
        storage.write(Storage { bytes: block.as_ptr(), size: block.len(), dirty_start, dirty_end, bindings_changed });
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, fetch) }.is_some()
}

/// Returns the program that a draw would run for a stage, such as GL_VERTEX_SHADER, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_stage_program(context: *mut Handle, shader_type: u32) -> u32 {
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| Ok(handle.context.stage_program(stage(shader_type)?))) }.flatten().unwrap_or(0)
}

/// Returns the unit or binding point that a stage in use reads one of its descriptors from, or -1. `kind` is
/// GL_TEXTURE, GL_IMAGE_BINDING_NAME, GL_UNIFORM_BLOCK, GL_SHADER_STORAGE_BLOCK or GL_ATOMIC_COUNTER_BUFFER, and
/// `index` is the binding map's `index` plus the array element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_stage_binding(context: *mut Handle, shader_type: u32, kind: u32, index: u32) -> i32 {
    let find = |handle: &mut Handle| {
        let stage = stage(shader_type)?;
        let executable = handle.context.stage_executable(stage).ok_or(InvalidOperation)?;
        let tables = executable.tables(stage).ok_or(InvalidOperation)?;
        let index = index as usize;
        let binding = match kind {
            enums::TEXTURE => tables.samplers.get(index).map(|sampler| executable.unit(sampler)),
            enums::IMAGE_BINDING_NAME => tables.images.get(index).map(|image| executable.unit(image)),
            _ => {
                let interface = buffer_interface(kind)?;
                tables.buffers(interface).get(index).and_then(|&buffer| executable.binding(interface, buffer as usize))
            }
        };
        binding.map(|binding| binding as i32).ok_or(InvalidValue)
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, find) }.unwrap_or(-1)
}

/// Reports glBindTransformFeedback. The objects are the driver's; glslink follows only what the rules on programs need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_bind_feedback(context: *mut Handle, name: u32) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, |gl| gl.bind_feedback(name)) }
}

/// Reports glBeginTransformFeedback. Until the end, glLinkProgram and glProgramBinary refuse the program in every context.
/// Unless it is paused, glUseProgram, glBindProgramPipeline and glUseProgramStages fail in this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_begin_feedback(context: *mut Handle) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, Context::begin_feedback) }
}

/// Reports glPauseTransformFeedback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_pause_feedback(context: *mut Handle) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, Context::pause_feedback) }
}

/// Reports glResumeTransformFeedback. It fails unless the program that began it is in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_resume_feedback(context: *mut Handle) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, Context::resume_feedback) }
}

/// Reports glEndTransformFeedback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_end_feedback(context: *mut Handle) -> bool {
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, Context::end_feedback) }
}
