//! OpenGL's rules for sources, includes, links and draws that only a context can show.

use glslink::linker::FeedbackMode;
use glslink::st::{Context, DiskCache, Draw, GlError};
use glslink::target::{Api, Limit};
use glslink::{Stage, Target, glsl, st};
use pretty_assertions::assert_eq;

use crate::support::{attach, context};

const INCLUDES: &str = "#version 330\n#extension GL_ARB_shading_language_include : require\n";

fn compile(gl: &mut Context, strings: &[&str], search_paths: &[&str]) -> u32 {
    let shader = gl.create_shader(Stage::Fragment);
    gl.shader_source_strings(shader, &strings.iter().map(|it| it.as_bytes()).collect::<Vec<_>>()).unwrap();
    gl.compile_shader_with_paths(shader, search_paths).unwrap();
    shader
}

fn log(gl: &mut Context, strings: &[&str], search_paths: &[&str]) -> String {
    let shader = compile(gl, strings, search_paths);
    gl.shader(shader).unwrap().info_log()
}

/// A line that compiles only in this string and on this line.
fn at(string: u32, line: u32) -> String {
    format!("#if __FILE__ != {string} || __LINE__ != {line}\n#error\n#endif\n")
}

/// Binds a pipeline with a program for each stage.
fn bind_pipeline(gl: &mut Context, header: &str, stages: &[(Stage, &str)]) {
    let pipeline = gl.generate_pipeline();
    gl.bind_pipeline(pipeline).unwrap();
    for &(stage, text) in stages {
        let program = gl.create_shader_program(stage, format!("{header}\n{text}")).unwrap();
        assert!(gl.program(program).unwrap().is_linked(), "{}", gl.program(program).unwrap().info_log());
        gl.use_program_stages(pipeline, &[stage], program).unwrap();
    }
}

#[test]
fn each_source_string_has_its_number_and_its_lines() {
    let mut gl = context("core");
    let renumbered = format!("\n#line 40 7\n{}", at(7, 40));
    assert_eq!(log(&mut gl, &["#version 330\n", "", &at(2, 1), &renumbered, "\r\n", &at(9, 1)], &[]), "");
    assert!(log(&mut gl, &["#version 330\n", &at(0, 2)], &[]).contains("#error"));
    assert!(log(&mut context("es30"), &["\n", "#version 300 es\n"], &[]).contains("first line"));
}

#[test]
fn an_include_is_found_as_the_extension_says() {
    let mut gl = context("core");
    let strings = [
        ("/lib/quoted", "#include \"n\""),
        ("/lib/angled", "#include <n>"),
        ("/lib/n", "#error beside"),
        ("/path/n", "#error searched"),
        ("/folder/n/child", ""),
    ];
    for (name, text) in strings {
        gl.set_named_string(name, text.as_bytes()).unwrap();
    }
    for (directive, paths, wanted) in [
        ("#include \"/lib/quoted\"", &["/path"][..], "/lib/n:1:2: error[error-directive]: #error beside"),
        ("#include \"/lib/angled\"", &["/path/"], "searched"),
        ("#include \"../../lib/./n\"", &["/path"], "beside"),
        ("#include <path/n>", &["/none", "/"], "searched"),
        ("#include \"n\"", &[], "no named string `n`"),
        ("#include \"n\"", &["/folder", "/path"], "no named string `n`"),
        ("#include \"/lib/\"", &[], "not a valid path"),
    ] {
        let log = log(&mut gl, &[INCLUDES, directive], paths);
        assert!(log.contains(wanted), "{directive}: {log}");
    }
    assert!(log(&mut gl, &["#include \"/lib/n\""], &[]).contains("GLSL has no `#include`"));
    for name in ["", "/", "a", "/a/", "/a//b", "/a\tb", "/a<b", "/é"] {
        assert_eq!(gl.set_named_string(name, b""), Err(GlError::InvalidValue), "{name}");
    }
}

