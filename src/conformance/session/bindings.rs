//! Fills a variant's descriptors: from the binding map to the state tracker's units and binding points.

use glslink::Stage;
use glslink::linker::Interface;
use glslink::nir::{Dim, Texture};
use glslink::spirv::{Binding, BindingKind, Module};
use glslink::st::{TextureKey, Variant};

use super::Session;
use super::textures::{NEAREST, TextureObject};
use crate::conformance::format::Format;
use crate::conformance::image::Image;
use crate::conformance::vulkan::Descriptor;
use crate::conformance::{Run, Stop};

/// The size of the buffer that stands in for one that the case did not bind.
const UNBOUND_SIZE: u32 = 1024;

impl Session<'_> {
    pub(super) fn update_texture_keys(&mut self) {
        for &stage in Stage::ALL {
            let units = self.gl.stage_executable(stage).map(|it| it.sampler_units(stage)).unwrap_or_default();
            let mut key = TextureKey::default();
            for (sampler, unit) in units.iter().enumerate().take(key.depth_modes.len()) {
                let Some(texture) = self.textures.get(unit).and_then(|objects| objects.last()) else { continue };
                key.depth_modes[sampler] = texture.depth_mode;
                key.yuv |= u32::from(texture.yuv) << sampler;
                for (mask, clamp) in key.clamp.iter_mut().zip(texture.clamp) {
                    *mask |= u32::from(clamp) << sampler;
                }
            }
            *self.key.textures_mut(stage) = key;
        }
    }

    pub(super) fn descriptors(&mut self, variant: &Variant<Module>) -> Run<Vec<(u32, Vec<Descriptor>)>> {
        let mut all: Vec<(u32, Vec<Descriptor>)> = Vec::new();
        for (stage, module) in variant.stages() {
            for binding in &module.map.bindings {
                // In the portable layout, an earlier stage may have filled it.
                if all.iter().any(|&(filled, _)| filled == binding.binding) {
                    continue;
                }
                let indices = binding.index as usize..(binding.index + binding.count) as usize;
                let elements = indices.map(|index| self.descriptor(stage.stage(), module, binding, index));
                all.push((binding.binding, elements.collect::<Run<_>>()?));
            }
        }
        Ok(all)
    }

    fn descriptor(&mut self, stage: Stage, module: &Module, binding: &Binding, index: usize) -> Run<Descriptor> {
        if binding.kind == BindingKind::Framebuffer {
            return self.input_attachment(index);
        }
        let uniform = |mut bytes: Vec<u8>| {
            bytes.resize(binding.size.unwrap_or(0) as usize, 0);
            Ok(Descriptor::Uniform(bytes))
        };
        if let (Some(image), Some(texture)) = (self.pixels.image_of(&binding.name), binding.texture) {
            return Ok(Descriptor::Sampled(image, texture, NEAREST));
        }
        let Some(program) = self.gl.stage_executable(stage).filter(|_| binding.kind != BindingKind::State) else {
            return uniform(self.fixed.bytes(&module.map.state));
        };
        // An element of an array that is not active has no entry.
        let entry = |table: Vec<u32>| table.get(index).copied().unwrap_or(u32::MAX);
        let point = |interface| (interface, entry(program.buffer_bindings(stage, interface)));
        match (binding.kind, binding.texture) {
            (BindingKind::Uniforms | BindingKind::StorageUniforms, _) => uniform(program.values().block.clone()),
            (BindingKind::UniformBlock, _) => {
                let buffer = self.buffers.get(&point(Interface::UniformBlock));
                uniform(buffer.map(|&buffer| self.memory.buffers[buffer].clone()).unwrap_or_default())
            }
            (BindingKind::StorageBlock, _) => self.storage(point(Interface::ShaderStorageBlock)),
            (BindingKind::CounterBuffer, _) => self.storage(point(Interface::AtomicCounterBuffer)),
            (_, Some(Texture { dim: Dim::Buffer | Dim::Multisample, .. })) | (_, None) => {
                Err(Stop::Skip(format!("the runner has nothing to bind to `{}`", binding.name)))
            }
            (BindingKind::Sampler, Some(texture)) => self.sampled(entry(program.sampler_units(stage)), texture),
            (_, Some(texture)) => {
                let bound = self.image_units.get(&entry(program.image_units(stage))).copied();
                let bound = bound.filter(|&image| self.memory.images[image].dim == texture.dim);
                Ok(Descriptor::StorageImage(bound.map_or_else(|| self.black(texture), Ok)?, texture))
            }
        }
    }

    fn input_attachment(&self, draw_buffer: usize) -> Run<Descriptor> {
        match self.draw_framebuffer.colors.get(draw_buffer) {
            Some(&Some(image)) if self.memory.images[image].samples == 1 => Ok(Descriptor::InputAttachment(image)),
            _ => Err(Stop::Skip("the runner fetches only from a draw buffer that has one sample".into())),
        }
    }

    fn storage(&mut self, (interface, binding): (Interface, u32)) -> Run<Descriptor> {
        let bound = self.buffers.get(&(interface, binding)).copied();
        bound.map_or_else(|| self.new_buffer(interface, binding, UNBOUND_SIZE), Ok).map(Descriptor::Storage)
    }

    fn sampled(&mut self, unit: u32, texture: Texture) -> Run<Descriptor> {
        let objects = self.textures.get(&unit).into_iter().flatten();
        let dim = if texture.dim == Dim::ExternalYuv { Dim::External } else { texture.dim };
        Ok(match objects.rev().find(|it| it.target == (dim, texture.arrayed)).filter(|it| self.is_complete(it)) {
            Some(object) => Descriptor::Sampled(object.image, texture, object.device_sampler()),
            None => Descriptor::Sampled(self.black(texture)?, texture, NEAREST),
        })
    }

    fn is_complete(&self, TextureObject { image, sampler, .. }: &TextureObject) -> bool {
        let Image { width, height, levels, .. } = self.memory.images[*image];
        sampler.mipmaps.is_none() || levels > width.max(height).ilog2().min(sampler.max_level)
    }

    /// What OpenGL reads where no complete texture is bound.
    fn black(&mut self, texture: Texture) -> Run<usize> {
        let format = if texture.shadow { Format::SHADOW } else { Format::holding(texture.texel)? };
        let layers = if texture.dim == Dim::Cube { 6 } else { 1 };
        Ok(self.add_image(Image::new(format, texture.dim, [1, 1, layers], 1, |_| [0.0, 0.0, 0.0, 1.0])?))
    }
}
