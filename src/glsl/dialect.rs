//! What one stage's version has, and which extensions its text needs for the rest.
//!
//! The answers come from the front end's own tables, so glslink accepts what it writes. A refusal is kept and writing
//! goes on, so that the writers need not pass errors up.

use std::fmt::Display;

use super::Error;
use crate::Stage;
use crate::frontend::language::{Feature, Language, implied_by};
use crate::frontend::vocabulary::{self, Support};
use crate::nir::{Builtin, Mode, Type};
use crate::target::{Extension, ExtensionSet, Version};

pub struct Dialect {
    /// With the extensions that are needed so far.
    language: Language,
    /// Those that the source enables, which its devices are known to have.
    of_source: ExtensionSet,
    refusal: Option<Error>,
}

/// A version with these extensions on.
pub fn language(stage: Stage, version: Version, extensions: ExtensionSet) -> Language {
    Language { stage, version, enabled: extensions, quiet: extensions }
}

/// Whether a version has a feature without any extension.
pub fn is_native(version: Version, feature: Feature) -> bool {
    language(Stage::Vertex, version, ExtensionSet::default()).has(feature)
}

/// Ranks highest the source's own extension, and then the one that most devices have. One that brings much else is last.
fn preference(extension: Extension, of_source: ExtensionSet) -> (bool, bool, Option<usize>) {
    use Extension::*;
    let vendor = ["GL_OES_", "GL_EXT_", "GL_ARB_"].iter().position(|start| extension.name().starts_with(start));
    let is_broad = matches!(
        extension,
        ARB_gpu_shader5 | ARB_compute_shader | ARB_ES3_1_compatibility | EXT_gpu_shader4 | OES_EGL_image_external
    );
    // Each of the others would bring the basic one too.
    let vendor = if extension == KHR_shader_subgroup_basic { Some(0) } else { vendor };
    (!is_broad, !is_broad && of_source.contains(extension), vendor.filter(|_| !is_broad))
}

impl Dialect {
    pub fn new(stage: Stage, version: Version, of_source: ExtensionSet) -> Self {
        Self { language: language(stage, version, ExtensionSet::default()), of_source, refusal: None }
    }

    pub fn version(&self) -> Version {
        self.language.version
    }

    /// Whether the version has a feature without any extension.
    pub fn has(&self, feature: Feature) -> bool {
        is_native(self.version(), feature)
    }

    /// Whether the version has this overload without any extension.
    pub fn has_call(&self, name: &str, arguments: &[Type]) -> bool {
        let bare = language(self.language.stage, self.version(), ExtensionSet::default());
        matches!(vocabulary::support_for_call(name, arguments, &bare), Support::Has)
    }

    /// Records that the stage cannot be written. `subject` is the source's word that is to blame.
    pub fn refuse(&mut self, subject: &str, what: impl Display) {
        let Language { stage, version, .. } = self.language;
        let message = format!("{version} has no {what}");
        self.refusal.get_or_insert(Error::Inexpressible { stage, message, subject: subject.into() });
    }

    /// Records that the stage declares a handle of this sampler or image type.
    pub fn refuse_handles(&mut self, subject: &str) {
        self.refusal.get_or_insert(Error::bindless(self.language.stage, subject));
    }

    /// Turns on an extension if a feature needs one. Returns whether the dialect now has the feature.
    fn acquire(&mut self, feature: Feature) -> bool {
        if !self.language.has(feature)
            && let Some(extension) =
                feature.extensions_in(self.version()).max_by_key(|&it| preference(it, self.of_source))
        {
            for &enabled in implied_by(extension).iter().chain([&extension]) {
                self.language.enabled.set(enabled, true);
            }
        }
        self.language.has(feature)
    }

    pub fn require(&mut self, feature: Feature, subject: &str, what: impl Display) {
        if !self.acquire(feature) {
            self.refuse(subject, what);
        }
    }

    /// Requires a keyword, or the name of a built-in type.
    pub fn require_word(&mut self, word: &str, subject: &str) {
        if !vocabulary::feature_of_word(word).is_some_and(|feature| self.acquire(feature)) {
            self.refuse(subject, format_args!("`{word}`"));
        }
    }

    /// The dialect as it would be with those of the source's extensions that this version has.
    fn as_source(&self) -> Language {
        let mut enabled = self.language.enabled;
        for extension in self.of_source.iter().filter(|extension| extension.exists_in(self.version())) {
            enabled.set(extension, true);
        }
        language(self.language.stage, self.version(), enabled)
    }

    /// Requires a built-in function, and gives the name that the source could use, or else the first that can be had.
    pub fn require_call<'a>(&mut self, names: &[&'a str], arguments: &[Type]) -> &'a str {
        let is_of_source =
            |name: &&&str| matches!(vocabulary::support_for_call(name, arguments, &self.as_source()), Support::Has);
        let preferred = if names.len() > 1 { names.iter().find(is_of_source) } else { None };
        for name in preferred.into_iter().chain(names) {
            // An overload may need several features, and names one at a time.
            loop {
                match vocabulary::support_for_call(name, arguments, &self.language) {
                    Support::Has => return name,
                    Support::Needs(feature) if self.acquire(feature) => {}
                    _ => break,
                }
            }
        }
        self.refuse(names[0], format_args!("`{}` for these arguments", names[0]));
        names[0]
    }

    /// Requires a built-in variable, and gives its name.
    pub fn require_builtin(&mut self, builtin: Builtin, mode: Mode, per_vertex: bool) -> &'static str {
        let mut spellings: Vec<_> = vocabulary::builtin_spellings(builtin, mode, per_vertex, self.language).collect();
        if spellings.len() > 1 {
            let source = self.as_source();
            spellings.sort_by_key(|&(_, feature)| !source.has(feature));
        }
        let present = spellings.iter().find(|&&(_, feature)| self.language.has(feature));
        if let Some((name, _)) = present.or_else(|| spellings.iter().find(|&&(_, feature)| self.acquire(feature))) {
            return name;
        }
        let name = spellings.first().map_or_else(|| format!("gl_{}", builtin.name()), |(name, _)| name.to_string());
        let stage = self.language.stage;
        self.refuse(&name, format_args!("`{name}` in a {stage} shader"));
        ""
    }

    /// The extensions to enable, unless something was refused.
    pub fn finish(self) -> Result<Vec<Extension>, Error> {
        match self.refusal {
            Some(refusal) => Err(refusal),
            None => Ok(self.language.enabled.iter().collect()),
        }
    }
}
