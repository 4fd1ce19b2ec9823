//! A source without its line continuations, which is the text that the lexer reads.

use std::sync::OnceLock;

use super::lex::{Lexeme, Lexer};
use super::rewrite::Rewritten;
use crate::Source;

/// It depends on no version or macro, so it can be shared.
#[derive(Debug)]
pub struct Joined {
    pub source: Source,
    /// What tells the file from others, if its name does not.
    pub identity: Option<String>,
    /// The macro of its include guard, once that has been looked for.
    pub guard: OnceLock<Option<Lexeme>>,
    rewritten: Option<Rewritten>,
    /// The text without its line continuations, if it has any.
    joined: Option<String>,
    /// For each continuation, its place in the joined text and the bytes removed up to there.
    joins: Vec<(u32, u32)>,
    notable: OnceLock<Continuations>,
}

/// The line continuations that may be worth a diagnostic, by their offsets as saved.
#[derive(Debug, Default)]
pub struct Continuations {
    /// The first that stands directly before or inside a token.
    pub in_code: Option<u32>,
    /// The first that draws a line of code into a `//` comment.
    pub swallowing: Option<u32>,
}

impl Joined {
    pub fn new(source: &Source, rewritten: Option<Rewritten>) -> Self {
        let text = rewritten.as_ref().map_or(source.text(), |rewritten| &rewritten.text);
        // The preprocessor refuses a source that is too long, so nothing is lost by not reading it.
        let (joined, joins) = match text.len() > super::limits::SOURCE_BYTES {
            true => (Some(String::new()), Vec::new()),
            false => join_lines(text),
        };
        Self {
            source: source.clone(),
            identity: None,
            guard: OnceLock::new(),
            rewritten,
            joined,
            joins,
            notable: OnceLock::new(),
        }
    }

    #[inline]
    pub fn text(&self) -> &str {
        match (&self.joined, &self.rewritten) {
            (Some(text), _) | (None, Some(Rewritten { text, .. })) => text,
            (None, None) => self.source.text(),
        }
    }

    #[inline]
    pub fn spelling(&self, lexeme: Lexeme) -> &str {
        &self.text()[lexeme.range()]
    }

    /// Whether [`Self::text`] is the source's own.
    #[inline]
    pub fn is_as_saved(&self) -> bool {
        self.joins.is_empty() && self.rewritten.is_none()
    }

    /// The offset in the source as saved of an offset in [`Self::text`].
    #[inline]
    pub fn saved_offset(&self, offset: u32) -> u32 {
        let joins = &self.joins[..self.joins.partition_point(|&(at, _)| at <= offset)];
        self.before_rewriting(offset + joins.last().map_or(0, |&(_, removed)| removed))
    }

    #[inline]
    fn before_rewriting(&self, offset: u32) -> u32 {
        self.rewritten.as_ref().map_or(offset, |rewritten| rewritten.saved_offset(offset))
    }

    pub fn continuations(&self) -> &Continuations {
        self.notable.get_or_init(|| self.find_continuations())
    }

    fn find_continuations(&self) -> Continuations {
        let text = self.text();
        let mut found = Continuations::default();
        let mut lexemes = Lexer::new(text).peekable();
        let mut end_of_token = 0;
        let mut removed_before = 0;
        for &(at, removed) in &self.joins {
            while let Some(lexeme) = lexemes.next_if(|lexeme| lexeme.start < at) {
                end_of_token = lexeme.end as usize;
            }
            // The blanks and comments since the last token. There are none inside a token.
            let gap = text.get(end_of_token..at as usize).unwrap_or_default();
            let saved = self.before_rewriting(at + removed_before);
            if found.in_code.is_none() && gap.trim_start().is_empty() {
                found.in_code = Some(saved);
            }
            if found.swallowing.is_none() && swallows_code(gap, &text[at as usize..]) {
                found.swallowing = Some(saved);
            }
            removed_before = removed;
        }
        found
    }
}

/// Whether a continuation at the end of `gap` makes the start of `rest` a part of a comment.
fn swallows_code(gap: &str, rest: &str) -> bool {
    const SEARCHED: usize = 1024;
    let near = &gap[gap.floor_char_boundary(gap.len().saturating_sub(SEARCHED))..];
    let line = near.rsplit(['\n', '\r']).next().unwrap_or_default();
    // The lines of a macro that is commented out are meant to be swallowed.
    let is_prose = line.split_once("//").is_some_and(|(_, comment)| !comment.contains("#define"));
    let next = || rest.trim_start_matches([' ', '\t']).bytes().next();
    is_prose && !matches!(next(), None | Some(b'\n' | b'\r' | b'/' | b'*'))
}

fn join_lines(text: &str) -> (Option<String>, Vec<(u32, u32)>) {
    let (mut joined, mut joins, mut copied) = (String::new(), Vec::new(), 0);
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        let length = match text.as_bytes()[at + 1..] {
            [b'\r', b'\n', ..] => 3,
            [b'\n' | b'\r', ..] => 2,
            _ => continue,
        };
        joined.push_str(&text[copied..at]);
        copied = at + length;
        joins.push((joined.len() as u32, (copied - joined.len()) as u32));
    }
    ((!joins.is_empty()).then(|| joined + &text[copied..]), joins)
}
