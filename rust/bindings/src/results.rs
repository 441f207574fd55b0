//! The core's results as dicts of read-only arrays and numbers, keyed by the Python field names.

use flukecheck_core::cluster::Clusters;
use flukecheck_core::cscv::Overfitting;
use flukecheck_core::dsr::Deflated;
use flukecheck_core::error::Result;
use flukecheck_core::estimates::Estimates;
use flukecheck_core::familywise::Familywise;
use flukecheck_core::gate::Verdict;
use flukecheck_core::haircut::Haircuts;
use flukecheck_core::min_trl::TrackRecord;
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::exception;

pub type Fields<'py> = PyResult<Bound<'py, PyDict>>;

pub fn frozen<T: Element>(py: Python<'_>, values: Vec<T>) -> Bound<'_, PyArray1<T>> {
    let array = PyArray1::from_vec(py, values);
    array.readwrite().make_nonwriteable();
    array
}

/// A dict of a struct's vectors, then of its other fields, then of further named values.
macro_rules! fields {
    ($py:ident, $source:ident; $($array:ident),*; $($plain:ident),* $(; $($name:ident = $value:expr),*)?) => {{
        let dict = PyDict::new($py);
        $($(dict.set_item(intern!($py, stringify!($name)), $value)?;)*)?
        $(dict.set_item(intern!($py, stringify!($array)), frozen($py, $source.$array))?;)*
        $(dict.set_item(intern!($py, stringify!($plain)), $source.$plain)?;)*
        Ok(dict)
    }};
}

pub fn estimates(py: Python<'_>, it: Estimates) -> Fields<'_> {
    fields!(py, it; sharpe, skewness, raw_kurtosis, autocorrelation, standard_error, annual_sharpe, annual_sharpe_lo;;
        error_source = frozen(py, it.error_source.into_iter().map(|source| source as u8).collect()))
}

pub fn deflated(py: Python<'_>, it: Deflated) -> Fields<'_> {
    fields!(py, it; dsr, p_value, significant, dsr_all_trials, observations_needed, sharpe_needed, max_trials;
        expected_max_sharpe, confidence;
        effective_trials = it.trials.effective, raw_trials = it.trials.raw, sharpe_variance = it.trials.sharpe_variance)
}

pub fn track_record(py: Python<'_>, it: TrackRecord) -> Fields<'_> {
    fields!(py, it; psr, min_track_record, extra_observations, significant; reference_sharpe, confidence)
}

pub fn clusters(py: Python<'_>, it: Clusters) -> Fields<'_> {
    fields!(py, it; labels; clusters, effective_trials; raw_trials = it.labels.len())
}

pub fn overfitting(py: Python<'_>, it: Overfitting) -> Fields<'_> {
    fields!(py, it; winner, in_sample, out_of_sample, oos_rank;
        pbo, probability_of_loss, degradation_slope, blocks, threshold, flat_columns)
}

pub fn familywise(py: Python<'_>, it: Familywise) -> Fields<'_> {
    fields!(py, it; t_statistic, allowance, p_value, significant, sharpe_lower_bound, luck_quantiles;
        critical_t, block_length, resamples, seed, confidence)
}

pub fn haircuts(py: Python<'_>, it: Haircuts) -> Fields<'_> {
    fields!(py, it; sharpe, p_value, adjusted_p_value, haircut_sharpe, haircut; raw_trials)
}

/// A diagnostic that is missing is given as the `EvidenceError` that says why.
pub fn verdict<'py>(py: Python<'py>, it: Verdict, names: &Py<PyAny>) -> Fields<'py> {
    let or_reason = |diagnostic: Result<Fields<'py>>| match diagnostic {
        Ok(fields) => fields.map(Bound::into_any),
        Err(reason) => exception(py, reason, Some(names)),
    };
    fields!(py, it; clears, ranking, active_periods; passed, subject;
        criteria = it.criteria.iter().map(|it| (it.name, it.value, it.limit, it.passed)).collect::<Vec<_>>(),
        estimates = estimates(py, it.estimates)?,
        deflated_sharpe = deflated(py, it.deflated_sharpe)?,
        min_track_record = track_record(py, it.min_track_record)?,
        cluster_trials = or_reason(it.cluster_trials.map(|found| clusters(py, found)))?,
        pbo = or_reason(it.pbo.map(|found| overfitting(py, found)))?,
        familywise_test = or_reason(it.familywise_test.map(|found| familywise(py, found)))?)
}
