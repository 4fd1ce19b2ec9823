//! Reads a list of qualifiers, and checks the rules that hold wherever it stands.

use glsl_lang::ast::{self, StorageQualifierData, TypeQualifierSpecData};
use smallvec::SmallVec;

use super::Declarations;
use super::layout::LayoutEntry;
use crate::frontend::check::context::Context;
use crate::frontend::keywords::{Word, Words};
use crate::frontend::language as feature;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Access, Contents, Interpolation, Precision, Sampling, Type};

/// A declaration's qualifiers as the source has them.
#[derive(Clone)]
pub struct QualifierList {
    pub words: Words,
    pub layout: SmallVec<[LayoutEntry; 2]>,
    pub subroutine_types: Vec<(Type, TokenRange)>,
    pub at: TokenRange,
}

impl QualifierList {
    /// No qualifiers, before these tokens.
    pub fn empty(at: TokenRange) -> Self {
        Self { words: Words::empty(), layout: SmallVec::new(), subroutine_types: Vec::new(), at }
    }

    fn first_of<T: Copy>(&self, options: &[(Words, T)]) -> Option<T> {
        options.iter().find(|(word, _)| self.words.contains(*word)).map(|&(_, meaning)| meaning)
    }

    pub fn interpolation(&self) -> Option<Interpolation> {
        use Interpolation::*;
        self.first_of(&[(Words::SMOOTH, Smooth), (Words::FLAT, Flat), (Words::NOPERSPECTIVE, NoPerspective)])
    }

    pub fn sampling(&self) -> Option<Sampling> {
        self.first_of(&[(Words::CENTROID, Sampling::Centroid), (Words::SAMPLE, Sampling::Sample)])
    }

    pub fn precision(&self) -> Option<Precision> {
        self.first_of(&[
            (Words::LOWP, Precision::Low),
            (Words::MEDIUMP, Precision::Medium),
            (Words::HIGHP, Precision::High),
        ])
    }

    /// Checks that only these words are present. `what` names the thing that they qualify.
    #[inline]
    pub fn allow_only(&self, cx: &mut Context<'_>, allowed: Words, what: &str) -> Checked<()> {
        let extra = self.words - allowed;
        if !extra.is_empty() {
            bail!(cx, QUALIFIER, self.at, "{what} cannot be `{}`", extra.spelling());
        }
        Ok(())
    }

    /// The memory qualifiers, on something that may have them.
    pub fn access(&self) -> Access {
        const MEANINGS: [(Words, Access); 5] = [
            (Words::COHERENT, Access::COHERENT),
            (Words::VOLATILE, Access::VOLATILE),
            (Words::RESTRICT, Access::RESTRICT),
            (Words::READONLY, Access::READONLY),
            (Words::WRITEONLY, Access::WRITEONLY),
        ];
        MEANINGS.into_iter().filter(|&(word, _)| self.words.contains(word)).map(|(_, access)| access).collect()
    }

    /// The memory qualifiers of a variable or a parameter, which must then hold an image.
    pub fn image_access(&self, cx: &mut Context<'_>, ty: Type) -> Checked<Access> {
        let words = self.words & Words::MEMORY;
        if !words.is_empty() && !cx.types.contains(ty, Contents::IMAGE) {
            bail!(cx, QUALIFIER, self.at, "only images and storage blocks can be `{}`", words.spelling());
        }
        Ok(self.access())
    }
}

/// The words that must not come before `word` where the order is fixed.
fn must_precede(word: Words) -> Words {
    let after_storage = Words::PRECISION;
    let after_auxiliary = after_storage | Words::STORAGE;
    match word {
        Words::CONST => after_storage | Words::DIRECTION,
        Words::PRECISE => after_auxiliary | Words::AUXILIARY | Words::INTERPOLATION | Words::INVARIANT,
        Words::INVARIANT => after_auxiliary | Words::AUXILIARY | Words::INTERPOLATION,
        Words::LAYOUT => after_auxiliary | Words::AUXILIARY,
        _ if Words::INTERPOLATION.contains(word) => after_auxiliary | Words::AUXILIARY,
        _ if Words::AUXILIARY.contains(word) => after_auxiliary,
        _ => after_storage,
    }
}

/// The words that cannot stand together with `word`.
fn rivals(word: Words) -> Words {
    let groups = [Words::DIRECTION, Words::AUXILIARY, Words::INTERPOLATION, Words::PRECISION];
    groups.into_iter().find(|group| group.contains(word)).unwrap_or(word - Words::LAYOUT - Words::MEMORY)
}

/// Checks that a qualifier may follow those before it.
fn check_order(cx: &mut Context<'_>, earlier: Words, word: Words, at: TokenRange) -> Checked<()> {
    let text = cx.name(at);
    let rival = earlier & rivals(word);
    if !rival.is_empty() {
        bail!(cx, QUALIFIER, at, "`{text}` cannot follow `{}`", rival.spelling());
    }
    let too_early = earlier & must_precede(word);
    let is_in_order = too_early.is_empty() || too_early == Words::CENTROID && cx.has(feature::GPU_SHADER4);
    if !is_in_order {
        cx.require(feature::PACK_420_OR_ES31, at, format_args!("`{text}` after `{}`", too_early.spelling()))?;
    }
    if word == Words::LAYOUT && earlier.contains(Words::LAYOUT) {
        cx.require(feature::PACK_420_OR_ES31, at, "more than one `layout` in a declaration")?;
    }
    Ok(())
}

impl Declarations<'_, '_> {
    /// The qualifiers, if any, before a type.
    #[inline]
    pub(super) fn qualifiers(
        &mut self,
        node: Option<&ast::TypeQualifier>,
        ty: &ast::TypeSpecifier,
    ) -> Checked<QualifierList> {
        match node {
            Some(node) => self.qualifier_list(node),
            None => Ok(QualifierList::empty(at(ty))),
        }
    }

    pub(super) fn qualifier_list(&mut self, node: &ast::TypeQualifier) -> Checked<QualifierList> {
        let mut list = QualifierList::empty(at(node));
        for item in &node.qualifiers {
            let keyword = at(item).first();
            let Word::Qualifier(word) = self.cx.word(keyword) else { unreachable!("a qualifier starts with one") };
            check_order(self.cx, list.words, word, keyword)?;
            list.words |= word;
            match &item.content {
                TypeQualifierSpecData::Layout(layout) => self.layout_list(layout, &mut list.layout)?,
                TypeQualifierSpecData::Storage(storage) => {
                    let StorageQualifierData::Subroutine(types) = &storage.content else { continue };
                    if types.is_empty() && at(item).end > keyword.end {
                        bail!(self.cx, SYNTAX, at(item), "the list of types is empty");
                    }
                    for specifier in types {
                        list.subroutine_types.push((self.type_specifier(specifier)?, at(specifier)));
                    }
                }
                _ => {}
            }
        }
        Ok(list)
    }
}
