//! What the translator remembers of the blocks that are open, and of those that are yet to start.

use rustc_hash::FxHashMap;

use super::chains::{Branches, Chain};
use super::writer::Id;
use crate::nir::{Function, OpenConstructs, Value};

pub(super) struct Flow<'a> {
    pub branches: Branches<'a>,
    /// The open block; `None` after a jump.
    pub block: Option<Id>,
    pub open: OpenConstructs<Selection, Loop>,
    pub chains: Vec<OpenChain>,
    /// The chain that has just ended, whose phis are next.
    pub ended_chain: Option<Chain>,
    /// How many of the open loops are in their step.
    pub open_steps: usize,
    /// The block that each edge leaves, if control can take it.
    pub edges: FxHashMap<Value, Id>,
    /// Each of the loops' first phis and the position of its operands, which are filled in at the end.
    pub loop_phis: Vec<(Value, usize)>,
}

/// The blocks of an `if` that are yet to start.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    Plain {
        /// `None` if it is empty, so that the test branches straight to the merge.
        second_arm: Option<Id>,
        merge: Id,
        region: usize,
    },
    /// The whole of the innermost open chain.
    Chain,
}

pub(super) struct OpenChain {
    pub chain: Chain,
    /// Which link is being written.
    pub link: usize,
    /// The block after each link's first arm: the next case, or the next rung.
    pub blocks: Vec<Id>,
    pub merge: Id,
    /// The regions of the whole, and of the arm being written.
    pub region: usize,
    pub arm_region: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub header: Id,
    pub step: Id,
    pub merge: Id,
    pub region: usize,
}

impl<'a> Flow<'a> {
    pub fn new(f: &'a Function, entry: Id) -> Self {
        Self {
            branches: Branches::of(f),
            block: Some(entry),
            open: OpenConstructs::default(),
            chains: Vec::new(),
            ended_chain: None,
            open_steps: 0,
            edges: FxHashMap::default(),
            loop_phis: Vec::new(),
        }
    }
}
