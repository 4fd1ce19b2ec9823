//! The preprocessor: carries out directives and expands macros, leaving one list of tokens.
//!
//! A faulty directive is reported and has no effect. What the later steps may then trust depends on the directive:
//!
//! | Fault | The later steps |
//! |---|---|
//! | A `#define`, or the use of a macro | Get a [`Kind::Faulty`] token for each use, and say nothing of its statement |
//! | A condition, or `#error` | Do not report what is undeclared from there on |
//! | The version, an include, a required extension, or a limit | Get only the tokens before it |

mod condition;
mod define;
mod dialect;
mod expand;
#[cfg(feature = "tree")]
pub mod explore;
mod files;
#[cfg(feature = "tree")]
mod fingerprint;
mod include;
mod record;
mod text;
mod webgl;

use rustc_hash::FxHashSet;

use self::condition::Group;
use self::define::Definition;
use self::files::OpenFile;
#[cfg(feature = "tree")]
pub use self::fingerprint::fingerprint;
pub use self::text::Text;
use super::analysis::Recorder;
use super::language::Language;
use super::lex::Lexer;
use super::report::{Checked, Reported, Reporter};
use super::token::{Kind, Symbol, Symbols, Token, TokenRange};
use super::{Header, Linting, Preamble, limits};
use crate::diagnostics::{Diagnostic, Span, codes, nearest};
use crate::target::{Api, Extension, ExtensionSet, Version};
use crate::{Source, Stage, Target};

/// A preprocessed shader.
pub struct Unit {
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    pub language: Language,
    /// The start of the shader's own text.
    pub start: Span,
    pub invariant_all: bool,
    /// Whether the shader's own file decides its version.
    pub states_version: bool,
    pub lints: Linting,
    /// The extensions that a directive has turned off, as against those that none has turned on.
    pub disabled: ExtensionSet,
    /// Whether an error made the tokens end before the shader does.
    pub is_cut_short: bool,
    /// The token from which on declarations may be missing, because of an error.
    pub incomplete_from: Option<usize>,
    /// The functions that a loader removes. They are parsed, but not checked.
    pub removed_functions: FxHashSet<Symbol>,
}

impl Unit {
    pub fn is_linted(&self) -> bool {
        self.lints != Linting::Off
    }

    pub fn span(&self, at: TokenRange) -> Span {
        let first = self.tokens[at.start as usize].span;
        let last = self.tokens[at.end.max(at.start + 1) as usize - 1].span;
        Span { start: first.start, end: last.end.max(first.end) }
    }

    /// Whether the loader removes the function of this name.
    #[inline]
    pub fn is_removed(&self, name: TokenRange) -> bool {
        self.removed_functions.contains(&self.tokens[name.start as usize].symbol)
    }
}

struct Preprocessor<'a> {
    target: &'a Target,
    preamble: &'a Preamble,
    unit: Unit,
    reporter: Reporter,
    recorder: Option<&'a mut Recorder>,
    /// The file being read, and those that wait for it to end.
    file: OpenFile,
    waiting: Vec<OpenFile>,
    /// The epilogues that are still to come.
    epilogues: &'a [Header],
    /// The files that have said `#pragma once`.
    read_once: FxHashSet<String>,
    /// Whether the version is settled and the preamble is in place.
    started: bool,
    /// A `#version` in an included file counts as if it stood first, which takes a second run.
    hoisted: Option<Version>,
    saw_version: bool,
    groups: Vec<Group>,
    /// What each symbol is defined as.
    definitions: Vec<Definition>,
    /// The replacement tokens of all macros.
    replacements: Vec<define::Piece>,
    /// Expanded tokens that wait to be scanned again, last first.
    pending: Vec<Token>,
    work: usize,
    nesting: usize,
    is_in_condition: bool,
    /// How many of the tokens have been searched for braces, and how many braces those leave open.
    braces: (usize, i32),
    /// The rest of the directive being read, kept for its allocation.
    line: Vec<Token>,
    /// Whether the input has ended, at the end of the shader or at an error.
    stopped: bool,
    /// Whether it came to the end of the shader.
    reached_end: bool,
    /// How many tokens came before an error that makes the rest worthless.
    trusted_tokens: Option<usize>,
}

