//! The `iris` preset.

use pretty_assertions::assert_eq;

use crate::support::Folder;

const MAIN: &str = "void main() {}\n";
const VERTEX: &str = "void main() { gl_Position = ftransform(); }\n";

fn pack(properties: &str, files: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("shaders.properties", properties)], files].concat())
}

/// The places of the errors in a fragment shader, or `ok`.
fn verdict(shader: &str) -> String {
    pack("iris.features.optional = SSBO FADE_VARIABLE", &[("final.fsh", shader)]).verdicts(&[])[0]
        .replace("final.fsh:", "")
        .trim()
        .into()
}

#[test]
fn only_known_stems_with_a_fragment_shader_are_programs() {
    let compute = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}";
    let mut files = ["composite99.fsh", "composite100.fsh", "composite01.fsh", "dh_water.fsh", "shadow_solid.fsh"]
        .map(|it| (it, MAIN))
        .to_vec();
    files.extend([
        ("final.vsh", VERTEX),
        ("shadow_solid.vsh", VERTEX),
        ("setup1_b.csh", compute),
        ("gbuffers_hand.csh", compute),
    ]);
    assert_eq!(
        pack("", &files).verdicts(&[]),
        ["composite99.fsh: ok", "setup1_b.csh: ok", "shadow_solid.vsh shadow_solid.fsh: ok"]
    );
}

#[test]
fn the_root_is_used_only_if_no_folder_takes_every_dimension() {
    let folder = pack("", &[("final.fsh", MAIN), ("world0/final.fsh", MAIN), ("moon/final.fsh", MAIN)]);
    assert_eq!(folder.verdicts(&[]), ["world0/final.fsh: ok"]);
    folder.write("dimension.properties", "dimension.moon = space:moon");
    assert_eq!(folder.verdicts(&[]), ["final.fsh: ok", "moon/final.fsh: ok"]);
    folder.write("dimension.properties", "dimension.moon = space:moon \\\r\n *");
    assert_eq!(folder.verdicts(&[]), ["moon/final.fsh: ok"]);
}

#[test]
fn preprocessing_is_as_in_c() {
    for shader in [
        "#define N 1\n#define N 2\nfloat a[N - 1];",
        "#error only logged\n#endif",
        "#define GL_MINE\n#ifdef GL_MINE // note\n#else junk\n?\n#endif junk",
        "int early;\n#version 120\n#extension GL_ARB_texture_gather : enable\nuint u = 1u;",
        "#if MC_VERSION != 12101 || !defined IRIS_FEATURE_SSBO || defined IRIS_FEATURE_FADE_VARIABLE\n?\n#endif",
        "#if !defined MC_GL_ARB_texture_gather || defined GL_ARB_texture_gather || (1.5 > 1 ? 1 : 0)\n?\n#endif",
        "int stage = MC_RENDER_STAGE_SUN + DH_BLOCK_LAVA + __VERSION__;",
    ] {
        assert_eq!(verdict(&format!("{shader}\n{MAIN}")), "ok", "{shader}");
    }
}

#[test]
fn includes_are_pasted_before_conditions_are_read() {
    let folder = pack(
        "",
        &[("world0/final.fsh", "#include \"/lib/open.glsl\"\n?\n#endif\nvoid main() {}"), ("lib/open.glsl", "#if 0\n")],
    );
    assert_eq!(folder.verdicts(&[]), ["world0/final.fsh: ok"]);
    folder.write("lib/open.glsl", "#if 0\n#include \"lib/open.glsl\"\n");
    assert_eq!(folder.verdicts(&[]), ["world0/final.fsh: lib/open.glsl:2"]);
}

#[test]
fn old_names_stay() {
    let shader = "#version 460\nflat varying int id;\nuniform sampler2D texture;\nvoid main() {\n\
        vec4 sample = texture2D(texture, gl_TexCoord[0].xy) + texelFetch2D(texture, textureSize2D(texture, 0), id);\n\
        gl_FragColor = sample + texture2DGradARB(texture, sample.xy, sample.xy, sample.xy);\n}";
    assert_eq!(verdict(shader), "ok");
}

#[test]
fn the_loader_declares_some_names_in_some_programs() {
    let vertex = "void main() { gl_Position = projectionMatrix * vec4(vaPosition, 1.0); }";
    let entity = "void main() { gl_FragColor = vec4(entityId + currentRenderedItemId); }";
    let folder = pack(
        "",
        &[
            ("composite.vsh", vertex),
            ("composite.fsh", entity),
            ("gbuffers_entities.vsh", &format!("#version 330 core\nin vec3 vaPosition;\n{vertex}")),
            ("gbuffers_entities.fsh", entity),
            ("gbuffers_line.vsh", vertex),
            ("gbuffers_line.fsh", MAIN),
        ],
    );
    let errors = Vec::from_iter(folder.verdicts(&[]).iter().map(|line| line.matches(":1").count()));
    assert_eq!(errors, [4, 0, 0]);
}

