//! Dead code elimination: finds what is live, lane by lane, and removes the rest.
//!
//! # The idea
//!
//! Everything is dead until an effect needs it. Liveness starts at the instructions that have effects, such as a
//! store to an output, and spreads from each live instruction to:
//!
//! - the lanes of its operands that it reads;
//! - the `if` or `loop` that it stands in, and from there to that construct's condition, markers and jumps;
//! - all the stores to a local, once a deref of that local is live.
//!
//! So cycles of phis, branches and loops that only feed dead values, and stores that nothing loads all go in one
//! search.
//!
//! ```text
//! if %c
//!   %0: f32 = fsqrt %a
//! %1 = else                             =>
//! %2 = end_if
//! %3: f32 = phi %1: %0, %2: %b
//! %4: f32x2 = vector %a, %3                   %4: f32x2 = vector %a, f32(undef)
//! store(1) %out, %4                           store(1) %out, %4
//! ```
//!
//! The store writes lane 0 alone. Nothing needs lane 1, so nothing needs the phi, and so nothing needs the `if`.
//!
//! # Why it is sound
//!
//! What stays includes every value that an effect reads, and every branch that decides whether the effect happens or
//! which value reaches it. A dead loop goes even if it might never end, as GLSL gives such a shader no meaning. A
//! value's lanes only ever gain bits, so each value is followed at most four times.

use crate::nir::alu::Shape;
use crate::nir::{Contract, Function, LocalId, Mode, Op, PassResult, Regions, Shader, SideTable, Value};

/// For each value, a bit for each lane that something live needs. A live instruction with no result has bit 0.
pub(crate) type Liveness = SideTable<Value, u8>;

/// The one bit of an instruction that has no result, or whose result is a deref.
const LIVE: u8 = 1;
/// During the search, the bit which says that the backward walk has been at a value.
const HAD_TURN: u8 = 1 << 7;

/// Removes dead instructions, branches, loops and stores, and makes the dead lanes of vectors undefined.
pub fn dce(shader: &mut Shader) -> PassResult {
    Contract::new("dce")
        .run(shader, |shader| Ok(shader.each_function(|function, _| remove_dead(function, &liveness(function)))))
}

/// Removes the pure values that nothing uses. That is all the dead code that moving loads and stores leaves in an
/// optimised shader, and one backward walk finds it.
pub(crate) fn remove_unused_values(shader: &mut Shader) -> PassResult {
    Contract::new("dce").run(shader, |shader| {
        Ok(shader.each_function(|function, _| {
            let mut is_used = function.value_table(false);
            // A phi's source may come after it.
            for &phi in function.body().iter().filter(|&&value| function.is_phi(value)) {
                for (_, source) in function.phi_sources(phi) {
                    is_used[source] = true;
                }
            }
            for &value in function.body().iter().rev() {
                if is_used[value] || !function.is_pure(value) {
                    is_used[value] = true;
                    for &operand in function.operands(value) {
                        is_used[operand] = true;
                    }
                }
            }
            let length_before = function.body.len();
            function.body.retain(|&value| is_used[value]);
            function.body.len() != length_before
        }))
    })
}

/// Removes what [`liveness`] found dead.
pub(crate) fn remove_dead(function: &mut Function, live: &Liveness) -> bool {
    let mut body = std::mem::take(&mut function.body);
    let length_before = body.len();
    body.retain(|&value| live[value] != 0);
    let mut changed = body.len() != length_before;
    for &value in &body {
        if matches!(function.op(value), Op::Vector) && live[value] != function.ty(value).full_mask() {
            changed |= undefine_dead_lanes(function, value, live[value]);
        }
    }
    function.body = body;
    changed
}

fn undefine_dead_lanes(function: &mut Function, vector: Value, live_lanes: u8) -> bool {
    let undef = function.undef(function.ty(vector).with_lanes(1));
    let mut changed = false;
    for (lane, operand) in function.operands_mut(vector).iter_mut().enumerate() {
        if live_lanes >> lane & 1 == 0 && *operand != undef {
            *operand = undef;
            changed = true;
        }
    }
    changed
}

pub(crate) fn liveness(function: &Function) -> Liveness {
    let mut search = Search::start(function);
    // Going backwards, a value is seldom needed after its turn, so most are followed once with all their lanes.
    for &value in function.body().iter().rev() {
        let is_live = search.live[value] != 0;
        search.live[value] |= HAD_TURN;
        let mut next = is_live.then_some(value);
        while let Some(value) = next {
            search.follow(value);
            next = search.work.pop();
        }
    }
    for lanes in search.live.values_mut() {
        *lanes &= !HAD_TURN;
    }
    search.live
}

