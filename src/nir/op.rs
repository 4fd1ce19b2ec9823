//! The instruction set. Each variant lists its operands in brackets.

use serde::{Deserialize, Serialize};

use super::{
    Access, Alu, Builtin, Constant, FuncId, ImageFormat, Interpolation, LocalId, Sampling, Scalar, Slot, Texture, Type,
    ValueType, VarId,
};

/// What an instruction does. Indices and offsets are single 32-bit integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Op {
    /// A constant. It stands in no body and is visible everywhere; [`Function::constant`](super::Function::constant)
    /// reads it.
    Const(u32),
    /// Any value. Like a constant, it stands in no body.
    Undef,
    /// A parameter. A deref parameter is used only through a [`Op::DerefCast`].
    Param(u32),
    /// `[operands]`
    Alu(Alu),
    /// `[vector]` Its lanes in this order; entries beyond the result's lanes are 0.
    Swizzle([u8; 4]),
    /// `[scalars]` A vector of them.
    Vector,
    /// `[edge, value, edge, value, ...]` The value of the edge that was taken.
    Phi,

    /// `[condition]` Starts the first arm.
    If,
    /// Ends the first arm and starts the second. Every `If` has one.
    Else,
    /// Ends the second arm.
    EndIf,
    /// Starts a loop's body.
    Loop,
    /// Ends the body and starts the part that runs between iterations, which no jump leaves. Every loop has one.
    Continuing,
    /// Goes back to the loop's start.
    EndLoop,
    /// Leaves the innermost loop.
    Break,
    /// Goes to the innermost loop's [`Op::Continuing`].
    Continue,
    /// Leaves the function.
    Return,
    /// `[arguments]` A scalar or vector `in` parameter is a value. Any other is a deref: of the uniform if it
    /// holds something opaque, else of a local. A result is stored through one more deref, which comes first.
    Call(FuncId),
    /// `[subroutine index, arguments]` Calls the function of that index, which has this subroutine type.
    CallSubroutine(Type),

    /// A global variable, and its type.
    DerefVar(VarId, Type),
    /// A local variable, and its type.
    DerefLocal(LocalId, Type),
    /// `[parent, index]` An element or a column, and its type. In SSBO and shared memory also a vector's lane.
    DerefArray(Type),
    /// `[parent]` Every element or column at once, and its type. Only copies use it.
    DerefWildcard(Type),
    /// `[parent]` A member, and its type.
    DerefField(u32, Type),
    /// `[deref parameter or phi]` The place that it holds, as this type.
    DerefCast(Type),
    /// `[deref]` A scalar, a vector or a subroutine's index.
    Load,
    /// `[deref, value]` Writes the lanes in the mask. The value has all the lanes of the deref's type.
    Store(u8),
    /// `[destination, source]` Copies between two derefs of one type.
    Copy,
    /// `[deref]` The length of an array whose type did not state it.
    ArrayLength,
    /// `[input deref, sample or offset]` A fragment input, interpolated elsewhere.
    Interpolate(InterpolateAt),
    /// `[deref, data]`, or `[deref, compare, data]`. Gives the old value.
    Atomic(AtomicOp),
    /// `[counter deref, data as for Atomic]`
    Counter(CounterOp),
    /// `[sources]`, in the order of their bits.
    Tex(Tex),
    /// `[image, coordinate, sample if multisampled, data]`. Size and sample queries take only the image.
    Image(ImageAccess),

    /// `[slot offset, vertex if per-vertex]` Consecutive components of an input.
    LoadInput(Io),
    /// `[slot offset, sample or offset]` The lowered [`Op::Interpolate`].
    InterpolateInput(InterpolateAt, Io),
    /// `[slot offset, vertex if per-vertex]` What a control shader wrote, or the framebuffer holds.
    LoadOutput(Io),
    /// `[value, slot offset, vertex if per-vertex]` Writes the lanes in the mask.
    StoreOutput(u8, Io),
    /// A system value. An array of one element counts as that element.
    SystemValue(Builtin),
    /// `[buffer, byte offset]` Consecutive components.
    LoadMemory(Memory),
    /// `[value, buffer, byte offset]` Writes the lanes in the mask.
    StoreMemory(u8, Memory),
    /// `[buffer, byte offset, data as for Atomic]`
    MemoryAtomic(AtomicOp, Memory),
    /// `[buffer]` The bound size in bytes.
    BufferSize(Memory),

    /// `[value]` Its rate of change across the screen.
    Derivative(Axis, Grain),
    /// Throws the fragment away. It is not a jump, but nothing after it has any effect.
    Discard,
    /// Emits a vertex to this stream, after which the outputs are undefined.
    EmitVertex(u8),
    /// Ends this stream's primitive.
    EndPrimitive(u8),
    /// Waits, or orders memory accesses.
    Barrier(Barrier),
    /// `[value if it takes one, invocation or bit if it takes one]` An operation across the invocations that run together.
    Subgroup(SubgroupOp),
    /// A 64-bit counter of time.
    Clock,
    /// `[index]` An element of a register, which may hold a deref.
    LoadRegister(Register),
    /// `[value, index]` Writes the lanes in the mask.
    StoreRegister(u8, Register),
    /// `[value]` Combines the values of some of the subgroup's active invocations, lane by lane.
    Reduce(Reduction, Invocations),
    /// Makes this a helper invocation: it runs on for the sake of derivatives, but writes nothing more.
    Demote,
    /// Whether this is a helper invocation by now.
    IsHelper,
    /// `[deref]` The 64-bit handle in a sampler or image uniform. A texture or image instruction takes a handle in
    /// place of a deref. Both need [`StageLayout::bindless`](super::StageLayout::bindless).
    Handle,
}

