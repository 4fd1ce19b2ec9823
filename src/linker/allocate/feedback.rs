//! The resources of transform feedback.

use super::Allocator;
use crate::linker::rules::feedback::{Feedback, MAX_BUFFERS};
use crate::linker::{Interface, Resource};
use crate::nir::Type;

impl Allocator<'_> {
    pub(super) fn list_feedback(&mut self, feedback: &Feedback) {
        let resources = &mut self.allocation.resources;
        // Only the bindings that are written have a resource.
        let mut buffer_indices = [None; MAX_BUFFERS];
        for (binding, &stride) in feedback.strides.iter().enumerate() {
            let Some(data_size) = stride else { continue };
            let buffers = &mut resources[Interface::TransformFeedbackBuffer];
            buffer_indices[binding] = Some(buffers.len() as u32);
            buffers.push(Resource { binding: binding as u32, data_size, ..Resource::new("", Type::VOID) });
        }
        for (capture, index) in feedback.captures.iter().zip(0..) {
            let mut varying = Resource::new(capture.name.clone(), Type::VOID);
            varying.offset = Some(capture.offset);
            match &capture.leaf {
                Some(leaf) => {
                    varying.ty = leaf.ty;
                    varying.array_size = leaf.elements();
                    varying.buffer = buffer_indices[capture.buffer as usize];
                }
                None => varying.array_size = capture.bytes / 4,
            }
            if let Some(buffer) = varying.buffer {
                resources[Interface::TransformFeedbackBuffer][buffer as usize].members.push(index);
            }
            resources[Interface::TransformFeedbackVarying].push(varying);
        }
    }
}
