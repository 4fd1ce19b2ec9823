//! The nesting of a body's regions, as a forward walk sees it.
//!
//! A *construct* is a whole `if` or `loop`, named by its first marker. It has two *regions*:
//!
//! ```text
//! if    first arm   else        second arm   end_if
//! loop  body        continuing  step         end_loop
//! ```
//!
//! Nothing here walks the body by itself. A pass tells [`Regions`] of each marker that its own walk meets, and can
//! then ask where it is. A pass that has state of its own for each open construct keeps that in [`OpenConstructs`].
//! Both take the markers to nest, which the validator ensures.

use super::{Function, Op, Value};

impl Op {
    /// Whether it is `if` or `loop`.
    #[inline]
    pub(crate) fn starts_construct(self) -> bool {
        matches!(self, Self::If | Self::Loop)
    }

    /// Whether it is `end_if` or `end_loop`.
    #[inline]
    pub(crate) fn ends_construct(self) -> bool {
        matches!(self, Self::EndIf | Self::EndLoop)
    }

    /// Whether it is a marker that a region follows.
    #[inline]
    pub(crate) fn starts_region(self) -> bool {
        matches!(self, Self::If | Self::Else | Self::Loop | Self::Continuing)
    }

    /// Whether it is a marker that follows a region.
    #[inline]
    pub(crate) fn ends_region(self) -> bool {
        matches!(self, Self::Else | Self::EndIf | Self::Continuing | Self::EndLoop)
    }
}

impl Function {
    /// The part of `instructions` before the marker that ends the region in which they start.
    pub(crate) fn rest_of_region<'a>(&self, instructions: &'a [Value]) -> &'a [Value] {
        let mut depth = 0usize;
        for (position, &value) in instructions.iter().enumerate() {
            let op = self.op(value);
            if op.ends_region() && depth == 0 {
                return &instructions[..position];
            } else if op.starts_construct() {
                depth += 1;
            } else if op.ends_construct() {
                depth -= 1;
            }
        }
        instructions
    }
}

/// A region that a walk is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    /// The marker just before it.
    pub start: Value,
    /// How many regions started before it.
    pub number: u32,
    /// The `if` or `loop` that it is a part of.
    pub construct: Value,
    /// The innermost `loop` that it is a part of or stands in.
    pub innermost_loop: Option<Value>,
}

/// Where a forward walk is.
#[derive(Default)]
pub(crate) struct Regions {
    open: Vec<Region>,
    started: u32,
    last_marked: Option<Value>,
}

impl Regions {
    /// Moves past an instruction. Only a marker changes anything, so a walk may leave the others out.
    #[inline]
    pub fn advance(&mut self, value: Value, op: Op) {
        if op.is_marker() {
            self.pass_marker(value, op);
        }
    }

    // Kept apart so that `advance` is only a test for all other instructions.
    #[inline(never)]
    fn pass_marker(&mut self, marker: Value, op: Op) {
        let number = self.started;
        self.started += u32::from(op.starts_region());
        let construct = match op {
            Op::If | Op::Loop => {
                let innermost_loop = if matches!(op, Op::Loop) { Some(marker) } else { self.innermost_loop() };
                self.open.push(Region { start: marker, number, construct: marker, innermost_loop });
                marker
            }
            Op::Else | Op::Continuing => {
                let region = self.open.last_mut().expect("an open region");
                region.start = marker;
                region.number = number;
                region.construct
            }
            _ => self.open.pop().expect("an open region").construct,
        };
        self.last_marked = Some(construct);
    }

    /// How many regions have started so far.
    #[inline]
    pub fn started(&self) -> u32 {
        self.started
    }

    /// The open regions, outermost first. The function's own is not among them.
    #[inline]
    pub fn open(&self) -> &[Region] {
        &self.open
    }

    /// How many constructs are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// The innermost open `if` or `loop`.
    #[inline]
    pub fn construct(&self) -> Option<Value> {
        self.open.last().map(|region| region.construct)
    }

    /// The `loop` that a `break` or `continue` here belongs to.
    #[inline]
    pub fn innermost_loop(&self) -> Option<Value> {
        self.open.last()?.innermost_loop
    }

    /// The construct of the last marker, even if that marker ended it. The phis after a marker join its edges.
    #[inline]
    pub fn last_marked(&self) -> Option<Value> {
        self.last_marked
    }
}

/// What a pass keeps for each `if` and each `loop` that its walk is in.
pub(crate) struct OpenConstructs<If, Loop> {
    ifs: Vec<If>,
    loops: Vec<Loop>,
}

impl<If, Loop> Default for OpenConstructs<If, Loop> {
    fn default() -> Self {
        Self { ifs: Vec::new(), loops: Vec::new() }
    }
}

impl<If, Loop> OpenConstructs<If, Loop> {
    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.ifs.len() + self.loops.len()
    }

    pub fn enter_if(&mut self, state: If) {
        self.ifs.push(state);
    }

    /// The state of the `if` that an `else` here belongs to.
    pub fn current_if(&mut self) -> &mut If {
        self.ifs.last_mut().expect("an open `if`")
    }

    pub fn leave_if(&mut self) -> If {
        self.ifs.pop().expect("an open `if`")
    }

    pub fn enter_loop(&mut self, state: Loop) {
        self.loops.push(state);
    }

    /// The state of the loop that a `break`, `continue` or `continuing` here belongs to.
    pub fn current_loop(&mut self) -> &mut Loop {
        self.innermost_loop().expect("an open loop")
    }

    /// The same where there may be no loop.
    pub fn innermost_loop(&mut self) -> Option<&mut Loop> {
        self.loops.last_mut()
    }

    /// The states of the open loops, outermost first.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    pub fn leave_loop(&mut self) -> Loop {
        self.loops.pop().expect("an open loop")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_knows_its_construct_and_its_loop() {
        let mut function = Function::new("main");
        let ops = [Op::Loop, Op::If, Op::Break, Op::Else, Op::EndIf, Op::Continuing, Op::EndLoop];
        let body = ops.map(|op| function.emit_void(op, &[]));
        let the_loop = Some(body[0]);
        let the_if = Some(body[1]);

        let mut regions = Regions::default();
        let after_each = body.map(|value| {
            regions.advance(value, function.op(value));
            (regions.depth(), regions.construct(), regions.innermost_loop(), regions.last_marked())
        });
        let in_if = (2, the_if, the_loop, the_if);
        let in_loop = (1, the_loop, the_loop, the_loop);
        let after_if = (1, the_loop, the_loop, the_if);
        assert_eq!(after_each, [in_loop, in_if, in_if, in_if, after_if, in_loop, (0, None, None, the_loop)]);

        assert_eq!(function.rest_of_region(&body[1..]), &body[1..5]);
        assert_eq!(function.rest_of_region(&body[2..]), &body[2..3]);
        assert_eq!(function.rest_of_region(&body), body);
    }
}