impl Op {
    /// The type of the place that a deref instruction names.
    #[inline]
    pub fn deref_type(self) -> Option<Type> {
        match self {
            Self::DerefVar(_, ty)
            | Self::DerefLocal(_, ty)
            | Self::DerefArray(ty)
            | Self::DerefWildcard(ty)
            | Self::DerefField(_, ty)
            | Self::DerefCast(ty) => Some(ty),
            _ => None,
        }
    }

    /// The position of the value that a store writes, and its write mask.
    #[inline]
    pub(crate) fn stored_operand(self) -> Option<(usize, u8)> {
        match self {
            Self::Store(mask) => Some((1, mask)),
            Self::StoreOutput(mask, _) | Self::StoreMemory(mask, _) | Self::StoreRegister(mask, _) => Some((0, mask)),
            _ => None,
        }
    }

    /// The same store with another write mask.
    pub(crate) fn with_write_mask(mut self, lanes: u8) -> Self {
        if let Self::Store(mask)
        | Self::StoreOutput(mask, _)
        | Self::StoreMemory(mask, _)
        | Self::StoreRegister(mask, _) = &mut self
        {
            *mask = lanes;
        }
        self
    }

    /// The result of arithmetic, a swizzle or a vector.
    pub(crate) fn evaluate(self, ty: ValueType, operands: &[Constant]) -> Option<Constant> {
        match self {
            Self::Alu(alu) => Some(alu.evaluate(ty, operands)),
            Self::Swizzle(lanes) => Some(Constant::from_fn(ty, |lane| operands[0].bits[usize::from(lanes[lane])])),
            Self::Vector => Some(Constant::from_fn(ty, |lane| operands[lane].bits[0])),
            _ => None,
        }
    }

    /// Whether it leaves its region, of which it must be the last instruction.
    #[inline]
    pub fn is_jump(self) -> bool {
        matches!(self, Self::Break | Self::Continue | Self::Return)
    }

    /// Whether it starts or ends a region.
    #[inline]
    pub fn is_marker(self) -> bool {
        matches!(self, Self::If | Self::Else | Self::EndIf | Self::Loop | Self::Continuing | Self::EndLoop)
    }

    /// Whether it only computes or moves lanes, and so takes no deref.
    #[inline]
    pub(crate) fn is_arithmetic(self) -> bool {
        matches!(self, Self::Alu(_) | Self::Swizzle(_) | Self::Vector)
    }

    /// Whether it matters even when nothing uses its result. Markers and jumps do not count.
    #[inline]
    pub fn has_effects(self) -> bool {
        match self {
            Self::Counter(op) => op != CounterOp::Read,
            Self::Image(image) => matches!(image.op, ImageOp::Store | ImageOp::Atomic(_)),
            Self::Call(_)
            | Self::CallSubroutine(_)
            | Self::Store(_)
            | Self::Copy
            | Self::Atomic(_)
            | Self::StoreOutput(..)
            | Self::StoreMemory(..)
            | Self::StoreRegister(..)
            | Self::MemoryAtomic(..)
            | Self::Discard
            | Self::Demote
            | Self::EmitVertex(_)
            | Self::EndPrimitive(_)
            | Self::Barrier(_) => true,
            _ => false,
        }
    }
}

