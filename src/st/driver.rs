//! What a driver tells the state tracker, and what it is asked to do.

use super::{Finalized, lower_io};
use crate::nir::lower::{Form, Indirect, TexOptions};
use crate::nir::{PassError, Shader};

/// Where `lower_io_passes` runs. The resource list and the finalized code do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LowerIo {
    /// In the linker, as [`LinkOptions::lower_io`](crate::linker::LinkOptions::lower_io) asks. Give it the driver's
    /// [`Options::form`] too, as [`LinkOptions::form`](crate::linker::LinkOptions::form).
    Linker,
    /// In [`finalize`](super::finalize).
    #[default]
    Finalize,
    /// In [`Driver::finalize`].
    Driver,
}

/// The lowerings that a driver wants. The default asks for none beyond those that every driver gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// Where IO is lowered.
    pub lower_io: LowerIo,
    /// The run-time choices that must become branches.
    pub indirect: Indirect,
    /// The form of IO, phis and locals.
    pub form: Form,
    /// The texture instructions to rewrite. The parts that depend on texture state come from the key.
    pub tex: TexOptions,
    /// Whether the rasterizer clips depth between 0 and w, as Vulkan's and Direct3D's do.
    pub depth_zero_to_one: bool,
    /// Whether the rasterizer gives a pixel's corner as `gl_FragCoord`, and not its centre.
    pub integer_pixel_centers: bool,
    /// The number of locations between stages. Patches that do not fit after the other varyings start again at 0.
    pub locations: Option<u16>,
    /// Whether the device applies `GL_DEPTH_TEXTURE_MODE` itself, as a compatibility context does.
    pub(crate) has_depth_modes: bool,
}

/// Why a stage could not be finalized, or a variant built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pass could not run.
    #[error(transparent)]
    Pass(#[from] PassError),
    /// The driver cannot do what the shader needs.
    #[error("{0}")]
    Driver(String),
}

/// A back end.
pub trait Driver {
    /// What it makes of a stage.
    type Shader;

    /// The lowerings that it wants.
    fn options(&self) -> Options;

    /// Runs once on each linked stage, after its resources are lowered. Under [`LowerIo::Driver`] it must lower IO.
    fn finalize(&self, shader: &mut Shader) -> Result<(), Error> {
        if self.options().lower_io == LowerIo::Driver {
            lower_io(shader)?;
        }
        Ok(())
    }

    /// Compiles one stage of a variant.
    fn create_shader(&self, stage: &Finalized) -> Result<Self::Shader, Error>;
}

/// The driver of those who want only the finalized IR.
#[derive(Clone, Copy, Debug, Default)]
pub struct IrDriver(Options);

impl IrDriver {
    /// The driver that asks for these lowerings.
    pub fn new(options: Options) -> Self {
        Self(options)
    }
}

impl Driver for IrDriver {
    type Shader = ();

    fn options(&self) -> Options {
        self.0
    }

    fn create_shader(&self, _: &Finalized) -> Result<(), Error> {
        Ok(())
    }
}
