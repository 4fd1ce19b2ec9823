//! Definitions, references, renaming, hovers and symbols.

use serde_json::{Value, json};

use crate::editor::{Editor, each};
use crate::{FRAGMENT, VERTEX};

fn places(editor: &mut Editor, method: &str, name: &str, place: &str) -> Vec<String> {
    let found = editor.ask(method, name, place);
    found.as_array().unwrap().iter().map(|place| editor.show(place)).collect()
}

fn try_rename(editor: &mut Editor, name: &str, place: &str, new: &str) -> Result<Value, String> {
    let mut parameters = editor.at(name, place);
    parameters["newName"] = new.into();
    editor.request("textDocument/rename", parameters).map_err(|error| error.message)
}

fn rename(editor: &mut Editor, name: &str, place: &str, new: &str) {
    let edit = try_rename(editor, name, place, new).unwrap();
    editor.apply(&edit);
}

fn hover(editor: &mut Editor, name: &str, place: &str) -> String {
    let found = editor.ask("hover", name, place);
    let lines = found["contents"]["value"].as_str().unwrap().lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with("```")).collect::<Vec<_>>().join(" / ")
}

#[test]
fn definitions_lead_through_includes_macros_and_stages() {
    let fragment = "#version 330\nin vec2 uv;\n#include \"h.glsl\"\nout vec4 c;\nvoid main() { c = shade(U); }\n";
    let header = "#define U uv.x\nvec4 shade(int x) { return vec4(x); }\nvec4 shade(float x) { return vec4(x); }\n";
    let mut editor = Editor::on(&[("a.vert", VERTEX), ("a.frag", fragment), ("h.glsl", header)]);
    for (name, place, expected) in [
        ("a.frag", "sha|de", "h.glsl:3 shade"),
        ("a.frag", "(U|)", "h.glsl:1 U"),
        ("a.frag", "h.g|lsl", "h.glsl:1"),
        ("h.glsl", "|uv", "a.frag:2 uv"),
        ("a.frag", "|uv", "a.vert:3 uv"),
        ("a.vert", "|uv", "a.frag:2 uv"),
    ] {
        assert_eq!(places(&mut editor, "definition", name, place), [expected]);
    }
    assert_eq!(
        places(&mut editor, "references", "a.vert", "|uv"),
        ["a.frag:2 uv", "a.vert:3 uv", "a.vert:4 uv", "h.glsl:1 uv"]
    );
    assert_eq!(editor.ask("documentHighlight", "a.vert", "|corner").as_array().unwrap().len(), 3);
}

#[test]
fn renaming_a_varying_reaches_every_program_that_shares_a_stage() {
    let description = "[[programs]]\nfiles = ['*.frag', 'own.vert']\ndefault-vertex = 'quad.vert'\n";
    let hiding = FRAGMENT.replace("void main", "float f(float uv) { return uv; }\nvoid main");
    let files = [
        ("quad.vert", VERTEX),
        ("a.frag", FRAGMENT),
        ("b.frag", &hiding),
        ("own.vert", VERTEX),
        ("own.frag", FRAGMENT),
    ];
    let mut editor = Editor::on(&[&files[..], &[("glslink.toml", description)]].concat());
    rename(&mut editor, "a.frag", "(|uv", "st");
    assert_eq!(editor.text("quad.vert"), VERTEX.replace("uv", "st"));
    assert_eq!(editor.text("a.frag"), FRAGMENT.replace("uv", "st"));
    assert_eq!(editor.text("b.frag"), hiding.replace("vec2 uv", "vec2 st").replace("(uv,", "(st,"));
    assert_eq!([editor.text("own.vert"), editor.text("own.frag")], [VERTEX, FRAGMENT]);
}

