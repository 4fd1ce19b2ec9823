//! The notation in which the text form writes opcodes' payloads, qualifiers and a shader's tables.
//!
//! A structure is `(field=value, ...)` without the fields that have their default, a variant is `Name` or
//! `Name(value, ...)`, a list is `[a, b]`, a set of flags is `A|B`, and an absent value is `null`. A structure that
//! is a variant's last value shares its parentheses: `store_output(15, slot=Generic(0))`.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use smol_str::{SmolStr, ToSmolStr};

use super::cursor::{Cursor, Parsed, parse_number};
use super::quoting::quote;

/// Bounds the recursion of the reader. No payload nests nearly this deep.
const MAX_DEPTH: usize = 16;

/// A value in the notation.
pub(super) enum Term {
    Word(SmolStr),
    List(Vec<Term>),
    Structure(Fields),
    Variant(SmolStr, Vec<Term>),
}

/// The fields that a structure states.
#[derive(Default)]
pub(super) struct Fields(Vec<(SmolStr, Term)>);

/// What has a form in the notation.
pub(super) trait Spelled: Sized {
    fn to_term(&self) -> Term;
    fn from_term(term: Term) -> Parsed<Self>;
}

/// What is written as a structure.
pub(super) trait Record: Sized {
    /// The fields that do not have their default.
    fn to_fields(&self) -> Fields;

    /// Removes its own fields from `fields`, and leaves any others.
    fn take_fields(fields: &mut Fields) -> Parsed<Self>;
}

impl Term {
    pub fn word(word: &str) -> Self {
        Self::Word(word.into())
    }

    pub fn variant(name: &str, payload: Vec<Term>) -> Self {
        if payload.is_empty() { Self::word(name) } else { Self::Variant(name.into(), payload) }
    }

    pub fn into_word(self) -> Parsed<SmolStr> {
        match self {
            Self::Word(word) => Ok(word),
            other => Err(format!("expected a word, found `{other}`")),
        }
    }

    pub fn into_fields(self) -> Parsed<Fields> {
        match self {
            Self::Structure(fields) => Ok(fields),
            other => Err(format!("expected fields, found `{other}`")),
        }
    }

    /// A variant's name, and its payload if it has one.
    pub fn into_variant(self) -> Parsed<(SmolStr, Vec<Term>)> {
        match self {
            Self::Variant(name, payload) => Ok((name, payload)),
            other => Ok((other.into_word()?, Vec::new())),
        }
    }

    /// Reads one value in parentheses, or the fields of a structure.
    pub fn read_parenthesized(cursor: &mut Cursor<'_>) -> Parsed<Self> {
        cursor.expect("(")?;
        read_group(cursor, 0)
    }

    /// Reads the payload of a variant whose name has been read, if one follows.
    pub fn read_variant(name: &str, cursor: &mut Cursor<'_>) -> Parsed<Self> {
        let payload = if cursor.eat("(") { read_payload(cursor, 0)? } else { Vec::new() };
        Ok(Self::variant(name, payload))
    }
}

fn read_term(cursor: &mut Cursor<'_>, depth: usize) -> Parsed<Term> {
    if depth > MAX_DEPTH {
        return Err("the payload nests too deeply".into());
    }
    if cursor.eat("[") {
        return cursor.list("]", |cursor| read_term(cursor, depth + 1)).map(Term::List);
    }
    if cursor.eat("(") {
        return read_group(cursor, depth);
    }
    let word = cursor.name()?.into();
    Ok(if cursor.eat("(") { Term::Variant(word, read_payload(cursor, depth)?) } else { Term::Word(word) })
}

/// Reads up to a closing parenthesis. The fields among the values become one structure, which comes last.
fn read_payload(cursor: &mut Cursor<'_>, depth: usize) -> Parsed<Vec<Term>> {
    let mut values = Vec::new();
    let mut fields = Fields::default();
    cursor.list(")", |cursor| {
        match read_term(cursor, depth + 1)? {
            Term::Word(name) if cursor.eat("=") => fields.0.push((name, read_term(cursor, depth + 1)?)),
            value => values.push(value),
        }
        Ok(())
    })?;
    if !fields.is_empty() || values.is_empty() {
        values.push(Term::Structure(fields));
    }
    Ok(values)
}

