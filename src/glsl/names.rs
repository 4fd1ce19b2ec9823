//! The identifiers of a translation.
//!
//! A name that the application can see is *kept*, unless the version reserves it. Every other name is *fresh*: it is
//! made from a hint, and differs from all others in its scope, so nothing ever hides anything.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::Options;
use super::dialect::language;
use crate::Stage;
use crate::frontend::language::Language;
use crate::frontend::vocabulary;
use crate::target::ExtensionSet;

/// Starts the names that stand for built-in or reserved ones.
pub const PREFIX: &str = "glslink_";
/// A hint is cut to this length, as that of a packed varying lists all its parts.
const LONGEST_HINT: usize = 40;

pub struct Names {
    language: Language,
    minify: bool,
    /// The global names that are the source's own.
    kept: FxHashSet<SmolStr>,
    kept_members: FxHashSet<SmolStr>,
    /// The other names that mean the same in every stage.
    shared: FxHashSet<SmolStr>,
    /// Those of the stage that is being written.
    local: FxHashSet<SmolStr>,
    /// How many names have been tried for each hint in this stage.
    tried: FxHashMap<SmolStr, usize>,
    /// Each structure's name, by its source name and its members. Uniforms must have one type in all stages.
    structures: FxHashMap<(SmolStr, String), SmolStr>,
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_word_letter)
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The identifier with which a resource's name starts, and the rest.
pub fn split_root(name: &str) -> (&str, &str) {
    name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
}

/// The words of any text, joined to an identifier that does not look built in.
pub fn identifier_from(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let is_no_start = |word: &&str| matches!(*word, "gl" | "GL") || word.starts_with(|it: char| it.is_ascii_digit());
    words.skip_while(is_no_start).collect::<Vec<_>>().join("_")
}

/// `a` to `Z`, then `aa` and so on.
fn short_name(mut number: usize) -> SmolStr {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let mut name = String::new();
    loop {
        name.push(LETTERS[number % LETTERS.len()].into());
        number /= LETTERS.len();
        if number == 0 {
            return name.into();
        }
        number -= 1;
    }
}

impl Names {
    /// `extensions` are those whose keywords are reserved.
    pub fn new(options: &Options, extensions: ExtensionSet) -> Self {
        Self {
            language: language(Stage::Vertex, options.version, extensions),
            minify: options.minify,
            kept: FxHashSet::default(),
            kept_members: FxHashSet::default(),
            shared: FxHashSet::default(),
            local: FxHashSet::default(),
            tried: FxHashMap::default(),
            structures: FxHashMap::default(),
        }
    }

    pub fn can_keep(&self, name: &str) -> bool {
        // Devices define macros that start with `GL_`.
        !name.starts_with("gl_") && !name.starts_with("GL_") && vocabulary::is_free(name, &self.language)
    }

    /// What the translation calls a global or a member that the application can see.
    pub fn visible(&self, name: &str) -> SmolStr {
        if self.can_keep(name) {
            return name.into();
        }
        format_smolstr!("{PREFIX}{}", name.strip_prefix("gl_").unwrap_or(name))
    }

    /// The same for a resource's whole name, such as `lights[0].color`.
    pub fn visible_path(&self, path: &str) -> String {
        let mut result = String::with_capacity(path.len());
        for (position, member) in path.split('.').enumerate() {
            let (name, subscripts) = split_root(member);
            let dot = if position == 0 { "" } else { "." };
            _ = write!(result, "{dot}{}{subscripts}", self.visible(name));
        }
        result
    }

    /// Reserves a global's visible name. That must precede all fresh names.
    pub fn keep(&mut self, name: &str) -> SmolStr {
        let visible = self.visible(name);
        self.kept.insert(visible.clone());
        visible
    }

    /// Gives a member's visible name, which needs no reserving.
    pub fn keep_member(&mut self, name: &str) -> SmolStr {
        let visible = self.visible(name);
        self.kept_members.insert(visible.clone());
        visible
    }

    pub fn kept_names(&self) -> impl Iterator<Item = &str> {
        self.kept.iter().chain(&self.kept_members).map(SmolStr::as_str)
    }

    /// Whether one of the program's globals has this name, and so hides a built-in function of it.
    pub fn is_kept(&self, name: &str) -> bool {
        self.kept.contains(name)
    }

    pub fn is_taken(&self, name: &str) -> bool {
        name == "main" || self.kept.contains(name) || self.shared.contains(name) || self.local.contains(name)
    }

    pub fn start_stage(&mut self) {
        self.local.clear();
        self.tried.clear();
    }

    /// Takes a fixed name for this stage. Returns whether it was free there.
    pub fn claim(&mut self, name: &SmolStr) -> bool {
        !self.is_kept(name) && self.local.insert(name.clone())
    }

    /// A name for this stage alone.
    pub fn fresh(&mut self, hint: &str) -> SmolStr {
        let name = self.unused(hint, self.minify);
        self.local.insert(name.clone());
        name
    }

    /// A name for all stages.
    pub fn fresh_shared(&mut self, hint: &str) -> SmolStr {
        let name = self.unused(hint, self.minify);
        self.shared.insert(name.clone());
        name
    }

    /// A name for all stages that starts with [`PREFIX`], even in minified text.
    pub fn fresh_prefixed(&mut self, hint: &str) -> SmolStr {
        let name = self.unused(&format!("{PREFIX}{}", identifier_from(hint)), false);
        self.shared.insert(name.clone());
        name
    }

    pub fn structure(&mut self, source_name: &SmolStr, members: &str) -> SmolStr {
        let key = (source_name.clone(), members.to_owned());
        if let Some(name) = self.structures.get(&key) {
            return name.clone();
        }
        let name = self.fresh_shared(if source_name.is_empty() { "Anonymous" } else { source_name });
        self.structures.insert(key, name.clone());
        name
    }

    fn unused(&mut self, hint: &str, short: bool) -> SmolStr {
        let mut stem = if short { String::new() } else { identifier_from(hint) };
        stem.truncate(LONGEST_HINT);
        let stem = SmolStr::new(stem.trim_end_matches('_'));
        loop {
            let tried = self.tried.entry(stem.clone()).or_insert(0);
            *tried += 1;
            let name = match (stem.as_str(), *tried) {
                (_, number) if short => short_name(number - 1),
                ("", number) => format_smolstr!("t{number}"),
                (_, 1) => stem.clone(),
                (_, number) => format_smolstr!("{stem}_{number}"),
            };
            if !self.is_taken(&name) && !vocabulary::is_known(&name) && self.can_keep(&name) {
                return name;
            }
        }
    }
}
