//! The walk over the body, private memory, and the instructions that need no file of their own.

use rustc_hash::FxHashMap;
use spirv::{Capability, Op as Spv, Scope, StorageClass};

use super::blocks::Flow;
use super::declared::{Buffers, Descriptor, IoComponents, PendingStore, Registers};
use super::error::{not_finalized, past};
use super::lanes::{Lane, Lanes};
use super::map::{BindingKind, BindingMap};
use super::module::Module;
use super::options::Options;
use super::writer::{Id, Words, Writer};
use crate::Stage;
use crate::nir::lower::{VEC4, float_io};
use crate::nir::{
    Axis, Builtin, Function, Grain, Kind, Mode, Op, Precision, Shader, SideTable, Slot, Type, Value, ValueType,
};
use crate::st::{Error, Finalized};

pub(super) struct Translator<'a> {
    pub w: Writer,
    pub options: Options,
    pub stage: &'a Finalized,
    pub shader: &'a Shader,
    pub f: &'a Function,
    pub map: BindingMap,
    pub io_components: IoComponents,
    pub pending_stores: Vec<PendingStore>,
    /// By the kind and the stage's index of each sampler, image and draw buffer.
    pub handles: FxHashMap<(BindingKind, u32), Descriptor>,
    pub buffers: Buffers,
    /// The variable of each system value and private variable, by the instruction that names it.
    pub variables: FxHashMap<Op, Id>,
    pub shared: Option<Id>,
    private_types: FxHashMap<Type, Id>,
    pub registers: Registers,
    /// Each value's id. A constant has none until its first use, nor has a value that is only taken apart.
    ids: SideTable<Value, Option<Id>>,
    /// Whether an instruction takes the value whole.
    is_used_whole: SideTable<Value, bool>,
    /// The lanes of each value that was loaded as a part of a larger one.
    loaded_lanes: FxHashMap<Value, Lanes>,
    pub flow: Flow<'a>,
    entry: Id,
}

impl<'a> Translator<'a> {
    pub fn new(stage: &'a Finalized, options: Options) -> Self {
        let shader = stage.ir();
        let f = shader.main();
        let mut w = Writer::new(options.vulkan);
        let entry = w.id();
        Self {
            w,
            options,
            stage,
            shader,
            f,
            map: BindingMap { state: shader.state.clone(), ..BindingMap::default() },
            io_components: IoComponents::default(),
            pending_stores: Vec::new(),
            handles: FxHashMap::default(),
            buffers: Buffers::default(),
            variables: FxHashMap::default(),
            shared: None,
            private_types: FxHashMap::default(),
            registers: Registers::default(),
            ids: f.value_table(None),
            is_used_whole: whole_uses(f),
            loaded_lanes: FxHashMap::default(),
            flow: Flow::new(f, entry),
            entry,
        }
    }

    pub fn run(mut self) -> Result<Module, Error> {
        self.declare_interface()?;
        let mut position = 0;
        while let Some(&value) = self.f.body().get(position) {
            let op = self.f.op(value);
            if op.is_marker() || matches!(op, Op::Break | Op::Continue) {
                self.flush_outputs();
                position = self.control(position)?;
            } else {
                self.instruction(position)?;
                position += 1;
            }
        }
        self.flush_outputs();
        self.fill_loop_phis();
        let model = self.declare_entry_point();
        let words = self.w.finish(model, self.entry).map_err(|limit| past(limit, self.shader.stage))?;
        Ok(Module { words, map: self.map })
    }

    pub fn id(&mut self, value: Value) -> Id {
        *self.ids[value].get_or_insert_with(|| match self.f.constant(value) {
            Some(constant) => self.w.value(constant),
            None => {
                debug_assert_eq!(self.f.op(value), Op::Undef);
                self.w.undef(self.f.ty(value))
            }
        })
    }

    pub fn operand(&mut self, value: Value, position: usize) -> Id {
        self.id(self.f.operand(value, position))
    }

    pub fn operands(&mut self, value: Value) -> Words {
        self.f.operands(value).iter().map(|&operand| self.id(operand)).collect()
    }

    /// Where a lane of a value comes from, through all that only moves it.
    pub fn lane(&mut self, value: Value, lane: u8) -> Lane {
        let (source, lane) = self.f.lane_source(value, lane);
        if let Some(constant) = self.f.constant(source) {
            return Lane::Constant(constant.bits[usize::from(lane)]);
        }
        if let Some(lanes) = self.loaded_lanes.get(&source) {
            return lanes[usize::from(lane)];
        }
        match self.f.op(source) {
            Op::Undef => Lane::Undefined,
            _ => Lane::Of { source: self.id(source), lanes: self.f.ty(source).lanes, lane },
        }
    }

    /// Gives a value its id, and that the value's precision.
    ///
    /// Integers keep all their bits. They are unsigned here, so a device would widen a negative one with zeros.
    pub fn define(&mut self, value: Value, id: Id) {
        self.ids[value] = Some(id);
        let f = self.f;
        let is_float = |&value: &Value| f.ty(value).kind == Kind::Float32;
        let is_relaxed = matches!(f.precision(value), Some(Precision::Low | Precision::Medium)) && is_float(&value);
        let computes = match f.op(value) {
            // The decoration also reaches the operands, and a conversion may need all the bits of its own.
            Op::Alu(_) => f.operands(value).last().is_some_and(is_float) && self.ids[f.operand(value, 0)] != Some(id),
            Op::Phi | Op::Tex(_) | Op::Derivative(..) => true,
            _ => false,
        };
        if is_relaxed && computes {
            self.w.relax(id);
        }
    }

