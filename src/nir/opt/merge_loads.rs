//! Turns a load in each arm of an `if` into one load after it, through a phi of derefs.
//!
//! # The idea
//!
//! Where two arms differ only in which element of a buffer they read, the branch need only choose the address. The code
//! has one load for two, and invocations that take different arms read memory together. Arithmetic that both arms then
//! do alike moves with the load. For `c ? b.near[i].x : b.far[j].x`:
//!
//! ```text
//! if %c                                    if %c
//!   %0 = deref_array %near, %i               %0 = deref_array %near, %i
//!   %1: f32x4 = load %0                    %3 = else
//!   %2: f32 = swizzle(x) %1                  %4 = deref_array %far, %j
//! %3 = else                                %7 = end_if
//!   %4 = deref_array %far, %j       =>     %9: &ssbo = phi %3: %0, %7: %4
//!   %5: f32x4 = load %4                    %10 = deref_cast(vec4) %9
//!   %6: f32 = swizzle(x) %5                %11: f32x4 = load %10
//! %7 = end_if                              %8: f32 = swizzle(x) %11
//! %8: f32 = phi %3: %2, %7: %6
//! ```
//!
//! It is done only where it pays. Nothing else may use what moves, so the two originals go. Two uniforms at constant
//! offsets stay, since a back end may hold those in registers.
//!
//! # Why it is sound
//!
//! - Each load is followed in its arm by no store, barrier, other effect or branch, so it reads the same a little
//!   later. `volatile` and `coherent` loads do not move.
//! - Any other operand of what moves is from before the `if`, or is pure and is computed again after it.
//! - The two loads have one type, one layout and the same memory qualifiers, so one instruction can do either.
//! - They are of one variable and, in an array of blocks, of one block. So a back end never has to choose a descriptor
//!   by a condition that may differ between invocations.
//! - The chains of derefs stay in the arms, where the linker still finds which members are active.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::nir::{
    Access, Contract, Function, Mode, Modes, Op, Operands, PassResult, Properties, Shader, SideTable, Type, Types,
    Value, VarId, Variables,
};

/// The modes whose derefs may feed a phi.
const MERGED_MODES: Modes = Modes::UBO.union(Modes::SSBO).union(Modes::SHARED);
/// The most instructions that move out of an arm for one phi, with the load.
const MAX_MOVED: usize = 8;
/// The most instructions in another operand that both arms compute alike, such as the load of a uniform.
const MAX_RECOMPUTED: u32 = 8;

/// Merges the loads from uniform blocks, storage blocks and shared memory that end both arms of an `if`.
pub fn opt_merge_loads(shader: &mut Shader) -> PassResult {
    // `propagate_invariant` could not tell which variable a merged load reads.
    Contract::new("opt_merge_loads").needs(Properties::EXACTNESS_PROPAGATED).run(shader, |shader| {
        let Shader { types, variables, functions, .. } = shader;
        if !variables.iter().any(|(_, variable)| MERGED_MODES.has(variable.mode)) {
            return Ok(false);
        }
        let mut changed = false;
        for function in functions {
            let has_candidate = function.phis().any(|phi| Twins::feeding(function, phi).is_some());
            if has_candidate {
                changed |= Merger::new(function, types, variables).run();
            }
        }
        Ok(changed)
    })
}

/// Two instructions that are alike but for one operand, one from each arm.
#[derive(Clone, Copy)]
struct Pair {
    values: [Value; 2],
    differing_operand: usize,
}

/// How the two sources of a phi are computed alike from two loads.
struct Twins {
    edges: [Value; 2],
    /// From the phi's sources down to the loads.
    pairs: SmallVec<[Pair; 2]>,
    derefs: [Value; 2],
}

impl Twins {
    fn feeding(function: &Function, phi: Value) -> Option<Self> {
        let mut sources = function.phi_sources(phi);
        let (first_edge, first) = sources.next()?;
        let (second_edge, second) = sources.next()?;
        let edges = [first_edge, second_edge];
        if !edges.iter().all(|&edge| matches!(function.op(edge), Op::Else | Op::EndIf)) {
            return None;
        }
        let mut pairs = SmallVec::new();
        let mut values = [first, second];
        while pairs.len() < MAX_MOVED {
            let pair = Pair::of(function, values)?;
            pairs.push(pair);
            let operands = values.map(|value| function.operand(value, pair.differing_operand));
            if function.op(values[0]) == Op::Load {
                let is_mergeable = MERGED_MODES.has(function.deref_mode(operands[0])?);
                return is_mergeable.then_some(Self { edges, pairs, derefs: operands });
            }
            values = operands;
        }
        None
    }
}

