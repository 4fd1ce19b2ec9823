//! Checks that markers nest, that each operand is visible, and that each phi names exactly its edges.
//!
//! Passes follow regions with [`Regions`](crate::nir::Regions), which trusts the markers. This is what earns that
//! trust, so it keeps a stack of its own.

use super::{Check, ensure};
use crate::nir::{Function, Op, OpenConstructs, SideTable, Value};

const NESTING: &str = "the markers do not nest";

/// A region that is open.
struct OpenRegion {
    marker: Op,
    /// Where the values that it has defined start in [`Scopes::visible`].
    first_value: usize,
}

struct OpenLoop {
    marker: Value,
    /// They are checked at the loop's end, once the back edge is known.
    first_phis: Vec<Value>,
    breaks: Vec<Value>,
    continues: Vec<Value>,
    is_in_step: bool,
}

/// Where a value is visible, by positions in the body: after its definition, up to the marker that ends its region.
#[derive(Clone, Copy)]
struct Range {
    definition: u32,
    /// `None` while its region is open.
    end: Option<std::num::NonZeroU32>,
}

/// What a phi at the current position would join.
enum Join {
    /// No phi may stand here.
    None,
    LoopHeader,
    /// These edges, in order of id.
    Edges(Vec<Value>),
}

impl Join {
    fn of(mut edges: Vec<Value>) -> Self {
        edges.sort_unstable();
        Self::Edges(edges)
    }
}

pub(super) struct Scopes<'a> {
    function: &'a Function,
    position: u32,
    /// `None` for what has not stood in the body yet.
    ranges: SideTable<Value, Option<Range>>,
    visible: Vec<Value>,
    regions: Vec<OpenRegion>,
    /// For an `if` in its second arm, the edge that leaves the first, unless that ends in a jump.
    open: OpenConstructs<Option<Value>, OpenLoop>,
    follows_jump: bool,
    join: Join,
}

impl<'a> Scopes<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self {
            function,
            position: 0,
            ranges: function.value_table(None),
            visible: Vec::with_capacity(function.body().len()),
            regions: Vec::new(),
            open: OpenConstructs::default(),
            follows_jump: false,
            join: Join::None,
        }
    }

    pub fn finish(self) -> Check {
        ensure(self.regions.is_empty(), "an if or a loop does not end")
    }

    pub fn visit(&mut self, value: Value) -> Check {
        let op = self.function.op(value);
        let operands = self.function.operands(value);
        ensure(self.ranges[value].is_none(), "it stands in the body twice")?;
        ensure(!matches!(op, Op::Const(_) | Op::Undef), "constants stand in no body")?;
        ensure(operands.iter().all(|operand| operand.index() < self.ranges.bound()), "an operand does not exist")?;
        self.ranges[value] = Some(Range { definition: self.position, end: None });
        ensure(
            !self.follows_jump || matches!(op, Op::Else | Op::EndIf | Op::Continuing),
            "a jump must end its region",
        )?;
        if matches!(op, Op::Phi) {
            self.phi(value)?;
        } else {
            ensure(operands.iter().all(|&it| self.is_visible(it, self.position)), "an operand is not visible")?;
            if matches!(self.join, Join::LoopHeader) {
                // The body's region starts after the first phis, which stay visible in the step.
                self.open_region(Op::Loop);
            }
            self.join = if op.is_marker() || op.is_jump() { self.control(value, op)? } else { Join::None };
        }
        self.visible.push(value);
        self.follows_jump = op.is_jump();
        self.position += 1;
        Ok(())
    }

    fn is_visible(&self, value: Value, position: u32) -> bool {
        let contains = |range: Range| range.definition < position && range.end.is_none_or(|end| position <= end.get());
        self.ranges[value].is_some_and(contains)
            || matches!(self.function.op(value), Op::Const(_) | Op::Undef | Op::Param(_))
    }

    fn phi(&mut self, phi: Value) -> Check {
        match &self.join {
            Join::None => Err("a phi must follow a join"),
            Join::LoopHeader => {
                self.open.current_loop().first_phis.push(phi);
                Ok(())
            }
            Join::Edges(edges) => self.check_phi(phi, edges),
        }
    }

    fn check_phi(&self, phi: Value, sorted_edges: &[Value]) -> Check {
        let mut named: Vec<Value> = self.function.phi_sources(phi).map(|(edge, _)| edge).collect();
        named.sort_unstable();
        ensure(named == sorted_edges && self.function.phi_is_paired(phi), "a phi names each edge once")?;
        let is_visible =
            |(edge, source)| self.ranges[edge].is_some_and(|edge| self.is_visible(source, edge.definition));
        ensure(self.function.phi_sources(phi).all(is_visible), "a phi's source is not visible on its edge")
    }

    fn open_region(&mut self, marker: Op) {
        self.regions.push(OpenRegion { marker, first_value: self.visible.len() });
    }

    /// Closes the innermost region, which `marker` must have started.
    fn close_region(&mut self, marker: Op) -> Check {
        let region = self.regions.pop().filter(|region| region.marker == marker).ok_or(NESTING)?;
        // A marker has started this region, so the position is not 0.
        let end = std::num::NonZeroU32::new(self.position);
        for value in self.visible.drain(region.first_value..) {
            if let Some(range) = &mut self.ranges[value] {
                range.end = end;
            }
        }
        Ok(())
    }

    /// Follows a marker or jump, and gives what joins after it.
    fn control(&mut self, value: Value, op: Op) -> Result<Join, &'static str> {
        let edge = (!self.follows_jump).then_some(value);
        match op {
            Op::If => self.open_region(op),
            Op::Else => {
                self.close_region(Op::If)?;
                self.open_region(op);
                self.open.enter_if(edge);
            }
            Op::EndIf => {
                self.close_region(Op::Else)?;
                return Ok(Join::of(self.open.leave_if().into_iter().chain(edge).collect()));
            }
            Op::Loop => {
                // The first phis have a region around those of the body and the step.
                self.open_region(op);
                self.open.enter_loop(OpenLoop {
                    marker: value,
                    first_phis: Vec::new(),
                    breaks: Vec::new(),
                    continues: Vec::new(),
                    is_in_step: false,
                });
                return Ok(Join::LoopHeader);
            }
            Op::Continuing => {
                self.close_region(Op::Loop)?;
                self.open_region(op);
                let open = self.open.current_loop();
                open.is_in_step = true;
                return Ok(Join::of(open.continues.drain(..).chain(edge).collect()));
            }
            Op::EndLoop => return self.end_loop(value),
            Op::Break | Op::Continue => {
                let open =
                    self.open.innermost_loop().filter(|it| !it.is_in_step).ok_or("it is not in a loop's body")?;
                let edges = if op == Op::Break { &mut open.breaks } else { &mut open.continues };
                edges.push(value);
            }
            _ => {}
        }
        Ok(Join::None)
    }

    fn end_loop(&mut self, back_edge: Value) -> Result<Join, &'static str> {
        self.close_region(Op::Continuing)?;
        self.close_region(Op::Loop)?;
        let ended = self.open.leave_loop();
        let mut edges = [ended.marker, back_edge];
        edges.sort_unstable();
        for &phi in &ended.first_phis {
            self.check_phi(phi, &edges)?;
        }
        Ok(Join::of(ended.breaks))
    }
}
