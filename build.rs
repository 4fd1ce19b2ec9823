//! Gives the library a hash of its own source. The disk cache and program binaries reuse a linked program only if
//! this matches, which a version number alone would not ensure between two commits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

/// What decides the result of a link.
const SOURCES: [&str; 5] = ["src/diagnostics", "src/frontend", "src/linker", "src/nir", "src/target"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        hash(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=GLSLINK_BUILD={:016x}", hasher.finish());
    Ok(())
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return std::fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut children = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash(child, hasher))
}
