//! Splits a source into preprocessing tokens. The result depends on no version or macro, so it can be shared.

use std::sync::OnceLock;

use super::rewrite::Rewritten;
use super::token::{Flags, Kind};
use crate::Source;

/// A token as a range of [`Lexed::text`].
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: Kind,
    pub flags: Flags,
    pub start: u32,
    pub end: u32,
}

#[derive(Debug)]
pub struct Lexed {
    pub source: Source,
    pub lexemes: Vec<Lexeme>,
    /// What tells the file from others, if its name does not.
    pub identity: Option<String>,
    /// The macro of its include guard, once that has been looked for.
    pub guard: OnceLock<Option<Lexeme>>,
    rewritten: Option<Rewritten>,
    /// The text without its line continuations, if it has any.
    joined: Option<String>,
    /// For each continuation, its place in the joined text and the bytes removed up to there.
    joins: Vec<(u32, u32)>,
}

impl Lexed {
    pub fn new(source: &Source, rewritten: Option<Rewritten>) -> Self {
        let text = rewritten.as_ref().map_or(source.text(), |rewritten| &rewritten.text);
        // The preprocessor refuses a source that is too long, so nothing is lost by not reading it.
        let text = if text.len() > super::limits::SOURCE_BYTES { "" } else { text };
        let (joined, joins) = join_lines(text);
        let mut lexemes = Vec::with_capacity(text.len() / 4);
        // `extend` would keep the lexer in memory, and not in registers.
        for lexeme in Lexer::new(joined.as_deref().unwrap_or(text)) {
            lexemes.push(lexeme);
        }
        Self { source: source.clone(), lexemes, identity: None, guard: OnceLock::new(), rewritten, joined, joins }
    }

    pub fn text(&self) -> &str {
        match (&self.joined, &self.rewritten) {
            (Some(text), _) | (None, Some(Rewritten { text, .. })) => text,
            (None, None) => self.source.text(),
        }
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

    /// Each line continuation: its offset in [`Self::text`], and its offset as saved.
    fn continuations(&self) -> impl Iterator<Item = (usize, u32)> {
        let removed_before = std::iter::once(0).chain(self.joins.iter().map(|&(_, removed)| removed));
        let joins = self.joins.iter().zip(removed_before);
        joins.map(|(&(at, _), removed)| (at as usize, self.before_rewriting(at + removed)))
    }

    /// The blanks and comments from the last token up to an offset. It is empty inside a token.
    fn gap_before(&self, offset: usize) -> &str {
        let before = self.lexemes[..self.lexemes.partition_point(|lexeme| (lexeme.start as usize) < offset)].last();
        self.text().get(before.map_or(0, |lexeme| lexeme.end as usize)..offset).unwrap_or_default()
    }

    /// The offset as saved of the first line continuation that stands directly before or inside a token.
    pub fn first_continuation(&self) -> Option<u32> {
        self.continuations().find(|&(at, _)| self.gap_before(at).trim_start().is_empty()).map(|(_, saved)| saved)
    }

    /// The offset as saved of the first backslash that draws a line of code into a `//` comment.
    pub fn continued_comment(&self) -> Option<u32> {
        const SEARCHED: usize = 1024;
        let swallows_code = |&(at, _): &(usize, u32)| {
            let gap = self.gap_before(at);
            let near = &gap[gap.floor_char_boundary(gap.len().saturating_sub(SEARCHED))..];
            let line = near.rsplit(['\n', '\r']).next().unwrap_or_default();
            // The lines of a macro that is commented out are meant to be swallowed.
            let is_prose = line.split_once("//").is_some_and(|(_, comment)| !comment.contains("#define"));
            let next = self.text()[at..].trim_start_matches([' ', '\t']);
            is_prose && !next.is_empty() && !next.starts_with(['\n', '\r', '/', '*'])
        };
        self.continuations().find(swallows_code).map(|(_, saved)| saved)
    }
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

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    flags: Flags,
}

const WORD_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// What the first byte of a token says of it. One look-up settles the commonest tokens.
#[derive(Clone, Copy)]
enum Class {
    Letter,
    /// A punctuator that starts no longer one.
    Single(Kind),
    Blank,
    LineEnd,
    Other,
}

const CLASSES: [Class; 256] = {
    let mut table = [Class::Other; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            b' ' | b'\t' | 0x0b | 0x0c => Class::Blank,
            b'\n' | b'\r' => Class::LineEnd,
            b'(' => Class::Single(Kind::LeftParen),
            b')' => Class::Single(Kind::RightParen),
            b'[' => Class::Single(Kind::LeftBracket),
            b']' => Class::Single(Kind::RightBracket),
            b'{' => Class::Single(Kind::LeftBrace),
            b'}' => Class::Single(Kind::RightBrace),
            b',' => Class::Single(Kind::Comma),
            b':' => Class::Single(Kind::Colon),
            b';' => Class::Single(Kind::Semicolon),
            b'?' => Class::Single(Kind::Question),
            b'~' => Class::Single(Kind::Tilde),
            _ => Class::Other,
        };
        byte += 1;
    }
    table
};

