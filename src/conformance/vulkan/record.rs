//! Records a job's uploads, its work and its downloads, and waits for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use glslink::nir::{Dim, Scalar, Texture};

use super::feedback::Capture;
use super::multisample::Samples;
use super::pipeline::{self, Pipeline, Target, layout_bindings};
use super::scope::{Buffer, Scope, whole};
use super::{Descriptor, Draw, Gpu, Job, Memory, Work, fetch};
use crate::conformance::image::Image;

/// Every image stays in this layout.
pub(super) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

impl Gpu {
    pub fn run(&mut self, job: &Job, memory: &mut Memory) -> VkResult<()> {
        if let Work::Draw(draw) = &job.work {
            let frame = &memory.images[draw.frame];
            if frame.samples > 1 && !self.samples.contains_key(&draw.frame) {
                self.samples.insert(draw.frame, Samples::new(self, frame)?);
            }
        }
        let usage = match job.work {
            Work::Draw(ref draw) => pipeline::Use::Draw(Target::of(draw, memory)),
            Work::Dispatch(_, group_size) => pipeline::Use::Dispatch(group_size),
        };
        let key = (Arc::as_ptr(&job.variant).addr(), usage);
        if !self.pipelines.contains_key(&key) {
            let pipeline = Pipeline::new(self, &job.variant, &key.1)?;
            self.pipelines.insert(key.clone(), pipeline);
        }
        let mut recording = Recording::begin(self)?;
        recording.upload(job, memory)?;
        recording.work(job, &self.pipelines[&key], memory)?;
        recording.finish(memory)
    }
}

pub(super) struct Recording<'a> {
    pub scope: Scope<'a>,
    pub device: &'a ash::Device,
    pub commands: vk::CommandBuffer,
    /// By position in the memory.
    images: BTreeMap<usize, DeviceImage>,
    pub buffers: BTreeMap<usize, Buffer>,
    capture: Option<Capture>,
}

#[derive(Clone, Copy)]
struct DeviceImage {
    handle: vk::Image,
    /// The buffer that it travels through.
    staging: Buffer,
    written: bool,
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        // SAFETY: `finish` has waited for the commands, or they were never submitted.
        unsafe { self.device.free_command_buffers(self.scope.gpu.pool, &[self.commands]) };
    }
}

