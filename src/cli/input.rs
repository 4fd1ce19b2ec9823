//! Turns the paths on the command line into programs. A file is read only when its program's turn comes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use bstr::ByteSlice;
use glslink::tree::{self, Build, FileKind, FileSource, OptionValue, Policy, Settings, Workspace};
use glslink::{Preamble, Target};
use indexmap::IndexMap;

use super::arguments::Programs;
use crate::conformance::case::Case;

/// The name that `-` gets.
const STANDARD_INPUT: &str = "<stdin>";

/// Some files, and standard input as one more.
struct WithStandardInput(Arc<dyn FileSource>);

impl FileSource for WithStandardInput {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        if file != STANDARD_INPUT {
            return self.0.read(file);
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.0.kind(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.0.list(folder)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.real_path(path)
    }
}

/// One program for one target.
pub enum Input {
    /// Without a target, the file picks one.
    ShaderTest(PathBuf, Option<Arc<Target>>),
    /// Stage files that were named together.
    Named(tree::Program),
    InTree(tree::Program),
}

/// What the output says a result is of.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub files: Vec<String>,
    pub target: String,
    pub variant: Option<String>,
    /// The options that are not at their defaults, if the run has to do with options.
    pub options: Option<Vec<(String, OptionValue)>>,
}

impl Subject {
    fn new(files: Vec<String>, target: &Target) -> Self {
        Self { name: files.join(" "), files, target: target.name().into(), variant: None, options: None }
    }

    pub fn of(program: &tree::Program, target: &Target) -> Self {
        let files = program.files().iter().map(|path| path.display().to_string()).collect();
        let options = Some(program.options()).filter(|options| !options.is_empty());
        Self { variant: program.variant().map(String::from), options, ..Self::new(files, target) }
    }
}

/// All that is needed to compile and link one program.
pub struct Program {
    pub subject: Subject,
    pub build: Build,
}

/// The programs of one run, and where they come from.
pub struct Inputs {
    pub list: Vec<Input>,
    pub workspace: Workspace,
    files: Arc<dyn FileSource>,
    settings: Settings,
    /// For the programs that are in no tree.
    policy: Policy,
}

pub fn is_shader_test(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("shader_test"))
}

impl Inputs {
    fn new(arguments: &Programs, files: Arc<dyn FileSource>) -> Result<Self> {
        let mut settings = arguments.settings();
        for name in &arguments.target {
            settings.targets.push(tree::find_target(files.clone(), name)?);
        }
        let workspace = Workspace::new(Arc::new(WithStandardInput(files.clone())), settings.clone());
        Ok(Self { list: Vec::new(), workspace, files, policy: Policy::new(&settings), settings })
    }

    /// The programs in the order of their first paths; or else those that read one of the `affected` files.
    pub fn gather(arguments: &Programs, affected: Option<&[PathBuf]>, files: Arc<dyn FileSource>) -> Result<Self> {
        let mut inputs = Self::new(arguments, files)?;
        match affected {
            Some(affected) => inputs.add_affected(affected, &arguments.paths)?,
            None if arguments.paths.is_empty() => inputs.add_paths(&[".".into()], arguments)?,
            None => inputs.add_paths(&arguments.paths, arguments)?,
        }
        // A hook passes the same flags whatever has changed.
        if affected.is_none() || !inputs.list.is_empty() {
            inputs.workspace.check_settings()?;
        }
        #[expect(clippy::mutable_key_type, reason = "a program is hashed by its address")]
        let mut seen = HashSet::new();
        inputs.list.retain(|input| input.program().is_none_or(|program| seen.insert(program.clone())));
        Ok(inputs)
    }

    fn add_affected(&mut self, affected: &[PathBuf], folders: &[PathBuf]) -> Result<()> {
        for folder in folders {
            ensure!(self.folder_at(folder).is_some(), "with --affected, {} must be a folder", folder.display());
        }
        let folders: Vec<PathBuf> =
            folders.iter().filter_map(|path| self.folder_at(path)).map(Path::to_owned).collect();
        self.list.extend(self.workspace.reading(affected, &folders)?.into_iter().map(Input::InTree));
        Ok(())
    }

