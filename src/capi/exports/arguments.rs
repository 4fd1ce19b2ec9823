//! Reads the arguments that these functions share: contexts, strings, and structures that start with their size.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use zerocopy::{FromBytes, IntoBytes};

use crate::capi::current::Handle;
use crate::st::GlError::InvalidValue;
use crate::st::{Context, GlResult};

/// # Safety
/// `text` is null or a terminated string that outlives the result.
pub(super) unsafe fn text<'a>(text: *const c_char) -> GlResult<&'a str> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().ok()).flatten().ok_or(InvalidValue)
}

/// Runs a call on a context that need not be current, and records its error there.
///
/// # Safety
/// `context` is null, or is live and in use by no other thread.
#[inline]
pub(super) unsafe fn on<T>(context: *mut Handle, call: impl FnOnce(&mut Handle) -> GlResult<T>) -> Option<T> {
    // SAFETY: the caller's promise.
    unsafe { context.as_mut() }?.guard(call)
}

/// The same for a call that needs only the context. Returns whether it succeeded.
///
/// # Safety
/// As for [`on`].
pub(super) unsafe fn succeeds(context: *mut Handle, call: impl FnOnce(&mut Context) -> GlResult) -> bool {
    // SAFETY: the caller's promise.
    unsafe { on(context, |handle| call(&mut handle.context)) }.is_some()
}

/// Reads a structure that starts with its size. The fields that the caller's release lacks are zero.
///
/// # Safety
/// `pointer` is null, or leads to a `uint32_t` size and has that many bytes, which outlive the result.
#[inline]
pub(super) unsafe fn sized<'a, T: FromBytes + IntoBytes + Copy>(pointer: *const T) -> Cow<'a, T> {
    // SAFETY: the caller's promise.
    let size = unsafe { pointer.cast::<u32>().as_ref() }.map_or(0, |&size| size as usize);
    if size >= size_of::<T>() {
        // SAFETY: it has all the bytes, and any bytes are a valid `T`.
        return Cow::Borrowed(unsafe { &*pointer });
    }
    let mut known = T::new_zeroed();
    if size > 0 {
        // SAFETY: the caller's promise.
        known.as_mut_bytes()[..size].copy_from_slice(unsafe { std::slice::from_raw_parts(pointer.cast(), size) });
    }
    Cow::Owned(known)
}
