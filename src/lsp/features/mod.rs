//! The answers to the editor's requests.

pub mod choices;
mod completion;
mod fixes;
mod hover;
mod navigation;
mod occurrences;
mod outline;
mod rename;
mod session;

use anyhow::Result;
use lsp_types::request::{self, Request};
use lsp_types::{CodeActionParams, CodeActionResponse};
use serde_json::Value;

pub use self::session::Session;

fn call<R: Request>(
    session: &mut Session<'_>,
    parameters: Value,
    feature: fn(&mut Session<'_>, R::Params) -> Result<R::Result>,
) -> Result<Value> {
    Ok(serde_json::to_value(feature(session, serde_json::from_value(parameters)?)?)?)
}

/// `None` if there is no such method.
pub fn answer(session: &mut Session<'_>, method: &str, parameters: Value) -> Result<Option<Value>> {
    macro_rules! methods {
        ($($request:ident => $feature:path,)*) => {
            match method {
                $(request::$request::METHOD => call::<request::$request>(session, parameters, $feature).map(Some),)*
                _ => Ok(None),
            }
        };
    }
    methods! {
        HoverRequest => hover::hover,
        Completion => completion::complete,
        SignatureHelpRequest => completion::signature_help,
        GotoDefinition => navigation::definition,
        References => navigation::references,
        DocumentHighlightRequest => navigation::highlights,
        PrepareRenameRequest => rename::prepare,
        Rename => rename::rename,
        DocumentSymbolRequest => outline::of_document,
        WorkspaceSymbolRequest => outline::search,
        CodeActionRequest => code_actions,
        ExecuteCommand => choices::execute,
    }
}

fn code_actions(session: &mut Session<'_>, parameters: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let mut actions = fixes::offer(session, &parameters);
    actions.extend(choices::offer(session, &parameters)?);
    Ok(Some(actions.into_iter().map(Into::into).collect()))
}
