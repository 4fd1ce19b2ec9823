//! A prototype that no object defines still resolves to another object's function, if its arguments convert to that
//! function's parameters as they would in a call.

use super::calls::Node;
use crate::nir::interface::{Direction, Parameter};
use crate::nir::{Alu, Function, Scalar, Type, Value};
use crate::target::Extension;

/// The definition that a prototype stands for, given each candidate's parameter types and the prototype's own.
pub(super) fn best_match<'a>(
    prototype: &Node,
    types: &[Type],
    candidates: impl Iterator<Item = (usize, &'a Node<'a>, &'a [Type])>,
) -> Option<usize> {
    let interface = &prototype.object.interface;
    let ranks = interface.version.number >= 400 || interface.extensions.contains(Extension::ARB_gpu_shader5);
    let rank = |(parameter, &from): (&Parameter, &Type), (other, &to): (&Parameter, &Type)| {
        let converts = parameter.direction == Direction::In && interface.version.at_least(120, u16::MAX);
        let (source, result) = (from.numeric(), to.numeric());
        match source
            .zip(result)
            .filter(|(a, b)| converts && a.columns == 1 && (a.rows, a.columns) == (b.rows, b.columns))
        {
            _ if parameter.direction != other.direction => None,
            _ if from == to => Some(0),
            shapes => match shapes.map(|(source, result)| (source.scalar, result.scalar))? {
                (Scalar::Float, Scalar::Double) => Some(1),
                (Scalar::Int | Scalar::Uint, Scalar::Float) => Some(2),
                (Scalar::Int, Scalar::Uint) if ranks => Some(2),
                (Scalar::Int | Scalar::Uint, Scalar::Double) => Some(3),
                _ => None,
            },
        }
    };
    let own = || prototype.signature.parameters.iter().zip(types);
    let viable: Vec<(usize, Vec<u8>)> = (candidates.filter(|(_, _, others)| others.len() == types.len()))
        .filter_map(|(id, node, others)| {
            let ranks = own().zip(node.signature.parameters.iter().zip(others)).map(|(from, to)| rank(from, to));
            Some((id, ranks.collect::<Option<_>>()?))
        })
        .collect();
    let beats = |a: &[u8], b: &[u8]| ranks && a != b && a.iter().zip(b).all(|(a, b)| a <= b);
    viable
        .iter()
        .find(|(id, own)| viable.iter().all(|(other, theirs)| other == id || beats(own, theirs)))
        .map(|&(id, _)| id)
}

/// Converts the arguments of a call of `prototype` for `definition`.
pub(super) fn convert_arguments(function: &mut Function, call: Value, prototype: &Node, definition: &Node) {
    let first = function.operands(call).len() - prototype.signature.parameters.len();
    for ((from, to), position) in
        prototype.signature.parameters.iter().zip(&definition.signature.parameters).zip(first..)
    {
        let Some((from, to)) = from.ty.numeric().zip(to.ty.numeric()) else { continue };
        let op = match from.scalar {
            _ if from.scalar.kind() == to.scalar.kind() => continue,
            Scalar::Int => Alu::IToF,
            Scalar::Uint => Alu::UToF,
            _ => Alu::FToF,
        };
        let converted = function.convert(op, to.scalar.kind(), function.operand(call, position));
        function.operands_mut(call)[position] = converted;
    }
}
