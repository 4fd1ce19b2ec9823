//! Declarations without a variable, such as `layout(triangles) in;`, and the array sizes that they imply.

use glsl_lang::ast;
use rustc_hash::FxHashMap;

use super::layout::{LayoutEntry, LayoutId};
use super::qualifier::Written;
use super::{At, Checker};
use crate::Stage;
use crate::diagnostics::{Span, codes};
use crate::frontend::keywords::Words;
use crate::frontend::report::{Checked, Report};
use crate::nir::{Mode, Packing, Primitive, Qualifiers};
use crate::target::Limit;

/// What later declarations inherit.
#[derive(Default)]
pub struct Defaults {
    /// The packing and matrix order of uniform blocks, and then of storage blocks.
    pub blocks: [Qualifiers; 2],
    pub stream: u32,
    pub xfb_buffer: Option<u32>,
    /// The next offset in each atomic counter buffer.
    pub counter_offsets: FxHashMap<u32, u32>,
    /// The arrays whose size the stage's layout gives, and the size that the first sized one had.
    vertex_arrays: Vec<usize>,
    vertex_count: Option<(u32, Span)>,
    /// The modes for which `gl_PerVertex` has been redeclared.
    pub redeclared_per_vertex: Vec<Mode>,
}

/// Sets part of the stage's layout, which may be stated again but not differently.
fn settle<T: PartialEq>(
    report: &mut Report,
    slot: &mut Option<T>,
    first: &mut Option<Span>,
    value: T,
    here: Span,
) -> Checked<()> {
    let first = *first.get_or_insert(here);
    if slot.as_ref().is_some_and(|earlier| *earlier != value) {
        let reported = report.error(codes::LAYOUT_CONFLICT, here, "this contradicts an earlier layout declaration");
        report.note(first, "first stated here");
        return Err(reported);
    }
    *slot = Some(value);
    Ok(())
}

