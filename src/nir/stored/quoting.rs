//! Names in the text form. A name that is not a plain word stands in quotes, with JSON's escapes.

use std::str::Chars;

/// The characters that have an escape of their own, each with the letter after its backslash.
const ESCAPES: [(char, char); 7] =
    [('"', '"'), ('\\', '\\'), ('\u{8}', 'b'), ('\u{c}', 'f'), ('\n', 'n'), ('\r', 'r'), ('\t', 't')];

pub(super) fn is_word_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.#|+-".contains(character)
}

/// A word as it is, and anything else in quotes.
pub(super) fn quote(name: &str) -> String {
    if !name.is_empty() && name.chars().all(is_word_char) {
        return name.into();
    }
    let mut quoted = String::from('"');
    for character in name.chars() {
        match ESCAPES.iter().find(|&&(escaped, _)| escaped == character) {
            Some(&(_, letter)) => quoted.extend(['\\', letter]),
            None if character < ' ' => quoted.push_str(&format!("\\u{:04x}", u32::from(character))),
            None => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}

/// The quoted name with which `text` starts, and the text after it. `None` if it is malformed.
pub(super) fn unquote(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?.chars();
    let mut name = String::new();
    loop {
        match rest.next()? {
            '"' => return Some((name, rest.as_str())),
            '\\' => name.push(unescape(&mut rest)?),
            control if control < ' ' => return None,
            character => name.push(character),
        }
    }
}

/// Reads what follows a backslash.
fn unescape(rest: &mut Chars<'_>) -> Option<char> {
    match rest.next()? {
        '/' => Some('/'),
        'u' => {
            let first = code_unit(rest)?;
            if let Some(character) = char::from_u32(first.into()) {
                return Some(character);
            }
            // A character past U+FFFF is written as a pair of surrogates.
            *rest = rest.as_str().strip_prefix("\\u")?.chars();
            char::decode_utf16([first, code_unit(rest)?]).next()?.ok()
        }
        letter => ESCAPES.iter().find(|&&(_, own)| own == letter).map(|&(character, _)| character),
    }
}

/// Reads four hexadecimal digits.
fn code_unit(rest: &mut Chars<'_>) -> Option<u16> {
    (0..4).try_fold(0, |unit, _| Some(unit << 4 | rest.next()?.to_digit(16)? as u16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_are_those_of_json() {
        let name: String = ('\0'..='\u{ff}').chain(['\u{1f600}']).collect();
        assert_eq!(quote(&name), serde_json::to_string(&name).unwrap());
        assert_eq!(unquote(&(quote(&name) + " rest")), Some((name, " rest")));
        assert_eq!(unquote(r#""\ud83d\ude00\/\u00E9""#), Some(("\u{1f600}/\u{e9}".into(), "")));
    }

    #[test]
    fn malformed_quotes_are_refused() {
        for text in [r#""open"#, r#""\q""#, r#""\u12""#, r#""\ud83d""#, r#""\ude00\ud83d""#, "\"\t\""] {
            assert_eq!(unquote(text), None, "{text}");
        }
    }
}
