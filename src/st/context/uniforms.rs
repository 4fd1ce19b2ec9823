//! Setting and reading uniforms and block bindings.

use smallvec::SmallVec;

use super::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use super::locations::{Numbers, Storage};
use super::share::{View, wrong_name};
use super::upload::{copy_changed, upload};
use super::{Changes, Context, Executable, GlResult, UniformScalar, require};
use crate::linker::Interface;
use crate::nir::layout::scalar_size;
use crate::nir::{Numeric, Scalar};
use crate::target::{Api, Limit, Target};

/// The shape of each element of the values in one call.
#[derive(Clone, Copy)]
struct Shape {
    columns: u8,
    rows: u8,
    transpose: bool,
}

/// What a call changed.
#[derive(PartialEq, Eq)]
enum Changed {
    Nothing,
    Numbers,
    Units,
}

impl Context {
    /// The program that `glUniform*` sets: the current one, or else the bound pipeline's active one.
    #[inline]
    pub fn uniform_program(&self) -> GlResult<u32> {
        if self.current_program != 0 {
            return Ok(self.current_program);
        }
        let active = self.pipelines.get(&self.current_pipeline).map(|pipeline| pipeline.active_program());
        active.filter(|&name| name != 0).ok_or(InvalidOperation)
    }

    /// `glProgramUniform*v`: `values` holds whole elements of `lanes` scalars each. Location -1 is ignored.
    #[inline(always)]
    pub fn set_uniform<T: UniformScalar>(&mut self, program: u32, location: i32, lanes: u8, values: &[T]) -> GlResult {
        self.store(program, location, Shape { columns: 1, rows: lanes, transpose: false }, values)
    }

    /// `glProgramUniformMatrix*v`, for `[columns, rows]`. With `transpose`, each matrix is given row by row.
    #[inline(always)]
    pub fn set_uniform_matrix<T: UniformScalar>(
        &mut self,
        program: u32,
        location: i32,
        [columns, rows]: [u8; 2],
        transpose: bool,
        values: &[T],
    ) -> GlResult {
        // OpenGL ES 2.0 cannot transpose.
        if transpose && !self.target.newest_version().at_least(110, 300) {
            return self.executable(program).and(Err(InvalidValue));
        }
        self.store(program, location, Shape { columns, rows, transpose }, values)
    }

    #[inline(always)]
    fn store<T: UniformScalar>(&mut self, name: u32, location: i32, shape: Shape, values: &[T]) -> GlResult {
        let ty = Numeric { scalar: T::SCALAR, columns: shape.columns, rows: shape.rows };
        let size = usize::from(shape.columns) * usize::from(shape.rows);
        let is_plain = !shape.transpose && values.len().is_multiple_of(size) && cfg!(target_endian = "little");
        if is_plain && self.try_copy(name, location, ty, T::bytes(values)).is_some() {
            return Ok(());
        }
        self.check_and_store(name, location, shape, values)
    }

    /// The usual call, which is right and needs no conversion. For any other it does nothing.
    fn try_copy(&mut self, name: u32, location: i32, ty: Numeric, bytes: &[u8]) -> Option<()> {
        let View { programs, last_uploaded, unpublished, .. } = &mut self.view;
        if programs.get_index(*last_uploaded).is_none_or(|(&last, _)| last != name) {
            std::hint::cold_path();
            *last_uploaded = programs.get_index_of(&name)?;
        }
        let executable = programs[*last_uploaded].settled_executable_mut()?;
        let run =
            executable.code.uniforms.run(location).filter(|run| run.ty == ty && bytes.len() <= run.bytes as usize)?;
        if let Some(changed) = copy_changed(&mut executable.values.block, run.offset as usize, bytes) {
            executable.changes.add_bytes(changed);
            executable.note_unpublished(name, unpublished);
        }
        Some(())
    }

    #[inline(never)]
    fn check_and_store<T: UniformScalar>(&mut self, name: u32, location: i32, shape: Shape, values: &[T]) -> GlResult {
        let view = &mut self.view;
        let program = view.programs.get_mut(&name).ok_or_else(|| wrong_name(view.shaders.contains_key(&name)))?;
        let executable = program.executable_mut().ok_or(InvalidOperation)?;
        let changed = executable.store(&self.target, location, shape, values)?;
        if changed == Changed::Units {
            view.revision += 1;
        }
        if changed != Changed::Nothing {
            executable.note_unpublished(name, &mut view.unpublished);
        }
        Ok(())
    }

