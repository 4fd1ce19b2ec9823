//! The queries of resources that came before the program interface queries, in terms of those.

use super::entry_points::entry_points;
use super::resources::List;
use crate::Stage;
use crate::capi::availability::{known, stage};
use crate::capi::enums::{self, PerStage};
use crate::capi::pointers::{In, Out, Text, size, write_text};
use crate::linker::Interface::{
    self, ProgramInput, ProgramOutput, Subroutine, SubroutineUniform, Uniform, UniformBlock,
};
use crate::linker::Resource;
use crate::st::GlError::InvalidEnum;
use crate::st::{Context, GlResult};

/// The older name of each property.
type Aliases = &'static [(u32, u32)];

const OF_UNIFORM: Aliases = &[
    (enums::UNIFORM_TYPE, enums::TYPE),
    (enums::UNIFORM_SIZE, enums::ARRAY_SIZE),
    (enums::UNIFORM_NAME_LENGTH, enums::NAME_LENGTH),
    (enums::UNIFORM_BLOCK_INDEX, enums::BLOCK_INDEX),
    (enums::UNIFORM_OFFSET, enums::OFFSET),
    (enums::UNIFORM_ARRAY_STRIDE, enums::ARRAY_STRIDE),
    (enums::UNIFORM_MATRIX_STRIDE, enums::MATRIX_STRIDE),
    (enums::UNIFORM_IS_ROW_MAJOR, enums::IS_ROW_MAJOR),
    (enums::UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX, enums::ATOMIC_COUNTER_BUFFER_INDEX),
];
const OF_BLOCK: Aliases = &[
    (enums::UNIFORM_BLOCK_BINDING, enums::BUFFER_BINDING),
    (enums::UNIFORM_BLOCK_DATA_SIZE, enums::BUFFER_DATA_SIZE),
    (enums::UNIFORM_BLOCK_NAME_LENGTH, enums::NAME_LENGTH),
    (enums::UNIFORM_BLOCK_ACTIVE_UNIFORMS, enums::NUM_ACTIVE_VARIABLES),
    (enums::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, enums::ACTIVE_VARIABLES),
];
const OF_COUNTER_BUFFER: Aliases = &[
    (enums::ATOMIC_COUNTER_BUFFER_BINDING, enums::BUFFER_BINDING),
    (enums::ATOMIC_COUNTER_BUFFER_DATA_SIZE, enums::BUFFER_DATA_SIZE),
    (enums::ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS, enums::NUM_ACTIVE_VARIABLES),
    (enums::ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES, enums::ACTIVE_VARIABLES),
];
const OF_SUBROUTINE_UNIFORM: Aliases = &[
    (enums::UNIFORM_SIZE, enums::ARRAY_SIZE),
    (enums::UNIFORM_NAME_LENGTH, enums::NAME_LENGTH),
    (enums::NUM_COMPATIBLE_SUBROUTINES, enums::NUM_COMPATIBLE_SUBROUTINES),
    (enums::COMPATIBLE_SUBROUTINES, enums::COMPATIBLE_SUBROUTINES),
];

fn query(list: &List, index: u32, aliases: Aliases, references: Option<PerStage>, name: u32) -> GlResult<Vec<i32>> {
    list.get(index)?;
    let property = match aliases.iter().find(|&&(old, _)| old == name) {
        Some(&(_, property)) => property,
        None => {
            let stage = enums::stage_in(references.ok_or(InvalidEnum)?, name)?;
            enums::REFERENCED_BY[stage as usize]
        }
    };
    list.values(index, property)
}

/// The inputs or outputs, if they are those of `stage`; otherwise none.
pub(super) fn ports(gl: &Context, program: u32, interface: Interface, stage: Stage) -> GlResult<List<'_>> {
    let mut list = List::of(gl, program, interface)?;
    if !list.resources.iter().all(|port| port.referenced_by.contains(stage)) {
        list.resources = &[];
    }
    Ok(list)
}

