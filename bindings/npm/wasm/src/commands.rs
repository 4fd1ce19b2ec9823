//! Does what a request asks with its program.

use std::sync::Arc;

use anyhow::Result;
use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::st::{Key, Variants};
use glslink::tree::{Build, Policy, Settings};
use glslink::{Outcome, Preamble, Source, Status, glsl, spirv};
use serde_json::{Map, Value, json};

use crate::includes::Callback;
use crate::request::{Method, Options, Request};
use crate::{json_parts, refusal};

/// What a method adds to the result of a program that links.
type Fields = Vec<(&'static str, Value)>;

pub fn run(request: Request) -> Value {
    let Request { method, options, .. } = &request;
    let policy = policy(options);
    let build = build(&request, &policy);
    let outcome = if *method == Method::Check { build.check() } else { build.link() };
    let Outcome { mut status, mut diagnostics, program, .. } = outcome;
    policy.apply(&mut status, &mut diagnostics);

    let mut fields = Fields::new();
    if let Some(program) = program.filter(|_| status == Status::Ok) {
        match describe(&program, *method, options) {
            Ok(described) => fields = described,
            Err(error) => {
                let diagnostic = refusal::diagnose(error, build.shaders(), build.target());
                diagnostics.push(diagnostic.expect("only a back end can fail here"));
                status = Status::LinkError;
            }
        }
    }

    let mut result = Map::new();
    result.insert("target".into(), build.target().name().into());
    result.insert("status".into(), status.to_string().into());
    result.insert("diagnostics".into(), diagnostics.iter().map(json_parts::diagnostic).collect());
    result.extend(fields.into_iter().map(|(name, value)| (name.into(), value)));
    result.into()
}

fn policy(options: &Options) -> Policy {
    let mut settings = Settings::default();
    settings.deny = options.deny.iter().map(|code| code.0).collect();
    settings.allow = options.allow.iter().map(|code| code.0).collect();
    settings.warn = options.warn.iter().flat_map(|codes| &codes.0).copied().collect();
    Policy::new(&settings)
}

fn build(request: &Request, policy: &Policy) -> Build {
    let options = &request.options;
    let mut preamble = Preamble::default();
    preamble.defines = options.defines.iter().map(|(name, value)| (name.clone(), value.0.clone())).collect();
    preamble.lints = policy.linting();
    if request.has_include {
        preamble.includer = Some(Arc::new(Callback::default()));
    }

    let mut shaders = Vec::new();
    for shader in &request.shaders {
        let stage = shader.stage.0;
        let file = shader.file.clone().unwrap_or_else(|| format!("<{}>", stage.name()));
        shaders.push((stage, Source::new(file, &shader.source), preamble.clone()));
    }

    let mut link_options = LinkOptions::default();
    link_options.separable = options.separable;
    link_options.feedback_varyings = options.feedback.clone();
    link_options.keep_names = request.method == Method::Glsl && options.minify != Some(true);
    let target = options.target.as_ref().map(|target| target.0.clone());
    Build::new(shaders, target, link_options)
}

fn describe(program: &LinkedProgram, method: Method, options: &Options) -> Result<Fields> {
    match method {
        Method::Check => Ok(Fields::new()),
        Method::Reflect => Ok(reflect(program)),
        Method::Glsl => to_glsl(program, options),
        Method::Spirv => to_spirv(program, options),
    }
}

fn reflect(program: &LinkedProgram) -> Fields {
    vec![("resources", json_parts::resources(&program.resources)), ("limits", json!(program.limits))]
}

fn to_glsl(program: &LinkedProgram, options: &Options) -> Result<Fields> {
    let version = options.version.as_ref().expect("a request without one is refused");
    let mut glsl_options = glsl::Options::new(version.0);
    glsl_options.minify = options.minify == Some(true);
    let translation = glsl::translate(program, &Key::default(), &glsl_options)?;
    let stages = translation.shaders.iter().map(|shader| json!({ "stage": shader.stage, "source": shader.text }));
    Ok(vec![("stages", stages.collect()), ("map", json!(translation.map))])
}

fn to_spirv(program: &LinkedProgram, options: &Options) -> Result<Fields> {
    let mut spirv_options = spirv::Options::default();
    if let Some(vulkan) = &options.vulkan {
        spirv_options.vulkan = vulkan.0;
    }
    if let Some(layout) = &options.layout {
        spirv_options.layout = layout.0;
    }
    let backend = spirv::Backend::default().with_options(spirv_options);
    let variant = Variants::of(program, backend)?.get(&Key::default())?;
    let stages = variant.stages().iter();
    let stages =
        stages.map(|(stage, module)| json!({ "stage": stage.stage(), "words": module.words, "map": module.map }));
    Ok(vec![("stages", stages.collect())])
}
