//! An editor on a fresh folder. In a text that names a place, `|` marks the cursor.

use std::collections::HashMap;
use std::path::PathBuf;

use lsp_server::{Message, ResponseError};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::client::{Client, uri};

pub struct Editor {
    pub client: Client,
    folder: tempfile::TempDir,
    buffers: HashMap<String, (i32, String)>,
    /// The latest diagnostics of each file.
    published: HashMap<String, Value>,
    pub shown: Vec<String>,
}

fn position(before: &str) -> Value {
    let line = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    (0..=text.len()).filter(|&at| text.is_char_boundary(at)).find(|&at| position(&text[..at]) == *wanted).unwrap()
}

impl Editor {
    pub fn on(files: &[(&str, &str)]) -> Self {
        Self::with(files, &[], json!({ "capabilities": {} }))
    }

    pub fn with(files: &[(&str, &str)], flags: &[&str], initialization: Value) -> Self {
        let editor = Self {
            client: Client::start(flags, initialization),
            folder: tempfile::tempdir().unwrap(),
            buffers: HashMap::new(),
            published: HashMap::new(),
            shown: Vec::new(),
        };
        for (name, text) in files {
            editor.write(name, text);
        }
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("my shädérs").join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.path(name))
    }

    fn name_of(&self, uri: &Value) -> String {
        let path = percent_decode_str(uri.as_str().unwrap()).decode_utf8().unwrap();
        path.split_once("my shädérs/").unwrap().1.into()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        self.buffers
            .get(name)
            .map_or_else(|| std::fs::read_to_string(self.path(name)).unwrap(), |(_, text)| text.clone())
    }

    pub fn open(&mut self, name: &str) {
        if !self.buffers.contains_key(name) {
            self.open_with(name, &self.text(name));
        }
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        self.buffers.insert(name.into(), (1, text.into()));
        let item = json!({ "uri": self.uri(name), "languageId": "glsl", "version": 1, "text": text });
        self.client.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Changes the first `old` in a buffer, and does not save it.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        self.open(name);
        let uri = self.uri(name);
        let (version, text) = self.buffers.get_mut(name).unwrap();
        let start = text.find(old).unwrap();
        let range = json!({ "start": position(&text[..start]), "end": position(&text[..start + old.len()]) });
        text.replace_range(start..start + old.len(), new);
        *version += 1;
        let change = json!({
            "textDocument": { "uri": uri, "version": version },
            "contentChanges": [{ "range": range, "text": new }],
        });
        self.client.notify("textDocument/didChange", change);
    }

    pub fn tell_of_change_on_disk(&mut self, name: &str) {
        let changes = json!({ "changes": [{ "uri": self.uri(name), "type": 2 }] });
        self.client.notify("workspace/didChangeWatchedFiles", changes);
    }

    pub fn configure(&mut self, settings: Value) {
        self.client.notify("workspace/didChangeConfiguration", json!({ "settings": { "glslink": settings } }));
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.client.receive() {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(it) if it.method == "window/showMessage" => {
                self.shown.push(it.params["message"].as_str().unwrap().into());
            }
            Message::Notification(it) => _ = self.published.insert(self.name_of(&it.params["uri"]), it.params),
            Message::Request(_) => {}
        }
        None
    }

    pub fn response(&mut self) -> Result<Value, ResponseError> {
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        self.client.ask(method, parameters);
        self.response()
    }

    /// The parameters of a request at a place, such as `col|or`, in a file that this opens.
    pub fn at(&mut self, name: &str, place: &str) -> Value {
        self.open(name);
        let text = self.text(name);
        let cursor = text.find(&place.replace('|', "")).expect(place) + place.find('|').unwrap();
        let position = position(&text[..cursor]);
        json!({
            "textDocument": { "uri": self.uri(name) },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        })
    }

    pub fn ask(&mut self, method: &str, name: &str, place: &str) -> Value {
        let parameters = self.at(name, place);
        self.request(&format!("textDocument/{method}"), parameters).unwrap()
    }

    /// Such as `a.frag:3 color`: the file, the line, and the text in the range.
    pub fn show(&self, place: &Value) -> String {
        let name = self.name_of(&place["uri"]);
        let line = place["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{name}:{line} {}", self.text_in(&name, &place["range"])).trim_end().into()
    }

    fn text_in(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    /// Waits until a file has these diagnostics, each as its code or else its message, and the text that it marks.
    #[track_caller]
    pub fn expect(&mut self, name: &str, expected: &[(&str, &str)]) -> Vec<Value> {
        loop {
            let version = json!(self.buffers.get(name).map(|(version, _)| version));
            if let Some(latest) = self.published.get(name).filter(|latest| latest["version"] == version) {
                let all = latest["diagnostics"].as_array().unwrap();
                let fits = |(found, (what, text)): (&Value, &(&str, &str))| {
                    let is_that = found["code"] == *what || found["message"].as_str().unwrap().contains(what);
                    is_that && self.text_in(name, &found["range"]) == *text
                };
                if all.len() == expected.len() && all.iter().zip(expected).all(fits) {
                    return all.clone();
                }
                println!("{name} does not yet have {expected:?}, but {}", latest["diagnostics"]);
            }
            self.receive();
        }
    }

    /// Makes the edits of a rename or a fix in the buffers.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name_of(&json!(uri));
            let old = self.text(&name);
            let mut edits: Vec<&Value> = edits.as_array().unwrap().iter().collect();
            edits.sort_by_key(|edit| offset(&old, &edit["range"]["start"]));
            let mut new = old.clone();
            for edit in edits.into_iter().rev() {
                let bytes = offset(&old, &edit["range"]["start"])..offset(&old, &edit["range"]["end"]);
                new.replace_range(bytes, edit["newText"].as_str().unwrap());
            }
            self.replace(&name, &old, &new);
        }
    }

    /// Takes the code action of this title at a place.
    pub fn act(&mut self, name: &str, place: &str, title: &str) {
        let actions = self.ask("codeAction", name, place);
        let action = actions.as_array().unwrap().iter().find(|action| action["title"] == title);
        match action.unwrap_or_else(|| panic!("no `{title}` among {actions}")) {
            action if action["edit"].is_object() => self.apply(&action["edit"]),
            action => _ = self.request("workspace/executeCommand", action["command"].clone()).unwrap(),
        }
    }
}

/// One field of each object in a list.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
}
