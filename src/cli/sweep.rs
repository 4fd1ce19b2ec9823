//! `check --sweep`: checks each program in the settings of its options, and says what that covered.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use anyhow::{Context, Result};
use glslink::tree::{self, Fault, Sweep};

use super::arguments::Programs;
use super::batch;
use super::exit::Exit;
use super::input::{Input, Inputs, Subject};
use super::job::{Report, Task};
use super::output::{Printer, counted, printable};

/// What the sweeps of all programs covered.
#[derive(Default)]
struct Coverage {
    options: HashSet<String>,
    settings: usize,
    /// For each file, whether some setting of some program enters the group that starts on each line.
    groups: BTreeMap<String, BTreeMap<u32, bool>>,
}

impl Coverage {
    fn add(&mut self, sweep: &Sweep) {
        self.options.extend(sweep.options.iter().cloned());
        self.settings += sweep.settings;
        for (at, is_entered) in &sweep.groups {
            *self.groups.entry(at.source().name().into()).or_default().entry(at.line()).or_default() |= is_entered;
        }
    }

    fn summary(&self) -> String {
        let mut text = String::new();
        let (mut groups, mut unreached) = (0, 0);
        for (file, lines) in &self.groups {
            let missed: Vec<String> =
                lines.iter().filter(|(_, is_entered)| !**is_entered).map(|(line, _)| line.to_string()).collect();
            groups += lines.len();
            unreached += missed.len();
            if !missed.is_empty() {
                _ = writeln!(text, "  {}:{}", printable(file), missed.join(", "));
            }
        }
        if unreached > 0 {
            text.insert_str(0, "no setting reaches the #if groups that start on these lines:\n");
        }
        let (options, settings) = (counted(self.options.len(), "option"), counted(self.settings, "setting"));
        _ = writeln!(
            text,
            "swept {options} in {settings}, which reach {} of {}",
            groups - unreached,
            counted(groups, "#if group")
        );
        text
    }
}

pub fn run(inputs: &Inputs, arguments: &Programs) -> Result<Exit> {
    let programs: Option<Vec<&tree::Program>> = inputs.list.iter().map(Input::program).collect();
    let programs = programs.context("a .shader_test has no options to sweep")?;
    let sweeps = batch::collect(&programs, arguments.jobs, |program| tree::sweep(program))?;

    let mut printer = Printer::new(arguments.format, true, &Task::Check);
    let mut coverage = Coverage::default();
    for (program, sweep) in programs.into_iter().zip(sweeps) {
        let sweep = match sweep {
            Ok(sweep) => sweep,
            Err(error) => {
                printer.print(Err(error.into()))?;
                continue;
            }
        };
        coverage.add(&sweep);
        let subject = |options| Subject { options: Some(options), ..Subject::of(program, &sweep.target) };
        let mut reports = Vec::new();
        if let Some(mut outcome) = sweep.default {
            program.policy().apply(&mut outcome.status, &mut outcome.diagnostics);
            reports.push(Report::new(subject(program.options()), outcome.status, outcome.diagnostics));
        }
        for Fault { options, status, diagnostic, .. } in sweep.faults {
            reports.push(Report::new(subject(options), status, vec![diagnostic]));
        }
        if sweep.settings > 0 || !reports.is_empty() {
            printer.print_program(reports.into_iter().map(|report| printer.style.prepare(report)).collect())?;
        }
    }
    printer.add_workspace(&inputs.workspace)?;
    Ok(printer.finish(&coverage.summary())?)
}
