//! What `glGetString` and `glGetStringi` say of a context.

use super::Context;
use super::features::GENEROUS_ONLY;
use crate::target::{Api, Extension, Version};

impl Context {
    /// `GL_MAJOR_VERSION` and `GL_MINOR_VERSION`
    pub(crate) fn api_version(&self) -> (u32, u32) {
        self.target.newest_version().api_version()
    }

    /// `GL_VERSION`
    pub(crate) fn version_string(&self) -> String {
        let (major, minor) = self.api_version();
        let prefix = if self.is_es() { "OpenGL ES " } else { "" };
        format!("{prefix}{major}.{minor} glslink {}", env!("CARGO_PKG_VERSION"))
    }

    /// `GL_SHADING_LANGUAGE_VERSION`
    pub(crate) fn language_string(&self) -> String {
        let number = self.target.newest_version().number;
        let prefix = if self.is_es() { "OpenGL ES GLSL ES " } else { "" };
        format!("{prefix}{}.{:02}", number / 100, number % 100)
    }

    /// Each text that may follow `#version`, with the newest of the context's own profile first. The empty one stands
    /// for a shader that states no version.
    pub(crate) fn language_versions(&self) -> Vec<String> {
        let mut versions: Vec<Version> = self.target.versions().collect();
        versions.sort_by_key(|version| (version.es, std::cmp::Reverse(version.number)));
        let mut texts = Vec::new();
        for Version { number, es, .. } in versions {
            match number {
                110 => texts.extend([number.to_string(), String::new()]),
                ..150 => texts.push(number.to_string()),
                _ if es => texts.push(format!("{number} es")),
                _ if self.target.api() == Api::Core => texts.push(format!("{number} core")),
                _ => texts.extend([format!("{number} compatibility"), format!("{number} core")]),
            }
        }
        texts
    }

    /// The extensions of the language, and then those of the API that the context serves in whole.
    pub(crate) fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let of_api = [
            ("GL_KHR_parallel_shader_compile", true),
            ("GL_ARB_parallel_shader_compile", !self.is_es()),
            ("GL_ARB_shader_objects", !self.is_es()),
        ];
        let of_api = of_api.into_iter().filter(|&(_, suits)| suits && self.has(GENEROUS_ONLY)).map(|(name, _)| name);
        // Programs with handles link, but nothing here can give a uniform a handle, or draw with one.
        let is_served = |extension| self.offers(extension) && extension != Extension::ARB_bindless_texture;
        let of_language = Extension::ALL.iter().filter(move |&&extension| is_served(extension)).map(|it| it.name());
        of_language.chain(of_api)
    }
}
