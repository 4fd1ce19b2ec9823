//! `--format json`: one object a line.

use glslink::tree::OptionValue;
use serde_json::{Value, json};

use super::json_parts::{diagnostic, resources};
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
