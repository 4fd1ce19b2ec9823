//! Moves derefs next to their uses, for a back end that works block by block.

use rustc_hash::FxHashMap;

use crate::nir::{Contract, Function, Op, PassResult, Rewrite, Shader, Value};

/// Rebuilds each deref chain between the same two markers as its use.
///
/// A phi keeps its sources, since nothing may stand before it.
pub fn rematerialize_derefs(shader: &mut Shader) -> PassResult {
    Contract::new("rematerialize_derefs")
        .run(shader, |shader| Ok(shader.each_function(|function, _| rematerialize(function))))
}

fn is_deref_instruction(function: &Function, value: Value) -> bool {
    function.op(value).deref_type().is_some()
}

/// For each deref that is available since the last marker, the instruction there that gives it.
type BlockDerefs = FxHashMap<Value, Value>;

fn rematerialize(function: &mut Function) -> bool {
    let mut in_block = BlockDerefs::default();
    let changed = function.rewrite(|function, user| {
        match function.op(user) {
            Op::Phi => return Rewrite::Keep,
            // `clear` would cost as much as the largest block so far, at every marker.
            op if op.is_marker() => in_block = BlockDerefs::default(),
            _ => {}
        }
        for position in 0..function.operands(user).len() {
            let operand = function.operand(user, position);
            if is_deref_instruction(function, operand) {
                function.operands_mut(user)[position] = bring_into_block(function, &mut in_block, operand);
            }
        }
        if is_deref_instruction(function, user) {
            in_block.insert(user, user);
        }
        Rewrite::Keep
    });
    remove_unused_derefs(function);
    changed
}

/// Copies the steps of a deref's chain that the block lacks, and gives the block's own deref.
fn bring_into_block(function: &mut Function, in_block: &mut BlockDerefs, deref: Value) -> Value {
    let mut parent = None;
    for step in function.deref_path(deref) {
        let own = *in_block.entry(step).or_insert_with(|| match parent {
            Some(parent) => function.follow_step(parent, step),
            None => function.emit_copy_of(step),
        });
        in_block.insert(own, own);
        parent = Some(own);
    }
    in_block[&deref]
}

fn remove_unused_derefs(function: &mut Function) {
    let mut stays = function.value_table(false);
    // The source on a loop's back edge comes after its phi, so the backward walk would pass it too soon.
    for phi in function.phis() {
        for (_, source) in function.phi_sources(phi) {
            stays[source] = true;
        }
    }
    for &value in function.body().iter().rev() {
        if stays[value] || !is_deref_instruction(function, value) {
            stays[value] = true;
            for &operand in function.operands(value) {
                stays[operand] = true;
            }
        }
    }
    function.body.retain(|&value| stays[value]);
}
