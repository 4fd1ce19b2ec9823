//! What the preprocessor tells the analysis. Unless one was asked for, each of these is one test.

use super::Preprocessor;
use super::define::{Definition, Macro};
use crate::diagnostics::{Location, Span};
use crate::frontend::Header;
use crate::frontend::analysis::{DeclarationKind, Key, Name};
use crate::frontend::token::{Flags, Token};

impl Preprocessor<'_> {
    /// Notes a name that may be a macro's.
    #[inline]
    pub(super) fn note_macro_reference(&mut self, token: &Token) {
        if self.recorder.is_none() {
            return;
        }
        let key = match self.definitions[token.symbol.index()] {
            Definition::Macro(definition) => Key::Spelled(definition.name.start),
            Definition::MaybePredefined if self.is_defined(token) => Key::BuiltIn(token.symbol),
            _ => return,
        };
        if let Some(recorder) = &mut self.recorder {
            let name = Name { token, symbols: &self.unit.symbols, sources: &self.reporter.sources };
            recorder.refer(key, DeclarationKind::Macro, &name);
        }
    }

    pub(super) fn note_macro(&mut self, name: &Token, definition: Macro) {
        let Some(recorder) = &mut self.recorder else { return };
        let symbols = &self.unit.symbols;
        let key = Key::Spelled(name.span.start);
        recorder.declare(key, DeclarationKind::Macro, &Name { token: name, symbols, sources: &self.reporter.sources });

        let Macro { first, end, parameters, .. } = definition;
        let tokens = |start: u32, end: u32| self.replacements[start as usize..end as usize].iter().map(|it| &it.token);
        let mut replacement = String::new();
        for token in tokens(first, end) {
            if token.flags.contains(Flags::AFTER_SPACE) && !replacement.is_empty() {
                replacement.push(' ');
            }
            replacement.push_str(symbols.spelling(token));
        }
        let names = |count| tokens(first - count, first).map(|token| symbols.spelling(token).to_owned()).collect();
        if let Some(declaration) = recorder.declaration(key) {
            declaration.value = Some(replacement);
            declaration.parameters = parameters.map(names);
        }
    }

    /// Notes that a directive at this name ends what it meant before.
    pub(super) fn note_end_of_macro(&mut self, old: Definition, name: &Token) {
        if let (Some(recorder), Definition::Macro(old)) = (&mut self.recorder, old) {
            recorder.hide(Key::Spelled(old.name.start), name.span.end);
        }
    }

    /// Notes the whole lines between an offset and the next token.
    pub(super) fn note_skipped(&mut self, start: u32) {
        let Some(recorder) = &mut self.recorder else { return };
        let passed = self.reporter.sources.locate(Span { start, end: self.file.start_of_next() });
        let (source, range) = (passed.source(), passed.range());
        let text = &source.text()[range.clone()];
        let Some(end_of_directive) = text.find(['\r', '\n']) else { return };
        let lines = text[end_of_directive..].trim_start_matches(['\r', '\n']);
        let start = range.end - lines.len();
        if !lines.trim_end().is_empty() {
            recorder.skipped.push(Location::new(source, start..start + lines.trim_end().len()));
        }
    }

    pub(super) fn note_include(&mut self, path: Span, header: &Header) {
        if let Some(recorder) = &mut self.recorder {
            recorder.includes.push((self.reporter.sources.locate(path), header.0.source.clone()));
        }
    }

    /// Notes that reading starts or goes on in another file.
    pub(super) fn note_file_switch(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.visibility.read_from(self.file.end_of_taken());
        }
    }
}
