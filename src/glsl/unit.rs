//! One stage's text outside `main`: its types, helper functions and declarations.

use std::fmt::{Display, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use super::Error;
use super::dialect::Dialect;
use super::expression::Expression;
use super::lower::flattened;
use super::names::Names;
use crate::frontend::language as feature;
use crate::nir::{Precision, Scalar, Shader, Struct, Type, TypeKind};
use crate::target::Version;

pub struct Unit<'a> {
    pub shader: &'a Shader,
    pub dialect: Dialect,
    pub names: &'a mut Names,
    /// Each type that has been named, and so required or declared.
    type_names: FxHashMap<Type, SmolStr>,
    structure_names: FxHashSet<SmolStr>,
    /// The name of each helper function, by the rest of its text.
    helper_names: FxHashMap<String, SmolStr>,
    helpers: String,
    structures: String,
    declarations: String,
}

/// An argument of a built-in function.
pub struct Argument {
    pub expression: Expression,
    /// Whether the function needs a constant here, which a helper therefore cannot take as a parameter.
    pub must_be_constant: bool,
}

impl From<Expression> for Argument {
    fn from(expression: Expression) -> Self {
        Self { expression, must_be_constant: false }
    }
}

impl<'a> Unit<'a> {
    pub fn new(shader: &'a Shader, dialect: Dialect, names: &'a mut Names) -> Self {
        names.start_stage();
        Self {
            shader,
            dialect,
            names,
            type_names: FxHashMap::default(),
            structure_names: FxHashSet::default(),
            helper_names: FxHashMap::default(),
            helpers: String::new(),
            structures: String::new(),
            declarations: String::new(),
        }
    }

    pub fn version(&self) -> Version {
        self.dialect.version()
    }

    /// Adds a global declaration, which lacks only its `;`.
    pub fn declare(&mut self, declaration: impl Display) {
        _ = writeln!(self.declarations, "{declaration};");
    }

    pub fn require_type(&mut self, ty: Type) {
        if ty.numeric().is_none_or(|numeric| numeric.scalar.is_64_bit()) {
            self.type_name(ty);
        }
    }

    /// The name of a type that is not an array.
    pub fn type_name(&mut self, ty: Type) -> SmolStr {
        if let Some(name) = self.type_names.get(&ty) {
            return name.clone();
        }
        let types = &self.shader.types;
        let name = match types.kind(ty) {
            TypeKind::Struct(structure) => self.declare_structure(structure),
            TypeKind::Subroutine(_) => "uint".into(),
            _ if ty.as_handle().is_some() => {
                let name = types.display(ty).to_smolstr();
                self.dialect.refuse_handles(&name);
                name
            }
            kind => {
                let written = match kind {
                    TypeKind::Sampler(texture) => Type::sampler(flattened(texture, self.version())),
                    TypeKind::Image(texture) => Type::image(flattened(texture, self.version())),
                    _ => ty,
                };
                let name = types.display(written).to_smolstr();
                self.dialect.require_word(&name, &types.display(ty).to_smolstr());
                name
            }
        };
        self.type_names.insert(ty, name.clone());
        name
    }

    fn declare_structure(&mut self, structure: &Struct) -> SmolStr {
        let mut members = String::new();
        for field in &structure.fields {
            let name = self.names.keep_member(&field.name);
            _ = writeln!(members, "    {};", self.typed(field.ty, field.qualifiers.precision, &name));
        }
        let name = self.names.structure(&structure.name, &members);
        // Two types of the source that read alike become one.
        if self.structure_names.insert(name.clone()) {
            _ = writeln!(self.structures, "struct {name} {{\n{members}}};\n");
        }
        name
    }

    /// `mediump vec3 name[2]` and the like.
    pub fn typed(&mut self, ty: Type, precision: Option<Precision>, name: &str) -> String {
        self.typed_per_vertex(ty, precision, name, false)
    }

