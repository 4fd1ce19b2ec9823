//! Names the shader files that no program took.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::description::is_described;
use super::files::{Files, folder_of};
use super::open::Tree;
use super::stage_name;
use crate::Diagnostic;
use crate::diagnostics::{Location, codes};

/// Whether a file holds GLSL, as far as its name and a glance can tell.
pub fn is_shader(files: &Files, path: &Path) -> bool {
    let has_glsl = |text: &str| text.contains("#version") || text.contains("void main(") || text.contains("gl_");
    let is_other_language = || files.text(path).is_ok_and(|source| !has_glsl(source.text()));
    stage_name::is_shader_name(path) && !(stage_name::is_ambiguous(path) && is_other_language())
}

/// The parts of the paths on the lines that may include a file, whatever conditions they stand under.
fn mentions<'a>(text: &'a str, directives: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let lines = text.lines().filter(|line| directives.iter().any(|directive| line.contains(directive)));
    lines.flat_map(|line| line.split(['"', '\'', '<', '>', '(', ')', '/', '\\', ':', ';', ' ', '\t']))
}

/// Gives one warning for each folder that has such files.
pub fn in_folder(tree: &Tree, folder: &Path, improvised: &HashSet<PathBuf>) -> Vec<Diagnostic> {
    let files = &tree.shared.files;
    let mut taken: HashSet<PathBuf> =
        tree.members.iter().flat_map(|it| &it.shaders).map(|it| it.path.clone()).collect();
    taken.extend(improvised.iter().cloned());
    let mut recipes = HashSet::new();
    for (_, recipe) in tree.programs.iter().flat_map(|program| &program.0.shaders) {
        if recipes.insert(Arc::as_ptr(recipe)) {
            taken.extend(recipe.preludes.iter().chain(&recipe.epilogues).cloned());
        }
    }
    // The preludes of the variants that are not checked are taken too.
    let written =
        tree.description.config.layers().flat_map(|layer| layer.prelude.iter().flatten().chain(&layer.epilogue));
    taken.extend(written.map(|path| files.name(&tree.description.root.join(path.get_ref()))));

    let walk = files
        .walk(&tree.description.root, usize::MAX, &|below| !is_described(files, below) && !files.is_generated(below));
    let paths = walk.files.iter().map(|file| files.name(&tree.description.root.join(file)));
    let mut left: Vec<PathBuf> = paths.filter(|path| !taken.contains(path)).collect();
    let is_suspect =
        |path: &Path| !tree.excluded.contains(path) && files.is_inside(path, folder) && is_shader(files, path);
    if !left.iter().any(|path| stage_name::is_shader_name(path) && is_suspect(path)) {
        return Vec::new();
    }
    let included = included_files(tree, &left, taken.into_iter().chain(tree.excluded.iter().cloned()).collect());
    left.retain(|path| !included.contains(path) && stage_name::is_shader_name(path) && is_suspect(path));

    let mut by_folder = BTreeMap::<&Path, Vec<&PathBuf>>::new();
    for path in &left {
        by_folder.entry(folder_of(path)).or_default().push(path);
    }
    by_folder.into_values().map(|paths| warning(files, &paths)).collect()
}

/// Those of the candidates whose names stand in an include of one of `unread`, or of a file that those name.
fn included_files(tree: &Tree, candidates: &[PathBuf], mut unread: Vec<PathBuf>) -> HashSet<PathBuf> {
    let configured = tree.description.config.layers().flat_map(|layer| layer.include_directives.iter().flatten());
    let directives: Vec<&str> = configured.map(String::as_str).chain(["include", "import"]).collect();
    let mut by_name = HashMap::<&str, Vec<&PathBuf>>::new();
    for path in candidates {
        // A `replace` rule or a filter may add the extension.
        let stem = path.file_stem().filter(|_| stage_name::is_shader_name(path));
        for name in [path.file_name(), stem].into_iter().flatten().filter_map(|name| name.to_str()) {
            by_name.entry(name).or_default().push(path);
        }
    }
    let mut included = HashSet::new();
    while let Some(path) = unread.pop() {
        let Ok(source) = tree.shared.files.text(&path) else { continue };
        for named in mentions(source.text(), &directives).filter_map(|word| by_name.remove(word)).flatten() {
            included.insert(named.clone());
            unread.push(named.clone());
        }
    }
    included
}

fn warning(files: &Files, paths: &[&PathBuf]) -> Diagnostic {
    let names: Vec<String> =
        paths.iter().map(|path| format!("`{}`", path.file_name().unwrap_or_default().display())).collect();
    let message = format!("no program takes {}", names.join(", "));
    let help =
        "`glslink init` finds the usual layouts; or name the files in a `[[programs]]` table, or in its `exclude`";
    let mut warning = Diagnostic::warning(codes::UNCHECKED_FILE, message).with_help(help);
    warning.location = files.text(paths[0]).ok().map(|source| Location::new(&source, 0..0));
    warning
}
