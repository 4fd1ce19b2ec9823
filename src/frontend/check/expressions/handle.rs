//! Expressions on the handles of `ARB_bindless_texture`.

use super::Expressions;
use super::operand::Operand;
use crate::frontend::check::handles;
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Access, Alu, Kind, Mode, Scalar, Type, Value, ValueType};

const WORDS: Type = Type::vector(Scalar::Uint, 2);
const NUMBER: Type = Type::scalar(Scalar::Uint64);

impl Expressions<'_, '_> {
    /// The constructor, if it is one of a sampler or image, or one that makes a number of such.
    pub(super) fn convert_handle(&mut self, ty: Type, parts: &[Operand], at: TokenRange) -> Option<Checked<Operand>> {
        match parts {
            _ if !self.cx.has(feature::BINDLESS) => None,
            _ if ty.handle().is_some() => Some(self.handle_from(ty, parts, at)),
            [part] if part.ty.handle().is_some() && matches!(ty, WORDS | NUMBER) => {
                let deref = self.address(part);
                let mut value = handles::load(self.code, deref);
                if ty == WORDS {
                    value = self.code.alu_as(Alu::Unpack64, ValueType::INT.with_lanes(2), &[value]);
                }
                Some(Ok(Operand::computed(ty, value, at)))
            }
            _ => None,
        }
    }

    fn handle_from(&mut self, ty: Type, parts: &[Operand], at: TokenRange) -> Checked<Operand> {
        let handle = match parts {
            [part] if part.ty == NUMBER => part.first(),
            [part] if part.ty == WORDS => {
                self.code.alu_as(Alu::Pack64, ValueType::new(Kind::Int64, 1), &[part.first()])
            }
            _ => bail!(self.cx, CONSTRUCTOR, at, "{} is made from one `uvec2` or `uint64_t`", self.cx.show(ty)),
        };
        let place = self.temporary(ty);
        handles::store(self.code, place.deref, handle);
        Ok(Operand::in_place(ty, place, at))
    }

    /// The memory qualifiers that an image has as a member of a structure.
    pub(super) fn member_access(&self, image: &Operand) -> Access {
        let steps = image.place().into_iter().flat_map(|place| self.code.deref_chain(place.deref));
        let members = steps.filter_map(|step| self.code.deref_member(&self.cx.types, step));
        members.map(|member| member.qualifiers.access).collect()
    }

    /// What a built-in function takes for a sampler, an image or a counter: a uniform's deref, or else a handle.
    pub(super) fn opaque_argument(&mut self, operand: &Operand) -> Value {
        let deref = self.address(operand);
        if self.code.deref_mode(deref) == Some(Mode::Uniform) { deref } else { handles::load(self.code, deref) }
    }
}
