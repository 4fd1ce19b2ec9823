//! The commands that set uniforms, subroutines and the contents of buffers.

use glslink::Stage;
use glslink::linker::{Interface, Resource};
use glslink::nir::{Numeric, Scalar};
use glslink::st::UniformScalar;

use super::{Session, unknown_command};
use crate::conformance::words::{self, count, counts};
use crate::conformance::{Run, Stop};

const MAX_BUFFER: u32 = 1 << 27;

impl Session<'_> {
    /// Gives each uniform block a binding point and a buffer of its own.
    pub(super) fn bind_uniform_blocks(&mut self) -> Run {
        let mut bindings = 0..;
        for program in self.programs.clone() {
            let linked = self.gl.executable(program)?.linked().clone();
            for ((index, block), binding) in (0..).zip(&linked.resources[Interface::UniformBlock]).zip(&mut bindings) {
                self.gl.set_block_binding(program, Interface::UniformBlock, index, binding)?;
                self.new_buffer(Interface::UniformBlock, binding, block.data_size)?;
            }
        }
        Ok(())
    }

    pub(super) fn new_buffer(&mut self, interface: Interface, binding: u32, size: u32) -> Run<usize> {
        if size > MAX_BUFFER {
            return Err(Stop::Skip(format!("the runner's buffers hold at most {MAX_BUFFER} bytes")));
        }
        self.buffers.insert((interface, binding), self.memory.buffers.len());
        self.memory.buffers.push(vec![0; size as usize]);
        Ok(self.memory.buffers.len() - 1)
    }

    /// Some bytes of the buffer at a binding point.
    pub(super) fn buffer_bytes(
        &mut self,
        interface: Interface,
        binding: u32,
        offset: u32,
        size: usize,
    ) -> Run<&mut [u8]> {
        let buffer = self.buffers.get(&(interface, binding)).map(|&buffer| &mut self.memory.buffers[buffer]);
        let bytes = buffer.and_then(|buffer| buffer.get_mut(offset as usize..)?.get_mut(..size));
        bytes.ok_or_else(|| Stop::Fail(format!("no buffer at binding {binding} reaches offset {offset}")))
    }

    fn write(&mut self, interface: Interface, binding: u32, offset: u32, bits: u64, scalar: Scalar) -> Run {
        let bytes = words::bytes(bits, scalar);
        self.buffer_bytes(interface, binding, offset, bytes.len()).map(|place| place.copy_from_slice(&bytes))
    }

    pub(super) fn buffer_command(&mut self, words: &[&str]) -> Run {
        let (counters, storage) = (Interface::AtomicCounterBuffer, Interface::ShaderStorageBlock);
        match *words {
            ["ssbo", binding, size] => self.new_buffer(storage, count(binding)?, count(size)?).map(drop),
            ["ssbo", binding, "subdata", ty, offset, value] => {
                let scalar = words::numeric(ty)?.scalar;
                self.write(storage, count(binding)?, count(offset)?, words::bits(value, scalar)?, scalar)
            }
            ["atomic", "counters", number] => self.new_buffer(counters, 0, count(number)?.saturating_mul(4)).map(drop),
            ["atomic", "counter", "buffer", binding, number] => {
                self.new_buffer(counters, count(binding)?, count(number)?.saturating_mul(4)).map(drop)
            }
            ["atomic", "counter", ref numbers @ ..] => {
                let [binding, index, value] = counts(numbers)?;
                self.write(counters, binding, index.saturating_mul(4), value.into(), Scalar::Uint)
            }
            _ => Err(unknown_command()),
        }
    }

    pub(super) fn uniform(&mut self, ty: Numeric, name: &str, values: &[&str]) -> Run {
        // As in piglit, a missing value is 0.
        let values = values.iter().chain(std::iter::repeat(&"0")).take(ty.components().into());
        let bits: Vec<u64> = values.map(|value| words::bits(value, ty.scalar)).collect::<Run<_>>()?;
        let linked = self.executable()?.linked().clone();
        let Some((index, element)) = linked.resources.find(Interface::Uniform, name) else {
            return self.inactive(name);
        };
        let uniform = &linked.resources[Interface::Uniform][index];
        let Some(location) = uniform.location.map(|first| (first + element) as i32) else {
            return self.block_member(uniform, element, ty, &bits);
        };
        match ty.scalar {
            Scalar::Float => self.set(location, ty, bits, |bits| f32::from_bits(bits as u32)),
            Scalar::Double => self.set(location, ty, bits, f64::from_bits),
            Scalar::Uint => self.set(location, ty, bits, |bits| bits as u32),
            Scalar::Int64 => self.set(location, ty, bits, |bits| bits as i64),
            Scalar::Uint64 => self.set(location, ty, bits, |bits| bits),
            _ => self.set(location, ty, bits, |bits| bits as i32),
        }
    }

    /// Which uniforms are active is the optimiser's choice, so only a name that no shader has is a failure.
    fn inactive(&self, name: &str) -> Run {
        let root = name.split(['.', '[']).next().unwrap_or(name);
        let ignored = self.case.sections.iter().any(|(_, body)| body.text().contains("ignore_missing_uniforms"));
        if ignored || self.case.shaders.iter().any(|(_, source)| source.text().contains(root)) {
            return Ok(());
        }
        Err(Stop::Fail(format!("no shader declares `{root}`")))
    }

    fn set<T: UniformScalar>(&mut self, location: i32, ty: Numeric, bits: Vec<u64>, convert: fn(u64) -> T) -> Run {
        let values: Vec<T> = bits.into_iter().map(convert).collect();
        Ok(match ty.columns {
            1 => self.gl.set_uniform(self.active, location, ty.rows, &values),
            _ => self.gl.set_uniform_matrix(self.active, location, [ty.columns, ty.rows], false, &values),
        }?)
    }

    /// Writes a block's member where the resource list says that it is.
    fn block_member(&mut self, member: &Resource, element: u32, ty: Numeric, bits: &[u64]) -> Run {
        let block = member.buffer.map(|first| first.saturating_add(self.block_element) as usize);
        let executable = self.executable()?;
        let binding = block.and_then(|block| executable.binding(Interface::UniformBlock, block));
        let binding = binding.ok_or_else(|| Stop::Fail(format!("`{}` is in no such block", member.name)))?;
        let (start, size) =
            (member.offset.unwrap_or(0) + element * member.array_stride, if ty.scalar.is_64_bit() { 8 } else { 4 });
        let [column_stride, row_stride] = if member.row_major && ty.columns > 1 {
            [size, member.matrix_stride]
        } else {
            [member.matrix_stride, size]
        };
        (0..).zip(bits).try_for_each(|(at, &bits)| {
            let offset = start + at / u32::from(ty.rows) * column_stride + at % u32::from(ty.rows) * row_stride;
            self.write(Interface::UniformBlock, binding, offset, bits, ty.scalar)
        })
    }

    pub(super) fn subroutine(&mut self, stage: Stage, uniform: &str, function: &str) -> Run {
        let missing = |name: &str| Stop::Fail(format!("the {stage} stage has no active `{name}`"));
        let resources = &self.gl.stage_executable(stage).ok_or_else(|| missing(uniform))?.linked().resources;
        let (functions, uniforms) = (Interface::Subroutine(stage), Interface::SubroutineUniform(stage));
        let location = resources.location(uniforms, uniform).ok_or_else(|| missing(uniform))?;
        let chosen = resources.location(functions, function).ok_or_else(|| missing(function))?;
        let end = resources[uniforms].iter().filter_map(|it| Some(it.location? + it.array_size)).max().unwrap_or(0);
        let index_at =
            |at: u32| if at == location { chosen } else { self.gl.subroutine(stage, at as i32).unwrap_or(chosen) };
        let indices: Vec<u32> = (0..end).map(index_at).collect();
        Ok(self.gl.set_subroutines(stage, &indices)?)
    }
}
