//! Opens a device with every feature that it has.

use std::collections::HashMap;
use std::ffi::CStr;

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use glslink::nir::lower::Indirect;
use glslink::spirv::{self, Backend};

use super::capabilities::Lacking;
use super::multisample::Samples;
use super::pipeline::{Pipeline, PipelineKey};
use crate::conformance::Stop;

const INSTALL: &str = "install a driver, such as lavapipe (apt-get install mesa-vulkan-drivers libvulkan1)";

/// What OpenGL's rules or its shaders need, where the device has it.
const EXTENSIONS: [&CStr; 12] = [
    ext::transform_feedback::NAME,
    ext::provoking_vertex::NAME,
    ext::line_rasterization::NAME,
    ext::custom_border_color::NAME,
    ext::shader_stencil_export::NAME,
    ext::post_depth_coverage::NAME,
    khr::shader_clock::NAME,
    ext::fragment_shader_interlock::NAME,
    ext::shader_demote_to_helper_invocation::NAME,
    // Modules for Vulkan 1.0 and 1.1 use these for what 1.2 has itself.
    ext::shader_subgroup_ballot::NAME,
    ext::shader_subgroup_vote::NAME,
    ext::shader_viewport_index_layer::NAME,
];

/// A device. It serves a worker process to its end, and so is never destroyed.
pub struct Gpu {
    /// Keeps the loader's library open.
    _entry: ash::Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    pub(super) device: ash::Device,
    pub(super) queue: vk::Queue,
    pub(super) pool: vk::CommandPool,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) viewports: u32,
    pub(super) last_provokes: bool,
    pub(super) bresenham_lines: bool,
    pub(super) custom_borders: bool,
    /// The functions of transform feedback, if the device has it with its queries.
    pub(super) feedback: Option<ext::transform_feedback::DeviceFn>,
    pub(super) pipelines: HashMap<PipelineKey, Pipeline>,
    /// Those of each multisampled image, by its position in the case's memory.
    pub(super) samples: HashMap<usize, Samples>,
    lacking: Lacking,
    /// The back end, with the lowerings that this device needs.
    pub backend: Backend,
}

impl From<vk::Result> for Stop {
    fn from(error: vk::Result) -> Self {
        match error {
            vk::Result::ERROR_FORMAT_NOT_SUPPORTED => Self::Skip("the device cannot use a format in this way".into()),
            _ => Self::Fail(format!("the Vulkan driver answered {error:?}")),
        }
    }
}