#[inline]
fn run_length(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !belongs(byte)).unwrap_or(bytes.len())
}

#[inline]
fn word_length(bytes: &[u8]) -> usize {
    run_length(bytes, |byte| WORD_BYTES[usize::from(byte)])
}

/// The length of a number with whatever letters follow it, which are checked only if it is used.
fn number_length(bytes: &[u8]) -> usize {
    let digits = |from: usize| from + run_length(&bytes[from..], |byte| byte.is_ascii_digit());
    let mut end = digits(0);
    if bytes.get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    end + word_length(&bytes[end..])
}

/// A punctuator that [`CLASSES`] does not settle.
#[inline(always)]
fn punctuator(bytes: &[u8]) -> Option<(Kind, usize)> {
    use Kind::*;
    let or_assign = |plain, assign| if bytes.get(1) == Some(&b'=') { (assign, 2) } else { (plain, 1) };
    Some(match bytes {
        [b'<', b'<', b'=', ..] => (ShiftLeftAssign, 3),
        [b'>', b'>', b'=', ..] => (ShiftRightAssign, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'+', b'+', ..] => (Increment, 2),
        [b'-', b'-', ..] => (Decrement, 2),
        [b'&', b'&', ..] => (AndAnd, 2),
        [b'|', b'|', ..] => (OrOr, 2),
        [b'^', b'^', ..] => (XorXor, 2),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'<', ..] => or_assign(Less, LessEqual),
        [b'>', ..] => or_assign(Greater, GreaterEqual),
        [b'=', ..] => or_assign(Assign, EqualEqual),
        [b'!', ..] => or_assign(Bang, NotEqual),
        [b'+', ..] => or_assign(Plus, PlusAssign),
        [b'-', ..] => or_assign(Minus, MinusAssign),
        [b'*', ..] => or_assign(Star, StarAssign),
        [b'/', ..] => or_assign(Slash, SlashAssign),
        [b'%', ..] => or_assign(Percent, PercentAssign),
        [b'&', ..] => or_assign(Ampersand, AndAssign),
        [b'|', ..] => or_assign(Bar, OrAssign),
        [b'^', ..] => or_assign(Caret, XorAssign),
        [b'.', ..] => (Dot, 1),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, flags: Flags::STARTS_LINE }
    }

    #[inline]
    fn skip(&mut self, length: usize, flags: Flags) {
        self.at += length;
        self.flags |= flags | Flags::AFTER_SPACE;
    }

    #[inline]
    fn take(&mut self, kind: Kind, length: usize) -> Option<Lexeme> {
        let start = self.at as u32;
        self.at += length;
        Some(Lexeme { kind, flags: std::mem::take(&mut self.flags), start, end: self.at as u32 })
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline(always)]
    fn next(&mut self) -> Option<Lexeme> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            match CLASSES[usize::from(*rest.first()?)] {
                Class::Letter => return self.take(Kind::Word, 1 + word_length(&rest[1..])),
                Class::Single(kind) => return self.take(kind, 1),
                Class::Blank => {
                    self.skip(1, Flags::empty());
                    continue;
                }
                Class::LineEnd => {
                    let blanks = run_length(&rest[1..], |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
                    self.skip(1 + blanks, Flags::STARTS_LINE);
                    continue;
                }
                Class::Other => {}
            }
            match rest {
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return self.take(Kind::Number, number_length(rest)),
                [b'/', b'/', ..] => {
                    self.skip(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()), Flags::empty())
                }
                [b'/', b'*', inside @ ..] => {
                    match memchr::memchr_iter(b'/', inside).find(|&at| inside[..at].ends_with(b"*")) {
                        Some(at) => self.skip(at + 3, Flags::empty()),
                        None => return self.take(Kind::OpenComment, rest.len()),
                    }
                }
                _ => {
                    let stray = || (Kind::Stray, self.text.ceil_char_boundary(self.at + 1) - self.at);
                    let (kind, length) = punctuator(rest).unwrap_or_else(stray);
                    return self.take(kind, length);
                }
            }
        }
    }
}
