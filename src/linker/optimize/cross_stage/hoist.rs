//! Moves a fragment shader's first operations on its inputs back into the producer, where that saves varyings.
//!
//! ```text
//! before   vertex: a = p.x; b = p.y; c = p.z;          fragment: colour = sin(a + b * 2.0) * c;
//! after    vertex: moved = p.x + p.y * 2.0; c = p.z;   fragment: colour = sin(moved) * c;
//! ```
//!
//! An operation can move if it commutes with interpolation: anything on flat inputs, and an affine function of inputs
//! that are interpolated alike. Those operations form a graph, from the inputs to the code that must stay:
//!
//! ```text
//! a ────────────▶ + ─▶ (sin)
//! b ─▶ * 2.0 ─────▲
//! c ─▶ (* sin)
//! ```
//!
//! Any set of nodes that cuts every path is a set of varyings that would do: {a, b, c} as written, or {+, c}. The best
//! is a minimum cut, and of those the one nearest to the inputs, which moves the least code.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::access::{SlotComponent, lanes, reinterpret};
use super::min_cut::FlowNetwork;
use super::scalars::{Arithmetic, Lane, MAX_DEPTH, loaded_uniform};
use super::transfer::Transfer;
use super::uses::{PackingClass, VaryingUses};
use super::{Fate, Pair, run_step};
use crate::Stage;
use crate::linker::failure::{PassFailure, run_on};
use crate::linker::ids::{entries, ids};
use crate::nir::opt::optimize;
use crate::nir::side_table::Id;
use crate::nir::{
    Alu, Function, Kind, Mode, Op, Rewrite, Scalar, Shader, SideTable, Slot, Type, Value, VarId, Variable,
};

/// The most scalars in the graph, which bounds the cost of the cut.
const MAX_NODES: usize = 512;

/// It is narrow because each lane of each value has room for one.
#[derive(Clone, Copy, PartialEq)]
struct NodeId(u16);

impl Id for NodeId {
    fn from_index(index: usize) -> Self {
        Self(index as u16)
    }

    fn to_index(self) -> usize {
        self.0.into()
    }
}

/// Whether the producer could compute one of the consumer's scalars.
#[derive(Clone, Copy, PartialEq)]
enum Mobility {
    /// It could not.
    Pinned,
    /// It is the same in every invocation, by an expression this deep.
    Uniform { depth: u8 },
    /// It depends on varyings, and can move.
    Node(NodeId),
}

enum NodeKind {
    /// A varying, and what the producer stores to it.
    Input { component: SlotComponent, stored: Lane },
    /// Arithmetic on these nodes, and perhaps on uniform values.
    Arithmetic(SmallVec<[NodeId; 4]>),
}

struct Node {
    lane: Lane,
    class: PackingClass,
    kind: NodeKind,
    depth: u8,
    /// Whether something that cannot move needs it.
    is_sink: bool,
}

impl Node {
    fn input_component(&self) -> Option<SlotComponent> {
        match self.kind {
            NodeKind::Input { component, .. } => Some(component),
            NodeKind::Arithmetic(_) => None,
        }
    }
}

/// A scalar that the producer now computes, and the input that brings it to the consumer.
struct Hoisted {
    lane: Lane,
    input: Variable,
}

impl Pair<'_> {
    pub(super) fn hoist(&mut self) -> Result<(), PassFailure> {
        let is_rasterized = self.consumer.as_ref().is_some_and(|consumer| consumer.stage == Stage::Fragment);
        if !self.options.optimize || !is_rasterized || self.producer.stage == Stage::Geometry {
            return Ok(());
        }
        let uses = self.uses();
        let (Some(consumer), Some(demanded)) = (self.consumer.as_deref_mut(), &uses.demanded) else { return Ok(()) };
        if uses.read().count() < 2 {
            return Ok(());
        }
        let mut transfer = Transfer::new(consumer, self.options.uniform_limit(self.producer.stage));
        let graph = Graph::of(consumer, &uses, demanded, |uniform| transfer.admits(self.producer, uniform));
        let Some(cut) = graph.smaller_cut() else { return Ok(()) };

        *self.cached_uses = None;
        let mut hoisted = Vec::new();
        run_step(self.producer, "hoist_varyings", |producer| {
            hoisted = graph.compute_in(producer, consumer, &cut, &mut transfer);
            true
        })?;
        self.log.hoisted_uniforms.extend(transfer.uniforms);
        for (id, node) in entries(&graph.nodes) {
            if let Some(component) = node.input_component()
                && !node.is_sink
                && !cut.contains(&id)
            {
                self.log.record(component, Fate::Moved);
            }
        }
        run_step(consumer, "hoist_varyings", |consumer| read_results(consumer, hoisted))?;
        run_on(consumer, optimize)?;
        run_on(self.producer, optimize)?;
        Ok(())
    }
}

