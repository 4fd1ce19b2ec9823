//! Source text, and places in it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A named piece of source text: a whole file, or a section of one. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Source(Arc<Text>);

#[derive(Debug)]
struct Text {
    name: String,
    text: String,
    first_line: u32,
    /// Where each of OpenGL's source strings starts, after the first.
    string_starts: Vec<usize>,
    /// How many lines end before each block of the text.
    lines_before: OnceLock<Vec<u32>>,
}

/// Counting line ends is much quicker than listing them, and most sources have few places that are asked for.
const BLOCK: usize = 512;

/// How many lines end in a range of a text.
fn count_line_ends(text: &[u8], range: Range<usize>) -> u32 {
    let part = &text[range.clone()];
    let lone_returns = memchr::memchr_iter(b'\r', part).filter(|at| text.get(range.start + at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', part).count() + lone_returns.count()) as u32
}

impl Source {
    /// A whole file. Diagnostics show `name` as its path.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::section(name, text, 1)
    }

    /// The part of a file that starts at the beginning of `first_line`, counted from 1.
    pub fn section(name: impl Into<String>, text: impl Into<String>, first_line: u32) -> Self {
        Self::build(name.into(), text.into(), first_line, Vec::new())
    }

    /// OpenGL's source strings, joined. `string_starts` has the offset of each but the first, in order.
    pub(crate) fn of_strings(name: &str, text: String, string_starts: Vec<usize>) -> Self {
        Self::build(name.into(), text, 1, string_starts)
    }

    fn build(name: String, text: String, first_line: u32, string_starts: Vec<usize>) -> Self {
        Self(Arc::new(Text { name, text, first_line, string_starts, lines_before: OnceLock::new() }))
    }

    pub(crate) fn string_starts(&self) -> &[usize] {
        &self.0.string_starts
    }

    /// The index of the source string that holds a byte offset, and the index of its line in that string.
    pub(crate) fn string_and_line_at(&self, offset: usize) -> (usize, u32) {
        let string = self.string_starts().partition_point(|&start| start <= offset);
        let lines_before = self.string_starts()[..string].last().map_or(0, |&start| self.line_index(start));
        (string, self.line_index(offset) - lines_before)
    }

    /// The path that diagnostics show.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The line of the file at which the text starts.
    pub fn first_line(&self) -> u32 {
        self.0.first_line
    }

    /// The index of the line that holds a byte offset.
    pub(crate) fn line_index(&self, offset: usize) -> u32 {
        let text = self.text().as_bytes();
        let lines_before = self.0.lines_before.get_or_init(|| {
            let mut counts = vec![0];
            for block in 0..text.len() / BLOCK {
                counts.push(counts[block] + count_line_ends(text, block * BLOCK..(block + 1) * BLOCK));
            }
            counts
        });
        let offset = offset.min(text.len());
        lines_before[offset / BLOCK] + count_line_ends(text, offset / BLOCK * BLOCK..offset)
    }

    /// The offset at which the line that holds a byte offset starts.
    pub(crate) fn line_start(&self, offset: usize) -> usize {
        let text = self.text().as_bytes();
        let mut before = &text[..offset.min(text.len())];
        if text.get(offset) == Some(&b'\n') {
            before = before.strip_suffix(b"\r").unwrap_or(before);
        }
        memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1)
    }

    /// The line that holds a byte offset, without its end.
    pub(crate) fn line_around(&self, offset: usize) -> &str {
        let rest = &self.text()[self.line_start(offset)..];
        &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone, Debug)]
pub struct Location {
    source: Source,
    range: Range<usize>,
}

impl Location {
    /// The place of `range`, cut to the text and widened to whole characters.
    pub fn new(source: &Source, range: Range<usize>) -> Self {
        let text = source.text();
        let start = text.floor_char_boundary(range.start);
        Self { source: source.clone(), range: start..text.ceil_char_boundary(range.end).max(start) }
    }

    /// The text that this is a place in.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The bytes of the source's text.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The line of the file as saved, from 1. `#line` does not change it.
    pub fn line(&self) -> u32 {
        self.source.first_line().saturating_add(self.source.line_index(self.range.start))
    }

    /// The text of that line, without its end.
    pub fn line_text(&self) -> &str {
        self.source.line_around(self.range.start)
    }

    /// Whether both start at one place of one file.
    pub(crate) fn is_at(&self, other: &Self) -> bool {
        self.range.start == other.range.start && Arc::ptr_eq(&self.source.0, &other.source.0)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> u32 {
        let line_start = self.source.line_start(self.range.start);
        self.source.text()[line_start..self.range.start].chars().count() as u32 + 1
    }
}

/// A range in the sources of one shader object, which its [`SourceMap`] lays end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// The sources that one shader object was compiled from.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceMap {
    entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    base: u32,
    source: Source,
    included_from: Option<Span>,
}

impl SourceMap {
    /// The offset that the next source will get.
    pub fn end(&self) -> u32 {
        // One spare offset gives the end of each source a place of its own.
        self.entries.last().map_or(0, |last| last.base + last.source.text().len() as u32 + 1)
    }

    /// Adds a source and returns the offset of its first byte.
    pub fn add(&mut self, source: &Source, included_from: Option<Span>) -> u32 {
        let base = self.end();
        self.entries.push(Entry { base, source: source.clone(), included_from });
        base
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.entries.iter().map(|entry| &entry.source)
    }

    /// The first source of this name, and the offset of its first byte.
    pub fn named(&self, name: &str) -> Option<(&Source, u32)> {
        let entry = self.entries.iter().find(|entry| entry.source.name() == name)?;
        Some((&entry.source, entry.base))
    }

    fn entry(&self, span: Span) -> &Entry {
        &self.entries[self.entries.partition_point(|entry| entry.base <= span.start) - 1]
    }

    /// The offsets of the source that `span` is in.
    pub fn extent(&self, span: Span) -> Range<u32> {
        let Entry { base, source, .. } = self.entry(span);
        *base..base + source.text().len() as u32 + 1
    }

    pub fn locate(&self, span: Span) -> Location {
        let Entry { base, source, .. } = self.entry(span);
        Location::new(source, (span.start - base) as usize..span.end.saturating_sub(*base) as usize)
    }

    /// The include directives that led to `span`, innermost first.
    pub fn include_chain(&self, span: Span) -> impl Iterator<Item = Span> {
        std::iter::successors(self.entry(span).included_from, |&span| self.entry(span).included_from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_end_counts_once_wherever_a_block_ends() {
        for end in ["\n", "\r", "\r\n"] {
            for width in [1, 5, BLOCK - 1, BLOCK, 2 * BLOCK + 1] {
                let line = "x".repeat(width) + end;
                let source = Source::new("test", line.repeat(3 * BLOCK / line.len() + 2));
                for offset in 0..=source.text().len() {
                    let index = offset / line.len();
                    assert_eq!(source.line_index(offset) as usize, index);
                    assert_eq!(source.line_start(offset), index * line.len());
                }
            }
        }
    }
}
