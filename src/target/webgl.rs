//! The versions of WebGL, and the extensions of its registry that change the shading language.

use super::Limit::{self, *};
use super::{Extension, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WebGl {
    One,
    Two,
}

impl WebGl {
    pub(super) fn named(target: &str) -> Option<Self> {
        match target {
            "webgl1" => Some(Self::One),
            "webgl2" => Some(Self::Two),
            _ => None,
        }
    }

    /// The most characters in a token, and in the name by which a uniform is looked up.
    pub fn longest_name(self) -> usize {
        match self {
            Self::One => 256,
            Self::Two => 1024,
        }
    }
}

struct BrowserExtension {
    /// What a page passes to `getExtension`.
    name: &'static str,
    /// What a shader's `#extension` names.
    directive: &'static str,
    versions: &'static [WebGl],
    /// The least limits of a browser that has it.
    minimums: &'static [(Limit, i32)],
}

const ONE: &[WebGl] = &[WebGl::One];
const TWO: &[WebGl] = &[WebGl::Two];
const BOTH: &[WebGl] = &[WebGl::One, WebGl::Two];

const fn row(name: &'static str, directive: &'static str, versions: &'static [WebGl]) -> BrowserExtension {
    BrowserExtension { name, directive, versions, minimums: &[] }
}

/// The ratified and the community-approved ones. Browsers offer drafts only behind a flag.
#[rustfmt::skip]
const BROWSER_EXTENSIONS: &[BrowserExtension] = &[
    row("EXT_conservative_depth", "GL_EXT_conservative_depth", TWO),
    row("EXT_frag_depth", "GL_EXT_frag_depth", ONE),
    row("EXT_shader_texture_lod", "GL_EXT_shader_texture_lod", ONE),
    row("NV_shader_noperspective_interpolation", "GL_NV_shader_noperspective_interpolation", TWO),
    row("OES_sample_variables", "GL_OES_sample_variables", TWO),
    row("OES_shader_multisample_interpolation", "GL_OES_shader_multisample_interpolation", TWO),
    row("OES_standard_derivatives", "GL_OES_standard_derivatives", ONE),
    row("OVR_multiview2", "GL_OVR_multiview2", TWO),
    row("WEBGL_blend_func_extended", "GL_EXT_blend_func_extended", BOTH).with(&[(DualSourceDrawBuffers, 1)]),
    // A browser may have no cull distances. One that has any has eight.
    row("WEBGL_clip_cull_distance", "GL_ANGLE_clip_cull_distance", TWO)
        .with(&[(ClipDistances, 8), (CullDistances, 8), (CombinedClipAndCullDistances, 8)]),
    row("WEBGL_draw_buffers", "GL_EXT_draw_buffers", ONE).with(&[(DrawBuffers, 4), (ColorAttachments, 4)]),
    row("WEBGL_multi_draw", "GL_ANGLE_multi_draw", BOTH),
];

impl BrowserExtension {
    const fn with(self, minimums: &'static [(Limit, i32)]) -> Self {
        Self { minimums, ..self }
    }

    fn is_called(&self, name: &str) -> bool {
        name == "all" || name == self.name || name == self.directive
    }
}

impl Target {
    /// The extensions that browsers have for this target, by the names that `getExtension` takes. [`Target::named`]
    /// takes them after a `+`. Only a WebGL target has any.
    pub fn browser_extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        offered(self.webgl).map(|(row, _)| row.name)
    }

    /// The extension that a page must ask for before its shaders can enable this one.
    pub(crate) fn browser_extension_for(&self, extension: Extension) -> Option<&'static str> {
        offered(self.webgl).find(|&(_, enabled)| enabled == extension).map(|(row, _)| row.name)
    }

    /// The target with one of the browsers' extensions, or with `all`, and with the limits that come with them.
    pub(crate) fn with_browser_extension(mut self, name: &str) -> Option<Self> {
        let mut is_known = false;
        for (row, extension) in offered(self.webgl).filter(|(row, _)| row.is_called(name)) {
            is_known = true;
            self.set_extension(extension, true);
            for &(limit, value) in row.minimums {
                self.set_limit(limit, value);
            }
        }
        is_known.then_some(self)
    }
}

fn offered(version: Option<WebGl>) -> impl Iterator<Item = (&'static BrowserExtension, Extension)> {
    let rows = BROWSER_EXTENSIONS.iter().filter(move |row| version.is_some_and(|it| row.versions.contains(&it)));
    rows.filter_map(|row| Some((row, Extension::named(row.directive)?)))
}
