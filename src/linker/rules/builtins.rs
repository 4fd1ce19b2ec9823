//! The link rules about built-in variables.

use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::compare;
use crate::linker::declare::{Block, Declared, DeclaredStage, Global, Scope, noun};
use crate::linker::reporter::SourceSpan;
use crate::nir::interface::{Declaration, Object};
use crate::nir::{Builtin, Mode};
use crate::target::{Limit, Version};

impl<'a> Declared<'a> {
    /// The first write of a built-in output.
    fn first_write(&self, stage: Stage, builtin: Builtin) -> Option<SourceSpan<'a>> {
        self.symbols.builtin(stage, Mode::Output, builtin)?.uses.written
    }

    pub(super) fn check_builtins(&self, stage: &DeclaredStage<'a>) {
        // The inputs of a later stage are counted as the outputs of the one before.
        if self.stages()[0].stage == stage.stage {
            self.check_distance_count(stage, Mode::Input);
        }
        match stage.stage {
            Stage::Compute => {}
            Stage::Fragment => {
                self.check_colour_outputs();
                self.check_redeclarations(stage, Builtin::FragCoord);
                self.check_redeclarations(stage, Builtin::FragDepth);
            }
            _ => {
                self.check_position(stage);
                self.check_clipping(stage.stage);
                self.check_distance_count(stage, Mode::Output);
                self.check_per_vertex_within(stage);
            }
        }
    }

    /// Whether a stage must write `gl_Position`.
    pub fn requires_position(&self, stage: Stage) -> bool {
        stage == Stage::Vertex && !self.version.es && self.version.number < 140
    }

    fn check_position(&self, stage: &DeclaredStage) {
        let required = self.requires_position(stage.stage);
        let has_main = stage.calls.functions.nodes.values().iter().any(|node| node.signature.name == "main");
        if required && has_main && self.first_write(Stage::Vertex, Builtin::Position).is_none() {
            let message = format!("a {} vertex shader must write `gl_Position`", self.version);
            self.reporter.error(stage.span(), codes::POSITION_NEVER_WRITTEN, message);
        }
    }

    fn report_exclusive(&self, first: SourceSpan, second: SourceSpan, names: &str) {
        let error = second.error(codes::EXCLUSIVE_OUTPUTS, format!("a stage cannot write both {names}"));
        self.reporter.add(error.with_related(first.locate(), "the other is written here"));
    }

    fn check_clipping(&self, stage: Stage) {
        let vertex = self.first_write(stage, Builtin::ClipVertex);
        let clip = self.first_write(stage, Builtin::ClipDistance);
        let cull = self.first_write(stage, Builtin::CullDistance);
        match (vertex, clip, cull) {
            (Some(a), Some(b), _) => self.report_exclusive(a, b, "`gl_ClipVertex` and `gl_ClipDistance`"),
            (Some(a), _, Some(b)) => self.report_exclusive(a, b, "`gl_ClipVertex` and `gl_CullDistance`"),
            _ => {}
        }
    }

    /// A stage's array of distances, if the source uses it or states its size.
    fn distances(&self, stage: &DeclaredStage, mode: Mode, builtin: Builtin) -> Option<&Global<'a>> {
        let states_size = |object: &Object| {
            let mut declarations = object.interface.declarations.iter();
            let declaration = declarations.find(|it| it.mode == mode && it.builtin == Some(builtin) && it.explicit);
            declaration.is_some_and(|it| matches!(object.ir.types.as_array(it.ty), Some((_, Some(_)))))
        };
        let array = self.symbols.builtin(stage.stage, mode, builtin)?;
        (array.uses.any() || stage.compiled().any(states_size)).then_some(array)
    }

    fn check_distance_count(&self, stage: &DeclaredStage, mode: Mode) {
        let Some(cull) = self.distances(stage, mode, Builtin::CullDistance) else { return };
        let Some(clip) = self.distances(stage, mode, Builtin::ClipDistance) else { return };
        let used = self.symbols.types.elements(clip.ty) + self.symbols.types.elements(cull.ty);
        let limit = Limit::CombinedClipAndCullDistances;
        if used > self.limit(limit) {
            let place = |array: &Global<'a>| array.uses.written.unwrap_or(array.span);
            let allowance = self.allowance(limit);
            let message = format!("the {} shader has {used} clip and cull distances, {allowance}", stage.stage);
            let error = place(cull).error(codes::LIMIT_EXCEEDED, message);
            self.reporter.add(error.with_related(place(clip).locate(), "the clip distances"));
        }
    }

    fn check_colour_outputs(&self) {
        let colour = self.first_write(Stage::Fragment, Builtin::FragColor);
        let data = self.first_write(Stage::Fragment, Builtin::FragData);
        let own = self.symbols.generic(Stage::Fragment, Mode::Output).find_map(|(_, output)| output.uses.written);
        match (colour, data, own) {
            (Some(a), Some(b), _) => self.report_exclusive(a, b, "`gl_FragColor` and `gl_FragData`"),
            (Some(a), _, Some(b)) => self.report_exclusive(a, b, "`gl_FragColor` and an output of its own"),
            (_, Some(a), Some(b)) => self.report_exclusive(a, b, "`gl_FragData` and an output of its own"),
            _ => {}
        }
    }

    /// Once one object redeclares `gl_FragCoord` or `gl_FragDepth`, all that use it must do so alike.
    fn check_redeclarations(&self, fragment: &DeclaredStage<'a>, builtin: Builtin) {
        let declarations = || {
            fragment.compiled().filter_map(|object| {
                let declaration = object.interface.declarations.iter().find(|it| it.builtin == Some(builtin))?;
                Some((object, declaration))
            })
        };
        let Some((first, redeclaration)) = declarations().find(|(_, it)| it.explicit) else { return };
        for (object, declaration) in declarations() {
            let is_alike = has_same_qualifiers(builtin, first, object);
            let fault = match (declaration.explicit, builtin) {
                (true, _) if !is_alike => "is redeclared with other qualifiers",
                (false, Builtin::FragCoord) if declaration.usage.read.is_some() => "is not redeclared",
                (false, Builtin::FragDepth) if declaration.usage.written.is_some() && !is_alike => "is not redeclared",
                _ => continue,
            };
            let message = format!("`{}` {fault} here, unlike in another fragment shader", declaration.name);
            let here = SourceSpan::new(object, declaration.span);
            let there = SourceSpan::new(first, redeclaration.span);
            self.reporter.conflict(here, there, codes::BUILTIN_REDECLARATION_MISMATCH, message);
            return;
        }
    }

    /// A stage's `gl_PerVertex`, if it redeclares that.
    fn redeclared_per_vertex(&self, stage: Stage, mode: Mode) -> Option<&Block<'a>> {
        self.symbols.block_named(Scope::Stage(stage), mode, "gl_PerVertex").filter(|block| block.explicit)
    }

    /// An object that uses the members of `gl_PerVertex` must redeclare it if another object does.
    fn check_per_vertex_within(&self, stage: &DeclaredStage<'a>) {
        let block = self.redeclared_per_vertex(stage.stage, Mode::Output);
        let Some(block) = block.filter(|block| !block.broken) else { return };
        let is_loose = |declaration: &&Declaration| {
            declaration.mode == Mode::Output && declaration.block.is_none() && is_per_vertex(declaration.builtin)
        };
        for object in stage.compiled() {
            if let Some(span) = object.interface.declarations.iter().filter(is_loose).find_map(|it| it.usage.first()) {
                let message = "this uses `gl_PerVertex` without redeclaring it, as another shader of the stage does";
                let here = SourceSpan::new(object, span);
                self.reporter.conflict(here, block.span, codes::BUILTIN_REDECLARATION_MISMATCH, message);
            }
        }
    }

    pub(super) fn match_builtins(&self, producer: &DeclaredStage, consumer: Stage) {
        if consumer == Stage::Fragment && self.version.number < 440 {
            self.match_colour(producer.stage, Builtin::FrontColor, Builtin::BackColor);
            self.match_colour(producer.stage, Builtin::FrontSecondaryColor, Builtin::BackSecondaryColor);
        }
        if consumer == Stage::Fragment && self.version.es && self.version.number == 100 {
            self.match_builtin_invariance(producer, Builtin::Position, Builtin::FragCoord);
            self.match_builtin_invariance(producer, Builtin::PointSize, Builtin::PointCoord);
        }
        self.match_per_vertex(producer.stage, consumer);
    }

    fn match_colour(&self, producer: Stage, front: Builtin, back: Builtin) {
        let input = self.symbols.builtin(Stage::Fragment, Mode::Input, front);
        let Some(input) = input.filter(|input| input.uses.read.is_some()) else { return };
        for face in [front, back] {
            if let Some(output) = self.symbols.builtin(producer, Mode::Output, face)
                && output.uses.written.is_some()
                && let Some(difference) = compare::interpolation(&input.qualifiers, &output.qualifiers, false)
            {
                let there = format!("as `{}` in the {producer} shader", output.name);
                let message = difference.describe("input", input.name, &there);
                self.reporter.conflict(input.span, output.span, codes::INTERPOLATION_MISMATCH, message);
            }
        }
    }

    /// A built-in input can be invariant only if the output that it comes from is.
    fn match_builtin_invariance(&self, producer: &DeclaredStage, output: Builtin, input: Builtin) {
        let is_invariant = |global: &Global| global.qualifiers.invariant;
        let input = (self.symbols.builtin(Stage::Fragment, Mode::Input, input))
            .or_else(|| self.symbols.builtin(Stage::Fragment, Mode::SystemValue, input));
        if let Some(input) = input
            && is_invariant(input)
            && !self.symbols.builtin(producer.stage, Mode::Output, output).is_some_and(is_invariant)
            && !producer.invariant_all()
        {
            let message = format!("`{}` is `invariant`, but `gl_{}` is not", input.name, output.name());
            let error = input.span.error(codes::INVARIANCE_MISMATCH, message);
            self.reporter.add(error.with_related(producer.span().locate(), "the vertex shader"));
        }
    }

    /// The first use of a member of `gl_PerVertex`, in a stage that could redeclare the block and does not.
    fn undeclared_per_vertex_use(&self, stage: Stage, mode: Mode) -> Option<SourceSpan<'a>> {
        if stage == Stage::Fragment || self.redeclared_per_vertex(stage, mode).is_some() {
            return None;
        }
        let mut members = self.symbols.of_stage(stage, mode).filter(|(_, global)| is_per_vertex(global.builtin));
        members.find_map(|(_, member)| member.uses.first())
    }

    fn match_per_vertex(&self, producer: Stage, consumer: Stage) {
        let output = self.redeclared_per_vertex(producer, Mode::Output);
        let input = self.redeclared_per_vertex(consumer, Mode::Input);
        if let (Some(output), Some(input)) = (output, input) {
            let input_names = self.symbols.member_names(input);
            let output_names = self.symbols.member_names(output);
            if consumer != Stage::Fragment
                && let Some(difference) = compare::member_list_difference(&input_names, &output_names)
            {
                let message = difference.describe("block", "gl_PerVertex", &format!("in the {producer} shader"));
                self.reporter.conflict(input.span, output.span, codes::BUILTIN_REDECLARATION_MISMATCH, message);
            }
            return;
        }

        let undeclared_use = |stage, mode| {
            let span = self.undeclared_per_vertex_use(stage, mode)?;
            let message = format!("this uses the {} block `gl_PerVertex` without redeclaring it", noun(mode));
            Some(span.error(codes::BUILTIN_REDECLARATION_MISMATCH, message))
        };
        let error = || undeclared_use(producer, Mode::Output).or_else(|| undeclared_use(consumer, Mode::Input));
        if self.options.separable && self.version.at_least(150, Version::NEVER) && output.is_none() {
            if let Some(error) = error() {
                let help = "a separable program must redeclare it, as in `out gl_PerVertex { vec4 gl_Position; };`";
                self.reporter.add(error.with_help(help));
            }
        } else if let Some(redeclared) = output.or(input)
            && consumer != Stage::Fragment
            && (self.target.is_strict() || !self.is_complete(redeclared))
            && let Some(error) = error()
        {
            self.reporter.add(error.with_related(redeclared.span.locate(), "the neighbouring stage redeclares it"));
        }
    }

    /// Whether a redeclaration keeps the members that its neighbour always has. Drivers then see no difference.
    fn is_complete(&self, block: &Block) -> bool {
        let has = |builtin| self.symbols.members(block).any(|member| member.builtin == Some(builtin));
        // Without an extension, `gl_in` has only the position in GLSL ES.
        if self.version.es && block.mode == Mode::Output {
            return has(Builtin::Position);
        }
        [Builtin::Position, Builtin::PointSize, Builtin::ClipDistance].into_iter().all(has)
    }
}

/// Whether two objects give `gl_FragCoord`, or else `gl_FragDepth`, the same layout qualifiers.
fn has_same_qualifiers(builtin: Builtin, a: &Object, b: &Object) -> bool {
    let a = &a.ir.layout;
    let b = &b.ir.layout;
    if builtin == Builtin::FragCoord {
        a.origin_upper_left == b.origin_upper_left && a.pixel_center_integer == b.pixel_center_integer
    } else {
        a.depth == b.depth
    }
}

fn is_per_vertex(builtin: Option<Builtin>) -> bool {
    builtin.is_some_and(|builtin| (Builtin::Position..=Builtin::FogFragCoord).contains(&builtin))
}
