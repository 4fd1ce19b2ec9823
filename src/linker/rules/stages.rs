//! Which stages a program may have, and what each must say of its layout.

use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::declare::{Declared, DeclaredStage};
use crate::linker::reporter::SourceSpan;
use crate::nir::Primitive;
use crate::target::{Api, Limit};

impl Declared<'_> {
    pub(super) fn check_stage_set(&self) {
        let first = self.first_stage();
        let last = self.last_stage();
        if last.stage == Stage::Compute {
            if first.stage != Stage::Compute {
                let message = format!("a compute shader cannot be linked with a {} shader", first.stage);
                let error = last.span().error(codes::STAGE_COMBINATION, message);
                self.reporter.add(error.with_related(first.span().locate(), "the other shader"));
            }
            return;
        }
        if self.options.separable {
            return;
        }
        for &missing in Stage::ALL.iter().filter(|&&stage| self.stage(stage).is_none()) {
            if let Some(present) = self.stages().iter().find(|present| self.needs(present.stage, missing)) {
                let message = format!("a {} shader must be linked with a {missing} shader", present.stage);
                let error = present.span().error(codes::STAGE_COMBINATION, message);
                self.reporter.add(error.with_help("add the stage, or make the program separable"));
            }
        }
    }

    /// OpenGL ES attaches at most one shader of each stage to a program.
    pub(super) fn check_shader_count(&self, stage: &DeclaredStage) {
        let mut starts = stage.compiled().map(SourceSpan::start_of);
        if let (Api::Es, Some(first), Some(second)) = (self.target.api(), starts.next(), starts.next()) {
            let message = format!("in OpenGL ES a program can have only one {} shader", stage.stage);
            let error = second.error(codes::STAGE_COMBINATION, message);
            self.reporter.add(error.with_related(first.locate(), "the other shader"));
        }
    }

    /// Whether a program that is not separable needs `partner` if it has `stage`.
    fn needs(&self, stage: Stage, partner: Stage) -> bool {
        let is_es_api = self.target.api() == Api::Es;
        match (stage, partner) {
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Stage::Vertex) => true,
            (Stage::TessControl, Stage::TessEvaluation) => true,
            (Stage::TessEvaluation, Stage::TessControl) => is_es_api || self.version.es,
            (_, Stage::Vertex | Stage::Fragment) => is_es_api,
            _ => false,
        }
    }

    pub(super) fn check_stage_layout(&self, stage: &DeclaredStage) {
        let layout = &stage.layout;
        let require = |present: bool, what: &str, example: &str| {
            if !present {
                let message = format!("the {} shader does not declare its {what}", stage.stage);
                let error = stage.span().error(codes::STAGE_LAYOUT_MISSING, message);
                self.reporter.add(error.with_help(format!("add a declaration such as `{example}`")));
            }
        };
        match stage.stage {
            Stage::TessControl => require(layout.vertices.is_some(), "output vertices", "layout(vertices = 3) out;"),
            Stage::TessEvaluation => require(layout.input.is_some(), "primitive mode", "layout(triangles) in;"),
            Stage::Compute => {
                let has_size = layout.local_size.is_some() || layout.variable_local_size;
                require(has_size, "local size", "layout(local_size_x = 64) in;");
                self.check_one_kind_of_local_size(stage);
            }
            Stage::Geometry => {
                require(layout.input.is_some(), "input primitive", "layout(triangles) in;");
                require(layout.output.is_some(), "output primitive", "layout(triangle_strip) out;");
                require(layout.vertices.is_some(), "`max_vertices`", "layout(max_vertices = 3) out;");
                self.check_streams(stage);
            }
            Stage::Vertex | Stage::Fragment => {}
        }
    }

    /// Reports the first use of a stream that the stage cannot have.
    fn check_streams(&self, geometry: &DeclaredStage) {
        let streams = self.limit(Limit::VertexStreams);
        let has_one_stream = geometry.layout.output.is_some_and(|output| output != Primitive::Points);
        for object in geometry.compiled() {
            for &(stream, span) in &object.interface.stream_uses {
                let message = if !u32::try_from(stream).is_ok_and(|stream| stream < streams) {
                    format!("there is no stream {stream}; the target has {streams}")
                } else if stream > 0 && has_one_stream {
                    format!("stream {stream} can be used only if the output primitive is `points`")
                } else {
                    continue;
                };
                self.reporter.error(SourceSpan::new(object, span), codes::VERTEX_STREAM, message);
                return;
            }
        }
    }
}
