//! Macros, targets, warnings and the formats for CI.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use pretty_assertions::assert_eq;

use crate::support::glslink;

fn spawn(arguments: &[&str]) -> std::process::Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_glslink"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn preprocessing_honours_defines_and_includes() {
    let files = [
        ("a.frag", "#version 330\n#include <b.glsl>\nfloat x = N+M- -K;\n"),
        ("lib/b.glsl", "#define K -1 // one\nint y;"),
    ];
    let run = glslink(&files, &["check", "-E", "-DN=2.0", "-DM", "-UM", "-Ilib", "a.frag"]);
    assert_eq!(run.stdout, "#version 330\n// lib/b.glsl:2\nint y;\n// a.frag:3\nfloat x = 2.0 +M- - -1 ;\n");
}

#[test]
fn standard_input_takes_a_stage() {
    let mut child = spawn(&["check", "--format", "short", "--stage", "frag", "-"]);
    child.stdin.take().unwrap().write_all(b"// caf\xe9\rvoid main() { x; }").unwrap();
    let stdout = child.wait_with_output().unwrap().stdout;
    assert_eq!(String::from_utf8_lossy(&stdout), "<stdin>:2:15: error[undeclared]: there is no variable named `x`\n");
    assert_eq!(glslink(&[], &["check", "-"]).stderr, "error: standard input needs --stage\n");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_without_success() {
    let mut child = spawn(&["check", "--stage", "frag", "-"]);
    drop(child.stdout.take());
    drop(child.stdin.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(2), Vec::new()));
}

#[test]
fn watching_checks_again_after_a_change() {
    let folder = tempfile::tempdir().unwrap();
    let shader = folder.path().join("a.frag");
    std::fs::write(&shader, "void main() {}").unwrap();
    let mut child = spawn(&["check", "--watch", folder.path().to_str().unwrap()]);
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut summaries = lines.filter(|line| line.starts_with("1 program"));
    let first = summaries.next();
    std::fs::write(&shader, "void main() { broken }").unwrap();
    let second = summaries.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        [first.unwrap(), second.unwrap()],
        ["1 program: 1 ok, 0 failed, 0 warnings", "1 program: 0 ok, 1 failed, 0 warnings"]
    );
}

#[test]
fn warnings_can_be_denied_and_allowed() {
    let files = [("a.frag", "void main() { gl_FragColor = vec4(1.0f); }")];
    let status = |flags: &[&str]| {
        let line = glslink(&files, &[&["check", "--format", "json", "a.frag"], flags].concat()).json().remove(0);
        format!("{} {}", line["status"], line["diagnostics"][0]["severity"])
    };
    assert_eq!(status(&[]), r#""ok" "warning""#);
    assert_eq!(status(&["--deny", "float-suffix"]), r#""compile-error" "error""#);
    assert_eq!(status(&["--allow", "float-suffix"]), r#""ok" null"#);
}

#[test]
fn each_target_gets_its_own_verdict() {
    let device = "base = 'es20'\nextensions = ['GL_OES_standard_derivatives', 'GL_OES_mapbuffer']\n[limits]\nGL_MAX_DRAW_BUFFERS = 2\n";
    let fragment = "#version 100\n#extension GL_OES_standard_derivatives : require\nlowp float a[gl_MaxDrawBuffers - 1];\nvoid main() {}";
    let files = [("a.vert", "#version 100\nvoid main() {}"), ("a.frag", fragment), ("pi.toml", device)];
    let lines =
        glslink(&files, &["check", "--format", "json", "--target", "es20", "--target", "pi.toml", "a.vert", "a.frag"])
            .json();
    let verdicts: Vec<_> = lines.iter().map(|line| format!("{} {}", line["target"], line["status"])).collect();
    assert_eq!(verdicts, [r#""es20" "compile-error""#, r#""pi" "ok""#]);
}

#[test]
fn a_printed_target_is_a_target_file_that_links_the_example() {
    let printed = glslink(&[], &["targets", "gl33"]).stdout;
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shaders");
    let run = glslink(
        &[("copy.toml", &printed)],
        &["check", "--target", "copy.toml", "--target", "gl41", "--target", "gl46", example],
    );
    assert_eq!(run.stdout, "3 programs: 3 ok, 0 failed, 0 warnings\n");
}

#[test]
fn one_command_links_reflects_and_finalizes_the_example() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shaders");
    let line = glslink(&[], &["link", "--resources", "--format", "json", example]).json().remove(0);
    assert_eq!(line["resources"]["uniform_block"][0]["name"], "Camera");
    assert_eq!(line["stages"][1]["inputs"]["slots"], 2);
}

#[test]
fn each_format_escapes_by_its_own_rules() {
    let files = [("a,b %.frag", "#error 100% {x} [y]\u{1b}[2J\n")];
    let print = |format| glslink(&files, &["check", "--format", format, "a,b %.frag"]).stdout;
    assert_eq!(print("short"), "a,b %.frag:1:2: error[error-directive]: #error 100% {x} [y]\\u{1b}[2J\n");
    assert_eq!(
        print("github"),
        "::error file=a%2Cb %25.frag,line=1,col=2,endLine=1,endColumn=6,title=error-directive::#error 100%25 {x} [y]\\u{1b}[2J\n"
    );
    assert!(!print("text").contains('\u{1b}'));
    let log: serde_json::Value = serde_json::from_str(&print("sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["message"]["text"], "#error 100% {{x}} \\[y\\]\u{1b}\\[2J");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%20%25.frag");
}

#[test]
fn colour_can_be_forced_and_completions_name_the_options() {
    assert!(glslink(&[("a.frag", "x")], &["check", "--color", "always", "a.frag"]).stdout.contains("\u{1b}["));
    assert!(glslink(&[], &["completions", "bash"]).stdout.contains("--watch"));
}
