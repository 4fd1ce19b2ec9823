//! WebGL's link rules about the names of uniforms and attributes.

use crate::Stage;
use crate::diagnostics::{Diagnostic, codes};
use crate::linker::declare::{Declared, Scope};
use crate::linker::leaves::is_aggregate;
use crate::nir::{Mode, Type, TypeKind, Types};
use crate::target::WebGl;

impl Declared<'_> {
    pub(super) fn check_webgl_names(&self, version: WebGl) {
        self.check_attribute_names();
        self.check_uniform_name_lengths(version.longest_name());
    }

    /// An attribute that is used cannot have the name of a uniform, even of one in the other stage.
    fn check_attribute_names(&self) {
        for (_, attribute) in self.symbols.generic(Stage::Vertex, Mode::Input).filter(|(_, it)| it.uses.any()) {
            let namesake = self.symbols.named(Scope::Program, attribute.name).map(|id| &self.symbols.globals[id]);
            if let Some(uniform) = namesake.filter(|it| it.mode == Mode::Uniform) {
                let message = format!("in WebGL `{}` cannot name both a uniform and an attribute", uniform.name);
                self.reporter.conflict(uniform.span, attribute.span, codes::STORAGE_MISMATCH, message);
            }
        }
    }

    /// Such a program links, but the page cannot set the uniform.
    fn check_uniform_name_lengths(&self, longest: usize) {
        for (_, uniform) in self.symbols.uniforms().filter(|(_, uniform)| uniform.uses.any()) {
            let length = uniform.name.len() + longest_path(&self.symbols.types, uniform.ty);
            if length > longest {
                let message = format!(
                    "a part of this uniform has a name of {length} characters, but WebGL looks up only {longest}"
                );
                self.reporter.add(uniform.span.attach(Diagnostic::warning(codes::UNIFORM_NAME_TOO_LONG, message)));
            }
        }
    }
}

/// The length of the longest `[1].member` that must follow the name of a variable of this type.
fn longest_path(types: &Types, ty: Type) -> usize {
    match types.kind(ty) {
        TypeKind::Array(element, Some(length)) if is_aggregate(types, element) => {
            format!("[{}]", length - 1).len() + longest_path(types, element)
        }
        TypeKind::Struct(structure) => {
            let paths =
                structure.fields.iter().map(|field| ".".len() + field.name.len() + longest_path(types, field.ty));
            paths.fold(0, usize::max)
        }
        _ => 0,
    }
}
