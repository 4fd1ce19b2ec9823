//! Reads what describes a tree: its `glslink.toml`, and the target files that that names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::{Config, FILE_NAME, Layer, Preset};
use super::error::Result;
use super::files::Files;
use super::settings::Settings;
use super::toml_file::TomlFile;
use super::{iris, targets};
use crate::{Source, Target};

/// How much of a tree there is to open.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// A folder with a description, or without one.
    Folder,
    /// The files of a folder without a description, and none of the folders in it.
    Neighbours,
    /// No folder: only files that are named. Drivers have no `#include`, so these get it only with `-I`.
    LooseFiles,
}

/// Whether a folder has a file that makes it a tree of its own.
pub fn is_described(files: &Files, folder: &Path) -> bool {
    files.is_file(&folder.join(FILE_NAME)) || files.is_file(&folder.join(iris::PROPERTIES))
}

pub struct Description {
    pub root: PathBuf,
    pub scope: Scope,
    /// It is empty if the folder has none.
    pub file: TomlFile,
    pub config: Config,
    pub preset: Option<Preset>,
    /// Whether nothing describes the tree, so that its contents may tell what it is.
    pub may_guess: bool,
    /// The targets that it names.
    pub targets: HashMap<String, Arc<Target>>,
}

impl Description {
    /// `text` stands in for the folder's `glslink.toml`.
    pub fn read(files: &Files, settings: &Settings, root: &Path, scope: Scope, text: Option<&str>) -> Result<Self> {
        let path = root.join(FILE_NAME);
        let has_file = scope == Scope::Folder && (text.is_some() || files.is_file(&path));
        let file = TomlFile(match text {
            None if has_file => files.text(&path)?,
            _ => Source::new(path.display().to_string(), text.unwrap_or_default()),
        });
        let config: Config = if file.0.text().is_empty() { Config::default() } else { file.parse()? };
        check_variant_keys(&config, &file)?;

        let may_guess = !has_file && !settings.no_config_search;
        let is_pack = may_guess && scope == Scope::Folder && files.is_file(&root.join(iris::PROPERTIES));
        let preset = settings.preset.or(config.preset).or(is_pack.then_some(Preset::Iris));

        let mut targets = HashMap::new();
        let of_tables = config.programs.iter().flat_map(|table| &table.get_ref().targets);
        let of_variants = config.variants.values().flat_map(|variant| &variant.targets);
        for name in config.targets.iter().chain(of_tables).chain(of_variants) {
            let target = targets::find(files, name.get_ref(), root).map_err(|why| file.locate(why, name.span()))?;
            targets.insert(name.get_ref().clone(), Arc::new(target));
        }
        Ok(Self { root: root.into(), scope, file, config, preset, may_guess, targets })
    }

    /// The files that it is read from, or would be.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut names = vec![FILE_NAME];
        if self.preset == Some(Preset::Iris) {
            names.extend([iris::PROPERTIES, iris::DIMENSIONS]);
        }
        names.extend(self.targets.keys().map(String::as_str).filter(|name| Target::named(name).is_none()));
        names.into_iter().map(|name| self.root.join(name)).collect()
    }
}

/// One type reads every layer, but only a variant has all its keys.
fn check_variant_keys(config: &Config, file: &TomlFile) -> Result<()> {
    let variants: HashSet<*const Layer> = config.variants.values().map(std::ptr::from_ref).collect();
    let others = config.layers().filter(|&layer| !variants.contains(&std::ptr::from_ref(layer)));
    if let Some(misplaced) = others.flat_map(|layer| layer.targets.iter().chain(&layer.exclude)).next() {
        let message = "`targets` and `exclude` belong directly in a `[[programs]]` table or a variant";
        return Err(file.error(message, misplaced.span()));
    }
    Ok(())
}
