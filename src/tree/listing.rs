//! The files that a tree's paths and globs name.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::GlobBuilder;
use walkdir::WalkDir;

use super::config::Pattern;
use super::files::tidy;
use super::toml_file::TomlFile;

/// Every file below a folder that is not hidden, in a fixed order.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(Path::new(".").join(folder)).follow_links(true).sort_by_file_name().into_iter();
    let visible =
        entries.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    visible.flatten().filter(|entry| entry.file_type().is_file()).map(|entry| tidy(entry.path())).collect()
}

/// The letter case of an extension never matters.
fn with_lowercase_extensions(path: &str) -> String {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    let (stem, extensions) = path.split_at(path[name..].find('.').map_or(path.len(), |dot| name + dot));
    format!("{stem}{}", extensions.to_lowercase())
}

pub struct Listing<'a> {
    root: &'a Path,
    pub config: &'a TomlFile,
    walked: HashMap<PathBuf, Vec<PathBuf>>,
}

impl<'a> Listing<'a> {
    pub fn new(root: &'a Path, config: &'a TomlFile) -> Self {
        Self { root, config, walked: HashMap::new() }
    }

    fn resolve(&self, written: &str) -> PathBuf {
        tidy(&self.root.join(written.replace('\\', "/")))
    }

    pub fn all(&self) -> Vec<PathBuf> {
        walk(self.root)
    }

    pub fn file(&self, path: &Pattern) -> Result<PathBuf> {
        let found = self.resolve(path.get_ref());
        if found.is_file() {
            Ok(found)
        } else {
            Err(self.config.error(format!("there is no file `{}`", found.display()), path.span()))
        }
    }

    pub fn folder(&self, path: &Pattern) -> Result<PathBuf> {
        let found = self.resolve(path.get_ref());
        let exists = Path::new(".").join(&found).is_dir();
        if exists {
            Ok(found)
        } else {
            Err(self.config.error(format!("there is no folder `{}`", found.display()), path.span()))
        }
    }

    /// The files that a path or glob names. There is at least one.
    pub fn matching(&mut self, written: &str, span: Range<usize>) -> Result<Vec<PathBuf>> {
        let literal = self.resolve(written);
        if literal.is_file() {
            return Ok(vec![literal]);
        }
        // Only the folders before the first wildcard need a walk.
        let pattern = written.replace('\\', "/");
        let fixed = &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())];
        let (folder, glob) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let built = GlobBuilder::new(&with_lowercase_extensions(glob)).literal_separator(true).build();
        let matcher = built.map_err(|why| self.config.error(why.to_string(), span.clone()))?.compile_matcher();
        let folder = self.resolve(folder);
        let inside =
            |path: &Path| with_lowercase_extensions(&path.strip_prefix(&folder).unwrap_or(path).to_string_lossy());
        let files = self.walked.entry(folder.clone()).or_insert_with(|| walk(&folder));
        let found: Vec<_> = files.iter().filter(|path| matcher.is_match(inside(path))).cloned().collect();
        if found.is_empty() { Err(self.config.error(format!("no file matches `{written}`"), span)) } else { Ok(found) }
    }

    pub fn matching_any(&mut self, patterns: &[Pattern]) -> Result<BTreeSet<PathBuf>> {
        let each: Result<Vec<_>> =
            patterns.iter().map(|pattern| self.matching(pattern.get_ref(), pattern.span())).collect();
        Ok(each?.into_iter().flatten().collect())
    }
}
