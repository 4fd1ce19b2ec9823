//! Where a tree's files come from.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

/// What stands at a path, after following links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A link that leads nowhere.
    BrokenLink,
    /// A pipe, a device or the like, which is read only if it is named.
    Special,
}

/// The files and folders that a tree reads. Paths are absolute, or relative to `.`.
pub trait FileSource: Send + Sync {
    /// A file's bytes.
    fn read(&self, file: &Path) -> io::Result<Vec<u8>>;

    /// What stands at a path. If nothing does, the error is [`io::ErrorKind::NotFound`].
    fn kind(&self, path: &Path) -> io::Result<FileKind>;

    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// The absolute path without links. The default is for a source that has no links, and in which `.` is the root.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let mut real = PathBuf::from(Component::RootDir.as_os_str());
        for step in path.components() {
            match step {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                _ => real.push(step),
            }
        }
        Ok(real)
    }
}

/// The system's files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileSource for Disk {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(file)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        match path.metadata() {
            Ok(data) if data.is_file() => Ok(FileKind::File),
            Ok(data) if data.is_dir() => Ok(FileKind::Folder),
            Ok(_) => Ok(FileKind::Special),
            Err(_) if path.is_symlink() => Ok(FileKind::BrokenLink),
            Err(why) => Err(why),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
