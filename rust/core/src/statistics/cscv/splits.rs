//! The blocks of rows, and every way to choose half of them.
//!
//! A set of blocks is a bit mask, block 0 lowest. A split is a subset of the early blocks (the first S/2) joined to a
//! subset of the late ones, and the splits that share an early subset are neighbours in lexicographic order.

use std::ops::Range;

pub struct Splits {
    pub blocks: usize,
    pub count: usize,
    periods: usize,
    /// The subsets of S/2 blocks of each size, in lexicographic order.
    by_size: Vec<Vec<u32>>,
    /// Every early subset, with the number of its first split.
    early: Vec<(u32, usize)>,
}

/// Some early subsets, each joined to each of some late subsets: one task of the kernel.
pub struct Rectangle {
    pub early: Vec<u32>,
    pub late: Vec<u32>,
    first_splits: Vec<usize>,
}

impl Rectangle {
    /// Early subset by early subset.
    pub fn split_numbers(&self) -> impl Iterator<Item = usize> {
        self.first_splits.iter().flat_map(|&first| first..first + self.late.len())
    }
}

impl Splits {
    pub fn new(periods: usize, blocks: usize) -> Self {
        let half = blocks / 2;
        let subsets = (0..1u32 << half).rev().map(|reversed| reversed.reverse_bits() >> (32 - half));
        let mut by_size = vec![Vec::new(); half + 1];
        subsets.clone().for_each(|subset| by_size[subset.count_ones() as usize].push(subset));
        let (mut early, mut count) = (Vec::new(), 0);
        for subset in subsets {
            early.push((subset, count));
            count += by_size[half - subset.count_ones() as usize].len();
        }
        Self { blocks, count, periods, by_size, early }
    }

    pub fn half(&self) -> usize {
        self.blocks / 2
    }

    pub fn rows(&self, block: usize) -> Range<usize> {
        crate::data::moments::block_rows(block, self.blocks, self.periods)
    }

    pub fn blocks_of(&self, split: usize) -> u32 {
        let (early, first) = self.early[self.early.partition_point(|&(_, first)| first <= split) - 1];
        early | self.by_size[self.half() - early.count_ones() as usize][split - first] << self.half()
    }

    /// Covers the splits that hold block 0, largest rectangle first. The other splits are their complements.
    ///
    /// A larger rectangle shares its tables more widely, but leaves fewer tasks for the threads.
    pub fn rectangles(&self, threads: usize) -> Vec<Rectangle> {
        let (most_early, most_late) = match self.count / threads {
            ..1500 => (16, 16),
            1500..6000 => (64, 24),
            _ => (64, 72),
        };
        let mut rectangles = Vec::new();
        for size in 1..=self.half() {
            let fits = |&&(subset, _): &&(u32, usize)| subset & 1 == 1 && subset.count_ones() as usize == size;
            let early: Vec<(u32, usize)> = self.early.iter().filter(fits).copied().collect();
            for early in early.chunks(most_early) {
                for (step, late) in self.by_size[self.half() - size].chunks(most_late).enumerate() {
                    let (early, first_splits) =
                        early.iter().map(|&(set, first)| (set, first + step * most_late)).unzip();
                    rectangles.push(Rectangle { early, late: late.to_vec(), first_splits });
                }
            }
        }
        rectangles.sort_by_key(|rectangle| std::cmp::Reverse(rectangle.early.len() * rectangle.late.len()));
        rectangles
    }
}

/// The blocks in a mask, in order.
pub fn members(mask: u32) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

/// The S/2 in-sample blocks of each split, one split after another.
pub fn in_sample_blocks(blocks: usize) -> Vec<i8> {
    let splits = Splits::new(blocks, blocks);
    let mut table = Vec::with_capacity(splits.count * splits.half());
    for split in 0..splits.count {
        table.extend(members(splits.blocks_of(split)).map(|block| block as i8));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_come_in_lexicographic_order() {
        assert_eq!(in_sample_blocks(4), [0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3]);
        let table = in_sample_blocks(12);
        assert_eq!(table.len(), 924 * 6);
        assert!(table.chunks(6).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn rectangles_cover_the_first_half_of_the_splits_once() {
        for (blocks, threads) in [(2, 1), (10, 1), (16, 2), (16, 32), (18, 2)] {
            let splits = Splits::new(100, blocks);
            let mut covered = Vec::new();
            for rectangle in splits.rectangles(threads) {
                let masks = rectangle
                    .early
                    .iter()
                    .flat_map(|early| rectangle.late.iter().map(move |late| early | late << (blocks / 2)));
                assert!(masks.eq(rectangle.split_numbers().map(|split| splits.blocks_of(split))));
                covered.extend(rectangle.split_numbers());
            }
            covered.sort_unstable();
            assert!(covered.into_iter().eq(0..splits.count / 2));
        }
    }
}
