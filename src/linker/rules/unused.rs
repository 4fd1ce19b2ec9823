//! Warnings of outputs that nothing reads, and of uniforms that no stage uses.

use rustc_hash::FxHashSet;

use super::Checked;
use super::varyings::Boundary;
use crate::diagnostics::{Code, Diagnostic, codes};
use crate::linker::declare::{Global, noun};
use crate::nir::Mode;

/// How many names one warning spells out.
const MOST_NAMED: usize = 8;

impl Checked<'_> {
    pub(super) fn warn_of_unused(&self) {
        for boundary in self.boundaries.iter().filter(|boundary| !boundary.has_unmatched_input) {
            self.warn_of_unread_outputs(boundary);
        }
        let uniforms = self.declared.symbols.uniforms().map(|(_, uniform)| uniform);
        let unused = uniforms.filter(|uniform| !uniform.uses.any() && !uniform.is_built_in());
        self.warn_of(unused, codes::UNUSED_UNIFORM, || "never used".into());
    }

    fn warn_of_unread_outputs(&self, boundary: &Boundary) {
        let symbols = &self.declared.symbols;
        let read = boundary.connections.iter().filter(|it| symbols.globals[it.input].uses.read.is_some());
        let read: FxHashSet<_> = read.map(|connection| connection.output).collect();
        let wasted = symbols.generic(boundary.producer, Mode::Output).filter(|&(id, output)| {
            let only_written = output.uses.written.is_some() && output.uses.read.is_none();
            only_written && output.block.is_none() && !read.contains(&id) && !self.is_captured(id)
        });
        let fault = || format!("never read by the {} shader", boundary.consumer);
        self.warn_of(wasted.map(|(_, output)| output), codes::UNUSED_OUTPUT, fault);
    }

    fn warn_of<'a>(&self, globals: impl Iterator<Item = &'a Global<'a>>, code: Code, fault: impl Fn() -> String) {
        // A header or a prelude declares what any of its users may need.
        let globals: Vec<_> = globals.filter(|global| global.span.is_in_own_file()).collect();
        let per_warning = if self.declared.options.warn_of_each { 1 } else { usize::MAX };
        for group in globals.chunks(per_warning) {
            self.warn_of_group(group, code, &fault);
        }
    }

    /// One warning for all of them, since generated shaders often declare dozens.
    fn warn_of_group(&self, globals: &[&Global<'_>], code: Code, fault: impl Fn() -> String) {
        let Some(first) = globals.first() else { return };
        let mut names: Vec<_> = globals.iter().take(MOST_NAMED).map(|global| format!("`{}`", global.name)).collect();
        if globals.len() > MOST_NAMED {
            names.push(format!("{} more", globals.len() - MOST_NAMED));
        }
        let message = match &names[..] {
            [rest @ .., last] if !rest.is_empty() => {
                format!("{}s {} and {last} are {}", noun(first.mode), rest.join(", "), fault())
            }
            _ => format!("{} `{}` is {}", noun(first.mode), first.name, fault()),
        };
        self.declared.reporter.add(first.span.attach(Diagnostic::warning(code, message)));
    }
}