/// The consumer's scalars that can move. A node comes after those that it is computed from.
struct Graph {
    nodes: SideTable<NodeId, Node>,
    mobility: SideTable<Value, [Mobility; 4]>,
}

impl Graph {
    /// `admits` says whether the producer can read a uniform.
    fn of(consumer: &Shader, uses: &VaryingUses, demanded: &[u8], mut admits: impl FnMut(VarId) -> bool) -> Self {
        let function = consumer.main();
        let mut graph = Self { nodes: SideTable::default(), mobility: function.value_table([Mobility::Pinned; 4]) };
        // Whether no lane of a value can move, nor comes from one that can.
        let mut is_pinned =
            SideTable::from_fn(function.id_bound(), |value| !matches!(function.op(value), Op::Const(_)));
        for &value in function.body() {
            let op = function.op(value);
            // Most of a shader comes after its first texture, and is done with in this one test.
            if op.is_arithmetic() && function.operands(value).iter().all(|&operand| is_pinned[operand]) {
                continue;
            }
            let address = consumer.io_layout().accessed(function, value);
            let input =
                address.filter(|it| matches!(op, Op::Load) && consumer.variables[it.variable].mode == Mode::Input);
            for index in lanes(demanded[value.index()]) {
                let lane = Lane { value, index };
                graph.mobility[value][usize::from(index)] = if let Some(arithmetic) = lane.as_arithmetic(function) {
                    graph.add_arithmetic(function, lane, &arithmetic)
                } else if let Some(address) = &input {
                    graph.add_input(uses, SlotComponent::of_lane(consumer, address, index), lane)
                } else if loaded_uniform(function, value).is_some_and(&mut admits) {
                    Mobility::Uniform { depth: 0 }
                } else {
                    Mobility::Pinned
                };
            }
            is_pinned[value] =
                !matches!(op, Op::Swizzle(_) | Op::Vector) && graph.mobility[value] == [Mobility::Pinned; 4];
            if !op.is_arithmetic() {
                for &operand in function.operands(value).iter().filter(|&&operand| !is_pinned[operand]) {
                    graph.make_sinks(function, operand, demanded[operand.index()]);
                }
            }
        }
        // A loop's phi comes before its source on the back edge.
        for &phi in function.body().iter().filter(|&&value| function.is_phi(value)) {
            for (_, source) in function.phi_sources(phi) {
                graph.make_sinks(function, source, demanded[phi.index()]);
            }
        }
        graph
    }

    fn mobility_of(&self, lane: Lane) -> Mobility {
        self.mobility[lane.value][usize::from(lane.index)]
    }

    fn make_sink(&mut self, lane: Lane) {
        if let Mobility::Node(node) = self.mobility_of(lane) {
            self.nodes[node].is_sink = true;
        }
    }

    fn make_sinks(&mut self, function: &Function, value: Value, mask: u8) {
        for index in lanes(mask) {
            self.make_sink(Lane::source_of(function, value, index));
        }
    }

    fn is_full(&self) -> bool {
        self.nodes.bound() >= MAX_NODES
    }

