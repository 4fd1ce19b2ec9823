//! Which stages a program may have, and each stage's layout, merged from its objects.

use std::fmt::Debug;

use super::Linker;
use super::report::{Place, Report};
use super::symbols::Part;
use crate::Stage;
use crate::diagnostics::{Diagnostic, Span, codes};
use crate::nir::interface::{LayoutSpans, Object};
use crate::nir::{Primitive, StageLayout};
use crate::target::{Api, Limit};

/// The objects of one stage.
pub(super) struct Unit<'a> {
    pub stage: Stage,
    pub parts: Vec<Part<'a>>,
    pub layout: StageLayout,
}

impl<'a> Unit<'a> {
    pub fn new(stage: Stage, parts: Vec<Part<'a>>, report: &Report) -> Self {
        let layout = parts[0].object.ir.layout;
        let mut unit = Self { stage, parts, layout };
        if unit.parts.len() > 1 {
            unit.layout = unit.merged_layout(report);
        }
        unit
    }

    pub fn objects(&self) -> impl Iterator<Item = &'a Object> + '_ {
        self.parts.iter().map(|part| part.object)
    }

    /// Where to report a fault of the stage as a whole: at `main`, if there is one.
    pub fn place(&self) -> Place<'a> {
        let main = self.objects().find_map(|object| {
            let main = object.interface.functions.iter().find(|function| function.defined && function.name == "main");
            Some(Place::new(object, main?.span))
        });
        main.unwrap_or(Place::start_of(self.parts[0].object))
    }

    pub fn invariant_all(&self) -> bool {
        self.objects().any(|object| object.interface.invariant_all)
    }

    /// The value that every object which states one agrees on.
    fn agreed<T: Copy + PartialEq + Debug>(
        &self,
        report: &Report,
        what: &str,
        part: impl Fn(&StageLayout, &LayoutSpans) -> (Option<T>, Option<Span>),
    ) -> Option<T> {
        let mut stated = self.objects().filter_map(|object| {
            let (value, span) = part(&object.ir.layout, &object.interface.layout_spans);
            Some((value?, Place::new(object, span.unwrap_or(object.interface.start))))
        });
        let (first, there) = stated.next()?;
        if let Some((other, here)) = stated.find(|&(value, _)| value != first) {
            let (stage, other, first) = (self.stage, spelling(other), spelling(first));
            let message = format!("the {stage} shader's {what} is `{other}` here, but `{first}` in another shader");
            report.conflict(here, there, codes::STAGE_LAYOUT_MISMATCH, message);
        }
        Some(first)
    }

    fn merged_layout(&self, report: &Report) -> StageLayout {
        let layouts = || self.objects().map(|object| &object.ir.layout);
        StageLayout {
            input: self.agreed(report, "input primitive", |layout, spans| (layout.input, spans.input)),
            output: self.agreed(report, "output primitive", |layout, spans| (layout.output, spans.output)),
            vertices: self.agreed(report, "vertex count", |layout, spans| (layout.vertices, spans.vertices)),
            invocations: self.agreed(report, "invocation count", |layout, at| (layout.invocations, at.invocations)),
            spacing: self.agreed(report, "spacing", |layout, spans| (layout.spacing, spans.spacing)),
            winding: self.agreed(report, "winding", |layout, spans| (layout.winding, spans.winding)),
            local_size: self.agreed(report, "local size", |layout, spans| (layout.local_size, spans.local_size)),
            xfb_strides: std::array::from_fn(|buffer| {
                self.agreed(report, "feedback stride", |layout, at| {
                    (layout.xfb_strides[buffer], at.xfb_strides[buffer])
                })
            }),
            point_mode: layouts().any(|layout| layout.point_mode),
            early_fragment_tests: layouts().any(|layout| layout.early_fragment_tests),
            post_depth_coverage: layouts().any(|layout| layout.post_depth_coverage),
            // These come with a redeclared built-in, whose rules check that they agree.
            origin_upper_left: layouts().any(|layout| layout.origin_upper_left),
            pixel_center_integer: layouts().any(|layout| layout.pixel_center_integer),
            depth: layouts().find_map(|layout| layout.depth),
        }
    }
}

