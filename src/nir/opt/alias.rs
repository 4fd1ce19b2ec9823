//! Whether two derefs name the same memory.

use crate::nir::{Access, Function, Mode, Op, Types, Value, Variables};

#[derive(PartialEq)]
pub(super) enum Alias {
    Never,
    Maybe,
    Always,
}

/// A shader's declarations, which say what may alias.
#[derive(Clone, Copy)]
pub(super) struct Memory<'a> {
    pub types: &'a Types,
    pub variables: &'a Variables,
}

impl Memory<'_> {
    /// Whether its accesses may be merged or dropped, as they may unless it is `volatile` or `coherent`.
    pub fn is_plain(&self, function: &Function, deref: Value) -> bool {
        self.access(function, deref).is_some_and(|access| !access.intersects(Access::VOLATILE | Access::COHERENT))
    }

    fn access(&self, function: &Function, deref: Value) -> Option<Access> {
        function.deref_access(self.types, self.variables, deref)
    }

    /// Compares two derefs step by step, from their roots.
    pub fn alias(&self, function: &Function, a: Value, b: Value) -> Alias {
        if a == b {
            return Alias::Always;
        }
        if function.ty(a) != function.ty(b) {
            return Alias::Never;
        }
        let first = function.deref_path(a);
        let second = function.deref_path(b);
        let mut answer = if first.len() == second.len() { Alias::Always } else { Alias::Maybe };
        let is_restrict = |deref| self.access(function, deref).is_some_and(|access| access.contains(Access::RESTRICT));
        // Two bindings may be of one buffer, so only a difference inside one block tells storage apart.
        let mut may_share = function.deref_mode(a) == Some(Mode::Ssbo) && !(is_restrict(a) && is_restrict(b));
        for (&x, &y) in first.iter().zip(&second) {
            let differ = match (function.op(x), function.op(y)) {
                (Op::DerefCast(_), _) | (_, Op::DerefCast(_)) => return Alias::Maybe,
                (Op::DerefArray(_), _) if function.operand(x, 1) == function.operand(y, 1) => false,
                (Op::DerefArray(_), _) if function.is_dynamic_step(x) || function.is_dynamic_step(y) => {
                    answer = Alias::Maybe;
                    may_share
                }
                (Op::DerefArray(_), _) => true,
                (own, other) => {
                    may_share &= !matches!(own, Op::DerefField(..));
                    own != other
                }
            };
            if differ {
                return if may_share { Alias::Maybe } else { Alias::Never };
            }
        }
        answer
    }
}
