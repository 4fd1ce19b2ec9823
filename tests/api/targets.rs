//! The strict targets' limits, and the browsers' extensions on the WebGL targets.

use glslink::Target;
use glslink::target::{Extension, Limit};

use crate::support::glslink;

const STRICT: [&str; 9] = ["gl21", "gl33", "gl41", "gl43", "gl46", "es20", "es30", "es31", "es32"];

/// The limits that change between versions, from each API's state tables, in the order of `STRICT`. A version without
/// a row for components has four for each vector.
#[rustfmt::skip]
const TABLES: &[(Limit, [i32; 9])] = &[
    (Limit::VertexAttribs,             [16,   16,   16,   16,   16,   8,  16,  16,   16]),
    (Limit::FragmentUniformComponents, [64, 1024, 1024, 1024, 1024,  64, 896, 1024, 1024]),
    (Limit::GeometryUniformComponents, [ 0, 1024, 1024,  512, 1024,   0,   0,    0, 1024]),
    (Limit::ComputeUniformComponents,  [ 0,    0,    0,  512, 1024,   0,   0, 1024, 1024]),
    (Limit::FragmentUniformBlocks,     [ 0,   12,   12,   14,   14,   0,  12,   12,   12]),
    (Limit::ComputeUniformBlocks,      [ 0,    0,    0,   14,   14,   0,   0,   12,   12]),
    (Limit::CombinedUniformBlocks,     [ 0,   36,   60,   70,   70,   0,  24,   24,   60]),
    (Limit::UniformBufferBindings,     [ 0,   36,   60,   84,   84,   0,  24,   36,   72]),
    (Limit::CombinedTextureImageUnits, [ 2,   48,   80,   96,   80,   8,  32,   48,   96]),
    (Limit::FragmentInputComponents,   [32,  128,  128,  128,  128,  32,  60,   60,   60]),
    (Limit::FragmentImageUniforms,     [ 0,    0,    0,    8,    8,   0,   0,    0,    4]),
    (Limit::DrawBuffers,               [ 1,    8,    8,    8,    8,   1,   4,    4,    4]),
];

#[test]
fn strict_limits_are_those_of_the_state_tables() {
    for &(limit, expected) in TABLES {
        assert_eq!(STRICT.map(|name| Target::named(name).unwrap().limit(limit)), expected, "{limit:?}");
    }
}

#[test]
fn combined_components_are_those_of_the_blocks_and_the_default_block() {
    use Limit::*;
    let stages = [
        (CombinedVertexUniformComponents, VertexUniformBlocks, VertexUniformComponents),
        (CombinedTessControlUniformComponents, TessControlUniformBlocks, TessControlUniformComponents),
        (CombinedTessEvaluationUniformComponents, TessEvaluationUniformBlocks, TessEvaluationUniformComponents),
        (CombinedGeometryUniformComponents, GeometryUniformBlocks, GeometryUniformComponents),
        (CombinedFragmentUniformComponents, FragmentUniformBlocks, FragmentUniformComponents),
        (CombinedComputeUniformComponents, ComputeUniformBlocks, ComputeUniformComponents),
    ];
    for target in STRICT.map(|name| Target::named(name).unwrap()) {
        for (combined, blocks, components) in stages.into_iter().filter(|it| target.limit(it.2) > 0) {
            let sum = target.limit(blocks) * target.limit(UniformBlockSize) / 4 + target.limit(components);
            assert_eq!(target.limit(combined), sum, "{combined:?} of {}", target.name());
        }
    }
}

#[test]
fn a_webgl_target_takes_extensions_by_either_name() {
    let target = Target::named("webgl1+WEBGL_draw_buffers+GL_EXT_frag_depth").unwrap();
    let supported: Vec<_> = Extension::ALL.iter().copied().filter(|&it| target.supports(it)).collect();
    assert_eq!(supported, [Extension::EXT_draw_buffers, Extension::EXT_frag_depth]);
    assert_eq!(target.limit(Limit::DrawBuffers), 4);
    assert!(target.is_strict());
}

