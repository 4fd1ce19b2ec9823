//! Draws each `tests/draws/*.shader_test` on Vulkan, and gives its SPIR-V and that of `tests/spirv` to `spirv-val`.
//!
//! Where either is not installed its tests are ignored, and it says so. `GLSLINK_REQUIRE_VULKAN=1` fails them instead.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

fn main() -> Result<()> {
    let drawn = cases_in("tests/draws")?;
    let mut validated = cases_in("tests/spirv")?;
    for case in &drawn {
        // A case that draws only with generated stages has nothing to link.
        if std::fs::read_to_string(case)?.contains(" shader]") {
            validated.push(case.clone());
        }
    }
    let (first, required) = (glslink("test", &drawn[0], &[])?, std::env::var_os("GLSLINK_REQUIRE_VULKAN").is_some());
    let no_vulkan = first["reason"].as_str().filter(|reason| first["result"] == "skip" && reason.contains("Vulkan"));
    let no_validator = Command::new("spirv-val").arg("--version").output().is_err().then_some("there is no spirv-val");
    let mut trials = Vec::new();
    let kinds = [("draw", drawn, no_vulkan, draw as fn(&Path) -> _), ("validate", validated, no_validator, validate)];
    for (kind, cases, missing, test) in kinds {
        let missing = missing.filter(|_| !required).inspect(|reason| eprintln!("skipping the {kind} tests: {reason}"));
        trials.extend(cases.into_iter().map(|case| {
            let name = format!("{kind}::{}", case.file_stem().unwrap_or_default().display());
            let run = move || test(&case).map_err(|error| format!("{error:#}").into());
            Trial::test(name, run).with_ignored_flag(missing.is_some())
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn cases_in(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir()?;
    let mut cases = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    cases.sort();
    Ok(cases)
}

fn glslink(command: &str, case: &Path, options: &[&std::ffi::OsStr]) -> Result<Value> {
    let mut glslink = Command::new(env!("CARGO_BIN_EXE_glslink"));
    let output = glslink.args([command, "--format", "json"]).args(options).arg(case).output()?;
    // The validation layers, where they are switched on, complain here.
    ensure!(!String::from_utf8_lossy(&output.stderr).contains("Validation Error"), "{output:?}");
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn draw(case: &Path) -> Result<()> {
    let passed = glslink("test", case, &[])?;
    ensure!(passed["result"] == "pass", "{passed}");

    // The same case must fail when it does not draw.
    let folder = tempfile::tempdir()?;
    let mut idle = std::fs::read_to_string(case)?;
    for command in ["\ndraw ", "\nxfb draw ", "\ncompute "] {
        idle = idle.replace(command, "\n#");
    }
    std::fs::write(folder.path().join("idle.shader_test"), idle)?;
    let failed = glslink("test", folder.path(), &[])?;
    ensure!(failed["result"] == "fail", "without drawing: {failed}");
    Ok(())
}

fn validate(case: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let linked = glslink("link", case, &["--emit=spirv".as_ref(), "-o".as_ref(), folder.path().as_ref()])?;
    let files: Vec<_> =
        linked["stages"].as_array().into_iter().flatten().filter_map(|it| it["file"].as_str()).collect();
    ensure!(!files.is_empty(), "{linked}");
    for file in files {
        let output = Command::new("spirv-val").args(["--target-env", "vulkan1.2", file]).output()?;
        ensure!(output.status.success(), "{file}: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}
