//! A borrowed matrix of returns, read in tiles of eight candidates.
//!
//! Kernels see only tiles, so the caller's memory layout cannot reach a result.

use std::ops::Range;

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::data::moments::Moments;
use crate::data::series::{Series, SeriesTile};
use crate::runtime::error::Result;
use crate::runtime::memory::zeroed;
use crate::runtime::parallel::Runner;
use crate::runtime::simd::prefetch;

pub const LANES: usize = 8;
/// Row-major input is read several tiles at a time, in whole cache lines, while that fits in the second-level cache.
const STRIP_BYTES: usize = 700_000;
const MAX_STRIP_TILES: usize = 4;
/// So that the threads finish at about the same time.
const STRIPS_PER_THREAD: usize = 2;
/// Whatever is taken off is taken off this many periods at a time, while they are still in the cache.
const PERIODS_AT_ONCE: usize = 1024;

/// One period of a tile's candidates, on one cache line.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [f64; LANES]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, values: f64x8<S>) {
        values.store_array(&mut self.0);
    }

    /// A value for each column of a tile. Spare lanes repeat the last column, as they do in the tile.
    pub fn of(columns: &[usize], value: impl Fn(usize) -> f64) -> Self {
        Self(std::array::from_fn(|lane| value(columns[lane.min(columns.len() - 1)])))
    }

    /// A row for each of the `width` values that `table` holds for every column.
    pub(crate) fn table(columns: &[usize], table: &[f64], width: usize) -> Vec<Self> {
        (0..width).map(|at| Self::of(columns, |column| table[column * width + at])).collect()
    }
}

/// Room for rows. It is aligned by hand, since glibc cannot reuse aligned blocks and would waste gigabytes over a batch.
#[derive(Default)]
pub(crate) struct Buffer {
    values: Vec<f64>,
    /// For a series that is read beside the rows.
    spare: Option<Box<Buffer>>,
}

impl Buffer {
    pub fn rows(&mut self, count: usize) -> Result<(&mut [Row], &mut Option<Box<Self>>)> {
        let needed = (count + 1) * LANES;
        if self.values.len() < needed {
            self.values = zeroed(needed, "Reading the returns")?;
        }
        Ok((&mut bytemuck::pod_align_to_mut(&mut self.values).1[..count], &mut self.spare))
    }
}

/// The contiguous runs in which a matrix is stored, all of one length.
pub enum Lines<'a> {
    Periods(Vec<&'a [f64]>),
    Candidates(Vec<&'a [f64]>),
}

/// Factors, and the exposure of each candidate to each: candidates by factors.
#[derive(Clone, Copy)]
pub(crate) struct Hedge<'a> {
    pub factors: Series<'a>,
    pub betas: &'a [f64],
}

/// Periods by candidates. Whatever is to be taken off the returns is taken off each tile as it is read.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub(crate) lines: &'a Lines<'a>,
    pub baseline: Option<Series<'a>>,
    pub(crate) hedge: Option<Hedge<'a>>,
    /// With these, a period outside a candidate's life reads as its mean, and so as zero once it is centred.
    pub(crate) outside_life: Option<&'a [Moments]>,
    pub periods: usize,
    pub candidates: usize,
}

impl<'a> Matrix<'a> {
    pub fn new(lines: &'a Lines<'a>, baseline: Option<Series<'a>>) -> Self {
        let length = |lines: &[&[f64]]| lines.first().map_or(0, |line| line.len());
        let (periods, candidates) = match lines {
            Lines::Periods(rows) => (rows.len(), length(rows)),
            Lines::Candidates(columns) => (length(columns), columns.len()),
        };
        Self { lines, baseline, hedge: None, outside_life: None, periods, candidates }
    }

    /// The returns as they were given.
    pub(crate) fn raw(self) -> Self {
        Self::new(self.lines, None)
    }

    pub(crate) fn raw_column(&self, column: usize, rows: Range<usize>) -> Vec<f64> {
        match self.lines {
            Lines::Periods(periods) => periods[rows].iter().map(|row| row[column]).collect(),
            Lines::Candidates(columns) => columns[column][rows].to_vec(),
        }
    }

    /// Calls `work` with each tile's columns and all its periods. `work` may overwrite the tile.
    pub(crate) fn map_tiles<Answer: Send>(
        &self,
        columns: &[usize],
        nanoseconds_per_tile: usize,
        runner: &Runner,
        work: impl Fn(&[usize], &mut [Row]) -> Result<Answer> + Sync,
    ) -> Result<Vec<Answer>> {
        let once = |answer: &mut Option<Answer>, columns: &[usize], tile: &mut [Row]| {
            work(columns, tile).map(|it| *answer = Some(it))
        };
        let whole = self.stretches(self.periods, 0);
        Ok(self.fold_tiles(columns, &whole, nanoseconds_per_tile, runner, once)?.into_iter().flatten().collect())
    }

