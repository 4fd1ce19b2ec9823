//! The program resource list: what `glGetProgramResourceiv` and its relatives answer from.

mod gl_type;
mod property;

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub use property::{Interface, Property};

use crate::Stage;
use crate::nir::layout::scalar_size;
use crate::nir::{Type, Types};

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stages(u8);

impl Stages {
    /// Whether `stage` is in the set.
    pub fn contains(self, stage: Stage) -> bool {
        self.0 >> stage as u8 & 1 != 0
    }

    /// Whether the set has no stage.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The stages, in pipeline order.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |&stage| self.contains(stage))
    }
}

impl From<Stage> for Stages {
    fn from(stage: Stage) -> Self {
        Self(1 << stage as u8)
    }
}

impl std::ops::BitOrAssign for Stages {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// An active variable, block, buffer or subroutine. Only the fields that suit its interface have a meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resource {
    /// The name. That of an array ends in `[0]`; a counter or feedback buffer has none.
    pub name: SmolStr,
    /// A variable's type without its array dimension, which is never an aggregate. Otherwise `void`.
    pub ty: Type,
    /// The number of elements: 1 if it is not an array, and 0 if its buffer's size decides.
    pub array_size: u32,
    /// The first element's location, or a subroutine's index.
    pub location: Option<u32>,
    /// How many locations one element takes.
    pub location_stride: u32,
    /// The first component of an input or output.
    pub component: u32,
    /// A fragment output's dual-source index.
    pub index: Option<u32>,
    /// Whether an input or output is per patch.
    pub patch: bool,
    /// The index of a variable's block, counter buffer or feedback buffer.
    pub buffer: Option<u32>,
    /// The byte offset in that buffer, or else in [`UniformValues::block`](super::UniformValues::block).
    pub offset: Option<u32>,
    /// The bytes between elements; 0 if it is not an array.
    pub array_stride: u32,
    /// The bytes between a matrix's columns or rows; 0 if it is not a matrix.
    pub matrix_stride: u32,
    /// Whether a matrix is stored by rows.
    pub row_major: bool,
    /// The size of the block member that holds a buffer variable, as for `array_size`.
    pub top_level_array_size: u32,
    /// The stride of that member.
    pub top_level_array_stride: u32,
    /// The index of a sampler's or image's first element in [`UniformValues::units`](super::UniformValues::units).
    pub unit: Option<u32>,
    /// The binding point that a block or buffer has after linking.
    pub binding: u32,
    /// The bytes that a block or counter buffer needs, or a feedback buffer's stride.
    pub data_size: u32,
    /// The indices of a block's or buffer's variables, or of the subroutines that suit a subroutine uniform.
    pub members: Vec<u32>,
    /// The stages that refer to it. To use one member of a block with an instance name is to refer to them all.
    pub referenced_by: Stages,
    /// The stages whose code really reads or writes a block's member; `None` for any other resource.
    pub used_by: Option<Stages>,
}

impl Resource {
    pub(crate) fn new(name: impl Into<SmolStr>, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            array_size: 1,
            location: None,
            location_stride: 1,
            component: 0,
            index: None,
            patch: false,
            buffer: None,
            offset: None,
            array_stride: 0,
            matrix_stride: 0,
            row_major: false,
            top_level_array_size: 1,
            top_level_array_stride: 0,
            unit: None,
            binding: 0,
            data_size: 0,
            members: Vec::new(),
            referenced_by: Stages::default(),
            used_by: None,
        }
    }

    /// Whether a variable is an array, even of one element.
    pub fn is_array(&self) -> bool {
        self.name.ends_with(']')
    }

    /// The byte offset of each scalar of one element, column by column. There are none without an offset.
    pub(crate) fn scalar_offsets(&self, element: u32) -> impl Iterator<Item = usize> + use<> {
        let &Self { array_stride, matrix_stride, row_major, .. } = self;
        self.offset.zip(self.ty.numeric()).into_iter().flat_map(move |(offset, numeric)| {
            let start = offset as usize + element as usize * array_stride as usize;
            let scalar_stride = scalar_size(numeric) as usize;
            let column_stride = if row_major { scalar_stride } else { matrix_stride as usize };
            let row_stride = if row_major { matrix_stride as usize } else { scalar_stride };
            (0..usize::from(numeric.columns)).flat_map(move |column| {
                (0..usize::from(numeric.rows)).map(move |row| start + column * column_stride + row * row_stride)
            })
        })
    }

    /// OpenGL's enumerant of the type, such as `GL_FLOAT_VEC4`; 0 for `void`.
    pub fn gl_type(&self) -> u32 {
        gl_type::enumerant(self.ty)
    }

    /// The type as GLSL writes it.
    pub fn type_name(&self) -> String {
        Types::default().display(self.ty).to_string()
    }
}

/// The active resources of each interface. A resource's index is its position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources([Vec<Resource>; Interface::COUNT]);

impl Resources {
    /// The interfaces that have a resource, each with its resources.
    pub fn iter(&self) -> impl Iterator<Item = (Interface, &[Resource])> {
        Interface::all().map(|interface| (interface, &self[interface][..])).filter(|(_, list)| !list.is_empty())
    }

    /// The index of the resource of this name. An array's name may lack its `[0]`.
    pub fn index_of(&self, interface: Interface, name: &str) -> Option<usize> {
        let list = &self[interface];
        let named = list.iter().position(|resource| resource.name == name);
        named.or_else(|| list.iter().position(|resource| resource.name.strip_suffix("[0]") == Some(name)))
    }

    /// The index and element of the variable that a name such as `bones[3]` stands for.
    pub fn find(&self, interface: Interface, name: &str) -> Option<(usize, u32)> {
        if let Some(index) = self.index_of(interface, name) {
            return Some((index, 0));
        }
        let (array, element) = split_subscript(name)?;
        let index = self[interface].iter().position(|resource| resource.name.strip_suffix("[0]") == Some(array))?;
        (element < self[interface][index].array_size).then_some((index, element))
    }

    /// One more than the largest location in an interface.
    pub fn locations(&self, interface: Interface) -> u32 {
        let end = |resource: &Resource| Some(resource.location? + resource.array_size * resource.location_stride);
        self[interface].iter().filter_map(end).max().unwrap_or(0)
    }

    /// The location of the variable or element of this name.
    pub fn location(&self, interface: Interface, name: &str) -> Option<u32> {
        let (index, element) = self.find(interface, name)?;
        let resource = &self[interface][index];
        Some(resource.location? + element * resource.location_stride)
    }
}

/// Splits `a[3]` into `a` and 3. OpenGL allows no sign, space or leading zero in the index.
pub(crate) fn split_subscript(name: &str) -> Option<(&str, u32)> {
    let (array, digits) = name.strip_suffix(']')?.rsplit_once('[')?;
    let plain = digits.bytes().all(|byte| byte.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
    if plain { Some((array, digits.parse().ok()?)) } else { None }
}

impl Index<Interface> for Resources {
    type Output = Vec<Resource>;

    fn index(&self, interface: Interface) -> &Vec<Resource> {
        &self.0[interface.position()]
    }
}

impl IndexMut<Interface> for Resources {
    fn index_mut(&mut self, interface: Interface) -> &mut Vec<Resource> {
        &mut self.0[interface.position()]
    }
}
