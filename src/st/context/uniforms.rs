//! Setting and reading uniforms, block bindings and subroutine uniforms.

use super::GlError::{InvalidOperation, InvalidValue};
use super::{Changes, Context, Executable, GlResult, require};
use crate::Stage;
use crate::linker::{Interface, Resource};
use crate::nir::layout::scalar_size;
use crate::nir::{Numeric, Scalar};
use crate::target::{Limit, Version};

/// A type that uniform values are given or read in: `f32`, `f64`, `i32`, `u32`, `i64` or `u64`.
pub trait UniformScalar: sealed::Convert {}

mod sealed {
    use crate::nir::Scalar;

    pub trait Convert: Copy + Default + PartialEq {
        const SCALAR: Scalar;
        fn bits(self) -> u64;
        fn from_float(number: f64) -> Self;
        fn from_integer(number: i128) -> Self;
    }
}

macro_rules! scalars {
    ($($ty:ident $scalar:ident, $bits:expr, $from_float:expr, $from_integer:expr;)*) => {$(
        impl UniformScalar for $ty {}

        impl sealed::Convert for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            fn bits(self) -> u64 {
                $bits(self)
            }

            fn from_float(number: f64) -> Self {
                $from_float(number) as $ty
            }

            fn from_integer(number: i128) -> Self {
                $from_integer(number) as $ty
            }
        }
    )*};
}

// A query rounds a float to the nearest integer, and clamps an integer to the range of the result.
scalars! {
    f32 Float, |it: f32| it.to_bits().into(), |it| it, |it| it;
    f64 Double, f64::to_bits, |it| it, |it| it;
    i32 Int, |it| it as u64, f64::round, |it: i128| it.clamp(i32::MIN.into(), i32::MAX.into());
    u32 Uint, u64::from, f64::round, |it: i128| it.clamp(0, u32::MAX.into());
    i64 Int64, |it| it as u64, f64::round, |it: i128| it.min(i64::MAX.into());
    u64 Uint64, |it| it, f64::round, |it: i128| it.max(0);
}

/// The shape of each element of the values in one call.
#[derive(Clone, Copy)]
struct Shape {
    columns: u8,
    rows: u8,
    transpose: bool,
}

impl Context {
    /// The program that `glUniform*` sets: the current one, or else the bound pipeline's active one.
    pub fn uniform_program(&self) -> GlResult<u32> {
        let active = self.pipelines.get(&self.current_pipeline).map_or(0, |pipeline| pipeline.active_program());
        [self.current_program, active].into_iter().find(|&name| name != 0).ok_or(InvalidOperation)
    }

    /// `glProgramUniform*v`: `values` holds whole elements of `lanes` scalars each. Location -1 is ignored.
    pub fn set_uniform<T: UniformScalar>(&mut self, program: u32, location: i32, lanes: u8, values: &[T]) -> GlResult {
        self.store(program, location, Shape { columns: 1, rows: lanes, transpose: false }, values)
    }

    /// `glProgramUniformMatrix*v`, for `[columns, rows]`. With `transpose`, each matrix is given row by row.
    pub fn set_uniform_matrix<T: UniformScalar>(
        &mut self,
        program: u32,
        location: i32,
        [columns, rows]: [u8; 2],
        transpose: bool,
        values: &[T],
    ) -> GlResult {
        let only_es2 = self.is_es() && !self.target.versions().any(|version| version == Version::es(300));
        self.executable(program)?;
        require(!(transpose && only_es2), InvalidValue)?;
        self.store(program, location, Shape { columns, rows, transpose }, values)
    }

