//! Sees a stage's vector code as scalar expressions: names them, prices them, and copies them to another stage.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::nir::{Alu, Constant, Contents, Function, Kind, Mode, Op, Operands, Shader, Shape, Value, VarId};

/// How deep an expression is followed.
pub(super) const MAX_DEPTH: u32 = 32;

/// One lane of a value.
pub(super) type Lane = (Value, u8);
type Lanes = SmallVec<[Lane; 4]>;

/// The lanes that one lane of arithmetic is computed from, operand by operand. `None` for any other instruction.
pub(super) fn inputs(function: &Function, (value, lane): Lane) -> Option<(Alu, Lanes)> {
    let Op::Alu(alu) = function.op(value) else { return None };
    let lanes = |operand| match alu.shape() {
        Shape::Reduce | Shape::Fixed(..) => 0..function.ty(operand).lanes,
        _ => lane..lane + 1,
    };
    let sources = |&operand: &Value| lanes(operand).map(move |lane| function.lane_source(operand, lane));
    Some((alu, function.operands(value).iter().flat_map(sources).collect()))
}

/// The uniform or uniform block that a value is a direct load of.
pub(super) fn loaded_uniform(function: &Function, value: Value) -> Option<VarId> {
    let deref = *function.operands(value).first().filter(|_| matches!(function.op(value), Op::Load))?;
    let is_uniform = matches!(function.deref_mode(deref)?, Mode::Uniform | Mode::Ubo) && function.is_direct(deref);
    function.deref_variable(deref).filter(|_| is_uniform)
}

#[derive(PartialEq, Eq, Hash)]
enum Expression {
    Constant(Constant),
    /// A driver may fuse or reorder what is not exact, so that differs from the same arithmetic where it is.
    Arithmetic {
        alu: Alu,
        kind: Kind,
        part: u8,
        exact: bool,
        inputs: SmallVec<[u32; 4]>,
    },
    Opaque(Lane),
}

/// What is known of a scalar.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// Equal for two scalars that are computed alike, whatever vectors they are a part of.
    pub id: u32,
    /// If it is the same in every invocation, the number of operations in it.
    pub uniform_cost: Option<u32>,
    pub exact: bool,
}

pub(super) struct Scalars<'a> {
    function: &'a Function,
    known: FxHashMap<Lane, Facts>,
    ids: FxHashMap<Expression, u32>,
}

impl<'a> Scalars<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self { function, known: FxHashMap::default(), ids: FxHashMap::default() }
    }

    /// The facts of a lane, following arithmetic `depth` deep.
    pub fn facts(&mut self, lane: Lane, depth: u32) -> Facts {
        if let Some(&facts) = self.known.get(&lane) {
            return facts;
        }
        let (function, mut exact) = (self.function, self.function.is_exact(lane.0));
        let (expression, uniform_cost) =
            match inputs(function, lane).filter(|_| depth > 0).map(|it| reduce(function, it, exact)) {
                Some((None, inputs)) => {
                    let same = self.facts(inputs[0], depth - 1);
                    return Facts { uniform_cost: same.uniform_cost.map(|cost| cost.saturating_add(1)), ..same };
                }
                Some((Some(alu), inputs)) => {
                    let facts: SmallVec<[Facts; 4]> =
                        inputs.iter().map(|&input| self.facts(input, depth - 1)).collect();
                    let own = inputs.len().div_ceil(alu.arity()) as u32;
                    let cost = facts.iter().try_fold(own, |sum, input| Some(sum.saturating_add(input.uniform_cost?)));
                    exact |= facts.iter().any(|input| input.exact);
                    let mut ids: SmallVec<[u32; 4]> = facts.iter().map(|input| input.id).collect();
                    if alu.commutes() && ids.len() == alu.arity() {
                        ids[..2].sort_unstable();
                    }
                    let part = if matches!(alu.shape(), Shape::Fixed(..)) { lane.1 } else { 0 };
                    let kind = function.ty(lane.0).kind;
                    (Expression::Arithmetic { alu, kind, part, exact: function.is_exact(lane.0), inputs: ids }, cost)
                }
                None => match constant(function, lane) {
                    Some(constant) => (Expression::Constant(constant), Some(0)),
                    None => (Expression::Opaque(lane), loaded_uniform(function, lane.0).map(|_| 0)),
                },
            };
        let fresh = self.ids.len() as u32;
        let facts = Facts { id: *self.ids.entry(expression).or_insert(fresh), uniform_cost, exact };
        self.known.insert(lane, facts);
        facts
    }
}

/// Applies to one lane the identities that the optimiser applies only to whole vectors. No opcode means a copy.
fn reduce(function: &Function, (alu, inputs): (Alu, Lanes), exact: bool) -> (Option<Alu>, Lanes) {
    let is = |number: f64| constant(function, inputs[1]).is_some_and(|factor| factor.float(0) == number);
    match alu {
        _ if exact => (Some(alu), inputs),
        Alu::FMul if is(1.0) => (None, inputs),
        Alu::FMul if is(-1.0) => (Some(Alu::FNeg), Lanes::from_slice(&inputs[..1])),
        Alu::FAdd | Alu::FSub if is(0.0) => (None, inputs),
        _ => (Some(alu), inputs),
    }
}

/// A lane of a constant, as a scalar constant.
pub(super) fn constant(function: &Function, (value, lane): Lane) -> Option<Constant> {
    function.constant(value).map(|all| Constant::from_fn(all.ty.with_lanes(1), |_| all.bits[usize::from(lane)]))
}

