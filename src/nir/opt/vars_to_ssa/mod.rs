//! SSA construction: replaces the loads and stores of locals by values and phis.
//!
//! # The idea
//!
//! Each scalar or vector in a local is a *cell*: `vec4 a[2]` has two, and a `mat3` has three. One forward walk keeps
//! the value that each cell holds. A store changes that value and goes; a load is replaced by it. Where paths join,
//! each cell that one of them stored gets a phi.
//!
//! ```text
//! %x = deref_local $x
//! store(1) %x, 1.0
//! if %c                                 if %c
//!   store(1) %x, 2.0             =>
//! else                                  %0 = else
//! end_if                                %1 = end_if
//! %v: f32 = load %x                     %v: f32 = phi %0: 2.0, %1: 1.0
//! ```
//!
//! Control flow is structured, so the joins are known without a dominator tree: they follow `end_if`, `loop`,
//! `continuing` and `end_loop`. The work has two steps.
//!
//! 1. [`analysis`] finds the cell that each deref names, and the cells that must stay in memory. It also lists the
//!    cells that each loop stores, because a loop's first phis are made before the walk has seen its body.
//! 2. [`promotion`] is the walk. It logs each store, and undoes a region's stores when the region ends. So an `else`
//!    starts from the values before its `if`, and a join costs only as much as its arms changed.
//!
//! # Why it is sound
//!
//! A cell is promoted only if every access to it is a load or a store through constant indices. A dynamic index, or any
//! other use of a deref, *pins* in memory all the cells that it can reach. So the walk sees every write of a promoted
//! cell, and its value at a load is the last one stored on the path that was taken. A cell that was never stored gives
//! an undefined value, as a local does.
//!
//! A phi is left out only where no load can see it: after the cell's last load, or outside the cell's *home*. That is a
//! region which holds all the cell's accesses and starts them with a store of the whole cell.

mod analysis;
mod promotion;

use crate::nir::{Contract, Function, PassResult, Properties, Shader, Types};

/// Replaces the loads and stores of locals by values and phis, except where a dynamic index may reach.
pub fn lower_vars_to_ssa(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_vars_to_ssa").needs(Properties::SPLIT_COPIES);
    contract.run(shader, |shader| Ok(shader.each_function(promote_locals)))
}

fn promote_locals(function: &mut Function, types: &Types) -> bool {
    if function.locals.is_empty() {
        return false;
    }
    let analysis = analysis::analyze(function, types);
    if !analysis.promotes_any() {
        return false;
    }
    promotion::promote(function, analysis);
    true
}