    /// `glGetUniform*v`: the scalars of one element, converted.
    pub fn uniform<T: UniformScalar>(&self, program: u32, location: i32) -> GlResult<Vec<T>> {
        let executable = self.executable(program)?;
        let values = executable.values();
        let (uniform, element) = executable.code.uniforms.locate(location).ok_or(InvalidOperation)?;
        let ty = match uniform.storage {
            Storage::Numbers(numbers) => numbers.ty,
            Storage::Samplers { unit } | Storage::Images { unit } => {
                return Ok(vec![T::from_integer(values.units[unit + element as usize].into())]);
            }
        };
        let convert = |bits: u64| match ty.scalar {
            Scalar::Float => T::from_float(f32::from_bits(bits as u32).into()),
            Scalar::Double => T::from_float(f64::from_bits(bits)),
            Scalar::Int => T::from_integer((bits as i32).into()),
            Scalar::Int64 => T::from_integer((bits as i64).into()),
            Scalar::Bool | Scalar::Uint | Scalar::Uint64 => T::from_integer(bits.into()),
        };
        let offsets = executable.resources()[Interface::Uniform][uniform.index as usize].scalar_offsets(element);
        Ok(offsets.map(|offset| convert(read(&values.block, offset, scalar_size(ty)))).collect())
    }

    /// `glUniformBlockBinding` or `glShaderStorageBlockBinding`, as `interface` says.
    pub fn set_block_binding(&mut self, program: u32, interface: Interface, index: u32, binding: u32) -> GlResult {
        let (list, limit) = match interface {
            Interface::UniformBlock => (0, self.limit(Limit::UniformBufferBindings)),
            Interface::ShaderStorageBlock => (1, self.limit(Limit::ShaderStorageBufferBindings)),
            _ => return Err(InvalidEnum),
        };
        let executable = self.program_mut(program)?.executable_mut().ok_or(InvalidValue)?;
        let stored =
            executable.bindings[list].get_mut(index as usize).filter(|_| binding < limit).ok_or(InvalidValue)?;
        if std::mem::replace(stored, binding) != binding {
            executable.changes.bindings = true;
            executable.is_unpublished = true;
            self.view.unpublished.insert(program);
        }
        Ok(())
    }

    /// What has changed in a program's uniforms and bindings since this context last asked; after a link, everything.
    pub fn take_changes(&mut self, program: u32) -> GlResult<Changes> {
        let executable = self.program_mut(program)?.executable_in_use_mut().ok_or(InvalidOperation)?;
        Ok(std::mem::take(&mut executable.changes))
    }
}

impl Executable {
    #[inline]
    fn store<T: UniformScalar>(&mut self, target: &Target, at: i32, shape: Shape, values: &[T]) -> GlResult<Changed> {
        let Some((uniform, first)) = self.code.uniforms.locate(at) else {
            let is_inactive = self.code.linked.inactive_locations().iter().any(|range| range.contains(&(at as u32)));
            return require(at == -1 || is_inactive, InvalidOperation).and(Ok(Changed::Nothing));
        };
        let size = usize::from(shape.columns) * usize::from(shape.rows);
        let room = (uniform.elements - first) as usize * size;
        require(size > 0 && values.len().is_multiple_of(size), InvalidValue)?;
        require(values.len() <= size || uniform.is_array, InvalidOperation)?;
        let values = &values[..values.len().min(room)];
        let (unit, limit) = match uniform.storage {
            Storage::Numbers(numbers) => return self.store_numbers(numbers, first, shape, values),
            Storage::Samplers { unit } => (unit, Limit::CombinedTextureImageUnits),
            Storage::Images { .. } if target.api() == Api::Es => return Err(InvalidOperation),
            Storage::Images { unit } => (unit, Limit::ImageUnits),
        };
        require(T::SCALAR == Scalar::Int && size == 1, InvalidOperation)?;
        self.store_units(unit + first as usize, target.limit(limit).max(0) as u64, values)
    }

    #[inline]
    fn store_numbers<T: UniformScalar>(
        &mut self,
        to: Numbers,
        first: u32,
        shape: Shape,
        values: &[T],
    ) -> GlResult<Changed> {
        require((to.ty.columns, to.ty.rows) == (shape.columns, shape.rows), InvalidOperation)?;
        let block = &mut self.values.block;
        let changed = if to.ty.scalar == T::SCALAR {
            upload(block, to, first, shape.transpose, values)
        } else {
            require(to.ty.scalar == Scalar::Bool && T::SCALAR != Scalar::Double, InvalidOperation)?;
            upload(block, to, first, false, &booleans(values))
        };
        let Some(range) = changed else { return Ok(Changed::Nothing) };
        self.changes.add_bytes(range);
        Ok(Changed::Numbers)
    }

    fn store_units<T: UniformScalar>(&mut self, first: usize, limit: u64, values: &[T]) -> GlResult<Changed> {
        require(values.iter().all(|value| value.bits() < limit), InvalidValue)?;
        let mut changed = Changed::Nothing;
        for (position, value) in (first..).zip(values) {
            let unit = value.bits() as u32;
            if std::mem::replace(&mut self.values.units[position], unit) != unit {
                self.note_unit_change();
                changed = Changed::Units;
            }
        }
        Ok(changed)
    }
}

fn booleans<T: UniformScalar>(values: &[T]) -> SmallVec<[u32; 4]> {
    values.iter().map(|&value| u32::from(value != T::default())).collect()
}

/// The little-endian number of `size` bytes at an offset.
pub(super) fn read(block: &[u8], offset: usize, size: u32) -> u64 {
    block[offset..][..size as usize].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
