//! Declares functions and subroutine types, and opens and closes a function's body.

use glsl_lang::ast;
use smallvec::SmallVec;

use super::Declarations;
use super::layout::LayoutId;
use super::signature::{FunctionHeader, parameter_parts};
use crate::diagnostics::codes;
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::builtins::{Candidates, show_parameter};
use crate::frontend::check::builder::Builder;
use crate::frontend::check::context::Context;
use crate::frontend::check::expressions::mixed;
use crate::frontend::check::functions::{Body, Entry, Formal, Prototype};
use crate::frontend::check::handles;
use crate::frontend::check::names::{self, Binding, BindingId, Entity, ReadOnly, Role, Storage};
use crate::frontend::check::webgl;
use crate::frontend::keywords::Words;
use crate::frontend::language as feature;
use crate::frontend::limits;
use crate::frontend::parse::at;
use crate::frontend::report::{Checked, Reported};
use crate::frontend::token::TokenRange;
use crate::nir::interface::Direction;
use crate::nir::{FuncId, Function, Mode, Op, Type, Value, ValueType};
use crate::target::Limit;

/// What a function's `return` statements give.
#[derive(Clone, Copy)]
pub enum Returns {
    Nothing,
    /// A value of a type, which is stored through a deref.
    Value(Type, Value),
    /// The prototype has an error.
    Unknown,
}

/// Whether any path reaches the `}` of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Reachable,
    Unreachable,
}

/// A function whose body is being checked.
pub struct OpenFunction {
    pub returns: Returns,
    /// Where its declaration has an error, the body is checked and then dropped.
    id: Checked<FuncId>,
    name: TokenRange,
    first_binding: BindingId,
    /// The code that initialises the globals, which waits meanwhile.
    outer_code: Builder,
    outer_body: Body,
}

impl Declarations<'_, '_> {
    pub(super) fn function_prototype(&mut self, node: &ast::FunctionPrototype) -> Checked<()> {
        let name = at(&node.name);
        self.declare_prototype(node).inspect_err(|&reported| self.poison_function(name, reported))
    }

    fn poison_function(&mut self, name: TokenRange, reported: Reported) {
        self.names.poison(self.cx, name, DeclarationKind::Function, reported);
        self.names.distrust(self.cx, name);
    }

    fn declare_prototype(&mut self, node: &ast::FunctionPrototype) -> Checked<()> {
        let name = at(&node.name);
        if !self.names.scopes.is_global() && self.cx.version().number != 110 {
            bail!(self.cx, FUNCTION_DECLARATION, name, "a function cannot be declared inside another");
        }
        let header = self.function_header(node)?;
        for &parameter in header.parameter_names.iter().flatten() {
            webgl::check_name(self.cx, parameter)?;
        }
        if !header.qualifiers.words.contains(Words::SUBROUTINE) {
            self.declare_function(&header, false)?;
            return Ok(());
        }
        if !header.qualifiers.subroutine_types.is_empty() {
            bail!(self.cx, SUBROUTINE, name, "a subroutine needs its body here");
        }
        let ty = self.cx.types.subroutine(self.cx.name(name).clone());
        self.functions.subroutine_types.insert(ty, header.prototype);
        self.declare_type(name, ty)
    }

    /// Finds the function that this declares again, or adds it.
    fn declare_function(&mut self, header: &FunctionHeader, has_body: bool) -> Checked<FuncId> {
        let name = header.name;
        let symbol = self.cx.symbol(name);
        if self.cx.is_es() {
            self.check_builtin_not_replaced(header)?;
        }
        match self.names.scopes.get(symbol) {
            Some(Entity::Function) => {}
            Some(Entity::Variable(_)) if self.cx.version().number == 110 => {}
            None if !self.names.scopes.is_global() => names::check_name(self.cx, name)?,
            _ => self.names.declare(self.cx, name, Entity::Function)?,
        }

        let overloads = self.functions.overloads(symbol);
        let is_same = |id: &&FuncId| {
            self.functions.entries[**id].prototype.parameter_types().eq(header.prototype.parameter_types())
        };
        if let Some(&id) = overloads.iter().find(is_same) {
            self.check_same_function(id, header, has_body)?;
            match has_body {
                true => self.record_function(id, header),
                false => self.cx.record_reference(name, self.functions.describe(id)),
            }
            return Ok(id);
        }
        let limit = limits::OVERLOADS;
        if overloads.len() == limit {
            bail!(self.cx, TOO_COMPLEX, name, "the name has more than the limit of {limit} overloads");
        }
        // A definition brings its own code.
        let code = if has_body { Function::new(self.cx.name(name).clone()) } else { self.empty_function(header) };
        let id = self.functions.add(code, header.prototype.clone(), self.cx.span(name));
        self.functions.add_overload(symbol, id);
        self.record_function(id, header);
        Ok(id)
    }

