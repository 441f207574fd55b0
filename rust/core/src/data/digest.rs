//! BLAKE3 digests of the returns. What is hashed is part of the audit record's formats, and must not change.

use fearless_simd::dispatch;

use crate::data::matrix::{LANES, Matrix, Row};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// Enough for BLAKE3's widest vector code, and small enough for the first-level cache.
const VALUES_AT_ONCE: usize = 2048;
/// The last two kilobytes of a digest are too few for the vector code.
const NANOSECONDS_TO_FINISH: usize = 2000;

pub fn of_bytes(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

/// Little-endian, with one zero and one NaN.
#[inline(always)]
fn encoded(value: f64) -> [u8; 8] {
    const QUIET_NAN: u64 = 0x7ff8 << 48;
    if value.is_nan() { QUIET_NAN } else { (value + 0.0).to_bits() }.to_le_bytes()
}

/// For each candidate, the digest of its raw values in time order.
pub fn of_candidates(matrix: Matrix, runner: &Runner) -> Result<Vec<[u8; blake3::OUT_LEN]>> {
    runner.announce("Taking the digest", 0, 1);
    let columns: Vec<usize> = (0..matrix.candidates).collect();
    let add = |hashers: &mut Hashers, columns: &[usize], tile: &mut [Row]| {
        let mut bytes = [[0; 8]; VALUES_AT_ONCE];
        hashers.going.resize_with(columns.len(), blake3::Hasher::new);
        for (lane, hasher) in hashers.going.iter_mut().enumerate() {
            dispatch!(runner.level, _ => {
                for (target, row) in bytes.iter_mut().zip(&*tile) {
                    *target = encoded(row.0[lane]);
                }
            });
            hasher.update(bytes[..tile.len()].as_flattened());
        }
        hashers.periods += tile.len();
        if hashers.periods == matrix.periods {
            hashers.digests = std::mem::take(&mut hashers.going).iter().map(|it| *it.finalize().as_bytes()).collect();
        }
        Ok(())
    };
    let nanoseconds = NANOSECONDS_TO_FINISH * LANES + 12 * matrix.periods;
    let tiles = matrix.raw().fold_tiles(&columns, &matrix.stretches(VALUES_AT_ONCE, 0), nanoseconds, runner, add)?;
    Ok(tiles.into_iter().flat_map(|hashers| hashers.digests).collect())
}

/// A tile's digests. A hasher is large, so each is let go as soon as it has had every period.
#[derive(Default)]
struct Hashers {
    going: Vec<blake3::Hasher>,
    periods: usize,
    digests: Vec<[u8; blake3::OUT_LEN]>,
}

/// Format 1's digest of the raw values: of their shape, then of the digest of each eight columns, row by row.
pub fn of_format_1(matrix: Matrix, runner: &Runner) -> Result<String> {
    const WIDTH: usize = 8;
    const _: () = assert!(LANES == WIDTH, "format 1 needs its columns read eight at a time");
    runner.announce("Taking the digest", 0, 1);
    let columns: Vec<usize> = (0..matrix.candidates).collect();
    let tiles = matrix.raw().map_tiles(&columns, 12 * matrix.periods, runner, |columns, tile| {
        let mut hasher = blake3::Hasher::new();
        let mut bytes = [[[0; 8]; WIDTH]; VALUES_AT_ONCE / WIDTH];
        for rows in tile.chunks(bytes.len()) {
            for (target, row) in bytes.iter_mut().zip(rows) {
                *target = row.0.map(encoded);
                target[columns.len()..].fill([0; 8]);
            }
            hasher.update(bytes[..rows.len()].as_flattened().as_flattened());
        }
        Ok(hasher.finalize())
    })?;
    let mut hasher = blake3::Hasher::new();
    hasher.update(&(matrix.periods as u64).to_le_bytes()).update(&(matrix.candidates as u64).to_le_bytes());
    for tile in tiles {
        hasher.update(tile.as_bytes());
    }
    Ok(hasher.finalize().to_hex().to_string())
}
