//! The rule that samplers of different types may not share a texture unit.
//!
//! An array of samplers is active as a whole, and its elements start at unit 0. An application that reads only
//! `maps[0]` has no reason to set `maps[1]`, so only the elements that code can read count.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Executable;
use crate::linker::{Interface, LinkedProgram, Resource, UniformElement};
use crate::nir::{Op, Shader, Value};

/// Stands in a name for a subscript that is chosen at run time.
const ANY_ELEMENT: &str = "*";

/// Says which samplers of different types share a texture unit.
pub(super) fn conflict<'a>(executables: impl IntoIterator<Item = &'a Executable>) -> Option<String> {
    let mut users = FxHashMap::<u32, &Resource>::default();
    for executable in executables {
        for element in executable.code.samplers_read() {
            let sampler = &executable.resources()[Interface::Uniform][element.uniform as usize];
            let unit = executable.unit(element);
            if let Some(other) = users.insert(unit, sampler).filter(|other| other.ty != sampler.ty) {
                let [first, second] = [other, sampler].map(|it| format!("{} `{}`", it.type_name(), it.name));
                return Some(format!("{first} and {second} both use texture unit {unit}"));
            }
        }
    }
    None
}

/// The samplers that some code of a program can read, in the order of the resource list.
pub(super) fn read_by(linked: &LinkedProgram) -> Vec<UniformElement> {
    let mut read = Vec::new();
    for stage in linked.stages.iter().filter(|stage| !stage.tables.samplers.is_empty()) {
        let patterns = patterns(&stage.shader);
        for &element in &stage.tables.samplers {
            let name = element_name(&linked.resources[Interface::Uniform][element.uniform as usize], element.element);
            if patterns.iter().any(|pattern| matches(pattern, &name)) {
                read.push(element);
            }
        }
    }
    read.sort_unstable_by_key(|element| element.unit);
    read.dedup();
    read
}

fn element_name(sampler: &Resource, element: u32) -> String {
    match sampler.name.strip_suffix("[0]") {
        Some(array) => format!("{array}[{element}]"),
        None => sampler.name.to_string(),
    }
}

/// The name of each sampler that the code reaches, such as `lights[*].maps[1]`.
fn patterns(shader: &Shader) -> FxHashSet<String> {
    let code = shader.main();
    let is_sampler = |&value: &Value| code.op(value).deref_type().is_some_and(|ty| ty.as_sampler().is_some());
    let samplers = code.body().iter().copied().filter(is_sampler);
    samplers.filter_map(|deref| pattern(shader, deref)).collect()
}

fn pattern(shader: &Shader, deref: Value) -> Option<String> {
    let code = shader.main();
    if let Op::DerefVar(variable, _) = code.op(deref) {
        return Some(shader.variables[variable].name.to_string());
    }
    let parent = pattern(shader, code.deref_parent(deref)?)?;
    if let Some(member) = code.deref_member(&shader.types, deref) {
        return Some(format!("{parent}.{}", member.name));
    }
    let index = code.operands(deref).get(1).and_then(|&index| code.constant_index(index));
    Some(index.map_or_else(|| format!("{parent}[{ANY_ELEMENT}]"), |index| format!("{parent}[{index}]")))
}

fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split(['[', ']']).zip(name.split(['[', ']']));
    parts.all(|(wanted, found)| wanted == found || wanted == ANY_ELEMENT)
}
