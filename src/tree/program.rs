//! A program of a tree, in one variant and for one target.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexSet;

use super::build::{Build, Cache, Origin};
use super::error::Result;
use super::files::Files;
use super::find::ShaderFile;
use super::includes::{Edits, Includes};
use super::memo::{Memo, lock};
use super::options::{Form, OptionValue, Setting, TreeOption};
use super::policy::Policy;
use super::recipe::{Macros, Recipe};
use super::repeats::{Repeats, Surroundings};
use super::settings::Settings;
use super::{iris, shadertoy};
use crate::frontend::explore::{self, Exploration, Set, Sets, Variable, Varied};
use crate::linker::LinkOptions;
use crate::target::Api;
use crate::{Preamble, Source, Stage, Target};

/// The rules that a preset adds.
pub enum Engine {
    Plain,
    /// Nothing describes the tree. A file with only a `mainImage` is taken for Shadertoy's.
    Unknown,
    Iris(iris::Pack),
    Shadertoy,
}

/// What the programs of one tree share.
pub struct Shared {
    pub files: Arc<Files>,
    pub settings: Arc<Settings>,
    pub engine: Engine,
    /// The files that describe the tree.
    pub descriptions: Vec<PathBuf>,
    pub options: Vec<TreeOption>,
    /// The defaults, with the options that the user has set.
    pub setting: Setting,
    pub edits: Arc<Edits>,
    /// Holds `possible`, and each program's `enabled`.
    pub sets: Sets,
    /// The settings that the engine can make.
    pub possible: Set,
    pub cache: Arc<Cache>,
    pub repeats: Memo<Surroundings, Arc<Repeats>>,
    /// The options as an exploration takes them, and the edits that open their lines to it.
    pub opened: OnceLock<(Vec<Variable>, Arc<Edits>)>,
}

/// The edits that give some options a value other than their default.
pub fn edits_of(options: &[TreeOption], setting: &Setting) -> Edits {
    let changed = options.iter().zip(setting).filter(|(_, value)| **value != 0);
    changed
        .flat_map(|(option, &value)| option.lines.iter().map(move |line| (&*line.file, option.edit(line, value))))
        .collect()
}

impl Shared {
    pub fn changes(&self, setting: &Setting) -> Vec<(String, OptionValue)> {
        let changed = self.options.iter().zip(setting).filter(|(_, value)| **value != 0);
        changed.map(|(option, &value)| (option.name.clone(), option.values[value].clone())).collect()
    }

    fn opened(&self) -> &(Vec<Variable>, Arc<Edits>) {
        self.opened.get_or_init(|| {
            let mut edits = Vec::new();
            for (index, option) in self.options.iter().enumerate() {
                for line in &option.lines {
                    if option.is_swept && option.form == Form::Define {
                        edits.push((&*line.file, TreeOption::open_edit(line, index)));
                    } else if self.setting[index] != 0 {
                        edits.push((&*line.file, option.edit(line, self.setting[index])));
                    }
                }
            }
            (self.options.iter().map(TreeOption::variable).collect(), Arc::new(edits.into_iter().collect()))
        })
    }
}

pub struct Plan {
    pub shared: Arc<Shared>,
    pub policy: Policy,
    /// Tells it from the other programs of its policy.
    pub number: usize,
    pub shaders: Vec<(ShaderFile, Arc<Recipe>)>,
    pub variant: Option<String>,
    /// `None` leaves the choice to the shaders' versions.
    pub target: Option<Arc<Target>>,
    pub is_separable: bool,
    pub is_header: bool,
    /// The settings in which the engine builds it.
    pub enabled: Set,
}

