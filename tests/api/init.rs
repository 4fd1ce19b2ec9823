//! `glslink init` works a folder out.

use pretty_assertions::assert_eq;

use crate::support::Folder;

const VERTEX: &str = "#version 330\nvoid main() { gl_Position = vec4(0.0); }\n";
const FRAGMENT: &str = "#version 330\nvoid main() {}\n";

/// What `init` says, and what `check` then finds.
fn init(files: &[(&str, &str)]) -> (String, Vec<String>) {
    let folder = Folder::with(files);
    let run = folder.run(&["init"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(!folder.run(&["check"]).stdout.contains("no-effect"));
    (run.stdout, folder.verdicts(&[]))
}

#[test]
fn the_usual_names_of_stages_pair_up() {
    for (vertex, fragment) in [
        ("a/x_vert.glsl", "a/x_frag.glsl"),
        ("x.vertex.glsl", "x.fragment.glsl"),
        ("xVS.glsl", "xFS.glsl"),
        ("xVertexShader.GLSL", "xPixelShader.GLSL"),
        ("x/vertex.glsl", "x/fragment.glsl"),
        ("vertex.glsl", "fragment.glsl"),
        ("x/opengl_vertex.glsl", "x/opengl_fragment.glsl"),
        ("vs_x.glsl", "fs_x.glsl"),
        ("x-v.glsl", "x-f.glsl"),
        ("x.vp", "x.fp"),
    ] {
        assert_eq!(init(&[(vertex, VERTEX), (fragment, FRAGMENT)]).1, [format!("{vertex} {fragment}: ok")]);
    }
}

#[test]
fn one_file_may_hold_both_stages() {
    let by_macro =
        "#version 330\n#ifdef VERTEX_SHADER\nvoid main() { gl_Position = vec4(0); }\n#else\nvoid main() { a; }\n#endif";
    let by_section = format!("#type vertex\n{VERTEX}#type fragment\n#version 330\nvoid main() {{ b; }}");
    let (said, verdicts) = init(&[("a.glsl", by_macro), ("b.glsl", &by_section)]);
    assert_eq!(verdicts, ["a.glsl: a.glsl:5", "b.glsl: b.glsl:6"]);
    assert!(!said.contains("VERTEX_SHADER"), "{said}");
}

#[test]
fn contents_win_over_a_name_that_seems_to_tell_a_stage() {
    let both = format!("#version 330\n#ifdef VERTEX\n{0}\n#endif\n#ifdef FRAGMENT\n{0}\n#endif", "void main() {}");
    assert_eq!(init(&[("crt-geom.glsl", &both)]).1, ["crt-geom.glsl: ok"]);
}

#[test]
fn includes_give_directives_roots_and_aliases() {
    let shader = "#version 330\n#pragma include \"util/a.frag\"\n#import <game:b.glsl>\nvoid main() { a(); b(); }";
    let files = [("post/x.frag", shader), ("lib/util/a.frag", "void a() {}"), ("assets/b.glsl", "void b() {}")];
    assert_eq!(init(&files).1, ["post/x.frag: ok"]);
}

#[test]
fn the_version_that_fits_is_chosen() {
    let (said, verdicts) = init(&[("a.comp", "layout(local_size_x = 1) in;\nvoid main() {}")]);
    assert!(said.contains("Version 430 fits") && verdicts == ["a.comp: ok"], "{said}");
}

#[test]
fn what_is_left_to_the_author_is_said() {
    let shader = "#version 330\n#define OWN\n#if defined FOG && defined OWN || GL_ES\n#endif\nuniform vec4 lights[LIGHTS];\nfloat x = time;\nint y = @n;\nvoid main() {}";
    let (said, _) = init(&[("a.frag", shader), ("mystery.glsl", "void main() {}"), ("head.glsl", "")]);
    for words in [
        "defines]`: FOG, LIGHTS.",
        "in no program: mystery.glsl.",
        "as preludes: head.glsl.",
        "`prelude`: time.",
        "a.frag:7. `replace`",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
}

#[test]
fn libraries_toys_and_packs_are_recognised() {
    assert_eq!(init(&[("a.glsl", "float f();")]).1, ["a.glsl: ok"]);
    assert_eq!(init(&[("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = iMouse; }")]).1, ["a.glsl: ok"]);
    assert_eq!(
        init(&[("shaders.properties", ""), ("final.fsh", "int v = MC_VERSION; void main() {}")]).1,
        ["final.fsh: ok"]
    );
}
