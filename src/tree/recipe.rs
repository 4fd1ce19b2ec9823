//! How one stage is put together: the layers of `glslink.toml`, merged in their order.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::config::{Defines, Layer, Pattern};
use super::error::Result;
use super::filter::Filter;
use super::find::ShaderFile;
use super::includes::{Rewriter, Search};
use super::listing::Listing;
use super::repeats::Surroundings;
use super::replace::Rule;
use super::settings::Settings;
use crate::Stage;
use crate::target::Version;

/// Each macro's replacement, or `None` to leave it undefined.
pub type Macros = IndexMap<String, Option<String>>;

#[derive(Clone, Default)]
pub struct Recipe {
    pub version: Option<Version>,
    pub forced_version: Option<Version>,
    pub defines: Macros,
    pub overrides: Macros,
    pub preludes: Vec<PathBuf>,
    pub epilogues: Vec<PathBuf>,
    pub hoist_extensions: bool,
    /// Without one, there is no `#include`.
    pub search: Option<Arc<Search>>,
    pub rewriter: Arc<Rewriter>,
    pub filter: Option<Arc<Filter>>,
}

impl Recipe {
    /// `None` if a filter decides the text.
    pub fn surroundings(&self, file: &ShaderFile) -> Option<Surroundings> {
        let search = self.search.as_ref().filter(|_| self.filter.is_none())?;
        Some(Surroundings {
            file: file.path.clone(),
            stage: file.stage,
            versions: [self.version, self.forced_version],
            preludes: self.preludes.clone(),
            epilogues: self.epilogues.clone(),
            hoist_extensions: self.hoist_extensions,
            includes: [Arc::as_ptr(search).addr(), Arc::as_ptr(&self.rewriter).addr()],
        })
    }
}

/// The layers of a program, in the order in which they apply. Each is followed by its stage's.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    pub source: &'a Layer,
    pub table: Option<&'a Layer>,
    pub variant: Option<&'a Layer>,
}

/// What the recipes of a tree share. Rules and filters are known by their places in the file.
#[derive(Default)]
pub struct Recipes {
    pub rules: IndexMap<usize, Arc<Rule>>,
    searches: HashSet<Arc<Search>>,
    rewriters: HashMap<Vec<usize>, Arc<Rewriter>>,
    filters: HashMap<usize, Arc<Filter>>,
}

fn merge(macros: &mut Macros, more: &Defines) {
    macros.extend(more.iter().map(|(name, value)| (name.get_ref().clone(), value.0.replacement())));
}

impl Recipes {
    /// `search` is what the layers add to.
    pub fn make(
        &mut self,
        layers: Layers<'_>,
        stage: Stage,
        mut search: Search,
        listing: &Listing<'_>,
        settings: &Settings,
    ) -> Result<Recipe> {
        let Layers { source, table, variant } = layers;
        let outer = [Some(source), table, variant].into_iter().flatten();
        let ordered: Vec<&Layer> = outer.flat_map(|layer| [Some(layer), layer.of_stage(stage)]).flatten().collect();
        let paths = |written: &[Pattern]| written.iter().map(|path| listing.file(path)).collect::<Result<Vec<_>>>();

        let mut recipe = Recipe::default();
        if source.include_directives.is_none() {
            search.directives.push("include".into());
        }
        for &layer in &ordered {
            // A variant's own prelude stands in the place of that of `[source]`.
            let prelude = match variant {
                Some(variant) if std::ptr::eq(layer, variant) => None,
                Some(variant) if std::ptr::eq(layer, source) => variant.prelude.as_ref().or(source.prelude.as_ref()),
                _ => layer.prelude.as_ref(),
            };
            recipe.preludes.extend(paths(prelude.map_or(&[], Vec::as_slice))?);
            recipe.epilogues.extend(paths(&layer.epilogue)?);
            recipe.version = layer.version.as_ref().map(|version| version.get_ref().0).or(recipe.version);
            recipe.forced_version = layer.force_version.map(|version| version.0).or(recipe.forced_version);
            recipe.hoist_extensions = layer.hoist_extensions.unwrap_or(recipe.hoist_extensions);
            merge(&mut recipe.defines, &layer.defines);
            merge(&mut recipe.overrides, &layer.overrides);
            extend_search(&mut search, layer, listing)?;
        }
        search.folders.extend_from_slice(&settings.include_dirs);
        let search = self.searches.get(&search).cloned().unwrap_or_else(|| search.into());
        self.searches.insert(search.clone());
        recipe.search = Some(search);
        recipe.rewriter = self.rewriter(&ordered, listing)?;
        recipe.filter = self.filter(&ordered, listing, settings)?;
        Ok(recipe)
    }

    fn rewriter(&mut self, layers: &[&Layer], listing: &Listing<'_>) -> Result<Arc<Rewriter>> {
        let mut places = Vec::new();
        for written in layers.iter().flat_map(|layer| &layer.replace) {
            let place = written.pattern.span().start;
            if !self.rules.contains_key(&place) {
                self.rules.insert(place, Rule::new(written, listing.config)?.into());
            }
            places.push(place);
        }
        let rules = places.iter().map(|place| self.rules[place].clone()).collect();
        Ok(self.rewriters.entry(places).or_insert_with(|| Rewriter::new(rules).into()).clone())
    }

    /// The last layer that has the key decides. An empty list turns the filter off.
    fn filter(&mut self, layers: &[&Layer], listing: &Listing<'_>, settings: &Settings) -> Result<Option<Arc<Filter>>> {
        let Some(words) = layers.iter().rev().find_map(|layer| layer.filter.as_ref()) else { return Ok(None) };
        let Some((program, arguments)) = words.get_ref().split_first() else { return Ok(None) };
        if !settings.allow_filter {
            let message = "a filter runs a command; if you trust this folder, pass `--allow-filter`";
            return Err(listing.config.error(message, words.span()));
        }
        let new = || Filter::new(program, arguments, listing.root, listing.files).into();
        Ok(Some(self.filters.entry(words.span().start).or_insert_with(new).clone()))
    }
}

fn extend_search(search: &mut Search, layer: &Layer, listing: &Listing<'_>) -> Result<()> {
    search.directives.extend(layer.include_directives.iter().flatten().cloned());
    for folder in &layer.include_dirs {
        search.folders.push(listing.folder(folder)?);
    }
    for (prefix, folder) in &layer.include_aliases {
        search.aliases.retain(|(known, _)| known != prefix);
        search.aliases.push((prefix.clone(), listing.folder(folder)?));
    }
    Ok(())
}
