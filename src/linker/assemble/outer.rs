//! Records what a separable program declares at its two ends.
//!
//! The shape has the qualifiers that GLSL ES 3.20 lists in section 9.2.2, and the members of blocks and structures in
//! their order. A structure's own name need not match.

use smol_str::SmolStr;

use crate::linker::declare::{Block, Declared, Global, Symbols};
use crate::linker::leaves;
use crate::linker::program::pipeline::OuterVarying;
use crate::nir::layout::Rules;
use crate::nir::{Interpolation, Mode, Precision, Type, TypeKind, Types};

pub(super) fn outer_varyings(declared: &Declared) -> Vec<OuterVarying> {
    let symbols = &declared.symbols;
    let mut found = Vec::new();
    for end in declared.outer_varyings() {
        for (_, varying) in symbols.generic(end.stage, end.mode) {
            let (name, shape) = match symbols.block_of(varying) {
                Some(block) => (format!("{}.{}", block.name, varying.name), block_shape(symbols, block)),
                None => (varying.name.to_string(), variable_shape(symbols, varying)),
            };
            let shape = SmolStr::from(shape);
            let mut stated = varying.stated_location();
            leaves::walk(&symbols.types, &name, symbols.vertex_type(varying), 0, Rules::STD430, &mut |leaf| {
                found.push(OuterVarying {
                    is_output: end.mode == Mode::Output,
                    name: leaf.name.into(),
                    address: stated.map(|stated| (stated.location, stated.component)),
                    shape: shape.clone(),
                });
                if let Some(stated) = &mut stated {
                    stated.location += symbols.types.slots(leaf.ty) * leaf.elements();
                }
            });
        }
    }
    found
}

fn block_shape(symbols: &Symbols, block: &Block) -> String {
    let instances = symbols.dimensions(symbols.without_vertex(block.ty, block.per_vertex));
    let member =
        |member: &Global| format!("{:?} {} {};", member.location(), variable_shape(symbols, member), member.name);
    format!("block {instances:?} {}", symbols.members(block).map(member).collect::<String>())
}

fn variable_shape(symbols: &Symbols, varying: &Global) -> String {
    let qualifiers = &varying.qualifiers;
    let interpolation = qualifiers.interpolation.unwrap_or(Interpolation::Smooth);
    let frequency = if qualifiers.patch { "patch" } else { "vertex" };
    let ty = type_shape(&symbols.types, symbols.vertex_type(varying), qualifiers.precision);
    format!("{frequency} {interpolation:?} {ty}")
}

fn type_shape(types: &Types, ty: Type, precision: Option<Precision>) -> String {
    match types.kind(ty) {
        TypeKind::Array(element, length) => format!("{}[{length:?}]", type_shape(types, element, precision)),
        TypeKind::Struct(structure) => {
            let fields = structure.fields.iter();
            let fields = fields.map(|it| format!("{} {};", type_shape(types, it.ty, it.qualifiers.precision), it.name));
            format!("{{{}}}", fields.collect::<String>())
        }
        _ => format!("{precision:?} {}", types.display(ty)),
    }
}
