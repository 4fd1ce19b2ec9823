//! The `glslink` command. It uses only the library's public interface.

mod cli;
mod conformance;
mod lsp;

fn main() -> std::process::ExitCode {
    cli::main()
}
