//! Generic signatures, such as `genType mix(genType, genType, float)`, and their instances.

use super::{Candidate, Candidates, Emit, Formal, Obstacle, Passing, lacking};
use crate::Stage;
use crate::frontend::language::{self as feature, Feature, Language};
use crate::nir::{Scalar, Type};

/// A type in terms of an instance's component type, columns and rows.
#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    /// The scalar or vector of the instance's rows.
    Generic,
    /// The instance's component type.
    Component,
    /// As many lanes as the instance has rows, of another type.
    Lanes(Scalar),
    /// The vector with as many lanes as the instance has columns.
    Row,
    Matrix,
    Transposed,
    /// This many lanes of the instance's component type.
    Vector(u8),
    Fixed(Type),
}

/// Which sizes a row has instances of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    Any,
    Vectors,
    Matrices,
    SquareMatrices,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub feature: Feature,
    /// The component types, of which doubles, unsigned and 64-bit integers also need their own feature.
    pub scalars: &'static [Scalar],
    pub result: Pattern,
    pub parameters: &'static [(Pattern, Passing)],
    pub(super) emit: Emit,
    pub sizes: Sizes,
    /// The stages that have it; none for all.
    pub stages: &'static [Stage],
    pub folds: bool,
    /// Whether drivers have it in versions that lack its feature.
    pub lenient: bool,
}

impl Row {
    pub const fn sized(self, sizes: Sizes) -> Self {
        Self { sizes, ..self }
    }

    pub const fn vectors(self) -> Self {
        self.sized(Sizes::Vectors)
    }

    /// Never a constant expression.
    pub const fn at_run_time(self) -> Self {
        Self { folds: false, ..self }
    }

    pub const fn only_in(self, stages: &'static [Stage]) -> Self {
        Self { stages, ..self }
    }

    pub const fn lenient(self) -> Self {
        Self { lenient: true, ..self }
    }

    pub fn obstacle(&self, language: &Language) -> Option<Obstacle> {
        match lacking(language, &[self.feature]) {
            Some(_) if self.lenient => Some(Obstacle::IntegerOverload),
            None if !self.stages.is_empty() && !self.stages.contains(&language.stage) => Some(Obstacle::Stage),
            None if self.name == "ftransform" && !language.is_compatibility() => Some(Obstacle::Removed),
            obstacle => obstacle,
        }
    }

    /// The columns and rows of the one instance that could fit, since no conversion changes a size.
    fn size_for(&self, arguments: &[Type]) -> (u8, u8) {
        let (mut columns, mut rows) = (None, None);
        for (&(pattern, _), shape) in
            self.parameters.iter().zip(arguments).filter_map(|(formal, ty)| Some((formal, ty.numeric()?)))
        {
            match pattern {
                Pattern::Generic | Pattern::Lanes(_) => rows = rows.or(Some(shape.rows)),
                Pattern::Row => columns = columns.or(Some(shape.rows)),
                Pattern::Matrix => (columns, rows) = (columns.or(Some(shape.columns)), rows.or(Some(shape.rows))),
                _ => {}
            }
        }
        let (columns, rows) = (columns.unwrap_or(1), rows.unwrap_or(1));
        match self.sizes {
            Sizes::Any => (1, rows),
            Sizes::Vectors => (1, rows.max(2)),
            Sizes::Matrices => (columns.max(2), rows.max(2)),
            Sizes::SquareMatrices => (rows.max(2), rows.max(2)),
        }
    }

    pub(super) fn candidates(&self, arguments: &[Type], language: &Language, found: &mut Candidates) {
        self.instances(self.size_for(arguments), language, found);
    }

    /// Adds the instances of every size. A row whose types are fixed repeats itself.
    pub(super) fn all_instances(&self, language: &Language, found: &mut Candidates) {
        for (columns, rows) in (1..=4).flat_map(|columns| (1..=4).map(move |rows| (columns, rows))) {
            let is_wanted = match self.sizes {
                Sizes::Any => columns == 1,
                Sizes::Vectors => columns == 1 && rows > 1,
                Sizes::Matrices => columns > 1 && rows > 1 && (columns == rows || language.has(feature::V120)),
                Sizes::SquareMatrices => columns > 1 && columns == rows,
            };
            if is_wanted {
                self.instances((columns, rows), language, found);
            }
        }
    }

    #[inline]
    fn instances(&self, (columns, rows): (u8, u8), language: &Language, found: &mut Candidates) {
        let obstacle = self.obstacle(language);
        for &scalar in self.scalars {
            let needed = match scalar {
                Scalar::Double => feature::DOUBLES,
                Scalar::Int64 | Scalar::Uint64 => feature::INT64,
                Scalar::Uint => feature::INTEGERS,
                _ => feature::ALWAYS,
            };
            // No argument can have a type that the dialect lacks, so such an instance would never be the answer.
            if !language.has(needed) {
                continue;
            }
            let instance = |pattern| match pattern {
                Pattern::Generic => Type::vector(scalar, rows),
                Pattern::Component => Type::scalar(scalar),
                Pattern::Lanes(other) => Type::vector(other, rows),
                Pattern::Row => Type::vector(scalar, columns),
                Pattern::Matrix => Type::matrix(scalar, columns, rows),
                Pattern::Transposed => Type::matrix(scalar, rows, columns),
                Pattern::Vector(lanes) => Type::vector(scalar, lanes),
                Pattern::Fixed(ty) => ty,
            };
            let formals =
                self.parameters.iter().map(|&(pattern, passing)| Formal::new(instance(pattern), passing)).collect();
            let folds = self.folds
                && !self.parameters.is_empty()
                && self.parameters.iter().all(|&(_, passing)| passing == Passing::Value);
            found.push(Candidate { formals, result: instance(self.result), obstacle, folds, emit: self.emit });
        }
    }
}
