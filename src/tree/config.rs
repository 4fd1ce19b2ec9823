//! The keys of `glslink.toml`.

use std::str::FromStr;

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::options::OptionValue;
use super::stage_name::stage_named;
use crate::Stage;
use crate::diagnostics::Code;
use crate::target::Version;

/// The name of the file that describes a tree.
pub const FILE_NAME: &str = "glslink.toml";

pub type Pattern = Spanned<String>;
pub type Defines = IndexMap<Spanned<String>, MacroValue>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub preset: Option<Preset>,
    pub targets: Vec<Spanned<String>>,
    pub deny: Vec<Spanned<CodeName>>,
    pub allow: Vec<Spanned<CodeName>>,
    pub warn: Vec<Warnings>,
    pub source: Layer,
    pub programs: Vec<Spanned<Programs>>,
    pub variants: IndexMap<Spanned<String>, Layer>,
    pub options: IndexMap<Spanned<String>, Vec<MacroValue>>,
    pub impossible: Vec<Spanned<Defines>>,
}

impl Config {
    /// Every layer, those of stages included.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        let of_tables = self.programs.iter().map(|table| &table.get_ref().source);
        let outer = std::iter::once(&self.source).chain(of_tables).chain(self.variants.values());
        outer.flat_map(|layer| std::iter::once(layer).chain(layer.stages().map(|(_, inner)| inner)))
    }
}

/// An engine whose rules are built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Preset {
    /// A Minecraft shader pack, as the Iris loader builds it.
    Iris,
    /// Files that define `mainImage`.
    Shadertoy,
}

impl FromStr for Preset {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Value::from(name).try_into().map_err(|why: toml::de::Error| why.message().into())
    }
}

/// The keys of `[source]`, of a table's `source`, of a variant, or of one stage in any of those.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Layer {
    pub version: Option<Spanned<VersionName>>,
    pub force_version: Option<VersionName>,
    pub defines: Defines,
    #[serde(rename = "override")]
    pub overrides: Defines,
    pub prelude: Option<Vec<Pattern>>,
    pub epilogue: Vec<Pattern>,
    pub hoist_extensions: Option<bool>,
    pub include_dirs: Vec<Pattern>,
    pub include_directives: Option<Vec<String>>,
    pub include_aliases: IndexMap<String, Pattern>,
    pub replace: Vec<Replacement>,
    pub filter: Option<Spanned<Vec<String>>>,
    /// Only a variant has this.
    pub targets: Vec<Spanned<String>>,
    /// Only a variant has this.
    pub exclude: Vec<Pattern>,
    vertex: Option<Box<Layer>>,
    tess_control: Option<Box<Layer>>,
    tess_evaluation: Option<Box<Layer>>,
    geometry: Option<Box<Layer>>,
    fragment: Option<Box<Layer>>,
    compute: Option<Box<Layer>>,
}

impl Layer {
    pub fn stages(&self) -> impl Iterator<Item = (Stage, &Layer)> {
        let all =
            [&self.vertex, &self.tess_control, &self.tess_evaluation, &self.geometry, &self.fragment, &self.compute];
        Stage::ALL.iter().zip(all).filter_map(|(&stage, layer)| Some((stage, layer.as_deref()?)))
    }

    pub fn of_stage(&self, stage: Stage) -> Option<&Layer> {
        self.stages().find(|&(other, _)| other == stage).map(|(_, layer)| layer)
    }

    /// Whether it sets nothing.
    pub fn is_empty(&self) -> bool {
        let has_flags = self.force_version.is_some() || self.hoist_extensions.is_some() || self.filter.is_some();
        let has_includes = self.include_directives.is_some() || !self.include_aliases.is_empty();
        self.any_span().is_none() && !has_flags && !has_includes && self.stages().all(|(_, layer)| layer.is_empty())
    }

    /// Where one of its keys stands, if it has any that keeps its place.
    pub fn any_span(&self) -> Option<std::ops::Range<usize>> {
        let paths = self.prelude.iter().flatten().chain(&self.epilogue).chain(&self.include_dirs);
        let names = self.defines.keys().chain(self.overrides.keys());
        let mut texts = paths.chain(names).chain(self.replace.iter().map(|rule| &rule.pattern));
        texts.next().map(Spanned::span).or(self.version.as_ref().map(Spanned::span))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub pattern: Spanned<String>,
    pub with: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Programs {
    pub files: Vec<Pattern>,
    pub headers: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub default_vertex: Option<Pattern>,
    pub stage_macros: IndexMap<StageName, String>,
    pub targets: Vec<Spanned<String>>,
    pub separable: bool,
    pub source: Layer,
    vertex: Option<Spanned<Objects>>,
    tess_control: Option<Spanned<Objects>>,
    tess_evaluation: Option<Spanned<Objects>>,
    geometry: Option<Spanned<Objects>>,
    fragment: Option<Spanned<Objects>>,
    compute: Option<Spanned<Objects>>,
}

impl Programs {
    /// The stages that are given by name.
    pub fn stages(&self) -> impl Iterator<Item = (Stage, &Spanned<Objects>)> {
        let all =
            [&self.vertex, &self.tess_control, &self.tess_evaluation, &self.geometry, &self.fragment, &self.compute];
        Stage::ALL.iter().zip(all).filter_map(|(&stage, objects)| Some((stage, objects.as_ref()?)))
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path, a glob or a list of them")]
pub enum Objects {
    /// Each match is a program of its own.
    Each(String),
    /// All the matches are objects of one stage.
    Together(Vec<String>),
}

impl Objects {
    pub fn patterns(&self) -> &[String] {
        match self {
            Self::Each(pattern) => std::slice::from_ref(pattern),
            Self::Together(patterns) => patterns,
        }
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct MacroValue(pub OptionValue);

impl TryFrom<Value> for MacroValue {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        Ok(Self(match value {
            Value::Boolean(defined) => OptionValue::Switch(defined),
            Value::Integer(number) => OptionValue::Text(number.to_string()),
            Value::Float(number) => OptionValue::Text(format!("{number:?}")),
            Value::String(text) => OptionValue::Text(text),
            _ => return Err("a macro's value is a boolean, a number or a string"),
        }))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub struct VersionName(pub Version);

impl TryFrom<Value> for VersionName {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map(Self)
    }
}

/// The code of this name, or else a message that offers the nearest.
pub fn code_named(name: &str) -> Result<Code, String> {
    Code::named(name).ok_or_else(|| match Code::all().min_by_key(|code| strsim::osa_distance(code.name(), name)) {
        Some(near) if strsim::osa_distance(near.name(), name) <= name.len() / 2 => {
            format!("there is no code `{name}`; did you mean `{near}`?")
        }
        _ => format!("there is no code `{name}`; `glslink explain` lists them"),
    })
}

/// The codes that one entry of `warn` names: one, or with `all` each that is off by default.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub struct Warnings(pub Vec<Code>);

impl TryFrom<String> for Warnings {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Ok(Self(match name.as_str() {
            "all" => Code::all().filter(|code| !code.is_on_by_default()).collect(),
            _ => vec![code_named(&name)?],
        }))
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

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct StageName(pub Stage);

impl TryFrom<String> for StageName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        stage_named(&name).map(Self)
    }
}
