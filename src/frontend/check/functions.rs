//! The shader's functions: their signatures, their overloads and their finished code.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::builder::Builder;
use super::context::{Context, Described};
use super::names::{Binding, BindingId, Names, Role};
use crate::diagnostics::{Span, codes};
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::builtins::{self, Family};
use crate::frontend::lint::Sites;
use crate::frontend::token::{Symbol, TokenRange};
use crate::nir::interface::{Direction, Parameter, Signature};
use crate::nir::{Access, FuncId, Function, Precision, SideTable, Type, Types};

/// A parameter, with what its declaration says beyond its type and direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Formal {
    pub parameter: Parameter,
    pub access: Access,
    pub is_const: bool,
    pub precise: bool,
    pub precision: Option<Precision>,
}

impl Formal {
    pub fn is_by_value(&self) -> bool {
        self.parameter.direction == Direction::In && self.parameter.ty.value_type().is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Prototype {
    pub formals: Arc<[Formal]>,
    pub result: Type,
    pub precise: bool,
    pub precision: Option<Precision>,
}

impl Prototype {
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter> {
        self.formals.iter().map(|formal| formal.parameter)
    }

    pub fn parameter_types(&self) -> impl Iterator<Item = Type> {
        self.parameters().map(|parameter| parameter.ty)
    }
}

pub struct Entry {
    pub prototype: Prototype,
    pub signature: Signature,
    /// It has no instructions until its definition has been checked.
    pub code: Function,
    pub sites: Option<Sites>,
}

#[derive(Default)]
pub struct Functions {
    pub entries: SideTable<FuncId, Entry>,
    pub subroutine_types: FxHashMap<Type, Prototype>,
    /// The function that is being checked. Between functions it is the one that initialises the globals.
    pub current: Body,
    overloads: FxHashMap<Symbol, SmallVec<[FuncId; 4]>>,
    /// The built-in functions of each name that has been looked up.
    families: FxHashMap<Symbol, Option<Family>>,
}

impl Functions {
    /// With room for as many functions as real shaders of this many tokens have.
    pub fn new(tokens: usize) -> Self {
        let functions = (tokens / 80).min(256) + 2;
        Self {
            entries: SideTable::with_capacity(functions),
            overloads: FxHashMap::with_capacity_and_hasher(functions, FxBuildHasher),
            families: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
            ..Self::default()
        }
    }

    /// Adds a function that no name leads to.
    #[inline(always)]
    pub fn add(&mut self, code: Function, prototype: Prototype, span: Span) -> FuncId {
        let signature = Signature {
            name: code.name.clone(),
            parameters: prototype.parameters().collect(),
            result: prototype.result,
            span,
            defined: false,
            calls: Vec::new(),
            subroutine_calls: Vec::new(),
            subroutine_types: Vec::new(),
            subroutine_index: None,
        };
        self.entries.push(Entry { prototype, signature, code, sites: None })
    }

    pub fn add_overload(&mut self, name: Symbol, id: FuncId) {
        self.overloads.entry(name).or_default().push(id);
    }

    /// The shader's own functions of a name.
    pub fn overloads(&self, name: Symbol) -> &[FuncId] {
        self.overloads.get(&name).map_or(&[], SmallVec::as_slice)
    }

    /// The built-in functions of a name, in any dialect.
    pub fn family(&mut self, cx: &Context<'_>, name: TokenRange) -> Option<Family> {
        *self.families.entry(cx.symbol(name)).or_insert_with(|| builtins::family(cx.name(name)))
    }

    /// Keeps a function's code, and what it calls.
    #[inline(always)]
    pub fn define(&mut self, id: FuncId, code: Builder, body: Body) {
        let entry = &mut self.entries[id];
        (entry.code, entry.sites) = code.finish();
        entry.signature.defined = true;
        entry.signature.calls = Vec::from_iter(body.calls);
        entry.signature.subroutine_calls = Vec::from_iter(body.subroutine_calls);
    }

    #[inline]
    pub fn describe(&self, id: FuncId) -> Described {
        let Prototype { result, precision, .. } = self.entries[id].prototype;
        Described::typed(Key::Function(id), DeclarationKind::Function, result, precision)
    }
}

/// What is known so far of a function's body.
#[derive(Default)]
pub struct Body {
    /// The loops, and the control flow of any kind, around the current statement.
    pub loops: u32,
    pub branches: u32,
    pub has_return: bool,
    /// The first call of each function, and through each subroutine type.
    pub calls: IndexMap<FuncId, Span, FxBuildHasher>,
    pub subroutine_calls: IndexMap<Type, Span, FxBuildHasher>,
    /// Locals that a loop reads before any write, which a later write in the loop would excuse.
    early_reads: Vec<(BindingId, TokenRange)>,
}

impl Body {
    /// At a variable's first read, checks that something can have written it.
    pub fn check_initialized(&mut self, cx: &mut Context<'_>, names: &Names, id: BindingId, at: TokenRange) {
        let binding = &names[id];
        match binding.role {
            _ if binding.usage.written.is_some() => {}
            Role::Uninitialized { loops } if loops == self.loops => warn_uninitialized(cx, binding, at),
            Role::Uninitialized { .. } => self.early_reads.push((id, at)),
            _ => {}
        }
    }

    /// At the function's end, checks the reads that a later write would have excused.
    pub fn check_early_reads(&self, cx: &mut Context<'_>, names: &Names) {
        for &(id, at) in &self.early_reads {
            if names[id].usage.written.is_none() {
                warn_uninitialized(cx, &names[id], at);
            }
        }
    }
}

fn warn_uninitialized(cx: &mut Context<'_>, binding: &Binding, at: TokenRange) {
    // After an error, the statement that writes it may be the one that failed.
    if !cx.reporter.has_errors() {
        cx.warn(codes::UNINITIALIZED, at, format!("`{}` is read before anything writes it", cx.spelling(at)));
        cx.reporter.note(binding.span, "declared here without a value");
    }
}

/// `name(type, type)`, for a message.
pub fn show_signature(types: &Types, name: &str, parameters: impl Iterator<Item = Parameter>) -> String {
    let show = |parameter| builtins::show_parameter(types, parameter);
    format!("`{name}({})`", parameters.map(show).collect::<Vec<_>>().join(", "))
}
