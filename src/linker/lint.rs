//! Warns of what works on one GPU and fails on another, where that takes the whole program to tell.
//!
//! The front end has followed each `main`, if it was asked to. What it found in an output counts only if the next stage
//! uses that component, and what it found in a global only if no other object can write it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LinkOptions;
use crate::Stage;
use crate::diagnostics::{Code, Diagnostic, Location, Span, codes};
use crate::nir::interface::{Component, Concern, Declaration, Lints, Object};
use crate::nir::{Builtin, Mode, Variable};

/// A declaration, with the object that has it.
type Found<'a> = (&'a Object, &'a Declaration);

fn warning(code: Code, object: &Object, span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(code, message).at_span(&object.interface.sources, span)
}

fn declarations(object: &Object) -> impl Iterator<Item = Found<'_>> {
    object.interface.declarations.iter().map(move |declaration| (object, declaration))
}

fn place((object, declaration): Found<'_>) -> Location {
    object.interface.sources.locate(declaration.span)
}

fn are_connected(output: &Variable, input: &Variable) -> bool {
    let [ours, theirs] = [output, input].map(|it| it.qualifiers.location.map(|at| (at, it.qualifiers.component)));
    match (output.builtin, ours.zip(theirs)) {
        (Some(builtin), _) => input.builtin == Some(builtin),
        (None, Some((ours, theirs))) => ours == theirs,
        (None, None) => output.name == input.name,
    }
}

struct Linter<'a> {
    objects: &'a [&'a Object],
    options: &'a LinkOptions,
    found: &'a mut Vec<Diagnostic>,
}

/// Adds the warnings about a program that links, if the front end looked for any.
pub(super) fn run(objects: &[&Object], options: &LinkOptions, found: &mut Vec<Diagnostic>) {
    if found.iter().any(Diagnostic::is_error) || objects.iter().all(|object| object.interface.lints.is_none()) {
        return;
    }
    let mut linter = Linter { objects, options, found };
    for &stage in Stage::ALL {
        linter.pass_on(stage);
        linter.check_unreached_calls(stage);
    }
    linter.check_rasterizer_inputs();
    linter.check_texture_units();
    linter.check_output_locations();
}

