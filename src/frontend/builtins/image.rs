//! The image functions.

use smallvec::smallvec;

use super::formula::signed_atomic;
use super::{Call, Candidate, Emit, Formal, Passing, lacking};
use crate::frontend::language::{ALWAYS, Feature, IMAGES, Language, NEVER, since};
use crate::nir::{Access, AtomicOp, Dim, ImageAccess, ImageOp, Op, Scalar, Type, Value};
use crate::target::Extension::*;

const ATOMICS: Feature = since(420, 320, &[ARB_shader_image_load_store, OES_shader_image_atomic]);
const FLOAT_EXCHANGE: Feature = since(450, 320, &[ARB_ES3_1_compatibility, OES_shader_image_atomic]);

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    op: ImageOp,
    pub feature: Feature,
}

impl Operation {
    pub fn named(name: &str) -> Option<Self> {
        let atomic = |op| (ImageOp::Atomic(op), ATOMICS);
        let (op, feature) = match name.strip_prefix("image")? {
            "Load" => (ImageOp::Load, IMAGES),
            "Store" => (ImageOp::Store, IMAGES),
            "Size" => (ImageOp::Size, since(430, 310, &[ARB_shader_image_size])),
            "Samples" => (ImageOp::Samples, since(450, NEVER, &[ARB_shader_texture_image_samples])),
            "AtomicAdd" => atomic(AtomicOp::Add),
            "AtomicMin" => atomic(AtomicOp::UMin),
            "AtomicMax" => atomic(AtomicOp::UMax),
            "AtomicAnd" => atomic(AtomicOp::And),
            "AtomicOr" => atomic(AtomicOp::Or),
            "AtomicXor" => atomic(AtomicOp::Xor),
            "AtomicExchange" => atomic(AtomicOp::Exchange),
            "AtomicCompSwap" => atomic(AtomicOp::CompareExchange),
            _ => return None,
        };
        Some(Self { op, feature })
    }

    pub(super) fn candidate(self, arguments: &[Type], language: &Language) -> Option<Candidate> {
        let texture = arguments.first()?.as_image()?;
        let (texel, component) = (Type::vector(texture.texel, 4), Type::scalar(texture.texel));
        let (is_float, is_multisampled) = (texture.texel.is_float(), texture.dim == Dim::Multisample);
        let (forbidden, result, data): (_, _, &[Type]) = match self.op {
            ImageOp::Size => (Access::empty(), Type::vector(Scalar::Int, texture.size_lanes()), &[]),
            ImageOp::Samples if is_multisampled => (Access::empty(), Type::INT, &[]),
            ImageOp::Load => (Access::WRITEONLY, texel, &[]),
            ImageOp::Store => (Access::READONLY, Type::VOID, &[texel]),
            ImageOp::Atomic(AtomicOp::CompareExchange) if !is_float => {
                (Access::READONLY | Access::WRITEONLY, component, &[component; 2])
            }
            ImageOp::Atomic(op) if !is_float || op == AtomicOp::Exchange => {
                (Access::READONLY | Access::WRITEONLY, component, &[component])
            }
            _ => return None,
        };
        let mut formals: smallvec::SmallVec<_> = smallvec![Formal::new(arguments[0], Passing::Opaque(!forbidden))];
        if !forbidden.is_empty() {
            let address = [Type::vector(Scalar::Int, texture.image_coordinate_lanes()), Type::INT];
            formals.extend(
                address[..1 + usize::from(is_multisampled)]
                    .iter()
                    .chain(data)
                    .map(|&ty| Formal::new(ty, Passing::Value)),
            );
        }
        let (op, extra) = match self.op {
            ImageOp::Atomic(op) if texture.texel.is_signed() => (ImageOp::Atomic(signed_atomic(op)), ALWAYS),
            op @ ImageOp::Atomic(_) if is_float => (op, FLOAT_EXCHANGE),
            op => (op, ALWAYS),
        };
        Some(Candidate {
            formals,
            result,
            obstacle: lacking(language, &[self.feature, extra]),
            folds: false,
            emit: Emit::Image(op),
        })
    }
}

pub fn emit(op: ImageOp, call: &mut Call<'_>) -> Value {
    let texture = call.candidate.formals[0].ty.as_image().expect("an image comes first");
    call.instruction(Op::Image(ImageAccess { op, texture, format: None, access: Access::empty(), base: 0 }))
}
