//! What each name means. Tables are indexed by symbol, so a lookup hashes nothing.

use std::ops::Range;
use std::sync::Arc;

use super::{At, Checker};
use crate::Stage;
use crate::diagnostics::Span;
use crate::frontend::builtins;
use crate::frontend::keywords::{self, Word};
use crate::frontend::language::Language;
use crate::frontend::limits;
use crate::frontend::report::{Checked, Reported, suggest};
use crate::frontend::token::{Kind, Symbol};
use crate::nir::interface::Usage;
use crate::nir::{Access, Dim, LocalId, Precision, Scalar, Texture, Type, Value, VarId};

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// An index into the checker's bindings.
    Variable(usize),
    Type(Type),
    Function,
    BlockName,
    /// Its declaration failed.
    Poisoned(Reported),
}

#[derive(Clone, Debug)]
pub enum Storage {
    Local(LocalId),
    /// A parameter that is a deref.
    Reference(Value),
    Global(VarId),
    /// A member of a uniform or storage block, by its index.
    Member(VarId, u32),
    /// An input or output block, whose members are variables of their own.
    Instance,
    Constant(Arc<[u64]>),
}

/// Why something cannot be assigned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadOnly {
    Constant,
    Input,
    Uniform,
    Temporary,
    RepeatedLane,
    /// A control shader's output, until it is indexed by `gl_InvocationID`.
    OtherVertex,
    LoopIndex,
}

/// A variable, parameter, block instance or block member. The members of a block follow its instance.
#[derive(Clone, Debug)]
pub struct Binding {
    pub ty: Type,
    pub storage: Storage,
    pub span: Span,
    pub read_only: Option<ReadOnly>,
    pub access: Access,
    pub role: Role,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A local that starts undefined, and how many loops are around it.
    Uninitialized { loops: u32 },
    /// Any other local or parameter.
    Local,
    /// A global or a member, by its index in the interface's declarations.
    Declaration(usize),
    /// An instance, by its index in the interface's blocks.
    Block(usize),
}

impl Binding {
    pub fn new(ty: Type, storage: Storage, span: Span, role: Role) -> Self {
        Self { ty, storage, span, read_only: None, access: Access::empty(), role, usage: Usage::default() }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    meaning: Meaning,
    depth: usize,
    span: Span,
}

pub struct Scopes {
    current: Vec<Option<Entry>>,
    /// What the names declared in the open local scopes meant before.
    hidden: Vec<(Symbol, Option<Entry>)>,
    precisions: Vec<(Type, Precision)>,
    /// The lengths of `hidden` and `precisions` where each local scope starts.
    starts: Vec<(usize, usize)>,
}

impl Scopes {
    pub fn new(symbols: usize, language: &Language) -> Self {
        let mut precisions = Vec::new();
        if language.version.es {
            let sampler = |dim| Type::sampler(Texture { dim, arrayed: false, shadow: false, texel: Scalar::Float });
            precisions.extend([Dim::D2, Dim::Cube, Dim::External].map(|dim| (sampler(dim), Precision::Low)));
            precisions.push((Type::ATOMIC_UINT, Precision::High));
            match language.stage {
                Stage::Fragment => precisions.push((Type::INT, Precision::Medium)),
                _ => precisions.extend([(Type::INT, Precision::High), (Type::FLOAT, Precision::High)]),
            }
        }
        Self { current: vec![None; symbols], hidden: Vec::new(), precisions, starts: Vec::new() }
    }

    pub fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn open(&mut self) {
        self.starts.push((self.hidden.len(), self.precisions.len()));
    }

    pub fn close(&mut self) {
        let (hidden, precisions) = self.starts.pop().unwrap_or_default();
        self.hidden.drain(hidden..).rev().for_each(|(symbol, entry)| self.current[symbol.index()] = entry);
        self.precisions.truncate(precisions);
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<Meaning> {
        self.current[symbol.index()].map(|entry| entry.meaning)
    }

    /// What a name means if the innermost scope declares it, and where.
    pub fn innermost(&self, symbol: Symbol) -> Option<(Meaning, Span)> {
        self.current[symbol.index()]
            .filter(|entry| entry.depth == self.starts.len())
            .map(|entry| (entry.meaning, entry.span))
    }

    pub fn set(&mut self, symbol: Symbol, meaning: Meaning, span: Span) {
        let before = self.current[symbol.index()].replace(Entry { meaning, depth: self.starts.len(), span });
        if !self.is_global() {
            self.hidden.push((symbol, before));
        }
    }

    /// Declares a name that means nothing yet as a global, whichever scope is open.
    pub fn set_global(&mut self, symbol: Symbol, meaning: Meaning, span: Span) {
        self.current[symbol.index()] = Some(Entry { meaning, depth: 0, span });
    }

    pub fn default_precision(&self, ty: Type) -> Option<Precision> {
        self.precisions.iter().rfind(|&&(of, _)| of == ty).map(|&(_, precision)| precision)
    }

    pub fn set_default_precision(&mut self, ty: Type, precision: Precision) {
        let start = self.starts.last().map_or(0, |&(_, start)| start);
        match self.precisions[start..].iter_mut().find(|(of, _)| *of == ty) {
            Some(entry) => entry.1 = precision,
            None => self.precisions.push((ty, precision)),
        }
    }
}

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open();
        let result = inside(self);
        self.scopes.close();
        result
    }

