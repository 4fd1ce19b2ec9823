//! Expressions.
//!
//! [`Expressions::expression`] gives an [`Operand`], which for a variable is still unread, since it may be assigned
//! to. The `operand` module states when its value is taken, and when it is constant.
//!
//! Chains need no stack. `a + b + c` and `a.b[c].d` lean to the left: the walk goes down to the first operand, and
//! then applies each operator on its way back. Assignments and `?:` lean to the right, and `chain` walks those.

mod access;
mod assignment;
mod builtin_call;
mod call;
mod chain;
mod choice;
mod construct;
pub mod conversion;
mod handle;
mod initializer;
mod memory;
pub mod mixed;
mod operand;
mod operator;
mod overload;
mod pools;
mod types;

use glsl_lang::ast::{self, BinaryOpData, ExprData, UnaryOpData};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::operand::Repr;
pub use self::operand::{Operand, Place};
use self::pools::{BlockIndices, Pools};
use super::builder::Builder;
use super::context::Context;
use super::functions::Functions;
use super::globals::Globals;
use super::names::{BindingId, Entity, Names, Storage};
use super::webgl;
use crate::diagnostics::codes;
use crate::frontend::analysis::Key;
use crate::frontend::language as feature;
use crate::frontend::limits;
use crate::frontend::parse::literal::{self, Literal};
use crate::frontend::parse::{MISSING, at};
use crate::frontend::report::Checked;
use crate::frontend::token::{Symbol, TokenRange};
use crate::nir::{Constant, Scalar, Type, ValueType, VarId};

pub struct Expressions<'c, 'a> {
    pub cx: &'c mut Context<'a>,
    pub names: &'c mut Names,
    pub globals: &'c mut Globals,
    pub functions: &'c mut Functions,
    pub code: &'c mut Builder,
    pub evaluation: &'c mut Evaluation,
}

/// What lasts from one expression to the next.
#[derive(Default)]
pub struct Evaluation {
    /// Counts the writes and calls so far. An expression has effects if it changes this.
    effects: u32,
    /// Counts the uses of the operator `,`.
    sequences: u32,
    /// Counts the scalars of the aggregates that were spelled out one by one.
    spelled_out: u64,
    pools: Pools,
    /// The variable of each constant aggregate that needed one, by the address of its first scalar in `pools`.
    tables: FxHashMap<(usize, Type), VarId>,
    /// The value of each number that has been read.
    literals: FxHashMap<Symbol, Option<Literal>>,
}

/// The operand that an expression evaluates first, if the walk need not recurse to reach it.
#[inline]
fn first_operand(expression: &ast::Expr) -> Option<&ast::Expr> {
    match &expression.content {
        ExprData::Binary(_, first, _)
        | ExprData::Comma(first, _)
        | ExprData::Bracket(first, _)
        | ExprData::Dot(first, _)
        | ExprData::Unary(_, first)
        | ExprData::PostInc(first)
        | ExprData::PostDec(first) => Some(first),
        ExprData::FunCall(callee, _) => call::receiver(callee),
        _ => None,
    }
}

impl Expressions<'_, '_> {
    /// Evaluates an expression, and leaves a variable unread.
    pub fn expression(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let effects = self.evaluation.effects;
        let Some(first) = first_operand(expression) else { return self.leaf(expression) };
        let first = if first_operand(first).is_none() { self.leaf(first) } else { self.left_chain(first) };
        self.apply(expression, first, effects)
    }

    /// Evaluates an expression that has a [`first_operand`], however long the chain of those is.
    fn left_chain(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let mut operators: SmallVec<[&ast::Expr; 8]> = SmallVec::new();
        let mut leaf = expression;
        while let Some(first) = first_operand(leaf) {
            operators.push(leaf);
            leaf = first;
        }
        let effects = self.evaluation.effects;
        let mut result = self.leaf(leaf);
        for operator in operators.iter().rev() {
            result = self.apply(operator, result, effects);
        }
        result
    }

    /// Evaluates an expression and reads it.
    pub fn value(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let operand = self.expression(expression)?;
        self.read(operand)
    }

    /// Evaluates an expression for its effects.
    pub fn effect(&mut self, expression: &ast::Expr) -> Checked<()> {
        match expression.content {
            // Nothing takes the value, so it needs no copy.
            ExprData::Assignment(..) => {
                let value = self.chain(expression);
                self.record(&value);
                value?;
            }
            // The parser takes the empty declaration `S;` for an expression.
            ExprData::Variable(_) if matches!(self.lookup(at(expression)), Some(Entity::Type(_))) => {}
            _ => _ = self.value(expression)?,
        }
        Ok(())
    }

