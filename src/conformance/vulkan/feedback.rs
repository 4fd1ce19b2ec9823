//! Transform feedback around one draw, by `VK_EXT_transform_feedback`.

use std::ptr::null;

use ash::prelude::VkResult;
use ash::{ext, vk};

use super::record::Recording;
use super::{Gpu, Primitives};
use crate::conformance::{Run, Stop};

impl Gpu {
    /// Skips the case unless the device can capture vertices and count primitives.
    pub fn require_feedback(&self) -> Run {
        match self.feedback {
            Some(_) => Ok(()),
            None => Err(Stop::Skip("the device has no transform feedback".into())),
        }
    }
}

/// The capture of one draw.
pub(super) struct Capture {
    functions: ext::transform_feedback::DeviceFn,
    /// One query, which counts the primitives of stream 0.
    pool: vk::QueryPool,
}

impl Capture {
    /// Binds the buffers, and prepares the query. It must come before rendering begins.
    pub fn new(recording: &mut Recording<'_>, buffers: &[(u32, usize)]) -> VkResult<Self> {
        let Recording { device, commands, .. } = *recording;
        let functions = recording.scope.gpu.feedback.clone().ok_or(vk::Result::ERROR_EXTENSION_NOT_PRESENT)?;
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TRANSFORM_FEEDBACK_STREAM_EXT).query_count(1);
        // SAFETY: the device has this kind of query.
        let pool = unsafe { device.create_query_pool(&info, None) }?;
        let pool = recording.scope.own(pool, ash::Device::destroy_query_pool);
        // SAFETY: the pool has one query, and no rendering has begun.
        unsafe { device.cmd_reset_query_pool(commands, pool, 0, 1) };
        for &(binding, index) in buffers {
            let buffer = recording.buffers[&index];
            let size = buffer.size as vk::DeviceSize;
            // SAFETY: each pointer is to the one element that the count says, and the range is the buffer's.
            unsafe {
                (functions.cmd_bind_transform_feedback_buffers_ext)(commands, binding, 1, &buffer.handle, &0, &size)
            };
        }
        Ok(Self { functions, pool })
    }

    pub fn begin(&self, recording: &Recording<'_>) {
        // SAFETY: the query was reset and the buffers are bound. Without counter buffers, capture starts at offset 0.
        unsafe {
            recording.device.cmd_begin_query(recording.commands, self.pool, 0, vk::QueryControlFlags::empty());
            (self.functions.cmd_begin_transform_feedback_ext)(recording.commands, 0, 0, null(), null());
        }
    }

    pub fn end(&self, recording: &Recording<'_>) {
        // SAFETY: `begin` started both in the same rendering.
        unsafe {
            (self.functions.cmd_end_transform_feedback_ext)(recording.commands, 0, 0, null(), null());
            recording.device.cmd_end_query(recording.commands, self.pool, 0);
        }
    }

    /// The counts, once the commands have been submitted.
    pub fn primitives(&self, device: &ash::Device) -> VkResult<Primitives> {
        let mut results = [[0_u64; 2]];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: this kind of query gives two numbers.
        unsafe { device.get_query_pool_results(self.pool, 0, &mut results, flags) }?;
        let [[written, generated]] = results;
        Ok(Primitives { written, generated })
    }
}
