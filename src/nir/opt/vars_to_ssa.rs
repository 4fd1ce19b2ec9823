//! Promotes the directly addressed parts of locals to SSA values.
//!
//! Each scalar or vector in a local is a *cell*. One walk keeps every cell's current value, with a log to undo a
//! region's stores when it ends, so a join costs only as much as its arms changed. A survey beforehand finds the
//! cells that a dynamic index pins, and those that each loop stores.

use crate::nir::function::Operands;
use crate::nir::{Contract, Function, Mode, Op, PassResult, Properties, Rewrite, Shader, Types, Value, ValueType};

/// A local with more scalars than this stays in memory.
const MAX_LOCAL: u32 = 4096;
/// The most cells in a function.
const MAX_CELLS: usize = 1 << 21;
/// The most phi sources that one loop may need. The cells of a loop that needs more stay in memory.
const MAX_LOOP_SOURCES: usize = 1 << 20;

/// The most phis that deep nesting may need. Past it, the cells that need more than a few stay in memory.
const MAX_JOINS: (u64, u32) = (1 << 21, 32);

/// Replaces the loads and stores of locals by values and phis, except where a dynamic index may reach.
pub fn lower_vars_to_ssa(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_vars_to_ssa").needs(Properties::SPLIT_COPIES);
    contract.run(shader, |shader| Ok(shader.each_function(promote)))
}

fn promote(function: &mut Function, types: &Types) -> bool {
    if function.locals.is_empty() {
        return false;
    }
    let mut survey = Survey::of(function, types);
    survey.pin_costly();
    let loop_cells = survey.loop_cells();
    if !survey.cells.iter().zip(&survey.pinned).any(|(cell, &pinned)| cell.ty.is_some() && !pinned) {
        return false;
    }
    let current = vec![None; survey.cells.len()];
    let mut walk = Promotion { survey, loop_cells: loop_cells.into_iter(), current, ..Promotion::default() };
    function.rewrite(|function, value| walk.visit(function, value));
    true
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// `None` until it is accessed.
    ty: Option<ValueType>,
    /// A region that starts by storing the whole cell and holds all its accesses; no phi is needed outside it.
    home: u32,
    home_depth: u32,
    last_load: u32,
    last_store: u32,
    /// How many regions hold a store of it, and so may need a phi.
    joins: u32,
}

/// The first cell of what a direct deref names.
#[derive(Clone, Copy)]
struct Place {
    local: u32,
    cell: u32,
}

/// What happens inside loops, in order.
enum Event {
    Enter { depth: u32 },
    Store(u32),
    Jump,
    Leave,
}

#[derive(Default)]
struct Survey {
    places: Vec<Option<Place>>,
    cells: Vec<Cell>,
    pinned: Vec<bool>,
    /// For each local, whether any of it stays in memory.
    stays: Vec<bool>,
    events: Vec<Event>,
}

impl Survey {
    fn of(function: &Function, types: &Types) -> Self {
        let locals = function.locals.len();
        let mut survey =
            Self { places: vec![None; function.id_bound()], stays: vec![false; locals], ..Self::default() };
        let mut first_cells = vec![None; locals];
        // A region is named by the position at which it starts.
        let (mut regions, mut loops) = (vec![0], 0);
        for (&value, position) in function.body.iter().zip(1..) {
            match function.op(value) {
                Op::DerefLocal(local, ty) => {
                    let first = *first_cells[local.index()].get_or_insert_with(|| survey.allot(types.components(ty)));
                    survey.places[value.index()] = first.map(|cell| Place { local: local.0, cell });
                }
                Op::DerefArray(_) | Op::DerefField(..) | Op::DerefWildcard(_) => survey.step(function, types, value),
                op @ (Op::Load | Op::Store(_)) => {
                    if let Some(cell) = survey.access(function, value, position, &regions)
                        && loops > 0
                        && !matches!(op, Op::Load)
                    {
                        survey.events.push(Event::Store(cell));
                    }
                }
                Op::If => regions.push(position),
                Op::Else | Op::Continuing => regions.last_mut().into_iter().for_each(|region| *region = position),
                Op::EndIf => drop(regions.pop()),
                Op::Loop => {
                    survey.events.push(Event::Enter { depth: regions.len() as u32 - 1 });
                    regions.push(position);
                    loops += 1;
                }
                Op::EndLoop => {
                    survey.events.push(Event::Leave);
                    regions.pop();
                    loops -= 1;
                }
                Op::Break | Op::Continue => survey.events.push(Event::Jump),
                Op::Alu(_) | Op::Swizzle(_) | Op::Vector => {}
                _ => function.operands(value).iter().for_each(|&operand| survey.pin(function, types, operand)),
            }
        }
        survey
    }

