//! Removes the stores to buffers and shared memory that nothing can read. `dce` does the same for locals.
//!
//! ```text
//! store(3) %a, %x              store(2) %a, %x
//! store(1) %b, %y      =>      store(1) %b, %y
//! store(1) %a, %z              store(1) %a, %z
//! ```
//!
//! A backward walk remembers the lanes that are sure to be stored again. It forgets them at whatever may read them, and
//! at each marker, jump or other effect. Another invocation could see the earlier value only through a barrier, which is
//! such an effect, or in `coherent` or `volatile` memory, which is left alone.

use super::alias::{Alias, Memory};
use crate::nir::{Contract, Function, Mode, Op, PassResult, Properties, Rewrite, Shader, Value};

/// How many later stores are remembered, which bounds the cost of each access.
const REMEMBERED: usize = 32;

/// Removes the lanes of each store that another overwrites before anything reads them.
pub fn opt_dead_write_vars(shader: &mut Shader) -> PassResult {
    Contract::new("opt_dead_write_vars").needs(Properties::NO_COPIES).run(shader, |shader| {
        if !shader.variables.iter().any(|(_, variable)| is_external(variable.mode)) {
            return Ok(false);
        }
        let memory = Memory { types: &shader.types, variables: &shader.variables };
        let mut changed = false;
        for function in &mut shader.functions {
            if narrow_stores(function, memory) {
                function.rewrite(|function, value| match function.op(value) {
                    Op::Store(0) => Rewrite::Remove,
                    _ => Rewrite::Keep,
                });
                changed = true;
            }
        }
        Ok(changed)
    })
}

fn is_external(mode: Mode) -> bool {
    matches!(mode, Mode::Ssbo | Mode::Shared)
}

/// Clears the overwritten lanes in each store's mask, and returns whether there were any.
fn narrow_stores(function: &mut Function, memory: Memory<'_>) -> bool {
    let mut later: Vec<(Value, u8)> = Vec::new();
    let mut changed = false;
    for position in (0..function.body.len()).rev() {
        let value = function.body[position];
        match (function.op(value), function.operands(value)) {
            (Op::Store(mask), &[deref, _]) => {
                if !function.deref_mode(deref).is_some_and(is_external) || !memory.is_plain(function, deref) {
                    continue;
                }
                let same = later.iter().filter(|&&(other, _)| memory.alias(function, other, deref) == Alias::Always);
                let overwritten = same.fold(0, |all, &(_, lanes)| all | lanes);
                function.set_op(value, Op::Store(mask & !overwritten));
                changed |= mask & overwritten != 0;
                if later.len() == REMEMBERED {
                    later.remove(0);
                }
                later.push((deref, mask));
            }
            (Op::Load, &[deref]) => later.retain(|&(other, _)| memory.alias(function, other, deref) == Alias::Never),
            // A texture may be a view of a buffer.
            (op, _) if matches!(op, Op::Tex(_)) || !function.is_pure(value) => later.clear(),
            _ => {}
        }
    }
    changed
}

/// Removes every store to each shared variable that is only stored to, and what fed those.
pub fn remove_unread_shared(shader: &mut Shader) -> PassResult {
    Contract::new("remove_unread_shared").needs(Properties::INLINED).run(shader, |shader| {
        if shader.variables.of_mode(Mode::Shared).next().is_none() {
            return Ok(false);
        }
        let function = &mut shader.functions[0];
        let shared_variable = |function: &Function, deref| match function.deref_mode(deref) {
            Some(Mode::Shared) => function.deref_variable(deref),
            _ => None,
        };
        let mut is_read = shader.variables.table(false);
        for &user in function.body() {
            if !matches!(function.op(user), Op::Store(_) | Op::DerefArray(_) | Op::DerefField(..)) {
                for variable in function.operands(user).iter().filter_map(|&it| shared_variable(function, it)) {
                    is_read[variable] = true;
                }
            }
        }
        let changed = function.rewrite(|function, value| match (function.op(value), function.operands(value)) {
            (Op::Store(_), &[deref, _]) if shared_variable(function, deref).is_some_and(|id| !is_read[id]) => {
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        });
        if changed {
            super::dce(shader)?;
        }
        Ok(changed)
    })
}
