//! Keeps what C has fetched of one set of programs, so that the pointers into it last.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use zerocopy::IntoBytes;

use super::key::StateKey;
use crate::st::{GlResult, Key};

/// A value for each key. It looks a key up as C gave it, since to translate one costs more than the rest of a draw.
pub(super) struct ByKey<T> {
    values: IndexMap<StateKey, T, FxBuildHasher>,
    /// The position of the one that was last asked for.
    last: usize,
}

impl<T> Default for ByKey<T> {
    fn default() -> Self {
        Self { values: IndexMap::default(), last: 0 }
    }
}

impl<T> ByKey<T> {
    #[inline]
    pub fn get_or_insert_with(&mut self, key: &StateKey, make: impl FnOnce(&Key) -> T) -> GlResult<&T> {
        if self.values.get_index(self.last).is_none_or(|(last, _)| last.as_bytes() != key.as_bytes()) {
            self.last = match self.values.get_index_of(key) {
                Some(position) => position,
                None => self.values.insert_full(*key, make(&key.to_key()?)).0,
            };
        }
        Ok(&self.values[self.last])
    }
}
