//! Reads and writes the parts of the binary form. Numbers, booleans and strings are encoded as `postcard` does it.

use std::sync::Arc;

use postcard::de_flavors::Slice;
use postcard::ser_flavors::{Flavor, StdVec};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// A version of the binary form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    /// A type is one packed number, and an inactive resource may have index 0.
    One = 1,
    /// A type is a tag and its parts. Instructions and locals have a precision.
    Two = 2,
}

impl Version {
    /// The one that this release writes.
    pub const LATEST: Self = Self::Two;

    pub fn numbered(number: u32) -> Option<Self> {
        [Self::One, Self::Two].into_iter().find(|&version| version as u32 == number)
    }
}

/// The bytes do not follow the schema.
pub(super) struct Damaged;

pub(super) type Decoded<T> = Result<T, Damaged>;

/// What has a binary form.
pub(super) trait Coded: Sized {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader<'_>) -> Decoded<Self>;
}

pub(super) struct Writer(postcard::Serializer<StdVec>);

impl Writer {
    pub fn new() -> Self {
        Self(postcard::Serializer { output: StdVec::new() })
    }

    #[inline]
    fn primitive(&mut self, item: &(impl Serialize + ?Sized)) {
        item.serialize(&mut self.0).expect("a vector takes any number of bytes");
    }

    /// Writes the number of an enum's variant.
    #[inline]
    pub fn tag(&mut self, tag: u32) {
        self.primitive(&tag);
    }

    /// Writes how many items follow.
    #[inline]
    pub fn length(&mut self, length: usize) {
        self.primitive(&length);
    }

    pub fn string(&mut self, text: &str) {
        self.primitive(text);
    }

    pub fn list<T: Coded>(&mut self, items: &[T]) {
        self.length(items.len());
        for item in items {
            item.write(self);
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.output.finalize().expect("a vector takes any number of bytes")
    }
}

pub(super) struct Reader<'a> {
    pub version: Version,
    input: postcard::Deserializer<'a, Slice<'a>>,
    input_size: usize,
}

impl<'a> Reader<'a> {
    pub fn new(version: Version, bytes: &'a [u8]) -> Self {
        Self { version, input: postcard::Deserializer::from_bytes(bytes), input_size: bytes.len() }
    }

    #[inline]
    fn primitive<T: Deserialize<'a>>(&mut self) -> Decoded<T> {
        T::deserialize(&mut self.input).map_err(|_| Damaged)
    }

    #[inline]
    pub fn read<T: Coded>(&mut self) -> Decoded<T> {
        T::read(self)
    }

    /// Reads the number of an enum's variant.
    #[inline]
    pub fn tag(&mut self) -> Decoded<u32> {
        self.primitive()
    }

    /// Reads how many items follow. Each takes at least a byte, so it is safe to make room for that many.
    #[inline]
    pub fn length(&mut self) -> Decoded<usize> {
        let length = self.primitive()?;
        if length <= self.input_size { Ok(length) } else { Err(Damaged) }
    }

    /// Checks that nothing is left.
    pub fn finish(self) -> Decoded<()> {
        match self.input.finalize() {
            Ok([]) => Ok(()),
            _ => Err(Damaged),
        }
    }
}

macro_rules! coded_primitives {
    ($($ty:ty),*) => {$(
        impl Coded for $ty {
            #[inline]
            fn write(&self, writer: &mut Writer) {
                writer.primitive(self);
            }

            #[inline]
            fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
                reader.primitive()
            }
        }
    )*};
}

coded_primitives!(bool, u8, u16, u32, u64);

impl Coded for SmolStr {
    fn write(&self, writer: &mut Writer) {
        writer.string(self);
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        reader.primitive::<&str>().map(Self::new)
    }
}

impl<T: Coded> Coded for Option<T> {
    #[inline]
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        if let Some(item) = self {
            item.write(writer);
        }
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let is_some: bool = reader.read()?;
        Ok(if is_some { Some(reader.read()?) } else { None })
    }
}

/// The items, without their number.
impl<T: Coded + Copy + Default, const N: usize> Coded for [T; N] {
    fn write(&self, writer: &mut Writer) {
        for item in self {
            item.write(writer);
        }
    }

    #[inline]
    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = reader.read()?;
        }
        Ok(items)
    }
}

impl<T: Coded> Coded for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        // An item may be a hundred times larger in memory than stored, so a false length must not reserve it all.
        const MAX_RESERVED: usize = 1024;
        let length = reader.length()?;
        let mut items = Self::with_capacity(length.min(MAX_RESERVED));
        for _ in 0..length {
            items.push(reader.read()?);
        }
        Ok(items)
    }
}

impl<T: Coded> Coded for Arc<[T]> {
    fn write(&self, writer: &mut Writer) {
        writer.list(self);
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        reader.read::<Vec<T>>().map(Self::from)
    }
}
