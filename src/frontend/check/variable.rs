//! Which storage and qualifiers a variable may have, and what they mean.

use super::layout::{LayoutEntry, LayoutId};
use super::qualifier::Written;
use super::{At, Checker};
use crate::Stage;
use crate::frontend::keywords::Words;
use crate::frontend::language::{self as feature, Feature, NEVER, since};
use crate::frontend::report::Checked;
use crate::nir::{Access, Contents, ImageFormat, Mode, Qualifiers, Type};
use crate::target::Extension::*;
use crate::target::Limit;

const GLOBAL_IN_OUT: Feature = since(
    130,
    300,
    &[ARB_explicit_attrib_location, ARB_fragment_coord_conventions, ARB_separate_shader_objects, EXT_gpu_shader4],
);

impl Checker<'_> {
    pub(super) fn storage_mode(&mut self, written: &Written) -> Checked<Mode> {
        let (stage, storage, here) = (self.language.stage, written.words & Words::STORAGE, written.at);
        if !self.scopes.is_global() {
            self.allow_only(written, Words::CONST | Words::PRECISION | Words::PRECISE, "a local variable")?;
            return Ok(if storage.is_empty() { Mode::Local } else { Mode::Constant });
        }
        if storage.intersects(Words::ATTRIBUTE | Words::VARYING) && written.words.contains(Words::LAYOUT) {
            let needed = feature::only_with(&[ARB_fragment_coord_conventions, EXT_separate_shader_objects]);
            self.require(needed, here, format_args!("`layout` together with `{}`", storage.spelling()))?;
        }
        Ok(match (storage, stage) {
            _ if storage.is_empty() => Mode::Global,
            (Words::CONST, _) => Mode::Constant,
            (Words::UNIFORM, _) => Mode::Uniform,
            (Words::SHARED, Stage::Compute) => Mode::Shared,
            (Words::ATTRIBUTE, Stage::Vertex) | (Words::VARYING, Stage::Fragment) => Mode::Input,
            (Words::VARYING, _) if stage != Stage::Compute => Mode::Output,
            (Words::IN | Words::OUT, _) if stage != Stage::Compute => {
                self.require(GLOBAL_IN_OUT, here, format_args!("global `{}` variables", storage.spelling()))?;
                if storage == Words::IN { Mode::Input } else { Mode::Output }
            }
            (Words::INOUT, Stage::Fragment) if self.has(feature::FRAMEBUFFER_FETCH) && self.has(feature::V130) => {
                Mode::Output
            }
            (_, Stage::Fragment) if storage == Words::VARYING | Words::OUT && self.has(feature::GPU_SHADER4) => {
                Mode::Output
            }
            (Words::BUFFER, _) => bail!(self, QUALIFIER, here, "a `buffer` variable must be in a block"),
            _ if storage.bits().count_ones() > 1 => {
                bail!(self, QUALIFIER, here, "a variable takes one storage qualifier")
            }
            _ => bail!(self, WRONG_STAGE, here, "a {stage} shader cannot declare `{}` variables", storage.spelling()),
        })
    }

    pub(super) fn variable_qualifiers(
        &mut self,
        written: &Written,
        name: At,
        ty: Type,
        mode: Mode,
    ) -> Checked<Qualifiers> {
        let contents = self.ir.types.summary(ty).contents;
        let is_stored = !contents.intersects(Contents::OPAQUE) || mode == Mode::Uniform;
        ensure!(is_stored, self, OPAQUE, name, "{} must be a uniform or a parameter", self.show(ty));
        let is_subroutine = written.words.contains(Words::SUBROUTINE);
        let agrees =
            is_subroutine == contents.contains(Contents::SUBROUTINE) && (!is_subroutine || mode == Mode::Uniform);
        ensure!(
            agrees && written.subroutine_types.is_empty(),
            self,
            SUBROUTINE,
            name,
            "expected `subroutine uniform` and a subroutine type"
        );
        let mut qualifiers = Qualifiers {
            precision: self.precision_of(written, ty, name)?,
            precise: written.words.contains(Words::PRECISE),
            ..Qualifiers::default()
        };
        if mode == Mode::Local {
            return Ok(qualifiers);
        }
        qualifiers.fetch = written.words.contains(Words::INOUT);
        qualifiers.access = self.access_of(written, ty, false)?;
        self.apply_varying_words(written, mode, &mut qualifiers)?;
        if matches!(mode, Mode::Input | Mode::Output) {
            self.inherit_output_defaults(mode, &mut qualifiers);
            for entry in &written.layout {
                self.apply_varying_layout(entry, mode, &mut qualifiers)?;
            }
            self.apply_xfb_stride(written, &qualifiers)?;
            let per_vertex = self.is_per_vertex(mode, qualifiers.patch);
            let element = self.ir.types.as_array(ty).filter(|_| per_vertex).map_or(ty, |(element, _)| element);
            self.check_varying(element, mode, &qualifiers, name, false)?;
            self.check_component(element, &qualifiers, qualifiers.location.is_some(), name)?;
        } else {
            for entry in &written.layout {
                self.apply_uniform_layout(entry, ty, mode, &mut qualifiers)?;
            }
        }
        if self.ir.types.innermost(ty).as_image().is_some() {
            self.check_image(&qualifiers, name)?;
        } else if contents.contains(Contents::ATOMIC) {
            self.place_counter(&mut qualifiers, self.element_count(ty), name)?;
        }
        Ok(qualifiers)
    }

    fn apply_uniform_layout(
        &mut self,
        entry: &LayoutEntry,
        ty: Type,
        mode: Mode,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        let (element, count) = (self.ir.types.innermost(ty), self.element_count(ty));
        let is_counter = element == Type::ATOMIC_UINT;
        match (entry.id, element.as_image()) {
            _ if mode != Mode::Uniform => return Err(self.misplaced_layout(entry, "a variable of this storage")),
            (LayoutId::Location(location), _) if !is_counter => {
                self.require(feature::UNIFORM_LOCATIONS, entry.at, "locations of uniforms")?;
                self.check_below(
                    location.saturating_add(count - 1),
                    Limit::UniformLocations,
                    entry.at,
                    "the last location",
                )?;
                qualifiers.location = Some(location);
            }
            (LayoutId::Binding(binding), _) if is_counter => {
                self.check_bindings(binding, 1, Limit::AtomicCounterBufferBindings, entry.at)?;
                qualifiers.binding = Some(binding);
            }
            (LayoutId::Binding(binding), image) if image.or(element.as_sampler()).is_some() => {
                let limit = if image.is_some() { Limit::ImageUnits } else { Limit::CombinedTextureImageUnits };
                self.check_bindings(binding, count, limit, entry.at)?;
                qualifiers.binding = Some(binding);
            }
            (LayoutId::Offset(offset), _) if is_counter => qualifiers.offset = Some(offset),
            (LayoutId::Format(format), Some(image)) => {
                ensure!(
                    format.texel() == image.texel,
                    self,
                    LAYOUT,
                    entry.at,
                    "`{}` is not a format of {}",
                    format.name(),
                    self.show(element)
                );
                qualifiers.format = Some(format);
            }
            _ => return Err(self.misplaced_layout(entry, &format!("a uniform of type {}", self.show(ty)))),
        }
        Ok(())
    }

    fn check_image(&mut self, qualifiers: &Qualifiers, name: At) -> Checked<()> {
        let one_way = qualifiers.access.intersects(Access::READONLY | Access::WRITEONLY);
        match qualifiers.format {
            None if qualifiers.access.contains(Access::WRITEONLY) => {
                self.require(feature::DESKTOP, name, "images without a format")
            }
            None => {
                let needed = since(NEVER, NEVER, &[EXT_shader_image_load_formatted]);
                self.require(needed, name, "images that lack a format and are not `writeonly`")
            }
            Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui) => Ok(()),
            Some(_) if one_way => Ok(()),
            Some(format) => self.require(
                feature::DESKTOP,
                name,
                format_args!("`{}` images that are both read and written", format.name()),
            ),
        }
    }

    /// Gives `count` counters their offset, and moves their binding's next offset past them.
    fn place_counter(&mut self, qualifiers: &mut Qualifiers, count: u32, name: At) -> Checked<()> {
        let Some(binding) = qualifiers.binding else {
            bail!(self, LAYOUT, name, "an atomic counter needs a `binding`")
        };
        let next = self.defaults.counter_offsets.entry(binding).or_default();
        let offset = *qualifiers.offset.get_or_insert(*next);
        let end = offset.saturating_add(count.saturating_mul(4));
        *next = end;
        ensure!(
            offset.is_multiple_of(4),
            self,
            LAYOUT,
            name,
            "a counter's offset must be a multiple of 4, not {offset}"
        );
        self.check_at_most(end, Limit::AtomicCounterBufferSize, name, "the counter buffer's size")
    }

    /// `layout(binding = 0, offset = 8) uniform atomic_uint;`
    pub(super) fn set_default_counter_offset(&mut self, written: &Written, at: At) -> Checked<()> {
        let (mode, mut qualifiers) = (self.storage_mode(written)?, Qualifiers::default());
        for entry in &written.layout {
            self.apply_uniform_layout(entry, Type::ATOMIC_UINT, mode, &mut qualifiers)?;
        }
        self.place_counter(&mut qualifiers, 0, at)
    }
}
