//! Chooses among the overloads of a function.

use smallvec::SmallVec;

use super::conversion::{self, Rank};
use crate::frontend::check::context::Context;
use crate::nir::Type;
use crate::nir::interface::{Direction, Parameter};

/// How well each argument suits one overload.
pub type Ranks = SmallVec<[Rank; 6]>;

#[derive(Clone, Copy)]
pub enum Resolution<T> {
    Exact(T),
    Inexact(T),
    Ambiguous,
    None,
}

impl<T> Resolution<T> {
    pub fn chosen(self) -> Option<T> {
        match self {
            Self::Exact(overload) | Self::Inexact(overload) => Some(overload),
            Self::Ambiguous | Self::None => None,
        }
    }
}

/// How well arguments of these types suit some parameters, if they do.
#[inline]
pub fn rank(cx: &Context<'_>, parameters: impl ExactSizeIterator<Item = Parameter>, given: &[Type]) -> Option<Ranks> {
    if parameters.len() != given.len() {
        return None;
    }
    let rank_one = |(Parameter { ty, direction }, &given): (Parameter, &Type)| match direction {
        Direction::In => conversion::implicit(cx, given, ty),
        Direction::Out => conversion::implicit(cx, ty, given),
        Direction::InOut => (ty == given).then_some(Rank::Exact),
    };
    parameters.zip(given).map(rank_one).collect()
}

/// The best of the overloads that the arguments suit. Unless `is_ranked`, two inexact ones are ambiguous.
pub fn resolve<T: Copy>(viable: &[(T, Ranks)], is_ranked: bool) -> Resolution<T> {
    if let Some(&(exact, _)) = viable.iter().find(|(_, ranks)| ranks.iter().all(|&rank| rank == Rank::Exact)) {
        return Resolution::Exact(exact);
    }
    let Some(best) = viable.iter().reduce(|held, other| if beats(&other.1, &held.1) { other } else { held }) else {
        return Resolution::None;
    };
    let beats_all = viable.iter().all(|other| std::ptr::eq(other, best) || is_ranked && beats(&best.1, &other.1));
    if beats_all { Resolution::Inexact(best.0) } else { Resolution::Ambiguous }
}

/// Whether one overload is better for some argument, and worse for none.
fn beats(ours: &Ranks, theirs: &Ranks) -> bool {
    let is_ever_better = |a: &Ranks, b: &Ranks| a.iter().zip(b).any(|(a, &b)| a.is_better_than(b));
    is_ever_better(ours, theirs) && !is_ever_better(theirs, ours)
}