    fn record_function(&mut self, id: FuncId, header: &FunctionHeader) {
        self.cx.record_declaration(header.name, self.functions.describe(id));
        let Context { recorder: Some(recorder), unit, types, .. } = &mut *self.cx else { return };
        let show = |(formal, name): (&Formal, &Option<TokenRange>)| {
            let typed = show_parameter(types, formal.parameter);
            match name {
                Some(name) => format!("{typed} {}", unit.symbols.text(unit.tokens[name.start as usize].symbol)),
                None => typed,
            }
        };
        if let Some(declaration) = recorder.declaration(Key::Function(id)) {
            let parameters = header.prototype.formals.iter().zip(&header.parameter_names);
            declaration.parameters = Some(parameters.map(show).collect());
        }
    }

    /// A function with the parameters that the `call` module describes, and no code.
    fn empty_function(&self, header: &FunctionHeader) -> Function {
        let prototype = &header.prototype;
        let mut function = Function::new(self.cx.name(header.name).clone());
        let results = usize::from(prototype.result != Type::VOID);
        let mixed = prototype.parameter_types().filter(|&ty| mixed::is_mixed(self.cx, ty)).count();
        function.params = Vec::with_capacity(results + mixed + prototype.formals.len());
        function.params.resize(results + mixed, ValueType::deref(Mode::Local));
        function.params.extend(prototype.formals.iter().map(|formal| match formal.parameter.ty.value_type() {
            Some(value) if formal.is_by_value() => value,
            _ if handles::is_opaque(self.cx, formal.parameter.ty) => ValueType::deref(Mode::Uniform),
            _ => ValueType::deref(Mode::Local),
        }));
        function
    }

    /// GLSL ES 1.00 may overload a built-in function, and later versions not even that.
    fn check_builtin_not_replaced(&mut self, header: &FunctionHeader) -> Checked<()> {
        let cx = &mut *self.cx;
        let Some(family) = self.functions.family(cx, header.name).filter(|it| it.is_available(&cx.language)) else {
            return Ok(());
        };
        let own: SmallVec<[Type; 6]> = header.prototype.parameter_types().collect();
        let mut candidates = Candidates::new();
        family.candidates(&own, &cx.language, &mut cx.types, &mut candidates);
        let mut available = candidates.iter().filter(|candidate| candidate.obstacle.is_none());
        let replaces = available.any(|candidate| candidate.takes_exactly(&own));
        let version = cx.version();
        if replaces || version.number != 100 {
            bail!(cx, REDECLARED, header.name, "{version} cannot redefine the built-in `{}`", cx.name(header.name));
        }
        Ok(())
    }

    fn check_same_function(&mut self, id: FuncId, header: &FunctionHeader, has_body: bool) -> Checked<()> {
        let Entry { prototype: old, signature, .. } = &self.functions.entries[id];
        let new = &header.prototype;
        let qualifiers = |formal: &Formal| Formal { precise: false, ..*formal };
        let fault = if (old.result, old.precision) != (new.result, new.precision) {
            "with another return type"
        } else if !old.formals.iter().map(qualifiers).eq(new.formals.iter().map(qualifiers)) {
            "with other parameter qualifiers"
        } else if signature.defined && has_body {
            "with a body"
        } else if self.cx.version().number == 100 && !signature.defined && !has_body {
            "by a prototype"
        } else {
            return Ok(());
        };
        let name = header.name;
        let reported = error!(self.cx, REDECLARED, name, "`{}` is already declared {fault}", self.cx.name(name));
        self.cx.reporter.note(signature.span, "first declared here");
        Err(reported)
    }

