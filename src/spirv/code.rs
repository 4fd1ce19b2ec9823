//! The walk over the body: control flow, private memory, and the instructions that need no file of their own.

use rustc_hash::FxHashMap;
use spirv::{Capability, MemorySemantics, Op as Spv, Scope, StorageClass};

use super::io::Places;
use super::memory::Descriptor;
use super::named::View;
use super::writer::{Id, Words, Writer};
use super::{BindingKind, BindingMap, Module, unsupported};
use crate::Stage;
use crate::nir::{
    Axis, Barrier, Function, Grain, Kind, Mode, Op, OpenConstructs, Shader, SideTable, SubgroupOp, Type, Value,
    ValueType,
};
use crate::st::{Error, Finalized};

pub(super) struct Translator<'a> {
    pub w: Writer,
    pub stage: &'a Finalized,
    pub shader: &'a Shader,
    pub f: &'a Function,
    pub map: BindingMap,
    pub places: Places,
    /// By the kind and the stage's index of each resource.
    pub descriptors: FxHashMap<(BindingKind, u32), Descriptor>,
    /// The same for the uniform buffers' views by name, where they have one.
    pub views: FxHashMap<(BindingKind, u32), Option<View<'a>>>,
    /// The variable of each system value and private variable, by the instruction that names it.
    pub variables: FxHashMap<Op, Id>,
    pub shared: Option<Id>,
    private_types: FxHashMap<Type, Id>,
    /// Each value's id. A constant has none until its first use.
    ids: SideTable<Value, Option<Id>>,
    flow: Flow,
}

#[derive(Default)]
struct Flow {
    /// The open block; `None` after a jump.
    block: Option<Id>,
    open: OpenConstructs<Selection, Loop>,
    /// Whether the open block is a loop's header, which ends after its phis.
    in_header: bool,
    /// The block that each edge leaves.
    edges: FxHashMap<Value, Id>,
    /// Each phi and the position of its operands, which are filled in at the end.
    phis: Vec<(Value, usize)>,
}

/// The blocks of an `if` that are yet to start.
#[derive(Clone, Copy)]
struct Selection {
    second_arm: Id,
    merge: Id,
}

#[derive(Clone, Copy)]
struct Loop {
    header: Id,
    step: Id,
    merge: Id,
}

impl<'a> Translator<'a> {
    pub fn new(stage: &'a Finalized) -> Self {
        let shader = stage.ir();
        let f = shader.main();
        Self {
            w: Writer::default(),
            stage,
            shader,
            f,
            map: BindingMap { state: shader.state.clone(), ..BindingMap::default() },
            places: Places::default(),
            descriptors: FxHashMap::default(),
            views: FxHashMap::default(),
            variables: FxHashMap::default(),
            shared: None,
            private_types: FxHashMap::default(),
            ids: f.value_table(None),
            flow: Flow::default(),
        }
    }

    pub fn run(mut self) -> Result<Module, Error> {
        let entry = self.w.id();
        self.flow.block = Some(entry);
        self.declare_interface()?;
        for &value in self.f.body() {
            if self.flow.in_header && !self.f.is_phi(value) {
                self.end_header();
            }
            let op = self.f.op(value);
            if self.f.ty(value) == ValueType::VOID && !matches!(op, Op::Image(_)) {
                self.statement(op, value)?;
            } else {
                self.ids[value] = Some(self.expression(op, value)?);
            }
        }
        self.fill_phis();
        let model = self.declare_entry_point();
        let words = self.w.finish(model, entry).ok_or_else(|| unsupported("a constant or structure this large"))?;
        Ok(Module { words, map: self.map })
    }

    pub fn id(&mut self, value: Value) -> Id {
        *self.ids[value].get_or_insert_with(|| match self.f.constant(value) {
            Some(constant) => self.w.value(constant),
            None => self.w.undef(self.f.ty(value)),
        })
    }

    pub fn operand(&mut self, value: Value, position: usize) -> Id {
        self.id(self.f.operand(value, position))
    }

    pub fn operands(&mut self, value: Value) -> Words {
        self.f.operands(value).iter().map(|&operand| self.id(operand)).collect()
    }

