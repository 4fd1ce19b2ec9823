//! Finds includes, and rewrites each file as the engine would.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::error::{Error, Result};
use super::files::{Files, folder_of, or_dot};
use super::memo::{Memo, lock};
use super::options::Edit;
use super::repeats::Repeats;
use super::replace::{Rule, with_plain_line_ends};
use crate::frontend::Rewritten;
use crate::{Header, Includer, Source};

/// Where includes are looked for.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Search {
    pub directives: Vec<String>,
    pub folders: Vec<PathBuf>,
    /// The start of a path, and the folder that it stands for.
    pub aliases: Vec<(String, PathBuf)>,
    /// The folder of the paths that start with `/`, and of no others.
    pub root: Option<PathBuf>,
}

impl Search {
    /// The folders to try in order, and the path inside them.
    fn places<'a>(&'a self, path: &'a str, from: &'a Path) -> (Vec<&'a Path>, &'a str) {
        let aliased = self.aliases.iter().filter_map(|(prefix, folder)| Some((folder, path.strip_prefix(prefix)?)));
        if let Some((folder, rest)) = aliased.min_by_key(|(_, rest)| rest.len()) {
            return (vec![folder], rest.trim_start_matches('/'));
        }
        let first = if path.starts_with('/') { self.root.as_deref() } else { Some(folder_of(from)) };
        let folders = first.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        (folders.collect(), path.trim_start_matches('/'))
    }

    /// The file that `from` names, or why there is none. `tried` is told of each path that is looked at.
    pub fn find(
        &self,
        files: &Files,
        written: &str,
        from: &Path,
        mut tried: impl FnMut(&Path),
    ) -> Result<PathBuf, String> {
        let path = written.replace('\\', "/");
        let (folders, inside) = self.places(&path, from);
        for folder in &folders {
            let candidate = files.name(&folder.join(inside));
            tried(&candidate);
            files.kind(&candidate).map_err(|why| why.to_string())?;
            if files.is_file(&candidate) {
                return Ok(candidate);
            }
        }
        if folders.is_empty() {
            return Err(format!("`{written}` starts with `/`, but there are no include folders"));
        }
        let mut shown: Vec<_> = folders.iter().map(|folder| format!("`{}`", or_dot(folder).display())).collect();
        shown.dedup();
        Err(format!("cannot find `{written}` in {}", shown.join(" or ")))
    }
}

/// Some `replace` rules, and the files that they have rewritten.
#[derive(Default)]
pub struct Rewriter {
    pub rules: Vec<Arc<Rule>>,
    headers: Memo<PathBuf, Result<Header>>,
}

impl Rewriter {
    pub fn new(rules: Vec<Arc<Rule>>) -> Self {
        Self { rules, headers: Memo::default() }
    }
}

/// What one setting of the options changes in the files.
#[derive(Default)]
pub struct Edits {
    by_file: FxHashMap<PathBuf, Vec<Edit>>,
    /// By the address of the rewriter that ran after the edits.
    headers: Memo<(PathBuf, usize), Result<Header>>,
}

impl<'a> FromIterator<(&'a Path, Edit)> for Edits {
    fn from_iter<I: IntoIterator<Item = (&'a Path, Edit)>>(edits: I) -> Self {
        let mut by_file = FxHashMap::<PathBuf, Vec<Edit>>::default();
        for (file, edit) in edits {
            by_file.entry(file.into()).or_default().push(edit);
        }
        for edits in by_file.values_mut() {
            edits.sort_by_key(|(range, _)| range.start);
        }
        Self { by_file, headers: Memo::default() }
    }
}

pub struct Includes {
    pub files: Arc<Files>,
    pub search: Arc<Search>,
    pub rewriter: Arc<Rewriter>,
    pub edits: Arc<Edits>,
    /// Collects each path at which an include was looked for.
    pub tried: Option<Arc<Mutex<Vec<PathBuf>>>>,
    /// Is told of each file that the preprocessor gets.
    pub repeats: Option<Arc<Repeats>>,
}

impl Includes {
    pub fn header(&self, path: &Path) -> Result<Header> {
        if let Some(edits) = self.edits.by_file.get(path) {
            let key = (path.into(), Arc::as_ptr(&self.rewriter).addr());
            self.edits.headers.get(&key, || self.rewrite(&self.files.text(path)?, edits))
        } else if self.rewriter.rules.is_empty() {
            self.files.header(path)
        } else {
            self.rewriter.headers.get(path, || self.rewrite(&self.files.text(path)?, &[]))
        }
    }

    /// A stage's own source, which may be a filter's output and not a file's text.
    pub fn own_header(&self, source: &Source) -> Result<Header> {
        if self.files.has_read(source) { self.header(Path::new(source.name())) } else { self.rewrite(source, &[]) }
    }

    fn noted(&self, header: Header) -> Header {
        if let Some(repeats) = &self.repeats {
            repeats.add_file(&header);
        }
        header
    }

    fn rewrite(&self, source: &Source, edits: &[Edit]) -> Result<Header> {
        let path = Path::new(source.name());
        let mut text = Rewritten::new(source.text()).edited(edits.iter().map(|(range, text)| (range.clone(), text)));
        if !self.rewriter.rules.is_empty() {
            text = with_plain_line_ends(text);
        }
        for rule in &self.rewriter.rules {
            text = rule.apply(text).map_err(|why| Error::unreadable(path, why))?;
        }
        Ok(Header::of_file(source, Some(text), self.files.identity(path)))
    }
}

impl Includer for Includes {
    fn is_directive(&self, name: &str) -> bool {
        self.search.directives.iter().any(|known| known == name)
    }

    fn include(&self, written: &str, from: &Source) -> Result<Header, String> {
        let note = |path: &Path| {
            if let Some(tried) = &self.tried {
                lock(tried).push(path.into());
            }
        };
        let path = self.search.find(&self.files, written, Path::new(from.name()), note)?;
        self.header(&path).map(|header| self.noted(header)).map_err(|why| why.to_string())
    }

    fn open(&self, source: &Source) -> Header {
        // A build has refused its own sources already if they cannot be rewritten.
        self.noted(self.own_header(source).unwrap_or_else(|_| Header::new(source)))
    }
}
