//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use glslink::Target;

/// Compiles and links GLSL programs, and says why they do not link.
#[derive(Parser)]
#[command(name = "glslink", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile and link, and print the diagnostics
    Check(Programs),
    /// Also print the program resource list
    Reflect(Reflect),
    /// Also finalize each stage, and report or write it
    Link(Link),
    /// Run conformance cases against their own expectations
    Test(super::test::Test),
    /// Read IR, run passes on it, validate it and print it
    Opt(super::opt::Opt),
    /// Give a diagnostic's rule and an example, or list all the codes
    Explain {
        /// A code, such as varying-type-mismatch
        code: Option<String>,
    },
}

#[derive(Args)]
pub struct Programs {
    /// Each .shader_test is a program; the stage files (.vert, .frag and so on) together form one
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// What to link for [default: what the #version implies]
    #[arg(long, value_parser = target)]
    pub target: Option<Target>,
    /// Link as a separable program
    #[arg(long)]
    pub separable: bool,
    /// Capture these outputs by transform feedback, interleaved
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub feedback: Vec<String>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Reflect {
    #[command(flatten)]
    pub programs: Programs,
    /// Where inputs and outputs are lowered to intrinsics
    #[arg(long, value_enum, default_value_t, value_name = "WHERE")]
    pub lower_io: LowerIo,
    /// Leave out the optimisers, to test them
    #[arg(long)]
    pub no_optimize: bool,
}

#[derive(Args)]
pub struct Link {
    #[command(flatten)]
    pub reflect: Reflect,
    /// What to write of each stage
    #[arg(long, value_enum, value_name = "FORM")]
    pub emit: Option<Emit>,
    /// The folder to write to [default: standard output for IR, the current folder for SPIR-V]
    #[arg(short, long, value_name = "DIR", requires = "emit")]
    pub output: Option<PathBuf>,
    /// Print each stage whenever this pass has run on it; `merge` shows the IR before any pass
    #[arg(long, value_name = "PASS")]
    pub print_after: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// The finalized IR, as text
    Ir,
    /// A SPIR-V module for Vulkan 1.2, and its binding map as JSON
    Spirv,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON object a line, for each program
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum LowerIo {
    /// In the linker
    Linker,
    /// When a stage is finalized
    #[default]
    Finalize,
    /// In the driver's own hook
    Driver,
}

fn target(name: &str) -> Result<Target, String> {
    let names = || Target::all().map(|target| target.name().to_owned()).collect::<Vec<_>>().join(", ");
    Target::named(name).ok_or_else(|| format!("the targets are {}", names()))
}
