//! What is known of one scalar.

use std::num::NonZeroU32;
use std::ops::Index;

use super::Site;
use super::condition::{Bound, Condition, Conditions, Relation, Test};
use super::interval::Interval;
use crate::nir::{Type, VarId};

/// How many stores back a variable's value is followed.
const HISTORY: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TermId(u32);

#[derive(Clone, Copy)]
pub struct Term {
    /// Equal for two scalars that are computed alike from equal ones.
    pub number: u64,
    pub range: Interval,
    pub form: Form,
    pub taint: Taint,
}

#[derive(Clone, Copy)]
pub enum Form {
    Opaque,
    /// A boolean that is true under this condition.
    Truth(Condition),
    /// The first term under the condition, and else the second.
    Choice(Condition, TermId, TermId),
}

/// What a scalar passes on to all that is computed from it.
#[derive(Clone, Copy, Default)]
pub struct Taint {
    /// Whether it may differ among the invocations that run together.
    pub is_divergent: bool,
    /// A bit for each component of the stage's inputs that it comes from.
    pub inputs: u64,
    pub undefined: Option<UndefinedId>,
}

/// Counts from 1, which keeps a taint at 16 bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct UndefinedId(NonZeroU32);

/// A variable that starts without a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// It is known by the index of its name's token.
    Local(u32),
    OutParameter(u32),
    Global(VarId),
}

/// When and why a scalar is undefined.
#[derive(Clone, Copy)]
pub struct Undefined {
    pub when: Condition,
    /// The component that nothing wrote.
    pub owner: Owner,
    pub cell: u32,
    pub lane: u8,
    /// The type of its variable.
    pub ty: Type,
    /// The `EmitVertex` that took its value away.
    pub emitted: Option<Site>,
    /// The first read of that component.
    pub read: Option<Site>,
    /// A test that decides whether it has a value. Without one it has none on any path to the read.
    pub branch: Option<Site>,
}

/// Mixes one more word into a value number.
#[inline]
pub fn mix(number: u64, word: u64) -> u64 {
    let product = u128::from(number ^ 0x9e37_79b9_7f4a_7c15) * u128::from(word ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

pub struct Terms {
    pub conditions: Conditions,
    terms: Vec<Term>,
    undefined: Vec<Undefined>,
    most_terms: usize,
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id.0 as usize]
    }
}

impl Index<UndefinedId> for Terms {
    type Output = Undefined;

    fn index(&self, id: UndefinedId) -> &Undefined {
        &self.undefined[id.0.get() as usize - 1]
    }
}

impl Terms {
    pub fn new(budget: usize, instructions: usize) -> Self {
        Self {
            conditions: Conditions::new(budget, instructions / 64),
            terms: Vec::with_capacity(2 * instructions),
            undefined: Vec::with_capacity(instructions / 16),
            most_terms: 3 * budget,
        }
    }

