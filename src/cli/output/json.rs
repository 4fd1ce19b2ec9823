//! `--format json`: one object a line.

use glslink::Diagnostic;
use glslink::diagnostics::{Edit, Location};
use glslink::linker::{Interface, Property, Resource, Resources};
use glslink::tree::OptionValue;
use serde_json::{Map, Value, json};

use crate::cli::emit::{EmittedStage, IoSize};
use crate::cli::input::Subject;
use crate::cli::job::Report;

pub fn render(report: &Report) -> String {
    let Subject { name, files, target, variant, options } = &report.subject;
    let mut line = json!({ "program": name, "files": files, "target": target, "variant": variant });
    if let Some(options) = options {
        line["options"] = self::options(options);
    }
    line["status"] = report.status.to_string().into();
    if let Some(text) = &report.preprocessed {
        line["preprocessed"] = text.as_str().into();
    }
    line["diagnostics"] = report.diagnostics.iter().map(diagnostic).collect();
    if let Some(text) = &report.printed {
        line["print_after"] = text.as_str().into();
    }
    if let Some(program) = &report.reflected {
        line["resources"] = resources(&program.resources);
        line["limits"] = json!(program.limits);
    }
    if !report.stages.is_empty() {
        line["stages"] = report.stages.iter().map(stage).collect();
        line["varyings"] = json!(report.varyings);
    }
    format!("{line}\n")
}

pub fn options(options: &[(String, OptionValue)]) -> Value {
    let value = |value: &OptionValue| match value {
        OptionValue::Switch(is_on) => Value::from(*is_on),
        other => other.to_string().into(),
    };
    options.iter().map(|(name, it)| (name.as_str(), value(it))).collect()
}

fn stage(stage: &EmittedStage) -> Value {
    let size = |IoSize { slots, components }| json!({ "slots": slots, "components": components });
    let mut object = json!({
        "stage": stage.stage.name(),
        "inputs": size(stage.inputs),
        "outputs": size(stage.outputs),
        "instructions": stage.instructions,
    });
    for (key, text) in [("file", &stage.file), ("ir", &stage.ir)] {
        if let Some(text) = text {
            object[key] = text.as_str().into();
        }
    }
    object
}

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

fn diagnostic(diagnostic: &Diagnostic) -> Value {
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

fn resources(resources: &Resources) -> Value {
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