#[test]
fn the_cache_and_a_binary_hold_the_strings_and_the_includes() {
    let folder = tempfile::tempdir().unwrap();
    let mut gl = context("core");
    gl.set_cache(Some(DiskCache::open(folder.path(), 1 << 20).unwrap()));
    gl.set_named_string("/other", b"a secret").unwrap();
    for number in [1, 2, 2] {
        gl.set_named_string("/lib/n", format!("#define N {number}").as_bytes()).unwrap();
        let main = "#include <n>\nuniform ivec2 u = ivec2(N, __FILE__); out ivec2 o; void main() { o = u; }";
        let shader = compile(&mut gl, &[INCLUDES, main], &["/lib"]);
        let program = gl.create_program();
        gl.attach_shader(program, shader).unwrap();
        gl.link_program(program).unwrap();
        let binary = gl.program_binary(program).unwrap();
        assert!(!String::from_utf8_lossy(&binary).contains("a secret"));

        let mut other = context("compat");
        let copy = other.create_program();
        other.load_program_binary(copy, &binary).unwrap();
        assert_eq!([gl.uniform(program, 0), other.uniform(copy, 0)], [Ok(vec![number, 1]), Ok(vec![number, 1])]);
    }
}

#[test]
fn parameters_and_logs_follow_the_last_link_or_validation() {
    let mut gl = context("core");
    let program = attach(&mut gl, &[(Stage::Vertex, "void main() { gl_Position = vec4(1.0f); }")]);
    gl.link_program(program).unwrap();
    gl.set_retrievable(program, true).unwrap();
    gl.set_feedback_varyings(program, vec!["absent".into()], FeedbackMode::Separate).unwrap();
    let state = |gl: &Context| gl.program(program).map(|it| (it.is_retrievable(), it.feedback_mode())).unwrap();
    assert_eq!(state(&gl), (false, FeedbackMode::Interleaved));

    gl.link_program(program).unwrap();
    gl.validate_program(program).unwrap();
    assert!(!state(&gl).0 && gl.program(program).unwrap().info_log() == "error: the program is not linked\n");

    gl.set_feedback_varyings(program, vec!["gl_Position".into()], FeedbackMode::Separate).unwrap();
    gl.link_program(program).unwrap();
    assert_eq!(state(&gl), (true, FeedbackMode::Separate));
}

#[test]
fn feedback_markers_need_their_version() {
    for (target, version, links) in [("gl41", "330", true), ("gl33", "330", false), ("es", "300 es", false)] {
        let mut gl = context(target);
        let [vertex, fragment] =
            ["gl_Position = vec4(0);", ""].map(|body| format!("#version {version}\nvoid main() {{ {body} }}"));
        let program = attach(&mut gl, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)]);
        let names = ["gl_Position", "gl_SkipComponents1"].map(String::from).into();
        gl.set_feedback_varyings(program, names, FeedbackMode::Interleaved).unwrap();
        gl.link_program(program).unwrap();
        assert_eq!(gl.program(program).unwrap().is_linked(), links, "{target}");
    }
}

#[test]
fn unused_attributes_may_not_alias_from_glsl_es_3_on() {
    for (header, location, links) in
        [("#version 300 es\nin", 1, false), ("#version 300 es\nin", 2, true), ("attribute", 1, true)]
    {
        let mut gl = context("es");
        let fragment = format!("{}\nvoid main() {{}}", header.rsplit_once('\n').unwrap_or_default().0);
        let vertex = format!("{header} mat2 a, b; void main() {{}}");
        let program = attach(&mut gl, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)]);
        gl.bind_attribute(program, "a", 0).unwrap();
        gl.bind_attribute(program, "b", location).unwrap();
        gl.link_program(program).unwrap();
        assert_eq!(gl.program(program).unwrap().is_linked(), links, "{header} at {location}");
    }
}

