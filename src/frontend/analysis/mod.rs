//! What a shader declares, where it refers to each declaration, and the type of each expression.
//!
//! This is for editors and linters. It is there even if the shader has errors, and it looks through macros and includes.
//!
//! ```
//! use glslink::{Preamble, Source, Stage, Target};
//!
//! let text = "#version 330\nuniform vec4 tint;\nvoid main() { gl_Position = tint.wzyx + ; }";
//! let (source, target) = (Source::new("a.vert", text), Target::named("core").unwrap());
//! let (shader, analysis) = glslink::analyze(Stage::Vertex, &source, &target, &Preamble::default());
//! assert!(!shader.is_ok());
//!
//! let tint = analysis.declaration_at("a.vert", text.rfind("tint").unwrap()).unwrap();
//! assert_eq!(analysis.declarations[tint].location.as_ref().unwrap().line(), 2);
//! assert_eq!(analysis.expression_at("a.vert", text.find("wzyx").unwrap()).unwrap().type_name, "vec4");
//! ```

mod calls;
mod cursor;
mod recorder;
mod suggestions;
mod unchecked;
mod visibility;

use smol_str::SmolStr;

pub use self::calls::{Call, Signature};
pub(super) use self::recorder::{Key, Name, Recorder};
pub use self::suggestions::Suggestion;
use self::visibility::Visibility;
use super::language::Language;
use crate::diagnostics::{Location, Source};
use crate::nir::{Mode, Precision, Type, Types};

/// What [`analyze`](crate::analyze) found in one shader object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// All that the shader declares, and the built-ins that it names.
    pub declarations: Vec<Declaration>,
    /// Each use of a name.
    pub references: Vec<Reference>,
    /// Each expression that has a type. An operand comes before the expression that holds it.
    pub expressions: Vec<Expression>,
    /// The lines of each `#if` branch that is not taken.
    pub skipped: Vec<Location>,
    /// The path in each include directive, and the file that it names.
    pub includes: Vec<(Location, Source)>,
    language: Language,
    types: Types,
    visibility: Visibility,
}

/// Something that has a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The name.
    pub name: SmolStr,
    /// What it is.
    pub kind: DeclarationKind,
    /// Where the name is spelled; for a function, in its definition if it has one. A built-in has none.
    pub location: Option<Location>,
    /// Its type as GLSL spells it, or a function's result. A macro, a built-in function and a declaration with an
    /// error may have none.
    pub type_name: Option<SmolStr>,
    /// Its stated or default precision in GLSL ES.
    pub precision: Option<Precision>,
    /// The storage of a global, a block or a block's member.
    pub mode: Option<Mode>,
    /// Whether it stands inside a function. A parameter does.
    pub is_local: bool,
    /// The index of a member's structure or block, if that has a name.
    pub parent: Option<usize>,
    /// A member's offset in bytes in a `std140` or `std430` block.
    pub offset: Option<u32>,
    /// A constant's value, cut short if it is long, or a macro's replacement.
    pub value: Option<String>,
    /// The parameters of a function, such as `out vec3 normal`, or of a macro that takes arguments.
    pub parameters: Option<Vec<String>>,
    /// All of the definition of a function, a structure or a block.
    pub extent: Option<Location>,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeclarationKind {
    /// A global, a local, a constant or a block's instance.
    Variable,
    /// A function's parameter.
    Parameter,
    /// One overload of a function, or all those of a built-in one.
    Function,
    /// A structure or a subroutine type.
    Type,
    /// An interface block.
    Block,
    /// A member of a structure or a block.
    Member,
    /// A macro.
    Macro,
}

/// One use of a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reference {
    /// The index of what it names in [`Analysis::declarations`].
    pub declaration: usize,
    /// Where the name is spelled, which may be in a macro's definition.
    pub location: Location,
    /// In that case, the use of the outermost macro.
    pub expansion: Option<Location>,
}

/// An expression. The part of it that comes from a macro stands where the macro is used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expression {
    /// From its first token to its last.
    pub location: Location,
    /// Its type as GLSL spells it.
    pub type_name: SmolStr,
    /// Its precision in GLSL ES. A literal has none, and takes that of the other operand.
    pub precision: Option<Precision>,
    /// Whether it is a constant expression.
    pub is_constant: bool,
    ty: Type,
}

impl Declaration {
    /// The declaration as one line of GLSL, such as `uniform highp vec4 tint` or `#define PI 3.14`.
    pub fn summary(&self) -> String {
        let name = &self.name;
        let parameters = self.parameters.as_ref().map(|all| format!("({})", all.join(", "))).unwrap_or_default();
        if self.kind == DeclarationKind::Macro {
            let value = self.value.as_deref().unwrap_or_default();
            return format!("#define {name}{parameters} {value}").trim_end().into();
        }
        let storage = match self.mode {
            Some(Mode::Input | Mode::SystemValue) => Some("in"),
            Some(Mode::Output) => Some("out"),
            Some(Mode::Uniform | Mode::Ubo) => Some("uniform"),
            Some(Mode::Ssbo) => Some("buffer"),
            Some(Mode::Shared) => Some("shared"),
            Some(Mode::Constant) => Some("const"),
            _ => self.value.as_ref().map(|_| "const"),
        };
        let ty = match self.kind {
            DeclarationKind::Type => Some("struct"),
            _ => self.type_name.as_deref(),
        };
        let words: Vec<&str> =
            [storage, self.precision.map(Precision::keyword), ty, Some(name)].into_iter().flatten().collect();
        let value = self.value.as_ref().map(|value| format!(" = {value}")).unwrap_or_default();
        format!("{}{parameters}{value}", words.join(" "))
    }
}

impl Expression {
    /// Its precision and its type, such as `mediump vec3`.
    pub fn summary(&self) -> String {
        match self.precision {
            Some(precision) => format!("{} {}", precision.keyword(), self.type_name),
            None => self.type_name.to_string(),
        }
    }
}

impl Analysis {
    /// The shader's own source, and then each other one as often as it was read.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.visibility.sources.sources()
    }

    /// The index of the declaration whose name is declared or used at a byte offset in a source.
    pub fn declaration_at(&self, source: &str, offset: usize) -> Option<usize> {
        let is_here = |location: &Location| contains(location, source, offset);
        let declared = self.declarations.iter().position(|it| it.location.as_ref().is_some_and(is_here));
        declared.or_else(|| Some(self.references.iter().find(|it| is_here(&it.location))?.declaration))
    }

    /// The smallest expression around a byte offset in a source. At the use of a macro, that is all its replacement.
    pub fn expression_at(&self, source: &str, offset: usize) -> Option<&Expression> {
        let around = self.expressions.iter().rev().filter(|it| contains(&it.location, source, offset));
        around.min_by_key(|expression| expression.location.range().len())
    }
}

fn contains(location: &Location, source: &str, offset: usize) -> bool {
    location.range().contains(&offset) && location.source().name() == source
}
