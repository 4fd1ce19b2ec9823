//! Finds the cells of a function's locals, which of them can be promoted, and which need a loop's phis.

use crate::nir::side_table::impl_id;
use crate::nir::{Function, LocalId, Op, OpenConstructs, Precision, Regions, SideTable, Types, Value, ValueType};

/// A local with more scalars than this stays in memory.
const MAX_LOCAL: u32 = 4096;
/// The most cells in a function.
const MAX_CELLS: usize = 1 << 21;
/// The most phi sources that one loop may need. The cells of a loop that needs more stay in memory.
const MAX_LOOP_SOURCES: usize = 1 << 20;
/// The phis that deep nesting may need in all: this many, and [`PHIS_PER_INSTRUCTION`] more for each instruction. Past
/// that, the cells that need more than [`FEW_PHIS`] stay in memory.
const PHIS: u64 = 1 << 12;
const PHIS_PER_INSTRUCTION: u64 = 2;
const FEW_PHIS: u32 = 32;

/// Each scalar of a local has an id, and a cell goes by that of its first scalar.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellId(u32);

impl_id!(CellId);

impl CellId {
    fn advanced(self, scalars: u32) -> Self {
        Self(self.0 + scalars)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// `None` if it is never accessed.
    pub ty: Option<ValueType>,
    /// The local that it is a part of, once it is accessed.
    pub local: Option<LocalId>,
    pub precision: Option<Precision>,
    pub is_pinned: bool,
    /// The position in the body of its last load.
    pub last_load: Option<u32>,
    /// `None` is the whole function.
    home: Option<Home>,
    /// How many regions had started before its last store.
    regions_before_last_store: u32,
    /// How many regions hold a store of it, and so may need a phi.
    storing_regions: u32,
}

/// A region that holds all of a cell's accesses, the first of which stores the whole cell.
#[derive(Clone, Copy)]
struct Home {
    start: Value,
    depth: u32,
}

impl Cell {
    /// How many constructs are open in its home. It needs no phi where fewer are.
    pub fn home_depth(&self) -> usize {
        self.home.map_or(0, |home| home.depth as usize)
    }

    fn most_phis(&self) -> u32 {
        self.storing_regions.saturating_sub(self.home_depth() as u32)
    }
}

/// The part of a local that a deref with constant indices names.
#[derive(Clone, Copy)]
pub(super) struct LocalPart {
    pub local: LocalId,
    pub first_cell: CellId,
    /// The local's, or that of the member of a structure.
    precision: Option<Precision>,
}

pub(super) struct Analysis {
    /// What each deref names, if it is of a local and has constant indices.
    pub parts: SideTable<Value, Option<LocalPart>>,
    pub cells: SideTable<CellId, Cell>,
    /// For each local, whether any of it stays in memory.
    pub keeps_derefs: SideTable<LocalId, bool>,
    /// For each loop in order, the cells that need its phis.
    pub loop_cells: Vec<Vec<CellId>>,
}

/// What happens in loops, in order. It is replayed once the homes are known.
enum LoopEvent {
    /// A loop starts, inside this many constructs.
    Enter {
        depth: usize,
    },
    Store(CellId),
    Jump,
    Leave,
}

struct OpenLoop {
    /// Its position in [`Analysis::loop_cells`].
    number: usize,
    depth: usize,
    edges: usize,
    stored: Vec<CellId>,
}

pub(super) fn analyze(function: &Function, types: &Types) -> Analysis {
    let mut analysis = Analysis {
        parts: function.value_table(None),
        cells: SideTable::with_capacity(4 * function.locals.len()),
        keeps_derefs: function.local_table(false),
        loop_cells: Vec::new(),
    };
    let events = analysis.walk(function, types);
    analysis.pin_costly_cells(function.body().len());
    analysis.find_loop_cells(events);
    analysis
}

impl Analysis {
    pub fn promotes_any(&self) -> bool {
        self.cells.values().iter().any(|cell| cell.ty.is_some() && !cell.is_pinned)
    }

    fn walk(&mut self, function: &Function, types: &Types) -> Vec<LoopEvent> {
        let mut first_cells = function.local_table(None);
        let mut regions = Regions::default();
        let mut events = Vec::new();
        for (position, &value) in (0..).zip(function.body()) {
            let op = function.op(value);
            match op {
                Op::Alu(_) | Op::Swizzle(_) | Op::Vector => {}
                Op::DerefLocal(local, ty) => {
                    if first_cells[local].is_none() {
                        first_cells[local] = self.add_cells(types.components(ty));
                    }
                    let precision = function.locals[local.index()].precision;
                    self.parts[value] = first_cells[local].map(|first_cell| LocalPart { local, first_cell, precision });
                }
                Op::DerefArray(_) | Op::DerefField(..) | Op::DerefWildcard(_) => self.note_step(function, types, value),
                Op::Load => self.note_load(function, value, position, &regions),
                Op::Store(mask) => {
                    if let Some(cell) = self.note_store(function, value, mask, &regions)
                        && regions.innermost_loop().is_some()
                    {
                        events.push(LoopEvent::Store(cell));
                    }
                }
                Op::If | Op::Else | Op::EndIf | Op::Continuing => regions.advance(value, op),
                Op::Loop => {
                    events.push(LoopEvent::Enter { depth: regions.depth() });
                    regions.advance(value, op);
                }
                Op::EndLoop => {
                    events.push(LoopEvent::Leave);
                    regions.advance(value, op);
                }
                Op::Break | Op::Continue => events.push(LoopEvent::Jump),
                _ => {
                    for &operand in function.operands(value) {
                        self.pin(function, types, operand);
                    }
                }
            }
        }
        events
    }

