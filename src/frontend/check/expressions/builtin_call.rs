//! Calls of built-in functions, which are lowered in place.

use smallvec::SmallVec;

use super::Expressions;
use super::call::Argument;
use super::memory::select_lanes;
use super::operand::{Operand, Place, Repr};
use super::overload::{self, Ranks};
use crate::Stage;
use crate::diagnostics::codes;
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::builtins::{self, Call, Candidate, Candidates, Columns, Family, Obstacle, Passing};
use crate::frontend::check::context::{Context, Described};
use crate::frontend::check::functions::show_signature;
use crate::frontend::check::webgl;
use crate::frontend::language::{self as feature, NEVER};
use crate::frontend::lint::Operation;
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::{Mode, Scalar, Type, Value};

/// The position of the best candidate among those that `admits` takes.
fn choose(
    cx: &Context<'_>,
    candidates: &[Candidate],
    given: &[Type],
    admits: impl Fn(&Candidate) -> bool,
) -> Option<usize> {
    let admitted = candidates.iter().enumerate().filter(|(_, candidate)| admits(candidate));
    if let Some((exact, _)) = admitted.clone().find(|(_, candidate)| candidate.takes_exactly(given)) {
        return Some(exact);
    }
    let rank = |(index, it): (usize, &Candidate)| Some((index, overload::rank(cx, it.parameters(), given)?));
    let viable: SmallVec<[(usize, Ranks); 4]> = admitted.filter_map(rank).collect();
    overload::resolve(&viable, true).chosen()
}

/// Whether a variable's tokens have a `.` outside its indices.
fn selects_member(cx: &Context<'_>, variable: TokenRange) -> bool {
    let mut depth = 0;
    for token in &cx.unit.tokens[variable.indices()] {
        match token.kind {
            Kind::LeftBracket => depth += 1,
            Kind::RightBracket => depth -= 1,
            Kind::Dot if depth == 0 => return true,
            _ => {}
        }
    }
    false
}

impl Expressions<'_, '_> {
    /// Calls the built-in function of this name, if one fits.
    pub(super) fn builtin_call(
        &mut self,
        name: TokenRange,
        arguments: &[Argument],
        given: &[Type],
        at: TokenRange,
    ) -> Option<Checked<Operand>> {
        let family = self.functions.family(self.cx, name)?;
        if let Some(exact) = family.exact_row(given, &self.cx.language) {
            self.record_builtin_call(name);
            return Some(self.lower_builtin(&exact, name, arguments, at));
        }
        let mut candidates = Candidates::new();
        family.candidates(given, &self.cx.language, &mut self.cx.types, &mut candidates);
        let is_tolerated = |candidate: &Candidate| matches!(candidate.obstacle, None | Some(Obstacle::IntegerOverload));
        let mut chosen = choose(self.cx, &candidates, given, is_tolerated)?;
        if candidates[chosen].obstacle.is_some() {
            // Drivers take the integer overload even where a conversion to float would be legal.
            let legal = choose(self.cx, &candidates, given, |candidate| candidate.obstacle.is_none());
            match legal.filter(|_| self.cx.target.is_strict()) {
                Some(legal) => chosen = legal,
                None => {
                    let message = format!("{} has no {}", self.cx.version(), self.show_call(name, given));
                    self.cx.leniency(codes::INTEGER_OVERLOAD, name, message);
                }
            }
        }
        self.record_builtin_call(name);
        Some(self.lower_builtin(&candidates[chosen], name, arguments, at))
    }

    #[inline]
    pub(super) fn record_builtin_call(&mut self, name: TokenRange) {
        let described = Described::untyped(Key::BuiltIn(self.cx.symbol(name)), DeclarationKind::Function);
        self.cx.record_reference(name, described);
    }

