//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use glslink::diagnostics::Code;
use glslink::nir::lower::Form;
use glslink::passes::Pass;
use glslink::target::Version;
use glslink::tree::{Preset, Settings, Warnings, code_named, stage_named};
use glslink::{Stage, glsl, spirv};

use super::steps;

/// Compiles and links GLSL programs, and says why they do not link.
#[derive(Parser)]
#[command(name = "glslink", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to colour the output; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Compile and link, and print the diagnostics
    Check(Check),
    /// Also print the program resource list
    Reflect(Reflect),
    /// Also finalize each stage, and report or write it
    Link(Link),
    /// Run conformance cases against their own expectations
    Test(Test),
    /// Read IR, run passes on it, validate it and print it
    Opt(Opt),
    /// Give a diagnostic's rule and an example, or list all the codes
    Explain {
        /// A code, such as varying-type-mismatch
        code: Option<String>,
    },
    /// Write a starting glslink.toml for a folder of shaders
    Init {
        /// The folder
        #[arg(default_value = ".")]
        folder: PathBuf,
    },
    /// List the targets, or print one as a target file
    Targets {
        /// A target, such as gl33
        name: Option<String>,
    },
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Let the `filter` of glslink.toml run its command
        #[arg(long)]
        allow_filter: bool,
        /// Some editors pass this. It changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that completes glslink's options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Programs {
    /// A folder stands for its programs, and a header for those that read it. A .shader_test is one program, and so
    /// are all stage files together; `-` is standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// What to link for: a name from `glslink targets`, such as gl33 or webgl2+all, or a .toml file. May repeat [default: by #version]
    #[arg(long, value_name = "TARGET")]
    pub target: Vec<String>,
    /// The stage of the files that are named, whatever their extensions
    #[arg(long, value_parser = stage_named)]
    pub stage: Option<Stage>,
    /// Define a macro, as 1 if no value is given
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Leave out a macro that -D or glslink.toml defines
    #[arg(short = 'U', long = "undefine", value_name = "NAME")]
    undefines: Vec<String>,
    /// Allow #include, and also search this folder
    #[arg(short = 'I', long = "include-dir", value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Give an option of the tree a value; a switch is turned on if none is given. May repeat
    #[arg(long = "set", value_name = "NAME[=VALUE]")]
    options: Vec<String>,
    /// Take only this variant of the tree. May repeat
    #[arg(long = "variant", value_name = "NAME")]
    variants: Vec<String>,
    /// Build the shaders as this engine does: iris or shadertoy
    #[arg(long, value_name = "ENGINE")]
    preset: Option<Preset>,
    /// Let the `filter` of glslink.toml run its command
    #[arg(long)]
    allow_filter: bool,
    /// Do not look for a glslink.toml above or below what is named
    #[arg(long)]
    no_config: bool,
    /// Make these warnings errors
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = code_named)]
    deny: Vec<Code>,
    /// Silence these warnings
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = code_named)]
    allow: Vec<Code>,
    /// Also show these warnings, which are off by default; `all` stands for each
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = |name: &str| Warnings::try_from(name.to_owned()))]
    warn: Vec<Warnings>,
    /// Link as a separable program
    #[arg(long)]
    separable: bool,
    /// Capture these outputs by transform feedback, interleaved
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    feedback: Vec<String>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Print the time that the front end and each pass took, to standard error
    #[arg(long)]
    pub time_passes: bool,
}

