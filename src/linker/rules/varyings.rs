//! Matches one stage's outputs with the next stage's inputs.
//!
//! Each input looks for its output. One that has a location looks by that, and any other by its name. A block looks
//! by the location of its first member or else by its block name, and its members then pair up in order.
//!
//! ```text
//! out vec2 uv;                          in vec2 uv;                          by name
//! layout(location = 3) out vec4 a;      layout(location = 3) in vec4 b;      by location
//! out Light { vec3 n; } light;          in Light { vec3 n; } lights[];       by block name
//! ```
//!
//! A pair must then agree in type, apart from a dimension that selects a vertex, and in the qualifiers that the
//! language version lists. An input that finds no output is a fault only if it is read, and an output needs no input.

use rustc_hash::FxHashMap;

use crate::Stage;
use crate::diagnostics::{Diagnostic, codes, nearest};
use crate::linker::compare::{self, Difference, Mismatch, Strictness};
use crate::linker::declare::{Block, Declared, DeclaredStage, Global, GlobalId, Scope, StatedLocation, Symbols};
use crate::linker::reporter::PendingWarning;
use crate::nir::Mode;
use crate::target::Version;

/// An output, and an input that it feeds.
#[derive(Clone, Copy)]
pub struct Connection {
    pub output: GlobalId,
    pub input: GlobalId,
}

/// An input that nothing writes. Its warning becomes an error if the optimised code still reads it.
pub struct UndefinedInput {
    pub input: GlobalId,
    pub warning: PendingWarning,
}

/// The varyings between two stages of the program.
pub struct Boundary {
    pub producer: Stage,
    pub consumer: Stage,
    pub connections: Vec<Connection>,
    /// Whether any input failed to match, so that an output without one is no news.
    pub has_unmatched_input: bool,
    pub undefined_inputs: Vec<UndefinedInput>,
}

impl Boundary {
    pub(super) fn between(declared: &Declared, producer: &DeclaredStage, consumer: Stage) -> Self {
        declared.match_builtins(producer, consumer);
        let symbols = &declared.symbols;
        let outputs = symbols.generic(producer.stage, Mode::Output);
        let mut matcher = Matcher {
            declared,
            symbols,
            producer,
            located_outputs: outputs.filter_map(|(id, output)| Some((output.stated_location()?, id))).collect(),
            boundary: Self {
                producer: producer.stage,
                consumer,
                connections: Vec::new(),
                has_unmatched_input: false,
                undefined_inputs: Vec::new(),
            },
        };
        for (id, input) in symbols.generic(consumer, Mode::Input).filter(|(_, input)| input.block.is_none()) {
            match matcher.output_for(input).or_else(|| matcher.lenient_output_for(input)) {
                Some(output) if matcher.is_converted(output, input) => {}
                Some(output) => matcher.connect(Connection { output, input: id }),
                None => matcher.report_unmatched(id),
            }
        }
        for input in symbols.blocks_of(Scope::Stage(consumer), Mode::Input) {
            if !input.name.starts_with("gl_") {
                matcher.match_block(input);
            }
        }
        matcher.boundary
    }
}

struct Matcher<'a> {
    declared: &'a Declared<'a>,
    symbols: &'a Symbols<'a>,
    producer: &'a DeclaredStage<'a>,
    located_outputs: FxHashMap<StatedLocation, GlobalId>,
    boundary: Boundary,
}

impl<'a> Matcher<'a> {
    fn output_named(&self, name: &str) -> Option<GlobalId> {
        let id = self.symbols.named(Scope::Stage(self.producer.stage), name)?;
        (self.symbols.globals[id].mode == Mode::Output).then_some(id)
    }

    fn output_for(&self, input: &Global) -> Option<GlobalId> {
        if let Some(location) = input.stated_location() {
            return self.located_outputs.get(&location).copied();
        }
        let id = self.output_named(input.name)?;
        let output = &self.symbols.globals[id];
        // Only a location can match a plain input with a block's member.
        (output.location().is_none() && output.block.is_none()).then_some(id)
    }

    /// Where a missing output is let pass, one of the same name serves even if only one side has a location or block.
    fn lenient_output_for(&self, input: &Global) -> Option<GlobalId> {
        if !self.lets_missing_output_pass() || self.declared.target.is_strict() {
            return None;
        }
        let id = self.output_named(input.name)?;
        let both_located = input.location().is_some() && self.symbols.globals[id].location().is_some();
        (!both_located).then_some(id)
    }

    fn lets_missing_output_pass(&self) -> bool {
        let version = self.declared.version;
        !version.es && (130..420).contains(&version.number)
    }

    /// Up to GLSL 1.20 an input that is read must be written.
    fn requires_writes(&self) -> bool {
        let version = self.declared.version;
        !version.es && version.number <= 120
    }

