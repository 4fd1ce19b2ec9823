//! The state tracker: what stands between a linked program and a [`Driver`].
//!
//! [`finalize`] lowers each linked stage once. [`Variants`] then builds the OpenGL state of a [`Key`] into those
//! stages, and hands each result to the driver.

mod driver;
mod finalize;
mod fixed_state;
mod generated;
mod key;
mod slots;
mod variant;

pub use driver::{Driver, Error, IrDriver, LowerIo, Options};
pub use finalize::{Finalized, finalize, lower_io};
pub use fixed_state::FixedState;
pub use key::{Key, PointSize, TextureKey};
pub use slots::SlotTable;
pub use variant::{Variant, Variants};
