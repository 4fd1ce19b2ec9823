//! Drafts, opens and sweeps any folder. A line `=== PATH` starts each of its files, which exist only in memory.
#![no_main]

mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glslink::tree::{self, FileKind, FileSource, Settings, Workspace};

const ROOT: &str = "/tree";
const VOCABULARY: &str = concat!(include_str!("../../docs/trees.md"), include_str!("../../docs/iris.md"));

struct Memory(BTreeMap<PathBuf, String>);

impl FileSource for Memory {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let text = self.0.get(&self.real_path(file)?).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.as_bytes().into())
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let path = self.real_path(path)?;
        let first = self.0.keys().find(|file| file.starts_with(&path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(if *first == path { FileKind::File } else { FileKind::Folder })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = self.real_path(folder)?;
        let names: BTreeSet<_> =
            self.0.keys().filter_map(|file| file.strip_prefix(&folder).ok()?.iter().next()).collect();
        Ok(names.into_iter().map(OsString::from).collect())
    }
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    words::mutate(data, size, max_size, seed, VOCABULARY)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let root = Path::new(ROOT);
    let files = text.split("=== ").filter_map(|file| file.split_once('\n'));
    let files = files.filter(|(name, _)| name.split('/').all(|step| !matches!(step, "" | "." | "..")));
    let source = Arc::new(Memory(files.map(|(name, text)| (root.join(name), text.into())).collect()));
    drop(tree::draft(source.clone(), root));
    let mut workspace = Workspace::new(source, Settings::default());
    for program in workspace.in_folder(root).into_iter().flatten().take(4) {
        drop(program.reads());
        drop(tree::sweep(&program));
    }
    drop(workspace.warnings());
});
