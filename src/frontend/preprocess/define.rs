//! The table of macros: `#define`, `#undef`, and the macros that come predefined.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use crate::Source;
use crate::diagnostics::{Diagnostic, Span, codes};
use crate::frontend::lex::Lexer;
use crate::frontend::report::Checked;
use crate::frontend::token::{Flags, Kind, Symbol, Symbols, Token};
use crate::target::Extension;

/// One token of a macro's replacement.
#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    /// The parameter that it names.
    pub parameter: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Macro {
    pub name: Span,
    /// The number of parameters of a macro that takes arguments.
    pub parameters: Option<u32>,
    /// Its pieces in `Preprocessor::replacements`. The names of the parameters stand directly before them.
    pub first: u32,
    pub end: u32,
    /// Whether it is being expanded.
    pub active: bool,
    /// Whether it is an override, which the source cannot change.
    pub pinned: bool,
}

#[derive(Clone, Copy)]
pub enum Definition {
    None,
    /// A name of the implementation's, whose value is worked out only if it is used.
    MaybePredefined,
    /// A name that an override keeps undefined.
    Barred,
    Macro(Macro),
    /// A name whose `#define` has an error.
    Faulty,
}

/// The symbol of a part of a text.
#[inline(always)]
pub fn intern(symbols: &mut Symbols, definitions: &mut Vec<Definition>, text: &str, part: Range<usize>) -> Symbol {
    symbols.find_in(text, part.clone()).unwrap_or_else(|| add_symbol(symbols, definitions, text, part))
}

#[inline(never)]
fn add_symbol(symbols: &mut Symbols, definitions: &mut Vec<Definition>, text: &str, part: Range<usize>) -> Symbol {
    let is_reserved = matches!(text.as_bytes()[part.clone()], [b'G', b'L', b'_', ..] | [b'_', b'_', ..]);
    definitions.push(if is_reserved { Definition::MaybePredefined } else { Definition::None });
    symbols.add(text, part)
}

