//! Variables: their storage, their qualifiers and their initialisers.

use glsl_lang::ast::{self, TypeSpecifierNonArrayData};

use super::qualifier::QualifierList;
use super::{Declarations, handle, uniform, varying};
use crate::Stage;
use crate::frontend::analysis::DeclarationKind;
use crate::frontend::check::context::Context;
use crate::frontend::check::expressions::Operand;
use crate::frontend::check::globals::{Declared, is_per_vertex};
use crate::frontend::check::names::{Binding, BindingId, ReadOnly, Role, Storage};
use crate::frontend::check::{handles, type_rules, webgl, yuv};
use crate::frontend::keywords::{Word, Words};
use crate::frontend::language::{self as feature, Feature, NEVER, since};
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::interface::Initializer;
use crate::nir::{Contents, Mode, Qualifiers, Type};
use crate::target::Extension::*;

const GLOBAL_IN_OUT: Feature = since(
    130,
    300,
    &[ARB_explicit_attrib_location, ARB_fragment_coord_conventions, ARB_separate_shader_objects, EXT_gpu_shader4],
);

const LOCAL: &str = "a local variable";
const LOCAL_WORDS: Words = Words::CONST.union(Words::PRECISION).union(Words::PRECISE);

/// One name of a declaration, with its own dimensions and initialiser.
struct Declarator<'n> {
    name: TokenRange,
    dimensions: Option<&'n ast::ArraySpecifier>,
    initializer: Option<&'n ast::Initializer>,
}

fn declarators(list: &ast::InitDeclaratorList) -> impl Iterator<Item = Declarator<'_>> {
    let first = list.head.name.as_ref().map(|name| Declarator {
        name: at(name),
        dimensions: list.head.array_specifier.as_ref(),
        initializer: list.head.initializer.as_ref(),
    });
    let rest = list.tail.iter().map(|next| Declarator {
        name: at(&next.ident.ident),
        dimensions: next.ident.array_spec.as_ref(),
        initializer: next.initializer.as_ref(),
    });
    first.into_iter().chain(rest)
}

impl Declarations<'_, '_> {
    pub(super) fn declarator_list(&mut self, node: &ast::InitDeclaratorList) -> Checked<()> {
        let specifier = &node.head.ty.ty;
        let has_first_name = node.head.name.is_some();
        let list = self.qualifiers(node.head.ty.qualifier.as_ref(), specifier);
        if let Ok(list) = &list
            && !has_first_name
            && self.names_variable(list, specifier)
        {
            return self.requalify_all(list, node);
        }
        let base = self.type_specifier(specifier);
        let shared = list.as_ref().map_err(|&reported| reported).and_then(|list| Ok((list, base?)));
        if let Ok((list, base)) = shared
            && !has_first_name
        {
            self.empty_declaration(list, base, at(specifier))?;
        }
        for declarator in declarators(node) {
            // Each error has been reported, and the next declarator is checked in any case.
            let _ = self.declarator(shared, &declarator);
        }
        Ok(())
    }

    /// Whether what the parser took for a type is the `x` of `invariant x;` or `precise x;`.
    fn names_variable(&self, list: &QualifierList, specifier: &ast::TypeSpecifier) -> bool {
        matches!(list.words, Words::INVARIANT | Words::PRECISE)
            && matches!(specifier.ty.content, TypeSpecifierNonArrayData::TypeName(_))
            && specifier.array_specifier.is_none()
            && self.cx.word(at(specifier)) == Word::Name
    }

    fn requalify_all(&mut self, list: &QualifierList, node: &ast::InitDeclaratorList) -> Checked<()> {
        self.requalify(list, at(&node.head.ty.ty))?;
        for Declarator { name, dimensions, initializer } in declarators(node) {
            if dimensions.is_some() || initializer.is_some() {
                bail!(self.cx, SYNTAX, name, "expected only a name here");
            }
            self.requalify(list, name)?;
        }
        Ok(())
    }

