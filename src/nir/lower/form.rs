//! The forms that a back end may ask for, and the order of the passes that give them.

use super::{
    from_ssa, lower_indirect_derefs, lower_io_arrays_to_elements_no_indirects, lower_io_to_scalar,
    lower_io_to_scalar_early, lower_io_types, lower_locals_to_regs, lower_phis_to_scalar, rematerialize_derefs,
};
use crate::nir::{Modes, PassError, PassResult, Shader};

bitflags::bitflags! {
    /// What a back end wants of finalized code, beyond what every back end gets.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Form: u32 {
        /// No input or output is indexed dynamically, and none is an aggregate.
        const DIRECT_IO = 1;
        /// Each load of an input and each store of an output has one lane.
        const SCALAR_IO = 1 << 1;
        /// Phis have one lane, where their sources allow.
        const SCALAR_PHIS = 1 << 2;
        /// No local is indexed dynamically.
        const DIRECT_LOCALS = 1 << 3;
        /// Each deref stands between the same two markers as its use.
        const LOCAL_DEREFS = 1 << 4;
        /// Registers stand for locals and phis.
        const REGISTERS = 1 << 5;
    }
}

type Step = (Form, fn(&mut Shader) -> PassResult);

impl Form {
    /// Does the work that needs IO variables, so before they are lowered.
    pub(crate) fn prepare(self, shader: &mut Shader) -> Result<(), PassError> {
        self.run(
            shader,
            &[
                (Self::DIRECT_IO, |shader| lower_indirect_derefs(shader, Modes::IO)),
                (Self::DIRECT_IO, lower_io_arrays_to_elements_no_indirects),
                (Self::DIRECT_IO, lower_io_types),
                (Self::SCALAR_IO, lower_io_to_scalar_early),
            ],
        )
    }

    /// Does the rest. It comes last, as optimising would undo some of it.
    pub(crate) fn finish(self, shader: &mut Shader) -> Result<(), PassError> {
        self.run(
            shader,
            &[
                (Self::DIRECT_LOCALS, |shader| lower_indirect_derefs(shader, Modes::LOCAL)),
                (Self::DIRECT_LOCALS, crate::nir::opt::optimize),
                (Self::SCALAR_IO, lower_io_to_scalar),
                (Self::SCALAR_PHIS, lower_phis_to_scalar),
                (Self::REGISTERS, lower_locals_to_regs),
                (Self::LOCAL_DEREFS, rematerialize_derefs),
                (Self::REGISTERS, from_ssa),
            ],
        )
    }

    fn run(self, shader: &mut Shader, steps: &[Step]) -> Result<(), PassError> {
        for &(form, pass) in steps {
            if self.contains(form) {
                pass(shader)?;
            }
        }
        Ok(())
    }
}
