//! The JSON schema of `glslink.toml` lists what glslink itself takes.

use std::collections::BTreeSet;
use std::sync::Arc;

use glslink::Target;
use glslink::diagnostics::Code;
use glslink::tree::{Disk, Settings, Workspace};
use serde_json::Value;

fn schema() -> Value {
    serde_json::from_str(include_str!("../../editors/glslink.schema.json")).unwrap()
}

/// The words that the error for a wrong one offers in its place.
fn expected_in(description: &str) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("glslink.toml"), description).unwrap();
    let error = Workspace::new(Arc::new(Disk), Settings::default()).in_folder(folder.path()).err().unwrap().to_string();
    error.split_once("expected").unwrap().1.split('`').skip(1).step_by(2).map(String::from).collect()
}

fn keys(table: &Value) -> BTreeSet<String> {
    table["properties"].as_object().unwrap().keys().cloned().collect()
}

fn words(list: &Value) -> BTreeSet<String> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap().into()).collect()
}

#[test]
fn it_has_every_key() {
    let schema = schema();
    let parts = &schema["definitions"];
    assert_eq!(keys(&schema), expected_in("wrong = 1"));
    assert_eq!(keys(&parts["programs"]), expected_in("[[programs]]\nwrong = 1"));
    assert_eq!(keys(&parts["layer"]), expected_in("[variants.a]\nwrong = 1"));
    assert_eq!(keys(&parts["replacement"]), expected_in("[[source.replace]]\nwrong = 1"));
    assert_eq!(words(&schema["properties"]["preset"]["enum"]), expected_in("preset = 'wrong'"));
}

#[test]
fn it_has_every_code_and_target() {
    let parts = &schema()["definitions"];
    assert_eq!(words(&parts["code"]["enum"]), Code::all().map(|code| code.name().into()).collect());
    assert_eq!(words(&parts["target"]["anyOf"][0]["enum"]), Target::all().map(|it| it.name().into()).collect());
}
