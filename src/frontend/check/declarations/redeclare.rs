//! Second declarations: sizing an array, qualifying a variable, and changing a built-in.

use super::layout::LayoutId;
use super::qualifier::QualifierList;
use super::structure::MemberList;
use super::{Declarations, varying};
use crate::frontend::builtins;
use crate::frontend::check::context::Context;
use crate::frontend::check::globals::{BlockHeader, builtin_type, check_builtin_length, is_per_vertex};
use crate::frontend::check::names::{BindingId, Entity, Role, Storage};
use crate::frontend::check::type_rules;
use crate::frontend::keywords::Words;
use crate::frontend::language::{self as feature, Feature, NEVER, since};
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::interface::Declaration;
use crate::nir::{Builtin, Field, Mode, Type};
use crate::target::Extension;

/// What allows a built-in that is not an array to be redeclared.
fn redeclarable(declaration: &Declaration) -> Option<Feature> {
    use Builtin::*;
    match declaration.builtin? {
        _ if declaration.qualifiers.fetch => Some(feature::FRAMEBUFFER_FETCH),
        LastFragColor | LastFragDepth | LastFragStencil => Some(feature::ALWAYS),
        FragCoord => Some(feature::FRAG_COORD_LAYOUT),
        FragDepth => Some(feature::DEPTH_LAYOUT),
        FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor => {
            Some(since(130, NEVER, &[Extension::EXT_gpu_shader4]))
        }
        Position | PointSize => Some(feature::only_with(&[Extension::EXT_separate_shader_objects])),
        _ => None,
    }
}

impl Declarations<'_, '_> {
    /// Handles a declaration that may be a legal second one. Gives the binding if so.
    pub(super) fn redeclaration(
        &mut self,
        list: &QualifierList,
        name: TokenRange,
        ty: Type,
        mode: Mode,
    ) -> Checked<Option<BindingId>> {
        let text = self.cx.name(name);
        let is_builtin = text.starts_with("gl_") && self.names.scopes.is_global();
        let earlier = match is_builtin {
            true => self.globals.lookup(self.cx, self.names, name),
            false => self.names.scopes.innermost(self.cx.symbol(name)).map(|(entity, _)| entity),
        };
        let Some(Entity::Variable(id)) = earlier else { return Ok(None) };
        let is_open_array = match (self.cx.types.as_array(self.names[id].ty), self.cx.types.as_array(ty)) {
            (Some((old, None)), Some((new, _))) => old == new,
            _ => false,
        };
        if is_builtin {
            self.check_builtin_redeclaration(id, is_open_array, name, ty, mode)?;
            self.requalify_builtin(id, list, name, mode)?;
        } else if !is_open_array || !self.is_plain_variable(id, mode) {
            return Ok(None);
        }
        if let Some((_, Some(length))) = self.cx.types.as_array(ty).filter(|_| is_open_array) {
            check_builtin_length(self.cx, text, length, name)?;
            if !is_builtin && is_per_vertex(self.cx.stage(), mode, list.words.contains(Words::PATCH)) {
                self.globals.check_vertex_count(self.cx, length, name)?;
            }
            self.globals.resize(self.cx, self.names, id, length, name)?;
        }
        self.cx.record_reference(name, self.names.describe(id));
        Ok(Some(id))
    }

    /// Whether a binding is a variable of this mode, and neither a block nor a member.
    fn is_plain_variable(&self, id: BindingId, mode: Mode) -> bool {
        let binding = &self.names[id];
        match self.globals.declaration(binding) {
            Some(declaration) => declaration.block.is_none() && declaration.mode == mode,
            None => !matches!(binding.role, Role::Block(_)) && mode == Mode::Local,
        }
    }

