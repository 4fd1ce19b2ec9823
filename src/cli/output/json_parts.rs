//! Diagnostics and resources as JSON. The npm package includes this file, so it uses nothing of the command.

use glslink::Diagnostic;
use glslink::diagnostics::{Edit, Location};
use glslink::linker::{Interface, Property, Resource, Resources};
use serde_json::{Map, Value, json};

fn located(mut object: Value, location: Option<&Location>) -> Value {
    object["file"] = location.map(|at| at.source().name()).into();
    object["line"] = location.map(Location::line).into();
    object["column"] = location.map(Location::column).into();
    object
}

fn edit(Edit { location, replacement, .. }: &Edit) -> Value {
    let old = &location.source().text()[location.range()];
    located(json!({ "old": old, "new": replacement }), Some(location))
}

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let Diagnostic { severity, code, message, location, related, help, fix, .. } = diagnostic;
    let object = json!({ "severity": severity.to_string(), "code": code.name(), "message": message });
    let mut object = located(object, location.as_ref());
    object["related"] =
        related.iter().map(|other| located(json!({ "message": other.message }), Some(&other.location))).collect();
    if let Some(help) = help {
        object["help"] = help.as_str().into();
    }
    if !fix.is_empty() {
        object["fix"] = fix.iter().map(edit).collect();
    }
    object
}

pub fn resources(resources: &Resources) -> Value {
    let list = |(interface, list): (Interface, &[Resource])| {
        (interface.name(), list.iter().map(|one| resource(interface, one)).collect::<Value>())
    };
    resources.iter().map(list).collect()
}

fn resource(interface: Interface, resource: &Resource) -> Value {
    let mut object = Map::new();
    if interface.has_names() {
        object.insert("name".into(), resource.name.as_str().into());
    }
    for &property in interface.properties() {
        object.insert(property.name().into(), resource.property(property).into());
        if property == Property::Type {
            object.insert("type_name".into(), resource.type_name().into());
        }
    }
    if interface.has_references() {
        object.insert("referenced_by".into(), resource.referenced_by.iter().map(|stage| stage.name()).collect());
    }
    if let Some(stages) = resource.used_by {
        object.insert("used_by".into(), stages.iter().map(|stage| stage.name()).collect());
    }
    object.into()
}
