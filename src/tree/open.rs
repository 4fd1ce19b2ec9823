//! Opens one tree: reads its description, and finds its options and its programs.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::choose::{add_options, choose_setting};
use super::config::{Config, FILE_NAME, Layer, Preset};
use super::error::{Error, Result};
use super::files::Files;
use super::find::{self, ShaderFile, Shaders};
use super::includes::Search;
use super::listing::Listing;
use super::memo::Memo;
use super::policy::Policy;
use super::program::{Engine, Plan, Program, Shared, edits_of};
use super::recipe::{Layers, Recipe, Recipes};
use super::settings::Settings;
use super::toml_file::TomlFile;
use super::usage::Usage;
use super::{iris, shadertoy, stage_name, targets};
use crate::frontend::explore::{Set, Sets};
use crate::{Source, Stage, Target};

/// The files of a program, before variants and targets multiply it.
#[derive(Clone)]
pub struct Member {
    pub shaders: Shaders,
    /// The index of the `[[programs]]` table that made it.
    pub table: Option<usize>,
    pub enabled: Set,
}

/// How much of a tree there is to open.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// A folder with a description, or without one.
    Folder,
    /// No folder: only files that are named. Drivers have no `#include`, so these get it only with `-I`.
    LooseFiles,
}

pub struct Tree {
    pub root: PathBuf,
    pub scope: Scope,
    pub file: TomlFile,
    pub config: Config,
    pub shared: Arc<Shared>,
    pub policy: Policy,
    pub members: Vec<Member>,
    pub programs: Vec<Program>,
    /// The files that an `exclude` of a table names.
    pub excluded: BTreeSet<PathBuf>,
    /// The folders below it that have descriptions of their own, if it has none.
    pub nested: Vec<PathBuf>,
    pub unreadable: Vec<Error>,
    pub recipes: Recipes,
    /// The built-in targets and the target files that it names.
    targets: HashMap<String, Arc<Target>>,
    /// For each variant, the files that it excludes.
    variant_exclusions: Vec<BTreeSet<PathBuf>>,
}

/// Whether a folder has a file that makes it a tree of its own.
pub fn is_described(files: &Files, folder: &Path) -> bool {
    files.is_file(&folder.join(FILE_NAME)) || files.is_file(&folder.join(iris::PROPERTIES))
}

