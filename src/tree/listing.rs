//! The files that a tree's paths and globs name.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use globset::GlobBuilder;
use regex_lite::Regex;

use super::config::Pattern;
use super::error::{Error, Result};
use super::files::{Files, or_dot};
use super::toml_file::TomlFile;

/// In a pattern, it matches like `*`, and is the same text in each stage of a program.
pub const NAME: &str = "<name>";

/// The letter case of an extension never matters.
fn with_lowercase_extensions(path: &str) -> String {
    let name = path.rfind('/').map_or(0, |slash| slash + 1);
    let (stem, extensions) = path.split_at(path[name..].find('.').map_or(path.len(), |dot| name + dot));
    format!("{stem}{}", extensions.to_lowercase())
}

/// A glob as a regular expression with a group for each `<name>`. The glob crate can match, but not capture.
fn capturing(glob: &str) -> Result<Regex, regex_lite::Error> {
    const WILDCARDS: [(&str, &str); 6] =
        [(NAME, "([^/]*)"), ("**/", "(?:.*/)?"), ("**", ".*"), ("*", "[^/]*"), ("?", "[^/]"), ("[!", "[^")];
    let mut regex = String::from("^");
    let mut rest = glob;
    let mut open_braces = 0;
    while let Some(letter) = rest.chars().next() {
        if let Some((wildcard, meaning)) = WILDCARDS.iter().find(|(wildcard, _)| rest.starts_with(wildcard)) {
            regex += meaning;
            rest = &rest[wildcard.len()..];
            continue;
        }
        open_braces += i32::from(letter == '{') - i32::from(letter == '}');
        match letter {
            '{' => regex += "(?:",
            '}' => regex += ")",
            ',' if open_braces > 0 => regex += "|",
            '[' | ']' | '-' => regex.push(letter),
            _ => regex += &regex_lite::escape(&letter.to_string()),
        }
        rest = &rest[letter.len_utf8()..];
    }
    Regex::new(&(regex + "$"))
}

/// A file that a pattern may match, and its path from the pattern's first wildcard on.
type Candidate = (PathBuf, String);

pub struct Listing<'a> {
    pub files: &'a Files,
    pub root: &'a Path,
    pub config: &'a TomlFile,
    walked: HashMap<(PathBuf, usize), Rc<[Candidate]>>,
    /// The folders that a glob should have searched, and could not.
    pub unreadable: Vec<Error>,
}

impl<'a> Listing<'a> {
    pub fn new(files: &'a Files, root: &'a Path, config: &'a TomlFile) -> Self {
        Self { files, root, config, walked: HashMap::new(), unreadable: Vec::new() }
    }

    fn resolve(&self, written: &str) -> PathBuf {
        self.files.name(&self.root.join(written.replace('\\', "/")))
    }

    /// Every file below the root, in the folders that `enters` lets it into.
    pub fn all(&mut self, enters: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
        let walk = self.files.walk(self.root, usize::MAX, enters);
        self.unreadable.extend(walk.unreadable);
        walk.files.iter().map(|file| self.files.name(&self.root.join(file))).collect()
    }

    pub fn file(&self, path: &Pattern) -> Result<PathBuf> {
        let found = self.resolve(path.get_ref());
        if self.files.is_file(&found) {
            Ok(found)
        } else {
            Err(self.config.error(format!("there is no file `{}`", found.display()), path.span()))
        }
    }

    pub fn folder(&self, path: &Pattern) -> Result<PathBuf> {
        let found = self.resolve(path.get_ref());
        if self.files.is_folder(&found) {
            Ok(found)
        } else {
            Err(self.config.error(format!("there is no folder `{}`", or_dot(&found).display()), path.span()))
        }
    }

    /// Splits a pattern before the folder of its first wildcard, and gives the second part and the files to try.
    fn candidates(&mut self, written: &str) -> (String, Rc<[Candidate]>) {
        let pattern = written.replace('\\', "/");
        let fixed = &pattern[..pattern.find(['*', '?', '[', '{', '<']).unwrap_or(pattern.len())];
        let (folder, glob) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let depth = if glob.contains("**") { usize::MAX } else { glob.split('/').count() };
        let folder = self.resolve(folder);
        let candidates = self.walked.entry((folder.clone(), depth)).or_insert_with(|| {
            let walk = self.files.walk(&folder, depth, &|_| true);
            self.unreadable.extend(walk.unreadable);
            let candidate = |file: &PathBuf| {
                let inside = file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                (self.files.name(&folder.join(file)), with_lowercase_extensions(&inside))
            };
            walk.files.iter().map(candidate).collect()
        });
        (with_lowercase_extensions(glob), candidates.clone())
    }

    pub fn no_match(&self, written: &str, span: Range<usize>) -> Error {
        self.unreadable
            .first()
            .cloned()
            .unwrap_or_else(|| self.config.error(format!("no file matches `{written}`"), span))
    }

    /// The files that a path or glob names. There is at least one.
    pub fn matching(&mut self, written: &str, span: Range<usize>) -> Result<Vec<PathBuf>> {
        let literal = self.resolve(written);
        if self.files.is_file(&literal) {
            return Ok(vec![literal]);
        }
        let (glob, candidates) = self.candidates(written);
        let built = GlobBuilder::new(&glob.replace(NAME, "*")).literal_separator(true).build();
        let matcher = built.map_err(|why| self.config.error(why.to_string(), span.clone()))?.compile_matcher();
        let matches = candidates.iter().filter(|(_, inside)| matcher.is_match(inside));
        let found: Vec<_> = matches.map(|(path, _)| path.clone()).collect();
        if found.is_empty() { Err(self.no_match(written, span)) } else { Ok(found) }
    }

    pub fn matching_any(&mut self, patterns: &[Pattern]) -> Result<BTreeSet<PathBuf>> {
        let mut found = BTreeSet::new();
        for pattern in patterns {
            found.extend(self.matching(pattern.get_ref(), pattern.span())?);
        }
        Ok(found)
    }

    /// The files that a pattern with `<name>` matches, each with its name. There may be none.
    pub fn matching_names(&mut self, written: &str, span: Range<usize>) -> Result<Vec<(String, PathBuf)>> {
        let (glob, candidates) = self.candidates(written);
        let regex = capturing(&glob).map_err(|_| self.config.error(format!("`{written}` is not a glob"), span))?;
        let named = |(path, inside): &Candidate| {
            let captures = regex.captures(inside)?;
            let mut names = captures.iter().skip(1).flatten().map(|name| name.as_str());
            let name = names.next()?;
            names.all(|other| other == name).then(|| (name.to_owned(), path.clone()))
        };
        Ok(candidates.iter().filter_map(named).collect())
    }
}
