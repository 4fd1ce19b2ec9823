//! Generic signatures, such as `genType mix(genType, genType, float)`, and their instances.

use smallvec::SmallVec;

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

impl Pattern {
    /// The type in an instance.
    #[inline]
    fn filled(self, scalar: Scalar, (columns, rows): (u8, u8)) -> Type {
        match self {
            Self::Generic => Type::vector(scalar, rows),
            Self::Component => Type::scalar(scalar),
            Self::Lanes(other) => Type::vector(other, rows),
            Self::Row => Type::vector(scalar, columns),
            Self::Matrix => Type::matrix(scalar, columns, rows),
            Self::Transposed => Type::matrix(scalar, rows, columns),
            Self::Vector(lanes) => Type::vector(scalar, lanes),
            Self::Fixed(ty) => ty,
        }
    }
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

    /// The instance that takes exactly these types.
    #[inline]
    pub(super) fn exact_instance(&self, arguments: &[Type], language: &Language) -> Option<Candidate> {
        if self.parameters.len() != arguments.len() {
            return None;
        }
        let size = self.size_for(arguments);
        let fits = |&scalar: &Scalar| {
            self.parameters.iter().zip(arguments).all(|(&(pattern, _), &ty)| pattern.filled(scalar, size) == ty)
        };
        let scalar = self.scalars.iter().copied().filter(fits).find(|&scalar| has_scalar(language, scalar))?;
        Some(self.instance(scalar, size, self.obstacle(language)))
    }

    fn instances(&self, size: (u8, u8), language: &Language, found: &mut Candidates) {
        let obstacle = self.obstacle(language);
        // No argument can have a type that the dialect lacks, so such an instance would never be the answer.
        for &scalar in self.scalars.iter().filter(|&&scalar| has_scalar(language, scalar)) {
            found.push(self.instance(scalar, size, obstacle));
        }
    }

    #[inline]
    fn instance(&self, scalar: Scalar, size: (u8, u8), obstacle: Option<Obstacle>) -> Candidate {
        let mut formals = SmallVec::new();
        let mut folds = self.folds && !self.parameters.is_empty();
        for &(pattern, passing) in self.parameters {
            formals.push(Formal::new(pattern.filled(scalar, size), passing));
            folds &= passing == Passing::Value;
        }
        Candidate { formals, result: self.result.filled(scalar, size), obstacle, folds, emit: self.emit }
    }
}

fn has_scalar(language: &Language, scalar: Scalar) -> bool {
    match scalar {
        Scalar::Double => language.has(feature::DOUBLES),
        Scalar::Int64 | Scalar::Uint64 => language.has(feature::INT64),
        Scalar::Uint => language.has(feature::INTEGERS),
        _ => true,
    }
}
