//! Each thread's current context, and the guard that keeps errors and panics on this side of the interface.
#![expect(unsafe_code, reason = "C owns the context, and lends it to a thread through a raw pointer")]

use std::cell::Cell;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(feature = "spirv")]
use super::variant_cache::VariantCache;
use crate::st::{Context, GlError, GlResult};

/// A context, with what only C needs of it.
pub struct Handle {
    pub(super) context: Context,
    /// The first error since `glGetError` was last called.
    pub(super) error: Option<GlError>,
    /// Every string that `glGetString` has returned, which must live as long as the context.
    pub(super) strings: Vec<CString>,
    #[cfg(feature = "spirv")]
    pub(super) variants: VariantCache,
}

thread_local! {
    pub(super) static CURRENT: Cell<*mut Handle> = const { Cell::new(std::ptr::null_mut()) };
}

impl Handle {
    pub(super) fn new(context: Context) -> Self {
        Self {
            context,
            error: None,
            strings: Vec::new(),
            #[cfg(feature = "spirv")]
            variants: VariantCache::default(),
        }
    }

    /// Runs a call and records its error. A panic is reported as running out of memory, the one error that OpenGL
    /// allows any call.
    pub(super) fn guard<T>(&mut self, call: impl FnOnce(&mut Self) -> GlResult<T>) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| call(self))).unwrap_or(Err(GlError::OutOfMemory));
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

/// Runs a call on this thread's context. Without one it does nothing, as in OpenGL.
pub(super) fn with_handle<T>(call: impl FnOnce(&mut Handle) -> GlResult<T>) -> Option<T> {
    // SAFETY: `glslink_make_current` requires a context that is live, and that no other thread uses, for as long as it
    // is current. No entry point calls another, so this is the only reference.
    unsafe { CURRENT.get().as_mut() }?.guard(call)
}

pub(super) fn call<T>(call: impl FnOnce(&mut Context) -> GlResult<T>) -> Option<T> {
    with_handle(|handle| call(&mut handle.context))
}
