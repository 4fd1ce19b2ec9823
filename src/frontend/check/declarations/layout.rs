//! The names and values inside `layout(...)`.

use std::mem::discriminant;

use glsl_lang::ast::{self, LayoutQualifierSpecData};
use smallvec::SmallVec;
use smol_str::StrExt;

use super::Declarations;
use crate::Stage;
use crate::frontend::check::context::Context;
use crate::frontend::check::webgl;
use crate::frontend::language::{self as feature, ALWAYS, Feature, NEVER, only_with, since};
use crate::frontend::parse::at;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::interface::HandleLayout;
use crate::nir::{BlendSupport, DepthLayout, ImageFormat, Interlock, Packing, Primitive, Spacing, Winding};
use crate::target::{Extension, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutId {
    Location(u32),
    Component(u32),
    Index(u32),
    Binding(u32),
    Offset(u32),
    Align(u32),
    Stream(u32),
    XfbBuffer(u32),
    XfbOffset(u32),
    XfbStride(u32),
    Vertices(u32),
    MaxVertices(u32),
    Invocations(u32),
    LocalSizeX(u32),
    LocalSizeY(u32),
    LocalSizeZ(u32),
    Views(u32),
    Packing(Packing),
    RowMajor(bool),
    Format(ImageFormat),
    Primitive(Primitive),
    Spacing(Spacing),
    Winding(Winding),
    PointMode,
    OriginUpperLeft,
    PixelCenterInteger,
    EarlyFragmentTests,
    PostDepthCoverage,
    Depth(DepthLayout),
    BlendSupport(BlendSupport),
    VariableLocalSize,
    Interlock(Interlock),
    Noncoherent,
    Yuv,
    Handles(HandleLayout),
}

#[derive(Clone, Copy, Debug)]
pub struct LayoutEntry {
    pub id: LayoutId,
    pub at: TokenRange,
}

impl LayoutEntry {
    /// Reports that it does not apply to `what`.
    pub fn misplaced(&self, cx: &mut Context<'_>, what: &str) -> Reported {
        error!(cx, LAYOUT, self.at, "`{}` does not apply to {what}", cx.name(self.at))
    }

    fn has_name_of(&self, other: &Self) -> bool {
        discriminant(&self.id) == discriminant(&other.id)
    }
}

type Constructor = fn(u32) -> LayoutId;

fn with_value(name: &str) -> Option<(Constructor, Feature)> {
    const BINDINGS: Feature = since(
        420,
        310,
        &[
            Extension::ARB_shading_language_420pack,
            Extension::ARB_shader_atomic_counters,
            Extension::ARB_shader_storage_buffer_object,
        ],
    );
    const OFFSETS: Feature = since(420, 310, &[Extension::ARB_shader_atomic_counters, Extension::ARB_enhanced_layouts]);
    const INVOCATIONS: Feature =
        since(400, 320, &[Extension::ARB_gpu_shader5, Extension::EXT_geometry_shader, Extension::OES_geometry_shader]);
    Some(match name {
        "location" => (LayoutId::Location, ALWAYS),
        "component" => (LayoutId::Component, feature::ENHANCED_LAYOUTS),
        "index" => (LayoutId::Index, since(110, NEVER, &[Extension::EXT_blend_func_extended])),
        "binding" => (LayoutId::Binding, BINDINGS),
        "offset" => (LayoutId::Offset, OFFSETS),
        "align" => (LayoutId::Align, feature::ENHANCED_LAYOUTS),
        "stream" => (LayoutId::Stream, feature::STREAMS),
        "xfb_buffer" => (LayoutId::XfbBuffer, feature::ENHANCED_LAYOUTS),
        "xfb_offset" => (LayoutId::XfbOffset, feature::ENHANCED_LAYOUTS),
        "xfb_stride" => (LayoutId::XfbStride, feature::ENHANCED_LAYOUTS),
        "vertices" => (LayoutId::Vertices, feature::TESSELLATION),
        "max_vertices" => (LayoutId::MaxVertices, feature::GEOMETRY),
        "invocations" => (LayoutId::Invocations, INVOCATIONS),
        "local_size_x" => (LayoutId::LocalSizeX, feature::COMPUTE),
        "local_size_y" => (LayoutId::LocalSizeY, feature::COMPUTE),
        "local_size_z" => (LayoutId::LocalSizeZ, feature::COMPUTE),
        "num_views" => (LayoutId::Views, feature::MULTIVIEW),
        _ => return None,
    })
}

fn without_value(name: &str) -> Option<(LayoutId, Feature)> {
    let primitive = |primitive| (LayoutId::Primitive(primitive), ALWAYS);
    let spacing = |spacing| (LayoutId::Spacing(spacing), feature::TESSELLATION);
    let depth = |depth| (LayoutId::Depth(depth), feature::DEPTH_LAYOUT);
    let handles =
        |is_bindless, of_images| (LayoutId::Handles(HandleLayout { is_bindless, of_images }), feature::BINDLESS);
    Some(match name {
        "shared" => (LayoutId::Packing(Packing::Shared), feature::UNIFORM_BLOCKS),
        "packed" => (LayoutId::Packing(Packing::Packed), feature::UNIFORM_BLOCKS),
        "std140" => (LayoutId::Packing(Packing::Std140), feature::UNIFORM_BLOCKS),
        "std430" => (LayoutId::Packing(Packing::Std430), feature::STORAGE_BLOCKS),
        "row_major" => (LayoutId::RowMajor(true), feature::UNIFORM_BLOCKS),
        "column_major" => (LayoutId::RowMajor(false), feature::UNIFORM_BLOCKS),
        "points" => primitive(Primitive::Points),
        "lines" => primitive(Primitive::Lines),
        "lines_adjacency" => primitive(Primitive::LinesAdjacency),
        "triangles" => primitive(Primitive::Triangles),
        "triangles_adjacency" => primitive(Primitive::TrianglesAdjacency),
        "line_strip" => primitive(Primitive::LineStrip),
        "triangle_strip" => primitive(Primitive::TriangleStrip),
        "quads" => primitive(Primitive::Quads),
        "isolines" => primitive(Primitive::Isolines),
        "equal_spacing" => spacing(Spacing::Equal),
        "fractional_even_spacing" => spacing(Spacing::FractionalEven),
        "fractional_odd_spacing" => spacing(Spacing::FractionalOdd),
        "cw" => (LayoutId::Winding(Winding::Cw), feature::TESSELLATION),
        "ccw" => (LayoutId::Winding(Winding::Ccw), feature::TESSELLATION),
        "point_mode" => (LayoutId::PointMode, feature::TESSELLATION),
        "origin_upper_left" => (LayoutId::OriginUpperLeft, feature::FRAG_COORD_LAYOUT),
        "pixel_center_integer" => (LayoutId::PixelCenterInteger, feature::FRAG_COORD_LAYOUT),
        "early_fragment_tests" => (LayoutId::EarlyFragmentTests, feature::IMAGES),
        "post_depth_coverage" => (LayoutId::PostDepthCoverage, only_with(&[Extension::ARB_post_depth_coverage])),
        "depth_any" => depth(DepthLayout::Any),
        "depth_greater" => depth(DepthLayout::Greater),
        "depth_less" => depth(DepthLayout::Less),
        "depth_unchanged" => depth(DepthLayout::Unchanged),
        "local_size_variable" => (LayoutId::VariableLocalSize, feature::VARIABLE_GROUP_SIZE),
        "noncoherent" => (LayoutId::Noncoherent, feature::NONCOHERENT_FETCH),
        "yuv" => (LayoutId::Yuv, feature::YUV_TARGET),
        "bindless_sampler" => handles(true, false),
        "bound_sampler" => handles(false, false),
        "bindless_image" => handles(true, true),
        "bound_image" => handles(false, true),
        _ if let Some(interlock) = Interlock::ALL.into_iter().find(|it| it.qualifier() == name) => {
            (LayoutId::Interlock(interlock), feature::INTERLOCK)
        }
        _ if let Some(equations) = BlendSupport::named(name) => {
            (LayoutId::BlendSupport(equations), feature::ADVANCED_BLENDING)
        }
        _ => {
            let format = ImageFormat::named(name)?;
            (LayoutId::Format(format), feature::image_format(format))
        }
    })
}

/// Checks the bindings that `count` things take from `first` on.
pub fn check_bindings(cx: &mut Context<'_>, first: u32, count: u32, limit: Limit, at: TokenRange) -> Checked<()> {
    cx.check_below(first.saturating_add(count - 1), limit, at, "the last binding")
}

impl Declarations<'_, '_> {
    /// Adds the entries of one `layout(...)` to those of its declaration.
    pub(super) fn layout_list(
        &mut self,
        node: &ast::LayoutQualifier,
        entries: &mut SmallVec<[LayoutEntry; 2]>,
    ) -> Checked<()> {
        const REPEATS: Feature = since(440, 310, &[Extension::ARB_enhanced_layouts]);
        if node.ids.is_empty() {
            bail!(self.cx, SYNTAX, at(node), "`layout` cannot be empty");
        }
        let list_start = at(node).start;
        for item in &node.ids {
            let LayoutQualifierSpecData::Identifier(_, value) = &item.content else { continue };
            let entry = LayoutEntry { id: self.layout_id(at(item), value.as_deref())?, at: at(item) };
            let may_always_repeat = matches!(
                entry.id,
                LayoutId::Packing(_)
                    | LayoutId::RowMajor(_)
                    | LayoutId::Binding(_)
                    | LayoutId::Offset(_)
                    | LayoutId::BlendSupport(_)
                    | LayoutId::Handles(_)
            );
            let mut own = entries.iter().rev().take_while(|earlier| earlier.at.start > list_start);
            if !may_always_repeat && own.any(|earlier| earlier.has_name_of(&entry)) {
                self.cx.require(REPEATS, entry.at, "repeated layout qualifiers")?;
            }
            // Within one declaration, the last value wins.
            if value.is_some() {
                entries.retain(|earlier| !earlier.has_name_of(&entry));
            }
            entries.push(entry);
        }
        Ok(())
    }

    fn layout_id(&mut self, here: TokenRange, value: Option<&ast::Expr>) -> Checked<LayoutId> {
        let written = self.cx.name(here);
        let name = if self.cx.is_es() { written.clone() } else { written.to_ascii_lowercase_smolstr() };
        let (id, needed) = match (value, with_value(&name), without_value(&name)) {
            (None, _, Some(known)) => known,
            (Some(value), Some((constructor, needed)), _) => (constructor(self.layout_value(here, value)?), needed),
            (None, Some(_), _) => bail!(self.cx, LAYOUT, here, "`{written}` needs a value"),
            (Some(_), _, Some(_)) => bail!(self.cx, LAYOUT, here, "`{written}` takes no value"),
            _ => bail!(self.cx, LAYOUT, here, "`{written}` is not a layout qualifier"),
        };
        // Geometry shaders have `triangles` too.
        let is_tessellated = self.cx.stage() == Stage::TessEvaluation && matches!(id, LayoutId::Primitive(_));
        let needed = if is_tessellated { feature::TESSELLATION } else { needed };
        self.globals.interface.has_xfb_qualifiers |= name.starts_with("xfb_");
        self.cx.require(needed, here, format_args!("the layout qualifier `{written}`"))?;
        webgl::check_layout_name(self.cx, here)?;
        Ok(id)
    }

    fn layout_value(&mut self, entry: TokenRange, value: &ast::Expr) -> Checked<u32> {
        // A name, `=` and a number, without even parentheses.
        let is_literal = entry.indices().len() == 3 && self.cx.token(at(value)).kind == Kind::Number;
        // On the desktop, `OVR_multiview` takes an expression in every version.
        let takes_expression = !self.cx.is_es() && self.cx.name(entry).eq_ignore_ascii_case("num_views");
        if !is_literal && !takes_expression {
            self.cx.require(feature::ENHANCED_LAYOUTS, at(value), "expressions in layout qualifiers")?;
        }
        let number = self.expressions().constant_integer(value, "a layout qualifier's value")?;
        if !(0..=i32::MAX.into()).contains(&number) {
            bail!(self.cx, LAYOUT, at(value), "`{}` cannot be {number}", self.cx.name(entry));
        }
        Ok(number as u32)
    }
}