/// Some stage files and how they are put together, in one variant and for one target. Cloning is cheap.
///
/// Programs are equal if they are the same one of the same [`Workspace`](super::Workspace).
#[derive(Clone)]
pub struct Program(pub(super) Arc<Plan>);

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Program {
    /// Its stage files, each once.
    pub fn files(&self) -> Vec<&Path> {
        let files: IndexSet<&Path> = self.0.shaders.iter().map(|(file, _)| &*file.path).collect();
        files.into_iter().collect()
    }

    /// The name of its variant, if the tree has variants.
    pub fn variant(&self) -> Option<&str> {
        self.0.variant.as_deref()
    }

    /// The options that are not at their defaults.
    pub fn options(&self) -> Vec<(String, OptionValue)> {
        self.0.shared.changes(&self.0.shared.setting)
    }

    /// The values of the tree's option of this name, with the default first.
    pub fn option_values(&self, name: &str) -> Option<&[OptionValue]> {
        Some(&self.0.shared.options.iter().find(|option| option.name == name)?.values)
    }

    /// Whether the engine builds it with those options. A sweep also checks it where others turn it on.
    pub fn is_enabled(&self) -> bool {
        let shared = &self.0.shared;
        shared.sets.decide(self.0.enabled, |option| Some(shared.setting[option])) == Some(true)
    }

    /// What becomes of its warnings.
    pub fn policy(&self) -> &Policy {
        &self.0.policy
    }

    /// Reads its stage files, preludes and epilogues. Includes are read when it is compiled.
    pub fn build(&self) -> Result<Build> {
        let plan = &self.0;
        let mut build = plan.build(&plan.shared.setting, &plan.shared.edits, None)?;
        build.origin.usage = Some((plan.policy.usage.clone(), plan.number));
        Ok(build)
    }

    /// The files that it reads in any setting, and the paths at which it looks for one in vain.
    pub fn reads(&self) -> Vec<PathBuf> {
        let plan = &self.0;
        let tried = Arc::new(Mutex::new(plan.direct_reads()));
        // A program that cannot be read has still looked for its files.
        let _ = plan.explore(&mut Sets::default(), Some(&tried));
        let paths: IndexSet<PathBuf> = lock(&tried).drain(..).collect();
        paths.into_iter().collect()
    }
}

impl Plan {
    /// The files that it reads other than by an include.
    pub fn direct_reads(&self) -> Vec<PathBuf> {
        let mut paths = self.shared.descriptions.clone();
        for (file, recipe) in &self.shaders {
            let scripts = recipe.filter.iter().flat_map(|filter| &filter.scripts);
            paths.extend(
                [&file.path].into_iter().chain(&recipe.preludes).chain(&recipe.epilogues).chain(scripts).cloned(),
            );
        }
        paths
    }

    pub fn build(
        &self,
        setting: &Setting,
        edits: &Arc<Edits>,
        tried: Option<&Arc<Mutex<Vec<PathBuf>>>>,
    ) -> Result<Build> {
        let shared = &self.shared;
        let mut shaders = Vec::new();
        let mut origin = Origin { is_header: self.is_header, ..Origin::default() };
        for (file, recipe) in &self.shaders {
            let source = match &recipe.filter {
                Some(filter) => filter.output(&file.path, file.stage, &shared.files)?,
                None => shared.files.text(&file.path)?,
            };
            let mut preamble = self.preamble(file, recipe, setting)?;
            // A sweep shows the warnings of the default setting alone, unless they are denied.
            if Arc::ptr_eq(edits, &shared.edits) || self.policy.denies_a_lint() {
                preamble.lints = self.policy.linting();
            }
            let is_shared = self.policy.usage.is_shared(source.name());
            let may_repeat = is_shared && Arc::ptr_eq(edits, &shared.edits);
            let surroundings = may_repeat.then(|| recipe.surroundings(file)).flatten();
            let repeats = surroundings.map(|key| shared.repeats.get(&key, Arc::default));
            if let Some(search) = &recipe.search {
                let includes = Includes {
                    files: shared.files.clone(),
                    search: search.clone(),
                    rewriter: recipe.rewriter.clone(),
                    edits: edits.clone(),
                    tried: tried.cloned(),
                    repeats: repeats.clone(),
                };
                includes.own_header(&source)?;
                preamble.includer = Some(Arc::new(includes));
            }
            origin.caches.push(is_shared.then(|| shared.cache.clone()));
            origin.repeats.push(repeats);
            shaders.push((file.stage, source, preamble));
        }

        let mut target = self.target.as_deref().cloned();
        let mut options = LinkOptions {
            separable: self.is_separable || shared.settings.separable,
            feedback_varyings: shared.settings.feedback_varyings.clone(),
            warn_of_each: shaders.iter().any(|(_, source, _)| self.policy.usage.is_shared(source.name())),
            // What this setting leaves unused, another may need.
            warn_unused: shared.options.is_empty(),
            ..LinkOptions::default()
        };
        match &shared.engine {
            Engine::Unknown if matches!(&shaders[..], [(Stage::Fragment, only, _)] if shadertoy::is_lone(only.text())) =>
            {
                shadertoy::complete(&mut shaders);
            }
            Engine::Plain | Engine::Unknown => {}
            Engine::Shadertoy if self.is_header => {}
            Engine::Shadertoy => shadertoy::complete(&mut shaders),
            Engine::Iris(pack) => {
                let target = target.get_or_insert_with(|| Target::generous(Api::Compatibility));
                for ((file, recipe), (_, _, preamble)) in self.shaders.iter().zip(&mut shaders) {
                    let is_changed = |name: &str| self.defines_name(recipe, name);
                    pack.prepare(preamble, &file.path, target, is_changed);
                    origin.errors.extend(pack.include_error(&file.path));
                }
                options.mends_varyings = true;
            }
        }
        let mut build = Build::new(shaders, target, options);
        build.origin = origin;
        Ok(build)
    }