    fn define_lanes(&mut self, value: Value, lanes: &[Lane]) {
        if self.is_used_whole[value] {
            self.ids[value] = Some(self.w.gather(self.f.ty(value).kind, lanes));
        }
    }

    /// Translates anything but a marker or a jump.
    pub fn instruction(&mut self, position: usize) -> Result<(), Error> {
        let value = self.f.body()[position];
        let op = self.f.op(value);
        let ty = self.f.ty(value);
        if matches!(op, Op::LoadOutput(_) | Op::Discard | Op::EmitVertex(_) | Op::Barrier(_)) {
            self.flush_outputs();
        }
        if matches!(op, Op::Swizzle(_) | Op::Vector) {
            let lanes: Lanes = (0..ty.lanes).map(|lane| self.lane(value, lane)).collect();
            self.define_lanes(value, &lanes);
        } else if let Some(lanes) = self.load(op, value)? {
            self.define_lanes(value, &lanes);
            self.loaded_lanes.insert(value, lanes);
        } else if ty == ValueType::VOID {
            self.statement(op, position)?;
        } else {
            let id = self.expression(op, value)?;
            self.define(value, id);
        }
        Ok(())
    }

    /// Translates an instruction if it loads lanes that may be a part of a larger vector.
    fn load(&mut self, op: Op, value: Value) -> Result<Option<Lanes>, Error> {
        Ok(Some(match op {
            Op::LoadOutput(io) if self.shader.stage == Stage::Fragment => {
                self.read_framebuffer(io, self.f.ty(value))?
            }
            Op::SystemValue(Builtin::LastFragColor) => self.read_framebuffer(float_io(Slot::Generic(0)), VEC4)?,
            Op::LoadInput(io) | Op::LoadOutput(io) | Op::InterpolateInput(_, io) => self.load_io(io, value)?,
            Op::LoadMemory(memory) => self.load_memory(memory, value)?,
            _ => return Ok(None),
        }))
    }

    fn expression(&mut self, op: Op, value: Value) -> Result<Id, Error> {
        let ty = self.f.ty(value);
        Ok(match op {
            Op::Alu(alu) => self.alu(alu, value),
            Op::Phi => self.phi(value),
            Op::DerefVar(..) | Op::DerefLocal(..) | Op::DerefArray(_) | Op::DerefField(..) => self.deref(value)?,
            Op::Load => {
                let pointer = self.operand(value, 0);
                self.w.typed(Spv::Load, ty, &[pointer])
            }
            Op::LoadRegister(register) => self.load_register(register, value)?,
            Op::SystemValue(builtin) => self.system_value(builtin, ty)?,
            Op::MemoryAtomic(atomic, memory) => self.memory_atomic(atomic, memory, value)?,
            Op::BufferSize(memory) => self.buffer_size(memory, value)?,
            Op::Tex(tex) => self.tex(tex, value)?,
            Op::Image(image) => self.image(image, value)?,
            Op::Derivative(axis, grain) => self.derivative(axis, grain, value),
            Op::Subgroup(op) => self.subgroup(op, value)?,
            Op::Reduce(reduction, invocations) => self.reduce(reduction, invocations, value)?,
            Op::IsHelper => {
                self.w.require(Capability::DemoteToHelperInvocation);
                self.w.typed(Spv::IsHelperInvocationEXT, ty, &[])
            }
            Op::Clock => {
                self.w.require(Capability::ShaderClockKHR);
                let scope = self.w.uint(Scope::Subgroup as u32);
                self.w.typed(Spv::ReadClockKHR, ty, &[scope])
            }
            _ => return Err(not_finalized(op)),
        })
    }

    fn statement(&mut self, op: Op, position: usize) -> Result<(), Error> {
        let value = self.f.body()[position];
        match op {
            Op::Discard => self.discard(position),
            Op::Demote => {
                self.w.require(Capability::DemoteToHelperInvocation);
                self.w.void(Spv::DemoteToHelperInvocation, &[]);
            }
            Op::Image(image) => _ = self.image(image, value)?,
            Op::Store(mask) => self.store(value, mask),
            Op::StoreRegister(mask, register) => self.store_register(register, mask, value)?,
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
            Op::Barrier(barrier) => self.barrier(barrier)?,
            _ => return Err(not_finalized(op)),
        }
        Ok(())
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
        let value = self.operand(store, 1);
        self.w.store_lanes(pointer, value, self.f.ty(self.f.operand(store, 1)), mask);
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
}

/// Finds the values that an instruction takes whole. The others are only taken apart, and need no id.
fn whole_uses(f: &Function) -> SideTable<Value, bool> {
    let mut is_used_whole = f.value_table(false);
    for &value in f.body() {
        let taken_apart = match f.op(value) {
            Op::Swizzle(_) | Op::Vector => continue,
            Op::StoreOutput(..) => 1,
            _ => 0,
        };
        for &operand in &f.operands(value)[taken_apart..] {
            is_used_whole[operand] = true;
        }
    }
    is_used_whole
}
