//! Turns the paths on the command line into programs. A file is read only when its program's turn comes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use glslink::linker::LinkOptions;
use glslink::{Preamble, Source, Stage, Target};

use super::arguments::Programs;
use crate::conformance::case::Case;

/// Where one program comes from.
pub enum Input {
    ShaderTest(PathBuf),
    StageFiles(Vec<(Stage, PathBuf)>),
}

/// All that is needed to compile and link one program.
pub struct Program {
    /// What the output calls it.
    pub name: String,
    pub shaders: Vec<(Stage, Source)>,
    pub target: Target,
    pub preamble: Preamble,
    pub options: LinkOptions,
}

/// The programs in the order of their first paths.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let (mut inputs, mut stage_files, mut position) = (Vec::new(), Vec::new(), None);
    for path in paths {
        let extension = path.extension().unwrap_or_default();
        if extension.eq_ignore_ascii_case("shader_test") {
            inputs.push(Input::ShaderTest(path.clone()));
        } else if let Some(&stage) = Stage::ALL.iter().find(|stage| extension.eq_ignore_ascii_case(stage.extension())) {
            position.get_or_insert(inputs.len());
            stage_files.push((stage, path.clone()));
        } else {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
            bail!(
                "cannot tell the stage of {}: name it .vert, .tesc, .tese, .geom, .frag, .comp or .shader_test",
                path.display()
            );
        }
    }
    if let Some(position) = position {
        inputs.insert(position, Input::StageFiles(stage_files));
    }
    Ok(inputs)
}

pub fn read(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Input {
    /// The path that the program's output files are named after.
    pub fn path(&self) -> &Path {
        match self {
            Self::ShaderTest(path) => path,
            Self::StageFiles(files) => &files[0].1,
        }
    }

    pub fn load(&self, arguments: &Programs) -> Result<Program> {
        let (name, case) = match self {
            Self::ShaderTest(path) => {
                let name = path.display().to_string();
                let case = Case::shader_test(&name, &read(path)?);
                if case.shaders.is_empty() {
                    bail!("{name} has no section such as [vertex shader]");
                }
                (name, case)
            }
            Self::StageFiles(files) => {
                let sources = files
                    .iter()
                    .map(|(stage, path)| Ok((*stage, Source::new(path.display().to_string(), read(path)?))));
                let shaders: Vec<_> = sources.collect::<Result<_>>()?;
                (
                    shaders.iter().map(|(_, source)| source.name()).collect::<Vec<_>>().join(" "),
                    Case { shaders, ..Case::default() },
                )
            }
        };
        let mut program = Program::of_case(name, case, arguments.target.as_ref());
        program.options.separable |= arguments.separable;
        program.options.feedback_varyings.extend_from_slice(&arguments.feedback);
        Ok(program)
    }
}

impl Program {
    fn of_case(name: String, Case { api, version, shaders, options, .. }: Case, target: Option<&Target>) -> Self {
        let mut preamble = Preamble::default();
        preamble.version = version;
        let target =
            target.cloned().or(api.map(Target::generous)).unwrap_or_else(|| implied_target(&shaders, &preamble));
        Self { name, shaders, target, preamble, options }
    }
}

/// The target of the first shader, unless another needs the compatibility profile.
fn implied_target(shaders: &[(Stage, Source)], preamble: &Preamble) -> Target {
    use glslink::target::Api;
    let targets = shaders.iter().map(|(_, source)| glslink::implied_target(source, preamble));
    targets
        .min_by_key(|target| target.api() != Api::Compatibility)
        .unwrap_or_else(|| Target::generous(Api::Compatibility))
}