impl<'a> Recording<'a> {
    fn begin(gpu: &'a Gpu) -> VkResult<Self> {
        let (device, info) =
            (&gpu.device, vk::CommandBufferAllocateInfo::default().command_pool(gpu.pool).command_buffer_count(1));
        // SAFETY: the pool is this device's, and only this thread uses it.
        let commands = unsafe { device.allocate_command_buffers(&info) }?[0];
        // SAFETY: the buffer is new.
        unsafe { device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default()) }?;
        Ok(Self {
            scope: Scope::new(gpu),
            device,
            commands,
            images: BTreeMap::new(),
            buffers: BTreeMap::new(),
            capture: None,
        })
    }

    /// Orders all that came before against all that follows, the host included.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier<'_>]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let after = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(after)];
        let (from, to) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        // SAFETY: the commands are being recorded, outside any rendering.
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.commands,
                from,
                to,
                vk::DependencyFlags::empty(),
                &memory,
                &[],
                images,
            )
        };
    }

    /// Puts an image in the layout, ready to be filled.
    pub fn discard_contents(&self, handle: vk::Image, image: &Image) {
        let transition =
            vk::ImageMemoryBarrier::default().image(handle).subresource_range(whole(image)).new_layout(LAYOUT);
        self.barrier(&[transition.dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)]);
    }

    fn upload(&mut self, job: &Job, memory: &Memory) -> VkResult<()> {
        use vk::ImageUsageFlags as Use;
        let mut uses: BTreeMap<usize, Use> = BTreeMap::new();
        if let Work::Draw(draw) = &job.work {
            uses.extend(draw.colors.iter().flatten().map(|&color| (color, Use::COLOR_ATTACHMENT)));
            uses.extend(draw.depth.map(|depth| (depth, Use::DEPTH_STENCIL_ATTACHMENT)));
            for &(_, buffer) in &draw.feedback {
                self.buffers.insert(buffer, self.scope.buffer(&memory.buffers[buffer])?);
            }
        }
        for descriptor in job.descriptors.iter().flat_map(|(_, elements)| elements) {
            match *descriptor {
                Descriptor::Sampled(image, ..) => *uses.entry(image).or_default() |= Use::SAMPLED,
                Descriptor::StorageImage(image, _) => *uses.entry(image).or_default() |= Use::STORAGE,
                Descriptor::InputAttachment(image) => *uses.entry(image).or_default() |= Use::INPUT_ATTACHMENT,
                Descriptor::Storage(buffer) if !self.buffers.contains_key(&buffer) => {
                    self.buffers.insert(buffer, self.scope.buffer(&memory.buffers[buffer])?);
                }
                _ => {}
            }
        }
        for (index, usage) in uses {
            let image = &memory.images[index];
            let staging = self.scope.buffer(&image.bytes)?;
            let handle = match self.scope.gpu.samples.get(&index) {
                Some(samples) => {
                    if image.cleared {
                        self.clear_samples(samples.handle, image);
                    }
                    samples.handle
                }
                None => self.upload_image(image, usage, staging)?,
            };
            self.images.insert(index, DeviceImage { handle, staging, written: usage != Use::SAMPLED });
        }
        self.barrier(&[]);
        Ok(())
    }

    fn upload_image(&mut self, image: &Image, usage: vk::ImageUsageFlags, staging: Buffer) -> VkResult<vk::Image> {
        let handle = self.scope.image(image, usage, 1)?;
        self.discard_contents(handle, image);
        // SAFETY: the regions cover exactly the image and the buffer.
        unsafe { self.device.cmd_copy_buffer_to_image(self.commands, staging.handle, handle, LAYOUT, &regions(image)) };
        Ok(handle)
    }

    fn work(&mut self, job: &Job, pipeline: &Pipeline, memory: &Memory) -> VkResult<()> {
        let set = self.descriptor_set(job, pipeline, memory)?;
        let point =
            if let Work::Draw(_) = job.work { vk::PipelineBindPoint::GRAPHICS } else { vk::PipelineBindPoint::COMPUTE };
        // SAFETY: the set has the pipeline's layout, and all its descriptors are written.
        unsafe {
            self.device.cmd_bind_pipeline(self.commands, point, pipeline.handle);
            self.device.cmd_bind_descriptor_sets(self.commands, point, pipeline.layout, 0, &[set], &[]);
            match job.work {
                Work::Dispatch([x, y, z], _) => self.device.cmd_dispatch(self.commands, x, y, z),
                Work::Draw(ref draw) => self.draw(draw, memory, fetch::reads_framebuffer(&job.variant))?,
            }
        }
        Ok(())
    }

    fn descriptor_set(&mut self, job: &Job, pipeline: &Pipeline, memory: &Memory) -> VkResult<vk::DescriptorSet> {
        let bindings = layout_bindings(&job.variant).into_iter();
        let sizes =
            bindings.map(|it| vk::DescriptorPoolSize { ty: it.descriptor_type, descriptor_count: it.descriptor_count });
        // A pool may not be empty.
        let sizes: Vec<_> = sizes.chain([vk::DescriptorPoolSize::default().descriptor_count(1)]).collect();
        // SAFETY: the pool has room for one set of this layout.
        let set = unsafe {
            let pool = self.device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(self.scope.own(pool, ash::Device::destroy_descriptor_pool));
            self.device.allocate_descriptor_sets(&info.set_layouts(&[pipeline.set_layout]))?[0]
        };
        for ((binding, elements), size) in job.descriptors.iter().zip(&sizes) {
            for (element, descriptor) in (0..).zip(elements) {
                let write =
                    vk::WriteDescriptorSet::default().dst_set(set).dst_binding(*binding).dst_array_element(element);
                self.write(write.descriptor_type(size.ty), descriptor, memory)?;
            }
        }
        Ok(set)
    }

    fn write(&mut self, write: vk::WriteDescriptorSet<'_>, descriptor: &Descriptor, memory: &Memory) -> VkResult<()> {
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut image = [vk::DescriptorImageInfo::default().image_layout(LAYOUT)];
        match *descriptor {
            Descriptor::Uniform(ref bytes) => buffer[0].buffer = self.scope.buffer(bytes)?.handle,
            Descriptor::Storage(index) => buffer[0].buffer = self.buffers[&index].handle,
            Descriptor::Sampled(index, texture, ref sampler) => {
                image[0].image_view =
                    self.scope.view(self.images[&index].handle, &memory.images[index], texture, Some(sampler))?;
                image[0].sampler = self.scope.sampler(sampler, &memory.images[index], texture.shadow)?;
            }
            Descriptor::InputAttachment(index) => {
                image[0].image_view = self.attachment(Some(index), memory)?.image_view
            }
            Descriptor::StorageImage(index, texture) => {
                image[0].image_view =
                    self.scope.view(self.images[&index].handle, &memory.images[index], texture, None)?;
            }
        }
        // SAFETY: the descriptor's type says which of the two is read, and that one is filled in.
        unsafe { self.device.update_descriptor_sets(&[write.buffer_info(&buffer).image_info(&image)], &[]) };
        Ok(())
    }

    fn attachment(&mut self, index: Option<usize>, memory: &Memory) -> VkResult<vk::RenderingAttachmentInfo<'static>> {
        let Some(index) = index else { return Ok(vk::RenderingAttachmentInfo::default()) };
        let texture = Texture { dim: Dim::D2, arrayed: true, shadow: false, texel: Scalar::Float };
        let view = self.scope.view(self.images[&index].handle, &memory.images[index], texture, None)?;
        // The default operations are to load and to store.
        Ok(vk::RenderingAttachmentInfo::default().image_view(view).image_layout(LAYOUT))
    }

    fn draw(&mut self, draw: &Draw, memory: &Memory, reads_framebuffer: bool) -> VkResult<()> {
        let Image { width, height, layers, top_row_first, .. } = memory.images[draw.frame];
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let viewports = self.scope.gpu.viewports as usize;
        let [across, up] = draw.viewport.map(|side| side as f32);
        let mut viewport = vk::Viewport::default().width(across).height(up).max_depth(1.0);
        if top_row_first {
            viewport = viewport.y(height as f32).height(-up);
        }
        let colors = draw.colors.iter().map(|&color| self.attachment(color, memory)).collect::<VkResult<Vec<_>>>()?;
        let depth = self.attachment(draw.depth, memory)?;
        let rendering = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(layers)
            .color_attachments(&colors)
            .depth_attachment(&depth);
        let mut render_pass = None;
        if reads_framebuffer {
            let views = colors.iter().chain([&depth]).map(|attachment| attachment.image_view);
            let views: Vec<_> = views.filter(|&view| view != vk::ImageView::null()).collect();
            render_pass = Some(fetch::begin_info(&mut self.scope, &Target::of(draw, memory), &views, &rendering)?);
        }
        let vertices = self.scope.buffer(&draw.vertices)?;
        let bytes: Vec<u8> = draw.indices.iter().flatten().flat_map(|index| index.to_le_bytes()).collect();
        let (indices, device, commands) = (self.scope.buffer(&bytes)?, self.device, self.commands);
        if !draw.feedback.is_empty() {
            self.capture = Some(Capture::new(self, &draw.feedback)?);
        }
        // SAFETY: the pipeline was built for these attachments, and the buffer holds every vertex that is drawn.
        unsafe {
            match &render_pass {
                Some(pass) => device.cmd_begin_render_pass(commands, pass, vk::SubpassContents::INLINE),
                None => device.cmd_begin_rendering(commands, &rendering),
            }
            device.cmd_set_viewport(commands, 0, &vec![viewport; viewports]);
            device.cmd_set_scissor(commands, 0, &vec![area; viewports]);
            device.cmd_bind_vertex_buffers(commands, 0, &[vertices.handle], &[0]);
            device.cmd_bind_index_buffer(commands, indices.handle, 0, vk::IndexType::UINT32);
            if let Some(capture) = &self.capture {
                capture.begin(self);
            }
            match &draw.indices {
                Some(indices) => device.cmd_draw_indexed(commands, indices.len() as u32, draw.instances, 0, 0, 0),
                None => device.cmd_draw(commands, draw.count, draw.instances, draw.first, 0),
            }
            if let Some(capture) = &self.capture {
                capture.end(self);
            }
            match render_pass {
                Some(_) => device.cmd_end_render_pass(commands),
                None => device.cmd_end_rendering(commands),
            }
        }
        Ok(())
    }

    fn finish(mut self, memory: &mut Memory) -> VkResult<()> {
        let mut written = std::mem::take(&mut self.images);
        written.retain(|_, image| image.written);
        self.barrier(&[]);
        for (&index, &DeviceImage { handle, staging, .. }) in &written {
            let image = &memory.images[index];
            let source = if image.samples > 1 { self.resolve(handle, image)? } else { handle };
            // SAFETY: the regions cover exactly the image and the buffer.
            unsafe {
                self.device.cmd_copy_image_to_buffer(self.commands, source, LAYOUT, staging.handle, &regions(image))
            };
        }
        self.barrier(&[]);
        let queue = self.scope.gpu.queue;
        // SAFETY: all that the commands use belongs to the scope, which outlives the wait.
        unsafe {
            self.device.end_command_buffer(self.commands)?;
            self.device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                vk::Fence::null(),
            )?;
            self.device.queue_wait_idle(queue)?;
        }
        for (index, DeviceImage { staging, .. }) in written {
            let image = &mut memory.images[index];
            image.bytes.copy_from_slice(self.scope.read(staging));
            image.cleared = false;
        }
        for (&index, &buffer) in &self.buffers {
            memory.buffers[index].copy_from_slice(self.scope.read(buffer));
        }
        if let Some(capture) = &self.capture {
            memory.primitives = Some(capture.primitives(self.device)?);
        }
        Ok(())
    }
}

/// Where each level is in an image's bytes.
fn regions(image: &Image) -> Vec<vk::BufferImageCopy> {
    let layers =
        vk::ImageSubresourceLayers::default().aspect_mask(whole(image).aspect_mask).layer_count(image.array_layers());
    let region = |level| {
        let [width, height] = image.size(level);
        let copy = vk::BufferImageCopy::default().buffer_offset(image.level_offset(level) as u64);
        copy.image_subresource(layers.mip_level(level)).image_extent(vk::Extent3D {
            width,
            height,
            depth: image.layers / image.array_layers(),
        })
    };
    (0..image.levels).map(region).collect()
}
