//! Turns a local that is filled with constants and indexed at run time into a constant table.
//!
//! # The idea
//!
//! GLSL 1.10 and GLSL ES 1.00 have no constant arrays, and generated shaders often do without them:
//!
//! ```text
//! float w[2];
//! w[0] = 0.25;             =>       const float w[2] = float[](0.25, 0.75);
//! w[1] = 0.75;                      x = w[i];
//! x = w[i];
//! ```
//!
//! As a local, each invocation fills its own copy in memory, and a loop over it must be unrolled to avoid that.
//!
//! # Why it is sound
//!
//! Each scalar of the local is only ever given one value. So a load gives that value, or else comes before any store and
//! is undefined. Where the stores stand therefore does not matter.

use rustc_hash::FxHashMap;

use crate::nir::{
    Contract, Function, Local, LocalId, Mode, Op, PassResult, Rewrite, Shader, SideTable, Types, Value, ValueType,
    Variable,
};

/// The most scalars of a table. A back end may have to write it as one instruction.
const MAX_SCALARS: u32 = 1 << 15;

/// What is stored in a local.
#[derive(Clone, Default)]
struct Contents {
    /// The bits of each scalar that is stored, by its position.
    scalars: FxHashMap<u32, u64>,
    /// Whether anything else is done to it, besides loads.
    is_variable: bool,
    is_indexed: bool,
}

/// Turns each local that only ever holds one set of constants, and is indexed dynamically, into a table.
pub fn opt_constant_tables(shader: &mut Shader) -> PassResult {
    Contract::new("opt_constant_tables").run(shader, |shader| {
        let Shader { types, variables, functions, .. } = shader;
        let mut changed = false;
        let is_indexable = |local: &Local| local.ty.value_type().is_none();
        for function in functions.iter_mut().filter(|function| function.locals.iter().any(is_indexable)) {
            let mut tables = function.local_table(None);
            let found = contents(function, types).into_values();
            for ((local, contents), table) in function.locals.iter().zip(found).zip(tables.values_mut()) {
                let count = types.components(local.ty);
                // A table that is mostly undefined would be larger than its stores.
                let is_worthwhile = contents.is_indexed && count <= MAX_SCALARS.min(2 * contents.scalars.len() as u32);
                if is_worthwhile && !contents.is_variable {
                    let scalars = (0..count).map(|position| contents.scalars.get(&position).copied().unwrap_or(0));
                    let name = if local.name.is_empty() { "table" } else { &local.name };
                    let mut variable = Variable::new(name, local.ty, Mode::Constant);
                    variable.initializer = Some(scalars.collect());
                    variable.qualifiers.precision = local.precision;
                    *table = Some(variables.add(variable));
                }
            }
            if tables.values().iter().all(Option::is_none) {
                continue;
            }
            changed |= function.rewrite(|function, value| {
                let is_in_table = |deref| function.deref_mode(deref) == Some(Mode::Constant);
                match function.op(value) {
                    Op::Store(_) if is_in_table(function.operand(value, 0)) => return Rewrite::Remove,
                    Op::DerefLocal(local, ty) if let Some(table) = tables[local] => {
                        function.set_op(value, Op::DerefVar(table, ty));
                    }
                    _ if function.deref_parent(value).is_some_and(is_in_table) => {}
                    _ => return Rewrite::Keep,
                }
                function.set_type(value, ValueType::deref(Mode::Constant));
                Rewrite::Keep
            });
        }
        Ok(changed)
    })
}

fn contents(function: &Function, types: &Types) -> SideTable<LocalId, Contents> {
    let mut locals = function.local_table(Contents::default());
    for &user in function.body().iter().filter(|&&it| !function.op(it).is_arithmetic()) {
        for &deref in function.operands(user).iter().filter(|&&it| function.deref_mode(it) == Some(Mode::Local)) {
            let Op::DerefLocal(local, _) = function.op(function.deref_root(deref)) else { continue };
            let contents = &mut locals[local];
            match function.op(user) {
                _ if contents.is_variable => {}
                Op::DerefArray(_) | Op::DerefField(..) => contents.is_indexed |= function.is_dynamic_step(user),
                Op::Load => {}
                Op::Store(mask) => contents.is_variable = note_store(function, types, user, mask, contents).is_none(),
                _ => contents.is_variable = true,
            }
        }
    }
    locals
}

/// `None` unless the store gives known scalars the only constants that they get.
fn note_store(function: &Function, types: &Types, store: Value, mask: u8, contents: &mut Contents) -> Option<()> {
    let first = function.deref_offset(types, function.operand(store, 0))?;
    let constant = function.constant(function.operand(store, 1))?;
    for (lane, &bits) in (0..).zip(constant.lanes()).filter(|(lane, _)| mask >> lane & 1 != 0) {
        if *contents.scalars.entry(first + lane).or_insert(bits) != bits {
            return None;
        }
    }
    Some(())
}
