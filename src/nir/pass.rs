//! The lowering record, and the contract that each pass states against it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Mode, Shader};

bitflags::bitflags! {
    /// A set of variable modes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Modes: u16 {
        /// [`Mode::Local`]
        const LOCAL = 1 << Mode::Local as u16;
        /// [`Mode::Global`]
        const GLOBAL = 1 << Mode::Global as u16;
        /// [`Mode::Constant`]
        const CONSTANT = 1 << Mode::Constant as u16;
        /// [`Mode::Input`]
        const INPUT = 1 << Mode::Input as u16;
        /// [`Mode::Output`]
        const OUTPUT = 1 << Mode::Output as u16;
        /// [`Mode::SystemValue`]
        const SYSTEM_VALUE = 1 << Mode::SystemValue as u16;
        /// [`Mode::Uniform`]
        const UNIFORM = 1 << Mode::Uniform as u16;
        /// [`Mode::Ubo`]
        const UBO = 1 << Mode::Ubo as u16;
        /// [`Mode::Ssbo`]
        const SSBO = 1 << Mode::Ssbo as u16;
        /// [`Mode::Shared`]
        const SHARED = 1 << Mode::Shared as u16;
        /// Inputs and outputs.
        const IO = Self::INPUT.bits() | Self::OUTPUT.bits();
    }

    /// A set of the ways in which instructions use derefs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AccessKinds: u8 {
        /// Loads, stores, copies and lengths.
        const LOAD_STORE = 1;
        /// Texture instructions.
        const TEXTURE = 1 << 1;
        /// Interpolation functions.
        const INTERPOLATION = 1 << 2;
        /// Atomic counter operations.
        const ATOMIC_COUNTER = 1 << 3;
        /// Atomic operations on memory.
        const MEMORY_ATOMIC = 1 << 4;
        /// Image instructions.
        const IMAGE = 1 << 5;
    }

    /// Facts about a shader that passes establish and rely on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Properties: u16 {
        /// Only the entry point remains, and it has no call and no return.
        const INLINED = 1;
        /// Every copy is of a scalar or vector, perhaps through wildcards.
        const SPLIT_COPIES = 1 << 1;
        /// There is no copy.
        const NO_COPIES = 1 << 2;
        /// All that feeds an `invariant` or `precise` variable is marked exact, so the rest may be rewritten freely.
        const EXACTNESS_PROPAGATED = 1 << 3;
        /// Every input and output has its slot.
        const IO_PLACED = 1 << 4;
        /// Every uniform and block has its placement.
        const UNIFORMS_PLACED = 1 << 5;
        /// `lower_wpos_center` has run.
        const WPOS_CENTERED = 1 << 14;
        /// `lower_wpos_ytransform` has run.
        const WPOS_TRANSFORMED = 1 << 15;
    }
}

impl Modes {
    /// Whether `mode` is in the set.
    pub fn has(self, mode: Mode) -> bool {
        self.contains(mode.into())
    }
}

impl From<Mode> for Modes {
    fn from(mode: Mode) -> Self {
        Self::from_bits_retain(1 << mode as u16)
    }
}

/// Which derefs have become intrinsics: a set of modes for each kind of access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lowered([Modes; 6]);

impl Lowered {
    /// The empty record.
    pub const NOTHING: Self = Self([Modes::empty(); 6]);

    /// Each of these kinds of access, in each of these modes.
    pub const fn of(kinds: AccessKinds, modes: Modes) -> Self {
        Self::NOTHING.and(kinds, modes)
    }

    /// The same record, and these kinds of access in these modes.
    #[must_use]
    pub const fn and(mut self, kinds: AccessKinds, modes: Modes) -> Self {
        let mut kind = 0;
        while kind < self.0.len() {
            if kinds.bits() >> kind & 1 != 0 {
                self.0[kind] = self.0[kind].union(modes);
            }
            kind += 1;
        }
        self
    }

    /// Whether all of `other` is in this record.
    pub fn contains(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| own.contains(other))
    }

    /// Whether any of `other` is in this record.
    pub fn intersects(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own.intersects(other))
    }

    /// The modes in which one kind of access is lowered.
    pub(crate) fn modes_of(self, kind: AccessKinds) -> Modes {
        self.0[kind.bits().trailing_zeros() as usize]
    }

    /// Each kind of access that is lowered in some mode, with its modes.
    pub fn iter(self) -> impl Iterator<Item = (AccessKinds, Modes)> {
        AccessKinds::all().iter().zip(self.0).filter(|(_, modes)| !modes.is_empty())
    }
}

impl fmt::Display for Lowered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<String> =
            self.iter().map(|(kind, modes)| format!("{}({})", words(&kind), words(&modes))).collect();
        f.write_str(&if entries.is_empty() { "nothing".into() } else { entries.join(" ") })
    }
}

