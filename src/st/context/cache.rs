//! The disk cache: one file for each result, named by a hash of all that decides it.
//!
//! A file appears by renaming, so other processes see all of it or nothing. The cache only ever saves time: whatever
//! goes wrong with it, from a full disk to a damaged entry, is a miss.

use std::fs::File;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::lock;

const EXTENSION: &str = "glslink";
/// What a small file costs on disk.
const BLOCK: u64 = 4096;

/// A hash of some inputs and of this build's own source, so that no build reads another's results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Key([u8; 32]);

impl Key {
    pub fn of(inputs: &impl Hash) -> Self {
        /// BLAKE3 is fastest on one long input.
        struct Bytes(Vec<u8>);

        impl Hasher for Bytes {
            fn write(&mut self, bytes: &[u8]) {
                self.0.extend_from_slice(bytes);
            }

            fn finish(&self) -> u64 {
                self.0.len() as u64
            }
        }

        let mut bytes = Bytes(Vec::with_capacity(1024));
        (env!("GLSLINK_BUILD"), inputs).hash(&mut bytes);
        Self(blake3::hash(&bytes.0).into())
    }

    /// Ties an entry's contents to its name.
    fn checksum(self, contents: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(&self.0, contents)
    }
}

/// A folder of compiled and linked results, which any number of contexts and processes may share.
#[derive(Clone, Debug)]
pub struct DiskCache {
    folder: PathBuf,
    capacity: u64,
    /// How much more may be written before the folder is measured again.
    allowance: Arc<Mutex<u64>>,
}

impl DiskCache {
    /// Opens or creates a cache of about `capacity` bytes. Beyond that the oldest entries go; other files never do.
    pub fn open(folder: impl AsRef<Path>, capacity: u64) -> io::Result<Self> {
        std::fs::create_dir_all(&folder)?;
        Ok(Self { folder: std::path::absolute(folder)?, capacity, allowance: Arc::default() })
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{}.{EXTENSION}", blake3::Hash::from(key.0).to_hex()))
    }

    pub(super) fn load(&self, key: Key) -> Option<Vec<u8>> {
        let mut entry = std::fs::read(self.path(key)).ok()?;
        let (contents, _) = entry.split_last_chunk::<32>().filter(|(contents, sum)| key.checksum(contents) == **sum)?;
        entry.truncate(contents.len());
        Some(entry)
    }

    pub(super) fn store(&self, key: Key, contents: &[u8]) {
        _ = self.try_store(key, contents);
    }

    fn try_store(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        let size = (contents.len() as u64 + 32).next_multiple_of(BLOCK);
        if size > self.capacity {
            return Ok(());
        }
        let mut allowance = lock(&self.allowance);
        if size > *allowance {
            *allowance = size.max(self.capacity / 8);
            self.shrink_to(self.capacity - *allowance)?;
        }
        *allowance -= size;
        self.write_whole(&self.path(key), &[contents, key.checksum(contents).as_bytes()].concat())
    }

    /// Writes under a random name and then renames, so that no reader sees a part.
    fn write_whole(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let random = RandomState::new().hash_one(std::process::id());
        // With the extension, a file that a killed process leaves behind is evicted like any entry.
        let temporary = self.folder.join(format!(".{random:016x}.{EXTENSION}"));
        let mut file = create_private(&temporary)?;
        let written = file.write_all(bytes);
        drop(file);
        let renamed = written.and_then(|()| std::fs::rename(&temporary, path));
        if renamed.is_err() {
            _ = std::fs::remove_file(&temporary);
        }
        renamed
    }

    fn shrink_to(&self, goal: u64) -> io::Result<()> {
        let entry = |path: PathBuf| -> Option<(SystemTime, u64, PathBuf)> {
            let metadata = path.metadata().ok().filter(|_| path.extension().is_some_and(|it| it == EXTENSION))?;
            Some((metadata.modified().ok()?, metadata.len().next_multiple_of(BLOCK), path))
        };
        let mut entries: Vec<_> = self.folder.read_dir()?.filter_map(|found| entry(found.ok()?.path())).collect();
        entries.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0;
        for (_, size, path) in entries {
            total += size;
            if total > goal {
                // Another process may have removed it first.
                _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Creates a file that did not exist. Only its owner may read it, since an entry holds an application's shaders.
fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path)
}
