//! Gives the library a hash of its own source. The disk cache and program binaries reuse a linked program only if
//! this matches, which a version number alone would not ensure between two commits.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

/// All of the source counts, so that a new folder cannot be forgotten. The two manifests give the versions of
/// dependencies, such as the grammar's.
const INPUTS: [&str; 3] = ["src", "Cargo.toml", "Cargo.lock"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // A packaged crate may lack the lock file, and Cargo would run this on every build if told to watch a missing one.
    for input in INPUTS.map(Path::new).into_iter().filter(|input| input.exists()) {
        println!("cargo::rerun-if-changed={}", input.display());
        hash(input, &mut hasher)?;
    }
    println!("cargo::rustc-env=GLSLINK_BUILD={:016x}", hasher.finish());
    if is_dynamic_on_glibc() {
        // Relocating the command's tables causes a third of the page faults of a short run. The libraries are not affected.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

fn is_dynamic_on_glibc() -> bool {
    let has = |name, wanted| std::env::var(name).is_ok_and(|value| value.split(',').any(|it| it == wanted));
    has("CARGO_CFG_TARGET_OS", "linux")
        && has("CARGO_CFG_TARGET_ENV", "gnu")
        && !has("CARGO_CFG_TARGET_FEATURE", "crt-static")
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        std::fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    // An editor's lock may be a link to nothing.
    for child in children.iter().filter(|child| child.exists()) {
        hash(child, hasher)?;
    }
    Ok(())
}
