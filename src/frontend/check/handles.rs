//! `ARB_bindless_texture`, which makes samplers and images values.
//!
//! Only a uniform of the default block is still opaque. Anywhere else, a sampler or an image is a 64-bit *handle*.
//!
//! The checker keeps the source's types, and treats a handle as it does a structure: it stays in memory, and is copied.
//! A copy out of the default block takes the handle of each uniform. When the shader is finished, [`retype`] gives all other
//! memory [the types of handles](Type::as_handle), so the linker lays them out and packs them as it does numbers.

use rustc_hash::FxHashMap;

use super::context::Context;
use crate::frontend::language::BINDLESS;
use crate::nir::interface::Object;
use crate::nir::{Contents, Function, Kind, Mode, Op, Type, TypeKind, Types, Value, ValueType};

const HANDLE: ValueType = ValueType::new(Kind::Int64, 1);

/// Whether a type holds something that cannot be a value in this dialect.
#[inline]
pub fn is_opaque(cx: &Context<'_>, ty: Type) -> bool {
    cx.types.contains(ty, if cx.has(BINDLESS) { Contents::ATOMIC } else { Contents::OPAQUE })
}

/// Whether a type holds a sampler or an image that can be a value.
#[inline]
pub fn has_handles(cx: &Context<'_>, ty: Type) -> bool {
    cx.has(BINDLESS) && cx.types.contains(ty, Contents::SAMPLER | Contents::IMAGE)
}

/// The handle behind the deref of a sampler or an image.
pub fn load(code: &mut Function, deref: Value) -> Value {
    let op = if code.deref_mode(deref) == Some(Mode::Uniform) { Op::Handle } else { Op::Load };
    code.emit(op, HANDLE, &[deref])
}

pub fn store(code: &mut Function, deref: Value, handle: Value) {
    code.emit_void(Op::Store(1), &[deref, handle]);
}

/// Copies a uniform of the default block, with a handle for each of its samplers and images.
pub fn copy_uniform(code: &mut Function, types: &Types, destination: Value, source: Value) {
    let ty = code.deref_type(source);
    match types.kind(ty) {
        _ if !types.contains(ty, Contents::SAMPLER | Contents::IMAGE) => {
            code.emit_void(Op::Copy, &[destination, source]);
        }
        TypeKind::Array(_, length) => {
            // An array without a size has been refused by now.
            for index in 0..length.unwrap_or(0) {
                let [to, from] = [destination, source].map(|array| code.deref_element(types, array, index));
                copy_uniform(code, types, to, from);
            }
        }
        TypeKind::Struct(structure) => {
            for position in 0..structure.fields.len() as u32 {
                let [to, from] = [destination, source].map(|parent| code.deref_field(types, parent, position));
                copy_uniform(code, types, to, from);
            }
        }
        _ => {
            let handle = load(code, source);
            store(code, destination, handle);
        }
    }
}

/// Gives all that is outside the default block handles in place of samplers and images.
pub fn retype(Object { ir, interface }: &mut Object) {
    ir.layout.bindless = true;
    let mut done = FxHashMap::default();
    let mut convert = |ty: &mut Type| *ty = ir.types.with_handles_once(*ty, &mut done);
    for (_, variable) in ir.variables.iter_mut().filter(|(_, variable)| variable.mode != Mode::Uniform) {
        convert(&mut variable.ty);
    }
    for declaration in interface.declarations.iter_mut().filter(|declaration| declaration.mode != Mode::Uniform) {
        convert(&mut declaration.ty);
    }
    for block in &mut interface.blocks {
        convert(&mut block.ty);
    }
    for signature in &mut interface.functions {
        convert(&mut signature.result);
        for parameter in &mut signature.parameters {
            convert(&mut parameter.ty);
        }
    }
    for function in &mut ir.functions {
        retype_code(function, &mut convert);
    }
}

fn retype_code(function: &mut Function, convert: &mut impl FnMut(&mut Type)) {
    for local in &mut function.locals {
        convert(&mut local.ty);
    }
    for position in 0..function.body().len() {
        let value = function.body()[position];
        let mut op = function.op(value);
        if let Op::DerefVar(_, ty)
        | Op::DerefLocal(_, ty)
        | Op::DerefArray(ty)
        | Op::DerefField(_, ty)
        | Op::DerefCast(ty) = &mut op
            && function.deref_mode(value) != Some(Mode::Uniform)
        {
            convert(ty);
            function.set_op(value, op);
        }
    }
}