    /// The same, perhaps with one more dimension that selects a vertex.
    pub fn typed_per_vertex(&mut self, ty: Type, precision: Option<Precision>, name: &str, per_vertex: bool) -> String {
        let types = &self.shader.types;
        let element = types.as_array(ty).map(|(element, _)| element);
        if element.is_some_and(|element| per_vertex || types.as_array(element).is_some()) {
            self.dialect.require(feature::ARRAYS_OF_ARRAYS, name, "arrays of arrays");
        }
        let innermost = types.innermost(ty);
        let precision = self.precision_word(innermost, precision);
        let vertices = if per_vertex { "[]" } else { "" };
        format!("{precision}{} {name}{vertices}{}", self.type_name(innermost), types.display_dimensions(ty))
    }

    /// Numbers are `highp` by default, and samplers and images always say what they are.
    fn precision_word(&self, ty: Type, precision: Option<Precision>) -> &'static str {
        let is_opaque = ty.as_sampler().or(ty.as_image()).is_some();
        let is_number = ty.numeric().is_some_and(|numeric| numeric.scalar != Scalar::Bool);
        match precision {
            _ if !self.version().es || !(is_opaque || is_number) => "",
            Some(Precision::Low) => "lowp ",
            Some(Precision::Medium) => "mediump ",
            _ if is_opaque => "highp ",
            _ => "",
        }
    }

    /// A constructor of a scalar or vector.
    pub fn construct(&mut self, ty: Type, parts: &[Expression]) -> Expression {
        Expression::call(self.type_name(ty), parts, ty)
    }

    /// A call of a built-in function, under the first of these names that the version can have.
    pub fn call(&mut self, names: &[&str], arguments: impl IntoIterator<Item: Into<Argument>>, ty: Type) -> Expression {
        self.require_type(ty);
        let arguments: Vec<Argument> = arguments.into_iter().map(Into::into).collect();
        let argument_types: Vec<Type> = arguments.iter().map(|argument| argument.expression.ty).collect();
        let name = self.dialect.require_call(names, &argument_types);
        if self.names.is_kept(name) {
            return self.call_through_helper(name, arguments, ty);
        }
        let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.expression).collect();
        Expression::call(name, &arguments, ty)
    }

    /// An old shader may call a uniform `texture`, which hides the function. A helper stands before that declaration.
    fn call_through_helper(&mut self, name: &str, arguments: Vec<Argument>, ty: Type) -> Expression {
        let mut parameters = Vec::new();
        let mut inner = Vec::new();
        let mut outer = Vec::new();
        for Argument { expression, must_be_constant } in arguments {
            if must_be_constant {
                inner.push(expression.text);
                continue;
            }
            let parameter = format!("p{}", parameters.len());
            parameters.push(self.typed(expression.ty, expression.precision, &parameter));
            inner.push(parameter);
            outer.push(expression);
        }
        let rest = format!("({}) {{\n    return {name}({});\n}}", parameters.join(", "), inner.join(", "));
        if !self.helper_names.contains_key(&rest) {
            let helper = self.names.fresh_prefixed(name);
            let result = self.type_name(ty);
            _ = writeln!(self.helpers, "{result} {helper}{rest}\n");
            self.helper_names.insert(rest.clone(), helper);
        }
        Expression::call(&self.helper_names[&rest], &outer, ty)
    }

    /// The whole text, given the statements of `main`.
    pub fn finish(self, body: &str) -> Result<super::Shader, Error> {
        let version = self.version();
        let extensions = self.dialect.finish()?;
        let profile = match version {
            Version { es: true, .. } => " es",
            Version { compatibility: true, .. } => " compatibility",
            _ => "",
        };
        let mut text = format!("#version {}{profile}\n", version.number);
        for extension in &extensions {
            _ = writeln!(text, "#extension {} : require", extension.name());
        }
        if version.es {
            text.push_str("precision highp float;\nprecision highp int;\n");
        }
        let Self { helpers, structures, declarations, .. } = self;
        let gap = if declarations.is_empty() { "" } else { "\n" };
        _ = write!(text, "\n{helpers}{structures}{declarations}{gap}void main() {{\n{body}}}\n");
        Ok(super::Shader { stage: self.shader.stage, text, extensions })
    }
}
