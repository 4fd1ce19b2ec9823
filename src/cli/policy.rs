//! Which warnings are shown, and which of them fail a program.

use std::collections::HashMap;

use glslink::diagnostics::{Code, Severity};
use glslink::{Diagnostic, Status};

use super::arguments::Programs;
use super::input::Input;
use super::job::Report;

/// Applies `--deny` and `--allow`, which win over the tree's own lists.
pub fn apply(report: &mut Report, input: &Input, arguments: &Programs) {
    let (tree_deny, tree_allow) = input.policy();
    let lists: [(&[Code], bool); 4] =
        [(&arguments.deny, true), (&arguments.allow, false), (tree_deny, true), (tree_allow, false)];
    let (status, from_compiling) = (&mut report.status, &report.compile_codes);
    report.diagnostics.retain_mut(|found| {
        let denied = lists.iter().find(|(codes, _)| codes.contains(&found.code)).map(|&(_, denies)| denies);
        if denied == Some(true) && !found.is_error() {
            found.severity = Severity::Error;
            let compiles = *status != Status::CompileError && !from_compiling.contains(&found.code);
            *status = if compiles { Status::LinkError } else { Status::CompileError };
        }
        found.is_error() || denied != Some(false)
    });
}

/// In a tree, a file serves many programs, and what one leaves unused another may need. So such a warning stays
/// only if every program that links with that stage file gives it. A header's declarations are for all to choose from.
pub fn drop_what_others_use(reports: &mut [&mut Report]) {
    let place = |found: &Diagnostic| {
        let at = found.location.as_ref().filter(|_| found.code.name().starts_with("unused-"))?;
        Some((at.source().name().to_owned(), at.range().start))
    };
    let (mut programs, mut warnings) = (HashMap::<String, usize>::new(), HashMap::<_, usize>::new());
    for report in reports.iter().filter(|report| report.status == Status::Ok) {
        report.subject.files.iter().for_each(|file| *programs.entry(file.clone()).or_default() += 1);
        report.diagnostics.iter().filter_map(place).for_each(|place| *warnings.entry(place).or_default() += 1);
    }
    for report in reports {
        report.diagnostics.retain(|found| {
            place(found).is_none_or(|at| programs.get(&at.0).is_some_and(|all| warnings.get(&at) >= Some(all)))
        });
    }
}