    /// Declares a function that has a body, and opens the scope of its parameters.
    pub fn begin_function(&mut self, definition: &ast::FunctionDefinition) -> OpenFunction {
        let node = &definition.prototype;
        let name = at(&node.name);
        let header = self.function_header(node);
        let id = header.as_ref().map_err(|&reported| reported).and_then(|header| self.define_function(header, node));
        if let Err(reported) = id {
            self.poison_function(name, reported);
        }

        let code = match &header {
            Ok(header) => self.empty_function(header),
            Err(_) => Function::new(self.cx.name(name).clone()),
        };
        let outer_code = std::mem::replace(self.code, Builder::new(code, self.cx.unit.is_linted()));
        self.code.reserve_for(at(definition));
        let outer_body = std::mem::take(&mut self.functions.current);
        let first_binding = self.names.next_binding();
        self.names.scopes.open();
        self.cx.record_scope();
        let returns = match &header {
            Ok(header) => self.receive_parameters(header),
            &Err(reported) => {
                for (_, _, declarator) in node.parameters.iter().map(parameter_parts) {
                    if let Some(declarator) = declarator {
                        self.names.poison(self.cx, at(&declarator.ident), DeclarationKind::Parameter, reported);
                    }
                }
                Returns::Unknown
            }
        };
        OpenFunction { returns, id, name, first_binding, outer_code, outer_body }
    }

    fn define_function(&mut self, header: &FunctionHeader, node: &ast::FunctionPrototype) -> Checked<FuncId> {
        let id = self.declare_function(header, true)?;
        let entry = &mut self.functions.entries[id];
        entry.signature.defined = true;
        entry.signature.span = self.cx.span(header.name);
        // Only `precise` can differ from what an earlier prototype says.
        entry.prototype = header.prototype.clone();
        if header.qualifiers.words.contains(Words::SUBROUTINE) {
            // After an error here, it is still a function that can be called.
            let _ = self.implement_subroutines(id, header);
        }
        // The specifications allow it, but Mesa does not.
        if !self.cx.target.is_strict()
            && let Some(position) = header.parameter_names.iter().position(Option::is_none)
        {
            let unnamed = at(&node.parameters[position]);
            error!(self.cx, FUNCTION_DECLARATION, unnamed, "a definition must name its parameters");
        }
        Ok(id)
    }

    fn receive_parameters(&mut self, header: &FunctionHeader) -> Returns {
        let Prototype { formals, result, .. } = &header.prototype;
        let code = &mut *self.code;
        let mut values: SmallVec<[Value; 8]> = SmallVec::new();
        for index in 0..code.params.len() {
            let ty = code.params[index];
            values.push(code.emit(Op::Param(index as u32), ty, &[]));
        }
        let (leading, own) = values.split_at(values.len() - formals.len());
        let mut leading = leading.iter().copied();
        let mut next_leading = || leading.next().expect("the function has this parameter");

        let returns = match *result {
            Type::VOID => Returns::Nothing,
            ty => Returns::Value(ty, self.cast(next_leading(), ty)),
        };
        for ((formal, name), &value) in formals.iter().zip(&header.parameter_names).zip(own) {
            let data = mixed::is_mixed(self.cx, formal.parameter.ty).then(&mut next_leading);
            if let Some(name) = *name {
                self.receive_parameter(formal, name, value, data);
            }
        }
        returns
    }

