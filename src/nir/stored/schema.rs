//! What each part of the IR is in a stored file: its number in the binary form, and its spelling in the text form.
//!
//! Files depend on every number, spelling, default and order of fields here, so none may change or be used again.

use std::sync::Arc;

use smol_str::SmolStr;

use super::codec::{Coded, Damaged, Decoded, Reader, Version, Writer};
use super::cursor::Parsed;
use super::notation::{Fields, Record, Spelled, Term};
use super::tables::{
    coded_enum, coded_struct, exact_payload, flags_from_term, flags_to_term, stored_enum, stored_flags, stored_struct,
};
use crate::Stage;
use crate::nir::*;

// Instructions.

stored_enum!(Op "an opcode" {
    0 "const" Const(index: u32),
    1 "undef" Undef,
    2 "param" Param(position: u32),
    5 "vector" Vector,
    6 "phi" Phi,
    7 "if" If,
    8 "else" Else,
    9 "end_if" EndIf,
    10 "loop" Loop,
    11 "continuing" Continuing,
    12 "end_loop" EndLoop,
    13 "break" Break,
    14 "continue" Continue,
    15 "return" Return,
    24 "load" Load,
    25 "store" Store(mask: u8),
    26 "copy" Copy,
    27 "array_length" ArrayLength,
    28 "interpolate" Interpolate(at: InterpolateAt),
    29 "atomic" Atomic(op: AtomicOp),
    30 "counter" Counter(op: CounterOp),
    31 "tex" Tex(tex: Tex),
    32 "image" Image(image: ImageAccess),
    33 "load_input" LoadInput(io: Io),
    34 "interpolate_input" InterpolateInput(at: InterpolateAt, io: Io),
    35 "load_output" LoadOutput(io: Io),
    36 "store_output" StoreOutput(mask: u8, io: Io),
    37 "system_value" SystemValue(builtin: Builtin),
    38 "load_memory" LoadMemory(memory: Memory),
    39 "store_memory" StoreMemory(mask: u8, memory: Memory),
    40 "memory_atomic" MemoryAtomic(op: AtomicOp, memory: Memory),
    41 "buffer_size" BufferSize(memory: Memory),
    42 "derivative" Derivative(axis: Axis, grain: Grain),
    43 "discard" Discard,
    44 "emit_vertex" EmitVertex(stream: u8),
    45 "end_primitive" EndPrimitive(stream: u8),
    46 "barrier" Barrier(barrier: Barrier),
    47 "subgroup" Subgroup(op: SubgroupOp),
    48 "clock" Clock,
    49 "load_register" LoadRegister(register: Register),
    50 "store_register" StoreRegister(mask: u8, register: Register),
    51 "reduce" Reduce(reduction: Reduction, invocations: Invocations),
    52 "demote" Demote,
    53 "is_helper" IsHelper,
    54 "handle" Handle,
} without_notation {
    3 "alu" Alu(alu: Alu),
    4 "swizzle" Swizzle(lanes: [u8; 4]),
    16 "call" Call(callee: FuncId),
    17 "call_subroutine" CallSubroutine(ty: Type),
    18 "deref_var" DerefVar(variable: VarId, ty: Type),
    19 "deref_local" DerefLocal(local: LocalId, ty: Type),
    20 "deref_array" DerefArray(ty: Type),
    21 "deref_wildcard" DerefWildcard(ty: Type),
    22 "deref_field" DerefField(field: u32, ty: Type),
    23 "deref_cast" DerefCast(ty: Type),
});

