//! Constructors of scalars, vectors, matrices, arrays and structures.

use glsl_lang::ast;
use smallvec::SmallVec;

use super::Expressions;
use super::call::Arguments;
use super::conversion::convert_value;
use super::operand::{Operand, Place, Repr};
use crate::frontend::builtins::Columns;
use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::check::context::Context;
use crate::frontend::check::type_rules::{self, part_type};
use crate::frontend::check::{handles, yuv};
use crate::frontend::language::{self as feature, since};
use crate::frontend::lint::Operation;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Contents, Function, Numeric, Scalar, Type, Value, ValueType};

impl Expressions<'_, '_> {
    /// Where the type has an error, the arguments are still checked.
    pub(super) fn construct(&mut self, ty: Checked<Type>, given: &[ast::Expr], at: TokenRange) -> Checked<Operand> {
        let mut arguments = Arguments::new();
        self.arguments(given, at, &mut arguments)?;
        let ty = ty?;
        let mut parts: SmallVec<[Operand; 4]> = SmallVec::new();
        for argument in &arguments {
            parts.push(self.read_argument(argument)?);
        }
        if let Some(converted) = self.convert_handle(ty, &parts, at) {
            return converted;
        }
        let cx = &mut *self.cx;
        yuv::check_is_no_standard(cx, ty, at)?;
        if ty == Type::VOID || handles::is_opaque(cx, ty) || cx.types.contains(ty, Contents::SUBROUTINE) {
            bail!(cx, CONSTRUCTOR, at, "{} has no constructor", cx.show(ty));
        }
        if parts.is_empty() {
            bail!(cx, CONSTRUCTOR, at, "the constructor of {} needs arguments", cx.show(ty));
        }
        let Some(shape) = ty.numeric() else {
            if cx.types.as_array(ty).is_some() {
                cx.require(feature::V120, at, "array constructors")?;
            }
            return self.compose(ty, &parts, at);
        };
        check_components(cx, ty, shape, &parts, at)?;
        if self.code.sites.is_some() {
            self.note_conversions(shape, &parts);
        }
        let precision = parts.iter().filter_map(|part| part.precision).max();
        let columns = self.code.with_precision(precision, |code| numeric_from(code, shape, &parts));
        let constant = parts.iter().all(|part| part.constant);
        let precision = precision.filter(|_| shape.scalar != Scalar::Bool);
        Ok(Operand { ty, repr: Repr::Values(columns), constant, precision, at })
    }

    /// Notes the floating-point arguments that become integers whole.
    fn note_conversions(&mut self, to: Numeric, parts: &[Operand]) {
        let operation = match to.scalar {
            Scalar::Int => Operation::ToInt,
            Scalar::Uint => Operation::ToUint,
            _ => return,
        };
        let mut room = to.rows;
        for part in parts {
            let Some(from) = part.ty.numeric().filter(|from| from.components() <= room) else { return };
            room -= from.components();
            if from.scalar.is_float() {
                self.code.note_operation(operation, [part.first(); 2], false, part.at);
            }
        }
    }

    /// A value made of exactly one operand, already read, for each of its parts. There is at least one.
    pub(super) fn compose(&mut self, declared: Type, given: &[Operand], at: TokenRange) -> Checked<Operand> {
        let ty = composed_type(self.cx, declared, given, at)?;
        let mut parts = Vec::with_capacity(given.len());
        for (position, part) in given.iter().enumerate() {
            let wanted = part_type(&self.cx.types, ty, position).expect("the parts have been counted");
            parts.push(self.coerce(*part, wanted)?);
        }
        let constant = parts.iter().all(|part| part.constant);
        let repr = match ty.numeric() {
            Some(Numeric { columns: 1, rows, .. }) => {
                Repr::Values([self.code.vector_from(rows, |_, lane| parts[usize::from(lane)].first()); 4])
            }
            Some(shape) => Repr::Values(columns_from(shape.columns, |column| parts[column].first())),
            None if constant => {
                self.spell_out(ty, at)?;
                let mut scalars = Vec::new();
                for part in &parts {
                    part.append_scalars(self.code, &self.cx.types, &self.evaluation.pools, &mut scalars);
                }
                Repr::Table(self.evaluation.pools.add_table(scalars.into()))
            }
            None => Repr::Place(self.fill_temporary(ty, &parts, at)),
        };
        // A structure has no precision; its members have their own.
        let is_structure = self.cx.types.as_struct(ty).is_some();
        let precision = parts.iter().filter_map(|part| part.precision).max().filter(|_| !is_structure);
        Ok(Operand { ty, repr, constant, precision, at })
    }

    fn fill_temporary(&mut self, ty: Type, parts: &[Operand], at: TokenRange) -> Place {
        let temporary = self.temporary(ty);
        let whole = Operand::in_place(ty, temporary, at);
        for (part, position) in parts.iter().zip(0..) {
            let place = self.part(&whole, position).place().expect("a part of a place is a place");
            self.store(place, part);
        }
        temporary
    }
}

