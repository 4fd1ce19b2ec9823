//! How stages are named in options and in the names of files.

use std::path::{Path, PathBuf};

use glslink::Stage;

const EXTENSIONS: [(Stage, &[&str]); 6] = [
    (Stage::Vertex, &["vert", "vs", "vsh"]),
    (Stage::TessControl, &["tesc", "tcs"]),
    (Stage::TessEvaluation, &["tese", "tes"]),
    (Stage::Geometry, &["geom", "gs", "gsh"]),
    (Stage::Fragment, &["frag", "fs", "fsh"]),
    (Stage::Compute, &["comp", "cs", "csh"]),
];

fn of_extension(extension: &str) -> Option<Stage> {
    let has_it = |(_, known): &&(Stage, &[&str])| known.iter().any(|one| one.eq_ignore_ascii_case(extension));
    EXTENSIONS.iter().find(has_it).map(|&(stage, _)| stage)
}

/// A stage by its name, such as `tess-control`, or by an extension of its files.
pub fn parse(name: &str) -> Result<Stage, String> {
    let key = |stage: &Stage| stage.name().replace('_', "-");
    let named = Stage::ALL.iter().copied().find(|stage| key(stage) == name || stage.name() == name);
    named
        .or(of_extension(name))
        .ok_or_else(|| format!("the stages are {}", Stage::ALL.iter().map(key).collect::<Vec<_>>().join(", ")))
}

/// The stage that a file's name gives, and its path up to there.
pub fn of_file(path: &Path) -> Option<(Stage, PathBuf)> {
    let path = if path.extension()?.eq_ignore_ascii_case("glsl") { &path.with_extension("") } else { path };
    Some((of_extension(path.extension()?.to_str()?)?, path.with_extension("")))
}
