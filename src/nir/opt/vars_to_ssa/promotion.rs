//! The walk that replaces the accesses to promoted cells, and makes their phis.

use super::analysis::{Analysis, CellId, LocalPart};
use crate::nir::{Function, Mode, Op, OpenConstructs, PhiSource, PhiSources, Rewrite, SideTable, Value, ValueType};

pub(super) fn promote(function: &mut Function, mut analysis: Analysis) {
    let mut walk = Walk {
        loop_cells: std::mem::take(&mut analysis.loop_cells).into_iter(),
        current: SideTable::filled(analysis.cells.bound(), None),
        analysis,
        log: Vec::with_capacity(function.body().len() / 8),
        arm_stores: Vec::new(),
        open: OpenConstructs::default(),
        position: 0,
    };
    function.rewrite(|function, value| {
        let rewrite = walk.visit(function, value);
        walk.position += 1;
        rewrite
    });
}

/// A store that can be undone.
struct LogEntry {
    cell: CellId,
    previous: Option<Value>,
}

/// A value that a cell had in an arm of an `if`. The arm is named by the edge that leaves it.
struct ArmStore {
    cell: CellId,
    edge: Value,
    value: Value,
}

struct OpenIf {
    /// The lengths of [`Walk::log`] and [`Walk::arm_stores`] at its start.
    log_start: usize,
    arm_stores_start: usize,
    /// `None` until the first arm has ended, and if that ends in a jump.
    first_edge: Option<Value>,
}

struct OpenLoop {
    marker: Value,
    position: u32,
    /// The cells that it stores, and the first phi of each.
    cells: Vec<CellId>,
    phis: Vec<Value>,
    /// The length of the log before those phis.
    log_start: usize,
    breaks: Snapshots,
    continues: Snapshots,
}

/// The values of a loop's cells on each of some edges.
#[derive(Default)]
struct Snapshots {
    edges: Vec<Value>,
    /// A row for each edge, with a column for each cell.
    values: Vec<Value>,
}

impl Snapshots {
    /// The sources of a phi for the cell in one column.
    fn sources(&self, column: usize) -> PhiSources {
        let columns = self.values.len() / self.edges.len().max(1);
        let mut sources = PhiSources::new();
        for (row, &edge) in self.edges.iter().enumerate() {
            sources.push((edge, self.values[row * columns + column]));
        }
        sources
    }
}

struct Walk {
    analysis: Analysis,
    /// The cells of each loop that is yet to start.
    loop_cells: std::vec::IntoIter<Vec<CellId>>,
    /// What each cell holds here; `None` if it has not been stored.
    current: SideTable<CellId, Option<Value>>,
    log: Vec<LogEntry>,
    /// What the finished arms of the open ifs stored. Within an arm, the latest comes first.
    arm_stores: Vec<ArmStore>,
    open: OpenConstructs<OpenIf, OpenLoop>,
    /// The position in the old body of the instruction being visited.
    position: u32,
}

