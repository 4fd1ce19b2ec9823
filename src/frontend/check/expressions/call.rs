//! Calls: what is called, its arguments, and copying them in and out.
//!
//! A call's operands in the IR are, in order: a deref for the result, the data of each `mixed` parameter, and then one
//! for each parameter.

use glsl_lang::ast::{self, ExprData, FunIdentifierData};
use smallvec::SmallVec;

use super::operand::{Operand, Place};
use super::overload::{self, Ranks, Resolution};
use super::{Expressions, mixed};
use crate::frontend::analysis::Key;
use crate::frontend::check::functions::{Formal, Prototype, show_signature};
use crate::frontend::check::handles;
use crate::frontend::check::names::Entity;
use crate::frontend::language as feature;
use crate::frontend::parse::at;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::interface::{Direction, Parameter};
use crate::nir::{Access, Contents, FuncId, Mode, Op, Operands, Type, Value};

pub struct Argument {
    /// Unread, since it may turn out to be an `out` argument.
    pub operand: Operand,
    /// Its value at its turn, if other arguments follow and it was still in memory.
    taken: Option<Operand>,
}

pub type Arguments = SmallVec<[Argument; 4]>;
pub type ArgumentTypes = SmallVec<[Type; 6]>;

#[inline]
pub fn types_of(arguments: &[Argument]) -> ArgumentTypes {
    let mut types = ArgumentTypes::new();
    for argument in arguments {
        types.push(argument.operand.ty);
    }
    types
}

/// An `out` argument, and the temporary that the callee writes for it.
struct CopyOut {
    target: Place,
    target_type: Type,
    temporary: Operand,
}

/// The name at the start of `f` or `f[1][2]`.
pub(super) fn indexed_name(mut expression: &ast::Expr) -> Option<TokenRange> {
    while let ExprData::Bracket(base, _) = &expression.content {
        expression = base;
    }
    matches!(expression.content, ExprData::Variable(_)).then(|| at(expression))
}

/// What a call evaluates as a value before all else: the `a` of `a.length()`, or a callee that starts with no name.
#[inline]
pub(super) fn receiver(callee: &ast::FunIdentifier) -> Option<&ast::Expr> {
    let FunIdentifierData::Expr(callee) = &callee.content else { return None };
    match &callee.content {
        ExprData::Dot(base, _) => Some(base),
        _ => indexed_name(callee).is_none().then_some(callee),
    }
}

impl Expressions<'_, '_> {
    /// A call that has no [`receiver`].
    pub(super) fn call(
        &mut self,
        callee: &ast::FunIdentifier,
        arguments: &[ast::Expr],
        here: TokenRange,
    ) -> Checked<Operand> {
        let callee = match &callee.content {
            FunIdentifierData::TypeSpecifier(specifier) => {
                let ty = self.constructed_type(specifier);
                return self.construct(ty, arguments, here);
            }
            FunIdentifierData::Expr(callee) => callee,
        };
        self.check_callee_is_bare(callee)?;
        if let Some(ty) = self.type_expression(callee) {
            return self.construct(ty, arguments, here);
        }
        if matches!(callee.content, ExprData::Variable(_)) && !self.is_hidden(at(callee)) {
            return self.named_call(at(callee), arguments, here);
        }
        let uniform = self.expression(callee);
        self.subroutine_call(uniform, arguments, here)
    }

    /// A call whose [`receiver`] has been evaluated.
    pub(super) fn call_on(
        &mut self,
        receiver: Checked<Operand>,
        has_effects: bool,
        callee: &ast::FunIdentifier,
        arguments: &[ast::Expr],
        here: TokenRange,
    ) -> Checked<Operand> {
        let FunIdentifierData::Expr(callee) = &callee.content else { unreachable!("a constructor has no receiver") };
        self.check_callee_is_bare(callee)?;
        let ExprData::Dot(_, method) = &callee.content else { return self.subroutine_call(receiver, arguments, here) };
        if !arguments.is_empty() {
            bail!(self.cx, NO_MATCHING_OVERLOAD, here, "a method takes no arguments");
        }
        self.length(receiver?, has_effects, at(method), here)
    }

