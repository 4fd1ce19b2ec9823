//! Diagnostics as one types, their fixes, and the choice of what is in view.

use serde_json::json;

use crate::editor::Editor;
use crate::{FRAGMENT, VERTEX};

#[test]
fn an_unsaved_edit_breaks_the_link_and_shows_in_both_stages() {
    for (vertex, fragment) in [("a.vert", "a.frag"), ("a_vs.glsl", "a_fs.glsl"), ("A.VERT", "A.FRAG")] {
        let mut editor = Editor::on(&[(vertex, VERTEX), (fragment, FRAGMENT), ("other.frag", "wrong")]);
        editor.replace(vertex, "vec2 uv;\nvoid main() { uv = corner.xy", "vec3 uv;\nvoid main() { uv = corner.xyz");
        let here = editor.expect(vertex, &[("varying-type-mismatch", "uv")]);
        let there = editor.expect(fragment, &[("varying-type-mismatch", "uv")]);
        assert_eq!(editor.show(&here[0]["relatedInformation"][0]["location"]), format!("{fragment}:2 uv"));
        assert_eq!(editor.show(&there[0]["relatedInformation"][0]["location"]), format!("{vertex}:3 uv"));

        editor.close(vertex);
        editor.expect(fragment, &[]);
        editor.expect(vertex, &[]);
    }
}

#[test]
fn places_count_utf16_units_with_any_line_ends() {
    let text = FRAGMENT.replace('\n', "\r\n").replace("void main", "/* é 🌍 */\tvoid main");
    let mut editor = Editor::on(&[("a.vert", VERTEX), ("a.frag", &text)]);
    editor.replace("a.frag", "color = ", "colour = ");
    editor.expect("a.frag", &[("undeclared", "colour")]);
    editor.act("a.frag", "col|our", "Change to `color`");
    editor.expect("a.frag", &[]);
}

#[test]
fn a_new_file_is_checked_before_it_is_saved() {
    let mut editor = Editor::on(&[("a.vert", VERTEX)]);
    editor.open_with("a.frag", &FRAGMENT.replace("in vec2", "flat in ivec2"));
    editor.expect("a.frag", &[("varying-type-mismatch", "uv")]);
}

#[test]
fn a_header_is_checked_through_each_program_that_includes_it() {
    let shader = |ty| {
        format!(
            "#version 330\nconst {ty} level = {ty}(1);\n#include \"lib/tone.glsl\"\nout vec4 c;\nvoid main() {{ c = tone(); }}\n"
        )
    };
    let header = "vec4 tone() { return vec4(level); }\n";
    for description in ["glslink.toml", "nothing.txt"] {
        let files =
            [(description, ""), ("a.frag", &shader("vec4")), ("b.frag", &shader("float")), ("lib/tone.glsl", header)];
        let mut editor = Editor::on(&files);
        editor.replace("lib/tone.glsl", "vec4(level)", "level");
        editor.expect("lib/tone.glsl", &[("b.frag", "level")]);
        editor.open("b.frag");
        editor.expect("b.frag", &[("tone.glsl:1", "\"lib/tone.glsl\"")]);
        editor.replace("lib/tone.glsl", "level", "vec4(level)");
        editor.expect("b.frag", &[]);
        editor.expect("lib/tone.glsl", &[]);
    }
}

#[test]
fn a_header_that_nothing_reads_says_so_and_still_has_symbols() {
    let mut editor = Editor::on(&[("lone.glsl", "float half_of(float x) { return x * scale; }")]);
    editor.open("lone.glsl");
    editor.expect("lone.glsl", &[("no program reads it", "")]);
    assert_eq!(editor.ask("documentSymbol", "lone.glsl", "|")[0]["detail"], "float half_of(float x)");
}

#[test]
fn fixes_mend_what_they_are_offered_for() {
    let text =
        "#version 330\nuniform sampler2D s;\nout vec4 c;\nvoid main() {\n    c = textureGather(s, vec2(0));\n}\n";
    let mut editor = Editor::on(&[("a.frag", text)]);
    editor.act("a.frag", "|textureGather", "Add `#extension GL_ARB_gpu_shader5 : enable`");
    editor.expect("a.frag", &[]);

    editor.replace("a.frag", "textureGather", "texture2D");
    editor.expect("a.frag", &[("deprecated", "texture2D")]);
    editor.act("a.frag", "|texture2D", "Replace `texture2D` with `texture`");
    editor.expect("a.frag", &[]);

    editor.replace("a.frag", "texture(", "texture2D(");
    editor.act("a.frag", "|texture2D", "Allow `deprecated` here");
    editor.expect("a.frag", &[]);
    assert!(editor.text("a.frag").contains("{\n    // glslink: allow(deprecated)\n    c ="));
}