// The text form calls arithmetic by `Alu::name`.
coded_enum!(Alu {
    0 FAdd, 1 FSub, 2 FMul, 3 FDiv, 4 FMod, 5 FFma, 6 FLerp, 7 FNeg, 8 FAbs, 9 FSign, 10 FMin, 11 FMax, 12 FSat,
    13 FFloor, 14 FCeil, 15 FTrunc, 16 FRoundEven, 17 FFract, 18 FSqrt, 19 FRsq, 20 FPow, 21 FExp, 22 FExp2, 23 FLog,
    24 FLog2, 25 FSin, 26 FCos, 27 FTan, 28 FAsin, 29 FAcos, 30 FAtan, 31 FAtan2, 32 FSinh, 33 FCosh, 34 FTanh,
    35 FAsinh, 36 FAcosh, 37 FAtanh, 38 FLdexp, 39 FSignificand, 40 FExponent, 41 FDot, 42 FLt, 43 FGe, 44 FEq,
    45 FNe, 46 FIsNan, 47 FIsInf, 48 ILt, 49 IGe, 50 ULt, 51 UGe, 52 IEq, 53 INe, 54 IAdd, 55 ISub, 56 IMul, 57 IDiv,
    58 UDiv, 59 IRem, 60 URem, 61 INeg, 62 IAbs, 63 ISign, 64 IMin, 65 IMax, 66 UMin, 67 UMax, 68 IMulHigh,
    69 UMulHigh, 70 Shl, 71 IShr, 72 UShr, 73 BitReverse, 74 BitCount, 75 FindLsb, 76 UFindMsb, 77 IFindMsb,
    78 UExtract, 79 IExtract, 80 Insert, 81 And, 82 Or, 83 Xor, 84 Not, 85 All, 86 Any, 87 Select, 88 FToF, 89 FToI,
    90 FToU, 91 IToF, 92 UToF, 93 IToI, 94 UToU, 95 Bitcast, 96 PackHalf, 97 UnpackHalf, 98 Pack64, 99 Unpack64,
});

stored_enum!(Kind "a kind of value" {
    0 "void" Void, 1 "bool" Bool, 2 "i32" Int32, 3 "i64" Int64, 4 "f32" Float32, 5 "f64" Float64,
    6 "deref" Deref(mode: Mode),
});

coded_struct!(ValueType { kind: Kind, lanes: u8 });
coded_struct!(Constant { ty: ValueType, bits: [u64; 4] });

macro_rules! coded_ids {
    ($($name:ident),*) => {$(
        impl Coded for $name {
            fn write(&self, writer: &mut Writer) {
                self.0.write(writer);
            }

            fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
                reader.read::<u32>().map(Self)
            }
        }
    )*};
}

coded_ids!(FuncId, LocalId, VarId);

// The payloads of opcodes.

stored_enum!(InterpolateAt "a place to interpolate at" {
    0 "Centroid" Centroid, 1 "Sample" Sample, 2 "Offset" Offset,
});

stored_enum!(AtomicOp "an atomic operation" {
    0 "Add" Add, 1 "IMin" IMin, 2 "UMin" UMin, 3 "IMax" IMax, 4 "UMax" UMax, 5 "And" And, 6 "Or" Or, 7 "Xor" Xor,
    8 "Exchange" Exchange, 9 "CompareExchange" CompareExchange,
});

stored_enum!(Axis "an axis" { 0 "X" X, 1 "Y" Y, });

stored_enum!(Grain "a derivative's grain" { 0 "Any" Any, 1 "Coarse" Coarse, 2 "Fine" Fine, });

stored_enum!(Barrier "a barrier" {
    0 "Control" Control, 1 "Memory" Memory, 2 "Group" Group, 3 "AtomicCounter" AtomicCounter, 4 "Buffer" Buffer,
    5 "Image" Image, 6 "Shared" Shared, 7 "Subgroup" Subgroup, 8 "SubgroupMemory" SubgroupMemory,
    9 "SubgroupBuffer" SubgroupBuffer, 10 "SubgroupImage" SubgroupImage, 11 "SubgroupShared" SubgroupShared,
    12 "BeginInterlock" BeginInterlock, 13 "EndInterlock" EndInterlock,
});

stored_enum!(SubgroupOp "a subgroup operation" {
    0 "Any" Any, 1 "All" All, 2 "AllEqual" AllEqual, 3 "Ballot" Ballot, 4 "Read" Read, 5 "ReadFirst" ReadFirst,
    6 "Elect" Elect, 7 "BallotWords" BallotWords, 8 "InverseBallot" InverseBallot, 9 "BallotBit" BallotBit,
    10 "BallotCount" BallotCount, 11 "BallotInclusiveCount" BallotInclusiveCount,
    12 "BallotExclusiveCount" BallotExclusiveCount, 13 "BallotFirst" BallotFirst, 14 "BallotLast" BallotLast,
    15 "Shuffle" Shuffle, 16 "ShuffleXor" ShuffleXor, 17 "ShuffleUp" ShuffleUp, 18 "ShuffleDown" ShuffleDown,
    19 "QuadRead" QuadRead, 20 "QuadSwapHorizontal" QuadSwapHorizontal, 21 "QuadSwapVertical" QuadSwapVertical,
    22 "QuadSwapDiagonal" QuadSwapDiagonal,
});

