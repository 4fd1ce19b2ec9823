//! Registers, which stand for locals and phis under `Form::REGISTERS`.
//!
//! Each becomes a variable of the function, and an array if it has several elements. The IR does not declare
//! registers, so the first access gives each its type.

use spirv::{Op as Spv, StorageClass};

use super::code::Translator;
use super::declared::RegisterVariable;
use super::error::unsupported;
use super::writer::Id;
use crate::nir::{Kind, Register, Value, ValueType};
use crate::st::Error;

impl Translator<'_> {
    pub fn load_register(&mut self, register: Register, load: Value) -> Result<Id, Error> {
        let ty = self.f.ty(load);
        let index = self.f.operand(load, 0);
        let pointer = self.register_element(register, ty, index)?;
        Ok(self.w.typed(Spv::Load, ty, &[pointer]))
    }

    pub fn store_register(&mut self, register: Register, mask: u8, store: Value) -> Result<(), Error> {
        let stored = self.f.operand(store, 0);
        let index = self.f.operand(store, 1);
        let ty = self.f.ty(stored);
        let pointer = self.register_element(register, ty, index)?;
        let stored = self.id(stored);
        self.w.store_lanes(pointer, stored, ty, mask);
        Ok(())
    }

    /// A pointer to one element of a register.
    fn register_element(&mut self, register: Register, ty: ValueType, index: Value) -> Result<Id, Error> {
        let variable = self.register_variable(register, ty)?;
        if register.length <= 1 {
            return Ok(variable);
        }
        let element_type = self.w.value_type(ty);
        let index = self.id(index);
        Ok(self.w.access(StorageClass::Function, element_type, variable, &[index]))
    }

    /// A register's variable, which is declared on first use.
    fn register_variable(&mut self, register: Register, ty: ValueType) -> Result<Id, Error> {
        let Register { id, length, .. } = register;
        if let Some(known) = self.registers.get(&id) {
            if known.ty != ty || known.length != length {
                return Err(unsupported(format_args!("register {id}, whose accesses differ in type or length")));
            }
            return Ok(known.variable);
        }
        if matches!(ty.kind, Kind::Deref(_)) {
            return Err(unsupported(format_args!("register {id}, which holds a deref")));
        }
        let element_type = self.w.value_type(ty);
        let variable_type = if length > 1 { self.w.array_type(element_type, length) } else { element_type };
        let variable = self.w.variable(&format!("r{id}"), StorageClass::Function, variable_type, None);
        self.registers.insert(id, RegisterVariable { variable, ty, length });
        Ok(variable)
    }
}
