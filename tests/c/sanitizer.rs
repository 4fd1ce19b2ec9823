//! Runs `threads.c` under ThreadSanitizer.
//!
//! Valgrind's thread checkers know only the locks of pthreads, and report every use of Rust's own as a race.
//! ThreadSanitizer follows atomics, but only in code that was built for it, and that includes the standard library. So
//! this builds everything again, which takes minutes and `rustup component add rust-src`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Completion;

use crate::run;

pub fn threads() -> Result<Completion> {
    if std::env::var_os("GLSLINK_SANITIZE").is_none() {
        return Ok(Completion::ignored_with("GLSLINK_SANITIZE=1 asks for it"));
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sanitizer");
    let archive = build_library(&folder)?;
    let object = folder.join("threads.o");
    let program = folder.join("threads");
    let mut compile = Command::new("cc");
    run(compile.args(["-c", "-g", "-fsanitize=thread", "-Iinclude", "tests/c/threads.c", "-o"]).arg(&object))?;
    let mut link = Command::new("cc");
    link.arg(&object).arg("-Wl,--whole-archive").arg(runtime()?).arg("-Wl,--no-whole-archive").arg(archive);
    run(link.args(["-Wl,--gc-sections", "-pthread", "-ldl", "-lm", "-o"]).arg(&program))?;

    // The sanitizer changes the exit status if it finds a race.
    run(&mut Command::new(&program))?;
    // The same run must fail when the threads break the header's rule, or a clean one would prove nothing.
    let control = Command::new(&program).arg("one-context").env("TSAN_OPTIONS", "halt_on_error=1").output()?;
    let report = String::from_utf8_lossy(&control.stderr);
    ensure!(
        report.contains("ThreadSanitizer: data race") && report.contains("glslink::"),
        "no race was found: {report}"
    );
    Ok(Completion::Completed)
}

fn build_library(folder: &Path) -> Result<PathBuf> {
    let host = run(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let mut cargo = Command::new(env!("CARGO"));
    // Both flags are unstable, and the variable lets a stable toolchain take them.
    cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Zsanitizer=thread").env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    cargo.args(["rustc", "-Zbuild-std", "--locked", "--lib", "--crate-type=staticlib"]);
    cargo.args(["--no-default-features", "--features=spirv", "--target", host.trim(), "--target-dir"]);
    run(cargo.arg(folder))?;
    Ok(folder.join(host.trim()).join("debug/libglslink.a"))
}

/// The toolchain's own runtime, since the C compiler's may be too old for Rust's code.
fn runtime() -> Result<PathBuf> {
    let libraries = run(Command::new("rustc").args(["--print", "target-libdir"]))?;
    let mut paths = Path::new(libraries.trim()).read_dir()?.flatten().map(|entry| entry.path());
    paths.find(|path| path.to_string_lossy().ends_with("rt.tsan.a")).context("the toolchain has no ThreadSanitizer")
}
