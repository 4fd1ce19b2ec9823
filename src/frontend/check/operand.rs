//! What an expression evaluates to, and how that is read, written and copied.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scope::{ReadOnly, Role};
use super::{At, Checker};
use crate::frontend::builtins::Columns;
pub use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::report::Checked;
use crate::nir::{Access, Alu, Constant, Contents, Function, Mode, Numeric, Op, Type, Value, VarId, Variable};

/// The variable for each constant aggregate that needed an address, and the constant that its key points into.
pub type Tables = FxHashMap<(usize, Type), (VarId, Arc<[u64]>)>;

#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub form: Form,
    /// Whether it is a constant expression. If so, its form holds only constants.
    pub constant: bool,
    pub at: At,
}

#[derive(Clone, Debug)]
pub enum Form {
    Void,
    /// A scalar or vector in the first entry, or the columns of a matrix.
    Values(Columns),
    /// A constant array or structure: scalars in order, from an offset.
    Table(Arc<[u64]>, usize),
    /// Memory that has not been read yet. Arrays, structures and opaque values always stay in this form.
    Place(Place),
    /// An input or output block and the indices so far, waiting for a member to be selected.
    Instance {
        binding: usize,
        indices: SmallVec<[Value; 2]>,
        read_only: Option<ReadOnly>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub deref: Value,
    pub binding: Option<u32>,
    /// Whether it is all of its binding.
    pub whole: bool,
    pub read_only: Option<ReadOnly>,
    /// The lanes that a swizzle selects, and how many.
    pub swizzle: Option<([u8; 4], u8)>,
    /// A run-time index among those lanes.
    pub lane: Option<Value>,
}

impl Place {
    pub fn temporary(deref: Value) -> Self {
        Self { deref, binding: None, whole: false, read_only: Some(ReadOnly::Temporary), swizzle: None, lane: None }
    }
}

impl Operand {
    pub fn value(ty: Type, value: Value, constant: bool, at: At) -> Self {
        Self { ty, form: Form::Values([value; 4]), constant, at }
    }

    pub fn place(ty: Type, place: Place, at: At) -> Self {
        Self { ty, form: Form::Place(place), constant: false, at }
    }

    pub fn void(at: At) -> Self {
        Self { ty: Type::VOID, form: Form::Void, constant: false, at }
    }

    /// The columns of a numeric operand that has been read.
    pub fn columns(&self) -> Columns {
        match self.form {
            Form::Values(columns) => columns,
            _ => unreachable!("numeric operands are read before use"),
        }
    }

    /// The value of a scalar or vector that has been read.
    pub fn first(&self) -> Value {
        self.columns()[0]
    }
}

/// The choice that a run-time index makes among `count` values.
pub fn choose(
    code: &mut Function,
    index: Value,
    count: u8,
    mut option: impl FnMut(&mut Function, u8) -> Value,
) -> Value {
    (1..count).fold(option(code, 0), |chosen, position| {
        let (number, candidate) = (code.uint(position.into()), option(code, position));
        let matches = code.alu(Alu::IEq, &[index, number]);
        code.select(matches, candidate, chosen)
    })
}

impl Checker<'_> {
    /// The constant of type `ty` whose scalars start at `offset`.
    pub(super) fn constant_operand(&mut self, ty: Type, bits: &Arc<[u64]>, offset: usize, at: At) -> Operand {
        let form = match ty.numeric() {
            Some(shape) => Form::Values(columns_from(shape.columns, |column| {
                let first = offset + column * usize::from(shape.rows);
                self.code.intern(Constant::from_fn(shape.column_value(), |lane| bits[first + lane]))
            })),
            None => Form::Table(bits.clone(), offset),
        };
        Operand { ty, form, constant: true, at }
    }

    /// Appends the scalars of a constant expression.
    pub(super) fn append_bits(&self, operand: &Operand, bits: &mut Vec<u64>) {
        match (&operand.form, operand.ty.numeric()) {
            (Form::Table(all, offset), _) => {
                bits.extend(&all[*offset..][..self.ir.types.components(operand.ty) as usize])
            }
            (Form::Values(columns), Some(shape)) => {
                let constants = columns[..shape.columns.into()].iter().filter_map(|&column| self.code.constant(column));
                bits.extend(constants.flat_map(Constant::lanes));
            }
            _ => {}
        }
    }

