//! Moves a fragment shader's first operations on its inputs back into the producer, where that saves varyings.
//!
//! An operation can move if it commutes with interpolation: anything on flat inputs, and an affine function of
//! inputs that are interpolated alike. Those operations form a graph between the inputs and the rest of the shader.
//! Any cut through it is a set of varyings that would do, so the best is a minimum cut; of those we take the one
//! nearest to the inputs, which moves the least code.

use petgraph::Direction;
use petgraph::algo::ford_fulkerson;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::propagate::is_passed_as_it_is;
use super::report::Fate;
use super::scalars::{Lane, MAX_DEPTH, Transfer, inputs, loaded_uniform};
use super::survey::{Class, Survey, Word, lanes, reinterpret};
use super::{Pair, step};
use crate::Stage;
use crate::nir::opt::optimize;
use crate::nir::{
    Alu, Function, Kind, Mode, Op, PassError, Rewrite, Scalar, Shader, Slot, Type, Value, VarId, Variable,
};

/// The most scalars in the graph, which bounds the cost of the cut.
const MAX_NODES: usize = 512;

/// What the producer can make of one of the consumer's scalars.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Nothing,
    /// It is the same in every invocation, by an expression this deep.
    Uniform(u8),
    Node(u16),
}

struct Node {
    lane: Lane,
    class: Class,
    /// The varying that it is, or else the nodes that it is computed from.
    word: Option<Word>,
    inputs: SmallVec<[u16; 4]>,
    depth: u8,
    /// Whether code that cannot move uses it.
    used: bool,
}

impl Pair<'_> {
    pub(super) fn hoist(&mut self) -> Result<(), PassError> {
        let is_rasterized = self.consumer.as_ref().is_some_and(|consumer| consumer.stage == Stage::Fragment);
        if !(self.options.optimize && is_rasterized && self.producer.stage != Stage::Geometry) {
            return Ok(());
        }
        let (survey, limit) = (self.survey(), self.options.uniform_words[self.producer.stage as usize]);
        let Some(consumer) = self.consumer.as_deref_mut().filter(|_| survey.read().count() > 1) else { return Ok(()) };
        let mut transfer = Transfer::new(consumer, limit);
        let graph = Graph::of(consumer, &survey, |uniform| transfer.admits(self.producer, uniform));
        let Some(cut) = graph.smaller_cut() else { return Ok(()) };
        *self.latest = None;
        let mut moved = Vec::new();
        step(self.producer, "hoist_varyings", |producer| {
            moved = graph.compute_in(producer, consumer, &survey, &cut, &mut transfer);
            true
        })?;
        self.ledger.link.hoisted_uniforms.extend(transfer.uniforms);
        let replaced = graph.nodes.iter().enumerate().filter(|(index, node)| !node.used && !cut.contains(index));
        replaced.filter_map(|(_, node)| node.word).for_each(|word| self.ledger.record(word, Fate::Moved));
        step(consumer, "hoist_varyings", |consumer| read_results(consumer, moved))?;
        optimize(consumer)?;
        optimize(self.producer).map(drop)
    }
}

struct Graph {
    nodes: Vec<Node>,
    reach: Vec<[Reach; 4]>,
}

impl Graph {
    fn of(consumer: &Shader, survey: &Survey, mut admits: impl FnMut(VarId) -> bool) -> Self {
        let (function, demanded) = (consumer.main(), &survey.demanded);
        let mut graph = Self { nodes: Vec::new(), reach: vec![[Reach::Nothing; 4]; function.id_bound()] };
        for &value in function.body() {
            let (op, address) = (function.op(value), consumer.io_layout().accessed(function, value));
            let input =
                address.filter(|it| matches!(op, Op::Load) && consumer.variables[it.variable].mode == Mode::Input);
            for lane in lanes(demanded[value.index()]) {
                graph.reach[value.index()][usize::from(lane)] = match (op, &input) {
                    (Op::Alu(_), _) => graph.arithmetic(function, (value, lane)),
                    (_, Some(address)) => graph.input(survey, Word::of(consumer, address, lane), (value, lane)),
                    _ if loaded_uniform(function, value).is_some_and(&mut admits) => Reach::Uniform(0),
                    _ => Reach::Nothing,
                };
            }
            if !matches!(op, Op::Alu(_) | Op::Swizzle(_) | Op::Vector) {
                for &operand in function.operands(value) {
                    let mask = demanded[operand.index()];
                    lanes(mask).for_each(|lane| graph.mark_used(function.lane_source(operand, lane)));
                }
            }
        }
        // A loop's phi comes before its source on the back edge.
        for &phi in function.body().iter().filter(|&&value| matches!(function.op(value), Op::Phi)) {
            for (_, source) in function.phi_sources(phi) {
                lanes(demanded[phi.index()]).for_each(|lane| graph.mark_used(function.lane_source(source, lane)));
            }
        }
        graph
    }

