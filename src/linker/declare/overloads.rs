//! A prototype that no object defines still resolves to another object's function, if its arguments convert to that
//! function's parameters as they would in a call: `float f(int);` can stand for `float f(float x) { .. }`.

use super::calls::{Node, NodeId};
use crate::nir::interface::{Direction, Interface};
use crate::nir::{Scalar, Type};
use crate::target::Extension;

/// A function, with its signature in the program's types.
pub(super) struct Overload<'a> {
    pub node: &'a Node<'a>,
    pub parameters: &'a [Type],
    pub result: Type,
}

/// How an argument reaches its parameter, from the best way to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Conversion {
    Exact,
    FloatToDouble,
    IntegerToFloatOrUint,
    IntegerToDouble,
}

struct Viable {
    node: NodeId,
    conversions: Vec<Conversion>,
}

impl Viable {
    fn is_better_than(&self, other: &Viable) -> bool {
        let is_nowhere_worse = self.conversions.iter().zip(&other.conversions).all(|(own, other)| own <= other);
        is_nowhere_worse && self.conversions != other.conversions
    }
}

/// The definition that a prototype stands for.
pub(super) fn best_match(prototype: &Overload, candidates: &[Overload]) -> Option<NodeId> {
    let viable: Vec<Viable> = candidates.iter().filter_map(|candidate| viable(prototype, candidate)).collect();
    if viable.len() > 1 && !ranks_conversions(&prototype.node.object.interface) {
        return None;
    }
    let is_best = |one: &&Viable| viable.iter().all(|other| other.node == one.node || one.is_better_than(other));
    viable.iter().find(is_best).map(|best| best.node)
}

/// Before GLSL 4.00 no conversion is better than another, and an `int` does not convert to a `uint`.
fn ranks_conversions(interface: &Interface) -> bool {
    interface.version.number >= 400 || interface.extensions.contains(Extension::ARB_gpu_shader5)
}

fn viable(prototype: &Overload, candidate: &Overload) -> Option<Viable> {
    if candidate.result != prototype.result || candidate.parameters.len() != prototype.parameters.len() {
        return None;
    }
    let mut conversions = Vec::new();
    for (position, (&from, &to)) in prototype.parameters.iter().zip(candidate.parameters).enumerate() {
        let direction = prototype.node.signature.parameters[position].direction;
        if direction != candidate.node.signature.parameters[position].direction {
            return None;
        }
        conversions.push(conversion(&prototype.node.object.interface, direction, from, to)?);
    }
    Some(Viable { node: candidate.node.id, conversions })
}

fn conversion(caller: &Interface, direction: Direction, from: Type, to: Type) -> Option<Conversion> {
    if from == to {
        return Some(Conversion::Exact);
    }
    let from = from.numeric()?;
    let to = to.numeric()?;
    let has_conversions = !caller.version.es && caller.version.number >= 120;
    let are_vectors_of_one_size = from.columns == 1 && to.columns == 1 && from.rows == to.rows;
    if !has_conversions || direction != Direction::In || !are_vectors_of_one_size {
        return None;
    }
    match (from.scalar, to.scalar) {
        (Scalar::Float, Scalar::Double) => Some(Conversion::FloatToDouble),
        (Scalar::Int | Scalar::Uint, Scalar::Float) => Some(Conversion::IntegerToFloatOrUint),
        (Scalar::Int, Scalar::Uint) if ranks_conversions(caller) => Some(Conversion::IntegerToFloatOrUint),
        (Scalar::Int | Scalar::Uint, Scalar::Double) => Some(Conversion::IntegerToDouble),
        _ => None,
    }
}