impl Programs {
    /// All but the targets, which may need a file.
    pub fn settings(&self) -> Settings {
        let split = |text: &String, default: &str| {
            let (name, value) = text.split_once('=').unwrap_or((text, default));
            (name.to_owned(), value.to_owned())
        };
        let mut settings = Settings::default();
        let defines = self.defines.iter().map(|definition| split(definition, "1"));
        settings.defines.extend(defines.map(|(name, value)| (name, Some(value))));
        settings.defines.extend(self.undefines.iter().map(|name| (name.clone(), None)));
        settings.options = self.options.iter().map(|option| split(option, "true")).collect();
        settings.include_dirs = self.include_dirs.clone();
        settings.deny = self.deny.clone();
        settings.allow = self.allow.clone();
        settings.warn = self.warn.iter().flat_map(|warnings| &warnings.0).copied().collect();
        settings.variants = self.variants.clone();
        settings.preset = self.preset;
        settings.allow_filter = self.allow_filter;
        settings.no_config_search = self.no_config;
        settings.separable = self.separable;
        settings.feedback_varyings = self.feedback.clone();
        settings
    }
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub programs: Programs,
    /// Only preprocess, and print the result
    #[arg(short = 'E', long, conflicts_with = "watch")]
    pub preprocess: bool,
    /// Check again whenever a file changes
    #[arg(long)]
    pub watch: bool,
    /// Check every value of every option, every #if group, and every pair of outcomes of conditions
    #[arg(long, conflicts_with_all = ["preprocess", "time_passes"])]
    pub sweep: bool,
    /// Check only the programs that read one of these files
    #[arg(long, value_name = "FILE", num_args = 0..)]
    pub affected: Option<Vec<PathBuf>>,
    /// First make the edits that warnings carry
    #[arg(long, conflicts_with_all = ["preprocess", "watch"])]
    pub fix: bool,
    /// Pass over the warnings that this file lists
    #[arg(long, value_name = "FILE", conflicts_with = "sweep")]
    pub baseline: Option<PathBuf>,
    /// First list today's warnings in this file, and then take it as --baseline
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "preprocess", "watch", "sweep", "affected"])]
    pub write_baseline: Option<PathBuf>,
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
    /// Also print the resource list, as `reflect` does
    #[arg(long)]
    pub resources: bool,
    /// What to write of each stage
    #[arg(long, value_enum, value_name = "WHAT")]
    pub emit: Option<Emit>,
    /// The folder to write to [default: standard output for IR, the current folder otherwise]
    #[arg(short, long, value_name = "DIR", requires = "emit")]
    pub output: Option<PathBuf>,
    /// Print each stage whenever this pass has run on it; `merge` shows the IR before any pass
    #[arg(long, value_name = "PASS")]
    pub print_after: Option<String>,
    #[command(flatten)]
    pub forms: Forms,
    #[command(flatten)]
    pub spirv: SpirvDevice,
    /// The GLSL to write: 330 to 460, the same with " compatibility", or "300 es" to "320 es"
    #[arg(long, value_name = "VERSION", value_parser = glsl_version, required_if_eq("emit", "glsl"))]
    pub glsl_version: Option<Version>,
    /// Write GLSL with short names and no blanks
    #[arg(long, requires = "glsl_version")]
    pub minify: bool,
}

// The form of SPIR-V modules. A doc comment here would replace the command's own in its help.
#[derive(Args)]
pub struct SpirvForm {
    /// How SPIR-V binds and declares resources
    #[arg(long, value_enum, default_value_t)]
    pub layout: Layout,
    /// The version of Vulkan to write SPIR-V for
    #[arg(long, value_enum, default_value_t, value_name = "VERSION")]
    pub vulkan: Vulkan,
}

impl SpirvForm {
    pub fn options(&self) -> spirv::Options {
        let mut options = spirv::Options::default();
        options.layout = match self.layout {
            Layout::PerStage => spirv::Layout::PerStage,
            Layout::Portable => spirv::Layout::Portable,
        };
        options.vulkan = match self.vulkan {
            Vulkan::V1_0 => spirv::Vulkan::V1_0,
            Vulkan::V1_1 => spirv::Vulkan::V1_1,
            Vulkan::V1_2 => spirv::Vulkan::V1_2,
        };
        options
    }
}

// The same, and what `test` would ask the device itself.
#[derive(Args)]
pub struct SpirvDevice {
    #[command(flatten)]
    form: SpirvForm,
    /// The device's maxUniformBufferRange; a larger default block goes into a storage buffer
    #[arg(long, value_name = "BYTES")]
    max_uniform_buffer_range: Option<u32>,
    /// The widths at which the device can keep signed zeros, infinities and NaNs, for `precise`
    #[arg(long, value_enum, value_name = "BITS,...", value_delimiter = ',')]
    float_controls: Vec<FloatWidth>,
}

