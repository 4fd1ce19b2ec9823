//! Variables, inputs and outputs, atomics, and the instructions that talk to the pipeline.

use std::rc::Rc;

use super::lines::Line;
use super::values::Piece;
use super::writer::Writer;
use crate::Stage;
use crate::frontend::vocabulary;
use crate::glsl::expression::{Expression, Precedence, swizzle};
use crate::glsl::interface::{IoVector, fetched_builtins};
use crate::glsl::unit::Argument;
use crate::nir::{
    AtomicOp, Axis, Barrier, Builtin, CounterOp, Grain, InterpolateAt, Io, Mode, Op, Precision, Sampling, Scalar,
    Space, Type, Uses, Value,
};

/// What the names of an atomic operation end in.
pub fn atomic_suffix(op: AtomicOp) -> &'static str {
    match op {
        AtomicOp::Add => "Add",
        AtomicOp::IMin | AtomicOp::UMin => "Min",
        AtomicOp::IMax | AtomicOp::UMax => "Max",
        AtomicOp::And => "And",
        AtomicOp::Or => "Or",
        AtomicOp::Xor => "Xor",
        AtomicOp::Exchange => "Exchange",
        AtomicOp::CompareExchange => "CompSwap",
    }
}

fn lanes_in(mask: u8) -> impl Iterator<Item = u8> {
    (0..4).filter(move |lane| mask >> lane & 1 != 0)
}

impl Writer<'_, '_> {
    /// A shader runs for each sample if its text names `gl_SampleID`, and the optimiser may have removed the last use.
    pub fn force_sample_shading(&mut self) {
        let shader = self.unit.shader;
        let reads_sample =
            shader.info.system_values.iter().any(|it| matches!(it, Builtin::SampleID | Builtin::SamplePosition));
        let has_sample_input = shader.info.inputs.iter().any(|input| input.sampling == Sampling::Sample);
        if shader.stage == Stage::Fragment
            && shader.info.uses.contains(Uses::SAMPLE_SHADING)
            && !reads_sample
            && !has_sample_input
        {
            let name = self.unit.dialect.require_builtin(Builtin::SampleID, Mode::SystemValue, false);
            self.lines.push(Line::Statement(name.into()));
        }
    }

    pub fn deref(&mut self, value: Value, op: Op) {
        let function = self.function;
        let place = match op {
            Op::DerefVar(id, _) => self.globals.variables[id].clone(),
            Op::DerefLocal(id, _) => self.locals[id].clone(),
            Op::DerefArray(ty) => {
                let parent = self.operand(function.operand(value, 0));
                let index = self.index(function.operand(value, 1));
                Some(Expression::variable(format!("{}[{}]", parent.text, index.text), ty, parent.precision))
            }
            Op::DerefField(_, ty) => function.deref_member(&self.unit.shader.types, value).map(|field| {
                let parent = self.operand(function.operand(value, 0));
                // A block without an instance name has no text.
                let dot = if parent.text.is_empty() { "" } else { "." };
                let text = format!("{}{dot}{}", parent.text, self.unit.names.visible(&field.name));
                Expression::variable(text, ty, field.qualifiers.precision)
            }),
            _ => None,
        };
        match place {
            Some(place) => self.define(value, place),
            None => self.refuse_instruction(value),
        }
    }

    /// A constant index below zero is undefined at run time, but would not compile.
    pub fn index(&mut self, index: Value) -> Expression {
        match self.bits(index) {
            Some([bits, ..]) => self.unit.literal(Scalar::Int, &[if (bits as i32) < 0 { 0 } else { bits }]),
            None => self.operand(index),
        }
    }

    pub fn access(&mut self, value: Value, op: Op) {
        let operands = self.function.operands(value);
        match op {
            Op::Load => {
                let mut place = self.operand(operands[0]);
                place.ty = self.signs.ty(self.function, value);
                self.define(value, place);
            }
            Op::Store(mask) => {
                let place = self.operand(operands[0]);
                let lanes: Vec<u8> = lanes_in(mask).collect();
                self.store(&place, &lanes, operands[1], &lanes);
            }
            Op::ArrayLength => {
                let length = self.operand(operands[0]).suffixed(".length()", Type::INT);
                self.define(value, length.with_precision(Some(Precision::High)));
            }
            Op::LoadInput(io) | Op::LoadOutput(io) | Op::InterpolateInput(_, io) => self.load_io(value, io),
            Op::StoreOutput(mask, io) => self.store_output(value, mask, io),
            Op::SystemValue(builtin) => self.system_value(value, builtin),
            Op::LoadMemory(memory) if memory.space == Space::State => self.load_state(value),
            Op::Discard => self.lines.push(Line::Statement("discard".into())),
            Op::Demote => {
                self.unit.dialect.require_word("demote", "demote");
                self.lines.push(Line::Statement("demote".into()));
            }
            _ => self.intrinsic(value, op),
        }
    }