fn padded_size(shader: &Shader, uniform: VarId) -> u32 {
    shader.types.slots(shader.variables[uniform].ty).saturating_mul(4)
}

/// Copies scalar expressions from one stage to the end of another's code.
pub(super) struct Transfer<'a> {
    from: &'a Shader,
    /// The most components that the receiver's default block may hold.
    limit: u32,
    /// What is left of that, once it has been counted.
    room: Option<u32>,
    /// The receiver's uniforms and blocks, and whether it uses each.
    there: FxHashMap<(Mode, SmolStr), (VarId, bool)>,
    admitted: FxHashMap<VarId, bool>,
    /// The copy of each lane. The caller may supply those of the leaves.
    pub copies: FxHashMap<Lane, Value>,
    /// The uniforms that the copies read.
    pub uniforms: BTreeSet<SmolStr>,
}

impl<'a> Transfer<'a> {
    pub fn new(from: &'a Shader, limit: u32) -> Self {
        let (there, admitted, copies, uniforms) = Default::default();
        Self { from, limit, room: None, there, admitted, copies, uniforms }
    }

    /// What is left of the receiver's default block. The first call also notes its uniforms.
    fn room(&mut self, to: &Shader) -> u32 {
        *self.room.get_or_insert_with(|| {
            let (used, mut room) = (to.used_variables(), self.limit);
            for (id, variable) in to.variables.iter().filter(|(_, it)| matches!(it.mode, Mode::Uniform | Mode::Ubo)) {
                self.there.insert((variable.mode, variable.name.clone()), (id, used[id.index()]));
                if used[id.index()] && variable.mode == Mode::Uniform {
                    room = room.saturating_sub(padded_size(to, id));
                }
            }
            room
        })
    }

    /// Whether the receiver can read a uniform without passing a limit. If so, room is set aside for it.
    pub fn admits(&mut self, to: &mut Shader, id: VarId) -> bool {
        if let Some(&admitted) = self.admitted.get(&id) {
            return admitted;
        }
        let (room, variable) = (self.room(to), &self.from.variables[id]);
        let there = self.there.get(&(variable.mode, variable.name.clone()));
        let is_used = there.is_some_and(|&(_, used)| used);
        let needs = if is_used { 0 } else { padded_size(self.from, id) };
        let admitted = (is_used || variable.mode == Mode::Uniform && needs <= room)
            && !self.from.types.contains(variable.ty, Contents::OPAQUE | Contents::SUBROUTINE)
            && there.is_none_or(|&(there, _)| to.variables[there].ty == to.types.import(&self.from.types, variable.ty));
        self.room = Some(room - if admitted { needs } else { 0 });
        self.admitted.insert(id, admitted);
        admitted
    }

    /// Whether the receiver can read all the uniforms of a small expression.
    pub fn admits_all(&mut self, to: &mut Shader, lane: Lane) -> bool {
        match inputs(self.from.main(), lane) {
            Some((_, inputs)) => inputs.into_iter().all(|input| self.admits_all(to, input)),
            None => loaded_uniform(self.from.main(), lane.0).is_none_or(|id| self.admits(to, id)),
        }
    }

    pub fn copy(&mut self, to: &mut Shader, lane: Lane) -> Value {
        if let Some(&copy) = self.copies.get(&lane) {
            return copy;
        }
        let source = self.from.main();
        let copy = if let Some((alu, inputs)) = inputs(source, lane) {
            let scalars: Operands = inputs.iter().map(|&input| self.copy(to, input)).collect();
            let (function, ty) = (&mut to.functions[0], source.ty(lane.0));
            let operands: Operands =
                scalars.chunks(scalars.len() / alu.arity()).map(|it| function.vector(it)).collect();
            let is_whole = matches!(alu.shape(), Shape::Fixed(..));
            let result = function.alu_as(alu, if is_whole { ty } else { ty.with_lanes(1) }, &operands);
            if is_whole { function.lane(result, lane.1) } else { result }
        } else if let Some(id) = loaded_uniform(source, lane.0) {
            let loaded = self.load(to, id, source.operand(lane.0, 0));
            to.functions[0].lane(loaded, lane.1)
        } else {
            let function = &mut to.functions[0];
            constant(source, lane)
                .map(|it| function.intern(it))
                .unwrap_or_else(|| function.undef(source.ty(lane.0).with_lanes(1)))
        };
        self.copies.insert(lane, copy);
        copy
    }

    fn load(&mut self, to: &mut Shader, id: VarId, deref: Value) -> Value {
        let (source, variable) = (self.from.main(), &self.from.variables[id]);
        let (there, _) = *self.there.entry((variable.mode, variable.name.clone())).or_insert_with(|| {
            let mut copy = variable.clone();
            copy.ty = to.types.import(&self.from.types, variable.ty);
            (to.variables.add(copy), true)
        });
        self.uniforms.insert(variable.name.clone());
        let function = &mut to.functions[0];
        let root = function.deref_var(&to.variables, there);
        let leaf = source.deref_path(deref)[1..].iter().fold(root, |parent, &step| match source.op(step) {
            Op::DerefField(field, _) => function.deref_field(&to.types, parent, field),
            _ => function.deref_element(&to.types, parent, source.constant_index(source.operand(step, 1)).unwrap_or(0)),
        });
        function.load(leaf)
    }
}
