//! `glslink opt`: reads IR, runs passes on it, validates it and writes it. Also `--print-after`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use clap::Args;
use glslink::nir::opt::loop_analyze;
use glslink::nir::{self, Observer, ReadError, Shader};
use glslink::passes::{self, Pass};

use super::Exit;

#[derive(Args)]
pub struct Opt {
    /// IR as text or in the binary form. Several shaders, in one file or more, are the stages of one program
    #[arg(required_unless_present = "list", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The passes to run, in order
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = pass)]
    passes: Vec<&'static Pass>,
    /// Name the passes
    #[arg(long, exclusive = true)]
    list: bool,
    /// Write the one shader's binary form to this file, instead of printing text
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

/// What the linker does between the passes. These read the source's declarations, which IR does not hold.
const LINKER_STEPS: [(&str, &str); 3] = [
    ("merge", "Joins a stage's objects and sizes its implicit arrays"),
    ("xfb_info", "Maps the captured outputs to their buffers, offsets and streams"),
    ("program_resource_list", "Places what is active and lists it, while the IO variables are present"),
];

fn pass(name: &str) -> Result<&'static Pass, String> {
    if LINKER_STEPS.iter().any(|&(step, _)| step == name) {
        return Err(format!(
            "this step needs the GLSL source; see its result with `glslink link --print-after {name}`"
        ));
    }
    passes::find(name).ok_or_else(|| "`glslink opt --list` names the passes".into())
}

pub fn run(options: &Opt) -> Result<Exit> {
    let mut out = std::io::stdout().lock();
    if options.list {
        let width = passes::ALL.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
        passes::ALL.iter().try_for_each(|pass| writeln!(out, "{:width$}  {}", pass.name(), pass.summary()))?;
        LINKER_STEPS
            .iter()
            .try_for_each(|(step, summary)| writeln!(out, "{step:width$}  In `link` only: {summary}"))?;
        return Ok(Exit::Success);
    }
    let mut stages = Vec::new();
    for file in &options.files {
        let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        stages.extend(read(&bytes).with_context(|| file.display().to_string())?);
    }
    for pass in &options.passes {
        if let Err(error) = run_pass(pass, &mut stages) {
            super::output::complain(&error);
            return Ok(Exit::Failure);
        }
        if pass.name() == "loop_analyze" {
            let loops = stages.iter().flat_map(|stage| &stage.functions).flat_map(loop_analyze);
            loops
                .zip(1..)
                .try_for_each(|((_, trips), number)| writeln!(out, "// loop {number} goes round: {trips:?}"))?;
        }
    }
    match (&options.binary, &stages[..]) {
        (None, _) => write!(out, "{}", stages.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))?,
        (Some(file), [shader]) => {
            std::fs::write(file, shader.to_bytes()).with_context(|| format!("cannot write {}", file.display()))?;
        }
        _ => anyhow::bail!("the binary form holds one shader, and there are {}", stages.len()),
    }
    Ok(Exit::Success)
}

fn read(bytes: &[u8]) -> Result<Vec<Shader>> {
    match Shader::from_bytes(bytes) {
        Err(ReadError::Signature) => Ok(nir::parse_stages(&String::from_utf8_lossy(bytes))?),
        binary => Ok(vec![binary?]),
    }
}

fn run_pass(pass: &Pass, stages: &mut [Shader]) -> Result<()> {
    pass.run(stages)?;
    stages.iter().try_for_each(nir::validate).with_context(|| format!("`{}` left invalid IR", pass.name()))
}

/// Collects the IR after each run of one pass.
pub struct Watch {
    pass: String,
    text: Arc<Mutex<String>>,
}

impl Watch {
    pub fn new(pass: &str) -> Self {
        Self { pass: pass.into(), text: Arc::default() }
    }

    pub fn observer(&self) -> Observer {
        let (wanted, text) = (self.pass.clone(), Arc::clone(&self.text));
        Observer::new(move |pass, shader| {
            if pass == wanted {
                *text.lock().unwrap_or_else(PoisonError::into_inner) += &format!("// after {pass}\n{shader}\n");
            }
        })
    }

    pub fn finish(self) -> String {
        let text = std::mem::take(&mut *self.text.lock().unwrap_or_else(PoisonError::into_inner));
        if text.is_empty() { format!("// no pass named {:?} ran\n", self.pass) } else { text }
    }
}
