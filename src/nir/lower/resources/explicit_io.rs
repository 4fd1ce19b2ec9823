//! Turns derefs of byte-addressed memory into a buffer index and an offset.
//!
//! # The idea
//!
//! One forward walk gives each deref an [`Address`], computed from its parent's: a member adds its offset, and an
//! element adds its index times the stride. An index into an array of blocks picks the buffer instead. The derefs go,
//! and each access becomes an intrinsic at its deref's address. For `b.v[i]` in the `std140` block
//! `{ float f; vec4 v[4]; } b`:
//!
//! ```text
//! %0 = deref_var @B
//! %1 = deref_field(1) %0                 %2: i32 = imul %i, 16
//! %2 = deref_array %1, %i         =>     %3: i32 = iadd 16, %2
//! %3: f32x4 = load %2                    %4: f32x4 = load_memory(space=Ubo) 0, %3
//! ```
//!
//! A column of a row-major matrix is not contiguous, so it is accessed lane by lane. A boolean is stored as an integer.
//! A phi of derefs becomes a phi of offsets, and also one of buffers unless its sources are all in one.
//!
//! # Why it is sound
//!
//! Offsets and strides come from [`layout`](crate::nir::layout), from which the linker also reports them to the
//! application. The arithmetic for a deref stands where the deref stood, so it is visible wherever that was. An index
//! that picks a buffer is clamped, so it cannot reach another resource. An offset is not: that is the driver's to
//! bound.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{clamp_index, offset_by};
use crate::nir::layout::{Rules, align_up, scalar_size};
use crate::nir::{
    Access, AccessKinds, Alu, Contents, Contract, Function, Kind, Lowered, Memory, Mode, Modes, Op, Operands, Packing,
    PassError, PassResult, PhiSources, Properties, Rewrite, Shader, Space, Type, Types, Value, ValueType, Variable,
    Variables,
};

const BUFFERS: Modes = Modes::UBO.union(Modes::SSBO);

/// Lowers accesses to uniform and storage blocks.
pub fn lower_buffers(shader: &mut Shader) -> PassResult {
    lower("gl_nir_lower_buffers", shader, BUFFERS)
}

/// Lowers loads from the default uniform block. Built-in state must be lowered first.
pub fn lower_uniforms(shader: &mut Shader) -> PassResult {
    lower("lower_uniforms", shader, Modes::UNIFORM)
}

/// Lowers accesses in those of `modes` that are uniform blocks, storage blocks or shared memory, which it lays out.
pub fn lower_explicit_io(shader: &mut Shader, modes: Modes) -> PassResult {
    lower("lower_explicit_io", shader, modes & (BUFFERS | Modes::SHARED))
}

fn lower(name: &'static str, shader: &mut Shader, modes: Modes) -> PassResult {
    let mut needs = Properties::INLINED | Properties::NO_COPIES;
    needs.set(Properties::UNIFORMS_PLACED, modes.intersects(!Modes::SHARED));
    let writable = modes & (Modes::SSBO | Modes::SHARED);
    let lowers = Lowered::of(AccessKinds::LOAD_STORE, modes).and(AccessKinds::MEMORY_ATOMIC, writable);
    Contract::new(name).needs(needs).lowers(lowers).run(shader, |shader| {
        if !shader.variables.iter().any(|(_, variable)| modes.has(variable.mode)) {
            return Ok(false);
        }
        if has_deref_in_register(shader.main(), modes) {
            let needs = "the derefs that `from_ssa` has put in registers".into();
            return Err(PassError::OutOfOrder { pass: name, needs, record: shader.lowered });
        }
        if modes.has(Mode::Shared) {
            place_shared(&mut shader.variables, &shader.types);
        }
        let opaque = AccessKinds::TEXTURE | AccessKinds::IMAGE | AccessKinds::ATOMIC_COUNTER;
        let mut lowering = Lowering {
            types: &shader.types,
            variables: &shader.variables,
            modes,
            opaque_lowered: shader.lowered.contains(Lowered::of(opaque, Modes::UNIFORM)),
            addresses: FxHashMap::with_capacity_and_hasher(
                (shader.functions[0].body.len() / 4).min(400),
                FxBuildHasher,
            ),
            offsets: FxHashMap::default(),
            phis: Vec::new(),
        };
        let main = &mut shader.functions[0];
        let changed = main.rewrite(|function, value| lowering.visit(function, value));
        lowering.finish_phis(main);
        Ok(changed)
    })
}