    fn add_input(&mut self, uses: &VaryingUses, component: SlotComponent, lane: Lane) -> Mobility {
        // A second load of one varying is only a use of it, and is not worth following.
        if let Some(first) = self.nodes.values_mut().iter_mut().find(|it| it.input_component() == Some(component)) {
            first.is_sink = true;
            return Mobility::Pinned;
        }
        let Some(varying) = uses.varyings.get(&component) else { return Mobility::Pinned };
        let Some(store) = varying.only_store() else { return Mobility::Pinned };
        let is_plain = component.arrives_unchanged() && varying.width() == 1 && !varying.indexed && !varying.resampled;
        if !is_plain || self.is_full() {
            return Mobility::Pinned;
        }
        let kind = NodeKind::Input { component, stored: store.source };
        Mobility::Node(self.nodes.push(Node { lane, class: varying.class, kind, depth: 0, is_sink: varying.observed }))
    }

    fn add_arithmetic(&mut self, function: &Function, lane: Lane, arithmetic: &Arithmetic) -> Mobility {
        let mobility_of = |&input: &Lane| match function.op(input.value) {
            Op::Const(_) => Mobility::Uniform { depth: 0 },
            _ => self.mobility_of(input),
        };
        let mobility = if arithmetic.inputs.iter().any(|input| mobility_of(input) == Mobility::Pinned) {
            Mobility::Pinned
        } else {
            let inputs: SmallVec<[Mobility; 8]> = arithmetic.inputs.iter().map(mobility_of).collect();
            self.combine(function, lane, arithmetic.alu, &inputs)
        };
        if mobility == Mobility::Pinned {
            for &input in &arithmetic.inputs {
                self.make_sink(input);
            }
        }
        mobility
    }

    /// The mobility of arithmetic on these inputs. It gets a node if it varies and can move.
    fn combine(&mut self, function: &Function, lane: Lane, alu: Alu, inputs: &[Mobility]) -> Mobility {
        let mut depth = 0;
        let mut varying_inputs = SmallVec::<[NodeId; 4]>::new();
        for &input in inputs {
            let input_depth = match input {
                Mobility::Pinned => return Mobility::Pinned,
                Mobility::Uniform { depth } => depth,
                Mobility::Node(node) => {
                    varying_inputs.push(node);
                    self.nodes[node].depth
                }
            };
            depth = depth.max(input_depth + 1);
        }
        if u32::from(depth) > MAX_DEPTH || function.is_exact(lane.value) || alu.may_trap() {
            return Mobility::Pinned;
        }
        let Some(&first) = varying_inputs.first() else { return Mobility::Uniform { depth } };
        let class = self.nodes[first].class;
        let is_one_class = varying_inputs.iter().all(|&node| self.nodes[node].class == class);
        let commutes = is_one_class && (class == PackingClass::Flat || is_affine(alu, inputs));
        if !commutes || function.ty(lane.value).kind.bits() != 32 || self.is_full() {
            return Mobility::Pinned;
        }
        let kind = NodeKind::Arithmetic(varying_inputs);
        Mobility::Node(self.nodes.push(Node { lane, class, kind, depth, is_sink: false }))
    }

    /// The nodes of a minimum cut, if it is smaller than the set of varyings.
    fn smaller_cut(&self) -> Option<Vec<NodeId>> {
        let inputs = || self.nodes.values().iter().filter(|node| node.input_component().is_some());
        let joins_nodes = |node: &Node| match &node.kind {
            NodeKind::Arithmetic(operands) => operands.iter().any(|&operand| operand != operands[0]),
            NodeKind::Input { .. } => false,
        };
        // A saving needs an input that could go, and an operation that joins two nodes.
        if inputs().all(|input| input.is_sink) || !self.nodes.values().iter().any(joins_nodes) {
            return None;
        }
        let mut network = FlowNetwork::new(self.nodes.bound());
        let split = SideTable::from_fn(self.nodes.bound(), |_: NodeId| network.add_node());
        for (id, node) in entries(&self.nodes) {
            match &node.kind {
                NodeKind::Input { .. } => network.make_source(split[id]),
                NodeKind::Arithmetic(operands) => {
                    for &operand in operands {
                        network.add_edge(split[operand], split[id]);
                    }
                }
            }
            if node.is_sink {
                network.make_sink(split[id]);
            }
        }
        let is_cut = network.minimum_cut();
        let cut: Vec<NodeId> = ids(&self.nodes).filter(|&id| is_cut(split[id])).collect();
        (cut.len() < inputs().count()).then_some(cut)
    }

