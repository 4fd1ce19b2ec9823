//! Passes that take a shader from the language's terms towards a back end's.
//!
//! A driver asks for most of them through its options and keys, and can run any by name with [`crate::passes`].

mod clip_cull;
mod copies;
mod fixed_function;
mod form;
mod from_ssa;
mod gather_info;
mod indirect;
mod io;
mod registers;
mod rematerialize;
mod resources;
mod scalar;
mod system_values;
mod temporaries;
mod varyings;

pub(crate) use clip_cull::lower_clip_cull_distance_arrays;
pub(crate) use copies::{lower_all_copies, lower_var_copies, split_var_copies};
pub(crate) use fixed_function::*;
pub use fixed_function::{Comparison, DepthMode, DrawPixels, TexOptions};
pub use form::Form;
pub(crate) use from_ssa::from_ssa;
pub use gather_info::gather_info;
pub(crate) use indirect::{lower_indirect_blocks, lower_indirect_derefs};
pub(crate) use io::lower_io;
pub use io::lower_io_passes;
pub(crate) use registers::lower_locals_to_regs;
pub(crate) use rematerialize::rematerialize_derefs;
pub use resources::Indirect;
pub(crate) use resources::*;
pub(crate) use scalar::{lower_io_to_scalar, lower_io_to_scalar_early, lower_phis_to_scalar};
pub(crate) use system_values::lower_system_values;
pub(crate) use temporaries::{lower_global_vars_to_local, lower_outputs_to_temporaries};
pub(crate) use varyings::{
    Components, lower_io_arrays_to_elements, lower_io_arrays_to_elements_no_indirects, lower_io_types,
    remove_unused_varyings,
};