#[test]
fn blocks_uniforms_and_structures_are_renamed_on_both_sides_but_instances_are_not() {
    let shared = "#version 330\nstruct Light { vec4 tint; };\nuniform Light sun;\n";
    let vertex =
        format!("{shared}out Data {{ vec4 tint; }} io;\nvoid main() {{ io.tint = gl_Position = sun.tint; }}\n");
    let fragment =
        format!("{shared}in Data {{ vec4 tint; }} io;\nout vec4 c;\nvoid main() {{ c = io.tint + sun.tint; }}\n");
    let mut editor = Editor::on(&[("a.vert", &vertex), ("a.frag", &fragment)]);
    for (place, new) in [
        ("io.|tint", "lit"),
        ("sun.|tint", "hue"),
        ("|Data", "Link"),
        ("|sun", "star"),
        ("|Light", "Lamp"),
        ("|io;", "from"),
    ] {
        rename(&mut editor, "a.frag", place, new);
    }
    let expected = "#version 330\nstruct Lamp { vec4 hue; };\nuniform Lamp star;\nout Link { vec4 lit; } io;\nvoid main() { io.lit = gl_Position = star.hue; }\n";
    assert_eq!(editor.text("a.vert"), expected);
    editor.expect("a.frag", &[]);
}

const UNCHECKED: &str = "#version 330
uniform float index;
#define UNUSED (index + 1.0)
#define OWN(index) index
#if 0
#include \"index.glsl\"
layout(location = 0, index = 1) out vec4 second;
#endif
out vec4 c;
float f(float index) {
#if 0
    index += 1.0;
#endif
    return index;
}
void main() {
#if 0
    c.x = index + other.index; // index
#endif
    c = vec4(index);
}
";

#[test]
fn a_rename_also_offers_what_no_setting_in_view_compiles() {
    let mut editor = Editor::on(&[("a.frag", UNCHECKED)]);
    rename(&mut editor, "a.frag", "|index;", "n");
    let expected = UNCHECKED.replace("float index;", "float n;").replace("(index + 1", "(n + 1");
    assert_eq!(editor.text("a.frag"), expected.replace("= index +", "= n +").replace("vec4(index)", "vec4(n)"));
    assert!(editor.shown[0].contains("also renamed 2"));

    let edits = json!({ "documentChanges": true, "changeAnnotationSupport": {} });
    let asking = json!({ "capabilities": { "workspace": { "workspaceEdit": edits } } });
    let mut editor = Editor::with(&[("a.frag", UNCHECKED)], &[], asking);
    let edit = try_rename(&mut editor, "a.frag", "return |index", "n").unwrap();
    let edits = edit["documentChanges"][0]["edits"].as_array().unwrap();
    let lines: Vec<_> = edits
        .iter()
        .map(|it| (it["range"]["start"]["line"].as_u64().unwrap(), it["annotationId"].is_string()))
        .collect();
    assert_eq!(lines, [(9, false), (13, false), (11, true)]);
}

#[test]
fn a_rename_takes_every_overload_and_the_headers_of_other_settings() {
    let fragment = "#version 330\nfloat pack(vec2 v) { return v.x; }\nfloat pack(float x) { return x; }\n\
        #if FANCY\n#include \"fancy.glsl\"\nfloat a = pack(vec2(1));\n#endif\nvoid main() {}\n";
    let header = "float fancy() { return pack(1.0); }\n";
    let description = "[options]\nFANCY = [0, 1]\n";
    let mut editor = Editor::on(&[("glslink.toml", description), ("a.frag", fragment), ("fancy.glsl", header)]);
    rename(&mut editor, "a.frag", "|pack", "fold");
    assert_eq!(editor.text("a.frag"), fragment.replace("pack", "fold"));
    assert_eq!(editor.text("fancy.glsl"), header.replace("pack", "fold"));
}

