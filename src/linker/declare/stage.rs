//! The objects of one stage, and the layout that they declare together.

use rustc_hash::FxHashMap;

use super::calls::CallGraph;
use super::symbols::GlobalId;
use crate::Stage;
use crate::diagnostics::{Span, codes};
use crate::linker::reporter::{Reporter, SourceSpan};
use crate::nir::interface::{LayoutSpans, Object};
use crate::nir::side_table::impl_id;
use crate::nir::{Interlock, Primitive, SideTable, Spacing, StageLayout, Type, Types, Winding};

/// An object among those of its stage.
#[derive(Clone, Copy)]
pub struct ObjectId(u32);

impl_id!(ObjectId);

/// Gives the program's id for each of one object's types.
#[derive(Clone)]
pub struct TypeImporter<'a> {
    source: &'a Types,
    imported: FxHashMap<Type, Type>,
}

impl<'a> TypeImporter<'a> {
    pub(super) fn new(object: &'a Object) -> Self {
        Self { source: &object.ir.types, imported: FxHashMap::default() }
    }

    pub fn import(&mut self, types: &mut Types, ty: Type) -> Type {
        if ty.numeric().is_some() {
            return ty;
        }
        *self.imported.entry(ty).or_insert_with(|| types.import(self.source, ty))
    }
}

/// One object, and what its declarations were merged into.
pub struct DeclaredObject<'a> {
    pub object: &'a Object,
    /// The global of each of its declarations.
    pub globals: Vec<GlobalId>,
    pub importer: TypeImporter<'a>,
}

pub struct DeclaredStage<'a> {
    pub stage: Stage,
    /// Never empty.
    pub objects: SideTable<ObjectId, DeclaredObject<'a>>,
    pub layout: StageLayout,
    pub calls: CallGraph<'a>,
}

impl<'a> DeclaredStage<'a> {
    pub(super) fn new(
        stage: Stage,
        mut objects: SideTable<ObjectId, DeclaredObject<'a>>,
        types: &mut Types,
        reporter: &Reporter,
    ) -> Self {
        let layout = match objects.values() {
            [only] => only.object.ir.layout,
            several => LayoutMerger { stage, objects: several, reporter }.merge(),
        };
        let calls = CallGraph::resolve(stage, &mut objects, types, reporter);
        Self { stage, objects, layout, calls }
    }

    /// The objects as they were compiled.
    pub fn compiled(&self) -> impl Iterator<Item = &'a Object> + '_ {
        self.objects.values().iter().map(|declared| declared.object)
    }

    /// Where to report a fault of the stage as a whole: at `main`, if there is one.
    pub fn span(&self) -> SourceSpan<'a> {
        match self.calls.main() {
            Some(main) => main.span(),
            None => SourceSpan::start_of(self.objects.values()[0].object),
        }
    }

    pub fn invariant_all(&self) -> bool {
        self.compiled().any(|object| object.interface.invariant_all)
    }
}

struct LayoutMerger<'a> {
    stage: Stage,
    objects: &'a [DeclaredObject<'a>],
    reporter: &'a Reporter,
}

impl LayoutMerger<'_> {
    fn merge(&self) -> StageLayout {
        let layouts = || self.objects.iter().map(|declared| &declared.object.ir.layout);
        StageLayout {
            input: self.agreed("input primitive", |layout| layout.input, |spans| spans.input),
            output: self.agreed("output primitive", |layout| layout.output, |spans| spans.output),
            vertices: self.agreed("vertex count", |layout| layout.vertices, |spans| spans.vertices),
            invocations: self.agreed("invocation count", |layout| layout.invocations, |spans| spans.invocations),
            spacing: self.agreed("spacing", |layout| layout.spacing, |spans| spans.spacing),
            winding: self.agreed("winding", |layout| layout.winding, |spans| spans.winding),
            local_size: self.agreed("local size", |layout| layout.local_size, |spans| spans.local_size),
            views: self.agreed("view count", |layout| layout.views, |spans| spans.views),
            xfb_strides: std::array::from_fn(|buffer| {
                self.agreed("feedback stride", |layout| layout.xfb_strides[buffer], |spans| spans.xfb_strides[buffer])
            }),
            interlock: self.agreed("interlock", |layout| layout.interlock, |spans| spans.interlock),
            variable_local_size: layouts().any(|layout| layout.variable_local_size),
            bindless: layouts().any(|layout| layout.bindless),
            point_mode: layouts().any(|layout| layout.point_mode),
            early_fragment_tests: layouts().any(|layout| layout.early_fragment_tests),
            post_depth_coverage: layouts().any(|layout| layout.post_depth_coverage),
            // These come with a redeclared built-in, whose rules check that they agree.
            origin_upper_left: layouts().any(|layout| layout.origin_upper_left),
            pixel_center_integer: layouts().any(|layout| layout.pixel_center_integer),
            depth: layouts().find_map(|layout| layout.depth),
        }
    }

    /// The value that every object which states one agrees on.
    fn agreed<T: LayoutValue>(
        &self,
        what: &str,
        value_of: impl Fn(&StageLayout) -> Option<T>,
        span_of: impl Fn(&LayoutSpans) -> Option<Span>,
    ) -> Option<T> {
        let mut stated = self.objects.iter().filter_map(|&DeclaredObject { object, .. }| {
            let span = span_of(&object.interface.layout_spans).unwrap_or(object.interface.start);
            Some((value_of(&object.ir.layout)?, SourceSpan::new(object, span)))
        });
        let (first, there) = stated.next()?;
        if let Some((other, here)) = stated.find(|&(value, _)| value != first) {
            let message = format!(
                "the {} shader's {what} is `{}` here, but `{}` in another shader",
                self.stage,
                other.spelling(),
                first.spelling()
            );
            self.reporter.conflict(here, there, codes::STAGE_LAYOUT_MISMATCH, message);
        }
        Some(first)
    }
}

trait LayoutValue: Copy + PartialEq {
    /// The value as GLSL writes it.
    fn spelling(self) -> String;
}

impl LayoutValue for u32 {
    fn spelling(self) -> String {
        self.to_string()
    }
}

impl LayoutValue for [u32; 3] {
    fn spelling(self) -> String {
        let [x, y, z] = self;
        format!("[{x}, {y}, {z}]")
    }
}

impl LayoutValue for Primitive {
    fn spelling(self) -> String {
        String::from(match self {
            Self::Points => "points",
            Self::Lines => "lines",
            Self::LinesAdjacency => "lines_adjacency",
            Self::Triangles => "triangles",
            Self::TrianglesAdjacency => "triangles_adjacency",
            Self::LineStrip => "line_strip",
            Self::TriangleStrip => "triangle_strip",
            Self::Quads => "quads",
            Self::Isolines => "isolines",
        })
    }
}

impl LayoutValue for Spacing {
    fn spelling(self) -> String {
        String::from(match self {
            Self::Equal => "equal_spacing",
            Self::FractionalEven => "fractional_even_spacing",
            Self::FractionalOdd => "fractional_odd_spacing",
        })
    }
}

impl LayoutValue for Interlock {
    fn spelling(self) -> String {
        self.qualifier().into()
    }
}

impl LayoutValue for Winding {
    fn spelling(self) -> String {
        String::from(match self {
            Self::Cw => "cw",
            Self::Ccw => "ccw",
        })
    }
}