    pub(super) fn bits_of(&self, operand: &Operand) -> Arc<[u64]> {
        match &operand.form {
            Form::Table(all, 0) if all.len() == self.ir.types.components(operand.ty) as usize => all.clone(),
            _ => {
                let mut bits = Vec::new();
                self.append_bits(operand, &mut bits);
                bits.into()
            }
        }
    }

    /// Uses an operand's value: loads it if it is numeric, and records the read.
    #[inline]
    pub(super) fn read(&mut self, mut operand: Operand) -> Checked<Operand> {
        match operand.form {
            Form::Place(place) => {
                self.note_read(place, operand.ty, operand.at)?;
                if let Some(shape) = operand.ty.numeric() {
                    operand.form = Form::Values(self.load(place, shape));
                }
            }
            Form::Instance { .. } => {
                bail!(self, OPERAND_TYPE, operand.at, "a block is not a value; select one of its members")
            }
            _ => {}
        }
        Ok(operand)
    }

    pub(super) fn note_read(&mut self, place: Place, ty: Type, at: At) -> Checked<()> {
        let Some(index) = place.binding.map(|index| index as usize) else { return Ok(()) };
        if self.bindings[index].usage.read.is_none() {
            self.bindings[index].usage.read = Some(self.span(at));
            self.check_initialized(index, at);
        }
        let forbidden =
            self.bindings[index].access.contains(Access::WRITEONLY) && !self.ir.types.contains(ty, Contents::IMAGE);
        ensure!(!forbidden, self, MEMORY_ACCESS, at, "this reads a variable that is `writeonly`");
        Ok(())
    }

    pub(super) fn load(&mut self, place: Place, shape: Numeric) -> Columns {
        let (code, types) = (&mut self.code, &self.ir.types);
        if shape.columns > 1 {
            return columns_from(shape.columns, |column| {
                let deref = code.deref_element(types, place.deref, column as u32);
                code.load(deref)
            });
        }
        let whole = code.load(place.deref);
        [self.select_from(whole, &place); 4]
    }

    /// The lanes of a whole vector that a place selects.
    pub(super) fn select_from(&mut self, whole: Value, place: &Place) -> Value {
        let code = &mut self.code;
        let value = place.swizzle.map_or(whole, |(lanes, count)| code.swizzle(whole, &lanes[..count.into()]));
        place.lane.map_or(value, |index| choose(code, index, code.ty(value).lanes, |code, lane| code.lane(value, lane)))
    }

    /// Checks that an operand can be assigned to, and records the write.
    pub(super) fn writable(&mut self, operand: &Operand) -> Checked<Place> {
        let reason = match operand.form {
            Form::Place(_) if self.ir.types.contains(operand.ty, Contents::OPAQUE) => "an opaque variable",
            Form::Place(place @ Place { read_only: None, binding: Some(index), .. }) => {
                let span = self.span(operand.at);
                let binding = &mut self.bindings[index as usize];
                binding.usage.written.get_or_insert(span);
                if !binding.access.contains(Access::READONLY) {
                    self.effects += 1;
                    return Ok(place);
                }
                "a variable that is `readonly`"
            }
            Form::Place(Place { read_only: Some(ReadOnly::Input), .. }) => "an input",
            Form::Place(Place { read_only: Some(ReadOnly::Uniform), .. }) => "a uniform",
            Form::Place(Place { read_only: Some(ReadOnly::Constant), .. }) => "a `const` variable",
            Form::Place(Place { read_only: Some(ReadOnly::RepeatedLane), .. }) => "a swizzle that repeats a component",
            Form::Place(Place { read_only: Some(ReadOnly::LoopIndex), .. }) => "the index of a loop in WebGL 1",
            Form::Place(Place { read_only: Some(ReadOnly::OtherVertex), .. }) => {
                "a per-vertex output unless `gl_InvocationID` indexes it"
            }
            _ if operand.constant => "a constant",
            _ => "the result of an expression",
        };
        let reported = error!(self, NOT_ASSIGNABLE, operand.at, "cannot assign to {reason}");
        if let Form::Place(Place { binding: Some(index), .. }) = operand.form
            && !self.is_implicit(index as usize)
        {
            self.report.note(self.bindings[index as usize].span, "declared here");
        }
        Err(reported)
    }

