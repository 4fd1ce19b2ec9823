//! Times compiling and linking programs against loading them from a warm disk cache, on one thread:
//!
//! ```sh
//! cargo bench --bench cache -- FOLDER    # every .shader_test in it that links
//! ```

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use glslink::st::{Context, DiskCache};
use glslink::target::Api;
use glslink::{Stage, Target};

const ROUNDS: usize = 5;

struct Program {
    api: Api,
    shaders: Vec<(Stage, String)>,
}

/// Reads as much of the format as programs captured from applications use.
fn read(path: &Path) -> Result<Program> {
    let text = format!("\n{}", String::from_utf8_lossy(&std::fs::read(path)?));
    let section = |section: &str| {
        let (heading, body) = section.split_once(']')?;
        let stage = Stage::ALL.iter().find(|stage| heading == format!("{stage} shader"))?;
        Some((*stage, body.trim_start().to_owned()))
    };
    let api = if text.contains("\nGL ES") { Api::Es } else { Api::Compatibility };
    Ok(Program { api, shaders: text.split("\n[").filter_map(section).collect() })
}

/// Does what an application does at start-up, and returns whether the program linked.
fn build(program: &Program, cache: Option<&DiskCache>) -> Result<bool> {
    let mut gl = Context::new(Target::generous(program.api));
    gl.set_cache(cache.cloned());
    let name = gl.create_program();
    for (stage, text) in &program.shaders {
        let shader = gl.create_shader(*stage);
        gl.shader_source(shader, text)?;
        gl.compile_shader(shader)?;
        gl.attach_shader(name, shader)?;
    }
    gl.link_program(name)?;
    Ok(gl.program(name)?.is_linked())
}

fn best_time(programs: &[Program], cache: Option<&DiskCache>) -> Result<Duration> {
    (0..ROUNDS).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        programs.iter().try_for_each(|program| build(program, cache).map(drop))?;
        Ok(best.min(start.elapsed()))
    })
}

fn main() -> Result<()> {
    let folder = std::env::args().skip(1).find(|word| !word.starts_with("--")).context("name a folder of programs")?;
    let scratch = tempfile::tempdir()?;
    let (cache, mut programs) = (DiskCache::open(scratch.path(), 1 << 30)?, Vec::new());
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "shader_test") {
            let program = read(&path)?;
            programs.extend(build(&program, Some(&cache))?.then_some(program));
        }
    }
    let (linking, loading) = (best_time(&programs, None)?, best_time(&programs, Some(&cache))?);
    let ratio = linking.div_duration_f64(loading);
    println!("{} programs: linking {linking:.1?}, warm cache {loading:.1?}, {ratio:.1} times faster", programs.len());
    Ok(())
}
