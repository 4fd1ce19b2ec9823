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

/// Gathers a key's inputs. BLAKE3 is fastest on whole, long ones, so the short are joined and a long one is not copied.
struct Bytes {
    short: Vec<u8>,
    /// The hash of each long input, and where among the short it stands.
    long: Vec<(usize, blake3::Hash)>,
}

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        if bytes.len() > 4096 {
            self.long.push((self.short.len(), blake3::hash(bytes)));
        } else {
            self.short.extend_from_slice(bytes);
        }
    }

    fn finish(&self) -> u64 {
        self.short.len() as u64
    }
}

impl Key {
    pub fn of(inputs: &impl Hash) -> Self {
        let mut bytes = Bytes { short: Vec::with_capacity(1024), long: Vec::new() };
        (env!("GLSLINK_BUILD"), inputs).hash(&mut bytes);
        let Bytes { mut short, long } = bytes;
        for (position, hash) in &long {
            short.extend(position.to_le_bytes());
            short.extend(hash.as_bytes());
        }
        short.extend(long.len().to_le_bytes());
        Self(blake3::hash(&short).into())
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

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn a_key_covers_each_long_input_and_its_place() {
        let [a, b] = ["a", "b"].map(|end| "x".repeat(5000) + end);
        let keys = [[a.as_str(), ""], [&b, ""], ["", &a], [&a, &b], [&b, &a], ["", ""]].map(|inputs| Key::of(&inputs));
        for (position, key) in keys.iter().enumerate() {
            assert!(!keys[..position].contains(key), "{position}");
        }
    }
}
