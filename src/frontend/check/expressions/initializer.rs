//! Initialisers: an expression, or a list in braces.

use glsl_lang::ast::{self, InitializerData};

use super::Expressions;
use super::operand::Operand;
use crate::frontend::check::{handles, type_rules};
use crate::frontend::language as feature;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::Type;

impl Expressions<'_, '_> {
    /// The value, already read, of an initialiser for `declared`. Its type settles any length left open.
    pub fn initializer(&mut self, initializer: &ast::Initializer, declared: Type) -> Checked<Operand> {
        match &initializer.content {
            InitializerData::Simple(expression) => self.initial_expression(expression, declared, at(initializer)),
            InitializerData::List(items) => self.initializer_list(items, declared, at(initializer)),
        }
    }

    fn initial_expression(&mut self, expression: &ast::Expr, declared: Type, here: TokenRange) -> Checked<Operand> {
        let value = self.value(expression)?;
        if declared.numeric().is_some() {
            return self.coerce(value, declared);
        }
        if handles::is_opaque(self.cx, declared) {
            bail!(self.cx, OPAQUE, here, "an opaque variable cannot have an initialiser");
        }
        let ty = type_rules::sized_like(&mut self.cx.types, declared, value.ty);
        let value = self.coerce(value, ty)?;
        type_rules::check_whole_use(self.cx, ty, here, "initialisers of arrays")?;
        Ok(value)
    }

    fn initializer_list(&mut self, items: &[ast::Initializer], declared: Type, here: TokenRange) -> Checked<Operand> {
        self.cx.require(feature::PACK_420, here, "initialiser lists")?;
        if items.is_empty() {
            bail!(self.cx, SYNTAX, here, "an initialiser list cannot be empty");
        }
        let mut parts = Vec::with_capacity(items.len());
        for (position, item) in items.iter().enumerate() {
            let Some(ty) = type_rules::part_type(&self.cx.types, declared, position) else {
                bail!(self.cx, CONSTRUCTOR, at(item), "{} has no part for this value", self.cx.show(declared));
            };
            let part = self.initializer(item, ty)?;
            parts.push(self.take(part, here.after(at(item))));
        }
        self.compose(declared, &parts, here)
    }
}
