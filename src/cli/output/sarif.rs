//! `--format sarif`: one SARIF 2.1.0 log for the whole run.

use std::path::Path;

use glslink::diagnostics::{Code, Edit, Location};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::finding::{Finding, with_setting};
use super::{json, repository};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log<'a>(findings: impl Iterator<Item = &'a Finding> + Clone) -> Value {
    let used: Vec<Code> = Code::all().filter(|&code| findings.clone().any(|it| it.diagnostic.code == code)).collect();
    let rule = |code: &Code| json!({ "id": code.name(), "shortDescription": message(code.rule()), "help": message(code.section()) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "glslink",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": used.iter().map(rule).collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": findings.map(result).collect::<Value>(),
        }],
    })
}

/// In SARIF's plain text, braces mark placeholders and brackets mark links.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]") })
}

fn result(Finding { diagnostic, subjects }: &Finding) -> Value {
    let found = with_setting(diagnostic, subjects);
    let help = found.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let related =
        found.related.iter().enumerate().map(
            |(id, it)| json!({ "id": id, "physicalLocation": place(&it.location), "message": message(&it.message) }),
        );
    let programs = subjects.iter().map(|it| {
        let mut program = json!({ "program": it.name, "target": it.target, "variant": it.variant });
        if let Some(options) = &it.options {
            program["options"] = json::options(options);
        }
        program
    });
    let mut result = json!({
        "ruleId": found.code.name(),
        "level": found.severity.to_string(),
        "message": message(&(found.message.clone() + &help)),
        "locations": found.location.iter().map(|at| json!({ "physicalLocation": place(at) })).collect::<Value>(),
        "relatedLocations": related.collect::<Value>(),
        "properties": { "programs": programs.collect::<Value>() },
    });
    if let Some(fix) = fix(&found.fix) {
        result["fixes"] = json!([fix]);
    }
    result
}

/// A diagnostic's edits are all in one file.
fn fix(edits: &[Edit]) -> Option<Value> {
    let file = &place(&edits.first()?.location)["artifactLocation"];
    let replacement = |edit: &Edit| json!({ "deletedRegion": place(&edit.location)["region"], "insertedContent": { "text": edit.replacement } });
    Some(
        json!({ "artifactChanges": [{ "artifactLocation": file, "replacements": edits.iter().map(replacement).collect::<Value>() }] }),
    )
}

fn place(at: &Location) -> Value {
    let path = repository::path(at);
    let end = repository::end(at);
    let scheme = if Path::new(&path).is_absolute() { "file://" } else { "" };
    json!({
        "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(&path, NOT_IN_A_PATH)) },
        "region": { "startLine": at.line(), "startColumn": at.column(), "endLine": end.line(), "endColumn": end.column() },
    })
}
