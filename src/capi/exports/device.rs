//! How a driver describes its device, and the application that runs on it.

use std::ffi::c_char;

use super::arguments::{on, succeeds, text};
use crate::capi::current::Handle;
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, DiskCache, require};
use crate::target::{Extension, Limit};

/// An #extension after code is only a warning.
pub const GLSLINK_WORKAROUND_LATE_EXTENSION: u32 = 1;
/// A macro that is defined again is only a warning, and the later definition holds.
pub const GLSLINK_WORKAROUND_MACRO_REDEFINITION: u32 = 1 << 1;
/// Variables without an initialiser start at zero.
pub const GLSLINK_WORKAROUND_ZERO_VARIABLES: u32 = 1 << 2;

const ALL_WORKAROUNDS: u32 =
    GLSLINK_WORKAROUND_LATE_EXTENSION | GLSLINK_WORKAROUND_MACRO_REDEFINITION | GLSLINK_WORKAROUND_ZERO_VARIABLES;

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

/// Turns on these GLSLINK_WORKAROUND_ bits, and the others off, for what is compiled and linked from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_workarounds(context: *mut Handle, bits: u32) -> bool {
    let set = |gl: &mut Context| {
        require(bits & !ALL_WORKAROUNDS == 0, InvalidValue)?;
        let workarounds = gl.target_mut().workarounds_mut();
        workarounds.late_extension = bits & GLSLINK_WORKAROUND_LATE_EXTENSION != 0;
        workarounds.macro_redefinition = bits & GLSLINK_WORKAROUND_MACRO_REDEFINITION != 0;
        workarounds.zero_variables = bits & GLSLINK_WORKAROUND_ZERO_VARIABLES != 0;
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, set) }
}

/// Compiles every shader of one language as one version, such as "130" or "300 es", whatever it states. NULL ends that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_force_version(context: *mut Handle, version: *const c_char) -> bool {
    // SAFETY: the header's rule for strings.
    let text = (!version.is_null()).then(|| unsafe { text(version) });
    let set = |gl: &mut Context| {
        let version = text.map(|text| text?.parse().map_err(|_| InvalidValue)).transpose()?;
        gl.target_mut().workarounds_mut().forced_version = version;
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, set) }
}

/// Says whether linking optimises, as it does at first. Without that more resources stay active.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_optimize(context: *mut Handle, optimize: bool) -> bool {
    let set = |gl: &mut Context| {
        gl.set_optimize(optimize);
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, set) }
}
