//! The stack of open files: the shader's own text, its preludes and its includes.

use super::{Preprocessor, define};
use crate::diagnostics::{Diagnostic, SourceMap, Span, codes};
use crate::frontend::language::since;
use crate::frontend::lex::Lexeme;
use crate::frontend::report::Checked;
use crate::frontend::token::{Flags, Kind, Symbol, Token};
use crate::frontend::{Header, Includer, limits};
use crate::target::Extension;

pub struct OpenFile {
    header: Header,
    next: usize,
    /// The offset of its first byte in the source map.
    base: u32,
    /// The `#if` groups that were open before it.
    pub outer_groups: usize,
    pub included_from: Option<Span>,
    /// The source string that holds the last `#line`, and what that adds to the index of each of its lines.
    renumbered_string: usize,
    line_offset: i64,
    /// What `#line` adds to the index of a source string.
    string_offset: i64,
}

impl OpenFile {
    pub fn new(header: &Header, sources: &mut SourceMap, included_from: Option<Span>, outer_groups: usize) -> Self {
        let base = sources.add(&header.0.source, included_from);
        Self {
            header: header.clone(),
            next: 0,
            base,
            outer_groups,
            included_from,
            renumbered_string: 0,
            line_offset: 1,
            string_offset: 0,
        }
    }

    #[inline]
    pub fn peek(&self) -> Option<&Lexeme> {
        self.header.0.lexemes.get(self.next)
    }

    fn spelling(&self, lexeme: &Lexeme) -> &str {
        &self.header.0.text()[lexeme.start as usize..lexeme.end as usize]
    }

    /// The word after the `#` that comes next.
    pub fn directive_name(&self) -> &str {
        let name = self.header.0.lexemes.get(self.next + 1).filter(|name| !name.flags.contains(Flags::STARTS_LINE));
        name.map_or("", |name| self.spelling(name))
    }

    /// Moves to the next `#` that starts a line, or to a comment that never ends. Returns whether it found a `#`.
    pub fn skip_to_directive(&mut self) -> bool {
        let stops = |at: &Lexeme| {
            at.kind == Kind::Hash && at.flags.contains(Flags::STARTS_LINE) || at.kind == Kind::OpenComment
        };
        let rest = &self.header.0.lexemes[self.next..];
        self.next += rest.iter().position(stops).unwrap_or(rest.len());
        self.peek().is_some_and(|found| found.kind == Kind::Hash)
    }

    pub fn skip_token(&mut self) {
        self.next += 1;
    }

    /// The text as saved from the first of these tokens to the last.
    pub fn text_of(&self, tokens: &[Token]) -> &str {
        let range = tokens.first().zip(tokens.last()).map(|(first, last)| (first.span.start, last.span.end));
        range.map_or("", |(start, end)| {
            &self.header.0.source.text()[(start - self.base) as usize..(end - self.base) as usize]
        })
    }

    /// The offset of the token that was taken last.
    pub fn last_taken(&self) -> u32 {
        let last = self.header.0.lexemes[..self.next].last();
        self.base + last.map_or(0, |lexeme| self.header.0.saved_offset(lexeme.start))
    }

    /// The number that `__LINE__` has at an offset in this file.
    pub fn line_number(&self, offset: u32) -> i64 {
        let (string, line) = self.string_and_line(offset);
        i64::from(line) + if string == self.renumbered_string { self.line_offset } else { 1 }
    }

    /// The number that `__FILE__` has at an offset in this file.
    pub fn string_number(&self, offset: u32) -> i64 {
        (self.string_and_line(offset).0 as i64).saturating_add(self.string_offset)
    }

    fn string_and_line(&self, offset: u32) -> (usize, u32) {
        self.header.0.source.string_and_line_at(offset.saturating_sub(self.base) as usize)
    }

    pub fn is_on_first_line(&self, offset: u32) -> bool {
        self.header.0.source.line_at(offset.saturating_sub(self.base) as usize).0 == 0
    }
}

