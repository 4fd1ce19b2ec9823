//! Draws each `tests/draws/*.shader_test` on Vulkan, and gives its SPIR-V and that of `tests/spirv` to `spirv-val`.
//! It does both again with the IR in the forms that a back end may ask for, and with the other layout and versions
//! of SPIR-V.
//!
//! Where either is not installed its tests are ignored, and it says so. `GLSLINK_REQUIRE_VULKAN=1` fails them instead.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;

const FORMS: [&str; 7] = ["direct-io", "scalar-io", "scalar-phis", "direct-locals", "local-derefs", "registers", "all"];

/// Between them and the default, each layout and each version of Vulkan.
const TARGETS: [(&str, &str); 3] = [("portable", "1.0"), ("portable", "1.2"), ("per-stage", "1.1")];

fn main() -> Result<()> {
    let drawn = cases_in("tests/draws")?;
    let mut validated = cases_in("tests/spirv")?;
    for case in &drawn {
        // A case that draws only with generated stages has nothing to link.
        if std::fs::read_to_string(case)?.contains(" shader]") {
            validated.push(case.clone());
        }
    }
    let first = glslink("test", &drawn[0], &[])?;
    let no_vulkan = first["reason"].as_str().filter(|reason| first["result"] == "skip" && reason.contains("Vulkan"));
    let no_validator = Command::new("spirv-val").arg("--version").output().is_err().then_some("there is no spirv-val");
    let cannot_draw = is_ignored("draw", no_vulkan);
    let cannot_validate = is_ignored("validate", no_validator);

    let mut trials = Vec::new();
    let count = drawn.len();
    for form in FORMS {
        trials.push(trial(format!("draw_in_form::{form}"), cannot_draw, move || draw_all(&["--form", form], count)));
    }
    for (layout, vulkan) in TARGETS {
        let test = move || draw_all(&["--layout", layout, "--vulkan", vulkan], count);
        trials.push(trial(format!("draw_for::{layout}_{vulkan}"), cannot_draw, test));
    }
    let portable_forms = move || draw_all(&["--layout", "portable", "--form", "all"], count);
    trials.push(trial("draw_for::portable_in_all_forms".into(), cannot_draw, portable_forms));
    let no_cross = Command::new("spirv-cross").arg("--revision").output().is_err().then_some("there is no spirv-cross");
    trials.push(trial("cross::portable_stages_link_as_glsl_es".into(), is_ignored("cross", no_cross), cross));
    for case in drawn {
        trials.push(trial(format!("draw::{}", name_of(&case)), cannot_draw, move || draw(&case)));
    }
    for case in validated {
        trials.push(trial(format!("validate::{}", name_of(&case)), cannot_validate, move || validate(&case)));
    }
    for case in cases_in("tests/subgroups")? {
        let name = format!("subgroups_{}", name_of(&case));
        let skipped = glslink("test", &case, &[])?;
        let lacking = skipped["reason"].as_str().filter(|reason| reason.contains("the device lacks"));
        if let Some(reason) = lacking {
            eprintln!("skipping {name}: {reason}");
        }
        let drawn = case.clone();
        trials.push(trial(format!("draw::{name}"), cannot_draw || lacking.is_some(), move || draw_subgroups(&drawn)));
        trials.push(trial(format!("validate::{name}"), cannot_validate, move || validate_subgroups(&case)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

/// Whether to ignore a kind of test, given why it cannot run, if it cannot.
fn is_ignored(kind: &str, missing: Option<&str>) -> bool {
    match missing {
        Some(reason) if std::env::var_os("GLSLINK_REQUIRE_VULKAN").is_none() => {
            eprintln!("skipping the {kind} tests: {reason}");
            true
        }
        _ => false,
    }
}

fn trial(name: String, ignored: bool, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || test().map_err(|error| format!("{error:#}").into())).with_ignored_flag(ignored)
}

fn name_of(case: &Path) -> String {
    case.file_stem().expect("a file's path").display().to_string()
}

fn cases_in(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir()?;
    let mut cases = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    cases.sort();
    Ok(cases)
}

fn glslink(command: &str, case: &Path, options: &[&OsStr]) -> Result<Value> {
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

/// Vulkan 1.0 lacks most subgroup operations, so their cases stand apart from those that every version draws.
fn draw_subgroups(case: &Path) -> Result<()> {
    draw(case)?;
    let passed = glslink("test", case, &["--vulkan=1.1".as_ref(), "--form=all".as_ref()])?;
    ensure!(passed["result"] == "pass", "{passed}");
    Ok(())
}

fn validate_subgroups(case: &Path) -> Result<()> {
    validate_with(case, "1.1", &[])?;
    validate_with(case, "1.2", &[])?;
    let refusal = validate_with(case, "1.0", &[]).err().context("Vulkan 1.0 took it")?;
    ensure!(refusal.to_string().contains("it needs Vulkan 1.1"), "{refusal}");
    Ok(())
}

/// Draws all the cases in one run, which opens the device once.
fn draw_all(options: &[&str], count: usize) -> Result<()> {
    let mut glslink = Command::new(env!("CARGO_BIN_EXE_glslink"));
    glslink.args(["test", "tests/draws", "--jobs", "1"]).args(options).current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = glslink.output()?;
    ensure!(!String::from_utf8_lossy(&output.stderr).contains("Validation Error"), "{output:?}");
    let results = String::from_utf8(output.stdout)?;
    ensure!(results == format!("{count} passed, 0 failed, 0 skipped\n"), "{results}");
    Ok(())
}

fn validate(case: &Path) -> Result<()> {
    validate_with(case, "1.2", &[])?;
    validate_with(case, "1.2", &["--form=all"]).context("with `--form all`")?;
    for (layout, vulkan) in TARGETS {
        let options = ["--layout", layout, "--float-controls=32,64", "--max-uniform-buffer-range=16384"];
        validate_with(case, vulkan, &options).with_context(|| format!("{layout}, for Vulkan {vulkan}"))?;
    }
    Ok(())
}

/// Writes a case's modules into a folder, and gives their files.
fn emit(case: &Path, folder: &Path, options: &[&str]) -> Result<Vec<String>> {
    let mut all: Vec<&OsStr> = vec!["--emit=spirv".as_ref(), "-o".as_ref(), folder.as_ref()];
    all.extend(options.iter().map(OsStr::new));
    let linked = glslink("link", case, &all)?;
    let stages = linked["stages"].as_array().into_iter().flatten();
    let files: Vec<_> = stages.filter_map(|stage| Some(stage["file"].as_str()?.to_owned())).collect();
    ensure!(!files.is_empty(), "{linked}");
    Ok(files)
}

fn validate_with(case: &Path, vulkan: &str, options: &[&str]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for file in emit(case, folder.path(), &[options, &["--vulkan", vulkan]].concat())? {
        let output = Command::new("spirv-val").args(["--target-env", &format!("vulkan{vulkan}"), &file]).output()?;
        ensure!(output.status.success(), "{file}: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}

/// SPIRV-Cross takes the portable modules to HLSL and MSL, and to GLSL ES that links.
fn cross() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let case = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/spirv/portable.shader_test");
    let mut program = String::new();
    for (file, stage) in emit(&case, folder.path(), &["--layout=portable"])?.iter().zip(["vertex", "fragment"]) {
        let convert = |language: &str| {
            let output = Command::new("spirv-cross").args(language.split(' ')).arg(file).output()?;
            ensure!(output.status.success(), "{stage}, {language}: {}", String::from_utf8_lossy(&output.stderr));
            Ok(String::from_utf8(output.stdout)?)
        };
        convert("--hlsl --shader-model 51")?;
        convert("--msl --msl-version 20300")?;
        program += &format!("[{stage} shader]\n{}", convert("--es --version 320")?);
    }
    let converted = folder.path().join("converted.shader_test");
    std::fs::write(&converted, &program)?;
    let checked = glslink("check", &converted, &[])?;
    ensure!(checked["status"] == "ok", "{checked}\n{program}");
    Ok(())
}
