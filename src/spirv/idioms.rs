//! Finds the operations that the front end spelled out and that SPIR-V has whole, such as `normalize` and the product
//! of a matrix and a vector. A device can then use its own instructions, and a reader knows them.
//!
//! An idiom is matched at its last instruction. Those that it looks through are already written, and go again if nothing
//! else uses them. It never looks through one that is exact, or of another precision.

use smallvec::SmallVec;
use spirv::{GlslStd450Op as Glsl, Op as Spv};

use super::code::Translator;
use super::lanes::{Lane, Lanes};
use super::options::Vulkan;
use super::writer::{Id, Words};
use crate::nir::{Alu, Constant, Op, Value};

/// A column of a matrix, and what it is multiplied by.
type Term = (Id, Lane);

impl Translator<'_> {
    pub fn idiom(&mut self, alu: Alu, root: Value) -> Option<Id> {
        match alu {
            Alu::FMul => self.normalize(root).or_else(|| self.vector_times_scalar(root)),
            Alu::FAdd => self.matrix_times_vector(root),
            Alu::FSub => self.cross(root),
            Alu::FSqrt => self.length(root),
            Alu::FMin => self.clamp(root, [Alu::FMin, Alu::FMax], Glsl::FClamp),
            Alu::IMin => self.clamp(root, [Alu::IMin, Alu::IMax], Glsl::SClamp),
            Alu::UMin => self.clamp(root, [Alu::UMin, Alu::UMax], Glsl::UClamp),
            Alu::Select => self.step(root).or_else(|| self.select_by_scalar(root)),
            _ => None,
        }
    }

    /// The operands of `value`, if it has this opcode and may become a part of `root`.
    fn inner<const N: usize>(&self, root: Value, value: Value, alu: Alu) -> Option<[Value; N]> {
        let f = self.f;
        let fuses = !f.is_exact(root) && !f.is_exact(value) && f.precision(value) == f.precision(root);
        if fuses && f.op(value) == Op::Alu(alu) { f.operands(value).try_into().ok() } else { None }
    }

    /// The one value and lane that fill a vector.
    fn splatted(&self, vector: Value) -> Option<(Value, u8)> {
        let lanes = self.f.ty(vector).lanes;
        let first = self.f.lane_source(vector, 0);
        (lanes > 1 && (1..lanes).all(|lane| self.f.lane_source(vector, lane) == first)).then_some(first)
    }

    /// The factors of a product in which one fills a vector with a scalar, with that one last.
    fn scaled(&self, [a, b]: [Value; 2]) -> Option<[Value; 2]> {
        [[a, b], [b, a]].into_iter().find(|&[_, factor]| self.splatted(factor).is_some())
    }

    fn extended(&mut self, op: Glsl, root: Value, operands: &[Value]) -> Id {
        let operands: Words = operands.iter().map(|&operand| self.id(operand)).collect();
        let ty = self.w.value_type(self.f.ty(root));
        self.w.glsl(op, ty, &operands)
    }

    fn first_lane(&mut self, value: Value) -> Id {
        let lane = self.lane(value, 0);
        self.w.gather(self.f.ty(value).kind, &[lane])
    }

    fn vector_times_scalar(&mut self, root: Value) -> Option<Id> {
        let [vector, factor] = self.scaled(self.f.operands(root).try_into().ok()?)?;
        let operands = [self.id(vector), self.first_lane(factor)];
        Some(self.w.typed(Spv::VectorTimesScalar, self.f.ty(root), &operands))
    }

    /// The vector of which `square` is the dot product with itself.
    fn squared(&self, root: Value, square: Value) -> Option<Value> {
        let [a, b] = self.inner(root, square, Alu::FDot)?;
        (a == b).then_some(a)
    }

    fn normalize(&mut self, root: Value) -> Option<Id> {
        let [vector, factor] = self.scaled(self.inner(root, root, Alu::FMul)?)?;
        let [square] = self.inner(root, self.splatted(factor)?.0, Alu::FRsq)?;
        (self.squared(root, square)? == vector).then(|| self.extended(Glsl::Normalize, root, &[vector]))
    }

    fn length(&mut self, root: Value) -> Option<Id> {
        let vector = self.squared(root, self.f.operand(root, 0))?;
        Some(match self.inner::<2>(root, vector, Alu::FSub) {
            Some(points) => self.extended(Glsl::Distance, root, &points),
            None => self.extended(Glsl::Length, root, &[vector]),
        })
    }

    /// `a.yzx * b.zxy - a.zxy * b.yzx`
    fn cross(&mut self, root: Value) -> Option<Id> {
        let ty = self.f.ty(root);
        let [first, second] = self.inner(root, root, Alu::FSub).filter(|_| ty.lanes == 3)?;
        let [p, q] = self.inner(root, first, Alu::FMul)?;
        let [r, s] = self.inner(root, second, Alu::FMul)?;
        // The lanes of the vectors of which each factor is `.yzx`, and `.zxy`.
        let mut unrotated = |factor, lanes: [u8; 3]| lanes.map(|lane| self.lane(factor, lane));
        let [p, q, r, s] = [p, q, r, s].map(|factor| (unrotated(factor, [2, 0, 1]), unrotated(factor, [1, 2, 0])));
        let orders = [[p, q, r, s], [p, q, s, r], [q, p, r, s], [q, p, s, r]];
        let is_cross =
            |[(a, _), (_, b), (_, a_again), (b_again, _)]: &[([Lane; 3], [Lane; 3]); 4]| a == a_again && b == b_again;
        let [(a, _), (_, b), ..] = orders.into_iter().find(is_cross)?;
        let operands = [a, b].map(|lanes| self.w.gather(ty.kind, &lanes));
        let ty = self.w.value_type(ty);
        Some(self.w.glsl(Glsl::Cross, ty, &operands))
    }

    /// `min(max(x, low), high)`. SPIR-V leaves a clamp undefined if `low` is the larger, so both must be constants.
    fn clamp(&mut self, root: Value, [min, max]: [Alu; 2], op: Glsl) -> Option<Id> {
        let [raised, high] = self.inner(root, root, min)?;
        let [x, low] = self.inner(root, raised, max)?;
        let bounds = [*self.f.constant(low)?, *self.f.constant(high)?];
        let is_ordered = min.evaluate(self.f.ty(root), &bounds) == bounds[0];
        is_ordered.then(|| self.extended(op, root, &[x, low, high]))
    }

    /// `x < edge ? 0.0 : 1.0`
    fn step(&mut self, root: Value) -> Option<Id> {
        let ty = self.f.ty(root);
        let [below, yes, no] = self.inner(root, root, Alu::Select).filter(|_| ty.kind.is_float())?;
        let [x, edge] = self.inner(root, below, Alu::FLt)?;
        let is = |value, number| self.f.constant(value) == Some(&Constant::from_fn(ty, |_| ty.kind.float_bits(number)));
        (self.f.ty(x) == ty && is(yes, 0.0) && is(no, 1.0)).then(|| self.extended(Glsl::Step, root, &[edge, x]))
    }

    /// Since SPIR-V 1.4, one boolean can choose between two vectors.
    fn select_by_scalar(&mut self, root: Value) -> Option<Id> {
        let condition = self.f.operand(root, 0);
        self.splatted(condition).filter(|_| self.w.vulkan >= Vulkan::V1_2)?;
        let operands = [self.first_lane(condition), self.operand(root, 1), self.operand(root, 2)];
        Some(self.w.typed(Spv::Select, self.f.ty(root), &operands))
    }

    /// A sum of all the columns of a matrix, or of vectors that are weighted by the lanes of one vector.
    fn matrix_times_vector(&mut self, root: Value) -> Option<Id> {
        let ty = self.f.ty(root);
        let summands = if ty.lanes > 1 { self.summands(root)? } else { return None };
        let mut terms: SmallVec<[Term; 4]> = summands.into_iter().map(|summand| self.term(root, summand)).collect();
        let columns_of = |terms: &[Term]| terms.iter().map(|&(column, _)| column).collect::<Words>();
        terms.sort_by_key(|&(column, _)| self.w.column_index(column));
        if !self.w.is_matrix(&columns_of(&terms)) && !sort_by_weights(&mut terms) {
            return None;
        }
        let weights: Lanes = terms.iter().map(|&(_, weight)| weight).collect();
        let operands = [self.w.matrix(ty, &columns_of(&terms)), self.w.gather(ty.kind, &weights)];
        Some(self.w.typed(Spv::MatrixTimesVector, ty, &operands))
    }

    /// The two to four values that a tree of additions sums.
    fn summands(&mut self, root: Value) -> Option<SmallVec<[Value; 4]>> {
        let mut summands = SmallVec::from_slice(&self.inner::<2>(root, root, Alu::FAdd)?);
        let mut done = 0;
        while let Some(&summand) = summands.get(done) {
            // A column of a product of matrices is a sum too, but counts as one.
            let id = self.id(summand);
            match self.inner(root, summand, Alu::FAdd).filter(|_| self.w.column_index(id).is_none()) {
                Some(_) if summands.len() == 4 => return None,
                Some([a, b]) => {
                    summands[done] = a;
                    summands.push(b);
                }
                None => done += 1,
            }
        }
        Some(summands)
    }

    fn term(&mut self, root: Value, summand: Value) -> Term {
        match self.inner(root, summand, Alu::FMul).and_then(|factors| self.scaled(factors)) {
            Some([column, weight]) => (self.id(column), self.lane(weight, 0)),
            None => (self.id(summand), Lane::Constant(self.f.ty(root).kind.float_bits(1.0))),
        }
    }
}

/// Puts terms in the order of their weights, and says whether those are different lanes of one vector.
fn sort_by_weights(terms: &mut [Term]) -> bool {
    let place = |&(_, weight): &Term| match weight {
        Lane::Of { source, lane, .. } => Some((source, lane)),
        _ => None,
    };
    terms.sort_by_key(place);
    terms.array_windows().all(|[a, b]| place(a).zip(place(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1))
}
