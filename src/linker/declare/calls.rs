//! Resolves calls across a stage's objects, and finds `main`, recursion, and what is reachable.
//!
//! Each object numbers its own functions, and has an empty one for each prototype that it does not define. Here every
//! function of every object is a node, and each node that can be called is mapped to its definition:
//!
//! ```text
//! object 0   float shade(float);                   node 0, defined by node 2
//!            void main() { .. shade(1.0) .. }      node 1, with an edge to node 2
//! object 1   float shade(float x) { .. }           node 2
//! ```
//!
//! A call through a subroutine uniform has an edge to every function of that subroutine type. A cycle is recursion,
//! which is an error even where `main` never reaches it. A missing definition is one only where it does, and
//! drivers let even that pass if the call folds away. So such a prototype stands as its own, empty definition, under a
//! warning that becomes the error unless the optimiser removes every call.

use indexmap::IndexMap;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, VisitMap};
use rustc_hash::FxBuildHasher;

use super::prototypes::match_prototypes;
use super::stage::{DeclaredObject, ObjectId};
use super::subroutines::{Subroutine, number_subroutines};
use crate::Stage;
use crate::diagnostics::{Diagnostic, codes};
use crate::linker::ids::{entries, ids};
use crate::linker::reporter::{PendingWarning, Reporter, SourceSpan};
use crate::nir::interface::{Object, Signature};
use crate::nir::side_table::{Id, impl_id};
use crate::nir::{FuncId, Function, Op, SideTable, Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl_id!(NodeId);

impl NodeId {
    fn graph_index(self) -> NodeIndex {
        NodeIndex::new(self.to_index())
    }
}

/// A function of one of the stage's objects.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub id: NodeId,
    pub object_id: ObjectId,
    pub object: &'a Object,
    pub signature: &'a Signature,
    pub code: &'a Function,
    /// The node of its object's first function. The others follow in order.
    first_sibling: NodeId,
}

impl<'a> Node<'a> {
    pub fn span(&self) -> SourceSpan<'a> {
        SourceSpan::new(self.object, self.signature.span)
    }

    /// The node of a function of the same object.
    fn sibling(&self, function: FuncId) -> NodeId {
        NodeId::from_index(self.first_sibling.to_index() + function.index())
    }

    /// Whether it runs the initialisers of its object's globals.
    pub(super) fn is_initializer(&self) -> bool {
        self.id == self.sibling(self.object.interface.initializer)
    }

    fn is_main(&self) -> bool {
        self.signature.defined && self.signature.name == "main"
    }
}

pub(super) type Nodes<'a> = SideTable<NodeId, Node<'a>>;

/// The definition of each node, where there is one.
pub(super) type Definitions = SideTable<NodeId, Option<NodeId>>;

/// A stage's functions, and what each call in them can reach.
pub struct Functions<'a> {
    pub nodes: Nodes<'a>,
    definitions: Definitions,
    /// In order of index.
    pub subroutines: Vec<Subroutine>,
}

pub struct CallGraph<'a> {
    pub functions: Functions<'a>,
    /// What the entry point calls: the initialisers, and then `main`.
    pub roots: Vec<NodeId>,
    /// The functions that the roots reach, callees first.
    pub reachable: Vec<NodeId>,
    pub undefined: Vec<UndefinedFunction>,
}

/// A function that reachable code calls, and that no object defines.
pub struct UndefinedFunction {
    pub prototype: NodeId,
    pub warning: PendingWarning,
}

