//! What a driver must do for a translated program, beyond what the application does.

use serde::Serialize;

use crate::Stage;
use crate::nir::{Builtin, StateValue};

/// All is empty where the version has everything that the source used. Names are those of the translation.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Map {
    /// The uniforms to fill with OpenGL's state before a draw.
    pub state: Vec<StateUniform>,
    /// The attributes that stand for built-in ones.
    pub attributes: Vec<Attribute>,
    /// The resources whose names the version reserves.
    pub renamed: Vec<Renamed>,
    /// The units of samplers and images, and the bindings of blocks, to set after linking.
    pub bindings: Vec<Setting>,
    /// The locations that the source gives to uniforms, which the driver must translate.
    pub locations: Vec<Setting>,
    /// The values of uniforms to set after linking.
    pub initial_values: Vec<InitialValue>,
    /// The `uint` uniforms that stand for subroutine uniforms.
    pub subroutine_uniforms: Vec<SubroutineUniform>,
    /// The names to give to `glTransformFeedbackVaryings`, in the program's own mode.
    pub feedback_varyings: Vec<String>,
    /// The 1D and rectangle samplers and images that became 2D ones. A 1D texture must have one row.
    pub two_dimensional: Vec<String>,
}

/// A uniform that holds OpenGL's state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StateUniform {
    /// The name, as `glGetUniformLocation` takes it.
    pub name: String,
    /// The type as GLSL writes it, without an array's length.
    pub type_name: String,
    /// The state of each column of each element, as [`FixedState`](crate::st::FixedState) gives it.
    pub values: Vec<StateValue>,
    /// The first of each value's four components that the uniform takes.
    pub component: u8,
}

/// An attribute that stands for a built-in one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Attribute {
    /// The name.
    pub name: String,
    /// What it stands for.
    pub builtin: Builtin,
}

/// A resource that has another name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Renamed {
    /// The name in the resource list.
    pub from: String,
    /// The name in the translation.
    pub to: String,
}

/// A binding or location that the version cannot state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The uniform or block.
    pub name: String,
    /// The number of its first element. The others follow.
    pub value: u32,
}

/// A uniform's initialiser, where the version has none.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InitialValue {
    /// The name, as `glGetUniformLocation` takes it.
    pub name: String,
    /// The type as GLSL writes it, without an array's length.
    pub type_name: String,
    /// Each scalar of each element, column by column. A boolean is 0 or 1.
    pub values: Vec<f64>,
}

/// A uniform that holds the index of a subroutine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SubroutineUniform {
    /// The name.
    pub name: String,
    /// The stage.
    pub stage: Stage,
    /// The name in the source.
    pub source_name: String,
}
