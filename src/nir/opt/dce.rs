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
use crate::nir::{
    Alu, Contract, Function, LocalId, Mode, Op, PassError, PassResult, Regions, Shader, SideTable, Value,
};

/// For each value, a bit for each lane that something live needs. A live instruction with no result has bit 0.
pub(crate) type Liveness = SideTable<Value, u8>;

/// The one bit of an instruction that has no result, or whose result is a deref.
const LIVE: u8 = 1;
/// During the search, the bit which says that the backward walk has been at a value.
const HAD_TURN: u8 = 1 << 7;

/// Removes dead instructions, branches, loops and stores, and makes the dead lanes of vectors undefined.
pub fn dce(shader: &mut Shader) -> PassResult {
    dce_with_findings(shader).map(|removed| removed.changed)
}

/// What went.
#[derive(Clone, Copy, Default)]
pub(crate) struct Removed {
    pub changed: bool,
    /// Whether arithmetic has lost lanes of an operand, so that `simplify` can narrow it.
    pub narrows_arithmetic: bool,
}

pub(super) fn dce_with_findings(shader: &mut Shader) -> Result<Removed, PassError> {
    let mut all = Removed::default();
    Contract::new("dce").run(shader, |shader| {
        for function in &mut shader.functions {
            let removed = remove_dead(function, &liveness(function));
            all.changed |= removed.changed;
            all.narrows_arithmetic |= removed.narrows_arithmetic;
        }
        Ok(all.changed)
    })?;
    Ok(all)
}