    /// A type with no name after it.
    fn empty_declaration(&mut self, list: &QualifierList, ty: Type, at: TokenRange) -> Checked<()> {
        type_rules::check_inner_sizes(self.cx, ty, at)?;
        if self.cx.is_es() {
            type_rules::check_sized(self.cx, ty, at)?;
        }
        if list.precision().is_some() {
            self.precision_of(list, ty, at)?;
        }
        if self.cx.is_es() || self.cx.target.is_strict() {
            self.check_unused_qualifiers(list, ty)?;
        }
        // `layout(binding = 0, offset = 8) uniform atomic_uint;` moves the next offset of its binding.
        if ty == Type::ATOMIC_UINT && !list.layout.is_empty() {
            let mode = self.storage_mode(list)?;
            let mut qualifiers = Qualifiers::default();
            uniform::apply_layout(self.cx, list, ty, mode, &mut qualifiers)?;
            uniform::place_counters(self.cx, self.defaults, &mut qualifiers, 0, at)?;
        }
        Ok(())
    }

    /// What is wrong on a variable is wrong without one too, though desktop drivers do not look.
    fn check_unused_qualifiers(&mut self, list: &QualifierList, ty: Type) -> Checked<()> {
        let mode = self.storage_mode(list)?;
        let mut qualifiers = Qualifiers::default();
        varying::apply_words(self.cx, list, mode, &mut qualifiers)?;
        if !matches!(mode, Mode::Input | Mode::Output) {
            return uniform::apply_layout(self.cx, list, ty, mode, &mut qualifiers);
        }
        list.layout.iter().try_for_each(|entry| varying::apply_layout(self.cx, entry, mode, &mut qualifiers))
    }

    /// Declares the variable of a loop's condition, and gives its value.
    pub fn condition_variable(
        &mut self,
        ty: &ast::FullySpecifiedType,
        name: TokenRange,
        initializer: &ast::Initializer,
    ) -> Checked<Operand> {
        let list = self.qualifiers(ty.qualifier.as_ref(), &ty.ty)?;
        let shared = self.type_specifier(&ty.ty).map(|base| (&list, base));
        let id = self.declarator(shared, &Declarator { name, dimensions: None, initializer: Some(initializer) })?;
        let mut expressions = self.expressions();
        let variable = expressions.operand_of(id, name);
        expressions.read_condition(variable)
    }

    /// Declares one variable with the qualifiers and the type that it shares with others. If that fails, poisons it.
    fn declarator(&mut self, shared: Checked<(&QualifierList, Type)>, node: &Declarator<'_>) -> Checked<BindingId> {
        let declared = shared.and_then(|(list, base)| self.variable(list, base, node));
        declared.inspect_err(|&reported| self.names.poison(self.cx, node.name, DeclarationKind::Variable, reported))
    }

    fn variable(&mut self, list: &QualifierList, base: Type, node: &Declarator<'_>) -> Checked<BindingId> {
        let name = node.name;
        let ty = self.expressions().with_dimensions(base, node.dimensions)?;
        if ty == Type::VOID {
            bail!(self.cx, INVALID_TYPE, name, "a variable cannot be `void`");
        }
        let mode = self.storage_mode(list)?;
        if let Some(id) = self.redeclaration(list, name, ty, mode)? {
            if let Some(initializer) = node.initializer {
                self.initialize_redeclared(id, initializer, name, mode)?;
            }
            return Ok(id);
        }
        let mut declared = Declared { name, ty, mode, qualifiers: self.variable_qualifiers(list, name, ty, mode)? };
        type_rules::check_size(self.cx, ty, name)?;

        let value = match node.initializer.map(|initializer| self.initial_value(initializer, ty, mode)) {
            Some(Ok(value)) => {
                declared.ty = value.ty;
                Some(value)
            }
            // Unless it takes its value or its size from the initialiser, the variable is what it was meant to be.
            Some(Err(_)) if mode != Mode::Constant && !self.cx.types.contains(ty, Contents::UNSIZED) => None,
            Some(Err(reported)) => return Err(reported),
            None => {
                check_without_initializer(self.cx, &declared)?;
                if self.cx.target.zeroes_variables() && matches!(mode, Mode::Local | Mode::Global | Mode::Output) {
                    self.expressions().spell_out(ty, name)?;
                }
                None
            }
        };
        let id = self.define_variable(&declared, value.as_ref())?;
        self.names.declare_variable(self.cx, name, id, DeclarationKind::Variable)?;
        Ok(id)
    }

