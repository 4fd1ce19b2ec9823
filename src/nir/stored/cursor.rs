//! Reads the tokens of one line of the text form.

use super::quoting::{is_word_char, unquote};

pub(super) type Parsed<T> = Result<T, String>;

/// What is left of a line. Clone it to look ahead.
#[derive(Clone)]
pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    /// What is left, without leading space or a comment.
    pub fn rest(&mut self) -> &'a str {
        self.0 = self.0.trim_start();
        if self.0.starts_with("//") {
            self.0 = "";
        }
        self.0
    }

    pub fn is_at_end(&mut self) -> bool {
        self.rest().is_empty()
    }

    /// Takes all that is left.
    pub fn take_rest(&mut self) -> Self {
        Self(std::mem::take(&mut self.0))
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.rest().strip_prefix(token) else { return false };
        self.0 = rest;
        true
    }

    /// Like [`Self::eat`], but not where the word is only the start of a longer one.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == Some(word) && self.eat(word)
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&mut self) -> Parsed<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    fn expected(&mut self, what: &str) -> String {
        match self.rest().split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{}`", found.escape_debug()),
            None => format!("expected {what}"),
        }
    }

    pub fn peek_word(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let end = rest.find(|character| !is_word_char(character)).unwrap_or(rest.len());
        (end > 0).then(|| &rest[..end])
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let word = self.peek_word().ok_or_else(|| self.expected("a word"))?;
        self.0 = &self.0[word.len()..];
        Ok(word)
    }

    /// A word, or any text in quotes.
    pub fn name(&mut self) -> Parsed<String> {
        if !self.rest().starts_with('"') {
            return self.word().map(String::from);
        }
        let (name, rest) = unquote(self.0).ok_or("a string is malformed")?;
        self.0 = rest;
        Ok(name)
    }

    /// A name after its sigil, such as `@`.
    pub fn label(&mut self, sigil: &str) -> Parsed<String> {
        self.expect(sigil)?;
        self.name()
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        parse_number(self.word()?)
    }

    /// Items between commas, up to `close`. An empty `close` is the end of the line.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        loop {
            let is_closed = if close.is_empty() { self.is_at_end() } else { self.eat(close) };
            if is_closed {
                return Ok(items);
            }
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
    }
}

pub(super) fn parse_number<T: std::str::FromStr>(word: &str) -> Parsed<T> {
    word.parse().map_err(|_| format!("`{}` is not a number that fits here", word.escape_debug()))
}
