//! Turns copies of aggregates into copies of leaves, and those into loads and stores.

use crate::nir::opt::MAX_INSTRUCTIONS;
use crate::nir::{
    Alu, Contract, Function, Op, PassError, PassResult, Properties, Rewrite, Shader, Types, Value, ValueType,
};

/// A copy of more scalars than this becomes a loop.
const MAX_UNROLLED: u32 = 1024;

/// Makes every copy one of a scalar or vector, through a wildcard for each array and matrix.
pub fn split_var_copies(shader: &mut Shader) -> PassResult {
    const NAME: &str = "split_var_copies";
    Contract::new(NAME).sets(Properties::SPLIT_COPIES).run(shader, |shader| {
        rewrite_copies(shader, NAME, |function, types, copy| {
            let sides = [function.operand(copy, 0), function.operand(copy, 1)];
            split(function, types, sides);
        })
    })
}

/// Replaces every copy by loads and stores. A large one becomes a loop, so that the code stays small.
pub fn lower_var_copies(shader: &mut Shader) -> PassResult {
    const NAME: &str = "lower_var_copies";
    Contract::new(NAME).needs(Properties::SPLIT_COPIES).sets(Properties::NO_COPIES).run(shader, |shader| {
        rewrite_copies(shader, NAME, |function, types, copy| {
            let paths = [0, 1].map(|side| function.deref_path(function.operand(copy, side)));
            expand(function, types, [paths[0][0], paths[1][0]], [&paths[0][1..], &paths[1][1..]]);
        })
    })
}

/// Splits and lowers whatever copies there are.
pub(crate) fn lower_all_copies(shader: &mut Shader) -> PassResult {
    Ok(split_var_copies(shader)? | lower_var_copies(shader)?)
}

fn rewrite_copies(shader: &mut Shader, pass: &'static str, replace: fn(&mut Function, &Types, Value)) -> PassResult {
    if shader.properties.contains(Properties::NO_COPIES) {
        return Ok(false);
    }
    let changed = shader.each_function(|function, types| {
        function.has(|op| matches!(op, Op::Copy))
            && function.rewrite(|function, value| {
                if !matches!(function.op(value), Op::Copy) {
                    return Rewrite::Keep;
                }
                replace(function, types, value);
                Rewrite::Remove
            })
    });
    if changed && shader.functions.iter().any(is_too_large) {
        return Err(PassError::TooLarge { pass, limit: MAX_INSTRUCTIONS });
    }
    Ok(changed)
}

fn is_too_large(function: &Function) -> bool {
    function.id_bound() > MAX_INSTRUCTIONS
}

fn split(function: &mut Function, types: &Types, sides: [Value; 2]) {
    let ty = function.deref_type(sides[0]);
    if is_too_large(function) {
        // The pass reports it at its end.
        return;
    }
    if let Some(structure) = types.as_struct(ty) {
        for field in 0..structure.fields.len() as u32 {
            let members = sides.map(|side| function.deref_field(types, side, field));
            split(function, types, members);
        }
    } else if let Some((element, _)) = types.element(ty).filter(|_| ty.value_type().is_none()) {
        let elements = sides.map(|side| function.emit(Op::DerefWildcard(element), function.ty(side), &[side]));
        split(function, types, elements);
    } else if ty.value_type().is_some() {
        function.emit_void(Op::Copy, &sides);
    }
}

/// Copies what the remaining `steps` name within `sides`.
fn expand(function: &mut Function, types: &Types, mut sides: [Value; 2], mut steps: [&[Value]; 2]) {
    for (side, steps) in sides.iter_mut().zip(&mut steps) {
        while let Some((&step, rest)) = steps.split_first().filter(|it| !is_wildcard(function, *it.0)) {
            *side = if function.operand(step, 0) == *side { step } else { function.follow_step(*side, step) };
            *steps = rest;
        }
    }
    let ([_, destination @ ..], [_, source @ ..]) = (steps[0], steps[1]) else {
        let value = function.load(sides[1]);
        return function.store(sides[0], value);
    };
    let ty = function.deref_type(sides[0]);
    // An array whose size is not stated has no elements that are known to exist.
    let Some((_, Some(length))) = types.element(ty) else { return };
    let mut element = |function: &mut Function, index| {
        let elements = sides.map(|side| function.deref_array(types, side, index));
        expand(function, types, elements, [destination, source]);
    };
    if types.components(ty) > MAX_UNROLLED {
        counted_loop(function, length, &mut element);
    } else if !is_too_large(function) {
        for index in 0..length {
            let index = function.uint(index);
            element(function, index);
        }
    }
}

fn is_wildcard(function: &Function, step: Value) -> bool {
    matches!(function.op(step), Op::DerefWildcard(_))
}

fn counted_loop(function: &mut Function, count: u32, body: &mut dyn FnMut(&mut Function, Value)) {
    let [zero, one, count] = [0, 1, count].map(|number| function.uint(number));
    let start = function.emit_void(Op::Loop, &[]);
    let index = function.emit_phi(ValueType::INT, []);
    let done = function.alu(Alu::UGe, &[index, count]);
    function.if_then(done, |function| {
        function.emit_void(Op::Break, &[]);
    });
    body(function, index);
    function.emit_void(Op::Continuing, &[]);
    let next = function.alu(Alu::IAdd, &[index, one]);
    let end = function.emit_void(Op::EndLoop, &[]);
    function.set_phi_sources(index, [(start, zero), (end, next)]);
}
