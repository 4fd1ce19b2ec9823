//! Textures, images, and reads of the framebuffer.

use spirv::{Capability, Decoration, ImageFormat as Format, ImageOperands, Op as Spv, Scope, StorageClass};

use super::bindings::Resource;
use super::code::Translator;
use super::declared::Descriptor;
use super::error::{not_finalized, unsupported};
use super::lanes::{Lane, Lanes};
use super::map::BindingKind;
use super::writer::{Id, Words};
use crate::Stage;
use crate::nir::{
    Access, Dim, ImageAccess, ImageFormat, ImageOp, Io, Mode, Op, Scalar, Slot, Tex, TexOp, TexSources as Source,
    Texture, Value, ValueType, Variable,
};
use crate::st::Error;

const CLASS: StorageClass = StorageClass::UniformConstant;

/// The optional operands of an image instruction, which must be added in the order of their bits.
#[derive(Default)]
struct Extras {
    mask: u32,
    operands: Words,
}

impl Extras {
    fn add(&mut self, bit: ImageOperands, operand: Option<Id>) {
        self.mask |= operand.map_or(0, |_| bit.bits());
        self.operands.extend(operand);
    }

    fn after(self, leading: impl IntoIterator<Item = Id>) -> Words {
        leading.into_iter().chain((self.mask != 0).then_some(self.mask)).chain(self.operands).collect()
    }
}