const BRANCHES: &str = "#version 330
out vec4 c;
void main() {
#if QUALITY == 2
    c = vec4(2);
#elif defined FAST // quickly
    c = fast;
#else
    c = vec4(0);
#endif
}
";

#[test]
fn the_variant_and_the_options_in_view_decide_what_is_dimmed() {
    let description = "[options]\nQUALITY = [1, 2]\n[variants.plain]\n[variants.fast.defines]\nFAST = true\n";
    let mut editor = Editor::on(&[("glslink.toml", description), ("a.frag", BRANCHES)]);
    let [two, fast, zero] = ["    c = vec4(2);", "    c = fast;", "    c = vec4(0);"].map(|line| ("skipped in", line));
    editor.configure(json!({ "variant": "plain" }));
    editor.open("a.frag");
    let found = editor.expect("a.frag", &[("a.frag [fast]", "fast"), two, fast]);
    assert_eq!(found[1]["tags"], json!([1]));

    editor.act("a.frag", "|out", "View the variant fast");
    editor.expect("a.frag", &[("undeclared", "fast"), two, zero]);
    editor.act("a.frag", "|#if", "View with QUALITY = 2");
    editor.expect("a.frag", &[fast, zero]);
    editor.act("a.frag", "|out", "View with the default options");
    editor.expect("a.frag", &[("undeclared", "fast"), two, zero]);
    editor.configure(json!({ "options": { "QUALITY": 2 }, "dimSkipped": false }));
    editor.expect("a.frag", &[]);
}

#[test]
fn only_what_every_stage_skips_is_dimmed() {
    let both = "#version 330\n#ifdef VS\nvoid main() {\n#if 0\nold();\n#endif\ngl_Position = vec4(0); }\n#else\nout vec4 c; void main() { c = vec4(1); }\n#endif\n";
    let description = "[[programs]]\nfiles = ['a.glsl']\nstage-macros = { vertex = 'VS', fragment = 'FS' }\n";
    let mut editor = Editor::on(&[("glslink.toml", description), ("a.glsl", both)]);
    editor.open("a.glsl");
    editor.expect("a.glsl", &[("skipped in", "old();")]);

    let offers =
        |editor: &mut Editor, place, name| editor.ask("completion", "a.glsl", place).to_string().contains(name);
    assert!(offers(&mut editor, "|gl_Position", "gl_VertexID"));
    assert!(!offers(&mut editor, "|c = ", "gl_VertexID"));
}

#[test]
fn a_header_can_be_viewed_through_another_program() {
    let shader = |ty| format!("#version 330\nconst {ty} level = {ty}(1);\n#include \"h.glsl\"\n");
    let header = "out vec4 c; void main() { c = vec4(level); }";
    let mut editor = Editor::on(&[("a.frag", &shader("float")), ("b.frag", &shader("int")), ("h.glsl", header)]);
    assert!(editor.ask("hover", "h.glsl", "|level").to_string().contains("const float level = 1.0"));
    editor.act("h.glsl", "|level", "View through my shädérs/b.frag");
    assert!(editor.ask("hover", "h.glsl", "|level").to_string().contains("const int level = 1"));
}

#[test]
fn settings_choose_targets_and_warnings() {
    let initialization = json!({ "capabilities": {}, "initializationOptions": { "targets": ["webgl2"] } });
    let mut editor = Editor::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT)], &[], initialization);
    editor.open("a.frag");
    editor.expect("a.frag", &[("webgl2", "330")]);
    editor.configure(json!({ "warn": ["no-such-code"] }));
    editor.configure(json!({ "warn": ["all"] }));
    editor.replace("a.frag", "color = vec4(uv, 0, 1);", "color = vec4(0); if (uv.x > 0.5) color.x = dFdx(uv.y);");
    editor.expect("a.frag", &[("divergent-derivative", "dFdx(uv.y)")]);
    assert!(matches!(&editor.shown[..], [only] if only.contains("there is no code `no-such-code`")));
}
