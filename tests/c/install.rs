//! Installs the library into a scratch prefix, and builds the example against that as its users would.

use std::process::Command;

use anyhow::{Result, ensure};
use libtest_mimic::Completion;

use crate::{is_installed, library, run};

pub fn find_and_build() -> Result<Completion> {
    if let Some(tool) = ["cc", "cmake", "make", "pkg-config", "readelf"].into_iter().find(|tool| !is_installed(tool)) {
        return Ok(Completion::ignored_with(format!("no {tool}")));
    }
    let scratch = tempfile::tempdir()?;
    let [build, prefix, example] = ["build", "prefix", "example"].map(|name| scratch.path().join(name));
    let cmake = || Command::new("cmake");

    let archive = format!("-DGLSLINK_ARCHIVE={}", library("libglslink.a")?.display());
    run(cmake().args(["-S", ".", &archive, "-DCMAKE_INSTALL_LIBDIR=lib", "-B"]).arg(&build))?;
    run(cmake().arg("--build").arg(&build))?;
    run(cmake().arg("--install").arg(&build).arg("--prefix").arg(&prefix))?;

    let dynamic =
        run(Command::new("readelf").args(["--dynamic", "--dyn-syms", "--wide"]).arg(prefix.join("lib/libglslink.so")))?;
    ensure!(dynamic.contains("soname: [libglslink.so.0]"), "{dynamic}");
    let mut exported = dynamic.lines().filter(|line| line.contains(" FUNC ") && !line.contains(" UND "));
    ensure!(exported.all(|line| line.contains(" glslink_")), "{dynamic}");

    let search = format!("-DCMAKE_PREFIX_PATH={}", prefix.display());
    run(cmake().args(["-S", "examples", &search, "-B"]).arg(&example))?;
    run(cmake().arg("--build").arg(&example).args(["--target", "driver", "driver-static"]))?;

    let mut pkg_config = Command::new("pkg-config");
    pkg_config.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
    let flags = run(pkg_config.args(["--cflags", "--libs", concat!("glslink = ", env!("CARGO_PKG_VERSION"))]))?;
    let mut cc = Command::new("cc");
    run(cc.arg("examples/driver.c").args(flags.split_whitespace()).arg("-o").arg(example.join("driver-pkg-config")))?;

    for program in ["driver", "driver-static", "driver-pkg-config"] {
        let output = run(Command::new(example.join(program)).env("LD_LIBRARY_PATH", prefix.join("lib")))?;
        ensure!(output.starts_with("SPIR-V magic 07230203"), "{program}: {output}");
    }
    Ok(Completion::Completed)
}