#[test]
fn a_rename_that_would_break_the_program_is_refused() {
    let fragment = "#version 330\n#define JOIN(a, b) a##b\nin vec2 uv;\nuniform float ab;\nout vec4 c;\n\
        float f() { float far = 1.0; return far; }\nvoid main() { float near = LEVEL; c = vec4(uv, abs(near), JOIN(a, b)); }\n";
    let mut editor =
        Editor::on(&[("glslink.toml", "[source.defines]\nLEVEL = 1.0"), ("a.vert", VERTEX), ("a.frag", fragment)]);
    for (place, new, reason) in [
        ("|uv", "corner", "a.vert:2"),
        ("|uv", "near", "a.frag:7"),
        ("|near", "c", "a.frag:5"),
        ("|uv", "vec2", "already has a meaning"),
        ("|uv", "LEVEL", "already has a meaning"),
        ("|uv", "2d", "only letters"),
        ("|abs", "other", "built in"),
        ("|LEVEL", "other", "the engine"),
        ("|main", "other", "GLSL fixes"),
        ("|ab;", "other", "puts `ab` together"),
    ] {
        let refusal = try_rename(&mut editor, "a.frag", place, new).unwrap_err();
        assert!(refusal.contains(reason), "{place} to {new}: {refusal}");
    }
    rename(&mut editor, "a.frag", "|near", "far");
    rename(&mut editor, "a.frag", "|uv", "st");
}

#[test]
fn hovers_give_types_values_offsets_and_fates() {
    let vertex =
        "#version 300 es\nin vec4 p;\nout vec3 lit;\nvoid main() { lit = vec3(p.x, 0.25, p.y); gl_Position = p; }\n";
    let fragment = "#version 300 es\nprecision mediump float;\n#define TWICE(x) (2.0 * x)\nin vec3 lit;\nout vec4 c;\n\
        const vec2 K[2] = vec2[](vec2(TWICE(1.5)), vec2(1, -2));\n\
        layout(std140) uniform Sun { float power; highp vec3 toward; float size; };\n\
        void main() { c = vec4(lit.xy * K[1], max(toward.xy, size)) * float(gl_MaxDrawBuffers); }\n";
    let mut editor = Editor::on(&[("a.vert", vertex), ("a.frag", fragment)]);
    for (place, expected) in [
        ("|K[1]", "const mediump vec2[2] K = vec2[2](vec2(3.0, 3.0), vec2(1.0, -2.0))"),
        ("|TWICE(1", "#define TWICE(x) (2.0 * x)"),
        ("|toward.xy", "uniform highp vec3 toward / In `Sun`, at offset 16."),
        ("|size)", "uniform mediump float size / In `Sun`, at offset 28."),
        ("toward.x|y", "highp vec2"),
        ("m|ax(", "vec2 max(vec2, float)"),
        ("|gl_MaxDraw", "const mediump int gl_MaxDrawBuffers = 8"),
    ] {
        assert_eq!(hover(&mut editor, "a.frag", place), expected);
    }
    let fates = "From the vertex shader to the fragment shader: / lit.x  kept: slot 0 / lit.y  constant: 0.25 / lit.z  removed: never read";
    assert_eq!(hover(&mut editor, "a.frag", "|lit"), format!("in mediump vec3 lit / {fates}"));
    assert_eq!(hover(&mut editor, "a.vert", "|lit"), format!("out highp vec3 lit / {fates}"));
}

#[test]
fn symbols_nest_and_can_be_searched_for() {
    let fragment = "#version 330\n#define N 2\nstruct Light { vec3 at; float power; };\nuniform Light lights[N];\nvoid main() {\n  int local;\n}\n";
    let mut editor = Editor::on(&[("a.vert", VERTEX), ("a.frag", fragment)]);
    let symbols = editor.ask("documentSymbol", "a.frag", "|");
    assert_eq!(each(&symbols, "name"), ["N", "Light", "lights", "main"]);
    assert_eq!(each(&symbols[1]["children"], "detail"), ["vec3 at", "float power"]);
    assert_eq!(symbols[3]["range"]["end"]["line"], 6);
    let found = editor.request("workspace/symbol", json!({ "query": "oER" })).unwrap();
    assert_eq!(each(&found, "name"), ["power", "corner"]);
}
