//! Finds a target by its name, or in a target file.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::error::{Error, Result};
use super::file_source::FileSource;
use super::files::Files;
use super::toml_file::TomlFile;
use crate::Target;
use crate::target::{Extension, Limit};

const MULTIVIEW: [Extension; 2] = [Extension::OVR_multiview, Extension::OVR_multiview2];
/// No device has more, since Vulkan names views by the bits of a word.
const MOST_VIEWS: i32 = 32;

/// A device's own limits and extensions, on top of a built-in target.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TargetFile {
    name: Option<String>,
    base: Spanned<String>,
    extensions: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    limits: IndexMap<Spanned<String>, i32>,
}

fn built_in(name: &str) -> Result<Target> {
    Target::named(name).ok_or_else(|| Error::Request(why_unknown(name)))
}

fn why_unknown(name: &str) -> String {
    let mut parts = name.split('+');
    let Some(base) = parts.next().and_then(Target::named) else {
        let names: Vec<_> = Target::all().map(|target| target.name().to_owned()).collect();
        return format!("there is no target `{name}`; name a .toml file or one of {}", names.join(", "));
    };
    let offered: Vec<_> = base.browser_extensions().collect();
    if offered.is_empty() {
        return format!("only WebGL targets take a `+`; give `{}` its extensions in a target file", base.name());
    }
    let unknown = parts.find(|part| base.clone().with_browser_extension(part).is_none()).unwrap_or(name);
    format!("`{}` has no shader extension `{unknown}`; name `all` or one of {}", base.name(), offered.join(", "))
}

/// The built-in target of this name, or the one that the `.toml` file at this path describes.
pub fn find_target(source: Arc<dyn FileSource>, name: &str) -> Result<Target> {
    find(&Files::new(source), name, Path::new(""))
}

pub fn find(files: &Files, name: &str, folder: &Path) -> Result<Target> {
    let path = files.name(&folder.join(name));
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return built_in(name);
    }
    let file = TomlFile(files.text(&path)?);
    let TargetFile { name, base, extensions, limits } = file.parse()?;
    let mut target = built_in(base.get_ref()).map_err(|why| file.locate(why, base.span()))?;
    target.set_name(&name.unwrap_or_else(|| path.file_stem().unwrap_or_default().display().to_string()));
    if let Some(listed) = extensions {
        // A driver's list also has extensions of the API, which no shader can enable.
        if let Some(odd) = listed.iter().find(|name| !name.get_ref().starts_with("GL_")) {
            return Err(file.error("an extension's name starts with `GL_`", odd.span()));
        }
        let is_listed = |extension: Extension| listed.iter().any(|name| name.get_ref() == extension.name());
        // The base says nothing of a limit that comes with an extension which it lacks.
        if MULTIVIEW.into_iter().any(is_listed) && !MULTIVIEW.into_iter().any(|it| target.supports(it)) {
            target.set_limit(Limit::Views, MOST_VIEWS);
        }
        Extension::ALL.iter().for_each(|&extension| target.set_extension(extension, is_listed(extension)));
    }
    for (name, value) in limits {
        let limit = Limit::named(name.get_ref())
            .ok_or_else(|| file.error("there is no such limit; `glslink targets NAME` lists them", name.span()))?;
        target.set_limit(limit, value);
    }
    Ok(target)
}
