//! The `layout` declarations of a whole stage.

use crate::Stage;
use crate::frontend::language as feature;
use crate::glsl::unit::Unit;
use crate::nir::{BlendSupport, Builtin, Mode, Primitive, Shader, Slot, Spacing, StageLayout, Type, Winding};
use crate::target::Extension::ARB_post_depth_coverage;

pub fn declare_stage(unit: &mut Unit) {
    let stage = unit.shader.stage;
    let needed = match stage {
        Stage::Vertex | Stage::Fragment => feature::ALWAYS,
        Stage::TessControl | Stage::TessEvaluation => feature::TESSELLATION,
        Stage::Geometry => feature::GEOMETRY,
        Stage::Compute => feature::COMPUTE,
    };
    unit.dialect.require(needed, "main", format_args!("{stage} shaders"));

    let layout = unit.shader.layout;
    let inputs = input_entries(unit, &layout);
    let mut outputs = Vec::from_iter(layout.output.map(|it| primitive(it).to_owned()));
    let count = if stage == Stage::Geometry { "max_vertices" } else { "vertices" };
    outputs.extend(layout.vertices.map(|vertices| format!("{count} = {vertices}")));
    for (entries, direction) in [(inputs, "in"), (outputs, "out")] {
        if !entries.is_empty() {
            unit.declare(format_args!("{}{direction}", super::layout_qualifier(&entries)));
        }
    }

    let conventions =
        [(layout.origin_upper_left, "origin_upper_left"), (layout.pixel_center_integer, "pixel_center_integer")];
    let conventions: Vec<String> = conventions.iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect();
    if !conventions.is_empty() {
        unit.declare(format_args!("{}in vec4 gl_FragCoord", super::layout_qualifier(&conventions)));
    }
}

/// The built-ins of `ARM_shader_framebuffer_fetch` and its kin that a stage reads, and that are not `highp` by default.
pub fn fetched_builtins(shader: &Shader) -> impl Iterator<Item = Builtin> {
    let read = shader.info.system_values.iter().copied();
    read.filter(|builtin| matches!(builtin, Builtin::LastFragColor | Builtin::LastFragStencil))
}

/// The source may have raised their precision, which the IR no longer says. `highp` serves any use.
pub fn redeclare_fetched_builtins(unit: &mut Unit) {
    for builtin in fetched_builtins(unit.shader) {
        let name = unit.dialect.require_builtin(builtin, Mode::SystemValue, false);
        let ty = if builtin == Builtin::LastFragColor { "vec4" } else { "int" };
        unit.declare(format_args!("highp {ty} {name}"));
    }
}

pub fn declare_blend_support(unit: &mut Unit, equations: BlendSupport) {
    let entries: Vec<String> = equations.qualifiers().map(String::from).collect();
    if unit.shader.stage == Stage::Fragment && !entries.is_empty() {
        unit.dialect.require(feature::ADVANCED_BLENDING, "main", "advanced blend equations");
        unit.declare(format_args!("{}out", super::layout_qualifier(&entries)));
    }
}

/// Blending reads and writes all four lanes of the first colour.
pub fn require_whole_color(unit: &mut Unit) {
    let shader = unit.shader;
    for (_, output) in shader.variables.of_mode(Mode::Output).filter(|(_, output)| output.qualifiers.fetch) {
        if output.placement.slot == Some(Slot::Generic(0)) && shader.types.innermost(output.ty) != Type::VEC4 {
            unit.dialect.refuse(&output.name, "way to blend an output that is not a `vec4`");
        }
    }
}

fn input_entries(unit: &mut Unit, layout: &StageLayout) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    entries.extend(layout.input.map(|it| primitive(it).into()));
    entries.extend(layout.spacing.map(|spacing| match spacing {
        Spacing::Equal => "equal_spacing".into(),
        Spacing::FractionalEven => "fractional_even_spacing".into(),
        Spacing::FractionalOdd => "fractional_odd_spacing".into(),
    }));
    entries.extend(layout.winding.map(|winding| if winding == Winding::Cw { "cw".into() } else { "ccw".into() }));
    if layout.point_mode {
        entries.push("point_mode".into());
    }
    if let Some(invocations) = layout.invocations.filter(|&invocations| invocations > 1) {
        if !unit.version().es {
            unit.dialect.require(feature::GPU_SHADER5, "main", "`invocations`");
        }
        entries.push(format!("invocations = {invocations}"));
    }
    if let Some([x, y, z]) = layout.local_size {
        entries.push(format!("local_size_x = {x}, local_size_y = {y}, local_size_z = {z}"));
    }
    if layout.variable_local_size {
        unit.dialect.require(feature::VARIABLE_GROUP_SIZE, "main", "`local_size_variable`");
        entries.push("local_size_variable".into());
    }
    if let Some(interlock) = layout.interlock {
        unit.dialect.require(feature::INTERLOCK, "main", format_args!("`{}`", interlock.qualifier()));
        entries.push(interlock.qualifier().into());
    }
    if let Some(views) = layout.views {
        unit.dialect.require(feature::MULTIVIEW, "main", "`num_views`");
        entries.push(format!("num_views = {views}"));
    }
    if layout.post_depth_coverage {
        unit.dialect.require(feature::only_with(&[ARB_post_depth_coverage]), "main", "`post_depth_coverage`");
        entries.push("post_depth_coverage".into());
    }
    if layout.early_fragment_tests {
        unit.dialect.require(feature::IMAGES, "main", "`early_fragment_tests`");
        entries.push("early_fragment_tests".into());
    }
    entries
}

fn primitive(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Points => "points",
        Primitive::Lines => "lines",
        Primitive::LinesAdjacency => "lines_adjacency",
        Primitive::Triangles => "triangles",
        Primitive::TrianglesAdjacency => "triangles_adjacency",
        Primitive::LineStrip => "line_strip",
        Primitive::TriangleStrip => "triangle_strip",
        Primitive::Quads => "quads",
        Primitive::Isolines => "isolines",
    }
}