stored_enum!(Reduction "a reduction" {
    0 "Add" Add, 1 "Mul" Mul, 2 "Min" Min, 3 "UMin" UMin, 4 "Max" Max, 5 "UMax" UMax, 6 "And" And, 7 "Or" Or,
    8 "Xor" Xor,
});

stored_enum!(Invocations "a set of invocations" {
    0 "All" All, 1 "Inclusive" Inclusive, 2 "Exclusive" Exclusive,
    3 "Cluster" Cluster(size: u32),
});

stored_enum!(TexOp "a texture operation" {
    0 "Sample" Sample, 1 "Fetch" Fetch, 2 "Gather" Gather, 3 "Size" Size, 4 "Levels" Levels, 5 "Samples" Samples,
    6 "QueryLod" QueryLod,
});

stored_enum!(Space "a kind of memory" {
    0 "Uniform" Uniform, 1 "Ubo" Ubo, 2 "Ssbo" Ssbo, 3 "Shared" Shared, 4 "Counter" Counter, 5 "State" State,
});

stored_enum!(CounterOp "a counter operation" {
    0 "Read" Read, 1 "Increment" Increment, 2 "Decrement" Decrement,
    3 "Atomic" Atomic(op: AtomicOp),
});

stored_enum!(ImageOp "an image operation" {
    0 "Load" Load, 1 "Store" Store,
    2 "Atomic" Atomic(op: AtomicOp),
    3 "Size" Size, 4 "Samples" Samples,
});

stored_flags!(TexSources: u16 {
    0 SAMPLER, 1 COORDINATE, 2 PROJECTOR, 3 COMPARATOR, 4 OFFSET, 5 BIAS, 6 LOD, 7 SAMPLE, 8 DDX, 9 DDY,
});

stored_struct!(Tex { op: TexOp, texture: Texture, sources: TexSources, component: u8 = 0, base: u16 = 0 });

stored_struct!(ImageAccess {
    op: ImageOp,
    texture: Texture,
    format: Option<ImageFormat> = None,
    access: Access = Access::empty(),
    base: u16 = 0,
});

stored_struct!(Io {
    slot: Slot,
    slots: u8 = 1,
    component: u8 = 0,
    scalar: Scalar = Scalar::Float,
    interpolation: Option<Interpolation> = None,
    sampling: Sampling = Sampling::Center,
    index: u8 = 0,
});

stored_struct!(Memory { space: Space, access: Access = Access::empty(), base: u16 = 0, count: u16 = 1 });

stored_struct!(Register { id: u32, length: u32 = 1 });

// The parts of types.

stored_enum!(Scalar "a scalar type" {
    0 "Bool" Bool, 1 "Int" Int, 2 "Uint" Uint, 3 "Float" Float, 4 "Double" Double, 5 "Int64" Int64, 6 "Uint64" Uint64,
});

stored_enum!(Dim "a texture's shape" {
    0 "D1" D1, 1 "D2" D2, 2 "D3" D3, 3 "Cube" Cube, 4 "Rect" Rect, 5 "Buffer" Buffer, 6 "Multisample" Multisample,
    7 "External" External, 8 "ExternalYuv" ExternalYuv,
});

stored_struct!(Texture { dim: Dim, arrayed: bool = false, shadow: bool = false, texel: Scalar = Scalar::Float });

coded_struct!(Field { name: SmolStr, ty: Type, qualifiers: Qualifiers });
coded_struct!(Struct { name: SmolStr, fields: Vec<Field>, redeclaration: u32, });

// Variables.

coded_struct!(Variable {
    name: SmolStr,
    ty: Type,
    mode: Mode,
    qualifiers: Qualifiers,
    builtin: Option<Builtin>,
    per_vertex: bool,
    initializer: Option<Arc<[u64]>>,
    placement: Placement,
});

/// A removed variable leaves a gap, so that the others keep their ids.
impl Coded for Variables {
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        reader.read::<Vec<Option<Variable>>>().map(Self)
    }
}

