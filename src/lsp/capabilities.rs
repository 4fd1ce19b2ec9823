//! What the server and the editor can do.

use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, ExecuteCommandOptions, InitializeResult, OneOf,
    RenameOptions, ServerCapabilities, ServerInfo, SignatureHelpOptions, TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde_json::Value;

use super::features::choices;

#[derive(Clone, Copy)]
pub struct Client {
    /// Whether it watches files when it is asked to.
    pub watches_files: bool,
    /// Whether it can ask the user to confirm a part of a rename.
    pub confirms_edits: bool,
}

impl Client {
    /// Reads only what matters here, so that nothing else in the parameters can be refused.
    pub fn of(parameters: &Value) -> Self {
        let workspace = &parameters["capabilities"]["workspace"];
        let edits = &workspace["workspaceEdit"];
        Self {
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            confirms_edits: edits["documentChanges"] == true && edits["changeAnnotationSupport"].is_object(),
        }
    }
}

fn strings(all: &[&str]) -> Vec<String> {
    all.iter().map(|&one| one.into()).collect()
}

pub fn of_server() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, choices::KIND]),
        ..Default::default()
    };
    let capabilities = ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(strings(&["."])),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(strings(&["(", ","])),
            ..Default::default()
        }),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: strings(&[choices::COMMAND]),
            ..Default::default()
        }),
        ..Default::default()
    };
    let server_info = ServerInfo { name: "glslink".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
    InitializeResult { capabilities, server_info: Some(server_info) }
}