/// A register does not say which variable or layout its deref has.
fn has_deref_in_register(function: &Function, modes: Modes) -> bool {
    // No deref of the default block feeds a phi, so the commonest call needs no walk.
    modes != Modes::UNIFORM
        && function.body().iter().any(|&value| {
            matches!(function.op(value), Op::LoadRegister(_))
                && function.deref_mode(value).is_some_and(|mode| modes.has(mode))
        })
}

fn place_shared(variables: &mut Variables, types: &Types) {
    let mut end = 0;
    for (_, variable) in variables.iter_mut().filter(|(_, variable)| variable.mode == Mode::Shared) {
        let extent = types.extent(variable.ty, Rules::STD430);
        variable.placement.offset = align_up(end, extent.alignment);
        end = variable.placement.offset.saturating_add(extent.size);
    }
}

/// Where a deref points.
#[derive(Clone, Copy)]
struct Address {
    memory: Memory,
    /// What to add to the memory's base.
    buffer: Value,
    offset: Value,
    rules: Rules,
    /// The bytes between the lanes of a row-major matrix's column.
    lane_stride: Option<u32>,
    /// Whether it is an array of blocks, whose index picks a buffer.
    of_blocks: bool,
}

struct Lowering<'a> {
    types: &'a Types,
    variables: &'a Variables,
    modes: Modes,
    /// Whether no instruction needs the derefs of structures that hold samplers any more.
    opaque_lowered: bool,
    addresses: FxHashMap<Value, Address>,
    /// A structure's member offsets, or an array's stride. Finding them walks the whole type.
    offsets: FxHashMap<(Type, Rules), Vec<u32>>,
    /// Deref phis, whose sources may not have been visited yet.
    phis: Vec<PendingPhi>,
}

/// A phi of derefs, and whether the buffer of its address is a phi as well as the offset.
struct PendingPhi {
    deref: Value,
    chooses_buffer: bool,
}

