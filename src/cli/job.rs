//! Does what a command asks with one program.

use std::path::Path;

use anyhow::Result;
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
    pub preprocessed: Option<String>,
    /// The program whose resources are to be shown.
    pub reflected: Option<LinkedProgram>,
    pub stages: Vec<EmittedStage>,
    pub varyings: Vec<StageLink>,
    /// The IR that `--print-after` asks for.
    pub printed: Option<String>,
}

impl Report {
    pub fn new(subject: Subject, status: Status, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            subject,
            status,
            diagnostics,
            preprocessed: None,
            reflected: None,
            stages: Vec::new(),
            varyings: Vec::new(),
            printed: None,
        }
    }
}

fn preprocess(Program { subject, build }: Program) -> Report {
    let (text, diagnostics) = build.preprocess();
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

    let Program { subject, mut build } = program;
    for index in 0..build.shaders().len() {
        build.compile(index);
        trace.end_step(FRONT_END);
    }

    build.options.observer = trace.observer();
    let outcome = match *task {
        Task::Check | Task::Preprocess => build.check(),
        Task::Reflect(reflect) | Task::Link(Link { reflect, .. }) => {
            build.options.lower_io = reflect.lower_io == LowerIo::Linker;
            build.options.optimize = !reflect.no_optimize;
            build.options.keep_names = matches!(task, Task::Link(Link { glsl_version: Some(_), minify: false, .. }));
            build.link()
        }
    };
    trace.end_step("(rest of linking)");

    let mut report = Report::new(subject, outcome.status, outcome.diagnostics);
    match (task, outcome.program) {
        (Task::Link(link), Some(mut program)) => {
            report.varyings = std::mem::take(&mut program.varyings);
            match emit::emit(&mut program, link, stem, &trace) {
                Ok(stages) => report.stages = stages,
                Err(error) => {
                    report.diagnostics.push(refusal::diagnose(error, build.shaders(), build.target())?);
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
