//! Transform feedback: what is captured and where it goes, from `xfb_` qualifiers or from a list of names.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::leaves;
use super::report::Place;
use super::resources::split_subscript;
use super::stages::Unit;
use super::symbols::{Global, GlobalId};
use super::{FeedbackMode, Interface, Linker, Resource, Resources};
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::layout::{Rules, align_up};
use crate::nir::{Builtin, Contents, Mode, Type, Xfb, XfbOutput};
use crate::target::Limit;

/// Some consecutive elements of one leaf of an output.
#[derive(Clone)]
struct Piece {
    global: GlobalId,
    /// The name without a last subscript.
    name: SmolStr,
    ty: Type,
    length: Option<u32>,
    /// The first slot, counted from the variable's; in a compact array, the first element.
    slot: u32,
    /// Which element of its block's array it is in.
    instance: u32,
}

struct Capture {
    /// `None` for `gl_NextBuffer` and `gl_SkipComponents`.
    piece: Option<Piece>,
    name: SmolStr,
    buffer: u32,
    offset: u32,
    bytes: u32,
}

#[derive(Default)]
pub(super) struct Feedback {
    pub stage: Option<Stage>,
    captures: Vec<Capture>,
    captured: FxHashSet<GlobalId>,
    strides: [u32; 4],
}

impl Feedback {
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> + '_ {
        self.captures.iter().filter_map(|capture| Some(capture.piece.as_ref()?.global))
    }

    pub fn captures(&self, id: GlobalId) -> bool {
        self.captured.contains(&id)
    }
}

/// Outputs with more leaves than this cannot fit any buffer.
const MOST_LEAVES: u32 = 4096;

fn is_compact(output: &Global) -> bool {
    matches!(output.builtin, Some(Builtin::ClipDistance | Builtin::CullDistance))
}

impl<'a> Linker<'a> {
    pub(super) fn plan_feedback(&self) -> Feedback {
        let feeds = |unit: &&Unit| matches!(unit.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry);
        let Some(unit) = self.units.iter().rfind(feeds) else {
            if !self.options.feedback_varyings.is_empty() {
                let message = "transform feedback needs a vertex, tessellation evaluation or geometry shader";
                self.report.error(self.units[0].place(), codes::FEEDBACK_VARYING, message);
            }
            return Feedback::default();
        };
        let by_qualifier = unit.objects().any(|object| object.interface.has_xfb_qualifiers);
        let captures = match by_qualifier {
            true => self.captures_by_qualifier(unit),
            false if self.options.feedback_varyings.is_empty() => return Feedback::default(),
            false => self.captures_by_name(unit),
        };
        let mut feedback = Feedback { stage: Some(unit.stage), captures, ..Feedback::default() };
        feedback.captured = feedback.globals().collect();
        let buffers = self.limit(Limit::TransformFeedbackBuffers).min(4);
        if let Some(capture) = feedback.captures.iter().find(|capture| capture.buffer >= buffers && capture.bytes > 0) {
            let (needed, allowance) = (capture.buffer + 1, self.allowance(Limit::TransformFeedbackBuffers));
            let message = format!("capturing `{}` takes {needed} feedback buffers, {allowance}", capture.name);
            self.report.error(self.place_of(unit, capture), codes::LIMIT_EXCEEDED, message);
        }
        let mode = (!by_qualifier).then_some(self.options.feedback_mode);
        feedback.strides = std::array::from_fn(|buffer| self.check_buffer(unit, &feedback.captures, buffer, mode));
        feedback
    }

