//! The tree of strings that `ARB_shading_language_include` lets a shader include.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::GlError::{InvalidOperation, InvalidValue};
use super::cache::Key;
use super::{Context, GlResult, lock, require};
use crate::{Header, Includer, Source};

/// Each string under its location: a path from the root, without `.` and `..`.
#[derive(Clone, Debug, Default)]
pub(super) struct NamedStrings(BTreeMap<String, Arc<NamedString>>);

/// Its key and its tokens are made once, however many shaders include it.
#[derive(Debug)]
struct NamedString {
    bytes: Arc<[u8]>,
    key: OnceLock<Key>,
    header: OnceLock<Header>,
}

impl NamedStrings {
    pub fn insert(&mut self, location: String, bytes: &[u8]) {
        let string = NamedString { bytes: bytes.into(), key: OnceLock::new(), header: OnceLock::new() };
        self.0.insert(location, Arc::new(string));
    }

    /// Whether the tree has a location, with a string or only with children.
    fn has(&self, location: &str) -> bool {
        let folder = format!("{location}/");
        let has_child = self.0.range(folder.clone()..).next().is_some_and(|(next, _)| next.starts_with(&folder));
        has_child || self.0.contains_key(location)
    }
}

/// Where a valid path leads from a location. The root is the empty string.
fn walk(start: &str, path: &str) -> Option<String> {
    let is_allowed = |byte: u8| (byte == b' ' || byte.is_ascii_graphic()) && !b"\"<>#$'@\\`".contains(&byte);
    let (mut location, steps) = match path.strip_prefix('/') {
        Some(steps) => (String::new(), steps),
        None => (start.to_owned(), path),
    };
    for step in steps.split('/') {
        match step {
            _ if step.is_empty() || !step.bytes().all(is_allowed) => return None,
            "." => {}
            ".." => location.truncate(location.rfind('/').unwrap_or(0)),
            _ => location.extend(["/", step]),
        }
    }
    Some(location)
}

/// The location of a string's name, which must start at the root.
fn location_of(name: &str) -> GlResult<String> {
    require(name.starts_with('/'), InvalidValue)?;
    walk("", name).ok_or(InvalidValue)
}

/// The location of a search path, which unlike a name may end in `/`.
pub(super) fn search_path(path: &str) -> GlResult<String> {
    if path.ends_with('/') { location_of(&format!("{path}.")) } else { location_of(path) }
}

/// The named strings as one compile sees them, whatever happens to them later.
#[derive(Debug)]
pub(super) struct Includes {
    strings: Arc<NamedStrings>,
    pub search_paths: Vec<String>,
    /// Those that were included, for the program's binary.
    included: Mutex<BTreeMap<String, Arc<[u8]>>>,
}

impl Includes {
    pub fn new(strings: Arc<NamedStrings>, search_paths: Vec<String>) -> Self {
        Self { strings, search_paths, included: Mutex::default() }
    }

    pub fn key(&self) -> Key {
        let strings = self.strings.0.iter().map(|(location, it)| (location, it.key.get_or_init(|| Key::of(&it.bytes))));
        Key::of(&(strings.collect::<Vec<_>>(), &self.search_paths))
    }

    /// The strings that compiling has included, each with its location.
    pub fn included(&self) -> Vec<(String, Vec<u8>)> {
        lock(&self.included).iter().map(|(location, bytes)| (location.clone(), bytes.to_vec())).collect()
    }

    /// Looks in `first`, and then in the search paths.
    fn search(&self, path: &str, first: Option<&str>) -> Result<Header, String> {
        let from_root = walk("", path).ok_or_else(|| format!("`{path}` is not a valid path"))?;
        let found = if path.starts_with('/') {
            Some(from_root)
        } else {
            let starts = first.into_iter().chain(self.search_paths.iter().map(String::as_str));
            starts.filter_map(|start| walk(start, path)).find(|location| self.strings.has(location))
        };
        let Some((location, string)) = found.and_then(|location| self.strings.0.get_key_value(&location)) else {
            return Err(format!("there is no named string `{path}`"));
        };
        lock(&self.included).insert(location.clone(), string.bytes.clone());
        let lex = || Header::new(&Source::new(location, String::from_utf8_lossy(&string.bytes)));
        Ok(string.header.get_or_init(lex).clone())
    }
}

impl Includer for Includes {
    fn include(&self, path: &str, from: &Source) -> Result<Header, String> {
        // Only a named string has a `/` in its name.
        self.search(path, from.name().rsplit_once('/').map(|(folder, _)| folder))
    }

    fn include_angled(&self, path: &str, _: &Source) -> Result<Header, String> {
        self.search(path, None)
    }

    fn needs_extension(&self) -> bool {
        true
    }
}

impl Context {
    /// `glNamedStringARB`
    pub fn set_named_string(&mut self, name: &str, text: &[u8]) -> GlResult {
        let location = location_of(name)?;
        self.change(|objects| Arc::make_mut(&mut objects.named_strings).insert(location, text));
        Ok(())
    }

    /// `glDeleteNamedStringARB`
    pub fn delete_named_string(&mut self, name: &str) -> GlResult {
        let location = location_of(name)?;
        let removed = self.change(|objects| Arc::make_mut(&mut objects.named_strings).0.remove(&location));
        require(removed.is_some(), InvalidOperation)
    }

    /// `glGetNamedStringARB`
    pub fn named_string(&self, name: &str) -> GlResult<Arc<[u8]>> {
        let location = location_of(name)?;
        self.group.objects().named_strings.0.get(&location).map(|string| string.bytes.clone()).ok_or(InvalidOperation)
    }
}