    fn check_callee_is_bare(&mut self, callee: &ast::Expr) -> Checked<()> {
        if self.cx.kind_at(at(callee).end) != Some(Kind::LeftParen) {
            bail!(self.cx, SYNTAX, at(callee), "what is called cannot stand in parentheses");
        }
        Ok(())
    }

    /// Whether a variable hides the functions of this name. GLSL 1.10 keeps the two apart.
    fn is_hidden(&self, name: TokenRange) -> bool {
        matches!(self.names.scopes.get(self.cx.symbol(name)), Some(Entity::Variable(_)))
            && self.cx.version().number != 110
    }

    /// Evaluates the arguments of the call at `call` into a list, which is too large to return. All are checked, even after one has an error.
    pub(super) fn arguments(
        &mut self,
        expressions: &[ast::Expr],
        call: TokenRange,
        arguments: &mut Arguments,
    ) -> Checked<()> {
        let mut outcome = Ok(());
        for (position, expression) in expressions.iter().enumerate() {
            match self.expression(expression) {
                Ok(operand) => {
                    let can_change = position + 1 < expressions.len() && operand.binding().is_some();
                    let taken = can_change.then(|| self.take(operand, call.after(at(expression))));
                    arguments.push(Argument { operand, taken });
                }
                Err(reported) => outcome = Err(reported),
            }
        }
        outcome
    }

    #[inline]
    pub(super) fn read_argument(&mut self, argument: &Argument) -> Checked<Operand> {
        self.note_read(&argument.operand)?;
        Ok(match argument.taken {
            Some(value) => value,
            None => self.loaded(argument.operand),
        })
    }

    fn named_call(&mut self, name: TokenRange, expressions: &[ast::Expr], here: TokenRange) -> Checked<Operand> {
        let mut arguments = Arguments::new();
        self.arguments(expressions, here, &mut arguments).inspect_err(|_| self.record_unresolved_call(name))?;
        let given = types_of(&arguments);
        let resolution = self.resolve_own(name, &given);
        if !matches!(resolution, Resolution::Exact(_))
            && !self.hides_builtins(name)
            && let Some(result) = self.builtin_call(name, &arguments, &given, here)
        {
            return result;
        }
        let Some(callee) = resolution.chosen() else {
            self.record_unresolved_call(name);
            return Err(self.no_overload(name, &given, matches!(resolution, Resolution::Ambiguous)));
        };
        self.cx.record_reference(name, self.functions.describe(callee));
        self.functions.current.calls.entry(callee).or_insert(self.cx.span(name));
        let prototype = self.functions.entries[callee].prototype.clone();
        self.invoke(Op::Call(callee), Operands::new(), &prototype, &arguments, here)
    }

    /// Chooses among the shader's own functions of a name.
    fn resolve_own(&self, name: TokenRange, given: &[Type]) -> Resolution<FuncId> {
        let own = self.functions.overloads(self.cx.symbol(name));
        let prototype = |id: FuncId| &self.functions.entries[id].prototype;
        if own.is_empty() {
            return Resolution::None;
        }
        if let Some(&exact) = own.iter().find(|&&id| prototype(id).parameter_types().eq(given.iter().copied())) {
            return Resolution::Exact(exact);
        }
        let rank = |&id: &FuncId| Some((id, overload::rank(self.cx, prototype(id).parameters(), given)?));
        let viable: SmallVec<[(FuncId, Ranks); 2]> = own.iter().filter_map(rank).collect();
        overload::resolve(&viable, self.cx.has(feature::INT_TO_UINT))
    }

    /// Tells the analysis of a call that has an error. It counts as one of the first function of its name.
    #[cold]
    fn record_unresolved_call(&mut self, name: TokenRange) {
        let symbol = self.cx.symbol(name);
        if let Some(&first) = self.functions.overloads(symbol).first() {
            self.cx.record_reference(name, self.functions.describe(first));
        } else if let Some(Entity::Poisoned(_, spelled_at)) = self.names.scopes.get(symbol) {
            self.cx.record_poisoned_reference(name, Key::Spelled(spelled_at));
        } else if self.functions.family(self.cx, name).is_some() {
            self.record_builtin_call(name);
        }
    }