    fn mark_used(&mut self, (value, lane): Lane) {
        if let Reach::Node(node) = self.reach[value.index()][usize::from(lane)] {
            self.nodes[usize::from(node)].used = true;
        }
    }

    fn add(&mut self, node: Node) -> Reach {
        self.nodes.push(node);
        Reach::Node(self.nodes.len() as u16 - 1)
    }

    fn input(&mut self, survey: &Survey, word: Word, lane: Lane) -> Reach {
        let movable = survey.varyings.get(&word).filter(|varying| {
            varying.only_store().is_some()
                && is_passed_as_it_is(word)
                && varying.words() == 1
                && !varying.indexed
                && !varying.resampled
        });
        // A second load of one varying is only a use of it, and is not worth following.
        if let Some(first) = self.nodes.iter_mut().find(|node| node.word == Some(word)) {
            first.used = true;
            return Reach::Nothing;
        }
        let Some(varying) = movable.filter(|_| self.nodes.len() < MAX_NODES) else { return Reach::Nothing };
        self.add(Node {
            lane,
            class: varying.class,
            word: Some(word),
            inputs: SmallVec::new(),
            depth: 0,
            used: varying.observed,
        })
    }

    fn arithmetic(&mut self, function: &Function, lane: Lane) -> Reach {
        let Some((alu, sources)) = inputs(function, lane) else { return Reach::Nothing };
        let reach = |&(value, lane): &Lane| match function.op(value) {
            Op::Const(_) => Reach::Uniform(0),
            _ => self.reach[value.index()][usize::from(lane)],
        };
        let reaches: SmallVec<[Reach; 8]> = sources.iter().map(reach).collect();
        let result = self.combine(function, lane, alu, &reaches);
        if result.is_none() {
            sources.into_iter().for_each(|source| self.mark_used(source));
        }
        result.unwrap_or(Reach::Nothing)
    }

    fn combine(&mut self, function: &Function, lane: Lane, alu: Alu, reaches: &[Reach]) -> Option<Reach> {
        let (mut depth, mut inputs) = (0, SmallVec::<[u16; 4]>::new());
        for &reach in reaches {
            depth = depth.max(match reach {
                Reach::Nothing => return None,
                Reach::Uniform(depth) => depth + 1,
                Reach::Node(node) => {
                    inputs.push(node);
                    self.nodes[usize::from(node)].depth + 1
                }
            });
        }
        if u32::from(depth) > MAX_DEPTH || function.is_exact(lane.0) || alu.may_trap() {
            return None;
        }
        let mut classes = inputs.iter().map(|&node| self.nodes[usize::from(node)].class);
        let Some(class) = classes.next() else { return Some(Reach::Uniform(depth)) };
        let commutes = classes.all(|other| other == class) && (class == Class::Flat || is_affine(alu, reaches));
        let fits = function.ty(lane.0).kind.bits() == 32 && self.nodes.len() < MAX_NODES;
        (commutes && fits).then(|| self.add(Node { lane, class, word: None, inputs, depth, used: false }))
    }

    /// The nodes of a minimum cut, if it is smaller than the set of varyings.
    fn smaller_cut(&self) -> Option<Vec<usize>> {
        const UNBOUNDED: u32 = MAX_NODES as u32;
        let is_spare = |node: &&Node| node.word.is_some() && !node.used;
        let joins = |node: &Node| node.inputs.iter().any(|&input| input != node.inputs[0]);
        if !self.nodes.iter().any(|node| is_spare(&node)) || !self.nodes.iter().any(joins) {
            return None;
        }
        // Each node is an edge of capacity 1, from its way in to its way out.
        let mut network = DiGraph::<(), u32>::new();
        let ways: Vec<[NodeIndex; 2]> = self.nodes.iter().map(|_| [(); 2].map(|()| network.add_node(()))).collect();
        let (source, sink) = (network.add_node(()), network.add_node(()));
        for (node, &[way_in, way_out]) in self.nodes.iter().zip(&ways) {
            network.add_edge(way_in, way_out, 1);
            let feeders = node.inputs.iter().map(|&input| ways[usize::from(input)][1]).chain(node.word.map(|_| source));
            let edges = feeders.map(|feeder| (feeder, way_in)).chain(node.used.then_some((way_out, sink)));
            edges.for_each(|(from, to)| _ = network.add_edge(from, to, UNBOUNDED));
        }
        let (size, flows) = ford_fulkerson(&network, source, sink);
        let (mut reached, mut work) = (vec![false; network.node_count()], vec![source]);
        while let Some(way) = work.pop() {
            if !std::mem::replace(&mut reached[way.index()], true) {
                let onward = network.edges(way).filter(|edge| flows[edge.id().index()] < *edge.weight());
                let back = network.edges_directed(way, Direction::Incoming).filter(|edge| flows[edge.id().index()] > 0);
                work.extend(onward.map(|edge| edge.target()).chain(back.map(|edge| edge.source())));
            }
        }
        let is_cut = |&node: &usize| reached[ways[node][0].index()] && !reached[ways[node][1].index()];
        let varyings = self.nodes.iter().filter(|node| node.word.is_some()).count();
        ((size as usize) < varyings).then(|| (0..ways.len()).filter(is_cut).collect())
    }