/// Removes the pure values that nothing uses. That is all the dead code that moving loads and stores leaves in an
/// optimised shader, and one backward walk finds it.
pub(crate) fn remove_unused_values(shader: &mut Shader) -> PassResult {
    Contract::new("dce").run(shader, |shader| {
        Ok(shader.each_function(|function, _| {
            let mut is_used = function.value_table(false);
            let mut has_loops = false;
            for &value in function.body().iter().rev() {
                // A loop's phi comes before its source on the back edge, so the phis are visited ahead of their turn.
                if matches!(function.op(value), Op::EndLoop) && !has_loops {
                    has_loops = true;
                    for (_, source) in function.phis().flat_map(|phi| function.phi_sources(phi)) {
                        is_used[source] = true;
                    }
                }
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
pub(crate) fn remove_dead(function: &mut Function, live: &Liveness) -> Removed {
    let mut body = std::mem::take(&mut function.body);
    let length_before = body.len();
    let mut narrowed = Vec::new();
    body.retain(|&value| {
        let lanes = live[value];
        let has_dead_lanes =
            matches!(function.op(value), Op::Vector) && lanes != 0 && lanes != function.ty(value).full_mask();
        if has_dead_lanes && undefine_dead_lanes(function, value, lanes) {
            narrowed.push(value);
        }
        lanes != 0
    });
    function.body = body;
    Removed {
        changed: !narrowed.is_empty() || function.body.len() != length_before,
        narrows_arithmetic: !narrowed.is_empty() && feed_products(function, narrowed),
    }
}

/// Whether one of some values is multiplied. An undefined factor makes its lane of the product known.
fn feed_products(function: &Function, mut values: Vec<Value>) -> bool {
    values.sort_unstable();
    let products = function.body().iter().filter(|&&user| matches!(function.op(user), Op::Alu(Alu::FMul | Alu::IMul)));
    products.flat_map(|&product| function.operands(product)).any(|factor| values.binary_search(factor).is_ok())
}

#[inline(never)]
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
        let lanes = search.live[value];
        search.live[value] = lanes | HAD_TURN;
        if lanes != 0 {
            search.follow::<true>(value, lanes);
            if !search.work.is_empty() {
                search.follow_again();
            }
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

struct Search<'a> {
    function: &'a Function,
    live: Liveness,
    /// The `if` or `loop` that each instruction stands in, or whose phi it is.
    constructs: SideTable<Value, Option<Value>>,
    /// The next of the instructions that live and die together: a construct's markers and jumps, or a local's stores.
    ties: SideTable<Value, Option<Value>>,
    last_stores: SideTable<LocalId, Option<Value>>,
    /// The values of which more is needed than at their turn.
    work: Vec<Value>,
}

impl<'a> Search<'a> {
    /// Finds the constructs and the ties, and marks the effects as live.
    fn start(function: &'a Function) -> Self {
        let mut search = Self {
            function,
            live: function.value_table(0),
            constructs: function.value_table(None),
            ties: function.value_table(None),
            last_stores: function.local_table(None),
            work: Vec::new(),
        };
        let mut regions = Regions::default();
        let mut construct = None;
        for &value in function.body() {
            let op = function.op(value);
            search.constructs[value] = construct;
            match op {
                Op::Alu(_) | Op::Swizzle(_) | Op::Vector | Op::Load => {}
                Op::DerefVar(..) | Op::DerefArray(_) | Op::DerefField(..) => {}
                Op::Phi => search.constructs[value] = regions.last_marked(),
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
        self.ties[part] = self.ties[construct].replace(part);
    }

    fn note_local_store(&mut self, store: Value) {
        let function = self.function;
        match function.op(function.deref_root(function.operand(store, 0))) {
            Op::DerefLocal(local, _) => self.ties[store] = self.last_stores[local].replace(store),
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

    /// The same for a value that stands before its user. In the user's turn, that value's own is still to come.
    #[inline(always)]
    fn need_earlier<const IN_TURN: bool>(&mut self, value: Value, lanes: u8) {
        if IN_TURN { self.live[value] |= lanes } else { self.need(value, lanes) }
    }

    #[inline(never)]
    fn follow_again(&mut self) {
        while let Some(value) = self.work.pop() {
            self.follow::<false>(value, self.live[value] & !HAD_TURN);
        }
    }

    /// Marks all that these lanes of an instruction need.
    #[inline(always)]
    fn follow<const IN_TURN: bool>(&mut self, value: Value, lanes: u8) {
        if let Some(construct) = self.constructs[value] {
            self.need_earlier::<IN_TURN>(construct, LIVE);
        }
        let function = self.function;
        let ([first, second, ..], _) = function.few_operands(value);
        match function.op(value) {
            Op::Alu(alu) if !matches!(alu.shape(), Shape::Reduce | Shape::Fixed(..)) => {
                for &operand in function.operands(value) {
                    self.need_earlier::<IN_TURN>(operand, lanes);
                }
            }
            Op::Swizzle(pattern) => {
                let picked = (0..4).fold(0, |mask, lane| mask | (lanes >> lane & 1) << pattern[lane]);
                self.need_earlier::<IN_TURN>(first, picked);
            }
            Op::Vector => {
                for (lane, &operand) in function.operands(value).iter().enumerate() {
                    self.need_earlier::<IN_TURN>(operand, lanes >> lane & 1);
                }
            }
            Op::Derivative(..) => self.need_earlier::<IN_TURN>(first, lanes),
            Op::Load | Op::DerefField(..) => self.need_earlier::<IN_TURN>(first, LIVE),
            Op::DerefArray(_) => {
                self.need_earlier::<IN_TURN>(first, LIVE);
                self.need_earlier::<IN_TURN>(second, LIVE);
            }
            Op::DerefVar(..) => {}
            Op::Phi => {
                for (_, source) in function.phi_sources(value) {
                    self.need(source, lanes);
                }
            }
            _ => self.follow_other(value),
        }
    }

    /// An instruction whose needs do not depend on its lanes.
    fn follow_other(&mut self, value: Value) {
        let function = self.function;
        let op = function.op(value);
        let tied = match op {
            Op::DerefLocal(local, _) => self.last_stores[local],
            _ => self.ties[value],
        };
        if let Some(tied) = tied {
            self.need(tied, LIVE);
        }
        let stored = op.stored_operand();
        for (position, &operand) in function.operands(value).iter().enumerate() {
            match stored {
                Some((stored_at, mask @ 1..)) if stored_at == position => self.need(operand, mask),
                _ => self.need_all(operand),
            }
        }
    }
}