    /// The overloads to show for a call that none fits, if the dialect has the function at all.
    /// Reports instead if an overload fits but is not available.
    pub(super) fn builtin_overloads(&mut self, name: TokenRange, given: &[Type]) -> Checked<Option<Vec<String>>> {
        let Some(family) = self.functions.family(self.cx, name) else { return Ok(None) };
        let call = self.show_call(name, given);
        let cx = &mut *self.cx;
        let text = cx.name(name);
        let mut candidates = Candidates::new();
        family.candidates(given, &cx.language, &mut cx.types, &mut candidates);
        let is_absent = !family.is_available(&cx.language);
        let exact = candidates.iter().find(|candidate| candidate.takes_exactly(given));
        let culprit = exact.or(candidates.first().filter(|_| is_absent));
        match culprit.and_then(|candidate| candidate.obstacle) {
            Some(Obstacle::Feature(feature)) => Err(cx.unavailable(feature, name, &call)),
            Some(Obstacle::Stage) => bail!(cx, WRONG_STAGE, name, "a {} shader cannot call {call}", cx.stage()),
            Some(Obstacle::Removed) => {
                let reported = error!(cx, UNAVAILABLE, name, "{} no longer has `{text}`", cx.version());
                if matches!(family, Family::Texture(_)) {
                    cx.reporter.help(|| Some("use `texture` and its kin, which take any sampler".into()));
                }
                Err(reported)
            }
            _ if is_absent => Ok(None),
            _ => {
                let available = candidates.iter().filter(|candidate| candidate.obstacle.is_none());
                Ok(Some(available.map(|candidate| show_signature(&cx.types, text, candidate.parameters())).collect()))
            }
        }
    }

    fn lower_builtin(
        &mut self,
        candidate: &Candidate,
        name: TokenRange,
        arguments: &[Argument],
        at: TokenRange,
    ) -> Checked<Operand> {
        let mut values: SmallVec<[Columns; 6]> = SmallVec::new();
        let mut outputs: SmallVec<[(Place, Type, &Operand); 2]> = SmallVec::new();
        for (formal, argument) in candidate.formals.iter().zip(arguments) {
            let operand = &argument.operand;
            values.push(match formal.passing {
                Passing::Value | Passing::Constant | Passing::Stream | Passing::ClusterSize => {
                    let columns = self.builtin_argument(argument, formal.ty, formal.passing)?;
                    if formal.is_texel_offset()
                        && let Some(&offset) = self.code.constant(columns[0])
                    {
                        webgl::check_texel_offset(self.cx, offset, operand.at)?;
                    }
                    columns
                }
                Passing::Out => {
                    outputs.push((self.writable(operand)?, formal.ty, operand));
                    // No formula reads it. It only keeps the later arguments at their positions.
                    [self.code.undef(formal.ty.value_type().expect("an output is a vector")); 4]
                }
                Passing::Opaque(kept) => {
                    let of_member = self.member_access(operand);
                    self.check_access_kept(operand, of_member, kept)?;
                    self.note_read(operand)?;
                    [self.opaque_argument(operand); 4]
                }
                Passing::Memory => [self.atomic_target(operand)?; 4],
                Passing::Interpolant => [self.interpolant(operand)?; 4],
            });
        }
        let text = self.cx.name(name).as_str();
        match text {
            "barrier" if self.cx.stage() == Stage::TessControl => self.check_barrier(name)?,
            "beginInvocationInterlockARB" | "endInvocationInterlockARB" => {
                self.globals.critical_section.check_call(self.cx, &self.code.name, &self.functions.current, name)?;
            }
            "ftransform" => {
                values.push(self.implied_variable("gl_ModelViewProjectionMatrix", name)?);
                values.push(self.implied_variable("gl_Vertex", name)?);
            }
            _ => {}
        }

        self.code.move_to(at);
        if self.code.sites.is_some()
            && let Some((operation, first)) = Operation::of_function(text)
        {
            let operands = [first, (first + 1).min(values.len() - 1)].map(|position| values[position][0]);
            let is_unsigned = candidate.result.numeric().is_some_and(|shape| shape.scalar == Scalar::Uint);
            self.code.note_operation(operation, operands, is_unsigned, at);
        }
        let precisions = match self.cx.is_es() {
            true => builtins::call_precisions(text, candidate, arguments.iter().map(|it| it.operand.precision)),
            false => builtins::CallPrecisions::NONE,
        };
        let (mut columns, results) = self.code.with_precision(precisions.operation, |code| {
            let mut call = Call::new(code, candidate, &values);
            (call.emit(), call.outputs)
        });
        if self.code.sites.is_some() && text == "smoothstep" {
            self.code.note_operation(Operation::Smoothed, [columns[0]; 2], false, at);
        }
        // The instruction interpolates a whole vector, of which the argument may name some lanes.
        if candidate.formals.first().is_some_and(|formal| formal.passing == Passing::Interpolant)
            && let Some(place) = arguments[0].operand.place()
        {
            columns[0] = select_lanes(self.code, columns[0], &place);
        }
        for (&(place, ty, target), &value) in outputs.iter().zip(&results) {
            let value = self.coerce(Operand::computed(ty, value, target.at), target.ty)?;
            self.store(place, &value);
        }
        self.evaluation.effects += u32::from(!candidate.folds);

        if candidate.result == Type::VOID {
            return Ok(Operand::void(at));
        }
        let has_constant_arguments = arguments.iter().all(|argument| argument.operand.constant);
        let constant = candidate.folds && has_constant_arguments && self.cx.version().at_least(120, 100);
        Ok(Operand { ty: candidate.result, repr: Repr::Values(columns), constant, precision: precisions.result, at })
    }

