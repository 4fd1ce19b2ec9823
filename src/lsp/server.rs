//! Takes the editor's messages in turn, and checks programs while there are none.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{MessageType, Registration, RegistrationParams, ShowMessageParams};
use serde_json::{Value, json};

use super::board::Board;
use super::capabilities::Client;
use super::documents::FileId;
use super::features::{self, Session};
use super::inbox::{Cancelled, Inbox};
use super::preferences::Preferences;
use super::project::Project;
use super::rounds::Rounds;
use super::uri;

/// How long the editor must be quiet before programs that are not in view are checked.
const QUIET: Duration = Duration::from_millis(200);

pub struct Server<'a> {
    connection: &'a Connection,
    inbox: Inbox,
    client: Client,
    project: Project,
    board: Board,
    rounds: Rounds,
    is_shut_down: bool,
}

fn parameters<N: notice::Notification>(notification: Notification) -> Result<N::Params> {
    Ok(serde_json::from_value(notification.params)?)
}

impl<'a> Server<'a> {
    pub fn new(connection: &'a Connection, client: Client, allow_filter: bool) -> Self {
        Self {
            connection,
            inbox: Inbox::new(connection),
            client,
            project: Project::new(Preferences::new(allow_filter)),
            board: Board::default(),
            rounds: Rounds::default(),
            is_shut_down: false,
        }
    }

    pub fn run(&mut self) -> Result<()> {
        if self.client.watches_files {
            self.watch_files();
        }
        loop {
            let patience = if self.rounds.waits_for_quiet() { QUIET } else { Duration::ZERO };
            let is_idle = self.rounds.is_finished() || self.is_shut_down;
            match if is_idle { self.inbox.next() } else { self.inbox.next_within(patience) } {
                Some(Message::Request(request)) => self.answer(request),
                Some(Message::Notification(it)) if it.method == notice::Exit::METHOD => break,
                Some(Message::Notification(it)) => self.attempt(|server| server.take_in(it)),
                Some(Message::Response(_)) => {}
                None if is_idle => break,
                None => self.attempt(Self::take_step),
            }
        }
        if !self.is_shut_down {
            bail!("the editor left without a shutdown");
        }
        Ok(())
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, its messages end too, and that ends the server.
        let _ = self.connection.sender.send(message.into());
    }

    fn show(&self, typ: MessageType, message: String) {
        self.send(Notification::new(notice::ShowMessage::METHOD.into(), ShowMessageParams { typ, message }));
    }

    /// A fault in glslink costs only the work that met it. The buffers are all that need outlast it.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| {
            self.project.forget_files();
            Err(anyhow!("an internal error; the server's log has the details"))
        })
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = self.guarded(work) {
            self.show(MessageType::ERROR, format!("glslink: {error:#}"));
        }
    }

    fn take_step(&mut self) -> Result<()> {
        self.rounds.take_step(&mut self.project, &mut self.board);
        for news in self.board.take_news(&self.project.documents) {
            self.send(Notification::new(notice::PublishDiagnostics::METHOD.into(), news));
        }
        Ok(())
    }

    /// Any name may be that of an include, so all files are watched.
    fn watch_files(&self) {
        let registration = Registration {
            id: "files".into(),
            method: notice::DidChangeWatchedFiles::METHOD.into(),
            register_options: Some(json!({ "watchers": [{ "globPattern": "**/*" }] })),
        };
        let parameters = RegistrationParams { registrations: vec![registration] };
        self.send(Request::new(0.into(), request::RegisterCapability::METHOD.into(), parameters));
    }

    fn start_afresh(&mut self) {
        self.project.forget_files();
        self.rounds.restart(&self.project);
    }

    /// Editors send the settings alone, or under the server's name.
    pub fn configure(&mut self, settings: &Value) {
        let settings = settings.get("glslink").unwrap_or(settings);
        if settings.as_object().is_none_or(|all| all.is_empty()) {
            return;
        }
        match self.project.preferences.with(settings) {
            Ok(preferences) => self.project.preferences = preferences,
            Err(error) => self.show(MessageType::ERROR, format!("glslink's settings are not used: {error:#}")),
        }
        self.start_afresh();
    }

    fn take_in(&mut self, notification: Notification) -> Result<()> {
        let documents = &mut self.project.documents;
        match notification.method.as_str() {
            notice::DidChangeTextDocument::METHOD => {
                let change = parameters::<notice::DidChangeTextDocument>(notification)?;
                if let Some(file) = documents.find(&change.text_document.uri) {
                    documents.edit(&file, change.text_document.version, change.content_changes);
                    self.note_edit(&file);
                }
            }
            notice::DidOpenTextDocument::METHOD => {
                documents.open(parameters::<notice::DidOpenTextDocument>(notification)?.text_document);
                self.start_afresh();
            }
            notice::DidCloseTextDocument::METHOD => {
                let closed = parameters::<notice::DidCloseTextDocument>(notification)?.text_document;
                if let Some(file) = documents.find(&closed.uri) {
                    documents.close(&file);
                    self.start_afresh();
                }
            }
            notice::DidSaveTextDocument::METHOD => self.start_afresh(),
            notice::DidChangeWatchedFiles::METHOD => {
                let events = parameters::<notice::DidChangeWatchedFiles>(notification)?.changes;
                if events.iter().filter_map(|event| uri::to_path(&event.uri)).any(|it| documents.was_asked_about(&it)) {
                    self.start_afresh();
                }
            }
            notice::DidChangeConfiguration::METHOD => self.configure(&notification.params["settings"]),
            _ => {}
        }
        Ok(())
    }

    fn note_edit(&mut self, file: &FileId) {
        self.board.note_edit(file);
        self.project.note_edit(file);
        self.rounds.restart(&self.project);
    }

    fn answer(&mut self, request: Request) {
        let id = request.id.clone();
        let refuse = |code: ErrorCode, message: String| Response::new_err(id.clone(), code as i32, message);
        let response = match self.guarded(|server| server.result_of(request)) {
            Ok(Some(result)) => Response::new_ok(id.clone(), result),
            Ok(None) => refuse(ErrorCode::MethodNotFound, "glslink has no such method".into()),
            Err(error) if error.is::<Cancelled>() => refuse(ErrorCode::RequestCanceled, error.to_string()),
            Err(error) if error.is::<serde_json::Error>() => refuse(ErrorCode::InvalidParams, error.to_string()),
            Err(error) => refuse(ErrorCode::RequestFailed, format!("{error:#}")),
        };
        self.send(response);
    }

    fn result_of(&mut self, Request { id, method, params }: Request) -> Result<Option<Value>> {
        if method == request::Shutdown::METHOD {
            self.is_shut_down = true;
            return Ok(Some(Value::Null));
        }
        self.inbox.check_wanted(&id)?;
        let mut session = Session {
            project: &mut self.project,
            client: self.client,
            check_wanted: &mut || self.inbox.check_wanted(&id),
            warnings: Vec::new(),
        };
        let result = features::answer(&mut session, &method, params)?;
        for warning in session.warnings {
            self.show(MessageType::WARNING, warning);
        }
        if method == request::ExecuteCommand::METHOD {
            self.start_afresh();
        }
        Ok(result)
    }
}
