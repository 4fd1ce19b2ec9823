//! Reads a list of qualifiers, and the rules that hold wherever it stands.

use glsl_lang::ast::{self, StorageQualifierData, TypeQualifierSpecData};
use smallvec::SmallVec;

use super::layout::LayoutEntry;
use super::{At, Checker, at};
use crate::frontend::keywords::{Word, Words};
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::nir::{Access, Contents, Interpolation, Precision, Sampling, Scalar, Type};

/// A declaration's qualifiers as the source has them.
#[derive(Default)]
pub struct Written {
    pub words: Words,
    pub layout: SmallVec<[LayoutEntry; 2]>,
    pub subroutine_types: Vec<(Type, At)>,
    pub at: At,
}

impl Written {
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

impl Checker<'_> {
    #[inline]
    pub(super) fn qualifiers(&mut self, node: Option<&ast::TypeQualifier>) -> Checked<Written> {
        node.map_or_else(|| Ok(Written::default()), |node| self.qualifier_list(node))
    }

    fn qualifier_list(&mut self, node: &ast::TypeQualifier) -> Checked<Written> {
        let mut written = Written { at: at(node), ..Written::default() };
        for item in &node.qualifiers {
            let here = At::token(at(item).start as usize);
            let Word::Qualifier(word) = self.words[self.symbol(here).index()] else { continue };
            let (text, rival, later) =
                (self.name(here), written.words & rivals(word), written.words & must_precede(word));
            ensure!(rival.is_empty(), self, QUALIFIER, here, "`{text}` cannot follow `{}`", rival.spelling());
            let is_in_order = later.is_empty() || later == Words::CENTROID && self.has(feature::GPU_SHADER4);
            if !is_in_order {
                self.require(feature::PACK_420_OR_ES31, here, format_args!("`{text}` after `{}`", later.spelling()))?;
            }
            match &item.content {
                TypeQualifierSpecData::Layout(layout) => {
                    if written.words.contains(Words::LAYOUT) {
                        self.require(feature::PACK_420_OR_ES31, here, "more than one `layout` in a declaration")?;
                    }
                    self.layout_list(layout, &mut written.layout)?;
                }
                TypeQualifierSpecData::Storage(ast::StorageQualifier {
                    content: StorageQualifierData::Subroutine(types),
                    ..
                }) => {
                    ensure!(
                        !types.is_empty() || at(item).end == here.end,
                        self,
                        SYNTAX,
                        at(item),
                        "the list of types is empty"
                    );
                    for specifier in types {
                        written.subroutine_types.push((self.type_specifier(specifier)?, at(specifier)));
                    }
                }
                _ => {}
            }
            written.words |= word;
        }
        Ok(written)
    }

    /// Checks that only these words are present. `what` names the thing that they qualify.
    #[inline]
    pub(super) fn allow_only(&mut self, written: &Written, allowed: Words, what: &str) -> Checked<()> {
        let extra = written.words - allowed;
        ensure!(extra.is_empty(), self, QUALIFIER, written.at, "{what} cannot be `{}`", extra.spelling());
        Ok(())
    }

    /// The type under which a default precision for `ty` is kept, if it can have a precision.
    pub(super) fn precision_key(&self, ty: Type) -> Option<Type> {
        let ty = self.ir.types.innermost(ty);
        match ty.numeric().map(|shape| shape.scalar) {
            Some(Scalar::Float) => Some(Type::FLOAT),
            Some(Scalar::Int | Scalar::Uint) => Some(Type::INT),
            _ => (ty == Type::ATOMIC_UINT || ty.as_sampler().or(ty.as_image()).is_some()).then_some(ty),
        }
    }

    /// The precision of a declaration, stated or default. Desktop GLSL ignores it.
    pub(super) fn precision_of(&mut self, written: &Written, ty: Type, at: At) -> Checked<Option<Precision>> {
        let stated = written.precision();
        if stated.is_none() && !self.is_es() {
            return Ok(None);
        }
        let Some(key) = self.precision_key(ty) else {
            ensure!(stated.is_none(), self, PRECISION, written.at, "{} cannot have a precision", self.show(ty));
            return Ok(None);
        };
        if !self.is_es() {
            return Ok(None);
        }
        let Some(precision) = stated.or_else(|| self.scopes.default_precision(key)) else {
            let reported = error!(self, PRECISION, at, "{} has no default precision here", self.show(key));
            self.report.help(|| Some(format!("add `precision mediump {};` before it", self.ir.types.display(key))));
            return Err(reported);
        };
        ensure!(
            key != Type::ATOMIC_UINT || precision == Precision::High,
            self,
            PRECISION,
            at,
            "an atomic counter must be `highp`"
        );
        Ok(Some(precision))
    }

    pub(super) fn access_of(&mut self, written: &Written, ty: Type, in_storage_block: bool) -> Checked<Access> {
        let words = written.words & Words::MEMORY;
        let allowed = words.is_empty() || in_storage_block || self.ir.types.contains(ty, Contents::IMAGE);
        ensure!(allowed, self, QUALIFIER, written.at, "only images and storage blocks can be `{}`", words.spelling());
        // The two sets list the qualifiers in the same order.
        Ok(Access::from_bits_truncate((words.bits() / Words::COHERENT.bits()) as u8))
    }
}