    /// Translates an instruction that has a result, or any image instruction.
    fn expression(&mut self, op: Op, value: Value) -> Result<Id, Error> {
        let ty = self.f.ty(value);
        Ok(match op {
            Op::Alu(alu) => self.alu(alu, value),
            Op::Swizzle(lanes) => {
                let source = self.operand(value, 0);
                self.w.swizzle(source, self.f.ty(self.f.operand(value, 0)), &lanes[..ty.lanes.into()])
            }
            Op::Vector => {
                let lanes = self.operands(value);
                self.w.vector(ty, &lanes)
            }
            Op::Phi => self.phi(value),
            Op::DerefVar(..) | Op::DerefLocal(..) | Op::DerefArray(_) | Op::DerefField(..) => self.deref(value)?,
            Op::Load => {
                let pointer = self.operand(value, 0);
                self.w.typed(Spv::Load, ty, &[pointer])
            }
            Op::LoadOutput(io) if self.shader.stage == Stage::Fragment => self.read_framebuffer(io, ty),
            Op::LoadInput(io) | Op::LoadOutput(io) | Op::InterpolateInput(_, io) => self.load_io(io, value)?,
            Op::SystemValue(builtin) => self.system_value(builtin, ty)?,
            Op::LoadMemory(memory) => self.load_memory(memory, value)?,
            Op::MemoryAtomic(atomic, memory) => self.memory_atomic(atomic, memory, value)?,
            Op::BufferSize(memory) => self.buffer_size(memory, value)?,
            Op::Tex(tex) => self.tex(tex, value)?,
            Op::Image(image) => self.image(image, value)?,
            Op::Derivative(axis, grain) => self.derivative(axis, grain, value),
            Op::Subgroup(op) => self.subgroup(op, value),
            Op::Clock => {
                self.w.require(Capability::ShaderClockKHR);
                let scope = self.w.uint(Scope::Subgroup as u32);
                self.w.typed(Spv::ReadClockKHR, ty, &[scope])
            }
            _ => return Err(not_finalized(op)),
        })
    }

    fn statement(&mut self, op: Op, value: Value) -> Result<(), Error> {
        match op {
            Op::If => self.start_if(value),
            Op::Else => {
                let Selection { second_arm, merge } = *self.flow.open.current_if();
                self.branch(value, merge);
                self.label(second_arm);
            }
            Op::EndIf => {
                let Selection { merge, .. } = self.flow.open.leave_if();
                self.branch(value, merge);
                self.label(merge);
            }
            Op::Loop => self.start_loop(value),
            Op::Continuing => {
                let Loop { step, .. } = *self.flow.open.current_loop();
                self.branch(value, step);
                self.label(step);
            }
            Op::EndLoop => {
                let Loop { header, merge, .. } = self.flow.open.leave_loop();
                self.branch(value, header);
                self.label(merge);
            }
            Op::Break | Op::Continue => {
                let Loop { step, merge, .. } = *self.flow.open.current_loop();
                self.branch(value, if op == Op::Break { merge } else { step });
            }
            Op::Discard => self.w.discard(),
            Op::Store(mask) => self.store(value, mask),
            Op::StoreOutput(mask, io) => self.store_output(io, mask, value)?,
            Op::StoreMemory(mask, memory) => self.store_memory(memory, mask, value)?,
            Op::EmitVertex(0) if self.shader.info.streams <= 1 => self.w.void(Spv::EmitVertex, &[]),
            Op::EndPrimitive(0) if self.shader.info.streams <= 1 => self.w.void(Spv::EndPrimitive, &[]),
            Op::EmitVertex(stream) | Op::EndPrimitive(stream) => {
                self.w.require(Capability::GeometryStreams);
                let op = if op == Op::EmitVertex(stream) { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive };
                let stream = self.w.uint(stream.into());
                self.w.void(op, &[stream]);
            }
            Op::Barrier(barrier) => self.barrier(barrier),
            _ => return Err(not_finalized(op)),
        }
        Ok(())
    }

    fn label(&mut self, block: Id) {
        self.w.void(Spv::Label, &[block]);
        self.flow.block = Some(block);
    }