    /// The same for work that can take a tile in `stretches` of periods, which stay in the cache however many there are.
    pub(crate) fn fold_tiles<State: Default + Send>(
        &self,
        columns: &[usize],
        stretches: &[Range<usize>],
        nanoseconds_per_tile: usize,
        runner: &Runner,
        add: impl Fn(&mut State, &[usize], &mut [Row]) -> Result<()> + Sync,
    ) -> Result<Vec<State>> {
        let (tiles, longest) = (columns.len().div_ceil(LANES), stretches.iter().map(Range::len).max().unwrap_or(1));
        let tiles_per_strip = match self.lines {
            Lines::Candidates(_) => 1,
            // Memory sets the pace, so few wide strips are better than many that share the work evenly.
            Lines::Periods(_) if self.periods > 8 * longest.max(PERIODS_AT_ONCE) => tiles.div_ceil(runner.threads()),
            Lines::Periods(_) => {
                (STRIP_BYTES / size_of::<Row>() / longest).min(tiles / STRIPS_PER_THREAD / runner.threads())
            }
        };
        let strips = columns.chunks(LANES * tiles_per_strip.clamp(1, MAX_STRIP_TILES));
        let states = runner.map(strips, tiles * nanoseconds_per_tile, |(), strip| {
            let mut buffer =
                Buffer { values: runner.spare_room.lock().unwrap().pop().unwrap_or_default(), spare: None };
            let mut states = Vec::from_iter(strip.chunks(LANES).map(|_| State::default()));
            for stretch in stretches {
                let tiles = self.read(runner, strip, stretch.clone(), &mut buffer)?.chunks_mut(stretch.len());
                states
                    .iter_mut()
                    .zip(strip.chunks(LANES).zip(tiles))
                    .try_for_each(|(state, (own, tile))| add(state, own, tile))?;
            }
            runner.spare_room.lock().unwrap().push(buffer.values);
            Ok(states)
        })?;
        Ok(states.into_iter().flatten().collect())
    }

    /// Stretches of `length` periods, each of which also takes in the `overlap` after it.
    pub(crate) fn stretches(&self, length: usize, overlap: usize) -> Vec<Range<usize>> {
        (0..self.periods - overlap)
            .step_by(length)
            .map(|first| first..self.periods.min(first + length + overlap))
            .collect()
    }

    /// Copies `periods` of ascending `columns` into `buffer`, one tile after another, less the baseline and the hedge.
    pub(crate) fn read<'b>(
        &self,
        runner: &Runner,
        columns: &[usize],
        periods: Range<usize>,
        buffer: &'b mut Buffer,
    ) -> Result<&'b mut [Row]> {
        assert!(columns.chunks(LANES).all(<[usize]>::is_sorted), "a tile's columns must ascend");
        let (tiles, spare) = buffer.rows(columns.len().div_ceil(LANES) * periods.len())?;
        for offset in (0..periods.len()).step_by(PERIODS_AT_ONCE) {
            let some = periods.start + offset..periods.end.min(periods.start + offset + PERIODS_AT_ONCE);
            if let Lines::Periods(rows) = self.lines {
                let (rows, targets) = (&rows[some.start..], &mut tiles[offset..]);
                dispatch!(runner.level, _ => copy_rows(rows, some.len(), columns, targets, periods.len()));
            }
            for (columns, tile) in columns.chunks(LANES).zip(tiles.chunks_mut(periods.len())) {
                let (tile, last) = (&mut tile[offset..][..some.len()], columns.len() - 1);
                if let Lines::Candidates(lines) = self.lines {
                    let lanes = std::array::from_fn(|lane| &lines[columns[lane.min(last)]][some.clone()]);
                    dispatch!(runner.level, simd => transpose(simd, lanes, tile));
                }
                self.take_off(runner, columns, some.clone(), tile, spare)?;
            }
        }
        runner.checkpoint()?;
        Ok(tiles)
    }

    fn take_off(
        &self,
        runner: &Runner,
        columns: &[usize],
        periods: Range<usize>,
        tile: &mut [Row],
        spare: &mut Option<Box<Buffer>>,
    ) -> Result<()> {
        if let Some(baseline) = self.baseline {
            let levels = baseline.tile(runner, columns, periods.clone(), spare)?;
            dispatch!(runner.level, simd => subtract(simd, tile, levels));
        }
        if let Some(Hedge { factors, betas }) = self.hedge {
            let betas = Row::table(columns, betas, factors.count());
            let factors = factors.tile(runner, columns, periods, spare)?;
            dispatch!(runner.level, simd => factors.subtract_from(simd, tile, &betas));
        }
        if let Some(moments) = self.outside_life {
            let mean = Row::of(columns, |column| moments[column].mean);
            dispatch!(runner.level, simd => replace_missing(simd, tile, &mean));
        }
        Ok(())
    }
}

