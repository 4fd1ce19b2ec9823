//! Builds the pipeline of a variant, from its modules and their binding maps.

use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use glslink::nir::Scalar;
use glslink::spirv::{BindingKind, Module};
use glslink::st::Variant;

use super::scope::Scope;
use super::{Draw, Gpu, Memory, Raster, fetch};

/// The address of a variant, which its pipeline keeps alive, and how it is used.
pub(super) type PipelineKey = (usize, Use);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Draw(Target),
    /// With the size of a group, if that is variable.
    Dispatch(Option<[u32; 3]>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub raster: Raster,
    /// The format of each draw buffer that has an image, and the channels to write.
    pub colors: Vec<Option<(vk::Format, vk::ColorComponentFlags)>>,
    pub depth: Option<vk::Format>,
    pub samples: u32,
    pub top_row_first: bool,
}

impl Target {
    pub fn of(draw: &Draw, memory: &Memory) -> Self {
        let format = |image: usize| memory.images[image].format;
        let attachment = |image| (format(image).vulkan, format(image).write_mask());
        let frame = &memory.images[draw.frame];
        Self {
            raster: draw.raster,
            colors: draw.colors.iter().map(|color| color.map(attachment)).collect(),
            depth: draw.depth.map(|depth| format(depth).vulkan),
            samples: frame.samples,
            top_row_first: frame.top_row_first,
        }
    }
}

pub(super) struct Pipeline {
    _variant: Arc<Variant<Module>>,
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
}

fn descriptor_type(kind: BindingKind) -> vk::DescriptorType {
    match kind {
        BindingKind::StorageBlock | BindingKind::CounterBuffer | BindingKind::StorageUniforms => {
            vk::DescriptorType::STORAGE_BUFFER
        }
        BindingKind::Sampler => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        BindingKind::Image => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::Framebuffer => vk::DescriptorType::INPUT_ATTACHMENT,
        _ => vk::DescriptorType::UNIFORM_BUFFER,
    }
}

fn stage_flag(stage: glslink::Stage) -> vk::ShaderStageFlags {
    vk::ShaderStageFlags::from_raw(1 << stage as u32)
}

/// Each binding of a variant once, in the order in which its stages first use them.
pub(super) fn layout_bindings(variant: &Variant<Module>) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
    let mut bindings: Vec<vk::DescriptorSetLayoutBinding<'_>> = Vec::new();
    for (stage, module) in variant.stages() {
        let flag = stage_flag(stage.stage());
        for used in &module.map.bindings {
            if let Some(shared) = bindings.iter_mut().find(|it| it.binding == used.binding) {
                shared.stage_flags |= flag;
                continue;
            }
            let binding = vk::DescriptorSetLayoutBinding::default().binding(used.binding).stage_flags(flag);
            bindings.push(binding.descriptor_type(descriptor_type(used.kind)).descriptor_count(used.count));
        }
    }
    bindings
}