    /// Whether the terms or the conditions have grown too large.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.terms.len() > self.most_terms || self.conditions.is_exhausted()
    }

    #[inline]
    pub fn add(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        TermId(self.terms.len() as u32 - 1)
    }

    #[inline]
    pub fn opaque(&mut self, number: u64, range: Interval, taint: Taint) -> TermId {
        self.add(Term { number, range, form: Form::Opaque, taint })
    }

    /// A value number that nothing else has.
    pub fn fresh_number(&self) -> u64 {
        mix(u64::MAX, self.terms.len() as u64)
    }

    pub fn unknown(&mut self, taint: Taint) -> TermId {
        self.opaque(self.fresh_number(), Interval::ANY, taint)
    }

    pub fn constant(&mut self, number: f64) -> TermId {
        self.opaque(number.to_bits(), Interval::only(number), Taint::default())
    }

    pub fn boolean(&mut self, condition: Condition, taint: Taint) -> TermId {
        let taint = Taint { is_divergent: self.conditions.divergent_test(condition).is_some(), ..taint };
        self.add(Term {
            number: mix(1, condition.number()),
            range: Interval::UNIT,
            form: Form::Truth(condition),
            taint,
        })
    }

    pub fn add_undefined(&mut self, undefined: Undefined) -> UndefinedId {
        let id = UndefinedId(NonZeroU32::MIN.saturating_add(self.undefined.len() as u32));
        self.undefined.push(undefined);
        id
    }

    pub fn with_undefined(&mut self, term: TermId, undefined: Option<Undefined>) -> TermId {
        let mut term = self[term];
        term.taint.undefined = undefined.map(|it| self.add_undefined(it));
        self.add(term)
    }

    /// The taint of what is computed from two scalars.
    #[inline(always)]
    pub fn join(&mut self, a: Taint, b: Taint) -> Taint {
        let undefined = match (a.undefined, b.undefined) {
            (Some(first), Some(second)) => Some(self.either_undefined(first, second)),
            (first, second) => first.or(second),
        };
        Taint { is_divergent: a.is_divergent || b.is_divergent, inputs: a.inputs | b.inputs, undefined }
    }

    #[inline(never)]
    fn either_undefined(&mut self, first: UndefinedId, second: UndefinedId) -> UndefinedId {
        if self[first].when == self[second].when {
            return first;
        }
        let when = self.conditions.or(self[first].when, self[second].when);
        let cause = if when == self[second].when { second } else { first };
        self.add_undefined(Undefined { when, ..self[cause] })
    }

    /// `selector ? yes : no`
    #[inline]
    pub fn choice(&mut self, selector: Condition, yes: TermId, no: TermId) -> TermId {
        if selector == Condition::ALWAYS || yes == no {
            return yes;
        }
        if selector == Condition::NEVER {
            return no;
        }
        self.open_choice(selector, yes, no)
    }

    fn open_choice(&mut self, selector: Condition, yes: TermId, no: TermId) -> TermId {
        let (a, b) = (self[yes], self[no]);
        let differ = a.number != b.number;
        let taint = Taint {
            is_divergent: a.taint.is_divergent
                || b.taint.is_divergent
                || differ && self.conditions.divergent_test(selector).is_some(),
            inputs: a.taint.inputs | b.taint.inputs,
            undefined: self.choose_undefined(selector, a.taint.undefined, b.taint.undefined),
        };
        if let (Form::Truth(if_yes), Form::Truth(if_no)) = (a.form, b.form) {
            let truth = self.conditions.choose(selector, if_yes, if_no);
            return self.boolean(truth, taint);
        }
        let number = if differ { mix(mix(selector.number(), a.number), b.number) } else { a.number };
        self.add(Term { number, range: a.range.union(b.range), form: Form::Choice(selector, yes, no), taint })
    }

    fn choose_undefined(
        &mut self,
        selector: Condition,
        yes: Option<UndefinedId>,
        no: Option<UndefinedId>,
    ) -> Option<UndefinedId> {
        let mut cause = self[yes.or(no)?];
        let [if_yes, if_no] = [yes, no].map(|it| it.map_or(Condition::NEVER, |it| self[it].when));
        cause.when = self.conditions.choose(selector, if_yes, if_no);
        // A later store may have replaced what was read, before anything used it.
        if yes.is_none() && cause.read.is_some() {
            cause.branch = cause.branch.or(self.conditions.latest_test(selector));
        }
        (cause.when != Condition::NEVER).then(|| self.add_undefined(cause))
    }

    /// A term without the choices that a path has decided.
    #[inline]
    pub fn on_path(&mut self, term: TermId, path: Condition) -> TermId {
        match self[term].form {
            Form::Choice(selector, yes, _) if selector == path => yes,
            // Only a term that may be undefined is worth an exact answer.
            Form::Choice(..) if self[term].taint.undefined.is_some() => self.narrow(term, path, HISTORY),
            Form::Choice(..) => self.narrow_plainly(term, path),
            _ => term,
        }
    }

    fn narrow_plainly(&self, mut term: TermId, path: Condition) -> TermId {
        for _ in 0..HISTORY {
            match self[term].form {
                Form::Choice(selector, yes, _) if self.conditions.is_plainly(selector, true, path) => return yes,
                Form::Choice(selector, _, no) if self.conditions.is_plainly(selector, false, path) => term = no,
                _ => break,
            }
        }
        term
    }

    fn narrow(&mut self, term: TermId, path: Condition, depth: u32) -> TermId {
        let (Form::Choice(selector, yes, no), 1..) = (self[term].form, depth) else { return term };
        let otherwise = self.conditions.without(path, selector);
        if otherwise == Condition::NEVER {
            return yes;
        }
        let earlier = self.narrow(no, otherwise, depth - 1);
        if otherwise == path {
            earlier
        } else if earlier == no {
            term
        } else {
            self.choice(selector, yes, earlier)
        }
    }

    /// The condition that a boolean is true.
    pub fn truth(&mut self, term: TermId, site: Site) -> Condition {
        self.truth_within(term, site, HISTORY)
    }

    fn truth_within(&mut self, term: TermId, site: Site, depth: u32) -> Condition {
        let Term { number, form, taint, .. } = self[term];
        match form {
            Form::Truth(condition) => condition,
            Form::Choice(selector, yes, no) if depth > 0 => {
                let [yes, no] = [yes, no].map(|it| self.truth_within(it, site, depth - 1));
                self.conditions.choose(selector, yes, no)
            }
            _ => self.conditions.test(number, Test { bound: None, is_divergent: taint.is_divergent, site }),
        }
    }

    /// The condition that `a < b`, or that `a == b`.
    pub fn compare(&mut self, comparison: Comparison, a: TermId, b: TermId) -> Condition {
        self.compare_within(comparison, a, b, HISTORY)
    }

    fn compare_within(&mut self, comparison: Comparison, a: TermId, b: TermId, depth: u32) -> Condition {
        let Comparison { is_equality, numbers, site } = comparison;
        let (left, right) = (self[a], self[b]);
        let [x, y] = [left.range, right.range].map(|it| if numbers == Numbers::Unsigned { it.unsigned() } else { it });
        if left.number == right.number {
            return Condition::of(is_equality);
        }
        if x.high < y.low {
            return Condition::of(!is_equality);
        }
        if x.low > y.high || !is_equality && x.low == y.high {
            return Condition::NEVER;
        }
        if is_equality && x == y && x.constant().is_some() {
            return Condition::ALWAYS;
        }

        // A number that serves as a flag is compared in each of the values that it was given.
        let arms = match (left.form, right.form) {
            (Form::Choice(selector, yes, no), _) if y.constant().is_some() => Some((selector, [(yes, b), (no, b)])),
            (_, Form::Choice(selector, yes, no)) if x.constant().is_some() => Some((selector, [(a, yes), (a, no)])),
            _ => None,
        };
        if let Some((selector, arms)) = arms.filter(|_| depth > 0) {
            let [yes, no] = arms.map(|(a, b)| self.compare_within(comparison, a, b, depth - 1));
            return self.conditions.choose(selector, yes, no);
        }

        let is_integer = numbers != Numbers::Real;
        let bound = |subject: &Term, range, order, constant| {
            let relation = if is_equality { Relation::Equal } else { order };
            Bound { subject: subject.number, range, is_integer, relation, constant }
        };
        let bound = (y.constant().map(|it| bound(&left, x, Relation::Below, it)))
            .or_else(|| x.constant().map(|it| bound(&right, y, Relation::Above, it)));
        let number = match is_equality {
            true => mix(left.number.min(right.number), left.number.max(right.number)),
            false => mix(mix(numbers as u64, left.number), right.number),
        };
        let is_divergent = left.taint.is_divergent || right.taint.is_divergent;
        self.conditions.test(number, Test { bound, is_divergent, site })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    Real,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy)]
pub struct Comparison {
    /// `==`, or else `<`.
    pub is_equality: bool,
    pub numbers: Numbers,
    pub site: Site,
}