    /// Computes and stores the cut's results at the end of the producer. Gives the input that each will need.
    fn compute_in(
        &self,
        producer: &mut Shader,
        consumer: &Shader,
        survey: &Survey,
        cut: &[usize],
        transfer: &mut Transfer<'_>,
    ) -> Vec<(Lane, Variable)> {
        for node in &self.nodes {
            let Some(store) = node.word.map(|word| survey.varyings[&word].stores[0]) else { continue };
            let stored = producer.functions[0].lane(store.value, store.lane);
            let kind = consumer.main().ty(node.lane.0).kind;
            transfer.copies.insert(node.lane, reinterpret(&mut producer.functions[0], stored, kind));
        }
        let first_free = [(&*producer, Mode::Output), (consumer, Mode::Input)].map(free_slot).into_iter().max();
        let results = cut.iter().map(|&node| &self.nodes[node]).filter(|node| node.word.is_none());
        let store = |(node, index): (&Node, u32)| {
            let is_float = consumer.main().ty(node.lane.0).kind == Kind::Float32;
            let ty = Type::scalar(if is_float { Scalar::Float } else { Scalar::Uint });
            let mut variable = Variable::new(format!("moved:{index}"), ty, Mode::Output);
            variable.placement.slot = first_free.map(|slot| slot.advanced(index));
            node.class.qualify(&mut variable);
            let (id, value) = (producer.variables.add(variable.clone()), transfer.copy(producer, node.lane));
            let deref = producer.functions[0].deref_var(&producer.variables, id);
            producer.functions[0].store(deref, value);
            (node.lane, Variable { mode: Mode::Input, ..variable })
        };
        results.zip(0..).map(store).collect()
    }
}

/// A generic slot beyond those of the variables of a mode.
fn free_slot((shader, mode): (&Shader, Mode)) -> Slot {
    let generic =
        shader.variables.of_mode(mode).map(|(_, it)| it).filter(|it| matches!(it.first_slot(), Slot::Generic(_)));
    generic.map(|it| it.first_slot().advanced(shader.types.slots(it.ty))).max().unwrap_or(Slot::Generic(0))
}

/// Whether the result is an affine function of the operands that vary.
fn is_affine(alu: Alu, reaches: &[Reach]) -> bool {
    let fixed = |operand: usize| matches!(reaches[operand], Reach::Uniform(_));
    match alu {
        Alu::FAdd | Alu::FSub | Alu::FNeg => true,
        Alu::FMul | Alu::FFma => fixed(0) || fixed(1),
        Alu::FDiv => fixed(1),
        Alu::FLerp => fixed(2) || fixed(0) && fixed(1),
        Alu::FDot => (0..reaches.len() / 2).all(|lane| fixed(lane) || fixed(lane + reaches.len() / 2)),
        Alu::Select => fixed(0),
        _ => false,
    }
}

/// Replaces the consumer's own results by loads of the producer's.
fn read_results(consumer: &mut Shader, moved: Vec<(Lane, Variable)>) -> bool {
    let mut inputs: FxHashMap<Value, [Option<VarId>; 4]> = FxHashMap::default();
    for ((value, lane), variable) in moved {
        inputs.entry(value).or_default()[usize::from(lane)] = Some(consumer.variables.add(variable));
    }
    consumer.rewrite_main(|shader, function, value| {
        let Some(inputs) = inputs.get(&value) else { return Rewrite::Keep };
        let rest = function.emit_copy_of(value);
        Rewrite::Replace(function.vector_from(function.ty(value).lanes, |function, lane| {
            let Some(input) = inputs[usize::from(lane)] else { return function.lane(rest, lane) };
            let deref = function.deref_var(&shader.variables, input);
            function.load(deref)
        }))
    })
}
