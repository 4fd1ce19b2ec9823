//! Parameters that hold both opaque and plain members, such as `struct Material { sampler2D map; vec3 tint; }`.
//!
//! A sampler cannot be copied, but a function may write the plain members of its parameter. So such a parameter is
//! two derefs: the *handles*, which is the uniform that was passed, and the *data*, a local copy of the plain members.
//! The data has a type of its own, without the opaque members. Selecting a part follows both derefs, until only one
//! kind of member is left.

use super::Expressions;
use super::operand::{Operand, Place, Repr};
use crate::frontend::check::context::Context;
use crate::frontend::check::handles::is_opaque;
use crate::frontend::check::names::ReadOnly;
use crate::frontend::report::Checked;
use crate::nir::{Contents, Field, Function, Struct, Type, Types, Value};

fn has_data(types: &Types, ty: Type) -> bool {
    types.contains(ty, Contents::BOOL | Contents::INTEGER | Contents::FLOAT)
}

pub fn is_mixed(cx: &Context<'_>, ty: Type) -> bool {
    is_opaque(cx, ty) && has_data(&cx.types, ty)
}

/// A type that has plain members, without its opaque ones.
pub fn data_type(types: &mut Types, ty: Type) -> Type {
    if !types.contains(ty, Contents::OPAQUE) {
        return ty;
    }
    if let Some((element, length)) = types.as_array(ty) {
        let element = data_type(types, element);
        return types.array(element, length);
    }
    let structure = types.as_struct(ty).expect("only an aggregate is mixed").clone();
    let mut fields = Vec::new();
    for field in structure.fields {
        if has_data(types, field.ty) {
            fields.push(Field { ty: data_type(types, field.ty), ..field });
        }
    }
    types.structure(Struct { fields, ..structure })
}

/// A member of a mixed structure of type `ty`.
pub(super) fn member(code: &mut Function, types: &Types, ty: Type, handles: Value, data: Place, position: u32) -> Repr {
    let fields = &types.as_struct(ty).expect("a structure").fields;
    let own = fields[position as usize].ty;
    let handles = code.deref_field(types, handles, position);
    if !has_data(types, own) {
        return Repr::Place(Place { read_only: Some(ReadOnly::Uniform), ..data.part(handles) });
    }
    let earlier = fields[..position as usize].iter().filter(|field| has_data(types, field.ty));
    let data = data.part(code.deref_field(types, data.deref, earlier.count() as u32));
    if types.contains(own, Contents::OPAQUE) { Repr::Mixed { handles, data } } else { Repr::Place(data) }
}

/// An element of a mixed array.
pub(super) fn element(code: &mut Function, types: &Types, handles: Value, data: Place, index: Value) -> Repr {
    let handles = code.deref_array(types, handles, index);
    Repr::Mixed { handles, data: data.part(code.deref_array(types, data.deref, index)) }
}

impl Expressions<'_, '_> {
    /// A copy of the plain members of a mixed argument, for the callee to keep.
    pub(super) fn data_of(&mut self, argument: &Operand) -> Checked<Value> {
        let ty = data_type(&mut self.cx.types, argument.ty);
        let copy = self.temporary(ty).deref;
        match argument.repr {
            Repr::Mixed { data, .. } => self.copy(copy, data.deref),
            _ => {
                self.spell_out(argument.ty, argument.at)?;
                let uniform = self.address(argument);
                self.copy_data(copy, uniform);
            }
        }
        Ok(copy)
    }

    fn copy_data(&mut self, data: Value, uniform: Value) {
        let ty = self.code.deref_type(uniform);
        if !self.cx.types.contains(ty, Contents::OPAQUE) {
            return self.copy(data, uniform);
        }
        if let Some((_, Some(length))) = self.cx.types.as_array(ty) {
            for index in 0..length {
                let destination = self.code.deref_element(&self.cx.types, data, index);
                let source = self.code.deref_element(&self.cx.types, uniform, index);
                self.copy_data(destination, source);
            }
        } else if let Some(structure) = self.cx.types.as_struct(ty) {
            let fields = structure.fields.iter().zip(0..);
            let plain: Vec<u32> = fields.filter(|(it, _)| has_data(&self.cx.types, it.ty)).map(|(_, at)| at).collect();
            for (position, data_position) in plain.into_iter().zip(0..) {
                let destination = self.code.deref_field(&self.cx.types, data, data_position);
                let source = self.code.deref_field(&self.cx.types, uniform, position);
                self.copy_data(destination, source);
            }
        }
    }
}
