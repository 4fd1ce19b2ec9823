//! How stages are named in options and in the names of files.

use std::path::{Path, PathBuf};

use crate::Stage;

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

/// A stage's key in `glslink.toml`.
pub fn key(stage: Stage) -> String {
    stage.name().replace('_', "-")
}

/// A stage by its name, such as `tess-control`, or by an extension of its files.
pub fn stage_named(name: &str) -> Result<Stage, String> {
    let named = Stage::ALL.iter().copied().find(|stage| key(*stage) == name || stage.name() == name);
    named
        .or(of_extension(name))
        .ok_or_else(|| format!("the stages are {}", Stage::ALL.iter().copied().map(key).collect::<Vec<_>>().join(", ")))
}

/// The stage that a file's name gives, and its path up to there.
pub fn of_file(path: &Path) -> Option<(Stage, PathBuf)> {
    let path = if path.extension()?.eq_ignore_ascii_case("glsl") { &path.with_extension("") } else { path };
    Some((of_extension(path.extension()?.to_str()?)?, path.with_extension("")))
}

/// What people put into the names of files to tell the stage. A longer word comes before one that it ends with.
const MARKERS: [(Stage, &[&str]); 6] = [
    (Stage::TessControl, &["tess_control", "tesscontrol", "tess_ctrl", "tesc", "tcs"]),
    (Stage::TessEvaluation, &["tess_evaluation", "tess_eval", "tesseval", "tese", "tes"]),
    (
        Stage::Vertex,
        &["vertex_shader", "vertexshader", "vshader", "vertex", "glslv", "vert", "vtx", "vsh", "vs", "vp", "v"],
    ),
    (Stage::Geometry, &["geometry_shader", "geometryshader", "geometry", "glslg", "geom", "gsh", "gs", "gp", "g"]),
    (
        Stage::Fragment,
        &[
            "fragment_shader",
            "fragmentshader",
            "pixelshader",
            "fshader",
            "fragment",
            "glslf",
            "pixel",
            "frag",
            "frg",
            "fsh",
            "fs",
            "fp",
            "ps",
            "f",
        ],
    ),
    (Stage::Compute, &["compute_shader", "computeshader", "compute", "comp", "csh", "cs"]),
];

/// The other extensions of files that hold GLSL.
const NEUTRAL_EXTENSIONS: [&str; 6] = ["glsl", "essl", "shader", "glslh", "glslinc", "gsl"];

/// A file's name, split around the word that tells its stage.
pub struct Marked<'a> {
    pub stage: Stage,
    pub before: &'a str,
    pub marker: &'a str,
    pub after: &'a str,
}

fn has_neutral_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| NEUTRAL_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// Reads a name such as `sky_vert.glsl`, `sky.vertex.glsl`, `skyVS.glsl`, `vs_sky.glsl`, `vertex.glsl` or `sky.vp`.
pub fn marked(path: &Path) -> Option<Marked<'_>> {
    const SEPARATORS: [char; 3] = ['_', '.', '-'];
    let name = path.file_name()?.to_str()?;
    let is_neutral = has_neutral_extension(path);
    let stem = if is_neutral { path.file_stem()?.to_str()? } else { name };
    let markers = || MARKERS.iter().flat_map(|&(stage, words)| words.iter().map(move |&word| (stage, word)));
    let split = |stage, start: usize, end: usize| Marked {
        stage,
        before: &name[..start],
        marker: &name[start..end],
        after: &name[end..],
    };
    let at_end = markers().find_map(|(stage, word)| {
        let (before, last) = stem.split_at_checked(stem.len().checked_sub(word.len())?)?;
        let starts_word = before.is_empty() || last.starts_with(char::is_uppercase);
        let stands_apart = match (is_neutral, word.len()) {
            (true, 1) => before.ends_with(SEPARATORS),
            (true, _) => before.ends_with(SEPARATORS) || starts_word,
            (false, length) => before.ends_with('.') && length > 1 && word != "ps",
        };
        (stands_apart && last.eq_ignore_ascii_case(word)).then(|| split(stage, before.len(), stem.len()))
    });
    at_end.or_else(|| {
        markers().filter(|(_, word)| is_neutral && word.len() > 1).find_map(|(stage, word)| {
            let (first, after) = stem.split_at_checked(word.len())?;
            (after.starts_with(SEPARATORS) && first.eq_ignore_ascii_case(word)).then(|| split(stage, 0, word.len()))
        })
    })
}

/// Whether a file's name is that of a shader or of a header.
pub fn is_shader_name(path: &Path) -> bool {
    has_neutral_extension(path) || marked(path).is_some()
}

/// Whether other languages use the file's extension too, as C# and F# do.
pub fn is_ambiguous(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["cs", "fs", "gs", "gp", "fp", "vp"].iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// The stage that a word such as `vert` or `pixel` stands for.
pub fn of_marker(word: &str) -> Option<Stage> {
    MARKERS.iter().find(|(_, words)| word.len() > 1 && words.contains(&word)).map(|&(stage, _)| stage)
}
