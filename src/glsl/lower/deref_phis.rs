//! Undoes `opt_merge_loads`, since GLSL has no pointers: each arm loads its own source of a phi of derefs.
//!
//! That pass leaves the load directly after the `if`, and moves it across no effect. So the arms read the same.

use crate::nir::{Contract, Function, Op, PassResult, PhiSources, Rewrite, Shader, SideTable, Value, ValueType};

pub fn split_deref_phis(shader: &mut Shader) -> PassResult {
    Contract::new("split_deref_phis").run(shader, |shader| {
        let function = &mut shader.functions[0];
        let phis: Vec<Value> = function.phis().filter(|&phi| function.deref_mode(phi).is_some()).collect();
        if phis.is_empty() {
            return Ok(false);
        }
        // A phi may feed another, so each gets the type of what it points to before any load is made.
        let mut is_split = function.value_table(false);
        for position in 0..function.body().len() {
            let value = function.body()[position];
            if let Op::DerefCast(ty) = function.op(value)
                && let Some(loaded) = ty.value_type()
            {
                retype(function, &mut is_split, function.operand(value, 0), loaded);
            }
        }
        let mut phis_by_edge: SideTable<Value, Vec<Value>> = function.value_table(Vec::new());
        for &phi in phis.iter().filter(|&&phi| is_split[phi]) {
            for (edge, _) in function.phi_sources(phi) {
                phis_by_edge[edge].push(phi);
            }
        }
        let split_phi = |function: &Function, deref: Value| {
            let held = if matches!(function.op(deref), Op::DerefCast(_)) { function.operand(deref, 0) } else { deref };
            is_split.get(held).is_some_and(|&is_split| is_split).then_some(held)
        };
        function.rewrite(|function, value| {
            for &phi in &phis_by_edge[value] {
                let deref = function.phi_source(phi, value).expect("an edge of this phi");
                let loaded = split_phi(function, deref).unwrap_or_else(|| function.load(deref));
                function.set_phi_source(phi, value, loaded);
            }
            match function.op(value) {
                Op::Load => split_phi(function, function.operand(value, 0)).map_or(Rewrite::Keep, Rewrite::Replace),
                Op::DerefCast(_) if split_phi(function, value).is_some() => Rewrite::Remove,
                _ => Rewrite::Keep,
            }
        });
        Ok(true)
    })
}

/// Makes a phi of derefs, and those that feed it directly, phis of values.
fn retype(function: &mut Function, is_split: &mut SideTable<Value, bool>, phi: Value, ty: ValueType) {
    let mut pending = vec![phi];
    while let Some(phi) = pending.pop() {
        if function.is_phi(phi) && !is_split[phi] {
            is_split[phi] = true;
            function.set_type(phi, ty);
            let sources: PhiSources = function.phi_sources(phi).collect();
            pending.extend(sources.iter().map(|&(_, source)| source));
        }
    }
}
