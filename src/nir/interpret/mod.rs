//! Runs one invocation of a shader, at any stage of lowering, to show that a pass keeps its meaning.
//!
//! Arithmetic goes through [`Alu::evaluate`](super::Alu::evaluate), as constant folding does. The interpreter also
//! follows which lanes the language leaves undefined, because an optimiser may give those any value. They include
//! infinities and NaNs, which inexact rewrites need not keep. With no neighbours, every derivative is 0.

mod memory;

use std::collections::BTreeMap;

use memory::{Memory, Pointer};
use smol_str::SmolStr;

use super::{Alu, Constant, Function, Op, Scalar, Shader, Shape, Slot, Value, ValueType};

/// The most instructions that one invocation runs.
const MAX_STEPS: u32 = 1 << 22;

/// One 32-bit component of the inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Component {
    /// The slot.
    pub slot: Slot,
    /// The component, from 0 to 3.
    pub component: u8,
    /// As [`Io::index`](super::Io::index).
    pub index: u8,
    /// The vertex, or 0 if there is not one for each.
    pub vertex: u32,
}

/// The defined outputs, each with its declared type and bits.
pub type Outputs = BTreeMap<Component, (Scalar, u32)>;

/// All that lies outside an invocation. Each answer must depend on the question alone.
pub trait World {
    /// The bits of an input, or `None` if it is undefined.
    fn input(&self, at: Component, scalar: Scalar, is_flat: bool) -> Option<u32>;

    /// The bits that a scalar of a uniform or buffer starts with. `place` is its variable or lowered buffer.
    fn memory(&self, place: &str, index: u32, scalar: Scalar) -> u64;

    /// The result of any other instruction, such as a texture lookup. `handle` names what a deref operand does.
    fn external(&self, op: Op, handle: &str, operands: &[Constant], ty: ValueType) -> Constant;
}

/// What an invocation did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Effects {
    /// The outputs at its end.
    pub outputs: Outputs,
    /// The stream and the outputs of each vertex that it emitted.
    pub vertices: Vec<(u8, Outputs)>,
    /// The defined scalars that it stored in buffers and shared memory, by place and index.
    pub memory: BTreeMap<(SmolStr, u32), u64>,
    /// Whether it discarded its fragment.
    pub discarded: bool,
}

/// Why an invocation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stopped {
    /// What it does is undefined.
    #[error("a branch or an index is undefined, or an index is out of range")]
    Undefined,
    /// It may never end.
    #[error("the invocation runs more than {MAX_STEPS} instructions")]
    TooLong,
    /// The linker has not yet lowered a subroutine call.
    #[error("a subroutine call cannot be interpreted")]
    Subroutine,
}

/// A scalar or vector, and a bit for each lane that is undefined.
#[derive(Clone, Copy, Debug)]
struct Lanes {
    bits: Constant,
    undefined: u8,
}

impl Lanes {
    fn from_fn(ty: ValueType, mut lane: impl FnMut(usize) -> Option<u64>) -> Self {
        let mut undefined = 0;
        let bits = Constant::from_fn(ty, |index| {
            lane(index).unwrap_or_else(|| {
                undefined |= 1 << index;
                0
            })
        });
        Self { bits, undefined }
    }

    fn get(&self, lane: usize) -> Option<u64> {
        (self.undefined >> lane & 1 == 0).then_some(self.bits.bits[lane])
    }

    fn index(&self) -> Result<u32, Stopped> {
        self.get(0).map(|bits| bits as u32).ok_or(Stopped::Undefined)
    }
}

#[derive(Clone, Debug)]
enum Datum {
    Lanes(Lanes),
    Pointer(Pointer),
}

/// One call of a function.
struct Frame<'a> {
    function: &'a Function,
    /// For each marker and jump, the position that it may go to.
    targets: Vec<usize>,
    values: Vec<Option<Datum>>,
    arguments: Vec<Datum>,
    position: usize,
    /// Tells its locals from those of every other call.
    id: u32,
}

