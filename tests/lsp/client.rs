//! Speaks to `glslink lsp` as an editor does. The benchmark uses it too.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    server: Child,
    messages: Receiver<Message>,
    last_id: i32,
}

pub fn uri(path: &Path) -> String {
    format!("file://{}", utf8_percent_encode(path.to_str().unwrap(), NON_ALPHANUMERIC)).replace("%2F", "/")
}

impl Client {
    pub fn start(flags: &[&str], initialization: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glslink"));
        let mut server = command.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output)
                && sender.send(message).is_ok()
            {}
        });
        let mut client = Self { server, messages, last_id: 0 };
        client.ask("initialize", initialization);
        client.receive();
        client.notify("initialized", json!({}));
        client
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    /// Sends a request, and gives its id.
    pub fn ask(&mut self, method: &str, parameters: Value) -> i32 {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.into(), parameters));
        self.last_id
    }

    pub fn receive(&mut self) -> Message {
        self.messages.recv_timeout(PATIENCE).expect("the server says more")
    }

    pub fn shut_down(&mut self) -> ExitStatus {
        self.ask("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
