//! Text that an engine rewrites before it compiles it, with the way back to the file as saved.

#[cfg(feature = "tree")]
use std::ops::Range;

/// A run of the text that was either copied from the saved file or written by one edit.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: u32,
    /// Its offset in the saved file. All of a written run stands at that one offset.
    saved: u32,
    is_copied: bool,
}

impl Run {
    fn saved_offset(self, offset: u32) -> u32 {
        if self.is_copied { self.saved + (offset - self.start) } else { self.saved }
    }
}

#[derive(Debug)]
pub struct Rewritten {
    pub text: String,
    /// In order. The first starts at 0.
    runs: Vec<Run>,
}

impl Rewritten {
    fn run_at(&self, offset: u32) -> usize {
        self.runs.partition_point(|run| run.start <= offset) - 1
    }

    pub fn saved_offset(&self, offset: u32) -> u32 {
        self.runs[self.run_at(offset)].saved_offset(offset)
    }
}

#[cfg(feature = "tree")]
impl Rewritten {
    pub fn new(saved: &str) -> Self {
        Self { text: saved.into(), runs: vec![Run { start: 0, saved: 0, is_copied: true }] }
    }

    /// The text with each of these ranges replaced. They are in order, and do not overlap.
    pub fn edited<T: AsRef<str>>(&self, edits: impl IntoIterator<Item = (Range<usize>, T)>) -> Self {
        let mut result = Self { text: String::with_capacity(self.text.len()), runs: Vec::new() };
        let mut copied = 0;
        for (range, written) in edits {
            result.copy(self, copied..range.start);
            let saved = self.saved_offset(range.start as u32);
            result.runs.push(Run { start: result.text.len() as u32, saved, is_copied: false });
            result.text.push_str(written.as_ref());
            copied = range.end;
        }
        result.copy(self, copied..self.text.len());
        result
    }

    fn copy(&mut self, from: &Self, range: Range<usize>) {
        let (start, end) = (range.start as u32, range.end as u32);
        let base = self.text.len() as u32;
        let overlapping = from.runs[from.run_at(start)..].iter().take_while(|run| run.start <= end);
        for run in overlapping {
            let first = run.start.max(start);
            self.runs.push(Run { start: base + (first - start), saved: run.saved_offset(first), ..*run });
        }
        self.text.push_str(&from.text[range]);
    }
}