    fn check_builtin_redeclaration(
        &mut self,
        id: BindingId,
        is_open_array: bool,
        name: TokenRange,
        ty: Type,
        mode: Mode,
    ) -> Checked<()> {
        let cx = &mut *self.cx;
        let text = cx.name(name);
        let old = self.names[id].ty;
        let declaration = self.globals.declaration(&self.names[id]).filter(|it| it.block.is_none());
        let needed = if is_open_array { Some(feature::ALWAYS) } else { declaration.and_then(redeclarable) };
        let (Some(declaration), Some(needed)) = (declaration, needed) else {
            bail!(cx, BUILTIN_REDECLARATION, name, "`{text}` cannot be redeclared here");
        };
        cx.require(needed, name, format_args!("redeclaration of `{text}`"))?;
        if !is_open_array && ty != old {
            bail!(cx, BUILTIN_REDECLARATION, name, "`{text}` must keep the type {}", cx.show(old));
        }
        let stated_mode = if declaration.mode == Mode::SystemValue { Mode::Input } else { declaration.mode };
        // What the framebuffer holds is redeclared without a storage qualifier.
        let keeps_mode = if text.starts_with("gl_LastFrag") { mode == Mode::Global } else { mode == stated_mode };
        if !keeps_mode {
            bail!(cx, BUILTIN_REDECLARATION, name, "`{text}` must keep its storage qualifier");
        }
        Ok(())
    }

    fn requalify_builtin(&mut self, id: BindingId, list: &QualifierList, name: TokenRange, mode: Mode) -> Checked<()> {
        let cx = &mut *self.cx;
        let text = cx.name(name);
        let binding = &self.names[id];
        let Some(&Declaration { builtin, explicit, mut qualifiers, span, .. }) = self.globals.declaration(binding)
        else {
            unreachable!("a built-in variable is in the interface");
        };
        // What this declaration does not state is off, even if an earlier one stated it.
        let mut layout = self.globals.layout;
        if builtin == Some(Builtin::FragCoord) {
            layout.origin_upper_left = false;
            layout.pixel_center_integer = false;
        } else if builtin == Some(Builtin::FragDepth) {
            layout.depth = None;
        }
        varying::apply_words(cx, list, mode, &mut qualifiers)?;
        for entry in &list.layout {
            match (entry.id, builtin) {
                (LayoutId::OriginUpperLeft, Some(Builtin::FragCoord)) => layout.origin_upper_left = true,
                (LayoutId::PixelCenterInteger, Some(Builtin::FragCoord)) => layout.pixel_center_integer = true,
                (LayoutId::Depth(depth), Some(Builtin::FragDepth)) => layout.depth = Some(depth),
                (LayoutId::Noncoherent, _) if qualifiers.fetch => qualifiers.noncoherent = true,
                (LayoutId::XfbBuffer(_) | LayoutId::XfbOffset(_), _) => {
                    varying::apply_layout(cx, entry, mode, &mut qualifiers)?;
                }
                _ => return Err(entry.misplaced(cx, &format!("`{text}`"))),
            }
        }

        let must_be_first =
            matches!(builtin, Some(Builtin::FragCoord | Builtin::FragDepth | Builtin::Position | Builtin::PointSize));
        let conflict = match binding.usage.first() {
            _ if explicit && layout != self.globals.layout => Some(("with another layout", span)),
            Some(used) if must_be_first && !explicit => Some(("after its first use", used)),
            _ => None,
        };
        if let Some((fault, earlier)) = conflict {
            let reported = error!(cx, BUILTIN_REDECLARATION, name, "`{text}` is redeclared {fault}");
            cx.reporter.note(earlier, "earlier, here");
            return Err(reported);
        }
        self.globals.layout = layout;
        self.globals.set_qualifiers(binding, qualifiers);
        if let Some(declaration) = self.globals.declaration_mut(binding) {
            declaration.explicit = true;
            declaration.span = cx.span(name);
        }
        if cx.is_es() {
            self.names[id].precision = list.precision().or(binding.precision);
        }
        Ok(())
    }