stored_enum!(Mode "a mode" {
    0 "local" Local, 1 "global" Global, 2 "constant" Constant, 3 "input" Input, 4 "output" Output,
    5 "system_value" SystemValue, 6 "uniform" Uniform, 7 "ubo" Ubo, 8 "ssbo" Ssbo, 9 "shared" Shared,
});

stored_enum!(Slot "a slot" {
    0 "Builtin" Builtin(builtin: Builtin, part: u8),
    1 "Generic" Generic(location: u16),
    2 "Patch" Patch(location: u16),
});

stored_struct!(Placement {
    slot: Option<Slot> = None,
    component: u8 = 0,
    compact: bool = false,
    always_active: bool = false,
    offset: u32 = 0,
    sampler: u32 = 0,
    image: u32 = 0,
    buffer: u32 = 0,
});

stored_struct!(Qualifiers {
    precision: Option<Precision> = None,
    interpolation: Option<Interpolation> = None,
    sampling: Sampling = Sampling::Center,
    patch: bool = false,
    invariant: bool = false,
    precise: bool = false,
    fetch: bool = false,
    access: Access = Access::empty(),
    packing: Option<Packing> = None,
    row_major: bool = false,
    format: Option<ImageFormat> = None,
    location: Option<u32> = None,
    component: Option<u32> = None,
    index: Option<u32> = None,
    binding: Option<u32> = None,
    offset: Option<u32> = None,
    align: Option<u32> = None,
    stream: u32 = 0,
    xfb_buffer: Option<u32> = None,
    xfb_offset: Option<u32> = None,
} since_version_2 {
    noncoherent: bool = false,
    yuv: bool = false,
    bindless: bool = false,
});

stored_enum!(Precision "a precision" { 0 "Low" Low, 1 "Medium" Medium, 2 "High" High, });

stored_enum!(Interpolation "an interpolation" { 0 "Smooth" Smooth, 1 "Flat" Flat, 2 "NoPerspective" NoPerspective, });

stored_enum!(Sampling "a place to sample at" { 0 "Center" Center, 1 "Centroid" Centroid, 2 "Sample" Sample, });

stored_enum!(Packing "a block's layout" {
    0 "Shared" Shared, 1 "Packed" Packed, 2 "Std140" Std140, 3 "Std430" Std430,
});

stored_flags!(Access: u8 { 0 COHERENT, 1 VOLATILE, 2 RESTRICT, 3 READONLY, 4 WRITEONLY, });

stored_enum!(ImageFormat "an image format" {
    0 "Rgba32f" Rgba32f, 1 "Rgba16f" Rgba16f, 2 "Rg32f" Rg32f, 3 "Rg16f" Rg16f, 4 "R11fG11fB10f" R11fG11fB10f,
    5 "R32f" R32f, 6 "R16f" R16f, 7 "Rgba16" Rgba16, 8 "Rgb10A2" Rgb10A2, 9 "Rgba8" Rgba8, 10 "Rg16" Rg16,
    11 "Rg8" Rg8, 12 "R16" R16, 13 "R8" R8, 14 "Rgba16Snorm" Rgba16Snorm, 15 "Rgba8Snorm" Rgba8Snorm,
    16 "Rg16Snorm" Rg16Snorm, 17 "Rg8Snorm" Rg8Snorm, 18 "R16Snorm" R16Snorm, 19 "R8Snorm" R8Snorm,
    20 "Rgba32i" Rgba32i, 21 "Rgba16i" Rgba16i, 22 "Rgba8i" Rgba8i, 23 "Rg32i" Rg32i, 24 "Rg16i" Rg16i,
    25 "Rg8i" Rg8i, 26 "R32i" R32i, 27 "R16i" R16i, 28 "R8i" R8i, 29 "Rgba32ui" Rgba32ui, 30 "Rgba16ui" Rgba16ui,
    31 "Rgb10A2ui" Rgb10A2ui, 32 "Rgba8ui" Rgba8ui, 33 "Rg32ui" Rg32ui, 34 "Rg16ui" Rg16ui, 35 "Rg8ui" Rg8ui,
    36 "R32ui" R32ui, 37 "R16ui" R16ui, 38 "R8ui" R8ui,
});

