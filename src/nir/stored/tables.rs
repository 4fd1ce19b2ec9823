//! The macros that turn the schema's tables into readers and writers.
//!
//! A `coded_` macro gives a type its binary form. A `stored_` macro also gives it its form in the notation.

use bitflags::Flags;

use super::cursor::Parsed;
use super::notation::Term;

/// A row is `number Variant(payload: Type, ...)`. The bytes are the number, and then the payload.
macro_rules! coded_enum {
    ($name:ident { $($tag:literal $variant:ident $(($($field:ident: $ty:ty),*))?,)* }) => {
        impl Coded for $name {
            fn write(&self, writer: &mut Writer) {
                match self {
                    $(Self::$variant $(($($field),*))? => {
                        writer.tag($tag);
                        $($(<$ty>::write($field, writer);)*)?
                    })*
                }
            }

            #[inline]
            #[deny(unreachable_patterns)]
            fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
                match reader.tag()? {
                    $($tag => Ok(Self::$variant $(($(reader.read::<$ty>()?),*))?),)*
                    _ => Err(Damaged),
                }
            }
        }
    };
}

/// A row is `number "spelling" Variant(payload: Type, ...)`. The noun is for error messages.
///
/// The rows after `without_notation` have a payload that the printer and the parser write in a way of their own.
macro_rules! stored_enum {
    (
        $name:ident $noun:literal { $($tag:literal $word:literal $variant:ident $(($($field:ident: $ty:ty),*))?,)* }
        $(without_notation { $($own_tag:literal $own_word:literal $own:ident($($own_field:ident: $own_ty:ty),*),)* })?
    ) => {
        coded_enum!($name {
            $($tag $variant $(($($field: $ty),*))?,)*
            $($($own_tag $own($($own_field: $own_ty),*),)*)?
        });

        impl $name {
            /// Its name in the text form, without any payload.
            pub(in crate::nir) fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $word,)*
                    $($(Self::$own { .. } => $own_word,)*)?
                }
            }
        }

        impl Spelled for $name {
            fn to_term(&self) -> Term {
                let payload = match self {
                    $(Self::$variant $(($($field),*))? => vec![$($($field.to_term()),*)?],)*
                    $($(Self::$own { .. } => Vec::new(),)*)?
                };
                Term::variant(self.spelling(), payload)
            }

            #[deny(unreachable_patterns)]
            fn from_term(term: Term) -> Parsed<Self> {
                let (name, payload) = term.into_variant()?;
                match name.as_str() {
                    $($word => {
                        let [$($($field),*)?] = exact_payload(&name, payload)?;
                        Ok(Self::$variant $(($(<$ty>::from_term($field)?),*))?)
                    })*
                    _ => Err(format!("`{}` is not {}", name.escape_debug(), $noun)),
                }
            }
        }
    };
}

/// A row is `field: Type`. The bytes are the fields, in the order of the rows.
///
/// A file of version 1 lacks the rows after `since_version_2`, which then take their defaults.
macro_rules! coded_struct {
    (
        $name:ident { $($field:ident: $ty:ty),* $(,)? }
        $(since_version_2 { $($later:ident: $later_ty:ty = $absent:expr,)* })?
    ) => {
        impl Coded for $name {
            fn write(&self, writer: &mut Writer) {
                $(<$ty>::write(&self.$field, writer);)*
                $($(<$later_ty>::write(&self.$later, writer);)*)?
            }

            #[inline]
            fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
                Ok(Self {
                    $($field: reader.read::<$ty>()?,)*
                    $($($later: if reader.version == Version::One { $absent } else { reader.read::<$later_ty>()? },)*)?
                })
            }
        }
    };
}

