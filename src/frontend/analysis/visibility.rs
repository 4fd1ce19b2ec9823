//! Which declarations can be named at a place.
//!
//! Offsets are those of the source map, which lays whole files end to end. An include interrupts a file, so they are not
//! in the order of reading. The pieces of the files are, and so an offset is compared by its piece first.

use crate::diagnostics::{SourceMap, Span};

#[derive(Clone, Debug, Default)]
pub struct Visibility {
    pub sources: SourceMap,
    /// Where each piece starts, after the first of the shader's own file.
    pieces: Vec<u32>,
    /// In the order of their declarations, with all macros first.
    lives: Vec<Life>,
    /// The lives in the open scopes, and where each scope starts among those.
    locals: Vec<usize>,
    scopes: Vec<usize>,
}

/// From where to where a declaration is visible, both included.
#[derive(Clone, Debug)]
struct Life {
    declaration: usize,
    start: u32,
    end: Option<u32>,
}

impl Visibility {
    pub fn read_from(&mut self, offset: u32) {
        self.pieces.push(offset);
    }

    pub fn is_in_function(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub fn show(&mut self, declaration: usize, start: u32) {
        if self.is_in_function() {
            self.locals.push(self.lives.len());
        }
        self.lives.push(Life { declaration, start, end: None });
    }

    /// Ends the life of a macro.
    pub fn hide(&mut self, declaration: usize, end: u32) {
        // Until the checker runs, each life is that of a new macro.
        if let Ok(index) = self.lives.binary_search_by_key(&declaration, |life| life.declaration) {
            self.lives[index].end = Some(end);
        }
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(self.locals.len());
    }

    /// Without an end, it lasts as long as the shader.
    pub fn close_scope(&mut self, end: Option<u32>) {
        let first = self.scopes.pop().expect("each scope that closes was opened");
        for life in self.locals.drain(first..) {
            self.lives[life].end = end;
        }
    }

    /// The declarations that are visible at a place, the latest first, among those that `is_wanted` takes.
    ///
    /// In a file that is read several times, the place is in the first reading.
    pub fn at(&self, source: &str, offset: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let Some((_, base)) = self.sources.named(source) else { return Vec::new() };
        let mut pieces: Vec<(u32, usize)> = std::iter::once(0).chain(self.pieces.iter().copied()).zip(0..).collect();
        pieces.sort_unstable();
        // What is in no piece, such as the engine's macros, comes before all else.
        let order = |offset: u32| {
            let file = self.sources.extent(Span { start: offset, end: offset });
            let before = &pieces[..pieces.partition_point(|&(start, _)| start <= offset)];
            let piece = before.last().filter(|(start, _)| file.contains(start)).map(|&(_, turn)| turn);
            (piece, offset)
        };
        let here = order(base + offset as u32);
        let is_alive = |life: &&Life| order(life.start) <= here && life.end.is_none_or(|end| here <= order(end));
        let wanted = self.lives.iter().rev().filter(|life| is_wanted(life.declaration));
        wanted.filter(is_alive).map(|life| life.declaration).collect()
    }
}
