//! Draws whose fragment shader reads the framebuffer. Input attachments need a render pass, which no other draw has.

use ash::prelude::VkResult;
use ash::vk;
use glslink::spirv::{BindingKind, Module};
use glslink::st::Variant;

use super::pipeline::Target;
use super::record::LAYOUT;
use super::scope::Scope;

pub(super) fn reads_framebuffer(variant: &Variant<Module>) -> bool {
    let mut bindings = variant.stages().iter().flat_map(|(_, module)| &module.map.bindings);
    bindings.any(|binding| binding.kind == BindingKind::Framebuffer)
}

/// One subpass, in which each draw buffer is also the input attachment of its number.
///
/// Its attachments are the draw buffers that have an image, and then any depth buffer.
pub(super) fn render_pass(scope: &mut Scope<'_>, target: &Target) -> VkResult<vk::RenderPass> {
    let mut attachments = Vec::new();
    let mut attach = |format: Option<vk::Format>| {
        let Some(format) = format else { return vk::AttachmentReference::default().attachment(vk::ATTACHMENT_UNUSED) };
        // The default operations are to load and to store.
        let description = vk::AttachmentDescription::default().format(format).samples(vk::SampleCountFlags::TYPE_1);
        attachments.push(description.initial_layout(LAYOUT).final_layout(LAYOUT));
        vk::AttachmentReference { attachment: attachments.len() as u32 - 1, layout: LAYOUT }
    };
    let colors: Vec<_> = target.colors.iter().map(|color| attach(color.map(|(format, _)| format))).collect();
    let depth = attach(target.depth);
    let subpass = [vk::SubpassDescription::default()
        .color_attachments(&colors)
        .input_attachments(&colors)
        .depth_stencil_attachment(&depth)];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpass);
    // SAFETY: every reference is to one of the attachments, or unused.
    let pass = unsafe { scope.gpu.device.create_render_pass(&info, None) }?;
    Ok(scope.own(pass, ash::Device::destroy_render_pass))
}

/// The pass, and a framebuffer of these views for it.
pub(super) fn begin_info(
    scope: &mut Scope<'_>,
    target: &Target,
    views: &[vk::ImageView],
    rendering: &vk::RenderingInfo<'_>,
) -> VkResult<vk::RenderPassBeginInfo<'static>> {
    let pass = render_pass(scope, target)?;
    let vk::Extent2D { width, height } = rendering.render_area.extent;
    let info = vk::FramebufferCreateInfo::default()
        .render_pass(pass)
        .attachments(views)
        .width(width)
        .height(height)
        .layers(rendering.layer_count);
    // SAFETY: the views are those of the pass's attachments, in order.
    let framebuffer = unsafe { scope.gpu.device.create_framebuffer(&info, None) }?;
    let framebuffer = scope.own(framebuffer, ash::Device::destroy_framebuffer);
    Ok(vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(framebuffer).render_area(rendering.render_area))
}
