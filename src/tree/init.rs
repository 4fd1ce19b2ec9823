//! `glslink init`: a starting `glslink.toml`, from what a folder holds.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glslink::Stage;
use toml::Value;

use super::files::tidy;
use super::{FILE_NAME, ShaderFile, find, listing, read_source, stage_name};

/// Writes the file, and gives its path and the number of programs that it names.
pub fn write(root: &Path) -> Result<(PathBuf, usize)> {
    let programs: Vec<_> = find::by_stem(listing::walk(root), None).collect();
    ensure!(!programs.is_empty(), "{} holds no stage file, such as a .vert or a .frag", root.display());
    let path = tidy(&root.join(FILE_NAME));
    let text = contents(&programs)?;
    let written = std::fs::File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display())).map(|()| (path, programs.len()))
}

fn contents(programs: &[Vec<ShaderFile>]) -> Result<String> {
    let (mut globs, mut directives, mut unversioned) = (BTreeSet::new(), BTreeSet::from(["include".to_owned()]), 0);
    for ShaderFile { path, .. } in programs.iter().flatten() {
        let stem = stage_name::of_file(path).map_or(0, |(_, stem)| stem.as_os_str().len());
        globs.insert(format!(
            "**/*{}",
            String::from_utf8_lossy(&path.as_os_str().as_encoded_bytes()[stem..]).to_lowercase()
        ));
        let source = read_source(path)?;
        let names = || {
            source.text().lines().filter_map(|line| {
                line.trim().strip_prefix('#')?.split([' ', '\t', '"', '<']).find(|word| !word.is_empty())
            })
        };
        unversioned += usize::from(!names().any(|name| name == "version"));
        directives.extend(names().filter(|name| name.contains("include") || name.contains("import")).map(String::from));
    }
    let alone = programs.iter().filter(|program| program.iter().all(|shader| shader.stage == Stage::Fragment)).count();
    let list = |items: BTreeSet<String>| Value::Array(items.into_iter().map(Value::String).collect());
    let (globs, directives) = (list(globs), list(directives));
    Ok(format!(
        r#"# How this folder's shaders form programs. Run `glslink check` here to check them all.

# Check each program for these; `glslink targets` lists them. By default its #version picks one.
# targets = ["gl33", "es30"]
# Warnings that fail the check, and warnings to silence; `glslink explain` lists the codes.
# deny = ["varying-never-written"]
# allow = ["unused-uniform"]

[source]
include-dirs = ["."]
include-directives = {directives}
# The version of a file that has no #version. Files that have none: {unversioned}.
# version = "330"
# What the engine puts before each file.
# defines = {{ MAX_LIGHTS = 8, SHADOWS = true }}
# prelude = ["header.glsl"]

# Files of one folder and stem form a program.
[[programs]]
files = {globs}
# The partner of a fragment file that has none. Fragment files that have none: {alone}.
# default-vertex = "default.vert"

# Stages can also be paired by name. A glob makes a program of each match.
# [[programs]]
# vertex = "screen.vert"
# fragment = "post/*.frag"

# With variants, each program is checked once in each.
# [variants.low]
# defines = {{ SHADOWS = false }}
"#
    ))
}
