//! The pointers that entry points take.
//!
//! Safe code cannot make one of these: each is an argument from C, and OpenGL's contract for that argument is its
//! invariant. So an entry point needs no `unsafe`, but must pass the length that the contract gives. Null never
//! crashes: as an input it is `GL_INVALID_VALUE`, and as an output it is skipped.
#![expect(unsafe_code, reason = "C passes arrays and strings as raw pointers")]

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use crate::st::GlError::InvalidValue;
use crate::st::GlResult;

/// A count or a buffer's size, which must not be negative.
#[inline]
pub(super) fn size(count: i32) -> GlResult<usize> {
    count.try_into().map_err(|_| InvalidValue)
}

/// An array to read.
#[repr(transparent)]
pub(super) struct In<T>(*const T);

impl<T> In<T> {
    /// # Safety
    /// `pointer` is null, or leads to as many values as will be read.
    pub unsafe fn new(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub fn slice(&self, length: usize) -> GlResult<&[T]> {
        match length {
            0 => Ok(&[]),
            _ if self.is_null() || !self.0.is_aligned() => Err(InvalidValue),
            // SAFETY: the caller of the entry point passed an array of this length.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0, length) }),
        }
    }
}

/// A string to read.
#[repr(transparent)]
pub(super) struct Text(*const c_char);

impl Text {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// The bytes up to the terminator, or exactly `length` of them.
    pub fn bytes(&self, length: Option<usize>) -> GlResult<&[u8]> {
        match length {
            _ if self.0.is_null() => Err(InvalidValue),
            // SAFETY: the caller of the entry point passed a string of this length.
            Some(length) => Ok(unsafe { std::slice::from_raw_parts(self.0.cast(), length) }),
            // SAFETY: the caller of the entry point passed a terminated string.
            None => Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes()),
        }
    }

    /// A string with a length, which is negative if it has a terminator. Applications often count that as well.
    pub fn counted(&self, length: i32) -> GlResult<&[u8]> {
        let bytes = self.bytes(size(length).ok())?;
        Ok(memchr::memchr(0, bytes).map_or(bytes, |end| &bytes[..end]))
    }

    #[inline]
    pub fn read(&self) -> GlResult<Cow<'_, str>> {
        let bytes = self.bytes(None)?;
        // The strict check is much the faster.
        Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
    }
}

/// Some strings, each with its length as for [`Text::counted`]. Without lengths, all have terminators.
pub(super) fn strings<'a>(texts: &'a [Text], lengths: Option<&In<i32>>) -> GlResult<Vec<&'a [u8]>> {
    match lengths.filter(|lengths| !lengths.is_null()) {
        Some(lengths) => texts.iter().zip(lengths.slice(texts.len())?).map(|(text, &it)| text.counted(it)).collect(),
        None => texts.iter().map(|text| text.bytes(None)).collect(),
    }
}

/// A value or an array to write.
#[repr(transparent)]
pub(super) struct Out<T>(*mut T);

impl<T> Out<T> {
    /// # Safety
    /// `pointer` is null, or has room for all that will be written.
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn write(&self, value: T) {
        self.write_all([value]);
    }

    /// Writes consecutive elements, and returns how many.
    pub fn write_all(&self, values: impl IntoIterator<Item = T>) -> usize {
        let values = values.into_iter().enumerate().take_while(|_| !self.0.is_null());
        // SAFETY: the caller of the entry point passed room for as many values as the call gives.
        values.map(|(index, value)| unsafe { self.0.add(index).write_unaligned(value) }).count()
    }
}

/// Writes as much of a string as fits `capacity` with its terminator, and the length without it.
pub(super) fn write_text(text: impl AsRef<[u8]>, capacity: i32, length: &Out<i32>, buffer: &Out<u8>) -> GlResult {
    let room = size(capacity)?;
    let written = buffer.write_all(text.as_ref().iter().copied().take(room.saturating_sub(1)).chain([0]).take(room));
    length.write(written.saturating_sub(1) as i32);
    Ok(())
}

/// The size of buffer that a string needs; 0 for the empty one.
pub(super) fn text_size(text: &str) -> i32 {
    if text.is_empty() { 0 } else { text.len() as i32 + 1 }
}
