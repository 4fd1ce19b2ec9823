//! Transform feedback: which outputs are captured, and where in which buffer each goes.
//!
//! The shader can say so by `xfb_` qualifiers. If it has none, the application's list of names does. Both become one
//! list of [`Capture`]s, and the rest of the linker knows only that:
//!
//! ```text
//! out vec3 p; out float age[4];      the names "p", "gl_SkipComponents1", "age[2]", "gl_NextBuffer", "age[0]"
//!
//! buffer 0, stride 20     p at byte 0, a gap at 12, age[2] at 16
//! buffer 1, stride 4      age[0] at byte 0
//! ```
//!
//! `captures` makes the list, and `buffers` checks each buffer and finds its stride.

mod buffers;
mod captures;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::slots::{Start, VaryingSlots};
use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::declare::{Declared, DeclaredStage, GlobalId, Symbols};
use crate::linker::reporter::SourceSpan;
use crate::nir::{Builtin, Contents, Type, Types, Xfb, XfbOutput};

/// The most buffers that the IR can describe.
pub const MAX_BUFFERS: usize = 4;

/// One leaf of an output, or one element of such a leaf.
#[derive(Clone)]
pub struct OutputLeaf {
    output: GlobalId,
    /// The name without a last subscript.
    name: SmolStr,
    pub ty: Type,
    length: Option<u32>,
    /// The first slot, counted from the variable's; in a compact array, the first element.
    slot: u32,
    /// Which element of its block's array it is in.
    instance: u32,
}

impl OutputLeaf {
    pub fn elements(&self) -> u32 {
        self.length.unwrap_or(1)
    }

    fn bytes(&self, types: &Types) -> u32 {
        (4 * types.words(self.ty)).saturating_mul(self.elements())
    }

    fn slots(&self, types: &Types) -> u32 {
        types.slots(self.ty).saturating_mul(self.elements())
    }

    fn alignment(&self, types: &Types) -> u32 {
        if types.contains(self.ty, Contents::WIDE) { 8 } else { 4 }
    }
}

/// Some bytes of each vertex in a buffer.
pub struct Capture {
    /// `None` for `gl_NextBuffer` and `gl_SkipComponents`.
    pub leaf: Option<OutputLeaf>,
    pub name: SmolStr,
    pub buffer: u32,
    pub offset: u32,
    pub bytes: u32,
}

pub struct Feedback {
    /// The last stage before the rasterizer.
    pub stage: Stage,
    pub captures: Vec<Capture>,
    /// The stride of each buffer that is written.
    pub strides: [Option<u32>; MAX_BUFFERS],
    outputs: FxHashSet<GlobalId>,
}

/// Reads what to capture from one stage.
struct Planner<'a> {
    declared: &'a Declared<'a>,
    symbols: &'a Symbols<'a>,
    stage: &'a DeclaredStage<'a>,
    by_qualifier: bool,
}

impl<'a> Planner<'a> {
    fn span_of(&self, capture: &Capture) -> SourceSpan<'a> {
        match &capture.leaf {
            Some(leaf) => self.symbols.globals[leaf.output].span,
            None => self.stage.span(),
        }
    }
}

impl Feedback {
    /// Gives nothing if the program has no transform feedback.
    pub(super) fn plan(declared: &Declared) -> Option<Self> {
        let has_names = !declared.options.feedback_varyings.is_empty();
        let can_feed = |stage| matches!(stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry);
        let Some(stage) = declared.stages().iter().rfind(|declared| can_feed(declared.stage)) else {
            if has_names {
                let message = "transform feedback needs a vertex, tessellation evaluation or geometry shader";
                declared.reporter.error(declared.first_stage().span(), codes::FEEDBACK_VARYING, message);
            }
            return None;
        };
        let by_qualifier = stage.compiled().any(|object| object.interface.has_xfb_qualifiers);
        if !by_qualifier && !has_names {
            return None;
        }
        let planner = Planner { declared, symbols: &declared.symbols, stage, by_qualifier };
        let captures = if by_qualifier { planner.captures_by_qualifier() } else { planner.captures_by_name() };
        planner.check_buffer_count(&captures);
        let strides = std::array::from_fn(|buffer| planner.check_buffer(&captures, buffer));
        let outputs = captures.iter().filter_map(|capture| Some(capture.leaf.as_ref()?.output)).collect();
        Some(Self { stage: stage.stage, captures, strides, outputs })
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = GlobalId> {
        self.outputs.iter().copied()
    }

    pub(super) fn captures_any_of(&self, output: GlobalId) -> bool {
        self.outputs.contains(&output)
    }

    /// The IR's table of the captures, in terms of the provisional slots.
    pub fn to_xfb(&self, symbols: &Symbols, slots: &VaryingSlots) -> Xfb {
        let mut outputs = Vec::new();
        for capture in &self.captures {
            if let Some(leaf) = &capture.leaf
                && let Some(start) = slots.start(leaf.output)
            {
                add_xfb_outputs(&mut outputs, symbols, capture, leaf, start);
            }
        }
        // In the IR a stride of 0 marks a buffer that is not written.
        Xfb { outputs, strides: self.strides.map(|stride| stride.unwrap_or(0)) }
    }
}

/// Adds an entry for each slot of a captured leaf.
fn add_xfb_outputs(
    outputs: &mut Vec<XfbOutput>,
    symbols: &Symbols,
    capture: &Capture,
    leaf: &OutputLeaf,
    start: Start,
) {
    let Some(numeric) = leaf.ty.numeric() else { return };
    let output = &symbols.globals[leaf.output];
    let mut offset = capture.offset;
    let mut add = |slot: u32, component: u8, count: u32| {
        outputs.push(XfbOutput {
            slot: start.slot.advanced(slot),
            component,
            count: count as u8,
            buffer: capture.buffer as u8,
            offset,
            stream: output.qualifiers.stream as u8,
        });
        offset += 4 * count;
    };
    let is_compact = matches!(output.builtin, Some(Builtin::ClipDistance | Builtin::CullDistance));
    let components = symbols.types.words(Type::vector(numeric.scalar, numeric.rows));
    for column in 0..leaf.elements() * u32::from(numeric.columns) {
        let slot = leaf.slot + column * components.div_ceil(4);
        if is_compact {
            add(slot / 4, (slot % 4) as u8, 1);
        } else if components <= 4 {
            add(slot, start.component, components);
        } else {
            add(slot, 0, 4);
            add(slot + 1, 0, components - 4);
        }
    }
}
