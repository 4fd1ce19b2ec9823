//! Calls of built-in functions, which are lowered in place.

use smallvec::SmallVec;

use super::call::{Argument, Choice, Fits, best};
use super::operand::{Form, Operand, Place, columns_from};
use super::{At, Checker};
use crate::Stage;
use crate::diagnostics::codes;
use crate::frontend::builtins::{self, Call, Candidate, Candidates, Columns, Family, Obstacle, Passing};
use crate::frontend::language::{self as feature, NEVER};
use crate::frontend::report::Checked;
use crate::frontend::token::Kind;
use crate::nir::{Mode, Type, Value};

impl Checker<'_> {
    pub(super) fn family(&mut self, name: At) -> Option<Family> {
        let text = self.name(name);
        *self.families.entry(self.symbol(name)).or_insert_with(|| builtins::family(text))
    }

    /// The overloads of a built-in function for arguments of these shapes, available or not.
    pub(super) fn candidates(&mut self, family: Family, arguments: impl Iterator<Item = Type>, found: &mut Candidates) {
        let arguments: SmallVec<[Type; 6]> = arguments.collect();
        family.candidates(&arguments, &self.language, &mut self.ir.types, found);
    }

    fn choose_builtin(
        &self,
        candidates: &[Candidate],
        arguments: &[Argument],
        admits: impl Fn(&Candidate) -> bool,
    ) -> Option<usize> {
        let matching =
            |(index, candidate): (usize, &Candidate)| Some((index, self.fits(candidate.parameters(), arguments)?));
        let admitted = candidates.iter().enumerate().filter(|(_, candidate)| admits(candidate));
        let matches: SmallVec<[(usize, Fits); 4]> = admitted.filter_map(matching).collect();
        match best(&matches, true) {
            Choice::Exact(index) | Choice::Inexact(index) => Some(index),
            Choice::Ambiguous | Choice::None => None,
        }
    }

    /// Calls the built-in function of this name, if one fits.
    pub(super) fn builtin_call(&mut self, name: At, arguments: &[Argument], at: At) -> Option<Checked<Operand>> {
        let (family, mut candidates) = (self.family(name)?, Candidates::new());
        self.candidates(family, arguments.iter().map(|argument| argument.operand.ty), &mut candidates);
        let tolerated = |candidate: &Candidate| matches!(candidate.obstacle, None | Some(Obstacle::IntegerOverload));
        let mut chosen = self.choose_builtin(&candidates, arguments, tolerated)?;
        if candidates[chosen].obstacle.is_some() {
            // Drivers take the integer overload even where a conversion to float would be legal.
            let legal = self.choose_builtin(&candidates, arguments, |candidate| candidate.obstacle.is_none());
            match legal.filter(|_| self.target.is_strict()) {
                Some(legal) => chosen = legal,
                None => {
                    let message =
                        format!("{} has no {}", self.language.version, self.show_call(self.name(name), arguments));
                    self.leniency(codes::INTEGER_OVERLOAD, name, message);
                }
            }
        }
        Some(self.lower_builtin(&candidates[chosen], name, arguments, at))
    }

    /// The overloads to show for a call that none fits, if the dialect has the function at all.
    /// Reports instead if an overload fits but is not available.
    pub(super) fn builtin_candidates(&mut self, name: At, arguments: &[Argument]) -> Checked<Option<Vec<String>>> {
        let Some(family) = self.family(name) else { return Ok(None) };
        let (text, mut candidates) = (self.name(name), Candidates::new());
        self.candidates(family, arguments.iter().map(|argument| argument.operand.ty), &mut candidates);
        let is_exact = |candidate: &&Candidate| {
            candidate.parameters().map(|formal| formal.ty).eq(arguments.iter().map(|given| given.operand.ty))
        };
        let absent = !family.is_available(&self.language);
        let culprit = candidates.iter().find(is_exact).or(candidates.first().filter(|_| absent));
        let call = self.show_call(text, arguments);
        match culprit.and_then(|candidate| candidate.obstacle) {
            Some(Obstacle::Feature(feature)) => Err(self.unavailable(feature, name, &call)),
            Some(Obstacle::Stage) => {
                bail!(self, WRONG_STAGE, name, "a {} shader cannot call {call}", self.language.stage)
            }
            Some(Obstacle::Removed) => {
                let reported = error!(self, UNAVAILABLE, name, "{} no longer has `{text}`", self.language.version);
                self.report.help(|| Some("use `texture` and its kin, which take any sampler".into()));
                Err(reported)
            }
            _ if absent => Ok(None),
            _ => {
                let available = candidates.iter().filter(|candidate| candidate.obstacle.is_none());
                Ok(Some(available.map(|candidate| self.show_signature(text, candidate.parameters())).collect()))
            }
        }
    }

    fn lower_builtin(&mut self, candidate: &Candidate, name: At, arguments: &[Argument], at: At) -> Checked<Operand> {
        let mut values: SmallVec<[Columns; 6]> = SmallVec::new();
        let mut outputs: SmallVec<[(Place, Type, &Operand); 2]> = SmallVec::new();
        let mut constant = candidate.folds;
        for (formal, argument) in candidate.formals.iter().zip(arguments) {
            let operand = &argument.operand;
            constant &= operand.constant;
            values.push(match formal.passing {
                Passing::Value | Passing::Constant | Passing::Stream => {
                    self.builtin_argument(argument, formal.ty, formal.passing)?
                }
                Passing::Out => {
                    outputs.push((self.writable(operand)?, formal.ty, operand));
                    Columns::default()
                }
                Passing::Opaque(kept) => {
                    self.check_access_kept(operand, kept)?;
                    let handle = self.read(operand.clone())?;
                    [self.address(&handle); 4]
                }
                Passing::Memory => [self.atomic_target(operand)?; 4],
                Passing::Interpolant => [self.interpolant(operand)?; 4],
            });
        }
        match self.name(name).as_str() {
            "barrier" if self.language.stage == Stage::TessControl => self.check_barrier(name)?,
            "ftransform" => {
                values.extend([self.implied("gl_ModelViewProjectionMatrix", name)?, self.implied("gl_Vertex", name)?])
            }
            _ => {}
        }
        let mut call = Call::new(&mut self.code, candidate, &values);
        let mut columns = call.emit();
        let results = call.outputs;
        if let (Some(Passing::Interpolant), Some(Form::Place(place))) =
            (candidate.formals.first().map(|formal| formal.passing), arguments.first().map(|first| &first.operand.form))
        {
            columns[0] = self.select_from(columns[0], place);
        }
        for ((place, ty, target), value) in outputs.into_iter().zip(results) {
            let value = self.coerce(Operand::value(ty, value, false, target.at), target.ty)?;
            self.store(place, &value);
        }
        self.effects += u32::from(!candidate.folds);
        let constant = constant && self.language.version.at_least(120, 100);
        Ok(match candidate.result {
            Type::VOID => Operand::void(at),
            ty => Operand { ty, form: Form::Values(columns), constant, at },
        })
    }

    /// The value of a built-in variable that a function reads although the source does not name it.
    fn implied(&mut self, variable: &str, at: At) -> Checked<Columns> {
        let Some(binding) = self.builtin_binding(variable, at) else {
            bail!(self, UNAVAILABLE, at, "this needs `{variable}`")
        };
        let operand = self.binding_operand(binding, at);
        self.read(operand).map(|value| value.columns())
    }

    fn builtin_argument(&mut self, argument: &Argument, ty: Type, passing: Passing) -> Checked<Columns> {
        let value = self.argument_value(argument).and_then(|value| self.coerce(value, ty))?;
        ensure!(
            value.constant || passing == Passing::Value,
            self,
            NOT_CONSTANT,
            value.at,
            "this argument must be a constant expression"
        );
        if passing == Passing::Stream {
            let stream = self.known_integer(&value).unwrap_or(0) as i32;
            self.interface.stream_uses.push((stream, self.span(value.at)));
        }
        // The only array that a built-in takes is the four offsets of a gather.
        Ok(if ty.numeric().is_some() {
            value.columns()
        } else {
            columns_from(4, |index| self.part(&value, index as u32).first())
        })
    }

    fn place_in(&self, operand: &Operand, modes: &[Mode]) -> Option<Place> {
        let Form::Place(place) = operand.form else { return None };
        self.code.deref_mode(place.deref).is_some_and(|mode| modes.contains(&mode)).then_some(place)
    }

    fn atomic_target(&mut self, operand: &Operand) -> Checked<Value> {
        let Some(place) = self.place_in(operand, &[Mode::Ssbo, Mode::Shared]) else {
            bail!(self, BUILTIN_ARGUMENT, operand.at, "an atomic operation needs a buffer or shared variable");
        };
        self.writable(operand)?;
        self.note_read(place, operand.ty, operand.at)?;
        if self.code.deref_type(place.deref) == operand.ty {
            return Ok(place.deref);
        }
        let numbers = self.code.vector_from(4, |code, lane| code.uint(lane.into()));
        let lane = self.select_from(numbers, &place);
        Ok(self.code.deref_array(&self.ir.types, place.deref, lane))
    }

    fn interpolant(&mut self, operand: &Operand) -> Checked<Value> {
        let Some(place) = self.place_in(operand, &[Mode::Input]) else {
            bail!(self, BUILTIN_ARGUMENT, operand.at, "only a shader input can be interpolated");
        };
        if place.swizzle.is_some() && self.kind_at(operand.at.end - 1) == Some(Kind::Word) {
            self.require(feature::since(440, NEVER, &[]), operand.at, "interpolation of a swizzle")?;
        }
        self.note_read(place, operand.ty, operand.at).map(|()| place.deref)
    }

    fn check_barrier(&mut self, name: At) -> Checked<()> {
        let fault = match &self.body {
            _ if self.code.name != "main" => "outside `main`",
            body if body.branches > 0 => "inside control flow",
            body if body.has_return => "after a `return`",
            _ => return Ok(()),
        };
        bail!(self, BARRIER, name, "a tessellation control shader cannot call `barrier` {fault}")
    }
}