#[test]
fn only_samplers_that_code_can_read_conflict() {
    for (sampler, conflicts) in
        [("maps[1]", false), ("maps[0]", true), ("maps[i]", true), ("s[1].a", false), ("s[i].a", true)]
    {
        let mut gl = context("core");
        let text = format!(
            "#version 430\nstruct S {{ sampler2D a, b; }}; uniform S s[2]; uniform sampler2D maps[2]; uniform samplerCube cube;
             uniform int i; out vec4 o; void main() {{ o = texture({sampler}, vec2(0)) + texture(cube, vec3(1)); }}"
        );
        let program = gl.create_shader_program(Stage::Fragment, text).unwrap();
        gl.use_program(program).unwrap();
        for name in ["maps[1]", "s[1].a"] {
            let location = gl.executable(program).unwrap().uniform_location(name);
            gl.set_uniform(program, location.map_or(-1, |it| it as i32), 1, &[1]).unwrap();
        }
        assert_eq!(gl.check_draw(Draw::Points).is_err(), conflicts, "{sampler}");
    }
}

#[test]
fn a_primitive_must_suit_the_stages() {
    let vertex = (Stage::Vertex, "void main() {}");
    let isolines = (Stage::TessEvaluation, "layout(isolines) in; void main() {}");
    let triangles = (Stage::TessEvaluation, "layout(triangles) in; void main() {}");
    let lines = (Stage::Geometry, "layout(lines) in; layout(points, max_vertices = 1) out; void main() {}");
    let compute = (Stage::Compute, "layout(local_size_x = 1) in; void main() {}");
    let draws = [Draw::Lines, Draw::Quads, Draw::Patches, Draw::Compute];
    let mut gl = context("compat");
    for (stages, allowed) in [
        (&[vertex, compute][..], [true, true, false, true]),
        (&[vertex, lines], [true, false, false, false]),
        (&[vertex, isolines, lines], [false, false, true, false]),
        (&[vertex, triangles, lines], [false; 4]),
    ] {
        bind_pipeline(&mut gl, "#version 430", stages);
        assert_eq!(draws.map(|draw| gl.check_draw(draw).is_ok()), allowed, "{stages:?}");
    }
}

#[test]
fn a_pipeline_keeps_to_each_combined_limit() {
    for (limit, declaration, value) in [
        (Limit::CombinedTextureImageUnits, "uniform sampler2D s;", "texture(s, vec2(0))"),
        (Limit::CombinedImageUniforms, "layout(r32f) uniform image2D i;", "imageLoad(i, ivec2(0))"),
        (Limit::CombinedUniformBlocks, "uniform B { vec4 v; };", "v"),
        (Limit::CombinedShaderStorageBlocks, "buffer B { vec4 v; };", "v"),
        (Limit::CombinedShaderOutputResources, "buffer B { vec4 v; };", "v"),
        (Limit::CombinedAtomicCounters, "layout(binding = 0) uniform atomic_uint n;", "vec4(atomicCounter(n))"),
        (Limit::CombinedAtomicCounterBuffers, "layout(binding = 0) uniform atomic_uint n;", "vec4(atomicCounter(n))"),
    ] {
        let mut gl = context("core");
        let text = format!("{declaration} out vec4 o; void main() {{ o = {value}; }}");
        bind_pipeline(&mut gl, "#version 430", &[(Stage::Vertex, &text), (Stage::Fragment, &text)]);
        let used = if limit == Limit::CombinedShaderOutputResources { 3 } else { 2 };
        gl.target_mut().set_limit(limit, used);
        assert_eq!(gl.check_draw(Draw::Points), Ok(()));
        gl.target_mut().set_limit(limit, used - 1);
        assert!(gl.check_draw(Draw::Points).unwrap_err().contains(limit.name()));
    }
}