impl SpirvDevice {
    pub fn options(&self) -> spirv::Options {
        let mut options = self.form.options();
        options.max_uniform_buffer_range = self.max_uniform_buffer_range;
        options.preserve_float32 = self.float_controls.contains(&FloatWidth::Single);
        options.preserve_float64 = self.float_controls.contains(&FloatWidth::Double);
        options
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Layout {
    /// Each stage has bindings of its own, and declares only what it uses
    #[default]
    PerStage,
    /// A resource has one binding and one declaration in all stages, as SPIRV-Cross needs
    Portable,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Vulkan {
    #[value(name = "1.0")]
    V1_0,
    #[value(name = "1.1")]
    V1_1,
    #[default]
    #[value(name = "1.2")]
    V1_2,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FloatWidth {
    #[value(name = "32")]
    Single,
    #[value(name = "64")]
    Double,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// The finalized IR, as text
    Ir,
    /// A SPIR-V module for Vulkan, and its binding map as JSON
    Spirv,
    /// GLSL of the version that --glsl-version names, and what a driver must supply as JSON
    Glsl,
}

fn glsl_version(text: &str) -> Result<Version, String> {
    let version = text.parse()?;
    if glsl::Options::supports(version) { Ok(version) } else { Err(glsl::Error::Version(version).to_string()) }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON object a line, for each program
    Json,
    /// One line for each diagnostic, as editors read it
    Short,
    /// Annotations for GitHub Actions
    Github,
    /// A SARIF 2.1.0 log
    Sarif,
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

#[derive(Args)]
pub struct Test {
    /// Each .shader_test and each stage file with a [config] block is a case; a folder is searched for them
    #[arg(required_unless_present = "worker", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub format: TestFormat,
    /// The number of cases that run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Draw on the Vulkan device whose name holds this text [default: lavapipe, or else the first]
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// The known failures, one name a line; then only a new failure, or a known one that passes, fails the run
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Run only the Kth of N parts, counting from 1; a case's name alone decides its part
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Write the frame of each failed case to this folder, as a PNG
    #[arg(long, value_name = "DIR")]
    pub save_failures: Option<PathBuf>,
    /// Fail a case that takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub timeout: u64,
    #[command(flatten)]
    pub forms: Forms,
    #[command(flatten)]
    pub spirv: SpirvForm,
    /// Be one of the processes that run the cases
    #[arg(long, hide = true)]
    pub worker: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TestFormat {
    /// The failures and skips, and a summary
    #[default]
    Text,
    /// One JSON object a line, for each case
    Json,
    /// piglit's result line, for each case
    Piglit,
}

/// One of the parts into which `--shard` divides the cases.
#[derive(Clone, Copy)]
pub struct Shard {
    /// Counted from 1.
    pub part: u64,
    pub parts: u64,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    const USAGE: &str = "write K/N, with K from 1 to N";
    let (part, parts) = text.split_once('/').ok_or(USAGE)?;
    let part = part.parse().map_err(|_| USAGE)?;
    let parts = parts.parse().map_err(|_| USAGE)?;
    if (1..=parts).contains(&part) { Ok(Shard { part, parts }) } else { Err(USAGE) }
}

#[derive(Args)]
pub struct Opt {
    /// IR as text or in the binary form. Several shaders, in one file or more, are the stages of one program
    #[arg(required_unless_present = "list", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The passes to run, in order
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = steps::runnable)]
    pub passes: Vec<&'static Pass>,
    /// Name the passes
    #[arg(long, exclusive = true)]
    pub list: bool,
    /// Write the one shader's binary form to this file, instead of printing text
    #[arg(long, value_name = "FILE")]
    pub binary: Option<PathBuf>,
    /// Print the time that each pass took, to standard error
    #[arg(long)]
    pub time_passes: bool,
}

#[derive(Args)]
pub struct Forms {
    /// Lower the IR further, as a back end may ask
    #[arg(long = "form", value_enum, value_name = "NAME,...", value_delimiter = ',')]
    pub names: Vec<FormName>,
}

impl Forms {
    /// All that were named.
    pub fn union(&self) -> Form {
        self.names.iter().map(|name| name.form()).collect()
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormName {
    /// No input or output is indexed dynamically, and none is an aggregate
    DirectIo,
    /// Inputs are loaded and outputs are stored one lane at a time
    ScalarIo,
    /// Phis have one lane
    ScalarPhis,
    /// No local is indexed dynamically
    DirectLocals,
    /// Each deref stands in the block that uses it
    LocalDerefs,
    /// Registers stand for locals and phis
    Registers,
    /// All of these
    All,
}

impl FormName {
    fn form(self) -> Form {
        match self {
            Self::DirectIo => Form::DIRECT_IO,
            Self::ScalarIo => Form::SCALAR_IO,
            Self::ScalarPhis => Form::SCALAR_PHIS,
            Self::DirectLocals => Form::DIRECT_LOCALS,
            Self::LocalDerefs => Form::LOCAL_DEREFS,
            Self::Registers => Form::REGISTERS,
            Self::All => Form::all(),
        }
    }
}
