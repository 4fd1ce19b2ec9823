//! `check --fix`: makes the edits that warnings carry.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result};
use glslink::Diagnostic;
use glslink::diagnostics::Edit;

/// Makes the edits in all but the `spared` files, and gives how many it made. Where programs disagree, it makes none.
pub fn apply(warnings: &[Diagnostic], spared: &HashSet<String>) -> Result<usize> {
    let mut files = BTreeMap::<&str, BTreeMap<(u32, usize), Option<&Edit>>>::new();
    for edit in warnings.iter().flat_map(|warning| &warning.fix) {
        let at = &edit.location;
        let agreed =
            files.entry(at.source().name()).or_default().entry((at.line(), at.range().start)).or_insert(Some(edit));
        agreed.take_if(|other| other.replacement != edit.replacement);
    }
    let mut count = 0;
    for (file, edits) in files.into_iter().filter(|(file, _)| !spared.contains(*file)) {
        count += edit_file(file, edits.into_values().flatten())?;
    }
    Ok(count)
}

/// The edits come in the order of their places. All other bytes stay as they are.
fn edit_file<'a>(file: &str, edits: impl Iterator<Item = &'a Edit>) -> Result<usize> {
    let old = std::fs::read(file).with_context(|| format!("cannot read {file}"))?;
    let ends_line = |&at: &usize| old[at] == b'\n' || old[at] == b'\r' && old.get(at + 1) != Some(&b'\n');
    let line_starts: Vec<usize> = std::iter::once(0).chain((0..old.len()).filter(ends_line).map(|at| at + 1)).collect();
    let mut new = Vec::with_capacity(old.len());
    let mut copied = 0;
    let mut count = 0;
    for edit in edits {
        let line_start = line_starts.get(edit.location.line() as usize - 1);
        if let Some(range) = line_start.and_then(|&start| bytes_of(edit, &old, start)).filter(|it| it.start >= copied) {
            new.extend(&old[copied..range.start]);
            new.extend(edit.replacement.as_bytes());
            copied = range.end;
            count += 1;
        }
    }
    if count > 0 {
        new.extend(&old[copied..]);
        std::fs::write(file, new).with_context(|| format!("cannot write {file}"))?;
    }
    Ok(count)
}

/// The bytes that an edit replaces, unless the file's line is not what was compiled, as after a `filter`.
fn bytes_of(edit: &Edit, file: &[u8], line_start: usize) -> Option<Range<usize>> {
    let at = &edit.location;
    let line = file[line_start..].split(|byte| b"\r\n".contains(byte)).next()?;
    if String::from_utf8_lossy(line) != at.line_text() {
        return None;
    }
    // A run of bytes that is not UTF-8 was read as one character.
    let widths = line.utf8_chunks().flat_map(|chunk| {
        let invalid = Some(chunk.invalid().len()).filter(|&width| width > 0);
        chunk.valid().chars().map(char::len_utf8).chain(invalid)
    });
    let start = line_start + widths.take(at.column() as usize - 1).sum::<usize>();
    Some(start..start + at.range().len())
}
