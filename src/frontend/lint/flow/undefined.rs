//! Warns of undefined values that have an effect.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::condition::Condition;
use super::term::{Owner, Taint, Undefined};
use super::{MOST_LINTS, Site, Walk};
use crate::Stage;
use crate::diagnostics::{Code, Diagnostic, Related, Span, codes};
use crate::frontend::report::Reporter;
use crate::frontend::token::TokenRange;
use crate::nir::interface::{Component, Concern, Lint};
use crate::nir::{Builtin, Interpolation, Mode, Value, VarId};

/// Where an undefined value has its effect.
#[derive(Clone, Copy)]
enum Effect {
    Instruction(Site),
    /// It leaves the stage in an output, at the end of `main` or in this `EmitVertex`.
    Output(VarId, Option<Site>),
}

/// The undefined components of one variable that have one kind of effect.
struct Read {
    cause: Undefined,
    /// The lanes, in the cause's cell.
    lanes: u8,
    effect: Effect,
    /// The components of the output that they end up in.
    outputs: Vec<Component>,
}

/// The reads by their variable, and by the output that they reach. Each gets one warning.
#[derive(Default)]
pub struct Reads(IndexMap<(Owner, Option<VarId>), Read, FxBuildHasher>);

impl Walk<'_> {
    /// A scalar has an effect in an instruction.
    #[inline]
    pub(super) fn consume(&mut self, taint: Taint, instruction: Value) {
        self.used_inputs |= taint.inputs;
        if let Some(id) = taint.undefined {
            self.add_read(self.terms[id], Effect::Instruction(self.site(instruction)), None);
        }
    }

    /// A test that decides whether a condition holds on this path, unless it always does.
    pub(super) fn deciding_test(&mut self, when: Condition) -> Option<Site> {
        let live = self.live();
        let otherwise = self.terms.conditions.without(live, when);
        self.terms.conditions.latest_test(when).filter(|_| self.terms.conditions.can_hold(otherwise))
    }

    /// Checks what the outputs hold at the end of `main`, or when a vertex is emitted to a stream.
    pub(super) fn check_outputs(&mut self, emit: Option<(Value, u8)>) {
        let shader = &self.object.ir;
        if shader.stage == Stage::Geometry && emit.is_none() {
            return;
        }
        let site = emit.map(|(value, _)| self.site(value));
        for (id, variable) in shader.variables.of_mode(Mode::Output) {
            if emit.is_some_and(|(_, stream)| variable.qualifiers.stream != u32::from(stream)) {
                continue;
            }
            let place = self.global_place(id);
            for (cell, index) in place.cells().zip(0..) {
                let cell = self.memory.cells[cell];
                // What nothing writes at all has a warning of its own, or is not meant to be used.
                for (term, lane) in cell.lanes.into_iter().flatten().zip(0..cell.width).filter(|_| cell.is_written) {
                    let term = self.terms.on_path(term, self.path);
                    let taint = self.terms[term].taint;
                    self.used_inputs |= taint.inputs;
                    if let Some(mut cause) = taint.undefined.map(|it| self.terms[it]) {
                        if cause.read.is_none() {
                            cause.branch = self.deciding_test(cause.when);
                        }
                        self.add_read(
                            cause,
                            Effect::Output(id, site),
                            Some(Component { variable: id, cell: index, lane }),
                        );
                    }
                }
            }
        }
    }

    fn add_read(&mut self, cause: Undefined, effect: Effect, output: Option<Component>) {
        let live = self.live();
        let when = self.terms.conditions.and(cause.when, live);
        if self.reads.0.len() >= MOST_LINTS || !self.terms.conditions.can_hold(when) {
            return;
        }
        let fresh = || Read { cause, lanes: 0, effect, outputs: Vec::new() };
        let read = self.reads.0.entry((cause.owner, output.map(|it| it.variable))).or_insert_with(fresh);
        match (read.cause.branch, cause.branch) {
            (Some(_), None) => *read = fresh(),
            (None, Some(_)) => return,
            _ => {}
        }
        if (read.cause.cell, read.cause.read) == (cause.cell, cause.read) {
            read.lanes |= 1 << cause.lane;
        }
        read.outputs.extend(output.filter(|it| !read.outputs.contains(it)));
    }

    /// Makes the warnings. The checker has already warned of some locals.
    pub(super) fn report_reads(&mut self, reporter: &Reporter) {
        let sources = &self.object.interface.sources;
        for ((owner, _), read) in std::mem::take(&mut self.reads.0) {
            if !self.is_wanted(self.code_of(&read)) {
                continue;
            }
            let declared = sources.locate(self.declaration_of(owner));
            let names_it = |found: &Diagnostic| found.related.iter().any(|it| it.location.is_at(&declared));
            if reporter.diagnostics().any(|found| found.code == codes::UNINITIALIZED && names_it(found)) {
                continue;
            }
            let diagnostic = self.explain(&read);
            let is_global = matches!(owner, Owner::Global(_));
            let concern = match read.effect {
                Effect::Output(variable, _) if self.is_varying(variable) => {
                    Concern::Varyings { is_global, outputs: read.outputs }
                }
                _ if is_global => Concern::Global,
                _ => Concern::Own,
            };
            self.lints.push(Lint { diagnostic, concern });
        }
    }

    /// Whether an output matters only if the next stage reads it.
    fn is_varying(&self, output: VarId) -> bool {
        use Builtin::*;
        let is_for_fixed_function =
            |builtin| matches!(builtin, Position | PointSize | ClipDistance | CullDistance | Layer | ViewportIndex);
        self.object.ir.stage != Stage::Fragment
            && !self.object.ir.variables[output].builtin.is_some_and(is_for_fixed_function)
    }

    fn declaration_of(&self, owner: Owner) -> Span {
        let interface = &self.object.interface;
        match owner {
            Owner::Global(variable) => interface
                .declarations
                .iter()
                .find(|it| it.variable == Some(variable))
                .map_or(interface.start, |it| it.span),
            Owner::Local(token) | Owner::OutParameter(token) => self.unit.span(TokenRange::one(token)),
        }
    }

    /// The part of the variable that is undefined, as GLSL spells it.
    fn subject(&mut self, read: &Read) -> String {
        let (selectors, ty) = self.memory.selectors(read.cause.ty, read.cause.cell);
        let name = match read.cause.owner {
            Owner::Global(id) => &self.object.ir.variables[id].name,
            Owner::Local(token) | Owner::OutParameter(token) => self.spelling(TokenRange::one(token)),
        };
        if ty.value_type().is_none_or(|vector| vector.full_mask() == read.lanes) {
            return format!("`{name}{selectors}`");
        }
        let lanes = "xyzw".chars().zip(0..).filter(|(_, lane)| read.lanes >> lane & 1 != 0);
        format!("`{name}{selectors}.{}`", String::from_iter(lanes.map(|(letter, _)| letter)))
    }

    /// Whether only the last channels of a colour are undefined, which the framebuffer may not have.
    fn spares_first_channels(&self, read: &Read) -> bool {
        let lanes = read.outputs.iter().fold(0u8, |lanes, output| lanes | 1 << output.lane);
        self.object.ir.stage == Stage::Fragment && matches!(lanes, 0b1000 | 0b1100 | 0b1110)
    }

    fn code_of(&self, read: &Read) -> Code {
        let is_flat = |id: VarId| self.object.ir.variables[id].qualifiers.interpolation == Some(Interpolation::Flat);
        match (read.cause, read.effect) {
            _ if self.spares_first_channels(read) => codes::PARTIAL_COLOR,
            (Undefined { branch: Some(_), .. }, _) => codes::MAYBE_UNDEFINED_VALUE,
            // Only the provoking vertex needs a flat output.
            (Undefined { emitted: Some(_), .. }, Effect::Output(id, _)) if is_flat(id) => codes::MAYBE_UNDEFINED_VALUE,
            (Undefined { read: None, .. }, _) => codes::UNDEFINED_OUTPUT,
            _ => codes::UNDEFINED_VALUE,
        }
    }

    fn explain(&mut self, read: &Read) -> Diagnostic {
        let Undefined { owner, emitted, branch, .. } = read.cause;
        let subject = self.subject(read);
        let declared = self.declaration_of(owner);
        let has = if branch.is_some() { "may have" } else { "has" };
        let (span, message) = match (read.cause.read, read.effect) {
            (Some(site), _) => (self.span_of(site), format!("{subject} {has} no value when it is read here")),
            (None, Effect::Output(_, Some(emit))) => {
                (self.span_of(emit), format!("{subject} {has} no value for this vertex"))
            }
            (None, _) => (declared, format!("{subject} {has} no value when `main` ends")),
        };
        let mut warning = self.warning(self.code_of(read), span, message);
        let mut note = |at: Span, message: &str| {
            if at != span {
                let location = self.object.interface.sources.locate(at);
                warning.related.push(Related { message: message.into(), location });
            }
        };
        let is_built_in = matches!(owner, Owner::Global(id) if self.object.ir.variables[id].builtin.is_some());
        if !is_built_in {
            note(declared, "it is declared here");
        }
        if let Some(emit) = emitted {
            note(self.span_of(emit), "this takes its value away");
        }
        if let Some(test) = branch {
            note(self.span_of(test), "whether it is written depends on this");
        }
        match read.effect {
            Effect::Instruction(site) => note(self.span_of(site), "what is read has an effect here"),
            Effect::Output(output, _) if owner != Owner::Global(output) => {
                let name = &self.object.ir.variables[output].name;
                note(self.declaration_of(Owner::Global(output)), &format!("what is read ends up in `{name}`"));
            }
            Effect::Output(..) => {}
        }
        warning.help = match owner {
            _ if emitted.is_some() => Some("write every output again after each `EmitVertex`".into()),
            Owner::OutParameter(_) => {
                Some("an `out` parameter is not copied in, yet always copied out; try `inout`".into())
            }
            _ => None,
        };
        warning
    }
}