#[test]
fn what_the_loader_mends_is_no_error() {
    assert_eq!(verdict("void unused() { oops; };;\nvoid main() {}"), "ok");
    assert_eq!(verdict("void unused() { 1 +; }\nvoid main() {}"), "1");
    assert_eq!(verdict("void inner() { oops; }\nvoid outer() { inner(); }\nvoid main() {}"), "1");
    assert_eq!(
        verdict("float f(const float x) { const float y = x; const float z = y; return z; }\nvoid main() { f(1.0); }"),
        "ok"
    );
    assert_eq!(verdict("float f(float x) { const float y = x; return y; }\nvoid main() { f(1.0); }"), "1");

    let vertex = "#version 430\nout vec2 a; out float b;\nvoid main() { a = vec2(0); b = 0.0; }";
    let linked = |inputs: &str| {
        let fragment = format!("#version 430\n{inputs}\nvoid main() {{ gl_FragColor = vec4(a.x + c + vec2(b).x); }}");
        pack("", &[("final.vsh", vertex), ("final.fsh", &fragment)]).verdicts(&[]).remove(0)
    };
    assert_eq!(linked("in vec3 a; flat in int b; in float c;"), "final.vsh final.fsh: ok");
    assert_eq!(linked("in vec2 a; in vec2 b; in float c;"), "final.vsh final.fsh: final.fsh:2");
}

#[test]
fn options_are_found_line_by_line_and_edit_their_own_lines() {
    let settings = "//#define OFF\n#define ON // note\n#define STEPS 2 // samples [1 2 4]\n#define UNDONE\n#undef UNDONE\n\
        const int shadowMapResolution = 512; // [256 512]\nconst int other = 1; // [0 1]\n\
        #if 0\n#define TWICE\n#endif\n//#define TWICE\n//#define UNTESTED\n";
    let shader = "#include \"settings.glsl\"\n#ifdef OFF\nint a = x;\n#endif\n#ifndef ON\nint b = y;\n#endif\n\
        float c[STEPS - 1];\nfloat d[shadowMapResolution - 256];\nfloat e[other];\n\
        #ifdef UNDONE\n?\n#endif\n#ifdef TWICE\n?\n#endif\n#if defined UNTESTED\n?\n#endif\nvoid main() {}";
    let folder = pack("", &[("final.fsh", shader), ("settings.glsl", &settings.replace('\n', "\r\n"))]);
    let swept = || {
        let mut lines = Vec::from_iter(folder.verdicts(&["--sweep"]).iter().map(|line| line.replace("final.fsh", "")));
        lines.sort();
        lines
    };
    assert_eq!(swept(), [" OFF=true: :3", " ON=false: :6", " STEPS=1: :8", " shadowMapResolution=256: :9", ": ok"]);
    folder.write("shaders.properties", "screen = [more] ON\nscreen.more = \\\n  STEPS\n# screen.old = OFF");
    assert_eq!(swept(), [" ON=false: :6", " STEPS=1: :8", ": ok"]);
    assert_eq!(folder.verdicts(&["--set", "OFF"]), ["final.fsh OFF=true: final.fsh:3"]);
}

#[test]
fn a_program_is_checked_only_where_it_is_on() {
    let options = "//#define A\n#define B\n#define Q 1 // [1 2]\n#ifdef A\n#endif\n#ifdef B\n#endif\n";
    let properties = "program.composite.enabled = A && !(B || false) && NO_SWITCH\n\
        # if this is a comment\n#if Q == 2\nprogram.final.enabled = false\n#endif\n\
        #if MC_VERSION > 10000\nprogram.deferred.enabled = false\n#endif";
    let folder = pack(
        properties,
        &[
            ("options", options),
            ("composite.fsh", "#include \"options\"\nvoid main() { oops; }"),
            ("deferred.fsh", "?"),
            ("final.fsh", "#include \"options\"\nfloat a[2 - Q];\nvoid main() {}"),
        ],
    );
    assert_eq!(folder.verdicts(&[]), ["final.fsh: ok"]);
    assert_eq!(folder.verdicts(&["--sweep"]), ["composite.fsh A=true B=false: composite.fsh:2", "final.fsh: ok"]);
}
