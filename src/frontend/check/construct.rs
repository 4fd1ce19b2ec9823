//! Constructors of scalars, vectors, matrices, arrays and structures.

use glsl_lang::ast;
use smallvec::SmallVec;

use super::convert::convert_value;
use super::operand::{Form, Operand, Place, columns_from};
use super::{At, Checker};
use crate::frontend::builtins::Columns;
use crate::frontend::language::{self as feature, since};
use crate::frontend::report::Checked;
use crate::nir::{Contents, Numeric, Type, TypeKind, Value, ValueType};

impl Checker<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: &[ast::Expr], at: At) -> Checked<Operand> {
        let arguments = self.arguments(arguments)?;
        let parts: Checked<SmallVec<[Operand; 4]>> =
            arguments.iter().map(|argument| self.argument_value(argument)).collect();
        let parts = parts?;
        let opaque = self.ir.types.contains(ty, Contents::OPAQUE | Contents::SUBROUTINE);
        ensure!(!opaque && ty != Type::VOID, self, CONSTRUCTOR, at, "{} has no constructor", self.show(ty));
        ensure!(!parts.is_empty(), self, CONSTRUCTOR, at, "the constructor of {} needs arguments", self.show(ty));
        if let Some(shape) = ty.numeric() {
            let form = Form::Values(self.numeric_from(ty, shape, &parts, at)?);
            return Ok(Operand { ty, form, constant: parts.iter().all(|part| part.constant), at });
        }
        if self.ir.types.as_array(ty).is_some() {
            self.require(feature::V120, at, "array constructors")?;
        }
        self.compose(ty, &parts, at)
    }

    fn numeric_from(&mut self, ty: Type, shape: Numeric, parts: &[Operand], at: At) -> Checked<Columns> {
        let mut scalars: SmallVec<[Value; 16]> = SmallVec::new();
        let wanted = usize::from(shape.components());
        for part in parts {
            let Some(source) = part.ty.numeric() else {
                bail!(self, CONSTRUCTOR, part.at, "{} cannot be made from {}", self.show(ty), self.show(part.ty));
            };
            ensure!(
                scalars.len() < wanted,
                self,
                CONSTRUCTOR,
                part.at,
                "{} is full before this argument",
                self.show(ty)
            );
            if shape.columns > 1 && source.columns > 1 {
                self.require(since(120, 100, &[]), part.at, "matrices made from matrices")?;
                ensure!(parts.len() == 1, self, CONSTRUCTOR, at, "a matrix made from a matrix takes no other argument");
                let columns = self.convert(part.clone(), shape.scalar).columns();
                return Ok(self.resized_matrix(shape, source, columns));
            }
            let code = &mut self.code;
            if parts.len() == 1
                && source.columns == 1
                && (source.rows == 1 || source.rows >= shape.components() && shape.columns == 1)
            {
                let value = code.truncate(part.first(), source.rows.min(shape.rows));
                let value = convert_value(code, value, source.scalar, shape.scalar);
                return Ok(if shape.columns == 1 {
                    [code.splat(value, shape.rows); 4]
                } else {
                    self.diagonal(shape, value)
                });
            }
            for &column in &part.columns()[..source.columns.into()] {
                let lanes = usize::from(source.rows).min(wanted - scalars.len()) as u8;
                let column = convert_value(code, column, source.scalar, shape.scalar);
                scalars.extend((0..lanes).map(|lane| code.lane(column, lane)));
            }
        }
        let given = scalars.len();
        ensure!(
            given == wanted,
            self,
            CONSTRUCTOR,
            at,
            "{} needs {wanted} components, but gets {given}",
            self.show(ty)
        );
        let rows = usize::from(shape.rows);
        Ok(columns_from(shape.columns, |column| self.code.vector(&scalars[column * rows..][..rows])))
    }

    fn diagonal(&mut self, shape: Numeric, value: Value) -> Columns {
        let zero = self.code.integer_of(self.code.ty(value), 0);
        let entry = |column: usize, row: u8| if column == usize::from(row) { value } else { zero };
        columns_from(shape.columns, |column| self.code.vector_from(shape.rows, |_, row| entry(column, row)))
    }

    /// The part of a matrix that fits another shape, and the identity where it has none.
    fn resized_matrix(&mut self, shape: Numeric, source: Numeric, columns: Columns) -> Columns {
        columns_from(shape.columns, |column| {
            let present = column < source.columns.into();
            if present && shape.rows <= source.rows {
                return self.code.truncate(columns[column], shape.rows);
            }
            self.code.vector_from(shape.rows, |code, row| match present && row < source.rows {
                true => code.lane(columns[column], row),
                false => {
                    code.float_of(ValueType::new(shape.scalar.kind(), 1), u8::from(column == usize::from(row)).into())
                }
            })
        })
    }

    /// `declared` with the lengths that it leaves open taken from `given`.
    pub(super) fn sized_like(&mut self, declared: Type, given: Type) -> Type {
        match (self.ir.types.as_array(declared), self.ir.types.as_array(given)) {
            (Some((element, length)), Some((given_element, given_length))) => {
                let element = self.sized_like(element, given_element);
                self.ir.types.array(element, length.or(given_length))
            }
            _ => declared,
        }
    }

    /// The type of the member, element, column or lane at a position.
    pub(super) fn part_type(&self, ty: Type, index: usize) -> Option<Type> {
        match self.ir.types.kind(ty) {
            TypeKind::Struct(structure) => structure.fields.get(index).map(|field| field.ty),
            _ => self
                .ir
                .types
                .element(ty)
                .filter(|(_, length)| length.is_none_or(|length| index < length as usize))
                .map(|(element, _)| element),
        }
    }

    /// A value made of exactly one operand, already read, for each of its parts. There is at least one.
    pub(super) fn compose(&mut self, mut ty: Type, parts: &[Operand], at: At) -> Checked<Operand> {
        if let Some((element, length)) = self.ir.types.as_array(ty) {
            let element = self.sized_like(element, parts[0].ty);
            ty = self.ir.types.array(element, length.or(Some(parts.len() as u32)));
            self.check_whole_array(ty, at, "array constructors")?;
            self.check_size(ty, at)?;
        }
        let (short, long) = (self.part_type(ty, parts.len()).is_some(), self.part_type(ty, parts.len() - 1).is_none());
        let fault = if short { "few" } else { "many" };
        ensure!(!short && !long, self, CONSTRUCTOR, at, "too {fault} values for {}", self.show(ty));
        let coerce =
            |(index, part): (usize, &Operand)| self.coerce(part.clone(), self.part_type(ty, index).unwrap_or(ty));
        let parts: Vec<Operand> = parts.iter().enumerate().map(coerce).collect::<Checked<_>>()?;
        let constant = parts.iter().all(|part| part.constant);
        let form = match ty.numeric() {
            Some(Numeric { columns: 1, rows, .. }) => {
                Form::Values([self.code.vector_from(rows, |_, lane| parts[usize::from(lane)].first()); 4])
            }
            Some(shape) => Form::Values(columns_from(shape.columns, |column| parts[column].first())),
            None if constant => {
                self.expand(ty, at)?;
                let mut bits = Vec::new();
                parts.iter().for_each(|part| self.append_bits(part, &mut bits));
                Form::Table(bits.into(), 0)
            }
            None => Form::Place(self.fill_temporary(ty, &parts, at)),
        };
        Ok(Operand { ty, form, constant, at })
    }

    fn fill_temporary(&mut self, ty: Type, parts: &[Operand], at: At) -> Place {
        let temporary = self.temporary(ty);
        for (part, index) in parts.iter().zip(0..) {
            if let Form::Place(place) = self.part(&Operand::place(ty, temporary, at), index).form {
                self.store(place, part);
            }
        }
        temporary
    }
}