pub fn run(
    stage: Stage,
    source: &Source,
    target: &Target,
    preamble: &Preamble,
    mut recorder: Option<&mut Recorder>,
) -> (Unit, Reporter) {
    let header = preamble.open(source);
    let mut first = Preprocessor::new(stage, &header, target, preamble, None);
    first.recorder = recorder.as_deref_mut();
    first.read_until(limits::TOKENS);
    let Some(version) = first.hoisted else { return first.finish() };

    if let Some(recorder) = &mut recorder {
        recorder.clear();
    }
    let mut second = Preprocessor::new(stage, &header, target, preamble, Some(version));
    second.recorder = recorder;
    second.read_until(limits::TOKENS);
    second.finish()
}

/// The version that a shader states, in its own file, in one that it includes or in its first prelude.
pub fn find_version(source: &Source, preamble: &Preamble) -> Option<Version> {
    if preamble.forced_version.is_some() {
        return preamble.forced_version;
    }
    // Nearly every source starts with the directive, and then no preprocessor need run.
    if preamble.includer.is_none() && preamble.preludes.is_empty() {
        return version_on_first_line(source.text());
    }
    let own = preamble.open(source);
    let mut likely = std::iter::once(&own).chain(preamble.preludes.first());
    if let Some(version) = likely.find_map(|header| version_on_first_line(header.0.text())) {
        return Some(version);
    }
    let preamble = Preamble { preludes: Vec::new(), epilogues: Vec::new(), ..preamble.clone() };
    let target = Target::generous(Api::Core);
    let mut preprocessor = Preprocessor::new(Stage::Vertex, &own, &target, &preamble, None);
    preprocessor.read_until(0);
    preprocessor.hoisted.or(preprocessor.saw_version.then_some(preprocessor.unit.language.version))
}

fn version_on_first_line(text: &str) -> Option<Version> {
    let first_line = Lexer::new(text).enumerate().take_while(|(n, at)| *n == 0 || !at.starts_line());
    let words: Vec<&str> = first_line.take(4).map(|(_, at)| &text[at.range()]).collect();
    let ["#", "version", number, profile @ ..] = words.as_slice() else { return None };
    Version::named(number, profile.first().copied()).ok()
}

impl<'a> Preprocessor<'a> {
    fn new(stage: Stage, own: &Header, target: &'a Target, preamble: &'a Preamble, hoisted: Option<Version>) -> Self {
        let unstated = if target.api() == Api::Es { Version::es(100) } else { Version::desktop(110) };
        let version = target
            .workarounds()
            .version_for(preamble.forced_version.or(hoisted).or(preamble.version).unwrap_or(unstated));
        let none = ExtensionSet::default();
        // Real shaders have a token for every four or five bytes, and a new spelling for every 25 or more.
        let bytes = own.0.text().len();
        let spellings = (bytes / 25).clamp(48, 896);
        let mut definitions = Vec::with_capacity(spellings);
        definitions.push(Definition::None);
        let unit = Unit {
            tokens: Vec::with_capacity((bytes / 4).min(1 << 16)),
            symbols: Symbols::with_capacity(spellings),
            language: Language { stage, version, enabled: none, quiet: none },
            start: Span::default(),
            invariant_all: false,
            states_version: false,
            lints: preamble.lints,
            disabled: none,
            is_cut_short: false,
            incomplete_from: None,
            removed_functions: FxHashSet::default(),
        };
        let mut reporter = Reporter::default();
        let file = OpenFile::new(own, &mut reporter.sources, None, 0);
        let mut this = Self {
            target,
            preamble,
            unit,
            reporter,
            recorder: None,
            file,
            waiting: Vec::new(),
            epilogues: &preamble.epilogues,
            read_once: FxHashSet::default(),
            started: false,
            hoisted,
            saw_version: false,
            groups: Vec::new(),
            definitions,
            replacements: Vec::new(),
            pending: Vec::with_capacity(32),
            work: 0,
            nesting: 0,
            is_in_condition: false,
            braces: (0, 0),
            line: Vec::with_capacity(32),
            stopped: false,
            reached_end: false,
            trusted_tokens: None,
        };
        this.check_source(this.unit.start);
        this
    }

