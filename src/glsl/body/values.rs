//! Operands as expressions: their lanes, their sign and their precision.

use std::rc::Rc;

use super::forms::{self, Lane, Product};
use super::writer::{Selection, Writer};
use crate::glsl::expression::{Expression, Precedence, swizzle};
use crate::nir::{Op, Precision, Scalar, Type, Value};

/// One lane of a constructor, as text.
pub enum Piece {
    Lane(Rc<Expression>, u8),
    Bits(u64),
}

impl Piece {
    fn has_source_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Lane(a, _), Self::Lane(b, _)) if a.text == b.text)
    }
}

impl Writer<'_, '_> {
    pub fn expression_of(&mut self, Selection { source, lanes }: &Selection) -> Expression {
        if lanes.iter().copied().eq(0..source.ty.value_type().map_or(0, |ty| ty.lanes)) {
            return Expression::clone(source);
        }
        let ty = Type::vector(source.scalar(), lanes.len() as u8);
        if source.lanes() == 1 {
            return self.unit.construct(ty, &[Expression::clone(source)]);
        }
        source.suffixed(swizzle(lanes), ty)
    }

    /// The bits of a constant. An undefined value may as well be zero.
    pub fn bits(&self, value: Value) -> Option<[u64; 4]> {
        match self.function.op(value) {
            Op::Undef => Some([0; 4]),
            _ => self.function.constant(value).map(|constant| constant.bits),
        }
    }

    pub fn selection(&mut self, value: Value) -> Selection {
        match &self.values[value] {
            Some(selection) => selection.clone(),
            None => self.operand_as(value, self.signs.scalar(self.function, value)).into(),
        }
    }

    /// An operand, with the sign that it has.
    pub fn operand(&mut self, value: Value) -> Expression {
        let selection = self.selection(value);
        self.expression_of(&selection)
    }

    pub fn operand_as(&mut self, value: Value, scalar: Scalar) -> Expression {
        self.lanes_as(value, &[0, 1, 2, 3][..self.function.ty(value).lanes.into()], scalar)
    }

    /// An operand as one scalar if all its lanes are the same, for an operator that spreads it.
    pub fn narrowed(&mut self, value: Value, scalar: Scalar) -> Expression {
        let count = self.function.ty(value).lanes.into();
        let is_uniform = match (self.bits(value), &self.values[value]) {
            (Some(bits), _) => bits[..count].iter().all(|&lane| lane == bits[0]),
            (_, selection) => selection.as_ref().is_some_and(|it| it.lanes.iter().all(|&lane| lane == it.lanes[0])),
        };
        if is_uniform { self.lanes_as(value, &[0], scalar) } else { self.operand_as(value, scalar) }
    }

    pub fn lanes_as(&mut self, value: Value, lanes: &[u8], scalar: Scalar) -> Expression {
        if let Some(bits) = self.bits(value) {
            let bits: Vec<u64> = lanes.iter().map(|&lane| bits[usize::from(lane)]).collect();
            let literal = self.unit.literal(same_sign(self.signs.scalar(self.function, value), scalar), &bits);
            return self.reinterpret(literal, scalar);
        }
        let selection = self.select(value, lanes);
        let expression = self.expression_of(&selection);
        self.reinterpret(expression, scalar)
    }

    fn select(&self, value: Value, lanes: &[u8]) -> Selection {
        let whole = self.values[value].as_ref().expect("a value is written before its users");
        Selection {
            source: Rc::clone(&whole.source),
            lanes: lanes.iter().map(|&it| whole.lanes[usize::from(it)]).collect(),
        }
    }

    /// The same bits as another type of that width.
    pub fn reinterpret(&mut self, mut expression: Expression, scalar: Scalar) -> Expression {
        use Scalar::*;
        let ty = Type::vector(scalar, expression.lanes());
        let function = match (expression.scalar(), scalar) {
            (from, to) if from == to => return expression,
            (Float, Int) => "floatBitsToInt",
            (Float, Uint) => "floatBitsToUint",
            (Int, Float) => "intBitsToFloat",
            (Uint, Float) => "uintBitsToFloat",
            (Double, Int64) => "doubleBitsToInt64",
            (Double, Uint64) => "doubleBitsToUint64",
            (Int64, Double) => "int64BitsToDouble",
            (Uint64, Double) => "uint64BitsToDouble",
            _ => {
                // A narrow integer must be extended by its own sign, before it takes the other.
                if self.unit.version().es && expression.precision.is_some_and(|it| it < Precision::High) {
                    expression = self.temporary(&expression, None);
                }
                return self.unit.construct(ty, &[expression]);
            }
        };
        self.unit.call(&[function], [expression], ty).with_precision(Some(Precision::High))
    }

    /// Makes sure that a value is a variable, before its text is written more than once.
    pub fn pin(&mut self, value: Value) {
        if let Some(Selection { source, lanes }) = self.values[value].clone()
            && source.precedence < Precedence::Primary
        {
            let source = Rc::new(self.temporary(&source, source.precision));
            self.values[value] = Some(Selection { source, lanes });
        }
    }

