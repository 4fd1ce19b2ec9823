//! The text that the program in view leaves out.

use glslink::diagnostics::Location;

use super::checked::Checked;
use super::documents::FileId;

/// The parts of a file that are skipped each time that any stage reads it.
pub fn everywhere(checked: &Checked, file: &FileId) -> Vec<Location> {
    let Some((_, source)) = checked.readers(file).next() else { return Vec::new() };
    let mut readings = 0;
    // Where a skipped branch starts, and where one ends.
    let mut edges: Vec<(usize, isize)> = Vec::new();
    for analysis in checked.shaders.iter().map(|shader| &shader.analysis) {
        readings += analysis.sources().filter(|source| checked.file_of_source(source) == Some(file)).count() as isize;
        for branch in analysis.skipped.iter().filter(|branch| checked.file_of(branch) == Some(file)) {
            edges.extend([(branch.range().start, 1), (branch.range().end, -1)]);
        }
    }
    edges.sort_unstable();

    let mut parts = Vec::new();
    let mut skipping = 0;
    for pair in edges.windows(2) {
        let [(start, change), (end, _)] = [pair[0], pair[1]];
        skipping += change;
        if skipping == readings {
            parts.push(Location::new(source, start..end));
        }
    }
    parts
}
