//! What an expression evaluates to, and the two rules that every operator relies on.
//!
//! **An operand's value is taken at its turn.** Operands are evaluated from left to right, and nothing that a later
//! one does changes an earlier one. A scalar, vector or matrix is loaded at once. An array or structure stays in
//! memory, so [`Expressions::take`] copies it if the operands that follow may write. The result of an assignment or of
//! `,` is [detached](Expressions::detach) from its variable. What is assigned to is not an operand in this sense: as
//! in drivers, `x += f()` reads `x` after the call, and `a[f()]` reads `a` after it.
//!
//! **A constant expression has a known value, but may still have code.** [`Operand::constant`] is GLSL's verdict, and
//! says that the operand holds only constants. `a[i++].length()` is one all the same, so the code of an operand is
//! dropped only if evaluating it counted no effect.

use std::sync::Arc;

use super::Expressions;
use super::pools::{BlockIndices, Pools, Scalars};
use crate::frontend::builtins::Columns;
use crate::frontend::builtins::matrix::columns_from;
use crate::frontend::check::names::{BindingId, ReadOnly};
use crate::frontend::token::{Kind, TokenRange};
use crate::nir::{Constant, Contents, Function, Mode, Numeric, Precision, Type, Types, Value};

/// It owns nothing, so passing one on is a plain copy.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub ty: Type,
    pub(super) repr: Repr,
    /// Whether it is a constant expression.
    pub constant: bool,
    /// Its precision in GLSL ES. A literal has none.
    pub precision: Option<Precision>,
    pub at: TokenRange,
}

/// Where an operand is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Repr {
    Void,
    /// A scalar or vector in the first entry, or the columns of a matrix.
    Values(Columns),
    /// A constant array or structure.
    Table(Scalars),
    /// Memory that has not been loaded. Arrays, structures and opaque values always stay there.
    Place(Place),
    /// A parameter, or a part of one, that has both opaque and plain members. See `mixed`.
    Mixed {
        handles: Value,
        data: Place,
    },
    /// An input or output block and the indices so far, waiting for a member to be selected.
    Instance {
        binding: BindingId,
        indices: BlockIndices,
        read_only: Option<ReadOnly>,
    },
}

/// An l-value.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub deref: Value,
    /// The variable that it is a part of. Without one, no assignment can reach it.
    pub binding: Option<BindingId>,
    /// Whether it is all of that variable.
    pub is_whole: bool,
    pub read_only: Option<ReadOnly>,
    pub swizzle: Option<Swizzle>,
    /// A run-time index among the lanes.
    pub lane: Option<Value>,
}

/// Some lanes of a vector, in any order.
#[derive(Clone, Copy, Debug)]
pub struct Swizzle {
    lanes: [u8; 4],
    count: u8,
}

/// The position of each letter among the three sets of names for lanes.
const LETTERS: [Option<u8>; 256] = {
    let letters = b"xyzwrgbastpq";
    let mut positions = [None; 256];
    let mut position = 0;
    while position < letters.len() {
        positions[letters[position] as usize] = Some(position as u8);
        position += 1;
    }
    positions
};

impl Swizzle {
    /// The swizzle that a name such as `xzy` spells.
    pub fn named(name: &str) -> Option<Self> {
        let mut lanes = [0; 4];
        let mut sets = 0;
        for (lane, &letter) in lanes.get_mut(..name.len())?.iter_mut().zip(name.as_bytes()) {
            let position = LETTERS[usize::from(letter)]?;
            *lane = position % 4;
            sets |= 1u8 << (position / 4);
        }
        sets.is_power_of_two().then_some(Self { lanes, count: name.len() as u8 })
    }

    pub fn one(lane: u8) -> Self {
        Self { lanes: [lane; 4], count: 1 }
    }

    /// The first `count` lanes in order.
    pub fn identity(count: u8) -> Self {
        Self { lanes: [0, 1, 2, 3], count }
    }

    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.count.into()]
    }

    pub fn repeats_a_lane(&self) -> bool {
        let lanes = self.lanes();
        (1..lanes.len()).any(|position| lanes[..position].contains(&lanes[position]))
    }

    /// This swizzle of the result of another.
    pub fn after(self, inner: Self) -> Self {
        Self { lanes: self.lanes.map(|lane| inner.lanes[usize::from(lane)]), ..self }
    }
}

impl Place {
    pub fn temporary(deref: Value) -> Self {
        Self { deref, binding: None, is_whole: false, read_only: Some(ReadOnly::Temporary), swizzle: None, lane: None }
    }

    /// A member or an element of this.
    pub fn part(self, deref: Value) -> Self {
        Self { deref, is_whole: false, ..self }
    }
}

impl Repr {
    /// The scalar, vector or matrix with which some scalars start.
    pub fn of_numbers(code: &mut Function, shape: Numeric, scalars: &[u64]) -> Self {
        Self::Values(columns_from(shape.columns, |column| {
            let first = column * usize::from(shape.rows);
            code.intern(Constant::from_fn(shape.column_value(), |lane| scalars[first + lane]))
        }))
    }
}

