//! `glslink opt`: reads IR, runs passes on it, validates it and writes it.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use glslink::nir::opt::{TripCount, loop_analyze};
use glslink::nir::{self, ReadError, Shader};
use glslink::passes::{self, Pass};

use super::arguments::Opt;
use super::exit::Exit;
use super::trace::{Timings, Trace};
use super::{output, steps};

pub fn run(options: &Opt) -> Result<Exit> {
    let mut out = io::stdout().lock();
    if options.list {
        list(&mut out)?;
        return Ok(Exit::Success);
    }
    let timings = options.time_passes.then(Timings::default);
    let trace = Trace::start(None, timings.as_ref());
    let mut stages = Vec::new();
    for file in &options.files {
        let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        stages.extend(read(&bytes).with_context(|| file.display().to_string())?);
    }
    for stage in &mut stages {
        stage.observer = trace.observer();
    }
    trace.end_step("(reading IR)");

    for pass in &options.passes {
        if let Err(error) = run_pass(pass, &mut stages) {
            output::complain(&error);
            return Ok(Exit::Failure);
        }
        trace.end_step("(validating)");
        if pass.name() == "loop_analyze" {
            print_trip_counts(&mut out, &stages)?;
            trace.end_step(pass.name());
        }
    }

    match &options.binary {
        Some(file) => write_binary(file, &stages)?,
        None => write!(out, "{}", stages.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))?,
    }
    trace.end_step("(writing)");
    if let Some(timings) = timings {
        timings.print()?;
    }
    Ok(Exit::Success)
}

fn list(out: &mut impl Write) -> io::Result<()> {
    let width = passes::ALL.iter().map(|pass| pass.name().len()).fold(0, usize::max);
    for pass in passes::ALL {
        writeln!(out, "{:width$}  {}", pass.name(), pass.summary())?;
    }
    for (step, summary) in steps::of_the_linker() {
        writeln!(out, "{step:width$}  In `link` only: {summary}")?;
    }
    Ok(())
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

fn print_trip_counts(out: &mut impl Write, stages: &[Shader]) -> io::Result<()> {
    let loops = stages.iter().flat_map(|stage| &stage.functions).flat_map(loop_analyze);
    for (number, (_, trips)) in (1..).zip(loops) {
        let trips = match trips {
            TripCount::Exactly(count) => format!("Exactly({count})"),
            TripCount::AtMost(count) => format!("AtMost({count})"),
            _ => "Unknown".into(),
        };
        writeln!(out, "// loop {number} goes round: {trips}")?;
    }
    Ok(())
}

fn write_binary(file: &Path, stages: &[Shader]) -> Result<()> {
    let [shader] = stages else { bail!("the binary form holds one shader, and there are {}", stages.len()) };
    std::fs::write(file, shader.to_bytes()).with_context(|| format!("cannot write {}", file.display()))
}
