//! OpenGL's names for the interfaces and properties of resources, and the value that it gives each property.

use super::Resource;
use crate::Stage;
use crate::nir::Type;

/// A kind of resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interface {
    /// Uniforms, of the default block and of uniform blocks.
    Uniform,
    /// Uniform blocks; each element of an array is one.
    UniformBlock,
    /// The first stage's inputs.
    ProgramInput,
    /// The last stage's outputs.
    ProgramOutput,
    /// The members of storage blocks.
    BufferVariable,
    /// Storage blocks; each element of an array is one.
    ShaderStorageBlock,
    /// The buffers that hold atomic counters.
    AtomicCounterBuffer,
    /// The outputs that transform feedback captures.
    TransformFeedbackVarying,
    /// The buffers that they go to.
    TransformFeedbackBuffer,
    /// A stage's subroutines.
    Subroutine(Stage),
    /// A stage's subroutine uniforms.
    SubroutineUniform(Stage),
}

const PROGRAM_WIDE: [(Interface, &str, u32); 9] = [
    (Interface::Uniform, "uniform", 0x92E1),
    (Interface::UniformBlock, "uniform_block", 0x92E2),
    (Interface::ProgramInput, "program_input", 0x92E3),
    (Interface::ProgramOutput, "program_output", 0x92E4),
    (Interface::BufferVariable, "buffer_variable", 0x92E5),
    (Interface::ShaderStorageBlock, "shader_storage_block", 0x92E6),
    (Interface::AtomicCounterBuffer, "atomic_counter_buffer", 0x92C0),
    (Interface::TransformFeedbackVarying, "transform_feedback_varying", 0x92F4),
    (Interface::TransformFeedbackBuffer, "transform_feedback_buffer", 0x8C8E),
];

impl Interface {
    pub(super) const COUNT: usize = PROGRAM_WIDE.len() + 2 * Stage::ALL.len();

    /// Every interface.
    pub fn all() -> impl Iterator<Item = Interface> {
        let of_stages = Stage::ALL.iter().flat_map(|&stage| [Self::Subroutine(stage), Self::SubroutineUniform(stage)]);
        PROGRAM_WIDE.iter().map(|row| row.0).chain(of_stages)
    }

    pub(super) fn position(self) -> usize {
        match self {
            Self::Subroutine(stage) => PROGRAM_WIDE.len() + 2 * stage as usize,
            Self::SubroutineUniform(stage) => PROGRAM_WIDE.len() + 2 * stage as usize + 1,
            _ => PROGRAM_WIDE.iter().take_while(|row| row.0 != self).count(),
        }
    }

    /// OpenGL's name in lower case without `GL_`, such as `vertex_subroutine`.
    pub fn name(self) -> String {
        match self {
            Self::Subroutine(stage) => format!("{}_subroutine", stage.name()),
            Self::SubroutineUniform(stage) => format!("{}_subroutine_uniform", stage.name()),
            _ => PROGRAM_WIDE[self.position()].1.into(),
        }
    }

    /// The value of OpenGL's enumerant.
    pub fn gl_enum(self) -> u32 {
        match self {
            Self::Subroutine(stage) => 0x92E8 + stage as u32,
            Self::SubroutineUniform(stage) => 0x92EE + stage as u32,
            _ => PROGRAM_WIDE[self.position()].2,
        }
    }

    /// Whether its resources have names.
    pub fn has_names(self) -> bool {
        !matches!(self, Self::AtomicCounterBuffer | Self::TransformFeedbackBuffer)
    }

    /// Whether OpenGL says which stages refer to its resources.
    pub fn has_references(self) -> bool {
        self.position() <= Self::AtomicCounterBuffer.position()
    }

