//! Warnings of outputs that nothing reads, and of uniforms that no stage uses.

use rustc_hash::FxHashSet;

use super::Linker;
use super::symbols::{Global, noun};
use crate::diagnostics::{Code, Diagnostic, codes};
use crate::nir::Mode;

/// How many names one warning spells out.
const MOST_NAMED: usize = 8;

impl Linker<'_> {
    pub(super) fn warn_of_unused(&self) {
        for boundary in self.boundaries.iter().filter(|boundary| !boundary.has_errors) {
            let read = boundary.pairs.iter().filter(|(_, input)| self.symbols.globals[*input].uses.read.is_some());
            let read: FxHashSet<_> = read.map(|&(output, _)| output).collect();
            let wasted = self.symbols.generic(boundary.producer, Mode::Output).filter(|&(id, output)| {
                let only_written = output.uses.written.is_some() && output.uses.read.is_none();
                only_written && output.block.is_none() && !read.contains(&id) && !self.feedback.captures(id)
            });
            let fault = || format!("never read by the {} shader", boundary.consumer);
            self.warn_of(wasted.map(|(_, output)| output), codes::UNUSED_OUTPUT, fault);
        }
        let uniforms = self.symbols.of(None, Mode::Uniform).map(|(_, uniform)| uniform);
        let unused = uniforms.filter(|uniform| uniform.uses.first().is_none() && !uniform.is_built_in());
        self.warn_of(unused, codes::UNUSED_UNIFORM, || "never used".into());
    }

    /// One warning for all of them, since generated shaders often declare dozens.
    fn warn_of<'a>(&self, globals: impl Iterator<Item = &'a Global<'a>>, code: Code, fault: impl Fn() -> String) {
        // A header declares what any of its users may need.
        let globals: Vec<_> = globals.filter(|global| !global.place.is_included()).collect();
        let Some(first) = globals.first() else { return };
        let mut names: Vec<_> = globals.iter().take(MOST_NAMED).map(|global| format!("`{}`", global.name)).collect();
        names.extend((globals.len() > MOST_NAMED).then(|| format!("{} more", globals.len() - MOST_NAMED)));
        let message = match &names[..] {
            [rest @ .., last] if !rest.is_empty() => {
                format!("{}s {} and {last} are {}", noun(first.mode), rest.join(", "), fault())
            }
            _ => format!("{} `{}` is {}", noun(first.mode), first.name, fault()),
        };
        self.report.add(first.place.holds(Diagnostic::warning(code, message)));
    }
}
