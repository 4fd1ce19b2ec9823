//! Tests of the C interface. Those that need a C compiler, EGL or valgrind are reported as ignored without one.

mod install;
mod sanitizer;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Completion, Trial};
use pretty_assertions::assert_eq;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const NO_EGL: i32 = 77;
const WARNINGS: [&str; 3] = ["-Wall", "-Wextra", "-Werror"];

fn main() {
    let trial = |name: &str, test: fn() -> Result<Completion>| {
        Trial::ignorable_test(name, move || test().map_err(|error| format!("{error:#}").into()))
    };
    let trials = vec![
        trial("the_header_is_up_to_date", header),
        trial("the_example_runs", example),
        trial("the_example_is_clean_under_valgrind", example_under_valgrind),
        trial("mistakes_set_errors_and_threads_are_independent", || succeeds("tests/c/mistakes.c")),
        trial("the_keys_bits_reach_the_module", || succeeds("tests/c/key.c")),
        trial("a_driver_reaches_all_that_a_draw_needs", || succeeds("tests/c/draw.c")),
        trial("calls_follow_the_specifications", || succeeds("tests/c/calls.c")),
        trial("four_threads_share_programs", || succeeds("tests/c/threads.c")),
        trial("four_threads_are_clean_under_the_thread_sanitizer", sanitizer::threads),
        trial("the_library_installs_and_cmake_and_pkg_config_find_it", install::find_and_build),
        trial("the_script_gives_mesas_recorded_transcript", script_as_recorded),
        trial("the_script_gives_the_same_on_mesa", script_on_mesa),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn is_installed(tool: &str) -> bool {
    cfg!(target_os = "linux") && Command::new(tool).arg("--version").output().is_ok()
}

fn stdout(output: Output) -> Result<String> {
    ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn run(command: &mut Command) -> Result<String> {
    stdout(command.current_dir(ROOT).output()?).with_context(|| format!("{command:?}"))
}

/// A library that Cargo has put beside this test.
fn library(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// Compiles a C file against the shared library.
fn with_program(source: &str, test: impl FnOnce(&Path) -> Result<Completion>) -> Result<Completion> {
    if !is_installed("cc") {
        return Ok(Completion::ignored_with("no C compiler"));
    }
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("program");
    let mut cc = Command::new("cc");
    cc.args(WARNINGS).args(["-std=c11", "-Iinclude", source, "-o"]).arg(&program);
    run(cc.arg(library("libglslink.so")?).args(["-ldl", "-pthread"]))?;
    test(&program)
}

/// Compares `text` with a file, or with `BLESS` set writes it there.
fn expect(file: &str, text: &str) -> Result<Completion> {
    let path = PathBuf::from(ROOT).join(file);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, text)?;
    }
    assert_eq!(std::fs::read_to_string(path)?.replace("\r\n", "\n"), text, "BLESS=1 updates {file}");
    Ok(Completion::Completed)
}

fn header() -> Result<Completion> {
    let folder = Path::new(ROOT).join("src/capi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).map_err(anyhow::Error::msg)?;
    let sources = ["current.rs", "exports/mod.rs"].map(|file| folder.join(file));
    let builder = sources.iter().fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    expect("include/glslink.h", &String::from_utf8(text)?)
}

fn example() -> Result<Completion> {
    with_program("examples/driver.c", |program| {
        let expected = "SPIR-V magic 07230203; upload bytes 0 to 20 of 20; the sampler reads unit 3\n\
                        SPIR-V magic 07230203; upload bytes 16 to 20 of 20; the sampler reads unit 3\n";
        assert_eq!(stdout(Command::new(program).output()?)?, expected);
        Ok(Completion::Completed)
    })
}

fn example_under_valgrind() -> Result<Completion> {
    if !is_installed("valgrind") {
        return Ok(Completion::ignored_with("no valgrind"));
    }
    with_program("examples/driver.c", |program| {
        let arguments = ["--quiet", "--error-exitcode=1", "--leak-check=full"];
        stdout(Command::new("valgrind").args(arguments).arg(program).output()?).map(|_| Completion::Completed)
    })
}

/// Runs a C file that makes its own assertions.
fn succeeds(source: &str) -> Result<Completion> {
    with_program(source, |program| stdout(Command::new(program).output()?).map(|_| Completion::Completed))
}

fn script_as_recorded() -> Result<Completion> {
    with_program("tests/c/script.c", |program| expect("tests/c/script.txt", &stdout(Command::new(program).output()?)?))
}

fn script_on_mesa() -> Result<Completion> {
    with_program("tests/c/script.c", |program| {
        // Mesa offers program binaries only while its cache is on.
        let mesa =
            Command::new(program).arg("egl").env("MESA_SHADER_CACHE_DIR", program.with_extension("cache")).output()?;
        if mesa.status.code() == Some(NO_EGL) {
            return Ok(Completion::ignored_with("no EGL driver with OpenGL 4.5"));
        }
        assert_eq!(stdout(mesa)?, stdout(Command::new(program).output()?)?);
        Ok(Completion::Completed)
    })
}
