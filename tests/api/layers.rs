//! Each layer of the library uses only those below it.

use std::path::Path;

/// A folder, and the modules that it may not name.
const FORBIDDEN: [(&str, &[&str]); 9] = [
    ("diagnostics", &["nir", "frontend", "linker", "st", "spirv", "glsl", "capi"]),
    ("target", &["nir", "frontend", "linker", "st", "spirv", "glsl", "capi"]),
    ("nir", &["frontend", "linker", "st", "spirv", "glsl", "capi"]),
    ("frontend", &["linker", "st", "spirv", "glsl", "capi"]),
    ("linker", &["frontend", "st", "spirv", "glsl", "capi"]),
    ("st", &["spirv", "glsl", "capi"]),
    ("spirv", &["frontend", "linker", "glsl", "capi"]),
    ("glsl", &["spirv", "capi"]),
    ("tree", &["st", "spirv", "glsl", "capi"]),
];

/// The lines of code below a folder, each with its file.
fn code(folder: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = walkdir::WalkDir::new(root.join(folder)).into_iter().map(Result::unwrap);
    let lines = entries.filter(|entry| entry.file_type().is_file()).flat_map(|entry| {
        let name = entry.path().strip_prefix(&root).unwrap().display().to_string();
        let text = std::fs::read_to_string(entry.path()).unwrap();
        text.lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .map(|line| (name.clone(), line.to_owned()))
            .collect::<Vec<_>>()
    });
    lines.collect()
}

#[test]
fn no_layer_reaches_upwards() {
    for (folder, modules) in FORBIDDEN {
        let names = |line: &str, module: &str| {
            let words: Vec<_> = line
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .filter(|word| !word.is_empty())
                .collect();
            words.windows(2).any(|pair| pair == ["crate", module])
                || line.contains("crate::{") && words.contains(&module)
        };
        // Trees stand on top of the library.
        let modules = [modules, if folder == "tree" { &[] } else { &["tree"] }].concat();
        let lines = code(folder);
        assert!(!lines.is_empty());
        assert_eq!(lines.iter().find(|(_, line)| modules.iter().any(|module| names(line, module))), None);
    }
}

#[test]
fn the_grammar_and_unsafe_code_stay_in_their_folders() {
    for (word, homes) in [("glsl_lang", &["frontend"][..]), ("unsafe ", &["capi", "conformance"])] {
        let is_stray =
            |(file, line): &(String, String)| line.contains(word) && !homes.iter().any(|home| file.starts_with(home));
        assert_eq!(code("").into_iter().find(is_stray), None);
    }
}