impl Tree {
    /// `text` stands in for the folder's `glslink.toml`.
    pub fn open(
        files: &Arc<Files>,
        settings: &Arc<Settings>,
        root: &Path,
        scope: Scope,
        text: Option<&str>,
    ) -> Result<Self> {
        let path = root.join(FILE_NAME);
        let has_file = scope == Scope::Folder && (text.is_some() || files.is_file(&path));
        let file = TomlFile(match text {
            None if has_file => files.text(&path)?,
            _ => Source::new(path.display().to_string(), text.unwrap_or_default()),
        });
        let config: Config = file.parse()?;
        check_variant_keys(&config, &file)?;
        let may_search = scope == Scope::Folder && !has_file && !settings.no_config_search;
        let implied = (may_search && files.is_file(&root.join(iris::PROPERTIES))).then_some(Preset::Iris);
        let preset = settings.preset.or(config.preset).or(implied);

        let mut listing = Listing::new(files, root, &file);
        let mut descriptions = vec![path];
        let mut sets = Sets::default();
        let mut options = Vec::new();
        let mut members = Vec::new();
        let engine = match preset {
            None => Engine::Plain,
            Some(Preset::Shadertoy) => Engine::Shadertoy,
            Some(Preset::Iris) => {
                let opened = iris::open(&mut listing, settings, &mut sets)?;
                descriptions.extend([iris::PROPERTIES, iris::DIMENSIONS].map(|name| root.join(name)));
                options = opened.options;
                members.extend(opened.programs.into_iter().map(|(shaders, enabled)| Member {
                    shaders,
                    table: None,
                    enabled,
                }));
                Engine::Iris(opened.pack)
            }
        };

        let mut excluded = BTreeSet::new();
        let nested = RefCell::new(Vec::new());
        members.extend(members_of_tables(&config, &mut listing, &mut excluded)?);
        if config.programs.is_empty() && scope == Scope::Folder && preset != Some(Preset::Iris) {
            let enters = |folder: &Path| {
                let is_nested = may_search && is_described(files, folder);
                nested.borrow_mut().extend(is_nested.then(|| folder.to_owned()));
                !is_nested
            };
            let all = listing.all(&enters);
            let found = if preset == Some(Preset::Shadertoy) { toys(files, all) } else { find::by_stem(all) };
            members.extend(found.into_iter().map(|shaders| Member { shaders, table: None, enabled: Set::ALL }));
        }

        let mut targets = HashMap::new();
        let of_tables = config.programs.iter().flat_map(|table| &table.get_ref().targets);
        for name in config.targets.iter().chain(of_tables).chain(config.variants.values().flat_map(|it| &it.targets)) {
            if !targets.contains_key(name.get_ref()) {
                let target = targets::find(files, name.get_ref(), root).map_err(|why| file.locate(why, name.span()))?;
                descriptions
                    .extend(Some(root.join(name.get_ref())).filter(|_| Target::named(name.get_ref()).is_none()));
                targets.insert(name.get_ref().clone(), Arc::new(target));
            }
        }
        let variant_exclusions =
            config.variants.values().map(|it| listing.matching_any(&it.exclude)).collect::<Result<_>>()?;
        let unreadable = listing.unreadable;

        add_options(&mut options, &config, &file)?;
        let (setting, possible) = choose_setting(&mut options, &config, &file, settings, &mut sets)?;
        let shared = Arc::new(Shared {
            files: files.clone(),
            settings: settings.clone(),
            engine,
            descriptions,
            edits: edits_of(&options, &setting).into(),
            options,
            setting,
            sets,
            possible,
            cache: Arc::default(),
            repeats: Memo::default(),
            opened: OnceLock::new(),
        });
        let mut tree = Self {
            root: root.into(),
            scope,
            policy: Policy::of_tree(settings, &config),
            file,
            config,
            shared,
            members: Vec::new(),
            programs: Vec::new(),
            excluded,
            nested: nested.into_inner(),
            unreadable,
            recipes: Recipes::default(),
            targets,
            variant_exclusions,
        };
        tree.programs = tree.plan(&members)?;
        tree.members = members;
        Ok(tree)
    }

    /// A program for each variant and target of each member. They learn from each other what is unused.
    pub fn plan(&mut self, members: &[Member]) -> Result<Vec<Program>> {
        let settings = self.shared.settings.clone();
        let asked: Vec<_> = settings.targets.iter().cloned().map(Arc::new).collect();
        let mut plans = Vec::new();
        let mut counts = HashMap::<String, usize>::new();
        let variants = self.config.variants.len();
        for variant in (0..variants).map(Some).chain((variants == 0).then_some(None)) {
            let name = variant.and_then(|index| Some(self.config.variants.get_index(index)?.0.get_ref().clone()));
            let is_wanted =
                settings.variants.is_empty() || name.as_ref().is_some_and(|it| settings.variants.contains(it));
            let mut recipes = HashMap::new();
            for member in members {
                let is_excluded =
                    |it: &ShaderFile| variant.is_some_and(|at| self.variant_exclusions[at].contains(&it.path));
                if member.shaders.iter().any(is_excluded) {
                    continue;
                }
                let targets = if asked.is_empty() { self.targets_of(member, variant) } else { asked.clone() };
                for path in member.shaders.iter().map(|shader| &shader.path).collect::<BTreeSet<_>>() {
                    *counts.entry(path.display().to_string()).or_default() += targets.len().max(1);
                }
                if !is_wanted {
                    continue;
                }
                let mut shaders = Vec::new();
                for shader in &member.shaders {
                    let recipe = match recipes.entry((member.table, shader.stage)) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(Arc::new(self.recipe(member.table, variant, shader.stage)?)),
                    };
                    shaders.push((shader.clone(), recipe.clone()));
                }
                for target in targets.iter().cloned().map(Some).chain(targets.is_empty().then_some(None)) {
                    plans.push((member, shaders.clone(), name.clone(), target));
                }
            }
        }

