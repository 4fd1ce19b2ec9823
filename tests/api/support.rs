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
}

/// Runs the command in a fresh folder that holds these files.
pub fn glslink(files: &[(&str, &str)], arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_glslink"));
    let output = command.args(arguments).current_dir(&folder).env("NO_COLOR", "1").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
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
