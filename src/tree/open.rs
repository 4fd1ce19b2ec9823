//! Opens one tree, and makes a program for each variant and target of each of its members.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::choose::{add_options, choose_setting};
use super::config::{Layer, Preset, Programs};
use super::description::{Description, Scope};
use super::error::{Error, Result};
use super::files::Files;
use super::find::ShaderFile;
use super::includes::Search;
use super::iris;
use super::listing::Listing;
use super::members::{self, Found, Member};
use super::memo::Memo;
use super::policy::Policy;
use super::program::{Engine, Plan, Program, Shared, edits_of};
use super::recipe::{Layers, Recipe, Recipes};
use super::settings::Settings;
use super::usage::Usage;
use crate::frontend::explore::Sets;
use crate::{Stage, Target};

pub struct Tree {
    pub description: Description,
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
    /// For each variant, the files that it excludes.
    variant_exclusions: Vec<BTreeSet<PathBuf>>,
}

/// A member, in the variant with this index if the tree has any.
#[derive(Clone, Copy)]
struct InVariant<'a> {
    member: &'a Member,
    variant: Option<usize>,
}

impl Tree {
    pub fn open(files: &Arc<Files>, settings: &Arc<Settings>, description: Description) -> Result<Self> {
        let Description { root, file, config, .. } = &description;
        let mut listing = Listing::new(files, root, file);
        let Found { mut members, excluded, nested } = members::find(&description, &mut listing)?;
        let mut sets = Sets::default();
        let mut options = Vec::new();
        let engine = match description.preset {
            None if description.may_guess => Engine::Unknown,
            None => Engine::Plain,
            Some(Preset::Shadertoy) => Engine::Shadertoy,
            Some(Preset::Iris) => {
                let opened = iris::open(&mut listing, settings, &mut sets)?;
                let of_pack = opened.programs.into_iter();
                members.extend(of_pack.map(|(shaders, enabled)| Member { enabled, ..Member::new(shaders) }));
                options = opened.options;
                Engine::Iris(opened.pack)
            }
        };
        let exclusions = config.variants.values().map(|variant| listing.matching_any(&variant.exclude));
        let variant_exclusions = exclusions.collect::<Result<_>>()?;
        let unreadable = listing.unreadable;

        add_options(&mut options, config, file)?;
        let (setting, possible) = choose_setting(&mut options, config, file, settings, &mut sets)?;
        let shared = Arc::new(Shared {
            files: files.clone(),
            settings: settings.clone(),
            engine,
            descriptions: description.files(),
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
            policy: Policy::of_tree(settings, config),
            description,
            shared,
            members: Vec::new(),
            programs: Vec::new(),
            excluded,
            nested,
            unreadable,
            recipes: Recipes::default(),
            variant_exclusions,
        };
        tree.programs = tree.plan(&members)?;
        tree.members = members;
        Ok(tree)
    }

    pub fn table_of(&self, member: &Member) -> Option<&Programs> {
        member.table.map(|index| self.description.config.programs[index].get_ref())
    }

    pub fn is_header(&self, member: &Member) -> bool {
        self.table_of(member).is_some_and(|table| !table.headers.is_empty())
    }

    fn variant(&self, index: Option<usize>) -> Option<(&String, &Layer)> {
        self.description.config.variants.get_index(index?).map(|(name, layer)| (name.get_ref(), layer))
    }

    /// The programs of some members, in the variants that the user wants. They learn from each other what is unused.
    pub fn plan(&mut self, members: &[Member]) -> Result<Vec<Program>> {
        let all = self.in_variants(members);
        let policy = self.policy.with_usage(self.usage_among(&all));
        let mut recipes = HashMap::new();
        let mut programs = Vec::new();
        for one @ InVariant { member, variant } in all {
            let name = self.variant(variant).map(|(name, _)| name.clone());
            let wanted = &self.shared.settings.variants;
            if !wanted.is_empty() && name.as_ref().is_none_or(|name| !wanted.contains(name)) {
                continue;
            }
            let mut shaders = Vec::new();
            for shader in &member.shaders {
                let recipe = match recipes.entry((member.table, variant, shader.stage)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(Arc::new(self.recipe(one, shader.stage)?)),
                };
                shaders.push((shader.clone(), recipe.clone()));
            }
            for target in self.targets_of(one) {
                programs.push(Program(Arc::new(Plan {
                    shared: self.shared.clone(),
                    policy: policy.clone(),
                    number: programs.len(),
                    shaders: shaders.clone(),
                    variant: name.clone(),
                    target,
                    is_separable: self.table_of(member).is_some_and(|table| table.separable),
                    is_header: self.is_header(member),
                    enabled: member.enabled,
                })));
            }
        }
        Ok(programs)
    }

    /// Each member in each variant that does not exclude it.
    fn in_variants<'a>(&self, members: &'a [Member]) -> Vec<InVariant<'a>> {
        if self.variant_exclusions.is_empty() {
            return members.iter().map(|member| InVariant { member, variant: None }).collect();
        }
        let mut all = Vec::new();
        for (index, excluded) in self.variant_exclusions.iter().enumerate() {
            let is_excluded = |shader: &ShaderFile| excluded.contains(&shader.path);
            let kept = members.iter().filter(|member| !member.shaders.iter().any(is_excluded));
            all.extend(kept.map(|member| InVariant { member, variant: Some(index) }));
        }
        all
    }

    fn usage_among(&self, all: &[InVariant<'_>]) -> Usage {
        let mut counts = HashMap::<String, usize>::new();
        for &one in all {
            let targets = self.targets_of(one).len();
            for path in BTreeSet::from_iter(one.member.shaders.iter().map(|shader| &shader.path)) {
                *counts.entry(path.display().to_string()).or_default() += targets;
            }
        }
        Usage::new(counts)
    }

    /// The user's win over a variant's, those over a table's, and those over the file's. `None` goes by the version.
    fn targets_of(&self, InVariant { member, variant }: InVariant<'_>) -> Vec<Option<Arc<Target>>> {
        if let asked @ [_, ..] = &self.shared.settings.targets[..] {
            return asked.iter().map(|target| Some(Arc::new(target.clone()))).collect();
        }
        let of_variant = self.variant(variant).map(|(_, layer)| &layer.targets);
        let of_table = self.table_of(member).map(|table| &table.targets);
        let mut lists = [of_variant, of_table, Some(&self.description.config.targets)].into_iter().flatten();
        match lists.find(|names| !names.is_empty()) {
            Some(names) => names.iter().map(|name| Some(self.description.targets[name.get_ref()].clone())).collect(),
            None => vec![None],
        }
    }

    fn recipe(&mut self, InVariant { member, variant }: InVariant<'_>, stage: Stage) -> Result<Recipe> {
        let Shared { files, settings, .. } = &*self.shared;
        let Description { root, scope, file, config, preset, .. } = &self.description;
        let layers = Layers {
            source: &config.source,
            table: member.table.map(|index| &config.programs[index].get_ref().source),
            variant: variant.map(|index| &config.variants[index]),
        };
        let search = Search { root: (*preset == Some(Preset::Iris)).then(|| root.clone()), ..Search::default() };
        let mut recipe = self.recipes.make(layers, stage, search, &Listing::new(files, root, file), settings)?;
        if *scope == Scope::LooseFiles && settings.include_dirs.is_empty() && preset.is_none() {
            recipe.search = None;
        }
        Ok(recipe)
    }
}
