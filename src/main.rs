//! The `glslink` command. It uses only the library's public interface.

mod cli;
mod conformance;

fn main() -> std::process::ExitCode {
    cli::main()
}