#[test]
fn an_es_interface_matches_in_what_the_specification_lists() {
    const ES: &str = "#version 320 es\nprecision highp float;";
    let mut gl = context("es");
    for (output, input, matches) in [
        ("smooth out float v", "centroid in float v", true),
        ("flat out float v", "in float v", false),
        ("struct A { float x; }; out A v", "struct B { float x; }; in B v", true),
        ("struct A { float x; }; out A v", "struct A { mediump float x; }; in A v", false),
        ("struct A { float x, y; }; out A v", "struct A { float y, x; }; in A v", false),
        ("layout(location = 1) out float a", "layout(location = 1) in float b", true),
        (
            "struct A { float x; }; layout(location = 1) out A a",
            "struct A { float y; }; layout(location = 1) in A a",
            false,
        ),
        ("out B { float x; } a", "in B { float x; }", true),
        ("out B { float x; } a[2]", "in B { float x; } a[3]", false),
        ("out B { flat float x; }", "in B { float x; }", false),
        ("out B { float x, y; }", "in B { float y, x; }", false),
        ("out B { float x; }", "struct A { float x; }; in A B", false),
    ] {
        let [vertex, fragment] = [output, input].map(|it| format!("{it}; void main() {{}}"));
        bind_pipeline(&mut gl, ES, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)]);
        assert_eq!(gl.draw_fault().is_none(), matches, "{output} and {input}");
    }
    let vertex = (Stage::Vertex, "void main() {}");
    let control = (Stage::TessControl, "layout(vertices = 3) out; patch out float v; void main() {}");
    bind_pipeline(&mut gl, ES, &[vertex, control]);
    assert!(gl.draw_fault().unwrap().contains("one tessellation stage"));
    bind_pipeline(
        &mut gl,
        ES,
        &[vertex, control, (Stage::TessEvaluation, "layout(quads) in; in float v[]; void main() {}")],
    );
    assert!(gl.draw_fault().unwrap().contains("`v` does not match"));
}

#[test]
fn a_device_has_the_languages_of_its_version() {
    let newest = |api, major, minor| {
        let target = Target::device(api, major, minor)?;
        Some([false, true].map(|es| target.versions().filter(|it| it.es == es).last().map_or(0, |it| it.number)))
    };
    assert_eq!(newest(Api::Compatibility, 2, 0), Some([110, 0]));
    assert_eq!(newest(Api::Core, 3, 2), Some([150, 0]));
    assert_eq!(newest(Api::Core, 4, 4), Some([440, 300]));
    assert_eq!(newest(Api::Es, 3, 1), Some([0, 310]));
    assert_eq!([newest(Api::Core, 3, 0), newest(Api::Es, 2, 1)], [None; 2]);
}

#[test]
fn the_workaround_zeroes_each_kind_of_variable() {
    let mut gl = context("core");
    gl.target_mut().workarounds_mut().zero_variables = true;
    let main =
        "#version 330\nstruct S { mat2 m; float a[2]; }; S global; float set_elsewhere; out vec4 o; out float more;
        void add(out float x) { x += 4.0; }
        void main() {
            for (int i = 0; i < 3; i++) { float local; local += 1.0; o.x += local; }
            o.y = global.m[1].x + global.a[1] + 2.0;
            add(o.z);
            o.w = set_elsewhere;
            more += 6.0;
        }";
    let other = "#version 330\nfloat set_elsewhere = 5.0;";
    let program = attach(&mut gl, &[(Stage::Fragment, other), (Stage::Fragment, main)]);
    gl.link_program(program).unwrap();
    let options = glsl::Options::new("330".parse().unwrap());
    let translation = glsl::translate(gl.executable(program).unwrap().linked(), &st::Key::default(), &options).unwrap();
    let text = &translation.shaders[0].text;
    assert!(text.contains("o = vec4(3.0, 2.0, 4.0, 5.0);") && text.contains("more = 6.0;"), "{text}");
}

#[test]
fn samplers_are_found_beside_a_phi_of_derefs() {
    let mut gl = context("core");
    let fragment = "uniform Data { vec4 near[4]; vec4 far[4]; }; uniform int i, j;
        uniform sampler2D flat_map; uniform samplerCube cube_map; out vec4 color;
        void main() { color = (i < j ? near[i] : far[j]) * texture(flat_map, vec2(0)) * texture(cube_map, vec3(1)); }";
    bind_pipeline(&mut gl, "#version 410", &[(Stage::Fragment, fragment)]);
    assert!(gl.draw_fault().unwrap().ends_with("both use texture unit 0"));
}