    /// Where writes are required, drivers still let pass a read that never runs.
    fn report_undefined(&mut self, input: GlobalId, diagnostic: Diagnostic) {
        if self.requires_writes() && !diagnostic.is_error() {
            let warning = self.declared.reporter.add_pending(diagnostic);
            self.boundary.undefined_inputs.push(UndefinedInput { input, warning });
        } else {
            self.declared.reporter.add(diagnostic);
        }
    }

    /// Whether the engine puts a conversion between the two, which then only get a warning.
    fn is_converted(&mut self, output: GlobalId, input: &Global) -> bool {
        let output = &self.symbols.globals[output];
        let is_vector = |global: &Global| {
            let shape = self.symbols.vertex_type(global).numeric().filter(|shape| shape.columns == 1)?;
            Some(shape.rows > 1)
        };
        if !self.declared.options.mends_varyings || is_vector(input).is_none() || is_vector(input) != is_vector(output)
        {
            return false;
        }
        let Some(difference) = self.type_difference(output, input) else { return false };
        let message = difference.describe("input", input.name, &format!("in the {} shader", self.producer.stage));
        let warning = input.span.attach(Diagnostic::warning(codes::VARYING_TYPE_MISMATCH, message));
        self.declared.reporter.add(warning.with_related(output.span.locate(), "the other declaration"));
        self.boundary.has_unmatched_input = true;
        true
    }

    fn connect(&mut self, connection: Connection) {
        self.boundary.connections.push(connection);
        let output = &self.symbols.globals[connection.output];
        let input = &self.symbols.globals[connection.input];
        if output.broken || input.broken {
            return;
        }
        let producer = self.producer.stage;
        let name = self.symbols.full_name(input);
        let stream = output.qualifiers.stream;
        if let Some(Mismatch { code, difference }) = self.mismatch(output, input) {
            let alias = if output.name == input.name { String::new() } else { format!("as `{}` ", output.name) };
            let message = difference.describe("input", &name, &format!("{alias}in the {producer} shader"));
            self.declared.reporter.conflict(input.span, output.span, code, message);
        } else if stream != 0 && input.uses.read.is_some() {
            let message = format!("input `{name}` is an output of stream {stream}, which is not rasterized");
            self.declared.reporter.conflict(input.span, output.span, codes::VERTEX_STREAM, message);
        } else if let (Some(read), None) = (input.uses.read, output.uses.written) {
            let message = format!("input `{name}` is read, but the {producer} shader never writes it");
            let forbidden = self.requires_writes() && self.declared.target.is_strict();
            let diagnostic = Diagnostic::leniency(forbidden, codes::VARYING_NEVER_WRITTEN, message);
            let diagnostic = read.attach(diagnostic).with_related(output.span.locate(), "the output is declared here");
            self.report_undefined(connection.input, diagnostic);
        }
    }

    /// The first way in which the two disagree.
    fn mismatch(&self, output: &Global, input: &Global) -> Option<Mismatch> {
        let here = &input.qualifiers;
        let there = &output.qualifiers;
        let version = self.declared.version;
        let in_block = input.block.is_some();

        if let Some(difference) = compare::flag("patch", here.patch, there.patch) {
            return Some(difference.with_code(codes::VARYING_QUALIFIER_MISMATCH));
        }
        if let Some(difference) = self.type_difference(output, input) {
            return Some(difference.with_code(codes::VARYING_TYPE_MISMATCH));
        }
        if in_block && let Some(difference) = location_difference(output, input) {
            return Some(difference.with_code(codes::VARYING_QUALIFIER_MISMATCH));
        }
        if version.number < 440
            && let Some(difference) = compare::interpolation(here, there, version.es)
        {
            return Some(difference.with_code(codes::INTERPOLATION_MISMATCH));
        }
        if !version.es && version.number < 430 {
            let centroid = || if in_block { compare::centroid(here, there) } else { None };
            if let Some(difference) = compare::sample(here, there).or_else(centroid) {
                return Some(difference.with_code(codes::VARYING_QUALIFIER_MISMATCH));
            }
        }
        if version.at_least(420, 300) || in_block {
            return None;
        }
        // Drivers let the pragma serve an input that is `invariant`, but do not make it demand one.
        let follows_pragma = here.invariant || version.es && self.declared.target.is_strict();
        let is_invariant = there.invariant || follows_pragma && self.producer.invariant_all();
        Some(compare::flag("invariant", here.invariant, is_invariant)?.with_code(codes::INVARIANCE_MISMATCH))
    }

