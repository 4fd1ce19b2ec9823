//! What every part of the checker needs: the tokens, the dialect, the types and a way to report.

use std::fmt::Display;
use std::ops::Range;

use smol_str::SmolStr;

use crate::diagnostics::{Code, Diagnostic, Span, codes};
use crate::frontend::analysis::{DeclarationKind, Key, Name, Recorder};
use crate::frontend::keywords::Word;
use crate::frontend::language::{Feature, Language};
use crate::frontend::parse::{Parsed, Syntax};
use crate::frontend::preprocess::Unit;
use crate::frontend::report::{Checked, Reported, Reporter, Site};
use crate::frontend::token::{Kind, Symbol, Token, TokenRange};
use crate::nir::{Precision, Type, Types};
use crate::target::{Extension, Limit, Version};
use crate::{Stage, Target};

pub struct Context<'a> {
    pub syntax: &'a Syntax<'a>,
    pub unit: &'a Unit,
    pub language: Language,
    pub target: &'a Target,
    pub types: Types,
    pub reporter: &'a mut Reporter,
    /// The statements of the current declaration that have a syntax error.
    damaged: Vec<Range<u32>>,
    has_syntax_errors: bool,
    pub recorder: Option<&'a mut Recorder>,
}

/// Tokens and the dialect.
impl<'a> Context<'a> {
    pub fn new<'r: 'a>(
        syntax: &'a Syntax<'a>,
        target: &'a Target,
        reporter: &'a mut Reporter,
        recorder: Option<&'r mut Recorder>,
    ) -> Self {
        let unit = syntax.unit;
        let types = Types::default();
        Self {
            syntax,
            unit,
            language: unit.language,
            target,
            types,
            reporter,
            damaged: Vec::new(),
            has_syntax_errors: false,
            recorder,
        }
    }

    /// The first token of a range.
    #[inline]
    pub fn token(&self, at: TokenRange) -> &'a Token {
        &self.unit.tokens[at.start as usize]
    }

    pub fn kind_at(&self, index: u32) -> Option<Kind> {
        self.unit.tokens.get(index as usize).map(|token| token.kind)
    }

    #[inline]
    pub fn symbol(&self, at: TokenRange) -> Symbol {
        self.token(at).symbol
    }

    /// What a word is in this dialect.
    #[inline]
    pub fn word(&self, at: TokenRange) -> Word {
        self.syntax.words[self.symbol(at).index()]
    }

    /// The spelling of a word or a number.
    pub fn name(&self, at: TokenRange) -> &'a SmolStr {
        self.unit.symbols.text(self.symbol(at))
    }

    /// The spelling of any token.
    pub fn spelling(&self, at: TokenRange) -> &'a str {
        self.unit.symbols.spelling(self.token(at))
    }

    pub fn span(&self, at: TokenRange) -> Span {
        self.unit.span(at)
    }

    #[inline]
    pub fn stage(&self) -> Stage {
        self.language.stage
    }

    #[inline]
    pub fn version(&self) -> Version {
        self.language.version
    }

    #[inline]
    pub fn is_es(&self) -> bool {
        self.language.version.es
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.language.has(feature)
    }

    /// A type's name in backquotes.
    pub fn show(&self, ty: Type) -> String {
        format!("`{}`", self.types.display(ty))
    }
}

/// Diagnostics.
impl Context<'_> {
    /// Takes in what the parser found in the declaration that is about to be checked.
    pub fn note_syntax_errors(&mut self, parsed: &Parsed) {
        self.damaged.clone_from(&parsed.damaged);
        self.has_syntax_errors =
            !parsed.errors.is_empty() || parsed.end >= self.unit.tokens.len() && self.unit.is_cut_short;
    }

    /// Whether the current declaration has any.
    pub fn has_syntax_errors(&self) -> bool {
        self.has_syntax_errors
    }

    /// Whether the parser had to guess at these tokens, so that a fault in them may not be the author's.
    fn is_damaged(&self, at: TokenRange) -> bool {
        let later = self.damaged.partition_point(|statement| statement.start <= at.start);
        self.damaged[..later].last().is_some_and(|statement| at.start < statement.end)
            || at.start as usize >= self.unit.tokens.len()
    }

    /// Whether an error of the preprocessor may have taken away declarations that should stand before these tokens.
    pub fn may_lack_declarations(&self, at: TokenRange) -> bool {
        self.unit.incomplete_from.is_some_and(|first| first <= at.start as usize)
    }

    fn report(&mut self, diagnostic: Diagnostic, at: TokenRange) {
        if self.is_damaged(at) {
            self.reporter.suppress();
        } else {
            self.reporter.add(diagnostic, self.site(at));
        }
    }

    fn site(&self, at: TokenRange) -> Site {
        Site { span: self.span(at), ..self.token(at).into() }
    }

    #[cold]
    pub fn error(&mut self, code: Code, at: TokenRange, message: String) -> Reported {
        if self.is_damaged(at) {
            return self.reporter.suppress();
        }
        self.reporter.error(code, self.site(at), message)
    }

    #[cold]
    pub fn warn(&mut self, code: Code, at: TokenRange, message: String) {
        self.report(Diagnostic::warning(code, message), at);
    }

    /// Reports what drivers let pass: an error on a strict target, and else a warning.
    #[cold]
    pub fn leniency(&mut self, code: Code, at: TokenRange, message: String) {
        self.report(Diagnostic::leniency(self.target.is_strict(), code, message), at);
    }

    /// Checks that the dialect has a feature. `what` completes "GLSL 1.10 does not have ...".
    #[inline]
    pub fn require(&mut self, feature: Feature, at: TokenRange, what: impl Display) -> Checked<()> {
        if !self.has(feature) {
            return Err(self.unavailable(feature, at, &what));
        }
        if let Some(extension) = self.language.warns_of(feature) {
            self.warn_of(extension, at);
        }
        Ok(())
    }

    #[cold]
    fn warn_of(&mut self, extension: Extension, at: TokenRange) {
        self.warn(codes::EXTENSION_USED, at, format!("this uses `{}`", extension.name()));
    }

    #[cold]
    pub fn unavailable(&mut self, feature: Feature, at: TokenRange, what: &dyn Display) -> Reported {
        let reported = error!(self, UNAVAILABLE, at, "{} does not have {what}", self.version());
        self.reporter.help(|| self.language.how_to_get(feature));
        reported
    }

    /// Checks that a number is less than one of the target's limits.
    pub fn check_below(&mut self, value: u32, limit: Limit, at: TokenRange, what: &str) -> Checked<()> {
        let most = self.target.limit(limit);
        if i64::from(value) >= most.into() {
            bail!(self, LAYOUT_LIMIT, at, "{what} is {value}, but must be below {} ({most})", limit.name());
        }
        Ok(())
    }

    /// Checks that a number is no more than one of the target's limits.
    pub fn check_at_most(&mut self, value: u32, limit: Limit, at: TokenRange, what: &str) -> Checked<()> {
        let most = self.target.limit(limit);
        if i64::from(value) > most.into() {
            bail!(self, LAYOUT_LIMIT, at, "{what} is {value}, but {} is {most}", limit.name());
        }
        Ok(())
    }
}