    /// Gives the first of a local's cells, or `None` if the local is too large.
    fn add_cells(&mut self, scalars: u32) -> Option<CellId> {
        let first = self.cells.bound();
        let end = first + scalars as usize;
        if scalars > MAX_LOCAL || end > MAX_CELLS {
            return None;
        }
        self.cells.grow(end, |_| Cell::default());
        Some(CellId(first as u32))
    }

    fn note_step(&mut self, function: &Function, types: &Types, step: Value) {
        let parent = function.operand(step, 0);
        let Some(whole) = self.parts[parent] else { return };
        let is_lane = function.deref_type(parent).value_type().is_some();
        match function.step_offset(types, step) {
            Some(offset) if !is_lane => {
                let precision = match function.deref_member(types, step) {
                    Some(member) => member.qualifiers.precision,
                    None => whole.precision,
                };
                let first_cell = whole.first_cell.advanced(offset);
                self.parts[step] = Some(LocalPart { local: whole.local, first_cell, precision });
            }
            _ => self.pin(function, types, parent),
        }
    }

    /// If `value` is the deref of a part of a local, keeps that part in memory.
    fn pin(&mut self, function: &Function, types: &Types, value: Value) {
        let Some(part) = self.parts[value] else { return };
        let end = part.first_cell.advanced(types.components(function.deref_type(value)));
        for cell in self.cells.range_mut(part.first_cell..end) {
            cell.is_pinned = true;
        }
        self.keeps_derefs[part.local] = true;
    }

    fn note_load(&mut self, function: &Function, load: Value, position: u32, regions: &Regions) {
        if let Some(part) = self.parts[function.operand(load, 0)] {
            self.note_access(part, function.ty(load), false, regions).last_load = Some(position);
        }
    }

    fn note_store(&mut self, function: &Function, store: Value, mask: u8, regions: &Regions) -> Option<CellId> {
        let part = self.parts[function.operand(store, 0)]?;
        let ty = function.ty(function.operand(store, 1));
        let cell = self.note_access(part, ty, mask == ty.full_mask(), regions);
        let already_counted = regions.open().partition_point(|region| region.number < cell.regions_before_last_store);
        cell.storing_regions = cell.storing_regions.saturating_add((regions.depth() - already_counted) as u32);
        cell.regions_before_last_store = regions.started();
        Some(part.first_cell)
    }

    #[inline]
    fn note_access(&mut self, part: LocalPart, ty: ValueType, overwrites: bool, regions: &Regions) -> &mut Cell {
        let cell = &mut self.cells[part.first_cell];
        if cell.ty.is_none() {
            cell.ty = Some(ty);
            cell.local = Some(part.local);
            cell.precision = part.precision;
            if overwrites {
                let depth = regions.depth() as u32;
                cell.home = regions.open().last().map(|region| Home { start: region.start, depth });
            }
        } else if let Some(home) = cell.home {
            let is_at_home = regions.open().get(home.depth as usize - 1).is_some_and(|it| it.start == home.start);
            if !is_at_home {
                cell.home = None;
            }
        }
        cell
    }

    fn pin_costly_cells(&mut self, instructions: usize) {
        let phis: u64 = self.cells.values().iter().map(|cell| u64::from(cell.most_phis())).sum();
        if phis > PHIS + PHIS_PER_INSTRUCTION * instructions as u64 {
            for cell in self.cells.values_mut() {
                cell.is_pinned |= cell.most_phis() > FEW_PHIS;
            }
            self.keep_all_derefs();
        }
    }

    /// A cell does not know its local, so after pinning one by its id no deref may go. `dce` removes the dead ones.
    fn keep_all_derefs(&mut self) {
        self.keeps_derefs.values_mut().fill(true);
    }

    fn find_loop_cells(&mut self, events: Vec<LoopEvent>) {
        let mut open = OpenConstructs::<(), OpenLoop>::default();
        for event in events {
            match event {
                LoopEvent::Enter { depth } => {
                    // Every loop has the edge of its entry and its back edge.
                    open.enter_loop(OpenLoop { number: self.loop_cells.len(), depth, edges: 2, stored: Vec::new() });
                    self.loop_cells.push(Vec::new());
                }
                LoopEvent::Store(cell) => open.current_loop().stored.push(cell),
                LoopEvent::Jump => open.current_loop().edges += 1,
                LoopEvent::Leave => {
                    let nesting = open.depth();
                    let ended = open.leave_loop();
                    let number = ended.number;
                    let cells = self.cells_needing_phis(ended, nesting);
                    if let Some(outer) = open.innermost_loop() {
                        outer.stored.extend_from_slice(&cells);
                    }
                    self.loop_cells[number] = cells;
                }
            }
        }
        for cells in &mut self.loop_cells {
            cells.retain(|&cell| !self.cells[cell].is_pinned);
        }
    }

    fn cells_needing_phis(&mut self, ended: OpenLoop, nesting: usize) -> Vec<CellId> {
        let mut cells = ended.stored;
        cells.retain(|&cell| self.cells[cell].home_depth() <= ended.depth);
        cells.sort_unstable();
        cells.dedup();
        if cells.len() * ended.edges * nesting > MAX_LOOP_SOURCES {
            for cell in cells.drain(..) {
                self.cells[cell].is_pinned = true;
            }
            self.keep_all_derefs();
        }
        cells
    }
}