    /// The value of a built-in variable that a function reads although the source does not name it.
    fn implied_variable(&mut self, variable: &str, at: TokenRange) -> Checked<Columns> {
        let id = self.globals.builtin_variable(self.cx, self.names, variable, at);
        let operand = self.operand_of(id.expect("a dialect that has a function has its variables"), at);
        Ok(self.read(operand)?.columns())
    }

    fn builtin_argument(&mut self, argument: &Argument, ty: Type, passing: Passing) -> Checked<Columns> {
        let value = self.read_argument(argument)?;
        let value = self.coerce(value, ty)?;
        if passing != Passing::Value && !value.constant {
            bail!(self.cx, NOT_CONSTANT, value.at, "this argument must be a constant expression");
        }
        if passing == Passing::Stream
            && let Some(stream) = value.known_integer(self.code)
        {
            self.globals.interface.stream_uses.push((stream as i32, self.cx.span(value.at)));
        }
        if passing == Passing::ClusterSize
            && let Some(size) = value.known_integer(self.code).filter(|size| size.count_ones() != 1)
        {
            bail!(self.cx, BUILTIN_ARGUMENT, value.at, "a cluster's size must be a power of two, not {size}");
        }
        // The only structure that a built-in takes is a colour standard, and the only array the offsets of a gather.
        Ok(match ty.numeric() {
            Some(_) => value.columns(),
            None if self.cx.types.as_struct(ty).is_some() => {
                let number = self.part(&value, 0);
                self.loaded(number).columns()
            }
            None => columns_from(4, |index| self.part(&value, index as u32).first()),
        })
    }

    fn place_in(&self, operand: &Operand, modes: &[Mode]) -> Option<Place> {
        operand.place().filter(|place| self.code.deref_mode(place.deref).is_some_and(|mode| modes.contains(&mode)))
    }

    fn atomic_target(&mut self, operand: &Operand) -> Checked<Value> {
        let Some(place) = self.place_in(operand, &[Mode::Ssbo, Mode::Shared]) else {
            bail!(self.cx, BUILTIN_ARGUMENT, operand.at, "an atomic operation needs a buffer or shared variable");
        };
        self.writable(operand)?;
        self.note_read(operand)?;
        if self.code.deref_type(place.deref) == operand.ty {
            return Ok(place.deref);
        }
        let numbers = self.code.vector_from(4, |code, lane| code.uint(lane.into()));
        let lane = select_lanes(self.code, numbers, &place);
        Ok(self.code.deref_array(&self.cx.types, place.deref, lane))
    }

    fn interpolant(&mut self, operand: &Operand) -> Checked<Value> {
        let Some(place) = self.place_in(operand, &[Mode::Input]) else {
            bail!(self.cx, BUILTIN_ARGUMENT, operand.at, "only a shader input can be interpolated");
        };
        if place.swizzle.is_some() && self.cx.kind_at(operand.at.end - 1) == Some(Kind::Word) {
            self.cx.require(feature::since(440, NEVER, &[]), operand.at, "interpolation of a swizzle")?;
        }
        if self.cx.is_es() && selects_member(self.cx, operand.at) {
            self.cx.require(feature::DESKTOP, operand.at, "interpolation of a member")?;
        }
        self.note_read(operand)?;
        Ok(place.deref)
    }

    fn check_barrier(&mut self, name: TokenRange) -> Checked<()> {
        let body = &self.functions.current;
        let fault = if self.code.name != "main" {
            "outside `main`"
        } else if body.branches > 0 {
            "inside control flow"
        } else if body.has_return {
            "after a `return`"
        } else {
            return Ok(());
        };
        bail!(self.cx, BARRIER, name, "a tessellation control shader cannot call `barrier` {fault}")
    }
}
