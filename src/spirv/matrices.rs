//! Finds the matrices again, which the IR knows only as their columns.

use smallvec::SmallVec;
use spirv::Op;

use super::lanes::Lane;
use super::writer::{Column, Id, Words, Writer};
use crate::nir::ValueType;

impl Writer {
    /// The operands of the instruction that gives `id`, if it has this opcode and two of them, and may be fused.
    fn fusable_pair(&self, id: Id, op: Op) -> Option<[Id; 2]> {
        self.operands_if(id, op).filter(|_| !self.is_exact(id))?.try_into().ok()
    }

    pub fn extract_column(&mut self, ty: ValueType, column: Column) -> Id {
        let id = self.pure_typed(Op::CompositeExtract, ty, &[column.matrix, column.index.into()]);
        self.columns.insert(id, column);
        id
    }

    /// The matrix whose columns these are, all of them and in order.
    fn whole_matrix(&self, columns: &[Id]) -> Option<Id> {
        let matrix = self.columns.get(&columns[0])?.matrix;
        let is_in_place = |(index, id): (u8, &Id)| {
            self.columns.get(id) == Some(&Column { matrix, columns: columns.len() as u8, index })
        };
        (0..).zip(columns).all(is_in_place).then_some(matrix)
    }

    /// Which column of a whole matrix this is, or of the product with one.
    pub fn column_index(&self, id: Id) -> Option<u8> {
        let column = self.fusable_pair(id, Op::MatrixTimesVector).map_or(id, |[_, column]| column);
        self.columns.get(&column).map(|column| column.index)
    }

    /// Whether these are the columns of a whole matrix, or of the product with one.
    pub fn is_matrix(&self, columns: &[Id]) -> bool {
        self.whole_matrix(columns).is_some() || self.factors(columns).is_some()
    }

    /// The matrix with these columns, each of type `ty`.
    pub fn matrix(&mut self, ty: ValueType, columns: &[Id]) -> Id {
        if let Some(matrix) = self.whole_matrix(columns) {
            return matrix;
        }
        let ty = self.matrix_type(ty, columns.len() as u8);
        let matrix = match self.factors(columns) {
            Some(factors) => self.pure(Op::MatrixTimesMatrix, ty, &factors),
            None => self.pure(Op::CompositeConstruct, ty, columns),
        };
        if columns.iter().all(|&column| self.is_relaxed(column)) {
            self.relax(matrix);
        }
        matrix
    }

    /// The two matrices whose product has these columns.
    fn factors(&self, columns: &[Id]) -> Option<[Id; 2]> {
        let products = columns.iter().map(|&column| self.fusable_pair(column, Op::MatrixTimesVector));
        let products: SmallVec<[[Id; 2]; 4]> = products.collect::<Option<_>>()?;
        let [left, _] = products[0];
        let right: Words = products.iter().map(|&[_, column]| column).collect();
        let right = self.whole_matrix(&right)?;
        products.iter().all(|&[matrix, _]| matrix == left).then_some([left, right])
    }

    /// One product, if the lanes are the dot products of one vector with each column of a matrix.
    pub fn vector_times_matrix(&mut self, ty: ValueType, lanes: &[Lane]) -> Option<Id> {
        let dots = lanes.iter().map(|lane| self.fusable_pair(lane.source()?, Op::Dot));
        let dots: SmallVec<[[Id; 2]; 4]> = dots.collect::<Option<_>>()?;
        let vector = dots[0].into_iter().find(|factor| dots.iter().all(|dot| dot.contains(factor)))?;
        let columns: Words = dots.iter().map(|&[a, b]| if a == vector { b } else { a }).collect();
        let matrix = self.whole_matrix(&columns)?;
        Some(self.pure_typed(Op::VectorTimesMatrix, ty, &[vector, matrix]))
    }
}