    fn store<T: UniformScalar>(&mut self, program: u32, location: i32, shape: Shape, values: &[T]) -> GlResult {
        let (is_es, unit_limits) =
            (self.is_es(), [Limit::CombinedTextureImageUnits, Limit::ImageUnits].map(|it| self.limit(it)));
        let executable = self.executable_mut(program)?;
        let linked = executable.linked().clone();
        if location == -1 || linked.inactive_locations.iter().any(|range| range.contains(&(location as u32))) {
            return Ok(());
        }
        let (index, first) =
            u32::try_from(location).ok().and_then(|at| executable.locate(at)).ok_or(InvalidOperation)?;
        let (uniform, size) =
            (&linked.resources[Interface::Uniform][index], usize::from(shape.columns) * usize::from(shape.rows));
        require(size > 0 && values.len().is_multiple_of(size), InvalidValue)?;
        require(values.len() <= size || uniform.is_array(), InvalidOperation)?;
        let values = &values[..values.len().min((uniform.array_size - first) as usize * size)];
        match (uniform.ty.numeric(), uniform.unit) {
            (Some(numeric), _) => store_numbers(executable, uniform, numeric, first, shape, values),
            (_, Some(unit)) => {
                let is_image = uniform.ty.as_image().is_some();
                require(T::SCALAR == Scalar::Int && size == 1 && !(is_image && is_es), InvalidOperation)?;
                require(
                    values.iter().all(|value| value.bits() < unit_limits[usize::from(is_image)].into()),
                    InvalidValue,
                )?;
                for (stored, value) in executable.values.units[(unit + first) as usize..].iter_mut().zip(values) {
                    executable.changes.units |= std::mem::replace(stored, value.bits() as u32) != value.bits() as u32;
                }
                Ok(())
            }
            _ => Err(InvalidOperation),
        }
    }

    /// `glGetUniform*v`: the scalars of one element, converted.
    pub fn uniform<T: UniformScalar>(&self, program: u32, location: i32) -> GlResult<Vec<T>> {
        let executable = self.executable(program)?;
        let (index, element) =
            u32::try_from(location).ok().and_then(|at| executable.locate(at)).ok_or(InvalidOperation)?;
        let (uniform, values) = (&executable.linked().resources[Interface::Uniform][index], executable.values());
        let Some(numeric) = uniform.ty.numeric() else {
            return Ok(vec![T::from_integer(
                values.units[(uniform.unit.ok_or(InvalidOperation)? + element) as usize].into(),
            )]);
        };
        let convert = |bits: u64| match numeric.scalar {
            Scalar::Float => T::from_float(f32::from_bits(bits as u32).into()),
            Scalar::Double => T::from_float(f64::from_bits(bits)),
            Scalar::Int => T::from_integer((bits as i32).into()),
            Scalar::Int64 => T::from_integer((bits as i64).into()),
            Scalar::Bool | Scalar::Uint | Scalar::Uint64 => T::from_integer(bits.into()),
        };
        Ok(uniform
            .scalar_offsets(element)
            .map(|offset| convert(read(&values.block, offset, scalar_size(numeric))))
            .collect())
    }

    /// `glUniformBlockBinding` or `glShaderStorageBlockBinding`, as `interface` says.
    pub fn set_block_binding(&mut self, program: u32, interface: Interface, index: u32, binding: u32) -> GlResult {
        let (list, limit) = match interface {
            Interface::UniformBlock => (0, self.limit(Limit::UniformBufferBindings)),
            Interface::ShaderStorageBlock => (1, self.limit(Limit::ShaderStorageBufferBindings)),
            _ => return Err(super::GlError::InvalidEnum),
        };
        self.program(program)?;
        let executable = self.executable_mut(program).map_err(|_| InvalidValue)?;
        let stored =
            executable.bindings[list].get_mut(index as usize).filter(|_| binding < limit).ok_or(InvalidValue)?;
        executable.changes.bindings |= std::mem::replace(stored, binding) != binding;
        Ok(())
    }

    /// What has changed in a program's uniforms and bindings since this was last asked; after a link, everything.
    pub fn take_changes(&mut self, program: u32) -> GlResult<Changes> {
        Ok(std::mem::take(&mut self.program_mut(program)?.executable.as_mut().ok_or(InvalidOperation)?.changes))
    }