    /// The folder that a path names, itself or by its `glslink.toml`.
    fn folder_at<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        match self.files.kind(path).ok()? {
            FileKind::Folder => Some(path),
            _ => path.parent().filter(|_| path.ends_with(tree::FILE_NAME)),
        }
    }

    fn add_paths(&mut self, paths: &[PathBuf], arguments: &Programs) -> Result<()> {
        let targets: Vec<_> = self.settings.targets.iter().cloned().map(Arc::new).collect();
        let mut stage_files = Vec::new();
        let mut position = None;
        for path in paths {
            if is_shader_test(path) {
                let each = targets.iter().cloned().map(Some).chain(targets.is_empty().then_some(None));
                self.list.extend(each.map(|target| Input::ShaderTest(path.clone(), target)));
            } else if let Some(folder) = self.folder_at(path) {
                self.list.extend(self.workspace.in_folder(folder)?.into_iter().map(Input::InTree));
            } else if arguments.stage.is_some() || self.workspace.is_stage_file(path)? {
                position.get_or_insert(self.list.len());
                stage_files.push(if path == "-" { STANDARD_INPUT.into() } else { path.clone() });
            } else {
                self.add_header(path)?;
            }
        }
        if let Some(position) = position {
            let programs = self.workspace.of_files(&stage_files, arguments.stage)?;
            ensure!(!programs.is_empty(), "no variant that is checked has all of these files; see --no-config");
            self.list.splice(position..position, programs.into_iter().map(Input::Named));
        }
        Ok(())
    }

    fn add_header(&mut self, path: &Path) -> Result<()> {
        ensure!(path != "-", "standard input needs --stage");
        self.files.kind(path).with_context(|| format!("cannot read {}", path.display()))?;
        let readers =
            if self.settings.no_config_search { Vec::new() } else { self.workspace.reading(&[path.into()], &[])? };
        if readers.is_empty() {
            let advice = "name it .vert, .frag or the like, or pass --stage";
            bail!("cannot tell the stage of {}, and no program reads it: {advice}", path.display());
        }
        self.list.extend(readers.into_iter().map(Input::InTree));
        Ok(())
    }

    pub fn policy<'a>(&'a self, input: &'a Input) -> &'a Policy {
        input.program().map_or(&self.policy, tree::Program::policy)
    }

    pub fn load(&self, input: &Input) -> Result<Program> {
        let (subject, build) = match input {
            Input::ShaderTest(path, target) => {
                let build = self.shader_test(path, target.as_deref())?;
                (Subject::new(vec![path.display().to_string()], build.target()), build)
            }
            Input::Named(program) | Input::InTree(program) => {
                let build = program.build()?;
                (Subject::of(program, build.target()), build)
            }
        };
        Ok(Program { subject, build })
    }

    fn shader_test(&self, path: &Path, target: Option<&Target>) -> Result<Build> {
        let name = path.display().to_string();
        let bytes = self.files.read(path).with_context(|| format!("cannot read {name}"))?;
        let Case { api, version, shaders, mut options, .. } = Case::shader_test(&name, &bytes.to_str_lossy());
        ensure!(!shaders.is_empty(), "{name} has no section such as [vertex shader]");
        options.separable |= self.settings.separable;
        options.feedback_varyings.extend_from_slice(&self.settings.feedback_varyings);
        let defines: IndexMap<_, _> = self.settings.defines.iter().cloned().collect();
        let mut preamble = Preamble::default();
        preamble.version = version;
        preamble.lints = self.policy.linting();
        preamble.defines = defines.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        let shaders = shaders.into_iter().map(|(stage, source)| (stage, source, preamble.clone())).collect();
        Ok(Build::new(shaders, target.cloned().or(api.map(Target::generous)), options))
    }
}

impl Input {
    pub fn program(&self) -> Option<&tree::Program> {
        match self {
            Self::ShaderTest(..) => None,
            Self::Named(program) | Self::InTree(program) => Some(program),
        }
    }

    /// The path that the program's output files are named after.
    pub fn path(&self) -> &Path {
        match self {
            Self::ShaderTest(path, _) => path,
            Self::Named(program) => Some(program.files()[0]).filter(|&it| it != STANDARD_INPUT).unwrap_or("-".as_ref()),
            Self::InTree(program) => program.files().pop().expect("a program has a file"),
        }
    }
}
