//! A case's `[require]` section: whether it can run here, and how.

use glslink::target::{Api, Extension, Limit};
use glslink::{Source, Stage, Target};

use super::words::{self, compare};
use super::{Run, Stop};

pub struct Requirements {
    /// The window's width and height.
    pub size: [u32; 2],
    /// Whether each stage is a program of its own, in a pipeline.
    pub pipeline: bool,
}

impl Requirements {
    /// Reads the section, and skips the case if a requirement is not met. As in piglit, other lines are comments.
    pub fn check(section: &str, target: &Target, shaders: &[(Stage, Source)]) -> Run<Self> {
        let mut requirements = Self { size: [250; 2], pipeline: false };
        let newest = if target.api() == Api::Es { 3.2 } else { 4.6 };
        for line in section.lines() {
            let met = match words::split(line)[..] {
                ["SIZE", ref size @ ..] => {
                    requirements.size = words::counts(size)?;
                    true
                }
                ["SSO", "ENABLED"] => {
                    requirements.pipeline = true;
                    true
                }
                ["SPIRV", "ONLY"] => false,
                ["GL" | "GLSL", .., operator @ ("<" | "<=" | "==" | ">=" | ">"), version] => {
                    version.parse().map_or(Ok(true), |version| compare(newest, operator, version))?
                }
                ["INT", limit, operator, value] | [limit, operator, value] if limit.starts_with("GL_M") => {
                    match Limit::named(limit) {
                        Some(limit) => {
                            compare(target.limit(limit).into(), operator, value.parse().unwrap_or(f64::NAN))?
                        }
                        None => false,
                    }
                }
                [name] if name.starts_with("GL_") || name.starts_with("!GL_") => has_extension(name, target, shaders),
                _ => true,
            };
            if !met {
                return Err(Stop::Skip(format!("it requires {}", line.trim())));
            }
        }
        Ok(requirements)
    }
}

/// Whether a requirement such as `GL_ARB_gpu_shader5` or `!GL_ARB_gpu_shader5` is met.
///
/// An extension that no shader names concerns only the commands, and a command that the runner lacks is a skip.
pub fn has_extension(requirement: &str, target: &Target, shaders: &[(Stage, Source)]) -> bool {
    let name = requirement.trim_start_matches('!');
    let enables = |line: &str| line.contains("extension") && line.trim_start().starts_with('#') && line.contains(name);
    let supported = match Extension::named(name) {
        Some(extension) => target.supports(extension),
        None => !shaders.iter().any(|(_, source)| source.text().lines().any(enables)),
    };
    supported == (name == requirement)
}