    /// Ends the open block, if a jump has not.
    fn branch(&mut self, edge: Value, target: Id) {
        if let Some(block) = self.flow.block.take() {
            self.flow.edges.insert(edge, block);
            self.w.void(Spv::Branch, &[target]);
        }
    }

    fn start_if(&mut self, marker: Value) {
        let condition = self.operand(marker, 0);
        let first_arm = self.w.id();
        let selection = Selection { second_arm: self.w.id(), merge: self.w.id() };
        self.w.void(Spv::SelectionMerge, &[selection.merge, 0]);
        self.w.void(Spv::BranchConditional, &[condition, first_arm, selection.second_arm]);
        self.label(first_arm);
        self.flow.open.enter_if(selection);
    }

    fn start_loop(&mut self, marker: Value) {
        let blocks = Loop { header: self.w.id(), step: self.w.id(), merge: self.w.id() };
        self.branch(marker, blocks.header);
        self.label(blocks.header);
        self.flow.open.enter_loop(blocks);
        self.flow.in_header = true;
    }

    fn end_header(&mut self) {
        let Loop { step, merge, .. } = *self.flow.open.current_loop();
        let body = self.w.id();
        self.w.void(Spv::LoopMerge, &[merge, step, 0]);
        self.w.void(Spv::Branch, &[body]);
        self.label(body);
        self.flow.in_header = false;
    }

    fn phi(&mut self, phi: Value) -> Id {
        // Each source takes two words: its value and its block.
        let count = 2 * self.f.phi_source_count(phi);
        if count == 0 {
            return self.w.undef(self.f.ty(phi));
        }
        let id = self.w.typed(Spv::Phi, self.f.ty(phi), &vec![0; count]);
        self.flow.phis.push((phi, self.w.code.words.len() - count));
        id
    }

    fn fill_phis(&mut self) {
        for (phi, start) in std::mem::take(&mut self.flow.phis) {
            for ((edge, source), at) in self.f.phi_sources(phi).zip((start..).step_by(2)) {
                self.w.code.words[at] = self.id(source);
                self.w.code.words[at + 1] = self.flow.edges[&edge];
            }
        }
    }

    fn class(&self, deref: Value) -> Result<StorageClass, Error> {
        match self.f.deref_mode(deref) {
            Some(Mode::Local) => Ok(StorageClass::Function),
            Some(Mode::Global | Mode::Constant) => Ok(StorageClass::Private),
            _ => Err(not_finalized(self.f.op(deref))),
        }
    }

    fn deref(&mut self, deref: Value) -> Result<Id, Error> {
        let op = self.f.op(deref);
        let class = self.class(deref)?;
        let types = &self.shader.types;
        let named = self.f.deref_type(deref);
        let ty = *self.private_types.entry(named).or_insert_with(|| self.w.private_type(types, named));
        let (name, scalars) = match op {
            Op::DerefVar(id, _) => (&self.shader.variables[id].name, self.shader.variables[id].initializer.as_ref()),
            Op::DerefLocal(id, _) => (&self.f.locals[id.index()].name, None),
            _ => {
                let index = if let Op::DerefField(index, _) = op { self.w.uint(index) } else { self.operand(deref, 1) };
                let parent = self.operand(deref, 0);
                return Ok(self.w.access(class, ty, parent, &[index]));
            }
        };
        Ok(*self.variables.entry(op).or_insert_with(|| {
            let initializer = scalars.map(|scalars| self.w.initializer(types, named, &mut scalars.iter().copied()));
            self.w.variable(name, class, ty, initializer)
        }))
    }

    fn store(&mut self, store: Value, mask: u8) {
        let pointer = self.operand(store, 0);
        let mut value = self.operand(store, 1);
        let ty = self.f.ty(self.f.operand(store, 1));
        if mask == 0 {
            return;
        }
        if mask != ty.full_mask() {
            let old = self.w.typed(Spv::Load, ty, &[pointer]);
            let lanes = (0..ty.lanes).map(|lane| u32::from(lane + (mask >> lane & 1) * ty.lanes));
            value = self.w.typed(Spv::VectorShuffle, ty, &[old, value].into_iter().chain(lanes).collect::<Words>());
        }
        self.w.void(Spv::Store, &[pointer, value]);
    }