    /// Gives a variable its storage and its first value.
    fn define_variable(&mut self, declared: &Declared, value: Option<&Operand>) -> Checked<BindingId> {
        let id = match value {
            Some(value) if declared.mode == Mode::Constant && value.constant => {
                return Ok(self.add_constant(declared, value));
            }
            _ if self.names.scopes.is_global() => self.add_global(declared, value)?,
            _ => self.add_local(declared, value.is_some()),
        };
        if let Some(value) = value.filter(|_| declared.mode != Mode::Uniform) {
            let mut expressions = self.expressions();
            let place = expressions.operand_of(id, declared.name).place().expect("a variable is a place");
            expressions.store(place, value);
        }
        Ok(id)
    }

    fn add_constant(&mut self, declared: &Declared, value: &Operand) -> BindingId {
        let scalars = self.expressions().scalars(value);
        let role = match self.names.scopes.is_global() {
            true => self.globals.add_constant(self.cx, declared, Initializer::Constant(scalars.clone())),
            false => Role::Local,
        };
        let binding = Binding::new(declared.ty, Storage::Constant(scalars), self.cx.span(declared.name), role);
        self.names.bind(Binding { precision: declared.qualifiers.precision, ..binding })
    }

    fn add_local(&mut self, declared: &Declared, is_initialized: bool) -> BindingId {
        let &Declared { name, ty, mode, qualifiers } = declared;
        let id = self.code.add_local(self.cx.name(name).clone(), ty);
        let local = &mut self.code.locals[id.index()];
        local.precise = qualifiers.precise;
        local.precision = qualifiers.precision;
        if !is_initialized && self.cx.target.zeroes_variables() {
            let deref = self.code.deref_local(id);
            self.code.store_zero(&self.cx.types, deref);
        }
        if let Some(sites) = self.code.sites.as_mut().filter(|_| !is_initialized) {
            sites.add_unset_local(id, name);
        }
        let role =
            if is_initialized { Role::Local } else { Role::Uninitialized { loops: self.functions.current.loops } };
        self.names.bind(Binding {
            read_only: (mode == Mode::Constant).then_some(ReadOnly::Constant),
            access: qualifiers.access,
            precision: qualifiers.precision,
            ..Binding::new(ty, Storage::Local(id), self.cx.span(name), role)
        })
    }

    fn add_global(&mut self, declared: &Declared, value: Option<&Operand>) -> Checked<BindingId> {
        let id = self.globals.add_variable(self.cx, self.names, declared);
        if let Some(value) = value {
            self.record_initializer(id, value);
        }
        let storage = (declared.mode, declared.qualifiers.patch);
        self.globals.size_by_vertices(self.cx, self.names, id, storage, declared.name)?;
        Ok(id)
    }

    fn record_initializer(&mut self, id: BindingId, value: &Operand) {
        let initializer = match value.constant {
            true => Initializer::Constant(self.expressions().scalars(value)),
            false => Initializer::Computed,
        };
        self.globals.set_initializer(&self.names[id], initializer);
    }

    /// An array without a size may get its size and value from a second declaration.
    fn initialize_redeclared(
        &mut self,
        id: BindingId,
        node: &ast::Initializer,
        name: TokenRange,
        mode: Mode,
    ) -> Checked<()> {
        let value = self.initial_value(node, self.names[id].ty, mode)?;
        if let Some((_, Some(length))) = self.cx.types.as_array(value.ty) {
            self.globals.resize(self.cx, self.names, id, length, name)?;
        }
        self.record_initializer(id, &value);
        if mode != Mode::Uniform {
            let mut expressions = self.expressions();
            let target = expressions.operand_of(id, name);
            let place = expressions.writable(&target)?;
            expressions.store(place, &value);
        }
        Ok(())
    }

