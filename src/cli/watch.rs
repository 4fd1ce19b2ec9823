//! `check --watch`: checks again whenever something changes that the last run read or looked for.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glslink::tree::{Disk, FileKind, FileSource};
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::arguments::{Check, Format};
use super::exit::Exit;
use super::{output, process};

/// An editor saves in several steps, so a run starts once there has been no change for this long.
const QUIET: Duration = Duration::from_millis(50);

/// What a run has asked about. Folders are watched and not files, since editors save by replacing a file.
struct Interest {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    /// The paths that are followed already, as they were asked for.
    followed: HashSet<PathBuf>,
    /// The paths whose coming, going or changing matters, each in a watched folder.
    present: HashSet<PathBuf>,
    /// Those of them whose contents matter too.
    read: HashSet<PathBuf>,
    /// The folders in which a new name matters.
    listed: HashSet<PathBuf>,
    failure: Option<notify::Error>,
}

impl Interest {
    fn watch(&mut self, folder: &Path) {
        if self.watched.insert(folder.into())
            && let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive)
            // A folder that may not be listed, or has just gone, is still seen from the one above it.
            && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
        {
            self.failure = Some(error);
        }
    }

    /// Follows a path, the folders that lead to it, and what a link there leads to.
    fn follow(&mut self, path: &Path, is_read: bool) {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
        if !self.followed.insert(path.into()) && !is_read {
            return;
        }
        self.follow(folder, false);
        let Ok(real_folder) = Path::new(".").join(folder).canonicalize() else { return };
        let entry = real_folder.join(name);
        self.watch(&real_folder);
        let is_new = self.present.insert(entry.clone()) | (is_read && self.read.insert(entry.clone()));
        if let Ok(target) = entry.read_link().map(|target| real_folder.join(target))
            && is_new
        {
            self.follow(&target, is_read);
        }
    }

    fn is_touched_by(&self, event: &Event) -> bool {
        let is_listed = |path: &Path| {
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden && path.parent().is_some_and(|folder| self.listed.contains(folder))
        };
        let matters = |path: &PathBuf| match event.kind {
            EventKind::Access(_) => false,
            EventKind::Modify(ModifyKind::Metadata(_)) => self.read.contains(path) || self.listed.contains(path),
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) => self.read.contains(path),
            _ => self.present.contains(path) || is_listed(path),
        };
        event.need_rescan() || event.paths.iter().any(matters)
    }
}

/// The disk. Each path is watched before it is read, so no change can slip in between.
struct WatchedDisk(Mutex<Interest>);

impl WatchedDisk {
    fn new() -> Result<(Self, Receiver<notify::Result<Event>>)> {
        let (sender, events) = channel();
        let interest = Interest {
            watcher: notify::recommended_watcher(sender).context("cannot watch files")?,
            watched: HashSet::new(),
            followed: HashSet::new(),
            present: HashSet::new(),
            read: HashSet::new(),
            listed: HashSet::new(),
            failure: None,
        };
        Ok((Self(Mutex::new(interest)), events))
    }

    fn interest(&self) -> MutexGuard<'_, Interest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_for_change(&self, events: &Receiver<notify::Result<Event>>) -> Result<()> {
        let mut interest = self.interest();
        if let Some(error) = interest.failure.take() {
            return Err(error).context("cannot watch all the folders");
        }
        // After an error, anything may have changed.
        let is_change = |event: notify::Result<Event>| event.ok().is_none_or(|event| interest.is_touched_by(&event));
        while !is_change(events.recv()?) {}
        let mut deadline = Instant::now() + QUIET;
        while let Ok(event) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if is_change(event) {
                deadline = Instant::now() + QUIET;
            }
        }
        Ok(())
    }
}

impl FileSource for WatchedDisk {
    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.interest().follow(file, true);
        Disk.read(file)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.interest().follow(path, false);
        Disk.kind(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let real = folder.canonicalize()?;
        let mut interest = self.interest();
        interest.watch(&real);
        interest.listed.insert(real);
        drop(interest);
        Disk.list(folder)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.real_path(path)
    }
}

pub fn run(check: &Check) -> Result<Exit> {
    ensure!(!check.programs.paths.iter().any(|path| path == "-"), "standard input cannot be watched");
    let mut has_failed = false;
    loop {
        if io::stdout().is_terminal() {
            write!(io::stdout(), "\x1b[2J\x1b[H")?;
        }
        let (disk, events) = WatchedDisk::new()?;
        let disk = Arc::new(disk);
        let exit = match process::check(check, disk.clone()) {
            Ok(exit) => exit,
            Err(error) if output::is_closed_pipe(&error) => return Err(error),
            Err(error) => {
                output::complain(&error);
                Exit::Usage
            }
        };
        // The other formats are for programs, which would not expect a sentence.
        if has_failed && exit == Exit::Success && matches!(check.programs.format, Format::Text | Format::Short) {
            writeln!(io::stdout(), "all is well again")?;
        } else if has_failed && exit == Exit::Success {
            writeln!(io::stderr(), "all is well again")?;
        }
        has_failed = exit != Exit::Success;
        disk.wait_for_change(&events)?;
    }
}