impl<'a> Functions<'a> {
    /// The definition that a call in `caller` reaches.
    pub fn callee(&self, caller: &Node, function: FuncId) -> Option<&Node<'a>> {
        let definition = self.definitions[caller.sibling(function)]?;
        Some(&self.nodes[definition])
    }

    /// The function as `caller`'s object declares it.
    pub fn prototype(&self, caller: &Node, function: FuncId) -> &Node<'a> {
        &self.nodes[caller.sibling(function)]
    }

    pub fn implementations(&self, ty: Type) -> impl Iterator<Item = &Subroutine> {
        self.subroutines.iter().filter(move |subroutine| subroutine.types.contains(&ty))
    }

    /// The calls, each with its span.
    fn edges(
        &self,
        objects: &mut SideTable<ObjectId, DeclaredObject<'a>>,
        types: &mut Types,
    ) -> DiGraph<(), SourceSpan<'a>> {
        let mut graph = DiGraph::with_capacity(self.nodes.bound(), self.nodes.bound());
        for _ in self.nodes.values() {
            graph.add_node(());
        }
        for caller in self.nodes.values() {
            let mut connect = |callee: NodeId, span| {
                graph.add_edge(caller.id.graph_index(), callee.graph_index(), SourceSpan::new(caller.object, span));
            };
            for &(function, span) in &caller.signature.calls {
                if let Some(callee) = self.callee(caller, function) {
                    connect(callee.id, span);
                }
            }
            for &(ty, span) in &caller.signature.subroutine_calls {
                let ty = objects[caller.object_id].importer.import(types, ty);
                for subroutine in self.implementations(ty) {
                    connect(subroutine.node, span);
                }
            }
        }
        graph
    }

    /// What the roots reach, callees first, if each call goes to an earlier function. Most stages need no graph for that.
    fn order_as_declared(&self, roots: &[NodeId]) -> Option<Vec<NodeId>> {
        let mut is_reached = SideTable::filled(self.nodes.bound(), false);
        for &root in roots {
            is_reached[root] = true;
        }
        for caller in self.nodes.values().iter().rev() {
            let callees = caller.signature.calls.iter().filter_map(|&(function, _)| self.callee(caller, function));
            if !caller.signature.subroutine_calls.is_empty() || callees.clone().any(|it| it.id.0 >= caller.id.0) {
                return None;
            }
            for callee in callees {
                is_reached[callee.id] |= is_reached[caller.id];
            }
        }
        Some(ids(&self.nodes).filter(|&id| is_reached[id]).collect())
    }

    /// Reports the graph's cycles, and returns what the roots reach, callees first.
    fn order(&self, graph: &DiGraph<(), SourceSpan>, roots: &[NodeId], reporter: &Reporter) -> Vec<NodeId> {
        let mut search = Dfs::empty(graph);
        search.stack.extend(roots.iter().map(|root| root.graph_index()));
        while search.next(graph).is_some() {}

        let mut reachable = Vec::new();
        for component in petgraph::algo::kosaraju_scc(graph) {
            let first = component[0];
            if let Some(call) = component.iter().find_map(|&caller| graph.find_edge(caller, first)) {
                let callee = &self.nodes[NodeId::from_index(first.index())];
                let message = format!("function `{}` is recursive", callee.signature.name);
                let error = graph[call].error(codes::RECURSIVE_LINK, message);
                reporter.add(error.with_related(callee.span().locate(), "this is called again while it runs"));
            }
            let reached = component.iter().filter(|&node| search.discovered.is_visited(node));
            reachable.extend(reached.map(|node| NodeId::from_index(node.index())));
        }
        reachable
    }

    fn report_undefined(&self, reachable: &[NodeId], reporter: &Reporter) -> Vec<UndefinedFunction> {
        let mut first_calls = IndexMap::<NodeId, SourceSpan, FxBuildHasher>::default();
        for caller in reachable.iter().map(|&id| &self.nodes[id]) {
            for &(function, span) in &caller.signature.calls {
                if self.callee(caller, function).is_none() {
                    first_calls.entry(caller.sibling(function)).or_insert(SourceSpan::new(caller.object, span));
                }
            }
        }
        let mut undefined = Vec::new();
        for (id, call) in first_calls {
            let prototype = &self.nodes[id];
            let name = &prototype.signature.name;
            let message = format!("function `{name}` is called, but no shader of the stage defines it");
            let warning = call.attach(Diagnostic::warning(codes::DEAD_UNDEFINED_CALL, message));
            let warning = reporter.add_pending(warning.with_related(prototype.span().locate(), "declared here"));
            undefined.push(UndefinedFunction { prototype: id, warning });
        }
        undefined
    }
}