    /// `glUniformSubroutinesuiv`: a subroutine's index for each location of the current program of a stage.
    pub fn set_subroutines(&mut self, stage: Stage, indices: &[u32]) -> GlResult {
        let executable = self.stage_executable_mut(stage).ok_or(InvalidOperation)?;
        let linked = executable.linked().clone();
        let (uniforms, subroutines) =
            (&linked.resources[Interface::SubroutineUniform(stage)], &linked.resources[Interface::Subroutine(stage)]);
        require(
            indices.len() == linked.resources.locations(Interface::SubroutineUniform(stage)) as usize,
            InvalidValue,
        )?;
        for (uniform, location, _) in elements(uniforms) {
            require(subroutines.iter().any(|subroutine| subroutine.location == Some(indices[location])), InvalidValue)?;
            require(uniform.members.contains(&indices[location]), InvalidOperation)?;
        }
        elements(uniforms).for_each(|(_, location, offset)| executable.write(offset, &indices[location].to_le_bytes()));
        Ok(())
    }

    /// `glGetUniformSubroutineuiv`
    pub fn subroutine(&self, stage: Stage, location: i32) -> GlResult<u32> {
        let executable = self.stage_executable(stage).ok_or(InvalidOperation)?;
        let mut elements = elements(&executable.linked().resources[Interface::SubroutineUniform(stage)]);
        let (_, _, offset) = elements.find(|&(_, at, _)| usize::try_from(location) == Ok(at)).ok_or(InvalidValue)?;
        Ok(read(&executable.values().block, offset, 4) as u32)
    }

    /// The choice of subroutines belongs to the context, and is lost whenever the programs in use are set.
    pub(super) fn reset_subroutines(&mut self) {
        for &stage in Stage::ALL {
            let Some(executable) = self.stage_executable_mut(stage) else { continue };
            let linked = executable.linked().clone();
            for (_, _, offset) in elements(&linked.resources[Interface::SubroutineUniform(stage)]) {
                executable.write(offset, &linked.uniforms.block[offset..][..4]);
            }
        }
    }

    fn stage_executable_mut(&mut self, stage: Stage) -> Option<&mut Executable> {
        self.programs.get_mut(&self.stage_program(stage)?)?.executable.as_mut()
    }
}

/// Each element of some subroutine uniforms, with its location and its offset.
fn elements(uniforms: &[Resource]) -> impl Iterator<Item = (&Resource, usize, usize)> {
    uniforms.iter().flat_map(|uniform| {
        let offsets = (0..uniform.array_size).flat_map(|element| uniform.scalar_offsets(element));
        offsets.zip(uniform.location.unwrap_or(0) as usize..).map(move |(offset, location)| (uniform, location, offset))
    })
}

fn read(block: &[u8], offset: usize, size: u32) -> u64 {
    block[offset..][..size as usize].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn store_numbers<T: UniformScalar>(
    executable: &mut Executable,
    uniform: &Resource,
    numeric: Numeric,
    first: u32,
    shape: Shape,
    values: &[T],
) -> GlResult {
    let is_bool = numeric.scalar == Scalar::Bool;
    let suits = numeric.scalar == T::SCALAR || (is_bool && T::SCALAR != Scalar::Double);
    require(suits && (numeric.columns, numeric.rows) == (shape.columns, shape.rows), InvalidOperation)?;
    let (columns, rows) = (usize::from(shape.columns), usize::from(shape.rows));
    for (scalars, element) in values.chunks_exact(columns * rows).zip(first..) {
        for (at, offset) in uniform.scalar_offsets(element).enumerate() {
            let value = scalars[if shape.transpose { at % rows * columns + at / rows } else { at }];
            let bits = if is_bool { u64::from(value != T::default()) } else { value.bits() };
            executable.write(offset, &bits.to_le_bytes()[..scalar_size(numeric) as usize]);
        }
    }
    Ok(())
}
