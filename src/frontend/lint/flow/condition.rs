//! Conditions, as binary decision diagrams over the tests that a shader makes.
//!
//! Equal conditions are one node. So where two arms meet, `c or not c` is [`Condition::ALWAYS`] again, and a flag that
//! is set under `c` is `c` itself.

use std::num::NonZeroU32;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Site;
use super::interval::Interval;

/// One operation recurses once for each test of its operands.
const MOST_DEPTH: u32 = 400;
/// The nodes that [`Conditions::is_plainly`] may visit.
const MOST_GLANCED: u32 = 24;
/// The nodes that one search for a way to meet a condition may visit.
const MOST_SEARCHED: u32 = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(u32);

impl Condition {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);

    pub fn of(holds: bool) -> Self {
        if holds { Self::ALWAYS } else { Self::NEVER }
    }

    /// Its value number.
    pub fn number(self) -> u64 {
        self.0.into()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Below,
    Above,
    Equal,
}

/// A comparison of some scalar with a constant.
#[derive(Clone, Copy)]
pub struct Bound {
    /// The scalar's value number.
    pub subject: u64,
    pub range: Interval,
    pub is_integer: bool,
    pub relation: Relation,
    pub constant: f64,
}

/// A boolean that the analysis cannot work out.
pub struct Test {
    pub bound: Option<Bound>,
    /// Whether it may differ among the invocations that run together.
    pub is_divergent: bool,
    pub site: Site,
}

/// Counts from 1, so that an optional one is a plain number to compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct TestId(NonZeroU32);

impl TestId {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// `None` in the two constants. A node's test is later than all below it.
    test: Option<TestId>,
    yes: Condition,
    no: Condition,
    /// The latest divergent test in or below it.
    divergent: Option<TestId>,
}

pub struct Conditions {
    tests: Vec<Test>,
    by_number: FxHashMap<u64, Condition>,
    nodes: Vec<Node>,
    unique: FxHashMap<(TestId, Condition, Condition), Condition>,
    /// It forgets nothing, or the hash would decide where the budget ends, and that differs among platforms.
    chosen: FxHashMap<(Condition, Condition, Condition), Condition>,
    /// How many more results may be worked out.
    budget: usize,
}

impl Conditions {
    /// `tests` is about how many there will be.
    pub fn new(budget: usize, tests: usize) -> Self {
        let constant = |it| Node { test: None, yes: it, no: it, divergent: None };
        let mut nodes = Vec::with_capacity(2 + 8 * tests);
        nodes.extend([constant(Condition::NEVER), constant(Condition::ALWAYS)]);
        Self {
            tests: Vec::with_capacity(tests),
            by_number: FxHashMap::with_capacity_and_hasher(tests, FxBuildHasher),
            nodes,
            unique: FxHashMap::with_capacity_and_hasher(8 * tests, FxBuildHasher),
            chosen: FxHashMap::with_capacity_and_hasher(8 * tests, FxBuildHasher),
            budget,
        }
    }

    /// Whether the conditions have grown too large. No result means anything from then on.
    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// The condition that the test with this value number holds.
    pub fn test(&mut self, number: u64, test: Test) -> Condition {
        if let Some(&known) = self.by_number.get(&number) {
            return known;
        }
        let id = TestId(NonZeroU32::MIN.saturating_add(self.tests.len() as u32));
        self.tests.push(test);
        let condition = self.node(id, Condition::ALWAYS, Condition::NEVER);
        self.by_number.insert(number, condition);
        condition
    }

    fn get(&self, condition: Condition) -> Node {
        self.nodes[condition.0 as usize]
    }

    fn node(&mut self, test: TestId, yes: Condition, no: Condition) -> Condition {
        if yes == no {
            return yes;
        }
        let below = self.get(yes).divergent.max(self.get(no).divergent);
        let divergent = if self.tests[test.index()].is_divergent { Some(test) } else { below };
        *self.unique.entry((test, yes, no)).or_insert_with(|| {
            self.nodes.push(Node { test: Some(test), yes, no, divergent });
            Condition(self.nodes.len() as u32 - 1)
        })
    }

    /// `selector ? yes : no`
    #[inline]
    pub fn choose(&mut self, selector: Condition, yes: Condition, no: Condition) -> Condition {
        self.choose_at(0, selector, yes, no)
    }

    #[inline(always)]
    fn choose_at(&mut self, depth: u32, selector: Condition, yes: Condition, no: Condition) -> Condition {
        let yes = if yes == selector { Condition::ALWAYS } else { yes };
        let no = if no == selector { Condition::NEVER } else { no };
        match (selector, yes, no) {
            (Condition::ALWAYS, ..) => yes,
            (Condition::NEVER, ..) => no,
            (_, Condition::ALWAYS, Condition::NEVER) => selector,
            _ if yes == no => yes,
            _ => self.combine(depth, selector, yes, no),
        }
    }

