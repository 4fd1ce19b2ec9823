//! Turning warnings on, silencing them, baselines and fixes.

use glslink::linker::LinkOptions;
use glslink::{Linting, Preamble, Source, Stage, Target};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Folder, glslink};

/// A fragment shader with these lines in `main`.
fn shader(lines: &str) -> String {
    format!("#version 330\nuniform float a;\nout float result;\nvoid main() {{\n{lines}\n}}\n")
}

const REVERSED: &str = "result = smoothstep(1.0, 0.0, a);";
const ON_ONE_PATH: &str = "if (a > 0.0) result = a;";

/// Each diagnostic's line and code.
fn codes(folder: &Folder, below: &str, arguments: &[&str]) -> Vec<String> {
    let run = folder.run_in(below, &[&["check", "--format", "json"], arguments].concat());
    let lines = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let found = lines.flat_map(|line| line["diagnostics"].as_array().unwrap().clone());
    found.map(|it| format!("{} {}", it["line"], it["code"].as_str().unwrap())).collect()
}

#[test]
fn the_library_looks_only_when_it_is_asked() {
    let target = Target::named("core").unwrap();
    let count = |lints| {
        let mut preamble = Preamble::default();
        preamble.lints = lints;
        let shader = glslink::compile(Stage::Fragment, &Source::new("a", shader(REVERSED)), &target, &preamble);
        glslink::check(&[&shader], &target, &LinkOptions::default()).diagnostics.len()
    };
    assert_eq!([count(Linting::Off), count(Linting::Quick)], [0, 1]);
}

#[test]
fn a_warning_that_is_off_needs_a_flag_or_a_key() {
    let folder = Folder::with(&[("a.frag", &shader(ON_ONE_PATH))]);
    let shown = ["3 maybe-undefined-value"];
    assert_eq!(codes(&folder, "", &[]), [""; 0]);
    assert_eq!(codes(&folder, "", &["--warn", "all"]), shown);
    assert_eq!(codes(&folder, "", &["--warn", "all", "--allow", "maybe-undefined-value"]), [""; 0]);
    assert_eq!(folder.run(&["check", "--deny", "maybe-undefined-value"]).status, 1);
    folder.write("glslink.toml", "warn = ['maybe-undefined-value']");
    assert_eq!(codes(&folder, "", &[]), shown);
}

#[test]
fn a_sweep_finds_a_denied_warning_behind_an_option() {
    let text = shader(&format!("result = a;\n#ifdef FADE\n{REVERSED}\n#endif"));
    let folder = Folder::with(&[("a.frag", &text), ("glslink.toml", "options.FADE = [false, true]")]);
    assert_eq!(folder.verdicts(&["--sweep"]), ["a.frag: ok"]);
    assert_eq!(
        folder.verdicts(&["--sweep", "--deny", "undefined-operation"]),
        ["a.frag: ok", "a.frag FADE=true: a.frag:7"]
    );
}

#[test]
fn a_comment_allows_one_line() {
    let allow = "glslink: allow(deprecated, undefined-operation)";
    let lines =
        format!("{REVERSED} // {allow}\n{REVERSED}\n\t/* {allow} */\n{REVERSED}\n{REVERSED} // glslink: allow(other)");
    for line_end in ["\n", "\r\n"] {
        let folder = Folder::with(&[("a.frag", &shader(&lines).replace('\n', line_end))]);
        assert_eq!(codes(&folder, "", &[]), ["6 undefined-operation", "9 undefined-operation"]);
    }
}

#[test]
fn a_baseline_passes_over_old_warnings_wherever_their_lines_move() {
    let folder = Folder::with(&[("shaders/a.frag", &shader(REVERSED)), ("ci/keep", "")]);
    let run = folder.run(&["check", "shaders", "--deny", "undefined-operation", "--write-baseline", "ci/known.json"]);
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    let stored: Value = serde_json::from_slice(&std::fs::read(folder.0.path().join("ci/known.json")).unwrap()).unwrap();
    let entry = json!({ "file": "../shaders/a.frag", "code": "undefined-operation", "line": REVERSED });
    assert_eq!(stored, json!({ "version": 1, "warnings": [entry] }));

    folder.write("shaders/a.frag", shader(&format!("result = sqrt(-1.0);\n\t{REVERSED}")).replace('\n', "\r\n"));
    assert_eq!(codes(&folder, "shaders", &["--baseline", "../ci/known.json"]), ["5 undefined-operation"]);
    assert_eq!(folder.run(&["check", "shaders", "--baseline", "ci/keep"]).status, 2);
}

