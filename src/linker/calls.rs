//! Resolves calls across a stage's objects, and finds `main`, recursion, and what is reachable.

use indexmap::IndexMap;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::compare::{Strictness, type_difference};
use super::overloads::best_match;
use super::report::{Place, Report};
use super::stages::Unit;
use crate::diagnostics::codes;
use crate::nir::interface::{Object, Signature};
use crate::nir::{FuncId, Function, Op, Type, Types};

/// A function of one of the stage's objects. Its index is also its node in the call graph.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    /// The object's index in the stage.
    pub part: usize,
    pub object: &'a Object,
    pub signature: &'a Signature,
    pub code: &'a Function,
}

impl<'a> Node<'a> {
    pub fn place(&self) -> Place<'a> {
        Place::new(self.object, self.signature.span)
    }
}

/// A function that subroutine uniforms can select.
pub(super) struct Subroutine {
    pub node: usize,
    pub index: u32,
    /// The subroutine types that it implements.
    pub types: Vec<Type>,
}

#[derive(Default)]
pub(super) struct Calls<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The first node of each object.
    bases: Vec<usize>,
    /// The definition of each node, where there is one.
    definitions: Vec<Option<usize>>,
    /// What the entry point calls: the initialisers, and then `main`.
    pub roots: Vec<usize>,
    /// The functions that the roots reach, callees first.
    pub reachable: Vec<usize>,
    pub subroutines: Vec<Subroutine>,
}

impl<'a> Calls<'a> {
    pub fn resolve(unit: &mut Unit<'a>, types: &mut Types, report: &Report) -> Self {
        let mut calls = Self::default();
        for (part, object) in unit.objects().enumerate() {
            calls.bases.push(calls.nodes.len());
            let functions = object.interface.functions.iter().zip(&object.ir.functions);
            calls.nodes.extend(functions.map(|(signature, code)| Node { part, object, signature, code }));
        }
        calls.definitions =
            calls.nodes.iter().enumerate().map(|(id, node)| node.signature.defined.then_some(id)).collect();
        if unit.parts.len() > 1 {
            calls.match_prototypes(unit, types, report);
        }
        calls.number_subroutines(unit, types, report);
        calls.find_roots(unit, report);
        calls.order(unit, types, report);
        calls
    }

    /// The definition that a call in `caller` reaches.
    pub fn callee(&self, caller: &Node, id: FuncId) -> Option<usize> {
        self.definitions[self.bases[caller.part] + id.index()]
    }

