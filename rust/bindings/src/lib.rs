//! The extension module `flukecheck._core`: convert, release the GIL, call the core, convert.
//!
//! It imports nothing from the package. `_core.pyi` declares every name and field here, and stubtest compares the two.

mod borrowed;
mod call;
mod convert;
mod formulas;
mod gate;
mod moments;
mod policy;
mod scan;
mod statistics;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        call::{connect, default_threads},
        formulas::{formula_of_arrays, formula_of_numbers},
        gate::{Alpha, Verdict, gate},
        moments::Moments,
        policy::{Policy, Rule, rules},
        scan::{Evidence, Scan, check_factors, digest_of_bytes, rows_to_fit, starts_with_nan},
        statistics::cluster::{Clusters, cluster_trials, correlations},
        statistics::comparison::{Comparison, compare},
        statistics::confidence_set::{ConfidenceSet, confidence_set},
        statistics::dsr::{DeflatedSharpe, deflated_sharpe},
        statistics::estimates::Estimates,
        statistics::expected::{Pick, expected_sharpe},
        statistics::familywise::{Familywise, familywise_test},
        statistics::haircut::{Haircuts, haircut_sharpe},
        statistics::min_trl::{TrackRecord, min_track_record},
        statistics::pbo::{Overfitting, in_sample_blocks, logits, pbo},
        statistics::search::{fit_volatility, most_as_good, null_returns, rerun_p_values, shortlist, shuffled_bars},
        statistics::steering::Steering,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MIN_TESTED_PERIODS: usize = flukecheck_core::bootstrap::MIN_PERIODS;
    #[pymodule_export]
    const ERROR_CODES: &[&str] = flukecheck_core::runtime::error::Code::NAMES;
}