fn words(flags: &impl bitflags::Flags) -> String {
    flags.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" ")
}

/// Why a pass did not run to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassError {
    /// The shader does not meet the pass's contract.
    #[error("`{pass}` needs {needs}; the shader has lowered {record}")]
    OutOfOrder {
        /// The pass.
        pass: &'static str,
        /// What it needs.
        needs: String,
        /// The shader's lowering record.
        record: Lowered,
    },
    /// The shader would grow past a limit.
    #[error("`{pass}` would exceed the limit of {limit} instructions")]
    TooLarge {
        /// The pass.
        pass: &'static str,
        /// The limit.
        limit: usize,
    },
}

/// Whether a pass changed the shader, or why it could not run.
pub type PassResult = Result<bool, PassError>;

/// A function that is called with the name of each pass that has run on a shader, and the shader.
#[derive(Clone)]
pub struct Observer(Arc<Watch>);

type Watch = dyn Fn(&str, &Shader) + Send + Sync + std::panic::RefUnwindSafe;

impl Observer {
    /// Wraps `watch`.
    pub fn new(watch: impl Fn(&str, &Shader) + Send + Sync + std::panic::RefUnwindSafe + 'static) -> Self {
        Self(Arc::new(watch))
    }
}

impl Shader {
    /// Tells its observer that a step has run.
    pub(crate) fn show(&self, step: &str) {
        if let Some(Observer(watch)) = &self.observer {
            watch(step, self);
        }
    }
}

/// Watching changes no result, so options that differ only in their observers are equal.
impl PartialEq for Observer {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Observer {}

impl std::hash::Hash for Observer {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// What a pass needs of a shader, and what it leaves true. Every pass runs through [`Contract::run`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Contract {
    name: &'static str,
    needs: Properties,
    needs_lowered: Lowered,
    needs_unlowered: Lowered,
    sets: Properties,
    clears: Properties,
    lowers: Lowered,
}

impl Contract {
    /// The contract of a pass that needs nothing and promises nothing.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            needs: Properties::empty(),
            needs_lowered: Lowered::NOTHING,
            needs_unlowered: Lowered::NOTHING,
            sets: Properties::empty(),
            clears: Properties::empty(),
            lowers: Lowered::NOTHING,
        }
    }

    /// The pass relies on these properties.
    pub const fn needs(self, needs: Properties) -> Self {
        Self { needs, ..self }
    }

    /// The pass works on these accesses as intrinsics.
    pub const fn needs_lowered(self, needs_lowered: Lowered) -> Self {
        Self { needs_lowered, ..self }
    }

    /// The pass works on these accesses as derefs.
    pub const fn needs_unlowered(self, needs_unlowered: Lowered) -> Self {
        Self { needs_unlowered, ..self }
    }

    /// The pass establishes these properties.
    pub const fn sets(self, sets: Properties) -> Self {
        Self { sets, ..self }
    }

    /// The pass may break these properties.
    pub const fn clears(self, clears: Properties) -> Self {
        Self { clears, ..self }
    }

    /// The pass turns these accesses from derefs into intrinsics, so it needs them unlowered.
    pub const fn lowers(self, lowers: Lowered) -> Self {
        Self { lowers, ..self }
    }

    /// Checks the contract, runs `pass` and updates the record. A debug build then validates the shader.
    pub fn run(&self, shader: &mut Shader, pass: impl FnOnce(&mut Shader) -> PassResult) -> PassResult {
        self.check(shader)?;
        for function in &mut shader.functions {
            function.set_current_precision(None);
        }
        let changed = pass(shader)?;
        self.finish(shader);
        if cfg!(debug_assertions)
            && changed
            && let Err(invalid) = super::validate(shader)
        {
            panic!("`{}` left invalid IR: {invalid}\n{shader}", self.name);
        }
        shader.show(self.name);
        Ok(changed)
    }

    fn check(&self, shader: &Shader) -> Result<(), PassError> {
        let record = shader.lowered;
        let needs = if !shader.properties.contains(self.needs) {
            format!("the properties {}", words(&(self.needs - shader.properties)))
        } else if !record.contains(self.needs_lowered) {
            format!("{} lowered", self.needs_lowered)
        } else if let Some(derefs) = [self.needs_unlowered, self.lowers].iter().find(|&&set| record.intersects(set)) {
            format!("{derefs} not yet lowered")
        } else if shader.layout.bindless && self.lowers.intersects(Lowered::of(AccessKinds::all(), Modes::UNIFORM)) {
            "code without bindless handles".into()
        } else {
            return Ok(());
        };
        Err(PassError::OutOfOrder { pass: self.name, needs, record })
    }

    fn finish(&self, shader: &mut Shader) {
        shader.properties = (shader.properties - self.clears) | self.sets;
        for (record, lowered) in shader.lowered.0.iter_mut().zip(self.lowers.0) {
            *record |= lowered;
        }
    }
}
