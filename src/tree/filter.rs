//! Runs the engine's own expander.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::error::{Error, Result};
use super::files::Files;
use super::memo::Memo;
use super::stage_name;
use crate::{Source, Stage};

pub struct Filter {
    program: PathBuf,
    arguments: Vec<String>,
    /// The tree's folder, in which it runs.
    folder: PathBuf,
    /// The files among its words, such as a script.
    pub scripts: Vec<PathBuf>,
    outputs: Memo<(PathBuf, Stage), Result<Source>>,
}

impl Filter {
    pub fn new(program: &str, arguments: &[String], root: &Path, files: &Files) -> Self {
        let words = std::iter::once(program).chain(arguments.iter().map(String::as_str));
        // Reading a script makes it one of the files that a watcher follows.
        let scripts = words
            .map(|word| files.name(&root.join(word)))
            .filter(|path| files.is_file(path) && files.text(path).is_ok())
            .collect();
        let folder = files.real_path(root);
        let program = if program.contains('/') { folder.join(program) } else { program.into() };
        Self { program, arguments: arguments.into(), folder, scripts, outputs: Memo::default() }
    }

    /// What the command prints for a stage file, under that file's name.
    pub fn output(&self, path: &Path, stage: Stage, files: &Files) -> Result<Source> {
        self.outputs.get(&(path.into(), stage), || {
            let saved = files.text(path)?;
            let failed = |why: String| Error::Request(format!("the filter failed on {}: {why}", path.display()));
            let mut command = Command::new(&self.program);
            command.args(&self.arguments).arg(files.real_path(path));
            command.current_dir(&self.folder).env("GLSLINK_STAGE", stage_name::key(stage)).stdin(Stdio::null());
            let output = command.output().map_err(|why| failed(format!("{}: {why}", self.program.display())))?;
            if !output.status.success() {
                let said = String::from_utf8_lossy(&output.stderr);
                return Err(failed(format!("{}: {}", output.status, said.trim().lines().last().unwrap_or_default())));
            }
            Ok(Source::new(saved.name(), String::from_utf8_lossy(&output.stdout)))
        })
    }
}
