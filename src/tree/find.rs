//! Which files form programs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use glslink::Stage;
use indexmap::IndexSet;
use toml::Spanned;

use super::config::{Objects, Programs};
use super::listing::Listing;
use super::{ShaderFile, stage_name};

type Program = Vec<ShaderFile>;

fn shader(stage: Stage, path: PathBuf) -> ShaderFile {
    ShaderFile { stage, path, stage_macro: None }
}

/// Each program once, in the order of the tables. Without any table, every stage file takes part.
pub fn programs(tables: &[Spanned<Programs>], listing: &mut Listing<'_>) -> Result<IndexSet<Program>> {
    if tables.is_empty() {
        return Ok(by_stem(listing.all(), None).collect());
    }
    let mut found = IndexSet::new();
    for table in tables {
        let (rules, config) = (table.get_ref(), listing.config);
        let excluded = listing.matching_any(&rules.exclude)?;
        let names_stages = rules.stages().next().is_some();
        if names_stages && (!rules.files.is_empty() || !rules.stage_macros.is_empty() || rules.default_vertex.is_some())
        {
            return Err(config
                .error("stages by name cannot stand with `files`, `stage-macros` or `default-vertex`", table.span()));
        }
        let programs =
            if names_stages { by_name(rules, &excluded, listing)? } else { by_files(rules, &excluded, listing)? };
        if programs.is_empty() {
            return Err(config.error(
                "this makes no program: it needs stages by name, or `files` that are stage files",
                table.span(),
            ));
        }
        found.extend(programs);
    }
    Ok(found)
}

fn by_files(rules: &Programs, excluded: &BTreeSet<PathBuf>, listing: &mut Listing<'_>) -> Result<Vec<Program>> {
    let files = &listing.matching_any(&rules.files)? - excluded;
    if rules.stage_macros.is_empty() {
        let default_vertex = rules.default_vertex.as_ref().map(|path| listing.file(path)).transpose()?;
        return Ok(by_stem(files, default_vertex).collect());
    }
    let stages = |path: PathBuf| {
        let each = rules
            .stage_macros
            .iter()
            .map(|(stage, name)| ShaderFile { stage_macro: Some(name.clone()), ..shader(stage.0, path.clone()) });
        each.collect::<BTreeSet<_>>().into_iter().collect()
    };
    Ok(files.into_iter().map(stages).collect())
}

/// Groups the files of one folder and stem. A compute shader links with nothing else, so it stands apart.
pub fn by_stem(
    files: impl IntoIterator<Item = PathBuf>,
    default_vertex: Option<PathBuf>,
) -> impl Iterator<Item = Program> {
    let mut groups: BTreeMap<_, Program> = BTreeMap::new();
    for path in files {
        if let Some((stage, stem)) = stage_name::of_file(&path) {
            groups.entry((stem, stage == Stage::Compute)).or_default().push(shader(stage, path));
        }
    }
    groups.into_values().map(move |mut program| {
        let has = |stage| program.iter().any(|shader| shader.stage == stage);
        program.extend(
            default_vertex
                .clone()
                .filter(|_| has(Stage::Fragment) && !has(Stage::Vertex))
                .map(|path| shader(Stage::Vertex, path)),
        );
        program.sort();
        program
    })
}

/// One program for each way to choose a match for each stage.
fn by_name(rules: &Programs, excluded: &BTreeSet<PathBuf>, listing: &mut Listing<'_>) -> Result<Vec<Program>> {
    const MOST: usize = 1 << 20;
    let mut programs = vec![Program::new()];
    for (stage, objects) in rules.stages() {
        let mut matching = |pattern: &String| -> Result<Program> {
            let paths = listing.matching(pattern, objects.span())?.into_iter().filter(|path| !excluded.contains(path));
            Ok(paths.map(|path| shader(stage, path)).collect())
        };
        let choices: Vec<Program> = match objects.get_ref() {
            Objects::Each(pattern) => matching(pattern)?.into_iter().map(|shader| vec![shader]).collect(),
            Objects::Together(patterns) => vec![patterns.iter().map(matching).collect::<Result<Vec<_>>>()?.concat()],
        };
        if programs.len().saturating_mul(choices.len()) > MOST {
            return Err(listing
                .config
                .error(format!("this makes more than the limit of {MOST} programs"), objects.span()));
        }
        programs =
            programs.iter().flat_map(|start| choices.iter().map(move |choice| [&start[..], choice].concat())).collect();
    }
    programs.retain(|program| !program.is_empty());
    Ok(programs)
}
