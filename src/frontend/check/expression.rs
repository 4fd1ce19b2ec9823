//! Expressions: names, literals, assignment, and the operators that choose what to evaluate.

use glsl_lang::ast::{self, BinaryOpData, ExprData, UnaryOpData};

use super::operand::{Form, Operand, Place, columns_from};
use super::operator::compound_operator;
use super::scope::{Meaning, Storage};
use super::{At, Checker, at};
use crate::diagnostics::codes;
use crate::frontend::language as feature;
use crate::frontend::parse::literal::{self, Literal};
use crate::frontend::report::Checked;
use crate::nir::{Alu, Constant, Contents, Op, Scalar, Type, Value, ValueType};

impl Checker<'_> {
    /// Evaluates an expression, leaving a variable unread so that it can be assigned to.
    pub(super) fn expression(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let here = at(expression);
        match &expression.content {
            ExprData::Variable(_) => self.variable(here),
            &ExprData::BoolConst(value) => Ok(Operand::value(Type::BOOL, self.code.bool(value), true, here)),
            ExprData::IntConst(_) | ExprData::UIntConst(_) | ExprData::FloatConst(_) | ExprData::DoubleConst(_) => {
                self.number(here)
            }
            ExprData::Unary(operator, operand) => match operator.content {
                UnaryOpData::Inc => self.step(operand, BinaryOpData::Add, false, here),
                UnaryOpData::Dec => self.step(operand, BinaryOpData::Sub, false, here),
                _ => self.unary(operator, operand, here),
            },
            ExprData::PostInc(operand) => self.step(operand, BinaryOpData::Add, true, here),
            ExprData::PostDec(operand) => self.step(operand, BinaryOpData::Sub, true, here),
            ExprData::Binary(operator, left, right) => match operator.content {
                BinaryOpData::And => self.short_circuit(true, left, right, here),
                BinaryOpData::Or => self.short_circuit(false, left, right, here),
                _ => self.binary_expression(operator, left, right, here),
            },
            ExprData::Ternary(condition, yes, no) => self.conditional(condition, yes, no, here),
            ExprData::Assignment(target, operator, value) => {
                let value = self.assignment(target, operator, value, here)?;
                Ok(self.frozen(value))
            }
            ExprData::Bracket(base, index) => self.index(base, index, here),
            ExprData::Dot(base, name) => self.field(base, at(name), here),
            ExprData::FunCall(callee, arguments) => self.call(callee, arguments, here),
            ExprData::Comma(first, second) => self.sequence(first, second, here),
        }
    }

    /// Evaluates an expression and reads it.
    pub(super) fn value(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let operand = self.expression(expression)?;
        self.read(operand)
    }

    pub(super) fn condition(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let operand = self.value(expression)?;
        self.check_condition(operand)
    }

    pub(super) fn check_condition(&mut self, operand: Operand) -> Checked<Operand> {
        ensure!(
            operand.ty == Type::BOOL,
            self,
            TYPE_MISMATCH,
            operand.at,
            "expected `bool`, found {}",
            self.show(operand.ty)
        );
        Ok(operand)
    }

    /// The value of an integer constant expression. `what` names its purpose.
    pub(super) fn constant_integer(&mut self, expression: &ast::Expr, what: &str) -> Checked<i64> {
        let operand = self.value(expression)?;
        let Operand { ty, at, .. } = operand;
        ensure!(
            matches!(ty, Type::INT | Type::UINT),
            self,
            TYPE_MISMATCH,
            at,
            "{what} must be an integer, not {}",
            self.show(ty)
        );
        self.known_integer(&operand)
            .ok_or_else(|| error!(self, NOT_CONSTANT, at, "{what} must be a constant expression"))
    }

    /// The value of an `int` or `uint` that has been read, if it is a constant expression.
    pub(super) fn known_integer(&self, operand: &Operand) -> Option<i64> {
        let constant = self.code.constant(operand.first()).filter(|_| operand.constant)?;
        Some(if operand.ty == Type::INT { constant.signed(0) } else { constant.bits[0] as i64 })
    }

    fn variable(&mut self, name: At) -> Checked<Operand> {
        match self.lookup(name) {
            Some(Meaning::Variable(binding)) => Ok(self.binding_operand(binding, name)),
            Some(Meaning::Poisoned(reported)) => Err(reported),
            Some(_) => bail!(self, UNDECLARED, name, "`{}` is not a variable", self.name(name)),
            None => Err(self.undeclared(name, "variable")),
        }
    }

    pub(super) fn binding_operand(&mut self, index: usize, at: At) -> Operand {
        let binding = &self.bindings[index];
        let (ty, read_only) = (binding.ty, binding.read_only);
        let deref = match binding.storage {
            Storage::Local(local) => self.code.deref_local(local),
            Storage::Reference(deref) => deref,
            Storage::Global(variable) => self.code.deref_var(&self.ir.variables, variable),
            Storage::Member(variable, field) => {
                let block = self.code.deref_var(&self.ir.variables, variable);
                self.code.deref_field(&self.ir.types, block, field)
            }
            Storage::Instance => {
                let form = Form::Instance { binding: index, indices: Default::default(), read_only };
                return Operand { ty, form, constant: false, at };
            }
            Storage::Constant(ref bits) => return self.constant_operand(ty, &bits.clone(), 0, at),
        };
        Operand::place(ty, Place { binding: Some(index as u32), whole: true, read_only, ..Place::temporary(deref) }, at)
    }

    fn number(&mut self, at: At) -> Checked<Operand> {
        let text = self.name(at);
        let Some(Literal { scalar, bits, float_suffix }) = literal::parse(text) else {
            bail!(self, LITERAL, at, "`{text}` is not a number");
        };
        match scalar {
            Scalar::Uint => self.require(feature::INTEGERS, at, "unsigned integers")?,
            Scalar::Double => self.require(feature::DOUBLES, at, "doubles")?,
            Scalar::Int64 | Scalar::Uint64 => self.require(feature::INT64, at, "64-bit integers")?,
            Scalar::Float if float_suffix && self.is_es() => self.require(feature::V120, at, "the suffix `f`")?,
            Scalar::Float if float_suffix && !self.has(feature::V120) => {
                self.leniency(
                    codes::FLOAT_SUFFIX,
                    at,
                    format!("{} does not have the suffix `f`", self.language.version),
                );
            }
            _ => {}
        }
        let wrapped = scalar.kind().integer_bits(bits);
        ensure!(wrapped == bits || !self.has(feature::V130), self, LITERAL, at, "`{text}` does not fit in 32 bits");
        let value = self.code.intern(Constant { ty: ValueType::new(scalar.kind(), 1), bits: [wrapped, 0, 0, 0] });
        Ok(Operand::value(Type::scalar(scalar), value, true, at))
    }

    fn sequence(&mut self, first: &ast::Expr, second: &ast::Expr, at: At) -> Checked<Operand> {
        let (first, second) = (self.value(first), self.value(second));
        let (first, second) = (first?, second?);
        self.check_webgl_choice(first.ty, ",", at).and_then(|()| self.check_webgl_choice(second.ty, ",", at))?;
        self.sequences += 1;
        let constant = first.constant && second.constant && !self.language.version.at_least(430, 300);
        Ok(Operand { constant, at, ..self.frozen(second) })
    }

    pub(super) fn assignment(
        &mut self,
        target: &ast::Expr,
        operator: &ast::AssignmentOp,
        value: &ast::Expr,
        here: At,
    ) -> Checked<Operand> {
        let (target, value) = (self.expression(target), self.expression(value));
        let (target, value) = (target?, value?);
        if matches!(target.form, Form::Instance { .. }) && operator.content == ast::AssignmentOpData::Equal {
            return self.copy_block(&target, &value).map(|()| Operand::void(here));
        }
        let mut value = self.read(value)?;
        if let Some(arithmetic) = compound_operator(operator) {
            let current = self.read(target.clone())?;
            value = self.binary(&arithmetic, at(operator), current, value, here)?;
        }
        let place = self.writable(&target)?;
        self.check_whole_array(target.ty, here, "assignment of arrays")?;
        let value = self.coerce(value, target.ty)?;
        self.store(place, &value);
        Ok(Operand { constant: false, at: here, ..value })
    }

    /// Assigns one input or output block to another that has the same name and members.
    fn copy_block(&mut self, target: &Operand, source: &Operand) -> Checked<()> {
        let outline = |block: &Operand| {
            let structure =
                self.ir.types.as_struct(block.ty).filter(|_| matches!(block.form, Form::Instance { .. }))?;
            Some((&structure.name, structure.fields.iter().map(|field| (&field.name, field.ty)).collect::<Vec<_>>()))
        };
        let Some(members) =
            outline(target).filter(|own| Some(own) == outline(source).as_ref()).map(|(_, all)| all.len())
        else {
            bail!(
                self,
                TYPE_MISMATCH,
                source.at,
                "expected a block like {}, found {}",
                self.show(target.ty),
                self.show(source.ty)
            );
        };
        (0..members).try_for_each(|index| {
            let (member, value) =
                (self.member(target.clone(), index, target.at), self.member(source.clone(), index, source.at));
            self.check_whole_array(member.ty, target.at, "assignment of arrays")?;
            let (place, value) = (self.writable(&member)?, self.read(value)?);
            self.store(place, &value);
            Ok(())
        })
    }

    /// Checks a use of a value as a whole, which is what early versions cannot do with arrays.
    pub(super) fn check_whole_array(&mut self, ty: Type, at: At, what: &str) -> Checked<()> {
        let contents = self.ir.types.summary(ty).contents;
        if contents.contains(Contents::ARRAY) && (self.is_es() || self.ir.types.as_array(ty).is_some()) {
            self.require(feature::V120, at, what)?;
        }
        ensure!(
            !contents.contains(Contents::UNSIZED),
            self,
            UNSIZED_ARRAY,
            at,
            "an array without a size cannot be used as a whole"
        );
        Ok(())
    }

    /// `++` and `--`.
    fn step(&mut self, operand: &ast::Expr, operator: BinaryOpData, gives_old: bool, at: At) -> Checked<Operand> {
        let target = self.expression(operand)?;
        let Some(shape) = target.ty.numeric().filter(|shape| shape.scalar != Scalar::Bool) else {
            bail!(self, OPERAND_TYPE, at, "cannot increment or decrement {}", self.show(target.ty));
        };
        let old = self.read(target.clone())?;
        let place = self.writable(&target)?;
        let one = self.code.uint(1);
        let one = self.convert(Operand::value(Type::INT, one, true, at), shape.scalar);
        let new = self.binary(&operator, at, old.clone(), one, at)?;
        self.store(place, &new);
        Ok(Operand { at, ..if gives_old { old } else { new } })
    }

    /// `&&` if `is_and`, else `||`.
    fn short_circuit(&mut self, is_and: bool, left: &ast::Expr, right: &ast::Expr, at: At) -> Checked<Operand> {
        let left = self.condition(left);
        let start = self.code.body.len();
        let (right, left) = (self.condition(right), left?);
        let (a, b, constant) =
            (left.first(), right.as_ref().map_err(|&reported| reported)?.first(), left.constant && right?.constant);
        let value = if constant || self.code.body.len() == start {
            // A constant expression can have effects, as in `a[i++].length()`.
            if self.code.constant_index(a) == Some((!is_and).into()) {
                self.code.body.truncate(start);
            }
            self.code.alu(if is_and { Alu::And } else { Alu::Or }, &[a, b])
        } else {
            self.insert_at(start, |this| {
                let needs_right = if is_and { a } else { this.code.alu(Alu::Not, &[a]) };
                this.code.emit_void(Op::If, &[needs_right]);
            });
            let (evaluated, skipped) = (self.code.emit_void(Op::Else, &[]), self.code.emit_void(Op::EndIf, &[]));
            let decided = self.code.bool(!is_and);
            self.code.emit(Op::Phi, ValueType::BOOL, &[evaluated, b, skipped, decided])
        };
        Ok(Operand::value(Type::BOOL, value, constant, at))
    }

    fn conditional(&mut self, condition: &ast::Expr, yes: &ast::Expr, no: &ast::Expr, at: At) -> Checked<Operand> {
        let condition = self.condition(condition);
        let start = self.code.body.len();
        let test = condition.as_ref().map_or(Value::default(), Operand::first);
        self.code.emit_void(Op::If, &[test]);
        let yes = self.value(yes);
        let middle = self.code.body.len();
        let first_edge = self.code.emit_void(Op::Else, &[]);
        let (no, condition, yes) = (self.value(no), condition?, yes?);
        let no = no?;
        let ty = self.conditional_type(yes.ty, no.ty, at)?;
        let no = self.coerce(no, ty)?;
        // The first arm's conversion or copy belongs before `else`, but only now is its type known.
        let result = (ty.numeric().is_none() && ty != Type::VOID).then(|| self.code.add_local("", ty));
        let finish_arm = |this: &mut Self, arm: &Operand| {
            if let Some(local) = result.filter(|_| !(condition.constant && yes.constant && no.constant)) {
                let place = Place::temporary(this.code.deref_local(local));
                this.store(place, arm);
            }
        };
        finish_arm(self, &no);
        let yes = self.insert_at(middle, |this| this.coerce(yes.clone(), ty).inspect(|yes| finish_arm(this, yes)))?;
        if condition.constant && yes.constant && no.constant {
            // Only the effects of the chosen arm stay.
            if self.code.constant_index(test) == Some(1) {
                self.code.body.truncate(middle);
                self.code.body.remove(start);
                return Ok(Operand { at, ..yes });
            }
            self.code.body.drain(start..=middle);
            return Ok(Operand { at, ..no });
        }
        let second_edge = self.code.emit_void(Op::EndIf, &[]);
        Ok(match (result, ty.numeric()) {
            (Some(local), _) => Operand::place(ty, Place::temporary(self.code.deref_local(local)), at),
            (_, Some(shape)) => {
                let phi = |column: usize| [first_edge, yes.columns()[column], second_edge, no.columns()[column]];
                let columns =
                    columns_from(shape.columns, |column| self.code.emit(Op::Phi, shape.column_value(), &phi(column)));
                Operand { ty, form: Form::Values(columns), constant: false, at }
            }
            _ => Operand::void(at),
        })
    }

    fn conditional_type(&mut self, yes: Type, no: Type, at: At) -> Checked<Type> {
        let Some(ty) = self.common_type(yes, no) else {
            bail!(
                self,
                TYPE_MISMATCH,
                at,
                "the results of `?:` differ in type: {} and {}",
                self.show(yes),
                self.show(no)
            );
        };
        ensure!(
            !self.ir.types.contains(ty, Contents::OPAQUE),
            self,
            OPAQUE,
            at,
            "`?:` cannot choose between opaque values"
        );
        if self.ir.types.as_array(ty).is_some() {
            self.check_whole_array(ty, at, "arrays in `?:`")?;
        }
        self.check_webgl_choice(ty, "?:", at)?;
        Ok(ty)
    }

    /// A value that has been read, as something that cannot be assigned to and that no later write changes.
    fn frozen(&mut self, operand: Operand) -> Operand {
        let Form::Place(place) = operand.form else { return operand };
        let unnamed = Operand { form: Form::Place(Place::temporary(place.deref)), ..operand };
        self.snapshot(unnamed, self.code.body.len())
    }
}