    fn defines_name(&self, recipe: &Recipe, name: &str) -> bool {
        recipe.defines.contains_key(name) || self.shared.settings.defines.iter().any(|(other, _)| other == name)
    }

    fn preamble(&self, file: &ShaderFile, recipe: &Recipe, setting: &Setting) -> Result<Preamble> {
        let shared = &self.shared;
        let mut defines = recipe.defines.clone();
        defines.extend(file.stage_macro.clone().map(|name| (name, Some("1".into()))));
        defines.extend(shared.settings.defines.iter().cloned());
        let options = shared.options.iter().zip(setting).filter(|(option, _)| option.form == Form::Override);
        let mut overrides: Macros =
            options.map(|(it, &value)| (it.name.clone(), it.values[value].replacement())).collect();
        overrides.extend(recipe.overrides.clone());
        let headers = |paths: &[PathBuf]| paths.iter().map(|path| shared.files.header(path)).collect::<Result<_>>();
        Ok(Preamble {
            version: recipe.version,
            forced_version: recipe.forced_version,
            defines: defines.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            overrides: overrides.into_iter().collect(),
            preludes: headers(&recipe.preludes)?,
            epilogues: headers(&recipe.epilogues)?,
            hoist_extensions: recipe.hoist_extensions,
            ..Preamble::default()
        })
    }

    /// Reads each shader for all settings of the options that are swept.
    pub fn explore(&self, sets: &mut Sets, tried: Option<&Arc<Mutex<Vec<PathBuf>>>>) -> Result<Vec<Exploration>> {
        let shared = &self.shared;
        let (variables, edits) = shared.opened();
        let build = self.build(&shared.setting, edits, tried)?;
        let explore =
            |((_, recipe), (stage, source, preamble)): (&(ShaderFile, Arc<Recipe>), &(Stage, Source, Preamble))| {
                let swept = |form: Form| -> Vec<usize> {
                    let is_varied =
                        |it: &TreeOption| it.is_swept && it.form == form && !recipe.overrides.contains_key(&it.name);
                    (0..shared.options.len()).filter(|&index| is_varied(&shared.options[index])).collect()
                };
                let varied = Varied { variables, overrides: &swept(Form::Override), constants: &swept(Form::Constant) };
                explore::run(*stage, source, build.target(), preamble, varied, sets)
            };
        Ok(self.shaders.iter().zip(build.shaders()).map(explore).collect())
    }
}
