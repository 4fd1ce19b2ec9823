//! The rules for reading the framebuffer, which need the whole fragment shader.

use super::context::Context;
use crate::diagnostics::codes;
use crate::frontend::language as feature;
use crate::nir::interface::Declaration;
use crate::nir::{Builtin, StageLayout};

pub fn check_fetches(cx: &mut Context<'_>, declarations: &[Declaration], layout: &StageLayout) {
    for declaration in declarations {
        let Declaration { name, qualifiers, builtin, span, usage, .. } = declaration;
        if qualifiers.fetch && !qualifiers.noncoherent && !cx.has(feature::COHERENT_FETCH) {
            cx.reporter.error(codes::LAYOUT, *span, format!("`{name}` must be declared `layout(noncoherent)`"));
            cx.reporter
                .help(|| Some("a coherent fetch needs `#extension GL_EXT_shader_framebuffer_fetch : enable`".into()));
        }
        if let (Some(Builtin::LastFragDepth | Builtin::LastFragStencil), Some(read)) = (builtin, usage.read)
            && layout.early_fragment_tests
        {
            cx.reporter.error(codes::LAYOUT, read, format!("`{name}` cannot be read with `early_fragment_tests`"));
        }
    }
}
