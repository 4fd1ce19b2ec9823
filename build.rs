//! Gives the library a hash of its own source. The disk cache and program binaries reuse a linked program only if
//! this matches, which a version number alone would not ensure between two commits.
//!
//! On Linux it also links the command so that it starts quickly. The libraries are not affected by that.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, io};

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
        link_for_quick_start()?;
    }
    Ok(())
}

/// Most of a short run is page faults, and each of these saves some. See `docs/performance.md`.
fn link_for_quick_start() -> io::Result<()> {
    println!("cargo::rerun-if-changed=layout.ld");
    println!("cargo::rustc-link-arg-bins=-no-pie");
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        let layout = format!("-T{}", env::current_dir()?.join("layout.ld").display());
        let static_unwinder = "-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state";
        for argument in [&layout, static_unwinder] {
            if linker_takes(argument)? {
                println!("cargo::rustc-link-arg-bins={argument}");
            }
        }
    }
    Ok(())
}

/// Whether an empty program links with an argument. Not every linker reads scripts, nor has every system the archive.
fn linker_takes(argument: &str) -> io::Result<bool> {
    let variable = |name| env::var(name).map_err(io::Error::other);
    let source = Path::new(&variable("OUT_DIR")?).join("empty.rs");
    std::fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC")?);
    rustc.arg(&source).arg("-o").arg(source.with_extension("")).args(["--target", &variable("TARGET")?]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    rustc.args(variable("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={argument}")).stderr(Stdio::null()).status()?.success())
}

fn is_dynamic_on_glibc() -> bool {
    let has = |name, wanted| env::var(name).is_ok_and(|value| value.split(',').any(|it| it == wanted));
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
