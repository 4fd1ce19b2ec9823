//! What `glslink link` does with a linked program: finalizes its stages, and writes them if asked to.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glslink::linker::{LinkedProgram, LinkedStage};
use glslink::st::{self, Finalized, IrDriver, Key, SlotTable, Variants};
use glslink::{Stage, glsl, spirv};

use super::arguments::{Emit, Link, LowerIo};
use super::trace::Trace;

/// How much a stage reads or writes.
#[derive(Clone, Copy)]
pub struct IoSize {
    pub slots: usize,
    pub components: usize,
}

pub struct EmittedStage {
    pub stage: Stage,
    pub inputs: IoSize,
    pub outputs: IoSize,
    pub instructions: usize,
    /// Where it was written.
    pub file: Option<String>,
    /// The IR, if it goes to standard output.
    pub ir: Option<String>,
}

impl EmittedStage {
    fn of(stage: &Finalized) -> Self {
        let size = |table: &SlotTable| IoSize { slots: table.slots(), components: table.components() };
        Self {
            stage: stage.stage(),
            inputs: size(stage.inputs()),
            outputs: size(stage.outputs()),
            instructions: stage.instructions(),
            file: None,
            ir: None,
        }
    }
}

/// For each input, the start of its files' paths inside the output folder: its own path, kept inside that folder and
/// apart from the others even where letter case does not count.
pub fn stems<'a>(paths: impl Iterator<Item = &'a Path>) -> impl Iterator<Item = PathBuf> {
    let mut taken = HashSet::new();
    let mut last_numbers = HashMap::<String, usize>::new();
    paths.map(move |path| {
        let mut inside: PathBuf = path.components().filter(|it| matches!(it, Component::Normal(_))).collect();
        // Without its extension, `..frag` would name a folder.
        if inside.file_stem().is_some_and(|stem| stem != "." && stem != "..") {
            inside.set_extension("");
        }
        let mut stem = inside.clone();
        let number = last_numbers.entry(inside.to_string_lossy().to_lowercase()).or_insert(1);
        while !taken.insert(stem.to_string_lossy().to_lowercase()) {
            *number += 1;
            stem = inside.with_added_extension(number.to_string());
        }
        stem
    })
}

/// Takes a program's stages, and writes them as `--emit` asks.
pub fn emit(program: &mut LinkedProgram, link: &Link, stem: &Path, trace: &Trace) -> Result<Vec<EmittedStage>> {
    ensure!(link.glsl_version.is_none() || link.emit == Some(Emit::Glsl), "--glsl-version needs --emit glsl");
    let mut files = Vec::new();
    if let Some(version) = link.glsl_version {
        let mut options = glsl::Options::new(version);
        options.minify = link.minify;
        files = write_glsl(&glsl::translate(program, &Key::default(), &options)?, link, stem)?;
        trace.end_step("(GLSL back end)");
    }
    let mut stages = finalize(std::mem::take(&mut program.stages), link, stem, trace)?;
    for (stage, file) in stages.iter_mut().zip(files) {
        stage.file = Some(file);
    }
    Ok(stages)
}

/// Writes the map, and gives the file of each stage.
fn write_glsl(translation: &glsl::Translation, link: &Link, stem: &Path) -> Result<Vec<String>> {
    write(&program_path(link, stem), "json", &serde_json::to_vec_pretty(&translation.map)?)?;
    let shaders = translation.shaders.iter();
    shaders.map(|shader| write(&base_path(shader.stage, link, stem), "glsl", shader.text.as_bytes())).collect()
}

fn finalize(stages: Vec<LinkedStage>, link: &Link, stem: &Path, trace: &Trace) -> Result<Vec<EmittedStage>> {
    let shaders = stages.into_iter().map(|stage| stage.shader);
    let mut options = st::Options::default();
    options.form = link.forms.union();
    options.lower_io = match link.reflect.lower_io {
        LowerIo::Linker => st::LowerIo::Linker,
        LowerIo::Finalize => st::LowerIo::Finalize,
        LowerIo::Driver => st::LowerIo::Driver,
    };
    let emitted = if link.emit == Some(Emit::Spirv) {
        let backend = spirv::Backend::new(options.lower_io).with_form(options.form).with_options(link.spirv.options());
        let variant = Variants::of_programs([shaders], backend)?.get(&Key::default())?;
        trace.end_step("(SPIR-V back end)");
        variant.stages().iter().map(|(stage, module)| emit_spirv(stage, module, link, stem)).collect()
    } else {
        let mut variants = Variants::new(shaders, IrDriver::new(options))?;
        if options.form.is_empty() {
            variants.stages().iter().map(|stage| emit_ir(stage, link, stem)).collect()
        } else {
            // A form's last passes run only in a variant.
            let variant = variants.get(&Key::default())?;
            variant.stages().iter().map(|(stage, ())| emit_ir(stage, link, stem)).collect()
        }
    };
    trace.end_step("(writing)");
    emitted
}

fn emit_spirv(stage: &Finalized, module: &spirv::Module, link: &Link, stem: &Path) -> Result<EmittedStage> {
    let base = base_path(stage.stage(), link, stem);
    write(&base, "json", &serde_json::to_vec_pretty(&module.map)?)?;
    let file = write(&base, "spv", &module.bytes())?;
    Ok(EmittedStage { file: Some(file), ..EmittedStage::of(stage) })
}

/// Counts what a stage holds, and gives or writes its IR if `--emit` asks for that.
fn emit_ir(stage: &Finalized, link: &Link, stem: &Path) -> Result<EmittedStage> {
    let mut emitted = EmittedStage::of(stage);
    if link.emit == Some(Emit::Ir) {
        let ir = stage.ir().to_string();
        if link.output.is_some() {
            emitted.file = Some(write(&base_path(stage.stage(), link, stem), "ir", ir.as_bytes())?);
        } else {
            emitted.ir = Some(ir);
        }
    }
    Ok(emitted)
}

/// What the paths of a program's files start with.
fn program_path(link: &Link, stem: &Path) -> PathBuf {
    match &link.output {
        Some(folder) => folder.join(stem),
        None => stem.to_owned(),
    }
}

/// The path of a stage's files, less their last extension.
fn base_path(stage: Stage, link: &Link, stem: &Path) -> PathBuf {
    program_path(link, stem).with_added_extension(stage.extension())
}

/// Writes a file, and gives its path.
fn write(base: &Path, extension: &str, bytes: &[u8]) -> Result<String> {
    let path = base.with_added_extension(extension);
    let cannot_write = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).with_context(cannot_write)?;
    }
    std::fs::write(&path, bytes).with_context(cannot_write)?;
    Ok(path.display().to_string())
}
