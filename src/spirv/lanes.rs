//! Builds a value from lanes of others, in as few instructions as SPIR-V allows.
//!
//! The IR takes a vector apart into scalars to build another. Here `vector(swizzle(x) a, swizzle(y) a, swizzle(z) b)`
//! is one shuffle of `a` and `b`, and the extracts that it looked through are left unused.

use smallvec::SmallVec;
use spirv::Op;

use super::types::words_in;
use super::writer::{Id, Words, Writer};
use crate::nir::{Constant, Kind, ValueType};

/// Where one lane of a value comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lane {
    Undefined,
    Constant(u64),
    /// A lane of a value that has `lanes` lanes.
    Of {
        source: Id,
        lanes: u8,
        lane: u8,
    },
}

pub(super) type Lanes = SmallVec<[Lane; 4]>;

impl Lane {
    pub fn scalar(source: Id) -> Self {
        Self::Of { source, lanes: 1, lane: 0 }
    }

    /// The `count` lanes from `first` of a value that has `lanes`.
    pub fn range(source: Id, lanes: u8, first: u8, count: u8) -> Lanes {
        (first..first + count).map(|lane| Self::Of { source, lanes, lane }).collect()
    }

    pub fn source(self) -> Option<Id> {
        match self {
            Self::Of { source, .. } => Some(source),
            _ => None,
        }
    }

    /// Whether it is the lane `position` of `vector`, which has `count` lanes, or may as well be.
    fn is_in_place(self, vector: Id, count: usize, position: u8) -> bool {
        self == Self::Undefined || self == Self::Of { source: vector, lanes: count as u8, lane: position }
    }

    fn bits(self) -> u64 {
        if let Self::Constant(bits) = self { bits } else { 0 }
    }
}

impl Writer {
    /// The value with these lanes, which are all of one kind.
    pub fn gather(&mut self, kind: Kind, lanes: &[Lane]) -> Id {
        let ty = ValueType::new(kind, lanes.len() as u8);
        let Some(first) = lanes.iter().find_map(|lane| lane.source()) else {
            let is_undefined = lanes.iter().all(|&lane| lane == Lane::Undefined);
            return if is_undefined { self.undef(ty) } else { self.constant_lanes(ty, lanes) };
        };
        if (0..).zip(lanes).all(|(position, lane)| lane.is_in_place(first, lanes.len(), position)) {
            return first;
        }
        let id = match *lanes {
            [Lane::Of { source, lane, .. }] => self.pure_typed(Op::CompositeExtract, ty, &[source, lane.into()]),
            _ => (self.shuffle(ty, lanes))
                .or_else(|| self.vector_times_matrix(ty, lanes))
                .or_else(|| self.insert(ty, lanes))
                .unwrap_or_else(|| self.construct(ty, lanes)),
        };
        // A constant may need full precision, as it has none of its own.
        let is_relaxed = |lane: &Lane| *lane == Lane::Undefined || lane.source().is_some_and(|it| self.is_relaxed(it));
        if lanes.iter().all(is_relaxed) {
            self.relax(id);
        }
        id
    }

    pub fn pure_typed(&mut self, op: Op, ty: ValueType, operands: &[u32]) -> Id {
        let ty = self.value_type(ty);
        self.pure(op, ty, operands)
    }

    /// The constant ones of `lanes`, with zero for the others.
    fn constant_lanes(&mut self, ty: ValueType, lanes: &[Lane]) -> Id {
        self.value(&Constant::from_fn(ty, |lane| lanes[lane].bits()))
    }

