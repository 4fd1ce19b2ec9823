//! The stack of open files: the shader's own text, its preludes, includes and epilogues.

use super::Preprocessor;
use super::define::{self, Definition};
use crate::Source;
use crate::diagnostics::{Diagnostic, SourceMap, Span, codes};
use crate::frontend::language::{self as feature, since};
use crate::frontend::lex::{Lexeme, Lexer};
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, Symbol, Symbols, Token};
use crate::frontend::{Header, Includer, limits};
use crate::target::Extension;

pub struct OpenFile {
    header: Header,
    next: Option<Lexeme>,
    /// The token that was taken last.
    taken: Option<Taken>,
    /// Where the latest directive starts.
    directive_start: u32,
    /// The offset of its first byte in the source map.
    base: u32,
    /// The `#if` groups that were open before it.
    pub outer_groups: usize,
    /// The source string that holds the last `#line`, and what that adds to the index of each of its lines.
    renumbered_string: usize,
    line_offset: i64,
    /// What `#line` adds to the index of a source string.
    string_offset: i64,
}

/// A token's offsets in the joined text.
#[derive(Clone, Copy)]
struct Taken {
    start: u32,
    end: u32,
}

impl OpenFile {
    pub fn new(header: &Header, sources: &mut SourceMap, included_from: Option<Span>, outer_groups: usize) -> Self {
        let base = sources.add(&header.0.source, included_from);
        Self {
            header: header.clone(),
            next: Lexer::new(header.0.text()).next(),
            taken: None,
            directive_start: 0,
            base,
            outer_groups,
            renumbered_string: 0,
            line_offset: 1,
            string_offset: 0,
        }
    }

    #[inline]
    pub fn peek(&self) -> Option<Lexeme> {
        self.next
    }

    /// Reads on after a token.
    #[inline]
    fn after(&self, lexeme: Lexeme) -> Lexer<'_> {
        Lexer::after(self.header.0.text(), lexeme.end)
    }

    /// Takes tokens for as long as both tests pass them. It stops at a `#`, and at what may be an error.
    #[inline(always)]
    fn take_run(
        &mut self,
        symbols: &mut Symbols,
        definitions: &mut Vec<Definition>,
        tokens: &mut Vec<Token>,
        mut takes: impl FnMut(Lexeme) -> bool,
        takes_word: impl Fn(&Definition) -> bool,
    ) {
        let Some(first) = self.next else { return };
        let text = self.header.0.text();
        let mut lexer = Lexer::after(text, first.end);
        let mut next = Some(first);
        let first_token = tokens.len();
        while let Some(lexeme @ Lexeme { kind, flags, start, end }) = next
            && takes(lexeme)
        {
            let symbol = match kind {
                Kind::Word | Kind::Number => {
                    let symbol = define::intern(symbols, definitions, text, lexeme.range());
                    if !takes_word(&definitions[symbol.index()]) {
                        break;
                    }
                    symbol
                }
                Kind::Hash | Kind::Stray | Kind::OpenComment => break,
                _ => Symbol::default(),
            };
            tokens.push(Token { kind, flags, symbol, span: Span { start, end }, spelled_at: start });
            next = lexer.next_inline();
        }
        self.next = next;
        // The loop has too few registers left to do this too.
        self.place(&mut tokens[first_token..]);
    }

    /// Moves the tokens that were just taken from the joined text to their places in the sources.
    fn place(&mut self, tokens: &mut [Token]) {
        if let Some(&Token { span: Span { start, end }, .. }) = tokens.last() {
            self.taken = Some(Taken { start, end });
        }
        if self.base > 0 || !self.header.0.is_as_saved() {
            for token in tokens {
                token.span = self.span(token.span.start, token.span.end);
                token.spelled_at = token.span.start;
            }
        }
    }

    pub fn source(&self) -> &Source {
        &self.header.0.source
    }

    pub fn identity(&self) -> &str {
        self.header.identity()
    }

    /// The word after the `#` that comes next.
    pub fn directive_name(&self) -> &str {
        self.word_on_line(1)
    }

    /// The token that is this far after the next one, unless it starts a line.
    pub fn word_on_line(&self, ahead: usize) -> &str {
        let word = self.next.and_then(|next| self.after(next).nth(ahead - 1)).filter(|word| !word.starts_line());
        word.map_or("", |word| self.header.0.spelling(word))
    }

    /// Moves to the next `#` that starts a line, or to a comment that never ends. Returns whether it found a `#`.
    pub fn skip_to_directive(&mut self) -> bool {
        if self.next.is_some_and(|next| !next.starts_directive() && next.kind != Kind::OpenComment) {
            self.skip_directive();
        }
        self.next.is_some_and(Lexeme::starts_directive)
    }

    /// The same from after the next token, even if that starts a directive.
    pub fn skip_directive(&mut self) {
        self.next = self.next.and_then(|next| self.after(next).next_directive());
    }

    /// The offsets in the joined text of the last `count` tokens of the directive that has just been taken.
    fn last_range(&self, count: usize) -> Option<(u32, u32)> {
        let end = self.taken?.end;
        let line = || Lexer::after(self.header.0.text(), self.directive_start).take_while(|it| it.start < end);
        Some((line().nth(line().count() - count)?.start, end))
    }

    pub fn text_of_last(&self, count: usize) -> &str {
        self.last_range(count).map_or("", |(start, end)| &self.header.0.text()[start as usize..end as usize])
    }

    /// The line from the first of the last `count` tokens on, comments and all, and where those tokens start and end.
    pub fn line_from(&self, count: usize) -> (&str, u32, u32) {
        let Some((start, end)) = self.last_range(count) else { return ("", 0, 0) };
        let rest = &self.header.0.text()[start as usize..];
        (rest.split(['\n', '\r']).next().unwrap_or(rest), start, end)
    }

    /// The place of a range of the joined text, which is not empty.
    #[inline(always)]
    pub fn span(&self, start: u32, end: u32) -> Span {
        match self.header.0.is_as_saved() {
            true => Span { start: self.base + start, end: self.base + end },
            false => self.mapped_span(start, end),
        }
    }

    fn mapped_span(&self, start: u32, end: u32) -> Span {
        let joined = &self.header.0;
        Span { start: self.base + joined.saved_offset(start), end: self.base + joined.saved_offset(end - 1) + 1 }
    }

    fn byte_at(&self, saved_offset: u32) -> Span {
        Span { start: self.base + saved_offset, end: self.base + saved_offset + 1 }
    }

    /// The offset of the token that was taken last.
    pub fn last_taken(&self) -> u32 {
        self.base + self.taken.map_or(0, |taken| self.header.0.saved_offset(taken.start))
    }

    /// The offset of the end of the token that was taken last.
    pub fn end_of_taken(&self) -> u32 {
        self.taken.map_or(self.base, |taken| self.span(taken.start, taken.end).end)
    }

    /// The offset of the next token, or of the end of the file.
    pub fn start_of_next(&self) -> u32 {
        self.peek().map_or(self.base + self.source().text().len() as u32, |next| self.span(next.start, next.end).start)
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

    pub fn first_token_longer_than(&self, bytes: usize) -> Option<Span> {
        let is_long = |at: &Lexeme| at.kind != Kind::OpenComment && at.range().len() > bytes;
        Lexer::new(self.header.0.text()).find(is_long).map(|token| self.span(token.start, token.end))
    }

    pub fn is_on_first_line(&self, offset: u32) -> bool {
        self.header.0.source.line_start(offset.saturating_sub(self.base) as usize) == 0
    }
}