    pub fn condition(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let operand = self.expression(expression)?;
        self.read_condition(operand)
    }

    pub fn read_condition(&mut self, operand: Operand) -> Checked<Operand> {
        let operand = self.read(operand)?;
        if operand.ty != Type::BOOL {
            bail!(self.cx, TYPE_MISMATCH, operand.at, "expected `bool`, found {}", self.cx.show(operand.ty));
        }
        self.code.move_to(operand.at);
        Ok(operand)
    }

    /// The value of an integer constant expression. `what` names its purpose.
    pub fn constant_integer(&mut self, expression: &ast::Expr, what: &str) -> Checked<i64> {
        let operand = self.value(expression)?;
        if !matches!(operand.ty, Type::INT | Type::UINT) {
            bail!(self.cx, TYPE_MISMATCH, operand.at, "{what} must be an integer, not {}", self.cx.show(operand.ty));
        }
        let known = operand.known_integer(self.code);
        known.ok_or_else(|| error!(self.cx, NOT_CONSTANT, operand.at, "{what} must be a constant expression"))
    }

    #[inline]
    fn record(&mut self, result: &Checked<Operand>) {
        if let Ok(operand) = result {
            self.cx.record_expression(operand.at, operand.ty, operand.precision, operand.constant);
        }
    }

    #[inline]
    fn lookup(&mut self, name: TokenRange) -> Option<Entity> {
        self.globals.lookup(self.cx, self.names, name)
    }

    /// Evaluates an expression that has no [`first_operand`].
    fn leaf(&mut self, expression: &ast::Expr) -> Checked<Operand> {
        let here = at(expression);
        let result = match &expression.content {
            ExprData::Variable(_) => self.variable(here),
            ExprData::IntConst(_) => self.number(here),
            &ExprData::BoolConst(value) => Ok(Operand::constant(Type::BOOL, self.code.bool(value), here)),
            ExprData::FunCall(callee, arguments) => self.call(callee, arguments, here),
            ExprData::Assignment(..) | ExprData::Ternary(..) => self.chain(expression).map(|value| self.detach(value)),
            other => {
                debug_assert_eq!(*other, MISSING);
                Err(self.cx.reporter.suppress())
            }
        };
        self.record(&result);
        result
    }

    /// Evaluates the rest of an expression, given its [`first_operand`] and the count of effects before that.
    ///
    /// Where the first operand has an error, the others are still checked.
    fn apply(&mut self, expression: &ast::Expr, first: Checked<Operand>, effects: u32) -> Checked<Operand> {
        let result = self.operator(expression, first, effects);
        self.record(&result);
        result
    }

    #[inline(always)]
    fn operator(&mut self, expression: &ast::Expr, first: Checked<Operand>, effects: u32) -> Checked<Operand> {
        let here = at(expression);
        match &expression.content {
            ExprData::Binary(operator, _, right) => match operator.content {
                BinaryOpData::And => self.short_circuit(true, first, right, here),
                BinaryOpData::Or => self.short_circuit(false, first, right, here),
                _ => self.binary_expression(operator, first, right, here),
            },
            ExprData::Comma(_, second) => self.sequence(first, second, here),
            ExprData::Bracket(_, index) => self.index(first, index, here),
            ExprData::Dot(_, name) => self.field(first?, at(name), here),
            ExprData::Unary(operator, _) => match operator.content {
                UnaryOpData::Inc => self.increment(first?, BinaryOpData::Add, false, here),
                UnaryOpData::Dec => self.increment(first?, BinaryOpData::Sub, false, here),
                _ => self.unary(operator, first?, here),
            },
            ExprData::PostInc(_) => self.increment(first?, BinaryOpData::Add, true, here),
            ExprData::PostDec(_) => self.increment(first?, BinaryOpData::Sub, true, here),
            ExprData::FunCall(callee, arguments) => {
                let has_effects = self.evaluation.effects != effects;
                self.call_on(first, has_effects, callee, arguments, here)
            }
            _ => unreachable!("only these have a first operand"),
        }
    }

    #[inline(always)]
    fn variable(&mut self, name: TokenRange) -> Checked<Operand> {
        let id = self.variable_named(name)?;
        Ok(self.operand_of(id, name))
    }

