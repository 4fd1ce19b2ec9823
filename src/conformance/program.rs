//! Builds a case's programs through the state tracker, and holds the outcome against what the case expects.

use glslink::st::{Context, GlError};
use glslink::target::Version;
use glslink::{Preamble, Stage, Status};

use super::case::Case;
use super::{Run, Stop};

impl From<GlError> for Stop {
    fn from(error: GlError) -> Self {
        Self::Fail(format!("the state tracker raised {error}"))
    }
}

/// What a case says of compiling and linking.
#[derive(Clone, Copy, PartialEq)]
pub enum Expectation {
    Exactly(Status),
    /// It compiles, whether or not it links.
    Compiles,
    /// Compiling or linking fails.
    Error,
}

impl Expectation {
    pub fn named(name: &str) -> Option<Self> {
        let exact = [Status::Ok, Status::CompileError, Status::LinkError].into_iter().find(|it| it.to_string() == name);
        exact.map(Self::Exactly).or([("compiles", Self::Compiles), ("error", Self::Error)]
            .into_iter()
            .find_map(|it| (it.0 == name).then_some(it.1)))
    }

    fn allows(self, status: Status) -> bool {
        match self {
            Self::Exactly(expected) => status == expected,
            Self::Compiles => status != Status::CompileError,
            Self::Error => status != Status::Ok,
        }
    }
}

/// Makes the case's program, or its pipeline of programs, current. Gives them, unless they fail as expected.
pub fn build(gl: &mut Context, case: &Case, pipeline: bool, expected: Expectation) -> Run<Option<Vec<u32>>> {
    let mut groups: Vec<&[Stage]> = if pipeline { Stage::ALL.chunks(1).collect() } else { vec![Stage::ALL] };
    groups.retain(|stages| case.shaders.iter().any(|(stage, _)| stages.contains(stage)));
    let (mut programs, bound) = (Vec::new(), gl.generate_pipeline());
    gl.bind_pipeline(bound)?;
    for stages in groups {
        let program = gl.create_program();
        gl.set_separable(program, pipeline || case.options.separable)?;
        let status = link(gl, program, case, stages)?;
        if status != Status::Ok {
            return if expected.allows(status) { Ok(None) } else { Err(explain(gl, program, case, status)?) };
        }
        if pipeline { gl.use_program_stages(bound, stages, program) } else { gl.use_program(program) }?;
        programs.push(program);
    }
    if expected.allows(Status::Ok) { Ok(Some(programs)) } else { Err(Stop::Fail("it links, but should not".into())) }
}

pub fn version_line(version: Version) -> String {
    format!("#version {}{}\n", version.number, if version.es && version.number > 100 { " es" } else { "" })
}

fn link(gl: &mut Context, program: u32, case: &Case, stages: &[Stage]) -> Run<Status> {
    for (stage, source) in case.shaders.iter().filter(|(stage, _)| stages.contains(stage)) {
        let is_version =
            |line: &str| line.split_once('#').is_some_and(|(_, rest)| rest.trim_start().starts_with("version"));
        let version =
            case.version.filter(|_| !source.text().lines().any(is_version)).map_or(String::new(), version_line);
        let shader = gl.create_shader(*stage);
        gl.shader_source(shader, version + source.text())?;
        gl.compile_shader(shader)?;
        if !gl.shader(shader)?.is_compiled() {
            return Ok(Status::CompileError);
        }
        if gl.attach_shader(program, shader).is_err() {
            return Ok(Status::LinkError);
        }
    }
    gl.bind_attribute(program, "piglit_vertex", 0)?;
    gl.bind_attribute(program, "piglit_texcoord", 1)?;
    gl.set_feedback_varyings(program, case.options.feedback_varyings.clone(), case.options.feedback_mode)?;
    gl.link_program(program)?;
    Ok(if gl.program(program)?.is_linked() { Status::Ok } else { Status::LinkError })
}

/// The first error. An info log counts lines from each shader's start, so this checks again to name the file's.
fn explain(gl: &Context, program: u32, case: &Case, status: Status) -> Run<Stop> {
    let (mut preamble, program) = (Preamble::default(), gl.program(program)?);
    preamble.version = case.version;
    let compiled: Vec<_> =
        case.shaders.iter().map(|(stage, source)| glslink::compile(*stage, source, gl.target(), &preamble)).collect();
    let outcome = glslink::check(&compiled.iter().collect::<Vec<_>>(), gl.target(), program.options());
    let error = outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).map(ToString::to_string);
    Ok(Stop::Fail(format!("{status}: {}", error.as_deref().unwrap_or(program.info_log()).trim_end())))
}