/// Runs the entry point of a shader whose inputs and outputs have their slots.
pub fn interpret(shader: &Shader, world: &dyn World) -> Result<Effects, Stopped> {
    let mut memory = Memory::new(shader, world);
    let mut stack: Vec<Frame<'_>> =
        shader.functions.first().map(|main| Frame::new(main, Vec::new(), 0)).into_iter().collect();
    for step in 1..=MAX_STEPS {
        let Some(frame) = stack.last_mut() else { return Ok(memory.effects) };
        let next = frame.function.body().get(frame.position).map(|&value| (value, frame.function.op(value)));
        match next {
            None | Some((_, Op::Return)) => drop(stack.pop()),
            Some((_, Op::Discard)) => {
                return Ok(Effects { discarded: true, outputs: Outputs::new(), ..memory.effects });
            }
            Some((_, Op::CallSubroutine(_))) => return Err(Stopped::Subroutine),
            Some((value, Op::Call(callee))) => {
                frame.position += 1;
                let arguments = frame.operands(value);
                if stack.len() > shader.functions.len() {
                    break;
                }
                stack.push(Frame::new(&shader.functions[callee.index()], arguments, step));
            }
            Some((value, op)) if op.is_marker() || op.is_jump() => frame.control(value, op)?,
            Some((value, op)) => {
                let operands = frame.operands(value);
                frame.values[value.index()] = match (op, compute(op, frame.function.ty(value), &operands)) {
                    (Op::Param(index), _) => frame.arguments.get(index as usize).cloned(),
                    (_, Some(lanes)) => Some(Datum::Lanes(lanes)),
                    _ => memory.execute(op, frame.function.ty(value), &operands, frame.id)?,
                };
                frame.position += 1;
            }
        }
    }
    Err(Stopped::TooLong)
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, arguments: Vec<Datum>, id: u32) -> Self {
        let mut targets = vec![0; function.body().len()];
        let (mut ifs, mut loops): (Vec<usize>, Vec<Vec<usize>>) = Default::default();
        for (position, &value) in function.body().iter().enumerate() {
            match function.op(value) {
                Op::If => ifs.push(position),
                op @ (Op::Else | Op::EndIf) => {
                    ifs.pop().into_iter().for_each(|previous| targets[previous] = position);
                    ifs.extend((op == Op::Else).then_some(position));
                }
                Op::Loop => loops.push(vec![position]),
                Op::Break | Op::Continue | Op::Continuing => {
                    loops.last_mut().into_iter().for_each(|it| it.push(position))
                }
                Op::EndLoop => {
                    let parts = loops.pop().unwrap_or_default();
                    targets[position] = parts[0];
                    for &part in &parts {
                        let continues = function.op(function.body()[part]) == Op::Continue;
                        targets[part] = if continues { parts[parts.len() - 1] } else { position };
                    }
                }
                _ => {}
            }
        }
        Self { function, targets, values: vec![None; function.id_bound()], arguments, position: 0, id }
    }

    fn value(&self, value: Value) -> Datum {
        let known = match self.function.op(value) {
            Op::Param(index) => self.arguments.get(index as usize),
            _ => self.values[value.index()].as_ref(),
        };
        let constant = self.function.constant(value);
        known
            .cloned()
            .unwrap_or_else(|| Datum::Lanes(Lanes::from_fn(self.function.ty(value), |lane| Some(constant?.bits[lane]))))
    }

    fn operands(&self, value: Value) -> Vec<Datum> {
        self.function.operands(value).iter().map(|&operand| self.value(operand)).collect()
    }

    /// Follows a marker or jump, and gives the phis at its target their values all at once.
    fn control(&mut self, edge: Value, op: Op) -> Result<(), Stopped> {
        let goes_on = match op {
            Op::If => self.value(self.function.operand(edge, 0)).lanes().index()? != 0,
            _ => matches!(op, Op::EndIf | Op::Loop | Op::Continuing),
        };
        self.position = 1 + if goes_on { self.position } else { self.targets[self.position] };
        let phis =
            self.function.body()[self.position..].iter().take_while(|&&value| self.function.op(value) == Op::Phi);
        let source =
            |&phi: &Value| (phi, self.function.phi_sources(phi).find(|it| it.0 == edge).map(|it| self.value(it.1)));
        for (phi, datum) in phis.map(source).collect::<Vec<_>>() {
            self.values[phi.index()] = datum;
            self.position += 1;
        }
        Ok(())
    }
}

impl Datum {
    fn lanes(&self) -> Lanes {
        match self {
            Self::Lanes(lanes) => *lanes,
            Self::Pointer(_) => Lanes::from_fn(ValueType::INT, |_| None),
        }
    }
}

/// The result of an instruction that needs nothing but its operands.
fn compute(op: Op, ty: ValueType, operands: &[Datum]) -> Option<Lanes> {
    let operands: Vec<Lanes> = operands.iter().map(Datum::lanes).collect();
    Some(match op {
        Op::Swizzle(pattern) => Lanes::from_fn(ty, |lane| operands[0].get(pattern[lane].into())),
        Op::Vector => Lanes::from_fn(ty, |lane| operands[lane].get(0)),
        Op::Derivative(..) => Lanes::from_fn(ty, |lane| operands[0].get(lane).map(|_| 0)),
        Op::Alu(Alu::Select) => {
            Lanes::from_fn(ty, |lane| operands[if operands[0].get(lane)? != 0 { 1 } else { 2 }].get(lane))
        }
        Op::Alu(alu) => {
            let result = alu.evaluate(ty, &operands.iter().map(|operand| operand.bits).collect::<Vec<_>>());
            let undefined = operands.iter().fold(0, |mask, operand| mask | operand.undefined);
            let is_whole = matches!(alu.shape(), Shape::Reduce | Shape::Fixed(..));
            Lanes::from_fn(ty, |lane| {
                let is_defined = if is_whole { undefined == 0 } else { undefined >> lane & 1 == 0 };
                (is_defined && (!ty.kind.is_float() || result.float(lane).is_finite())).then_some(result.bits[lane])
            })
        }
        _ => return None,
    })
}