fn port_location(gl: &Context, program: u32, interface: Interface, stage: Stage, name: &Text) -> GlResult<i32> {
    let list = ports(gl, program, interface, stage)?;
    list.location(&name.read()?).map(|location| if list.resources.is_empty() { -1 } else { location })
}

/// The outputs of `glGetActiveUniform` and its like.
fn describe(resource: &Resource, capacity: i32, outputs: (Out<i32>, Out<i32>, Out<u32>, Out<u8>)) -> GlResult {
    let (length, elements, ty, name) = outputs;
    write_text(&resource.name, capacity, &length, &name)?;
    elements.write(resource.array_size as i32);
    ty.write(resource.gl_type());
    Ok(())
}

/// One of a stage's subroutine interfaces. That of a stage which the program lacks is empty.
fn of_stage(gl: &Context, program: u32, kind: u32, interface: fn(Stage) -> Interface) -> GlResult<List<'_>> {
    List::of(gl, program, interface(stage(gl, kind)?))
}

entry_points! {
    glGetUniformLocation(gl, program: u32, name: Text) -> i32 = -1 {
        let location = gl.executable(program)?.location_of(name.bytes(None)?);
        Ok(location.map_or(-1, |location| location as i32))
    }
    glGetUniformIndices[UNIFORM_BLOCKS](gl, program: u32, count: i32, names: In<Text>, indices: Out<u32>) {
        let list = List::of(gl, program, Uniform)?;
        let found = names.slice(size(count)?)?.iter().map(|name| Ok(list.index(&name.read()?)));
        found.collect::<GlResult<Vec<_>>>().map(|found| _ = indices.write_all(found))
    }
    glGetActiveUniform(
        gl, program: u32, index: u32, capacity: i32, length: Out<i32>, elements: Out<i32>, ty: Out<u32>, name: Out<u8>
    ) {
        describe(List::of(gl, program, Uniform)?.get(index)?, capacity, (length, elements, ty, name))
    }
    glGetActiveUniformName[DESKTOP, UNIFORM_BLOCKS](gl, program: u32, index: u32, capacity: i32, length: Out<i32>, name: Out<u8>) {
        write_text(&List::of(gl, program, Uniform)?.get(index)?.name, capacity, &length, &name)
    }
    glGetActiveUniformsiv[UNIFORM_BLOCKS](gl, program: u32, count: i32, indices: In<u32>, name: u32, values: Out<i32>) {
        let list = List::of(gl, program, Uniform)?;
        let name = known(gl, name)?;
        let found = indices.slice(size(count)?)?.iter().map(|&index| query(&list, index, OF_UNIFORM, None, name));
        found.collect::<GlResult<Vec<_>>>().map(|found| _ = values.write_all(found.into_iter().flatten()))
    }
    glGetUniformBlockIndex[UNIFORM_BLOCKS](gl, program: u32, name: Text) -> u32 = 0xFFFF_FFFF {
        Ok(List::of(gl, program, UniformBlock)?.index(&name.read()?))
    }
    glGetActiveUniformBlockName[UNIFORM_BLOCKS](gl, program: u32, index: u32, capacity: i32, length: Out<i32>, name: Out<u8>) {
        write_text(&List::of(gl, program, UniformBlock)?.get(index)?.name, capacity, &length, &name)
    }
    glGetActiveUniformBlockiv[UNIFORM_BLOCKS](gl, program: u32, index: u32, name: u32, values: Out<i32>) {
        let (list, references) = (List::of(gl, program, UniformBlock)?, enums::UNIFORM_BLOCK_REFERENCED_BY);
        query(&list, index, OF_BLOCK, Some(references), known(gl, name)?).map(|found| _ = values.write_all(found))
    }
    glGetActiveAtomicCounterBufferiv[DESKTOP, COUNTERS](gl, program: u32, index: u32, name: u32, values: Out<i32>) {
        let list = List::of(gl, program, Interface::AtomicCounterBuffer)?;
        let name = known(gl, name)?;
        let found = query(&list, index, OF_COUNTER_BUFFER, Some(enums::ATOMIC_COUNTER_BUFFER_REFERENCED_BY), name);
        found.map(|found| _ = values.write_all(found))
    }

    glGetAttribLocation(gl, program: u32, name: Text) -> i32 = -1 {
        port_location(gl, program, ProgramInput, Stage::Vertex, &name)
    }
    glGetActiveAttrib(
        gl, program: u32, index: u32, capacity: i32, length: Out<i32>, elements: Out<i32>, ty: Out<u32>, name: Out<u8>
    ) {
        describe(ports(gl, program, ProgramInput, Stage::Vertex)?.get(index)?, capacity, (length, elements, ty, name))
    }
    glGetFragDataLocation[UNSIGNED](gl, program: u32, name: Text) -> i32 = -1 {
        port_location(gl, program, ProgramOutput, Stage::Fragment, &name)
    }
    glGetFragDataIndex[DUAL_SOURCE](gl, program: u32, name: Text) -> i32 = -1 {
        List::of(gl, program, ProgramOutput)?.location_index(&name.read()?)
    }
    glGetTransformFeedbackVarying[VERSION_3](
        gl, program: u32, index: u32, capacity: i32, length: Out<i32>, elements: Out<i32>, ty: Out<u32>, name: Out<u8>
    ) {
        let list = List::of(gl, program, Interface::TransformFeedbackVarying)?;
        describe(list.get(index)?, capacity, (length, elements, ty, name))
    }

    glGetSubroutineUniformLocation[SUBROUTINES](gl, program: u32, kind: u32, name: Text) -> i32 = -1 {
        of_stage(gl, program, kind, SubroutineUniform)?.location(&name.read()?)
    }
    glGetSubroutineIndex[SUBROUTINES](gl, program: u32, kind: u32, name: Text) -> u32 = 0xFFFF_FFFF {
        Ok(of_stage(gl, program, kind, Subroutine)?.index(&name.read()?))
    }
    glGetActiveSubroutineName[SUBROUTINES](gl, program: u32, kind: u32, index: u32, capacity: i32, length: Out<i32>, name: Out<u8>) {
        write_text(&of_stage(gl, program, kind, Subroutine)?.get(index)?.name, capacity, &length, &name)
    }
    glGetActiveSubroutineUniformName[SUBROUTINES](
        gl, program: u32, kind: u32, index: u32, capacity: i32, length: Out<i32>, name: Out<u8>
    ) {
        write_text(&of_stage(gl, program, kind, SubroutineUniform)?.get(index)?.name, capacity, &length, &name)
    }
    glGetActiveSubroutineUniformiv[SUBROUTINES](gl, program: u32, kind: u32, index: u32, name: u32, values: Out<i32>) {
        let list = of_stage(gl, program, kind, SubroutineUniform)?;
        query(&list, index, OF_SUBROUTINE_UNIFORM, None, name).map(|found| _ = values.write_all(found))
    }
    glGetProgramStageiv[SUBROUTINES](gl, program: u32, kind: u32, name: u32, value: Out<i32>) {
        let stage = stage(gl, kind)?;
        let (subroutines, uniforms) = (List::of(gl, program, Subroutine(stage))?, List::of(gl, program, SubroutineUniform(stage))?);
        value.write(match name {
            enums::ACTIVE_SUBROUTINES => subroutines.count(),
            enums::ACTIVE_SUBROUTINE_MAX_LENGTH => subroutines.max_name_length(),
            enums::ACTIVE_SUBROUTINE_UNIFORMS => uniforms.count(),
            enums::ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH => uniforms.max_name_length(),
            enums::ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS => {
                gl.executable(program)?.resources().locations(SubroutineUniform(stage)) as i32
            }
            _ => return Err(InvalidEnum),
        });
        Ok(())
    }
}
