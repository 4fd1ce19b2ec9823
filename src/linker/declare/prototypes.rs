//! Finds the definition of each prototype among the other objects of its stage.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::calls::{Definitions, Node, Nodes};
use super::overloads::{Overload, best_match};
use super::stage::{DeclaredObject, ObjectId};
use crate::diagnostics::codes;
use crate::linker::compare::{Strictness, type_difference};
use crate::linker::reporter::Reporter;
use crate::nir::{SideTable, Type, Types};

/// What makes two declarations the same function, in the program's types.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    name: &'a str,
    parameters: Vec<Type>,
}

/// One object's declaration of a function.
#[derive(Clone, Copy)]
struct Declaration<'a> {
    node: &'a Node<'a>,
    result: Type,
}

pub(super) fn match_prototypes(
    nodes: &Nodes,
    objects: &mut SideTable<ObjectId, DeclaredObject>,
    types: &mut Types,
    reporter: &Reporter,
) -> Definitions {
    let mut definitions: Definitions =
        nodes.values().iter().map(|node| node.signature.defined.then_some(node.id)).collect();
    if objects.bound() == 1 {
        return definitions;
    }

    let mut functions = IndexMap::<Identity, SmallVec<[Declaration; 2]>, FxBuildHasher>::default();
    for node in nodes.values().iter().filter(|node| !node.is_initializer()) {
        let importer = &mut objects[node.object_id].importer;
        let parameters = node.signature.parameters.iter().map(|parameter| importer.import(types, parameter.ty));
        let identity = Identity { name: &node.signature.name, parameters: parameters.collect() };
        let result = importer.import(types, node.signature.result);
        functions.entry(identity).or_default().push(Declaration { node, result });
    }

    let mut defined_overloads = FxHashMap::<&str, Vec<Overload>>::default();
    for (Identity { name, parameters }, declarations) in &functions {
        if let Some(Declaration { node, result }) = definition_among(declarations) {
            defined_overloads.entry(name).or_default().push(Overload { node, parameters, result });
        }
    }

    for (Identity { name, parameters }, declarations) in &functions {
        if let Some(definition) = definition_among(declarations) {
            for &other in declarations.iter().filter(|other| other.node.id != definition.node.id) {
                definitions[other.node.id] = Some(definition.node.id);
                check_against_definition(other, definition, types, reporter);
            }
        } else if let Some(candidates) = defined_overloads.get(name) {
            for &Declaration { node, result } in declarations {
                definitions[node.id] = best_match(&Overload { node, parameters, result }, candidates);
            }
        }
    }
    definitions
}

fn definition_among<'a>(declarations: &[Declaration<'a>]) -> Option<Declaration<'a>> {
    declarations.iter().copied().find(|declaration| declaration.node.signature.defined)
}

fn check_against_definition<'a>(
    other: Declaration<'a>,
    definition: Declaration<'a>,
    types: &Types,
    reporter: &Reporter,
) {
    let directions = |node: &'a Node| node.signature.parameters.iter().map(|parameter| parameter.direction);
    let strictness = Strictness { struct_names: true, precision: false };
    let (code, fault) = if other.node.signature.defined {
        (codes::FUNCTION_DEFINED_TWICE, "is also defined")
    } else if type_difference(types, definition.result, other.result, strictness).is_some() {
        (codes::PROTOTYPE_MISMATCH, "has another return type")
    } else if !directions(other.node).eq(directions(definition.node)) {
        (codes::PROTOTYPE_MISMATCH, "has other parameter qualifiers")
    } else {
        return;
    };
    let name = &other.node.signature.name;
    let message = format!("function `{name}` {fault} in another {} shader", other.node.object.ir.stage);
    reporter.conflict(other.node.span(), definition.node.span(), code, message);
}
