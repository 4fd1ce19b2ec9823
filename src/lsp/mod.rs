//! `glslink lsp`: a language server that knows the whole program.
//!
//! | Module | Does |
//! |---|---|
//! | `uri`, `positions` | Convert the protocol's names and places |
//! | `documents` | Keeps the open buffers, and puts them in front of the disk |
//! | `preferences` | Reads the editor's settings |
//! | `checked` | Holds one program, with its analyses |
//! | `project` | Finds the programs that read a file, and the one in view |
//! | `board`, `rounds` | Gather the diagnostics of all those programs, one program at a time |
//! | `features` | Answer the requests |
//! | `inbox`, `server` | Take the messages in turn, and check programs in between |
//!
//! One thread does all the work, in steps of one program. Before each step it reads what the editor has sent, so an
//! edit makes all older work obsolete before that starts. What is known of GLSL comes from the library.

mod board;
mod capabilities;
mod checked;
mod documents;
mod features;
mod inbox;
mod positions;
mod preferences;
mod project;
mod rounds;
mod server;
mod skipped;
mod uri;

use anyhow::{Context, Result};
use lsp_server::Connection;

pub fn run(allow_filter: bool) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start()?;
    let client = capabilities::Client::of(&parameters);
    connection.initialize_finish(id, serde_json::to_value(capabilities::of_server())?)?;

    let mut server = server::Server::new(&connection, client, allow_filter);
    server.configure(&parameters["initializationOptions"]);
    let outcome = server.run();
    drop(server);
    drop(connection);
    threads.join().context("the connection to the editor broke")?;
    outcome
}