/// The type that some parts make, with the lengths that `declared` leaves open. Checks their number.
fn composed_type(cx: &mut Context<'_>, declared: Type, parts: &[Operand], at: TokenRange) -> Checked<Type> {
    let mut ty = declared;
    if let Some((element, length)) = cx.types.as_array(declared) {
        let element = type_rules::sized_like(&mut cx.types, element, parts[0].ty);
        ty = cx.types.array(element, length.or(Some(parts.len() as u32)));
        type_rules::check_whole_use(cx, ty, at, "array constructors")?;
        type_rules::check_size(cx, ty, at)?;
    }
    let fault = if part_type(&cx.types, ty, parts.len()).is_some() {
        "few"
    } else if part_type(&cx.types, ty, parts.len() - 1).is_none() {
        "many"
    } else {
        return Ok(ty);
    };
    bail!(cx, CONSTRUCTOR, at, "too {fault} values for {}", cx.show(ty))
}

/// Checks that some arguments make a scalar, a vector or a matrix.
fn check_components(cx: &mut Context<'_>, ty: Type, shape: Numeric, parts: &[Operand], at: TokenRange) -> Checked<()> {
    let wanted = usize::from(shape.components());
    let mut given = 0;
    for part in parts {
        let Some(source) = part.ty.numeric() else {
            bail!(cx, CONSTRUCTOR, part.at, "{} cannot be made from {}", cx.show(ty), cx.show(part.ty));
        };
        if given >= wanted {
            bail!(cx, CONSTRUCTOR, part.at, "{} is full before this argument", cx.show(ty));
        }
        if shape.columns > 1 && source.columns > 1 {
            cx.require(since(120, 100, &[]), part.at, "matrices made from matrices")?;
            if parts.len() > 1 {
                bail!(cx, CONSTRUCTOR, at, "a matrix made from a matrix takes no other argument");
            }
            return Ok(());
        }
        given += usize::from(source.components());
    }
    // One scalar fills a vector, or the diagonal of a matrix.
    if given < wanted && given > 1 {
        bail!(cx, CONSTRUCTOR, at, "{} needs {wanted} components, but gets {given}", cx.show(ty));
    }
    Ok(())
}

fn shape_of(part: &Operand) -> Numeric {
    part.ty.numeric().expect("the arguments have been checked")
}

fn numeric_from(code: &mut Function, shape: Numeric, parts: &[Operand]) -> Columns {
    let [only] = parts else { return from_components(code, shape, parts) };
    let source = shape_of(only);
    match (source.columns, shape.columns) {
        (1, 1) => {
            let value = code.truncate(only.first(), source.rows.min(shape.rows));
            let value = convert_value(code, value, source.scalar, shape.scalar);
            [code.splat(value, shape.rows); 4]
        }
        (1, _) if source.rows == 1 => {
            let value = convert_value(code, only.first(), source.scalar, shape.scalar);
            diagonal(code, shape, value)
        }
        (2.., 2..) => {
            let convert = |column: usize| convert_value(code, only.columns()[column], source.scalar, shape.scalar);
            let columns = columns_from(source.columns, convert);
            resized_matrix(code, shape, source, columns)
        }
        _ => from_components(code, shape, parts),
    }
}

/// Takes the components of the parts in order, until the result is full.
fn from_components(code: &mut Function, shape: Numeric, parts: &[Operand]) -> Columns {
    let wanted = usize::from(shape.components());
    let mut scalars: SmallVec<[Value; 16]> = SmallVec::new();
    for part in parts {
        let source = shape_of(part);
        for &column in &part.columns()[..source.columns.into()] {
            let lanes = usize::from(source.rows).min(wanted - scalars.len()) as u8;
            let column = convert_value(code, column, source.scalar, shape.scalar);
            for lane in 0..lanes {
                scalars.push(code.lane(column, lane));
            }
        }
    }
    let rows = usize::from(shape.rows);
    columns_from(shape.columns, |column| code.vector(&scalars[column * rows..][..rows]))
}

fn diagonal(code: &mut Function, shape: Numeric, value: Value) -> Columns {
    let zero = code.integer_of(code.ty(value), 0);
    let entry = |column: usize, row: u8| if column == usize::from(row) { value } else { zero };
    columns_from(shape.columns, |column| code.vector_from(shape.rows, |_, row| entry(column, row)))
}

/// The part of a matrix that fits another shape, and the identity where it has none.
fn resized_matrix(code: &mut Function, shape: Numeric, source: Numeric, columns: Columns) -> Columns {
    let scalar = ValueType::new(shape.scalar.kind(), 1);
    columns_from(shape.columns, |column| {
        let is_given = column < source.columns.into();
        if is_given && shape.rows <= source.rows {
            return code.truncate(columns[column], shape.rows);
        }
        code.vector_from(shape.rows, |code, row| match is_given && row < source.rows {
            true => code.lane(columns[column], row),
            false => code.float_of(scalar, if column == usize::from(row) { 1.0 } else { 0.0 }),
        })
    })
}
