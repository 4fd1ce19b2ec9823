//! What the front end's tables say of a word, for those who write GLSL and do not read it.

use super::builtins::{self, Candidates, Obstacle};
use super::keywords::{self, Word};
use super::language::{Feature, Language};
use crate::nir::{Type, Types};

pub use super::builtins::{precision as builtin_precision, spellings as builtin_spellings};

/// Whether a dialect can make a call.
#[derive(Clone, Copy)]
pub enum Support {
    Has,
    Needs(Feature),
    Lacks,
}

/// What brings a keyword or the name of a built-in type.
pub fn feature_of_word(word: &str) -> Option<Feature> {
    keywords::keyword(word).map(|keyword| keyword.feature)
}

/// Whether a dialect lets a shader declare something of this name.
pub fn is_free(name: &str, language: &Language) -> bool {
    keywords::classify(name, language) == Word::Name
}

/// Whether any dialect has a keyword or a built-in function of this name.
pub fn is_known(name: &str) -> bool {
    keywords::keyword(name).is_some() || builtins::family(name).is_some()
}

pub fn is_per_vertex_member(name: &str) -> bool {
    builtins::per_vertex_member(name).is_some()
}

/// Looks for the overload of a built-in function that takes exactly these types.
pub fn support_for_call(name: &str, arguments: &[Type], language: &Language) -> Support {
    let Some(family) = builtins::family(name) else { return Support::Lacks };
    let mut candidates = Candidates::new();
    family.candidates(arguments, language, &mut Types::default(), &mut candidates);
    let mut support = Support::Lacks;
    for candidate in &candidates {
        if candidate.takes_exactly(arguments) {
            match candidate.obstacle {
                None => return Support::Has,
                Some(Obstacle::Feature(feature)) => support = Support::Needs(feature),
                Some(_) => {}
            }
        }
    }
    support
}