/// A layout value as GLSL writes it: `LineStrip` is `line_strip`.
fn spelling(value: impl Debug) -> String {
    let mut words = String::new();
    for letter in format!("{value:?}").chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

/// Whether the objects' versions can be linked together.
pub(super) fn check_versions(objects: &[&Object], report: &Report) {
    let first = objects[0].interface.version;
    let clashes = |object: &&&Object| {
        let version = object.interface.version;
        (version.es || first.es) && (version.es, version.number) != (first.es, first.number)
    };
    if let Some(other) = objects.iter().find(clashes) {
        let message = format!("a {} shader cannot be linked with a {first} shader", other.interface.version);
        let error = Place::start_of(other).error(codes::VERSION_MISMATCH, message);
        report.add(error.with_related(Place::start_of(objects[0]).locate(), format!("this is {first}")));
    }
}

impl Linker<'_> {
    pub(super) fn check_stage_set(&self) {
        let last = &self.units[self.units.len() - 1];
        if last.stage == Stage::Compute {
            if let Some(other) = self.units.first().filter(|unit| unit.stage != Stage::Compute) {
                let message = format!("a compute shader cannot be linked with a {} shader", other.stage);
                let error = last.place().error(codes::STAGE_COMBINATION, message);
                self.report.add(error.with_related(other.place().locate(), "the other shader"));
            }
            return;
        }
        if self.options.separable {
            return;
        }
        let es = self.target.api() == Api::Es || self.version.es;
        let needs = |stage, partner| match (stage, partner) {
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, Stage::Vertex) => true,
            (Stage::TessControl, Stage::TessEvaluation) => true,
            (Stage::TessEvaluation, Stage::TessControl) => es,
            (_, Stage::Vertex | Stage::Fragment) => self.target.api() == Api::Es,
            _ => false,
        };
        for &missing in Stage::ALL.iter().filter(|&&stage| self.unit(stage).is_none()) {
            if let Some(unit) = self.units.iter().find(|unit| needs(unit.stage, missing)) {
                let message = format!("a {} shader must be linked with a {missing} shader", unit.stage);
                let error = unit.place().error(codes::STAGE_COMBINATION, message);
                self.report.add(error.with_help("add the stage, or make the program separable"));
            }
        }
    }

    pub(super) fn check_stage_layout(&self, unit: &Unit) {
        let layout = &unit.layout;
        let require = |present: bool, what: &str, example: &str| {
            if !present {
                let message = format!("the {} shader does not declare its {what}", unit.stage);
                let error = unit.place().error(codes::STAGE_LAYOUT_MISSING, message);
                self.report.add(error.with_help(format!("add a declaration such as `{example}`")));
            }
        };
        match unit.stage {
            Stage::TessControl => require(layout.vertices.is_some(), "output vertices", "layout(vertices = 3) out;"),
            Stage::TessEvaluation => require(layout.input.is_some(), "primitive mode", "layout(triangles) in;"),
            Stage::Compute => require(layout.local_size.is_some(), "local size", "layout(local_size_x = 64) in;"),
            Stage::Geometry => {
                require(layout.input.is_some(), "input primitive", "layout(triangles) in;");
                require(layout.output.is_some(), "output primitive", "layout(triangle_strip) out;");
                require(layout.vertices.is_some(), "`max_vertices`", "layout(max_vertices = 3) out;");
                self.check_streams(unit);
            }
            Stage::Vertex | Stage::Fragment => {}
        }
    }

    fn check_streams(&self, unit: &Unit) {
        let streams = self.limit(Limit::VertexStreams);
        let uses = unit.objects().flat_map(|object| {
            object.interface.stream_uses.iter().map(move |&(stream, span)| (stream, Place::new(object, span)))
        });
        let fault = uses.into_iter().find_map(|(stream, place)| {
            let message = if !u32::try_from(stream).is_ok_and(|stream| stream < streams) {
                format!("there is no stream {stream}; the target has {streams}")
            } else if stream > 0 && unit.layout.output.is_some_and(|output| output != Primitive::Points) {
                format!("stream {stream} can be used only if the output primitive is `points`")
            } else {
                return None;
            };
            Some(place.holds(Diagnostic::error(codes::VERTEX_STREAM, message)))
        });
        fault.into_iter().for_each(|fault| self.report.add(fault));
    }
}
