//! Linear algebra on matrices, which the IR sees as their columns.

use smallvec::SmallVec;

use super::formula::dot_product;
use super::{Call, Columns};
use crate::nir::{Alu, Function, Numeric, Value};

/// The columns that `column` builds, padded.
#[inline]
pub fn columns_from(count: u8, mut column: impl FnMut(usize) -> Value) -> Columns {
    let mut columns = Columns::default();
    for (index, place) in columns[..count.into()].iter_mut().enumerate() {
        *place = column(index);
    }
    columns
}

/// The product of two matrices, or of a matrix and a vector on either side.
pub fn product(code: &mut Function, left: &[Value], right: &[Value]) -> Columns {
    if let &[row] = left {
        return [code.vector_from(right.len() as u8, |code, column| dot_product(code, row, right[usize::from(column)]));
            4];
    }
    let rows = code.ty(left[0]).lanes;
    columns_from(right.len() as u8, |index| {
        let mut sum = None;
        for (&column, lane) in left.iter().zip(0..) {
            let weight = code.swizzle(right[index], &[lane; 4][..rows.into()]);
            let term = code.alu(Alu::FMul, &[column, weight]);
            sum = Some(sum.map_or(term, |sum| code.alu(Alu::FAdd, &[sum, term])));
        }
        sum.unwrap_or_default()
    })
}

fn result_shape(call: &Call<'_>) -> Numeric {
    call.candidate.result.numeric().expect("a matrix function gives a matrix")
}

/// `ftransform`, given the matrix and the vertex.
pub fn transform(call: &mut Call<'_>) -> Value {
    product(call.code, &call.arguments[0], &call.arguments[1][..1])[0]
}

pub fn component_product(call: &mut Call<'_>) -> Columns {
    let [a, b] = [call.arguments[0], call.arguments[1]];
    columns_from(result_shape(call).columns, |column| call.alu(Alu::FMul, &[a[column], b[column]]))
}

pub fn outer_product(call: &mut Call<'_>) -> Columns {
    let (shape, column, row) = (result_shape(call), call.argument(0), call.argument(1));
    columns_from(shape.columns, |index| {
        let weight = call.code.swizzle(row, &[index as u8; 4][..shape.rows.into()]);
        call.alu(Alu::FMul, &[column, weight])
    })
}

pub fn transpose(call: &mut Call<'_>) -> Columns {
    let (shape, source) = (result_shape(call), call.arguments[0]);
    columns_from(shape.columns, |index| {
        call.code.vector_from(shape.rows, |code, row| code.lane(source[usize::from(row)], index as u8))
    })
}

/// Determinants of the square parts of a matrix, by Laplace expansion. Each is computed once.
struct Minors<'a> {
    code: &'a mut Function,
    matrix: Columns,
    /// The mask of every column or row.
    all: u8,
    known: SmallVec<[((u8, u8), Value); 16]>,
}

impl<'a> Minors<'a> {
    fn new(call: &'a mut Call<'_>) -> Self {
        let matrix = call.arguments[0];
        Self { all: call.code.ty(matrix[0]).full_mask(), code: call.code, matrix, known: SmallVec::new() }
    }

    /// The determinant of the columns and rows in two masks.
    fn of(&mut self, columns: u8, rows: u8) -> Value {
        if let Some(&(_, value)) = self.known.iter().find(|(key, _)| *key == (columns, rows)) {
            return value;
        }
        let first = columns & columns.wrapping_neg();
        let mut sum = None;
        for (position, row) in (0..4).filter(|row| rows >> row & 1 != 0).enumerate() {
            let term = if columns == first {
                self.code.lane(self.matrix[first.trailing_zeros() as usize], row)
            } else {
                let factors = [self.of(first, 1 << row), self.of(columns - first, rows - (1 << row))];
                self.code.alu(Alu::FMul, &factors)
            };
            sum = Some(sum.map_or(term, |sum| {
                self.code.alu(if position % 2 == 0 { Alu::FAdd } else { Alu::FSub }, &[sum, term])
            }));
        }
        let value = sum.unwrap_or_default();
        self.known.push(((columns, rows), value));
        value
    }
}

pub fn determinant(call: &mut Call<'_>) -> Value {
    let mut minors = Minors::new(call);
    minors.of(minors.all, minors.all)
}

pub fn inverse(call: &mut Call<'_>) -> Columns {
    let size = result_shape(call).rows;
    let mut minors = Minors::new(call);
    let (all, whole) = (minors.all, minors.of(minors.all, minors.all));
    let divisor = minors.code.splat(whole, size);
    columns_from(size, |column| {
        let cofactors: SmallVec<[Value; 4]> = (0..usize::from(size))
            .map(|row| {
                let minor = minors.of(all - (1 << row), all - (1 << column));
                if (row + column) % 2 == 0 { minor } else { minors.code.alu(Alu::FNeg, &[minor]) }
            })
            .collect();
        let adjugate = minors.code.vector(&cofactors);
        minors.code.alu(Alu::FDiv, &[adjugate, divisor])
    })
}
