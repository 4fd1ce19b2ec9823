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

mod recorder;

use smol_str::SmolStr;

pub(super) use self::recorder::{Key, Name, Recorder};
use crate::diagnostics::Location;
use crate::nir::Precision;

/// What [`analyze`](crate::analyze) found in one shader object.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Analysis {
    /// All that the shader declares, and the built-ins that it names.
    pub declarations: Vec<Declaration>,
    /// Each use of a name.
    pub references: Vec<Reference>,
    /// Each expression that has a type. An operand comes before the expression that holds it.
    pub expressions: Vec<Expression>,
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
}

impl Analysis {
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
