//! Finds a stack for a declaration that nests deeply.
//!
//! Parsing, checking and dropping a tree all recurse on its nesting. The parser is given a depth, and refuses to pass
//! it. Nearly every declaration fits the depth that any caller's stack has room for. One that does not is read again
//! on a thread of its own.

use super::Checker;
use crate::frontend::limits;
use crate::frontend::parse::{Item, Parsers, Refusal};
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;

/// The nesting that 1 MB of stack has room for, in an unoptimised build too.
const SHALLOW: u32 = 64;
const STACK_PER_LEVEL: usize = 12 << 10;
const STACK_BESIDES: usize = 1 << 20;
/// How much deeper each further attempt may go.
const GROWTH: u32 = 32;

pub struct Outcome {
    /// The index of the token after the declaration.
    pub end: usize,
    pub is_unreadable: bool,
}

/// Parses and checks the declaration that starts at a token. An error here ends the checking of the shader.
pub fn with_room(checker: &mut Checker<'_>, start: usize, parsers: &mut Parsers) -> Checked<Outcome> {
    let at = TokenRange::one(start as u32);
    let limit = limits::SYNTAX_DEPTH;
    let mut room = SHALLOW;
    let mut attempt = read(checker, start, room, parsers);
    while matches!(attempt, Err(Refusal::TooDeep)) && room < limit {
        room = (room * GROWTH).min(limit);
        attempt = match on_thread(room, || read(checker, start, room, &mut Parsers::new())) {
            Ok(attempt) => attempt,
            Err(why) => bail!(checker.cx, TOO_COMPLEX, at, "there is no room for code that nests this deep: {why}"),
        };
    }
    attempt.map_err(|_| error!(checker.cx, TOO_COMPLEX, at, "this nests or chains deeper than the limit of {limit}"))
}

fn read(checker: &mut Checker<'_>, start: usize, room: u32, parsers: &mut Parsers) -> Result<Outcome, Refusal> {
    checker.cx.reporter.move_to(start);
    let mut parsed = checker.cx.syntax.parse(start, room, parsers, &checker.cx.reporter.sources)?;
    checker.external_declaration(start, &parsed);
    parsers.salvage(&mut parsed);
    Ok(Outcome { end: parsed.end, is_unreadable: matches!(parsed.item, Item::Unreadable(_)) })
}

/// Runs `work` with a stack for this depth. It fails where there are no threads, as in WebAssembly.
fn on_thread<T: Send>(depth: u32, work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    let thread = std::thread::Builder::new().stack_size(STACK_BESIDES + depth as usize * STACK_PER_LEVEL);
    let finished = std::thread::scope(|scope| thread.spawn_scoped(scope, work).map(|running| running.join()))?;
    Ok(finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::parse::Syntax;
    use crate::frontend::{Preamble, compile, preprocess};
    use crate::target::Api;
    use crate::{Source, Stage, Target};

    /// Whether each declaration fits the depth that needs no thread.
    fn is_shallow(source: &Source, target: &Target) -> bool {
        let (unit, reporter) = preprocess::run(Stage::Vertex, source, target, &Preamble::default(), None);
        let syntax = Syntax::new(&unit);
        let mut next = 0;
        while next < unit.tokens.len() {
            match syntax.parse(next, SHALLOW, &mut Parsers::new(), &reporter.sources) {
                Ok(parsed) => next = parsed.end,
                Err(_) => return false,
            }
        }
        true
    }

    #[test]
    fn chains_need_no_thread_and_little_stack() {
        let chain = |start: &str, link: &str, end: &str| format!("{start}{}{end}", link.repeat(5000));
        let in_main = |body: String| format!("void main() {{ float x = 1.0; bool b = true; {body} }}");
        let shaders = [
            chain("const float sum = 1.0", " + 1.0", ";"),
            chain("const float table[] = { 1.0", " * 1.0", " };"),
            in_main(chain("x = x", " + x * x", ";")),
            in_main(chain("b = b", " && x > 0.0 || b", ";")),
            in_main(chain("x", ", x", ";")),
            in_main(chain("x", " = x", ";")),
            in_main(chain("x = x", ".x", ";")),
            in_main(chain("x = ", "b ? 1 : x = ", "x;")),
            in_main(chain("", "if (b) { x = 2.0; } else ", ";")),
            in_main(chain("for (; x", " + x", " > 0.0;) switch (1) { default: return; }")),
        ];
        let check_all = move || {
            let target = Target::generous(Api::Core);
            for text in shaders {
                let source = Source::new("chain", format!("#version 450\n{text}"));
                assert!(is_shallow(&source, &target), "{text:.60}");
                let (object, diagnostics) = compile(Stage::Vertex, &source, &target, &Preamble::default());
                assert!(object.is_some(), "{text:.60}: {diagnostics:?}");
            }
        };
        std::thread::Builder::new().stack_size(256 << 10).spawn(check_all).unwrap().join().unwrap();

        let nested = chain("float x = ", "(", &chain("1.0", ")", ";"));
        assert!(!is_shallow(&Source::new("nested", nested), &Target::generous(Api::Core)));
    }
}
