//! Names the cause of errors that come from a whole shader being written for something else.

use super::preprocess::Unit;
use super::token::{Kind, Token};
use crate::Diagnostic;

const VULKAN_WORDS: [&str; 7] = [
    "push_constant",
    "constant_id",
    "input_attachment_index",
    "subpassInput",
    "gl_VertexIndex",
    "gl_InstanceIndex",
    "local_size_x_id",
];

/// Vulkan's types for a texture without a sampler, and the other way round.
const VULKAN_TYPES: [&str; 6] = ["texture2D", "texture3D", "textureCube", "texture2DArray", "sampler", "samplerShadow"];

/// Gives the first error the help that explains them all.
pub fn explain(unit: &Unit, diagnostics: &mut [Diagnostic]) {
    if let Some(first) = diagnostics.iter_mut().find(|found| found.is_error())
        && let Some(word) = vulkan_word(unit)
    {
        first.help = Some(format!("`{word}` belongs to Vulkan's dialect of GLSL, which OpenGL does not accept"));
    }
}

fn vulkan_word(unit: &Unit) -> Option<&str> {
    let spelling = |token: &Token| unit.symbols.spelling(token);
    let mut is_in_layout = false;
    for window in unit.tokens.windows(3) {
        let [before, token, after] = window else { continue };
        is_in_layout = (is_in_layout || spelling(before) == "layout") && token.kind != Kind::RightParen;
        let word = spelling(token);
        let is_vulkan = match word {
            "set" => is_in_layout && after.kind == Kind::Assign,
            _ if VULKAN_TYPES.contains(&word) => spelling(before) == "uniform" && after.kind == Kind::Word,
            _ => VULKAN_WORDS.contains(&word) && (is_in_layout || word.starts_with("gl_") || after.kind == Kind::Word),
        };
        if is_vulkan {
            return Some(word);
        }
    }
    None
}
