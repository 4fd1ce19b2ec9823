//! Asks the file source each thing once, and gives each file one name.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::error::{Error, Result};
use super::file_source::{FileKind, FileSource};
use super::memo::Memo;
use crate::{Header, Source};

/// The empty path is the current folder's name, but the system wants a `.`.
pub fn or_dot(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The files below a folder.
#[derive(Default)]
pub struct Walk {
    /// Relative to that folder, in a fixed order.
    pub files: Vec<PathBuf>,
    /// The folders that could not be entered.
    pub unreadable: Vec<Error>,
}

pub struct Files {
    source: Arc<dyn FileSource>,
    kinds: Memo<PathBuf, Result<Option<FileKind>>>,
    real_paths: Memo<PathBuf, Option<PathBuf>>,
    texts: Memo<PathBuf, Result<Source>>,
    /// The files as the preprocessor reads them, with no `replace` rule applied.
    headers: Memo<PathBuf, Result<Header>>,
}

impl Files {
    pub fn new(source: Arc<dyn FileSource>) -> Self {
        let (kinds, real_paths) = (Memo::default(), Memo::default());
        Self { source, kinds, real_paths, texts: Memo::default(), headers: Memo::default() }
    }

    /// `None` if nothing stands at the path.
    pub fn kind(&self, path: &Path) -> Result<Option<FileKind>> {
        self.kinds.get(path, || match self.source.kind(or_dot(path)) {
            Ok(kind) => Ok(Some(kind)),
            Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(why) => Err(Error::unreadable(path, why)),
        })
    }

    /// Whether a file is meant to stand there. Reading it may still fail.
    pub fn is_file(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(Some(FileKind::File | FileKind::BrokenLink)))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(Some(FileKind::Folder)))
    }

    fn existing_real_path(&self, path: &Path) -> Option<PathBuf> {
        self.real_paths.get(path, || self.source.real_path(or_dot(path)).ok())
    }

    /// The absolute path without links, as far as the path exists.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        self.existing_real_path(path).unwrap_or_else(|| match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => self.real_path(folder).join(name),
            _ => path.into(),
        })
    }

    /// A path without the steps that lead nowhere, so that one file gets one name.
    pub fn name(&self, path: &Path) -> PathBuf {
        let mut name = PathBuf::new();
        for step in path.components().filter(|&step| step != Component::CurDir) {
            let is_undone = step == Component::ParentDir && name.file_name().is_some();
            name.push(step);
            // After a link, `..` leads to the folder above the link's target.
            if is_undone && let Some(real) = self.existing_real_path(&name) {
                let above = folder_of(folder_of(&name));
                name = if self.real_path(above) == real { above.into() } else { self.relative_like(path, real) };
            }
        }
        if name.starts_with("..") { self.without_detour(name) } else { name }
    }

    fn relative_like(&self, model: &Path, real: PathBuf) -> PathBuf {
        let current = self.real_path(Path::new(""));
        let shared = current.ancestors().enumerate().find_map(|(up, above)| Some((up, real.strip_prefix(above).ok()?)));
        match shared.filter(|_| model.is_relative()) {
            Some((up, below)) => std::iter::repeat_n(Component::ParentDir, up).chain(below.components()).collect(),
            None => real,
        }
    }

    /// In the folder `post`, `../post/blur.frag` is `blur.frag`.
    fn without_detour(&self, name: PathBuf) -> PathBuf {
        let mut absolute = self.real_path(Path::new(""));
        let mut rest = name.as_path();
        while let Ok(below) = rest.strip_prefix("..") {
            absolute.pop();
            rest = below;
        }
        if rest.components().any(|step| step == Component::ParentDir) {
            return name;
        }
        self.relative_like(&name, absolute.join(rest))
    }

    /// Whether a path is a folder or lies below it, by its name or by its links.
    pub fn is_inside(&self, path: &Path, folder: &Path) -> bool {
        let leads_down = |rest: &Path| rest.components().all(|step| matches!(step, Component::Normal(_)));
        path.strip_prefix(folder).is_ok_and(leads_down) || self.real_path(path).starts_with(self.real_path(folder))
    }

    /// A folder, and then each one above it.
    pub fn ancestors(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        std::iter::successors(Some(self.name(folder)), |folder| {
            if folder.file_name().is_some() {
                return Some(folder_of(folder).into());
            }
            self.existing_real_path(folder)?.parent().map(|_| folder.join(".."))
        })
    }

    pub fn text(&self, path: &Path) -> Result<Source> {
        self.texts.get(path, || {
            let bytes = self.source.read(path).map_err(|why| Error::unreadable(path, why))?;
            Ok(Source::new(path.display().to_string(), bytes.to_str_lossy()))
        })
    }

    /// Whether this is the very text that was read from the file of its name.
    pub fn has_read(&self, source: &Source) -> bool {
        let read = self.texts.known(Path::new(source.name()));
        read.is_some_and(|read| read.is_ok_and(|read| std::ptr::eq(read.text(), source.text())))
    }

    pub fn identity(&self, path: &Path) -> String {
        self.real_path(path).display().to_string()
    }

    pub fn header(&self, path: &Path) -> Result<Header> {
        self.headers.get(path, || Ok(Header::of_file(&self.text(path)?, None, self.identity(path))))
    }

    /// The files that are not hidden, down to a depth. A depth of 1 gives the folder's own.
    pub fn walk(&self, folder: &Path, depth: usize, enters: &dyn Fn(&Path) -> bool) -> Walk {
        let mut walker = Walker { files: self, top: folder, enters, open: Vec::new(), walk: Walk::default() };
        if self.is_folder(folder) {
            walker.enter(Path::new(""), depth);
        }
        walker.walk.unreadable.extend(self.kind(folder).err());
        walker.walk
    }

    /// Whether a folder holds what a tool has downloaded or built.
    pub fn is_generated(&self, folder: &Path) -> bool {
        folder.ends_with("node_modules") || self.is_file(&folder.join("CACHEDIR.TAG"))
    }
}

struct Walker<'a> {
    files: &'a Files,
    top: &'a Path,
    enters: &'a dyn Fn(&Path) -> bool,
    /// The real paths of the folders that are being listed. A link to one of them would lead round for ever.
    open: Vec<PathBuf>,
    walk: Walk,
}

impl Walker<'_> {
    fn enter(&mut self, relative: &Path, depth: usize) {
        let folder: PathBuf = self.top.components().chain(relative.components()).collect();
        let real = self.files.real_path(&folder);
        if self.open.contains(&real) {
            return;
        }
        let mut names = match self.files.source.list(or_dot(&folder)) {
            Ok(names) => names,
            Err(why) => return self.walk.unreadable.push(Error::unreadable(or_dot(&folder), why)),
        };
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.sort();
        self.open.push(real);
        for name in names {
            let path = folder.join(&name);
            match self.files.kind(&path) {
                Ok(Some(FileKind::Folder)) if depth > 1 && (self.enters)(&path) => {
                    self.enter(&relative.join(name), depth - 1);
                }
                // Without an extension, it was most likely a folder.
                Ok(Some(FileKind::BrokenLink)) if depth > 1 && path.extension().is_none() => {
                    self.walk.unreadable.push(Error::unreadable(&path, "the link leads nowhere"));
                }
                Ok(Some(FileKind::File | FileKind::BrokenLink)) => self.walk.files.push(relative.join(name)),
                Ok(_) => {}
                Err(error) => self.walk.unreadable.push(error),
            }
        }
        self.open.pop();
    }
}