impl<'a> Preprocessor<'a> {
    /// Who finds includes, if the shader may have any.
    pub(super) fn includer(&self) -> Option<&'a dyn Includer> {
        let is_enabled = self.unit.language.enabled.contains(Extension::ARB_shading_language_include);
        self.preamble.includer.as_deref().filter(|includer| is_enabled || !includer.needs_extension())
    }

    #[inline]
    pub(super) fn take_token(&mut self) -> Token {
        let lexed = &*self.file.header.0;
        let lexeme @ Lexeme { kind, flags, start, end } = lexed.lexemes[self.file.next];
        self.file.next += 1;
        let base = self.file.base;
        let span = Span { start: base + lexed.saved_offset(start), end: base + lexed.saved_offset(end - 1) + 1 };
        let symbol = match kind {
            Kind::Word | Kind::Number | Kind::Stray => {
                define::intern(&mut self.unit.symbols, &mut self.definitions, self.file.spelling(&lexeme))
            }
            Kind::OpenComment => {
                self.reporter.move_to(self.unit.tokens.len());
                self.reporter.error(codes::SYNTAX, Span { end: span.start + 2, ..span }, "this comment never ends");
                self.stopped = true;
                self.distrust_rest();
                self.intern("/*")
            }
            _ => Symbol::default(),
        };
        if kind == Kind::Stray && start == 0 && self.unit.symbols.text(symbol) == "\u{feff}" {
            self.reporter.error(codes::BYTE_ORDER_MARK, span, "the file starts with a byte-order mark");
            self.reporter.help(|| Some("save it as UTF-8 without a BOM".into()));
            self.stopped = true;
            self.distrust_rest();
        }
        Token { kind, flags, symbol, span, spelled_at: span.start }
    }

    /// Reads `header` before the rest of the current file.
    pub(super) fn open_file(&mut self, header: &Header, included_from: Option<Span>) {
        let file = OpenFile::new(header, &mut self.reporter.sources, included_from, self.groups.len());
        self.waiting.push(std::mem::replace(&mut self.file, file));
        self.check_source_size(included_from.unwrap_or(self.unit.start));
    }

    pub(super) fn check_source_size(&mut self, span: Span) {
        if self.reporter.sources.end() as usize > limits::SOURCE_BYTES {
            self.give_up(span, format!("the source is longer than the limit of {} bytes", limits::SOURCE_BYTES));
        }
    }

    /// Ends the current file, and with the last one the input.
    pub(super) fn close_file(&mut self) {
        self.check_groups_closed();
        if !self.unit.language.has(since(420, 300, &[Extension::ARB_shading_language_420pack]))
            && let Some(offset) = self.file.header.0.first_continuation()
        {
            let message = format!("{} has no line continuation", self.unit.language.version);
            let span = Span { start: self.file.base + offset, end: self.file.base + offset + 1 };
            self.reporter.add(Diagnostic::leniency(self.target.is_strict(), codes::LINE_CONTINUATION, message), span);
        }
        match self.waiting.pop() {
            Some(outer) => self.file = outer,
            None => {
                self.stopped = true;
                self.reached_end = true;
            }
        }
    }

    pub(super) fn include(&mut self, name: &Token, rest: &[Token]) -> Checked<()> {
        let written = self.file.text_of(rest);
        let quoted = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let (Some(path), Some(includer)) = (quoted('"', '"').or(quoted('<', '>')), &self.preamble.includer) else {
            return Err(self.reporter.error(codes::DIRECTIVE, name, "expected a path in quotes or angle brackets"));
        };
        let span = Span { start: rest[0].span.start, end: rest[rest.len() - 1].span.end };
        let from = &self.file.header.0.source;
        let found =
            if written.starts_with('<') { includer.include_angled(path, from) } else { includer.include(path, from) };
        // What follows would fail for want of the file's declarations.
        let header =
            found.inspect_err(|_| self.stopped = true).map_err(|why| self.reporter.error(codes::INCLUDE, span, why))?;
        // A file may come round once more, since its guard then skips its text. A second time, nothing will.
        let name = header.0.source.name();
        if self.waiting.iter().chain([&self.file]).filter(|open| open.header.0.source.name() == name).count() > 1 {
            self.stopped = true;
            return Err(self.reporter.error(codes::INCLUDE_CYCLE, span, format!("`{name}` includes itself")));
        }
        if self.waiting.len() >= limits::PREPROCESSOR_NESTING {
            self.give_up(span, format!("includes nest deeper than the limit of {}", limits::PREPROCESSOR_NESTING));
        }
        self.open_file(&header, Some(span));
        Ok(())
    }

    /// `#line`, which changes `__LINE__` and `__FILE__` only: diagnostics name places that people can open.
    pub(super) fn renumber(&mut self, name: &Token, rest: &[Token]) -> Checked<()> {
        // With named strings, a path in quotes may stand in place of the number of the string.
        let takes_path = self.unit.language.enabled.contains(Extension::ARB_shading_language_include);
        let path = rest.iter().position(|token| takes_path && self.spelling(token) == "\"");
        let tokens = self.expand_list(&rest[..path.unwrap_or(rest.len())], false);
        let (string, current_line) = self.file.string_and_line(rest.last().unwrap_or(name).span.start);
        let mut remaining = tokens.as_slice();
        let line = self.evaluate(name, &mut remaining)?;
        if !remaining.is_empty() {
            self.file.string_offset = self.evaluate(name, &mut remaining)?.saturating_sub(string as i64);
        }
        self.expect_end(remaining)?;
        // Before 3.30 the number is that of the directive's own line.
        let own_line = line.saturating_sub(self.unit.language.version.at_least(330, 100).into());
        self.file.renumbered_string = string;
        self.file.line_offset = own_line.clamp(-1, i32::MAX.into()) - i64::from(current_line);
        Ok(())
    }
}