impl Preprocessor<'_> {
    /// The value of a predefined macro.
    pub(super) fn predefined(&self, token: &Token) -> Option<i64> {
        let version = self.unit.language.version;
        let defined = match self.spelling(token) {
            // In a replacement, it is the line on which the macro's use ends.
            "__LINE__" if token.spelled_at != token.span.start => {
                return Some(self.file.line_number(self.file.last_taken()));
            }
            "__LINE__" => return Some(self.file.line_number(token.span.start)),
            "__FILE__" => return Some(self.file.string_number(self.file.last_taken())),
            // A loader knows none of the driver's macros, and leaves them in the code for the driver to expand.
            _ if self.is_as_in_c() && (self.is_in_condition || self.spelling(token) != "__VERSION__") => false,
            "__VERSION__" => return Some(version.number.into()),
            "GL_ES" => version.es,
            "GL_FRAGMENT_PRECISION_HIGH" => version.at_least(130, 100),
            "GL_core_profile" => !version.es && version.number >= 150 && !version.compatibility,
            "GL_compatibility_profile" => version.number >= 150 && version.compatibility,
            name => Extension::named(name).is_some_and(|extension| self.offers(extension)),
        };
        defined.then_some(1)
    }

    pub(super) fn is_macro(&self, name: Symbol) -> bool {
        matches!(self.definitions[name.index()], Definition::Macro(_))
    }

    pub(super) fn is_defined(&self, name: &Token) -> bool {
        match self.definitions[name.symbol.index()] {
            Definition::None | Definition::Barred => false,
            Definition::MaybePredefined => self.predefined(name).is_some(),
            Definition::Macro(_) | Definition::Faulty => true,
        }
    }

    pub(super) fn define_from_preamble(&mut self) {
        let preamble = self.preamble;
        for (name, _) in preamble.overrides.iter().filter(|(_, value)| value.is_none()) {
            let symbol = self.intern(name);
            self.definitions[symbol.index()] = Definition::Barred;
        }
        let overrides = preamble.overrides.iter().filter_map(|(name, value)| Some((name, value.as_ref()?, true)));
        for (name, value, pinned) in overrides.chain(preamble.defines.iter().map(|(name, value)| (name, value, false)))
        {
            self.define_text(name, value, pinned);
        }
    }

    /// Defines a macro that no source holds.
    pub(super) fn define_text(&mut self, name: &str, value: &str, pinned: bool) {
        let source = Source::new("<defines>", format!("{name} {value}"));
        let (text, base) = (source.text(), self.reporter.sources.add(&source, None));
        let tokens = Lexer::new(text).map(|at| {
            let span = Span { start: base + at.start, end: base + at.end };
            let symbol = self.intern(&text[at.range()]);
            Token { kind: at.kind, flags: at.flags - Flags::STARTS_LINE, symbol, span, spelled_at: span.start }
        });
        if let [name, rest @ ..] = tokens.collect::<Vec<_>>().as_slice() {
            // An engine may define what the source may not, such as a `GL_` name.
            let _ = self.expect(Kind::Word, "a macro's name", name, &mut std::slice::from_ref(name));
            let _ = self.add_macro(name, rest, pinned);
        }
    }

    pub(super) fn define(&mut self, directive: &Token, mut rest: &[Token]) -> Checked<()> {
        let name = self.expect(Kind::Word, "a macro's name", directive, &mut rest)?;
        let text = self.spelling(name);
        let is_reserved = text.starts_with("GL_") || text.starts_with("__") && self.predefined(name).is_some();
        if is_reserved && !self.is_as_in_c() || text == "defined" {
            let message = format!("the macro name `{text}` is reserved");
            self.poison_macro(Some(name).filter(|name| !self.is_defined(name)));
            return Err(self.reporter.error(codes::RESERVED_NAME, name, message));
        }
        self.add_macro(name, rest, false).inspect_err(|_| self.poison_macro(Some(name)))
    }

    /// Silences the uses of a macro whose definition has an error.
    pub(super) fn poison_macro(&mut self, name: Option<&Token>) {
        if let Some(name) = name.filter(|name| name.kind == Kind::Word && self.spelling(name) != "defined") {
            self.redefine(name, Definition::Faulty);
        }
    }

    fn add_macro(&mut self, name: &Token, mut rest: &[Token], pinned: bool) -> Checked<()> {
        let opens =
            rest.first().is_some_and(|open| open.kind == Kind::LeftParen && !open.flags.contains(Flags::AFTER_SPACE));
        let parameters = if opens { self.parameters(&mut rest)? } else { SmallVec::new() };
        self.check_operators(rest)?;
        self.replacements.extend(parameters.iter().map(|&token| Piece { token, parameter: None }));
        let first = self.replacements.len() as u32;
        self.replacements.extend(rest.iter().map(|&token| {
            let named = |parameter: &Token| token.kind == Kind::Word && parameter.symbol == token.symbol;
            Piece { token, parameter: parameters.iter().position(named).map(|index| index as u32) }
        }));
        let parameters = opens.then_some(parameters.len() as u32);
        let end = self.replacements.len() as u32;
        let new = Macro { name: name.span, parameters, first, end, active: false, pinned };
        match self.definitions[name.symbol.index()] {
            Definition::Barred => {}
            Definition::Macro(old) if old.pinned || self.same_macro(old, new) => self.note_macro_reference(name),
            Definition::Macro(old) if !self.is_as_in_c() => {
                let message = format!("`{}` is defined again, differently", self.spelling(name));
                let is_error = !self.target.workarounds().macro_redefinition;
                self.reporter.add(Diagnostic::leniency(is_error, codes::MACRO_REDEFINED, message), name);
                self.reporter.note(old.name, "first defined here");
                if is_error {
                    return Err(self.reporter.suppress());
                }
                self.definitions[name.symbol.index()] = Definition::Macro(new);
                self.note_end_of_macro(Definition::Macro(old), name);
                self.note_macro(name, new);
            }
            old => {
                self.definitions[name.symbol.index()] = Definition::Macro(new);
                self.note_end_of_macro(old, name);
                self.note_macro(name, new);
            }
        }
        Ok(())
    }

    fn parameters(&mut self, rest: &mut &[Token]) -> Checked<SmallVec<[Token; 4]>> {
        const MOST: usize = 1024;
        let mut names: SmallVec<[Token; 4]> = SmallVec::new();
        let mut before = rest[0];
        *rest = &rest[1..];
        while rest.first().is_none_or(|close| close.kind != Kind::RightParen) {
            if !names.is_empty() {
                before = *self.expect(Kind::Comma, "`,` or `)`", &before, rest)?;
            }
            before = *self.expect(Kind::Word, "a parameter's name", &before, rest)?;
            if names.iter().any(|earlier| earlier.symbol == before.symbol) {
                return Err(self.malformed(&before, "a name that no other parameter has"));
            } else if names.len() == MOST {
                let message = format!("the macro has more than the limit of {MOST} parameters");
                return Err(self.reporter.error(codes::TOO_COMPLEX, &before, message));
            }
            names.push(before);
        }
        *rest = &rest[1..];
        Ok(names)
    }

    fn check_operators(&mut self, replacement: &[Token]) -> Checked<()> {
        if let Some(hash) = replacement.iter().find(|token| token.kind == Kind::Hash && !self.is_as_in_c()) {
            return Err(self.reporter.error(codes::DIRECTIVE, hash, "GLSL has no `#` operator"));
        }
        let Some(paste) = replacement.iter().find(|token| token.kind == Kind::HashHash) else { return Ok(()) };
        if self.unit.language.version.es {
            return Err(self.reporter.error(codes::UNAVAILABLE, paste, "GLSL ES has no `##` operator"));
        }
        match replacement {
            [end @ Token { kind: Kind::HashHash, .. }, ..] | [.., end @ Token { kind: Kind::HashHash, .. }] => {
                Err(self.reporter.error(codes::DIRECTIVE, end, "`##` needs a token on each side"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn same_macro(&self, a: Macro, b: Macro) -> bool {
        let shape = |of: Macro| {
            (of.first - of.parameters.unwrap_or(0)..of.end).map(move |index| {
                let token = &self.replacements[index as usize].token;
                (self.spelling(token), index > of.first && token.flags.contains(Flags::AFTER_SPACE))
            })
        };
        a.parameters == b.parameters && shape(a).eq(shape(b))
    }

    pub(super) fn undefine(&mut self, directive: &Token, mut rest: &[Token]) -> Checked<()> {
        let name = self.expect(Kind::Word, "a macro's name", directive, &mut rest)?;
        self.expect_bare(rest)?;
        let text = self.spelling(name);
        let version = self.unit.language.version;
        let has_reserved_underscores = version.number <= 300 && text.contains("__") && !self.target.is_webgl();
        if text.starts_with("GL_") && !self.is_as_in_c()
            || version.es && (self.predefined(name).is_some() || has_reserved_underscores)
        {
            let message = format!("`{text}` is the implementation's, and cannot be undefined");
            return Err(self.reporter.error(codes::RESERVED_NAME, name, message));
        }
        if text == "defined" && self.target.is_webgl() {
            return Err(self.reporter.error(codes::WEBGL, name, "in WebGL `defined` cannot be a macro's name"));
        }
        self.note_macro_reference(name);
        self.redefine(name, Definition::None);
        Ok(())
    }

    /// Changes what a name is, unless an override holds it.
    fn redefine(&mut self, name: &Token, new: Definition) {
        let definition = &mut self.definitions[name.symbol.index()];
        if !matches!(definition, Definition::Barred | Definition::Macro(Macro { pinned: true, .. })) {
            let old = std::mem::replace(definition, new);
            self.note_end_of_macro(old, name);
        }
    }
}
