//! How long the bootstrap's blocks must be to hold the dependence in the returns.

use crate::error::{Result, ensure};
use crate::evidence::Evidence;
use crate::serial::andrews_alpha;

pub fn choose(evidence: &Evidence, columns: &[usize], requested: Option<usize>) -> Result<usize> {
    let periods = evidence.periods();
    if let Some(length) = requested {
        let most = periods / 4;
        ensure!(
            length <= most,
            "invalid_parameter",
            "block_length can be at most a quarter of the rows, {most}, not {length}."
        );
        return Ok(length);
    }
    super::allowance::need_independent_periods(evidence, columns)?;
    let autocorrelations = columns.iter().flat_map(|&column| evidence.moments[column].autocorrelations);
    let largest = autocorrelations.map(f64::abs).fold(0.0, f64::max).min(0.95);
    let measured = 2.29 * libm::cbrt(andrews_alpha(largest) * periods as f64);
    Ok((measured.max(0.7 * (periods as f64).sqrt()).round() as usize).min(periods / 10))
}
