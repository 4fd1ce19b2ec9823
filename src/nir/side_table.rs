//! Tables that hold a fact for each id, beside the function or shader that the ids belong to.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use super::{FuncId, Function, LocalId, Value, VarId, Variables};

/// An id that counts up from 0, and so can be the key of a [`SideTable`].
pub(crate) trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn to_index(self) -> usize;
}

/// Implements [`Id`] for structures that wrap a `u32`.
macro_rules! impl_id {
    ($($name:ident),*) => {$(
        impl $crate::nir::side_table::Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn to_index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use impl_id;

impl_id!(Value, LocalId, VarId, FuncId);

/// A vector that only ids of type `K` can index.
///
/// It has entries for the ids that existed when it was made. Use [`Self::get`] for an id that may be newer.
#[derive(Clone, Debug)]
pub(crate) struct SideTable<K, V> {
    entries: Vec<V>,
    key: PhantomData<fn(K)>,
}

impl<K: Id, V> SideTable<K, V> {
    /// A table in which each id below `bound` has the same entry.
    pub fn filled(bound: usize, entry: V) -> Self
    where
        V: Clone,
    {
        Self { entries: vec![entry; bound], key: PhantomData }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), key: PhantomData }
    }

    pub fn from_fn(bound: usize, entry: impl FnMut(K) -> V) -> Self {
        (0..bound).map(K::from_index).map(entry).collect()
    }

    /// One more than the largest id that has an entry.
    #[inline]
    pub fn bound(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        self.entries.get(id.to_index())
    }

    /// Adds an entry for the next id, and gives that id.
    pub fn push(&mut self, entry: V) -> K {
        self.entries.push(entry);
        K::from_index(self.entries.len() - 1)
    }

    /// Adds entries until each id below `bound` has one.
    #[inline]
    pub fn grow(&mut self, bound: usize, entry: impl FnMut(K) -> V) {
        self.entries.extend((self.entries.len()..bound).map(K::from_index).map(entry));
    }

    pub fn into_values(self) -> Vec<V> {
        self.entries
    }

    pub fn values(&self) -> &[V] {
        &self.entries
    }

    pub fn values_mut(&mut self) -> &mut [V] {
        &mut self.entries
    }

    pub fn range_mut(&mut self, ids: Range<K>) -> &mut [V] {
        &mut self.entries[ids.start.to_index()..ids.end.to_index()]
    }
}

impl<K, V> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), key: PhantomData }
    }
}

impl<K: Id, V> FromIterator<V> for SideTable<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect(), key: PhantomData }
    }
}

impl<K: Id, V> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        &self.entries[id.to_index()]
    }
}

impl<K: Id, V> IndexMut<K> for SideTable<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        &mut self.entries[id.to_index()]
    }
}

impl Function {
    /// A table with this entry for each value.
    pub(crate) fn value_table<V: Clone>(&self, entry: V) -> SideTable<Value, V> {
        SideTable::filled(self.id_bound(), entry)
    }

    /// A table with this entry for each local.
    pub(crate) fn local_table<V: Clone>(&self, entry: V) -> SideTable<LocalId, V> {
        SideTable::filled(self.locals.len(), entry)
    }
}

impl Variables {
    /// A table with this entry for each variable.
    pub(crate) fn table<V: Clone>(&self, entry: V) -> SideTable<VarId, V> {
        SideTable::filled(self.id_bound(), entry)
    }
}
