//! Type specifiers, and the structures that they may define.

use glsl_lang::ast::{self, TypeSpecifierNonArrayData};

use super::{Declarations, handle};
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::check::context::{Context, Described};
use crate::frontend::check::names::{self, Entity};
use crate::frontend::check::webgl;
use crate::frontend::keywords::Words;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::{Contents, Field, Qualifiers, Type};

/// The members of a structure or a block, each with its name's token.
pub type MemberList = Vec<(Field, TokenRange)>;

impl Declarations<'_, '_> {
    #[inline]
    pub(super) fn type_specifier(&mut self, node: &ast::TypeSpecifier) -> Checked<Type> {
        let base = match &node.ty.content {
            TypeSpecifierNonArrayData::Struct(structure) => self.structure(structure)?,
            _ => self.expressions().named_type(at(&node.ty))?,
        };
        self.expressions().with_type_dimensions(base, node)
    }

    pub(super) fn declare_type(&mut self, name: TokenRange, ty: Type) -> Checked<()> {
        self.names.declare(self.cx, name, Entity::Type(ty))?;
        self.cx.record_declaration(name, Described::typed(Key::Type(ty), DeclarationKind::Type, ty, None));
        Ok(())
    }

    fn structure(&mut self, node: &ast::StructSpecifier) -> Checked<Type> {
        let name = node.name.as_ref().map(at);
        let members = self.member_lines(&node.fields, Self::structure_line);
        let ty = members.and_then(|all| self.names.members.define(self.cx, name, all, name.unwrap_or(at(node))));
        match (name, ty) {
            (Some(name), Ok(ty)) => {
                self.declare_type(name, ty)?;
                self.cx.record_extent(Key::Type(ty), at(node));
            }
            (Some(name), Err(reported)) => self.names.poison(self.cx, name, DeclarationKind::Type, reported),
            (None, _) => {}
        }
        ty
    }

    /// The members that `read` finds in each line. All lines are checked, even after one has an error.
    pub(super) fn member_lines(
        &mut self,
        lines: &[ast::StructFieldSpecifier],
        read: impl Fn(&mut Self, &ast::StructFieldSpecifier, &mut MemberList) -> Checked<()>,
    ) -> Checked<MemberList> {
        let mut members = Vec::new();
        let mut outcome = Ok(());
        for line in lines {
            outcome = read(self, line, &mut members).and(outcome);
        }
        outcome.map(|()| members)
    }

    fn structure_line(&mut self, line: &ast::StructFieldSpecifier, members: &mut MemberList) -> Checked<()> {
        let list = self.qualifiers(line.qualifier.as_ref(), &line.ty)?;
        let base = self.member_base_type(line, self.cx.version().number == 110)?;
        let mut qualifiers = Qualifiers::default();
        let list = handle::take_image_qualifiers(self.cx, &list, base, &mut qualifiers)?;
        list.allow_only(self.cx, Words::PRECISION, "a structure's member")?;
        handle::check_member(self.cx, base, &qualifiers, at(&line.ty))?;
        qualifiers.precision = self.precision_of(&list, base, at(&line.ty))?;
        for declarator in &line.identifiers {
            let name = at(&declarator.ident);
            let ty = self.expressions().with_dimensions(base, declarator.array_spec.as_ref())?;
            check_structure_member(self.cx, ty, name)?;
            members.push((Field { name: self.cx.name(name).clone(), ty, qualifiers }, name));
        }
        Ok(())
    }

    /// The type that a line of members starts with.
    pub(super) fn member_base_type(&mut self, line: &ast::StructFieldSpecifier, may_define: bool) -> Checked<Type> {
        let specifier = at(&line.ty);
        if !may_define && matches!(line.ty.ty.content, TypeSpecifierNonArrayData::Struct(_)) {
            bail!(self.cx, STRUCTURE, specifier, "a structure cannot be defined inside a structure or block");
        }
        if self.cx.kind_at(specifier.end) != Some(Kind::Word) {
            bail!(self.cx, SYNTAX, TokenRange::one(specifier.end), "expected a member's name");
        }
        let base = self.type_specifier(&line.ty)?;
        if base == Type::VOID {
            bail!(self.cx, INVALID_TYPE, specifier, "a member cannot be `void`");
        }
        Ok(base)
    }
}

fn check_structure_member(cx: &mut Context<'_>, ty: Type, name: TokenRange) -> Checked<()> {
    names::check_name(cx, name)?;
    if cx.types.contains(ty, Contents::UNSIZED) {
        bail!(cx, UNSIZED_ARRAY, name, "a structure's member needs a size");
    }
    if cx.types.contains(ty, Contents::ATOMIC | Contents::SUBROUTINE) {
        bail!(cx, OPAQUE, name, "a structure cannot hold {}", cx.show(ty));
    }
    webgl::check_member(cx, ty, name)
}
