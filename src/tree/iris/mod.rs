//! The `iris` preset: a Minecraft shader pack, as version 1.8 of the Iris loader builds it.
//!
//! | Module | Knows |
//! |---|---|
//! | `programs` | Which files form programs |
//! | `scan` | The includes and the options, both read line by line |
//! | `properties` | `shaders.properties`: the menus, and which settings turn a program on |
//! | `macros` | What the loader defines |
//! | `mend` | What the loader changes in the preprocessed tokens |

mod macros;
mod mend;
mod programs;
mod properties;
mod scan;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::mend::Mender;
use self::properties::Properties;
use super::error::Result;
use super::find::Shaders;
use super::listing::Listing;
use super::options::TreeOption;
use super::settings::Settings;
use crate::frontend::explore::{Set, Sets};
use crate::target::Api;
use crate::{Diagnostic, Preamble, Target};

pub const PROPERTIES: &str = "shaders.properties";
pub const DIMENSIONS: &str = "dimension.properties";

pub struct Pack {
    /// The optional features that the pack asks for.
    features: Vec<String>,
    /// For each stage file, an include that the loader cannot paste.
    include_errors: HashMap<PathBuf, Diagnostic>,
}

pub struct Opened {
    pub pack: Pack,
    pub options: Vec<TreeOption>,
    /// Each program, and the settings in which it is on.
    pub programs: Vec<(Shaders, Set)>,
}

pub fn open(listing: &mut Listing<'_>, settings: &Settings, sets: &mut Sets) -> Result<Opened> {
    let (files, root) = (listing.files, listing.root);
    let target = settings.targets.first().cloned().unwrap_or_else(|| Target::generous(Api::Compatibility));
    let read = |name: &str, features: &[String], options: &[TreeOption], sets: &mut Sets| {
        let path = root.join(name);
        let source = files.is_file(&path).then(|| files.text(&path)).transpose()?;
        let mut defines = macros::of_loader(&target, features);
        defines.retain(|(name, _)| settings.defines.iter().all(|(other, _)| other != name));
        defines.extend(settings.defines.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?))));
        Properties::read(source.as_ref(), defines, options, sets)
    };

    let layout = programs::find(listing, &read(DIMENSIONS, &[], &[], sets)?);
    let scan::Scanned { mut options, include_errors } = scan::run(files, root, &layout.all_files);
    let features = read(PROPERTIES, &[], &options, sets)?.optional_features();
    let properties = read(PROPERTIES, &features, &options, sets)?;
    if let Some(shown) = properties.shown_options() {
        for option in &mut options {
            option.is_swept = shown.contains(option.name.as_str());
        }
    }
    let enabled = |(name, shaders): (String, Shaders)| (shaders, properties.where_enabled(&name, &options, sets));
    let programs = layout.programs.into_iter().map(enabled).collect();
    Ok(Opened { pack: Pack { features, include_errors }, options, programs })
}

impl Pack {
    /// Adds the loader and its macros, other than those that the user has changed.
    pub fn prepare(&self, preamble: &mut Preamble, file: &Path, target: &Target, is_changed: impl Fn(&str) -> bool) {
        let macros = macros::of_loader(target, &self.features);
        preamble.defines.extend(macros.into_iter().filter(|(name, _)| !is_changed(name)));
        preamble.hoist_extensions = true;
        preamble.loader = Some(Arc::new(Mender::of_program(&file.file_stem().unwrap_or_default().to_string_lossy())));
    }

    pub fn include_error(&self, file: &Path) -> Option<Diagnostic> {
        self.include_errors.get(file).cloned()
    }
}
