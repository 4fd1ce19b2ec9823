//! The variables that an invocation writes, as cells that each hold one scalar, vector or column.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Site;
use super::condition::Condition;
use super::term::{Owner, Taint, TermId, Terms, Undefined};
use crate::nir::{Mode, Type, TypeKind, Types, VarId};

/// A type with more cells than this is one cell, which a store to any part defines.
const MOST_CELLS: usize = 32;

#[derive(Clone, Copy)]
pub struct Cell {
    /// A lane has no term before its first store, if no code can read it until then.
    pub lanes: [Option<TermId>; 4],
    pub width: u8,
    pub is_written: bool,
}

/// What a deref names.
#[derive(Clone, Copy)]
pub struct Place {
    pub ty: Type,
    pub mode: Mode,
    pub variable: Option<VarId>,
    /// Its cells. Those of an input count from 0 and hold nothing, and other memory has none.
    pub first: u32,
    pub count: u32,
    /// Whether it is all of those cells, and not some part of them.
    pub is_exact: bool,
    /// Whether its next index selects a vertex.
    pub is_per_vertex: bool,
    /// The value number of its address, and the taint of its indices.
    pub number: u64,
    pub taint: Taint,
}

impl Place {
    pub fn cells(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }

    pub fn is_tracked(&self) -> bool {
        self.count > 0 && self.mode != Mode::Input
    }
}

/// How a type lies in cells.
pub struct Layout {
    /// The lanes of each cell.
    pub widths: Vec<u8>,
    /// Whether one cell stands for all its parts.
    pub is_merged: bool,
}

pub struct Memory<'a> {
    types: &'a Types,
    layouts: FxHashMap<Type, Rc<Layout>>,
    pub cells: Vec<Cell>,
}

impl<'a> Memory<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self { types, layouts: FxHashMap::default(), cells: Vec::new() }
    }

    pub fn layout(&mut self, ty: Type) -> Rc<Layout> {
        if let Some(known) = self.layouts.get(&ty) {
            return known.clone();
        }
        let widths = match self.types.kind(ty) {
            TypeKind::Numeric(shape) => Some(vec![shape.rows; shape.columns.into()]),
            TypeKind::Array(element, Some(length)) if length as usize <= MOST_CELLS => {
                Some(self.layout(element).widths.repeat(length as usize))
            }
            TypeKind::Struct(structure) if structure.fields.len() <= MOST_CELLS => {
                Some(structure.fields.iter().flat_map(|field| self.layout(field.ty).widths.clone()).collect())
            }
            _ => None,
        };
        let layout = match widths.filter(|widths| widths.len() <= MOST_CELLS) {
            Some(widths) => Layout { widths, is_merged: false },
            None => {
                Layout { widths: vec![self.types.innermost(ty).numeric().map_or(4, |it| it.rows)], is_merged: true }
            }
        };
        self.layouts.entry(ty).or_insert(layout.into()).clone()
    }

    pub fn cell_count(&mut self, ty: Type) -> u32 {
        match ty.numeric() {
            Some(shape) => shape.columns.into(),
            None => self.layout(ty).widths.len() as u32,
        }
    }

    /// Makes the cells of a variable, and gives the first.
    pub fn allocate(&mut self, ty: Type) -> u32 {
        let first = self.cells.len() as u32;
        let empty = |width| Cell { lanes: [None; 4], width, is_written: false };
        match ty.numeric() {
            Some(shape) => self.cells.extend((0..shape.columns).map(|_| empty(shape.rows))),
            None => {
                let layout = self.layout(ty);
                self.cells.extend(layout.widths.iter().map(|&width| empty(width)));
            }
        }
        first
    }

    /// The member, element or column at a position, which has the type `part`.
    pub fn part(&mut self, whole: Place, part: Type, position: Option<u32>) -> Place {
        let ty = whole.ty;
        let place = Place { ty: part, ..whole };
        let inexact = Place { is_exact: false, ..place };
        let Some(position) = position.filter(|_| place.is_exact && place.count > 0) else { return inexact };
        if ty.numeric().is_none() && self.layout(ty).is_merged {
            return inexact;
        }
        let types = self.types;
        let (skipped, count) = match (types.as_struct(ty), types.element(ty)) {
            (Some(structure), _) => {
                let earlier = &structure.fields[..position as usize];
                let skipped = earlier.iter().map(|field| self.cell_count(field.ty)).sum();
                (skipped, self.cell_count(structure.fields[position as usize].ty))
            }
            (_, Some((element, Some(length)))) if position < length => {
                let count = self.cell_count(element);
                (position * count, count)
            }
            _ => return inexact,
        };
        if skipped + count > place.count {
            return inexact;
        }
        Place { first: place.first + skipped, count, ..place }
    }

    /// How GLSL selects a cell from a variable, as in `.lights[2]`, and the type that it selects.
    pub fn selectors(&mut self, mut ty: Type, mut cell: u32) -> (String, Type) {
        let types = self.types;
        let mut text = String::new();
        while ty.value_type().is_none() && !self.layout(ty).is_merged {
            if let Some((element, _)) = types.element(ty) {
                let count = self.cell_count(element);
                text += &format!("[{}]", cell / count);
                (ty, cell) = (element, cell % count);
                continue;
            }
            for field in types.as_struct(ty).into_iter().flat_map(|structure| &structure.fields) {
                ty = field.ty;
                let Some(later) = cell.checked_sub(self.cell_count(ty)) else {
                    text += &format!(".{}", field.name);
                    break;
                };
                cell = later;
            }
        }
        (text, ty)
    }

    /// Takes the values of a whole variable away, on a path.
    pub fn undefine(&mut self, terms: &mut Terms, place: Place, owner: Owner, path: Condition, emitted: Option<Site>) {
        let ty = place.ty;
        for (cell, index) in self.cells[place.cells()].iter_mut().zip(0..) {
            for (term, lane) in cell.lanes.iter_mut().zip(0..cell.width) {
                let when = Condition::ALWAYS;
                let cause = Undefined { when, owner, cell: index, lane, ty, emitted, read: None, branch: None };
                let taint = Taint { undefined: Some(terms.add_undefined(cause)), ..Taint::default() };
                let undefined = terms.unknown(taint);
                *term = Some(term.map_or(undefined, |old| terms.choice(path, undefined, old)));
            }
        }
    }

    /// Writes one lane of a cell, on a path.
    #[inline]
    pub fn write(&mut self, terms: &mut Terms, cell: usize, lane: usize, value: TermId, path: Condition) {
        let cell = &mut self.cells[cell];
        cell.is_written = true;
        cell.lanes[lane] = Some(cell.lanes[lane].map_or(value, |old| terms.choice(path, value, old)));
    }
}
