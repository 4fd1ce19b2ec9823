//! The stable diagnostic codes. Each row states its rule and gives an example that breaks it.

use std::fmt;

/// Defines a constant for each row, and `ALL`.
macro_rules! codes {
    ($($constant:ident $name:literal, $section:literal, $rule:literal, $example:expr;)*) => {
        $(pub(crate) const $constant: super::Code =
            super::Code(&super::Rule { name: $name, section: $section, rule: $rule, example: $example });)*
        pub(super) const ALL: &[super::Code] = &[$($constant),*];
    };
}

mod compile;
mod link;
mod lint;
mod tree;

pub(crate) use compile::*;
pub(crate) use link::*;
pub(crate) use lint::*;
#[cfg(feature = "tree")]
pub(crate) use tree::*;

struct Rule {
    name: &'static str,
    section: &'static str,
    rule: &'static str,
    example: &'static str,
}

/// The rule that a diagnostic reports. Its name never changes between releases.
#[derive(Clone, Copy)]
pub struct Code(&'static Rule);

impl Code {
    /// Every code.
    pub fn all() -> impl Iterator<Item = Code> {
        [compile::ALL, link::ALL, lint::ALL, tree::ALL].into_iter().flatten().copied()
    }

    /// The code of this name, such as `type-mismatch`.
    pub fn named(name: &str) -> Option<Code> {
        Self::all().find(|code| code.name() == name)
    }

    /// The name, in kebab case.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The rule, in a sentence or two.
    pub fn rule(self) -> &'static str {
        self.0.rule
    }

    /// Where the specification states the rule.
    pub fn section(self) -> &'static str {
        self.0.section
    }

    /// Whether linking gives it, rather than compiling one shader.
    pub fn is_from_linking(self) -> bool {
        link::ALL.contains(&self) || self.is_lint() && ![DEPRECATED, OPTIONAL_HIGHP].contains(&self)
    }

    /// Whether it is about portability, and so is given only under [`Preamble::lints`](crate::Preamble::lints).
    pub fn is_lint(self) -> bool {
        lint::ALL.contains(&self)
    }

    /// Whether the command shows it without `--warn`.
    pub fn is_on_by_default(self) -> bool {
        !lint::OFF_BY_DEFAULT.contains(&self)
    }

    /// A `.shader_test` that gets this code, unless a comment on the first line says how else to use it.
    pub fn example(self) -> &'static str {
        self.0.example
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Code {}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