    fn derivative(&mut self, axis: Axis, grain: Grain, value: Value) -> Id {
        let opcode = match (axis, grain) {
            (Axis::X, Grain::Any) => Spv::DPdx,
            (Axis::X, Grain::Coarse) => Spv::DPdxCoarse,
            (Axis::X, Grain::Fine) => Spv::DPdxFine,
            (Axis::Y, Grain::Any) => Spv::DPdy,
            (Axis::Y, Grain::Coarse) => Spv::DPdyCoarse,
            (Axis::Y, Grain::Fine) => Spv::DPdyFine,
        };
        if grain != Grain::Any {
            self.w.require(Capability::DerivativeControl);
        }
        let operand = self.operand(value, 0);
        self.w.typed(opcode, self.f.ty(value), &[operand])
    }

    fn barrier(&mut self, barrier: Barrier) {
        use MemorySemantics as Of;
        let in_group = self.shader.stage == Stage::Compute;
        let shared = if in_group { Of::WORKGROUP_MEMORY } else { Of::empty() };
        let all = Of::UNIFORM_MEMORY | Of::IMAGE_MEMORY | shared;
        let (scope, memory) = match barrier {
            Barrier::Control if in_group => (Scope::Workgroup, shared),
            // A control shader's barrier orders its outputs by itself.
            Barrier::Control => (Scope::Invocation, Of::empty()),
            Barrier::Group | Barrier::Shared if in_group => (Scope::Workgroup, all),
            Barrier::AtomicCounter | Barrier::Buffer => (Scope::Device, Of::UNIFORM_MEMORY),
            Barrier::Image => (Scope::Device, Of::IMAGE_MEMORY),
            _ => (Scope::Device, all),
        };
        let semantics = if memory.is_empty() { memory } else { memory | Of::ACQUIRE_RELEASE };
        let operands = [Scope::Workgroup as u32, scope as u32, semantics.bits()].map(|word| self.w.uint(word));
        match barrier {
            Barrier::Control => self.w.void(Spv::ControlBarrier, &operands),
            _ => self.w.void(Spv::MemoryBarrier, &operands[1..]),
        }
    }

    fn subgroup(&mut self, op: SubgroupOp, value: Value) -> Id {
        let (opcode, capability) = match op {
            SubgroupOp::Any => (Spv::GroupNonUniformAny, Capability::GroupNonUniformVote),
            SubgroupOp::All => (Spv::GroupNonUniformAll, Capability::GroupNonUniformVote),
            SubgroupOp::AllEqual => (Spv::GroupNonUniformAllEqual, Capability::GroupNonUniformVote),
            SubgroupOp::Ballot => (Spv::GroupNonUniformBallot, Capability::GroupNonUniformBallot),
            SubgroupOp::Read => (Spv::GroupNonUniformBroadcast, Capability::GroupNonUniformBallot),
            SubgroupOp::ReadFirst => (Spv::GroupNonUniformBroadcastFirst, Capability::GroupNonUniformBallot),
        };
        self.w.require(capability);
        let mut operands = self.operands(value);
        operands.insert(0, self.w.uint(Scope::Subgroup as u32));
        if op != SubgroupOp::Ballot {
            return self.w.typed(opcode, self.f.ty(value), &operands);
        }
        let mask = self.w.typed(opcode, MASK, &operands);
        self.narrow_mask(mask)
    }

    /// OpenGL's 64 bits of a subgroup mask.
    pub fn narrow_mask(&mut self, mask: Id) -> Id {
        let low = self.w.swizzle(mask, MASK, &[0, 1]);
        self.w.typed(Spv::Bitcast, ValueType::new(Kind::Int64, 1), &[low])
    }
}

/// Vulkan's subgroup mask.
pub(super) const MASK: ValueType = ValueType::new(Kind::Int32, 4);

pub(super) fn not_finalized(op: Op) -> Error {
    Error::Driver(format!("the SPIR-V back end met `{}` in a form that its options lower", op.name()))
}
