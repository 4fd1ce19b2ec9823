//! Copies the numbers of a `glUniform*` call into the default block, and finds the bytes that changed.
//!
//! Where `std140` leaves no gaps, as for `vec4` and `mat4`, an upload is one copy. A search from each end finds what
//! changed, and stops at once when everything did.

use std::ops::Range;

use super::UniformScalar;
use super::locations::Numbers;

/// How many bytes a search compares at a time, before it narrows down to a word.
const STRIDE: usize = 32;
const WORD: usize = 4;
/// For more bytes than this, glibc copies by `rep movsb`, which takes twice as long unless both sides are aligned alike.
const PIECE: usize = 2048;

/// Writes whole elements from `first` on. With `transpose`, each matrix is given row by row.
#[inline]
pub(super) fn upload<T: UniformScalar>(
    block: &mut [u8],
    to: Numbers,
    first: u32,
    transpose: bool,
    values: &[T],
) -> Option<Range<usize>> {
    let columns = usize::from(to.ty.columns);
    let rows = usize::from(to.ty.rows);
    let start = to.offset as usize + first as usize * to.array_stride as usize;
    let column_size = rows * size_of::<T>();
    let has_no_gaps = (columns == 1 || to.matrix_stride as usize == column_size)
        && (values.len() == columns * rows || to.array_stride as usize == columns * column_size);
    if has_no_gaps && !transpose && cfg!(target_endian = "little") {
        return copy_changed(block, start, T::bytes(values));
    }
    scatter(block, to, start, transpose, values)
}

fn scatter<T: UniformScalar>(
    block: &mut [u8],
    to: Numbers,
    start: usize,
    transpose: bool,
    values: &[T],
) -> Option<Range<usize>> {
    let columns = usize::from(to.ty.columns);
    let rows = usize::from(to.ty.rows);
    let (column_step, row_step) = if transpose { (1, columns) } else { (rows, 1) };
    let mut first_changed = usize::MAX;
    let mut end = 0;
    for (element, scalars) in values.chunks_exact(columns * rows).enumerate() {
        for column in 0..columns {
            let column_start = start + element * to.array_stride as usize + column * to.matrix_stride as usize;
            for row in 0..rows {
                let offset = column_start + row * size_of::<T>();
                let bytes = &scalars[column * column_step + row * row_step].bits().to_le_bytes()[..size_of::<T>()];
                let stored = &mut block[offset..][..size_of::<T>()];
                if stored != bytes {
                    stored.copy_from_slice(bytes);
                    first_changed = first_changed.min(offset);
                    end = offset + size_of::<T>();
                }
            }
        }
    }
    (end > 0).then_some(first_changed..end)
}

/// Copies whole words to an offset. Returns the range from the first that changed to the last.
#[inline(always)]
pub(super) fn copy_changed(block: &mut [u8], offset: usize, new: &[u8]) -> Option<Range<usize>> {
    let old = &mut block[offset..][..new.len()];
    if old.first_chunk::<WORD>() != new.first_chunk() && old.last_chunk::<WORD>() != new.last_chunk() {
        if new.len() <= PIECE {
            old.copy_from_slice(new)
        } else {
            copy_in_pieces(old, new)
        }
        return Some(offset..offset + new.len());
    }
    copy_middle(old, new).map(|changed| offset + changed.start..offset + changed.end)
}

#[inline(never)]
fn copy_in_pieces(old: &mut [u8], new: &[u8]) {
    for (old, new) in old.chunks_mut(PIECE).zip(new.chunks(PIECE)) {
        old.copy_from_slice(new);
    }
}

#[inline(never)]
fn copy_middle(old: &mut [u8], new: &[u8]) -> Option<Range<usize>> {
    let mut start = equal_prefix::<STRIDE>(old, new);
    start += equal_prefix::<WORD>(&old[start..], &new[start..]);
    if start == new.len() {
        return None;
    }
    let mut end = new.len() - equal_suffix::<STRIDE>(old, new);
    end -= equal_suffix::<WORD>(&old[..end], &new[..end]);
    copy_in_pieces(&mut old[start..end], &new[start..end]);
    Some(start..end)
}

/// The bytes at the start that are equal, in whole pieces of `N`.
#[inline]
fn equal_prefix<const N: usize>(old: &[u8], new: &[u8]) -> usize {
    let pieces = old.as_chunks::<N>().0.iter().zip(new.as_chunks::<N>().0);
    N * pieces.take_while(|(old, new)| old == new).count()
}

/// The same at the end.
#[inline]
fn equal_suffix<const N: usize>(old: &[u8], new: &[u8]) -> usize {
    let pieces = old.as_rchunks::<N>().1.iter().rev().zip(new.as_rchunks::<N>().1.iter().rev());
    N * pieces.take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upload_of_several_pieces_arrives_whole() {
        let new = Vec::from_iter((0..2 * PIECE + 12).map(|index| (index % 251) as u8 + 1));
        let mut block = vec![0; 16 + new.len()];
        assert_eq!(copy_changed(&mut block, 16, &new), Some(16..block.len()));
        assert_eq!(block[16..], new);
    }

    #[test]
    fn the_range_runs_from_the_first_changed_word_to_the_last() {
        const WORDS: usize = 21;
        assert_eq!(copy_changed(&mut [0; 8 + 4 * WORDS], 8, &[0; 4 * WORDS]), None);
        for first in 0..WORDS {
            for last in first..WORDS {
                let mut block = [0; 8 + 4 * WORDS];
                let mut new = [0; 4 * WORDS];
                new[4 * first + 3] = 1;
                new[4 * last] = 2;
                assert_eq!(copy_changed(&mut block, 8, &new), Some(8 + 4 * first..8 + 4 * last + 4));
                assert_eq!(block[8..], new);
            }
        }
    }
}