    /// Before 1.30, a function of the shader's own hides every built-in one of its name.
    fn hides_builtins(&self, name: TokenRange) -> bool {
        !self.cx.version().at_least(130, 100) && !self.functions.overloads(self.cx.symbol(name)).is_empty()
    }

    pub(super) fn show_call(&self, name: TokenRange, given: &[Type]) -> String {
        let parameters = given.iter().map(|&ty| Parameter { ty, direction: Direction::In });
        show_signature(&self.cx.types, self.cx.name(name), parameters)
    }

    #[cold]
    fn no_overload(&mut self, name: TokenRange, given: &[Type], is_ambiguous: bool) -> Reported {
        const MOST_SHOWN: usize = 8;
        let symbol = self.cx.symbol(name);
        if matches!(self.names.scopes.get(symbol), Some(Entity::Poisoned(..)))
            || self.names.may_lack_overloads(self.cx, name)
        {
            return self.cx.reporter.suppress();
        }
        let show = |&id: &FuncId| {
            show_signature(&self.cx.types, self.cx.name(name), self.functions.entries[id].prototype.parameters())
        };
        let mut candidates: Vec<String> = self.functions.overloads(symbol).iter().map(show).collect();
        let builtin = if self.hides_builtins(name) { Ok(None) } else { self.builtin_overloads(name, given) };
        match builtin {
            Ok(Some(overloads)) => candidates.extend(overloads),
            Ok(None) if candidates.is_empty() => return self.names.undeclared(self.cx, name, "function"),
            Ok(None) => {}
            Err(reported) => return reported,
        }
        let call = self.show_call(name, given);
        let reported = match is_ambiguous {
            true => error!(self.cx, AMBIGUOUS_CALL, name, "more than one overload fits {call}"),
            false => error!(self.cx, NO_MATCHING_OVERLOAD, name, "no overload fits {call}"),
        };
        let more = if candidates.len() > MOST_SHOWN { ", and more" } else { "" };
        candidates.truncate(MOST_SHOWN);
        self.cx.reporter.help(|| (!candidates.is_empty()).then(|| format!("there is {}{more}", candidates.join(", "))));
        reported
    }

    fn subroutine_call(
        &mut self,
        uniform: Checked<Operand>,
        expressions: &[ast::Expr],
        here: TokenRange,
    ) -> Checked<Operand> {
        let uniform = uniform.and_then(|uniform| self.read(uniform));
        let mut arguments = Arguments::new();
        self.arguments(expressions, here, &mut arguments)?;
        let uniform = uniform?;
        let cx = &mut *self.cx;
        let Some(prototype) = self.functions.subroutine_types.get(&uniform.ty).cloned() else {
            let ty = cx.show(uniform.ty);
            bail!(cx, NO_MATCHING_OVERLOAD, uniform.at, "this is a variable of type {ty}, not a function");
        };
        if overload::rank(cx, prototype.parameters(), &types_of(&arguments)).is_none() {
            let wanted = show_signature(&cx.types, &cx.types.display(uniform.ty).to_string(), prototype.parameters());
            bail!(cx, NO_MATCHING_OVERLOAD, here, "the arguments do not fit {wanted}");
        }
        self.functions.current.subroutine_calls.entry(uniform.ty).or_insert(cx.span(uniform.at));
        let deref = self.address(&uniform);
        let index = Operands::from_slice(&[self.code.load(deref)]);
        self.invoke(Op::CallSubroutine(uniform.ty), index, &prototype, &arguments, here)
    }

