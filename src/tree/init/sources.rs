//! What the directives of a folder's shaders say about the engine.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Component, Path};

use super::layout::{File, directives};

pub struct Survey {
    pub directives: BTreeSet<String>,
    /// The folders that includes start from.
    pub folders: BTreeSet<String>,
    pub aliases: BTreeMap<String, String>,
    /// The files that others include.
    pub included: HashSet<String>,
    /// The macros that conditions test, and that no file defines.
    pub tested_and_undefined: BTreeSet<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.split("//").next().unwrap_or(text).split("/*").next().unwrap_or(text);
    let pieces = code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    pieces.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Where a path leads from the folder of a file, if that is inside the tree.
fn beside(file: &str, path: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in Path::new(file).parent()?.components().chain(Path::new(path).components()) {
        match step {
            Component::Normal(name) => steps.push(name.to_str()?),
            Component::ParentDir => _ = steps.pop()?,
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(steps.join("/"))
}

impl Survey {
    /// `all` holds the path of every file in the tree.
    pub fn new(shaders: &[File], all: &[String]) -> Self {
        let mut by_name = HashMap::<&str, Vec<&str>>::new();
        for path in all {
            by_name.entry(file_name(path)).or_default().push(path);
        }
        let mut survey = Self {
            directives: BTreeSet::from(["include".into()]),
            folders: BTreeSet::new(),
            aliases: BTreeMap::new(),
            included: HashSet::new(),
            tested_and_undefined: BTreeSet::new(),
        };
        let is_include = |name: &str| name.contains("include") || name.contains("import");
        let mut defined = HashSet::from(["defined"]);
        for file in shaders {
            for (name, rest) in directives(file.source.text()) {
                let first = words(rest).next().unwrap_or_default();
                match name {
                    "define" => _ = defined.insert(first),
                    "if" | "ifdef" | "ifndef" | "elif" => {
                        survey.tested_and_undefined.extend(words(rest).map(String::from))
                    }
                    "pragma" if is_include(first) && rest.contains(['"', '<', '.']) => {
                        survey.add_include(format!("pragma {first}"), rest, file, &by_name)
                    }
                    _ if is_include(name) => survey.add_include(name.into(), rest, file, &by_name),
                    _ => {}
                }
            }
        }
        let is_the_drivers = |name: &str| name.starts_with("GL_") || name.starts_with("__");
        survey.tested_and_undefined.retain(|name| !defined.contains(name.as_str()) && !is_the_drivers(name));
        survey
    }

    fn add_include(&mut self, directive: String, rest: &str, from: &File, by_name: &HashMap<&str, Vec<&str>>) {
        self.directives.insert(directive);
        let quoted = rest.split(['"', '\'', '<', '>']).nth(1);
        let written = quoted.or(rest.split_whitespace().next_back()).unwrap_or_default().replace('\\', "/");
        let (prefix, path) = written.split_at(written.find(':').map_or(0, |colon| colon + 1));
        let candidates = by_name.get(file_name(path)).map_or(&[][..], Vec::as_slice);
        if let Some(found) = beside(&from.path, &written).filter(|found| candidates.contains(&found.as_str())) {
            self.included.insert(found);
            return;
        }

        let path = path.trim_start_matches("./").trim_start_matches('/');
        let roots = candidates.iter().filter_map(|&file| Some((file.strip_suffix(path)?, file)));
        let roots = roots.filter(|(root, _)| root.is_empty() || root.ends_with('/'));
        let shared_length = |root: &str| root.bytes().zip(from.path.bytes()).take_while(|(a, b)| a == b).count();
        let Some((root, file)) = roots.max_by_key(|(root, _)| shared_length(root)) else { return };
        let root = root.strip_suffix('/').unwrap_or(".").to_owned();
        if prefix.is_empty() {
            self.folders.insert(root);
        } else {
            self.aliases.insert(prefix.into(), root);
        }
        self.included.insert(file.into());
    }
}
