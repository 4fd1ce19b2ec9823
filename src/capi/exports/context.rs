//! Contexts and share groups.

use std::ffi::{c_char, c_void};

use super::arguments::{succeeds, text};
use crate::Target;
use crate::capi::current::{CURRENT, Handle};
use crate::capi::gl;
use crate::st::{Context, ShareGroup};
use crate::target::Api;

/// Desktop OpenGL's compatibility profile, and every version before 3.1.
pub const GLSLINK_API_COMPATIBILITY: u32 = 1;
/// Desktop OpenGL's core profile.
pub const GLSLINK_API_CORE: u32 = 2;
/// OpenGL ES.
pub const GLSLINK_API_ES: u32 = 3;

/// The shaders, programs and named strings that some contexts share. Any thread may use it at any time.
pub struct Group(ShareGroup);

/// Makes a share group without contexts.
#[unsafe(no_mangle)]
pub extern "C" fn glslink_share_group_create() -> *mut Group {
    Box::into_raw(Box::new(Group(ShareGroup::default())))
}

/// Gives up the pointer to a share group. Its objects last until its last context is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_share_group_destroy(group: *mut Group) {
    if !group.is_null() {
        // SAFETY: it came from `glslink_share_group_create`, and the caller uses it no more.
        drop(unsafe { Box::from_raw(group) });
    }
}

fn create(target: Option<Target>, group: Option<&Group>) -> *mut Handle {
    let context = match (target, group) {
        (None, _) => return std::ptr::null_mut(),
        (Some(target), None) => Context::new(target),
        (Some(target), Some(Group(group))) => Context::in_group(target, group),
    };
    Box::into_raw(Box::new(Handle::new(context)))
}

/// Makes a context for a built-in target, such as "core". Returns NULL for an unknown one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_context_create(target: *const c_char) -> *mut Handle {
    // SAFETY: the header's rule for strings.
    unsafe { glslink_context_create_shared(target, std::ptr::null()) }
}

/// The same in a share group. With NULL for that, the context shares nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_context_create_shared(target: *const c_char, group: *const Group) -> *mut Handle {
    // SAFETY: the header's rule for strings, and the group is null or live.
    unsafe { create(text(target).ok().and_then(Target::named), group.as_ref()) }
}

/// Makes a context for a device with one version of a GLSLINK_API_, in a share group or with NULL in none. It lets pass
/// what real drivers do, and starts with generous limits and no extension. Returns NULL if there is no such version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_context_create_for_device(
    api: u32,
    major: u32,
    minor: u32,
    group: *const Group,
) -> *mut Handle {
    let api = match api {
        GLSLINK_API_COMPATIBILITY => Api::Compatibility,
        GLSLINK_API_CORE => Api::Core,
        GLSLINK_API_ES => Api::Es,
        _ => return std::ptr::null_mut(),
    };
    // SAFETY: the group is null or live.
    create(Target::device(api, major, minor), unsafe { group.as_ref() })
}

/// Destroys a context, and with the last one of a share group all the objects. It must not be current on another thread.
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
    unsafe { text(name) }.ok().and_then(gl::address).unwrap_or(std::ptr::null()).cast_mut()
}

/// Offers the uniform values and block bindings that were set in a context to the others of its share group. Call it at
/// glFlush, glFinish and glFenceSync, and when the context stops being current.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_flush(context: *mut Handle) -> bool {
    let flush = |gl: &mut Context| {
        gl.flush();
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { succeeds(context, flush) }
}
