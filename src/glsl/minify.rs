//! Removes the blanks that a translation does not need. The text holds no comment.

use super::names::is_word_letter;

pub fn minify(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.lines() {
        // Directives come first, so each starts a line.
        if line.starts_with('#') {
            result.push_str(line);
            result.push('\n');
            continue;
        }
        for word in line.split_ascii_whitespace() {
            if result.chars().next_back().zip(word.chars().next()).is_some_and(would_join) {
                result.push(' ');
            }
            result.push_str(word);
        }
    }
    result.push('\n');
    result
}

/// Whether two letters would become parts of one token, as in `float x` and `a - -b`.
fn would_join((last, next): (char, char)) -> bool {
    is_word_letter(last) && is_word_letter(next) || last == next && matches!(last, '+' | '-')
}