    fn is_implicit(&self, binding: usize) -> bool {
        matches!(self.bindings[binding].role, Role::Declaration(index) if !self.interface.declarations[index].explicit)
    }

    /// Writes a value that has been read, and has the place's type.
    pub(super) fn store(&mut self, place: Place, value: &Operand) {
        match (&value.form, value.ty.numeric()) {
            (Form::Values(columns), Some(Numeric { columns: count @ 2.., .. })) => {
                for (index, &column) in (0..count.into()).zip(columns) {
                    let deref = self.code.deref_element(&self.ir.types, place.deref, index);
                    self.code.store(deref, column);
                }
            }
            (&Form::Values([value, ..]), _) if place.swizzle.is_none() && place.lane.is_none() => {
                self.code.store(place.deref, value);
            }
            (&Form::Values([value, ..]), _) => self.store_lanes(place, value),
            _ => {
                let source = self.address(value);
                self.code.emit_void(Op::Copy, &[place.deref, source]);
            }
        }
    }

    fn store_lanes(&mut self, place: Place, value: Value) {
        let code = &mut self.code;
        let width = code.deref_type(place.deref).numeric().map_or(1, |shape| shape.rows);
        let (lanes, count) = place.swizzle.unwrap_or(([0, 1, 2, 3], width));
        let lanes = &lanes[..count.into()];
        let Some(index) = place.lane else {
            let mut spread = [0; 4];
            lanes.iter().zip(0..).for_each(|(&lane, position)| spread[usize::from(lane)] = position);
            let value = code.swizzle(value, &spread[..width.into()]);
            code.emit_void(Op::Store(lanes.iter().map(|lane| 1 << lane).sum()), &[place.deref, value]);
            return;
        };
        // Other invocations may write the other lanes, so this must not write back what it read.
        let value = code.splat(value, width);
        for (&lane, position) in lanes.iter().zip(0..) {
            let position = code.uint(position);
            let matches = code.alu(Alu::IEq, &[index, position]);
            code.if_then(matches, |code| _ = code.emit_void(Op::Store(1 << lane), &[place.deref, value]));
        }
    }

    /// A deref that holds an operand which has been read.
    pub(super) fn address(&mut self, operand: &Operand) -> Value {
        match &operand.form {
            Form::Place(place) => place.deref,
            Form::Table(bits, offset) => {
                let key = (bits[*offset..].as_ptr().addr(), operand.ty);
                if !self.tables.contains_key(&key) {
                    let table = Variable {
                        initializer: Some(self.bits_of(operand)),
                        ..Variable::new("table", operand.ty, Mode::Constant)
                    };
                    self.tables.insert(key, (self.ir.variables.add(table), bits.clone()));
                }
                self.code.deref_var(&self.ir.variables, self.tables[&key].0)
            }
            _ => self.copy_to_temporary(operand).deref,
        }
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let local = self.code.add_local("", ty);
        Place::temporary(self.code.deref_local(local))
    }

    pub(super) fn copy_to_temporary(&mut self, operand: &Operand) -> Place {
        let temporary = self.temporary(operand.ty);
        self.store(temporary, operand);
        temporary
    }

    /// Builds code at an earlier position of the body, for what turns out to be needed there.
    pub(super) fn insert_at<T>(&mut self, position: usize, build: impl FnOnce(&mut Self) -> T) -> T {
        let end = self.code.body.len();
        let result = build(self);
        let added = self.code.body.len() - end;
        self.code.body[position..].rotate_right(added);
        result
    }
}
