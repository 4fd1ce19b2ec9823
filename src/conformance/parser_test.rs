//! piglit's parser tests: one shader, with a `[config]` block in a comment that says whether it compiles.

use glslink::st::Context;
use glslink::target::{Api, Version};
use glslink::{Source, Stage, Status, Target};

use super::case::Case;
use super::program::{self, Expectation};
use super::requirements::has_extension;
use super::{Run, Stop};

pub fn run(name: &str, text: &str, stage: Stage) -> Run {
    let block = text.split_once("[config]").and_then(|(_, rest)| rest.split_once("[end config]"));
    let (config, _) = block.ok_or_else(|| Stop::Skip("it has no [config] block".into()))?;
    let setting = |key: &str| config.lines().find_map(|line| Some(line.split_once(key)?.1.strip_prefix(':')?.trim()));
    let required = |key: &str| setting(key).ok_or_else(|| Stop::Fail(format!("its [config] block has no {key}")));
    let (language, extensions) = (required("glsl_version")?, setting("require_extensions").unwrap_or_default());
    let number = language
        .split(|letter: char| letter != '.' && !letter.is_ascii_digit())
        .next()
        .and_then(|number| number.parse::<f64>().ok());
    let number = number
        .map(|number| (number * 100.0).round() as u16)
        .ok_or_else(|| Stop::Fail("its glsl_version is no number".into()))?;
    let (api, version) = match number {
        100 | 300 | 310 | 320 => (Api::Es, Version::es(number)),
        140.. if !language.contains("compatibility") && !extensions.contains("GL_ARB_compatibility") => {
            (Api::Core, Version::desktop(number))
        }
        _ => (Api::Compatibility, Version::desktop(number)),
    };
    let (target, mut shaders) = (Target::generous(api), vec![(stage, Source::new(name, text))]);
    if let Some(unmet) = extensions.split_whitespace().find(|extension| !has_extension(extension, &target, &shaders)) {
        return Err(Stop::Skip(format!("it requires {unmet}")));
    }
    let links = setting("check_link").is_some_and(|value| value.starts_with("true"));
    let expected = match (required("expect_result")?.starts_with("pass"), links) {
        (true, false) => Expectation::Compiles,
        (false, false) => Expectation::Exactly(Status::CompileError),
        (true, true) => Expectation::Exactly(Status::Ok),
        (false, true) => Expectation::Error,
    };
    if links {
        shaders
            .extend(companions(stage, api).iter().map(|&stage| (stage, Source::new(name, companion(stage, version)))));
    }
    let case = Case { shaders, version: (api == Api::Es).then_some(Version::es(100)), ..Case::default() };
    program::build(&mut Context::new(target), &case, false, expected).map(drop)
}

/// The stages without which a shader cannot link.
fn companions(stage: Stage, api: Api) -> &'static [Stage] {
    match (stage, api) {
        (Stage::Vertex, Api::Es) => &[Stage::Fragment],
        (Stage::Fragment, Api::Es) => &[Stage::Vertex],
        (_, Api::Es) => &[],
        (Stage::TessControl, _) => &[Stage::Vertex, Stage::TessEvaluation],
        (Stage::TessEvaluation | Stage::Geometry, _) => &[Stage::Vertex],
        _ => &[],
    }
}

fn companion(stage: Stage, version: Version) -> String {
    let body = match stage {
        Stage::Fragment => "void main() {}",
        Stage::Vertex => "void main() { gl_Position = vec4(0.0); }",
        _ => {
            "#extension GL_ARB_tessellation_shader : require\nlayout(quads) in;\nvoid main() { gl_Position = vec4(0.0); }"
        }
    };
    format!("{}{body}\n", program::version_line(version))
}
