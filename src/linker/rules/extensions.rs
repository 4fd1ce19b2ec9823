//! The layout declarations of extensions that exclude each other across shaders.

use crate::diagnostics::codes;
use crate::linker::declare::{Declared, DeclaredStage};
use crate::linker::reporter::SourceSpan;
use crate::nir::interface::HandleLayout;

impl Declared<'_> {
    pub(super) fn check_one_kind_of_local_size(&self, compute: &DeclaredStage) {
        let declaration = |is_variable: bool| {
            let mut objects = compute.compiled().filter(|object| object.ir.layout.variable_local_size == is_variable);
            objects.find_map(|object| Some(SourceSpan::new(object, object.interface.layout_spans.local_size?)))
        };
        if let (Some(variable), Some(fixed)) = (declaration(true), declaration(false)) {
            let message = "the compute shader's local size is variable here, but fixed in another shader";
            self.reporter.conflict(variable, fixed, codes::STAGE_LAYOUT_MISMATCH, message);
        }
    }

    /// Samplers cannot be both bindless and bound by default, anywhere in the program. Nor can images.
    pub(super) fn check_handle_defaults(&self) {
        let declaration = |wanted: HandleLayout| {
            self.stages().iter().flat_map(|stage| stage.compiled()).find_map(|object| {
                let &(_, span) = object.interface.handle_defaults.iter().find(|&&(stated, _)| stated == wanted)?;
                Some(SourceSpan::new(object, span))
            })
        };
        for of_images in [false, true] {
            let [bindless, bound] = [true, false].map(|is_bindless| HandleLayout { is_bindless, of_images });
            if let (Some(here), Some(there)) = (declaration(bound), declaration(bindless)) {
                let message =
                    format!("the default is `{}` here, but also `{}`", bound.qualifier(), bindless.qualifier());
                self.reporter.conflict(here, there, codes::STAGE_LAYOUT_MISMATCH, message);
            }
        }
    }
}
