//! Reads each source once a run, and finds includes.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow};
use glslink::{Header, Includer, Source};

pub fn read_source(path: &Path) -> Result<Source> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Source::new(path.display().to_string(), String::from_utf8_lossy(&bytes)))
}

/// A path without its `.` and `name/..` steps, so that one file gets one name.
pub fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, step| {
        match (step, tidy.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = tidy.pop(),
            _ => tidy.push(step),
        }
        tidy
    })
}

type Entry = Arc<OnceLock<Result<Header, String>>>;

/// The headers that have been read.
#[derive(Default)]
pub struct Files(Mutex<HashMap<PathBuf, Entry>>);

impl Files {
    pub fn header(&self, path: &Path) -> Result<Header> {
        let entry = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.into()).or_default().clone();
        let read = || read_source(path).map(|source| Header::new(&source)).map_err(|why| format!("{why:#}"));
        entry.get_or_init(read).clone().map_err(|why| anyhow!(why))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect()
    }
}

pub struct Includes {
    pub files: Arc<Files>,
    pub folders: Vec<PathBuf>,
    pub directives: Vec<String>,
}

impl Includer for Includes {
    fn is_directive(&self, name: &str) -> bool {
        self.directives.iter().any(|known| known == name)
    }

    fn include(&self, written: &str, from: &Source) -> Result<Header, String> {
        let path = written.replace('\\', "/");
        let beside = Path::new(from.name()).parent().filter(|_| !path.starts_with('/'));
        let folders = || beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        match folders().map(|folder| tidy(&folder.join(path.trim_start_matches('/')))).find(|found| found.is_file()) {
            Some(found) => self.files.header(&found).map_err(|why| why.to_string()),
            None if folders().next().is_none() => {
                Err(format!("`{written}` starts with `/`, but there are no include folders"))
            }
            None => {
                let shown: Vec<_> = folders()
                    .map(|folder| format!("`{}`", folder.join(".").components().as_path().display()))
                    .collect();
                Err(format!("cannot find `{written}` in {}", shown.join(" or ")))
            }
        }
    }
}