    /// `invariant x;` or `precise x;`
    pub(super) fn requalify(&mut self, list: &QualifierList, name: TokenRange) -> Checked<()> {
        let id = self.expressions().variable_named(name)?;
        let cx = &mut *self.cx;
        let word = list.words.spelling();
        let text = cx.name(name);
        let is_invariant = list.words == Words::INVARIANT;
        let scopes = &self.names.scopes;
        if !scopes.is_global() && (is_invariant || scopes.innermost(cx.symbol(name)).is_none()) {
            bail!(cx, INVARIANT, name, "`{word} {text}` must stand in the scope that declares `{text}`");
        }
        let binding = &self.names[id];
        if let Some(used) = binding.usage.first() {
            let reported = error!(cx, INVARIANT, name, "`{text}` cannot become `{word}` after it is used");
            cx.reporter.note(used, "used here");
            return Err(reported);
        }
        if let Storage::Local(local) = binding.storage {
            self.code.locals[local.index()].precise = true;
        }
        let Some(&Declaration { mode, builtin, mut qualifiers, .. }) = self.globals.declaration(binding) else {
            return if is_invariant { varying::check_invariant(cx, Mode::Global, name) } else { Ok(()) };
        };
        if is_invariant {
            let is_interpolated = matches!(builtin, Some(Builtin::FragCoord | Builtin::PointCoord));
            varying::check_invariant(cx, if is_interpolated { Mode::Input } else { mode }, name)?;
            qualifiers.invariant = true;
        } else {
            qualifiers.precise = true;
        }
        self.globals.set_qualifiers(binding, qualifiers);
        Ok(())
    }

    /// Checks a redeclaration of `gl_PerVertex`.
    pub(super) fn redeclare_per_vertex(
        &mut self,
        header: &BlockHeader,
        instance: Option<TokenRange>,
        members: &MemberList,
    ) -> Checked<()> {
        let cx = &mut *self.cx;
        check_per_vertex_instance(cx, header, instance)?;
        let mut declarations = self.globals.interface.declarations.iter();
        let is_member = |it: &&Declaration| it.mode == header.mode && builtins::per_vertex_member(&it.name).is_some();
        if let Some(earlier) = declarations.find(is_member) {
            let reported = error!(
                cx,
                BUILTIN_REDECLARATION,
                header.name,
                "`gl_PerVertex` must be redeclared before any other mention of its members"
            );
            cx.reporter.note(earlier.span, "mentioned here");
            return Err(reported);
        }
        for (field, at) in members {
            check_per_vertex_member(cx, field, *at)?;
        }
        self.globals.has_own_per_vertex_output |= header.mode == Mode::Output;
        Ok(())
    }
}

fn check_per_vertex_instance(cx: &mut Context<'_>, header: &BlockHeader, instance: Option<TokenRange>) -> Checked<()> {
    let wanted = match (header.mode, is_per_vertex(cx.stage(), header.mode, false)) {
        (Mode::Input, false) => bail!(cx, BUILTIN_REDECLARATION, header.name, "this stage has no `gl_PerVertex` input"),
        (Mode::Input, true) => Some("gl_in"),
        (_, true) => Some("gl_out"),
        (_, false) => None,
    };
    if instance.map(|at| cx.name(at).as_str()) != wanted {
        let how = wanted.map_or("without an instance name".into(), |wanted| format!("as `{wanted}[]`"));
        let at = instance.unwrap_or(header.name);
        bail!(cx, BUILTIN_REDECLARATION, at, "here `gl_PerVertex` must be redeclared {how}");
    }
    Ok(())
}

fn check_per_vertex_member(cx: &mut Context<'_>, field: &Field, at: TokenRange) -> Checked<()> {
    let member = &field.name;
    let Some(row) = builtins::redeclarable_member(member, &cx.language) else {
        bail!(cx, BUILTIN_REDECLARATION, at, "`gl_PerVertex` has no member `{member}`");
    };
    let builtin = builtin_type(cx, row);
    if type_rules::sized_like(&mut cx.types, builtin, field.ty) != field.ty {
        bail!(cx, BUILTIN_REDECLARATION, at, "`{member}` must keep the type {}", cx.show(builtin));
    }
    check_builtin_length(cx, member, type_rules::element_count(&cx.types, field.ty), at)
}
