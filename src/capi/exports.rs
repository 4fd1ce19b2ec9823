//! The `glslink_*` functions. Their comments go into `include/glslink.h`.
#![expect(unsafe_code, reason = "C calls these by name, with raw pointers")]

use std::ffi::{CStr, c_char, c_void};

use super::current::{CURRENT, Handle};
use super::enums::{self, stage};
use super::lookup;
use super::pointers::Out;
use crate::Target;
use crate::linker::Interface;
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, DiskCache, GlResult};
use crate::target::{Extension, Limit};

/// # Safety
/// `text` is null or a terminated string that outlives the result.
unsafe fn text<'a>(text: *const c_char) -> GlResult<&'a str> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().ok()).flatten().ok_or(InvalidValue)
}

/// Runs a call on a context that need not be current, and records its error there.
///
/// # Safety
/// `context` is null, or is live and in use by no other thread.
pub(super) unsafe fn on<T>(context: *mut Handle, call: impl FnOnce(&mut Handle) -> GlResult<T>) -> Option<T> {
    // SAFETY: the caller's promise.
    unsafe { context.as_mut() }?.guard(call)
}

/// Makes a context for a built-in target, such as "core". Returns NULL for an unknown one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_context_create(target: *const c_char) -> *mut Handle {
    // SAFETY: the header's rule for strings.
    let target = unsafe { text(target) }.ok().and_then(Target::named);
    target.map_or(std::ptr::null_mut(), |target| Box::into_raw(Box::new(Handle::new(Context::new(target)))))
}

/// Destroys a context and all its objects. It must not be current on another thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_context_destroy(context: *mut Handle) {
    if CURRENT.get() == context {
        CURRENT.set(std::ptr::null_mut());
    }
    if !context.is_null() {
        // SAFETY: it came from `glslink_context_create`, and the caller uses it no more.
        drop(unsafe { Box::from_raw(context) });
    }
}

/// Makes a context the one that this thread's OpenGL calls go to; NULL for none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_make_current(context: *mut Handle) {
    CURRENT.set(context);
}

/// Returns an OpenGL entry point, such as "glLinkProgram", or NULL. The address suits every context and thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_get_proc_address(name: *const c_char) -> *mut c_void {
    // SAFETY: the header's rule for strings.
    unsafe { text(name) }.ok().and_then(lookup::address).unwrap_or(std::ptr::null()).cast_mut()
}

/// Sets a limit, such as "GL_MAX_VERTEX_ATTRIBS", for what is compiled and linked from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_limit(context: *mut Handle, name: *const c_char, value: i32) -> bool {
    // SAFETY: the header's rule for strings.
    let limit = unsafe { text(name) }.and_then(|name| Limit::named(name).ok_or(InvalidEnum));
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| limit.map(|limit| handle.context.target_mut().set_limit(limit, value))) }.is_some()
}

/// Says whether shaders may enable an extension, such as "GL_ARB_gpu_shader5".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_extension(context: *mut Handle, name: *const c_char, supported: bool) -> bool {
    // SAFETY: the header's rule for strings.
    let extension = unsafe { text(name) }.and_then(|name| Extension::named(name).ok_or(InvalidEnum));
    let set = |handle: &mut Handle| extension.map(|it| handle.context.target_mut().set_extension(it, supported));
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Keeps about `capacity` bytes of compiled and linked results in a folder, which other processes may share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_cache(context: *mut Handle, folder: *const c_char, capacity: u64) -> bool {
    // SAFETY: the header's rule for strings.
    let folder = unsafe { text(folder) };
    let set = |handle: &mut Handle| {
        handle.context.set_cache(Some(DiskCache::open(folder?, capacity).map_err(|_| InvalidOperation)?));
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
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
        let bindings = match kind {
            enums::TEXTURE => executable.sampler_units(stage),
            enums::IMAGE_BINDING_NAME => executable.image_units(stage),
            _ => match enums::interface(kind)? {
                buffers
                @ (Interface::UniformBlock | Interface::ShaderStorageBlock | Interface::AtomicCounterBuffer) => {
                    executable.buffer_bindings(stage, buffers)
                }
                _ => return Err(InvalidEnum),
            },
        };
        bindings.get(index as usize).map(|&binding| binding as i32).ok_or(InvalidValue)
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, find) }.unwrap_or(-1)
}