impl Pair {
    fn of(function: &Function, values @ [a, b]: [Value; 2]) -> Option<Self> {
        let can_move = matches!(function.op(a), Op::Load | Op::Alu(_) | Op::Swizzle(_) | Op::Vector);
        if !can_move || function.op(a) != function.op(b) || function.ty(a) != function.ty(b) {
            return None;
        }
        let differs = |&position: &usize| {
            let mut budget = MAX_RECOMPUTED;
            !are_equal(function, values.map(|value| function.operand(value, position)), &mut budget)
        };
        let mut differing = (0..function.operands(a).len()).filter(differs);
        match (differing.next(), differing.next()) {
            (Some(differing_operand), None) => Some(Self { values, differing_operand }),
            _ => None,
        }
    }
}

/// Whether two values are one, or are computed alike by at most `budget` instructions that can run anywhere.
fn are_equal(function: &Function, [a, b]: [Value; 2], budget: &mut u32) -> bool {
    if a == b {
        return true;
    }
    let can_recompute = match function.op(a) {
        Op::Alu(_) | Op::Swizzle(_) | Op::Vector | Op::DerefVar(..) | Op::DerefField(..) | Op::DerefArray(_) => true,
        Op::Load => function.is_pure(a),
        _ => false,
    };
    if !can_recompute || *budget == 0 || function.op(a) != function.op(b) || function.ty(a) != function.ty(b) {
        return false;
    }
    *budget -= 1;
    function.operands(a).iter().zip(function.operands(b)).all(|(&a, &b)| are_equal(function, [a, b], budget))
}

/// Gives a value after the `if` for two that [`are_equal`]. It adds any new instructions to `after_phis`.
fn recompute(function: &mut Function, [a, b]: [Value; 2], after_phis: &mut Vec<Value>) -> Value {
    // What is visible in both arms was defined before the `if`.
    if a == b {
        return a;
    }
    let mut operands = Operands::new();
    for position in 0..function.operands(a).len() {
        let pair = [a, b].map(|value| function.operand(value, position));
        operands.push(recompute(function, pair, after_phis));
    }
    let copy = function.create(function.op(a), function.ty(a), &operands);
    take_marks(function, copy, [a, b]);
    after_phis.push(copy);
    copy
}

/// Makes `merged` fit to stand for both originals.
fn take_marks(function: &mut Function, merged: Value, originals: [Value; 2]) {
    function.set_precision(merged, function.precision(originals[0]));
    for original in originals {
        function.absorb_marks(merged, original);
    }
}

/// All that two derefs must share for one load to serve both.
#[derive(Clone, PartialEq)]
struct Signature {
    variable: VarId,
    block: Block,
    ty: Type,
    access: Access,
    /// The type of the row-major matrix that it is a column of, which decides how far apart its lanes are.
    row_major_matrix: Option<Type>,
}

/// Which block of a variable a deref is in.
#[derive(Clone, PartialEq)]
enum Block {
    /// Its indices in an array of blocks. There are none for a single block, or for shared memory.
    Constant(SmallVec<[u32; 2]>),
    /// The block's deref. Two derefs with equal indices would not do, as each is lowered to a buffer index of its own.
    Dynamic(Value),
}

/// What the walk knows of an instruction.
#[derive(Clone, Copy, Default)]
struct Facts {
    uses: u32,
    /// How many markers and effects came before it. An instruction can move down to any other with the same count.
    barriers_before: Option<u32>,
    is_moved: bool,
}

struct Merger<'a> {
    function: &'a mut Function,
    types: &'a Types,
    variables: &'a Variables,
    facts: SideTable<Value, Facts>,
    barriers: u32,
    /// The casts that this walk has made. Their loads may merge again, as in a chain of `else if`.
    casts: FxHashMap<Value, Signature>,
}

impl<'a> Merger<'a> {
    fn new(function: &'a mut Function, types: &'a Types, variables: &'a Variables) -> Self {
        let mut facts = function.value_table(Facts::default());
        for &value in function.body() {
            for &operand in function.operands(value) {
                facts[operand].uses += 1;
            }
        }
        Self { function, types, variables, facts, barriers: 0, casts: FxHashMap::default() }
    }

    fn run(mut self) -> bool {
        let old = std::mem::take(&mut self.function.body);
        // What must wait for the last of the current phis.
        let mut after_phis = Vec::new();
        for value in old {
            if !self.function.is_phi(value) {
                self.append_all(&mut after_phis);
                self.append(value);
            } else if let Some((twins, signature)) = self.mergeable(value) {
                self.merge(value, &twins, signature, &mut after_phis);
            } else {
                self.append(value);
            }
        }
        self.append_all(&mut after_phis);
        self.function.body.retain(|&value| !self.facts[value].is_moved);
        !self.casts.is_empty()
    }