    fn initial_value(&mut self, node: &ast::Initializer, ty: Type, mode: Mode) -> Checked<Operand> {
        let here = at(node);
        match mode {
            Mode::Local | Mode::Global | Mode::Constant => {}
            Mode::Uniform => self.cx.require(since(120, NEVER, &[]), here, "initialisers of uniforms")?,
            _ => bail!(self.cx, INITIALIZER, here, "an input, output or shared variable cannot have an initialiser"),
        }
        let value = self.expressions().initializer(node, ty)?;
        let is_global = self.names.scopes.is_global();
        let what = match mode {
            _ if value.constant => return Ok(value),
            Mode::Constant if is_global || !self.cx.has(feature::PACK_420) => "a `const` variable",
            Mode::Uniform => "a uniform",
            Mode::Global if webgl::relaxes_global_initializers(self.cx) => {
                return webgl::check_global_initializer(self.cx, self.names, self.globals, here).map(|()| value);
            }
            Mode::Global if self.cx.is_es() => "a global",
            _ => return Ok(value),
        };
        bail!(self.cx, NOT_CONSTANT, here, "the initialiser of {what} must be a constant expression")
    }

    fn storage_mode(&mut self, list: &QualifierList) -> Checked<Mode> {
        if self.names.scopes.is_global() {
            return global_mode(self.cx, list);
        }
        list.allow_only(self.cx, LOCAL_WORDS | handle::image_words(self.cx), LOCAL)?;
        Ok(if list.words.contains(Words::CONST) { Mode::Constant } else { Mode::Local })
    }

    fn variable_qualifiers(
        &mut self,
        list: &QualifierList,
        name: TokenRange,
        ty: Type,
        mode: Mode,
    ) -> Checked<Qualifiers> {
        check_storage_suits_type(self.cx, list, name, ty, mode)?;
        let mut qualifiers = Qualifiers {
            precision: self.precision_of(list, ty, name)?,
            precise: list.words.contains(Words::PRECISE),
            ..Qualifiers::default()
        };
        let rest;
        let mut list = list;
        if mode != Mode::Uniform && handles::has_handles(self.cx, ty) {
            rest = handle::take_image_qualifiers(self.cx, list, ty, &mut qualifiers)?;
            list = &rest;
        }
        if mode == Mode::Local {
            list.allow_only(self.cx, LOCAL_WORDS, LOCAL)?;
            return Ok(qualifiers);
        }
        qualifiers.fetch = list.words.contains(Words::INOUT);
        qualifiers.access |= list.image_access(self.cx, ty)?;
        qualifiers.bindless = mode == Mode::Uniform && self.is_bindless_by_default(ty);
        varying::apply_words(self.cx, list, mode, &mut qualifiers)?;
        if matches!(mode, Mode::Input | Mode::Output) {
            self.qualify_varying(list, name, ty, mode, &mut qualifiers)?;
        } else {
            uniform::apply_layout(self.cx, list, ty, mode, &mut qualifiers)?;
            if mode == Mode::Uniform {
                uniform::check_opaque(self.cx, self.defaults, ty, &mut qualifiers, name)?;
            }
        }
        Ok(qualifiers)
    }

    fn qualify_varying(
        &mut self,
        list: &QualifierList,
        name: TokenRange,
        ty: Type,
        mode: Mode,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        self.inherit_output_defaults(mode, qualifiers);
        for entry in &list.layout {
            varying::apply_layout(self.cx, entry, mode, qualifiers)?;
        }
        if qualifiers.yuv && (list.layout.len() > 1 || self.cx.types.as_array(ty).is_some()) {
            bail!(self.cx, LAYOUT, name, "a `yuv` output is no array, and has no other layout qualifier");
        }
        self.apply_xfb_stride(list, qualifiers)?;
        let one_vertex = match self.cx.types.as_array(ty) {
            Some((element, _)) if is_per_vertex(self.cx.stage(), mode, qualifiers.patch) => element,
            _ => ty,
        };
        varying::check(self.cx, &Declared { name, ty: one_vertex, mode, qualifiers: *qualifiers }, None)
    }
}

