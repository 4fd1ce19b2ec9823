//! The editor's messages, read ahead so that an edit overtakes stale work, and a cancellation its request.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Connection, Message, RequestId};
use lsp_types::notification::{Cancel, Notification};
use serde::Deserialize;

/// The editor no longer wants the answer to a request.
#[derive(Debug, thiserror::Error)]
#[error("the request was cancelled")]
pub struct Cancelled;

pub struct Inbox {
    arrived: Receiver<Message>,
    waiting: VecDeque<Message>,
}

impl Inbox {
    /// The connection reads a message only once the last has been taken, so a thread takes each as it comes.
    pub fn new(connection: &Connection) -> Self {
        let (sender, arrived) = mpsc::channel();
        let messages = connection.receiver.clone();
        std::thread::spawn(move || messages.into_iter().all(|message| sender.send(message).is_ok()));
        Self { arrived, waiting: VecDeque::new() }
    }

    /// The next message, if one comes in time.
    pub fn next_within(&mut self, time: Duration) -> Option<Message> {
        self.waiting.pop_front().or_else(|| self.arrived.recv_timeout(time).ok())
    }

    /// The next message, unless the editor has gone.
    pub fn next(&mut self) -> Option<Message> {
        self.waiting.pop_front().or_else(|| self.arrived.recv().ok())
    }

    pub fn check_wanted(&mut self, request: &RequestId) -> Result<(), Cancelled> {
        self.waiting.extend(self.arrived.try_iter());
        let cancels = |message: &Message| match message {
            Message::Notification(it) if it.method == Cancel::METHOD => {
                RequestId::deserialize(&it.params["id"]).is_ok_and(|id| id == *request)
            }
            _ => false,
        };
        if self.waiting.iter().any(cancels) { Err(Cancelled) } else { Ok(()) }
    }
}
