//! Which files form the programs of a `[[programs]]` table.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;

use super::config::{Objects, Programs};
use super::error::Result;
use super::files::folder_of;
use super::listing::{Listing, NAME};
use super::stage_name;
use crate::Stage;

const MOST_PROGRAMS: usize = 1 << 20;

/// One shader object of a program.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderFile {
    pub stage: Stage,
    pub path: PathBuf,
    /// The macro that selects this stage in a file that holds several.
    pub stage_macro: Option<String>,
}

impl ShaderFile {
    pub fn new(stage: Stage, path: PathBuf) -> Self {
        Self { stage, path, stage_macro: None }
    }
}

/// The shaders of one program.
pub type Shaders = Vec<ShaderFile>;

/// The programs of a table. There is at least one.
pub fn programs(
    table: &Spanned<Programs>,
    excluded: &BTreeSet<PathBuf>,
    listing: &mut Listing<'_>,
) -> Result<Vec<Shaders>> {
    let rules = table.get_ref();
    let refuse = |listing: &Listing<'_>, message: &str| Err(listing.config.error(message, table.span()));
    let names_stages = rules.stages().next().is_some();
    let has_files = !rules.files.is_empty() || !rules.stage_macros.is_empty();
    let default_vertex = rules.default_vertex.as_ref().map(|path| listing.file(path)).transpose()?;

    let mut programs = if !rules.headers.is_empty() {
        if names_stages || has_files || default_vertex.is_some() {
            return refuse(listing, "`headers` cannot stand with stages by name, `files` or `default-vertex`");
        }
        let headers = &listing.matching_any(&rules.headers)? - excluded;
        headers.into_iter().map(|path| vec![ShaderFile::new(Stage::Fragment, path)]).collect()
    } else if names_stages {
        if has_files {
            return refuse(listing, "stages by name cannot stand with `files` or `stage-macros`");
        }
        by_name(rules, excluded, listing)?
    } else {
        by_files(rules, &listing.matching_any(&rules.files)? - excluded)
    };
    if let Some(path) = default_vertex.filter(|_| rules.stage_macros.is_empty()) {
        add_default_vertex(&mut programs, &path);
    }
    if programs.is_empty() {
        return refuse(listing, "this makes no program: it needs stages by name, or `files` that are stage files");
    }
    Ok(programs)
}

fn add_default_vertex(programs: &mut Vec<Shaders>, path: &Path) {
    programs.retain(|program| !matches!(&program[..], [only] if only.path == path));
    for program in programs {
        let has = |stage| program.iter().any(|shader| shader.stage == stage);
        if has(Stage::Fragment) && !has(Stage::Vertex) {
            program.insert(0, ShaderFile::new(Stage::Vertex, path.into()));
        }
    }
}

fn by_files(rules: &Programs, files: BTreeSet<PathBuf>) -> Vec<Shaders> {
    if rules.stage_macros.is_empty() {
        return by_stem(files);
    }
    let stages = |path: PathBuf| {
        let mut shaders = Shaders::new();
        for (stage, name) in &rules.stage_macros {
            shaders.push(ShaderFile { stage: stage.0, path: path.clone(), stage_macro: Some(name.clone()) });
        }
        shaders.sort();
        shaders
    };
    files.into_iter().map(stages).collect()
}

/// Groups the files of one folder and stem. A compute shader links with nothing else, so it stands apart.
pub fn by_stem(files: impl IntoIterator<Item = PathBuf>) -> Vec<Shaders> {
    let mut groups: BTreeMap<_, Shaders> = BTreeMap::new();
    for path in files {
        if let Some((stage, stem)) = stage_name::of_file(&path) {
            groups.entry((stem, stage == Stage::Compute)).or_default().push(ShaderFile::new(stage, path));
        }
    }
    for program in groups.values_mut() {
        program.sort();
    }
    groups.into_values().collect()
}

/// A text for `<name>`, with the folder if files pair only within one.
type Name = (PathBuf, String);

/// The files that one pattern of a stage matches.
enum Matches {
    Always(Vec<PathBuf>),
    ByName(BTreeMap<Name, Vec<PathBuf>>),
}

