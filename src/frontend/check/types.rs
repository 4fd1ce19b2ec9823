//! Type specifiers: names, array dimensions and structure definitions.

use glsl_lang::ast::{self, ArraySpecifierDimensionData, TypeSpecifierNonArrayData};
use rustc_hash::FxHashMap;

use super::scope::Meaning;
use super::{At, Checker, at};
use crate::diagnostics::codes;
use crate::frontend::keywords::{self, Word, Words};
use crate::frontend::language as feature;
use crate::frontend::limits;
use crate::frontend::report::Checked;
use crate::frontend::token::Kind;
use crate::nir::{Contents, Dim, Field, Qualifiers, Struct, Type};
use crate::target::Extension;

/// A structure's first members are found by a search, and any further ones through a table.
const SEARCHED_MEMBERS: usize = 32;

impl Checker<'_> {
    pub(super) fn type_specifier(&mut self, node: &ast::TypeSpecifier) -> Checked<Type> {
        let base = match &node.ty.content {
            TypeSpecifierNonArrayData::Struct(structure) => self.structure(structure)?,
            _ => self.named_type(at(&node.ty))?,
        };
        let Some(dimensions) = &node.array_specifier else { return Ok(base) };
        self.require(
            feature::since(120, 100, &[Extension::ARB_arrays_of_arrays]),
            at(dimensions),
            "array dimensions after a type",
        )?;
        self.with_dimensions(base, Some(dimensions))
    }

    fn named_type(&mut self, name: At) -> Checked<Type> {
        match self.words[self.symbol(name).index()] {
            Word::Type(ty) => {
                let is_rectangle = ty.as_sampler().is_some_and(|it| it.dim == Dim::Rect && it.texel.is_float());
                if is_rectangle && !self.has(keywords::RECTANGLES) {
                    let message = format!(
                        "{} needs `#extension GL_ARB_texture_rectangle` in {}",
                        self.show(ty),
                        self.language.version
                    );
                    self.leniency(codes::RECTANGLE_WITHOUT_EXTENSION, name, message);
                }
                Ok(ty)
            }
            Word::Unsigned => Ok(Type::UINT),
            _ => match self.lookup(name) {
                Some(Meaning::Type(ty)) => Ok(ty),
                Some(Meaning::Poisoned(reported)) => Err(reported),
                Some(_) => bail!(self, UNDECLARED, name, "`{}` is not a type", self.name(name)),
                None => Err(self.undeclared(name, "type")),
            },
        }
    }

    /// `base` inside the dimensions, of which the first is the outermost.
    #[inline]
    pub(super) fn with_dimensions(&mut self, base: Type, dimensions: Option<&ast::ArraySpecifier>) -> Checked<Type> {
        dimensions.iter().flat_map(|all| &all.dimensions).rev().try_fold(base, |element, dimension| {
            match &dimension.content {
                ArraySpecifierDimensionData::Unsized => self.array_of(element, None, at(dimension)),
                ArraySpecifierDimensionData::ExplicitlySized(length) => {
                    self.array_of(element, Some(length), at(dimension))
                }
            }
        })
    }

    pub(super) fn array_of(&mut self, element: Type, length: Option<&ast::Expr>, here: At) -> Checked<Type> {
        ensure!(element != Type::VOID, self, INVALID_TYPE, here, "there are no arrays of `void`");
        if self.ir.types.as_array(element).is_some() {
            self.require(feature::ARRAYS_OF_ARRAYS, here, "arrays of arrays")?;
        }
        let sequences = self.sequences;
        let length = length.map(|length| self.constant_integer(length, "an array's size")).transpose()?;
        let has_sequence = self.sequences != sequences && self.has(feature::V120);
        ensure!(!has_sequence, self, NOT_CONSTANT, here, "an array's size cannot use the operator `,`");
        if let Some(length) = length.filter(|length| !(1..=i32::MAX.into()).contains(length)) {
            bail!(self, ARRAY_SIZE, here, "an array cannot have the size {length}");
        }
        let ty = self.ir.types.array(element, length.map(|length| length as u32));
        self.check_depth(ty, here).map(|()| ty)
    }

    fn check_depth(&mut self, ty: Type, at: At) -> Checked<()> {
        let limit = limits::TYPE_DEPTH;
        ensure!(
            self.ir.types.summary(ty).depth <= limit,
            self,
            TOO_COMPLEX,
            at,
            "the type nests deeper than the limit of {limit}"
        );
        Ok(())
    }

    /// Checks the size of something that is not in a buffer.
    pub(super) fn check_size(&mut self, ty: Type, at: At) -> Checked<()> {
        let limit = limits::COMPONENTS;
        ensure!(
            self.ir.types.components(ty) <= limit,
            self,
            TOO_COMPLEX,
            at,
            "{} has more than the limit of {limit} scalars",
            self.show(ty)
        );
        Ok(())
    }

    /// Checks that no dimension but the outermost lacks a size.
    pub(super) fn check_inner_sizes(&mut self, ty: Type, at: At) -> Checked<()> {
        let open =
            self.ir.types.as_array(ty).is_some_and(|(element, _)| self.ir.types.contains(element, Contents::UNSIZED));
        ensure!(!open, self, UNSIZED_ARRAY, at, "only the outermost dimension can lack a size");
        Ok(())
    }

    /// The elements of an array of any rank; 1 for anything else.
    pub(super) fn element_count(&self, ty: Type) -> u32 {
        let types = &self.ir.types;
        std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element))
            .fold(1, |count, (_, length)| length.unwrap_or(1).saturating_mul(count))
    }

    /// The type that a line of members starts with.
    pub(super) fn member_base_type(&mut self, line: &ast::StructFieldSpecifier, may_define: bool) -> Checked<Type> {
        let defines = matches!(line.ty.ty.content, TypeSpecifierNonArrayData::Struct(_));
        ensure!(
            may_define || !defines,
            self,
            STRUCTURE,
            at(&line.ty),
            "a structure cannot be defined inside a structure or block"
        );
        let after_type = At::token(at(&line.ty).end as usize);
        ensure!(self.token(after_type).kind == Kind::Word, self, SYNTAX, after_type, "expected a member's name");
        let base = self.type_specifier(&line.ty)?;
        ensure!(base != Type::VOID, self, INVALID_TYPE, at(&line.ty), "a member cannot be `void`");
        Ok(base)
    }

    /// The type of a structure or block with these members, each with the place of its name.
    pub(super) fn aggregate(&mut self, name: Option<At>, members: Vec<(Field, At)>, here: At) -> Checked<Type> {
        ensure!(!members.is_empty(), self, STRUCTURE, here, "there must be at least one member");
        let mut names = FxHashMap::default();
        let mut count = 0u32;
        for &(Field { ty, .. }, at) in &members {
            if let Some(earlier) = names.insert(self.symbol(at), at) {
                return Err(self.redeclared(at, self.span(earlier)));
            }
            count = count.saturating_add(self.member_counts.get(&self.ir.types.innermost(ty)).copied().unwrap_or(1));
        }
        let limit = limits::STRUCT_MEMBERS;
        ensure!(
            count <= limit,
            self,
            TOO_COMPLEX,
            here,
            "there are more than the limit of {limit} members, nested ones included"
        );
        let name = name.map(|name| self.name(name).clone()).unwrap_or_default();
        let searched = members.iter().zip(0..).skip(SEARCHED_MEMBERS);
        let positions: Vec<_> = searched.map(|(&(_, at), position)| (self.symbol(at), position)).collect();
        let mut structure =
            Struct { name, fields: members.into_iter().map(|(field, _)| field).collect(), redeclaration: 0 };
        let mut ty = self.ir.types.structure(structure.clone());
        // Each definition is a type of its own, even one that repeats another.
        if self.member_counts.contains_key(&ty) {
            structure.redeclaration = self.member_counts.len() as u32;
            ty = self.ir.types.structure(structure);
        }
        self.member_counts.insert(ty, count);
        self.member_positions.extend(positions.into_iter().map(|(name, position)| ((ty, name), position)));
        self.check_depth(ty, here).map(|()| ty)
    }

    /// The position of a member of a structure or block.
    pub(super) fn member_position(&self, ty: Type, name: At) -> Option<usize> {
        let mut first = self.ir.types.as_struct(ty)?.fields.iter().take(SEARCHED_MEMBERS);
        first
            .position(|field| field.name == *self.name(name))
            .or_else(|| self.member_positions.get(&(ty, self.symbol(name))).copied())
    }

    fn structure(&mut self, node: &ast::StructSpecifier) -> Checked<Type> {
        let name = node.name.as_ref().map(at);
        let members = self.structure_members(node);
        let ty = members.and_then(|members| self.aggregate(name, members, name.unwrap_or(at(node))));
        match (name, ty) {
            (Some(name), Ok(ty)) => self.declare(name, Meaning::Type(ty))?,
            (Some(name), Err(reported)) => self.poison(name, reported),
            _ => {}
        }
        ty
    }

    fn structure_members(&mut self, node: &ast::StructSpecifier) -> Checked<Vec<(Field, At)>> {
        let mut members = Vec::new();
        for line in &node.fields {
            let written = self.qualifiers(line.qualifier.as_ref())?;
            self.allow_only(&written, Words::PRECISION, "a structure's member")?;
            let base = self.member_base_type(line, self.language.version.number == 110)?;
            let qualifiers =
                Qualifiers { precision: self.precision_of(&written, base, at(&line.ty))?, ..Qualifiers::default() };
            for declarator in &line.identifiers {
                let (name, ty) = (at(&declarator.ident), self.with_dimensions(base, declarator.array_spec.as_ref())?);
                self.check_name(name)?;
                ensure!(
                    !self.ir.types.contains(ty, Contents::UNSIZED),
                    self,
                    UNSIZED_ARRAY,
                    name,
                    "a structure's member needs a size"
                );
                let is_countable = self.ir.types.contains(ty, Contents::ATOMIC | Contents::SUBROUTINE);
                ensure!(!is_countable, self, OPAQUE, name, "a structure cannot hold {}", self.show(ty));
                self.check_webgl_member(ty, name)?;
                members.push((Field { name: self.name(name).clone(), ty, qualifiers }, name));
            }
        }
        Ok(members)
    }
}
