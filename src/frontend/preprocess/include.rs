//! Include directives, and the two ways in which a file asks to be read only once.

use super::Preprocessor;
use crate::diagnostics::{Span, codes};
use crate::frontend::joined::Joined;
use crate::frontend::lex::{Lexeme, Lexer};
use crate::frontend::report::Checked;
use crate::frontend::token::{Symbol, Token};
use crate::frontend::{Header, limits};

/// The name in an `#ifndef NAME` or `#if !defined NAME` whose group is the whole file.
fn find_guard(joined: &Joined) -> Option<Lexeme> {
    let text = joined.text();
    let rest_of_line = |first: Lexeme| Lexer::after(text, first.end).take_while(|next| !next.starts_line());
    let mut lexer = Lexer::new(text);
    let hash = lexer.next().filter(|first| first.starts_directive())?;
    let line: Vec<Lexeme> = rest_of_line(hash).take(7).collect();
    let words: Vec<&str> = line.iter().map(|&word| joined.spelling(word)).collect();
    let guard = match words[..] {
        ["ifndef", _] => line[1],
        ["if", "!", "defined", _] => line[3],
        ["if", "!", "defined", "(", _, ")"] => line[4],
        _ => return None,
    };
    let mut depth = 0;
    while let Some(hash) = lexer.next_directive() {
        match rest_of_line(hash).next().map(|name| joined.spelling(name)) {
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("elif" | "else") if depth == 0 => return None,
            Some("endif") if depth == 0 => return (!lexer.any(Lexeme::starts_line)).then_some(guard),
            Some("endif") => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The path at the start of `line`, and the length that it takes there with its quotes.
fn path_in(line: &str, may_be_bare: bool) -> Option<(&str, usize)> {
    let close = match line.chars().next()? {
        '"' => '"',
        '<' => '>',
        _ => return line.split_whitespace().next().filter(|_| may_be_bare).map(|path| (path, path.len())),
    };
    let (path, _) = line[1..].split_once(close)?;
    Some((path, path.len() + 2))
}

impl Preprocessor<'_> {
    /// How many words name the directive that comes next, if it is an include directive.
    pub(super) fn include_words(&self) -> Option<usize> {
        let includer = self.includer()?;
        let name = self.file.directive_name();
        if includer.is_directive(name) {
            return Some(1);
        }
        (name == "pragma" && includer.is_directive(&[name, self.file.word_on_line(2)].join(" "))).then_some(2)
    }

    pub(super) fn include(&mut self, name: &Token, rest: &[Token]) -> Checked<()> {
        let (header, span) = self.find_include(name, rest)?;
        self.note_include(span, &header);
        let is_guarded = self.guard_of(&header).is_some_and(|guard| self.is_macro(guard));
        if is_guarded || self.read_once.contains(header.identity()) {
            return Ok(());
        }
        self.enter_include(&header, span)
    }

    /// The file that a directive names, and the place of its path. `rest` holds the tokens that were taken last.
    pub(super) fn find_include(&mut self, name: &Token, rest: &[Token]) -> Checked<(Header, Span)> {
        // A path is read from the text, since `//` in it is no comment.
        let (line, start, tokens_end) = self.file.line_from(rest.len());
        let path = path_in(line, self.is_as_in_c()).filter(|&(_, length)| tokens_end <= start + length as u32);
        let (Some((path, length)), Some(includer)) = (path, &self.preamble.includer) else {
            return Err(self.reporter.error(codes::DIRECTIVE, name, "expected a path in quotes or angle brackets"));
        };
        let span = self.file.span(start, start + length as u32);
        let from = self.file.source();
        let found =
            if line.starts_with('<') { includer.include_angled(path, from) } else { includer.include(path, from) };
        match found {
            Ok(header) => Ok((header, span)),
            Err(why) => {
                // What follows would fail for want of the file's declarations.
                self.stopped = true;
                Err(self.reporter.error(codes::INCLUDE, span, why))
            }
        }
    }

    pub(super) fn guard_of(&mut self, header: &Header) -> Option<Symbol> {
        let guard = (*header.0.guard.get_or_init(|| find_guard(&header.0)))?;
        Some(self.intern(header.0.spelling(guard)))
    }

    pub(super) fn enter_include(&mut self, header: &Header, span: Span) -> Checked<()> {
        // A file may come round once more, since its guard then skips its text. A second time, nothing will.
        let open_files = self.waiting.iter().chain([&self.file]);
        if open_files.filter(|open| open.identity() == header.identity()).count() > 1 {
            self.stopped = true;
            let name = header.0.source.name();
            return Err(self.reporter.error(codes::INCLUDE_CYCLE, span, format!("`{name}` includes itself")));
        }
        if self.waiting.len() >= limits::PREPROCESSOR_NESTING {
            self.give_up(span, format!("includes nest deeper than the limit of {}", limits::PREPROCESSOR_NESTING));
        }
        self.open_file(header, Some(span));
        Ok(())
    }
}
