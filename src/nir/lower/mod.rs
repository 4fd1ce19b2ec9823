//! Passes that take a shader from the language's terms towards a back end's.

mod clip_cull;
mod copies;
mod fixed_function;
mod form;
mod gather_info;
mod indirect;
mod io;
mod registers;
mod resources;
mod scalar;
mod system_values;
mod temporaries;
mod varyings;

pub use clip_cull::lower_clip_cull_distance_arrays;
pub(crate) use copies::lower_all_copies;
pub use copies::{lower_var_copies, split_var_copies};
pub use fixed_function::*;
pub use form::Form;
pub use gather_info::gather_info;
pub use indirect::lower_indirect_derefs;
pub use io::{lower_io, lower_io_passes};
pub use registers::{from_ssa, lower_locals_to_regs, rematerialize_derefs};
pub use resources::*;
pub use scalar::{lower_io_to_scalar, lower_io_to_scalar_early, lower_phis_to_scalar};
pub use system_values::lower_system_values;
pub use temporaries::{lower_global_vars_to_local, lower_outputs_to_temporaries};
pub(crate) use varyings::Components;
pub use varyings::{
    lower_io_arrays_to_elements, lower_io_arrays_to_elements_no_indirects, lower_io_types, remove_unused_varyings,
};
