//! Does what a command asks with one program.

use std::path::Path;

use anyhow::Result;
use glslink::diagnostics::{Code, Location};
use glslink::linker::{LinkedProgram, StageLink};
use glslink::{Diagnostic, Status};

use super::arguments::{Link, LowerIo, Reflect};
use super::emit::{self, EmittedStage};
use super::input::{Program, Subject};
use super::opt::Watch;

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
        let (stages, varyings, compile_codes) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            subject,
            status,
            diagnostics,
            compile_codes,
            preprocessed: None,
            printed: None,
            reflected: None,
            stages,
            varyings,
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
pub fn run(program: Program, task: &Task, stem: &Path) -> Result<Report> {
    if matches!(task, Task::Preprocess) {
        return Ok(preprocess(program));
    }
    let Program { subject, shaders, target, mut options } = program;
    let compiled: Vec<_> =
        shaders.iter().map(|(stage, source, preamble)| glslink::compile(*stage, source, &target, preamble)).collect();
    let compiled: Vec<_> = compiled.iter().collect();
    let watch = if let Task::Link(link) = task { link.print_after.as_deref().map(Watch::new) } else { None };
    options.observer = watch.as_ref().map(Watch::observer);
    let outcome = match *task {
        Task::Check | Task::Preprocess => glslink::check(&compiled, &target, &options),
        Task::Reflect(reflect) | Task::Link(Link { reflect, .. }) => {
            (options.lower_io, options.optimize) = (reflect.lower_io == LowerIo::Linker, !reflect.no_optimize);
            glslink::link(&compiled, &target, &options)
        }
    };
    let mut report = Report::new(subject, outcome.status, outcome.diagnostics);
    report.compile_codes.extend(compiled.iter().flat_map(|shader| shader.diagnostics()).map(|found| found.code));
    match (task, outcome.program) {
        (Task::Link(link), Some(mut program)) => {
            report.varyings = std::mem::take(&mut program.varyings);
            let stages = std::mem::take(&mut program.stages);
            report.reflected = link.resources.then_some(program);
            match emit::finalize(stages, link, stem).map_err(anyhow::Error::downcast::<glslink::st::Error>) {
                Ok(stages) => report.stages = stages,
                Err(refusal) => {
                    let refusal = refusal?;
                    let error =
                        Diagnostic::error(code_of(&refusal), format!("the program cannot be finalized: {refusal}"));
                    report.diagnostics.push(error.at(Location::new(&shaders[0].1, 0..0)));
                    report.status = Status::LinkError;
                }
            }
        }
        (_, program) => report.reflected = program,
    }
    Ok(Report { printed: watch.map(Watch::finish), ..report })
}

/// A program can be too large for a pass, or more than the back end can express. Any other failure is glslink's own.
fn code_of(refusal: &glslink::st::Error) -> Code {
    use glslink::nir::PassError::TooLarge;
    use glslink::st::Error::{Driver, Pass};
    let name = match refusal {
        Pass(TooLarge { .. }) | Driver(_) => "program-too-large",
        _ => "internal-error",
    };
    Code::named(name).expect("one of the linker's codes")
}