    fn place_of(&self, unit: &Unit<'a>, capture: &Capture) -> Place<'a> {
        capture.piece.as_ref().map_or(unit.place(), |piece| self.symbols.globals[piece.global].place)
    }

    fn bytes(&self, piece: &Piece) -> u32 {
        (4 * self.symbols.types.words(piece.ty)).saturating_mul(piece.length.unwrap_or(1))
    }

    fn is_wide(&self, piece: &Piece) -> bool {
        self.symbols.types.contains(piece.ty, Contents::WIDE)
    }

    /// The leaves of an output in each instance of its block.
    fn pieces(&self, id: GlobalId) -> Vec<Piece> {
        let (types, output) = (&self.symbols.types, &self.symbols.globals[id]);
        let mut pieces = Vec::new();
        if leaves::count(types, output.ty).saturating_mul(self.symbols.instances(output)) > MOST_LEAVES {
            if output.qualifiers.xfb_offset.is_some() {
                self.report.error(
                    output.place,
                    codes::FEEDBACK_LAYOUT,
                    format!("`{}` is too large to capture", output.name),
                );
            }
            return pieces;
        }
        let block = output.block.map(|id| &self.symbols.blocks[id]).filter(|block| block.instance.is_some());
        let mut slot = 0_u32;
        for (subscript, instance) in
            leaves::subscripts(&block.map(|it| self.symbols.dimensions(it.ty)).unwrap_or_default()).iter().zip(0..)
        {
            let name =
                block.map_or(output.name.to_string(), |block| format!("{}{subscript}.{}", block.name, output.name));
            leaves::walk(types, &name, output.ty, 0, Rules::STD430, &mut |leaf| {
                pieces.push(Piece {
                    global: id,
                    name: leaf.name.into(),
                    ty: leaf.ty,
                    length: leaf.length,
                    slot,
                    instance,
                });
                slot = slot.saturating_add(types.slots(leaf.ty).saturating_mul(leaf.elements()));
            });
        }
        pieces
    }

    fn captures_by_qualifier(&self, unit: &Unit) -> Vec<Capture> {
        let mut captures = Vec::new();
        for (id, output) in self.symbols.of(Some(unit.stage), Mode::Output) {
            let Some(start) = output.qualifiers.xfb_offset else { continue };
            let (mut end, mut instance) = (start, 0);
            for piece in self.pieces(id) {
                // Each element of an array of blocks goes to the next buffer.
                if std::mem::replace(&mut instance, piece.instance) != piece.instance {
                    end = start;
                }
                let (offset, bytes) = (align_up(end, if self.is_wide(&piece) { 8 } else { 4 }), self.bytes(&piece));
                end = offset.saturating_add(bytes);
                let buffer = output.qualifiers.xfb_buffer.unwrap_or(0).saturating_add(instance);
                captures.push(Capture { name: piece.name.clone(), piece: Some(piece), buffer, offset, bytes });
            }
        }
        captures.sort_by_key(|capture| (capture.buffer, capture.offset));
        captures
    }

    fn captures_by_name(&self, unit: &Unit) -> Vec<Capture> {
        let pieces: Vec<_> =
            self.symbols.of(Some(unit.stage), Mode::Output).flat_map(|(id, _)| self.pieces(id)).collect();
        let pieces: FxHashMap<&str, &Piece> = pieces.iter().map(|piece| (piece.name.as_str(), piece)).collect();
        let separate = self.options.feedback_mode == FeedbackMode::Separate;
        let fault = |message: String| self.report.error(unit.place(), codes::FEEDBACK_VARYING, message);
        let (mut captures, mut buffer, mut offset) = (Vec::new(), 0, 0_u32);
        let mut claimed = FxHashMap::default();
        for name in &self.options.feedback_varyings {
            let skipped =
                name.strip_prefix("gl_SkipComponents").filter(|count| matches!(*count, "1" | "2" | "3" | "4"));
            let is_marker = (skipped.is_some() || name == "gl_NextBuffer") && !self.version.es;
            let piece = match self.named_piece(&pieces, name) {
                _ if is_marker && separate => Err(format!("`{name}` needs interleaved transform feedback")),
                _ if is_marker => Ok(None),
                Ok(piece) if !self.claim(&mut claimed, &piece) => {
                    Err(format!("transform feedback captures `{name}` twice"))
                }
                found => found.map(Some),
            };
            let Ok(piece) = piece.map_err(fault) else { continue };
            let bytes = piece
                .as_ref()
                .map_or(4 * skipped.and_then(|count| count.parse().ok()).unwrap_or(0), |it| self.bytes(it));
            captures.push(Capture { piece, name: name.into(), buffer, offset, bytes });
            (buffer, offset) =
                if separate || bytes == 0 { (buffer + 1, 0) } else { (buffer, offset.saturating_add(bytes)) };
        }
        captures
    }

    fn named_piece(&self, pieces: &FxHashMap<&str, &Piece>, name: &str) -> Result<Piece, String> {
        if let Some(&piece) = pieces.get(name) {
            return Ok(piece.clone());
        }
        let element = split_subscript(name).and_then(|(array, index)| Some((*pieces.get(array)?, index)));
        match element {
            Some((piece @ Piece { length: Some(length), .. }, index)) if index < *length => Ok(Piece {
                length: None,
                slot: piece.slot + index * self.symbols.types.slots(piece.ty),
                ..piece.clone()
            }),
            Some((piece, _)) => {
                Err(format!("transform feedback names `{name}`, but `{}` has no such element", piece.name))
            }
            None => Err(format!("transform feedback names `{name}`, which is not an output of this shader")),
        }
    }

    /// Notes the slots of its output that a piece takes, and returns whether they were free.
    fn claim(&self, claimed: &mut FxHashMap<GlobalId, Vec<Range<u32>>>, piece: &Piece) -> bool {
        let slots = self.symbols.types.slots(piece.ty).saturating_mul(piece.length.unwrap_or(1));
        let (range, others) = (piece.slot..piece.slot.saturating_add(slots), claimed.entry(piece.global).or_default());
        let is_free = others.iter().all(|other| other.end <= range.start || range.end <= other.start);
        others.push(range);
        is_free
    }

    /// Checks what goes to one buffer, and returns the buffer's stride. Capture by qualifier has no `mode`.
    fn check_buffer(&self, unit: &Unit<'a>, captures: &[Capture], buffer: usize, mode: Option<FeedbackMode>) -> u32 {
        let stated = unit.layout.xfb_strides[buffer];
        let stream =
            |capture: &Capture| capture.piece.as_ref().map(|it| self.symbols.globals[it.global].qualifiers.stream);
        let (mut end, mut alignment, mut previous) = (0, 4, None::<&Capture>);
        for capture in captures.iter().filter(|capture| capture.buffer as usize == buffer && capture.bytes > 0) {
            let (name, place) = (&capture.name, self.place_of(unit, capture));
            let clash = |fault: &str, other: &Capture| {
                let message = format!("`{name}` and `{}` {fault} feedback buffer {buffer}", other.name);
                self.report.conflict(place, self.place_of(unit, other), codes::FEEDBACK_LAYOUT, message);
            };
            match previous {
                Some(other) if capture.offset < end => clash("overlap in", other),
                Some(other) if stream(capture).is_some_and(|own| Some(own) != stream(other)) => {
                    clash("are of different streams but share", other)
                }
                _ => {}
            }
            end = capture.offset.saturating_add(capture.bytes).max(end);
            // With a list of names, padding is the application's job.
            if mode.is_none() && capture.piece.as_ref().is_some_and(|piece| self.is_wide(piece)) {
                alignment = 8;
            }
            previous = Some(capture).filter(|capture| capture.piece.is_some()).or(previous);
        }
        let place = previous.map_or(unit.place(), |last| self.place_of(unit, last));
        let stride = stated.unwrap_or(align_up(end, alignment));
        let limit = if mode == Some(FeedbackMode::Separate) {
            Limit::TransformFeedbackSeparateComponents
        } else {
            Limit::TransformFeedbackInterleavedComponents
        };
        if stride < end {
            let message =
                format!("feedback buffer {buffer} has a stride of {stride} bytes, but its outputs reach byte {end}");
            self.report.error(place, codes::FEEDBACK_LAYOUT, message);
        } else if !stride.is_multiple_of(alignment) {
            let message =
                format!("the stride of feedback buffer {buffer} is {stride}, which is not a multiple of {alignment}");
            self.report.error(place, codes::FEEDBACK_LAYOUT, message);
        } else if stride / 4 > self.limit(limit) {
            let message =
                format!("feedback buffer {buffer} takes {} components a vertex, {}", stride / 4, self.allowance(limit));
            self.report.error(place, codes::LIMIT_EXCEEDED, message);
        }
        if end == 0 { 0 } else { stride }
    }

    /// The captures in terms of the provisional slots.
    pub(super) fn feedback_outputs(&self) -> Xfb {
        let mut xfb = Xfb { outputs: Vec::new(), strides: self.feedback.strides };
        for (capture, piece) in self.feedback.captures.iter().filter_map(|it| Some((it, it.piece.as_ref()?))) {
            let output = &self.symbols.globals[piece.global];
            let (Some(first), Some(numeric)) = (output.placement.slot, piece.ty.numeric()) else { continue };
            let (buffer, stream, mut offset) = (capture.buffer as u8, output.qualifiers.stream as u8, capture.offset);
            let mut add = |slot, component, count: u32| {
                xfb.outputs.push(XfbOutput {
                    slot: first.advanced(slot),
                    component,
                    count: count as u8,
                    buffer,
                    offset,
                    stream,
                });
                offset += 4 * count;
            };
            let words = self.symbols.types.words(Type::vector(numeric.scalar, numeric.rows));
            for column in 0..piece.length.unwrap_or(1) * u32::from(numeric.columns) {
                let slot = piece.slot + column * words.div_ceil(4);
                match words {
                    _ if is_compact(output) => add(slot / 4, (slot % 4) as u8, 1),
                    ..=4 => add(slot, output.placement.component, words),
                    _ => [(slot, 4), (slot + 1, words - 4)].into_iter().for_each(|(slot, count)| add(slot, 0, count)),
                }
            }
        }
        xfb
    }

    pub(super) fn list_feedback(&self, resources: &mut Resources) {
        let mut indices = [None; 4];
        for (binding, &data_size) in self.feedback.strides.iter().enumerate().filter(|(_, stride)| **stride > 0) {
            let buffers = &mut resources[Interface::TransformFeedbackBuffer];
            indices[binding] = Some(buffers.len());
            buffers.push(Resource { binding: binding as u32, data_size, ..Resource::new("", Type::VOID) });
        }
        for (capture, index) in self.feedback.captures.iter().zip(0..) {
            let buffer = indices.get(capture.buffer as usize).copied().flatten().filter(|_| capture.piece.is_some());
            let (ty, array_size) =
                capture.piece.as_ref().map_or((Type::VOID, capture.bytes / 4), |it| (it.ty, it.length.unwrap_or(1)));
            buffer
                .into_iter()
                .for_each(|buffer| resources[Interface::TransformFeedbackBuffer][buffer].members.push(index));
            resources[Interface::TransformFeedbackVarying].push(Resource {
                array_size,
                buffer: buffer.map(|index| index as u32),
                offset: Some(capture.offset),
                ..Resource::new(capture.name.clone(), ty)
            });
        }
    }
}
