//! The diagnostic for a program that links, but that a back end refuses.

use anyhow::Result;
use glslink::diagnostics::{Code, Location};
use glslink::nir::PassError;
use glslink::{Diagnostic, Preamble, Source, Stage, Target, glsl, st};

type Shader = (Stage, Source, Preamble);

/// Any other error, such as a file that cannot be written, is no fault of the program, and is passed on.
pub fn diagnose(error: anyhow::Error, shaders: &[Shader], target: &Target) -> Result<Diagnostic> {
    let (_, first_source, _) = &shaders[0];
    let start = Location::new(first_source, 0..0);
    let refusal: st::Error = match error.downcast() {
        Ok(glsl::Error::Pass(failure)) => failure.into(),
        Ok(refusal) => {
            let location = locate(&refusal, shaders, target).unwrap_or(start);
            return Ok(Diagnostic::error(code("inexpressible"), refusal.to_string()).at(location));
        }
        Err(other) => other.downcast()?,
    };
    // A program can be too large for a pass, or more than the back end can express. Any other failure is glslink's own.
    let name = match refusal {
        st::Error::Pass(PassError::TooLarge { .. }) | st::Error::Driver(_) => "program-too-large",
        _ => "internal-error",
    };
    Ok(Diagnostic::error(code(name), format!("the program cannot be finalized: {refusal}")).at(start))
}

/// The optimiser moves code between stages, so the cause may stand in another than the one that was refused.
fn locate(refusal: &glsl::Error, shaders: &[Shader], target: &Target) -> Option<Location> {
    let (own, others): (Vec<_>, Vec<_>) = shaders.iter().partition(|(stage, ..)| refusal.stage() == Some(*stage));
    let cause_in =
        |(stage, source, preamble): &&Shader| refusal.locate(&glslink::analyze(*stage, source, target, preamble).1);
    let cause = own.iter().chain(&others).find_map(cause_in);
    cause.or_else(|| own.first().map(|(_, source, _)| Location::new(source, 0..0)))
}

fn code(name: &str) -> Code {
    Code::named(name).expect("one of the linker's codes")
}
