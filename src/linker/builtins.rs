//! The link rules about built-in variables.

use super::compare::{self, Difference};
use super::report::Place;
use super::stages::Unit;
use super::symbols::{Block, Global};
use super::{Linker, symbols::noun};
use crate::Stage;
use crate::diagnostics::{Diagnostic, codes};
use crate::nir::interface::{Declaration, Object};
use crate::nir::{Builtin, Mode};
use crate::target::Limit;

impl<'a> Linker<'a> {
    fn written(&self, stage: Stage, builtin: Builtin) -> Option<Place<'a>> {
        self.symbols.builtin(stage, Mode::Output, builtin)?.uses.written
    }

    pub(super) fn check_builtins(&self, unit: &Unit<'a>) {
        match unit.stage {
            Stage::Compute => {}
            Stage::Fragment => {
                self.check_colour_outputs();
                self.check_redeclarations(unit, Builtin::FragCoord);
                self.check_redeclarations(unit, Builtin::FragDepth);
            }
            _ => {
                self.check_position(unit);
                self.check_clipping(unit.stage);
                self.check_per_vertex_within(unit);
            }
        }
    }

    fn check_position(&self, unit: &Unit) {
        let required = unit.stage == Stage::Vertex && !self.version.es && self.version.number < 140;
        let has_main = self.calls(unit.stage).nodes.iter().any(|node| node.signature.name == "main");
        if required && has_main && self.written(Stage::Vertex, Builtin::Position).is_none() {
            let message = format!("a {} vertex shader must write `gl_Position`", self.version);
            self.report.error(unit.place(), codes::POSITION_NEVER_WRITTEN, message);
        }
    }

    fn exclusive(&self, first: Option<Place>, second: Option<Place>, names: &str) -> bool {
        let (Some(first), Some(second)) = (first, second) else { return false };
        let error = second.error(codes::EXCLUSIVE_OUTPUTS, format!("a stage cannot write both {names}"));
        self.report.add(error.with_related(first.locate(), "the other is written here"));
        true
    }

    fn check_clipping(&self, stage: Stage) {
        let [vertex, clip, cull] = [Builtin::ClipVertex, Builtin::ClipDistance, Builtin::CullDistance]
            .map(|output| self.written(stage, output));
        if !self.exclusive(vertex, clip, "`gl_ClipVertex` and `gl_ClipDistance`") {
            self.exclusive(vertex, cull, "`gl_ClipVertex` and `gl_CullDistance`");
        }
        let size = |builtin| {
            self.symbols.builtin(stage, Mode::Output, builtin).map_or(0, |array| self.symbols.elements(array.ty))
        };
        if let (Some(clip), Some(cull)) = (clip, cull) {
            let (used, limit) =
                (size(Builtin::ClipDistance) + size(Builtin::CullDistance), Limit::CombinedClipAndCullDistances);
            if used > self.limit(limit) {
                let message =
                    format!("the {stage} shader has {used} clip and cull distances, {}", self.allowance(limit));
                self.report
                    .add(cull.error(codes::LIMIT_EXCEEDED, message).with_related(clip.locate(), "the clip distances"));
            }
        }
    }

    fn check_colour_outputs(&self) {
        let [colour, data] =
            [Builtin::FragColor, Builtin::FragData].map(|output| self.written(Stage::Fragment, output));
        let own = self.symbols.generic(Stage::Fragment, Mode::Output).find_map(|(_, output)| output.uses.written);
        _ = self.exclusive(colour, data, "`gl_FragColor` and `gl_FragData`")
            || self.exclusive(colour, own, "`gl_FragColor` and an output of its own")
            || self.exclusive(data, own, "`gl_FragData` and an output of its own");
    }

    /// Once one object redeclares `gl_FragCoord` or `gl_FragDepth`, all that use it must do so alike.
    fn check_redeclarations(&self, unit: &Unit<'a>, builtin: Builtin) {
        let declared = || {
            unit.objects().filter_map(|object| {
                Some((object, object.interface.declarations.iter().find(|declared| declared.builtin == Some(builtin))?))
            })
        };
        let settings = |(object, _): (&Object, &Declaration)| match (builtin, &object.ir.layout) {
            (Builtin::FragCoord, layout) => (layout.origin_upper_left, layout.pixel_center_integer, None),
            (_, layout) => (false, false, layout.depth),
        };
        let Some(first @ (object, redeclared)) = declared().find(|(_, declared)| declared.explicit) else { return };
        let differs = |&other: &(&Object, &Declaration)| match (other.1.explicit, builtin) {
            (true, _) => settings(other) != settings(first),
            (false, Builtin::FragCoord) => other.1.usage.read.is_some(),
            (false, _) => other.1.usage.written.is_some() && settings(other) != settings(first),
        };
        if let Some((other, declared)) = declared().find(differs) {
            let fault = if declared.explicit { "is redeclared with other qualifiers" } else { "is not redeclared" };
            let message = format!("`{}` {fault} here, unlike in another fragment shader", declared.name);
            let (here, there) = (Place::new(other, declared.span), Place::new(object, redeclared.span));
            self.report.conflict(here, there, codes::BUILTIN_REDECLARATION_MISMATCH, message);
        }
    }

    fn per_vertex_block(&self, stage: Stage, mode: Mode) -> Option<&Block<'a>> {
        self.symbols.block_named(Some(stage), mode, "gl_PerVertex").map(|id| &self.symbols.blocks[id])
    }

    /// An object that uses the members of `gl_PerVertex` must redeclare it if another object does.
    fn check_per_vertex_within(&self, unit: &Unit<'a>) {
        let block = self.per_vertex_block(unit.stage, Mode::Output);
        let Some(block) = block.filter(|block| block.explicit && !block.broken) else { return };
        for object in unit.objects() {
            let loose = |declared: &&Declaration| {
                declared.mode == Mode::Output && declared.block.is_none() && is_per_vertex(declared.builtin)
            };
            if let Some(span) = object.interface.declarations.iter().filter(loose).find_map(|it| it.usage.first()) {
                let message = "this uses `gl_PerVertex` without redeclaring it, as another shader of the stage does";
                self.report.conflict(
                    Place::new(object, span),
                    block.place,
                    codes::BUILTIN_REDECLARATION_MISMATCH,
                    message,
                );
            }
        }
    }

    pub(super) fn match_builtins(&self, producer: Stage, consumer: Stage) {
        if consumer == Stage::Fragment {
            self.match_colours(producer);
            if self.version.es && self.version.number == 100 {
                self.match_builtin_invariance(producer);
            }
        }
        if !self.version.es {
            self.match_per_vertex(producer, consumer);
        }
    }

    fn match_colours(&self, producer: Stage) {
        let pairs =
            [(Builtin::FrontColor, Builtin::BackColor), (Builtin::FrontSecondaryColor, Builtin::BackSecondaryColor)];
        for (front, back) in pairs.into_iter().filter(|_| self.version.number < 440) {
            let input = self.symbols.builtin(Stage::Fragment, Mode::Input, front);
            let Some(input) = input.filter(|input| input.uses.read.is_some()) else { continue };
            let outputs =
                [front, back].into_iter().filter_map(|side| self.symbols.builtin(producer, Mode::Output, side));
            for output in outputs.filter(|output| output.uses.written.is_some()) {
                if let Some(difference) = compare::interpolation(&input.qualifiers, &output.qualifiers, false) {
                    let there = format!("as `{}` in the {producer} shader", output.name);
                    let message = difference.describe("input", input.name, &there);
                    self.report.conflict(input.place, output.place, codes::INTERPOLATION_MISMATCH, message);
                }
            }
        }
    }

    fn match_builtin_invariance(&self, producer: Stage) {
        let is_invariant = |global: &&Global| global.qualifiers.invariant;
        for (input, output) in [(Builtin::FragCoord, Builtin::Position), (Builtin::PointCoord, Builtin::PointSize)] {
            let input = [Mode::Input, Mode::SystemValue]
                .iter()
                .find_map(|&mode| self.symbols.builtin(Stage::Fragment, mode, input));
            if let (Some(input), Some(unit)) = (input.filter(is_invariant), self.unit(producer))
                && self.symbols.builtin(producer, Mode::Output, output).filter(is_invariant).is_none()
                && !unit.invariant_all()
            {
                let message = format!("`{}` is `invariant`, but `gl_{}` is not", input.name, output.name());
                let error = input.place.error(codes::INVARIANCE_MISMATCH, message);
                self.report.add(error.with_related(unit.place().locate(), "the vertex shader"));
            }
        }
    }

    /// The first use of a member of `gl_PerVertex`, in a stage that does not redeclare the block.
    fn undeclared_per_vertex_use(&self, stage: Stage, mode: Mode) -> Option<Place<'a>> {
        let redeclared = self.per_vertex_block(stage, mode).is_some_and(|block| block.explicit);
        let members = self.symbols.of(Some(stage), mode).filter(|(_, global)| is_per_vertex(global.builtin));
        members.filter(|_| !redeclared && stage != Stage::Fragment).find_map(|(_, member)| member.uses.first())
    }

    fn match_per_vertex(&self, producer: Stage, consumer: Stage) {
        let sides = [(producer, Mode::Output), (consumer, Mode::Input)];
        let [output, input] = sides.map(|(stage, mode)| self.per_vertex_block(stage, mode).filter(|it| it.explicit));
        if let (Some(output), Some(input)) = (output, input) {
            let names =
                |block: &Block| block.members.iter().map(|&id| self.symbols.globals[id].name).collect::<Vec<_>>();
            let difference: Option<Difference> = compare::member_list_difference(&names(input), &names(output));
            if let Some(difference) = difference.filter(|_| consumer != Stage::Fragment) {
                let message = difference.describe("block", "gl_PerVertex", &format!("in the {producer} shader"));
                self.report.conflict(input.place, output.place, codes::BUILTIN_REDECLARATION_MISMATCH, message);
            }
            return;
        }
        let Some((place, mode)) =
            sides.iter().find_map(|&(stage, mode)| Some((self.undeclared_per_vertex_use(stage, mode)?, mode)))
        else {
            return;
        };
        let message = format!("this uses the {} block `gl_PerVertex` without redeclaring it", noun(mode));
        let error = place.holds(Diagnostic::error(codes::BUILTIN_REDECLARATION_MISMATCH, message));
        if self.options.separable && self.version.number >= 150 && output.is_none() {
            self.report.add(
                error.with_help(
                    "a separable program must redeclare it, as in `out gl_PerVertex { vec4 gl_Position; };`",
                ),
            );
        } else if let Some(other) =
            output.or(input).filter(|other| !self.is_complete(other) && consumer != Stage::Fragment)
        {
            self.report.add(error.with_related(other.place.locate(), "the neighbouring stage redeclares it"));
        }
    }

    /// Whether a redeclaration keeps the members that every version has, and so changes nothing for its neighbour.
    fn is_complete(&self, block: &Block) -> bool {
        let has = |builtin| block.members.iter().any(|&id| self.symbols.globals[id].builtin == Some(builtin));
        [Builtin::Position, Builtin::PointSize, Builtin::ClipDistance].into_iter().all(has)
    }
}

fn is_per_vertex(builtin: Option<Builtin>) -> bool {
    builtin.is_some_and(|builtin| (Builtin::Position..=Builtin::FogFragCoord).contains(&builtin))
}