struct NamedStage<'a> {
    stage: Stage,
    objects: &'a Spanned<Objects>,
    patterns: Vec<Matches>,
}

impl NamedStage<'_> {
    /// The ways to fill the stage for a name, or `None` if it has no file of that name.
    fn choices(&self, name: Option<&Name>) -> Option<Vec<Shaders>> {
        let mut shaders = Shaders::new();
        for matches in &self.patterns {
            let paths = match matches {
                Matches::Always(paths) => paths,
                Matches::ByName(by_name) => by_name.get(name?)?,
            };
            shaders.extend(paths.iter().map(|path| ShaderFile::new(self.stage, path.clone())));
        }
        Some(match self.objects.get_ref() {
            Objects::Each(_) => shaders.into_iter().map(|shader| vec![shader]).collect(),
            Objects::Together(_) => vec![shaders],
        })
    }
}

/// For each text of `<name>`, one program for each way to choose a match for each stage.
fn by_name(rules: &Programs, excluded: &BTreeSet<PathBuf>, listing: &mut Listing<'_>) -> Result<Vec<Shaders>> {
    let all_patterns =
        rules.stages().flat_map(|(_, objects)| objects.get_ref().patterns().iter().zip([objects].into_iter().cycle()));
    let with_name: Vec<_> = all_patterns.filter(|(pattern, _)| pattern.contains(NAME)).collect();
    // `**/<name>.vs` and `**/<name>.fs` mean the files of one folder.
    let folders: BTreeSet<_> = with_name.iter().map(|(pattern, _)| folder_of(Path::new(pattern))).collect();
    let pairs_in_folders = folders.len() == 1;

    let mut names = BTreeSet::new();
    let mut stages = Vec::new();
    for (stage, objects) in rules.stages() {
        let mut patterns = Vec::new();
        for pattern in objects.get_ref().patterns() {
            let matches = matches_of(pattern, objects.span(), excluded, pairs_in_folders, listing)?;
            if let Matches::ByName(by_name) = &matches {
                names.extend(by_name.keys().cloned());
            }
            patterns.push(matches);
        }
        stages.push(NamedStage { stage, objects, patterns });
    }
    if let Some((pattern, objects)) = with_name.first().filter(|_| names.is_empty()) {
        return Err(listing.no_match(pattern, objects.span()));
    }

    let mut programs = Vec::new();
    for name in names.iter().map(Some).chain(with_name.is_empty().then_some(None)) {
        let mut partial = vec![Shaders::new()];
        for (stage, choices) in stages.iter().filter_map(|stage| Some((stage, stage.choices(name)?))) {
            if programs.len() + partial.len().saturating_mul(choices.len()) > MOST_PROGRAMS {
                let message = format!("this makes more than the limit of {MOST_PROGRAMS} programs");
                return Err(listing.config.error(message, stage.objects.span()));
            }
            let extended = |start| choices.iter().map(move |choice| [start, choice].map(Vec::as_slice).concat());
            partial = partial.iter().flat_map(extended).collect();
        }
        for mut program in partial {
            // A compute shader that only shares its name with others is a program of its own.
            let compute = program.extract_if(.., |it| it.stage == Stage::Compute && name.is_some()).collect();
            programs.extend([program, compute].into_iter().filter(|shaders: &Shaders| !shaders.is_empty()));
        }
    }
    Ok(programs)
}

fn matches_of(
    pattern: &str,
    span: Range<usize>,
    excluded: &BTreeSet<PathBuf>,
    pairs_in_folders: bool,
    listing: &mut Listing<'_>,
) -> Result<Matches> {
    if !pattern.contains(NAME) {
        let mut paths = listing.matching(pattern, span)?;
        paths.retain(|path| !excluded.contains(path));
        return Ok(Matches::Always(paths));
    }
    let mut by_name = BTreeMap::<Name, Vec<PathBuf>>::new();
    for (name, path) in listing.matching_names(pattern, span)? {
        let folder = if pairs_in_folders { folder_of(&path).into() } else { PathBuf::new() };
        if !excluded.contains(&path) {
            by_name.entry((folder, name)).or_default().push(path);
        }
    }
    Ok(Matches::ByName(by_name))
}
