//! What must not end the server, and what it must not do.

use serde_json::json;

use crate::editor::Editor;
use crate::{FRAGMENT, VERTEX};

#[test]
fn a_broken_description_is_shown_until_it_is_mended() {
    let mut editor = Editor::on(&[("glslink.toml", "tarjets = []"), ("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    editor.open("a.frag");
    editor.expect("glslink.toml", &[("configuration", "tarjets")]);
    editor.expect("a.frag", &[("cannot be checked", "")]);
    assert!(editor.ask("hover", "a.frag", "|uv").to_string().contains("in vec2 uv"));

    editor.write("glslink.toml", "");
    editor.tell_of_change_on_disk("glslink.toml");
    editor.expect("a.frag", &[]);
    editor.expect("glslink.toml", &[]);

    editor.replace("glslink.toml", "", "[source]\nprelude = ['gone.glsl']");
    editor.expect("glslink.toml", &[("configuration", "'gone.glsl'")]);
    assert!(editor.client.shut_down().success());
}

#[test]
fn files_and_folders_may_go_and_come() {
    let including = FRAGMENT.replace("in vec2 uv;", "#include \"uv.glsl\"");
    let mut editor = Editor::on(&[("a.vert", VERTEX), ("a.frag", &including), ("uv.glsl", "in vec2 uv;")]);
    editor.open("a.frag");
    editor.expect("a.frag", &[]);
    std::fs::remove_file(editor.path("uv.glsl")).unwrap();
    editor.tell_of_change_on_disk("uv.glsl");
    editor.expect("a.frag", &[("include", "\"uv.glsl\"")]);
    editor.write("uv.glsl", "in vec2 uv;");
    editor.tell_of_change_on_disk("uv.glsl");
    editor.expect("a.frag", &[]);

    std::fs::remove_dir_all(editor.path("")).unwrap();
    editor.replace("a.frag", "#include \"uv.glsl\"", "");
    editor.expect("a.frag", &[("undeclared", "uv")]);
    assert!(editor.client.shut_down().success());
}

#[test]
fn a_filter_runs_only_with_the_flag() {
    let files = [("glslink.toml", "[source]\nfilter = ['sh', '-c', 'touch ran; cat \"$0\"']"), ("a.frag", FRAGMENT)];
    let asking = json!({ "capabilities": {}, "initializationOptions": { "allowFilter": true } });
    let mut editor = Editor::with(&files, &[], asking.clone());
    editor.open("a.frag");
    editor.expect("a.frag", &[("--allow-filter", "")]);
    assert!(!editor.path("ran").exists());

    let mut editor = Editor::with(&files, &["--allow-filter"], asking);
    editor.open("a.frag");
    editor.expect("a.frag", &[]);
    assert!(editor.path("ran").exists());
}

#[test]
fn wrong_messages_get_errors() {
    let mut editor = Editor::on(&[("a.frag", FRAGMENT)]);
    assert_eq!(editor.request("textDocument/formatting", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 3 })).unwrap_err().code, -32602);
    editor.client.notify("textDocument/didChange", json!(null));
    let untitled = json!({ "uri": "untitled:1", "languageId": "glsl", "version": 1, "text": "" });
    editor.client.notify("textDocument/didOpen", json!({ "textDocument": untitled }));

    let mut far = editor.at("a.frag", "|");
    far["position"] = json!({ "line": 1000, "character": 1000 });
    assert_eq!(editor.request("textDocument/hover", far).unwrap(), json!(null));
    assert_eq!(editor.shown.len(), 1);
    assert!(editor.client.shut_down().success());
}

/// The filter holds the server up until the test has sent all that it wants to.
#[test]
fn stale_work_is_not_done() {
    let filter = "echo run >> runs; until [ -e go ]; do sleep 0.01; done; cat \"$0\"";
    let description = format!("[source]\nfilter = ['sh', '-c', '{filter}']");
    let files = [("glslink.toml", &*description), ("a.frag", FRAGMENT)];
    let mut editor = Editor::with(&files, &["--allow-filter"], json!({ "capabilities": {} }));
    let place = editor.at("a.frag", "|uv");
    let id = editor.client.ask("textDocument/references", place);
    editor.client.notify("$/cancelRequest", json!({ "id": id }));
    for _ in 0..50 {
        editor.replace("a.frag", "void", "void ");
    }
    editor.write("go", "");
    assert_eq!(editor.response().unwrap_err().code, -32800);
    editor.expect("a.frag", &[]);
    assert!(editor.text("runs").lines().count() < 25);
}

#[test]
fn every_request_is_answered_at_every_stage_of_typing() {
    let text = "#version 330\n#define F(x) (x.rgb /* é */)\nstruct S { vec4 v[2]; };\nuniform B { S s; } b;\n\
        #if 0\nx\n#endif\nout vec3 c;\nvoid main() { for (int i = 0; i < 2; i++) { c = max(F(b.s.v[i]), .5); } }";
    let mut editor = Editor::on(&[("a.frag", "")]);
    for (end, letter) in text.char_indices() {
        editor.replace("a.frag", &text[..end], &text[..end + letter.len_utf8()]);
        let place = format!("{}|", editor.text("a.frag"));
        let methods: &[&str] = match letter {
            '.' | '(' | '{' | ';' => &["completion", "signatureHelp", "codeAction", "documentSymbol"],
            _ => &["hover", "definition", "references"],
        };
        for method in methods {
            editor.ask(method, "a.frag", &place);
        }
    }
    editor.expect("a.frag", &[("skipped in", "x")]);
    assert_eq!(editor.shown, [""; 0]);
}
