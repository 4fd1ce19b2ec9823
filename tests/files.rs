//! Runs the file tests: each `tests/glsl/**/*.test` holds small programs, and what glslink must say of each.
//! `BLESS=1 cargo test --test files` writes what it does say into the files.
//!
//! ```text
//! #! compile frag               words for every case of the file that has none of its own
//! Anything before the first case is a comment.
//!
//! === the name of a case        a case; `=== name | words` has words of its own
//! void main() { x = 1; }        a .shader_test, in which `[vert]` is short for `[vertex shader]`
//! ---
//! 1:15: error[undeclared]: ...  the diagnostics, or `ok`; then the resources or the IR
//! ```
//!
//! The first word is the command. `compile` is `check` without what the linker says. `ir` is `link --emit ir`. A stage's
//! extension makes text without a section a shader of that stage. Any other word is passed on to glslink.
//! With `opt`, the text is IR. `glsl 300 es` gives each stage in that version, and the map's entries.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use glslink::diagnostics::Code;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

const SECTIONS: [(&str, &str); 6] = [
    ("vert", "vertex"),
    ("tesc", "tessellation control"),
    ("tese", "tessellation evaluation"),
    ("geom", "geometry"),
    ("frag", "fragment"),
    ("comp", "compute"),
];

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap_or(&path).with_extension("").display().to_string();
        Trial::test(name, move || run_file(&path).map_err(|error| format!("{error:#}").into()))
    };
    libtest_mimic::run(&Arguments::from_args(), test_files(&root)?.into_iter().map(trial).collect()).exit()
}

fn test_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        match entry?.path() {
            path if path.is_dir() => files.extend(test_files(&path)?),
            path if path.extension().is_some_and(|extension| extension == "test") => files.push(path),
            _ => {}
        }
    }
    files.sort();
    Ok(files)
}

fn run_file(path: &Path) -> Result<()> {
    let text = std::fs::read_to_string(path)?.replace("\r\n", "\n");
    let padded = format!("\n{text}");
    let mut pieces = padded.split("\n=== ");
    let head = pieces.next().unwrap_or_default().trim();
    let default_words = head.lines().find_map(|line| line.strip_prefix("#!")).unwrap_or("check");
    let folder = tempfile::tempdir()?;
    let (mut blessed, mut faults) = (format!("{head}\n"), String::new());
    for case in pieces {
        let (heading, rest) = case.split_once('\n').context("a case has no program")?;
        let (program, expected) = rest.split_once("\n---").unwrap_or((rest.trim_end(), ""));
        let words = heading.split_once(" | ").map_or(default_words, |(_, words)| words);
        let actual = run_case(folder.path(), words, program).with_context(|| format!("in `{heading}`"))?;
        write!(blessed, "\n=== {heading}\n{program}\n---\n{actual}")?;
        if actual.trim() != expected.trim() {
            writeln!(
                faults,
                "=== {heading}\n{}",
                pretty_assertions::StrComparison::new(expected.trim(), actual.trim())
            )?;
        }
    }
    if std::env::var_os("BLESS").is_some() {
        return Ok(std::fs::write(path, blessed.trim_start())?);
    }
    ensure!(faults.is_empty(), "{faults}If the new output is right, run again with BLESS=1.");
    Ok(())
}

