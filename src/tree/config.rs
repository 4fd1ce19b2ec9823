//! The keys of `glslink.toml`.

use glslink::Stage;
use glslink::diagnostics::Code;
use glslink::target::Version;
use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

pub type Pattern = Spanned<String>;
pub type Defines = IndexMap<String, MacroValue>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub targets: Vec<Spanned<String>>,
    pub deny: Vec<CodeName>,
    pub allow: Vec<CodeName>,
    pub source: SourceRules,
    pub programs: Vec<Spanned<Programs>>,
    pub variants: IndexMap<String, Variant>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SourceRules {
    pub include_dirs: Vec<Pattern>,
    pub include_directives: Vec<String>,
    pub version: Option<VersionName>,
    pub defines: Defines,
    pub prelude: Vec<Pattern>,
}

impl Default for SourceRules {
    fn default() -> Self {
        let include_directives = vec!["include".into()];
        Self {
            include_dirs: Vec::new(),
            include_directives,
            version: None,
            defines: Defines::new(),
            prelude: Vec::new(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Programs {
    pub files: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    pub default_vertex: Option<Pattern>,
    pub stage_macros: IndexMap<StageName, String>,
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variant {
    pub version: Option<VersionName>,
    pub prelude: Option<Vec<Pattern>>,
    pub defines: Defines,
    #[serde(rename = "override")]
    pub overrides: Defines,
    pub exclude: Vec<Pattern>,
}

/// A macro's replacement, or `None` to leave it undefined.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct MacroValue(pub Option<String>);

impl TryFrom<Value> for MacroValue {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        Ok(Self(match value {
            Value::Boolean(defined) => defined.then(|| "1".into()),
            Value::Integer(number) => Some(number.to_string()),
            Value::Float(number) => Some(format!("{number:?}")),
            Value::String(text) => Some(text),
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

pub fn code_named(name: &str) -> Result<Code, String> {
    Code::named(name).ok_or_else(|| match Code::all().min_by_key(|code| strsim::osa_distance(code.name(), name)) {
        Some(near) if strsim::osa_distance(near.name(), name) <= name.len() / 2 => {
            format!("there is no code `{name}`; did you mean `{near}`?")
        }
        _ => format!("there is no code `{name}`; `glslink explain` lists them"),
    })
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
        super::stage_name::parse(&name).map(Self)
    }
}