    /// The function as `caller`'s object declares it.
    pub fn prototype(&self, caller: &Node, id: FuncId) -> &Node<'a> {
        &self.nodes[self.bases[caller.part] + id.index()]
    }

    pub fn implementations(&self, ty: Type) -> impl Iterator<Item = &Subroutine> {
        self.subroutines.iter().filter(move |subroutine| subroutine.types.contains(&ty))
    }

    fn match_prototypes(&mut self, unit: &mut Unit<'a>, types: &mut Types, report: &Report) {
        let mut overloads = IndexMap::<_, SmallVec<[(usize, Type); 2]>, FxBuildHasher>::default();
        for (id, node) in self.nodes.iter().enumerate() {
            if id - self.bases[node.part] != node.object.interface.initializer.index() {
                let mut import = |ty| unit.parts[node.part].import(types, ty);
                let parameters: Vec<_> =
                    node.signature.parameters.iter().map(|parameter| import(parameter.ty)).collect();
                overloads
                    .entry((&node.signature.name, parameters))
                    .or_default()
                    .push((id, import(node.signature.result)));
            }
        }
        let definition_in =
            |declared: &[(usize, Type)]| declared.iter().copied().find(|&(id, _)| self.nodes[id].signature.defined);
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for ((name, parameters), declared) in &overloads {
            by_name
                .entry(name)
                .or_default()
                .extend(definition_in(declared).map(|(id, result)| (id, result, &parameters[..])));
        }
        for ((name, parameters), declared) in &overloads {
            let Some((first, result)) = definition_in(declared) else {
                for &(id, result) in declared {
                    let candidates =
                        by_name[name].iter().filter(|it| it.1 == result).map(|it| (it.0, &self.nodes[it.0], it.2));
                    self.definitions[id] = best_match(&self.nodes[id], parameters, candidates);
                }
                continue;
            };
            let definition = self.nodes[first];
            for &(id, other_result) in declared.iter().filter(|(id, _)| *id != first) {
                let node = self.nodes[id];
                self.definitions[id] = Some(first);
                let directions = |node: Node<'a>| node.signature.parameters.iter().map(|parameter| parameter.direction);
                let exactly = Strictness { struct_names: true, precision: false };
                let (code, fault) = if node.signature.defined {
                    (codes::FUNCTION_DEFINED_TWICE, "is also defined")
                } else if type_difference(types, result, other_result, exactly).is_some() {
                    (codes::PROTOTYPE_MISMATCH, "has another return type")
                } else if !directions(node).eq(directions(definition)) {
                    (codes::PROTOTYPE_MISMATCH, "has other parameter qualifiers")
                } else {
                    continue;
                };
                let message = format!("function `{name}` {fault} in another {} shader", unit.stage);
                report.conflict(node.place(), definition.place(), code, message);
            }
        }
    }

    fn number_subroutines(&mut self, unit: &mut Unit<'a>, types: &mut Types, report: &Report) {
        let defined = || self.nodes.iter().enumerate().filter(|(_, node)| node.signature.defined);
        let subroutines = || defined().filter(|(_, node)| !node.signature.subroutine_types.is_empty());
        let (mut taken, mut names) = (FxHashMap::default(), FxHashMap::default());
        for (id, node) in subroutines() {
            names.entry(&node.signature.name).or_insert(id);
            if let Some(index) = node.signature.subroutine_index
                && let Some(other) = taken.insert(index, node)
            {
                let message = format!("two subroutines have `index = {index}`");
                report.conflict(node.place(), other.place(), codes::SUBROUTINE_CONFLICT, message);
            }
        }
        if names.is_empty() {
            return;
        }
        for (id, node) in defined() {
            if let Some(&subroutine) = names.get(&node.signature.name).filter(|&&first| first != id)
                && self.definitions[id] == Some(id)
            {
                let message = format!("`{}` is a subroutine, so it cannot be overloaded", node.signature.name);
                report.conflict(node.place(), self.nodes[subroutine].place(), codes::SUBROUTINE_CONFLICT, message);
            }
        }
        let mut free = (0..).filter(|index| !taken.contains_key(index));
        let numbered = subroutines().map(|(id, node)| Subroutine {
            node: id,
            index: node.signature.subroutine_index.or_else(|| free.next()).unwrap_or_default(),
            types: node.signature.subroutine_types.iter().map(|&ty| unit.parts[node.part].import(types, ty)).collect(),
        });
        self.subroutines = numbered.collect();
        self.subroutines.sort_by_key(|subroutine| subroutine.index);
    }

    fn find_roots(&mut self, unit: &Unit, report: &Report) {
        let initializers =
            unit.objects().zip(&self.bases).map(|(object, base)| base + object.interface.initializer.index());
        self.roots = initializers.filter(|&id| !self.nodes[id].code.body().is_empty()).collect();
        match self.nodes.iter().position(|node| node.signature.defined && node.signature.name == "main") {
            Some(main) => self.roots.push(main),
            None => report.error(unit.place(), codes::MISSING_MAIN, format!("the {} stage has no `main`", unit.stage)),
        }
    }

    /// Builds the call graph, reports its cycles, and keeps what is reachable.
    fn order(&mut self, unit: &mut Unit<'a>, types: &mut Types, report: &Report) {
        let mut graph = DiGraph::<(), Place>::with_capacity(self.nodes.len() + 1, self.nodes.len());
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        for (id, node) in self.nodes.iter().enumerate() {
            let mut connect =
                |to, span| graph.add_edge(NodeIndex::new(id), NodeIndex::new(to), Place::new(node.object, span));
            for &(callee, span) in &node.signature.calls {
                self.callee(node, callee).map(|callee| connect(callee, span));
            }
            for &(ty, span) in &node.signature.subroutine_calls {
                let ty = unit.parts[node.part].import(types, ty);
                self.implementations(ty).for_each(|subroutine| _ = connect(subroutine.node, span));
            }
        }
        let mut search = Dfs::empty(&graph);
        search.stack.extend(self.roots.iter().map(|&root| NodeIndex::new(root)));
        while search.next(&graph).is_some() {}
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let (first, id) = (component[0], component[0].index());
            if let Some(edge) = component.iter().find_map(|&caller| graph.find_edge(caller, first)) {
                let message = format!("function `{}` is recursive", self.nodes[id].signature.name);
                let error = graph[edge].error(codes::RECURSIVE_LINK, message);
                report.add(error.with_related(self.nodes[id].place().locate(), "this is called again while it runs"));
            }
            let reached = component.iter().map(|node| node.index()).filter(|&id| search.discovered.contains(id));
            self.reachable.extend(reached);
        }
        self.report_undefined(report);
    }

    fn report_undefined(&self, report: &Report) {
        let mut missing = IndexMap::<_, _, FxBuildHasher>::default();
        for node in self.reachable.iter().map(|&id| &self.nodes[id]) {
            for &(callee, span) in node.signature.calls.iter().filter(|call| self.callee(node, call.0).is_none()) {
                missing.entry(self.bases[node.part] + callee.index()).or_insert(Place::new(node.object, span));
            }
        }
        for (id, call) in missing {
            let prototype = &self.nodes[id];
            let message =
                format!("function `{}` is called, but no shader of the stage defines it", prototype.signature.name);
            report.add(
                call.error(codes::FUNCTION_NEVER_DEFINED, message)
                    .with_related(prototype.place().locate(), "declared here"),
            );
        }
    }

    /// An upper bound on the instructions that inlining makes, with every copy spelled out.
    pub fn inlined_size(&self) -> usize {
        let mut sizes = vec![0_usize; self.nodes.len()];
        for &id in &self.reachable {
            let node @ Node { code, object, .. } = &self.nodes[id];
            sizes[id] = code.body().iter().fold(0, |size: usize, &value| {
                size.saturating_add(match code.op(value) {
                    Op::Call(callee) => self.callee(node, callee).map_or(0, |callee| sizes[callee]),
                    Op::CallSubroutine(_) => {
                        self.subroutines.iter().fold(0, |sum: usize, one| sum.saturating_add(sizes[one.node]))
                    }
                    Op::Copy => 8 * object.ir.types.components(code.deref_type(code.operand(value, 0))) as usize,
                    Op::Return => 16,
                    _ => 1,
                })
            });
        }
        self.roots.iter().fold(0, |size, &root| size.saturating_add(sizes[root]))
    }
}
