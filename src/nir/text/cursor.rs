//! Reads the tokens of one line.

pub(super) type Parsed<T> = Result<T, String>;

pub(super) fn is_word_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.#|+-".contains(character)
}

pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    /// What is left, without leading space or a comment.
    pub fn rest(&mut self) -> &'a str {
        self.0 = Some(self.0.trim_start()).filter(|rest| !rest.starts_with("//")).unwrap_or_default();
        self.0
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expected(&mut self, what: &str) -> String {
        match self.rest().split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{}`", found.escape_debug()),
            None => format!("expected {what}"),
        }
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let rest = self.rest();
        let (word, rest) = rest.split_at(rest.find(|character| !is_word_char(character)).unwrap_or(rest.len()));
        self.0 = rest;
        if word.is_empty() { Err(self.expected("a word")) } else { Ok(word) }
    }

    /// A word, or any text in quotes.
    pub fn name(&mut self) -> Parsed<String> {
        if !self.rest().starts_with('"') {
            return self.word().map(String::from);
        }
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let name = strings.next().and_then(Result::ok).ok_or("a string is malformed")?;
        self.0 = &self.0[strings.byte_offset()..];
        Ok(name)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let word = self.word()?;
        word.parse().map_err(|_| format!("`{word}` is not a number that fits here"))
    }

    /// Items between commas, up to `close`. An empty `close` is the end of the line.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !(if close.is_empty() { self.rest().is_empty() } else { self.eat(close) }) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
