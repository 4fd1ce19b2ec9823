//! The files that the editor has open, whose buffers stand in front of the disk.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glslink::Source;
use glslink::tree::{Disk, FileKind, FileSource};
use indexmap::IndexMap;
use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::{positions, uri};

/// A file's absolute path without links. It is the same under all of the file's names.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(PathBuf);

impl FileId {
    /// The file need not exist.
    pub fn of(path: &Path) -> Self {
        Self(path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => Self::of(folder).0.join(name),
            _ => path.into(),
        }))
    }

    pub fn of_uri(uri: &Uri) -> Option<Self> {
        uri::to_path(uri).map(|path| Self::of(&path))
    }

    /// The file behind a source's name. What an engine supplies, such as `<defines>`, has none.
    pub fn of_source(name: &str) -> Option<Self> {
        Some(Path::new(name)).filter(|path| path.is_absolute()).map(Self::of)
    }

    /// Whether it describes a tree or a target, and holds no GLSL.
    pub fn is_description(&self) -> bool {
        self.0.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml") || it.eq_ignore_ascii_case("properties"))
    }
}

pub struct Document {
    pub uri: Uri,
    /// As the editor names it, which decides the tree that it lies in.
    pub path: PathBuf,
    pub version: i32,
    pub text: Arc<String>,
}

#[derive(Default)]
pub struct Documents {
    /// The one that was edited last comes last.
    open: IndexMap<FileId, Document>,
    asked: Arc<Mutex<HashSet<PathBuf>>>,
    /// The file behind each path that has been read. A tree is read again at each edit, and following links is slow.
    ids: Arc<Mutex<HashMap<PathBuf, FileId>>>,
}

impl Documents {
    pub fn get(&self, file: &FileId) -> Option<&Document> {
        self.open.get(file)
    }

    pub fn latest_first(&self) -> impl Iterator<Item = &FileId> {
        self.open.keys().rev()
    }

    /// The editor's own name for a file, if it has one.
    pub fn uri(&self, file: &FileId) -> Uri {
        self.get(file).map_or_else(|| uri::from_path(&file.0), |document| document.uri.clone())
    }

    /// The open document of this name, even if its links have changed since.
    pub fn find(&self, uri: &Uri) -> Option<FileId> {
        self.open.iter().find(|(_, document)| document.uri == *uri).map(|(file, _)| file.clone())
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        if let Some(path) = uri::to_path(&uri) {
            let file = FileId::of(&path);
            self.open.shift_remove(&file);
            self.open.insert(file, Document { uri, path, version, text: text.into() });
        }
    }

    pub fn close(&mut self, file: &FileId) {
        self.open.shift_remove(file);
    }

    pub fn edit(&mut self, file: &FileId, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(mut document) = self.open.shift_remove(file) else { return };
        document.version = version;
        let text = Arc::make_mut(&mut document.text);
        for change in changes {
            let bytes = change.range.map_or(0..text.len(), |range| {
                let start = positions::offset(text, range.start);
                start..positions::offset(text, range.end).max(start)
            });
            text.replace_range(bytes, &change.text);
        }
        self.open.insert(file.clone(), document);
    }

    /// The text that an edit of a file would apply to.
    pub fn text(&self, file: &FileId) -> io::Result<Arc<String>> {
        match self.get(file) {
            Some(document) => Ok(document.text.clone()),
            None => Ok(String::from_utf8_lossy(&Disk.read(&file.0)?).into_owned().into()),
        }
    }

    /// A file of GLSL as it is now, if it can be read.
    pub fn source(&self, file: &FileId) -> Option<Source> {
        let text = self.text(file).ok().filter(|_| !file.is_description())?;
        Some(Source::new(file.0.to_str()?, text.as_str()))
    }

    /// Whether a tree has looked at a path, or has listed its folder.
    pub fn was_asked_about(&self, path: &Path) -> bool {
        let asked = lock(&self.asked);
        asked.contains(path) || path.parent().is_some_and(|folder| asked.contains(&folder.join(ANY_NAME)))
    }

    /// After a change on disk, a path may lead to another file.
    pub fn forget_links(&mut self) {
        self.ids = Arc::default();
    }

    /// The files as they are now.
    pub fn overlay(&self) -> Arc<dyn FileSource> {
        let buffers = self.open.iter().map(|(file, document)| (file.clone(), document.text.clone())).collect();
        Arc::new(Overlay { buffers, asked: self.asked.clone(), ids: self.ids.clone() })
    }
}

const ANY_NAME: &str = "*";

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Overlay {
    buffers: HashMap<FileId, Arc<String>>,
    asked: Arc<Mutex<HashSet<PathBuf>>>,
    ids: Arc<Mutex<HashMap<PathBuf, FileId>>>,
}

impl FileSource for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = lock(&self.ids).entry(path.into()).or_insert_with(|| FileId::of(path)).clone();
        let bytes = self.buffers.get(&file).map_or_else(|| Disk.read(path), |text| Ok(text.as_bytes().into()));
        lock(&self.asked).extend([path.into(), file.0]);
        bytes
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        lock(&self.asked).insert(path.into());
        Disk.kind(path).or_else(|why| self.buffers.get(&FileId::of(path)).map(|_| FileKind::File).ok_or(why))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        lock(&self.asked).insert(folder.join(ANY_NAME));
        let mut names = Disk.list(folder)?;
        let real = Disk.real_path(folder)?;
        let unsaved = self.buffers.keys().filter(|file| file.0.parent() == Some(&real) && !file.0.exists());
        names.extend(unsaved.filter_map(|file| file.0.file_name()).map(OsString::from));
        Ok(names)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.real_path(path)
    }
}
