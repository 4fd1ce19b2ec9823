//! Makes the list of captures, from qualifiers or from names.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Capture, OutputLeaf, Planner};
use crate::diagnostics::codes;
use crate::linker::declare::GlobalId;
use crate::linker::program::resources::split_subscript;
use crate::linker::{FeedbackMode, leaves};
use crate::nir::Mode;
use crate::nir::layout::{Rules, align_up};
use crate::target::Extension;

/// Outputs with more leaves than this cannot fit any buffer.
const MOST_LEAVES: u32 = 4096;

/// What a name in the application's list stands for.
enum Named {
    Leaf(OutputLeaf),
    Skip { components: u32 },
    NextBuffer,
}

/// The slots of each output that earlier names have captured.
type CapturedSlots = FxHashMap<GlobalId, Vec<Range<u32>>>;

impl Planner<'_> {
    /// The leaves of an output in each instance of its block.
    fn leaves_of(&self, id: GlobalId) -> Vec<OutputLeaf> {
        let types = &self.symbols.types;
        let output = &self.symbols.globals[id];
        if leaves::count(types, output.ty).saturating_mul(self.symbols.instances(output)) > MOST_LEAVES {
            if output.qualifiers.xfb_offset.is_some() {
                let message = format!("`{}` is too large to capture", output.name);
                self.declared.reporter.error(output.span, codes::FEEDBACK_LAYOUT, message);
            }
            return Vec::new();
        }
        let instance_names = match self.symbols.block_of(output) {
            Some(block) if block.instance.is_some() => {
                let subscripts = leaves::subscripts(&self.symbols.dimensions(block.ty));
                subscripts.iter().map(|subscript| format!("{}{subscript}.{}", block.name, output.name)).collect()
            }
            _ => vec![output.name.to_string()],
        };
        let mut found = Vec::new();
        let mut slot = 0_u32;
        for (name, instance) in instance_names.iter().zip(0..) {
            leaves::walk(types, name, output.ty, 0, Rules::STD430, &mut |leaf| {
                let name = leaf.name.into();
                let leaf = OutputLeaf { output: id, name, ty: leaf.ty, length: leaf.length, slot, instance };
                slot = slot.saturating_add(leaf.slots(types));
                found.push(leaf);
            });
        }
        found
    }

    pub(super) fn captures_by_qualifier(&self) -> Vec<Capture> {
        let types = &self.symbols.types;
        let mut captures = Vec::new();
        for (id, output) in self.symbols.of_stage(self.stage.stage, Mode::Output) {
            let Some(start) = output.qualifiers.xfb_offset else { continue };
            // Each element of an array of blocks goes to the next buffer, at the same offset.
            for instance in self.leaves_of(id).chunk_by(|a, b| a.instance == b.instance) {
                let mut end = start;
                for leaf in instance {
                    let offset = align_up(end, leaf.alignment(types));
                    let bytes = leaf.bytes(types);
                    let buffer = output.feedback_buffer().saturating_add(leaf.instance);
                    captures.push(Capture { leaf: Some(leaf.clone()), name: leaf.name.clone(), buffer, offset, bytes });
                    end = offset.saturating_add(bytes);
                }
            }
        }
        captures.sort_by_key(|capture| (capture.buffer, capture.offset));
        captures
    }

    pub(super) fn captures_by_name(&self) -> Vec<Capture> {
        let outputs = self.symbols.of_stage(self.stage.stage, Mode::Output);
        let all_leaves: Vec<OutputLeaf> = outputs.flat_map(|(id, _)| self.leaves_of(id)).collect();
        let by_name: FxHashMap<&str, &OutputLeaf> = all_leaves.iter().map(|leaf| (leaf.name.as_str(), leaf)).collect();

        let mut captured = CapturedSlots::default();
        let mut captures = Vec::new();
        let mut buffer = 0;
        let mut offset = 0_u32;
        for name in &self.declared.options.feedback_varyings {
            let named = match self.resolve(name, &by_name, &mut captured) {
                Ok(named) => named,
                Err(fault) => {
                    self.declared.reporter.error(self.stage.span(), codes::FEEDBACK_VARYING, fault);
                    continue;
                }
            };
            let ends_buffer = self.is_separate() || matches!(named, Named::NextBuffer);
            let (bytes, leaf) = match named {
                Named::Leaf(leaf) => (leaf.bytes(&self.symbols.types), Some(leaf)),
                Named::Skip { components } => (4 * components, None),
                Named::NextBuffer => (0, None),
            };
            captures.push(Capture { leaf, name: name.into(), buffer, offset, bytes });
            if ends_buffer {
                buffer += 1;
                offset = 0;
            } else {
                offset = offset.saturating_add(bytes);
            }
        }
        captures
    }

    /// Whether each capture has a buffer to itself.
    pub(super) fn is_separate(&self) -> bool {
        !self.by_qualifier && self.declared.options.feedback_mode == FeedbackMode::Separate
    }

    /// The markers came with OpenGL 4.0, and with the streams of `ARB_gpu_shader5`.
    fn has_markers(&self) -> bool {
        let target = self.declared.target;
        let is_offered = target.newest_version().number >= 400 || target.supports(Extension::ARB_gpu_shader5);
        !self.declared.version.es && (is_offered || !target.is_strict())
    }

    fn resolve(
        &self,
        name: &str,
        by_name: &FxHashMap<&str, &OutputLeaf>,
        captured: &mut CapturedSlots,
    ) -> Result<Named, String> {
        if self.has_markers()
            && let Some(marker) = marker(name)
        {
            if self.is_separate() {
                return Err(format!("`{name}` needs interleaved transform feedback"));
            }
            return Ok(marker);
        }
        let leaf = self.named_leaf(name, by_name)?;
        let slots = leaf.slot..leaf.slot.saturating_add(leaf.slots(&self.symbols.types));
        let earlier = captured.entry(leaf.output).or_default();
        let is_repeated = earlier.iter().any(|other| other.start < slots.end && slots.start < other.end);
        earlier.push(slots);
        if is_repeated { Err(format!("transform feedback captures `{name}` twice")) } else { Ok(Named::Leaf(leaf)) }
    }

    fn named_leaf(&self, name: &str, by_name: &FxHashMap<&str, &OutputLeaf>) -> Result<OutputLeaf, String> {
        if let Some(&leaf) = by_name.get(name) {
            return Ok(leaf.clone());
        }
        let element = split_subscript(name).and_then(|(array, index)| Some((*by_name.get(array)?, index)));
        let Some((array, index)) = element else {
            return Err(format!("transform feedback names `{name}`, which is not an output of this shader"));
        };
        if array.length.is_none_or(|length| index >= length) {
            return Err(format!("transform feedback names `{name}`, but `{}` has no such element", array.name));
        }
        let slot = array.slot + index * self.symbols.types.slots(array.ty);
        Ok(OutputLeaf { length: None, slot, ..array.clone() })
    }
}

/// The names that desktop OpenGL reserves for laying out the buffers.
fn marker(name: &str) -> Option<Named> {
    match name {
        "gl_NextBuffer" => Some(Named::NextBuffer),
        "gl_SkipComponents1" => Some(Named::Skip { components: 1 }),
        "gl_SkipComponents2" => Some(Named::Skip { components: 2 }),
        "gl_SkipComponents3" => Some(Named::Skip { components: 3 }),
        "gl_SkipComponents4" => Some(Named::Skip { components: 4 }),
        _ => None,
    }
}