/// Defines a fieldless enum of an instruction's payload, with a line of documentation a variant.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $text] $variant,)*
        }
    )*};
}
pub(super) use choices;

choices! {
    /// Where an input is interpolated.
    InterpolateAt {
        Centroid "At the centroid; there is no further operand.",
        Sample "At the sample of this number.",
        Offset "At this offset from the centre.",
    }
    /// What an atomic operation stores.
    AtomicOp {
        Add "The sum.",
        IMin "The smaller, signed.",
        UMin "The smaller, unsigned.",
        IMax "The larger, signed.",
        UMax "The larger, unsigned.",
        And "The bitwise and.",
        Or "The bitwise or.",
        Xor "The bitwise exclusive or.",
        Exchange "The data.",
        CompareExchange "The data, if the old value equals the comparand.",
    }
    /// A direction on the screen.
    Axis {
        X "Horizontal.",
        Y "Vertical.",
    }
    /// How local a derivative is.
    Grain {
        Any "The implementation's choice.",
        Coarse "One value a quad.",
        Fine "One value a pair of pixels.",
    }
    /// What a barrier orders.
    Barrier {
        Control "`barrier`: waits for the group, and orders shared memory and outputs.",
        Memory "`memoryBarrier`",
        Group "`groupMemoryBarrier`",
        AtomicCounter "`memoryBarrierAtomicCounter`",
        Buffer "`memoryBarrierBuffer`",
        Image "`memoryBarrierImage`",
        Shared "`memoryBarrierShared`",
        Subgroup "`subgroupBarrier`: waits for the subgroup, and orders all memory.",
        SubgroupMemory "`subgroupMemoryBarrier`",
        SubgroupBuffer "`subgroupMemoryBarrierBuffer`",
        SubgroupImage "`subgroupMemoryBarrierImage`",
        SubgroupShared "`subgroupMemoryBarrierShared`",
        BeginInterlock "Enters a fragment's critical section.",
        EndInterlock "Leaves it.",
    }
    /// An operation across invocations.
    SubgroupOp {
        Any "Whether the boolean is true in any.",
        All "Whether the boolean is true in all.",
        AllEqual "Whether the value is the same in all.",
        Ballot "A 64-bit mask of those in which the boolean is true.",
        Read "The value in the given invocation.",
        ReadFirst "The value in the first active invocation.",
        Elect "Whether this is the first active invocation. It has no operand.",
        BallotWords "A ballot: a mask of those in which the boolean is true, in four 32-bit words.",
        InverseBallot "This invocation's bit of a ballot.",
        BallotBit "The given bit of a ballot.",
        BallotCount "How many of the subgroup's bits are set in a ballot.",
        BallotInclusiveCount "The same, up to and with this invocation's.",
        BallotExclusiveCount "The same, below this invocation's.",
        BallotFirst "The lowest of the subgroup's bits that is set in a ballot.",
        BallotLast "The highest.",
        Shuffle "The value in the given invocation, which may differ between invocations.",
        ShuffleXor "The value in the invocation whose number differs from this one's in the given bits.",
        ShuffleUp "The value in the invocation that is this many before.",
        ShuffleDown "The value in the invocation that is this many after.",
        QuadRead "The value in the given invocation of the quad.",
        QuadSwapHorizontal "The value in the quad's other column.",
        QuadSwapVertical "The value in the quad's other row.",
        QuadSwapDiagonal "The value in the quad's opposite corner.",
    }
    /// How the values of several invocations are combined.
    Reduction {
        Add "The sum.",
        Mul "The product.",
        Min "The least float or signed integer.",
        UMin "The least unsigned integer.",
        Max "The greatest float or signed integer.",
        UMax "The greatest unsigned integer.",
        And "The and of integers or booleans.",
        Or "Their or.",
        Xor "Their exclusive or.",
    }
    /// What a texture instruction gives. A depth comparison gives one lane, except in a gather and in the
    /// old `shadow` functions, whose four lanes follow the depth texture mode.
    TexOp {
        Sample "A filtered texel. The sources say how the level is chosen.",
        Fetch "The texel at integer coordinates.",
        Gather "One component of four texels.",
        Size "The size of a level.",
        Levels "The number of levels.",
        Samples "The number of samples.",
        QueryLod "The level that sampling would read, and the one it would compute. The coordinate has no layer.",
    }
    /// A kind of memory that is addressed in bytes. Booleans are stored as 32-bit integers.
    Space {
        Uniform "The default uniform block.",
        Ubo "Uniform blocks.",
        Ssbo "Shader storage blocks.",
        Shared "The work group's memory.",
        Counter "Atomic counter buffers.",
        State "The values in [`Shader::state`](super::Shader::state), 16 bytes each.",
    }
}