/// What the analysis learns of a name.
#[derive(Clone, Copy)]
pub struct Described {
    pub key: Key,
    pub kind: DeclarationKind,
    pub ty: Option<Type>,
    pub precision: Option<Precision>,
}

impl Described {
    pub fn typed(key: Key, kind: DeclarationKind, ty: Type, precision: Option<Precision>) -> Self {
        Self { key, kind, ty: Some(ty), precision }
    }

    pub fn untyped(key: Key, kind: DeclarationKind) -> Self {
        Self { key, kind, ty: None, precision: None }
    }
}

/// The analysis. Unless one was asked for, each of these is one test.
impl Context<'_> {
    #[inline]
    pub fn record_declaration(&mut self, name: TokenRange, described: Described) {
        if self.recorder.is_some() {
            self.record_name(name, described, Recorder::declare);
        }
    }

    #[inline]
    pub fn record_reference(&mut self, name: TokenRange, described: Described) {
        if self.recorder.is_some() {
            self.record_name(name, described, Recorder::refer);
        }
    }

    /// Records the use of a name whose declaration has an error. An undeclared name has no such declaration.
    pub fn record_poisoned_reference(&mut self, name: TokenRange, key: Key) {
        if self.recorder.as_ref().is_some_and(|recorder| recorder.knows(key)) {
            self.record_reference(name, Described::untyped(key, DeclarationKind::Variable));
        }
    }

    pub fn record_alias(&mut self, key: Key, original: Key) {
        if let Some(recorder) = &mut self.recorder {
            recorder.alias(key, original);
        }
    }

    /// Records that a member of a block is visible as a global, from its name on.
    pub fn record_global_member(&mut self, name: TokenRange, variable: Key, member: Key) {
        if let Some(recorder) = &mut self.recorder {
            recorder.alias(variable, member);
            recorder.show(member, self.unit.span(name).end);
        }
    }

    /// Records all of a definition.
    #[inline]
    pub fn record_extent(&mut self, key: Key, tokens: TokenRange) {
        if let Some(declaration) = self.recorder.as_mut().and_then(|recorder| recorder.declaration(key)) {
            declaration.extent = Some(self.reporter.sources.locate(self.unit.span(tokens)));
        }
    }

    #[inline]
    pub fn record_scope(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.visibility.open_scope();
        }
    }

    /// Records that the innermost scope ends with these tokens.
    #[inline]
    pub fn record_end_of_scope(&mut self, tokens: TokenRange) {
        let Some(recorder) = &mut self.recorder else { return };
        let end = match self.unit.tokens.get(tokens.last().start as usize) {
            Some(last) if matches!(last.kind, Kind::RightBrace) => Some(last.span.start),
            // Its `}` may not have been typed yet.
            _ => self.unit.tokens.get(tokens.end as usize).map(|next| next.span.start.saturating_sub(1)),
        };
        recorder.visibility.close_scope(end);
    }

    #[cold]
    fn record_name(&mut self, at: TokenRange, it: Described, add: fn(&mut Recorder, Key, DeclarationKind, &Name<'_>)) {
        let name = Name { token: self.token(at), symbols: &self.unit.symbols, sources: &self.reporter.sources };
        if let Some(recorder) = &mut self.recorder {
            add(recorder, it.key, it.kind, &name);
            if let Some(ty) = it.ty {
                recorder.set_type(it.key, &self.types, ty, it.precision);
            }
        }
    }

    #[inline]
    pub fn record_expression(&mut self, at: TokenRange, ty: Type, precision: Option<Precision>, is_constant: bool) {
        if self.recorder.is_none() {
            return;
        }
        let location = self.reporter.sources.locate(self.span(at));
        if let Some(recorder) = &mut self.recorder {
            recorder.add_expression(location, &self.types, ty, precision, is_constant);
        }
    }
}