/// [`liveness`], by the index of each value.
pub(crate) fn demanded_lanes(function: &Function) -> Vec<u8> {
    liveness(function).into_values()
}

/// What an instruction keeps alive besides its operands.
#[derive(Clone, Copy, Default)]
struct Links {
    /// The `if` or `loop` that it stands in, or whose phi it is.
    construct: Option<Value>,
    /// The next of the instructions that live and die together: a construct's markers and jumps, or a local's stores.
    next: Option<Value>,
}

struct Search<'a> {
    function: &'a Function,
    live: Liveness,
    links: SideTable<Value, Links>,
    last_stores: SideTable<LocalId, Option<Value>>,
    /// The values of which more is needed than at their turn.
    work: Vec<Value>,
}

impl<'a> Search<'a> {
    /// Finds the links, and marks the effects as live.
    fn start(function: &'a Function) -> Self {
        let mut search = Self {
            function,
            live: function.value_table(0),
            links: function.value_table(Links::default()),
            last_stores: function.local_table(None),
            work: Vec::new(),
        };
        let mut regions = Regions::default();
        let mut construct = None;
        for &value in function.body() {
            let op = function.op(value);
            if construct.is_some() {
                search.links[value].construct = construct;
            }
            match op {
                Op::Alu(_) | Op::Swizzle(_) | Op::Vector | Op::Load | Op::DerefVar(..) => {}
                Op::Phi => search.links[value].construct = regions.last_marked(),
                Op::If | Op::Loop => {
                    regions.advance(value, op);
                    construct = regions.construct();
                }
                Op::Else | Op::Continuing | Op::EndIf | Op::EndLoop => {
                    search.tie(construct, value);
                    regions.advance(value, op);
                    construct = regions.construct();
                }
                Op::Break | Op::Continue => search.tie(regions.innermost_loop(), value),
                Op::Store(_) | Op::Copy if function.deref_mode(function.operand(value, 0)) == Some(Mode::Local) => {
                    search.note_local_store(value);
                }
                _ if matches!(op, Op::Return) || op.has_effects() => search.need_all(value),
                _ => {}
            }
        }
        search
    }

    /// Makes a marker or jump live whenever its construct is.
    fn tie(&mut self, construct: Option<Value>, part: Value) {
        let construct = construct.expect("a marker or jump in its construct");
        self.links[part].next = self.links[construct].next.replace(part);
    }

    fn note_local_store(&mut self, store: Value) {
        let function = self.function;
        match function.op(function.deref_root(function.operand(store, 0))) {
            Op::DerefLocal(local, _) => self.links[store].next = self.last_stores[local].replace(store),
            // It goes through a parameter, so the caller may load it.
            _ => self.need(store, LIVE),
        }
    }

    #[inline]
    fn need(&mut self, value: Value, lanes: u8) {
        let known = &mut self.live[value];
        if *known & HAD_TURN != 0 && lanes & !*known != 0 {
            self.work.push(value);
        }
        *known |= lanes;
    }

    fn need_all(&mut self, value: Value) {
        self.need(value, self.function.ty(value).full_mask());
    }

    /// Marks all that a live instruction needs.
    #[inline]
    fn follow(&mut self, value: Value) {
        let Links { construct, next } = self.links[value];
        if let Some(construct) = construct {
            self.need(construct, LIVE);
        }
        if let Some(next) = next {
            self.need(next, LIVE);
        }
        let function = self.function;
        let lanes = self.live[value] & !HAD_TURN;
        let operands = function.operands(value);
        match function.op(value) {
            Op::Alu(alu) if !matches!(alu.shape(), Shape::Reduce | Shape::Fixed(..)) => {
                for &operand in operands {
                    self.need(operand, lanes);
                }
            }
            Op::Derivative(..) => self.need(operands[0], lanes),
            Op::Load => self.need(operands[0], LIVE),
            Op::Swizzle(pattern) => {
                let picked = (0..4).fold(0, |mask, lane| mask | (lanes >> lane & 1) << pattern[lane]);
                self.need(operands[0], picked);
            }
            Op::Vector => {
                for (lane, &operand) in operands.iter().enumerate() {
                    self.need(operand, lanes >> lane & 1);
                }
            }
            Op::Phi => {
                for (_, source) in function.phi_sources(value) {
                    self.need(source, lanes);
                }
            }
            Op::DerefLocal(local, _) => {
                if let Some(store) = self.last_stores[local] {
                    self.need(store, LIVE);
                }
            }
            op => {
                let stored = op.stored_operand();
                for (position, &operand) in operands.iter().enumerate() {
                    match stored {
                        Some((stored_at, mask @ 1..)) if stored_at == position => self.need(operand, mask),
                        _ => self.need_all(operand),
                    }
                }
            }
        }
    }
}
