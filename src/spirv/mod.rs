//! The SPIR-V back end, for Vulkan: the first [`Driver`]. It sees only finalized IR.
//!
//! A module expects a framebuffer that holds OpenGL's bottom row first, which makes counter-clockwise faces clockwise,
//! and a tessellation domain whose origin is lower left. Every integer is unsigned, since opcodes carry the sign.

// `writer` assembles words, with the help of `section`, `types`, `lanes` and `matrices`. `code` has the translator and
// its walk, and most other files each teach it one kind of instruction or declaration. `chains`, `shapes`, `address` and
// `varyings` only analyse.

mod address;
mod alu;
mod barrier;
mod bindings;
mod blocks;
mod buffers;
mod chains;
mod code;
mod declared;
mod entry;
mod error;
mod flow;
mod idioms;
mod image;
mod interface;
mod io;
mod lanes;
mod limits;
mod map;
mod matrices;
mod memory;
mod module;
mod options;
mod registers;
mod section;
mod shapes;
mod subgroup;
mod types;
mod varyings;
mod writer;

pub use map::{Binding, BindingKind, BindingMap, Location, Uniform};
pub use module::Module;
pub use options::{Layout, Options, Vulkan};

use crate::nir::Modes;
use crate::nir::lower::{Form, Indirect, TexOptions};
use crate::st::{self, Driver, Error, Finalized, LowerIo};

/// The driver that makes SPIR-V modules.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    lowerings: st::Options,
    options: Options,
}

impl Backend {
    /// The back end for a device that can index arrays of samplers, images and buffers.
    pub fn new(lower_io: LowerIo) -> Self {
        let tex = TexOptions { projectors: true, rectangles: true, ..TexOptions::default() };
        let lowerings =
            st::Options { lower_io, indirect: Indirect::SLOTS, tex, depth_zero_to_one: true, ..st::Options::default() };
        Self { lowerings, options: Options::default() }
    }

    /// The same with another layout, version of Vulkan or device.
    #[must_use]
    pub fn with_options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// The same for a device that cannot index these.
    #[must_use]
    pub fn without_indexing(mut self, kinds: Indirect) -> Self {
        self.lowerings.indirect |= kinds;
        self
    }

    /// The same for a device with this many locations between stages; see [`st::Options::locations`].
    #[must_use]
    pub fn with_locations(mut self, locations: u16) -> Self {
        self.lowerings.locations = Some(locations);
        self
    }

    /// The same, with the IR brought into this form first. The modules compute the same in every form.
    #[must_use]
    pub fn with_form(mut self, form: Form) -> Self {
        self.lowerings.form = form;
        self
    }

    /// The same for a pipeline that uses `VK_EXT_depth_clip_control`, so that positions stay as the shader wrote them.
    #[must_use]
    pub fn with_depth_clip_control(mut self) -> Self {
        self.lowerings.depth_zero_to_one = false;
        self
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::new(LowerIo::default())
    }
}

impl Driver for Backend {
    type Shader = Module;

    fn options(&self) -> st::Options {
        let is_portable = self.options.layout == Layout::Portable;
        // A typed block has no way to read at an offset that may lie in either of two members.
        let typed_blocks = if is_portable { Modes::UBO | Modes::SSBO } else { Modes::UBO };
        st::Options { shares_resources: is_portable, without_deref_phis: typed_blocks, ..self.lowerings }
    }

    fn create_shader(&self, stage: &Finalized) -> Result<Module, Error> {
        code::Translator::new(stage, self.options).run()
    }
}
