//! The Vulkan objects of one job, which are destroyed together.

use ash::prelude::VkResult;
use ash::vk;
use glslink::nir::{Dim, Texture};

use super::{Gpu, Sampler};
use crate::conformance::image::Image;

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Every object made through a scope is valid until the scope is dropped, which waits for the device first.
pub(super) struct Scope<'a> {
    pub gpu: &'a Gpu,
    destructors: Vec<Destructor>,
}

/// Objects that outlive the scope that made them.
pub(super) struct Kept(Vec<Destructor>);

impl Kept {
    /// Destroys them. No job may be running.
    pub fn destroy(self, device: &ash::Device) {
        for destroy in self.0.into_iter().rev() {
            destroy(device);
        }
    }
}

/// A buffer that the host can read and write.
#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub handle: vk::Buffer,
    mapped: *mut u8,
    pub size: usize,
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        // SAFETY: the queue is this device's. If waiting fails the device is lost, and destroying is still allowed.
        _ = unsafe { self.gpu.device.queue_wait_idle(self.gpu.queue) };
        Kept(std::mem::take(&mut self.destructors)).destroy(&self.gpu.device);
    }
}

impl<'a> Scope<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, destructors: Vec::new() }
    }

    /// Ends the scope, and leaves its objects to the caller.
    pub fn keep(mut self) -> Kept {
        Kept(std::mem::take(&mut self.destructors))
    }

    /// Takes charge of a new object of this device, given the function that destroys its kind.
    pub fn own<T: Copy + 'static>(
        &mut self,
        object: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>),
    ) -> T {
        // SAFETY: nothing uses the object once the queue is idle, and it is destroyed only here.
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        object
    }

    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> VkResult<vk::DeviceMemory> {
        let mut kinds = (0..).zip(self.gpu.memory.memory_types_as_slice());
        let suits =
            kinds.find(|(index, kind)| needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(flags));
        let (index, _) = suits.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the type is one of the device's.
        let memory = unsafe { self.gpu.device.allocate_memory(&info, None) }?;
        Ok(self.own(memory, ash::Device::free_memory))
    }

    pub fn buffer(&mut self, bytes: &[u8]) -> VkResult<Buffer> {
        use vk::BufferUsageFlags as Use;
        let mut usage = Use::TRANSFER_SRC
            | Use::TRANSFER_DST
            | Use::UNIFORM_BUFFER
            | Use::STORAGE_BUFFER
            | Use::VERTEX_BUFFER
            | Use::INDEX_BUFFER;
        if self.gpu.feedback.is_some() {
            usage |= Use::TRANSFORM_FEEDBACK_BUFFER_EXT;
        }
        let (device, info) =
            (&self.gpu.device, vk::BufferCreateInfo::default().size(bytes.len().max(4) as u64).usage(usage));
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory meets the buffer's requirements, so the mapping holds at least `bytes`.
        unsafe {
            let handle = self.own(device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = self.allocate(device.get_buffer_memory_requirements(handle), visible)?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
            mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok(Buffer { handle, mapped, size: bytes.len() })
        }
    }

    /// What a buffer of this scope holds, once the queue is idle.
    pub fn read(&self, buffer: Buffer) -> &[u8] {
        // SAFETY: the mapping lasts as long as the scope, and its first `size` bytes were initialised.
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.size) }
    }

    pub fn image(&mut self, image: &Image, usage: vk::ImageUsageFlags, samples: u32) -> VkResult<vk::Image> {
        let (kind, flags) = match image.dim {
            Dim::D1 => (vk::ImageType::TYPE_1D, vk::ImageCreateFlags::empty()),
            Dim::D3 => (vk::ImageType::TYPE_3D, vk::ImageCreateFlags::empty()),
            Dim::Cube => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::CUBE_COMPATIBLE),
            _ => (vk::ImageType::TYPE_2D, vk::ImageCreateFlags::empty()),
        };
        // It fails if the device lacks the format for this use.
        _ = self.gpu.image_limits(image.format.vulkan, kind, usage)?;
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(image.format.vulkan)
            .extent(vk::Extent3D {
                width: image.width,
                height: image.height,
                depth: image.layers / image.array_layers(),
            })
            .mip_levels(image.levels)
            .array_layers(image.array_layers())
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let device = &self.gpu.device;
        // SAFETY: `Image` bounds its sizes by what Vulkan guarantees, and the memory meets the requirements.
        unsafe {
            let handle = self.own(device.create_image(&info, None)?, ash::Device::destroy_image);
            let memory =
                self.allocate(device.get_image_memory_requirements(handle), vk::MemoryPropertyFlags::empty())?;
            device.bind_image_memory(handle, memory, 0).map(|()| handle)
        }
    }

    /// A view as this type of texture: with a sampler, of the levels that it reads, and else of the first.
    pub fn view(
        &mut self,
        handle: vk::Image,
        image: &Image,
        texture: Texture,
        sampler: Option<&Sampler>,
    ) -> VkResult<vk::ImageView> {
        let kind = match (texture.dim, texture.arrayed) {
            (Dim::D1, false) => vk::ImageViewType::TYPE_1D,
            (Dim::D1, true) => vk::ImageViewType::TYPE_1D_ARRAY,
            (Dim::D3, _) => vk::ImageViewType::TYPE_3D,
            (Dim::Cube, false) => vk::ImageViewType::CUBE,
            (Dim::Cube, true) => vk::ImageViewType::CUBE_ARRAY,
            (_, false) => vk::ImageViewType::TYPE_2D,
            (_, true) => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let last = sampler.map_or(0, |sampler| sampler.max_level.min(image.levels - 1));
        let first = sampler.map_or(0, |sampler| sampler.base_level.min(last));
        let layers = if texture.arrayed || texture.dim == Dim::Cube { image.layers } else { 1 };
        let range = whole(image).base_mip_level(first).level_count(last - first + 1).layer_count(layers);
        let [r, g, b, a] = sampler.map(|sampler| sampler.swizzle).unwrap_or_default();
        let info = vk::ImageViewCreateInfo::default().image(handle).view_type(kind).format(image.format.vulkan);
        let info = info.components(vk::ComponentMapping { r, g, b, a }).subresource_range(range);
        // SAFETY: the range lies within the image, whose shape the session matched to the texture's.
        let view = unsafe { self.gpu.device.create_image_view(&info, None) }?;
        Ok(self.own(view, ash::Device::destroy_image_view))
    }

    pub fn sampler(&mut self, sampler: &Sampler, image: &Image, shadow: bool) -> VkResult<vk::Sampler> {
        let color = vk::ClearColorValue { float32: sampler.border };
        let mut border =
            vk::SamplerCustomBorderColorCreateInfoEXT::default().custom_border_color(color).format(image.format.vulkan);
        let mut info = vk::SamplerCreateInfo::default()
            .mag_filter(sampler.mag)
            .min_filter(sampler.min)
            .mipmap_mode(sampler.mipmaps.unwrap_or_default())
            .address_mode_u(sampler.wrap[0])
            .address_mode_v(sampler.wrap[1])
            .address_mode_w(sampler.wrap[2])
            .mip_lod_bias(sampler.bias)
            .compare_enable(shadow)
            .compare_op(sampler.compare)
            // A quarter keeps to the first level, and still tells minifying from magnifying.
            .max_lod(if sampler.mipmaps.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 });
        if self.gpu.custom_borders && sampler.border != [0.0; 4] {
            info = info.border_color(vk::BorderColor::FLOAT_CUSTOM_EXT).push_next(&mut border);
        }
        // SAFETY: a custom border is asked for only where the feature is enabled.
        let sampler = unsafe { self.gpu.device.create_sampler(&info, None) }?;
        Ok(self.own(sampler, ash::Device::destroy_sampler))
    }
}

pub(super) fn whole(image: &Image) -> vk::ImageSubresourceRange {
    let aspect = if image.format.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(image.levels).layer_count(image.array_layers())
}