stored_enum!(Builtin "a built-in" {
    0 "Vertex" Vertex, 1 "Normal" Normal, 2 "Color" Color, 3 "SecondaryColor" SecondaryColor, 4 "FogCoord" FogCoord,
    5 "MultiTexCoord0" MultiTexCoord0, 6 "MultiTexCoord1" MultiTexCoord1, 7 "MultiTexCoord2" MultiTexCoord2,
    8 "MultiTexCoord3" MultiTexCoord3, 9 "MultiTexCoord4" MultiTexCoord4, 10 "MultiTexCoord5" MultiTexCoord5,
    11 "MultiTexCoord6" MultiTexCoord6, 12 "MultiTexCoord7" MultiTexCoord7, 13 "Position" Position,
    14 "PointSize" PointSize, 15 "ClipDistance" ClipDistance, 16 "CullDistance" CullDistance,
    17 "ClipVertex" ClipVertex, 18 "FrontColor" FrontColor, 19 "FrontSecondaryColor" FrontSecondaryColor,
    20 "BackColor" BackColor, 21 "BackSecondaryColor" BackSecondaryColor, 22 "TexCoord" TexCoord,
    23 "FogFragCoord" FogFragCoord, 24 "Layer" Layer, 25 "ViewportIndex" ViewportIndex,
    26 "TessLevelOuter" TessLevelOuter, 27 "TessLevelInner" TessLevelInner, 28 "BoundingBox" BoundingBox,
    29 "PrimitiveID" PrimitiveID, 30 "FragColor" FragColor, 31 "FragData" FragData,
    32 "SecondaryFragColor" SecondaryFragColor, 33 "SecondaryFragData" SecondaryFragData, 34 "FragDepth" FragDepth,
    35 "FragStencilRef" FragStencilRef, 36 "SampleMask" SampleMask, 37 "VertexID" VertexID,
    38 "InstanceID" InstanceID, 39 "BaseVertex" BaseVertex, 40 "BaseInstance" BaseInstance, 41 "DrawID" DrawID,
    42 "InvocationID" InvocationID, 43 "PatchVerticesIn" PatchVerticesIn, 44 "TessCoord" TessCoord,
    45 "FragCoord" FragCoord, 46 "FrontFacing" FrontFacing, 47 "PointCoord" PointCoord, 48 "SampleID" SampleID,
    49 "SamplePosition" SamplePosition, 50 "SampleMaskIn" SampleMaskIn, 51 "HelperInvocation" HelperInvocation,
    52 "NumWorkGroups" NumWorkGroups, 53 "WorkGroupID" WorkGroupID, 54 "LocalInvocationID" LocalInvocationID,
    55 "GlobalInvocationID" GlobalInvocationID, 56 "LocalInvocationIndex" LocalInvocationIndex,
    57 "SubGroupSize" SubGroupSize, 58 "SubGroupInvocation" SubGroupInvocation, 59 "SubGroupEqMask" SubGroupEqMask,
    60 "SubGroupGeMask" SubGroupGeMask, 61 "SubGroupGtMask" SubGroupGtMask, 62 "SubGroupLeMask" SubGroupLeMask,
    63 "SubGroupLtMask" SubGroupLtMask, 64 "ViewID" ViewID, 65 "LocalGroupSize" LocalGroupSize,
    66 "NumSubgroups" NumSubgroups, 67 "SubgroupID" SubgroupID, 68 "LastFragColor" LastFragColor,
    69 "LastFragDepth" LastFragDepth, 70 "LastFragStencil" LastFragStencil, 71 "SubgroupEqMask" SubgroupEqMask,
    72 "SubgroupGeMask" SubgroupGeMask, 73 "SubgroupGtMask" SubgroupGtMask, 74 "SubgroupLeMask" SubgroupLeMask,
    75 "SubgroupLtMask" SubgroupLtMask,
});

// The rest of a shader.

// The text form calls a stage by `Stage::name`.
coded_enum!(Stage { 0 Vertex, 1 TessControl, 2 TessEvaluation, 3 Geometry, 4 Fragment, 5 Compute, });

stored_struct!(StageLayout {
    input: Option<Primitive> = None,
    output: Option<Primitive> = None,
    vertices: Option<u32> = None,
    invocations: Option<u32> = None,
    spacing: Option<Spacing> = None,
    winding: Option<Winding> = None,
    point_mode: bool = false,
    local_size: Option<[u32; 3]> = None,
    early_fragment_tests: bool = false,
    post_depth_coverage: bool = false,
    origin_upper_left: bool = false,
    pixel_center_integer: bool = false,
    depth: Option<DepthLayout> = None,
    xfb_strides: [Option<u32>; 4] = [None; 4],
} since_version_2 {
    views: Option<u32> = None,
    variable_local_size: bool = false,
    interlock: Option<Interlock> = None,
    bindless: bool = false,
});

