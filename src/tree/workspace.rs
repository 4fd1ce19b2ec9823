//! Finds the trees that paths lie in, and the programs that the paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::config::{FILE_NAME, Preset};
use super::description::{Description, Scope, is_described};
use super::error::{Error, Result};
use super::file_source::FileSource;
use super::files::{Files, folder_of, or_dot};
use super::find::{self, ShaderFile, Shaders};
use super::members::Member;
use super::open::Tree;
use super::options::option_named;
use super::policy::Policy;
use super::program::Program;
use super::settings::Settings;
use super::{shadertoy, stage_name, unchecked, without_effect};
use crate::diagnostics::codes;
use crate::{Diagnostic, Stage, Status};

/// The trees of one run. It reads each file once, so a change needs a new workspace.
pub struct Workspace {
    files: Arc<Files>,
    settings: Arc<Settings>,
    trees: IndexMap<(PathBuf, Scope), Tree>,
    /// The folders whose programs were asked for, each with the index of its tree.
    folders: IndexSet<(usize, PathBuf)>,
    /// The files of the programs that were put together here, and that no tree has.
    improvised: HashSet<PathBuf>,
}

impl Workspace {
    /// Nothing is read until programs are asked for.
    pub fn new(source: Arc<dyn FileSource>, settings: Settings) -> Self {
        Self {
            files: Arc::new(Files::new(source)),
            settings: settings.into(),
            trees: IndexMap::new(),
            folders: IndexSet::new(),
            improvised: HashSet::new(),
        }
    }

    /// The index of a tree, which is opened if it is new.
    fn open(&mut self, root: PathBuf, scope: Scope) -> Result<usize> {
        let key = (root, scope);
        if let Some(index) = self.trees.get_index_of(&key) {
            return Ok(index);
        }
        let description = Description::read(&self.files, &self.settings, &key.0, scope, None)?;
        let tree = Tree::open(&self.files, &self.settings, description)?;
        Ok(self.trees.insert_full(key, tree).0)
    }

    /// The nearest folder, from this one upwards, that has a `glslink.toml` or is a shader pack.
    fn described_above(&self, folder: &Path) -> Option<PathBuf> {
        if self.settings.no_config_search {
            return None;
        }
        self.files.ancestors(folder).find(|folder| is_described(&self.files, folder))
    }

    /// The tree that a folder lies in, and those that lie in it if it has no description.
    fn trees_of(&mut self, folder: &Path) -> Result<Vec<usize>> {
        let root = self.described_above(folder).unwrap_or_else(|| folder.into());
        let mut trees = vec![self.open(root, Scope::Folder)?];
        for nested in self.trees[trees[0]].nested.clone() {
            trees.push(self.open(nested, Scope::Folder)?);
        }
        Ok(trees)
    }

    /// The programs of a folder. If a tree above it has none there, they are those that read a file in it.
    pub fn in_folder(&mut self, folder: &Path) -> Result<Vec<Program>> {
        let folder = self.files.name(folder);
        let mut programs = Vec::new();
        let mut is_empty = true;
        for index in self.trees_of(&folder)? {
            let tree = &self.trees[index];
            if self.files.is_inside(&tree.description.root, &folder) {
                self.folders.insert((index, tree.description.root.clone()));
                is_empty &= tree.members.is_empty();
                programs.extend_from_slice(&tree.programs);
            } else {
                self.folders.insert((index, folder.clone()));
                programs.extend(self.in_subfolder(index, &folder)?);
                is_empty &= programs.is_empty();
            }
        }
        if is_empty { Err(self.why_empty(&folder)) } else { Ok(programs) }
    }

    fn why_empty(&self, folder: &Path) -> Error {
        let mut message = format!("{} holds no stage file, such as a .vert or a .frag", or_dot(folder).display());
        if let Some(left) = self.warnings().iter().find(|found| found.code == codes::UNCHECKED_FILE) {
            message += &format!("; {}, but `glslink init` may place them", left.message);
        }
        self.unreadable().into_iter().next().unwrap_or(Error::Request(message))
    }

    fn in_subfolder(&mut self, index: usize, folder: &Path) -> Result<Vec<Program>> {
        let files = self.files.clone();
        let is_inside = |path: &Path| files.is_inside(path, folder);
        let tree = &mut self.trees[index];
        let with =
            |keep: &dyn Fn(&Program) -> bool| tree.programs.iter().filter(|it| keep(it)).cloned().collect::<Vec<_>>();
        if tree.members.iter().flat_map(|member| &member.shaders).any(|shader| is_inside(&shader.path)) {
            return Ok(with(&|program| program.files().into_iter().any(is_inside)));
        }
        let readers = with(&|program| program.reads().iter().any(|path| files.is_file(path) && is_inside(path)));
        if !readers.is_empty() {
            return Ok(readers);
        }
        // The tree leaves this folder out, but the user has named it.
        let walk = files.walk(folder, usize::MAX, &|_| true);
        tree.unreadable.extend(walk.unreadable);
        let found = find::by_stem(walk.files.iter().map(|file| folder.join(file)));
        self.improvised.extend(found.iter().flatten().map(|shader| shader.path.clone()));
        tree.plan(&Vec::from_iter(found.into_iter().map(Member::new)))
    }

