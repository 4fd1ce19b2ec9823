//! Completion and signature help in half-typed code.

use serde_json::Value;

use crate::editor::{Editor, each};

/// The answer at the `|` in a file's text.
fn ask(method: &str, name: &str, text: &str) -> Value {
    Editor::on(&[(name, &text.replace('|', ""))]).ask(method, name, text)
}

/// Which of some words are offered.
fn offered(name: &str, text: &str, words: &str) -> String {
    let all = each(&ask("completion", name, text), "label");
    words.split(' ').filter(|word| all.iter().any(|label| label == word)).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_what_the_stage_and_version_have_is_offered() {
    let words = "texture texture2D textureGather imageLoad dFdx gl_FragCoord gl_FragColor gl_Position gl_in discard varying uint dvec2";
    for (name, start, expected) in [
        ("a.frag", "100", "texture2D gl_FragCoord gl_FragColor discard varying"),
        (
            "a.frag",
            "100\n#extension GL_OES_standard_derivatives : enable",
            "texture2D dFdx gl_FragCoord gl_FragColor discard varying",
        ),
        ("a.frag", "300 es", "texture dFdx gl_FragCoord discard uint"),
        ("a.vert", "300 es", "texture gl_Position uint"),
        ("a.geom", "450", "texture textureGather imageLoad gl_Position gl_in uint dvec2"),
    ] {
        assert_eq!(
            offered(name, &format!("#version {start}\nvoid main() {{ x = t|"), words),
            expected,
            "{name} {start}"
        );
    }
}

#[test]
fn only_what_is_in_scope_is_offered() {
    let words = "ON OFF early member inner own f param outer i closed later late";
    let start = "#version 330\n#define ON\n#define OFF\n#undef OFF\nint early;\nuniform A { int member; };\nuniform B { int inner; } b;\n\
        void f(int own) {}\nvoid g(int param) {\nint outer;\n{ int closed; }\n";
    let visible = "ON early member f param outer";
    for (rest, expected) in [
        ("outer = 1 + (|\nint later; }\nint late;", visible.to_owned()),
        ("|\nint later; }\nint late;", visible.to_owned()),
        ("for (int i = 0; i < 2; i++) { if (| } }", format!("{visible} i")),
        ("for (int i = 0; i < 2; i++) { } | }", visible.to_owned()),
        ("outer = |", visible.to_owned()),
        ("}\nunif|\nint late;", "ON early member f".to_owned()),
        ("// ea|\n}", String::new()),
        ("/* ea| */ }", String::new()),
        ("outer = 1.| }", String::new()),
    ] {
        assert_eq!(offered("a.vert", &format!("{start}{rest}"), words), expected, "{rest}");
    }
}

#[test]
fn includes_preludes_and_defines_count_in_the_order_of_reading() {
    let mut editor = Editor::on(&[
        ("glslink.toml", "[source]\nprelude = ['p.glsl']\nepilogue = ['e.glsl']\ndefines = { ENGINE = 1 }"),
        ("p.glsl", "int first;"),
        ("e.glsl", "int last;"),
        ("h.glsl", "/* top */ int included; /* end */"),
        ("a.vert", "#version 330\nint before; /* here */\n#include \"h.glsl\"\n/* there */ int after;\nvoid main() {}"),
    ]);
    for (name, place, expected) in [
        ("a.vert", "|/* here", "before first ENGINE"),
        ("h.glsl", "top */|", "before first ENGINE"),
        ("h.glsl", "end */|", "included before first ENGINE"),
        ("a.vert", "there */|", "included before first ENGINE"),
    ] {
        let all = each(&editor.ask("completion", name, place), "label");
        assert_eq!(all.into_iter().take_while(|word| word != "void").collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn members_follow_a_dot() {
    let start = "#version 330\nstruct L { vec2 at; float w[2]; };\nuniform L ls[2];\nL get() { return ls[0]; }\n#define FIRST ls[0]\nvoid main() {\n";
    let swizzles = "x y xy r g rg s t st";
    for (rest, expected) in [
        ("ls[1].|", "at w"),
        ("float x = 2.0 * max(1.0, get().a|\n}", "at w"),
        ("FIRST.|\ngl_Position = vec4(0); }", "at w"),
        ("if (ls[0].at.| }", swizzles),
        ("(1.0 + ls[0].at).| }", swizzles),
        ("ls[0].w.| }", "length"),
        ("gl_DepthRange.| }", "near far diff"),
        ("unknown.| }", ""),
    ] {
        assert_eq!(
            each(&ask("completion", "a.vert", &format!("{start}{rest}")), "label").join(" "),
            expected,
            "{rest}"
        );
    }
}

#[test]
fn signatures_fit_the_arguments_so_far() {
    let start = "#version 330\nuniform samplerCube sky;\nstruct L { vec2 at; float w; };\n#define M(a, b) a\n\
        void f(int n) {}\nvoid f(vec2 v, out float r) {}\nvoid main() {\nvec3 v;\n";
    for (rest, label, argument) in [
        ("texture(sky, |", "vec4 texture(samplerCube, vec3)", 1),
        ("texture(sky, vec3(1, 2, |", "vec4 texture(samplerCube, vec3)", 1),
        ("texture(sky, v, |); }", "vec4 texture(samplerCube, vec3, float)", 2),
        ("v = mix(v, max(v, v), |\n}", "vec3 mix(vec3, vec3, vec3)", 2),
        ("v = mix(|v, v, 0.5); }", "vec3 mix(vec3, vec3, float)", 0),
        ("f(v.xy,|", "void f(vec2 v, out float r)", 1),
        ("L(|", "L L(vec2 at, float w)", 0),
        ("M(1, |); }", "M(a, b)", 1),
    ] {
        let help = ask("signatureHelp", "a.frag", &format!("{start}{rest}"));
        assert_eq!(
            (&help["signatures"][0]["label"], &help["activeParameter"]),
            (&label.into(), &argument.into()),
            "{rest}"
        );
    }
    assert_eq!(ask("signatureHelp", "a.frag", &format!("{start}f(1);| }}")), Value::Null);

    let all = |version| {
        each(
            &ask("signatureHelp", "a.vert", &format!("#version {version}\nvoid main() {{ abs(|"))["signatures"],
            "label",
        )
    };
    assert_eq!(all("100"), ["float abs(float)", "vec2 abs(vec2)", "vec3 abs(vec3)", "vec4 abs(vec4)"]);
    assert_eq!(all("400").len(), 12);
}
