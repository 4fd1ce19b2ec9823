//! Tells the analysis what is known of each variable once the shader has been checked.

use std::fmt::Write;

use super::Checker;
use super::globals::is_buffer;
use super::names::{Role, Storage};
use crate::frontend::analysis::{Key, Recorder};
use crate::nir::interface::Block;
use crate::nir::layout::Rules;
use crate::nir::{Contents, Packing, Scalar, Type, Types};

/// A constant's text stops soon after this many bytes.
const LONGEST_VALUE: usize = 200;

impl Checker<'_> {
    pub(super) fn describe(&mut self) {
        let Some(recorder) = &mut self.cx.recorder else { return };
        let types = &mut self.cx.types;
        let interface = &self.globals.interface;
        for (binding, id) in self.names.bindings().iter().zip(0..) {
            let Some(declaration) = recorder.declaration(Key::Variable(id)) else { continue };
            declaration.mode = match binding.role {
                Role::Declaration(index) => Some(interface.declarations[index].mode),
                Role::Block(index) => Some(interface.blocks[index].mode),
                Role::Local | Role::Uninitialized { .. } => None,
            };
            if let Storage::Constant(scalars) = &binding.storage {
                write_constant(declaration.value.insert(String::new()), types, binding.ty, &mut &scalars[..]);
            }
        }
        for block in &interface.blocks {
            describe_block(recorder, types, block);
        }
        recorder.types = types.clone();
    }
}

fn describe_block(recorder: &mut Recorder, types: &mut Types, block: &Block) {
    let structure = types.innermost(block.ty);
    if let Some(declaration) = recorder.declaration(Key::Type(structure)) {
        declaration.mode = Some(block.mode);
    }
    let mut offsets = fixed_offsets(types, block).into_iter();
    for position in 0..block.members.len() as u32 {
        let offset = offsets.next();
        if let Some(declaration) = recorder.declaration(Key::Member(structure, position)) {
            declaration.mode = Some(block.mode);
            declaration.offset = offset;
        }
    }
}

/// The offsets of a block's first members, as far as the source fixes them.
fn fixed_offsets(types: &mut Types, block: &Block) -> Vec<u32> {
    let Some(packing @ (Packing::Std140 | Packing::Std430)) =
        block.qualifiers.packing.filter(|_| is_buffer(block.mode))
    else {
        return Vec::new();
    };
    let stored = types.with_handles(types.innermost(block.ty));
    let members = types.as_struct(stored).expect("a block has members");
    let mut offsets = Vec::new();
    for (field, (offset, _)) in
        members.fields.iter().zip(types.member_extents(members, Rules { packing, row_major: false }))
    {
        offsets.push(offset);
        // Linking sizes such an array.
        if types.contains(field.ty, Contents::UNSIZED) {
            break;
        }
    }
    offsets
}

/// Writes a constant that takes its scalars from the front of `scalars`.
fn write_constant(text: &mut String, types: &Types, ty: Type, scalars: &mut &[u64]) {
    let parts: Box<dyn Iterator<Item = Type>> = match (types.as_struct(ty), types.element(ty), ty.numeric()) {
        (Some(structure), ..) => Box::new(structure.fields.iter().map(|field| field.ty)),
        (_, Some((element, Some(length))), _) => Box::new(std::iter::repeat_n(element, length as usize)),
        (.., Some(numeric)) if let Some(&bits) = scalars.split_off_first() => {
            return write_scalar(text, numeric.scalar, bits);
        }
        _ => return,
    };
    _ = write!(text, "{}(", types.display(ty));
    for (position, part) in parts.enumerate() {
        if position > 0 {
            text.push_str(", ");
        }
        if text.len() > LONGEST_VALUE {
            text.push('…');
            break;
        }
        write_constant(text, types, part, scalars);
    }
    text.push(')');
}

fn write_scalar(text: &mut String, scalar: Scalar, bits: u64) {
    _ = match scalar {
        Scalar::Bool => write!(text, "{}", bits != 0),
        Scalar::Int => write!(text, "{}", bits as i32),
        Scalar::Uint => write!(text, "{bits}u"),
        Scalar::Int64 => write!(text, "{}l", bits as i64),
        Scalar::Uint64 => write!(text, "{bits}ul"),
        Scalar::Float => write!(text, "{:?}", f32::from_bits(bits as u32)),
        Scalar::Double => write!(text, "{:?}lf", f64::from_bits(bits)),
    };
}
