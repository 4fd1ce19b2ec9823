//! The program interface queries, on which the older queries are built too.

use super::entry_points::entry_points;
use crate::capi::availability::{interface, known};
use crate::capi::enums;
use crate::capi::pointers::{In, Out, Text, size, write_text};
use crate::linker::{Interface, Property, Resource};
use crate::st::GlError::{InvalidEnum, InvalidOperation, InvalidValue};
use crate::st::{Context, Executable, GlResult, require};

pub(super) const INVALID_INDEX: u32 = u32::MAX;

/// One interface of one program. That of a program which is not linked is empty.
pub(super) struct List<'a> {
    interface: Interface,
    executable: Option<&'a Executable>,
    pub resources: &'a [Resource],
}

impl<'a> List<'a> {
    pub fn of(gl: &'a Context, program: u32, interface: Interface) -> GlResult<Self> {
        let executable = gl.program(program)?.executable();
        Ok(Self { interface, executable, resources: executable.map_or(&[], |it| &it.resources()[interface]) })
    }

    fn named(gl: &'a Context, program: u32, enumerant: u32) -> GlResult<Self> {
        gl.program(program)?;
        Self::of(gl, program, Some(interface(gl, enumerant)?).filter(|it| it.has_names()).ok_or(InvalidEnum)?)
    }

    /// A subroutine's index may be stated, and is then not its position.
    fn index_at(&self, position: usize) -> u32 {
        let stated = self.resources[position].location.filter(|_| matches!(self.interface, Interface::Subroutine(_)));
        stated.unwrap_or(position as u32)
    }

    pub fn get(&self, index: u32) -> GlResult<&'a Resource> {
        let found = match self.interface {
            Interface::Subroutine(_) => self.resources.iter().find(|subroutine| subroutine.location == Some(index)),
            _ => self.resources.get(index as usize),
        };
        found.ok_or(InvalidValue)
    }

    pub fn index(&self, name: &str) -> u32 {
        let position = self.executable.and_then(|it| it.resources().index_of(self.interface, name));
        position
            .filter(|&at| self.resources[at].gl_type() != 0 || self.interface != Interface::TransformFeedbackVarying)
            .map_or(INVALID_INDEX, |position| self.index_at(position))
    }

    pub fn location(&self, name: &str) -> GlResult<i32> {
        let executable = self.executable.ok_or(InvalidOperation)?;
        let location = match self.interface {
            Interface::Uniform => executable.uniform_location(name),
            interface => executable.resources().location(interface, name),
        };
        Ok(location.map_or(-1, |location| location as i32))
    }

    pub fn location_index(&self, name: &str) -> GlResult<i32> {
        let found = self.executable.ok_or(InvalidOperation)?.resources().find(self.interface, name);
        Ok(found.map_or(-1, |(position, _)| self.resources[position].property(Property::LocationIndex)))
    }

    pub fn count(&self) -> i32 {
        self.resources.len() as i32
    }

    pub fn max_name_length(&self) -> i32 {
        self.resources.iter().map(|resource| resource.name.len() as i32 + 1).max().unwrap_or(0)
    }

    /// The values of one property. Only the lists of members have other than one.
    pub fn values(&self, index: u32, property: u32) -> GlResult<Vec<i32>> {
        let resource = self.get(index)?;
        let has = |property| require(self.interface.properties().contains(&property), InvalidOperation);
        let members = || resource.members.iter().map(|&member| member as i32).collect();
        let stage = enums::stage_in(enums::REFERENCED_BY, property).ok();
        let value = match (property, stage) {
            (enums::ACTIVE_VARIABLES, _) => return has(Property::NumActiveVariables).map(|()| members()),
            (enums::COMPATIBLE_SUBROUTINES, _) => return has(Property::NumCompatibleSubroutines).map(|()| members()),
            (enums::NAME_LENGTH, _) => {
                require(self.interface.has_names(), InvalidOperation).and(Ok(resource.name.len() as i32 + 1))
            }
            (_, Some(stage)) => require(self.interface.has_references(), InvalidOperation)
                .and(Ok(resource.referenced_by.contains(stage).into())),
            _ => {
                let property = *Property::ALL.iter().find(|known| known.gl_enum() == property).ok_or(InvalidEnum)?;
                let binding = self.executable.filter(|_| property == Property::BufferBinding);
                let binding = binding.and_then(|executable| executable.binding(self.interface, index as usize));
                has(property).map(|()| binding.map_or(resource.property(property), |binding| binding as i32))
            }
        };
        value.map(|value| vec![value])
    }

    fn max_members(&self, counted: Property) -> GlResult<i32> {
        require(self.interface.properties().contains(&counted), InvalidOperation)?;
        Ok(self.resources.iter().map(|resource| resource.property(counted)).max().unwrap_or(0))
    }
}

entry_points! {
    glGetProgramInterfaceiv[INTERFACE_QUERIES](gl, program: u32, kind: u32, name: u32, value: Out<i32>) {
        gl.program(program)?;
        let list = List::of(gl, program, interface(gl, kind)?)?;
        value.write(match known(gl, name)? {
            enums::ACTIVE_RESOURCES => list.count(),
            enums::MAX_NAME_LENGTH if list.interface.has_names() => list.max_name_length(),
            enums::MAX_NAME_LENGTH => return Err(InvalidOperation),
            enums::MAX_NUM_ACTIVE_VARIABLES => list.max_members(Property::NumActiveVariables)?,
            enums::MAX_NUM_COMPATIBLE_SUBROUTINES => list.max_members(Property::NumCompatibleSubroutines)?,
            _ => return Err(InvalidEnum),
        });
        Ok(())
    }
    glGetProgramResourceIndex[INTERFACE_QUERIES](gl, program: u32, kind: u32, name: Text) -> u32 = 0xFFFF_FFFF {
        Ok(List::named(gl, program, kind)?.index(&name.read()?))
    }
    glGetProgramResourceName[INTERFACE_QUERIES](gl, program: u32, kind: u32, index: u32, capacity: i32, length: Out<i32>, name: Out<u8>) {
        write_text(&List::named(gl, program, kind)?.get(index)?.name, capacity, &length, &name)
    }
    glGetProgramResourceiv[INTERFACE_QUERIES](
        gl, program: u32, kind: u32, index: u32, count: i32, properties: In<u32>,
        capacity: i32, length: Out<i32>, values: Out<i32>
    ) {
        gl.program(program)?;
        require(count > 0, InvalidValue)?;
        let (list, capacity) = (List::of(gl, program, interface(gl, kind)?)?, size(capacity)?);
        let found = properties.slice(size(count)?)?.iter().map(|&property| list.values(index, known(gl, property)?));
        let found = found.collect::<GlResult<Vec<_>>>()?;
        length.write(values.write_all(found.into_iter().flatten().take(capacity)) as i32);
        Ok(())
    }
    glGetProgramResourceLocation[INTERFACE_QUERIES](gl, program: u32, kind: u32, name: Text) -> i32 = -1 {
        gl.executable(program)?;
        let list = List::of(gl, program, interface(gl, kind)?)?;
        require(list.interface.properties().contains(&Property::Location), InvalidEnum)?;
        list.location(&name.read()?)
    }
    glGetProgramResourceLocationIndex[INTERFACE_QUERIES, DUAL_SOURCE](gl, program: u32, kind: u32, name: Text) -> i32 = -1 {
        gl.executable(program)?;
        require(kind == Interface::ProgramOutput.gl_enum(), InvalidEnum)?;
        List::of(gl, program, Interface::ProgramOutput)?.location_index(&name.read()?)
    }
}
