//! The driver that passes are written over: one forward walk that rebuilds the body.

use super::{Function, SideTable, Value};

/// What becomes of a visited instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// It stays, after whatever the visit emitted.
    Keep,
    /// It goes. Nothing that stays may use it.
    Remove,
    /// It goes, and its uses take this value.
    Replace(Value),
}

impl Function {
    /// Visits each instruction in order, with the builder appending just before it. Returns whether the body changed.
    ///
    /// There are no use lists: a replacement goes into a forwarding table, and each instruction's operands pass
    /// through that table before its visit. A loop's first phis see their back edge forwarded only at the end.
    ///
    /// A replacement that the visit made takes the precision of what it replaces. The other instructions that the visit
    /// makes keep full precision, which an address needs even where the value at it does not.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Function, Value) -> Rewrite) -> bool {
        let fresh = Vec::with_capacity(self.body.len() + self.body.len() / 4 + 16);
        let old = std::mem::replace(&mut self.body, fresh);
        let mut forward = SideTable::default();
        let old_ids = self.id_bound();
        let mut phis = Vec::new();
        let mut changed = false;
        for &value in &old {
            self.forward_operands(value, &forward);
            let first_new_id = self.id_bound();
            match visit(self, value) {
                Rewrite::Keep => {
                    self.body.push(value);
                    if self.is_phi(value) {
                        phis.push(value);
                    }
                }
                Rewrite::Remove => changed = true,
                Rewrite::Replace(replacement) => {
                    if replacement.index() >= first_new_id && self.precision(replacement).is_none() {
                        self.set_precision(replacement, self.precision(value));
                    }
                    self.pass_name_on(value, replacement);
                    if forward.bound() == 0 {
                        forward = SideTable::from_fn(old_ids, |unchanged| unchanged);
                    }
                    forward[value] = replacement;
                    changed = true;
                }
            }
        }
        for phi in phis {
            self.forward_operands(phi, &forward);
        }
        changed || self.body.len() != old.len()
    }

    #[inline(always)]
    fn forward_operands(&mut self, value: Value, forward: &SideTable<Value, Value>) {
        if forward.bound() == 0 {
            return;
        }
        for operand in self.operands_mut(value) {
            if let Some(&replacement) = forward.get(*operand) {
                *operand = replacement;
            }
        }
    }
}