impl<'a> CallGraph<'a> {
    pub(super) fn resolve(
        stage: Stage,
        objects: &mut SideTable<ObjectId, DeclaredObject<'a>>,
        types: &mut Types,
        reporter: &Reporter,
    ) -> Self {
        let nodes = collect_nodes(objects);
        let definitions = match_prototypes(&nodes, objects, types, reporter);
        let subroutines = number_subroutines(&nodes, &definitions, objects, types, reporter);
        let mut functions = Functions { nodes, definitions, subroutines };

        let nodes = functions.nodes.values();
        let initializers = nodes.iter().filter(|node| node.is_initializer() && !node.code.body().is_empty());
        let mut roots: Vec<NodeId> = initializers.map(|node| node.id).collect();
        match nodes.iter().find(|node| node.is_main()) {
            Some(main) => roots.push(main.id),
            None => {
                let start = SourceSpan::start_of(objects.values()[0].object);
                reporter.error(start, codes::MISSING_MAIN, format!("the {stage} stage has no `main`"));
            }
        }

        let by_graph = || functions.order(&functions.edges(objects, types), &roots, reporter);
        let mut reachable = functions.order_as_declared(&roots).unwrap_or_else(by_graph);
        let undefined = functions.report_undefined(&reachable, reporter);
        for function in &undefined {
            functions.definitions[function.prototype] = Some(function.prototype);
        }
        reachable.splice(..0, undefined.iter().map(|function| function.prototype));
        Self { functions, roots, reachable, undefined }
    }

    pub fn main(&self) -> Option<&Node<'a>> {
        self.roots.iter().map(|&root| &self.functions.nodes[root]).find(|node| node.is_main())
    }

    /// An upper bound on the instructions that inlining makes, with every copy spelled out.
    pub fn inlined_size(&self) -> usize {
        const PER_COPIED_SCALAR: usize = 8;
        const PER_RETURN: usize = 16;
        let functions = &self.functions;
        let mut sizes = SideTable::filled(functions.nodes.bound(), 0_usize);
        for &id in &self.reachable {
            let node @ Node { code, object, .. } = &functions.nodes[id];
            let size_of = |value| match code.op(value) {
                Op::Call(function) => functions.callee(node, function).map_or(0, |callee| sizes[callee.id]),
                Op::CallSubroutine(_) => {
                    functions.subroutines.iter().map(|callee| sizes[callee.node]).fold(0, usize::saturating_add)
                }
                Op::Copy => {
                    PER_COPIED_SCALAR * object.ir.types.components(code.deref_type(code.operand(value, 0))) as usize
                }
                Op::Return => PER_RETURN,
                _ => 1,
            };
            sizes[id] = code.body().iter().copied().map(size_of).fold(0, usize::saturating_add);
        }
        self.roots.iter().map(|&root| sizes[root]).fold(0, usize::saturating_add)
    }
}

fn collect_nodes<'a>(objects: &SideTable<ObjectId, DeclaredObject<'a>>) -> Nodes<'a> {
    let mut nodes = Nodes::with_capacity(objects.values().iter().map(|it| it.object.ir.functions.len()).sum());
    for (object_id, &DeclaredObject { object, .. }) in entries(objects) {
        let first_sibling = NodeId::from_index(nodes.bound());
        for (signature, code) in object.interface.functions.iter().zip(&object.ir.functions) {
            let id = NodeId::from_index(nodes.bound());
            nodes.push(Node { id, object_id, object, signature, code, first_sibling });
        }
    }
    nodes
}