    fn receive_parameter(&mut self, formal: &Formal, name: TokenRange, value: Value, data: Option<Value>) {
        let ty = formal.parameter.ty;
        if let (Direction::Out, Op::Param(position), Some(sites)) =
            (formal.parameter.direction, self.code.op(value), &mut self.code.sites)
        {
            sites.add_out_parameter(position as usize, name);
        }
        let storage = if formal.is_by_value() {
            let id = self.code.add_local(self.cx.name(name).clone(), ty);
            let local = &mut self.code.locals[id.index()];
            local.precise = formal.precise;
            local.precision = formal.precision;
            let deref = self.code.deref_local(id);
            self.code.store(deref, value);
            Storage::Local(id)
        } else if let Some(data) = data {
            let data_type = mixed::data_type(&mut self.cx.types, ty);
            Storage::Mixed { handles: self.cast(value, ty), data: self.cast(data, data_type) }
        } else {
            Storage::Reference(self.cast(value, ty))
        };
        let id = self.names.bind(Binding {
            read_only: formal.is_const.then_some(ReadOnly::Constant),
            access: formal.access,
            precision: formal.precision,
            ..Binding::new(ty, storage, self.cx.span(name), Role::Local)
        });
        // After an error, the name keeps its earlier meaning.
        let _ = self.names.declare_variable(self.cx, name, id, DeclarationKind::Parameter);
    }

    fn cast(&mut self, parameter: Value, ty: Type) -> Value {
        let mode = self.code.ty(parameter);
        self.code.emit(Op::DerefCast(ty), mode, &[parameter])
    }

    pub fn end_function(&mut self, open: OpenFunction, ending: Ending, definition: TokenRange) -> Checked<()> {
        self.names.scopes.close();
        self.cx.record_end_of_scope(definition);
        self.size_locals(open.first_binding, open.name);
        let code = std::mem::replace(self.code, open.outer_code);
        let body = std::mem::replace(&mut self.functions.current, open.outer_body);
        let has_return = body.has_return;
        body.check_early_reads(self.cx, self.names);
        let id = open.id?;
        self.functions.define(id, code, body);
        self.cx.record_extent(Key::Function(id), definition);

        let cx = &mut *self.cx;
        let name = cx.name(open.name);
        match open.returns {
            // After a syntax error, a `return` may be among what the parser skipped.
            _ if cx.has_syntax_errors() => {}
            Returns::Value(ty, _) if !has_return => {
                bail!(cx, RETURN, open.name, "`{name}` must return {}, but has no `return`", cx.show(ty));
            }
            Returns::Value(..) if ending == Ending::Reachable => {
                let message = format!("`{name}` can reach its end without returning a value");
                cx.warn(codes::MISSING_RETURN, definition.last(), message);
            }
            _ => {}
        }
        Ok(())
    }

    /// Sizes each local array that still has no size by its largest index, and gives the IR the final types.
    fn size_locals(&mut self, first: BindingId, function_name: TokenRange) {
        for id in self.names.bindings_since(first) {
            let Binding { storage: Storage::Local(local), ty, usage, .. } = self.names[id] else { continue };
            if ty.numeric().is_none() {
                let length = usage.max_index.map_or(1, |(index, _)| index + 1);
                // An array that is too large has its error, and the others are still sized.
                let _ = self.globals.resize(self.cx, self.names, id, length, function_name);
                self.code.locals[local.index()].ty = self.names[id].ty;
            }
        }
    }

    fn implement_subroutines(&mut self, id: FuncId, header: &FunctionHeader) -> Checked<()> {
        let FunctionHeader { name, prototype, qualifiers, .. } = header;
        let cx = &mut *self.cx;
        if qualifiers.subroutine_types.is_empty() {
            bail!(cx, SUBROUTINE, *name, "a subroutine type cannot have a body");
        }
        let signature = &mut self.functions.entries[id].signature;
        let matches = |it: &Prototype| it.result == prototype.result && it.parameters().eq(prototype.parameters());
        for &(ty, at) in &qualifiers.subroutine_types {
            if !self.functions.subroutine_types.get(&ty).is_some_and(matches) {
                let text = cx.name(*name);
                bail!(cx, SUBROUTINE, at, "{} is not a subroutine type with the signature of `{text}`", cx.show(ty));
            }
            signature.subroutine_types.push(ty);
        }
        for entry in &qualifiers.layout {
            let LayoutId::Index(index) = entry.id else { return Err(entry.misplaced(cx, "a subroutine")) };
            cx.require(feature::UNIFORM_LOCATIONS, entry.at, "explicit subroutine indices")?;
            cx.check_below(index, Limit::Subroutines, entry.at, "the index")?;
            signature.subroutine_index = Some(index);
        }
        Ok(())
    }
}