impl Pipeline {
    pub fn new(gpu: &Gpu, variant: &Arc<Variant<Module>>, usage: &Use) -> VkResult<Self> {
        let (device, mut scope) = (&gpu.device, Scope::new(gpu));
        let bindings = layout_bindings(variant);
        let mut stages = Vec::new();
        for (stage, module) in variant.stages() {
            let flag = stage_flag(stage.stage());
            if stage.stage() == glslink::Stage::Fragment && matches!(usage, Use::Draw(target) if target.raster.discard)
            {
                continue;
            }
            // SAFETY: the back end's modules are what is under test; a worker process contains any harm.
            let code = unsafe {
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&module.words), None)
            }?;
            let code = scope.own(code, ash::Device::destroy_shader_module);
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(flag).module(code).name(c"main"));
        }
        // SAFETY: the layout has every binding that the modules declare.
        unsafe {
            let set_layout = device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?;
            let layout = device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&[set_layout]), None)?;
            let handle = match usage {
                Use::Draw(target) => {
                    let pass = fetch::reads_framebuffer(variant).then(|| fetch::render_pass(&mut scope, target));
                    graphics(gpu, &variant.stages()[0].1, &stages, layout, target, pass.transpose()?)?
                }
                &Use::Dispatch(group_size) => compute(gpu, stages[0], layout, group_size)?,
            };
            Ok(Self { _variant: variant.clone(), handle, layout, set_layout })
        }
    }

    pub fn destroy(self, device: &ash::Device) {
        // SAFETY: every job has waited for the queue, so nothing uses these.
        unsafe {
            device.destroy_pipeline(self.handle, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

fn compute(
    gpu: &Gpu,
    stage: vk::PipelineShaderStageCreateInfo<'_>,
    layout: vk::PipelineLayout,
    group_size: Option<[u32; 3]>,
) -> VkResult<vk::Pipeline> {
    let bytes: Vec<u8> = group_size.iter().flatten().flat_map(|extent| extent.to_ne_bytes()).collect();
    let entry = |axis| vk::SpecializationMapEntry { constant_id: axis, offset: 4 * axis, size: 4 };
    let entries: Vec<_> = (0..bytes.len() as u32 / 4).map(entry).collect();
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&bytes);
    let info = vk::ComputePipelineCreateInfo::default().stage(stage.specialization_info(&constants)).layout(layout);
    // SAFETY: every structure outlives the call.
    let created = unsafe { gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}

fn attributes(vertex: &Module) -> Vec<vk::VertexInputAttributeDescription> {
    let attribute = |(position, input): (u32, &glslink::spirv::Location)| {
        let format = match input.scalar {
            Scalar::Float => vk::Format::R32G32B32A32_SFLOAT,
            Scalar::Int => vk::Format::R32G32B32A32_SINT,
            _ => vk::Format::R32G32B32A32_UINT,
        };
        vk::VertexInputAttributeDescription { location: input.location, binding: 0, format, offset: 16 * position }
    };
    (0..).zip(&vertex.map.inputs).map(attribute).collect()
}

fn graphics(
    gpu: &Gpu,
    vertex: &Module,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    layout: vk::PipelineLayout,
    &Target { raster, ref colors, depth, samples, top_row_first }: &Target,
    render_pass: Option<vk::RenderPass>,
) -> VkResult<vk::Pipeline> {
    let attributes = attributes(vertex);
    let buffers = [vk::VertexInputBindingDescription::default().stride(16 * attributes.len() as u32)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(raster.topology);
    let mut origin = vk::PipelineTessellationDomainOriginStateCreateInfo::default()
        .domain_origin(vk::TessellationDomainOrigin::LOWER_LEFT);
    let patches = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(raster.patch_vertices)
        .push_next(&mut origin);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(gpu.viewports).scissor_count(gpu.viewports);

    // With the bottom row first, the winding is mirrored.
    let clockwise = if top_row_first { raster.clockwise } else { !raster.clockwise };
    let front = if clockwise { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
    let mut rasterizer = vk::PipelineRasterizationStateCreateInfo::default()
        .polygon_mode(raster.polygon_mode)
        .front_face(front)
        .cull_mode(raster.cull)
        .rasterizer_discard_enable(raster.discard)
        .depth_clamp_enable(raster.depth_clamp)
        .line_width(1.0);
    let mut last = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
        .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
    let mut lines = vk::PipelineRasterizationLineStateCreateInfoEXT::default()
        .line_rasterization_mode(vk::LineRasterizationModeEXT::BRESENHAM);
    if gpu.last_provokes && !raster.first_provokes {
        rasterizer = rasterizer.push_next(&mut last);
    }
    // OpenGL's multisampled lines are rectangles, as Vulkan's are by default.
    if gpu.bresenham_lines && samples == 1 {
        rasterizer = rasterizer.push_next(&mut lines);
    }

    // Sample shading is left off, since a module that needs it says so itself.
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(samples))
        .alpha_to_coverage_enable(raster.alpha_to_coverage)
        .alpha_to_one_enable(raster.alpha_to_one);
    let tests = depth.is_some();
    let depth_test = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(tests)
        .depth_write_enable(tests)
        .depth_compare_op(raster.depth_function);
    let mut formats = Vec::new();
    let mut attachments = Vec::new();
    for color in colors {
        let (format, mask) = color.unwrap_or((vk::Format::UNDEFINED, vk::ColorComponentFlags::empty()));
        formats.push(format);
        attachments.push(vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask));
    }
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);

    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(depth.unwrap_or(vk::Format::UNDEFINED));
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&patches)
        .viewport_state(&viewport)
        .rasterization_state(&rasterizer)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_test)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout);
    let info = match render_pass {
        Some(pass) => info.render_pass(pass),
        None => info.push_next(&mut rendering),
    };
    // SAFETY: every structure outlives the call, and an extension's is chained only where it is enabled.
    let created = unsafe { gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}