/// What glslink says of one program.
fn run_case(folder: &Path, words: &str, program: &str) -> Result<String> {
    let mut words: Vec<_> = words.split_whitespace().collect();
    if words.first() == Some(&"opt") {
        std::fs::write(folder.join("case.ir"), program)?;
        let output =
            Command::new(env!("CARGO_BIN_EXE_glslink")).args(words).arg("case.ir").current_dir(folder).output()?;
        ensure!(matches!(output.status.code(), Some(0..=2)), "{}", String::from_utf8_lossy(&output.stderr));
        return Ok(String::from_utf8([output.stdout, output.stderr].concat())?);
    }
    let stage = words.iter().copied().find(|word| SECTIONS.iter().any(|(short, _)| short == word));
    words.retain(|&word| Some(word) != stage);
    let (name, text) = match stage.filter(|_| !program.starts_with('[')) {
        Some(stage) => (format!("case.{stage}"), program.to_owned()),
        None => {
            let expand = |text: String, (short, long): &(&str, &str)| {
                text.replace(&format!("\n[{short}]"), &format!("\n[{long} shader]"))
            };
            ("case.shader_test".into(), SECTIONS.iter().fold(format!("\n{program}"), expand).split_off(1))
        }
    };
    std::fs::write(folder.join(&name), text + "\n")?;
    if words.first() == Some(&"glsl") {
        return translate(folder, &name, &words[1..]);
    }
    let command: &[&str] = match *words.first().context("a case has no command")? {
        "compile" => &["check"],
        "ir" => &["link", "--emit", "ir"],
        _ => &words[..1],
    };
    let glslink = |command: &[&str], format: &str| -> Result<String> {
        let mut glslink = Command::new(env!("CARGO_BIN_EXE_glslink"));
        glslink
            .args(command)
            .args(&words[1..])
            .args(["--format", format, &name])
            .current_dir(folder)
            .env("NO_COLOR", "1");
        let output = glslink.output()?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    };
    let result: Value = serde_json::from_str(&glslink(command, "json")?)?;
    let mut said = diagnostics(&result, words[0] == "compile");
    if command == ["check"] {
        return Ok(if said.is_empty() { "ok\n".into() } else { said });
    }
    // What follows the line with the status is meant for people, and is tested as they see it.
    let text = glslink(command, "text")?;
    said += text.split_once(&format!("{name}: ok\n")).map_or("", |(_, rest)| rest.trim_start_matches('\n'));
    Ok(said)
}

/// The files of `link --emit glsl`, which glslink must itself accept without a warning.
fn translate(folder: &Path, name: &str, words: &[&str]) -> Result<String> {
    let (version, flags): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| !word.starts_with('-'));
    let glslink = |arguments: &[&str]| -> Result<Value> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glslink"));
        let output = command.args(arguments).args(["--format", "json"]).current_dir(folder).output()?;
        serde_json::from_slice(&output.stdout).with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())
    };
    let result =
        glslink(&[&["link", name, "--emit", "glsl", "--glsl-version", &version.join(" ")], &flags[..]].concat())?;
    if result["status"] != "ok" {
        return Ok(diagnostics(&result, false));
    }
    let mut said = String::new();
    for stage in result["stages"].as_array().into_iter().flatten() {
        let file = stage["file"].as_str().context("a stage has no file")?;
        said += &std::fs::read_to_string(folder.join(file))?;
        said += &diagnostics(&glslink(&["check", file])?, true);
    }
    let map: Value = serde_json::from_slice(&std::fs::read(folder.join("case.json"))?)?;
    for (kind, entries) in map.as_object().into_iter().flatten() {
        for entry in entries.as_array().into_iter().flatten() {
            writeln!(said, "{kind}: {entry}")?;
        }
    }
    Ok(said)
}

fn diagnostics(result: &Value, only_compiling: bool) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut lines = String::new();
    for one in result["diagnostics"].as_array().into_iter().flatten() {
        if only_compiling && Code::named(&text(&one["code"])).is_some_and(Code::is_from_linking) {
            continue;
        }
        let [severity, code, message] = ["severity", "code", "message"].map(|key| text(&one[key]));
        _ = writeln!(lines, "{}:{}: {severity}[{code}]: {message}", one["line"], one["column"]);
        for other in one["related"].as_array().into_iter().flatten() {
            _ = writeln!(lines, "  {}:{}: {}", other["line"], other["column"], text(&other["message"]));
        }
        text(&one["help"]).lines().for_each(|help| _ = writeln!(lines, "  help: {help}"));
    }
    lines
}