    fn allot(&mut self, components: u32) -> Option<u32> {
        let (first, end) = (self.cells.len(), self.cells.len() + components as usize);
        (components <= MAX_LOCAL && end <= MAX_CELLS).then(|| {
            self.cells.resize(end, Cell::default());
            self.pinned.resize(end, false);
            first as u32
        })
    }

    fn step(&mut self, function: &Function, types: &Types, step: Value) {
        let parent = function.operand(step, 0);
        let Some(place) = self.places[parent.index()] else { return };
        match function.step_offset(types, step).filter(|_| function.deref_type(parent).value_type().is_none()) {
            Some(offset) => self.places[step.index()] = Some(Place { cell: place.cell + offset, ..place }),
            None => self.pin(function, types, parent),
        }
    }

    fn pin(&mut self, function: &Function, types: &Types, deref: Value) {
        if let Some(place) = self.places[deref.index()] {
            self.pinned[place.cell as usize..][..types.components(function.deref_type(deref)) as usize].fill(true);
            self.stays[place.local as usize] = true;
        }
    }

    fn access(&mut self, function: &Function, access: Value, position: u32, regions: &[u32]) -> Option<u32> {
        let place = self.places[function.operand(access, 0).index()]?;
        let (cell, op) = (&mut self.cells[place.cell as usize], function.op(access));
        let ty = function.ty(if matches!(op, Op::Load) { access } else { function.operand(access, 1) });
        if cell.ty.replace(ty).is_none() && op == Op::Store(ty.full_mask()) {
            (cell.home, cell.home_depth) = (regions[regions.len() - 1], regions.len() as u32 - 1);
        } else if regions.get(cell.home_depth as usize) != Some(&cell.home) {
            (cell.home, cell.home_depth) = (0, 0);
        }
        if matches!(op, Op::Load) {
            cell.last_load = position;
        } else {
            cell.joins = cell
                .joins
                .saturating_add((regions.len() - regions.partition_point(|&start| start <= cell.last_store)) as u32);
            cell.last_store = position;
        }
        Some(place.cell)
    }

    fn pin_costly(&mut self) {
        let joins = |cell: &Cell| cell.joins.saturating_sub(cell.home_depth);
        if self.cells.iter().map(|cell| u64::from(joins(cell))).sum::<u64>() > MAX_JOINS.0 {
            self.pinned.iter_mut().zip(&self.cells).for_each(|(pinned, cell)| *pinned |= joins(cell) > MAX_JOINS.1);
            self.stays.fill(true);
        }
    }

    /// For each loop in order, the cells that need its phis.
    fn loop_cells(&mut self) -> Vec<Vec<u32>> {
        let mut sets: Vec<Vec<u32>> = Vec::new();
        // For each open loop: its set, its depth, and its edges so far.
        let mut open: Vec<(usize, u32, usize)> = Vec::new();
        for event in std::mem::take(&mut self.events) {
            match (event, open.last_mut()) {
                (Event::Enter { depth }, _) => {
                    open.push((sets.len(), depth, 2));
                    sets.push(Vec::new());
                }
                (Event::Store(cell), Some((index, ..))) => sets[*index].push(cell),
                (Event::Jump, Some((.., edges))) => *edges += 1,
                (Event::Leave, Some(&mut (index, depth, edges))) => {
                    open.pop();
                    let mut set = std::mem::take(&mut sets[index]);
                    set.retain(|&cell| self.cells[cell as usize].home_depth <= depth);
                    set.sort_unstable();
                    set.dedup();
                    if set.len() * edges * (open.len() + 1) > MAX_LOOP_SOURCES {
                        set.drain(..).for_each(|cell| self.pinned[cell as usize] = true);
                        self.stays.fill(true);
                    }
                    open.last().into_iter().for_each(|&(outer, ..)| sets[outer].extend_from_slice(&set));
                    sets[index] = set;
                }
                _ => {}
            }
        }
        sets.iter_mut().for_each(|set| set.retain(|&cell| !self.pinned[cell as usize]));
        sets
    }
}

