//! A pass that could not run, and how the linker reports it.

use crate::Stage;
use crate::diagnostics::{Diagnostic, codes};
use crate::nir::{PassError, Shader};

/// A pass's error, with the stage that the pass was working on.
#[derive(Debug)]
pub(super) struct PassFailure {
    pub stage: Stage,
    /// The next stage, if the pass was working on both.
    pub consumer: Option<Stage>,
    pub error: PassError,
}

/// Runs passes on one stage.
pub(super) fn run_on<T>(
    shader: &mut Shader,
    passes: impl FnOnce(&mut Shader) -> Result<T, PassError>,
) -> Result<T, PassFailure> {
    passes(shader).map_err(|error| PassFailure { stage: shader.stage, consumer: None, error })
}

/// Runs a pass on a producer and its consumer.
pub(super) fn run_on_both<T>(
    producer: &mut Shader,
    consumer: &mut Shader,
    pass: impl FnOnce(&mut Shader, &mut Shader) -> Result<T, PassError>,
) -> Result<T, PassFailure> {
    pass(producer, consumer).map_err(|error| PassFailure {
        stage: producer.stage,
        consumer: Some(consumer.stage),
        error,
    })
}

impl PassFailure {
    /// A program can be too large for a pass. Any other failure is a fault in glslink, and not in the program.
    pub fn diagnostic(&self) -> Diagnostic {
        let error = &self.error;
        let subject = match self.consumer {
            Some(consumer) => format!("the {} and {consumer} shaders", self.stage),
            None => format!("the {} shader", self.stage),
        };
        match error {
            PassError::TooLarge { .. } => {
                Diagnostic::error(codes::PROGRAM_TOO_LARGE, format!("{subject} cannot be linked: {error}"))
            }
            _ => Diagnostic::error(codes::INTERNAL_ERROR, format!("internal error while linking {subject}: {error}"))
                .with_help("this is a fault in glslink; please report it with the program"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linker::optimize::cross_stage::{Options, optimize_across_stages};
    use crate::nir::parse_stages;

    #[test]
    fn a_broken_contract_is_an_internal_error_of_its_own_stage() {
        let text = "shader vertex\nproperties (INLINED|NO_COPIES)\nfunction @main()\n\
                    shader fragment\nproperties (INLINED|NO_COPIES)\nfunction @main()\n";
        let mut stages = parse_stages(text).unwrap();
        let failure = run_on(&mut stages[1], crate::nir::lower::lower_io_passes).unwrap_err();
        let diagnostic = failure.diagnostic();
        assert_eq!(diagnostic.code, codes::INTERNAL_ERROR);
        assert!(diagnostic.message.contains("the fragment shader: `lower_io_passes` needs"), "{diagnostic}");
    }

    #[test]
    fn a_failure_between_later_stages_does_not_blame_the_first() {
        let text = "shader vertex\nproperties (INLINED|NO_COPIES)\nfunction @main()\n\
                    shader geometry\nproperties (INLINED|NO_COPIES)\nfunction @main()\n\
                    shader fragment\nproperties (NO_COPIES)\nfunction @main()\n";
        let mut stages = parse_stages(text).unwrap();
        let mut stages: Vec<_> = stages.iter_mut().collect();
        let diagnostic = optimize_across_stages(&mut stages, &Options::UNLIMITED).unwrap_err().diagnostic();
        assert_eq!(diagnostic.code, codes::INTERNAL_ERROR);
        assert!(diagnostic.message.contains("the geometry and fragment shaders"), "{diagnostic}");
    }
}