const OLD: &str = "#version 330\nuniform sampler2D image;\nvarying vec2 uv;\nout vec4 result;\n\
                   void main() { /* ~ */ result = texture2D(image, uv) * texture2DLod(image, uv, 1.0); }\n";

fn after_fixing(files: &[(&str, &[u8])]) -> Vec<u8> {
    let folder = Folder::with(&[]);
    files.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    assert_ne!(folder.run(&["check", "--fix"]).status, 2);
    std::fs::read(folder.0.path().join(files[0].0)).unwrap()
}

#[test]
fn a_fix_leaves_all_other_bytes_alone() {
    let new = OLD.replace("varying", "in").replace("texture2D", "texture");
    for accent in ["é".as_bytes(), b"\xe9"] {
        let saved = |text: &str| Vec::from_iter(text.replace('\n', "\r\n").split('~').map(Vec::from)).join(accent);
        let [old, new] = [OLD, &new].map(saved);
        assert_eq!(after_fixing(&[("a.frag", &old)]), new);
    }
}

#[test]
fn no_fix_is_made_that_could_break_a_shader() {
    let unchanged = |name: &str, text: &str, config: &str| {
        let fixed = after_fixing(&[(name, text.as_bytes()), ("glslink.toml", config.as_bytes())]);
        assert_eq!(String::from_utf8(fixed).unwrap(), text);
    };
    let sampling = OLD.replace("varying", "in").replace("texture2DLod", "textureLod");
    unchanged("a.frag", &sampling.replace("image", "texture"), "");
    unchanged("a.frag", &sampling.replace("#version 330", ""), "source.version = '330'");
    let both = "#version 330\nvarying vec2 uv;\nvoid main() {}\n";
    unchanged("a.glsl", both, "[[programs]]\nfiles = ['a.glsl']\nstage-macros = { vertex = 'V', fragment = 'F' }");
}

#[test]
fn json_and_sarif_carry_the_fix() {
    let printed = |format| {
        let run = glslink(&[("a.frag", OLD)], &["check", "--format", format]);
        serde_json::from_str::<Value>(&run.stdout).unwrap()
    };
    let edit = json!({ "old": "varying", "new": "in", "file": "a.frag", "line": 3, "column": 1 });
    assert_eq!(printed("json")["diagnostics"][0]["fix"], json!([edit]));
    let region = json!({ "startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 8 });
    let changes = &printed("sarif")["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(changes["replacements"], json!([{ "deletedRegion": region, "insertedContent": { "text": "in" } }]));
}

#[test]
fn a_long_chain_of_returns_is_searched_to_its_end() {
    let returns: String = (0..1000).map(|n| format!("if (sin(u + {n}.0) > 0.5) return; ")).collect();
    let text = format!(
        "#version 330\nuniform float u;\nout float result;\nvoid main() {{ result = u; {returns}\nfloat x; result = x; }}"
    );
    assert_eq!(codes(&Folder::with(&[("a.frag", &text)]), "", &["--warn", "all"]), ["5 uninitialized"]);
}

#[test]
fn calls_that_multiply_end_the_search_and_not_the_check() {
    let functions: String =
        (1..15).map(|n| format!("float f{n}(float x) {{ return f{0}(x) + f{0}(-x); }}\n", n - 1)).collect();
    let text = format!(
        "#version 330\nout float result;\nfloat f0(float x) {{ return x; }}\n{functions}void main() {{ result = f14(1.0); }}"
    );
    assert_eq!(codes(&Folder::with(&[("a.frag", &text)]), "", &["--warn", "all"]), ["18 lint-incomplete"]);
}

#[test]
fn the_quick_search_sums_up_a_large_function_after_its_first_call() {
    let padding = "x += sin(x * a);".repeat(20);
    let text = format!(
        "#version 330\nuniform float a, v[4];\nout float result;\nfloat phase;\n\
         void fade(float to, out float x) {{ x = smoothstep(1.0, to, a); {padding} if (to < 1.0) phase = x; }}\n\
         void main() {{ float x; fade(2.0, x); fade(0.0, result); result += phase;\n\
         for (int i = 0; i < 4; i++) result += v[i + 1]; }}"
    );
    let folder = Folder::with(&[("a.frag", &text)]);
    assert_eq!(codes(&folder, "", &[]), ["7 undefined-operation"]);
    assert_eq!(codes(&folder, "", &["--warn", "all"]), ["5 undefined-operation", "7 undefined-operation"]);
}