    fn type_difference(&self, output: &Global, input: &Global) -> Option<Difference> {
        let types = &self.symbols.types;
        let input_type = self.symbols.vertex_type(input);
        // Drivers let a structure's name differ, but not an array's element type. GLSL ES 3.00 lets neither.
        let is_strict_es_300 = self.declared.version == Version::es(300) && self.declared.target.is_strict();
        let struct_names = types.as_array(input_type).is_some() || is_strict_es_300;
        let strictness = Strictness { struct_names, precision: false };
        compare::type_difference(types, input_type, self.symbols.vertex_type(output), strictness)
    }

    fn report_unmatched(&mut self, id: GlobalId) {
        let input = &self.symbols.globals[id];
        if input.uses.read.is_none() || input.broken {
            return;
        }
        let producer = self.producer.stage;
        let at = input.location().map_or(String::new(), |location| format!(" at location {location}"));
        let message = format!("input `{}` is read, but the {producer} shader has no output for it{at}", input.name);
        let may_pass = self.lets_missing_output_pass() || self.requires_writes();
        let mut diagnostic = input.span.attach(if self.declared.options.mends_varyings {
            Diagnostic::warning(codes::VARYING_NEVER_DECLARED, message)
        } else if may_pass && !self.starts_inside_output(input) {
            Diagnostic::leniency(self.declared.target.is_strict(), codes::VARYING_NEVER_DECLARED, message)
        } else {
            Diagnostic::error(codes::MISSING_OUTPUT, message)
        });
        // Each search reads every output, so only the first fault of a boundary gets one.
        if !self.boundary.has_unmatched_input {
            diagnostic = self.with_similar_output(diagnostic, input);
        }
        self.boundary.has_unmatched_input = true;
        self.report_undefined(id, diagnostic);
    }

    /// Such an input is no mere omission.
    fn starts_inside_output(&self, input: &Global) -> bool {
        let Some(location) = input.location() else { return false };
        self.symbols.generic(self.producer.stage, Mode::Output).any(|(_, output)| {
            output.location().is_some_and(|first| location > first && location - first < self.symbols.slots(output))
        })
    }

    fn with_similar_output(&self, diagnostic: Diagnostic, input: &Global) -> Diagnostic {
        let producer = self.producer.stage;
        let outputs = self.symbols.generic(producer, Mode::Output).map(|(_, output)| (output.name.as_str(), output));
        let Some(output) = nearest(input.name, outputs) else { return diagnostic };
        let help = if output.name != input.name {
            format!("the {producer} shader has an output `{}`", output.name)
        } else if output.block.is_none() {
            "give both declarations the same location, or neither one".into()
        } else {
            "a member of an output block matches only a member of an input block".into()
        };
        diagnostic.with_related(output.span.locate(), "a similar output").with_help(help)
    }

    fn output_block_for(&self, input: &Block) -> Option<&'a Block<'a>> {
        let symbols = self.symbols;
        let by_location = || {
            let location = symbols.members(input).next()?.stated_location()?;
            symbols.block_of(&symbols.globals[*self.located_outputs.get(&location)?])
        };
        by_location().or_else(|| symbols.block_named(Scope::Stage(self.producer.stage), Mode::Output, input.name))
    }

    fn match_block(&mut self, input: &Block) {
        let producer = self.producer.stage;
        let Some(output) = self.output_block_for(input) else {
            if input.uses.read.is_some() {
                let message =
                    format!("input block `{}` is read, but the {producer} shader has no such output", input.name);
                self.declared.reporter.error(input.span, codes::MISSING_OUTPUT, message);
                self.boundary.has_unmatched_input = true;
            }
            return;
        };
        if input.broken || output.broken {
            self.boundary.has_unmatched_input = true;
        } else if let Some(difference) = self.block_difference(output, input) {
            let message = difference.describe("input block", input.name, &format!("in the {producer} shader"));
            self.declared.reporter.conflict(input.span, output.span, codes::BLOCK_MISMATCH, message);
            self.boundary.has_unmatched_input = true;
        } else {
            for (&output, &input) in output.members.iter().zip(&input.members) {
                self.connect(Connection { output, input });
            }
        }
    }

    fn block_difference(&self, output: &Block, input: &Block) -> Option<Difference> {
        let symbols = self.symbols;
        let shape = |block: &Block| symbols.dimensions(symbols.without_vertex(block.ty, block.per_vertex));
        let describe = |block: &Block| {
            if shape(block).is_empty() {
                return String::from("not an array");
            }
            let lengths: Vec<String> = shape(block).iter().flatten().map(u32::to_string).collect();
            format!("an array of {}", lengths.join(" by "))
        };
        compare::member_list_difference(&symbols.member_names(input), &symbols.member_names(output))
            .or_else(|| (shape(input) != shape(output)).then(|| Difference::new(describe(input), describe(output))))
    }
}

fn location_difference(output: &Global, input: &Global) -> Option<Difference> {
    compare::layout("location", input.location(), output.location())
        .or_else(|| compare::layout("component", Some(input.component()), Some(output.component())))
}
