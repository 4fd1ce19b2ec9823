//! Each thread's current context, and the guard that keeps errors and panics on this side of the interface.
#![expect(unsafe_code, reason = "C owns the context, and lends it to a thread through a raw pointer")]

use std::cell::Cell;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use indexmap::IndexSet;

use super::exports::BackEnds;
use crate::st::GlError::InvalidOperation;
use crate::st::{Context, FixedState, GlError, GlResult};

/// A context, with what only C needs of it.
pub struct Handle {
    pub(super) context: Context,
    /// The first error since `glGetError` was last called.
    pub(super) error: Option<GlError>,
    /// Why a draw or a fetch last failed.
    pub(super) message: CString,
    /// Every string that `glGetString` has returned, which must live as long as the context.
    pub(super) strings: IndexSet<CString>,
    pub(super) fixed_state: FixedState,
    pub(super) back_ends: BackEnds,
}

thread_local! {
    pub(super) static CURRENT: Cell<*mut Handle> = const { Cell::new(std::ptr::null_mut()) };
}

impl Handle {
    pub(super) fn new(mut context: Context) -> Self {
        // The first value that `KHR_parallel_shader_compile` specifies.
        context.set_compiler_threads(u32::MAX);
        Self {
            context,
            error: None,
            message: CString::default(),
            strings: IndexSet::new(),
            fixed_state: FixedState::default(),
            back_ends: BackEnds::default(),
        }
    }

    /// Runs a call and records its error. A panic is reported as running out of memory, the one error that OpenGL
    /// allows any call.
    #[inline]
    pub(super) fn guard<T>(&mut self, call: impl FnOnce(&mut Self) -> GlResult<T>) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| call(self))).unwrap_or(Err(GlError::OutOfMemory));
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

/// A text for C, which ends at any terminator in it.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// Keeps the reason for a failure in a handle's `message`, and returns the error to set.
#[cold]
pub(super) fn refuse(message: &mut CString, reason: &str) -> GlError {
    *message = c_string(reason);
    InvalidOperation
}

/// Runs a call on this thread's context. Without one it does nothing, as in OpenGL.
#[inline]
pub(super) fn with_handle<T>(call: impl FnOnce(&mut Handle) -> GlResult<T>) -> Option<T> {
    // SAFETY: `glslink_make_current` requires a context that is live, and that no other thread uses, for as long as it
    // is current. No entry point calls another, so this is the only reference.
    unsafe { CURRENT.get().as_mut() }?.guard(call)
}

/// Runs one of OpenGL's entry points. Only these take in what other contexts have changed, so that all which a driver
/// fetches for one draw belongs together.
#[inline]
pub(super) fn call<T>(call: impl FnOnce(&mut Context) -> GlResult<T>) -> Option<T> {
    with_handle(|handle| {
        handle.context.synchronize();
        call(&mut handle.context)
    })
}
