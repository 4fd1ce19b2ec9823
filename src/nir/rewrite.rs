//! The driver that passes are written over: one forward walk that rebuilds the body.

use super::{Function, Op, Value};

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
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Function, Value) -> Rewrite) -> bool {
        let fresh = Vec::with_capacity(self.body.len());
        let old = std::mem::replace(&mut self.body, fresh);
        let mut forward: Vec<Value> = Vec::new();
        let mut phis = Vec::new();
        let mut changed = false;
        for &value in &old {
            self.forward_operands(value, &forward);
            match visit(self, value) {
                Rewrite::Keep => {
                    self.body.push(value);
                    if matches!(self.op(value), Op::Phi) {
                        phis.push(value);
                    }
                }
                Rewrite::Remove => changed = true,
                Rewrite::Replace(replacement) => {
                    forward.extend((forward.len() as u32..=value.0).map(Value));
                    forward[value.index()] = replacement;
                    changed = true;
                }
            }
        }
        phis.into_iter().for_each(|phi| self.forward_operands(phi, &forward));
        changed || self.body.len() != old.len()
    }

    #[inline]
    fn forward_operands(&mut self, value: Value, forward: &[Value]) {
        if !forward.is_empty() {
            for operand in self.operands_mut(value) {
                *operand = forward.get(operand.index()).copied().unwrap_or(*operand);
            }
        }
    }
}