impl Lowering<'_> {
    #[inline]
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        match function.op(value) {
            Op::Alu(_) | Op::Swizzle(_) | Op::Vector => Rewrite::Keep,
            op => self.visit_other(function, value, op),
        }
    }

    #[inline(never)]
    fn visit_other(&mut self, function: &mut Function, value: Value, op: Op) -> Rewrite {
        if function.deref_mode(value).is_some_and(|mode| self.modes.has(mode)) {
            let address = self.address(function, value);
            self.addresses.insert(value, address);
            let opaque = op.deref_type().is_some_and(|ty| self.types.contains(ty, Contents::OPAQUE));
            return if opaque && !self.opaque_lowered { Rewrite::Keep } else { Rewrite::Remove };
        }
        if !matches!(op, Op::Load | Op::Store(_) | Op::Atomic(_) | Op::ArrayLength) {
            return Rewrite::Keep;
        }
        let Some(&address) = self.addresses.get(&function.operand(value, 0)) else { return Rewrite::Keep };
        match op {
            Op::Load => Rewrite::Replace(load(function, address, function.ty(value))),
            Op::Store(mask) => {
                store(function, address, function.operand(value, 1), mask);
                Rewrite::Remove
            }
            Op::Atomic(atomic) => {
                let mut operands = Operands::from_slice(&[address.buffer, address.offset]);
                operands.extend_from_slice(&function.operands(value)[1..]);
                Rewrite::Replace(function.emit(Op::MemoryAtomic(atomic, address.memory), function.ty(value), &operands))
            }
            _ => Rewrite::Replace(self.length(function, address, function.deref_type(function.operand(value, 0)))),
        }
    }

    fn address(&mut self, function: &mut Function, deref: Value) -> Address {
        match function.op(deref) {
            Op::DerefVar(id, _) => self.root(function, &self.variables[id]),
            Op::Phi => self.start_phi(function, deref),
            op => {
                let parent = function.operands(deref).first().copied();
                let Some((parent, &address)) = parent.and_then(|parent| Some((parent, self.addresses.get(&parent)?)))
                else {
                    return self.undefined_address(function, deref);
                };
                match op {
                    Op::DerefField(index, _) => self.member(function, address, function.deref_type(parent), index),
                    Op::DerefArray(_) => self.element(function, address, deref),
                    _ => address,
                }
            }
        }
    }

    /// The address of a deref that is undefined, for which any of its mode will do.
    fn undefined_address(&self, function: &mut Function, deref: Value) -> Address {
        let mode = function.deref_mode(deref).expect("a deref");
        let space = match mode {
            Mode::Ubo => Space::Ubo,
            Mode::Ssbo => Space::Ssbo,
            Mode::Shared => Space::Shared,
            _ => Space::Uniform,
        };
        let memory = Memory { space, access: Access::empty(), base: 0, count: 1 };
        let zero = function.uint(0);
        Address { memory, buffer: zero, offset: zero, rules: Rules::STD140, lane_stride: None, of_blocks: false }
    }

    fn root(&self, function: &mut Function, variable: &Variable) -> Address {
        let Variable { placement, qualifiers, .. } = variable;
        let block = Rules { packing: qualifiers.packing.unwrap_or(Packing::Std140), row_major: false };
        let (space, rules, base, offset) = match variable.mode {
            Mode::Ubo => (Space::Ubo, block, placement.buffer, 0),
            Mode::Ssbo => (Space::Ssbo, block, placement.buffer, 0),
            Mode::Shared => (Space::Shared, Rules::STD430, 0, placement.offset),
            _ => (Space::Uniform, Rules::STD140, 0, placement.offset),
        };
        let of_blocks = BUFFERS.has(variable.mode) && self.types.as_array(variable.ty).is_some();
        let count = if of_blocks { self.types.elements(variable.ty) } else { 1 };
        let memory = Memory { space, access: qualifiers.access, base: base as u16, count: count as u16 };
        Address { memory, buffer: function.uint(0), offset: function.uint(offset), rules, lane_stride: None, of_blocks }
    }

    fn member(&mut self, function: &mut Function, parent: Address, ty: Type, index: u32) -> Address {
        let offset = function.uint(self.offsets(ty, parent.rules)[index as usize]);
        let field = &self.types.as_struct(ty).expect("a structure").fields[index as usize];
        Address {
            memory: Memory { access: parent.memory.access | field.qualifiers.access, ..parent.memory },
            offset: offset_by(function, parent.offset, offset, 1),
            rules: parent.rules.inside(field),
            ..parent
        }
    }

    fn element(&mut self, function: &mut Function, parent: Address, deref: Value) -> Address {
        let ty = function.deref_type(function.operand(deref, 0));
        let index = function.operand(deref, 1);
        if parent.of_blocks {
            let element = function.deref_type(deref);
            let index = clamp_index(function, index, self.types.elements(ty) / self.types.elements(element));
            let buffer = offset_by(function, parent.buffer, index, self.types.elements(element));
            return Address { buffer, of_blocks: self.types.as_array(element).is_some(), ..parent };
        }
        let (stride, lane_stride) = match ty.numeric() {
            None => (self.offsets(ty, parent.rules)[0], None),
            Some(vector) if vector.columns == 1 => (parent.lane_stride.unwrap_or(scalar_size(vector)), None),
            Some(matrix) if parent.rules.row_major => (scalar_size(matrix), Some(parent.rules.matrix_stride(matrix))),
            Some(matrix) => (parent.rules.matrix_stride(matrix), None),
        };
        Address { offset: offset_by(function, parent.offset, index, stride), lane_stride, ..parent }
    }

    fn offsets(&mut self, ty: Type, rules: Rules) -> &[u32] {
        let types = self.types;
        self.offsets.entry((ty, rules)).or_insert_with(|| match types.as_struct(ty) {
            Some(structure) => types.member_extents(structure, rules).map(|(offset, _)| offset).collect(),
            None => types.as_array(ty).iter().map(|&(element, _)| types.array_stride(element, rules)).collect(),
        })
    }

    fn length(&mut self, function: &mut Function, address: Address, array: Type) -> Value {
        if let Some((_, Some(length))) = self.types.as_array(array) {
            return function.uint(length);
        }
        let size = function.emit(Op::BufferSize(address.memory), ValueType::INT, &[address.buffer]);
        // A buffer may be too small to hold the array's start.
        let end = function.alu(Alu::UMax, &[size, address.offset]);
        let bytes = function.alu(Alu::ISub, &[end, address.offset]);
        let stride = function.uint(self.offsets(array, address.rules)[0]);
        function.alu(Alu::UDiv, &[bytes, stride])
    }

    /// Makes the phis of a deref phi's address, as yet without sources. Those have one layout, but may lie in any
    /// buffer.
    fn start_phi(&mut self, function: &mut Function, phi: Value) -> Address {
        // A source has no address if it is undefined, or on a loop's back edge.
        let sources: Vec<Option<Address>> =
            function.phi_sources(phi).map(|(_, source)| self.addresses.get(&source).copied()).collect();
        let first = sources.iter().flatten().next().copied().unwrap_or_else(|| self.undefined_address(function, phi));
        let all =
            |test: fn(&Address, &Address) -> bool| sources.iter().all(|it| it.is_some_and(|it| test(&it, &first)));
        let is_one_variable = all(|a, b| a.memory.base == b.memory.base && a.memory.count == b.memory.count);
        let is_one_buffer =
            is_one_variable && all(|a, b| a.buffer == b.buffer) && is_visible_at_phi(function, first.buffer, phi);

        let memory = if is_one_variable { first.memory } else { self.all_buffers(function, phi, first.memory) };
        let buffer = if is_one_buffer { first.buffer } else { function.emit_phi(ValueType::INT, []) };
        let offset = function.emit_phi(ValueType::INT, []);
        self.phis.push(PendingPhi { deref: phi, chooses_buffer: !is_one_buffer });
        Address { memory, buffer, offset, ..first }
    }

    /// `memory`, widened to every buffer of a deref's mode.
    fn all_buffers(&self, function: &Function, deref: Value, memory: Memory) -> Memory {
        let blocks = function.deref_mode(deref).filter(|&mode| BUFFERS.has(mode));
        let mut count = 1;
        for (_, variable) in blocks.into_iter().flat_map(|mode| self.variables.of_mode(mode)) {
            count = variable.placement.buffer.saturating_add(self.types.elements(variable.ty)).max(count);
        }
        Memory { base: 0, count: count as u16, ..memory }
    }

    fn finish_phis(&self, function: &mut Function) {
        // For each edge, the instructions to put just before it.
        let mut before_edges: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for &PendingPhi { deref, chooses_buffer } in &self.phis {
            let joined = self.addresses[&deref];
            let mut buffers = PhiSources::new();
            let mut offsets = PhiSources::new();
            for (edge, source) in function.phi_sources(deref).collect::<PhiSources>() {
                let Some(address) = self.addresses.get(&source) else {
                    let undef = function.undef(ValueType::INT);
                    buffers.push((edge, undef));
                    offsets.push((edge, undef));
                    continue;
                };
                // A source's buffer counts from its own base, and the phi's from the phi's.
                let shift = address.memory.base - joined.memory.base;
                let operands = [address.buffer, function.uint(shift.into())];
                let buffer = if shift == 0 {
                    address.buffer
                } else if let Some(constant) = function.fold(Alu::IAdd, ValueType::INT, &operands) {
                    constant
                } else {
                    let sum = function.create(Op::Alu(Alu::IAdd), ValueType::INT, &operands);
                    before_edges.entry(edge).or_default().push(sum);
                    sum
                };
                buffers.push((edge, buffer));
                offsets.push((edge, address.offset));
            }
            if chooses_buffer {
                function.set_phi_sources(joined.buffer, buffers);
            }
            function.set_phi_sources(joined.offset, offsets);
        }
        if !before_edges.is_empty() {
            for value in std::mem::take(&mut function.body) {
                function.body.extend(before_edges.remove(&value).into_iter().flatten());
                function.body.push(value);
            }
        }
    }
}

