//! What a separable program declares at its two ends, for a pipeline to match against its neighbour's.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::locations::is_varying;
use super::{LinkedProgram, Linker, leaves};
use crate::nir::layout::Rules;
use crate::nir::{Mode, Precision, Type};

/// One leaf of an input of the first stage, or of an output of the last, whether it is active or not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Port {
    is_output: bool,
    name: SmolStr,
    /// The stated location and component, which then identify it rather than its name.
    address: Option<(u32, u32)>,
    shape: (Type, Option<u32>, Option<Precision>),
}

impl Linker<'_> {
    pub(super) fn outer_ports(&self) -> Vec<Port> {
        let (types, mut ports) = (&self.symbols.types, Vec::new());
        let ends = [(self.units[0].stage, Mode::Input), (self.units[self.units.len() - 1].stage, Mode::Output)];
        for (stage, mode) in ends.into_iter().filter(|&(stage, mode)| is_varying(stage, mode)) {
            for (_, varying) in self.symbols.generic(stage, mode) {
                let name = varying.block.map_or(varying.name.to_string(), |id| {
                    format!("{}.{}", self.symbols.blocks[id].name, varying.name)
                });
                let mut address =
                    varying.location.map(|location| (location, varying.qualifiers.component.unwrap_or(0)));
                leaves::walk(types, &name, self.symbols.port_type(varying), 0, Rules::STD430, &mut |leaf| {
                    let shape = (leaf.ty, leaf.length, varying.qualifiers.precision);
                    ports.push(Port { is_output: mode == Mode::Output, name: leaf.name.into(), address, shape });
                    address = address
                        .map(|(location, component)| (location + types.slots(leaf.ty) * leaf.elements(), component));
                });
            }
        }
        ports
    }
}

impl LinkedProgram {
    /// The name of a varying that keeps this program's outputs from matching the next one's inputs exactly.
    pub(crate) fn first_mismatch<'a>(&'a self, next: &'a LinkedProgram) -> Option<&'a str> {
        let outputs = || self.outer_ports.iter().filter(|port| port.is_output);
        let inputs = || next.outer_ports.iter().filter(|port| !port.is_output);
        let matches = |a: &Port, b: &Port| {
            a.address == b.address && a.shape == b.shape && (a.address.is_some() || a.name == b.name)
        };
        let input = inputs().find(|input| !outputs().any(|output| matches(output, input)));
        input
            .or_else(|| outputs().find(|output| !inputs().any(|input| matches(output, input))))
            .map(|port| port.name.as_str())
    }
}
