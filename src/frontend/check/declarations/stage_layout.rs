//! Declarations without a variable, such as `layout(triangles) in;`.

use glsl_lang::ast;

use super::block::has_packing;
use super::layout::{LayoutEntry, LayoutId};
use super::qualifier::QualifierList;
use super::{Declarations, varying};
use crate::Stage;
use crate::diagnostics::Span;
use crate::frontend::check::context::Context;
use crate::frontend::keywords::Words;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::TokenRange;
use crate::nir::{Mode, Primitive, Qualifiers};
use crate::target::Limit;

/// Sets a part of the stage's layout, which may be stated again but not differently.
fn settle<T: PartialEq>(
    cx: &mut Context<'_>,
    setting: &mut Option<T>,
    first: &mut Option<Span>,
    value: T,
    at: TokenRange,
) -> Checked<()> {
    let first = *first.get_or_insert(cx.span(at));
    if setting.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(contradiction(cx, first, at));
    }
    *setting = Some(value);
    Ok(())
}

fn contradiction(cx: &mut Context<'_>, first: Span, at: TokenRange) -> Reported {
    let reported = error!(cx, LAYOUT_CONFLICT, at, "this contradicts an earlier layout declaration");
    cx.reporter.note(first, "first stated here");
    reported
}

impl Declarations<'_, '_> {
    pub(super) fn stage_layout(&mut self, node: &ast::TypeQualifier) -> Checked<()> {
        let list = self.qualifier_list(node)?;
        if !self.names.scopes.is_global() {
            bail!(self.cx, LAYOUT, list.at, "a declaration of only qualifiers must be global");
        }
        match list.words - Words::LAYOUT {
            Words::UNIFORM => self.block_defaults(&list, Mode::Ubo),
            Words::BUFFER => self.block_defaults(&list, Mode::Ssbo),
            Words::IN => self.input_layout(&list),
            Words::OUT => self.output_layout(&list),
            _ => bail!(self.cx, SYNTAX, list.at, "expected a type after these qualifiers"),
        }
    }

    fn block_defaults(&mut self, list: &QualifierList, mode: Mode) -> Checked<()> {
        let defaults = self.defaults.blocks(mode);
        for entry in &list.layout {
            match entry.id {
                LayoutId::Packing(packing) if has_packing(mode, packing) => defaults.packing = Some(packing),
                LayoutId::RowMajor(row_major) => defaults.row_major = row_major,
                LayoutId::Handles(layout) if mode == Mode::Ubo => {
                    let stated = &mut self.globals.interface.handle_defaults;
                    if stated.iter().all(|&(earlier, _)| earlier != layout) {
                        stated.push((layout, self.cx.span(entry.at)));
                    }
                }
                _ => return Err(entry.misplaced(self.cx, "the defaults of these blocks")),
            }
        }
        Ok(())
    }

    fn input_layout(&mut self, list: &QualifierList) -> Checked<()> {
        let mut local_size = [None; 3];
        for entry in &list.layout {
            match (self.cx.stage(), entry.id) {
                (Stage::Compute, LayoutId::LocalSizeX(size @ 1..)) => local_size[0] = Some(size),
                (Stage::Compute, LayoutId::LocalSizeY(size @ 1..)) => local_size[1] = Some(size),
                (Stage::Compute, LayoutId::LocalSizeZ(size @ 1..)) => local_size[2] = Some(size),
                _ => self.input_setting(entry)?,
            }
        }
        if local_size != [None; 3] {
            self.set_local_size(local_size.map(|size| size.unwrap_or(1)), list.at)?;
        }
        Ok(())
    }

    fn input_setting(&mut self, entry: &LayoutEntry) -> Checked<()> {
        use LayoutId as Id;
        use Primitive::*;
        let at = entry.at;
        let cx = &mut *self.cx;
        let layout = &mut self.globals.layout;
        let spans = &mut self.globals.interface.layout_spans;
        match (cx.stage(), entry.id) {
            (
                Stage::Geometry,
                Id::Primitive(it @ (Points | Lines | LinesAdjacency | Triangles | TrianglesAdjacency)),
            ) => {
                settle(cx, &mut layout.input, &mut spans.input, it, at)?;
                self.globals.set_vertex_count(cx, self.names, it.vertices(), at)?;
            }
            (Stage::Vertex, Id::Views(count @ 1..)) => {
                settle(cx, &mut layout.views, &mut spans.views, count, at)?;
                cx.check_at_most(count, Limit::Views, at, "`num_views`")?;
            }
            (Stage::Geometry, Id::Invocations(count @ 1..)) => {
                settle(cx, &mut layout.invocations, &mut spans.invocations, count, at)?;
                cx.check_at_most(count, Limit::GeometryShaderInvocations, at, "`invocations`")?;
            }
            (Stage::TessEvaluation, Id::Primitive(it @ (Triangles | Quads | Isolines))) => {
                settle(cx, &mut layout.input, &mut spans.input, it, at)?;
            }
            (Stage::TessEvaluation, Id::Spacing(it)) => settle(cx, &mut layout.spacing, &mut spans.spacing, it, at)?,
            (Stage::TessEvaluation, Id::Winding(it)) => settle(cx, &mut layout.winding, &mut spans.winding, it, at)?,
            (Stage::TessEvaluation, Id::PointMode) => layout.point_mode = true,
            (Stage::Compute, Id::VariableLocalSize) => {
                let first = *spans.local_size.get_or_insert(cx.span(at));
                if layout.local_size.is_some() {
                    return Err(contradiction(cx, first, at));
                }
                layout.variable_local_size = true;
            }
            (Stage::Fragment, Id::Interlock(it)) => settle(cx, &mut layout.interlock, &mut spans.interlock, it, at)?,
            (Stage::Fragment, Id::EarlyFragmentTests) => layout.early_fragment_tests = true,
            (Stage::Fragment, Id::PostDepthCoverage) => {
                layout.early_fragment_tests = true;
                layout.post_depth_coverage = true;
            }
            (_, Id::Invocations(0) | Id::LocalSizeX(0) | Id::LocalSizeY(0) | Id::LocalSizeZ(0) | Id::Views(0)) => {
                bail!(cx, LAYOUT, at, "`{}` cannot be 0", cx.name(at));
            }
            (stage, _) => return Err(entry.misplaced(cx, &format!("a {stage} shader's inputs as a whole"))),
        }
        Ok(())
    }

