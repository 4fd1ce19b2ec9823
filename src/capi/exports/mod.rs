//! The `glslink_*` functions. The comments on what is public go into `include/glslink.h`.
#![expect(unsafe_code, reason = "C calls these by name, with raw pointers")]

#[cfg(feature = "spirv")]
mod binding_map;
mod context;
mod device;
mod draw;
mod fixed_state;
mod key;
#[cfg(feature = "spirv")]
mod spirv;
#[cfg(feature = "spirv")]
mod spirv_options;
mod state_names;
mod variant_cache;

use std::ffi::{CStr, c_char};

use zerocopy::{FromBytes, IntoBytes};

use super::current::Handle;
use crate::st::GlError::InvalidValue;
use crate::st::{Context, GlResult};

/// What each back end has built for a context.
#[derive(Default)]
pub(super) struct BackEnds {
    #[cfg(feature = "spirv")]
    spirv: spirv::Modules,
}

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
#[inline]
unsafe fn on<T>(context: *mut Handle, call: impl FnOnce(&mut Handle) -> GlResult<T>) -> Option<T> {
    // SAFETY: the caller's promise.
    unsafe { context.as_mut() }?.guard(call)
}

/// The same for a call that needs only the context. Returns whether it succeeded.
///
/// # Safety
/// As for [`on`].
unsafe fn succeeds(context: *mut Handle, call: impl FnOnce(&mut Context) -> GlResult) -> bool {
    // SAFETY: the caller's promise.
    unsafe { on(context, |handle| call(&mut handle.context)) }.is_some()
}

/// Reads a structure that starts with its size. The fields that the caller's release lacks are zero.
///
/// # Safety
/// `pointer` is null, or leads to a `uint32_t` size and has that many bytes.
#[inline]
unsafe fn sized<T: FromBytes + IntoBytes>(pointer: *const T) -> T {
    let mut known = T::new_zeroed();
    if !pointer.is_null() {
        // SAFETY: the caller's promise.
        let given: &[u8] = unsafe {
            let size = (pointer.cast::<u32>().read() as usize).min(size_of::<T>());
            std::slice::from_raw_parts(pointer.cast(), size)
        };
        known.as_mut_bytes()[..given.len()].copy_from_slice(given);
    }
    known
}