        let policy = self.policy.with_usage(Usage::new(counts));
        let program = |(number, (member, shaders, variant, target)): (usize, (&Member, _, _, _))| {
            let table = member.table.map(|index| self.config.programs[index].get_ref());
            Program(Arc::new(Plan {
                shared: self.shared.clone(),
                policy: policy.clone(),
                number,
                shaders,
                variant,
                target,
                is_separable: table.is_some_and(|table| table.separable),
                is_header: table.is_some_and(|table| !table.headers.is_empty()),
                enabled: member.enabled,
            }))
        };
        Ok(plans.into_iter().enumerate().map(program).collect())
    }

    /// A variant's targets win over a table's, which win over the file's.
    fn targets_of(&self, member: &Member, variant: Option<usize>) -> Vec<Arc<Target>> {
        let of_variant = variant.map(|index| &self.config.variants[index].targets);
        let of_table = member.table.map(|index| &self.config.programs[index].get_ref().targets);
        let names = [of_variant, of_table].into_iter().flatten().find(|names| !names.is_empty());
        names.unwrap_or(&self.config.targets).iter().map(|name| self.targets[name.get_ref()].clone()).collect()
    }

    fn recipe(&mut self, table: Option<usize>, variant: Option<usize>, stage: Stage) -> Result<Recipe> {
        let Shared { files, settings, engine, .. } = &*self.shared;
        let layers = Layers {
            source: &self.config.source,
            table: table.map(|index| &self.config.programs[index].get_ref().source),
            variant: variant.map(|index| &self.config.variants[index]),
        };
        let search = Search { root: matches!(engine, Engine::Iris(_)).then(|| self.root.clone()), ..Search::default() };
        let mut recipe =
            self.recipes.make(layers, stage, search, &Listing::new(files, &self.root, &self.file), settings)?;
        if self.scope == Scope::LooseFiles && settings.include_dirs.is_empty() && settings.preset.is_none() {
            recipe.search = None;
        }
        Ok(recipe)
    }
}

/// Each program once, in the order of the tables.
fn members_of_tables(
    config: &Config,
    listing: &mut Listing<'_>,
    all_excluded: &mut BTreeSet<PathBuf>,
) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    let mut seen = HashSet::new();
    for (index, table) in config.programs.iter().enumerate() {
        let rules = table.get_ref();
        let excluded = listing.matching_any(&rules.exclude)?;
        // The same files are another program if their table has settings of its own.
        let has_settings = rules.separable || !rules.targets.is_empty() || !rules.source.is_empty();
        let identity = (has_settings.then_some(index), rules.headers.is_empty());
        for shaders in find::programs(table, &excluded, listing)? {
            if seen.insert((shaders.clone(), identity)) {
                members.push(Member { shaders, table: Some(index), enabled: Set::ALL });
            }
        }
        all_excluded.extend(excluded);
    }
    Ok(members)
}

/// The files that define `mainImage`, and those of which that cannot be known.
fn toys(files: &Files, mut all: Vec<PathBuf>) -> Vec<Shaders> {
    let is_toy = |path: &Path| files.text(path).ok().is_none_or(|source| shadertoy::defines_main_image(source.text()));
    all.retain(|path| stage_name::is_shader_name(path) && is_toy(path));
    all.into_iter().map(|path| vec![ShaderFile::new(Stage::Fragment, path)]).collect()
}

/// One type reads every layer, but only a variant has all its keys.
fn check_variant_keys(config: &Config, file: &TomlFile) -> Result<()> {
    let variants: HashSet<*const Layer> = config.variants.values().map(std::ptr::from_ref).collect();
    let others = config.layers().filter(|&layer| !variants.contains(&std::ptr::from_ref(layer)));
    if let Some(misplaced) = others.flat_map(|layer| layer.targets.iter().chain(&layer.exclude)).next() {
        return Err(file.error(
            "`targets` and `exclude` belong directly in a `[[programs]]` table or a variant",
            misplaced.span(),
        ));
    }
    Ok(())
}