    /// Writes some lanes of a value to as many lanes of a place.
    fn store(&mut self, place: &Expression, place_lanes: &[u8], value: Value, value_lanes: &[u8]) {
        let stored = self.lanes_as(value, value_lanes, place.scalar());
        if place_lanes.iter().copied().eq(0..place.lanes()) {
            self.assign(&place.text, &stored);
        } else {
            self.assign(&format!("{}{}", place.text, swizzle(place_lanes)), &stored);
        }
    }

    fn load_io(&mut self, value: Value, io: Io) {
        let op = self.function.op(value);
        let places = if matches!(op, Op::LoadOutput(_)) { &self.globals.outputs } else { &self.globals.inputs };
        let second = self.function.operands(value).get(1).copied();
        let mut pieces = Vec::new();
        for lane in 0..self.function.ty(value).lanes {
            // Nothing is declared for what no stage writes.
            let Some(place) = places.of(io, lane).first() else {
                pieces.push(Piece::Bits(0));
                continue;
            };
            let source = match op {
                Op::InterpolateInput(at, _) => self.interpolate(&place.vector, at, second),
                _ => place.vector.expression(second.map(|vertex| self.index(vertex)).as_ref()),
            };
            pieces.push(Piece::Lane(Rc::new(source), place.lane));
        }
        let loaded = self.construct(value, &pieces, io.scalar);
        self.define(value, loaded);
    }

    fn interpolate(&mut self, vector: &IoVector, at: InterpolateAt, operand: Option<Value>) -> Expression {
        let input = vector.expression(None);
        let (name, scalar) = match at {
            InterpolateAt::Centroid => ("interpolateAtCentroid", Scalar::Float),
            InterpolateAt::Sample => ("interpolateAtSample", Scalar::Int),
            InterpolateAt::Offset => ("interpolateAtOffset", Scalar::Float),
        };
        let precision = input.precision;
        let mut arguments = vec![input];
        arguments.extend(operand.map(|operand| self.operand_as(operand, scalar)));
        self.call_in_place(&[name], arguments, vector.ty).with_precision(precision)
    }

    /// Calls a function whose first argument is a place, which no helper could pass on.
    pub fn call_in_place(&mut self, names: &[&str], arguments: Vec<Expression>, ty: Type) -> Expression {
        if let Some(hidden) = names.iter().find(|name| self.unit.names.is_kept(name)) {
            self.unit.dialect.refuse(hidden, format_args!("way to call `{hidden}` beside a global of that name"));
        }
        self.unit.call(names, arguments, ty)
    }

    fn store_output(&mut self, store: Value, mask: u8, io: Io) {
        let operands = self.function.operands(store);
        // For each vector, its lanes and those of the value that go there.
        let mut targets: Vec<(&Rc<IoVector>, Vec<u8>, Vec<u8>)> = Vec::new();
        for lane in lanes_in(mask) {
            for place in self.globals.outputs.of(io, lane) {
                match targets.iter_mut().find(|(vector, ..)| Rc::ptr_eq(vector, &place.vector)) {
                    Some((_, place_lanes, value_lanes)) => {
                        place_lanes.push(place.lane);
                        value_lanes.push(lane);
                    }
                    None => targets.push((&place.vector, vec![place.lane], vec![lane])),
                }
            }
        }
        // An earlier assignment might change an output that the value reads.
        if targets.len() > 1 && self.bits(operands[0]).is_none() {
            let value = self.operand(operands[0]);
            if value.precedence < Precedence::Primary || !self.unit.shader.info.outputs_read.is_empty() {
                self.values[operands[0]] = Some(self.temporary(&value, value.precision).into());
            }
        }
        let vertex = operands.get(2).map(|&vertex| self.index(vertex));
        for (vector, place_lanes, value_lanes) in targets {
            self.store(&vector.expression(vertex.as_ref()), &place_lanes, operands[0], &value_lanes);
        }
    }

    fn system_value(&mut self, value: Value, builtin: Builtin) {
        let ty = self.signs.ty(self.function, value);
        self.unit.require_type(ty);
        let name = self.unit.dialect.require_builtin(builtin, Mode::SystemValue, false);
        let subscript = if builtin == Builtin::SampleMaskIn { "[0]" } else { "" };
        let mut precision = vocabulary::builtin_precision(builtin, self.unit.version());
        if fetched_builtins(self.unit.shader).any(|fetched| fetched == builtin) {
            precision = Some(Precision::High);
        }
        self.define(value, Expression::variable(format!("{name}{subscript}"), ty, precision));
    }

