//! GLSL for a program.

use std::ffi::c_char;

use super::arguments::{on, sized, text};
use crate::capi::current::{Handle, refuse};
use crate::capi::fetched::glsl::Translations;
use crate::capi::structs::key::StateKey;
use crate::capi::structs::translation::Translation;
use crate::glsl::Options;
use crate::st::GlError::InvalidValue;
use crate::st::{GlResult, require};

/// Names are short, and blanks are left out.
pub const GLSLINK_GLSL_MINIFY: u32 = 1;
/// What is linked from now on keeps the names of its locals. That costs time, and bypasses the disk cache of links.
pub const GLSLINK_GLSL_KEEP_NAMES: u32 = 1 << 1;

fn fetch(handle: &mut Handle, program: u32, key: &StateKey) -> GlResult<*const Translation> {
    let fetched = match handle.context.program(program)?.executable_in_use() {
        Some(executable) => handle.translations.fetch(executable, key)?,
        None => Err("the program is not linked"),
    };
    fetched.map(std::ptr::from_ref).map_err(|reason| refuse(&mut handle.message, reason))
}

/// Says which GLSL to write: "330" to "460", the same with " compatibility", "300 es", "310 es" or "320 es". `flags` has
/// any of the GLSLINK_GLSL_ bits. All translations that were fetched before become invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_glsl_options(context: *mut Handle, version: *const c_char, flags: u32) -> bool {
    // SAFETY: the header's rule for strings.
    let version = unsafe { text(version) };
    let set = |handle: &mut Handle| {
        let version = version?.parse().ok().filter(|&version| Options::supports(version)).ok_or(InvalidValue)?;
        require(flags & !(GLSLINK_GLSL_MINIFY | GLSLINK_GLSL_KEEP_NAMES) == 0, InvalidValue)?;
        let mut options = Options::new(version);
        options.minify = flags & GLSLINK_GLSL_MINIFY != 0;
        handle.context.set_keep_names(flags & GLSLINK_GLSL_KEEP_NAMES != 0);
        handle.translations = Translations::new(options);
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Returns a program as GLSL with the state of a key built in, or NULL. It need not be in use. A translation is made once
/// and kept. A NULL key is the one that changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_glsl(
    context: *mut Handle,
    key: *const StateKey,
    program: u32,
) -> *const Translation {
    // SAFETY: the header's rule for structures with a size.
    let key = unsafe { sized(key) };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| fetch(handle, program, &key)) }.unwrap_or(std::ptr::null())
}