impl Operand {
    /// A constant scalar or vector without a precision.
    pub fn constant(ty: Type, value: Value, at: TokenRange) -> Self {
        Self { constant: true, ..Self::computed(ty, value, at) }
    }

    pub fn computed(ty: Type, value: Value, at: TokenRange) -> Self {
        Self { ty, repr: Repr::Values([value; 4]), constant: false, precision: None, at }
    }

    pub fn in_place(ty: Type, place: Place, at: TokenRange) -> Self {
        Self { ty, repr: Repr::Place(place), constant: false, precision: None, at }
    }

    pub fn void(at: TokenRange) -> Self {
        Self { ty: Type::VOID, repr: Repr::Void, constant: false, precision: None, at }
    }

    pub fn place(&self) -> Option<Place> {
        match self.repr {
            Repr::Place(place) => Some(place),
            _ => None,
        }
    }

    /// The variable that an unread operand is a part of.
    pub fn binding(&self) -> Option<BindingId> {
        match self.repr {
            Repr::Place(place) | Repr::Mixed { data: place, .. } => place.binding,
            _ => None,
        }
    }

    /// The columns of a numeric operand that has been read.
    pub fn columns(&self) -> Columns {
        match self.repr {
            Repr::Values(columns) => columns,
            _ => unreachable!("numeric operands are read before use"),
        }
    }

    /// The value of a scalar or vector that has been read.
    pub fn first(&self) -> Value {
        self.columns()[0]
    }

    /// The value of an `int` or `uint` that has been read, if it is a constant expression.
    pub fn known_integer(&self, code: &Function) -> Option<i64> {
        let constant = code.constant(self.first()).filter(|_| self.constant)?;
        Some(if self.ty == Type::INT { constant.signed(0) } else { constant.bits[0] as i64 })
    }

    /// Appends the scalars of a constant expression.
    pub(super) fn append_scalars(&self, code: &Function, types: &Types, pools: &Pools, scalars: &mut Vec<u64>) {
        match (&self.repr, self.ty.numeric()) {
            (&Repr::Table(table), _) => scalars.extend(&pools.scalars(table)[..types.components(self.ty) as usize]),
            (Repr::Values(columns), Some(shape)) => {
                for &column in &columns[..shape.columns.into()] {
                    scalars.extend(code.constant(column).expect("a constant expression holds constants").lanes());
                }
            }
            _ => {}
        }
    }
}

impl Expressions<'_, '_> {
    /// The scalars of a constant expression.
    pub fn scalars(&self, operand: &Operand) -> Arc<[u64]> {
        let pools = &self.evaluation.pools;
        if let Repr::Table(table) = operand.repr
            && let Some(all) = pools.whole(table, self.cx.types.components(operand.ty))
        {
            return all.clone();
        }
        let mut scalars = Vec::new();
        operand.append_scalars(self.code, &self.cx.types, pools, &mut scalars);
        scalars.into()
    }

    /// An operand's value now, such that evaluating the `later` tokens cannot change it. It records no read.
    #[inline]
    pub(super) fn take(&mut self, operand: Operand, later: TokenRange) -> Operand {
        match operand.repr {
            Repr::Place(_) if operand.ty.numeric().is_some() => self.loaded(operand),
            Repr::Place(_) | Repr::Mixed { .. } if self.may_write(later) => self.detach(operand),
            _ => operand,
        }
    }

    /// An operand that has been read, as a value that cannot be assigned to and that no write changes.
    pub(super) fn detach(&mut self, operand: Operand) -> Operand {
        let repr = match operand.repr {
            Repr::Place(place) => Repr::Place(self.detach_place(place)),
            Repr::Mixed { handles, data } => Repr::Mixed { handles, data: self.detach_place(data) },
            _ => return operand,
        };
        Operand { repr, ..operand }
    }

    fn detach_place(&mut self, place: Place) -> Place {
        let is_writable = matches!(
            self.code.deref_mode(place.deref),
            Some(Mode::Local | Mode::Global | Mode::Output | Mode::Ssbo | Mode::Shared)
        );
        let ty = self.code.deref_type(place.deref);
        // An array without a size cannot be copied, nor used as a whole.
        if place.binding.is_none() || !is_writable || self.cx.types.contains(ty, Contents::UNSIZED) {
            return Place::temporary(place.deref);
        }
        let copy = self.temporary(ty);
        self.copy(copy.deref, place.deref);
        copy
    }

    /// Whether evaluating some tokens may write to a variable. It errs towards yes, and takes constant time.
    fn may_write(&self, tokens: TokenRange) -> bool {
        const SEARCHED: usize = 64;
        let tokens = &self.cx.unit.tokens[tokens.indices()];
        let writes = |kind: Kind| kind.is_assignment() || matches!(kind, Kind::Increment | Kind::Decrement);
        tokens.len() > SEARCHED || tokens.iter().any(|token| token.kind == Kind::LeftParen || writes(token.kind))
    }
}
