//! Prints what was found, in each format.

mod finding;
mod json;
mod json_parts;
mod lines;
mod repository;
mod sarif;
mod tables;
mod text;
mod wording;

pub use wording::{counted, printable};

use std::collections::HashSet;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::Arc;

use anyhow::Result;
use finding::{Finding, with_setting};
use glslink::tree::{self, Workspace};
use glslink::{Diagnostic, Status};
use indexmap::IndexMap;

use super::arguments::Format;
use super::exit::Exit;
use super::input::Subject;
use super::job::{Report, Task};

/// How each program is printed.
#[derive(Clone, Copy)]
pub struct Style {
    format: Format,
    /// Whether programs share files, so that diagnostics wait for the end and are printed once.
    is_shared: bool,
    only_checks: bool,
}

/// A report as text, which any thread can make.
pub struct Prepared {
    text: String,
    subject: Subject,
    status: Status,
    /// The diagnostics that the text does not hold.
    held_back: Vec<Diagnostic>,
    /// The warnings that the text holds.
    warnings: usize,
}

impl Style {
    pub fn prepare(self, mut report: Report) -> Prepared {
        let holds_back = self.format == Format::Sarif || self.is_shared && self.format != Format::Json;
        let held_back = if holds_back { std::mem::take(&mut report.diagnostics) } else { Vec::new() };
        let warnings = report.diagnostics.iter().filter(|found| !found.is_error()).count();
        let mut text = match self.format {
            Format::Json => json::render(&report),
            _ => report.diagnostics.iter().map(|found| self.diagnostic(found, &[])).collect(),
        };
        if self.format == Format::Text && !(self.is_shared && self.only_checks) {
            text += &text::details(&report, self.is_shared);
        }
        if self.format != Format::Json
            && let Some(preprocessed) = &report.preprocessed
        {
            text += preprocessed;
        }
        Prepared { text, subject: report.subject, status: report.status, warnings, held_back }
    }

    fn diagnostic(self, found: &Diagnostic, subjects: &[Arc<Subject>]) -> String {
        match self.format {
            Format::Text => text::diagnostic(&with_setting(found, subjects), subjects) + "\n\n",
            Format::Short => lines::short(&with_setting(found, subjects)),
            Format::Github => lines::github(&with_setting(found, subjects)),
            Format::Json | Format::Sarif => String::new(),
        }
    }
}

pub struct Printer {
    pub style: Style,
    out: BufWriter<Stdout>,
    /// Whether a person or a program reads each result as it comes.
    streams: bool,
    /// Preprocessed text is followed by none.
    gives_totals: bool,
    findings: IndexMap<String, Finding>,
    complaints: HashSet<String>,
    programs: usize,
    failures: usize,
    warnings: usize,
    exit: Exit,
}

impl Printer {
    pub fn new(format: Format, is_shared: bool, task: &Task<'_>) -> Self {
        let only_checks = matches!(task, Task::Check);
        let stdout = io::stdout();
        Self {
            style: Style { format, is_shared, only_checks },
            streams: stdout.is_terminal() || format == Format::Json,
            out: BufWriter::new(stdout),
            gives_totals: !matches!(task, Task::Preprocess),
            findings: IndexMap::new(),
            complaints: HashSet::new(),
            programs: 0,
            failures: 0,
            warnings: 0,
            exit: Exit::Success,
        }
    }

    /// Prints one program, or why it could not be read. That stops no other.
    pub fn print(&mut self, result: Result<Prepared>) -> io::Result<()> {
        match result {
            Ok(prepared) => self.print_program(vec![prepared]),
            Err(error) => {
                self.exit = Exit::Usage;
                self.out.flush()?;
                // Each variant of a program fails to read the same file.
                if self.complaints.insert(format!("{error:#}")) {
                    complain(&error);
                }
                Ok(())
            }
        }
    }

    /// Prints one program's results in any number of settings.
    pub fn print_program(&mut self, results: Vec<Prepared>) -> io::Result<()> {
        self.programs += 1;
        if results.iter().any(|result| result.status != Status::Ok) {
            self.failures += 1;
            self.exit = self.exit.max(Exit::Failure);
        }
        for Prepared { text, subject, held_back, warnings, .. } in results {
            self.warnings += warnings;
            let subject = Arc::new(subject);
            for diagnostic in held_back {
                self.finding(diagnostic).subjects.push(subject.clone());
            }
            self.out.write_all(text.as_bytes())?;
        }
        if self.streams { self.out.flush() } else { Ok(()) }
    }

    fn finding(&mut self, diagnostic: Diagnostic) -> &mut Finding {
        self.findings.entry(diagnostic.to_string()).or_insert(Finding { diagnostic, subjects: Vec::new() })
    }

    /// Adds what concerns the trees and no one program.
    pub fn add_workspace(&mut self, workspace: &Workspace) -> io::Result<()> {
        for error in workspace.unreadable() {
            self.print(Err(error.into()))?;
        }
        for diagnostic in workspace.warnings() {
            if diagnostic.is_error() {
                self.exit = self.exit.max(Exit::Failure);
            }
            // Standard output is for programs' lines, or for shaders' text.
            if self.style.format == Format::Json || !self.style.only_checks && self.style.format != Format::Sarif {
                io::stderr().write_all(lines::short(&diagnostic).as_bytes())?;
            } else {
                self.finding(diagnostic);
            }
        }
        Ok(())
    }

    /// `remarks` are lines for people, which come before the totals.
    pub fn finish(mut self, remarks: &str) -> io::Result<Exit> {
        // Errors come last, where the reader's eye is.
        self.findings.sort_by_key(|_, finding| finding.diagnostic.is_error());
        let is_text = self.style.format == Format::Text;
        let warnings = self.findings.partition_point(|_, finding| !finding.diagnostic.is_error());
        self.warnings += warnings;
        for Finding { diagnostic, subjects } in self.findings.values() {
            self.out.write_all(self.style.diagnostic(diagnostic, subjects).as_bytes())?;
        }
        if is_text {
            self.out.write_all(remarks.as_bytes())?;
        }
        if self.style.format == Format::Sarif {
            writeln!(self.out, "{:#}", sarif::log(self.findings.values()))?;
        } else if is_text && self.gives_totals && (self.programs > 1 || self.style.is_shared) {
            let programs = counted(self.programs, "program");
            let linked = self.programs - self.failures;
            let warnings = counted(self.warnings, "warning");
            writeln!(self.out, "{programs}: {linked} ok, {} failed, {warnings}", self.failures)?;
        }
        self.out.flush()?;
        if !is_text {
            io::stderr().write_all(remarks.as_bytes())?;
        }
        Ok(self.exit)
    }
}

/// Whoever closed the pipe needs no message about it.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Says on standard error why glslink could not do its work.
pub fn complain(error: &anyhow::Error) {
    let text = match error.downcast_ref() {
        Some(tree::Error::Configuration(found)) => text::diagnostic(found, &[]),
        _ => format!("error: {}", printable(&format!("{error:#}"))),
    };
    // If standard error is closed too, there is no one left to tell.
    _ = writeln!(anstream::stderr(), "{text}");
}