struct OpenIf {
    log: usize,
    changes: usize,
    first_edge: Option<Value>,
}

struct OpenLoop {
    marker: Value,
    position: u32,
    cells: Vec<u32>,
    phis: Vec<Value>,
    /// The length of the log before the first phis.
    log: usize,
    /// Each edge, followed by the value of each cell on it.
    breaks: Vec<Value>,
    continues: Vec<Value>,
}

#[derive(Default)]
struct Promotion {
    survey: Survey,
    loop_cells: std::vec::IntoIter<Vec<u32>>,
    current: Vec<Option<Value>>,
    /// Each store, with the value that it replaced.
    log: Vec<(u32, Option<Value>)>,
    /// What the arms of the open ifs stored, latest first: the cell, the arm and the value.
    changes: Vec<(u32, usize, Option<Value>)>,
    ifs: Vec<OpenIf>,
    loops: Vec<OpenLoop>,
    position: u32,
}

impl Promotion {
    fn visit(&mut self, function: &mut Function, value: Value) -> Rewrite {
        self.position += 1;
        match function.op(value) {
            Op::Load => match self.promoted(function.operand(value, 0)) {
                Some(place) => Rewrite::Replace(self.get(function, place.cell)),
                None => Rewrite::Keep,
            },
            Op::Store(mask) => self.store(function, value, mask),
            Op::Break | Op::Continue => {
                self.take_edge(function, value);
                Rewrite::Keep
            }
            op if op.is_marker() => {
                let falls_through = !function.ends_in_jump();
                function.body.push(value);
                self.marker(function, value, falls_through);
                Rewrite::Remove
            }
            _ if function.deref_mode(value) == Some(Mode::Local) => match self.survey.places[value.index()] {
                Some(place) if !self.survey.stays[place.local as usize] => Rewrite::Remove,
                _ => Rewrite::Keep,
            },
            _ => Rewrite::Keep,
        }
    }

    fn promoted(&self, deref: Value) -> Option<Place> {
        self.survey.places[deref.index()].filter(|place| !self.survey.pinned[place.cell as usize])
    }

    fn ty(&self, cell: u32) -> ValueType {
        self.survey.cells[cell as usize].ty.unwrap_or(ValueType::VOID)
    }

    fn get(&self, function: &mut Function, cell: u32) -> Value {
        self.current[cell as usize].unwrap_or_else(|| function.undef(self.ty(cell)))
    }

    fn set(&mut self, cell: u32, value: Value) {
        self.log.push((cell, self.current[cell as usize].replace(value)));
    }

    fn store(&mut self, function: &mut Function, store: Value, mask: u8) -> Rewrite {
        let Some(place) = self.promoted(function.operand(store, 0)) else { return Rewrite::Keep };
        let mut value = function.operand(store, 1);
        if function.locals[place.local as usize].precise {
            function.set_exact(value, true);
        }
        let ty = function.ty(value);
        if mask != ty.full_mask() {
            let sources = [self.get(function, place.cell), value];
            value = function.vector_from(ty.lanes, |f, lane| f.lane(sources[usize::from(mask >> lane & 1)], lane));
        }
        self.set(place.cell, value);
        Rewrite::Remove
    }

    /// Undoes the stores since the log had this length, and notes them as those of `arm`.
    fn undo(&mut self, log: usize, arm: Option<usize>) {
        for (cell, old) in self.log.drain(log..).rev() {
            let value = std::mem::replace(&mut self.current[cell as usize], old);
            self.changes.extend(arm.map(|arm| (cell, arm, value)));
        }
    }

    /// Whether a load may yet see the value that a cell has after the construct that has just ended.
    fn is_live(&self, cell: u32) -> bool {
        let cell = self.survey.cells[cell as usize];
        let earliest = self.loops.first().map_or(self.position, |outermost| outermost.position);
        cell.home_depth as usize <= self.ifs.len() + self.loops.len() && cell.last_load > earliest
    }