    /// The programs that read one of these files, or look for it: those of the trees above the files, and of `folders`.
    ///
    /// Without `folders`, the current folder serves for the files that have no tree above them.
    pub fn reading(&mut self, files: &[PathBuf], folders: &[PathBuf]) -> Result<Vec<Program>> {
        let mut trees = IndexSet::new();
        for folder in folders {
            trees.extend(self.trees_of(&self.files.name(folder))?);
        }
        if folders.is_empty() {
            let current = Path::new("");
            for file in files {
                let root = self.described_above(folder_of(file));
                let is_below = self.files.is_inside(file, current);
                let fallback = if is_below { current.into() } else { self.files.name(folder_of(file)) };
                trees.extend(self.trees_of(&root.unwrap_or(fallback))?);
            }
            if self.described_above(current).is_some() {
                trees.extend(self.trees_of(current)?);
            }
        }
        // One tree may have been reached by an absolute and by a relative path.
        let mut roots = HashSet::new();
        trees.retain(|&index| roots.insert(self.files.real_path(&self.trees[index].description.root)));

        let wanted: HashSet<PathBuf> = files.iter().map(|file| self.files.real_path(file)).collect();
        let has_wanted = |paths: Vec<PathBuf>| paths.iter().any(|path| wanted.contains(&self.files.real_path(path)));
        let programs = trees.iter().flat_map(|&index| &self.trees[index].programs);
        Ok(programs.filter(|it| has_wanted(it.0.direct_reads()) || has_wanted(it.reads())).cloned().collect())
    }

    /// The programs that may read a file: all those of the tree above it.
    ///
    /// Without a tree, the files of its folder are paired by their names. If it is not one of them, so are those of the
    /// folder above. No other folder is listed, so the file may lie anywhere.
    pub fn around(&mut self, file: &Path) -> Result<Vec<Program>> {
        if let Some(root) = self.described_above(folder_of(file)) {
            let tree = self.open(root, Scope::Folder)?;
            return Ok(self.trees[tree].programs.clone());
        }
        let mut programs = Vec::new();
        let folders: Vec<PathBuf> = self.files.ancestors(folder_of(file)).take(2).collect();
        for folder in folders {
            let tree = self.open(folder, Scope::Neighbours)?;
            programs.extend_from_slice(&self.trees[tree].programs);
            if self.members_with(tree, file).next().is_some() {
                break;
            }
        }
        Ok(programs)
    }

    /// The tree whose settings apply to a file.
    fn tree_of_file(&mut self, file: &Path) -> Result<usize> {
        match self.described_above(folder_of(file)).filter(|_| self.files.is_file(file)) {
            Some(root) => self.open(root, Scope::Folder),
            None => self.open(PathBuf::new(), Scope::LooseFiles),
        }
    }

    /// The members of a tree that have a file as a stage.
    fn members_with<'a>(&'a self, tree: usize, file: &'a Path) -> impl Iterator<Item = &'a Member> {
        let tree = &self.trees[tree];
        tree.members.iter().filter(move |member| {
            !tree.is_header(member) && member.shaders.iter().any(|it| self.is_same(&it.path, file))
        })
    }

    fn is_same(&self, a: &Path, b: &Path) -> bool {
        a.file_name() == b.file_name() && self.files.real_path(a) == self.files.real_path(b)
    }

    /// What a file that is named stands for: what its tree makes of it, or else the stage that its name tells.
    fn shaders_of(&self, tree: usize, file: &Path, stage: Option<Stage>) -> Shaders {
        let member = self.members_with(tree, file).next();
        let mut shaders = member.map(|member| member.shaders.clone()).unwrap_or_default();
        shaders.retain(|shader| self.is_same(&shader.path, file) && stage.is_none_or(|stage| stage == shader.stage));
        if shaders.is_empty() {
            let description = &self.trees[tree].description;
            let path = if description.scope == Scope::LooseFiles { file.into() } else { self.files.name(file) };
            shaders.extend(stage.or_else(|| self.likely_stage(description, file)).map(|it| ShaderFile::new(it, path)));
        }
        shaders
    }

