//! Splits text into preprocessing tokens, one at a time. The text of a skipped group is searched, and not split.

use std::ops::Range;

use super::token::{Flags, Kind};

/// A token as a range of the text.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: Kind,
    pub flags: Flags,
    pub start: u32,
    pub end: u32,
}

impl Lexeme {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn starts_line(self) -> bool {
        self.flags.contains(Flags::STARTS_LINE)
    }

    #[inline]
    pub fn starts_directive(self) -> bool {
        self.kind == Kind::Hash && self.starts_line()
    }
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    flags: Flags,
}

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
fn is_in_word(byte: u8) -> bool {
    // Without branches, so that a test of many bytes takes a few vector instructions.
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// A loop over the bytes would end at a branch that no processor can predict, so this tests sixteen at once.
#[inline(always)]
fn word_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while let Some(window) = bytes[length..].first_chunk::<16>() {
        let ends: [u8; 16] = std::array::from_fn(|index| if is_in_word(window[index]) { 0 } else { u8::MAX });
        if let ends @ 1.. = u128::from_le_bytes(ends) {
            return length + ends.trailing_zeros() as usize / 8;
        }
        length += 16;
    }
    length + run_length(&bytes[length..], is_in_word)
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
    end + run_length(&bytes[end..], is_in_word)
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

    /// Goes on at the end of a token.
    #[inline]
    pub fn after(text: &'a str, end_of_token: u32) -> Self {
        Self { text, at: end_of_token as usize, flags: Flags::empty() }
    }

    /// Goes on to the next `#` that starts a line, or to a comment that never ends.
    pub fn next_directive(&mut self) -> Option<Lexeme> {
        loop {
            // Only a comment can hide a `#`, so the tokens before either need not be read.
            let rest = &self.text.as_bytes()[self.at..];
            let found = memchr::memchr2(b'#', b'/', rest)?;
            if rest[found] == b'/' && !matches!(rest.get(found + 1), Some(b'/' | b'*')) {
                self.at += found + 1;
                self.flags = Flags::empty();
                continue;
            }
            let passed = &rest[..found];
            let is_code = |&byte: &u8| !matches!(CLASSES[usize::from(byte)], Class::Blank | Class::LineEnd);
            if let Some(last) = passed.iter().rposition(is_code) {
                self.at += last + 1;
                self.flags = Flags::empty();
            }
            let lexeme = self.next()?;
            if lexeme.starts_directive() || lexeme.kind == Kind::OpenComment {
                return Some(lexeme);
            }
        }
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

    /// [`Iterator::next`], for a loop that keeps the lexer in registers.
    #[inline(always)]
    pub fn next_inline(&mut self) -> Option<Lexeme> {
        // One space is the commonest gap, and this takes it without a branch.
        let has_space = self.text.as_bytes().get(self.at) == Some(&b' ');
        self.at += usize::from(has_space);
        self.flags |= if has_space { Flags::AFTER_SPACE } else { Flags::empty() };
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            match CLASSES[usize::from(*rest.first()?)] {
                Class::Letter => return self.take(Kind::Word, word_length(rest)),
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

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline(never)]
    fn next(&mut self) -> Option<Lexeme> {
        self.next_inline()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &[&str] = &["#", "/", "*", "//", "/*", "*/", "\n", "\r", " ", "\t", "\x0c", "a", "1", "=", "é"];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_search_finds_the_directives_that_lexing_does(pieces in prop::collection::vec(select(PIECES), 0..60)) {
            let text = pieces.concat();
            let lexed = Lexer::new(&text).filter(|it| it.starts_directive() || it.kind == Kind::OpenComment);
            let mut lexer = Lexer::new(&text);
            let searched = std::iter::from_fn(|| lexer.next_directive());
            prop_assert_eq!(Vec::from_iter(searched.map(Lexeme::range)), Vec::from_iter(lexed.map(Lexeme::range)));
        }
    }

    #[test]
    fn a_word_of_any_length_ends_at_any_other_byte() {
        for length in 0..40 {
            for byte in 0..=u8::MAX {
                let bytes = [&b"aZ_9zA0".repeat(6)[..length], &[byte], &[b' '; 16]].concat();
                let belongs = byte.is_ascii_alphanumeric() || byte == b'_';
                assert_eq!(word_length(&bytes), length + usize::from(belongs));
                assert_eq!(word_length(&bytes[..length]), length);
            }
        }
    }
}
