//! From a uniform's name to its location, and from a location to its storage.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::linker::{Resource, split_subscript};
use crate::nir::Numeric;
use crate::nir::layout::scalar_size;

/// Locations below this have a [`Run`] ready. Only a `layout` qualifier or a long array reaches the others.
const DIRECT_LOCATIONS: u32 = 1024;

/// What a uniform holds, and where its first element is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Storage {
    Numbers(Numbers),
    Samplers { unit: usize },
    Images { unit: usize },
}

/// Numbers in the default block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Numbers {
    pub ty: Numeric,
    pub offset: u32,
    pub array_stride: u32,
    pub matrix_stride: u32,
}

/// A uniform that has a location.
#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    pub location: u32,
    pub elements: u32,
    pub is_array: bool,
    pub storage: Storage,
    /// Its index in the resource list.
    pub index: u32,
}

impl Located {
    fn new(uniform: &Resource, index: u32) -> Option<Self> {
        let &Resource { array_stride, matrix_stride, .. } = uniform;
        let storage = match uniform.ty.numeric() {
            Some(ty) => Storage::Numbers(Numbers { ty, offset: uniform.offset?, array_stride, matrix_stride }),
            None if uniform.ty.as_image().is_some() => Storage::Images { unit: uniform.unit? as usize },
            None => Storage::Samplers { unit: uniform.unit? as usize },
        };
        Some(Self {
            location: uniform.location?,
            elements: uniform.array_size,
            is_array: uniform.is_array(),
            storage,
            index,
        })
    }
}

/// The part of the default block from one location on that is laid out as the application's own values are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub ty: Numeric,
    pub offset: u32,
    pub bytes: u32,
}

impl Run {
    /// There is none for a sampler, nor for a matrix with gaps between its columns.
    fn new(uniform: &Located, element: u32) -> Option<Self> {
        let Storage::Numbers(Numbers { ty, offset, array_stride, matrix_stride }) = uniform.storage else {
            return None;
        };
        let column_size = u32::from(ty.rows) * scalar_size(ty);
        let size = u32::from(ty.columns) * column_size;
        let elements = if array_stride == size { uniform.elements - element } else { 1 };
        let run = Self { ty, offset: offset + element * array_stride, bytes: elements * size };
        (ty.columns == 1 || matrix_stride == column_size).then_some(run)
    }
}

#[derive(Debug)]
pub(super) struct UniformTable {
    /// Sorted by location.
    uniforms: Vec<Located>,
    /// For each low location.
    runs: Vec<Option<Run>>,
    /// Each uniform's position under its name, which for an array lacks the `[0]`.
    by_name: OnceLock<FxHashMap<Box<[u8]>, usize>>,
}

impl UniformTable {
    pub fn new(resources: &[Resource]) -> Self {
        let mut uniforms: Vec<_> =
            resources.iter().zip(0..).filter_map(|(it, index)| Located::new(it, index)).collect();
        uniforms.sort_unstable_by_key(|uniform| uniform.location);
        let end = uniforms.last().map_or(0, |last| last.location + last.elements).min(DIRECT_LOCATIONS);
        let mut table = Self { uniforms, runs: Vec::new(), by_name: OnceLock::new() };
        let run = |location| table.locate(location).and_then(|(uniform, element)| Run::new(uniform, element));
        table.runs = (0..end as i32).map(run).collect();
        table
    }

    #[inline]
    pub fn run(&self, location: i32) -> Option<Run> {
        *self.runs.get(location as usize)?
    }

    /// The uniform at a location, and the element.
    #[inline]
    pub fn locate(&self, location: i32) -> Option<(&Located, u32)> {
        let location = u32::try_from(location).ok()?;
        let uniform = self.uniforms[..self.uniforms.partition_point(|it| it.location <= location)].last()?;
        let element = location - uniform.location;
        (element < uniform.elements).then_some((uniform, element))
    }

    /// The location of a name such as `tint`, `bones` or `bones[3]`. As bytes, a name from C needs no check first.
    #[inline]
    pub fn location(&self, resources: &[Resource], name: &[u8]) -> Option<u32> {
        let by_name = self.by_name.get_or_init(|| {
            let names = self.uniforms.iter().map(|uniform| &resources[uniform.index as usize].name);
            names.map(|name| name.strip_suffix("[0]").unwrap_or(name).as_bytes().into()).zip(0..).collect()
        });
        if let Some(&position) = by_name.get(name) {
            return Some(self.uniforms[position].location);
        }
        let (array, element) = split_subscript(str::from_utf8(name).ok()?)?;
        let uniform = &self.uniforms[*by_name.get(array.as_bytes())?];
        (uniform.is_array && element < uniform.elements).then(|| uniform.location + element)
    }
}