    fn append(&mut self, value: Value) {
        self.facts[value].barriers_before = Some(self.barriers);
        self.function.body.push(value);
        let op = self.function.op(value);
        if op.is_marker() || op.has_effects() {
            self.barriers += 1;
        }
    }

    fn append_all(&mut self, values: &mut Vec<Value>) {
        for value in values.drain(..) {
            self.append(value);
        }
    }

    fn mergeable(&self, phi: Value) -> Option<(Twins, Signature)> {
        let twins = Twins::feeding(self.function, phi)?;
        let can_leave_arm = |value: Value, edge: Value| {
            self.facts[value].uses == 1 && self.facts[value].barriers_before == self.facts[edge].barriers_before
        };
        let can_leave =
            |pair: &Pair| pair.values.into_iter().zip(twins.edges).all(|(it, edge)| can_leave_arm(it, edge));
        if !twins.pairs.iter().all(can_leave) || twins.derefs.iter().all(|&deref| self.is_fixed_uniform(deref)) {
            return None;
        }
        let signature = self.signature(twins.derefs[0])?;
        let may_move = !signature.access.intersects(Access::VOLATILE | Access::COHERENT);
        (may_move && self.signature(twins.derefs[1])? == signature).then_some((twins, signature))
    }

    fn is_fixed_uniform(&self, deref: Value) -> bool {
        let function = &*self.function;
        function.deref_mode(deref) == Some(Mode::Ubo) && function.is_direct(deref) && !self.casts.contains_key(&deref)
    }

    /// `None` for a deref whose variable is not known.
    fn signature(&self, deref: Value) -> Option<Signature> {
        if let Some(signature) = self.casts.get(&deref) {
            return Some(signature.clone());
        }
        let function = &*self.function;
        let variable = function.deref_variable(deref)?;
        let steps = &function.deref_path(deref)[1..];

        let is_shared = self.variables[variable].mode == Mode::Shared;
        let to_block = steps.iter().take_while(|&&step| !is_shared && matches!(function.op(step), Op::DerefArray(_)));
        let indices = to_block.clone().map(|&step| function.constant_index(function.operand(step, 1)));
        let block = match indices.collect() {
            Some(indices) => Block::Constant(indices),
            None => Block::Dynamic(*to_block.last()?),
        };
        let mut members = steps.iter().filter_map(|&step| function.deref_member(self.types, step));
        let is_row_major = members.any(|member| member.qualifiers.row_major);
        let parent = function.deref_parent(deref).map(|parent| function.deref_type(parent));
        let matrix = parent.filter(|parent| parent.numeric().is_some_and(|numeric| numeric.columns > 1));
        Some(Signature {
            variable,
            block,
            ty: function.deref_type(deref),
            access: function.deref_access(self.types, self.variables, deref)?,
            row_major_matrix: matrix.filter(|_| is_row_major),
        })
    }

    /// Appends the phi of derefs, and adds the rest to `after_phis`. The old phi's id goes to the last instruction, so
    /// its users need no change.
    fn merge(&mut self, phi: Value, twins: &Twins, signature: Signature, after_phis: &mut Vec<Value>) {
        let function = &mut *self.function;
        let deref_type = function.ty(twins.derefs[0]);
        let address = function.emit_phi(deref_type, twins.edges.into_iter().zip(twins.derefs));
        let cast = function.create(Op::DerefCast(signature.ty), deref_type, &[address]);
        after_phis.push(cast);
        self.casts.insert(cast, signature);

        let mut previous = cast;
        for (height, pair) in twins.pairs.iter().enumerate().rev() {
            let [first, second] = pair.values;
            let mut operands = Operands::new();
            for position in 0..function.operands(first).len() {
                let both = pair.values.map(|value| function.operand(value, position));
                let is_differing = position == pair.differing_operand;
                operands.push(if is_differing { previous } else { recompute(function, both, after_phis) });
            }
            let merged = if height == 0 {
                function.set_op(phi, function.op(first));
                function.set_operands(phi, &operands);
                phi
            } else {
                function.create(function.op(first), function.ty(first), &operands)
            };
            take_marks(function, merged, pair.values);
            self.facts[first].is_moved = true;
            self.facts[second].is_moved = true;
            after_phis.push(merged);
            previous = merged;
        }
        self.facts.grow(function.id_bound(), |_| Facts { uses: 1, ..Facts::default() });
    }
}