    fn invoke(
        &mut self,
        op: Op,
        mut operands: Operands,
        prototype: &Prototype,
        arguments: &[Argument],
        at: TokenRange,
    ) -> Checked<Operand> {
        let result = (prototype.result != Type::VOID).then(|| self.temporary(prototype.result));
        if let Some(result) = result {
            self.set_precise_if(prototype.precise, result.deref);
            operands.push(result.deref);
        }
        let mut parameters = Operands::new();
        let mut copies_out: SmallVec<[CopyOut; 2]> = SmallVec::new();
        for (formal, argument) in prototype.formals.iter().zip(arguments) {
            let Parameter { ty, direction } = formal.parameter;
            let parameter = match direction {
                Direction::Out => self.temporary(ty).deref,
                _ => self.pass_in(formal, argument, &mut operands)?,
            };
            if direction == Direction::Out && self.cx.target.zeroes_variables() {
                self.spell_out(ty, at)?;
                self.code.store_zero(&self.cx.types, parameter);
            }
            if direction != Direction::In {
                self.set_precise_if(formal.precise, parameter);
                let Operand { ty: target_type, at, .. } = argument.operand;
                let temporary = Operand::in_place(ty, Place::temporary(parameter), at);
                copies_out.push(CopyOut { target: self.writable(&argument.operand)?, target_type, temporary });
            }
            parameters.push(parameter);
        }
        operands.extend_from_slice(&parameters);
        self.code.move_to(at);
        self.code.emit_void(op, &operands);
        self.evaluation.effects += 1;

        for &CopyOut { target, target_type, temporary } in &copies_out {
            let value = self.loaded(temporary);
            let value = self.coerce(value, target_type)?;
            self.store(target, &value);
        }
        let Some(result) = result else { return Ok(Operand::void(at)) };
        Ok(self.loaded(Operand { precision: prototype.precision, ..Operand::in_place(prototype.result, result, at) }))
    }

    /// The operand for an `in` or `inout` parameter. The data of a mixed one goes to `leading`.
    fn pass_in(&mut self, formal: &Formal, argument: &Argument, leading: &mut Operands) -> Checked<Value> {
        let ty = formal.parameter.ty;
        let value = self.read_argument(argument)?;
        let value = self.coerce(value, ty)?;
        if formal.is_by_value() {
            return Ok(value.first());
        }
        if self.cx.types.contains(ty, Contents::IMAGE) {
            // Drivers let a member of a structure drop its own qualifiers here.
            self.check_access_kept(&argument.operand, Access::empty(), formal.access)?;
        }
        if handles::is_opaque(self.cx, ty) {
            if mixed::is_mixed(self.cx, ty) {
                leading.push(self.data_of(&value)?);
            }
            return Ok(self.address(&value));
        }
        // The callee may write its parameter, so it gets a copy, unless the value already is one.
        if let Some(Place { deref, binding: None, .. }) = value.place()
            && self.code.deref_mode(deref) == Some(Mode::Local)
        {
            return Ok(deref);
        }
        let copy = self.temporary(ty);
        self.store(copy, &value);
        Ok(copy.deref)
    }

    fn set_precise_if(&mut self, precise: bool, temporary: Value) {
        if precise && let Op::DerefLocal(local, _) = self.code.op(self.code.deref_root(temporary)) {
            self.code.locals[local.index()].precise = true;
        }
    }

    /// Checks that a parameter has every memory qualifier of the image passed to it, `restrict` apart.
    pub(super) fn check_access_kept(&mut self, argument: &Operand, of_member: Access, kept: Access) -> Checked<()> {
        // The qualifiers of a storage block may be meant for a handle, and not for its image.
        let is_in_buffer = argument.place().is_some_and(|place| self.code.deref_mode(place.deref) == Some(Mode::Ssbo));
        let Some(id) = argument.binding().filter(|_| !is_in_buffer) else { return Ok(()) };
        let access = self.names[id].access | of_member;
        // `ARB_shader_image_load_store` lacks the exception that the core language has.
        let droppable = if self.cx.version().at_least(420, 100) { Access::RESTRICT } else { Access::empty() };
        if let Some((name, _)) = (access - kept - droppable).iter_names().next() {
            let qualifier = name.to_lowercase();
            bail!(self.cx, MEMORY_ACCESS, argument.at, "the image is `{qualifier}`, but the parameter is not");
        }
        Ok(())
    }
}
