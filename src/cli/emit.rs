//! What `glslink link` does with a linked program: finalizes its stages, and writes them if asked to.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use glslink::linker::LinkedStage;
use glslink::st::{self, Finalized, IrDriver, Key, SlotTable, Variants};
use glslink::{Stage, spirv};

use super::arguments::{Emit, Link, LowerIo};

/// How much a stage reads or writes.
#[derive(Clone, Copy)]
pub struct Ports {
    pub slots: usize,
    pub components: usize,
}

pub struct EmittedStage {
    pub stage: Stage,
    pub inputs: Ports,
    pub outputs: Ports,
    pub instructions: usize,
    /// Where it was written.
    pub file: Option<String>,
    /// The IR, if it goes to standard output.
    pub ir: Option<String>,
}

impl EmittedStage {
    fn of(stage: &Finalized) -> Self {
        let ports = |table: &SlotTable| Ports { slots: table.slots(), components: table.components() };
        let (inputs, outputs) = (ports(stage.inputs()), ports(stage.outputs()));
        Self { stage: stage.stage(), inputs, outputs, instructions: stage.instructions(), file: None, ir: None }
    }
}

/// For each input, the start of its files' paths inside the output folder: its own path, kept inside that folder and
/// apart from the others even where letter case does not count.
pub fn stems<'a>(paths: impl Iterator<Item = &'a Path>) -> impl Iterator<Item = PathBuf> {
    let mut taken = HashSet::new();
    paths.map(move |path| {
        let inside: PathBuf =
            path.with_extension("").components().filter(|it| matches!(it, Component::Normal(_))).collect();
        let mut stem = inside.clone();
        for number in 2.. {
            if taken.insert(stem.to_string_lossy().to_lowercase()) {
                break;
            }
            stem = inside.with_added_extension(number.to_string());
        }
        stem
    })
}

pub fn finalize(stages: Vec<LinkedStage>, link: &Link, stem: &Path) -> Result<Vec<EmittedStage>> {
    let shaders = stages.into_iter().map(|stage| stage.shader);
    let mut options = st::Options::default();
    options.lower_io = match link.reflect.lower_io {
        LowerIo::Linker => st::LowerIo::Linker,
        LowerIo::Finalize => st::LowerIo::Finalize,
        LowerIo::Driver => st::LowerIo::Driver,
    };
    let write = |stage: &Finalized, extension: &str, bytes: &[u8]| -> Result<String> {
        let path = link.output.as_deref().unwrap_or(Path::new("")).join(stem);
        let path = path.with_added_extension(stage.stage().extension()).with_added_extension(extension);
        let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display())).map(|()| path.display().to_string())
    };
    if link.emit == Some(Emit::Spirv) {
        let variant = Variants::new(shaders, spirv::Backend::new(options.lower_io))?.get(&Key::default())?;
        let emit = |(stage, module): &(Finalized, spirv::Module)| {
            write(stage, "json", &serde_json::to_vec_pretty(&module.map)?)?;
            Ok(EmittedStage { file: Some(write(stage, "spv", &module.bytes())?), ..EmittedStage::of(stage) })
        };
        return variant.stages().iter().map(emit).collect();
    }
    let emit = |stage: &Finalized| {
        Ok(match link.emit.map(|_| stage.ir().to_string()) {
            Some(ir) if link.output.is_some() => {
                EmittedStage { file: Some(write(stage, "ir", ir.as_bytes())?), ..EmittedStage::of(stage) }
            }
            ir => EmittedStage { ir, ..EmittedStage::of(stage) },
        })
    };
    Variants::new(shaders, IrDriver::new(options))?.stages().iter().map(emit).collect()
}