impl<'a> Preprocessor<'a> {
    /// Who finds includes, if the shader may have any.
    pub(super) fn includer(&self) -> Option<&'a dyn Includer> {
        let is_enabled = self.unit.language.enabled.contains(Extension::ARB_shading_language_include);
        self.preamble.includer.as_deref().filter(|includer| is_enabled || !includer.needs_extension())
    }

    #[inline(never)]
    pub(super) fn take_token(&mut self) -> Token {
        let lexeme @ Lexeme { kind, flags, start, end } = self.file.next.expect("a token comes next");
        self.file.next = self.file.after(lexeme).next_inline();
        self.file.taken = Some(Taken { start, end });
        let span = self.file.span(start, end);
        let symbol = match kind {
            Kind::Word | Kind::Number | Kind::Stray => {
                define::intern(&mut self.unit.symbols, &mut self.definitions, self.file.header.0.text(), lexeme.range())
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

    /// Takes a directive's `#`, and puts the rest of its tokens into `line`.
    pub(super) fn take_directive(&mut self, line: &mut Vec<Token>) -> Token {
        self.file.directive_start = self.file.next.expect("a directive comes next").start;
        let hash = self.take_token();
        line.clear();
        loop {
            let Self { file, unit, definitions, .. } = self;
            file.take_run(&mut unit.symbols, definitions, line, |lexeme| !lexeme.starts_line(), |_| true);
            if self.file.peek().is_none_or(Lexeme::starts_line) {
                return hash;
            }
            line.push(self.take_token());
        }
    }

    /// Adds at most `most` tokens to the unit, up to the next that may need more, such as a directive or a macro.
    #[inline(never)]
    pub(super) fn take_plain_tokens(&mut self, most: usize) {
        let Self { file, unit, definitions, .. } = self;
        let mut room = 0..most;
        let has_room = |_| room.next().is_some();
        let is_plain = |definition: &Definition| matches!(definition, Definition::None);
        file.take_run(&mut unit.symbols, definitions, &mut unit.tokens, has_room, is_plain);
    }

    /// Reads `header` before the rest of the current file.
    pub(super) fn open_file(&mut self, header: &Header, included_from: Option<Span>) {
        // A loader pastes the files first, so a group may end in another file than it starts in.
        let outer_groups = if self.is_as_in_c() { 0 } else { self.groups.len() };
        let file = OpenFile::new(header, &mut self.reporter.sources, included_from, outer_groups);
        self.waiting.push(std::mem::replace(&mut self.file, file));
        self.note_file_switch();
        self.check_source(included_from.unwrap_or(self.unit.start));
    }

    /// Refuses the file that has just been opened, if it cannot be GLSL or makes the shader too long.
    pub(super) fn check_source(&mut self, included_from: Span) {
        if self.reporter.sources.end() as usize > limits::SOURCE_BYTES {
            self.give_up(
                included_from,
                format!("the source is longer than the limit of {} bytes", limits::SOURCE_BYTES),
            );
        }
        // In UTF-16, every other byte of ASCII text is zero.
        let zeros = self.file.source().text().bytes().take(16).filter(|&byte| byte == 0).count();
        if zeros >= 4 {
            self.reporter.move_to(self.unit.tokens.len());
            self.reporter.error(codes::SYNTAX, self.file.byte_at(0), "the file is saved as UTF-16");
            self.reporter.help(|| Some("drivers read bytes, so save it as UTF-8".into()));
            self.stopped = true;
            self.distrust_rest();
        }
        self.check_token_lengths();
    }

    /// Ends the current file, and with the last one the input.
    pub(super) fn close_file(&mut self) {
        let is_last = self.waiting.is_empty() && self.epilogues.is_empty();
        if is_last || !self.is_as_in_c() {
            self.check_groups_closed();
        }
        self.check_continuations();
        if let Some(outer) = self.waiting.pop() {
            self.file = outer;
            self.note_file_switch();
        } else if let Some(epilogue) = self.epilogues.split_off_first() {
            self.file = OpenFile::new(epilogue, &mut self.reporter.sources, None, 0);
            self.note_file_switch();
            self.check_source(self.unit.start);
        } else {
            self.stopped = true;
            self.reached_end = true;
        }
    }

    fn check_continuations(&mut self) {
        let joined = &self.file.header.0;
        if !self.is_as_in_c()
            && !self.target.is_webgl()
            && !self.unit.language.has(since(420, 300, &[Extension::ARB_shading_language_420pack]))
            && let Some(offset) = joined.continuations().in_code
        {
            let message = format!("{} has no line continuation", self.unit.language.version);
            let diagnostic = Diagnostic::leniency(self.target.is_strict(), codes::LINE_CONTINUATION, message);
            self.reporter.add(diagnostic, self.file.byte_at(offset));
        }
        if let Some(offset) = joined.continuations().swallowing {
            let warning = Diagnostic::warning(codes::CONTINUED_COMMENT, "this comment swallows the next line");
            self.reporter.add(warning, self.file.byte_at(offset));
            let is_garbled = joined.source.text().get(..offset as usize).is_some_and(|it| it.ends_with('\u{fffd}'));
            let help = "the last byte of its last character is that of a backslash; save the file as UTF-8";
            self.reporter.help(|| is_garbled.then(|| help.into()));
        }
    }

    /// Checks that the tokens which were taken last, if there are any, are one path in quotes.
    fn check_line_path(&mut self, tokens: &[Token]) -> Checked<()> {
        let Some(quote) = tokens.first() else { return Ok(()) };
        // A path is read from the text, since `//` in it is no comment.
        let (line, start, tokens_end) = self.file.line_from(tokens.len());
        match line[1..].find('"') {
            Some(length) if tokens_end <= start + length as u32 + 2 => Ok(()),
            _ => Err(self.reporter.error(codes::DIRECTIVE, quote, "expected one path in quotes, and nothing after it")),
        }
    }

    /// Removes a path in quotes that a macro put at the end of `tokens`. Returns whether there was one.
    fn take_expanded_path(&self, tokens: &mut Vec<Token>) -> bool {
        let mut quotes = (0..tokens.len()).filter(|&position| self.spelling(&tokens[position]) == "\"");
        match (quotes.next(), quotes.next()) {
            (Some(open), Some(close)) if close + 1 == tokens.len() => {
                tokens.truncate(open);
                true
            }
            _ => false,
        }
    }

    /// `#line`, which changes `__LINE__` and `__FILE__` only: diagnostics name places that people can open.
    pub(super) fn renumber(&mut self, name: &Token, rest: &[Token]) -> Checked<()> {
        // With an extension, a path in quotes may stand in place of the number of the string.
        let takes_path = self.unit.language.has(feature::PATHS_IN_LINE);
        let path = rest.iter().position(|token| takes_path && self.spelling(token) == "\"");
        let (numbers, path) = rest.split_at(path.unwrap_or(rest.len()));
        self.check_line_path(path)?;
        let mut tokens = self.expand_list(numbers, false);
        let has_path = !path.is_empty() || takes_path && self.take_expanded_path(&mut tokens);
        let (string, current_line) = self.file.string_and_line(rest.last().unwrap_or(name).span.start);
        let mut remaining = tokens.as_slice();
        let line = self.evaluate(name, &mut remaining)?;
        if !remaining.is_empty() && !has_path {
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