    /// One shuffle, if the lanes come from two vectors at most. All the constants count as one.
    fn shuffle(&mut self, ty: ValueType, lanes: &[Lane]) -> Option<Id> {
        // Each with its number of lanes. `None` stands for the constants.
        let mut vectors = SmallVec::<[(Option<Id>, u8); 4]>::new();
        let mut picks = Words::new();
        for (position, &from) in (0..).zip(lanes) {
            let (vector, lane) = match from {
                Lane::Of { lanes: 1, .. } => return None,
                Lane::Of { source, lanes, lane } => ((Some(source), lanes), lane),
                Lane::Constant(_) => ((None, ty.lanes), position),
                Lane::Undefined => {
                    picks.push(0);
                    continue;
                }
            };
            if !vectors.contains(&vector) {
                vectors.push(vector);
            }
            let skipped = if vectors[0] == vector { 0 } else { vectors[0].1 };
            picks.push((skipped + lane).into());
        }
        if vectors.len() > 2 {
            return None;
        }
        let pair = [vectors[0], vectors[vectors.len() - 1]];
        picks.insert_from_slice(0, &pair.map(|(id, _)| id.unwrap_or_else(|| self.constant_lanes(ty, lanes))));
        Some(self.pure_typed(Op::VectorShuffle, ty, &picks))
    }

    /// One insert, if the lanes are those of a vector but for one.
    fn insert(&mut self, ty: ValueType, lanes: &[Lane]) -> Option<Id> {
        let vector = lanes.iter().find(|lane| matches!(lane, Lane::Of { lanes: 2.., .. }))?.source()?;
        let mut replaced =
            (0..).zip(lanes).filter(|&(position, lane)| !lane.is_in_place(vector, lanes.len(), position));
        let (Some((position, &lane)), None) = (replaced.next(), replaced.next()) else { return None };
        if lane.source() == Some(vector) {
            return None;
        }
        let scalar = self.gather(ty.kind, &[lane]);
        Some(self.pure_typed(Op::CompositeInsert, ty, &[scalar, vector, position.into()]))
    }

    /// Joins scalars and shorter vectors.
    fn construct(&mut self, ty: ValueType, lanes: &[Lane]) -> Id {
        let of_one_vector = |a: &Lane, b: &Lane| matches!(a, Lane::Of { lanes: 2.., .. }) && a.source() == b.source();
        let mut parts = Words::new();
        for run in lanes.chunk_by(of_one_vector) {
            parts.push(self.gather(ty.kind, if run == [Lane::Undefined] { &[Lane::Constant(0)] } else { run }));
        }
        self.pure_typed(Op::CompositeConstruct, ty, &parts)
    }

    /// The `count` lanes from `first` of a value of type `ty`.
    pub fn part(&mut self, value: Id, ty: ValueType, first: u8, count: u8) -> Id {
        self.gather(ty.kind, &Lane::range(value, ty.lanes, first, count))
    }

    /// The lanes of `kind` that these words hold, which are of `word_kind`. A 64-bit lane takes two.
    pub fn join_words(&mut self, kind: Kind, word_kind: Kind, words: &[Lane]) -> Lanes {
        if kind == word_kind {
            return Lanes::from_slice(words);
        }
        if words_in(kind) == 1 {
            let count = words.len() as u8;
            let held = self.gather(word_kind, words);
            let ty = ValueType::new(kind, count);
            let value = if kind == Kind::Bool {
                let zero = self.splat(ty.with_kind(word_kind), 0);
                self.pure_typed(Op::INotEqual, ty, &[held, zero])
            } else {
                self.pure_typed(Op::Bitcast, ty, &[held])
            };
            return Lane::range(value, count, 0, count);
        }
        let join = |pair: &[Lane]| {
            let held = self.gather(word_kind, pair);
            Lane::scalar(self.pure_typed(Op::Bitcast, ValueType::new(kind, 1), &[held]))
        };
        words.chunks(2).map(join).collect()
    }

    /// The reverse of [`Self::join_words`], for one lane.
    pub fn split_words(&mut self, kind: Kind, word_kind: Kind, lane: Lane) -> Lanes {
        if kind == word_kind {
            return Lanes::from_slice(&[lane]);
        }
        let scalar = self.gather(kind, &[lane]);
        let ty = ValueType::new(word_kind, words_in(kind));
        let words = if kind == Kind::Bool {
            let operands = [scalar, self.uint(1), self.uint(0)];
            self.pure_typed(Op::Select, ty, &operands)
        } else {
            self.pure_typed(Op::Bitcast, ty, &[scalar])
        };
        Lane::range(words, ty.lanes, 0, ty.lanes)
    }
}