    /// The stage of a file that is in no program.
    fn likely_stage(&self, description: &Description, file: &Path) -> Option<Stage> {
        let by_extension = stage_name::of_file(file).map(|(stage, _)| stage);
        let is_toy = || self.files.is_file(file) && self.files.text(file).is_ok_and(|it| shadertoy::is_lone(it.text()));
        match (description.scope, description.preset) {
            // A pack keeps the bodies of its programs in files such as `program/sky.fsh`, which others include.
            (Scope::Folder, Some(Preset::Iris)) => None,
            (Scope::Folder | Scope::Neighbours, _) => by_extension,
            (Scope::LooseFiles, Some(Preset::Shadertoy)) => Some(Stage::Fragment),
            (Scope::LooseFiles, _) => {
                let by_name = by_extension.or_else(|| Some(stage_name::marked(file)?.stage));
                by_name.or_else(|| (description.may_guess && is_toy()).then_some(Stage::Fragment))
            }
        }
    }

    /// Whether a file is a stage of a program, by its tree or by its name. Any other file is at most a header.
    pub fn is_stage_file(&mut self, file: &Path) -> Result<bool> {
        let tree = self.tree_of_file(file)?;
        if self.members_with(tree, file).next().is_some() {
            return Ok(true);
        }
        // Some engines give their headers the extensions of stages.
        let is_read = |program: &Program| program.reads().iter().any(|path| self.is_same(path, file));
        Ok(!self.shaders_of(tree, file, None).is_empty() && !self.trees[tree].programs.iter().any(is_read))
    }

    /// The one program that these stage files form, in each variant and for each target of the tree above the first.
    ///
    /// `stage` is the stage of them all, whatever their names.
    pub fn of_files(&mut self, files: &[PathBuf], stage: Option<Stage>) -> Result<Vec<Program>> {
        let Some(first) = files.iter().find(|file| self.files.is_file(file)).or(files.first()) else {
            return Ok(Vec::new());
        };
        let tree = self.tree_of_file(first)?;
        let mut shaders = Shaders::new();
        for file in files {
            let found = self.shaders_of(tree, file, stage);
            if found.is_empty() {
                let advice = "name it .vert, .frag or the like, or pass --stage";
                return Err(Error::Request(format!("cannot tell the stage of {}: {advice}", file.display())));
            }
            shaders.extend(found);
        }
        // The settings are those of the table that has the most of these files in one program.
        let shared_files = |member: &Member| member.shaders.iter().filter(|shader| shaders.contains(shader)).count();
        let members = files.iter().flat_map(|file| self.members_with(tree, file));
        let table = members.min_by_key(|member| std::cmp::Reverse(shared_files(member))).and_then(|it| it.table);
        self.improvised.extend(shaders.iter().map(|shader| shader.path.clone()));
        self.trees[tree].plan(&[Member { table, ..Member::new(shaders) }])
    }

    /// Refuses an option or a variant of the settings that none of the trees opened so far has.
    pub fn check_settings(&self) -> Result<()> {
        for (name, _) in &self.settings.options {
            let results: Vec<_> = self.trees.values().map(|tree| option_named(&tree.shared.options, name)).collect();
            if !results.iter().any(Result::is_ok) {
                let message = results.into_iter().filter_map(Result::err).max_by_key(String::len);
                return Err(Error::Request(message.unwrap_or_else(|| format!("there is no option `{name}`"))));
            }
        }
        let variants = self.trees.values().flat_map(|tree| tree.description.config.variants.keys());
        let known: IndexSet<&str> = variants.map(|name| name.get_ref().as_str()).collect();
        match self.settings.variants.iter().find(|name| !known.contains(name.as_str())) {
            Some(name) if known.is_empty() => {
                Err(Error::Request(format!("there is no variant `{name}`: no {FILE_NAME} has any")))
            }
            Some(name) => {
                let known = Vec::from_iter(known).join(", ");
                Err(Error::Request(format!("there is no variant `{name}`; the variants are {known}")))
            }
            None => Ok(()),
        }
    }

    /// The folders that may hold programs, and that could not be read.
    pub fn unreadable(&self) -> Vec<Error> {
        let mut seen = HashSet::new();
        let all = self.trees.values().flat_map(|tree| &tree.unreadable);
        all.filter(|error| seen.insert(error.to_string())).cloned().collect()
    }

    /// Warns of shader files that no program took, and of keys and flags that can have no effect.
    ///
    /// Ask once the programs have been checked. A warning that is denied comes as an error.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        let mut add = |policy: &Policy, mut found: Vec<Diagnostic>| {
            policy.apply(&mut Status::Ok, &mut found);
            all.extend(found);
        };
        add(&Policy::new(&self.settings), without_effect::of_settings(&self.settings));
        for (index, folder) in &self.folders {
            let tree = &self.trees[*index];
            add(&tree.policy, unchecked::in_folder(tree, folder, &self.improvised));
            if *folder == tree.description.root {
                add(&tree.policy, without_effect::of_tree(tree));
            }
        }
        all
    }
}
