//! The steps of the pipeline by name: the library's passes and the linker's own, and when each of them runs.

use glslink::passes::{self, Pass};

/// What the linker does between the passes. These read the source's declarations, which IR does not hold.
const SOURCE_STEPS: [(&str, &str); 3] = [
    ("merge", "Joins a stage's objects and sizes its implicit arrays"),
    ("xfb_info", "Maps the captured outputs to their buffers, offsets and streams"),
    ("program_resource_list", "Places what is active and lists it, while the IO variables are present"),
];

/// The steps of `opt_varyings`. They share what it has found out about a pair of stages, so none runs alone.
const VARYING_STEPS: [(&str, &str); 4] = [
    ("propagate_varyings", "Replaces inputs by the constants, uniform expressions or other inputs that they equal"),
    ("hoist_varyings", "Moves fragment code into the stage before"),
    ("remove_dead_varyings", "Removes the stores of the outputs that nothing reads"),
    ("pack_varyings", "Moves the varyings that remain into the fewest slots"),
];

/// The steps that `--print-after` shows and `glslink opt` cannot run, each with its summary.
pub fn of_the_linker() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCE_STEPS.into_iter().chain(VARYING_STEPS)
}

/// The pass that `glslink opt` runs for this name, or why there is none.
pub fn runnable(name: &str) -> Result<&'static Pass, String> {
    let is_among = |steps: &[(&str, &str)]| steps.iter().any(|&(step, _)| step == name);
    let advice = format!("see its result with `glslink link --print-after {name}`");
    if is_among(&SOURCE_STEPS) {
        return Err(format!("this step needs the GLSL source; {advice}"));
    }
    if is_among(&VARYING_STEPS) {
        return Err(format!("this step runs only as a part of `opt_varyings`; {advice}"));
    }
    passes::find(name).ok_or_else(|| "`glslink opt --list` names the passes".into())
}

/// What `--print-after` says when it has seen nothing of this name.
pub fn why_not_shown(name: &str) -> String {
    if passes::find(name).is_none() && !of_the_linker().any(|(step, _)| step == name) {
        return format!("no pass is named {name:?}; `glslink opt --list` names them");
    }
    match restriction(name) {
        Some(restriction) => format!("`{name}` did not run: {restriction}"),
        None => format!("`{name}` did not run on this program"),
    }
}

/// When a pass runs, unless it is one that linking and finalizing run on every program that needs it.
fn restriction(pass: &str) -> Option<&'static str> {
    Some(match pass {
        "lower_returns" => "linking does its work inside `inline`",
        "opt_dead_cf" | "opt_undef" | "opt_peephole_select" => "linking does its work inside `simplify`",
        "loop_analyze" => "linking does its work inside `unroll_loops`",
        "opt_varyings" => "linking runs its steps one by one, of which `pack_varyings` is the last",
        "validate" | "clone" | "serialize" => "it runs only in `glslink opt`",

        "lower_indirect_derefs" => "it runs only under `--form direct-io` or `--form direct-locals`",
        "lower_io_arrays_to_elements_no_indirects" | "lower_io_types" => "it runs only under `--form direct-io`",
        "lower_io_to_scalar_early" | "lower_io_to_scalar" => "it runs only under `--form scalar-io`",
        "lower_phis_to_scalar" => "it runs only under `--form scalar-phis`",
        "rematerialize_derefs" => "it runs only under `--form local-derefs`",
        "lower_locals_to_regs" | "from_ssa" => "it runs only under `--form registers`",

        "lower_indirect_operands"
        | "lower_tex"
        | "lower_captured_builtins"
        | "lower_unwritten_captures"
        | "lower_clip_halfz"
        | "lower_unwritten_inputs"
        | "lower_wpos_ytransform" => "it runs only in a variant that needs it, and `--emit spirv` builds a variant",

        "lower_base_vertex"
        | "lower_clamp_color_outputs"
        | "lower_clip_planes"
        | "lower_point_size"
        | "lower_wpos_center"
        | "lower_drawpixels"
        | "lower_two_sided_color"
        | "lower_flatshade"
        | "lower_sample_shading"
        | "lower_single_sampled"
        | "lower_quad_primitive_id"
        | "lower_polygon_primitive_id"
        | "lower_alpha_test"
        | "lower_blend_equation"
        | "lower_fragcolor" => "it runs only in a variant whose key or driver asks for it; `glslink opt` can run it",

        _ => return None,
    })
}
