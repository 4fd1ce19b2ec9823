//! Initialisers: an expression, or a list in braces.

use glsl_lang::ast::{self, InitializerData};

use super::operand::{Form, Operand};
use super::{Checker, at};
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::nir::{Contents, Type};

impl Checker<'_> {
    /// The value, already read, of an initialiser for `declared`. Its type settles any length left open.
    pub(super) fn initializer(&mut self, initializer: &ast::Initializer, declared: Type) -> Checked<Operand> {
        let here = at(initializer);
        match &initializer.content {
            InitializerData::Simple(expression) => {
                let value = self.value(expression)?;
                if declared.numeric().is_some() {
                    return self.coerce(value, declared);
                }
                let opaque = self.ir.types.contains(declared, Contents::OPAQUE);
                ensure!(!opaque, self, OPAQUE, here, "an opaque variable cannot have an initialiser");
                let ty = self.sized_like(declared, value.ty);
                let value = self.coerce(value, ty)?;
                self.check_whole_array(ty, here, "initialisers of arrays").map(|()| value)
            }
            InitializerData::List(items) => {
                self.require(feature::PACK_420, here, "initialiser lists")?;
                ensure!(!items.is_empty(), self, SYNTAX, here, "an initialiser list cannot be empty");
                let mut parts = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    let Some(ty) = self.part_type(declared, index) else {
                        bail!(self, CONSTRUCTOR, at(item), "{} has no part for this value", self.show(declared));
                    };
                    let part = self.initializer(item, ty)?;
                    // A later item may change the variable that this one names.
                    let is_variable = matches!(part.form, Form::Place(place) if place.binding.is_some());
                    parts.push(if is_variable { self.snapshot(part, self.code.body.len()) } else { part });
                }
                self.compose(declared, &parts, here)
            }
        }
    }
}