impl Gpu {
    /// Opens the first device whose name holds `wanted`, or says why there is none. Lavapipe is the default.
    pub fn open(wanted: Option<&str>, options: spirv::Options) -> Result<Self, String> {
        // SAFETY: the system's loader is trusted, and `_entry` keeps it open for as long as its functions are used.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| format!("there is no Vulkan loader: {INSTALL}"))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: the structures outlive the call.
        let instance =
            unsafe { entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) };
        let instance = instance.map_err(|_| format!("there is no Vulkan driver: {INSTALL}"))?;
        let (physical, family) = choose(&instance, wanted)?;
        Self::create(entry, &instance, physical, family, options)
            .map_err(|error| format!("the Vulkan device did not open: {error}"))
    }

    fn create(
        entry: ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        family: u32,
        mut options: spirv::Options,
    ) -> Result<Self, vk::Result> {
        // SAFETY: `physical` is a device of this instance.
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let has = |name: &CStr| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let extensions: Vec<_> = EXTENSIONS.iter().filter(|name| has(name)).map(|name| name.as_ptr()).collect();
        let mut core = (vk::PhysicalDeviceVulkan11Features::default(), vk::PhysicalDeviceVulkan12Features::default());
        let mut newest = vk::PhysicalDeviceVulkan13Features::default();
        let mut provoking = vk::PhysicalDeviceProvokingVertexFeaturesEXT::default();
        let mut lines = vk::PhysicalDeviceLineRasterizationFeaturesEXT::default();
        let mut borders = vk::PhysicalDeviceCustomBorderColorFeaturesEXT::default();
        let mut clock = vk::PhysicalDeviceShaderClockFeaturesKHR::default();
        let mut interlock = vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT::default();
        let mut capture = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
        let mut features =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut core.0).push_next(&mut core.1).push_next(&mut newest);
        let optional: [(_, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 6] = [
            (ext::transform_feedback::NAME, &mut capture),
            (ext::provoking_vertex::NAME, &mut provoking),
            (ext::line_rasterization::NAME, &mut lines),
            (ext::custom_border_color::NAME, &mut borders),
            (khr::shader_clock::NAME, &mut clock),
            (ext::fragment_shader_interlock::NAME, &mut interlock),
        ];
        for (_, structure) in optional.into_iter().filter(|(name, _)| has(name)) {
            features = features.push_next(structure);
        }
        // SAFETY: the chain holds only structures that the device knows.
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let mut float_controls = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut float_controls).push_next(&mut subgroups);
        // SAFETY: every device of Vulkan 1.3 knows the structures.
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        let limits = properties.properties.limits;
        options.max_uniform_buffer_range = Some(limits.max_uniform_buffer_range);
        options.preserve_float32 = float_controls.shader_signed_zero_inf_nan_preserve_float32 != 0;
        options.preserve_float64 = float_controls.shader_signed_zero_inf_nan_preserve_float64 != 0;
        let locations = (limits.max_tessellation_evaluation_input_components / 4) as u16;
        let backend = Backend::default()
            .with_options(options)
            .without_indexing(unindexed(&features.features))
            .with_locations(locations);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        // SAFETY: the features and extensions are the device's own, and the family has a queue.
        let (pool, queue, memory, device) = unsafe {
            let device = instance.create_device(physical, &info, None)?;
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            (pool, device.get_device_queue(family, 0), instance.get_physical_device_memory_properties(physical), device)
        };
        let captures = capture.transform_feedback != 0 && counts_captures(instance, physical);
        let feedback = captures.then(|| ext::transform_feedback::Device::new(instance, &device).fp().clone());
        Ok(Self {
            _entry: entry,
            instance: instance.clone(),
            physical,
            device,
            queue,
            pool,
            memory,
            viewports: limits.max_viewports,
            last_provokes: provoking.provoking_vertex_last != 0,
            bresenham_lines: lines.bresenham_lines != 0,
            custom_borders: borders.custom_border_colors != 0,
            feedback,
            pipelines: HashMap::new(),
            samples: HashMap::new(),
            lacking: Lacking::new(subgroups.supported_operations, &interlock),
            backend,
        })
    }

    /// Skips the case if the device cannot run a module.
    pub fn check_capabilities(&self, module: &spirv::Module) -> Result<(), Stop> {
        match self.lacking.needed_by(module) {
            Some(capability) => Err(Stop::Skip(format!("the device lacks the capability {capability:?}"))),
            None => Ok(()),
        }
    }

    /// What the device allows of such an image, or `ERROR_FORMAT_NOT_SUPPORTED`.
    pub(super) fn image_limits(
        &self,
        format: vk::Format,
        kind: vk::ImageType,
        usage: vk::ImageUsageFlags,
    ) -> VkResult<vk::ImageFormatProperties> {
        let tiling = vk::ImageTiling::OPTIMAL;
        let flags = vk::ImageCreateFlags::empty();
        // SAFETY: `physical` is a device of this instance.
        unsafe {
            self.instance.get_physical_device_image_format_properties(self.physical, format, kind, tiling, usage, flags)
        }
    }

    /// Destroys the pipelines and the samples of the case that has ended.
    pub fn end_case(&mut self) {
        for (_, pipeline) in self.pipelines.drain() {
            pipeline.destroy(&self.device);
        }
        for (_, samples) in self.samples.drain() {
            samples.objects.destroy(&self.device);
        }
    }
}

/// Whether a device that has transform feedback also has its queries.
fn counts_captures(instance: &ash::Instance, physical: vk::PhysicalDevice) -> bool {
    let mut feedback = vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut feedback);
    // SAFETY: the device has the extension, and so knows the structure.
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    feedback.transform_feedback_queries != 0
}

fn unindexed(features: &vk::PhysicalDeviceFeatures) -> Indirect {
    let needs = [
        (Indirect::SAMPLERS, features.shader_sampled_image_array_dynamic_indexing),
        (Indirect::IMAGES, features.shader_storage_image_array_dynamic_indexing),
        (Indirect::BUFFERS, features.shader_uniform_buffer_array_dynamic_indexing),
        (Indirect::BUFFERS, features.shader_storage_buffer_array_dynamic_indexing),
    ];
    needs.into_iter().filter(|&(_, supported)| supported == 0).map(|(kind, _)| kind).collect()
}

/// A device of Vulkan 1.3, and its family of queues that draw and compute.
fn choose(instance: &ash::Instance, wanted: Option<&str>) -> Result<(vk::PhysicalDevice, u32), String> {
    let mut usable = Vec::new();
    // SAFETY: the instance is valid.
    for physical in unsafe { instance.enumerate_physical_devices() }.unwrap_or_default() {
        // SAFETY: `physical` is a device of this instance.
        let (properties, families) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let family =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE));
        if let Some(family) = family.filter(|_| properties.api_version >= vk::API_VERSION_1_3) {
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
            usable.push((name, physical, family as u32));
        }
    }
    let named = |part: &str| usable.iter().find(|(name, ..)| name.to_lowercase().contains(&part.to_lowercase()));
    match wanted.map_or_else(|| named("llvmpipe").or(usable.first()), named) {
        Some(&(_, physical, family)) => Ok((physical, family)),
        None if usable.is_empty() => Err(format!("no device has Vulkan 1.3: {INSTALL}")),
        None => {
            let names: Vec<_> = usable.iter().map(|(name, ..)| name.as_str()).collect();
            Err(format!("no Vulkan device is named `{}`; there are: {}", wanted.unwrap_or_default(), names.join("; ")))
        }
    }
}