    /// GLSL ES computes an operation at the highest precision of its operands. Where the IR asks for more, one operand
    /// is first put in a variable that has it.
    pub fn widen(&mut self, operation: Value, operands: &mut [Expression]) {
        let needed = self.function.precision(operation).unwrap_or(Precision::High);
        let numbers = operands.iter_mut().filter(|operand| operand.scalar() != Scalar::Bool);
        let Some(widest) = numbers.max_by_key(|operand| operand.precision) else { return };
        // Without any, it takes the precision of its user.
        let suffices = widest.precision.map_or(!self.has_reduced_precision, |precision| precision >= needed);
        if self.unit.version().es && !suffices {
            *widest = self.temporary(widest, Some(needed));
        }
    }

    /// The same for an operation that only moves its operands, and so can lose nothing but the bits of a literal.
    pub fn widen_for_literals(&mut self, operation: Value, operands: &mut [Expression]) {
        let is_small = |literal: &Expression| {
            let number = literal.text.rsplit('(').next().unwrap_or_default().trim_end_matches([')', 'u']);
            matches!(number, "0" | "1" | "0.0" | "1.0") && literal.text.matches('(').count() <= 1
        };
        let (literals, others): (Vec<_>, Vec<_>) = operands.iter().partition(|operand| operand.precision.is_none());
        if !others.is_empty() && !literals.into_iter().all(is_small) {
            self.widen(operation, operands);
        }
    }

    pub fn swizzle(&mut self, value: Value, lanes: &[u8]) {
        let operand = self.function.operand(value, 0);
        self.values[operand] = Some(self.selection(operand));
        let selection = self.select(operand, lanes);
        self.define(value, selection);
    }

    pub fn vector(&mut self, value: Value) {
        if let Some(product) = forms::product(self.function, value) {
            return self.product(value, &product);
        }
        let lanes = forms::vector_lanes(self.function, value);
        let vector = self.construct_lanes(value, &lanes, self.signs.scalar(self.function, value));
        self.define(value, vector);
    }

    pub fn product(&mut self, value: Value, product: &Product) {
        let ty = self.signs.ty(self.function, value);
        let vector = self.construct_lanes(value, &product.vector, self.signs.scalar(self.function, value));
        let mut factors = [self.operand(product.matrix), self.expression_of(&vector)];
        self.widen(value, &mut factors);
        if !product.is_matrix_first {
            factors.reverse();
        }
        self.define(value, Expression::binary(&factors[0], "*", &factors[1], ty));
    }

    /// The vector of these lanes, as a part of `user`.
    pub fn construct_lanes(&mut self, user: Value, lanes: &[Lane], scalar: Scalar) -> Selection {
        let piece = |lane: &Lane| match *lane {
            Lane::Float(number) => Piece::Bits(scalar.kind().float_bits(number.into())),
            Lane::Of(value, lane) => match self.bits(value) {
                Some(bits) => Piece::Bits(bits[usize::from(lane)]),
                None => {
                    let Selection { source, lanes } = self.select(value, &[lane]);
                    Piece::Lane(source, lanes[0])
                }
            },
        };
        let pieces: Vec<Piece> = lanes.iter().map(piece).collect();
        self.construct(user, &pieces, scalar)
    }

    /// A swizzle if all the pieces have one source, and else a constructor.
    pub fn construct(&mut self, user: Value, pieces: &[Piece], scalar: Scalar) -> Selection {
        let bits = pieces.iter().map(|piece| if let Piece::Bits(bits) = piece { Some(*bits) } else { None });
        if let Some(bits) = bits.collect::<Option<Vec<u64>>>() {
            return self.unit.literal(scalar, &bits).into();
        }
        let mut parts = Vec::new();
        for run in pieces.chunk_by(Piece::has_source_of) {
            parts.push(match &run[0] {
                Piece::Bits(bits) => self.unit.literal(scalar, &[*bits]),
                Piece::Lane(source, _) => {
                    let lane = |piece: &Piece| if let Piece::Lane(_, lane) = piece { Some(*lane) } else { None };
                    let selection =
                        Selection { source: Rc::clone(source), lanes: run.iter().filter_map(lane).collect() };
                    if run.len() == pieces.len() && source.scalar() == scalar {
                        return selection;
                    }
                    let part = self.expression_of(&selection);
                    self.reinterpret(part, scalar)
                }
            });
        }
        if parts.len() == 1 {
            return parts.remove(0).into();
        }
        self.widen_for_literals(user, &mut parts);
        self.unit.construct(Type::vector(scalar, pieces.len() as u8), &parts).into()
    }
}

/// `wanted` if it is the same kind of lane as `own`, so that a literal needs no conversion.
fn same_sign(own: Scalar, wanted: Scalar) -> Scalar {
    if own.kind() == wanted.kind() { wanted } else { own }
}