    /// Reads on until the input ends or there are more than `count` tokens.
    fn read_until(&mut self, count: usize) {
        while self.unit.tokens.len() <= count
            && let Some(token) = self.next_expanded()
        {
            self.unit.tokens.push(token);
            if self.pending.is_empty() && !self.stopped {
                self.take_plain_tokens((count + 1).saturating_sub(self.unit.tokens.len()));
            }
        }
    }

    fn finish(mut self) -> (Unit, Reporter) {
        if let Some(token) = self.unit.tokens.get(limits::TOKENS) {
            self.give_up(token.span, format!("the shader expands to more than the limit of {} tokens", limits::TOKENS));
        }
        if let Some(trusted) = self.trusted_tokens {
            self.unit.tokens.truncate(trusted);
        }
        self.unit.is_cut_short = !self.reached_end || self.trusted_tokens.is_some();
        if let Some(loader) = &self.preamble.loader {
            loader.mend(&mut self.unit);
        }
        (self.unit, self.reporter)
    }

    /// Says that declarations may be missing from here on.
    fn mark_incomplete(&mut self) {
        self.unit.incomplete_from.get_or_insert(self.unit.tokens.len());
    }

    /// Says that the tokens from here on are not worth checking.
    fn distrust_rest(&mut self) {
        self.trusted_tokens.get_or_insert(self.unit.tokens.len());
    }