impl Checker<'_> {
    pub(super) fn stage_layout(&mut self, node: &ast::TypeQualifier) -> Checked<()> {
        let written = self.qualifiers(Some(node))?;
        ensure!(self.scopes.is_global(), self, LAYOUT, written.at, "a declaration of only qualifiers must be global");
        match written.words - Words::LAYOUT {
            Words::UNIFORM => self.block_defaults(&written, Mode::Ubo),
            Words::BUFFER => self.block_defaults(&written, Mode::Ssbo),
            Words::IN => self.input_layout(&written),
            Words::OUT => self.output_layout(&written),
            _ => bail!(self, SYNTAX, written.at, "expected a type after these qualifiers"),
        }
    }

    fn block_defaults(&mut self, written: &Written, mode: Mode) -> Checked<()> {
        for entry in &written.layout {
            let defaults = &mut self.defaults.blocks[usize::from(mode == Mode::Ssbo)];
            match entry.id {
                LayoutId::Packing(packing) if packing != Packing::Std430 || mode == Mode::Ssbo => {
                    defaults.packing = Some(packing)
                }
                LayoutId::RowMajor(row_major) => defaults.row_major = row_major,
                _ => return Err(self.misplaced_layout(entry, "the defaults of these blocks")),
            }
        }
        Ok(())
    }

    fn input_layout(&mut self, written: &Written) -> Checked<()> {
        use {LayoutId as Id, Primitive::*};
        let mut local_size = [None; 3];
        for entry @ &LayoutEntry { id, at } in &written.layout {
            let here = self.span(at);
            let (report, layout, spans) = (&mut *self.report, &mut self.ir.layout, &mut self.interface.layout_spans);
            match (self.language.stage, id) {
                (
                    Stage::Geometry,
                    Id::Primitive(primitive @ (Points | Lines | LinesAdjacency | Triangles | TrianglesAdjacency)),
                ) => {
                    settle(report, &mut layout.input, &mut spans.input, primitive, here)?;
                    self.set_vertex_count(primitive.vertices(), at)?;
                }
                (Stage::Geometry, Id::Invocations(count @ 1..)) => {
                    settle(report, &mut layout.invocations, &mut spans.invocations, count, here)?;
                    self.check_at_most(count, Limit::GeometryShaderInvocations, at, "`invocations`")?;
                }
                (Stage::TessEvaluation, Id::Primitive(primitive @ (Triangles | Quads | Isolines))) => {
                    settle(report, &mut layout.input, &mut spans.input, primitive, here)?;
                }
                (Stage::TessEvaluation, Id::Spacing(spacing)) => {
                    settle(report, &mut layout.spacing, &mut spans.spacing, spacing, here)?
                }
                (Stage::TessEvaluation, Id::Winding(winding)) => {
                    settle(report, &mut layout.winding, &mut spans.winding, winding, here)?
                }
                (Stage::TessEvaluation, Id::PointMode) => layout.point_mode = true,
                (Stage::Fragment, Id::EarlyFragmentTests) => layout.early_fragment_tests = true,
                (Stage::Fragment, Id::PostDepthCoverage) => {
                    (layout.early_fragment_tests, layout.post_depth_coverage) = (true, true)
                }
                (Stage::Compute, Id::LocalSizeX(size @ 1..)) => local_size[0] = Some(size),
                (Stage::Compute, Id::LocalSizeY(size @ 1..)) => local_size[1] = Some(size),
                (Stage::Compute, Id::LocalSizeZ(size @ 1..)) => local_size[2] = Some(size),
                (_, Id::Invocations(0) | Id::LocalSizeX(0) | Id::LocalSizeY(0) | Id::LocalSizeZ(0)) => {
                    bail!(self, LAYOUT, at, "`{}` cannot be 0", self.name(at));
                }
                (stage, _) => {
                    return Err(self.misplaced_layout(entry, &format!("a {stage} shader's inputs as a whole")));
                }
            }
        }
        if local_size == [None; 3] {
            Ok(())
        } else {
            self.set_local_size(local_size.map(|size| size.unwrap_or(1)), written.at)
        }
    }

    fn set_local_size(&mut self, size: [u32; 3], at: At) -> Checked<()> {
        let here = self.span(at);
        settle(self.report, &mut self.ir.layout.local_size, &mut self.interface.layout_spans.local_size, size, here)?;
        let limits = [Limit::ComputeWorkGroupSizeX, Limit::ComputeWorkGroupSizeY, Limit::ComputeWorkGroupSizeZ];
        size.into_iter()
            .zip(limits)
            .try_for_each(|(extent, limit)| self.check_at_most(extent, limit, at, "the local size"))?;
        self.check_at_most(
            size.into_iter().fold(1, u32::saturating_mul),
            Limit::ComputeWorkGroupInvocations,
            at,
            "the group's size",
        )
    }

    fn output_layout(&mut self, written: &Written) -> Checked<()> {
        use {LayoutId as Id, Primitive::*};
        let mut defaults = Qualifiers::default();
        self.inherit_output_defaults(Mode::Output, &mut defaults);
        for entry @ &LayoutEntry { id, at } in &written.layout {
            let here = self.span(at);
            let (report, layout, spans) = (&mut *self.report, &mut self.ir.layout, &mut self.interface.layout_spans);
            match (self.language.stage, id) {
                (Stage::Geometry, Id::Primitive(primitive @ (Points | LineStrip | TriangleStrip))) => {
                    settle(report, &mut layout.output, &mut spans.output, primitive, here)?;
                }
                (Stage::Geometry, Id::MaxVertices(count)) => {
                    settle(report, &mut layout.vertices, &mut spans.vertices, count, here)?;
                    self.check_at_most(count, Limit::GeometryOutputVertices, at, "`max_vertices`")?;
                }
                (Stage::TessControl, Id::Vertices(count)) => {
                    settle(report, &mut layout.vertices, &mut spans.vertices, count, here)?;
                    ensure!(count > 0, self, LAYOUT, at, "`vertices` cannot be 0");
                    self.check_at_most(count, Limit::PatchVertices, at, "`vertices`")?;
                    self.set_vertex_count(count, at)?;
                }
                (stage, Id::Stream(_) | Id::XfbBuffer(_) | Id::XfbStride(_)) if stage != Stage::Compute => {
                    self.apply_varying_layout(entry, Mode::Output, &mut defaults)?;
                }
                (stage, _) => {
                    return Err(self.misplaced_layout(entry, &format!("a {stage} shader's outputs as a whole")));
                }
            }
        }
        (self.defaults.stream, self.defaults.xfb_buffer) = (defaults.stream, defaults.xfb_buffer);
        self.apply_xfb_stride(written, &defaults)
    }

    /// Records any `xfb_stride` for the buffer that `qualifiers` ended up with.
    pub(super) fn apply_xfb_stride(&mut self, written: &Written, qualifiers: &Qualifiers) -> Checked<()> {
        let buffer = (qualifiers.xfb_buffer.unwrap_or(0) as usize).min(self.ir.layout.xfb_strides.len() - 1);
        let Some((stride, at)) = written.layout.iter().rev().find_map(|entry| match entry.id {
            LayoutId::XfbStride(stride) => Some((stride, entry.at)),
            _ => None,
        }) else {
            return Ok(());
        };
        let (here, first) = (self.span(at), &mut self.interface.layout_spans.xfb_strides[buffer]);
        settle(self.report, &mut self.ir.layout.xfb_strides[buffer], first, stride, here)
    }

    /// Checks an input or output that has an element for each vertex, and sizes it if that size is known.
    pub(super) fn size_by_vertices(&mut self, binding: usize, mode: Mode, patch: bool, name: At) -> Checked<()> {
        if !self.is_per_vertex(mode, patch) {
            return Ok(());
        }
        let stage = self.language.stage;
        let Some((_, length)) = self.ir.types.as_array(self.bindings[binding].ty) else {
            bail!(
                self,
                VERTEX_ARRAY,
                name,
                "in a {stage} shader this must be an array, with an element for each vertex"
            );
        };
        if mode == Mode::Input && stage != Stage::Geometry {
            let count = self.target.limit(Limit::PatchVertices).max(1) as u32;
            ensure!(
                length.is_none_or(|length| length == count),
                self,
                VERTEX_ARRAY,
                name,
                "the size must be gl_MaxPatchVertices ({count})"
            );
            return self.resize(binding, count, name);
        }
        self.defaults.vertex_arrays.push(binding);
        let stated = self.ir.layout.input.map(Primitive::vertices).or(self
            .ir
            .layout
            .vertices
            .filter(|_| stage == Stage::TessControl));
        match (length, stated) {
            (Some(length), _) => self.check_vertex_count(length, name),
            (None, Some(count)) => self.resize(binding, count, name),
            (None, None) => Ok(()),
        }
    }

    pub(super) fn check_vertex_count(&mut self, count: u32, at: At) -> Checked<()> {
        let here = self.span(at);
        let (earlier, first) = *self.defaults.vertex_count.get_or_insert((count, here));
        if earlier != count {
            let reported = error!(
                self,
                VERTEX_ARRAY, at, "this means {count} vertices, but an earlier declaration means {earlier}"
            );
            self.report.note(first, "the earlier declaration");
            return Err(reported);
        }
        Ok(())
    }

    fn set_vertex_count(&mut self, count: u32, at: At) -> Checked<()> {
        self.check_vertex_count(count, at)?;
        std::mem::take(&mut self.defaults.vertex_arrays)
            .into_iter()
            .try_for_each(|binding| self.resize(binding, count, at))
    }
}
