//! Walks over tables that typed ids index.

use crate::nir::SideTable;
use crate::nir::side_table::Id;

/// The ids that have an entry, in order. The table may change meanwhile.
pub(super) fn ids<K: Id, V>(table: &SideTable<K, V>) -> impl Iterator<Item = K> + use<K, V> {
    (0..table.bound()).map(K::from_index)
}

/// Each entry with its id, in order.
pub(super) fn entries<K: Id, V>(table: &SideTable<K, V>) -> impl Iterator<Item = (K, &V)> {
    table.values().iter().enumerate().map(|(index, entry)| (K::from_index(index), entry))
}
