//! What an application says about a program before it is linked.

use std::collections::BTreeMap;

use crate::nir::lower::Form;

/// How the varyings that are captured by name are spread over buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FeedbackMode {
    /// One after another in a buffer, until `gl_NextBuffer`.
    #[default]
    Interleaved,
    /// Each in a buffer of its own.
    Separate,
}

/// The state that linking reads besides the shaders. A layout qualifier overrides a binding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LinkOptions {
    /// The location of each attribute, as `glBindAttribLocation` sets it.
    pub attribute_bindings: BTreeMap<String, u32>,
    /// The location and dual-source index of each fragment output, as `glBindFragDataLocationIndexed` sets them.
    pub frag_data_bindings: BTreeMap<String, (u32, u32)>,
    /// The outputs to capture, as `glTransformFeedbackVaryings` names them.
    pub feedback_varyings: Vec<String>,
    /// How they are spread over buffers.
    pub feedback_mode: FeedbackMode,
    /// Whether the program may share a pipeline with others.
    pub separable: bool,
    /// Whether the linker runs `lower_io_passes`. The resource list is the same either way.
    pub lower_io: bool,
    /// The driver's form, whose passes on IO variables must run before IO is lowered. Only `lower_io` makes it matter.
    pub form: Form,
    /// Whether to optimise. Without it more resources stay active; it is for testing the optimisers.
    pub optimize: bool,
    /// Whether to warn of outputs and uniforms that nothing uses.
    pub warn_unused: bool,
    /// Whether values keep the names of the source's locals, for [GLSL](crate::glsl) that people will read. It costs
    /// time, and a stored program does not hold the names.
    pub keep_names: bool,
    /// Who is shown each stage once it is merged, under the name `merge`, and after each pass.
    pub observer: Option<crate::nir::Observer>,
    /// Whether each thing that is unused gets a warning of its own, so that a tree can drop those that others use.
    pub(crate) warn_of_each: bool,
    /// Whether the engine supplies a missing output, and converts one of another scalar or vector type.
    pub(crate) mends_varyings: bool,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self {
            attribute_bindings: BTreeMap::new(),
            frag_data_bindings: BTreeMap::new(),
            feedback_varyings: Vec::new(),
            feedback_mode: FeedbackMode::default(),
            separable: false,
            lower_io: false,
            form: Form::empty(),
            optimize: true,
            warn_unused: true,
            keep_names: false,
            observer: None,
            warn_of_each: false,
            mends_varyings: false,
        }
    }
}