/// The active invocations of a subgroup whose values a reduction combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Invocations {
    /// All of them.
    All,
    /// This one and those before it.
    Inclusive,
    /// Those before this one.
    Exclusive,
    /// Those of this one's cluster, which has this size, a power of two.
    Cluster(u32),
}

/// What is done to an atomic counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CounterOp {
    /// Gives its value.
    Read,
    /// Adds one and gives the old value.
    Increment,
    /// Subtracts one and gives the new value.
    Decrement,
    /// Changes it and gives the old value.
    Atomic(AtomicOp),
}

/// What is done to an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ImageOp {
    /// Reads a texel.
    Load,
    /// Writes a texel.
    Store,
    /// Changes a texel and gives its old value.
    Atomic(AtomicOp),
    /// Gives the size.
    Size,
    /// Gives the number of samples.
    Samples,
}

bitflags::bitflags! {
    /// The operands that a texture instruction has.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct TexSources: u16 {
        /// The sampler's deref; once lowered, what to add to [`Tex::base`]. Always present.
        const SAMPLER = 1;
        /// The coordinate, with the layer last.
        const COORDINATE = 1 << 1;
        /// What to divide the coordinate and comparator by.
        const PROJECTOR = 1 << 2;
        /// The depth to compare with.
        const COMPARATOR = 1 << 3;
        /// An offset in texels.
        const OFFSET = 1 << 4;
        /// What to add to the computed level.
        const BIAS = 1 << 5;
        /// The level: an integer for fetches and sizes.
        const LOD = 1 << 6;
        /// The sample of a multisampled texture.
        const SAMPLE = 1 << 7;
        /// The coordinate's horizontal derivative.
        const DDX = 1 << 8;
        /// The coordinate's vertical derivative.
        const DDY = 1 << 9;
    }
}

/// A texture instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tex {
    /// What it gives.
    pub op: TexOp,
    /// The sampler's type.
    pub texture: Texture,
    /// The operands that it has.
    pub sources: TexSources,
    /// The component that a gather reads.
    pub component: u8,
    /// Once lowered, the stage's index of the sampler, or of the first of its array.
    pub base: u16,
}

impl Tex {
    /// The position of a source among the operands.
    pub fn position(self, source: TexSources) -> Option<usize> {
        self.sources.contains(source).then(|| (self.sources.bits() & (source.bits() - 1)).count_ones() as usize)
    }
}

/// An image instruction. Its first operand is the image's deref; once lowered, what to add to `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImageAccess {
    /// What it does.
    pub op: ImageOp,
    /// The image's type.
    pub texture: Texture,
    /// Once lowered, the variable's format.
    pub format: Option<ImageFormat>,
    /// Once lowered, the variable's memory qualifiers.
    pub access: Access,
    /// Once lowered, the stage's index of the image, or of the first of its array.
    pub base: u16,
}

/// The place of a lowered input or output. One access stays within one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Io {
    /// The slot at offset 0.
    pub slot: Slot,
    /// How many slots the offset can reach: 1 where it is the constant 0.
    pub slots: u8,
    /// The 32-bit component of the first lane.
    pub component: u8,
    /// The declared type of a lane.
    pub scalar: Scalar,
    /// How a fragment input is interpolated. `None` is smooth, except that colours follow the shade model.
    pub interpolation: Option<Interpolation>,
    /// Where a fragment input is interpolated.
    pub sampling: Sampling,
    /// A geometry output's stream, or a fragment output's dual-source index.
    pub index: u8,
}

/// The buffers that a lowered memory access can reach. Its buffer operand is added to `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Memory {
    /// The kind of memory.
    pub space: Space,
    /// The memory qualifiers.
    pub access: Access,
    /// The stage's index of the first buffer.
    pub base: u16,
    /// How many buffers the operand can reach: 1 where it is the constant 0.
    pub count: u16,
}

/// An array of values of one type that is private to a function. It needs no declaration, and starts undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Register {
    /// Tells it from the function's other registers.
    pub id: u32,
    /// The number of elements.
    pub length: u32,
}
