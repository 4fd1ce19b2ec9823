//! Holds that passes keep a shader's meaning, and that its stored forms keep the shader.

mod deref_phis;
mod emitted;
mod generate;
mod meaning;
mod precision;
mod stored;
mod world;

use std::sync::{Arc, Mutex};

use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::nir::{Observer, Shader};
use glslink::{Preamble, Source, Stage};

/// One program's stages at two points, with attributes and colours placed by name.
struct Linked {
    /// As the front end wrote them, before any pass.
    merged: Vec<Shader>,
    linked: Vec<Shader>,
    /// As the linker left it.
    program: LinkedProgram,
}

fn link(sources: &[(Stage, String)]) -> Result<Linked, String> {
    let sources: Vec<_> = sources.iter().map(|(stage, text)| (*stage, Source::new(stage.name(), text))).collect();
    let target = glslink::implied_target(&sources[0].1, &Preamble::default());
    let compile = |(stage, source): &(Stage, Source)| glslink::compile(*stage, source, &target, &Preamble::default());
    let compiled: Vec<_> = sources.iter().map(compile).collect();
    let (seen, mut options) = (Arc::new(Mutex::new(Vec::new())), LinkOptions::default());
    let merged = Arc::clone(&seen);
    options.observer = Some(Observer::new(move |pass, shader| {
        merged.lock().unwrap().extend((pass == "merge").then(|| shader.clone()));
    }));
    let outcome = glslink::link(&compiled.iter().collect::<Vec<_>>(), &target, &options);
    let program =
        outcome.program.ok_or_else(|| outcome.diagnostics.iter().map(|it| format!("{it}\n")).collect::<String>())?;
    let mut merged = std::mem::take(&mut *seen.lock().unwrap());
    let mut linked: Vec<_> = program.stages.iter().map(|stage| stage.shader.clone()).collect();
    merged.iter_mut().chain(&mut linked).for_each(|shader| shader.observer = None);
    world::place_by_name(&mut merged);
    world::place_by_name(&mut linked);
    Ok(Linked { merged, linked, program })
}

/// The seeds of the generated programs. `GLSLINK_SEEDS` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("GLSLINK_SEEDS").map_or(40, |count| count.parse().unwrap())
}

/// The generated program of a seed, and its text for a failure's message.
fn generated(seed: u64) -> (Linked, String) {
    let sources = generate::program(seed);
    let text: String = sources.iter().map(|(stage, text)| format!("[{stage} shader]\n{text}")).collect();
    (link(&sources).unwrap_or_else(|log| panic!("seed {seed}: {log}{text}")), text)
}

/// The input and the passes of each file test of `glslink opt` that gives IR.
fn file_cases() -> Vec<(Vec<Shader>, Vec<String>)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl/ir");
    let texts = folder.read_dir().unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    let case = |case: &str| {
        let (passes, rest) = case.split_once(" | opt --passes ")?.1.split_once('\n')?;
        let (input, _) = rest.split_once("\n---").filter(|(_, expected)| !expected.contains("error:"))?;
        Some((glslink::nir::parse_stages(input).unwrap(), passes.trim().split(',').map(String::from).collect()))
    };
    texts.flat_map(|text| text.split("\n=== ").filter_map(case).collect::<Vec<_>>()).collect()
}