stored_enum!(Primitive "a primitive" {
    0 "Points" Points, 1 "Lines" Lines, 2 "LinesAdjacency" LinesAdjacency, 3 "Triangles" Triangles,
    4 "TrianglesAdjacency" TrianglesAdjacency, 5 "LineStrip" LineStrip, 6 "TriangleStrip" TriangleStrip,
    7 "Quads" Quads, 8 "Isolines" Isolines,
});

stored_enum!(Spacing "a spacing" {
    0 "Equal" Equal, 1 "FractionalEven" FractionalEven, 2 "FractionalOdd" FractionalOdd,
});

stored_enum!(Winding "a winding" { 0 "Cw" Cw, 1 "Ccw" Ccw, });

stored_enum!(DepthLayout "a depth layout" {
    0 "Any" Any, 1 "Greater" Greater, 2 "Less" Less, 3 "Unchanged" Unchanged,
});

stored_enum!(Interlock "an interlock" {
    0 "PixelOrdered" PixelOrdered, 1 "PixelUnordered" PixelUnordered, 2 "SampleOrdered" SampleOrdered,
    3 "SampleUnordered" SampleUnordered,
});

stored_flags!(Properties: u16 {
    0 INLINED, 1 SPLIT_COPIES, 2 NO_COPIES, 3 EXACTNESS_PROPAGATED, 4 IO_PLACED, 5 UNIFORMS_PLACED, 14 WPOS_CENTERED,
    15 WPOS_TRANSFORMED,
});

stored_flags!(Modes: u16 {
    0 LOCAL, 1 GLOBAL, 2 CONSTANT, 3 INPUT, 4 OUTPUT, 5 SYSTEM_VALUE, 6 UNIFORM, 7 UBO, 8 SSBO, 9 SHARED,
});

/// The kinds of access in a lowering record, in their stored order.
pub(super) const ACCESS_KINDS: [(AccessKinds, &str); 6] = [
    (AccessKinds::LOAD_STORE, "load_store"),
    (AccessKinds::TEXTURE, "texture"),
    (AccessKinds::INTERPOLATION, "interpolation"),
    (AccessKinds::ATOMIC_COUNTER, "atomic_counter"),
    (AccessKinds::MEMORY_ATOMIC, "memory_atomic"),
    (AccessKinds::IMAGE, "image"),
];

const _: () = assert!(AccessKinds::all().bits().count_ones() as usize == ACCESS_KINDS.len());

