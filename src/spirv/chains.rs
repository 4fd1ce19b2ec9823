//! Finds the chains of `else if` that need not nest.
//!
//! The IR has no `switch`, and each `else if` stands in the second arm of the `if` before it:
//!
//! ```text
//! if n == 1   a
//! else                                   switch n
//!   if n == 2   b                          case 1:   a
//!   else        c               =>         case 2:   b
//!   end_if  phis                           default:  c
//! end_if  phis                           phis
//! ```
//!
//! Such a chain on one integer becomes a switch. Any other that is long becomes a *ladder*: ifs that follow each other
//! inside a switch of one case, and whose arms break out of it. So no chain reaches SPIR-V's limit on nesting.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::limits;
use crate::nir::{Alu, Function, Op, Value, ValueType};

/// The fewest ifs of a ladder. A shorter chain is smaller as it stands.
const MIN_LADDER: usize = 32;
/// The most labels of one case.
const MAX_LABELS: usize = 64;

/// The positions of an `if`'s markers in the body.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub start: usize,
    pub middle: usize,
    pub end: usize,
    /// Whether a `break` or `continue` leaves it.
    is_left: bool,
}

type Labels = SmallVec<[u32; 2]>;

pub(super) struct Chain {
    /// Outermost first.
    pub links: Vec<Branch>,
    /// What a switch selects by, and the labels of each link. A ladder has neither.
    pub cases: Option<(Value, Vec<Labels>)>,
}

/// All the ifs of a function.
pub(super) struct Branches<'a> {
    f: &'a Function,
    by_start: FxHashMap<usize, Branch>,
    by_end: FxHashMap<usize, Branch>,
}

impl<'a> Branches<'a> {
    pub fn of(f: &'a Function) -> Self {
        let mut branches = Self { f, by_start: FxHashMap::default(), by_end: FxHashMap::default() };
        // Loops are here too, as they stop a jump. Each entry has its start, its middle, and whether a jump leaves it.
        let mut open: Vec<(usize, usize, bool)> = Vec::new();
        for (position, &value) in f.body().iter().enumerate() {
            match (f.op(value), open.last_mut()) {
                (Op::If | Op::Loop, _) => open.push((position, position, false)),
                (Op::Else, Some((_, middle, _))) => *middle = position,
                (Op::Break | Op::Continue, Some((.., is_left))) => *is_left = true,
                (Op::EndLoop, _) => _ = open.pop(),
                (Op::EndIf, Some(&mut (start, middle, is_left))) => {
                    open.pop();
                    if let Some((.., is_outer_left)) = open.last_mut() {
                        *is_outer_left |= is_left;
                    }
                    let branch = Branch { start, middle, end: position, is_left };
                    branches.by_start.insert(start, branch);
                    branches.by_end.insert(position, branch);
                }
                _ => {}
            }
        }
        branches
    }

    pub fn starting_at(&self, position: usize) -> Branch {
        self.by_start[&position]
    }

    /// The chain that starts with an `if`, unless it is best written as nested ifs.
    pub fn chain(&self, first: Branch) -> Option<Chain> {
        let links = || std::iter::successors(Some(first), |&link| self.next_link(link));
        let switch = self.switch(first);
        // A short switch must not cut a long chain into pieces that still nest.
        let covered = switch.as_ref().map_or(0, |switch| switch.links.len());
        if links().nth(covered + MIN_LADDER - 1).is_some() {
            return Some(Chain { links: links().collect(), cases: None });
        }
        switch
    }

    /// The `if` that ends the second arm of another, but for its phis.
    fn next_link(&self, link: Branch) -> Option<Branch> {
        let body = self.f.body();
        let last = (link.middle..link.end).rev().find(|&position| !self.f.is_phi(body[position]))?;
        self.by_end.get(&last).copied()
    }

    fn switch(&self, first: Branch) -> Option<Chain> {
        // SPIR-V lets a case leave a loop, but the languages that it is translated to do not.
        let (selector, _) = self.test(first).filter(|_| !first.is_left)?;
        let mut links = Vec::new();
        let mut cases = Vec::new();
        let mut taken = FxHashSet::default();
        let mut next = Some(first);
        while let Some(link) = next
            && let Some((_, labels)) = self.test(link).filter(|&(tested, _)| tested == selector)
            && labels.iter().all(|&label| taken.insert(label))
            && taken.len() <= limits::CASES.most
        {
            links.push(link);
            cases.push(labels);
            next = self.next_link(link).filter(|next| self.only_tests(link.middle + 1..next.start));
        }
        (links.len() > 1).then_some(Chain { links, cases: Some((selector, cases)) })
    }

    /// Whether the instructions are such as a case's condition is made of, and so can move before the switch.
    fn only_tests(&self, positions: std::ops::Range<usize>) -> bool {
        self.f.body()[positions].iter().all(|&value| matches!(self.f.op(value), Op::Alu(Alu::IEq | Alu::Or)))
    }

    /// The integer that an `if` compares with constants, and those constants.
    fn test(&self, link: Branch) -> Option<(Value, Labels)> {
        let f = self.f;
        let mut selector = None;
        let mut labels = Labels::new();
        let mut conditions = SmallVec::<[Value; 4]>::from_slice(f.operands(f.body()[link.start]));
        while let Some(condition) = conditions.pop() {
            match (f.op(condition), f.operands(condition)) {
                (Op::Alu(Alu::Or), either) => conditions.extend_from_slice(either),
                (Op::Alu(Alu::IEq), &[tested, label]) if f.ty(tested) == ValueType::INT => {
                    let label = f.constant_index(label)?;
                    // A repeated label also stops a condition that is shared from being walked again and again.
                    let is_new = labels.len() < MAX_LABELS && !labels.contains(&label);
                    if *selector.get_or_insert(tested) != tested || !is_new {
                        return None;
                    }
                    labels.push(label);
                }
                _ => return None,
            }
        }
        labels.sort_unstable();
        Some((selector?, labels))
    }
}
