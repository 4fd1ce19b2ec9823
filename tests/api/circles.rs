//! The modules inside a folder form layers: none uses another that leads back to it.
//!
//! A module counts as using its children, so a child may not name an item of its parent, nor one that the parent
//! only exports again.

use std::collections::BTreeMap;
use std::path::Path;

use petgraph::graph::DiGraph;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

const FOLDERS: [&str; 4] = ["cli", "tree", "capi", "spirv"];

/// A path from the crate's root, such as `["cli", "output"]`.
type ModulePath = Vec<String>;

/// The source of each module of a folder in `src`.
fn modules_of(folder: &str) -> BTreeMap<ModulePath, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root.join(folder)) {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|extension| extension == "rs") {
            let stem = file.strip_prefix(&root).unwrap().with_extension("");
            let parts = stem.iter().map(|part| part.to_str().unwrap().to_owned());
            modules.insert(parts.filter(|part| part != "mod").collect(), std::fs::read_to_string(&file).unwrap());
        }
    }
    modules
}

/// Adds to `found` each path in the tokens that starts at `crate` or `super`, as seen from the module `inside`.
fn find_paths(stream: TokenStream, inside: &[String], found: &mut Vec<ModulePath>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (position, token) in tokens.iter().enumerate() {
        match (token, &tokens[..position]) {
            (TokenTree::Group(body), [.., TokenTree::Ident(keyword), name]) if keyword == "mod" => {
                find_paths(body.stream(), &[inside, &[name.to_string()]].concat(), found);
            }
            (TokenTree::Group(group), _) => find_paths(group.stream(), inside, found),
            (TokenTree::Ident(word), before) if word == "crate" || word == "super" => {
                let continues_a_path = matches!(before, [.., a, b] if is_colon(a) && is_colon(b));
                // As in `pub(super)` or `pub(in crate::capi)`.
                let is_visibility = !tokens.get(position + 1).is_some_and(is_colon)
                    || matches!(before, [TokenTree::Ident(keyword)] if keyword == "in");
                if !continues_a_path && !is_visibility {
                    follow(&tokens[position..], inside.to_vec(), found);
                }
            }
            _ => {}
        }
    }
}

/// Follows the path that the tokens start with, and each branch if it ends in braces.
fn follow(tokens: &[TokenTree], mut path: ModulePath, found: &mut Vec<ModulePath>) {
    match tokens.first() {
        Some(TokenTree::Group(branches)) if branches.delimiter() == Delimiter::Brace => {
            let branches: Vec<TokenTree> = branches.stream().into_iter().collect();
            for branch in branches.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty()) {
                follow(branch, path.clone(), found);
            }
            return;
        }
        Some(TokenTree::Ident(word)) if word == "crate" => path.clear(),
        Some(TokenTree::Ident(word)) if word == "super" => _ = path.pop(),
        Some(TokenTree::Ident(word)) => path.push(word.to_string()),
        _ => {}
    }
    match tokens {
        [_, a, b, rest @ ..] if is_colon(a) && is_colon(b) => follow(rest, path, found),
        _ => found.push(path),
    }
}

fn is_colon(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':')
}

/// Each set of modules that use each other.
fn circles(modules: &BTreeMap<ModulePath, String>) -> Vec<Vec<String>> {
    let mut uses = DiGraph::new();
    let nodes: BTreeMap<_, _> = modules.keys().map(|module| (module, uses.add_node(module.join("::")))).collect();
    // The innermost module that a path leads into, unless it leaves the folder. An inner one sorts later.
    let owner = |path: &[String]| nodes.iter().rfind(|(module, _)| path.starts_with(module)).map(|(_, &node)| node);
    for (module, source) in modules {
        if let Some(parent) = owner(&module[..module.len() - 1]) {
            uses.add_edge(parent, nodes[module], ());
        }
        let mut paths = Vec::new();
        find_paths(source.parse().unwrap(), module, &mut paths);
        for used in paths.iter().filter_map(|path| owner(path)) {
            uses.add_edge(nodes[module], used, ());
        }
    }
    let mut circles = Vec::new();
    for mut component in petgraph::algo::tarjan_scc(&uses) {
        if component.len() > 1 {
            component.sort();
            circles.push(component.iter().map(|&node| uses[node].clone()).collect());
        }
    }
    circles
}

#[test]
fn no_modules_use_each_other() {
    for folder in FOLDERS {
        let modules = modules_of(folder);
        assert!(modules.len() > 1, "{folder}");
        assert_eq!(circles(&modules), Vec::<Vec<String>>::new());
    }
}

#[test]
fn a_circle_is_found_however_it_is_spelled() {
    let circles_with = |low: &str| {
        let sources = [("top", ""), ("top::high", "use super::low::Item;"), ("top::low", low)];
        let modules = sources.map(|(path, source)| (path.split("::").map(String::from).collect(), source.into()));
        circles(&modules.into())
    };
    for low in [
        "use super::high::Item;",
        "use super::{high as other};",
        "use crate::{elsewhere, top::{high::{self, Item}}};",
        "fn call() { crate::top::high::call() }",
        "mod inner { use super::super::high::*; }",
    ] {
        assert_eq!(circles_with(low), [["top::high", "top::low"]], "{low}");
    }
    assert_eq!(circles_with("use super::Exported;"), [["top", "top::high", "top::low"]]);
    for low in ["pub(super) struct Item;", "// super::high", "mod tests { use super::*; }", "use crate::high;"] {
        assert!(circles_with(low).is_empty(), "{low}");
    }
}
