//! What a back end needs to know of a shader besides its code: the slots that it uses, and what feedback captures.

use serde::{Deserialize, Serialize};

use super::{Builtin, Interpolation, Op, Sampling, Scalar, Slot};

impl Slot {
    /// The slot `count` further on, in the same space.
    #[must_use]
    pub fn advanced(self, count: u32) -> Self {
        let add = |first: u16| u16::try_from(count).map_or(u16::MAX, |count| first.saturating_add(count));
        match self {
            Self::Builtin(builtin, first) => Self::Builtin(builtin, add(first.into()).try_into().unwrap_or(u8::MAX)),
            Self::Generic(first) => Self::Generic(add(first)),
            Self::Patch(first) => Self::Patch(add(first)),
        }
    }

    /// The built-in that it is a part of.
    pub fn builtin(self) -> Option<Builtin> {
        match self {
            Self::Builtin(builtin, _) => Some(builtin),
            _ => None,
        }
    }
}

/// One slot that the code reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlotUse {
    /// The slot.
    pub slot: Slot,
    /// A geometry output's stream, or a fragment output's dual-source index. Each has an entry of its own.
    pub index: u8,
    /// The declared type in each 32-bit component that is used. A 64-bit lane takes two.
    pub scalars: [Option<Scalar>; 4],
    /// Whether there is one for each vertex.
    pub per_vertex: bool,
    /// Whether a dynamic index can reach it.
    pub indirect: bool,
    /// How a fragment input is interpolated, as in [`Io`](super::Io).
    pub interpolation: Option<Interpolation>,
    /// Where a fragment input is interpolated.
    pub sampling: Sampling,
}

impl SlotUse {
    /// A bit for each 32-bit component that is used.
    pub fn mask(&self) -> u8 {
        self.scalars.iter().rev().fold(0, |mask, scalar| mask << 1 | u8::from(scalar.is_some()))
    }
}

bitflags::bitflags! {
    /// Features that the code uses.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Uses: u16 {
        /// It may discard the fragment.
        const DISCARD = 1;
        /// It takes derivatives, or samples at a computed level.
        const DERIVATIVES = 1 << 1;
        /// It must run for each sample.
        const SAMPLE_SHADING = 1 << 2;
        /// It writes buffers, images or atomic counters.
        const WRITES_MEMORY = 1 << 3;
        /// It reads textures.
        const TEXTURES = 1 << 4;
        /// It reads or writes images.
        const IMAGES = 1 << 5;
        /// It waits for the other invocations of its group.
        const CONTROL_BARRIER = 1 << 6;
        /// It ends primitives itself.
        const END_PRIMITIVE = 1 << 7;
        /// It computes with doubles.
        const FLOAT64 = 1 << 8;
        /// It computes with 64-bit integers.
        const INT64 = 1 << 9;
    }
}

/// A summary of the code, as `gather_info` last found it. The tables are sorted by slot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Info {
    /// The inputs that are read.
    pub inputs: Vec<SlotUse>,
    /// The outputs that are written.
    pub outputs: Vec<SlotUse>,
    /// The outputs that are read back from a patch or the framebuffer.
    pub outputs_read: Vec<SlotUse>,
    /// The system values that are read.
    pub system_values: Vec<Builtin>,
    /// The features in use.
    pub uses: Uses,
    /// A bit for each stream that vertices are emitted to.
    pub streams: u8,
    /// The sizes of the clip and cull arrays among the inputs, which `lower_clip_cull_distance_arrays` records.
    pub input_distances: Distances,
    /// The same among the outputs.
    pub output_distances: Distances,
}

/// How many of the floats in the `ClipDistance` slots are clip distances, and how many cull distances follow them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Distances {
    /// The size of `gl_ClipDistance`.
    pub clip: u8,
    /// The size of `gl_CullDistance`.
    pub cull: u8,
}

/// Consecutive components of one output slot, and where transform feedback writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct XfbOutput {
    /// The slot. Clip and cull distances hold four elements a slot.
    pub slot: Slot,
    /// The first 32-bit component.
    pub component: u8,
    /// The number of 32-bit components.
    pub count: u8,
    /// The buffer.
    pub buffer: u8,
    /// The byte offset in a vertex's record.
    pub offset: u32,
    /// The vertex stream.
    pub stream: u8,
}

/// What transform feedback captures. A pass that moves an output moves its entries here too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Xfb {
    /// The captured components.
    pub outputs: Vec<XfbOutput>,
    /// The bytes between vertices in each buffer; 0 for one that is not used.
    pub strides: [u32; 4],
}

impl Xfb {
    /// Each component that a lowered store writes and feedback captures, with its buffer and offset.
    pub fn captured(&self, store: Op) -> impl Iterator<Item = XfbOutput> {
        let written = move |output: &XfbOutput| {
            let Op::StoreOutput(mask, io) = store else { return false };
            let lane = output.component.checked_sub(io.component).map(|word| word >> u8::from(io.scalar.is_64_bit()));
            io.slot == output.slot && lane.is_some_and(|lane| mask >> lane & 1 != 0)
        };
        self.outputs.iter().flat_map(|output| output.components()).filter(written)
    }

    /// Moves each captured component to the slot and component that `place` gives.
    pub(crate) fn move_outputs(&mut self, place: impl Fn(Slot, u8) -> (Slot, u8)) {
        for output in std::mem::take(&mut self.outputs) {
            for (word, single) in output.components().enumerate() {
                let (slot, component) = place(single.slot, single.component);
                match self.outputs.last_mut() {
                    Some(run) if word > 0 && (run.slot, run.component + run.count) == (slot, component) => {
                        run.count += 1
                    }
                    _ => self.outputs.push(XfbOutput { slot, component, ..single }),
                }
            }
        }
    }
}

impl XfbOutput {
    /// The same capture, one component at a time.
    pub(crate) fn components(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |word| {
            let offset = self.offset.saturating_add(4 * u32::from(word));
            Self { component: self.component + word, count: 1, offset, ..self }
        })
    }
}