    /// Reports that a limit was passed, and ends the input.
    fn give_up(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.reporter.error(codes::TOO_COMPLEX, span, message);
        }
        // The refusal must be quick, so nothing is checked.
        self.trusted_tokens = Some(0);
        self.pending.clear();
    }

    fn intern(&mut self, text: &str) -> Symbol {
        define::intern(&mut self.unit.symbols, &mut self.definitions, text, 0..text.len())
    }

    fn spelling(&self, token: &Token) -> &str {
        self.unit.symbols.spelling(token)
    }

    /// The next token of the sources that is not part of a directive or of a skipped group.
    #[inline]
    fn next_from_file(&mut self) -> Option<Token> {
        while !self.stopped {
            match self.file.peek() {
                Some(hash) if hash.starts_directive() => self.directive(),
                _ if !self.started && (self.file.peek().is_some() || self.waiting.is_empty()) => self.start(),
                Some(_) => return Some(self.take_token()),
                None => self.close_file(),
            }
        }
        None
    }

    fn directive(&mut self) {
        let include_words = self.include_words();
        if !self.started && self.file.directive_name() != "version" && include_words.is_none() {
            return self.start();
        }
        self.reporter.move_to(self.unit.tokens.len());
        let mut line = std::mem::take(&mut self.line);
        let hash = self.take_directive(&mut line);
        if let Some((name, rest)) = line.split_first() {
            // A directive that fails has been reported, and has no effect.
            let _ = match include_words {
                Some(words) => self.include(name, &line[words..]),
                None => self.dispatch(&hash, name, rest),
            };
        }
        self.line = line;
        self.stopped |= self.reporter.is_full();
    }

    /// Whether the rules are those of a loader's C preprocessor, and not GLSL's.
    fn is_as_in_c(&self) -> bool {
        self.preamble.loader.is_some()
    }

    fn dispatch(&mut self, hash: &Token, name: &Token, rest: &[Token]) -> Checked<()> {
        match self.unit.symbols.text(name.symbol).clone().as_str() {
            _ if name.kind != Kind::Word => Err(self.malformed(name, "a directive's name")),
            "define" => self.define(name, rest),
            "undef" => self.undefine(name, rest),
            directive @ ("if" | "ifdef" | "ifndef") => self.open_group(directive, name, rest),
            directive @ ("elif" | "else") => self.next_branch(directive, name, rest),
            "endif" => self.close_group(name, rest),
            "version" => self.version(hash, name, rest),
            "extension" => self.extension(name, rest),
            "pragma" => self.pragma(name, rest),
            "line" => self.renumber(name, rest),
            "error" => {
                let message = format!("#error {}", self.file.text_of_last(rest.len()));
                // A loader only logs it.
                let is_error = !self.is_as_in_c();
                self.reporter.add(Diagnostic::leniency(is_error, codes::ERROR_DIRECTIVE, message.trim_end()), name);
                if is_error {
                    self.mark_incomplete();
                }
                Ok(())
            }
            "warning" if self.is_as_in_c() => Ok(()),
            "include" => {
                self.stopped = true;
                let message = match self.unit.language.enabled.contains(Extension::ARB_shading_language_include) {
                    true => "there are no named strings to include",
                    false => "GLSL has no `#include`",
                };
                let reported = self.reporter.error(codes::INCLUDE, name, message);
                self.reporter.help(|| Some("if the engine resolves it, check the whole folder, or pass `-I`".into()));
                Err(reported)
            }
            other => Err(self.unknown_directive(other, name, rest)),
        }
    }

    fn unknown_directive(&mut self, text: &str, name: &Token, rest: &[Token]) -> Reported {
        const DIRECTIVES: [&str; 13] = [
            "define",
            "undef",
            "if",
            "ifdef",
            "ifndef",
            "elif",
            "else",
            "endif",
            "version",
            "extension",
            "pragma",
            "line",
            "error",
        ];
        let reported = self.reporter.error(codes::DIRECTIVE, name, format!("`#{text}` is not a directive"));
        let meant = nearest(text, DIRECTIVES.map(|directive| (directive, directive)));
        self.reporter.help(|| Some(format!("did you mean `#{}`?", meant?)));
        match meant {
            // Its errors, if the guess is wrong, would only add to this one.
            Some("define") => self.poison_macro(rest.first()),
            Some("pragma" | "line" | "error") => {}
            Some(_) => self.distrust_rest(),
            // It may be an engine's own way to include a file.
            None if !rest.is_empty() => self.mark_incomplete(),
            None => {}
        }
        reported
    }

    fn malformed(&mut self, found: &Token, expected: &str) -> Reported {
        let message = format!("expected {expected}, found `{}`", self.spelling(found).escape_debug());
        self.reporter.error(codes::DIRECTIVE, found, message)
    }

    /// Splits off the first token of `rest`, which follows `before` and must be of this kind.
    fn expect<'t>(&mut self, kind: Kind, what: &str, before: &Token, rest: &mut &'t [Token]) -> Checked<&'t Token> {
        match rest.split_off_first() {
            Some(token) if token.kind == kind => Ok(token),
            Some(token) => Err(self.malformed(token, what)),
            None => {
                let message = format!("expected {what} after `{}`", self.spelling(before));
                Err(self.reporter.error(codes::DIRECTIVE, before, message))
            }
        }
    }

    /// As `expect_end`, for the directives after which C's preprocessors let anything stand.
    fn expect_bare(&mut self, rest: &[Token]) -> Checked<()> {
        if self.is_as_in_c() { Ok(()) } else { self.expect_end(rest) }
    }

    fn expect_end(&mut self, rest: &[Token]) -> Checked<()> {
        rest.first().map_or(Ok(()), |extra| Err(self.malformed(extra, "the end of the line")))
    }
}
