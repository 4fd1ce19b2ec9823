//! Does what a command asks with one program.

use std::path::Path;

use anyhow::Result;
use glslink::diagnostics::Code;
use glslink::linker::{LinkedProgram, StageLink};
use glslink::{Diagnostic, Status};

use super::arguments::{Link, LowerIo, Reflect};
use super::emit::{self, EmittedStage};
use super::input::{Program, Subject};
use super::refusal;
use super::trace::{Timings, Trace};

/// What `--time-passes` calls preprocessing, parsing, checking and lowering to IR.
const FRONT_END: &str = "(front end)";

pub enum Task<'a> {
    Preprocess,
    Check,
    Reflect(&'a Reflect),
    Link(&'a Link),
}

/// What there is to say about one program.
pub struct Report {
    pub subject: Subject,
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    /// The codes of the diagnostics that compiling gave.
    pub compile_codes: Vec<Code>,
    pub preprocessed: Option<String>,
    /// The program whose resources are to be shown.
    pub reflected: Option<LinkedProgram>,
    pub stages: Vec<EmittedStage>,
    pub varyings: Vec<StageLink>,
    /// The IR that `--print-after` asks for.
    pub printed: Option<String>,
}

impl Report {
    fn new(subject: Subject, status: Status, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            subject,
            status,
            diagnostics,
            compile_codes: Vec::new(),
            preprocessed: None,
            reflected: None,
            stages: Vec::new(),
            varyings: Vec::new(),
            printed: None,
        }
    }
}

fn preprocess(Program { subject, shaders, target, .. }: Program) -> Report {
    let each = shaders.iter().map(|(stage, source, preamble)| glslink::preprocess(*stage, source, &target, preamble));
    let (text, diagnostics): (String, Vec<_>) = each.unzip();
    let diagnostics = diagnostics.concat();
    let status = if diagnostics.iter().any(Diagnostic::is_error) { Status::CompileError } else { Status::Ok };
    Report { preprocessed: Some(text), ..Report::new(subject, status, diagnostics) }
}

/// `stem` is what the names of the program's output files start with.
pub fn run(program: Program, task: &Task, stem: &Path, timings: Option<&Timings>) -> Result<Report> {
    let print_after = match task {
        Task::Link(link) => link.print_after.as_deref(),
        _ => None,
    };
    let trace = Trace::start(print_after, timings);
    if matches!(task, Task::Preprocess) {
        let report = preprocess(program);
        trace.end_step(FRONT_END);
        return Ok(report);
    }

    let Program { subject, shaders, target, mut options } = program;
    let mut compiled = Vec::new();
    for (stage, source, preamble) in &shaders {
        compiled.push(glslink::compile(*stage, source, &target, preamble));
        trace.end_step(FRONT_END);
    }
    let compiled: Vec<_> = compiled.iter().collect();

    options.observer = trace.observer();
    let outcome = match *task {
        Task::Check | Task::Preprocess => glslink::check(&compiled, &target, &options),
        Task::Reflect(reflect) | Task::Link(Link { reflect, .. }) => {
            options.lower_io = reflect.lower_io == LowerIo::Linker;
            options.optimize = !reflect.no_optimize;
            options.keep_names = matches!(task, Task::Link(Link { glsl_version: Some(_), minify: false, .. }));
            glslink::link(&compiled, &target, &options)
        }
    };
    trace.end_step("(rest of linking)");

    let mut report = Report::new(subject, outcome.status, outcome.diagnostics);
    report.compile_codes.extend(compiled.iter().flat_map(|shader| shader.diagnostics()).map(|found| found.code));
    match (task, outcome.program) {
        (Task::Link(link), Some(mut program)) => {
            report.varyings = std::mem::take(&mut program.varyings);
            match emit::emit(&mut program, link, stem, &trace) {
                Ok(stages) => report.stages = stages,
                Err(error) => {
                    report.diagnostics.push(refusal::diagnose(error, &shaders, &target)?);
                    report.status = Status::LinkError;
                }
            }
            report.reflected = link.resources.then_some(program);
        }
        (_, program) => report.reflected = program,
    }
    report.printed = trace.into_printed();
    Ok(report)
}