    /// The same where no operand alone is the answer.
    fn combine(&mut self, depth: u32, selector: Condition, yes: Condition, no: Condition) -> Condition {
        let operands = (selector, yes, no);
        if let Some(&known) = self.chosen.get(&operands) {
            return known;
        }
        self.budget = if depth < MOST_DEPTH { self.budget.saturating_sub(1) } else { 0 };
        if self.is_exhausted() {
            return Condition::NEVER;
        }
        let latest = self.get(selector).test.max(self.get(yes).test).max(self.get(no).test);
        let latest = latest.expect("the selector has a test");
        let (a, b, c) = (self.split(selector, latest), self.split(yes, latest), self.split(no, latest));
        let if_true = self.choose_at(depth + 1, a.0, b.0, c.0);
        let if_false = self.choose_at(depth + 1, a.1, b.1, c.1);
        let result = self.node(latest, if_true, if_false);
        self.chosen.insert(operands, result);
        result
    }

    /// A condition where a test holds, and where it does not. No test of the condition may be later.
    #[inline]
    fn split(&self, condition: Condition, test: TestId) -> (Condition, Condition) {
        let node = self.get(condition);
        if node.test == Some(test) { (node.yes, node.no) } else { (condition, condition) }
    }

    /// Whether a condition has this outcome all along a path. It makes no node, and says no unless that is plain to see.
    pub fn is_plainly(&self, condition: Condition, outcome: bool, path: Condition) -> bool {
        self.is_plainly_within(condition, outcome, path, &mut { MOST_GLANCED })
    }

    fn is_plainly_within(&self, condition: Condition, outcome: bool, path: Condition, steps: &mut u32) -> bool {
        if path == Condition::NEVER || condition == Condition::of(outcome) {
            return true;
        }
        if condition == path {
            return outcome;
        }
        let (Some(ours), Some(theirs), 1..) = (self.get(condition).test, self.get(path).test, *steps) else {
            return false;
        };
        *steps -= 1;
        let (condition, path) = (self.split(condition, ours.max(theirs)), self.split(path, ours.max(theirs)));
        self.is_plainly_within(condition.0, outcome, path.0, steps)
            && self.is_plainly_within(condition.1, outcome, path.1, steps)
    }

    pub fn and(&mut self, a: Condition, b: Condition) -> Condition {
        self.choose(a, b, Condition::NEVER)
    }

    pub fn or(&mut self, a: Condition, b: Condition) -> Condition {
        self.choose(a, Condition::ALWAYS, b)
    }

    pub fn not(&mut self, a: Condition) -> Condition {
        self.choose(a, Condition::NEVER, Condition::ALWAYS)
    }

    /// `a` and not `b`.
    pub fn without(&mut self, a: Condition, b: Condition) -> Condition {
        if a == b { Condition::NEVER } else { self.choose(b, Condition::NEVER, a) }
    }

    /// The latest test that a condition depends on.
    pub fn latest_test(&self, condition: Condition) -> Option<Site> {
        Some(self.tests[self.get(condition).test?.index()].site)
    }

    /// The latest test by which a condition may differ among invocations.
    pub fn divergent_test(&self, condition: Condition) -> Option<Site> {
        Some(self.tests[self.get(condition).divergent?.index()].site)
    }

    /// Whether a way to meet a condition was found. `x < 1.0 && x > 2.0` has none.
    pub fn can_hold(&mut self, condition: Condition) -> bool {
        let mut search = Search { conditions: self, assumed: Vec::new(), visited: 0 };
        let can_hold = search.run(condition, 0);
        self.budget = self.budget.saturating_sub(search.visited as usize);
        can_hold && !self.is_exhausted()
    }
}

struct Search<'a> {
    conditions: &'a Conditions,
    /// The comparisons on the way down, each with its outcome.
    assumed: Vec<(Bound, bool)>,
    visited: u32,
}

impl Search<'_> {
    fn run(&mut self, condition: Condition, depth: u32) -> bool {
        let Node { test: Some(test), yes, no, .. } = self.conditions.get(condition) else {
            return condition == Condition::ALWAYS;
        };
        self.visited += 1;
        if self.visited > MOST_SEARCHED || depth == MOST_DEPTH {
            return false;
        }
        let Some(bound) = self.conditions.tests[test.index()].bound else {
            return self.run(no, depth + 1) || self.run(yes, depth + 1);
        };
        [(false, no), (true, yes)].into_iter().any(|(outcome, rest)| {
            self.assumed.push((bound, outcome));
            let is_met = rest != Condition::NEVER && self.leaves_a_value(&bound) && self.run(rest, depth + 1);
            self.assumed.pop();
            is_met
        })
    }

    /// Whether the subject of a comparison can meet all that is assumed of it.
    fn leaves_a_value(&self, latest: &Bound) -> bool {
        let above = |number: f64| if latest.is_integer { number + 1.0 } else { number.next_up() };
        let below = |number: f64| if latest.is_integer { number - 1.0 } else { number.next_down() };
        let Interval { mut low, mut high } = latest.range;
        let mut excluded = Vec::new();
        for (bound, holds) in self.assumed.iter().filter(|(bound, _)| bound.subject == latest.subject) {
            let constant = bound.constant;
            match (bound.relation, holds) {
                (Relation::Below, true) => high = high.min(below(constant)),
                (Relation::Below, false) => low = low.max(constant),
                (Relation::Above, true) => low = low.max(above(constant)),
                (Relation::Above, false) => high = high.min(constant),
                (Relation::Equal, true) => (low, high) = (low.max(constant), high.min(constant)),
                (Relation::Equal, false) => excluded.push(constant),
            }
        }
        excluded.sort_by(f64::total_cmp);
        for constant in excluded {
            if constant == low {
                low = above(low);
            }
        }
        low <= high
    }
}
