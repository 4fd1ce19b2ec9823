//! The rules for inputs and outputs, whether they stand alone or in a block.

use super::layout::{LayoutEntry, LayoutId};
use super::qualifier::Written;
use super::{At, Checker};
use crate::Stage;
use crate::frontend::keywords::Words;
use crate::frontend::language::{self as feature, NEVER, since};
use crate::frontend::report::Checked;
use crate::nir::{Contents, Interpolation, Mode, Numeric, Qualifiers, Type};
use crate::target::{Extension, Limit};

impl Checker<'_> {
    /// Whether variables of this mode pass between two shaders, rather than to or from fixed function.
    fn is_between_stages(&self, mode: Mode) -> bool {
        match mode {
            Mode::Input => self.language.stage != Stage::Vertex,
            Mode::Output => self.language.stage != Stage::Fragment,
            _ => false,
        }
    }

    /// Whether variables of this mode are arrays with an element for each vertex.
    pub(super) fn is_per_vertex(&self, mode: Mode, patch: bool) -> bool {
        use Stage::*;
        !patch
            && matches!(
                (mode, self.language.stage),
                (Mode::Input, TessControl | TessEvaluation | Geometry) | (Mode::Output, TessControl)
            )
    }

    /// Applies interpolation, auxiliary storage and `invariant`.
    pub(super) fn apply_varying_words(
        &mut self,
        written: &Written,
        mode: Mode,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        let (words, here) = (written.words, written.at);
        let stated = words & (Words::INTERPOLATION | Words::AUXILIARY);
        let is_varying = stated.is_empty() || self.is_between_stages(mode);
        ensure!(is_varying, self, QUALIFIER, here, "only what passes between stages can be `{}`", stated.spelling());
        if words.contains(Words::VARYING) && !self.has(feature::GPU_SHADER4) {
            let extra = stated - Words::CENTROID;
            ensure!(
                extra.is_empty(),
                self,
                QUALIFIER,
                here,
                "`{}` goes with `in` or `out`, not `varying`",
                extra.spelling()
            );
        }
        if words.contains(Words::PATCH) {
            let fits = matches!(
                (mode, self.language.stage),
                (Mode::Output, Stage::TessControl) | (Mode::Input, Stage::TessEvaluation)
            );
            ensure!(
                fits,
                self,
                QUALIFIER,
                here,
                "only a control shader's outputs and an evaluation shader's inputs can be `patch`"
            );
        }
        if words.contains(Words::INVARIANT) {
            self.check_invariant(mode, here)?;
        }
        qualifiers.interpolation = written.interpolation().or(qualifiers.interpolation);
        qualifiers.sampling = written.sampling().unwrap_or(qualifiers.sampling);
        qualifiers.patch |= words.contains(Words::PATCH);
        qualifiers.invariant |= words.contains(Words::INVARIANT);
        Ok(())
    }

    pub(super) fn check_invariant(&mut self, mode: Mode, at: At) -> Checked<()> {
        let version = self.language.version;
        let allowed = match mode {
            Mode::Output => self.is_between_stages(mode) || version.at_least(130, 100),
            _ => self.is_between_stages(mode) && !version.at_least(430, 300),
        };
        let what = if mode == Mode::Input { "this input" } else { "this variable" };
        ensure!(allowed, self, INVARIANT, at, "{what} cannot be `invariant` in {version}");
        Ok(())
    }

    pub(super) fn inherit_output_defaults(&self, mode: Mode, qualifiers: &mut Qualifiers) {
        if mode == Mode::Output && self.is_between_stages(mode) {
            (qualifiers.stream, qualifiers.xfb_buffer) = (self.defaults.stream, self.defaults.xfb_buffer);
        }
    }

    pub(super) fn apply_varying_layout(
        &mut self,
        entry: &LayoutEntry,
        mode: Mode,
        qualifiers: &mut Qualifiers,
    ) -> Checked<()> {
        let (between, here) = (self.is_between_stages(mode), entry.at);
        let (captured, colour) = (mode == Mode::Output && between, mode == Mode::Output && !between);
        match entry.id {
            LayoutId::Location(location) => {
                let needed = if between { feature::VARYING_LOCATIONS } else { feature::ATTRIBUTE_LOCATIONS };
                self.require(needed, here, "a location on this variable")?;
                qualifiers.location = Some(location);
            }
            LayoutId::Component(component) => qualifiers.component = Some(component),
            LayoutId::Index(index) if colour => {
                ensure!(index <= 1, self, LAYOUT, here, "`index` must be 0 or 1");
                qualifiers.index = Some(index);
            }
            LayoutId::Stream(stream) if captured && self.language.stage == Stage::Geometry => {
                self.check_below(stream, Limit::VertexStreams, here, "the stream")?;
                qualifiers.stream = stream;
            }
            LayoutId::XfbBuffer(buffer) if captured => {
                self.check_below(buffer, Limit::TransformFeedbackBuffers, here, "the buffer")?;
                qualifiers.xfb_buffer = Some(buffer);
            }
            LayoutId::XfbOffset(offset) if captured => {
                qualifiers.xfb_offset = Some(offset);
                qualifiers.xfb_buffer.get_or_insert(0);
            }
            LayoutId::XfbStride(_) if captured => {}
            _ => {
                let what = format!(
                    "a {} shader's {}",
                    self.language.stage,
                    if mode == Mode::Input { "input" } else { "output" }
                );
                return Err(self.misplaced_layout(entry, &what));
            }
        }
        Ok(())
    }

    /// Checks the type of an input or output, without its dimension of vertices.
    pub(super) fn check_varying(
        &mut self,
        ty: Type,
        mode: Mode,
        qualifiers: &Qualifiers,
        name: At,
        in_block: bool,
    ) -> Checked<()> {
        let (stage, types) = (self.language.stage, &self.ir.types);
        let (contents, innermost) = (types.summary(ty).contents, types.innermost(ty));
        let nests_too_deep = self.is_es() && !in_block && types.summary(ty).depth > 1;
        let forbidden = match (mode, stage) {
            (Mode::Input, Stage::Vertex) => Contents::BOOL | Contents::STRUCT,
            (Mode::Output, Stage::Fragment) => Contents::BOOL | Contents::STRUCT | Contents::MATRIX | Contents::WIDE,
            _ => Contents::BOOL,
        };
        let what = if mode == Mode::Input { "input" } else { "output" };
        let allowed = !contents.intersects(forbidden) && !nests_too_deep;
        ensure!(allowed, self, VARYING_TYPE, name, "a {stage} shader's {what} cannot have the type {}", self.show(ty));
        if contents.contains(Contents::INTEGER) {
            self.require(feature::INTEGERS, name, "integer inputs and outputs")?;
        }
        if contents.contains(Contents::STRUCT) {
            self.require(since(150, 300, &[]), name, "structures as inputs and outputs")?;
        }
        if (mode, stage) == (Mode::Input, Stage::Vertex) {
            if innermost != ty {
                self.require(since(150, NEVER, &[]), name, "arrays as vertex inputs")?;
            }
            if contents.contains(Contents::WIDE | Contents::FLOAT) {
                self.require(
                    since(410, NEVER, &[Extension::ARB_vertex_attrib_64bit]),
                    name,
                    "doubles as vertex inputs",
                )?;
            }
        }
        let is_interpolated = match (mode, stage) {
            (Mode::Input, Stage::Fragment) => true,
            (Mode::Output, Stage::Vertex) => self.language.version.number == 300,
            _ => false,
        };
        if is_interpolated
            && contents.intersects(Contents::INTEGER | Contents::WIDE)
            && qualifiers.interpolation != Some(Interpolation::Flat)
        {
            let reported = error!(self, NOT_FLAT, name, "{} cannot be interpolated", self.show(ty));
            self.report.help(|| Some("declare it `flat`".into()));
            return Err(reported);
        }
        ensure!(
            qualifiers.index.is_none() || qualifiers.location.is_some(),
            self,
            LAYOUT,
            name,
            "`index` needs a `location`"
        );
        qualifiers.xfb_offset.map_or(Ok(()), |offset| self.check_xfb_offset(offset, ty, name))
    }

    pub(super) fn xfb_alignment(&self, ty: Type) -> u32 {
        if self.ir.types.contains(ty, Contents::WIDE) { 8 } else { 4 }
    }

    pub(super) fn check_xfb_offset(&mut self, offset: u32, ty: Type, name: At) -> Checked<()> {
        ensure!(
            !self.ir.types.contains(ty, Contents::UNSIZED),
            self,
            UNSIZED_ARRAY,
            name,
            "an array with `xfb_offset` needs a size"
        );
        let alignment = self.xfb_alignment(ty);
        ensure!(
            offset.is_multiple_of(alignment),
            self,
            LAYOUT,
            name,
            "`xfb_offset` must be a multiple of {alignment} here, not {offset}"
        );
        Ok(())
    }

    pub(super) fn check_component(
        &mut self,
        ty: Type,
        qualifiers: &Qualifiers,
        has_location: bool,
        name: At,
    ) -> Checked<()> {
        let Some(component) = qualifiers.component else { return Ok(()) };
        ensure!(has_location, self, LAYOUT, name, "`component` needs a `location`");
        let Some(Numeric { scalar, rows, columns: 1 }) = self.ir.types.innermost(ty).numeric() else {
            bail!(self, LAYOUT, name, "`component` does not apply to {}", self.show(ty));
        };
        let width = if scalar.is_64_bit() { 2 } else { 1 };
        let fits = component % width == 0 && component + width * u32::from(rows) <= 4;
        ensure!(fits, self, LAYOUT, name, "{} cannot start at component {component}", self.show(ty));
        Ok(())
    }
}