    fn set_local_size(&mut self, size: [u32; 3], at: TokenRange) -> Checked<()> {
        const LIMITS: [Limit; 3] =
            [Limit::ComputeWorkGroupSizeX, Limit::ComputeWorkGroupSizeY, Limit::ComputeWorkGroupSizeZ];
        let first = &mut self.globals.interface.layout_spans.local_size;
        if let Some(variable) = first.filter(|_| self.globals.layout.variable_local_size) {
            return Err(contradiction(self.cx, variable, at));
        }
        settle(self.cx, &mut self.globals.layout.local_size, first, size, at)?;
        for (extent, limit) in size.into_iter().zip(LIMITS) {
            self.cx.check_at_most(extent, limit, at, "the local size")?;
        }
        let invocations = size.into_iter().fold(1, u32::saturating_mul);
        self.cx.check_at_most(invocations, Limit::ComputeWorkGroupInvocations, at, "the group's size")
    }

    fn output_layout(&mut self, list: &QualifierList) -> Checked<()> {
        let mut defaults = Qualifiers::default();
        self.inherit_output_defaults(Mode::Output, &mut defaults);
        for entry in &list.layout {
            match entry.id {
                LayoutId::Stream(_) | LayoutId::XfbBuffer(_) | LayoutId::XfbStride(_)
                    if self.cx.stage() != Stage::Compute =>
                {
                    varying::apply_layout(self.cx, entry, Mode::Output, &mut defaults)?;
                }
                _ => self.output_setting(entry)?,
            }
        }
        self.defaults.stream = defaults.stream;
        self.defaults.xfb_buffer = defaults.xfb_buffer;
        self.apply_xfb_stride(list, &defaults)
    }

    fn output_setting(&mut self, entry: &LayoutEntry) -> Checked<()> {
        use Primitive::{LineStrip, Points, TriangleStrip};
        let at = entry.at;
        let cx = &mut *self.cx;
        let layout = &mut self.globals.layout;
        let spans = &mut self.globals.interface.layout_spans;
        match (cx.stage(), entry.id) {
            (Stage::Geometry, LayoutId::Primitive(primitive @ (Points | LineStrip | TriangleStrip))) => {
                settle(cx, &mut layout.output, &mut spans.output, primitive, at)
            }
            (Stage::Geometry, LayoutId::MaxVertices(count)) => {
                settle(cx, &mut layout.vertices, &mut spans.vertices, count, at)?;
                cx.check_at_most(count, Limit::GeometryOutputVertices, at, "`max_vertices`")
            }
            (Stage::TessControl, LayoutId::Vertices(0)) => bail!(cx, LAYOUT, at, "`vertices` cannot be 0"),
            (Stage::TessControl, LayoutId::Vertices(count)) => {
                settle(cx, &mut layout.vertices, &mut spans.vertices, count, at)?;
                cx.check_at_most(count, Limit::PatchVertices, at, "`vertices`")?;
                self.globals.set_vertex_count(cx, self.names, count, at)
            }
            (Stage::Fragment, LayoutId::BlendSupport(equations)) => {
                let supported = &mut self.globals.interface.blend_support;
                *supported = supported.union(equations);
                Ok(())
            }
            (stage, _) => Err(entry.misplaced(cx, &format!("a {stage} shader's outputs as a whole"))),
        }
    }

    pub(super) fn inherit_output_defaults(&self, mode: Mode, qualifiers: &mut Qualifiers) {
        if mode == Mode::Output && varying::is_between_stages(self.cx.stage(), mode) {
            qualifiers.stream = self.defaults.stream;
            qualifiers.xfb_buffer = self.defaults.xfb_buffer;
        }
    }

    /// Records any `xfb_stride` for the buffer that `qualifiers` ended up with.
    pub(super) fn apply_xfb_stride(&mut self, list: &QualifierList, qualifiers: &Qualifiers) -> Checked<()> {
        let strides = &mut self.globals.layout.xfb_strides;
        let buffer = (varying::xfb_buffer(qualifiers) as usize).min(strides.len() - 1);
        for entry in &list.layout {
            if let LayoutId::XfbStride(stride) = entry.id {
                let first = &mut self.globals.interface.layout_spans.xfb_strides[buffer];
                settle(self.cx, &mut strides[buffer], first, stride, entry.at)?;
            }
        }
        Ok(())
    }
}
