//! Turns a byte offset back into the members and elements that it was computed from.
//!
//! Finalizing computes an offset as a sum of constants and of indices times their strides. The constant part says which
//! member is meant. On the way down to it, each array takes the terms that are multiples of its stride. An outer array's
//! stride is never less than an inner one's, so no term goes to the wrong array.

use smallvec::SmallVec;

use super::shapes::Shape;
use crate::nir::layout::scalar_size;
use crate::nir::{Alu, Function, Numeric, Op, Scalar, Value};

/// The most parts of an offset that are looked at. No access has more, as types nest 64 deep at most.
const MAX_PARTS: usize = 256;

/// A constant, plus each variable times its factor.
#[derive(Clone, Default)]
pub(super) struct Sum {
    pub constant: u32,
    pub terms: SmallVec<[(Value, u32); 2]>,
}

impl Sum {
    pub fn constant(constant: u32) -> Self {
        Self { constant, terms: SmallVec::new() }
    }

    pub fn of(f: &Function, offset: Value) -> Self {
        let mut sum = Self::default();
        let mut parts = SmallVec::<[Value; 4]>::from_slice(&[offset]);
        let mut opened = 0;
        while let Some(part) = parts.pop() {
            match f.op(part) {
                Op::Const(_) | Op::Undef => sum.add(f.constant_index(part).unwrap_or(0)),
                Op::Alu(Alu::IAdd) if opened < MAX_PARTS => {
                    parts.extend_from_slice(f.operands(part));
                    opened += 1;
                }
                Op::Alu(Alu::IMul) if let Some(stride) = f.constant_index(f.operand(part, 1)) => {
                    sum.terms.push((f.operand(part, 0), stride));
                }
                _ => sum.terms.push((part, 1)),
            }
        }
        sum
    }

    fn add(&mut self, constant: u32) {
        self.constant = self.constant.wrapping_add(constant);
    }

    pub fn as_constant(&self) -> Option<u32> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Whether each of its variables moves it by a multiple of `stride`.
    pub fn moves_by(&self, stride: u32) -> bool {
        self.terms.iter().all(|&(_, factor)| factor.is_multiple_of(stride))
    }

    /// Takes out the whole strides, and gives their number.
    pub fn take(&mut self, stride: u32) -> Self {
        let mut index = Self::constant(self.constant / stride);
        self.constant %= stride;
        self.terms.retain(|&mut (variable, factor)| {
            let is_taken = factor.is_multiple_of(stride);
            if is_taken {
                index.terms.push((variable, factor / stride));
            }
            !is_taken
        });
        index
    }

    /// The same for an index that must start below `length`.
    fn take_index(&mut self, stride: u32, length: Option<u32>) -> Option<Self> {
        Some(self.take(stride)).filter(|index| length.is_none_or(|length| index.constant < length))
    }
}

/// Where in a block an offset is.
pub(super) struct Address {
    /// The indices that lead to the leaf.
    pub path: Vec<Sum>,
    pub leaf: Leaf,
}

pub(super) enum Leaf {
    Vector {
        scalar: Scalar,
        lanes: u8,
        first: Sum,
    },
    Matrix {
        numeric: Numeric,
        column: Sum,
        first: Sum,
    },
    /// The bytes from the start of [`Shape::Rows`].
    Rows(Sum),
    /// The bytes from the start of [`Shape::Words`].
    Words(Sum),
}

impl Address {
    /// `None` unless `bytes` bytes at the offset lie within one vector, or within plain words.
    pub fn find(mut shape: &Shape, mut offset: Sum, bytes: u32) -> Option<Self> {
        let mut path = Vec::new();
        let leaf = loop {
            match *shape {
                Shape::Struct { ref members, .. } => {
                    let position = members.partition_point(|member| member.offset <= offset.constant).checked_sub(1)?;
                    path.push(Sum::constant(position as u32));
                    offset.constant -= members[position].offset;
                    shape = &members[position].shape;
                }
                Shape::Array { ref element, length, stride } => {
                    path.push(offset.take_index(stride, length)?);
                    shape = element;
                }
                Shape::Vector(scalar, lanes) => {
                    let first = first_lane(offset, Numeric { scalar, rows: lanes, columns: 1 }, bytes)?;
                    break Leaf::Vector { scalar, lanes, first };
                }
                Shape::Matrix { numeric, stride, row_major: false } => {
                    let column = offset.take_index(stride, Some(numeric.columns.into()))?;
                    break Leaf::Matrix { numeric, column, first: first_lane(offset, numeric, bytes)? };
                }
                Shape::Matrix { numeric, stride, row_major: true } => {
                    let first = offset.take_index(stride, Some(numeric.rows.into()))?;
                    let row = Numeric { rows: numeric.columns, ..numeric };
                    let column = first_lane(offset, row, bytes).filter(|_| bytes == scalar_size(numeric))?;
                    break Leaf::Matrix { numeric, column, first };
                }
                Shape::Rows(_) => break Leaf::Rows(offset),
                Shape::Words => break Leaf::Words(offset),
            }
        };
        Some(Self { path, leaf })
    }
}

/// The lane of a vector at which an access starts. Only one of a single lane may start at a variable one.
fn first_lane(mut offset: Sum, vector: Numeric, bytes: u32) -> Option<Sum> {
    let size = scalar_size(vector);
    let first = offset.take(size);
    let fits = bytes.is_multiple_of(size) && first.constant.saturating_add(bytes / size) <= vector.rows.into();
    (fits && offset.as_constant() == Some(0) && (bytes == size || first.terms.is_empty())).then_some(first)
}
