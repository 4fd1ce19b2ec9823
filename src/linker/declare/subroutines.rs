//! Gives each of a stage's subroutines its index.

use rustc_hash::FxHashMap;

use super::calls::{Definitions, Node, NodeId, Nodes};
use super::stage::{DeclaredObject, ObjectId};
use crate::diagnostics::codes;
use crate::linker::reporter::Reporter;
use crate::nir::{SideTable, Type, Types};

/// A function that subroutine uniforms can select.
pub struct Subroutine {
    pub node: NodeId,
    pub index: u32,
    /// The subroutine types that it implements.
    pub types: Vec<Type>,
}

/// The subroutines in order of index. One that states no index gets the lowest that is free.
pub(super) fn number_subroutines(
    nodes: &Nodes,
    definitions: &Definitions,
    objects: &mut SideTable<ObjectId, DeclaredObject>,
    types: &mut Types,
    reporter: &Reporter,
) -> Vec<Subroutine> {
    let is_subroutine = |node: &&Node| node.signature.defined && !node.signature.subroutine_types.is_empty();
    let functions: Vec<&Node> = nodes.values().iter().filter(is_subroutine).collect();
    if functions.is_empty() {
        return Vec::new();
    }

    let mut stated = FxHashMap::<u32, &Node>::default();
    for &node in &functions {
        if let Some(index) = node.signature.subroutine_index
            && let Some(other) = stated.insert(index, node)
        {
            let message = format!("two subroutines have `index = {index}`");
            reporter.conflict(node.span(), other.span(), codes::SUBROUTINE_CONFLICT, message);
        }
    }
    check_not_overloaded(&functions, nodes, definitions, reporter);

    let mut free = (0..).filter(|index| !stated.contains_key(index));
    let mut subroutines = Vec::new();
    for node in functions {
        let importer = &mut objects[node.object_id].importer;
        subroutines.push(Subroutine {
            node: node.id,
            index: node.signature.subroutine_index.or_else(|| free.next()).expect("an endless range"),
            types: node.signature.subroutine_types.iter().map(|&ty| importer.import(types, ty)).collect(),
        });
    }
    subroutines.sort_by_key(|subroutine| subroutine.index);
    subroutines
}

fn check_not_overloaded(subroutines: &[&Node], nodes: &Nodes, definitions: &Definitions, reporter: &Reporter) {
    let mut by_name = FxHashMap::default();
    for &node in subroutines {
        by_name.entry(&node.signature.name).or_insert(node);
    }
    // A second definition of one function has been reported as that.
    for node in nodes.values().iter().filter(|node| definitions[node.id] == Some(node.id)) {
        if let Some(subroutine) = by_name.get(&node.signature.name)
            && subroutine.id != node.id
        {
            let message = format!("`{}` is a subroutine, so it cannot be overloaded", node.signature.name);
            reporter.conflict(node.span(), subroutine.span(), codes::SUBROUTINE_CONFLICT, message);
        }
    }
}