fn global_mode(cx: &mut Context<'_>, list: &QualifierList) -> Checked<Mode> {
    let stage = cx.stage();
    let storage = list.words & Words::STORAGE;
    if storage.intersects(Words::ATTRIBUTE | Words::VARYING) && list.words.contains(Words::LAYOUT) {
        let needed = feature::only_with(&[ARB_fragment_coord_conventions, EXT_separate_shader_objects]);
        cx.require(needed, list.at, format_args!("`layout` together with `{}`", storage.spelling()))?;
    }
    Ok(match (storage, stage) {
        _ if storage.is_empty() => Mode::Global,
        (Words::CONST, _) => Mode::Constant,
        (Words::UNIFORM, _) => Mode::Uniform,
        (Words::SHARED, Stage::Compute) => Mode::Shared,
        (Words::ATTRIBUTE, Stage::Vertex) | (Words::VARYING, Stage::Fragment) => Mode::Input,
        (Words::VARYING, _) if stage != Stage::Compute => Mode::Output,
        (Words::IN | Words::OUT, _) if stage != Stage::Compute => {
            let what = if storage == Words::IN { "global `in` variables" } else { "global `out` variables" };
            cx.require(GLOBAL_IN_OUT, list.at, what)?;
            if storage == Words::IN { Mode::Input } else { Mode::Output }
        }
        (Words::INOUT, Stage::Fragment) if cx.has(feature::FRAMEBUFFER_FETCH) && cx.has(feature::V130) => Mode::Output,
        (_, Stage::Fragment) if storage == Words::VARYING | Words::OUT && cx.has(feature::GPU_SHADER4) => Mode::Output,
        (Words::BUFFER, _) => bail!(cx, QUALIFIER, list.at, "a `buffer` variable must be in a block"),
        _ if storage.bits().count_ones() > 1 => bail!(cx, QUALIFIER, list.at, "a variable takes one storage qualifier"),
        _ => bail!(cx, WRONG_STAGE, list.at, "a {stage} shader cannot declare `{}` variables", storage.spelling()),
    })
}

fn check_storage_suits_type(
    cx: &mut Context<'_>,
    list: &QualifierList,
    name: TokenRange,
    ty: Type,
    mode: Mode,
) -> Checked<()> {
    let contents = cx.types.summary(ty).contents;
    if !matches!(mode, Mode::Local | Mode::Global | Mode::Constant) {
        yuv::check_holds_no_standard(cx, ty, name)?;
    }
    let has_storage = mode == Mode::Uniform || mode != Mode::Shared && !handles::is_opaque(cx, ty);
    if contents.intersects(Contents::OPAQUE) && !has_storage {
        bail!(cx, OPAQUE, name, "{} must be a uniform or a parameter", cx.show(ty));
    }
    let has_word = list.words.contains(Words::SUBROUTINE);
    let has_type = contents.contains(Contents::SUBROUTINE);
    let is_subroutine_uniform = has_word && has_type && mode == Mode::Uniform && list.subroutine_types.is_empty();
    if (has_word || has_type) && !is_subroutine_uniform {
        bail!(cx, SUBROUTINE, name, "expected `subroutine uniform` and a subroutine type");
    }
    Ok(())
}

fn check_without_initializer(cx: &mut Context<'_>, declared: &Declared) -> Checked<()> {
    let &Declared { name, ty, mode, qualifiers } = declared;
    if mode == Mode::Constant {
        bail!(cx, INITIALIZER, name, "a `const` variable needs an initialiser");
    }
    type_rules::check_inner_sizes(cx, ty, name)?;
    let is_sized_later = !cx.is_es() || is_per_vertex(cx.stage(), mode, qualifiers.patch);
    if !is_sized_later || cx.types.contains(ty, Contents::ATOMIC) {
        type_rules::check_sized(cx, ty, name)?;
    }
    Ok(())
}