    /// Computes and stores the cut's results at the end of the producer.
    fn compute_in(
        &self,
        producer: &mut Shader,
        consumer: &Shader,
        cut: &[NodeId],
        transfer: &mut Transfer<'_>,
    ) -> Vec<Hoisted> {
        // Where the consumer's code reads an input, its copy takes what the producer stores.
        for node in self.nodes.values() {
            if let NodeKind::Input { stored, .. } = node.kind {
                let function = &mut producer.functions[0];
                let value = function.lane(stored.value, stored.index);
                let kind = consumer.main().ty(node.lane.value).kind;
                transfer.copies.insert(node.lane, reinterpret(function, value, kind));
            }
        }
        let first_free = first_free_slot(producer, Mode::Output).max(first_free_slot(consumer, Mode::Input));
        let results = cut.iter().map(|&id| &self.nodes[id]).filter(|node| node.input_component().is_none());
        let mut hoisted = Vec::new();
        for (node, index) in results.zip(0..) {
            let is_float = consumer.main().ty(node.lane.value).kind == Kind::Float32;
            let ty = Type::scalar(if is_float { Scalar::Float } else { Scalar::Uint });
            let mut variable = Variable::new(format!("moved:{index}"), ty, Mode::Output);
            variable.placement.slot = Some(first_free.advanced(index));
            node.class.qualify(&mut variable);
            // An integer passes as unsigned bits, and a narrower varying would lose its sign.
            if is_float {
                variable.qualifiers.precision = consumer.main().precision(node.lane.value);
            }
            let output = producer.variables.add(variable.clone());
            let value = transfer.copy(producer, node.lane);
            let deref = producer.functions[0].deref_var(&producer.variables, output);
            producer.functions[0].store(deref, value);
            hoisted.push(Hoisted { lane: node.lane, input: Variable { mode: Mode::Input, ..variable } });
        }
        hoisted
    }
}

/// The first generic slot beyond those of the variables of a mode.
fn first_free_slot(shader: &Shader, mode: Mode) -> Slot {
    let mut free = Slot::Generic(0);
    for (_, variable) in shader.variables.of_mode(mode) {
        if let first @ Slot::Generic(_) = variable.first_slot() {
            free = free.max(first.advanced(shader.types.slots(variable.ty)));
        }
    }
    free
}

/// Whether the result is an affine function of the inputs that vary.
fn is_affine(alu: Alu, inputs: &[Mobility]) -> bool {
    let is_uniform = |input: usize| matches!(inputs[input], Mobility::Uniform { .. });
    match alu {
        Alu::FAdd | Alu::FSub | Alu::FNeg => true,
        Alu::FMul | Alu::FFma => is_uniform(0) || is_uniform(1),
        Alu::FDiv => is_uniform(1),
        Alu::FLerp => is_uniform(2) || (is_uniform(0) && is_uniform(1)),
        Alu::FDot => {
            let lane_count = inputs.len() / 2;
            (0..lane_count).all(|lane| is_uniform(lane) || is_uniform(lane_count + lane))
        }
        Alu::Select => is_uniform(0),
        _ => false,
    }
}

/// Replaces the consumer's own results by loads of the producer's.
fn read_results(consumer: &mut Shader, hoisted: Vec<Hoisted>) -> bool {
    let mut inputs: FxHashMap<Value, [Option<VarId>; 4]> = FxHashMap::default();
    for Hoisted { lane, input } in hoisted {
        inputs.entry(lane.value).or_default()[usize::from(lane.index)] = Some(consumer.variables.add(input));
    }
    consumer.rewrite_main(|shader, function, value| {
        let Some(inputs) = inputs.get(&value) else { return Rewrite::Keep };
        let rest = function.emit_copy_of(value);
        Rewrite::Replace(function.vector_from(function.ty(value).lanes, |function, lane| {
            let Some(input) = inputs[usize::from(lane)] else { return function.lane(rest, lane) };
            let deref = function.deref_var(&shader.variables, input);
            let loaded = function.load(deref);
            function.set_precision(loaded, shader.variables[input].qualifiers.precision);
            loaded
        }))
    })
}
