//! Words that the language allows, but that some platforms refuse.

use crate::diagnostics::{Diagnostic, Edit, Severity, SourceMap, codes};
use crate::frontend::preprocess::Unit;
use crate::frontend::report::Reporter;
use crate::frontend::token::{Kind, Symbol, Token};
use crate::{Stage, Target};

/// What takes the place of a deprecated word.
#[derive(Clone, Copy)]
enum Successor {
    /// A word that means the same.
    Same(&'static str),
    /// A function that takes the same arguments, but gives a `float` and not a `vec4`.
    Scalar(&'static str),
    DeclaredOutput,
}

fn successor(word: &str, stage: Stage) -> Option<Successor> {
    match word {
        "attribute" => return Some(Successor::Same("in")),
        "varying" => return Some(Successor::Same(if stage == Stage::Fragment { "in" } else { "out" })),
        "gl_FragColor" | "gl_FragData" => return Some(Successor::DeclaredOutput),
        _ => {}
    }
    let (is_shadow, rest) = match word.strip_prefix("texture") {
        Some(rest) => (false, rest),
        None => (true, word.strip_prefix("shadow")?),
    };
    let function = match ["1D", "2D", "3D", "Cube"].iter().find_map(|shape| rest.strip_prefix(shape))? {
        "" => "texture",
        "Proj" => "textureProj",
        "Lod" => "textureLod",
        "ProjLod" => "textureProjLod",
        _ => return None,
    };
    Some(if is_shadow { Successor::Scalar(function) } else { Successor::Same(function) })
}

/// The tokens of a word, each with whether a `(` follows it.
fn uses(unit: &Unit, word: Symbol) -> impl Iterator<Item = (usize, &Token, bool)> {
    let found = unit.tokens.iter().enumerate().filter(move |(_, token)| token.symbol == word);
    let is_called = |index: usize| unit.tokens.get(index + 1).is_some_and(|next| next.kind == Kind::LeftParen);
    found.map(move |(index, token)| (index, token, is_called(index)))
}

/// `is_own` tells the names of the shader's own functions.
pub fn check_spelling(unit: &Unit, target: &Target, is_own: impl Fn(&str) -> bool, reporter: &mut Reporter) {
    let is_linted = unit.is_linted() && !reporter.has_errors();
    if target.is_forward_compatible() {
        check_deprecated(unit, Severity::Error, is_own, reporter);
    } else if is_linted {
        check_deprecated(unit, Severity::Warning, is_own, reporter);
    }
    if is_linted {
        check_highp(unit, reporter);
    }
}

/// Reports what a core profile shader still takes from before GLSL 1.30.
fn check_deprecated(unit: &Unit, severity: Severity, is_own: impl Fn(&str) -> bool, reporter: &mut Reporter) {
    let version = unit.language.version;
    if version.es || version.number < 140 || unit.language.is_compatibility() || unit.language.lacks_deprecated() {
        return;
    }
    for (symbol, word) in unit.symbols.iter() {
        let Some(successor) = successor(word, unit.language.stage).filter(|_| !is_own(word)) else { continue };
        let is_function = word.starts_with(['t', 's']);
        let found: Vec<_> = uses(unit, symbol).filter(|&(.., is_called)| is_called || !is_function).collect();
        let Some(&(index, first, _)) = found.first() else { continue };

        let message = format!("`{word}` is deprecated in the core profile, and macOS refuses it");
        let mut diagnostic = Diagnostic { severity, ..Diagnostic::warning(codes::DEPRECATED, message) };
        diagnostic.help = Some(match successor {
            Successor::Same(new) => format!("write `{new}`"),
            Successor::Scalar(new) => format!("call `{new}`, which gives a `float`"),
            Successor::DeclaredOutput => "declare an output, such as `out vec4 color;`".into(),
        });
        if let Successor::Same(new) = successor
            && !(is_function && is_taken(unit, new, &is_own))
        {
            let edits = found.iter().filter_map(|(_, token, _)| edit(unit, &reporter.sources, token, word, new));
            diagnostic.fix = edits.collect();
        }
        reporter.move_to(index);
        reporter.add(diagnostic, first);
    }
}

/// Whether the shader gives the name of a built-in function to something of its own.
fn is_taken(unit: &Unit, name: &str, is_own: impl Fn(&str) -> bool) -> bool {
    let names_variable = |symbol| uses(unit, symbol).any(|(.., is_called)| !is_called);
    is_own(name) || unit.symbols.find(name).is_some_and(names_variable)
}

/// The edit of a token that is spelled out in the file which states the version. Any other file or macro may also
/// serve a version that needs the old word.
fn edit(unit: &Unit, sources: &SourceMap, token: &Token, old: &str, new: &str) -> Option<Edit> {
    let location = sources.locate(token.span);
    let text = location.source().text();
    let is_in_own_file = sources.extent(token.span) == sources.extent(unit.start);
    let is_spelled_out = token.spelled_at == token.span.start && text[location.range()] == *old;
    (is_in_own_file && is_spelled_out && unit.states_version).then(|| Edit { location, replacement: new.into() })
}

/// Warns of `highp` in a GLSL ES 1.00 fragment shader that never asks whether there is such a precision.
fn check_highp(unit: &Unit, reporter: &mut Reporter) {
    const GUARD: &str = "GL_FRAGMENT_PRECISION_HIGH";
    let language = &unit.language;
    if language.version.number != 100 || language.stage != Stage::Fragment {
        return;
    }
    let Some((index, first, _)) = unit.symbols.find("highp").and_then(|highp| uses(unit, highp).next()) else { return };
    if reporter.sources.sources().any(|source| source.text().contains(GUARD)) {
        return;
    }
    let warning = Diagnostic::warning(codes::OPTIONAL_HIGHP, "a GLSL ES 1.00 fragment shader may lack `highp`");
    reporter.move_to(index);
    reporter.add(warning.with_help(format!("use it under `#ifdef {GUARD}`, and `mediump` otherwise")), first);
}
