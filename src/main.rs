//! The `glslink` command. It uses only the library's public interface.

mod cli;
mod conformance;
mod tree;

fn main() -> std::process::ExitCode {
    cli::main()
}
