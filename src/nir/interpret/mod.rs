//! Runs one invocation of a shader, at any stage of lowering, to show that a pass keeps its meaning.
//!
//! Arithmetic goes through [`Alu::evaluate`](super::Alu::evaluate), as constant folding does. The interpreter also
//! follows which lanes the language leaves undefined, because an optimiser may give those any value. They include
//! infinities and NaNs, which inexact rewrites need not keep. With no neighbours, every derivative is 0.

mod memory;

use std::collections::BTreeMap;

use memory::{Memory, Pointer};
use smol_str::SmolStr;

use super::{Alu, Constant, Function, Op, OpenConstructs, Scalar, Shader, Shape, SideTable, Slot, Value, ValueType};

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
    targets: Targets,
    values: SideTable<Value, Option<Datum>>,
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
            None | Some((_, Op::Return)) => {
                stack.pop();
            }
            // Only its neighbours could tell that a helper invocation runs on.
            Some((_, Op::Discard | Op::Demote)) => {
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
                frame.values[value] = match (op, compute(op, frame.function.ty(value), &operands)) {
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

/// For each marker and jump that can leave the order of the body, the position of the marker that it goes to.
type Targets = SideTable<Value, Option<usize>>;

/// The parts of a loop whose targets are not known before its end.
struct OpenLoop {
    start: usize,
    breaks: Vec<Value>,
    continues: Vec<Value>,
}

fn find_targets(function: &Function) -> Targets {
    let mut targets = function.value_table(None);
    // The state of an `if` is the marker that starts its current arm.
    let mut open = OpenConstructs::<Value, OpenLoop>::default();
    for (position, &value) in function.body().iter().enumerate() {
        match function.op(value) {
            Op::If => open.enter_if(value),
            Op::Else => {
                targets[open.leave_if()] = Some(position);
                open.enter_if(value);
            }
            Op::EndIf => targets[open.leave_if()] = Some(position),
            Op::Loop => open.enter_loop(OpenLoop { start: position, breaks: Vec::new(), continues: Vec::new() }),
            Op::Break => open.current_loop().breaks.push(value),
            Op::Continue => open.current_loop().continues.push(value),
            Op::Continuing => {
                for &jump in &open.current_loop().continues {
                    targets[jump] = Some(position);
                }
            }
            Op::EndLoop => {
                let ended = open.leave_loop();
                targets[value] = Some(ended.start);
                for jump in ended.breaks {
                    targets[jump] = Some(position);
                }
            }
            _ => {}
        }
    }
    targets
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, arguments: Vec<Datum>, id: u32) -> Self {
        Self {
            function,
            targets: find_targets(function),
            values: function.value_table(None),
            arguments,
            position: 0,
            id,
        }
    }

    fn value(&self, value: Value) -> Datum {
        let known = match self.function.op(value) {
            Op::Param(index) => self.arguments.get(index as usize),
            _ => self.values[value].as_ref(),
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
        let enters_first_arm = op == Op::If && self.value(self.function.operand(edge, 0)).lanes().index()? != 0;
        if !enters_first_arm && let Some(target) = self.targets[edge] {
            self.position = target;
        }
        self.position += 1;

        let phis = self.function.leading_phis(&self.function.body()[self.position..]);
        let on_edge = |&phi: &Value| self.function.phi_source(phi, edge).map(|source| self.value(source));
        let data: Vec<Option<Datum>> = phis.iter().map(on_edge).collect();
        for (&phi, datum) in phis.iter().zip(data) {
            self.values[phi] = datum;
        }
        self.position += phis.len();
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