    /// The variable that a use of a name means.
    #[inline]
    pub fn variable_named(&mut self, name: TokenRange) -> Checked<BindingId> {
        match self.lookup(name) {
            Some(Entity::Variable(id)) => {
                self.cx.record_reference(name, self.names.describe(id));
                Ok(id)
            }
            Some(Entity::Poisoned(reported, spelled_at)) => {
                self.cx.record_poisoned_reference(name, Key::Spelled(spelled_at));
                Err(reported)
            }
            Some(_) => bail!(self.cx, UNDECLARED, name, "`{}` is not a variable", self.cx.name(name)),
            None => Err(self.names.undeclared(self.cx, name, "variable")),
        }
    }

    /// A variable, unread.
    #[inline]
    pub fn operand_of(&mut self, id: BindingId, at: TokenRange) -> Operand {
        let binding = &self.names[id];
        let read_only = binding.read_only;
        let place = |deref| Place { binding: Some(id), is_whole: true, read_only, ..Place::temporary(deref) };
        let variables = &self.globals.variables;
        let repr = match binding.storage {
            Storage::Local(local) => Repr::Place(place(self.code.deref_local(local))),
            Storage::Reference(deref) => Repr::Place(place(deref)),
            Storage::Mixed { handles, data } => Repr::Mixed { handles, data: place(data) },
            Storage::Global(variable) => Repr::Place(place(self.code.deref_var(variables, variable))),
            Storage::Member(variable, position) => {
                let block = self.code.deref_var(variables, variable);
                Repr::Place(place(self.code.deref_field(&self.cx.types, block, position)))
            }
            Storage::Instance => Repr::Instance { binding: id, indices: BlockIndices::default(), read_only },
            Storage::Constant(ref scalars) => match binding.ty.numeric() {
                Some(shape) => Repr::of_numbers(self.code, shape, scalars),
                None => Repr::Table(self.evaluation.pools.add_table(scalars.clone())),
            },
        };
        let constant = matches!(binding.storage, Storage::Constant(_));
        Operand { ty: binding.ty, repr, constant, precision: binding.precision, at }
    }

    #[inline(never)]
    fn number(&mut self, at: TokenRange) -> Checked<Operand> {
        let cx = &mut *self.cx;
        let text = cx.name(at);
        let literal = *self.evaluation.literals.entry(cx.symbol(at)).or_insert_with(|| literal::parse(text));
        let Some(Literal { scalar, bits, float_suffix }) = literal else {
            bail!(cx, LITERAL, at, "`{text}` is not a number");
        };
        match scalar {
            Scalar::Uint => cx.require(feature::INTEGERS, at, "unsigned integers")?,
            Scalar::Double => cx.require(feature::DOUBLES, at, "doubles")?,
            Scalar::Int64 | Scalar::Uint64 => cx.require(feature::INT64, at, "64-bit integers")?,
            Scalar::Float if float_suffix && cx.is_es() => cx.require(feature::V120, at, "the suffix `f`")?,
            Scalar::Float if float_suffix && !cx.has(feature::V120) => {
                cx.leniency(codes::FLOAT_SUFFIX, at, format!("{} does not have the suffix `f`", cx.version()));
            }
            _ => {}
        }
        let wrapped = scalar.kind().integer_bits(bits);
        if wrapped != bits && cx.has(feature::V130) {
            bail!(cx, LITERAL, at, "`{text}` does not fit in 32 bits");
        }
        let value = self.code.intern(Constant { ty: ValueType::new(scalar.kind(), 1), bits: [wrapped, 0, 0, 0] });
        Ok(Operand::constant(Type::scalar(scalar), value, at))
    }

    fn sequence(&mut self, first: Checked<Operand>, second: &ast::Expr, at: TokenRange) -> Checked<Operand> {
        let first = first.and_then(|first| self.read(first));
        let second = self.value(second)?;
        let first = first?;
        webgl::check_operand(self.cx, first.ty, ",", at)?;
        webgl::check_operand(self.cx, second.ty, ",", at)?;
        self.evaluation.sequences += 1;
        let constant = first.constant && second.constant && !self.cx.version().at_least(430, 300);
        Ok(Operand { constant, at, ..self.detach(second) })
    }

    /// Counts the scalars of an aggregate that is about to be spelled out one by one.
    pub fn spell_out(&mut self, ty: Type, at: TokenRange) -> Checked<()> {
        self.evaluation.spelled_out += u64::from(self.cx.types.components(ty));
        let limit = limits::EXPANDED_COMPONENTS;
        if self.evaluation.spelled_out > limit {
            bail!(
                self.cx,
                TOO_COMPLEX,
                at,
                "constant, compared and zeroed aggregates exceed the limit of {limit} scalars"
            );
        }
        Ok(())
    }
}