    fn marker(&mut self, function: &mut Function, marker: Value, falls_through: bool) {
        let edge = falls_through.then_some(marker);
        match function.op(marker) {
            Op::If => self.ifs.push(OpenIf { log: self.log.len(), changes: self.changes.len(), first_edge: None }),
            Op::Else => {
                let open = self.ifs.last_mut().expect("an open if");
                open.first_edge = edge;
                let log = open.log;
                self.undo(log, edge.map(|_| 0));
            }
            Op::EndIf => self.end_if(function, edge),
            Op::Loop => self.start_loop(function, marker),
            Op::Continuing => self.continuing(function, edge),
            _ => self.end_loop(function, marker),
        }
    }

    fn end_if(&mut self, function: &mut Function, second_edge: Option<Value>) {
        let open = self.ifs.pop().expect("an open if");
        self.undo(open.log, second_edge.map(|_| 1));
        let mut changes = std::mem::take(&mut self.changes);
        changes[open.changes..].sort_by_key(|&(cell, ..)| cell);
        for stores in changes[open.changes..].chunk_by(|a, b| a.0 == b.0) {
            let cell = stores[0].0;
            if self.is_live(cell) {
                let mut sources = Operands::new();
                for (arm, edge) in [open.first_edge, second_edge].into_iter().enumerate() {
                    let stored = stores.iter().find(|store| store.1 == arm).and_then(|store| store.2);
                    let Some(edge) = edge else { continue };
                    sources.extend([edge, stored.unwrap_or_else(|| self.get(function, cell))]);
                }
                self.set(cell, function.emit(Op::Phi, self.ty(cell), &sources));
            }
        }
        changes.truncate(open.changes);
        self.changes = changes;
    }

    fn start_loop(&mut self, function: &mut Function, marker: Value) {
        let (cells, log, position) = (self.loop_cells.next().unwrap_or_default(), self.log.len(), self.position);
        let mut phis = Vec::with_capacity(cells.len());
        for &cell in &cells {
            let first = self.get(function, cell);
            let phi = function.emit(Op::Phi, self.ty(cell), &[marker, first]);
            self.set(cell, phi);
            phis.push(phi);
        }
        self.loops.push(OpenLoop { marker, position, cells, phis, log, breaks: Vec::new(), continues: Vec::new() });
    }

    fn take_edge(&mut self, function: &Function, edge: Value) {
        let open = self.loops.last_mut().expect("an open loop");
        let edges = if matches!(function.op(edge), Op::Break) { &mut open.breaks } else { &mut open.continues };
        edges.push(edge);
        edges.extend(open.cells.iter().filter_map(|&cell| self.current[cell as usize]));
    }

    fn continuing(&mut self, function: &mut Function, edge: Option<Value>) {
        edge.into_iter().for_each(|edge| self.take_edge(function, edge));
        let open = self.loops.pop().expect("an open loop");
        self.undo(open.log + open.cells.len(), None);
        for (index, &cell) in open.cells.iter().enumerate() {
            let sources = sources(&open.continues, open.cells.len(), index);
            if sources.is_empty() || sources.chunks(2).any(|source| source[1] != open.phis[index]) {
                self.join(function, cell, &sources);
            }
        }
        self.loops.push(open);
    }

    fn end_loop(&mut self, function: &mut Function, marker: Value) {
        let open = self.loops.pop().expect("an open loop");
        for (&cell, &phi) in open.cells.iter().zip(&open.phis) {
            let operands = [open.marker, function.operand(phi, 1), marker, self.get(function, cell)];
            function.set_operands(phi, &operands);
        }
        self.undo(open.log, None);
        for (index, &cell) in open.cells.iter().enumerate() {
            if self.is_live(cell) {
                self.join(function, cell, &sources(&open.breaks, open.cells.len(), index));
            }
        }
    }

    fn join(&mut self, function: &mut Function, cell: u32, sources: &[Value]) {
        let ty = self.ty(cell);
        self.set(cell, if sources.is_empty() { function.undef(ty) } else { function.emit(Op::Phi, ty, sources) });
    }
}

/// The operands of a phi for the cell at `index`, from a list of edges that each carry `cells` values.
fn sources(edges: &[Value], cells: usize, index: usize) -> Operands {
    edges.chunks(cells + 1).flat_map(|edge| [edge[0], edge[index + 1]]).collect()
}
