//! Second declarations: sizing an array, qualifying a variable, and changing a built-in.

use super::block::Heading;
use super::layout::LayoutId;
use super::qualifier::Written;
use super::scope::{Binding, Meaning, Role, Storage};
use super::{At, Checker};
use crate::frontend::builtins;
use crate::frontend::keywords::Words;
use crate::frontend::language::{self as feature, Feature, NEVER, since};
use crate::frontend::report::Checked;
use crate::nir::interface::Declaration;
use crate::nir::{Builtin, Field, Mode, Qualifiers, Type};
use crate::target::Extension;

/// What allows a built-in that is not an array to be redeclared.
fn redeclarable(declaration: &Declaration) -> Option<Feature> {
    use Builtin::*;
    match declaration.builtin? {
        _ if declaration.qualifiers.fetch => Some(feature::FRAMEBUFFER_FETCH),
        FragCoord => Some(feature::FRAG_COORD_LAYOUT),
        FragDepth => Some(feature::DEPTH_LAYOUT),
        FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor => {
            Some(since(130, NEVER, &[Extension::EXT_gpu_shader4]))
        }
        Position | PointSize => Some(since(NEVER, 310, &[Extension::EXT_separate_shader_objects])),
        _ => None,
    }
}

impl Checker<'_> {
    /// Handles a declaration that may be a legal second one. Gives the binding if so.
    pub(super) fn redeclaration(
        &mut self,
        written: &Written,
        name: At,
        ty: Type,
        mode: Mode,
    ) -> Checked<Option<usize>> {
        let is_builtin = self.name(name).starts_with("gl_") && self.scopes.is_global();
        let earlier = if is_builtin {
            self.lookup(name)
        } else {
            self.scopes.innermost(self.symbol(name)).map(|(meaning, _)| meaning)
        };
        let Some(Meaning::Variable(binding)) = earlier else { return Ok(None) };
        let Binding { ty: old, role, .. } = self.bindings[binding];
        let declaration =
            if let Role::Declaration(index) = role { Some(&self.interface.declarations[index]) } else { None };
        let old_mode = declaration.map_or(Mode::Local, |declaration| declaration.mode);
        let resizes = match (self.ir.types.as_array(old), self.ir.types.as_array(ty)) {
            (Some((old, None)), Some((new, _))) => old == new,
            _ => false,
        };
        if is_builtin {
            let is_in_block = declaration.is_none_or(|declaration| declaration.block.is_some());
            let needed = if resizes { Some(feature::ALWAYS) } else { declaration.and_then(redeclarable) };
            let keeps_mode = mode == old_mode
                || old_mode == Mode::SystemValue && mode == Mode::Input
                || self.name(name) == "gl_LastFragData";
            let Some(needed) = needed.filter(|_| !is_in_block) else {
                bail!(self, BUILTIN_REDECLARATION, name, "`{}` cannot be redeclared here", self.name(name));
            };
            self.require(needed, name, format_args!("redeclaration of `{}`", self.name(name)))?;
            ensure!(
                resizes || ty == old,
                self,
                BUILTIN_REDECLARATION,
                name,
                "`{}` must keep the type {}",
                self.name(name),
                self.show(old)
            );
            ensure!(
                keeps_mode,
                self,
                BUILTIN_REDECLARATION,
                name,
                "`{}` must keep its storage qualifier",
                self.name(name)
            );
            self.requalify_builtin(binding, written, name, mode)?;
        } else if !resizes
            || mode != old_mode
            || matches!(role, Role::Block(_))
            || declaration.is_some_and(|it| it.block.is_some())
        {
            return Ok(None);
        }
        if let Some((_, Some(length))) = self.ir.types.as_array(ty).filter(|_| resizes) {
            self.check_builtin_length(binding, length, name)?;
            if !is_builtin && self.is_per_vertex(mode, written.words.contains(Words::PATCH)) {
                self.check_vertex_count(length, name)?;
            }
            self.resize(binding, length, name)?;
        }
        Ok(Some(binding))
    }

    fn requalify_builtin(&mut self, binding: usize, written: &Written, name: At, mode: Mode) -> Checked<()> {
        let Binding { role: Role::Declaration(index), usage, .. } = self.bindings[binding] else { return Ok(()) };
        let Declaration { builtin, explicit, mut qualifiers, span, .. } = self.interface.declarations[index];
        let mut layout = self.ir.layout;
        match builtin {
            Some(Builtin::FragCoord) => (layout.origin_upper_left, layout.pixel_center_integer) = (false, false),
            Some(Builtin::FragDepth) => layout.depth = None,
            _ => {}
        }
        self.apply_varying_words(written, mode, &mut qualifiers)?;
        for entry in &written.layout {
            match (entry.id, builtin) {
                (LayoutId::OriginUpperLeft, Some(Builtin::FragCoord)) => layout.origin_upper_left = true,
                (LayoutId::PixelCenterInteger, Some(Builtin::FragCoord)) => layout.pixel_center_integer = true,
                (LayoutId::Depth(depth), Some(Builtin::FragDepth)) => layout.depth = Some(depth),
                (LayoutId::XfbBuffer(_) | LayoutId::XfbOffset(_), _) => {
                    self.apply_varying_layout(entry, mode, &mut qualifiers)?
                }
                _ => return Err(self.misplaced_layout(entry, &format!("`{}`", self.name(name)))),
            }
        }
        let must_be_first =
            matches!(builtin, Some(Builtin::FragCoord | Builtin::FragDepth | Builtin::Position | Builtin::PointSize));
        let (fault, place) = match usage.first() {
            _ if explicit && layout != self.ir.layout => ("with another layout", span),
            Some(used) if must_be_first && !explicit => ("after its first use", used),
            _ => {
                self.ir.layout = layout;
                self.set_qualifiers(index, qualifiers);
                let span = self.span(name);
                (self.interface.declarations[index].explicit, self.interface.declarations[index].span) = (true, span);
                return Ok(());
            }
        };
        let reported = error!(self, BUILTIN_REDECLARATION, name, "`{}` is redeclared {fault}", self.name(name));
        self.report.note(place, "earlier, here");
        Err(reported)
    }

    fn set_qualifiers(&mut self, declaration: usize, qualifiers: Qualifiers) {
        let declaration = &mut self.interface.declarations[declaration];
        declaration.qualifiers = qualifiers;
        if let Some(variable) = declaration.variable.filter(|_| !matches!(declaration.mode, Mode::Ubo | Mode::Ssbo)) {
            self.ir.variables[variable].qualifiers = qualifiers;
        }
    }

    /// `invariant x;` or `precise x;`
    pub(super) fn requalify(&mut self, written: &Written, name: At) -> Checked<()> {
        let (word, text, invariant) = (written.words.spelling(), self.name(name), written.words == Words::INVARIANT);
        let binding = match self.lookup(name) {
            Some(Meaning::Variable(binding)) => binding,
            Some(Meaning::Poisoned(reported)) => return Err(reported),
            Some(_) => bail!(self, UNDECLARED, name, "`{text}` is not a variable"),
            None => return Err(self.undeclared(name, "variable")),
        };
        let in_scope = self.scopes.is_global() || !invariant && self.scopes.innermost(self.symbol(name)).is_some();
        ensure!(in_scope, self, INVARIANT, name, "`{word} {text}` must stand in the scope that declares `{text}`");
        let Binding { role, usage, ref storage, .. } = self.bindings[binding];
        if let &Storage::Local(local) = storage {
            self.code.locals[local.index()].precise = true;
        }
        if let Some(used) = usage.first() {
            let reported = error!(self, INVARIANT, name, "`{text}` cannot become `{word}` after it is used");
            self.report.note(used, "used here");
            return Err(reported);
        }
        let Role::Declaration(index) = role else {
            return if invariant { self.check_invariant(Mode::Global, name) } else { Ok(()) };
        };
        let Declaration { mode, builtin, mut qualifiers, .. } = self.interface.declarations[index];
        if invariant {
            self.check_invariant(
                if matches!(builtin, Some(Builtin::FragCoord | Builtin::PointCoord)) { Mode::Input } else { mode },
                name,
            )?;
        }
        *(if invariant { &mut qualifiers.invariant } else { &mut qualifiers.precise }) = true;
        self.set_qualifiers(index, qualifiers);
        Ok(())
    }

    /// Gives the outermost dimension of a variable or block its length.
    pub(super) fn resize(&mut self, binding: usize, length: u32, at: At) -> Checked<()> {
        let Binding { ty, usage, role, ref storage, .. } = self.bindings[binding];
        let Some((element, None)) = self.ir.types.as_array(ty) else { return Ok(()) };
        if let Some((index, used)) = usage.max_index.filter(|&(index, _)| index >= length) {
            let reported =
                error!(self, ARRAY_SIZE, at, "this gives the size {length} to an array that was indexed with {index}");
            self.report.note(used, "indexed here");
            return Err(reported);
        }
        let sized = self.ir.types.array(element, Some(length));
        match (storage, role) {
            (&Storage::Local(local), _) => self.code.locals[local.index()].ty = sized,
            (&Storage::Global(variable), _) => self.ir.variables[variable].ty = sized,
            (_, Role::Block(block)) => {
                for variable in self.interface.blocks[block]
                    .members
                    .clone()
                    .filter_map(|member| self.interface.declarations[member].variable)
                {
                    let member =
                        self.ir.types.element(self.ir.variables[variable].ty).map_or(element, |(member, _)| member);
                    self.ir.variables[variable].ty = self.ir.types.array(member, Some(length));
                }
            }
            _ => {}
        }
        (self.bindings[binding].ty, self.resized) = (sized, true);
        self.check_size(sized, at)
    }

    /// Sizes each local array that still has no size by its largest index.
    pub(super) fn size_locals(&mut self, first_binding: usize) {
        for binding in first_binding..self.bindings.len() {
            if let Binding { storage: Storage::Local(_), usage, ty, .. } = self.bindings[binding]
                && ty.numeric().is_none()
            {
                let _ = self.resize(binding, usage.max_index.map_or(1, |(index, _)| index + 1), At::default());
            }
        }
    }

    /// Checks a redeclaration of `gl_PerVertex`.
    pub(super) fn check_per_vertex(
        &mut self,
        &Heading { name, mode, .. }: &Heading,
        instance: Option<At>,
        members: &[(Field, At)],
    ) -> Checked<()> {
        let (language, per_vertex) = (self.language, self.is_per_vertex(mode, false));
        ensure!(
            per_vertex || mode == Mode::Output,
            self,
            BUILTIN_REDECLARATION,
            name,
            "this stage has no `gl_PerVertex` input"
        );
        let wanted = per_vertex.then_some(if mode == Mode::Input { "gl_in" } else { "gl_out" });
        let how = wanted.map_or("without an instance name".into(), |wanted| format!("as `{wanted}[]`"));
        let is_named_right = instance.map(|at| self.name(at).as_str()) == wanted;
        ensure!(
            is_named_right,
            self,
            BUILTIN_REDECLARATION,
            instance.unwrap_or(name),
            "here `gl_PerVertex` must be redeclared {how}"
        );
        let is_member = |declaration: &&Declaration| {
            declaration.mode == mode && builtins::per_vertex_member(&declaration.name).is_some()
        };
        if let Some(earlier) = self.interface.declarations.iter().find(is_member).map(|member| member.span) {
            let reported = error!(
                self,
                BUILTIN_REDECLARATION,
                name,
                "`gl_PerVertex` must be redeclared before any other mention of its members"
            );
            self.report.note(earlier, "mentioned here");
            return Err(reported);
        }
        for &(Field { name: ref member, ty, .. }, at) in members {
            let Some(row) = builtins::redeclarable_member(member, &language) else {
                bail!(self, BUILTIN_REDECLARATION, at, "`gl_PerVertex` has no member `{member}`");
            };
            let builtin = self.builtin_type(row);
            ensure!(
                self.sized_like(builtin, ty) == ty,
                self,
                BUILTIN_REDECLARATION,
                at,
                "`{member}` must keep the type {}",
                self.show(builtin)
            );
            self.check_named_length(member, self.element_count(ty), at)?;
        }
        self.defaults.redeclared_per_vertex.push(mode);
        Ok(())
    }
}
