//! Nested scopes. The table is indexed by symbol, so a lookup hashes nothing.

use super::Entity;
use crate::Stage;
use crate::diagnostics::Span;
use crate::frontend::language::Language;
use crate::frontend::token::Symbol;
use crate::nir::{Dim, Precision, Scalar, Texture, Type};

#[derive(Clone, Copy)]
struct Entry {
    entity: Entity,
    depth: usize,
    span: Span,
}

/// Where a local scope starts in the two stacks.
#[derive(Clone, Copy)]
struct Start {
    hidden: usize,
    precisions: usize,
}

pub struct Scopes {
    current: Vec<Option<Entry>>,
    /// What the names that the open local scopes declare meant before.
    hidden: Vec<(Symbol, Option<Entry>)>,
    /// The default precisions, innermost last.
    precisions: Vec<(Type, Precision)>,
    starts: Vec<Start>,
}

impl Scopes {
    pub fn new(symbols: usize, language: &Language) -> Self {
        let precisions = if language.version.es { predeclared_precisions(language.stage) } else { Vec::new() };
        Self { current: vec![None; symbols], hidden: Vec::new(), precisions, starts: Vec::new() }
    }

    pub fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn open(&mut self) {
        self.starts.push(Start { hidden: self.hidden.len(), precisions: self.precisions.len() });
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().expect("each scope that closes was opened");
        for (symbol, entry) in self.hidden.drain(start.hidden..).rev() {
            self.current[symbol.index()] = entry;
        }
        self.precisions.truncate(start.precisions);
    }

    #[inline]
    pub fn get(&self, symbol: Symbol) -> Option<Entity> {
        self.current[symbol.index()].map(|entry| entry.entity)
    }

    /// What a name means if the innermost scope declares it, and where.
    pub fn innermost(&self, symbol: Symbol) -> Option<(Entity, Span)> {
        let entry = self.current[symbol.index()]?;
        (entry.depth == self.starts.len()).then_some((entry.entity, entry.span))
    }

    pub fn set(&mut self, symbol: Symbol, entity: Entity, span: Span) {
        let before = self.current[symbol.index()].replace(Entry { entity, depth: self.starts.len(), span });
        if !self.is_global() {
            self.hidden.push((symbol, before));
        }
    }

    /// Declares a name that means nothing yet as a global, whichever scope is open.
    pub fn set_global(&mut self, symbol: Symbol, entity: Entity, span: Span) {
        self.current[symbol.index()] = Some(Entry { entity, depth: 0, span });
    }

    pub fn default_precision(&self, ty: Type) -> Option<Precision> {
        self.precisions.iter().rfind(|&&(of, _)| of == ty).map(|&(_, precision)| precision)
    }

    /// Adds a default for a type that has none, as if it stood at the start of the shader.
    pub fn set_global_default_precision(&mut self, ty: Type, precision: Precision) {
        self.precisions.insert(0, (ty, precision));
        for start in &mut self.starts {
            start.precisions += 1;
        }
    }

    pub fn set_default_precision(&mut self, ty: Type, precision: Precision) {
        let outer = self.starts.last().map_or(0, |start| start.precisions);
        match self.precisions[outer..].iter_mut().find(|(of, _)| *of == ty) {
            Some((_, default)) => *default = precision,
            None => self.precisions.push((ty, precision)),
        }
    }
}

/// The defaults that GLSL ES starts with.
fn predeclared_precisions(stage: Stage) -> Vec<(Type, Precision)> {
    let mut precisions = vec![(Type::ATOMIC_UINT, Precision::High)];
    for dim in [Dim::D2, Dim::Cube, Dim::External, Dim::ExternalYuv] {
        let texture = Texture { dim, arrayed: false, shadow: false, texel: Scalar::Float };
        precisions.push((Type::sampler(texture), Precision::Low));
    }
    match stage {
        Stage::Fragment => precisions.push((Type::INT, Precision::Medium)),
        _ => precisions.extend([(Type::INT, Precision::High), (Type::FLOAT, Precision::High)]),
    }
    precisions
}
