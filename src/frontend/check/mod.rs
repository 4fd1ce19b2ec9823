//! Checks a shader's syntax tree against the rules of its dialect, and lowers it to IR in the same walk.
//!
//! Three walkers share the work, and each uses only those below it:
//!
//! | Walker | Reads | Owns |
//! |---|---|---|
//! | `statements` | A function's body | The loops and switches that are open, and whether code can be reached |
//! | `declarations` | Variables, blocks, functions and their qualifiers | The defaults that later declarations inherit |
//! | `expressions` | Expressions and the names of types | Constant tables, and the count of effects |
//!
//! What they find out goes into these parts:
//!
//! | Part | Holds |
//! |---|---|
//! | `context` | The tokens, the dialect, the types and the diagnostics |
//! | `names` | What each name means, and how each variable is used |
//! | `globals` | The IR's variables, and the interface that the linker reads |
//! | `functions` | Each function's signature and finished code |
//! | `builder` | The code of the current function |
//!
//! An error gives [`Reported`](super::report::Reported), which its users pass on in silence. Checking resumes at the
//! next statement or declarator. A name whose declaration failed stays poisoned, so each fault is reported once.

/// Reports an error at some tokens, and gives its `Reported`.
macro_rules! error {
    ($cx:expr, $code:ident, $at:expr, $($message:tt)+) => {{
        let message = $crate::frontend::check::out_of_line(|| format!($($message)+));
        let at = $at;
        $cx.error($crate::diagnostics::codes::$code, at, message)
    }};
}

/// Reports an error and returns it.
macro_rules! bail {
    ($($error:tt)+) => { return Err(error!($($error)+)) };
}

mod builder;
mod context;
mod declarations;
mod describe;
mod expressions;
mod fetch;
mod finish;
mod functions;
mod globals;
mod handles;
mod interlock;
mod names;
mod stack;
mod statements;
mod type_rules;
mod webgl;
mod yuv;

use glsl_lang::ast;

use self::builder::Builder;
use self::context::Context;
use self::declarations::{Declarations, Defaults};
use self::expressions::{Evaluation, Expressions};
use self::functions::Functions;
use self::globals::Globals;
use self::names::Names;
use self::statements::Statements;
use super::analysis::Recorder;
use super::language as feature;
use super::parse::{Item, Parsed, Parsers, Syntax};
use super::preprocess::Unit;
use super::report::{Checked, Reporter};
use super::token::TokenRange;
use super::{limits, parse};
use crate::diagnostics::{Diagnostic, codes};
use crate::nir::Function;
use crate::nir::interface::Object;
use crate::{Stage, Target};

/// Keeps the code that writes a message apart from the code that checks, which then takes fewer cache lines.
#[cold]
#[inline(never)]
fn out_of_line(message: impl FnOnce() -> String) -> String {
    message()
}

struct Checker<'a> {
    cx: Context<'a>,
    names: Names,
    globals: Globals,
    functions: Functions,
    /// Between functions, this builds the one that initialises the globals.
    code: Builder,
    defaults: Defaults,
    evaluation: Evaluation,
}

pub fn run(unit: &Unit, target: &Target, reporter: &mut Reporter, recorder: Option<&mut Recorder>) -> Option<Object> {
    if unit.tokens.is_empty() && unit.is_cut_short {
        return None;
    }
    let syntax = Syntax::new(unit);
    let mut checker = Checker {
        cx: Context::new(&syntax, target, reporter, recorder),
        names: Names::new(unit),
        globals: Globals::new(unit),
        functions: Functions::new(unit.tokens.len()),
        code: Builder::new(Function::new(finish::INITIALIZER), unit.is_linted()),
        defaults: Defaults::default(),
        evaluation: Evaluation::default(),
    };
    checker.check_stage_exists().ok()?;
    let outcome = checker.translation_unit();
    checker.describe();
    outcome.ok()?;
    checker.finish()
}

impl<'a> Checker<'a> {
    #[inline]
    fn declarations(&mut self) -> Declarations<'_, 'a> {
        let Self { cx, names, globals, functions, code, defaults, evaluation } = self;
        Declarations { cx, names, globals, functions, code, defaults, evaluation }
    }

    #[inline]
    fn expressions(&mut self) -> Expressions<'_, 'a> {
        let Self { cx, names, globals, functions, code, evaluation, .. } = self;
        Expressions { cx, names, globals, functions, code, evaluation }
    }

    fn check_stage_exists(&mut self) -> Checked<()> {
        let cx = &mut self.cx;
        let stage = cx.stage();
        let needed = match stage {
            Stage::Vertex | Stage::Fragment => return Ok(()),
            Stage::Geometry => feature::GEOMETRY,
            Stage::TessControl | Stage::TessEvaluation => feature::TESSELLATION,
            Stage::Compute => feature::COMPUTE,
        };
        if cx.has(needed) {
            return Ok(());
        }
        // Desktop drivers go by their own version here, not by the shader's.
        let is_error = cx.target.is_strict() || cx.is_es() || stage == Stage::Compute;
        let message = format!("{} has no {stage} shaders", cx.version());
        cx.reporter.move_to(0);
        cx.reporter.add(Diagnostic::leniency(is_error, codes::UNAVAILABLE, message), cx.unit.start);
        cx.reporter.help(|| cx.language.how_to_get(needed));
        if is_error { Err(cx.reporter.suppress()) } else { Ok(()) }
    }

    fn translation_unit(&mut self) -> Checked<()> {
        let mut parsers = Parsers::new();
        let mut next = 0;
        let mut unreadable = 0;
        // The errors of faulty macros are not counted again, so unreadable declarations have a limit of their own.
        while next < self.cx.unit.tokens.len() && !self.cx.reporter.is_full() && unreadable <= limits::DIAGNOSTICS {
            let outcome = stack::with_room(self, next, &mut parsers)?;
            next = outcome.end;
            unreadable += usize::from(outcome.is_unreadable);
        }
        parsers.finish();
        Ok(())
    }

    /// Checks the declaration that starts at a token.
    fn external_declaration(&mut self, start: usize, parsed: &Parsed) {
        for error in &parsed.errors {
            error.report(self.cx.syntax, self.cx.reporter);
        }
        self.cx.note_syntax_errors(parsed);
        for statement in &parsed.damaged {
            self.names.doubt(&self.cx, TokenRange { start: statement.start, end: statement.end });
        }
        self.cx.reporter.move_to(start);
        // Each error has been reported, and the next declaration is checked in any case.
        let _ = match &parsed.item {
            Item::Declaration(declaration) => self.declarations().declaration(declaration),
            Item::Function(definition) if self.cx.unit.is_removed(parse::at(&definition.prototype.name)) => Ok(()),
            Item::Function(definition) => self.function_definition(definition),
            Item::Empty => {
                self.stray_semicolon(TokenRange::one(start as u32));
                Ok(())
            }
            Item::Unreadable(tokens) => {
                self.names.distrust(&self.cx, TokenRange { start: tokens.start as u32, end: tokens.end as u32 });
                Ok(())
            }
        };
    }

    fn stray_semicolon(&mut self, at: TokenRange) {
        let version = self.cx.version();
        if !version.at_least(460, feature::NEVER) {
            self.cx.leniency(codes::STRAY_SEMICOLON, at, format!("{version} has no empty global declaration"));
        }
    }

    fn function_definition(&mut self, definition: &ast::FunctionDefinition) -> Checked<()> {
        let open = self.declarations().begin_function(definition);
        let ending = Statements::new(self, open.returns).function_body(&definition.statement);
        self.declarations().end_function(open, ending, parse::at(definition))
    }
}