#[test]
fn all_is_what_browsers_have_for_that_version() {
    let supports = |name, extension| Target::named(name).unwrap().supports(extension);
    assert!(supports("webgl1+all", Extension::OES_standard_derivatives));
    assert!(!supports("webgl2+all", Extension::OES_standard_derivatives));
    assert!(supports("webgl2+all", Extension::OES_sample_variables));
    assert!(!supports("webgl1+all", Extension::OES_texture_3D));
}

#[test]
fn each_browser_extension_enables_one_of_the_language() {
    for (base, count) in [("webgl1", 6), ("webgl2", 8), ("es30", 0)] {
        let names: Vec<_> = Target::named(base).unwrap().browser_extensions().collect();
        assert_eq!(names.len(), count, "{base}");
        for name in names {
            let target = Target::named(&format!("{base}+{name}")).unwrap();
            assert_eq!(Extension::ALL.iter().filter(|&&it| target.supports(it)).count(), 1, "{name}");
        }
    }
}

#[test]
fn a_wrong_extension_is_named() {
    let refusal = |target| {
        let run = glslink(&[("a.frag", "void main() {}")], &["check", "--target", target]);
        assert_eq!(run.status, 2);
        run.stderr
    };
    assert!(refusal("webgl2+all+EXT_frag_depth").contains("`webgl2` has no shader extension `EXT_frag_depth`"));
    assert!(refusal("es20+all").contains("only WebGL targets take a `+`"));
    assert!(refusal("webgl3+all").contains("there is no target `webgl3+all`"));
}

#[test]
fn trees_and_target_files_take_extensions() {
    let fragment = "#extension GL_EXT_frag_depth : require\nvoid main() { gl_FragDepthEXT = 0.5; }";
    let files = [
        ("glslink.toml", "targets = ['webgl1', 'webgl1+EXT_frag_depth', 'phone.toml']"),
        ("phone.toml", "base = 'webgl1+all'"),
        ("a.vert", "void main() {}"),
        ("a.frag", fragment),
    ];
    let lines = glslink(&files, &["check", "--format", "json"]).json();
    let verdicts: Vec<_> = lines.iter().map(|line| format!("{} {}", line["target"], line["status"])).collect();
    assert_eq!(verdicts, [r#""webgl1" "compile-error""#, r#""webgl1+EXT_frag_depth" "ok""#, r#""phone" "ok""#]);
}

#[test]
fn an_extension_brings_no_leniency_to_a_strict_device() {
    let device =
        "base = 'gl21'\nextensions = ['GL_ARB_texture_rectangle', 'GL_EXT_gpu_shader4', 'GL_ARB_gpu_shader_int64']";
    let codes = |shader: &str| {
        let source = format!("#version 120\n{shader}\nvoid main() {{}}");
        let files = [("device.toml", device), ("a.frag", source.as_str())];
        let run = glslink(&files, &["check", "a.frag", "--target", "device.toml", "--format", "json"]);
        let lines = run.json();
        let errors = lines[0]["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        errors.map(|it| it["code"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(codes("uniform sampler2DRect picture;"), "rectangle-without-extension");
    assert_eq!(codes("#extension GL_EXT_gpu_shader4 : require\nuint n;"), "uint-keyword");
    assert_eq!(codes("#extension GL_ARB_gpu_shader_int64 : require"), "unsupported-extension");
}

#[test]
fn a_device_has_the_views_that_its_file_states() {
    let shader = "#version 300 es\n#extension GL_OVR_multiview2 : require\nlayout(num_views = 4) in;\nvoid main() {}";
    let status = |device: &str| {
        let files = [("a.vert", shader), ("device.toml", device)];
        glslink(&files, &["check", "a.vert", "--separable", "--target", "device.toml"]).status
    };
    let unstated = "base = 'webgl2'\nextensions = ['GL_OVR_multiview2']";
    let stated = format!("{unstated}\nlimits.GL_MAX_VIEWS_OVR = 3");
    assert_eq!([unstated, &stated, "base = 'webgl2+OVR_multiview2'"].map(status), [0, 1, 1]);
}
