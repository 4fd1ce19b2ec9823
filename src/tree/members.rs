//! The files of each of a tree's programs, before variants and targets multiply them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::config::{Config, Preset};
use super::description::{Description, Scope, is_described};
use super::error::Result;
use super::files::Files;
use super::find::{self, ShaderFile, Shaders};
use super::listing::Listing;
use super::{shadertoy, stage_name};
use crate::Stage;
use crate::frontend::explore::Set;

#[derive(Clone)]
pub struct Member {
    pub shaders: Shaders,
    /// The index of the `[[programs]]` table that made it.
    pub table: Option<usize>,
    /// The settings in which the engine builds it.
    pub enabled: Set,
}

impl Member {
    /// One that is in no table, and always on.
    pub fn new(shaders: Shaders) -> Self {
        Self { shaders, table: None, enabled: Set::ALL }
    }
}

#[derive(Default)]
pub struct Found {
    pub members: Vec<Member>,
    /// The files that an `exclude` of a table names.
    pub excluded: BTreeSet<PathBuf>,
    /// The folders below the root that have descriptions of their own, if it has none.
    pub nested: Vec<PathBuf>,
}

/// Those of the tables. Without any, every stage file takes part, unless Iris finds the programs.
pub fn find(description: &Description, listing: &mut Listing<'_>) -> Result<Found> {
    let Description { config, scope, preset, .. } = description;
    if *scope == Scope::Neighbours {
        Ok(of_neighbours(listing))
    } else if config.programs.is_empty() && *scope == Scope::Folder && *preset != Some(Preset::Iris) {
        Ok(of_folder(description, listing))
    } else {
        of_tables(config, listing)
    }
}

fn of_folder(description: &Description, listing: &mut Listing<'_>) -> Found {
    let files = listing.files;
    let nested = RefCell::new(Vec::new());
    let all = listing.all(&|folder| {
        let is_nested = description.may_guess && is_described(files, folder);
        nested.borrow_mut().extend(is_nested.then(|| folder.to_owned()));
        !is_nested
    });
    let nested = nested.into_inner();

    let is_shadertoy = description.preset == Some(Preset::Shadertoy);
    let mut programs = if is_shadertoy { Vec::new() } else { find::by_stem(all.iter().cloned()) };
    if is_shadertoy || description.may_guess && programs.is_empty() && nested.is_empty() {
        programs = toys(files, all);
    }
    Found { members: programs.into_iter().map(Member::new).collect(), excluded: BTreeSet::new(), nested }
}

/// Pairs the files of one folder by any of the usual names, such as `sky.vert` or `sky_vs.glsl`.
fn of_neighbours(listing: &Listing<'_>) -> Found {
    let files = listing.files;
    let mut groups = BTreeMap::<(String, bool), Shaders>::new();
    let mut unmarked = Vec::new();
    for name in files.walk(listing.root, 1, &|_| false).files {
        let path = files.name(&listing.root.join(&name));
        let by_extension = stage_name::of_file(&name).map(|(stage, stem)| (stage, stem.display().to_string()));
        let by_marker = || stage_name::marked(&name).map(|it| (it.stage, format!("{}*{}", it.before, it.after)));
        match by_extension.or_else(by_marker) {
            Some((stage, stem)) => {
                groups.entry((stem, stage == Stage::Compute)).or_default().push(ShaderFile::new(stage, path));
            }
            None => unmarked.push(path),
        }
    }
    let mut programs: Vec<Shaders> = groups.into_values().collect();
    for shaders in &mut programs {
        shaders.sort();
    }
    unmarked.retain(|path| stage_name::is_shader_name(path));
    unmarked.retain(|path| files.text(path).is_ok_and(|source| shadertoy::is_lone(source.text())));
    programs.extend(toys(files, unmarked));
    Found { members: programs.into_iter().map(Member::new).collect(), ..Found::default() }
}

/// The files that define `mainImage`, and those of which that cannot be known.
fn toys(files: &Files, mut all: Vec<PathBuf>) -> Vec<Shaders> {
    let is_toy = |path: &Path| files.text(path).ok().is_none_or(|source| shadertoy::defines_main_image(source.text()));
    all.retain(|path| stage_name::is_shader_name(path) && is_toy(path));
    all.into_iter().map(|path| vec![ShaderFile::new(Stage::Fragment, path)]).collect()
}

/// Each program once, in the order of the tables.
fn of_tables(config: &Config, listing: &mut Listing<'_>) -> Result<Found> {
    let mut found = Found::default();
    let mut seen = HashSet::new();
    for (index, table) in config.programs.iter().enumerate() {
        let rules = table.get_ref();
        let excluded = listing.matching_any(&rules.exclude)?;
        // The same files are another program if their table has settings of its own.
        let has_settings = rules.separable || !rules.targets.is_empty() || !rules.source.is_empty();
        let identity = (has_settings.then_some(index), rules.headers.is_empty());
        for shaders in find::programs(table, &excluded, listing)? {
            if seen.insert((shaders.clone(), identity)) {
                found.members.push(Member { table: Some(index), ..Member::new(shaders) });
            }
        }
        found.excluded.extend(excluded);
    }
    Ok(found)
}
