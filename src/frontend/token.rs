//! Tokens, and the interned spellings that they point to.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use crate::diagnostics::Span;

macro_rules! punctuators {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            Word,
            Number,
            /// A character that GLSL has no use for.
            Stray,
            /// The start of a comment that never ends.
            OpenComment,
            /// What a faulty macro, or a faulty use of one, left. Its error has been reported.
            Faulty,
            /// Inside the macro expander: where a macro's replacement ends.
            EndOfMacro,
            /// Inside the macro expander: where an argument or a directive's line ends.
            EndOfList,
            $($variant,)*
        }

        impl Kind {
            pub fn punctuator(self) -> Option<&'static str> {
                match self {
                    $(Self::$variant => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

punctuators! {
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Dot "." Comma "," Colon ":" Semicolon ";" Question "?" Hash "#" HashHash "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Bang "!" Tilde "~" Increment "++" Decrement "--"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" NotEqual "!="
    Ampersand "&" Bar "|" Caret "^" ShiftLeft "<<" ShiftRight ">>" AndAnd "&&" OrOr "||" XorXor "^^"
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    AndAssign "&=" OrAssign "|=" XorAssign "^=" ShiftLeftAssign "<<=" ShiftRightAssign ">>="
}

impl Kind {
    /// Whether it is `=`, or an operator such as `+=`.
    pub fn is_assignment(self) -> bool {
        use Kind::*;
        matches!(self, Assign | PlusAssign | MinusAssign | StarAssign | SlashAssign | PercentAssign)
            || matches!(self, AndAssign | OrAssign | XorAssign | ShiftLeftAssign | ShiftRightAssign)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u8 {
        const AFTER_SPACE = 1;
        const STARTS_LINE = 1 << 1;
        /// A macro's name that was met inside its own expansion, and so never expands.
        const UNEXPANDABLE = 1 << 2;
    }
}

/// A spelling's index in [`Symbols`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: Flags,
    /// The spelling of a word, number or stray character.
    pub symbol: Symbol,
    /// Where it stands; for a token of a macro's replacement, where the outermost macro was used.
    pub span: Span,
    /// Where it is spelled. That differs from the span's start only in a macro's replacement.
    pub spelled_at: u32,
}

/// The indices of the tokens of a piece of syntax.
#[derive(Clone, Copy, Debug)]
pub struct TokenRange {
    pub start: u32,
    pub end: u32,
}

impl TokenRange {
    pub fn one(index: u32) -> Self {
        Self { start: index, end: index + 1 }
    }

    pub fn first(self) -> Self {
        Self::one(self.start)
    }

    pub fn last(self) -> Self {
        Self::one(self.end - 1)
    }

    /// The tokens of this range that follow a part of it.
    pub fn after(self, part: Self) -> Self {
        Self { start: part.end, end: self.end }
    }

    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The distinct spellings of one shader object. Everything known of a name is in tables indexed by its symbol.
#[derive(Debug)]
pub struct Symbols {
    texts: Vec<SmolStr>,
    short: FxHashMap<Packed, Symbol>,
    long: FxHashMap<SmolStr, Symbol>,
}

/// A spelling of at most 15 bytes, with its length. Nearly all are that short, and numbers are quick to hash and compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Packed(u64, u64);

impl Packed {
    /// The first `length` of some bytes. Where enough follow them, it takes one load.
    #[inline]
    fn of(bytes: &[u8], length: usize) -> Option<Self> {
        if length > 15 {
            return None;
        }
        let window = bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes));
        let packed = u128::from_le_bytes(window) & ((1 << (8 * length)) - 1) | (length as u128) << 120;
        Some(Self(packed as u64, (packed >> 64) as u64))
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 16] {
    let mut window = [0; 16];
    window[..bytes.len()].copy_from_slice(bytes);
    window
}

impl Symbols {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut symbols = Self {
            texts: Vec::with_capacity(capacity),
            short: FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher),
            long: FxHashMap::with_capacity_and_hasher(capacity / 4, FxBuildHasher),
        };
        // The default symbol, which punctuators carry, must be one that every table has.
        symbols.intern("");
        symbols
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| self.add(text, 0..text.len()))
    }

    /// Adds a part of a text that is not there yet.
    pub fn add(&mut self, text: &str, part: Range<usize>) -> Symbol {
        let symbol = Symbol(self.texts.len() as u32);
        let spelling = SmolStr::new(&text[part.clone()]);
        match Packed::of(&text.as_bytes()[part.start..], part.len()) {
            Some(packed) => self.short.insert(packed, symbol),
            None => self.long.insert(spelling.clone(), symbol),
        };
        self.texts.push(spelling);
        symbol
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.find_in(text, 0..text.len())
    }

    /// Looks up a part of a text.
    #[inline(always)]
    pub fn find_in(&self, text: &str, part: Range<usize>) -> Option<Symbol> {
        match Packed::of(&text.as_bytes()[part.start..], part.end - part.start) {
            Some(packed) => self.short.get(&packed).copied(),
            None => self.long.get(&text[part]).copied(),
        }
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &SmolStr {
        &self.texts[symbol.index()]
    }

    pub fn spelling(&self, token: &Token) -> &str {
        token.kind.punctuator().unwrap_or_else(|| self.text(token.symbol))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Symbol, &SmolStr)> {
        self.texts.iter().enumerate().map(|(index, text)| (Symbol(index as u32), text))
    }
}
