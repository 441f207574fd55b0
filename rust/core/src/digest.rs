//! BLAKE3 digests of the evidence. The byte layout is part of the audit record's format, and must not change.

use fearless_simd::dispatch;

use crate::error::Result;
use crate::matrix::{LANES, Matrix, Row};
use crate::parallel::Runner;

const ROW_BYTES: usize = size_of::<Row>();
/// Enough for BLAKE3's widest vector code, and small enough for the first-level cache.
const ROWS_AT_ONCE: usize = 256;

pub fn of_bytes(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

/// The digest of the raw values: of their shape, then of the digest of each tile of eight columns.
pub fn of_values(matrix: Matrix, runner: &Runner) -> Result<String> {
    runner.announce("Taking the digest", 0, 1);
    let columns: Vec<usize> = (0..matrix.candidates).collect();
    let tiles = matrix.without_baseline().map_tiles(&columns, 12 * matrix.periods, runner, |columns, tile| {
        let mut hasher = blake3::Hasher::new();
        let mut bytes = [[0; ROW_BYTES]; ROWS_AT_ONCE];
        for rows in tile.chunks(ROWS_AT_ONCE) {
            dispatch!(runner.level, _ => encode(rows, columns.len(), &mut bytes));
            hasher.update(bytes[..rows.len()].as_flattened());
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

/// Little-endian doubles, with one zero, one NaN, and zeros in the spare lanes.
#[inline(always)]
fn encode(rows: &[Row], width: usize, bytes: &mut [[u8; ROW_BYTES]]) {
    const QUIET_NAN: u64 = 0x7ff8 << 48;
    let kept: [u64; LANES] = std::array::from_fn(|lane| if lane < width { u64::MAX } else { 0 });
    for (row, bytes) in rows.iter().zip(bytes) {
        for ((value, kept), target) in row.0.iter().zip(kept).zip(bytes.as_chunks_mut().0) {
            *target = (kept & if value.is_nan() { QUIET_NAN } else { (value + 0.0).to_bits() }).to_le_bytes();
        }
    }
}
