//! Appends instructions to a function's body. Arithmetic on constants folds instead.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::function::Operands;
use super::{Alu, Constant, Function, Kind, Local, LocalId, Mode, Op, Type, Types, Value, ValueType, VarId, Variables};

/// The payload of an [`Op::Swizzle`] that picks these lanes.
#[inline]
pub(super) fn swizzle_pattern(lanes: &[u8]) -> [u8; 4] {
    std::array::from_fn(|position| if position < lanes.len() { lanes[position] } else { 0 })
}

impl Function {
    /// Appends an instruction as it is.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: ValueType, operands: &[Value]) -> Value {
        let value = self.create(op, ty, operands);
        self.body.push(value);
        value
    }

    /// Appends an instruction that has no result, such as a marker.
    pub fn emit_void(&mut self, op: Op, operands: &[Value]) -> Value {
        self.emit(op, ValueType::VOID, operands)
    }

    /// Appends a fresh copy of an instruction. To wrap a value, replace it with a use of its copy.
    pub fn emit_copy_of(&mut self, value: Value) -> Value {
        let copy = self.emit(self.op(value), self.ty(value), &Operands::from_slice(self.operands(value)));
        self.set_exact(copy, self.is_exact(value));
        self.set_precision(copy, self.precision(value));
        self.pass_name_on(value, copy);
        copy
    }

    /// A boolean constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.integer_of(ValueType::BOOL, value.into())
    }

    /// A 32-bit integer constant.
    pub fn uint(&mut self, value: u32) -> Value {
        self.integer_of(ValueType::INT, value.into())
    }

    /// A single-precision constant.
    pub fn float(&mut self, value: f32) -> Value {
        self.float_of(ValueType::FLOAT, value.into())
    }

    /// `value` in every lane of an integer or boolean type. Zero suits any type.
    pub fn integer_of(&mut self, ty: ValueType, value: i64) -> Value {
        self.intern(Constant::from_fn(ty, |_| ty.kind.integer_bits(value as u64)))
    }

    /// `value` in every lane of a floating-point type.
    pub fn float_of(&mut self, ty: ValueType, value: f64) -> Value {
        self.intern(Constant::from_fn(ty, |_| ty.kind.float_bits(value)))
    }

    /// Arithmetic other than a conversion.
    pub fn alu(&mut self, op: Alu, operands: &[Value]) -> Value {
        self.alu_as(op, op.result_type(|position| self.ty(operands[position])), operands)
    }

    /// A conversion to `kind`.
    pub fn convert(&mut self, op: Alu, kind: Kind, operand: Value) -> Value {
        self.alu_as(op, self.ty(operand).with_kind(kind), &[operand])
    }

    /// Arithmetic with a stated result type.
    pub fn alu_as(&mut self, op: Alu, ty: ValueType, operands: &[Value]) -> Value {
        self.fold(op, ty, operands).unwrap_or_else(|| self.emit(Op::Alu(op), ty, operands))
    }

    /// The result of arithmetic whose operands are all constants.
    #[inline]
    pub(crate) fn fold(&mut self, op: Alu, ty: ValueType, operands: &[Value]) -> Option<Value> {
        if !operands.iter().all(|&operand| matches!(self.op(operand), Op::Const(_))) {
            return None;
        }
        Some(self.evaluate(op, ty, operands))
    }

    #[inline(never)]
    fn evaluate(&mut self, op: Alu, ty: ValueType, operands: &[Value]) -> Value {
        let constants: SmallVec<[Constant; 4]> = operands.iter().filter_map(|&at| self.constant(at).copied()).collect();
        self.intern(op.evaluate(ty, &constants))
    }

    /// These lanes of a value.
    pub fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        let ty = self.ty(value).with_lanes(lanes.len() as u8);
        if ty == self.ty(value) && lanes.iter().zip(0..).all(|(&lane, position)| lane == position) {
            return value;
        }
        if let Some(&constant) = self.constant(value) {
            return self.intern(Constant::from_fn(ty, |at| constant.bits[usize::from(lanes[at])]));
        }
        match self.op(value) {
            Op::Undef => self.undef(ty),
            Op::Vector if lanes.len() == 1 => self.operand(value, lanes[0].into()),
            Op::Swizzle(inner) => {
                let composed = swizzle_pattern(lanes).map(|lane| inner[usize::from(lane)]);
                self.swizzle(self.operand(value, 0), &composed[..lanes.len()])
            }
            _ => self.emit(Op::Swizzle(swizzle_pattern(lanes)), ty, &[value]),
        }
    }

    /// One lane of a value.
    pub fn lane(&mut self, value: Value, lane: u8) -> Value {
        self.swizzle(value, &[lane])
    }

    /// The first `lanes` lanes of a value.
    pub fn truncate(&mut self, value: Value, lanes: u8) -> Value {
        self.swizzle(value, &[0, 1, 2, 3][..lanes.into()])
    }

    /// A scalar in each of `lanes` lanes. A vector stays as it is.
    #[inline]
    pub fn splat(&mut self, value: Value, lanes: u8) -> Value {
        if self.ty(value).lanes == 1 { self.swizzle(value, &[0; 4][..lanes.into()]) } else { value }
    }

    /// The vector of one to four scalars.
    pub fn vector(&mut self, scalars: &[Value]) -> Value {
        let ty = self.ty(scalars[0]).with_lanes(scalars.len() as u8);
        if let &[scalar] = scalars {
            return scalar;
        }
        let mut bits = [0; 4];
        for (lane, &scalar) in bits.iter_mut().zip(scalars) {
            let Some(constant) = self.constant(scalar) else { return self.emit(Op::Vector, ty, scalars) };
            *lane = constant.bits[0];
        }
        self.intern(Constant { ty, bits })
    }

    /// The vector whose lanes `lane` builds.
    pub fn vector_from(&mut self, lanes: u8, mut lane: impl FnMut(&mut Self, u8) -> Value) -> Value {
        let mut scalars = Operands::new();
        for index in 0..lanes {
            scalars.push(lane(self, index));
        }
        self.vector(&scalars)
    }

    /// `condition ? yes : no`, where the condition may be a scalar.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let condition = self.splat(condition, self.ty(yes).lanes);
        self.alu(Alu::Select, &[condition, yes, no])
    }

    /// Adds a local variable.
    pub fn add_local(&mut self, name: impl Into<SmolStr>, ty: Type) -> LocalId {
        self.locals.push(Local { name: name.into(), ty, precise: false, precision: None });
        LocalId(self.locals.len() as u32 - 1)
    }

    /// The deref of a local.
    #[inline]
    pub fn deref_local(&mut self, local: LocalId) -> Value {
        self.emit(Op::DerefLocal(local, self.locals[local.index()].ty), ValueType::deref(Mode::Local), &[])
    }

    /// The deref of a global variable.
    pub fn deref_var(&mut self, variables: &Variables, id: VarId) -> Value {
        self.emit(Op::DerefVar(id, variables[id].ty), ValueType::deref(variables[id].mode), &[])
    }

    /// The deref of an element or column.
    pub fn deref_array(&mut self, types: &Types, parent: Value, index: Value) -> Value {
        let (element, _) = types.element(self.deref_type(parent)).expect("a type with elements");
        self.emit(Op::DerefArray(element), self.ty(parent), &[parent, index])
    }

    /// The deref of the element or column at a constant index.
    pub fn deref_element(&mut self, types: &Types, parent: Value, index: u32) -> Value {
        let index = self.uint(index);
        self.deref_array(types, parent, index)
    }

    /// The deref of a member.
    pub fn deref_field(&mut self, types: &Types, parent: Value, index: u32) -> Value {
        let ty = types.as_struct(self.deref_type(parent)).expect("a structure").fields[index as usize].ty;
        self.emit(Op::DerefField(index, ty), self.ty(parent), &[parent])
    }

    /// Reads a scalar, a vector or a subroutine's index.
    #[inline]
    pub fn load(&mut self, deref: Value) -> Value {
        self.emit(Op::Load, self.deref_type(deref).value_type().unwrap_or(ValueType::INT), &[deref])
    }

    /// Writes a whole scalar or vector.
    pub fn store(&mut self, deref: Value, value: Value) {
        self.emit_void(Op::Store(self.ty(value).full_mask()), &[deref, value]);
    }

    /// `if condition { arm }`
    pub fn if_then(&mut self, condition: Value, arm: impl FnOnce(&mut Self)) {
        self.emit_void(Op::If, &[condition]);
        arm(self);
        self.emit_void(Op::Else, &[]);
        self.emit_void(Op::EndIf, &[]);
    }

    /// Like [`Self::if_else_value`] for arms that stand for one instruction, `original`, which may have no result.
    /// Gives the phi, which takes the original's precision, or else the `end_if`.
    pub(crate) fn if_else_for(
        &mut self,
        original: Value,
        condition: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        if self.ty(original) != ValueType::VOID {
            let phi = self.if_else_value(condition, arm);
            self.set_precision(phi, self.precision(original));
            return phi;
        }
        self.emit_void(Op::If, &[condition]);
        arm(self, true);
        self.emit_void(Op::Else, &[]);
        arm(self, false);
        self.emit_void(Op::EndIf, &[])
    }

    /// The value of whichever arm runs. `arm` builds the first when given `true`, and then the second.
    pub fn if_else_value(&mut self, condition: Value, mut arm: impl FnMut(&mut Self, bool) -> Value) -> Value {
        self.emit_void(Op::If, &[condition]);
        let yes = arm(self, true);
        let first_edge = self.emit_void(Op::Else, &[]);
        let no = arm(self, false);
        let second_edge = self.emit_void(Op::EndIf, &[]);
        self.emit_phi(self.ty(yes), [(first_edge, yes), (second_edge, no)])
    }
}
