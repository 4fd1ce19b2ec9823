//! Constants as text, bit for bit.

use super::expression::{Expression, Precedence};
use super::unit::Unit;
use crate::nir::{Precision, Scalar, Type, TypeKind};

/// A constructor that is longer than this gets a line for each part.
const LONGEST_LINE: usize = 100;

impl Unit<'_> {
    /// A scalar or vector.
    pub fn literal(&mut self, scalar: Scalar, lanes: &[u64]) -> Expression {
        if let &[bits] = lanes {
            return self.scalar_literal(scalar, bits);
        }
        let written = if lanes.iter().all(|&bits| bits == lanes[0]) { &lanes[..1] } else { lanes };
        let parts: Vec<_> = written.iter().map(|&bits| self.scalar_literal(scalar, bits)).collect();
        self.construct(Type::vector(scalar, lanes.len() as u8), &parts)
    }

    fn scalar_literal(&mut self, scalar: Scalar, bits: u64) -> Expression {
        let ty = Type::scalar(scalar);
        self.require_type(ty);
        let single = f32::from_bits(bits as u32);
        let double = f64::from_bits(bits);
        let text = match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            // The magnitude of the lowest integer does not fit its type.
            Scalar::Int if bits as i32 == i32::MIN => return from_bits("int(0x80000000u)".into(), ty),
            Scalar::Int64 if bits as i64 == i64::MIN => return from_bits(format!("int64_t({bits:#x}ul)"), ty),
            Scalar::Float if !single.is_finite() => return from_bits(format!("uintBitsToFloat({bits:#x}u)"), ty),
            Scalar::Double if !double.is_finite() => {
                return from_bits(format!("packDouble2x32(uvec2({:#x}u, {:#x}u))", bits as u32, bits >> 32), ty);
            }
            Scalar::Int => (bits as i32).to_string(),
            Scalar::Uint if bits > 0xffff => format!("{bits:#x}u"),
            Scalar::Uint => format!("{bits}u"),
            Scalar::Int64 => format!("{}l", bits as i64),
            Scalar::Uint64 => format!("{bits}ul"),
            // Rust writes the fewest digits that read back as the same number.
            Scalar::Float => format!("{single:?}"),
            Scalar::Double => format!("{double:?}lf"),
        };
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Primary };
        Expression::new(text, ty, precedence, None)
    }

    /// A constant of any type, which takes its scalars from the front of `scalars`.
    pub fn initializer(&mut self, ty: Type, scalars: &mut &[u64]) -> String {
        let types = &self.shader.types;
        let parts: Vec<Type> = match (types.kind(ty), types.element(ty)) {
            (TypeKind::Numeric(vector), _) if vector.columns == 1 => {
                let (own, rest) = scalars.split_at(vector.rows.into());
                *scalars = rest;
                return self.literal(vector.scalar, own).text;
            }
            (TypeKind::Struct(structure), _) => structure.fields.iter().map(|field| field.ty).collect(),
            (_, Some((element, Some(length)))) => vec![element; length as usize],
            _ => Vec::new(),
        };
        let parts: Vec<String> = parts.into_iter().map(|part| self.initializer(part, scalars)).collect();
        let name = format!("{}{}", self.type_name(types.innermost(ty)), types.display_dimensions(ty));
        if parts.iter().map(String::len).sum::<usize>() > LONGEST_LINE {
            return format!("{name}(\n    {})", parts.join(",\n    "));
        }
        format!("{name}({})", parts.join(", "))
    }
}

fn from_bits(text: String, ty: Type) -> Expression {
    Expression::new(text, ty, Precedence::Postfix, (ty == Type::FLOAT).then_some(Precision::High))
}
