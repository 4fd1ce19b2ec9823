//! The statements of `main` as a flat list, and their layout. That finds the chains of `else if` and the `switch`es.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::glsl::expression::Expression;

/// Deeper statements are not indented further, so that the text grows no faster than the code.
const DEEPEST_INDENT: usize = 16;
/// A chain becomes a `switch` if it has this many arms.
const FEWEST_CASES: usize = 3;

pub enum Line {
    /// An expression that could also stand in the head of a `for`.
    Expression(String),
    /// Any other statement, without its `;`.
    Statement(String),
    Break,
    If(Box<Condition>),
    Else,
    /// Starts a loop with this head.
    Loop(String),
    /// Ends an `if` or a loop, with this after the brace.
    End(&'static str),
    /// It stood for something that has moved.
    Gone,
}

pub struct Condition {
    pub expression: Expression,
    pub cases: Option<Cases>,
}

/// A condition that compares one integer with constants.
pub struct Cases {
    pub selector: String,
    pub labels: Vec<String>,
}

/// Where an `if` goes on and ends.
#[derive(Clone, Copy, Default)]
struct Extent {
    otherwise: Option<usize>,
    end: usize,
    /// Whether it holds a `break` of a loop around it, which a `switch` would catch.
    breaks_out: bool,
}

/// The extent of each `if`, by its line.
fn extents(lines: &[Line]) -> Vec<Extent> {
    let mut extents = vec![Extent::default(); lines.len()];
    let mut open: Vec<usize> = Vec::new();
    for (position, line) in lines.iter().enumerate() {
        match (line, open.last().copied()) {
            (Line::If(_) | Line::Loop(_), _) => open.push(position),
            (Line::Else, Some(start)) => extents[start].otherwise = Some(position),
            (Line::Break, Some(start)) => extents[start].breaks_out = true,
            (Line::End(_), Some(start)) => {
                open.pop();
                extents[start].end = position;
                if let (Line::If(_), Some(&outer)) = (&lines[start], open.last()) {
                    extents[outer].breaks_out |= extents[start].breaks_out;
                }
            }
            _ => {}
        }
    }
    extents
}

/// How a line that belongs to a chain is written.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Plain,
    /// The line after it, or the end of the whole chain, speaks for it.
    Silent,
    ElseIf,
    FirstCase,
    Case,
    Default,
    EndOfSwitch,
}

fn roles(lines: &[Line]) -> Vec<Role> {
    let extents = extents(lines);
    let mut roles = vec![Role::Plain; lines.len()];
    for head in 0..lines.len() {
        if !matches!(lines[head], Line::If(_)) || roles[head] != Role::Plain {
            continue;
        }
        // The next link is an `if` that is all of an `else`.
        let next_link = |&link: &usize| {
            let inner = extents[link].otherwise? + 1;
            (matches!(lines[inner], Line::If(_)) && extents[inner].end + 1 == extents[link].end).then_some(inner)
        };
        let chain: Vec<usize> = std::iter::successors(Some(head), next_link).collect();
        let otherwise = extents[chain[chain.len() - 1]].otherwise;
        let arms = chain.len() + usize::from(otherwise.is_some());
        let is_switch = arms >= FEWEST_CASES && !extents[head].breaks_out && has_distinct_cases(lines, &chain);
        for &link in &chain[1..] {
            roles[link - 1] = Role::Silent;
            roles[link] = if is_switch { Role::Case } else { Role::ElseIf };
            roles[extents[link].end] = Role::Silent;
        }
        if is_switch {
            roles[head] = Role::FirstCase;
            roles[extents[head].end] = Role::EndOfSwitch;
            if let Some(otherwise) = otherwise {
                roles[otherwise] = Role::Default;
            }
        }
    }
    roles
}

fn cases_of(line: &Line) -> Option<&Cases> {
    match line {
        Line::If(condition) => condition.cases.as_ref(),
        _ => None,
    }
}

fn has_distinct_cases(lines: &[Line], chain: &[usize]) -> bool {
    let Some(first) = cases_of(&lines[chain[0]]) else { return false };
    let mut seen = FxHashSet::default();
    chain.iter().all(|&link| {
        let cases = cases_of(&lines[link]).filter(|cases| cases.selector == first.selector);
        cases.is_some_and(|cases| cases.labels.iter().all(|label| seen.insert(label)))
    })
}

#[derive(Default)]
struct Page {
    text: String,
    depth: usize,
}

impl Page {
    fn line(&mut self, text: impl std::fmt::Display) {
        let indent = 4 * (1 + self.depth.min(DEEPEST_INDENT));
        _ = writeln!(self.text, "{:indent$}{text}", "");
    }

    fn open(&mut self, head: impl std::fmt::Display) {
        self.line(format_args!("{head} {{"));
        self.depth += 1;
    }

    fn close(&mut self, tail: impl std::fmt::Display) {
        self.depth -= 1;
        self.line(format_args!("}}{tail}"));
    }

    fn reopen(&mut self, head: impl std::fmt::Display) {
        self.depth -= 1;
        self.open(format_args!("}} {head}"));
    }

    fn open_case(&mut self, cases: &Cases) {
        let labels: Vec<String> = cases.labels.iter().map(|label| format!("case {label}:")).collect();
        self.open(labels.join(" "));
    }

    fn close_case(&mut self) {
        self.line("break;");
        self.close("");
    }
}

pub fn lay_out(mut lines: Vec<Line>) -> String {
    lines.retain(|line| !matches!(line, Line::Gone));
    let mut page = Page::default();
    for (line, role) in lines.iter().zip(roles(&lines)) {
        match (role, line, cases_of(line)) {
            (Role::Silent, ..) | (_, Line::Gone, _) => {}
            (Role::FirstCase, _, Some(cases)) => {
                page.open(format_args!("switch ({})", cases.selector));
                page.open_case(cases);
            }
            (Role::Case, _, Some(cases)) => {
                page.close_case();
                page.open_case(cases);
            }
            (Role::Default, ..) => {
                page.close_case();
                page.open("default:");
            }
            (Role::EndOfSwitch, ..) => {
                page.close_case();
                page.close("");
            }
            (Role::ElseIf, Line::If(condition), _) => {
                page.reopen(format_args!("else if ({})", condition.expression.text))
            }
            (_, Line::If(condition), _) => page.open(format_args!("if ({})", condition.expression.text)),
            (_, Line::Else, _) => page.reopen("else"),
            (_, Line::Loop(head), _) => page.open(head),
            (_, Line::End(tail), _) => page.close(tail),
            (_, Line::Break, _) => page.line("break;"),
            (_, Line::Expression(text) | Line::Statement(text), _) => page.line(format_args!("{text};")),
        }
    }
    page.text
}
