//! The keys of `glslink.toml` that describe how an engine pairs, wraps and rewrites its files.

use pretty_assertions::assert_eq;

use crate::support::{Folder, glslink};

const MAIN: &str = "void main() {}\n";
const VERTEX: &str = "void main() { gl_Position = vec4(0.0); }\n";

fn verdicts(config: &str, files: &[(&str, &str)]) -> Vec<String> {
    Folder::with(&[&[("glslink.toml", config)], files].concat()).verdicts(&[])
}

fn preprocessed(config: &str, files: &[(&str, &str)]) -> String {
    let run = glslink(&[&[("glslink.toml", config)], files].concat(), &["check", "-E"]);
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    let code = run.stdout.lines().filter(|line| !line.starts_with("//"));
    code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn layers_apply_in_order_and_a_variants_prelude_replaces_the_first() {
    let config = "
        [source]
        prelude = ['1']
        epilogue = ['7']
        version = '120'
        defines = { A = 1, B = 1, C = 1, D = 1 }
        fragment = { prelude = ['2'], defines = { A = 2, B = 2, C = 2 } }
        [[programs]]
        files = ['a.frag']
        source = { prelude = ['3'], version = '330', defines = { B = 3, C = 3 }, fragment.prelude = ['4'] }
        [variants.v]
        prelude = ['5']
        defines = { D = false }
        fragment = { prelude = ['6'], epilogue = ['8'], defines.C = 6 }";
    let mut files = ["1", "2", "3", "4", "5", "6", "7", "8"].map(|name| (name, name)).to_vec();
    files.push(("a.frag", "A B C D"));
    assert_eq!(preprocessed(config, &files), "#version 330 5 2 3 4 6 2 3 6 D 7 8");
}

#[test]
fn a_name_pairs_stages_and_a_missing_one_is_left_out() {
    let config =
        "[[programs]]\nvertex = '<name>_vert.glsl'\nfragment = '<name>_frag.glsl'\ndefault-vertex = 'quad_vert.glsl'";
    let files = [
        ("a_vert.glsl", VERTEX),
        ("a_frag.glsl", MAIN),
        ("b_frag.glsl", MAIN),
        ("c_vert.glsl", VERTEX),
        ("quad_vert.glsl", VERTEX),
    ];
    assert_eq!(
        verdicts(config, &files),
        ["a_vert.glsl a_frag.glsl: ok", "quad_vert.glsl b_frag.glsl: ok", "c_vert.glsl: ok"]
    );
}

#[test]
fn a_name_may_be_a_folder_and_pairs_only_within_one() {
    let files = [("x/a/a.v", VERTEX), ("x/a/a.f", MAIN), ("y/a/a.v", VERTEX), ("y/a/a.f", MAIN), ("y/a/b.f", MAIN)];
    let config = "[[programs]]\nvertex = '**/<name>/<name>.v'\nfragment = '**/<name>/<name>.{f,g}'";
    assert_eq!(verdicts(config, &files), ["x/a/a.v x/a/a.f: ok", "y/a/a.v y/a/a.f: ok"]);
}

#[test]
fn a_header_is_compiled_alone_and_may_be_empty() {
    let files = [
        ("empty.h", ""),
        ("good.h", "float f() { return gl_FragCoord.x; }"),
        ("needy.h", "\nfloat g() { return f(); }"),
    ];
    assert_eq!(
        verdicts("[[programs]]\nheaders = ['*.h']", &files),
        ["empty.h: ok", "good.h: ok", "needy.h: needy.h:2"]
    );
}

#[test]
fn targets_of_a_variant_win_over_a_tables_and_those_over_the_files() {
    let config =
        "targets = ['gl33']\n[[programs]]\nfiles = ['a.frag']\n[[programs]]\nfiles = ['b.frag']\ntargets = ['gl41']
        [variants.plain]\n[variants.recent]\ntargets = ['gl46']";
    let run = glslink(&[("glslink.toml", config), ("a.frag", MAIN), ("b.frag", MAIN)], &["check", "--format", "json"]);
    assert_eq!(Vec::from_iter(run.json().iter().map(|line| line["target"].clone())), ["gl33", "gl41", "gl46", "gl46"]);
}

#[test]
fn a_version_can_be_forced_or_come_from_a_prelude() {
    assert_eq!(
        preprocessed("source.force-version = '150'", &[("a.frag", "#version 9\n__VERSION__")]),
        "#version 150 150"
    );
    let files = [("head", "#version 300 es\n"), ("a.frag", "__VERSION__")];
    assert_eq!(preprocessed("source.prelude = ['head']", &files), "#version 300 es 300");
}

#[test]
fn an_extension_may_follow_a_prelude_only_if_the_engine_hoists_it() {
    let files =
        [("head", "float f;"), ("a.frag", "#version 330\n#extension GL_ARB_texture_gather : enable\nvoid main() {}")];
    assert_eq!(verdicts("source.prelude = ['head']", &files), ["a.frag: a.frag:2"]);
    assert_eq!(verdicts("source = { prelude = ['head'], hoist-extensions = true }", &files), ["a.frag: ok"]);
}

#[test]
fn replaced_text_stands_on_the_line_of_its_match() {
    let config = r#"source.replace = [{ pattern = 'BEGIN\n(\w+)\nEND', with = "float a;\n\n\n@${1}" }, { pattern = '@(\w+)', with = 'float b = ${1};' }]
        source.prelude = ['head']"#;
    let shader = "#include \"h\"\r\nBEGIN\r\nfirst\r\nEND\r\nfloat c = second;\r\nvoid main() {}";
    let files = [("a.frag", shader), ("h", "\nvoid f() { @third }"), ("head", "// @kept\n")];
    assert_eq!(verdicts(config, &files), ["a.frag: h:2 a.frag:2 a.frag:5"]);
}

#[test]
fn a_rule_may_write_an_include_and_may_not_grow_without_end() {
    let config = r#"source.replace = [{ pattern = 'use (\w+);', with = '#include "${1}.glsl"' }]"#;
    assert_eq!(verdicts(config, &[("a.frag", "use body;\n"), ("body.glsl", MAIN)]), ["a.frag: ok"]);

    let rule = format!("{{ pattern = '(?s)(.+)', with = '{}' }}", "${1}".repeat(1000));
    let config = format!("source.replace = [{rule}]");
    let run = glslink(&[("glslink.toml", &config), ("a.frag", &" ".repeat(70_000))], &["check"]);
    assert!(run.status == 2 && run.stderr.contains("longer than the limit"), "{}", run.stderr);
}

#[test]
fn aliases_and_pragmas_include_a_file_once() {
    let config =
        "[source]\ninclude-directives = ['include', 'pragma include']\ninclude-aliases = { 'game:' = 'assets' }";
    let shader = "#pragma include \"game:lib/a.h\"\n#include <game:/lib//a.h> // again\n#include <assets/lib/a.h>\nb";
    assert_eq!(preprocessed(config, &[("a.frag", shader), ("assets/lib/a.h", "#pragma once\na")]), "#version 110 a b");
}

#[test]
fn only_a_guard_around_the_whole_file_keeps_it_from_being_read_again() {
    let shader = "#include \"h\"\n#include \"h\"\n#undef G\n#include \"h\"\n";
    let read = |header| preprocessed("", &[("a.frag", shader), ("h", header)]).replace("#version 110 ", "");
    assert_eq!(read("#if !defined(G)\n#define G\na\n#endif // G"), "a a");
    assert_eq!(read("#ifndef G\n#define G\na\n#else\nb\n#endif"), "a b a");
    assert_eq!(read("#ifndef G\n#define G\na\n#endif\nc"), "a c c a c");
}

#[cfg(unix)]
#[test]
fn a_filter_runs_only_when_it_is_allowed() {
    let script = "sed \"s/BODY/void main() { ${GLSLINK_STAGE}; }/\" \"$1\" && touch ran";
    let folder = Folder::with(&[
        ("s/glslink.toml", "source.filter = ['sh', 'x.sh']"),
        ("s/x.sh", script),
        ("s/a.frag", "\nBODY"),
    ]);
    let refused = folder.run(&["check", "s"]);
    assert!(
        refused.status == 2 && refused.stderr.contains("--allow-filter") && !folder.0.path().join("s/ran").exists()
    );
    assert!(folder.run(&["check", "s", "--allow-filter"]).stdout.contains("no variable named `fragment`"));
    folder.write("s/x.sh", "echo broken >&2; exit 3");
    let failed = folder.run(&["check", "s", "--allow-filter"]);
    assert!(failed.status == 2 && failed.stderr.contains("broken"), "{}", failed.stderr);
}

#[test]
fn shadertoy_wraps_each_main_image() {
    let toy = "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, at / iResolution.xy) * iTime; }";
    let files = [("a.glsl", toy), ("b.frag", "\nvoid mainImage(out vec4 c, vec2 at) { c = vec4(1) * 2; }")];
    assert_eq!(verdicts("preset = 'shadertoy'", &files), ["a.glsl: ok", "b.frag: b.frag:2"]);
    assert_eq!(Folder::with(&files).verdicts(&["--preset", "shadertoy", "a.glsl"]), ["a.glsl: ok"]);
    for arguments in [&[][..], &["a.glsl"]] {
        assert_eq!(Folder::with(&files[..1]).verdicts(arguments), ["a.glsl: ok"]);
    }
}

#[test]
fn a_uniform_is_unused_only_if_no_variant_uses_it() {
    let shader = "uniform float a, b;\n#ifdef X\nuniform float c;\n#endif\nvoid main() {\n#ifdef X\ngl_FragDepth = b;\n#endif\n}";
    let config = "source.prelude = ['head']\n[variants.plain]\n[variants.x]\ndefines.X = 1";
    let folder = Folder::with(&[("glslink.toml", config), ("head", "uniform float time;"), ("a.frag", shader)]);
    let expected = "a.frag:1:15: warning[unused-uniform]: uniform `a` is never used\n\
                    a.frag:3:15: warning[unused-uniform]: uniform `c` is never used\n";
    assert_eq!(folder.run(&["check", "--format", "short"]).stdout, expected);
    assert_eq!(folder.run(&["check", "--format", "short", "--variant", "plain"]).stdout, "", "another may use them");
    assert!(folder.run(&["check", "--variant", "y"]).stderr.contains("the variants are plain, x"));
}

#[test]
fn keys_and_flags_without_effect_are_named() {
    for (config, words) in [
        ("allow = ['undeclared']", "it is always an error"),
        ("allow = ['float-suffix']\ndeny = ['float-suffix']", "it is denied too"),
        ("source.geometry.defines.A = 1", "has a geometry shader"),
        ("source = { version = '330', force-version = '150' }", "`force-version` wins"),
        ("source.version = '330'\nvariants.a.version = '150'", "every variant has its own"),
        ("source.replace = [{ pattern = 'absent', with = '' }]", "matches nothing"),
        ("options.QUALTY = [1, 2]", "no shader names `QUALTY`"),
        ("variants.a.override.QUALTY = 1", "no shader names `QUALTY`"),
        ("[[programs]]\nfiles = ['a.*']\ndefault-vertex = 'b.vert'\nexclude = ['b.vert']", "lacks a vertex shader"),
    ] {
        let files = [("glslink.toml", config), ("a.vert", VERTEX), ("b.vert", VERTEX), ("a.frag", MAIN)];
        let run = glslink(&files, &["check", "--format", "short"]);
        assert!(
            run.status == 0 && run.stdout.contains("warning[no-effect]") && run.stdout.contains(words),
            "{config}: {}",
            run.stdout
        );
        assert_eq!(glslink(&files, &["check", "--deny", "no-effect"]).status, 1);
    }
    assert!(glslink(&[("a.frag", MAIN)], &["check", "a.frag", "--allow", "syntax"]).stdout.contains("[no-effect]"));
}

#[test]
fn faults_in_the_new_keys_are_located() {
    for (config, message) in [
        ("source.replace = [{ pattern = '(', with = '' }]", "glslink.toml:1:31"),
        ("source.targets = ['core']", "belong directly in"),
        ("preset = 'optifine'", "expected `iris` or `shadertoy`"),
        ("options.A = []", "at least one value"),
        ("options.FOG = [true]\nimpossible = [{ FGO = true }]", "did you mean `FOG`?"),
        ("options.A = [1, 2]\nimpossible = [{ A = 1 }]", "makes the default setting impossible"),
        ("[[programs]]\nfragment = '<name>.fs'", "no file matches `<name>.fs`"),
        ("a\0=\0b\0", "UTF-16"),
    ] {
        let run = glslink(&[("glslink.toml", config), ("a.frag", MAIN)], &["check"]);
        assert!(
            run.status == 2 && run.stderr.contains("[configuration]") && run.stderr.contains(message),
            "{}",
            run.stderr
        );
    }
}