fn read_group(cursor: &mut Cursor<'_>, depth: usize) -> Parsed<Term> {
    let mut values = read_payload(cursor, depth)?;
    Ok(if values.len() == 1 { values.remove(0) } else { Term::List(values) })
}

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a field, unless it has its default. They are kept in order of name.
    pub fn put<T: Spelled + PartialEq>(&mut self, name: &'static str, value: &T, default: Option<T>) {
        if default.as_ref() != Some(value) {
            let position = self.0.partition_point(|(earlier, _)| earlier.as_str() < name);
            self.0.insert(position, (SmolStr::new_static(name), value.to_term()));
        }
    }

    /// Removes a field. One that has no default must be stated. Of two with one name, the last counts.
    pub fn take<T: Spelled>(&mut self, name: &str, default: Option<T>) -> Parsed<T> {
        match self.0.extract_if(.., |(own, _)| own == name).last() {
            Some((_, term)) => T::from_term(term),
            None => default.ok_or_else(|| format!("missing field `{name}`")),
        }
    }

    /// Checks that every field has been taken.
    pub fn finish(self) -> Parsed<()> {
        match self.0.first() {
            Some((name, _)) => Err(format!("unknown field `{}`", name.escape_debug())),
            None => Ok(()),
        }
    }

    pub fn into_record<T: Record>(mut self) -> Parsed<T> {
        let record = T::take_fields(&mut self)?;
        self.finish()?;
        Ok(record)
    }
}

/// The items with commas between them.
pub(super) fn join(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Fields {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&join(self.0.iter().map(|(name, value)| format!("{}={value}", quote(name)))))
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => f.write_str(&quote(word)),
            Self::List(items) => write!(f, "[{}]", join(items)),
            Self::Structure(fields) => write!(f, "({fields})"),
            Self::Variant(name, payload) => match payload.as_slice() {
                [Self::Structure(fields)] => write!(f, "{}({fields})", quote(name)),
                [values @ .., Self::Structure(fields)] => write!(f, "{}({}, {fields})", quote(name), join(values)),
                values => write!(f, "{}({})", quote(name), join(values)),
            },
        }
    }
}

impl<T: Record> Spelled for T {
    fn to_term(&self) -> Term {
        Term::Structure(self.to_fields())
    }

    fn from_term(term: Term) -> Parsed<Self> {
        term.into_fields()?.into_record()
    }
}

macro_rules! spelled_numbers {
    ($($ty:ty),*) => {$(
        impl Spelled for $ty {
            fn to_term(&self) -> Term {
                Term::Word(self.to_smolstr())
            }

            fn from_term(term: Term) -> Parsed<Self> {
                parse_number(&term.into_word()?)
            }
        }
    )*};
}

spelled_numbers!(u8, u16, u32, u64);

impl Spelled for bool {
    fn to_term(&self) -> Term {
        Term::Word(self.to_smolstr())
    }

    fn from_term(term: Term) -> Parsed<Self> {
        let word = term.into_word()?;
        word.parse().map_err(|_| format!("`{}` is not `true` or `false`", word.escape_debug()))
    }
}

impl<T: Spelled> Spelled for Option<T> {
    fn to_term(&self) -> Term {
        self.as_ref().map_or_else(|| Term::word("null"), T::to_term)
    }

    fn from_term(term: Term) -> Parsed<Self> {
        match term {
            Term::Word(word) if word == "null" => Ok(None),
            term => T::from_term(term).map(Some),
        }
    }
}

fn list_term<T: Spelled>(items: &[T]) -> Term {
    Term::List(items.iter().map(T::to_term).collect())
}

impl<T: Spelled> Spelled for Vec<T> {
    fn to_term(&self) -> Term {
        list_term(self)
    }

    fn from_term(term: Term) -> Parsed<Self> {
        match term {
            Term::List(items) => items.into_iter().map(T::from_term).collect(),
            other => Err(format!("expected a list, found `{other}`")),
        }
    }
}

impl<T: Spelled, const N: usize> Spelled for [T; N] {
    fn to_term(&self) -> Term {
        list_term(self)
    }

    fn from_term(term: Term) -> Parsed<Self> {
        Vec::from_term(term)?.try_into().map_err(|_| format!("expected a list of {N}"))
    }
}

impl<T: Spelled> Spelled for Arc<[T]> {
    fn to_term(&self) -> Term {
        list_term(self)
    }

    fn from_term(term: Term) -> Parsed<Self> {
        Vec::from_term(term).map(Self::from)
    }
}