#[inline(always)]
fn subtract<S: Simd>(simd: S, tile: &mut [Row], levels: SeriesTile) {
    for (period, row) in tile.iter_mut().enumerate() {
        row.store(row.load(simd) - levels.at(simd, period, 0));
    }
}

#[inline(always)]
fn replace_missing<S: Simd>(simd: S, tile: &mut [Row], replacement: &Row) {
    let replacement = replacement.load(simd);
    for row in tile {
        let value = row.load(simd);
        row.store(value.simd_eq(value).select(value, replacement));
    }
}

/// Copies the first `count` rows into tiles that start `spacing` apart.
#[inline(always)]
fn copy_rows(rows: &[&[f64]], count: usize, columns: &[usize], tiles: &mut [Row], spacing: usize) {
    const ROWS_AT_ONCE: usize = 8;
    // The hardware does not foresee short runs that lie a whole row apart.
    const ROWS_AHEAD: usize = 24;
    for (step, some_rows) in rows[..count].chunks(ROWS_AT_ONCE).enumerate() {
        let coming_rows = &rows[(step * ROWS_AT_ONCE + ROWS_AHEAD).min(rows.len() - some_rows.len())..];
        for (tile, columns) in columns.chunks(LANES).enumerate() {
            let targets = tiles[tile * spacing + step * ROWS_AT_ONCE..].iter_mut().zip(some_rows).zip(coming_rows);
            let (first, last) = (columns[0], columns[columns.len() - 1]);
            if columns.len() == LANES && last == first + LANES - 1 {
                for ((target, row), coming) in targets {
                    prefetch(coming, first);
                    prefetch(coming, last);
                    target.0.copy_from_slice(&row[first..first + LANES]);
                }
            } else {
                let lanes: [usize; LANES] = std::array::from_fn(|lane| columns[lane.min(columns.len() - 1)].min(last));
                for ((target, row), coming) in targets {
                    // Columns that are far apart each lie on a cache line of their own.
                    if last - first < 2 * LANES {
                        prefetch(coming, last);
                    } else {
                        lanes.iter().for_each(|&column| prefetch(coming, column));
                    }
                    let row = &row[..=last];
                    for (value, &column) in target.0.iter_mut().zip(&lanes) {
                        *value = row[column];
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, columns: [&[f64]; LANES], tile: &mut [Row]) {
    let whole = tile.len() / LANES * LANES;
    for (step, rows) in tile.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut vectors = [f64x8::splat(simd, 0.0); LANES];
        for (vector, column) in vectors.iter_mut().zip(columns) {
            *vector = f64x8::from_slice(simd, &column[step * LANES..][..LANES]);
            prefetch(column, (step + 12) * LANES);
        }
        // Three perfect shuffles transpose an 8 by 8 block.
        for _ in 0..3 {
            let before = vectors;
            for pair in 0..LANES / 2 {
                (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + LANES / 2]);
            }
        }
        for (row, vector) in rows.iter_mut().zip(vectors) {
            row.store(vector);
        }
    }
    for (period, row) in tile.iter_mut().enumerate().skip(whole) {
        row.0 = columns.map(|column| column[period]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_layouts_give_the_same_tiles() {
        let (periods, candidates) = (21, 19);
        let cell = |period: usize, column: usize| (100 * period + column) as f64;
        let by_period: Vec<f64> = (0..periods * candidates).map(|at| cell(at / candidates, at % candidates)).collect();
        let by_column: Vec<f64> = (0..periods * candidates).map(|at| cell(at % periods, at / periods)).collect();
        let baseline = vec![0.5; periods];
        let columns: Vec<usize> = (0..candidates).filter(|&column| column != 10).collect();
        for lines in [
            Lines::Periods(by_period.chunks(candidates).collect()),
            Lines::Candidates(by_column.chunks(periods).collect()),
        ] {
            let mut buffer = Buffer::default();
            let tiles = Matrix::new(&lines, Some(Series::one(&baseline)))
                .read(&crate::runtime::parallel::unwatched(1), &columns, 2..periods, &mut buffer)
                .unwrap();
            for (tile, columns) in tiles.chunks(periods - 2).zip(columns.chunks(LANES)) {
                for (row, period) in tile.iter().zip(2..) {
                    assert_eq!(row.0, Row::of(columns, |column| cell(period, column) - 0.5).0);
                }
            }
        }
    }
}
