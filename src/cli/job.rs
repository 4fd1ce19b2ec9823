//! Does what a command asks with one program.

use std::path::Path;

use anyhow::Result;
use glslink::diagnostics::{Code, Location};
use glslink::linker::{LinkedProgram, StageLink};
use glslink::{Diagnostic, Status};

use super::Exit;
use super::arguments::{Link, LowerIo, Reflect};
use super::emit::{self, EmittedStage};
use super::input::Program;
use super::opt::Watch;

pub enum Task<'a> {
    Check,
    Reflect(&'a Reflect),
    Link(&'a Link),
}

/// What there is to say about one program.
pub struct Report {
    pub name: String,
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    /// The program whose resources are to be shown.
    pub reflected: Option<LinkedProgram>,
    pub stages: Vec<EmittedStage>,
    pub varyings: Vec<StageLink>,
    /// The IR that `--print-after` asks for.
    pub printed: Option<String>,
}

impl Report {
    pub fn exit(&self) -> Exit {
        if self.status == Status::Ok { Exit::Success } else { Exit::Failure }
    }
}

/// `stem` is what the names of the program's output files start with.
pub fn run(
    Program { name, shaders, target, preamble, mut options }: Program,
    task: &Task,
    stem: &Path,
) -> Result<Report> {
    let compiled: Vec<_> =
        shaders.iter().map(|(stage, source)| glslink::compile(*stage, source, &target, &preamble)).collect();
    let compiled: Vec<_> = compiled.iter().collect();
    let watch = if let Task::Link(link) = task { link.print_after.as_deref().map(Watch::new) } else { None };
    options.observer = watch.as_ref().map(Watch::observer);
    let outcome = match *task {
        Task::Check => glslink::check(&compiled, &target, &options),
        Task::Reflect(reflect) | Task::Link(Link { reflect, .. }) => {
            (options.lower_io, options.optimize) = (reflect.lower_io == LowerIo::Linker, !reflect.no_optimize);
            glslink::link(&compiled, &target, &options)
        }
    };
    let (status, diagnostics) = (outcome.status, outcome.diagnostics);
    let mut report =
        Report { name, status, diagnostics, reflected: None, stages: Vec::new(), varyings: Vec::new(), printed: None };
    match (task, outcome.program) {
        (Task::Link(link), Some(mut program)) => {
            report.varyings = std::mem::take(&mut program.varyings);
            match emit::finalize(program, link, stem).map_err(anyhow::Error::downcast::<glslink::st::Error>) {
                Ok(stages) => report.stages = stages,
                Err(refusal) => {
                    let code = Code::named("program-too-large").expect("one of the linker's codes");
                    let error = Diagnostic::error(code, format!("the program cannot be finalized: {}", refusal?));
                    report.diagnostics.push(error.at(Location::new(&shaders[0].1, 0..0)));
                    report.status = Status::LinkError;
                }
            }
        }
        (_, program) => report.reflected = program,
    }
    Ok(Report { printed: watch.map(Watch::finish), ..report })
}
