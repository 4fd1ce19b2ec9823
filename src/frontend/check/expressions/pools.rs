//! Holds the parts of operands that have no fixed size. An operand names them by number, and so owns nothing.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::nir::Value;

#[derive(Default)]
pub struct Pools {
    tables: Vec<Arc<[u64]>>,
    /// Each index into an array of blocks, with those that stand before it.
    indices: Vec<(Value, BlockIndices)>,
}

/// The scalars of a constant aggregate: those of a table, in order, from an offset on.
#[derive(Clone, Copy, Debug)]
pub struct Scalars {
    table: u32,
    offset: u32,
}

impl Scalars {
    pub fn skipping(self, count: u32) -> Self {
        Self { offset: self.offset + count, ..self }
    }
}

/// The indices that have been applied to an array of input or output blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockIndices {
    last: Option<u32>,
}

impl BlockIndices {
    pub fn is_empty(self) -> bool {
        self.last.is_none()
    }
}

impl Pools {
    pub fn add_table(&mut self, scalars: Arc<[u64]>) -> Scalars {
        self.tables.push(scalars);
        Scalars { table: self.tables.len() as u32 - 1, offset: 0 }
    }

    /// It may go on past the aggregate's end.
    pub fn scalars(&self, Scalars { table, offset }: Scalars) -> &[u64] {
        &self.tables[table as usize][offset as usize..]
    }

    /// The table of an aggregate of `count` scalars, if it holds nothing else.
    pub fn whole(&self, scalars: Scalars, count: u32) -> Option<&Arc<[u64]>> {
        Some(&self.tables[scalars.table as usize]).filter(|table| table.len() == count as usize)
    }

    pub fn add_index(&mut self, earlier: BlockIndices, index: Value) -> BlockIndices {
        self.indices.push((index, earlier));
        BlockIndices { last: Some(self.indices.len() as u32 - 1) }
    }

    /// The outermost comes first.
    pub fn indices(&self, mut indices: BlockIndices) -> SmallVec<[Value; 2]> {
        let mut all = SmallVec::new();
        while let Some(last) = indices.last {
            let (index, earlier) = self.indices[last as usize];
            all.push(index);
            indices = earlier;
        }
        all.reverse();
        all
    }
}
