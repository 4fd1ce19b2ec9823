//! One stage's code and variables.

use super::{Function, Info, Lowered, Observer, Properties, StageLayout, StateValue, Types, Variables, Xfb};
use crate::Stage;

/// A shader object, or a linked stage.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    /// The stage.
    pub stage: Stage,
    /// The stage's settings.
    pub layout: StageLayout,
    /// The arrays and structures.
    pub types: Types,
    /// The global variables.
    pub variables: Variables,
    /// The functions. In a linked stage the first is the entry point.
    pub functions: Vec<Function>,
    /// The OpenGL state that lowered code reads, in the order of its buffer.
    pub state: Vec<StateValue>,
    /// Which accesses no longer go through derefs.
    pub lowered: Lowered,
    /// What else passes may assume.
    pub properties: Properties,
    /// The slots and features that the code uses.
    pub info: Info,
    /// What transform feedback captures of the outputs.
    pub xfb: Xfb,
    /// Who is shown the shader after each pass. It is not stored or printed.
    pub observer: Option<Observer>,
}

impl Shader {
    /// A shader with nothing in it.
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            layout: StageLayout::default(),
            types: Types::default(),
            variables: Variables::default(),
            functions: Vec::new(),
            state: Vec::new(),
            lowered: Lowered::NOTHING,
            properties: Properties::empty(),
            info: Info::default(),
            xfb: Xfb::default(),
            observer: None,
        }
    }

    /// The entry point of a linked stage.
    pub fn main(&self) -> &Function {
        &self.functions[0]
    }
}
