//! Assignment, and the operators that assign.

use glsl_lang::ast::{self, AssignmentOpData, BinaryOpData};

use super::Expressions;
use super::operand::{Operand, Repr};
use crate::frontend::check::type_rules;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Scalar, Struct, Type};

/// The operator inside `+=` and its kin.
fn arithmetic_of(operator: &AssignmentOpData) -> Option<BinaryOpData> {
    Some(match operator {
        AssignmentOpData::Equal => return None,
        AssignmentOpData::Mult => BinaryOpData::Mult,
        AssignmentOpData::Div => BinaryOpData::Div,
        AssignmentOpData::Mod => BinaryOpData::Mod,
        AssignmentOpData::Add => BinaryOpData::Add,
        AssignmentOpData::Sub => BinaryOpData::Sub,
        AssignmentOpData::LShift => BinaryOpData::LShift,
        AssignmentOpData::RShift => BinaryOpData::RShift,
        AssignmentOpData::And => BinaryOpData::BitAnd,
        AssignmentOpData::Xor => BinaryOpData::BitXor,
        AssignmentOpData::Or => BinaryOpData::BitOr,
    })
}

fn have_same_members(a: &Struct, b: &Struct) -> bool {
    let [ours, theirs] = [a, b].map(|block| block.fields.iter().map(|field| (&field.name, field.ty)));
    a.name == b.name && ours.eq(theirs)
}

impl Expressions<'_, '_> {
    /// Assigns an unread value, and gives that value.
    pub(super) fn assignment(
        &mut self,
        target: Operand,
        operator: &ast::AssignmentOp,
        value: Operand,
        here: TokenRange,
    ) -> Checked<Operand> {
        let arithmetic = arithmetic_of(operator);
        if matches!(target.repr, Repr::Instance { .. }) && arithmetic.is_none() {
            self.assign_block(&target, &value)?;
            return Ok(Operand::void(here));
        }
        let mut value = self.read(value)?;
        if let Some(arithmetic) = arithmetic {
            let current = self.read(target)?;
            value = self.binary(&arithmetic, at(operator), current, value, here)?;
        }
        let value = self.assign(&target, value, here)?;
        Ok(Operand { constant: false, precision: target.precision, at: here, ..value })
    }

    fn assign(&mut self, target: &Operand, value: Operand, at: TokenRange) -> Checked<Operand> {
        let place = self.writable(target)?;
        type_rules::check_whole_use(self.cx, target.ty, at, "assignment of arrays")?;
        let value = self.coerce(value, target.ty)?;
        self.store(place, &value);
        Ok(value)
    }

    /// Assigns one input or output block to another that has the same name and members.
    fn assign_block(&mut self, target: &Operand, source: &Operand) -> Checked<()> {
        let types = &self.cx.types;
        let members = match (types.as_struct(target.ty), types.as_struct(source.ty), &source.repr) {
            (Some(ours), Some(theirs), Repr::Instance { .. }) if have_same_members(ours, theirs) => ours.fields.len(),
            _ => {
                let [wanted, found] = [target.ty, source.ty].map(|ty| self.cx.show(ty));
                bail!(self.cx, TYPE_MISMATCH, source.at, "expected a block like {wanted}, found {found}");
            }
        };
        for position in 0..members as u32 {
            let member = self.member(*target, position);
            let value = self.member(*source, position);
            let value = self.read(value)?;
            self.assign(&member, value, target.at)?;
        }
        Ok(())
    }

    /// `++` and `--`.
    pub(super) fn increment(
        &mut self,
        target: Operand,
        operator: BinaryOpData,
        gives_old: bool,
        at: TokenRange,
    ) -> Checked<Operand> {
        let Some(shape) = target.ty.numeric().filter(|shape| shape.scalar != Scalar::Bool) else {
            bail!(self.cx, OPERAND_TYPE, at, "cannot increment or decrement {}", self.cx.show(target.ty));
        };
        let old = self.read(target)?;
        let place = self.writable(&target)?;
        let one = Operand::constant(Type::INT, self.code.uint(1), at);
        let one = self.convert(one, shape.scalar);
        let new = self.binary(&operator, at, old, one, at)?;
        self.store(place, &new);
        Ok(Operand { at, ..if gives_old { old } else { new } })
    }
}
