//! Declarations of every kind, and the qualifiers on them.

mod block;
mod function;
mod handle;
mod layout;
mod precision;
mod qualifier;
mod redeclare;
mod signature;
mod stage_layout;
mod structure;
mod uniform;
mod variable;
mod varying;

use glsl_lang::ast::{self, DeclarationData};
use rustc_hash::FxHashMap;

pub use self::function::{Ending, Returns};
use super::builder::Builder;
use super::context::Context;
use super::expressions::{Evaluation, Expressions};
use super::functions::Functions;
use super::globals::Globals;
use super::names::Names;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::nir::{Mode, Qualifiers};

pub struct Declarations<'c, 'a> {
    pub cx: &'c mut Context<'a>,
    pub names: &'c mut Names,
    pub globals: &'c mut Globals,
    pub functions: &'c mut Functions,
    pub code: &'c mut Builder,
    pub defaults: &'c mut Defaults,
    pub evaluation: &'c mut Evaluation,
}

/// What later declarations inherit from earlier ones.
#[derive(Default)]
pub struct Defaults {
    /// The packing and the order of matrices.
    uniform_blocks: Qualifiers,
    storage_blocks: Qualifiers,
    stream: u32,
    xfb_buffer: Option<u32>,
    /// The next offset in each atomic counter buffer.
    counter_offsets: FxHashMap<u32, u32>,
}

impl Defaults {
    fn blocks(&mut self, mode: Mode) -> &mut Qualifiers {
        if mode == Mode::Ssbo { &mut self.storage_blocks } else { &mut self.uniform_blocks }
    }
}

impl<'a> Declarations<'_, 'a> {
    #[inline]
    fn expressions(&mut self) -> Expressions<'_, 'a> {
        let Self { cx, names, globals, functions, code, evaluation, .. } = self;
        Expressions { cx, names, globals, functions, code, evaluation }
    }

    pub fn declaration(&mut self, node: &ast::Declaration) -> Checked<()> {
        match &node.content {
            DeclarationData::InitDeclaratorList(list) => self.declarator_list(list),
            DeclarationData::FunctionPrototype(prototype) => self.function_prototype(prototype),
            DeclarationData::Precision(precision, ty) => self.default_precision(at(precision), ty),
            DeclarationData::Block(block) => self.block(block),
            DeclarationData::TypeOnly(qualifier) => self.stage_layout(qualifier),
            DeclarationData::Invariant(_) => unreachable!("`invariant` is a qualifier like any other in our trees"),
        }
    }
}
