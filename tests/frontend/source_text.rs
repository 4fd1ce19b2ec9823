//! Finds the text for people in Rust source: each string literal that has more than one word.
//!
//! It knows nothing of how the front end reports. A literal is a whole message if it is an argument, bare or in
//! `format!`, after one that names a diagnostic code. Any other is a help, a note or a part of a message.

use std::path::Path;

use glslink::diagnostics::Code;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// The macros whose text only a fault in glslink shows.
const PANICS: [&str; 6] = ["assert", "assert_eq", "debug_assert", "debug_assert_eq", "panic", "unreachable"];

pub struct Text {
    pub file: String,
    /// With its `{}` placeholders.
    pub format: String,
    /// The code, if the text is a whole message.
    pub code: Option<Code>,
}

/// The text in all the files below a folder, other than unit tests.
pub fn below(folder: &Path) -> Vec<Text> {
    let mut texts = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(folder).unwrap();
        let is_test = relative.with_extension("").iter().any(|part| part == "tests");
        if path.extension().is_some_and(|extension| extension == "rs") && !is_test {
            texts.extend(in_file(&relative.display().to_string(), &std::fs::read_to_string(&path).unwrap()));
        }
    }
    texts
}

fn in_file(file: &str, source: &str) -> Vec<Text> {
    let mut finder = Finder { file, texts: Vec::new() };
    finder.tokens(&to_vec(source.parse().unwrap()));
    finder.texts
}

struct Finder<'a> {
    file: &'a str,
    texts: Vec<Text>,
}

impl Finder<'_> {
    fn tokens(&mut self, tokens: &[TokenTree]) {
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                if let Some(format) = string(token).filter(|text| text.trim().contains(' ')) {
                    self.texts.push(Text { file: self.file.into(), format, code: None });
                }
                continue;
            };
            let inside = to_vec(group.stream());
            if is_for_programmers(&tokens[..index], &inside) {
                continue;
            }
            match group.delimiter() {
                Delimiter::Parenthesis => self.arguments(&inside),
                _ => self.tokens(&inside),
            }
        }
    }

    fn arguments(&mut self, tokens: &[TokenTree]) {
        let mut code = None;
        for argument in tokens.split(|token| is(token, ",")) {
            match format_string(argument).filter(|_| code.is_some()) {
                Some((format, rest)) => {
                    self.texts.push(Text { file: self.file.into(), format, code: code.take() });
                    self.tokens(&rest);
                }
                None => self.tokens(argument),
            }
            code = code.or(named_code(argument));
        }
    }
}

/// Whether the brackets that follow `before` are an attribute, a panic's message or a module of tests.
fn is_for_programmers(before: &[TokenTree], inside: &[TokenTree]) -> bool {
    match before {
        [.., hash] if is(hash, "#") => true,
        [.., name, bang] if is(bang, "!") => is(name, "#") || PANICS.iter().any(|panic| is(name, panic)),
        [.., keyword, name] if is(keyword, "mod") => is(name, "tests"),
        // The preprocessor has an `expect` of its own, which takes more.
        [.., name] if is(name, "expect") => {
            inside.split(|token| is(token, ",")).filter(|it| !it.is_empty()).count() == 1
        }
        _ => false,
    }
}

/// The code that an argument such as `TOO_COMPLEX` or `codes::TOO_COMPLEX` names.
fn named_code(argument: &[TokenTree]) -> Option<Code> {
    let name = match argument {
        [name] => name,
        [.., module, _, _, name] if is(module, "codes") => name,
        _ => return None,
    };
    Code::all().find(|code| is(name, &code.name().replace('-', "_").to_uppercase()))
}

/// The literal that an argument starts with, bare or in a macro such as `format!`, and the tokens after it.
fn format_string(argument: &[TokenTree]) -> Option<(String, Vec<TokenTree>)> {
    match argument {
        [_, bang, TokenTree::Group(group)] if is(bang, "!") => format_string(&to_vec(group.stream())),
        [first, rest @ ..] => Some((string(first)?, rest.to_vec())),
        [] => None,
    }
}

fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let syn::Lit::Str(string) = syn::Lit::new(literal.clone()) else { return None };
    Some(string.value())
}

fn is(token: &TokenTree, spelling: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == spelling,
        TokenTree::Punct(mark) => spelling.chars().eq([mark.as_char()]),
        _ => false,
    }
}

fn to_vec(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

#[test]
fn messages_are_found_however_they_are_reported() {
    let source = r#"
        /// A comment for programmers.
        fn check() {
            ensure!(a < b, cx, TOO_COMPLEX, at, "too {} for `{name}`", if deep { "far down" } else { "long" });
            self.report.error(codes::SYNTAX, at, format!("unexpected"));
            self.allow(Words::LAYOUT, "a member");
            self.expect(Kind::Word, "a name");
            found.expect("it was checked");
            unreachable!("not for people");
        }
        mod tests { const SHADER: &str = "void main() {}"; }
    "#;
    let texts = in_file("example.rs", source);
    let found: Vec<_> = texts.iter().map(|text| (text.format.as_str(), text.code.map(Code::name))).collect();
    let expected = [
        ("too {} for `{name}`", Some("too-complex")),
        ("far down", None),
        ("unexpected", Some("syntax")),
        ("a member", None),
        ("a name", None),
    ];
    assert_eq!(found, expected);
}
