//! The first phase: merges what the objects declare into one table of symbols, and each stage's functions into one
//! call graph.

mod calls;
mod conflicts;
mod globals;
mod overloads;
mod prototypes;
mod sizing;
mod stage;
mod subroutines;
mod symbols;

pub use calls::{Node, NodeId};
pub use stage::{DeclaredObject, DeclaredStage, ObjectId, TypeImporter};
pub use symbols::{Block, Global, GlobalId, Scope, StatedLocation, Symbols, UniformRange, noun};

use super::LinkOptions;
use super::failure::PassFailure;
use super::reporter::{Reporter, SourceSpan};
use crate::diagnostics::{Diagnostic, codes};
use crate::nir::interface::Object;
use crate::nir::{Mode, SideTable};
use crate::target::{Limit, Version};
use crate::{Stage, Target};

/// A program whose declarations are merged. They may have disagreed: that is reported, and they are marked `broken`,
/// so that the rules can still find the program's other faults.
pub struct Declared<'a> {
    pub target: &'a Target,
    pub options: &'a LinkOptions,
    pub reporter: &'a Reporter,
    /// The newest among the objects, which decides the rules between stages.
    pub version: Version,
    pub symbols: Symbols<'a>,
    /// In pipeline order, and never empty.
    stages: Vec<DeclaredStage<'a>>,
}

/// The inputs or the outputs of one stage.
#[derive(Clone, Copy)]
pub struct StageIo {
    pub stage: Stage,
    pub mode: Mode,
}

impl StageIo {
    pub fn inputs(stage: Stage) -> Self {
        Self { stage, mode: Mode::Input }
    }

    pub fn outputs(stage: Stage) -> Self {
        Self { stage, mode: Mode::Output }
    }

    /// Whether they are varyings, rather than attributes or colours.
    pub fn are_varyings(self) -> bool {
        match self.stage {
            Stage::Vertex => self.mode != Mode::Input,
            Stage::Fragment => self.mode != Mode::Output,
            Stage::Compute => false,
            _ => true,
        }
    }

    /// The limit on the components of those that are not built in.
    pub fn component_limit(self, patch: bool) -> Limit {
        match (self.stage, self.mode) {
            _ if patch => Limit::TessPatchComponents,
            (Stage::TessControl, Mode::Input) => Limit::TessControlInputComponents,
            (Stage::TessControl, _) => Limit::TessControlOutputComponents,
            (Stage::TessEvaluation, Mode::Input) => Limit::TessEvaluationInputComponents,
            (Stage::TessEvaluation, _) => Limit::TessEvaluationOutputComponents,
            (Stage::Geometry, Mode::Input) => Limit::GeometryInputComponents,
            (Stage::Geometry, _) => Limit::GeometryOutputComponents,
            (Stage::Fragment, _) => Limit::FragmentInputComponents,
            (Stage::Vertex | Stage::Compute, _) => Limit::VertexOutputComponents,
        }
    }
}

impl<'a> Declared<'a> {
    /// Gives nothing if there are no objects, or if their versions cannot be linked together.
    pub fn new(
        objects: &[&'a Object],
        target: &'a Target,
        options: &'a LinkOptions,
        reporter: &'a Reporter,
    ) -> Option<Self> {
        let version = common_version(objects, reporter)?;
        let mut symbols = Symbols::default();
        symbols.global_names.reserve(objects.iter().map(|object| object.interface.declarations.len()).sum());
        let mut stages = Vec::new();
        for &stage in Stage::ALL {
            let mut declared = SideTable::default();
            for object in objects.iter().filter(|object| object.ir.stage == stage) {
                declared.push(globals::declare(&mut symbols, object, target, reporter));
            }
            if !declared.values().is_empty() {
                stages.push(DeclaredStage::new(stage, declared, &mut symbols.types, reporter));
            }
        }
        sizing::size_arrays(&mut symbols, &stages, target, reporter);
        symbols.inherit_block_locations();
        Some(Self { target, options, reporter, version, symbols, stages })
    }

    pub fn stages(&self) -> &[DeclaredStage<'a>] {
        &self.stages
    }

    pub fn stage(&self, stage: Stage) -> Option<&DeclaredStage<'a>> {
        self.stages.iter().find(|declared| declared.stage == stage)
    }

    pub fn first_stage(&self) -> &DeclaredStage<'a> {
        &self.stages[0]
    }

    pub fn last_stage(&self) -> &DeclaredStage<'a> {
        &self.stages[self.stages.len() - 1]
    }

    /// The first stage's inputs and the last stage's outputs, where another program may be on the other side.
    pub fn outer_varyings(&self) -> impl Iterator<Item = StageIo> + use<> {
        let ends = [StageIo::inputs(self.first_stage().stage), StageIo::outputs(self.last_stage().stage)];
        ends.into_iter().filter(|end| end.are_varyings())
    }

    /// Makes an error of each call of an undefined function, without asking whether it folds away.
    pub fn reject_undefined_calls(&self) {
        for function in self.stages.iter().flat_map(|stage| &stage.calls.undefined) {
            self.reporter.escalate_to(function.warning, codes::FUNCTION_NEVER_DEFINED);
        }
    }

    pub fn limit(&self, limit: Limit) -> u32 {
        limit_of(self.target, limit)
    }

    /// The end of a sentence that has said what is used.
    pub fn allowance(&self, limit: Limit) -> String {
        format!("but the target allows {} ({})", self.limit(limit), limit.name())
    }

    /// Gives what passes made, or reports at its stage's `main` why one could not run.
    pub fn report_failure<T>(&self, result: Result<T, PassFailure>) -> Option<T> {
        if let Err(failure) = &result {
            let stage = self.stage(failure.stage).expect("passes run on the program's own stages");
            self.reporter.add(stage.span().attach(failure.diagnostic()));
        }
        result.ok()
    }
}

fn limit_of(target: &Target, limit: Limit) -> u32 {
    target.limit(limit).max(0) as u32
}

/// The newest of the objects' versions, if they can be linked together.
fn common_version(objects: &[&Object], reporter: &Reporter) -> Option<Version> {
    let Some(first) = objects.first() else {
        reporter.add(Diagnostic::error(codes::STAGE_COMBINATION, "the program has no shaders"));
        return None;
    };
    let expected = first.interface.version;
    for other in objects {
        let version = other.interface.version;
        let is_same = version.es == expected.es && version.number == expected.number;
        if (version.es || expected.es) && !is_same {
            let message = format!("a {version} shader cannot be linked with a {expected} shader");
            let error = SourceSpan::start_of(other).error(codes::VERSION_MISMATCH, message);
            reporter.add(error.with_related(SourceSpan::start_of(first).locate(), format!("this is {expected}")));
            return None;
        }
    }
    objects.iter().map(|object| object.interface.version).max_by_key(|version| version.number)
}
