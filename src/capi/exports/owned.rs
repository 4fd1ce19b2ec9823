//! Keeps the strings and arrays that the structures for C point to.

use std::any::Any;
use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::capi::current::c_string;
use crate::linker::Resource;
use crate::nir::{Builtin, Scalar, Type};

/// What it keeps stays in place until it is dropped, wherever it moves itself.
#[derive(Default)]
pub(super) struct Owner(Vec<Box<dyn Any>>);

impl Owner {
    pub fn text(&mut self, text: &str) -> *const c_char {
        self.keep(c_string(text).into_bytes_with_nul()).cast()
    }

    pub fn builtin_name(&mut self, builtin: Builtin) -> *const c_char {
        self.text(&format!("gl_{}", builtin.name()))
    }

    /// An array of what `convert` makes of each item.
    pub fn list<T, U: 'static>(&mut self, items: &[T], mut convert: impl FnMut(&mut Self, &T) -> U) -> *const U {
        let converted = items.iter().map(|item| convert(self, item)).collect();
        self.keep(converted)
    }

    fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let pointer = items.as_ptr();
        self.0.push(Box::new(items));
        pointer
    }
}

/// A number that nothing else has had, and never 0. An address could not serve, as freed memory is used again.
pub(super) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The enumerant, such as `GL_FLOAT`.
pub(super) fn scalar_type(scalar: Scalar) -> u32 {
    Resource::new("", Type::vector(scalar, 1)).gl_type()
}
