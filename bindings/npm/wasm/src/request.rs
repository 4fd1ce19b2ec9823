//! Reads the arguments of a call. `src/types.ts` describes them, and an error here becomes a `TypeError`.

use glslink::diagnostics::Code;
use glslink::target::Version;
use glslink::tree::{Warnings, code_named, stage_named};
use glslink::{Stage, Target, glsl, spirv};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Request {
    pub method: Method,
    pub shaders: Vec<Shader>,
    pub options: Options,
    pub has_include: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Check,
    Reflect,
    Glsl,
    Spirv,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `stage` and `source`")]
pub struct Shader {
    pub stage: StageName,
    pub source: String,
    pub file: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub target: Option<TargetName>,
    pub defines: IndexMap<String, Replacement>,
    pub deny: Vec<CodeName>,
    pub allow: Vec<CodeName>,
    pub warn: Vec<Warnings>,
    pub separable: bool,
    pub feedback: Vec<String>,
    pub version: Option<GlslVersion>,
    pub minify: Option<bool>,
    pub vulkan: Option<Vulkan>,
    pub layout: Option<Layout>,
}

pub fn parse(text: &[u8]) -> Result<Request, String> {
    // By way of a value, so that errors name no line of a text that the caller never saw.
    let value: Value = serde_json::from_slice(text).map_err(|why| why.to_string())?;
    let request: Request = serde_path_to_error::deserialize(value).map_err(|why| why.to_string())?;
    if request.shaders.is_empty() {
        return Err("shaders: a program needs at least one".into());
    }
    let Options { version, minify, vulkan, layout, .. } = &request.options;
    if request.method == Method::Glsl && version.is_none() {
        return Err("options.version: name the GLSL to write, such as \"300 es\"".into());
    }
    if request.method != Method::Glsl && (version.is_some() || minify.is_some()) {
        return Err("options: only `toGlsl` takes `version` and `minify`".into());
    }
    if request.method != Method::Spirv && (vulkan.is_some() || layout.is_some()) {
        return Err("options: only `toSpirv` takes `vulkan` and `layout`".into());
    }
    Ok(request)
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct StageName(pub Stage);

impl TryFrom<String> for StageName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        stage_named(&name).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct CodeName(pub Code);

impl TryFrom<String> for CodeName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        code_named(&name).map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct TargetName(pub Target);

impl TryFrom<String> for TargetName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Target::named(&name).map(Self).ok_or_else(|| {
            let names: Vec<_> = Target::all().map(|target| target.name().to_owned()).collect();
            let names = names.join(", ");
            format!("there is no target `{name}`; name one of {names}, or add a shader extension as in `webgl2+all`")
        })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct GlslVersion(pub Version);

impl TryFrom<String> for GlslVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let version = text.parse()?;
        if glsl::Options::supports(version) {
            Ok(Self(version))
        } else {
            Err(glsl::Error::Version(version).to_string())
        }
    }
}

/// What a macro stands for.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Replacement(pub String);

impl TryFrom<Value> for Replacement {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err("expected a string or a number"),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Vulkan(pub spirv::Vulkan);

impl TryFrom<String> for Vulkan {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.as_str() {
            "1.0" => Ok(Self(spirv::Vulkan::V1_0)),
            "1.1" => Ok(Self(spirv::Vulkan::V1_1)),
            "1.2" => Ok(Self(spirv::Vulkan::V1_2)),
            _ => Err(r#"expected "1.0", "1.1" or "1.2""#),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Layout(pub spirv::Layout);

impl TryFrom<String> for Layout {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.as_str() {
            "per-stage" => Ok(Self(spirv::Layout::PerStage)),
            "portable" => Ok(Self(spirv::Layout::Portable)),
            _ => Err(r#"expected "per-stage" or "portable""#),
        }
    }
}
