//! Checks what goes to each feedback buffer, and finds its stride.

use super::{Capture, MAX_BUFFERS, Planner};
use crate::diagnostics::codes;
use crate::linker::reporter::SourceSpan;
use crate::nir::layout::align_up;
use crate::target::Limit;

impl Planner<'_> {
    pub(super) fn check_buffer_count(&self, captures: &[Capture]) {
        let buffers = self.declared.limit(Limit::TransformFeedbackBuffers).min(MAX_BUFFERS as u32);
        if let Some(capture) = captures.iter().find(|capture| capture.buffer >= buffers && capture.bytes > 0) {
            let needed = capture.buffer + 1;
            let allowance = self.declared.allowance(Limit::TransformFeedbackBuffers);
            let message = format!("capturing `{}` takes {needed} feedback buffers, {allowance}", capture.name);
            self.declared.reporter.error(self.span_of(capture), codes::LIMIT_EXCEEDED, message);
        }
    }

    /// Returns the buffer's stride, if anything goes to it.
    pub(super) fn check_buffer(&self, captures: &[Capture], buffer: usize) -> Option<u32> {
        let mut end = 0;
        let mut alignment = 4;
        let mut last_output: Option<&Capture> = None;
        for capture in captures.iter().filter(|capture| capture.buffer as usize == buffer && capture.bytes > 0) {
            if let Some(previous) = last_output {
                self.check_neighbours(previous, capture, end);
            }
            end = end.max(capture.offset.saturating_add(capture.bytes));
            if let Some(leaf) = &capture.leaf {
                last_output = Some(capture);
                // With a list of names, padding is the application's job.
                if self.by_qualifier {
                    alignment = alignment.max(leaf.alignment(&self.symbols.types));
                }
            }
        }
        let stride = self.stage.layout.xfb_strides[buffer].unwrap_or(align_up(end, alignment));
        let span = last_output.map_or(self.stage.span(), |last| self.span_of(last));
        self.check_stride(span, buffer, stride, end, alignment);
        (end > 0).then_some(stride)
    }

    /// `end` is where all that comes before `capture` ends.
    fn check_neighbours(&self, previous: &Capture, capture: &Capture, end: u32) {
        let stream = |it: &Capture| Some(self.symbols.globals[it.leaf.as_ref()?.output].qualifiers.stream);
        let fault = if capture.offset < end {
            "overlap in"
        } else if capture.leaf.is_some() && stream(capture) != stream(previous) {
            "are of different streams but share"
        } else {
            return;
        };
        let message = format!("`{}` and `{}` {fault} feedback buffer {}", capture.name, previous.name, capture.buffer);
        self.declared.reporter.conflict(self.span_of(capture), self.span_of(previous), codes::FEEDBACK_LAYOUT, message);
    }

    fn check_stride(&self, span: SourceSpan, buffer: usize, stride: u32, end: u32, alignment: u32) {
        let reporter = self.declared.reporter;
        let limit = if self.is_separate() {
            Limit::TransformFeedbackSeparateComponents
        } else {
            Limit::TransformFeedbackInterleavedComponents
        };
        if stride < end {
            let message =
                format!("feedback buffer {buffer} has a stride of {stride} bytes, but its outputs reach byte {end}");
            reporter.error(span, codes::FEEDBACK_LAYOUT, message);
        } else if !stride.is_multiple_of(alignment) {
            let message =
                format!("the stride of feedback buffer {buffer} is {stride}, which is not a multiple of {alignment}");
            reporter.error(span, codes::FEEDBACK_LAYOUT, message);
        } else if stride / 4 > self.declared.limit(limit) {
            let allowance = self.declared.allowance(limit);
            let message = format!("feedback buffer {buffer} takes {} components a vertex, {allowance}", stride / 4);
            reporter.error(span, codes::LIMIT_EXCEEDED, message);
        }
    }
}