impl<'a> Linter<'a> {
    fn of_stage(&self, stage: Stage) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.objects.iter().copied().filter(move |object| object.ir.stage == stage)
    }

    fn declarations(&self, stage: Stage) -> impl Iterator<Item = Found<'a>> + use<'a> {
        self.of_stage(stage).flat_map(declarations)
    }

    /// The object that has a stage's `main`.
    fn with_main(&self, stage: Stage) -> Option<(&'a Object, &'a Lints)> {
        self.of_stage(stage).find_map(|object| Some((object, object.interface.lints.as_ref()?)))
    }

    fn stages(&self) -> impl Iterator<Item = Stage> + use<'a> {
        self.objects.iter().map(|object| object.ir.stage)
    }

    /// Reports those of the front end's findings that hold in this program.
    fn pass_on(&mut self, stage: Stage) {
        let Some((object, lints)) = self.with_main(stage) else { return };
        let is_alone = self.of_stage(stage).count() == 1;
        let mut said = FxHashSet::default();
        for lint in &lints.found {
            let diagnostic = match &lint.concern {
                Concern::Global | Concern::Varyings { is_global: true, .. } if !is_alone => continue,
                Concern::Own | Concern::Global => lint.diagnostic.clone(),
                Concern::Varyings { outputs, .. } => match self.first_use(object, outputs, lint.diagnostic.code) {
                    Some((next, at)) => lint.diagnostic.clone().with_related(at, format!("the {next} shader uses it")),
                    None => continue,
                },
            };
            // One read may reach several outputs.
            let read = diagnostic.location.as_ref().map(|at| (at.source().name().to_owned(), at.range()));
            if said.insert((diagnostic.code.name(), read, diagnostic.message.clone())) {
                self.found.push(diagnostic);
            }
        }
    }

    /// The next stage, and a place where it reads one of these components to some effect.
    fn first_use(&self, producer: &Object, outputs: &[Component], code: Code) -> Option<(Stage, Location)> {
        let next = self.stages().filter(|&stage| stage > producer.ir.stage).min()?;
        let (consumer, lints) = self.with_main(next)?;
        let receives = |input: &Component, output: &Component| {
            (input.cell, input.lane) == (output.cell, output.lane)
                && are_connected(&producer.ir.variables[output.variable], &consumer.ir.variables[input.variable])
        };
        // Where both stages branch, the two conditions are most likely the same.
        let mut used = lints.used_inputs.iter().filter(|it| it.is_always_read || code != codes::MAYBE_UNDEFINED_VALUE);
        let input = used.find(|input| outputs.iter().any(|output| receives(&input.component, output)))?;
        Some((next, consumer.interface.sources.locate(input.read)))
    }

    fn check_unreached_calls(&mut self, stage: Stage) {
        const MOST_REPORTED: usize = 100;
        let functions = || self.of_stage(stage).flat_map(|object| &object.interface.functions);
        if functions().all(|function| function.defined) {
            return;
        }
        let defined: FxHashSet<_> =
            functions().filter(|it| it.defined).map(|it| (&it.name, it.parameters.len())).collect();
        let mut reported = FxHashSet::default();
        for object in self.of_stage(stage) {
            let signatures = &object.interface.functions;
            for &(callee, call) in signatures.iter().flat_map(|caller| &caller.calls) {
                let callee = &signatures[callee.index()];
                let key = (&callee.name, callee.parameters.len());
                if defined.contains(&key) || reported.len() == MOST_REPORTED || !reported.insert(key) {
                    continue;
                }
                let at = object.interface.sources.locate(call);
                if !self.found.iter().any(|other| other.location.as_ref().is_some_and(|it| it.is_at(&at))) {
                    let message = format!("`{}` has no body, which some drivers refuse even here", callee.name);
                    self.found.push(warning(codes::UNREACHED_UNDEFINED_CALL, object, call, message));
                }
            }
        }
    }

    fn check_rasterizer_inputs(&mut self) {
        let Some(last) = self.stages().filter(|&stage| stage < Stage::Fragment).max() else { return };
        let (Some((object, _)), Some(_)) = (self.with_main(last), self.with_main(Stage::Fragment)) else { return };
        let Some(main) = object.interface.functions.iter().find(|it| it.name == "main") else { return };
        let is_written =
            |builtin| self.declarations(last).any(|(_, it)| it.builtin == Some(builtin) && it.usage.written.is_some());
        let captures = !self.options.feedback_varyings.is_empty() || object.interface.has_xfb_qualifiers;
        let draws =
            self.declarations(Stage::Fragment).any(|(_, it)| it.mode == Mode::Output && it.usage.written.is_some());
        let lacks_position = draws && !captures && !is_written(Builtin::Position);
        let lacks_size = object.interface.version.es && last == Stage::Vertex && !is_written(Builtin::PointSize);

        if lacks_position {
            let message = format!("the {last} shader never writes `gl_Position`");
            self.found.push(warning(codes::UNDEFINED_OUTPUT, object, main.span, message));
        }
        let coordinate = self.declarations(Stage::Fragment).find(|(_, it)| it.builtin == Some(Builtin::PointCoord));
        if let Some(coordinate) = coordinate.filter(|_| lacks_size) {
            let message = "the vertex shader never writes `gl_PointSize`";
            let warning = warning(codes::POINT_SIZE_NEVER_WRITTEN, object, main.span, message);
            self.found.push(warning.with_related(place(coordinate), "this shows that it draws points"));
        }
    }

    /// Only stated bindings count, since applications set the other units.
    fn check_texture_units(&mut self) {
        /// No device has this many units.
        const MOST_UNITS: u32 = 1 << 10;
        let mut readers = FxHashMap::default();
        for found @ (object, sampler) in self.objects.iter().copied().flat_map(declarations) {
            let types = &object.ir.types;
            let (Some(texture), Some(first)) = (types.innermost(sampler.ty).as_sampler(), sampler.qualifiers.binding)
            else {
                continue;
            };
            let units = (first..first.saturating_add(types.elements(sampler.ty)).min(MOST_UNITS))
                .filter(|_| sampler.usage.read.is_some());
            let mut others = units.map(|unit| (unit, *readers.entry(unit).or_insert((texture, found))));
            if let Some((unit, (_, other))) = others.find(|(_, (other, _))| *other != texture) {
                let message =
                    format!("`{}` and `{}` differ in type, yet both read unit {unit}", sampler.name, other.1.name);
                let warning = warning(codes::SHARED_TEXTURE_UNIT, object, sampler.span, message);
                self.found.push(warning.with_related(place(other), "the other sampler"));
            }
        }
    }

    fn check_output_locations(&mut self) {
        let is_unplaced = |(_, it): &Found<'_>| {
            let is_placed =
                it.qualifiers.location.is_some() || self.options.frag_data_bindings.contains_key(it.name.as_str());
            it.mode == Mode::Output && it.builtin.is_none() && it.usage.written.is_some() && !is_placed
        };
        let mut unplaced = self.declarations(Stage::Fragment).filter(is_unplaced);
        let Some(first) = unplaced.next() else { return };
        let Some((object, second)) = unplaced.find(|(_, it)| it.name != first.1.name) else { return };
        let message =
            format!("`{}` and `{}` have no locations, so their order is the driver's", first.1.name, second.name);
        let warning = warning(codes::OUTPUTS_WITHOUT_LOCATIONS, object, second.span, message);
        let help = "give each a `layout(location = ...)`, or call `glBindFragDataLocation`";
        drop(unplaced);
        self.found.push(warning.with_related(place(first), "the other output").with_help(help));
    }
}