    /// What a name means. A built-in variable comes into being here, at its first use.
    #[inline]
    pub(super) fn lookup(&mut self, name: At) -> Option<Meaning> {
        self.scopes.get(self.symbol(name)).or_else(|| self.predeclare(name))
    }

    /// Checks a name that the shader introduces.
    pub(super) fn check_name(&mut self, name: At) -> Checked<()> {
        let text = self.name(name);
        ensure!(!text.starts_with("gl_"), self, RESERVED_NAME, name, "`{text}` has the reserved prefix `gl_`");
        let limit = limits::ES_IDENTIFIER;
        ensure!(
            !self.is_es() || text.len() <= limit,
            self,
            TOO_COMPLEX,
            name,
            "the name is longer than {limit} characters"
        );
        self.check_webgl_name(name)
    }

    /// Gives a name a meaning in the innermost scope.
    pub(super) fn declare(&mut self, name: At, meaning: Meaning) -> Checked<()> {
        self.check_name(name)?;
        match self.scopes.innermost(self.symbol(name)) {
            // GLSL 1.10 keeps functions and variables apart.
            Some((Meaning::Function, _))
                if self.language.version.number == 110 && matches!(meaning, Meaning::Variable(_)) =>
            {
                self.scopes.set(self.symbol(name), meaning, self.span(name));
            }
            None | Some((Meaning::Poisoned(_), _)) => self.scopes.set(self.symbol(name), meaning, self.span(name)),
            Some((_, earlier)) => return Err(self.redeclared(name, earlier)),
        }
        Ok(())
    }

    pub(super) fn redeclared(&mut self, name: At, earlier: Span) -> Reported {
        let reported = error!(self, REDECLARED, name, "`{}` is already declared in this scope", self.name(name));
        self.report.note(earlier, "first declared here");
        reported
    }

    pub(super) fn bind(&mut self, binding: Binding) -> usize {
        self.bindings.push(binding);
        self.bindings.len() - 1
    }

    /// Silences the uses of a name whose declaration failed.
    pub(super) fn poison(&mut self, name: At, reported: Reported) {
        if self.scopes.innermost(self.symbol(name)).is_none() {
            self.scopes.set(self.symbol(name), Meaning::Poisoned(reported), self.span(name));
        }
    }

    /// Silences whatever a declaration that did not parse may have declared.
    pub(super) fn poison_names(&mut self, tokens: Range<usize>, reported: Reported) {
        let unit = self.unit;
        let body = tokens
            .clone()
            .skip(1)
            .find(|&at| (unit.tokens[at - 1].kind, unit.tokens[at].kind) == (Kind::RightParen, Kind::LeftBrace));
        for index in tokens.start..body.unwrap_or(tokens.end) {
            let token = &unit.tokens[index];
            let is_own = token.kind == Kind::Word && !unit.symbols.text(token.symbol).starts_with("gl_");
            if is_own && self.words[token.symbol.index()] == Word::Name {
                self.poison(At::token(index), reported);
            }
        }
    }

    /// Reports a name that means nothing. `what` is the kind of thing that was wanted.
    #[cold]
    pub(super) fn undeclared(&mut self, name: At, what: &str) -> Reported {
        let text = self.name(name);
        let keyword = keywords::keyword(text).map(|keyword| keyword.feature).filter(|&feature| !self.has(feature));
        let reported = match keyword.or_else(|| builtins::missing_feature(text, &self.language)) {
            Some(feature) => self.unavailable(feature, name, &format_args!("`{text}`")),
            None => {
                let reported = error!(self, UNDECLARED, name, "there is no {what} named `{text}`");
                let declared = self.unit.symbols.iter().filter(|&(symbol, _)| {
                    self.scopes.get(symbol).is_some_and(|meaning| !matches!(meaning, Meaning::Poisoned(_)))
                });
                let names =
                    declared.map(|(_, name)| name.as_str()).chain(builtins::names().map(|name| -> &str { name }));
                self.report.help(|| builtins::why_absent(text, &self.language).or_else(|| suggest(text, names)));
                reported
            }
        };
        self.scopes.set_global(self.symbol(name), Meaning::Poisoned(reported), self.span(name));
        reported
    }
}