impl Translator<'_> {
    /// The type of a sampled image, or with a format of a storage image.
    fn image_type(&mut self, texture: Texture, format: Option<Format>) -> Id {
        use Capability::*;
        let (dim, capabilities) = match (texture.dim, texture.arrayed) {
            (Dim::D1, _) => (spirv::Dim::Dim1D, [Sampled1D, Image1D]),
            (Dim::D3, _) => (spirv::Dim::Dim3D, [Shader; 2]),
            (Dim::Cube, false) => (spirv::Dim::DimCube, [Shader; 2]),
            (Dim::Cube, true) => (spirv::Dim::DimCube, [SampledCubeArray, ImageCubeArray]),
            (Dim::Buffer, _) => (spirv::Dim::DimBuffer, [SampledBuffer, ImageBuffer]),
            (Dim::Multisample, true) => (spirv::Dim::Dim2D, [Shader, ImageMSArray]),
            _ => (spirv::Dim::Dim2D, [Shader; 2]),
        };
        let (storage, multisampled) = (format.is_some(), texture.dim == Dim::Multisample);
        self.w.require(capabilities[usize::from(storage)]);
        self.w.require(if storage && multisampled { StorageImageMultisample } else { Shader });
        let [depth, arrayed, multisampled] = [texture.shadow, texture.arrayed, multisampled].map(u32::from);
        let (texel, format) = (self.w.stored_type(texture.texel), format.unwrap_or(Format::Unknown) as u32);
        self.w.ty(Spv::TypeImage, &[texel, dim as u32, depth, arrayed, multisampled, 1 + u32::from(storage), format])
    }

    /// A pointer to the sampler or image that an instruction takes first, and its type.
    fn handle(&mut self, kind: BindingKind, base: u16, dim: Dim, ty: Id, value: Value) -> Result<Id, Error> {
        let descriptor = match self.handles.get(&(kind, base.into())) {
            Some(&descriptor) => descriptor,
            None => self.declare_handle(kind, base.into(), ty)?,
        };
        let indexing = match (kind, dim) {
            (BindingKind::Sampler, Dim::Buffer) => Capability::UniformTexelBufferArrayDynamicIndexing,
            (BindingKind::Sampler, _) => Capability::SampledImageArrayDynamicIndexing,
            (_, Dim::Buffer) => Capability::StorageTexelBufferArrayDynamicIndexing,
            _ => Capability::StorageImageArrayDynamicIndexing,
        };
        let element = self.element(descriptor, base, self.f.operand(value, 0), indexing);
        Ok(self.w.access(CLASS, ty, descriptor.variable, element.as_slice()))
    }

    fn bind_handle(&mut self, resource: Resource<'_>, ty: Id) -> Result<Descriptor, Error> {
        let descriptor = self.declare_descriptor(&resource, resource.name, CLASS, ty)?;
        let indices = resource.first..resource.first + resource.count;
        self.handles.extend(indices.map(|index| ((resource.kind, index), descriptor)));
        Ok(descriptor)
    }

    fn declare_handle(&mut self, kind: BindingKind, first: u32, ty: Id) -> Result<Descriptor, Error> {
        let (shader, types) = (self.shader, &self.shader.types);
        let texture_of = |it: &Variable| match kind {
            BindingKind::Sampler => types.innermost(it.ty).as_sampler().filter(|_| it.placement.sampler == first),
            _ => types.innermost(it.ty).as_image().filter(|_| it.placement.image == first),
        };
        let found = shader.variables.of_mode(Mode::Uniform).find_map(|(_, it)| Some((it, texture_of(it)?)));
        let (uniform, texture) =
            found.ok_or_else(|| unsupported("a sampler or image that the shader does not declare"))?;
        let count = types.elements(uniform.ty);
        let descriptor = self.bind_handle(
            Resource { name: &uniform.name, kind, first, count, size: None, texture: Some(texture) },
            ty,
        )?;
        if kind == BindingKind::Image {
            self.decorate_access(descriptor.variable, uniform.qualifiers.access);
        }
        Ok(descriptor)
    }

    /// Appends an instruction that gives a signed or unsigned texel, and makes an IR value of it.
    fn texel(&mut self, op: Spv, texel: Scalar, ty: ValueType, operands: &[Id]) -> Id {
        let (scalar, whole) = (self.w.stored_type(texel), ty.with_lanes(4));
        let (from, to) = (self.w.vector_type(scalar, 4), self.w.value_type(whole));
        let loaded = self.w.op(op, from, operands);
        let value = self.w.bitcast(loaded, from, to);
        self.w.part(value, whole, 0, ty.lanes)
    }

    fn query(&mut self, op: Spv, value: Value, operands: &[Id]) -> Id {
        self.w.require(Capability::ImageQuery);
        self.w.typed(op, self.f.ty(value), operands)
    }

    pub fn tex(&mut self, tex: Tex, value: Value) -> Result<Id, Error> {
        let (ty, Texture { dim, texel, .. }) = (self.f.ty(value), tex.texture);
        if dim == Dim::Rect || tex.sources.contains(Source::PROJECTOR) {
            return Err(not_finalized(Op::Tex(tex)));
        }
        let image_type = self.image_type(tex.texture, None);
        let held = if dim == Dim::Buffer { image_type } else { self.w.ty(Spv::TypeSampledImage, &[image_type]) };
        let pointer = self.handle(BindingKind::Sampler, tex.base, dim, held, value)?;
        let mut handle = self.w.pure(Spv::Load, held, &[pointer]);
        if dim != Dim::Buffer && !matches!(tex.op, TexOp::Sample | TexOp::Gather | TexOp::QueryLod) {
            handle = self.w.op(Spv::Image, image_type, &[handle]);
        }
        let operands = self.operands(value);
        let source = |source| tex.position(source).map(|position| operands[position]);
        let has_levels = !matches!(dim, Dim::Buffer | Dim::Multisample);
        let integer_level = has_levels.then(|| source(Source::LOD).unwrap_or_else(|| self.w.uint(0)));
        let mut leading: Words =
            [Some(handle), source(Source::COORDINATE), source(Source::COMPARATOR)].into_iter().flatten().collect();
        let (mut extras, compares) = (Extras::default(), tex.sources.contains(Source::COMPARATOR));
        let op = match tex.op {
            TexOp::Size => {
                leading.extend(integer_level);
                return Ok(self.query(
                    if has_levels { Spv::ImageQuerySizeLod } else { Spv::ImageQuerySize },
                    value,
                    &leading,
                ));
            }
            TexOp::Levels => return Ok(self.query(Spv::ImageQueryLevels, value, &leading)),
            TexOp::Samples => return Ok(self.query(Spv::ImageQuerySamples, value, &leading)),
            TexOp::QueryLod => return Ok(self.query(Spv::ImageQueryLod, value, &leading)),
            TexOp::Fetch => {
                extras.add(ImageOperands::LOD, integer_level);
                Spv::ImageFetch
            }
            TexOp::Gather if compares => Spv::ImageDrefGather,
            TexOp::Gather => {
                leading.push(self.w.uint(tex.component.into()));
                Spv::ImageGather
            }
            TexOp::Sample => match (self.choose_level(&mut extras, source), compares) {
                (true, false) => Spv::ImageSampleImplicitLod,
                (true, true) => Spv::ImageSampleDrefImplicitLod,
                (false, false) => Spv::ImageSampleExplicitLod,
                (false, true) => Spv::ImageSampleDrefExplicitLod,
            },
        };
        if let Some(position) = tex.position(Source::OFFSET) {
            self.add_offset(&mut extras, self.f.operand(value, position));
        }
        extras.add(ImageOperands::SAMPLE, source(Source::SAMPLE));
        let operands = extras.after(leading);
        Ok(if compares && tex.op == TexOp::Sample {
            self.w.typed(op, ty, &operands)
        } else {
            self.texel(op, texel, ty, &operands)
        })
    }

    /// Adds the operands that choose a level, and returns whether the hardware computes it.
    fn choose_level(&mut self, extras: &mut Extras, source: impl Fn(Source) -> Option<Id>) -> bool {
        if source(Source::DDX).is_some() {
            [Source::DDX, Source::DDY]
                .into_iter()
                .for_each(|gradient| extras.add(ImageOperands::GRAD, source(gradient)));
        } else if source(Source::LOD).is_some() || self.shader.stage != Stage::Fragment {
            // Outside a fragment shader there are no derivatives, and the computed level is 0.
            let level = source(Source::LOD).or(source(Source::BIAS));
            extras.add(ImageOperands::LOD, level.or_else(|| Some(self.w.splat(ValueType::FLOAT, 0))));
        } else {
            extras.add(ImageOperands::BIAS, source(Source::BIAS));
            return true;
        }
        false
    }

    fn add_offset(&mut self, extras: &mut Extras, offset: Value) {
        let signed = self.w.stored_type(Scalar::Int);
        let ty = self.w.vector_type(signed, self.f.ty(offset).lanes);
        let Some(constant) = self.f.constant(offset) else {
            self.w.require(Capability::ImageGatherExtended);
            let offset = self.id(offset);
            return extras.add(ImageOperands::OFFSET, Some(self.w.op(Spv::Bitcast, ty, &[offset])));
        };
        let lanes: Words =
            constant.lanes().iter().map(|&bits| self.w.constant(Spv::Constant, signed, &[bits as u32])).collect();
        let offset = if let [lane] = lanes[..] { lane } else { self.w.constant(Spv::ConstantComposite, ty, &lanes) };
        extras.add(ImageOperands::CONST_OFFSET, Some(offset));
    }

    pub fn image(&mut self, image: ImageAccess, value: Value) -> Result<Id, Error> {
        let (ty, texel) = (self.f.ty(value), image.texture.texel);
        let format = self.format(image);
        let image_type = self.image_type(image.texture, Some(format));
        let pointer = self.handle(BindingKind::Image, image.base, image.texture.dim, image_type, value)?;
        let mut operands = self.operands(value);
        let sample = (image.texture.dim == Dim::Multisample && operands.len() > 2).then(|| operands.remove(2));
        let scalar = self.w.stored_type(texel);
        if let ImageOp::Atomic(atomic) = image.op {
            let (class, own) = (self.w.pointer(StorageClass::Image, scalar), self.w.value_type(ty));
            let address = [pointer, operands[1], sample.unwrap_or_else(|| self.w.uint(0))];
            let pointer = self.w.op(Spv::ImageTexelPointer, class, &address);
            let data: Words = operands[2..].iter().map(|&data| self.w.bitcast(data, own, scalar)).collect();
            let old = self.atomic(atomic, scalar, pointer, Scope::Device, &data);
            return Ok(self.w.bitcast(old, scalar, own));
        }
        operands[0] = self.w.op(Spv::Load, image_type, &[pointer]);
        let mut extras = Extras::default();
        extras.add(ImageOperands::SAMPLE, sample);
        let without_format = |capability| if format == Format::Unknown { capability } else { Capability::Shader };
        Ok(match image.op {
            ImageOp::Size => self.query(Spv::ImageQuerySize, value, &operands),
            ImageOp::Samples => self.query(Spv::ImageQuerySamples, value, &operands),
            ImageOp::Store => {
                self.w.require(without_format(Capability::StorageImageWriteWithoutFormat));
                let (from, to) = (self.w.value_type(ValueType::new(texel.kind(), 4)), self.w.vector_type(scalar, 4));
                operands[2] = self.w.bitcast(operands[2], from, to);
                self.w.void(Spv::ImageWrite, &extras.after(operands));
                0
            }
            _ => {
                self.w.require(without_format(Capability::StorageImageReadWithoutFormat));
                self.texel(Spv::ImageRead, texel, ty, &extras.after(operands))
            }
        })
    }

    fn format(&mut self, image: ImageAccess) -> Format {
        macro_rules! formats {
            ($($basic:ident)*; $($extended:ident)*) => {
                match image.format {
                    $(Some(ImageFormat::$basic) => return Format::$basic,)*
                    $(Some(ImageFormat::$extended) => Format::$extended,)*
                    Some(ImageFormat::Rgb10A2ui) => Format::Rgb10a2ui,
                    None => return self.unstated_format(image),
                }
            };
        }
        let extended = formats! {
            Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rgba32i Rgba16i Rgba8i R32i Rgba32ui Rgba16ui Rgba8ui R32ui;
            Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8 Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm R8Snorm
            Rg32i Rg16i Rg8i R16i R8i Rg32ui Rg16ui Rg8ui R16ui R8ui
        };
        self.w.require(Capability::StorageImageExtendedFormats);
        extended
    }

    /// Atomic operations need a format, and only one can be right.
    fn unstated_format(&self, image: ImageAccess) -> Format {
        let is_atomic =
            |op| matches!(op, Op::Image(ImageAccess { op: ImageOp::Atomic(_), base, .. }) if base == image.base);
        match image.texture.texel {
            _ if image.access.contains(Access::WRITEONLY) || !self.f.has(is_atomic) => Format::Unknown,
            Scalar::Int => Format::R32i,
            Scalar::Uint => Format::R32ui,
            _ => Format::R32f,
        }
    }

    /// What a draw buffer holds, through an input attachment.
    pub fn read_framebuffer(&mut self, io: Io, ty: ValueType) -> Result<Lanes, Error> {
        let first = match io.slot {
            Slot::Builtin(_, buffer) => buffer.into(),
            Slot::Generic(buffer) | Slot::Patch(buffer) => buffer.into(),
        };
        let kind = BindingKind::Framebuffer;
        let descriptor = if let Some(&declared) = self.handles.get(&(kind, first)) {
            declared
        } else {
            self.w.require(Capability::InputAttachment);
            let texel = self.w.stored_type(io.scalar);
            let ty = self.w.ty(Spv::TypeImage, &[texel, spirv::Dim::DimSubpassData as u32, 0, 0, 0, 2, 0]);
            let resource = Resource { name: "gl_LastFragData", kind, first, count: 1, size: None, texture: None };
            let descriptor = self.bind_handle(resource, ty)?;
            self.w.decorate(descriptor.variable, Decoration::InputAttachmentIndex, &[first]);
            descriptor
        };
        let operands = [
            self.w.op(Spv::Load, descriptor.ty, &[descriptor.variable]),
            self.w.splat(ValueType::INT.with_lanes(2), 0),
        ];
        let color = self.texel(Spv::ImageRead, io.scalar, ty.with_lanes(4), &operands);
        Ok(Lane::range(color, 4, io.component, ty.lanes))
    }
}
