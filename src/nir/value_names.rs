//! The names that the source gave to values, for a back end that writes text.
//!
//! A value takes the name of the first local that it is stored in, and passes it on to its copies and replacements.
//! Names mean nothing, and a function keeps none unless it is asked to.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Function, LocalId, Op, Value};

pub(super) type ValueNames = FxHashMap<Value, SmolStr>;

impl Function {
    pub(crate) fn keep_names(&mut self) {
        self.names.get_or_insert_default();
    }

    pub(crate) fn keeps_names(&self) -> bool {
        self.names.is_some()
    }

    #[inline]
    pub(crate) fn value_name(&self, value: Value) -> Option<&SmolStr> {
        self.names.as_ref()?.get(&value)
    }

    /// Names a value that has no name yet. Constants stay without, since all their uses share them.
    pub(super) fn name_value(&mut self, value: Value, name: SmolStr) {
        if !matches!(self.op(value), Op::Const(_) | Op::Undef)
            && let Some(names) = &mut self.names
        {
            names.entry(value).or_insert(name);
        }
    }

    #[inline]
    pub(crate) fn name_after_local(&mut self, value: Value, local: LocalId) {
        if self.keeps_names() && !self.locals[local.index()].name.is_empty() {
            self.name_value(value, self.locals[local.index()].name.clone());
        }
    }

    #[inline]
    pub(crate) fn pass_name_on(&mut self, from: Value, to: Value) {
        if let Some(name) = self.value_name(from) {
            self.name_value(to, name.clone());
        }
    }
}