impl Walk {
    #[inline(always)]
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        match function.op(value) {
            Op::Alu(_) | Op::Swizzle(_) | Op::Vector => Rewrite::Keep,
            Op::Load => match self.promoted(function.operand(value, 0)) {
                Some(part) => Rewrite::Replace(self.get(function, part.first_cell)),
                None => Rewrite::Keep,
            },
            Op::Store(mask) => self.store(function, value, mask),
            Op::Break | Op::Continue => {
                self.take_snapshot(function, value);
                Rewrite::Keep
            }
            op if op.is_marker() => {
                let is_reached = !function.ends_in_jump();
                // New phis go after the marker, so this appends it and tells `rewrite` not to.
                function.body.push(value);
                self.after_marker(function, value, is_reached);
                Rewrite::Remove
            }
            _ if function.deref_mode(value) == Some(Mode::Local) => match self.analysis.parts[value] {
                Some(part) if !self.analysis.keeps_derefs[part.local] => Rewrite::Remove,
                _ => Rewrite::Keep,
            },
            _ => Rewrite::Keep,
        }
    }

    fn promoted(&self, deref: Value) -> Option<LocalPart> {
        self.analysis.parts[deref].filter(|part| !self.analysis.cells[part.first_cell].is_pinned)
    }

    fn ty(&self, cell: CellId) -> ValueType {
        self.analysis.cells[cell].ty.expect("a cell that is accessed")
    }

    fn get(&self, function: &mut Function, cell: CellId) -> Value {
        self.current[cell].unwrap_or_else(|| function.undef(self.ty(cell)))
    }

    fn set(&mut self, cell: CellId, value: Value) {
        let previous = self.current[cell].replace(value);
        self.log.push(LogEntry { cell, previous });
    }

    /// Makes a phi the cell's value.
    fn set_to_phi(
        &mut self,
        function: &mut Function,
        cell: CellId,
        sources: impl IntoIterator<Item = PhiSource>,
    ) -> Value {
        let phi = function.emit_phi(self.ty(cell), sources);
        function.set_precision(phi, self.analysis.cells[cell].precision);
        if let Some(local) = self.analysis.cells[cell].local {
            function.name_after_local(phi, local);
        }
        self.set(cell, phi);
        phi
    }

    fn store(&mut self, function: &mut Function, store: Value, mask: u8) -> Rewrite {
        let Some(LocalPart { local, first_cell: cell, .. }) = self.promoted(function.operand(store, 0)) else {
            return Rewrite::Keep;
        };
        let stored = function.operand(store, 1);
        if function.locals[local.index()].precise {
            function.set_exact(stored, true);
        }
        let is_whole = mask == function.ty(stored).full_mask();
        let value = if is_whole { stored } else { self.merge_lanes(function, cell, stored, mask) };
        function.name_after_local(value, local);
        self.set(cell, value);
        Rewrite::Remove
    }

    /// The lanes of `stored` that are in `mask`, and the cell's own in the others.
    fn merge_lanes(&self, function: &mut Function, cell: CellId, stored: Value, mask: u8) -> Value {
        let old = self.get(function, cell);
        function.set_current_precision(self.analysis.cells[cell].precision);
        let merged = function.vector_from(function.ty(stored).lanes, |function, lane| {
            function.lane(if mask >> lane & 1 != 0 { stored } else { old }, lane)
        });
        function.set_current_precision(None);
        merged
    }

    /// Undoes the stores since the log had this length. If they are an arm's and `edge` leaves it, notes them.
    fn undo(&mut self, log_start: usize, edge: Option<Value>) {
        for LogEntry { cell, previous } in self.log.drain(log_start..).rev() {
            let undone = std::mem::replace(&mut self.current[cell], previous);
            if let (Some(edge), Some(value)) = (edge, undone) {
                self.arm_stores.push(ArmStore { cell, edge, value });
            }
        }
    }

    /// Whether a load may yet see the value that a cell has after the construct that has just ended.
    fn is_live(&self, cell: CellId) -> bool {
        let cell = &self.analysis.cells[cell];
        // In a loop, the loads that come earlier run again.
        let earliest = self.open.loops().first().map_or(self.position, |outermost| outermost.position);
        cell.home_depth() <= self.open.depth() && cell.last_load.is_some_and(|load| load > earliest)
    }

    #[inline(never)]
    fn after_marker(&mut self, function: &mut Function, marker: Value, is_reached: bool) {
        let edge = is_reached.then_some(marker);
        match function.op(marker) {
            Op::If => self.start_if(),
            Op::Else => self.start_else(edge),
            Op::EndIf => self.end_if(function, edge),
            Op::Loop => self.start_loop(function, marker),
            Op::Continuing => self.start_step(function, edge),
            _ => self.end_loop(function, marker),
        }
    }

    fn start_if(&mut self) {
        let open = OpenIf { log_start: self.log.len(), arm_stores_start: self.arm_stores.len(), first_edge: None };
        self.open.enter_if(open);
    }

    fn start_else(&mut self, first_edge: Option<Value>) {
        let open = self.open.current_if();
        open.first_edge = first_edge;
        let log_start = open.log_start;
        self.undo(log_start, first_edge);
    }

    fn end_if(&mut self, function: &mut Function, second_edge: Option<Value>) {
        let open = self.open.leave_if();
        self.undo(open.log_start, second_edge);
        if self.arm_stores.len() == open.arm_stores_start {
            return;
        }

        let mut arm_stores = std::mem::take(&mut self.arm_stores);
        let own = &mut arm_stores[open.arm_stores_start..];
        // The sort is stable, so each arm's last store of a cell is still found first.
        own.sort_by_key(|store| store.cell);
        for stores in own.chunk_by(|a, b| a.cell == b.cell) {
            let cell = stores[0].cell;
            if !self.is_live(cell) {
                continue;
            }
            let mut sources = PhiSources::new();
            for edge in [open.first_edge, second_edge].into_iter().flatten() {
                match stores.iter().find(|store| store.edge == edge) {
                    Some(store) => sources.push((edge, store.value)),
                    None => sources.push((edge, self.get(function, cell))),
                }
            }
            self.set_to_phi(function, cell, sources.iter().copied());
        }
        arm_stores.truncate(open.arm_stores_start);
        self.arm_stores = arm_stores;
    }

    fn start_loop(&mut self, function: &mut Function, marker: Value) {
        let cells = self.loop_cells.next().expect("a list for each loop");
        let log_start = self.log.len();
        let mut phis = Vec::with_capacity(cells.len());
        for &cell in &cells {
            let on_entry = self.get(function, cell);
            phis.push(self.set_to_phi(function, cell, [(marker, on_entry)]));
        }
        self.open.enter_loop(OpenLoop {
            marker,
            position: self.position,
            cells,
            phis,
            log_start,
            breaks: Snapshots::default(),
            continues: Snapshots::default(),
        });
    }

    /// Notes the values on an edge that leaves the loop's body.
    fn take_snapshot(&mut self, function: &Function, edge: Value) {
        let open = self.open.current_loop();
        if open.cells.is_empty() {
            return;
        }
        let snapshots = if matches!(function.op(edge), Op::Break) { &mut open.breaks } else { &mut open.continues };
        if snapshots.edges.is_empty() {
            snapshots.edges.reserve(8);
            snapshots.values.reserve(8 * open.cells.len());
        }
        snapshots.edges.push(edge);
        snapshots.values.extend(open.cells.iter().map(|&cell| self.current[cell].expect("at least the first phi")));
    }

    fn start_step(&mut self, function: &mut Function, edge: Option<Value>) {
        if let Some(edge) = edge {
            self.take_snapshot(function, edge);
        }
        let open = self.open.leave_loop();
        // The first phis stay, since they are visible in the step.
        self.undo(open.log_start + open.phis.len(), None);
        for (column, (&cell, &first_phi)) in open.cells.iter().zip(&open.phis).enumerate() {
            let sources = open.continues.sources(column);
            if sources.is_empty() || sources.iter().any(|&(_, value)| value != first_phi) {
                self.join(function, cell, sources);
            }
        }
        self.open.enter_loop(open);
    }

    fn end_loop(&mut self, function: &mut Function, back_edge: Value) {
        let open = self.open.leave_loop();
        for (&cell, &phi) in open.cells.iter().zip(&open.phis) {
            let on_entry = function.phi_source(phi, open.marker).expect("a source for the entry");
            let on_back_edge = self.get(function, cell);
            function.set_phi_sources(phi, [(open.marker, on_entry), (back_edge, on_back_edge)]);
        }
        self.undo(open.log_start, None);
        for (column, &cell) in open.cells.iter().enumerate() {
            if self.is_live(cell) {
                self.join(function, cell, open.breaks.sources(column));
            }
        }
    }

    /// Gives a cell its value where these edges meet. With no edge, control never gets here.
    fn join(&mut self, function: &mut Function, cell: CellId, sources: PhiSources) {
        if sources.is_empty() {
            self.set(cell, function.undef(self.ty(cell)));
        } else {
            self.set_to_phi(function, cell, sources.iter().copied());
        }
    }
}