    fn load_state(&mut self, value: Value) {
        let offset = self.function.constant_index(self.function.operand(value, 1));
        let uniform = offset.and_then(|offset| self.globals.state.get(offset as usize / 16));
        let (Some(offset), Some(uniform)) = (offset, uniform) else { return self.refuse_instruction(value) };
        let first = (offset % 16 / 4) as u8;
        let uniform = Rc::new(uniform.clone());
        let lanes = first..first + self.function.ty(value).lanes;
        let pieces: Vec<_> = lanes.map(|lane| Piece::Lane(Rc::clone(&uniform), lane)).collect();
        let loaded = self.construct(value, &pieces, Scalar::Float);
        self.define(value, loaded);
    }

    /// An instruction that is one call of a built-in function.
    fn intrinsic(&mut self, value: Value, op: Op) {
        let operands = self.function.operands(value);
        let has_result = self.function.ty(value).kind.bits() > 0;
        let ty = if has_result { self.signs.ty(self.function, value) } else { Type::VOID };
        let scalar = self.signs.scalar(self.function, value);
        let call = match op {
            Op::Atomic(atomic) => self.atomic(&[&format!("atomic{}", atomic_suffix(atomic))], operands, scalar),
            Op::Counter(CounterOp::Read) => self.atomic(&["atomicCounter"], operands, scalar),
            Op::Counter(CounterOp::Increment) => self.atomic(&["atomicCounterIncrement"], operands, scalar),
            Op::Counter(CounterOp::Decrement) => self.atomic(&["atomicCounterDecrement"], operands, scalar),
            Op::Counter(CounterOp::Atomic(atomic)) => {
                let name = format!("atomicCounter{}", atomic_suffix(atomic));
                self.atomic(&[&name, &format!("{name}ARB")], operands, scalar)
            }
            Op::Derivative(axis, grain) => {
                let mut arguments = [self.operand(operands[0])];
                self.widen(value, &mut arguments);
                self.unit.call(&[derivative_name(axis, grain)], arguments, ty)
            }
            Op::Subgroup(subgroup) => self.subgroup(value, subgroup),
            Op::Reduce(reduction, invocations) => self.reduce(value, reduction, invocations),
            Op::IsHelper => self.without_arguments("helperInvocationEXT", ty),
            Op::EmitVertex(stream @ 1..) => self.on_stream("EmitStreamVertex", stream),
            Op::EndPrimitive(stream @ 1..) => self.on_stream("EndStreamPrimitive", stream),
            Op::EmitVertex(_) => self.without_arguments("EmitVertex", ty),
            Op::EndPrimitive(_) => self.without_arguments("EndPrimitive", ty),
            Op::Barrier(barrier) => self.without_arguments(barrier_name(barrier), ty),
            Op::Clock => self.without_arguments("clockARB", ty),
            _ => return self.refuse_instruction(value),
        };
        self.define(value, call);
    }

    fn atomic(&mut self, names: &[&str], operands: &[Value], scalar: Scalar) -> Expression {
        let mut arguments = vec![self.operand(operands[0])];
        arguments.extend(operands[1..].iter().map(|&data| self.operand_as(data, scalar)));
        self.call_in_place(names, arguments, Type::scalar(scalar)).with_precision(Some(Precision::High))
    }

    fn on_stream(&mut self, name: &str, stream: u8) -> Expression {
        let expression = self.unit.literal(Scalar::Int, &[stream.into()]);
        self.unit.call(&[name], [Argument { expression, must_be_constant: true }], Type::VOID)
    }

    fn without_arguments(&mut self, name: &str, ty: Type) -> Expression {
        self.call_in_place(&[name], Vec::new(), ty)
    }
}

fn derivative_name(axis: Axis, grain: Grain) -> &'static str {
    match (axis, grain) {
        (Axis::X, Grain::Any) => "dFdx",
        (Axis::Y, Grain::Any) => "dFdy",
        (Axis::X, Grain::Coarse) => "dFdxCoarse",
        (Axis::Y, Grain::Coarse) => "dFdyCoarse",
        (Axis::X, Grain::Fine) => "dFdxFine",
        (Axis::Y, Grain::Fine) => "dFdyFine",
    }
}

fn barrier_name(barrier: Barrier) -> &'static str {
    match barrier {
        Barrier::Control => "barrier",
        Barrier::Memory => "memoryBarrier",
        Barrier::Group => "groupMemoryBarrier",
        Barrier::AtomicCounter => "memoryBarrierAtomicCounter",
        Barrier::Buffer => "memoryBarrierBuffer",
        Barrier::Image => "memoryBarrierImage",
        Barrier::Shared => "memoryBarrierShared",
        Barrier::Subgroup => "subgroupBarrier",
        Barrier::SubgroupMemory => "subgroupMemoryBarrier",
        Barrier::SubgroupBuffer => "subgroupMemoryBarrierBuffer",
        Barrier::SubgroupImage => "subgroupMemoryBarrierImage",
        Barrier::SubgroupShared => "subgroupMemoryBarrierShared",
        Barrier::BeginInterlock => "beginInvocationInterlockARB",
        Barrier::EndInterlock => "endInvocationInterlockARB",
    }
}
