//! A baseline: the warnings that a project had when it adopted them, which `check` then passes over.
//!
//! An entry names a file, a code and the text of a line. So it outlives edits elsewhere, and not one of that line.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glslink::Diagnostic;
use glslink::tree::FileSource;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    /// From the baseline's folder, with `/` between folders.
    file: String,
    code: String,
    /// Its blanks are reduced to single spaces.
    line: String,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    warnings: BTreeSet<Entry>,
}

pub struct Baseline {
    folder: PathBuf,
    entries: BTreeSet<Entry>,
}

/// The way from a folder to a file. Both paths are absolute.
fn way_from(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let steps: Vec<_> = up.chain(file.components().skip(shared)).map(|it| it.as_os_str().to_string_lossy()).collect();
    steps.join("/")
}

impl Baseline {
    fn empty(path: &Path) -> Result<Self> {
        let beside = Path::new(".").join(path).with_file_name("");
        let folder = beside.canonicalize().with_context(|| format!("cannot find the folder of {}", path.display()))?;
        Ok(Self { folder, entries: BTreeSet::new() })
    }

    pub fn read(path: &Path, files: &dyn FileSource) -> Result<Self> {
        let bytes = files.read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let stored: Stored =
            serde_json::from_slice(&bytes).with_context(|| format!("{} is not a baseline", path.display()))?;
        ensure!(
            stored.version == VERSION,
            "{} has version {}, and glslink reads {VERSION}",
            path.display(),
            stored.version
        );
        Ok(Self { entries: stored.warnings, ..Self::empty(path)? })
    }

    pub fn write(path: &Path, warnings: &[Diagnostic]) -> Result<()> {
        let baseline = Self::empty(path)?;
        let stored =
            Stored { version: VERSION, warnings: warnings.iter().filter_map(|it| baseline.entry(it)).collect() };
        let text = serde_json::to_string_pretty(&stored)? + "\n";
        std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn holds(&self, found: &Diagnostic) -> bool {
        self.entry(found).is_some_and(|entry| self.entries.contains(&entry))
    }

    /// An error has none, nor a warning that is in no file.
    fn entry(&self, found: &Diagnostic) -> Option<Entry> {
        let at = found.location.as_ref().filter(|_| !found.is_error())?;
        let file = Path::new(at.source().name()).canonicalize().ok()?;
        let line = Vec::from_iter(at.line_text().split_whitespace()).join(" ");
        Some(Entry { file: way_from(&self.folder, &file), code: found.code.name().into(), line })
    }
}