    /// The properties that its resources have.
    pub fn properties(self) -> &'static [Property] {
        use Property::*;
        match self {
            Self::Uniform => &[
                Type,
                ArraySize,
                Location,
                BlockIndex,
                Offset,
                ArrayStride,
                MatrixStride,
                IsRowMajor,
                AtomicCounterBufferIndex,
            ],
            Self::BufferVariable => &[
                Type,
                ArraySize,
                BlockIndex,
                Offset,
                ArrayStride,
                MatrixStride,
                IsRowMajor,
                TopLevelArraySize,
                TopLevelArrayStride,
            ],
            Self::UniformBlock | Self::ShaderStorageBlock | Self::AtomicCounterBuffer => {
                &[BufferBinding, BufferDataSize, NumActiveVariables]
            }
            Self::ProgramInput => &[Type, ArraySize, Location, LocationComponent, IsPerPatch],
            Self::ProgramOutput => &[Type, ArraySize, Location, LocationComponent, LocationIndex, IsPerPatch],
            Self::TransformFeedbackVarying => &[Type, ArraySize, Offset, TransformFeedbackBufferIndex],
            Self::TransformFeedbackBuffer => &[BufferBinding, TransformFeedbackBufferStride, NumActiveVariables],
            Self::Subroutine(_) => &[],
            Self::SubroutineUniform(_) => &[ArraySize, Location, NumCompatibleSubroutines],
        }
    }
}

macro_rules! properties {
    ($($variant:ident $name:literal $gl_enum:literal;)*) => {
        /// A property of a resource that is one integer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Property {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Property {
            /// Every property.
            pub const ALL: &[Property] = &[$(Self::$variant),*];

            /// OpenGL's name in lower case without `GL_`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The value of OpenGL's enumerant.
            pub fn gl_enum(self) -> u32 {
                match self { $(Self::$variant => $gl_enum,)* }
            }
        }
    };
}

properties! {
    Type "type" 0x92FA;
    ArraySize "array_size" 0x92FB;
    Offset "offset" 0x92FC;
    BlockIndex "block_index" 0x92FD;
    ArrayStride "array_stride" 0x92FE;
    MatrixStride "matrix_stride" 0x92FF;
    IsRowMajor "is_row_major" 0x9300;
    AtomicCounterBufferIndex "atomic_counter_buffer_index" 0x9301;
    BufferBinding "buffer_binding" 0x9302;
    BufferDataSize "buffer_data_size" 0x9303;
    NumActiveVariables "num_active_variables" 0x9304;
    TopLevelArraySize "top_level_array_size" 0x930C;
    TopLevelArrayStride "top_level_array_stride" 0x930D;
    Location "location" 0x930E;
    LocationIndex "location_index" 0x930F;
    IsPerPatch "is_per_patch" 0x92E7;
    LocationComponent "location_component" 0x934A;
    TransformFeedbackBufferIndex "transform_feedback_buffer_index" 0x934B;
    TransformFeedbackBufferStride "transform_feedback_buffer_stride" 0x934C;
    NumCompatibleSubroutines "num_compatible_subroutines" 0x8E4A;
}

impl Resource {
    /// The value that OpenGL gives a property, which is -1 where the resource has no such thing.
    pub fn property(&self, property: Property) -> i32 {
        let is_counter = self.ty == Type::ATOMIC_UINT;
        // The default block's layout is ours alone, so OpenGL does not tell it.
        let in_buffer = |value: u32| self.buffer.map(|_| value);
        let value = match property {
            Property::Type => Some(self.gl_type()),
            Property::ArraySize => Some(self.array_size),
            Property::Offset => self.buffer.and(self.offset),
            Property::BlockIndex => self.buffer.filter(|_| !is_counter),
            Property::AtomicCounterBufferIndex => self.buffer.filter(|_| is_counter),
            Property::TransformFeedbackBufferIndex => self.buffer,
            Property::ArrayStride => in_buffer(self.array_stride),
            Property::MatrixStride => in_buffer(self.matrix_stride),
            Property::IsRowMajor => Some(self.row_major.into()),
            Property::BufferBinding => Some(self.binding),
            Property::BufferDataSize | Property::TransformFeedbackBufferStride => Some(self.data_size),
            Property::NumActiveVariables | Property::NumCompatibleSubroutines => Some(self.members.len() as u32),
            Property::TopLevelArraySize => Some(self.top_level_array_size),
            Property::TopLevelArrayStride => Some(self.top_level_array_stride),
            Property::Location => self.location,
            Property::LocationIndex => self.index,
            Property::IsPerPatch => Some(self.patch.into()),
            Property::LocationComponent => Some(self.component),
        };
        value.map_or(-1, |value| i32::try_from(value).unwrap_or(i32::MAX))
    }
}
