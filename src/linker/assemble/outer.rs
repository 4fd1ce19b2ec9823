//! Records what a separable program declares at its two ends.

use crate::linker::declare::Declared;
use crate::linker::leaves;
use crate::linker::program::pipeline::OuterVarying;
use crate::nir::Mode;
use crate::nir::layout::Rules;

pub(super) fn outer_varyings(declared: &Declared) -> Vec<OuterVarying> {
    let symbols = &declared.symbols;
    let mut found = Vec::new();
    for end in declared.outer_varyings() {
        for (_, varying) in symbols.generic(end.stage, end.mode) {
            let name = match symbols.block_of(varying) {
                Some(block) => format!("{}.{}", block.name, varying.name),
                None => varying.name.to_string(),
            };
            let mut stated = varying.stated_location();
            leaves::walk(&symbols.types, &name, symbols.vertex_type(varying), 0, Rules::STD430, &mut |leaf| {
                found.push(OuterVarying {
                    is_output: end.mode == Mode::Output,
                    name: leaf.name.into(),
                    address: stated.map(|stated| (stated.location, stated.component)),
                    shape: (leaf.ty, leaf.length, varying.qualifiers.precision),
                });
                if let Some(stated) = &mut stated {
                    stated.location += symbols.types.slots(leaf.ty) * leaf.elements();
                }
            });
        }
    }
    found
}