/// Whether a value that is visible on all of a phi's edges is sure to be visible after the phi too.
fn is_visible_at_phi(function: &Function, value: Value, phi: Value) -> bool {
    let arms = function.phi_sources(phi).filter(|&(edge, _)| matches!(function.op(edge), Op::Else | Op::EndIf));
    function.constant(value).is_some() || arms.count() == 2
}

fn lane_offset(function: &mut Function, address: Address, stride: u32, lane: u8) -> Value {
    let lane = function.uint(lane.into());
    offset_by(function, address.offset, lane, stride)
}

fn load(function: &mut Function, address: Address, ty: ValueType) -> Value {
    let stored = if ty.kind == Kind::Bool { ty.with_kind(Kind::Int32) } else { ty };
    let op = Op::LoadMemory(address.memory);
    let value = match address.lane_stride {
        None => function.emit(op, stored, &[address.buffer, address.offset]),
        Some(stride) => function.vector_from(ty.lanes, |function, lane| {
            let offset = lane_offset(function, address, stride, lane);
            function.emit(op, stored.with_lanes(1), &[address.buffer, offset])
        }),
    };
    if ty.kind != Kind::Bool {
        return value;
    }
    let zero = function.integer_of(stored, 0);
    function.alu(Alu::INe, &[value, zero])
}

fn store(function: &mut Function, address: Address, mut value: Value, mask: u8) {
    let ty = function.ty(value);
    if ty.kind == Kind::Bool {
        let [one, zero] = [1, 0].map(|number| function.integer_of(ty.with_kind(Kind::Int32), number));
        value = function.select(value, one, zero);
    }
    let Some(stride) = address.lane_stride else {
        function.emit_void(Op::StoreMemory(mask, address.memory), &[value, address.buffer, address.offset]);
        return;
    };
    for lane in (0..ty.lanes).filter(|lane| mask >> lane & 1 != 0) {
        let operands = [function.lane(value, lane), address.buffer, lane_offset(function, address, stride, lane)];
        function.emit_void(Op::StoreMemory(1, address.memory), &operands);
    }
}