/// A row is `field: Type = default`. The text form must state a field that has no default.
macro_rules! stored_struct {
    (@default) => { None };
    (@default $default:expr) => { Some($default) };
    (
        $name:ident { $($field:ident: $ty:ty $(= $default:expr)?),* $(,)? }
        $(since_version_2 { $($later:ident: $later_ty:ty = $absent:expr,)* })?
    ) => {
        coded_struct!($name { $($field: $ty,)* } $(since_version_2 { $($later: $later_ty = $absent,)* })?);

        impl Record for $name {
            fn to_fields(&self) -> Fields {
                let mut fields = Fields::default();
                $(fields.put(stringify!($field), &self.$field, stored_struct!(@default $($default)?));)*
                $($(fields.put(stringify!($later), &self.$later, Some($absent));)*)?
                fields
            }

            fn take_fields(fields: &mut Fields) -> Parsed<Self> {
                Ok(Self {
                    $($field: fields.take(stringify!($field), stored_struct!(@default $($default)?))?,)*
                    $($($later: fields.take(stringify!($later), Some($absent))?,)*)?
                })
            }
        }
    };
}

/// A row is `bit FLAG`, and the flag's name is its spelling. Bits that no flag has are kept as they are.
macro_rules! stored_flags {
    ($name:ident: $bits:ty { $($bit:literal $flag:ident,)* }) => {
        const _: () = assert!(
            $($name::$flag.bits())|* == $name::all().bits(),
            "the schema needs a row for each flag",
        );

        impl Coded for $name {
            fn write(&self, writer: &mut Writer) {
                let mut bits: $bits = self.difference(Self::all()).bits();
                $(bits |= <$bits>::from(self.contains(Self::$flag)) << $bit;)*
                bits.write(writer);
            }

            #[inline]
            fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
                let bits: $bits = reader.read()?;
                let mut flags = Self::from_bits_retain(bits & !($(1 << $bit)|*)).difference(Self::all());
                $(flags.set(Self::$flag, bits & (1 << $bit) != 0);)*
                Ok(flags)
            }
        }

        impl Spelled for $name {
            fn to_term(&self) -> Term {
                flags_to_term(*self, &[$((Self::$flag, stringify!($flag))),*])
            }

            fn from_term(term: Term) -> Parsed<Self> {
                flags_from_term(term, &[$((Self::$flag, stringify!($flag))),*])
            }
        }
    };
}

pub(super) use {coded_enum, coded_struct, stored_enum, stored_flags, stored_struct};

/// A variant's payload, which must have `N` values.
pub(super) fn exact_payload<const N: usize>(variant: &str, payload: Vec<Term>) -> Parsed<[Term; N]> {
    payload.try_into().map_err(|found: Vec<Term>| format!("`{variant}` takes {N} in parentheses, not {}", found.len()))
}

pub(super) fn flags_to_term<F: Flags<Bits: Into<u16>> + Copy>(flags: F, rows: &[(F, &str)]) -> Term {
    let set = rows.iter().filter(|&&(flag, _)| flags.contains(flag));
    let mut words: Vec<String> = set.map(|&(_, word)| word.into()).collect();
    let unnamed = flags.difference(F::all());
    if !unnamed.is_empty() {
        words.push(format!("{:#x}", unnamed.bits().into()));
    }
    Term::word(&words.join("|"))
}

pub(super) fn flags_from_term<F: Flags<Bits: TryFrom<u16>> + Copy>(term: Term, rows: &[(F, &str)]) -> Parsed<F> {
    let named = |word: &str| rows.iter().find(|&&(_, own)| own == word).map(|&(flag, _)| flag);
    let unnamed = |word: &str| {
        let bits = u16::from_str_radix(word.strip_prefix("0x")?, 16).ok()?;
        Some(F::from_bits_retain(bits.try_into().ok()?))
    };
    let mut flags = F::empty();
    for word in term.into_word()?.split_terminator('|').map(str::trim) {
        let flag = named(word).or_else(|| unnamed(word));
        flags.insert(flag.ok_or_else(|| format!("`{}` is not a flag here", word.escape_debug()))?);
    }
    Ok(flags)
}
