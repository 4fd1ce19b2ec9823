//! Declarations: sorts them by kind, and declares variables.

use glsl_lang::ast::{self, DeclarationData, TypeSpecifierNonArrayData};

use super::operand::{Form, Operand};
use super::qualifier::Written;
use super::scope::{Binding, Meaning, ReadOnly, Role, Storage};
use super::{At, Checker, at};
use crate::Stage;
use crate::frontend::keywords::{Word, Words};
use crate::frontend::language::{self as feature, NEVER, since};
use crate::frontend::report::Checked;
use crate::nir::interface::{Declaration, Initializer, Usage};
use crate::nir::{Contents, Mode, Qualifiers, Type, VarId, Variable};

/// One name of a declaration, with its own dimensions and initialiser.
struct Declarator<'a> {
    name: At,
    dimensions: Option<&'a ast::ArraySpecifier>,
    initializer: Option<&'a ast::Initializer>,
}

/// A variable whose type and qualifiers are settled.
pub struct Declared {
    pub name: At,
    pub ty: Type,
    pub mode: Mode,
    pub qualifiers: Qualifiers,
}

impl Checker<'_> {
    pub(super) fn declaration(&mut self, node: &ast::Declaration) -> Checked<()> {
        match &node.content {
            DeclarationData::InitDeclaratorList(list) => self.declarator_list(list),
            DeclarationData::FunctionPrototype(prototype) => self.function_prototype(prototype),
            DeclarationData::Precision(precision, ty) => self.default_precision(at(precision), ty),
            DeclarationData::Block(block) => self.block(block),
            DeclarationData::TypeOnly(qualifier) => self.stage_layout(qualifier),
            DeclarationData::Invariant(_) => unreachable!("the grammar never sees `invariant`"),
        }
    }

    fn default_precision(&mut self, precision: At, specifier: &ast::TypeSpecifier) -> Checked<()> {
        let ty = self.type_specifier(specifier)?;
        let takes_default = self.precision_key(ty) == Some(ty);
        ensure!(
            takes_default,
            self,
            PRECISION,
            at(specifier),
            "only `float`, `int` and opaque types have a default precision"
        );
        if let Word::Qualifier(words) = self.words[self.symbol(precision).index()]
            && let Some(precision) =
                self.precision_of(&Written { words, at: precision, ..Written::default() }, ty, precision)?
        {
            self.scopes.set_default_precision(ty, precision);
        }
        Ok(())
    }

    fn declarator_list(&mut self, list: &ast::InitDeclaratorList) -> Checked<()> {
        let head = &list.head;
        let first = head.name.as_ref().map(|name| Declarator {
            name: at(name),
            dimensions: head.array_specifier.as_ref(),
            initializer: head.initializer.as_ref(),
        });
        let rest = list.tail.iter().map(|next| Declarator {
            name: at(&next.ident.ident),
            dimensions: next.ident.array_spec.as_ref(),
            initializer: next.initializer.as_ref(),
        });
        let written = self.qualifiers(head.ty.qualifier.as_ref());
        if let (None, Ok(written)) = (&first, &written)
            && self.names_variable(written, &head.ty.ty)
        {
            for Declarator { name, dimensions, initializer } in rest {
                ensure!(dimensions.is_none() && initializer.is_none(), self, SYNTAX, name, "expected only a name here");
                self.requalify(written, name)?;
            }
            return self.requalify(written, at(&head.ty.ty));
        }
        let shared = self.type_specifier(&head.ty.ty).and_then(|base| Ok((written?, base)));
        if let (None, Ok((written, base))) = (&first, &shared) {
            self.empty_declaration(written, *base, at(&head.ty.ty))?;
        }
        for declarator in first.into_iter().chain(rest) {
            let shared = shared.as_ref().map_err(|&reported| reported);
            if let Err(reported) =
                shared.and_then(|(written, base)| self.variable_declaration(written, *base, &declarator))
            {
                self.poison(declarator.name, reported);
            }
        }
        Ok(())
    }

    /// Whether what the grammar took for a type is the `x` of `invariant x;` or `precise x;`.
    fn names_variable(&mut self, written: &Written, specifier: &ast::TypeSpecifier) -> bool {
        matches!(written.words, Words::INVARIANT | Words::PRECISE)
            && matches!(specifier.ty.content, TypeSpecifierNonArrayData::TypeName(_))
            && specifier.array_specifier.is_none()
            && self.words[self.symbol(at(specifier)).index()] == Word::Name
    }

    fn empty_declaration(&mut self, written: &Written, ty: Type, at: At) -> Checked<()> {
        self.check_inner_sizes(ty, at)?;
        ensure!(
            !(self.is_es() && self.ir.types.contains(ty, Contents::UNSIZED)),
            self,
            UNSIZED_ARRAY,
            at,
            "the array needs a size"
        );
        if written.precision().is_some() {
            self.precision_of(written, ty, at)?;
        }
        if ty == Type::ATOMIC_UINT && !written.layout.is_empty() {
            self.set_default_counter_offset(written, at)?;
        }
        Ok(())
    }

    /// Declares the variable of a loop's condition, and gives its binding.
    pub(super) fn condition_variable(
        &mut self,
        ty: &ast::FullySpecifiedType,
        name: At,
        initializer: &ast::Initializer,
    ) -> Checked<usize> {
        let (written, base) = (self.qualifiers(ty.qualifier.as_ref())?, self.type_specifier(&ty.ty)?);
        let declared = self.variable_declaration(
            &written,
            base,
            &Declarator { name, dimensions: None, initializer: Some(initializer) },
        );
        declared.inspect_err(|&reported| self.poison(name, reported))
    }

    fn variable_declaration(&mut self, written: &Written, base: Type, declarator: &Declarator<'_>) -> Checked<usize> {
        let name = declarator.name;
        let ty = self.with_dimensions(base, declarator.dimensions)?;
        ensure!(ty != Type::VOID, self, INVALID_TYPE, name, "a variable cannot be `void`");
        let mode = self.storage_mode(written)?;
        if let Some(binding) = self.redeclaration(written, name, ty, mode)? {
            return declarator
                .initializer
                .map_or(Ok(binding), |node| self.initialize_redeclared(binding, node, name, mode));
        }
        let mut declared = Declared { name, ty, mode, qualifiers: self.variable_qualifiers(written, name, ty, mode)? };
        self.check_size(ty, name)?;
        let value = declarator.initializer.map(|node| self.initial_value(node, &declared)).transpose()?;
        match &value {
            Some(value) => declared.ty = value.ty,
            None => self.check_uninitialized(&declared)?,
        }
        let binding = match &value {
            Some(value) if mode == Mode::Constant && value.constant => self.add_constant(&declared, value),
            _ if self.scopes.is_global() => self.add_global(&declared, value.as_ref())?,
            _ => self.add_local(&declared, value.is_some()),
        };
        if let Some(value) = value.filter(|value| mode != Mode::Uniform && !(mode == Mode::Constant && value.constant))
            && let Form::Place(place) = self.binding_operand(binding, name).form
        {
            self.store(place, &value);
        }
        self.declare(name, Meaning::Variable(binding)).map(|()| binding)
    }

    /// An array without a size may get its size and value from a second declaration.
    fn initialize_redeclared(
        &mut self,
        binding: usize,
        node: &ast::Initializer,
        name: At,
        mode: Mode,
    ) -> Checked<usize> {
        let ty = self.bindings[binding].ty;
        let value = self.initial_value(node, &Declared { name, ty, mode, qualifiers: Qualifiers::default() })?;
        self.resize(binding, self.ir.types.as_array(value.ty).and_then(|(_, length)| length).unwrap_or(1), name)?;
        if let Role::Declaration(index) = self.bindings[binding].role {
            self.record_initializer(index, &value);
        }
        if mode != Mode::Uniform {
            let target = self.binding_operand(binding, name);
            let place = self.writable(&target)?;
            self.store(place, &value);
        }
        Ok(binding)
    }

    fn record_initializer(&mut self, declaration: usize, value: &Operand) {
        let bits = value.constant.then(|| self.bits_of(value));
        let declaration = &mut self.interface.declarations[declaration];
        declaration.initializer = bits.clone().map_or(Initializer::Computed, Initializer::Constant);
        if let (Mode::Uniform, Some(variable)) = (declaration.mode, declaration.variable) {
            self.ir.variables[variable].initializer = bits;
        }
    }

    fn initial_value(&mut self, node: &ast::Initializer, declared: &Declared) -> Checked<Operand> {
        let (here, is_global) = (at(node), self.scopes.is_global());
        match declared.mode {
            Mode::Local | Mode::Global | Mode::Constant => {}
            Mode::Uniform => self.require(since(120, NEVER, &[]), here, "initialisers of uniforms")?,
            _ => bail!(self, INITIALIZER, here, "an input, output or shared variable cannot have an initialiser"),
        }
        let value = self.initializer(node, declared.ty)?;
        let needs_constant = match declared.mode {
            Mode::Constant => (is_global || !self.has(feature::PACK_420)).then_some("a `const` variable"),
            Mode::Uniform => Some("a uniform"),
            _ => (is_global && self.is_es()).then_some("a global"),
        };
        match needs_constant.filter(|_| !value.constant) {
            Some(what) => bail!(self, NOT_CONSTANT, here, "the initialiser of {what} must be a constant expression"),
            None => Ok(value),
        }
    }

    fn check_uninitialized(&mut self, &Declared { name, ty, mode, qualifiers }: &Declared) -> Checked<()> {
        ensure!(mode != Mode::Constant, self, INITIALIZER, name, "a `const` variable needs an initialiser");
        self.check_inner_sizes(ty, name)?;
        let needs_size =
            self.is_es() && !self.is_per_vertex(mode, qualifiers.patch) || self.ir.types.contains(ty, Contents::ATOMIC);
        ensure!(
            !(needs_size && self.ir.types.contains(ty, Contents::UNSIZED)),
            self,
            UNSIZED_ARRAY,
            name,
            "the array needs a size"
        );
        Ok(())
    }

    fn add_constant(&mut self, declared: &Declared, value: &Operand) -> usize {
        let bits = self.bits_of(value);
        let role = match self.scopes.is_global() {
            true => self.record(declared, None, Initializer::Constant(bits.clone())),
            false => Role::Local,
        };
        self.bind(Binding::new(declared.ty, Storage::Constant(bits), self.span(declared.name), role))
    }

    fn add_local(&mut self, &Declared { name, ty, mode, qualifiers }: &Declared, initialized: bool) -> usize {
        let local = self.code.add_local(self.name(name).clone(), ty);
        self.code.locals[local.index()].precise = qualifiers.precise;
        let role = if initialized { Role::Local } else { Role::Uninitialized { loops: self.body.loops } };
        let read_only = (mode == Mode::Constant).then_some(ReadOnly::Constant);
        self.bind(Binding { read_only, ..Binding::new(ty, Storage::Local(local), self.span(name), role) })
    }

    fn add_global(&mut self, declared: &Declared, value: Option<&Operand>) -> Checked<usize> {
        let &Declared { name, ty, mode, qualifiers } = declared;
        let per_vertex = self.is_per_vertex(mode, qualifiers.patch);
        let binding = self.bind_global(
            declared,
            Variable { qualifiers, per_vertex, ..Variable::new(self.name(name).clone(), ty, mode) },
        );
        value.inspect(|value| self.record_initializer(self.interface.declarations.len() - 1, value));
        self.size_by_vertices(binding, mode, qualifiers.patch, name).map(|()| binding)
    }

    /// Adds a global to the IR and the interface, and binds it.
    pub(super) fn bind_global(&mut self, declared: &Declared, variable: Variable) -> usize {
        let read_only = self.read_only_reason(declared.mode, variable.per_vertex);
        let id = self.ir.variables.add(variable);
        let role = self.record(declared, Some(id), Initializer::None);
        let binding = Binding::new(declared.ty, Storage::Global(id), self.span(declared.name), role);
        self.bind(Binding { read_only, access: declared.qualifiers.access, ..binding })
    }

    pub(super) fn read_only_reason(&self, mode: Mode, per_vertex: bool) -> Option<ReadOnly> {
        match mode {
            Mode::Input | Mode::SystemValue => Some(ReadOnly::Input),
            Mode::Uniform | Mode::Ubo => Some(ReadOnly::Uniform),
            Mode::Output if per_vertex && self.language.stage == Stage::TessControl => Some(ReadOnly::OtherVertex),
            _ => None,
        }
    }

    /// Adds a declaration to the interface.
    pub(super) fn record(&mut self, declared: &Declared, variable: Option<VarId>, initializer: Initializer) -> Role {
        let &Declared { name, ty, mode, qualifiers } = declared;
        self.interface.declarations.push(Declaration {
            name: variable.map_or(self.name(name), |id| &self.ir.variables[id].name).clone(),
            ty,
            mode,
            qualifiers,
            builtin: variable.and_then(|id| self.ir.variables[id].builtin),
            span: self.span(name),
            explicit: true,
            block: None,
            variable,
            initializer,
            usage: Usage::default(),
        });
        Role::Declaration(self.interface.declarations.len() - 1)
    }
}
