//! The editor's messages, read ahead so that a cancellation overtakes its request.

use std::collections::VecDeque;
use std::time::Duration;

use lsp_server::{Connection, Message, RequestId};
use lsp_types::notification::{Cancel, Notification};
use serde::Deserialize;

/// The editor no longer wants the answer to a request.
#[derive(Debug, thiserror::Error)]
#[error("the request was cancelled")]
pub struct Cancelled;

pub struct Inbox<'a> {
    connection: &'a Connection,
    waiting: VecDeque<Message>,
}

impl<'a> Inbox<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        Self { connection, waiting: VecDeque::new() }
    }

    /// The next message, if one comes in time.
    pub fn next_within(&mut self, time: Duration) -> Option<Message> {
        self.waiting.pop_front().or_else(|| self.connection.receiver.recv_timeout(time).ok())
    }

    /// The next message, unless the editor has gone.
    pub fn next(&mut self) -> Option<Message> {
        self.waiting.pop_front().or_else(|| self.connection.receiver.recv().ok())
    }

    pub fn check_wanted(&mut self, request: &RequestId) -> Result<(), Cancelled> {
        self.waiting.extend(self.connection.receiver.try_iter());
        let cancels = |message: &Message| match message {
            Message::Notification(it) if it.method == Cancel::METHOD => {
                RequestId::deserialize(&it.params["id"]).is_ok_and(|id| id == *request)
            }
            _ => false,
        };
        if self.waiting.iter().any(cancels) { Err(Cancelled) } else { Ok(()) }
    }
}
