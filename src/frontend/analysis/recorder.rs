//! Builds an [`Analysis`] from what the preprocessor and the checker tell it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::visibility::Visibility;
use super::{Analysis, Declaration, DeclarationKind, Expression, Reference};
use crate::diagnostics::{Location, Source, SourceMap, Span};
use crate::frontend::language::Language;
use crate::frontend::token::{Symbol, Symbols, Token};
use crate::nir::{FuncId, Precision, Type, Types};

/// Tells one declaration from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// By the index of its binding.
    Variable(u32),
    Function(FuncId),
    Type(Type),
    Member(Type, u32),
    /// A function or a macro of the implementation's.
    BuiltIn(Symbol),
    /// A macro, a block or a declaration with an error, by where its name is spelled.
    Spelled(u32),
}

/// A name in the sources.
pub struct Name<'a> {
    pub token: &'a Token,
    pub symbols: &'a Symbols,
    pub sources: &'a SourceMap,
}

#[derive(Default)]
pub struct Recorder {
    declarations: Vec<Declaration>,
    references: Vec<Reference>,
    expressions: Vec<Expression>,
    pub skipped: Vec<Location>,
    pub includes: Vec<(Location, Source)>,
    pub visibility: Visibility,
    /// The checker's, once it has finished.
    pub types: Types,
    indices: FxHashMap<Key, usize>,
    type_names: FxHashMap<Type, SmolStr>,
}

impl Name<'_> {
    fn text(&self) -> &SmolStr {
        self.symbols.text(self.token.symbol)
    }

    fn is_from_macro(&self) -> bool {
        self.token.spelled_at != self.token.span.start
    }

    fn spelled(&self) -> Location {
        let start = self.token.spelled_at;
        let in_macro = Span { start, end: start + self.text().len() as u32 };
        self.sources.locate(if self.is_from_macro() { in_macro } else { self.token.span })
    }
}

impl Recorder {
    pub fn finish(mut self, language: Language) -> Analysis {
        for (key, &index) in &self.indices {
            if let Key::Member(structure, _) = key {
                self.declarations[index].parent = self.indices.get(&Key::Type(*structure)).copied();
            }
        }
        let Self { declarations, references, expressions, skipped, includes, visibility, types, .. } = self;
        Analysis { declarations, references, expressions, skipped, includes, language, types, visibility }
    }

    /// Forgets all that it was told, for a shader that is read a second time.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Adds a declaration. If the key has one, such as a prototype, that becomes a reference to this.
    pub fn declare(&mut self, key: Key, kind: DeclarationKind, name: &Name<'_>) {
        let declaration = self.index_of(key, kind, name);
        if let Some(location) = self.declarations[declaration].location.replace(name.spelled()) {
            self.references.push(Reference { declaration, location, expansion: None });
        }
        self.declarations[declaration].is_local = self.visibility.is_in_function();
        if !matches!(kind, DeclarationKind::Member | DeclarationKind::Block) {
            self.visibility.show(declaration, name.token.span.end);
        }
    }

    /// Adds a reference. A key that nothing has declared is a built-in of this kind.
    pub fn refer(&mut self, key: Key, kind: DeclarationKind, name: &Name<'_>) {
        let declaration = self.index_of(key, kind, name);
        let expansion = name.is_from_macro().then(|| name.sources.locate(name.token.span));
        self.references.push(Reference { declaration, location: name.spelled(), expansion });
    }

    pub fn knows(&self, key: Key) -> bool {
        self.indices.contains_key(&key)
    }

    /// The declaration of a key, for what is learnt after its name.
    pub fn declaration(&mut self, key: Key) -> Option<&mut Declaration> {
        Some(&mut self.declarations[*self.indices.get(&key)?])
    }

    /// Makes a member of a block without an instance name visible, as a global.
    pub fn show(&mut self, key: Key, from: u32) {
        if let Some(&index) = self.indices.get(&key) {
            self.visibility.show(index, from);
        }
    }

    /// Ends a macro's life.
    pub fn hide(&mut self, key: Key, from: u32) {
        if let Some(&index) = self.indices.get(&key) {
            self.visibility.hide(index, from);
        }
    }

    /// Makes a second key stand for a declaration.
    pub fn alias(&mut self, key: Key, original: Key) {
        if let Some(&index) = self.indices.get(&original) {
            self.indices.insert(key, index);
        }
    }

    /// Gives the declaration of a key its type.
    pub fn set_type(&mut self, key: Key, types: &Types, ty: Type, precision: Option<Precision>) {
        let type_name = self.type_name(types, ty);
        let declaration = &mut self.declarations[self.indices[&key]];
        declaration.type_name = Some(type_name);
        declaration.precision = precision;
    }

    pub fn add_expression(
        &mut self,
        location: Location,
        types: &Types,
        ty: Type,
        precision: Option<Precision>,
        is_constant: bool,
    ) {
        let type_name = self.type_name(types, ty);
        self.expressions.push(Expression { location, type_name, precision, is_constant, ty });
    }

    fn index_of(&mut self, key: Key, kind: DeclarationKind, name: &Name<'_>) -> usize {
        match self.indices.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                self.declarations.push(Declaration {
                    name: name.text().clone(),
                    kind,
                    location: None,
                    type_name: None,
                    precision: None,
                    mode: None,
                    is_local: false,
                    parent: None,
                    offset: None,
                    value: None,
                    parameters: None,
                    extent: None,
                });
                *new.insert(self.declarations.len() - 1)
            }
        }
    }

    fn type_name(&mut self, types: &Types, ty: Type) -> SmolStr {
        self.type_names.entry(ty).or_insert_with(|| types.display(ty).to_smolstr()).clone()
    }
}
