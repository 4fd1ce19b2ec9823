//! Calls: evaluating arguments, choosing an overload, and copying arguments in and out.

use glsl_lang::ast::{self, ExprData, FunIdentifierData};
use smallvec::SmallVec;

use super::convert::Fit;
use super::function::Formal;
use super::operand::{Form, Operand, Place};
use super::scope::Meaning;
use super::{At, Checker, at};
use crate::frontend::language as feature;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::Kind;
use crate::nir::interface::{Direction, Parameter};
use crate::nir::{Access, Contents, FuncId, Op, Operands, Type};

pub struct Argument {
    /// Unread, since it may turn out to be an `out` argument.
    pub operand: Operand,
    /// Its value at its own turn, where a later argument may have changed it.
    earlier_value: Option<Operand>,
    /// The length of the body, and the count of effects, after it was evaluated.
    turn: (usize, u32),
}

pub type Arguments = SmallVec<[Argument; 4]>;

/// How well each argument fits one overload.
pub type Fits = SmallVec<[Fit; 6]>;

pub enum Choice<T> {
    Exact(T),
    Inexact(T),
    Ambiguous,
    None,
}

/// The overload that fits best. Without `ranked`, two inexact matches are ambiguous.
pub fn best<T: Copy>(matches: &[(T, Fits)], ranked: bool) -> Choice<T> {
    let beats = |a: &Fits, b: &Fits| {
        let any_better = |a: &Fits, b: &Fits| a.iter().zip(b).any(|(a, &b)| a.is_better_than(b));
        any_better(a, b) && !any_better(b, a)
    };
    if let Some(&(exact, _)) = matches.iter().find(|(_, fits)| fits.iter().all(|&fit| fit == Fit::Exact)) {
        return Choice::Exact(exact);
    }
    let Some(champion) = matches.iter().reduce(|held, other| if beats(&other.1, &held.1) { other } else { held })
    else {
        return Choice::None;
    };
    let wins = matches.iter().all(|other| std::ptr::eq(other, champion) || ranked && beats(&champion.1, &other.1));
    if wins { Choice::Inexact(champion.0) } else { Choice::Ambiguous }
}

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: &ast::FunIdentifier, arguments: &[ast::Expr], here: At) -> Checked<Operand> {
        let callee = match &callee.content {
            FunIdentifierData::TypeSpecifier(specifier) => {
                let defines = matches!(specifier.ty.content, ast::TypeSpecifierNonArrayData::Struct(_));
                ensure!(!defines, self, SYNTAX, at(specifier), "a constructor cannot define its structure");
                let ty = self.type_specifier(specifier)?;
                return self.construct(ty, arguments, here);
            }
            FunIdentifierData::Expr(callee) => callee,
        };
        let is_direct = self.kind_at(at(callee).end) == Some(Kind::LeftParen);
        ensure!(is_direct, self, SYNTAX, at(callee), "what is called cannot stand in parentheses");
        if let Some(ty) = self.type_expression(callee)? {
            return self.construct(ty, arguments, here);
        }
        match &callee.content {
            ExprData::Dot(base, name) => {
                ensure!(arguments.is_empty(), self, NO_MATCHING_OVERLOAD, here, "a method takes no arguments");
                self.length(base, at(name), here)
            }
            ExprData::Variable(name) if !self.is_hidden(at(name)) => self.named_call(at(name), arguments, here),
            _ => self.subroutine_call(callee, arguments, here),
        }
    }

    /// The type that `S` or `S[2]` names. The grammar takes both for expressions.
    fn type_expression(&mut self, expression: &ast::Expr) -> Checked<Option<Type>> {
        let (mut lengths, mut base): (SmallVec<[&ast::Expr; 2]>, _) = (SmallVec::new(), expression);
        while let ExprData::Bracket(inner, length) = &base.content {
            lengths.push(length);
            base = inner;
        }
        let ExprData::Variable(name) = &base.content else { return Ok(None) };
        let Some(Meaning::Type(ty)) = self.lookup(at(name)) else { return Ok(None) };
        lengths
            .into_iter()
            .try_fold(ty, |element, length| self.array_of(element, Some(length), at(expression)))
            .map(Some)
    }

    /// Whether a variable hides the functions of this name. GLSL 1.10 keeps the two apart.
    fn is_hidden(&self, name: At) -> bool {
        matches!(self.scopes.get(self.symbol(name)), Some(Meaning::Variable(_))) && self.language.version.number != 110
    }

    pub(super) fn arguments(&mut self, expressions: &[ast::Expr]) -> Checked<Arguments> {
        let (mut arguments, mut outcome) = (Arguments::with_capacity(expressions.len()), Ok(()));
        for expression in expressions {
            match self.expression(expression) {
                Ok(operand) => arguments.push(Argument {
                    operand,
                    earlier_value: None,
                    turn: (self.code.body.len(), self.effects),
                }),
                Err(reported) => outcome = Err(reported),
            }
        }
        outcome?;
        for argument in arguments.iter_mut().rev() {
            let (position, effects) = argument.turn;
            if effects != self.effects && matches!(argument.operand.form, Form::Place(_)) {
                argument.earlier_value = Some(self.snapshot(argument.operand.clone(), position));
            }
        }
        Ok(arguments)
    }

    /// Reads an argument.
    #[inline]
    pub(super) fn argument_value(&mut self, argument: &Argument) -> Checked<Operand> {
        match (&argument.earlier_value, &argument.operand) {
            (Some(value), &Operand { form: Form::Place(place), ty, at, .. }) => {
                self.note_read(place, ty, at).map(|()| value.clone())
            }
            (_, operand) => self.read(operand.clone()),
        }
    }

    /// How well the arguments fit these parameters, if they do.
    pub(super) fn fits(
        &self,
        parameters: impl ExactSizeIterator<Item = Parameter>,
        arguments: &[Argument],
    ) -> Option<Fits> {
        if parameters.len() != arguments.len() {
            return None;
        }
        let fit = |(Parameter { ty, direction }, argument): (Parameter, &Argument)| match direction {
            Direction::In => self.fit(argument.operand.ty, ty),
            Direction::Out => self.fit(ty, argument.operand.ty),
            Direction::InOut => (ty == argument.operand.ty).then_some(Fit::Exact),
        };
        parameters.zip(arguments).map(fit).collect()
    }

    fn named_call(&mut self, name: At, arguments: &[ast::Expr], here: At) -> Checked<Operand> {
        let arguments = self.arguments(arguments)?;
        let own = self.overloads.get(&self.symbol(name)).map_or(&[][..], Vec::as_slice);
        let matching = |&id: &FuncId| Some((id, self.fits(self.prototypes[id.index()].parameters(), &arguments)?));
        let matches: SmallVec<[(FuncId, Fits); 2]> = own.iter().filter_map(matching).collect();
        let choice = best(&matches, self.has(feature::INT_TO_UINT));

        if !matches!(choice, Choice::Exact(_))
            && !self.hides_builtins(name)
            && let Some(result) = self.builtin_call(name, &arguments, here)
        {
            return result;
        }
        let (Choice::Exact(callee) | Choice::Inexact(callee)) = choice else {
            return Err(self.no_overload(name, &arguments, matches!(choice, Choice::Ambiguous)));
        };
        let span = self.span(name);
        self.body.calls.entry(callee).or_insert(span);
        let prototype = &self.prototypes[callee.index()];
        self.invoke(Op::Call(callee), Operands::new(), &prototype.formals.clone(), prototype.result, &arguments, here)
    }

    /// Before 1.30, a function of the shader's own hides every built-in one of its name.
    fn hides_builtins(&self, name: At) -> bool {
        !self.language.version.at_least(130, 100) && self.overloads.contains_key(&self.symbol(name))
    }

    /// `name(type, type)`, for a message.
    pub(super) fn show_signature(&self, name: &str, parameters: impl Iterator<Item = Parameter>) -> String {
        let show = |Parameter { ty, direction }| {
            let direction = match direction {
                Direction::In => "",
                Direction::Out => "out ",
                Direction::InOut => "inout ",
            };
            format!("{direction}{}", self.ir.types.display(ty))
        };
        format!("`{name}({})`", parameters.map(show).collect::<Vec<_>>().join(", "))
    }

    pub(super) fn show_call(&self, name: &str, arguments: &[Argument]) -> String {
        self.show_signature(
            name,
            arguments.iter().map(|argument| Parameter { ty: argument.operand.ty, direction: Direction::In }),
        )
    }

    #[cold]
    fn no_overload(&mut self, name: At, arguments: &[Argument], ambiguous: bool) -> Reported {
        const MOST_SHOWN: usize = 8;
        let text = self.name(name);
        if let Some(Meaning::Poisoned(reported)) = self.scopes.get(self.symbol(name)) {
            return reported;
        }
        let own = self.overloads.get(&self.symbol(name)).into_iter().flatten();
        let mut candidates: Vec<String> =
            own.map(|id| self.show_signature(text, self.prototypes[id.index()].parameters())).collect();
        let hides_builtins = self.hides_builtins(name);
        match if hides_builtins { Ok(None) } else { self.builtin_candidates(name, arguments) } {
            Ok(Some(builtin)) => candidates.extend(builtin),
            Ok(None) if candidates.is_empty() => return self.undeclared(name, "function"),
            Ok(None) => {}
            Err(reported) => return reported,
        }
        let call = self.show_call(text, arguments);
        let reported = match ambiguous {
            true => error!(self, AMBIGUOUS_CALL, name, "more than one overload fits {call}"),
            false => error!(self, NO_MATCHING_OVERLOAD, name, "no overload fits {call}"),
        };
        let more = if candidates.len() > MOST_SHOWN { ", and more" } else { "" };
        candidates.truncate(MOST_SHOWN);
        self.report.help(|| (!candidates.is_empty()).then(|| format!("there is {}{more}", candidates.join(", "))));
        reported
    }

    fn subroutine_call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr], here: At) -> Checked<Operand> {
        let (uniform, arguments) = (self.value(callee), self.arguments(arguments));
        let (uniform, arguments) = (uniform?, arguments?);
        let Some(prototype) = self.subroutine_types.get(&uniform.ty).cloned() else {
            bail!(
                self,
                NO_MATCHING_OVERLOAD,
                uniform.at,
                "this is a variable of type {}, not a function",
                self.show(uniform.ty)
            );
        };
        if self.fits(prototype.parameters(), &arguments).is_none() {
            let wanted = self.show_signature(&self.ir.types.display(uniform.ty).to_string(), prototype.parameters());
            bail!(self, NO_MATCHING_OVERLOAD, here, "the arguments do not fit {wanted}");
        }
        let span = self.span(uniform.at);
        self.body.subroutine_calls.entry(uniform.ty).or_insert(span);
        let deref = self.address(&uniform);
        let index = Operands::from_slice(&[self.code.load(deref)]);
        self.invoke(Op::CallSubroutine(uniform.ty), index, &prototype.formals, prototype.result, &arguments, here)
    }

    fn invoke(
        &mut self,
        op: Op,
        mut operands: Operands,
        formals: &[Formal],
        result: Type,
        arguments: &[Argument],
        at: At,
    ) -> Checked<Operand> {
        let returned = (result != Type::VOID).then(|| self.temporary(result));
        operands.extend(returned.map(|place| place.deref));
        let mut copies_out: SmallVec<[(Place, Type, Operand); 2]> = SmallVec::new();
        for (formal, argument) in formals.iter().zip(arguments) {
            let Parameter { ty, direction } = formal.parameter;
            let value = match direction {
                Direction::Out => None,
                _ => Some(self.argument_value(argument).and_then(|value| self.coerce(value, ty))?),
            };
            operands.push(match value {
                Some(value) if self.ir.types.contains(ty, Contents::OPAQUE) => {
                    self.check_access_kept(&argument.operand, formal.access)?;
                    self.address(&value)
                }
                Some(value) if formal.is_by_value() => value.first(),
                _ => {
                    let temporary = self.temporary(ty);
                    value.inspect(|value| self.store(temporary, value));
                    if direction != Direction::In {
                        let copy = Operand::place(ty, temporary, argument.operand.at);
                        copies_out.push((self.writable(&argument.operand)?, argument.operand.ty, copy));
                    }
                    temporary.deref
                }
            });
        }
        self.code.emit_void(op, &operands);
        self.effects += 1;
        for (place, ty, copy) in copies_out {
            let value = self.read(copy).and_then(|value| self.coerce(value, ty))?;
            self.store(place, &value);
        }
        returned.map_or(Ok(Operand::void(at)), |place| self.read(Operand::place(result, place, at)))
    }

    /// Checks that a parameter has every memory qualifier of the image passed to it, `restrict` apart.
    pub(super) fn check_access_kept(&mut self, argument: &Operand, kept: Access) -> Checked<()> {
        let Form::Place(Place { binding: Some(binding), .. }) = argument.form else { return Ok(()) };
        // `ARB_shader_image_load_store` lacks the exception that the core language has.
        let droppable = if self.language.version.at_least(420, 100) { Access::RESTRICT } else { Access::empty() };
        let dropped = self.bindings[binding as usize].access - kept - droppable;
        match dropped.iter_names().next() {
            Some((name, _)) => bail!(
                self,
                MEMORY_ACCESS,
                argument.at,
                "the image is `{}`, but the parameter is not",
                name.to_lowercase()
            ),
            None => Ok(()),
        }
    }
}
