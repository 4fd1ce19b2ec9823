//! Runs one case after another in this process, on one device.

use std::path::{Path, PathBuf};

use glslink::nir::lower::Form;
use glslink::st::Context;
use glslink::target::Api;
use glslink::{Source, Stage, Status, Target, spirv};

use super::case::Case;
use super::program::{self, Expectation};
use super::requirements::Requirements;
use super::session::Session;
use super::vulkan::Gpu;
use super::{Outcome, Run, Stop, parser_test, words};

/// A device that is opened when a case first draws.
pub struct LazyGpu {
    name: Option<String>,
    /// What its back end asks of the IR.
    form: Form,
    /// The layout and version of its modules. The device says the rest.
    spirv: spirv::Options,
    opened: Option<Result<Gpu, String>>,
}

impl LazyGpu {
    pub fn get(&mut self) -> Run<&mut Gpu> {
        let opened = self.opened.get_or_insert_with(|| {
            let mut gpu = Gpu::open(self.name.as_deref(), self.spirv)?;
            gpu.backend = gpu.backend.with_form(self.form);
            Ok(gpu)
        });
        // A device that was asked for by name must be there, or a misspelling would skip a whole run.
        let stop = if self.name.is_some() { Stop::Fail } else { Stop::Skip };
        opened.as_mut().map_err(|reason| stop(reason.clone()))
    }
}

pub struct Runner {
    gpu: LazyGpu,
    /// Where the frames of failed cases go.
    failures: Option<PathBuf>,
}

/// The stage of a parser test at this path.
pub fn stage_of(path: &Path) -> Option<Stage> {
    Stage::ALL
        .iter()
        .copied()
        .find(|stage| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(stage.extension())))
}

impl Runner {
    pub fn new(device: Option<String>, failures: Option<PathBuf>) -> Self {
        Self {
            gpu: LazyGpu { name: device, form: Form::empty(), spirv: spirv::Options::default(), opened: None },
            failures,
        }
    }

    /// The same runner, drawing with IR in this form.
    pub fn with_form(mut self, form: Form) -> Self {
        self.gpu.form = form;
        self
    }

    /// The same runner, drawing with modules of this layout and version.
    pub fn with_spirv(mut self, options: spirv::Options) -> Self {
        self.gpu.spirv = options;
        self
    }

    pub fn run(&mut self, path: &Path) -> Outcome {
        match std::fs::read(path) {
            Ok(bytes) => self.run_text(path, &String::from_utf8_lossy(&bytes)),
            Err(error) => Err(Stop::Fail(format!("cannot read it: {error}"))).into(),
        }
    }

    pub fn run_text(&mut self, path: &Path, text: &str) -> Outcome {
        let name = path.display().to_string();
        let ran = match stage_of(path) {
            Some(stage) => parser_test::run(&name, text, stage),
            None => self.shader_test(&name, &Case::shader_test(&name, text)),
        };
        if let Some(Ok(gpu)) = &mut self.gpu.opened {
            gpu.end_case();
        }
        ran.into()
    }

    fn shader_test(&mut self, name: &str, case: &Case) -> Run {
        let is_known =
            |heading: &str| matches!(heading, "" | "require" | "test" | "vertex data") || heading.ends_with("spirv");
        if let Some((heading, _)) = case.sections.iter().find(|(heading, _)| !is_known(heading)) {
            return Err(Stop::Skip(format!("the runner has no section [{heading}]")));
        }
        let section = |wanted: &str| case.sections.iter().find(|(heading, _)| heading == wanted).map(|(_, body)| body);
        let text = |heading| section(heading).map_or("", Source::text);
        if case.shaders.is_empty() && text("test").is_empty() {
            return Err(Stop::Skip("it has no shader and no [test] section".into()));
        }
        let target = Target::generous(case.api.unwrap_or(Api::Compatibility));
        let requirements = Requirements::check(text("require"), &target, &case.shaders)?;
        let stated = text("").lines().find_map(|line| Expectation::named(line.strip_prefix("# expect:")?.trim()));
        let fails = text("test").lines().any(|line| words::split(line).starts_with(&["link", "error"]));
        let expected = stated.unwrap_or(Expectation::Exactly(if fails { Status::LinkError } else { Status::Ok }));
        let mut gl = Context::new(target);
        let (Some(programs), Some(script)) =
            (program::build(&mut gl, case, requirements.pipeline, expected)?, section("test"))
        else {
            return Ok(());
        };
        let mut session = Session::new(gl, programs, case, text("vertex data"), requirements.size, &mut self.gpu)?;
        match (session.run(script), &self.failures) {
            (Err(Stop::Fail(reason)), Some(folder)) => {
                let path =
                    folder.join(name.trim_start_matches(['.', '/', '\\']).replace(['/', '\\', ':'], "@") + ".png");
                Err(Stop::Fail(match session.frame().save_png(&path) {
                    Ok(()) => format!("{reason}; the frame is in {}", path.display()),
                    Err(error) => format!("{reason}; cannot write {}: {error}", path.display()),
                }))
            }
            (ran, _) => ran,
        }
    }
}