impl Coded for Lowered {
    fn write(&self, writer: &mut Writer) {
        for (kind, _) in ACCESS_KINDS {
            self.modes_of(kind).write(writer);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let mut lowered = Self::NOTHING;
        for (kind, _) in ACCESS_KINDS {
            lowered = lowered.and(kind, reader.read()?);
        }
        Ok(lowered)
    }
}

stored_struct!(Info {
    inputs: Vec<SlotUse> = Vec::new(),
    outputs: Vec<SlotUse> = Vec::new(),
    outputs_read: Vec<SlotUse> = Vec::new(),
    system_values: Vec<Builtin> = Vec::new(),
    uses: Uses = Uses::empty(),
    streams: u8 = 0,
    input_distances: Distances = Distances { clip: 0, cull: 0 },
    output_distances: Distances = Distances { clip: 0, cull: 0 },
});

stored_struct!(SlotUse {
    slot: Slot,
    index: u8 = 0,
    scalars: [Option<Scalar>; 4],
    per_vertex: bool = false,
    indirect: bool = false,
    interpolation: Option<Interpolation> = None,
    sampling: Sampling = Sampling::Center,
});

stored_flags!(Uses: u16 {
    0 DISCARD, 1 DERIVATIVES, 2 SAMPLE_SHADING, 3 WRITES_MEMORY, 4 TEXTURES, 5 IMAGES, 6 CONTROL_BARRIER,
    7 END_PRIMITIVE, 8 FLOAT64, 9 INT64,
});

stored_struct!(Distances { clip: u8 = 0, cull: u8 = 0 });

stored_struct!(Xfb { outputs: Vec<XfbOutput> = Vec::new(), strides: [u32; 4] = [0; 4], });

stored_struct!(XfbOutput { slot: Slot, component: u8 = 0, count: u8 = 1, buffer: u8, offset: u32, stream: u8 = 0 });

stored_struct!(StateValue { state: State, element: u8, column: u8 });

stored_enum!(State "a kind of state" {
    0 "ModelView" ModelView, 1 "ModelViewInverse" ModelViewInverse, 2 "ModelViewTranspose" ModelViewTranspose,
    3 "ModelViewInverseTranspose" ModelViewInverseTranspose, 4 "Projection" Projection,
    5 "ProjectionInverse" ProjectionInverse, 6 "ProjectionTranspose" ProjectionTranspose,
    7 "ProjectionInverseTranspose" ProjectionInverseTranspose, 8 "ModelViewProjection" ModelViewProjection,
    9 "ModelViewProjectionInverse" ModelViewProjectionInverse,
    10 "ModelViewProjectionTranspose" ModelViewProjectionTranspose,
    11 "ModelViewProjectionInverseTranspose" ModelViewProjectionInverseTranspose, 12 "TextureMatrix" TextureMatrix,
    13 "TextureMatrixInverse" TextureMatrixInverse, 14 "TextureMatrixTranspose" TextureMatrixTranspose,
    15 "TextureMatrixInverseTranspose" TextureMatrixInverseTranspose, 16 "NormalMatrix" NormalMatrix,
    17 "NormalScale" NormalScale, 18 "DepthRange" DepthRange, 19 "NumSamples" NumSamples, 20 "ClipPlane" ClipPlane,
    21 "PointSize" PointSize, 22 "PointAttenuation" PointAttenuation, 23 "FrontEmission" FrontEmission,
    24 "FrontAmbient" FrontAmbient, 25 "FrontDiffuse" FrontDiffuse, 26 "FrontSpecular" FrontSpecular,
    27 "FrontShininess" FrontShininess, 28 "BackEmission" BackEmission, 29 "BackAmbient" BackAmbient,
    30 "BackDiffuse" BackDiffuse, 31 "BackSpecular" BackSpecular, 32 "BackShininess" BackShininess,
    33 "LightAmbient" LightAmbient, 34 "LightDiffuse" LightDiffuse, 35 "LightSpecular" LightSpecular,
    36 "LightPosition" LightPosition, 37 "LightHalfVector" LightHalfVector, 38 "LightSpot" LightSpot,
    39 "LightSpotCutoff" LightSpotCutoff, 40 "LightAttenuation" LightAttenuation,
    41 "LightModelAmbient" LightModelAmbient, 42 "FrontSceneColor" FrontSceneColor,
    43 "BackSceneColor" BackSceneColor, 44 "FrontAmbientProduct" FrontAmbientProduct,
    45 "FrontDiffuseProduct" FrontDiffuseProduct, 46 "FrontSpecularProduct" FrontSpecularProduct,
    47 "BackAmbientProduct" BackAmbientProduct, 48 "BackDiffuseProduct" BackDiffuseProduct,
    49 "BackSpecularProduct" BackSpecularProduct, 50 "TextureEnvColor" TextureEnvColor, 51 "EyePlaneS" EyePlaneS,
    52 "EyePlaneT" EyePlaneT, 53 "EyePlaneR" EyePlaneR, 54 "EyePlaneQ" EyePlaneQ, 55 "ObjectPlaneS" ObjectPlaneS,
    56 "ObjectPlaneT" ObjectPlaneT, 57 "ObjectPlaneR" ObjectPlaneR, 58 "ObjectPlaneQ" ObjectPlaneQ,
    59 "FogColor" FogColor, 60 "Fog" Fog, 61 "AlphaReference" AlphaReference, 62 "WindowTransform" WindowTransform,
    63 "PixelScale" PixelScale, 64 "PixelBias" PixelBias, 65 "RasterTexCoord" RasterTexCoord,
    66 "DefaultOuterLevels" DefaultOuterLevels, 67 "DefaultInnerLevels" DefaultInnerLevels,
    68 "BaseInstance" BaseInstance,
});
