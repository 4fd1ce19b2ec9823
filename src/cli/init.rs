//! `glslink init`

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glslink::tree::{self, Disk};

use super::exit::Exit;
use super::output::{counted, printable};

pub fn run(folder: &Path) -> Result<Exit> {
    let draft = tree::draft(Arc::new(Disk), folder)?;
    let path = folder.join(tree::FILE_NAME);
    let path = path.strip_prefix(".").unwrap_or(&path);
    let written = std::fs::File::create_new(path).and_then(|mut file| file.write_all(draft.text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))?;

    let mut out = std::io::stdout().lock();
    writeln!(out, "wrote {}, which names {}", printable(&path.to_string_lossy()), counted(draft.programs, "program"))?;
    for note in &draft.notes {
        writeln!(out, "- {}", printable(note))?;
    }
    Ok(Exit::Success)
}
