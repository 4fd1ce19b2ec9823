//! Undoes `opt_merge_loads`, for a back end that cannot choose between two members of a block at run time.
//!
//! ```text
//! %0 = else                                %4: f32 = load %a
//!                                        %0 = else
//! %1 = end_if                              %5: f32 = load %b
//! %2: &ubo = phi %0: %a, %1: %b    =>    %1 = end_if
//! %3 = deref_cast(float) %2              %2: f32 = phi %0: %4, %1: %5
//! %6: f32 = load %3
//! ```
//!
//! It is sound if nothing is stored between a phi and the load through it. A function in which a phi of derefs has any
//! other use stays as it is.

use rustc_hash::FxHashMap;

use crate::nir::{Contract, Function, Modes, Op, PassResult, PhiSources, Rewrite, Shader, Value, ValueType};

/// Turns each phi of derefs in `modes` into a phi of the values that are loaded through it.
pub fn lower_deref_phis(shader: &mut Shader, modes: Modes) -> PassResult {
    Contract::new("lower_deref_phis").run(shader, |shader| {
        if !shader.variables.iter().any(|(_, variable)| modes.has(variable.mode)) {
            return Ok(false);
        }
        Ok(shader.each_function(|function, _| match loaded_types(function, modes) {
            Some(phis) if !phis.is_empty() => lower(function, &phis),
            _ => false,
        }))
    })
}

/// Each phi of derefs, with the type that is loaded through it. `None` if one has another use.
fn loaded_types(function: &Function, modes: Modes) -> Option<Vec<(Value, ValueType)>> {
    let is_chosen = |value| {
        matches!(function.op(value), Op::Phi | Op::DerefCast(_))
            && function.deref_mode(value).is_some_and(|mode| modes.has(mode))
    };
    let mut phis = Vec::new();
    // Those since the last marker or effect, which alone may be used.
    let mut fresh: Vec<Value> = Vec::new();
    let mut fresh_on_edge: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for &value in function.body() {
        let op = function.op(value);
        if op == Op::Phi && is_chosen(value) {
            for (edge, source) in function.phi_sources(value).filter(|&(_, source)| is_chosen(source)) {
                fresh_on_edge.get(&edge).filter(|fresh| fresh.contains(&source))?;
            }
            let ty = function.phi_sources(value).find_map(|(_, source)| function.op(source).deref_type())?;
            phis.push((value, ty.value_type()?));
        } else if let Some(used) = function.operands(value).iter().find(|&&operand| is_chosen(operand))
            && !(matches!(op, Op::Load | Op::DerefCast(_)) && fresh.contains(used))
        {
            return None;
        }
        if is_chosen(value) {
            fresh.push(value);
        } else if !fresh.is_empty() && (op.is_marker() || op.is_jump() || op.has_effects()) {
            fresh_on_edge.insert(value, std::mem::take(&mut fresh));
        }
    }
    Some(phis)
}

fn lower(function: &mut Function, phis: &[(Value, ValueType)]) -> bool {
    // The phi that each of them, and each cast of one, now stands for.
    let mut lowered: FxHashMap<Value, Value> = phis.iter().map(|&(phi, _)| (phi, phi)).collect();
    let mut on_edges: FxHashMap<Value, PhiSources> = FxHashMap::default();
    for &(phi, ty) in phis {
        function.set_type(phi, ty);
        for (edge, source) in function.phi_sources(phi) {
            on_edges.entry(edge).or_default().push((phi, source));
        }
    }
    function.rewrite(|function, value| {
        for (phi, source) in on_edges.remove(&value).into_iter().flatten() {
            let loaded = match lowered.get(&source) {
                Some(&inner) => inner,
                None if function.op(source) == Op::Undef => function.undef(function.ty(phi)),
                None => function.load(source),
            };
            function.set_phi_source(phi, value, loaded);
        }
        let through = function.operands(value).first().and_then(|deref| lowered.get(deref)).copied();
        match (function.op(value), through) {
            (Op::DerefCast(_), Some(phi)) => {
                lowered.insert(value, phi);
                Rewrite::Remove
            }
            (Op::Load, Some(phi)) => Rewrite::Replace(phi),
            _ => Rewrite::Keep,
        }
    })
}
