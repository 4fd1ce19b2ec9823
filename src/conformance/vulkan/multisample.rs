//! Multisampled images. Vulkan cannot copy their samples to or from the host, so those stay on the device until the
//! case ends. The host holds the resolved image, which each draw brings up to date.

use ash::prelude::VkResult;
use ash::vk;
use glslink::nir::Scalar;

use super::Gpu;
use super::record::{LAYOUT, Recording};
use super::scope::{Kept, Scope, whole};
use crate::conformance::format::Format;
use crate::conformance::image::Image;
use crate::conformance::{Run, Stop};

const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::COLOR_ATTACHMENT;

/// The samples of one image.
pub(super) struct Samples {
    pub handle: vk::Image,
    pub objects: Kept,
}

impl Samples {
    pub fn new(gpu: &Gpu, image: &Image) -> VkResult<Self> {
        let mut scope = Scope::new(gpu);
        let handle = scope.image(image, USAGE, image.samples)?;
        Ok(Self { handle, objects: scope.keep() })
    }
}

impl Gpu {
    /// The least number of samples that the device has for a format, above one and no less than `wanted`.
    pub fn sample_count(&self, format: Format, wanted: u32) -> Run<u32> {
        let supported = self.image_limits(format.vulkan, vk::ImageType::TYPE_2D, USAGE)?.sample_counts;
        let suits = |&count: &u32| count >= wanted && supported.contains(vk::SampleCountFlags::from_raw(count));
        let count = [2, 4, 8, 16, 32, 64].into_iter().find(suits);
        count.ok_or_else(|| Stop::Skip(format!("the device cannot draw to {wanted} samples of this format")))
    }
}

impl Recording<'_> {
    /// Gives every sample the colour that the host cleared the image to.
    pub(super) fn clear_samples(&self, samples: vk::Image, image: &Image) {
        let texel = image.texel(0, 0);
        let color = match image.format.scalar() {
            Scalar::Int => vk::ClearColorValue { int32: texel.map(|value| value as i32) },
            Scalar::Uint => vk::ClearColorValue { uint32: texel.map(|value| value as u32) },
            _ => vk::ClearColorValue { float32: texel.map(|value| value as f32) },
        };
        self.discard_contents(samples, image);
        // SAFETY: the image is in this layout, and the colour has its format's type.
        unsafe { self.device.cmd_clear_color_image(self.commands, samples, LAYOUT, &color, &[whole(image)]) };
    }

    /// A new image of one sample a pixel, which the samples are resolved to.
    pub(super) fn resolve(&mut self, samples: vk::Image, image: &Image) -> VkResult<vk::Image> {
        let resolved = self.scope.image(image, USAGE, 1)?;
        self.discard_contents(resolved, image);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let extent = vk::Extent3D { width: image.width, height: image.height, depth: 1 };
        let region = vk::ImageResolve::default().src_subresource(layer).dst_subresource(layer).extent(extent);
        // SAFETY: both images have this format, size and layout.
        unsafe { self.device.cmd_resolve_image(self.commands, samples, LAYOUT, resolved, LAYOUT, &[region]) };
        self.barrier(&[]);
        Ok(resolved)
    }
}
