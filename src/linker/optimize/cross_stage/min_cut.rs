//! Finds the fewest nodes of a directed graph whose removal leaves no path from a source to a sink.
//!
//! A maximum flow finds a minimum cut of edges, not of nodes. So each node is split into an entry and an exit, joined
//! by an edge of capacity 1, and all other edges are too wide to be cut:
//!
//! ```text
//! a ─▶ c ◀─ b     becomes     a.entry ─1─▶ a.exit ═▶ c.entry ─1─▶ c.exit
//!                             b.entry ─1─▶ b.exit ═══▲
//! ```
//!
//! Once the flow is at its maximum, the sources can still reach some entries and exits along edges that have capacity
//! left. A node whose entry they reach, but not its exit, is in the cut. Of all minimum cuts, that one is nearest to
//! the sources.

use petgraph::Direction;
use petgraph::algo::ford_fulkerson;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, VisitMap, Visitable};

/// A node of the graph, as its two halves in the flow network.
#[derive(Clone, Copy)]
pub(super) struct SplitNode {
    entry: NodeIndex,
    exit: NodeIndex,
}

pub(super) struct FlowNetwork {
    graph: DiGraph<(), u32>,
    source: NodeIndex,
    sink: NodeIndex,
    /// A capacity that no flow can exceed.
    unbounded: u32,
}

impl FlowNetwork {
    /// A network for at most `nodes` nodes.
    pub fn new(nodes: usize) -> Self {
        let mut graph = DiGraph::new();
        let source = graph.add_node(());
        let sink = graph.add_node(());
        Self { graph, source, sink, unbounded: nodes as u32 + 1 }
    }

    pub fn add_node(&mut self) -> SplitNode {
        let entry = self.graph.add_node(());
        let exit = self.graph.add_node(());
        self.graph.add_edge(entry, exit, 1);
        SplitNode { entry, exit }
    }

    pub fn add_edge(&mut self, from: SplitNode, to: SplitNode) {
        self.graph.add_edge(from.exit, to.entry, self.unbounded);
    }

    pub fn make_source(&mut self, node: SplitNode) {
        self.graph.add_edge(self.source, node.entry, self.unbounded);
    }

    pub fn make_sink(&mut self, node: SplitNode) {
        self.graph.add_edge(node.exit, self.sink, self.unbounded);
    }

    /// A test of whether a node is in the minimum cut that is nearest to the sources.
    pub fn minimum_cut(&self) -> impl Fn(SplitNode) -> bool + use<> {
        let (_, flows) = ford_fulkerson(&self.graph, self.source, self.sink);
        let mut reached = self.graph.visit_map();
        let mut stack = vec![self.source];
        while let Some(half) = stack.pop() {
            if !reached.visit(half) {
                continue;
            }
            for edge in self.graph.edges(half) {
                if flows[edge.id().index()] < *edge.weight() {
                    stack.push(edge.target());
                }
            }
            // Flow that arrives here could be sent back.
            for edge in self.graph.edges_directed(half, Direction::Incoming) {
                if flows[edge.id().index()] > 0 {
                    stack.push(edge.source());
                }
            }
        }
        move |node| reached.is_visited(&node.entry) && !reached.is_visited(&node.exit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_minimum_cuts_the_one_nearer_to_the_sources_is_taken() {
        let mut network = FlowNetwork::new(4);
        let nodes @ [a, b, sum, doubled] = [(); 4].map(|()| network.add_node());
        network.make_source(a);
        network.make_source(b);
        network.add_edge(a, sum);
        network.add_edge(b, sum);
        network.add_edge(sum, doubled);
        network.make_sink(doubled);
        assert_eq!(nodes.map(network.minimum_cut()), [false, false, true, false]);
    }
}
