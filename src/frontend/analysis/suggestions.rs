//! What can be typed at a place.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::cursor::Cursor;
use super::{Analysis, DeclarationKind};
use crate::frontend::builtins::catalog;
use crate::frontend::language as feature;
use crate::frontend::token::Kind;
use crate::nir::{Type, TypeKind};

/// A word that can be typed at a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// The word.
    pub name: SmolStr,
    /// What it names. A keyword that is not a type names nothing.
    pub kind: Option<DeclarationKind>,
    /// Its declaration or its type, where it has just one.
    pub detail: Option<String>,
}

impl Suggestion {
    fn new(name: impl Into<SmolStr>, kind: DeclarationKind, detail: Option<String>) -> Self {
        Self { name: name.into(), kind: Some(kind), detail }
    }
}

impl Analysis {
    /// The words that can complete the one at a byte offset in a source, the nearest declarations first.
    ///
    /// After a `.` they are the members. Elsewhere they are what is in scope, and what the stage and version have.
    pub fn suggestions_at(&self, source: &str, offset: usize) -> Vec<Suggestion> {
        let Some(cursor) = Cursor::new(self, source, offset) else { return Vec::new() };
        let mut before = &cursor.tokens[..cursor.before];
        let mut word_start = offset;
        if let Some((last, earlier)) = before.split_last().filter(|(last, _)| last.end as usize >= offset) {
            match last.kind {
                Kind::Number => return Vec::new(),
                Kind::Word => (before, word_start) = (earlier, last.start as usize),
                _ => {}
            }
        }
        let mut suggestions = match before {
            [.., _, dot] if dot.kind == Kind::Dot => {
                cursor.operand_ending_with(before.len() - 2).map_or(Vec::new(), |operand| self.members_of(operand.ty))
            }
            _ => self.words_at(source, word_start),
        };
        let mut seen = FxHashSet::default();
        suggestions.retain(|suggestion| seen.insert(suggestion.name.clone()));
        suggestions
    }

    fn words_at(&self, source: &str, offset: usize) -> Vec<Suggestion> {
        let mut all = Vec::new();
        for index in self.visibility.at(source, offset, |_| true) {
            let declaration = &self.declarations[index];
            all.push(Suggestion::new(declaration.name.clone(), declaration.kind, Some(declaration.summary())));
        }
        let language = &self.language;
        let (type_names, types): (Vec<String>, Vec<Type>) = catalog::types(language).into_iter().unzip();
        all.extend(type_names.into_iter().map(|name| Suggestion::new(name, DeclarationKind::Type, None)));
        for name in catalog::functions(language, &types) {
            all.push(Suggestion::new(name, DeclarationKind::Function, None));
        }
        for (name, type_name) in catalog::variables(language) {
            all.push(Suggestion::new(name, DeclarationKind::Variable, Some(type_name)));
        }
        let keyword = |word: String| Suggestion { name: word.into(), kind: None, detail: None };
        all.extend(catalog::words(language).into_iter().map(keyword));
        all
    }

    fn members_of(&self, ty: Type) -> Vec<Suggestion> {
        let member = |name: &str, ty: Type| {
            Suggestion::new(name, DeclarationKind::Member, Some(self.types.display(ty).to_string()))
        };
        match self.types.kind(ty) {
            TypeKind::Struct(structure) => structure.fields.iter().map(|field| member(&field.name, field.ty)).collect(),
            TypeKind::Array(..) if self.language.has(feature::V120) => {
                vec![Suggestion::new("length", DeclarationKind::Function, Some("int length()".into()))]
            }
            TypeKind::Numeric(shape) if shape.columns == 1 && shape.rows > 1 => {
                let mut swizzles = Vec::new();
                for letters in ["xyzw", "rgba", "stpq"].map(|all| &all[..shape.rows.into()]) {
                    for lane in 0..letters.len() {
                        swizzles.push(member(&letters[lane..=lane], Type::scalar(shape.scalar)));
                    }
                    for count in 2..=shape.rows {
                        swizzles.push(member(&letters[..count.into()], Type::vector(shape.scalar, count)));
                    }
                }
                swizzles
            }
            _ => Vec::new(),
        }
    }
}
