//! What the tests share.

use std::process::Command;

use glslink::st::Context;
use glslink::{Stage, Target};
use serde_json::Value;

/// What a run of the command gave.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The lines of `--format json`.
    pub fn json(&self) -> Vec<Value> {
        assert_eq!(self.stderr, "");
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// For each line of `--format json`: the files, the variant and options if any, and `ok` or the errors' places.
    pub fn verdicts(&self) -> Vec<String> {
        assert_ne!(self.status, 2, "{}", self.stderr);
        let verdict = |line: &str| {
            let line: Value = serde_json::from_str(line).unwrap();
            let mut subject = line["program"].as_str().unwrap().to_owned();
            subject.extend(line["variant"].as_str().map(|name| format!(" [{name}]")));
            for (name, value) in line["options"].as_object().into_iter().flatten() {
                subject += &format!(" {name}={}", value.to_string().trim_matches('"'));
            }
            let errors = line["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
            let places: Vec<_> = errors.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).collect();
            format!("{subject}: {}", if places.is_empty() { "ok".into() } else { places.join(" ") })
        };
        self.stdout.lines().map(verdict).collect()
    }
}

/// A fresh folder.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    /// The command, to be run in a folder below this one.
    pub fn command(&self, below: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glslink"));
        command.args(arguments).current_dir(self.0.path().join(below)).env("NO_COLOR", "1");
        command
    }

    pub fn run_in(&self, below: &str, arguments: &[&str]) -> Run {
        let output = self.command(below, arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_in("", arguments)
    }

    /// What `check` with these arguments says of each program.
    pub fn verdicts(&self, arguments: &[&str]) -> Vec<String> {
        self.run(&[&["check", "--format", "json"], arguments].concat()).verdicts()
    }
}

/// Runs the command in a fresh folder that holds these files.
pub fn glslink(files: &[(&str, &str)], arguments: &[&str]) -> Run {
    Folder::with(files).run(arguments)
}

pub fn context(target: &str) -> Context {
    Context::new(Target::named(target).unwrap())
}

/// A program with these shaders, not yet linked.
pub fn attach(gl: &mut Context, shaders: &[(Stage, &str)]) -> u32 {
    let program = gl.create_program();
    for &(stage, text) in shaders {
        let shader = gl.create_shader(stage);
        gl.shader_source(shader, text).unwrap();
        gl.compile_shader(shader).unwrap();
        gl.attach_shader(program, shader).unwrap();
    }
    program
}
