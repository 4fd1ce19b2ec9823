//! A short notation for any serializable payload, so that a new opcode or qualifier needs no work in the text form.
//!
//! A structure is `(field=value, ...)` without the fields that have their default, a variant is `Name` or
//! `Name(value, ...)`, a list is `[a, b]`, and a set of flags is `A|B`.

use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Tree, json};

use super::cursor::{Cursor, Parsed, is_word_char};

const MAX_DEPTH: usize = 16;

/// The defaults of the fields of opcodes' payloads and of the shader's tables, at any depth.
pub(super) static COMMON: LazyLock<Tree> = LazyLock::new(|| {
    json!({
        "slots": 1, "component": 0, "scalar": "Float", "interpolation": null, "sampling": "Center", "index": 0,
        "arrayed": false, "shadow": false, "texel": "Float", "base": 0, "count": 1, "access": "", "format": null,
        "per_vertex": false, "indirect": false, "stream": 0, "clip": 0, "cull": 0, "length": 1,
    })
});

pub(super) fn tree(item: &impl Serialize) -> Tree {
    serde_json::to_value(item).unwrap_or_default()
}

/// The name and payload of an enum's variant that has one.
pub(super) fn as_variant(fields: &Map<String, Tree>) -> Option<(&String, &Tree)> {
    fields.iter().next().filter(|(name, _)| name.starts_with(char::is_uppercase))
}

/// The defaults for what lies inside a field.
fn inside<'a>(defaults: &'a Tree, field: &str) -> &'a Tree {
    defaults.get(field).filter(|inner| inner.is_object()).unwrap_or(&COMMON)
}

/// A word as it is, and anything else in quotes.
pub(super) fn quote(name: &str) -> String {
    if !name.is_empty() && name.chars().all(is_word_char) { name.into() } else { Tree::from(name).to_string() }
}

fn write(tree: &Tree, defaults: &Tree) -> String {
    match tree {
        Tree::String(text) => quote(&text.replace(" | ", "|")),
        Tree::Array(items) => format!("[{}]", join(items.iter().map(|item| write(item, defaults)))),
        Tree::Object(fields) => match as_variant(fields) {
            Some((name, payload)) => format!("{name}({})", arguments(payload, defaults)),
            None => format!("({})", arguments(tree, defaults)),
        },
        scalar => scalar.to_string(),
    }
}

pub(super) fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// What goes between a payload's parentheses.
pub(super) fn arguments(payload: &Tree, defaults: &Tree) -> String {
    match payload {
        Tree::Object(fields) if as_variant(fields).is_none() => {
            let mut stated: Vec<_> = fields.iter().filter(|&(name, value)| defaults.get(name) != Some(value)).collect();
            stated.sort_by_key(|&(name, _)| name);
            join(stated.into_iter().map(|(name, value)| format!("{name}={}", write(value, inside(defaults, name)))))
        }
        Tree::Array(items) if items.len() > 1 => join(items.iter().enumerate().map(|(index, item)| {
            if index + 1 == items.len() && item.is_object() { arguments(item, defaults) } else { write(item, defaults) }
        })),
        other => write(other, defaults),
    }
}

/// Reads a payload, after its opening parenthesis.
pub(super) fn read_arguments(cursor: &mut Cursor<'_>, depth: usize) -> Parsed<Tree> {
    let (mut items, mut fields) = (Vec::new(), Map::new());
    cursor.list(")", |cursor| {
        match read(cursor, depth + 1)? {
            Tree::String(name) if cursor.eat("=") => drop(fields.insert(name, read(cursor, depth + 1)?)),
            item => items.push(item),
        }
        Ok(())
    })?;
    if !fields.is_empty() || items.is_empty() {
        items.push(fields.into());
    }
    Ok(if items.len() == 1 { items.remove(0) } else { items.into() })
}

fn read(cursor: &mut Cursor<'_>, depth: usize) -> Parsed<Tree> {
    if depth > MAX_DEPTH {
        return Err("the payload nests too deeply".into());
    } else if cursor.eat("[") {
        return cursor.list("]", |cursor| read(cursor, depth + 1)).map(Tree::Array);
    } else if cursor.eat("(") {
        return read_arguments(cursor, depth);
    }
    let word = cursor.name()?;
    if cursor.eat("(") {
        return Ok(json!({ word: read_arguments(cursor, depth)? }));
    }
    Ok(serde_json::from_str(&word).unwrap_or(Tree::String(word)))
}

/// The item that a tree describes, with these defaults for the fields that it leaves out.
pub(super) fn build<T: Serialize + DeserializeOwned>(stated: &Tree, defaults: &Tree) -> Parsed<T> {
    let mut filled = stated.clone();
    fill(&mut filled, defaults);
    let item = serde_json::from_value(filled).map_err(|error| error.to_string())?;
    unknown_field(stated, &tree(&item)).map_or(Ok(item), |name| Err(format!("unknown field `{}`", name.escape_debug())))
}

fn fill(tree: &mut Tree, defaults: &Tree) {
    match tree {
        Tree::Array(items) => items.iter_mut().for_each(|item| fill(item, defaults)),
        Tree::Object(fields) => {
            fields.iter_mut().for_each(|(name, value)| fill(value, inside(defaults, name)));
            for (name, default) in defaults.as_object().filter(|_| as_variant(fields).is_none()).into_iter().flatten() {
                fields.entry(name).or_insert_with(|| default.clone());
            }
        }
        _ => {}
    }
}

fn unknown_field<'a>(stated: &'a Tree, known: &Tree) -> Option<&'a str> {
    match stated {
        Tree::Array(items) => items.iter().enumerate().find_map(|(index, item)| unknown_field(item, known.get(index)?)),
        Tree::Object(fields) => fields.iter().find_map(|(name, value)| match known.get(name) {
            Some(known) => unknown_field(value, known),
            None => Some(name.as_str()),
        }),
        _ => None,
    }
}
