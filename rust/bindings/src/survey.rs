//! `Survey`: a NumPy array that has been looked at once, and the diagnostics that run on it.

use std::ops::Range;

use flukecheck_core::cscv::{self, Metric};
use flukecheck_core::error::{Error, Result};
use flukecheck_core::estimates::{Estimates, PathSharpes};
use flukecheck_core::evidence::Evidence;
use flukecheck_core::familywise::{self, Bootstrap};
use flukecheck_core::gate::{self, Submission};
use flukecheck_core::matrix::{Lines, Matrix};
use flukecheck_core::moments::{self, Moments};
use flukecheck_core::parallel::Runner;
use flukecheck_core::policy::Policy;
use flukecheck_core::{cluster, digest, dsr, haircut, min_trl};
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::released;
use crate::results::{self, Fields, frozen};

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type FieldsAndEstimates<'py> = PyResult<(Bound<'py, PyDict>, Bound<'py, PyDict>)>;

/// What a diagnostic needs to know of its `Panel`, beside the numbers.
#[derive(FromPyObject)]
pub struct PanelFields {
    candidates: Py<PyAny>,
    periods_per_year: Option<f64>,
    measured_against: String,
    strict: bool,
}

#[derive(FromPyObject)]
pub struct PolicyFields {
    min_dsr: Option<f64>,
    max_familywise_p: Option<f64>,
    min_active_periods: Option<usize>,
    max_pbo: Option<f64>,
    error_model: String,
    distance_threshold: f64,
    blocks: usize,
    resamples: usize,
    seed: u64,
    block_length: Option<usize>,
}

impl PolicyFields {
    pub fn read(&self) -> Result<Policy> {
        Ok(Policy {
            min_dsr: self.min_dsr,
            max_familywise_p: self.max_familywise_p,
            min_active_periods: self.min_active_periods,
            max_pbo: self.max_pbo,
            error_model: self.error_model.parse()?,
            distance_threshold: self.distance_threshold,
            blocks: self.blocks,
            bootstrap: Bootstrap { resamples: self.resamples, seed: self.seed, block_length: self.block_length },
        })
    }
}

#[pyclass(frozen, module = "flukecheck._core")]
pub struct Survey {
    values: Py<PyArray2<f64>>,
    baseline: Option<Vec<f64>>,
    threads: Option<usize>,
    moments: Vec<Moments>,
}

fn lines_of(values: ArrayView2<'_, f64>) -> Option<Lines<'_>> {
    let along = |axis: Axis| {
        values.index_axis_move(axis, 0).to_slice()?;
        let mut lines = Vec::with_capacity(values.len_of(axis));
        lines.extend((0..values.len_of(axis)).filter_map(|at| values.index_axis_move(axis, at).to_slice()));
        Some(lines)
    };
    along(Axis(1)).map(Lines::Candidates).or_else(|| along(Axis(0)).map(Lines::Periods))
}

impl Survey {
    fn on_matrix<T: Send>(
        &self,
        py: Python,
        names: Option<&Py<PyAny>>,
        work: impl FnOnce(Matrix, &Runner) -> Result<T> + Send,
    ) -> PyResult<T> {
        let borrowed = self.values.bind(py).try_readonly()?;
        let values = borrowed.as_array();
        let fits = !values.is_empty() && self.baseline.as_ref().is_none_or(|baseline| baseline.len() == values.nrows());
        let lines = fits.then(|| lines_of(values)).flatten();
        let lines = lines
            .ok_or_else(|| PyValueError::new_err("the values need a unit stride, and a baseline of their length"))?;
        released(py, self.threads, names, |runner| work(Matrix::new(&lines, self.baseline.as_deref()), runner))
    }

    fn on_evidence<T: Send>(
        &self,
        py: Python,
        panel: &PanelFields,
        work: impl FnOnce(&Evidence, &Runner) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.on_matrix(py, Some(&panel.candidates), |matrix, runner| {
            work(&Evidence::new(matrix, &self.moments)?, runner)
        })
    }

    fn each<'py, T: Element>(&self, py: Python<'py>, value: impl Fn(&Moments) -> T) -> Array<'py, T> {
        frozen(py, self.moments.iter().map(value).collect())
    }
}

#[pymethods]
#[allow(clippy::too_many_arguments, reason = "they mirror the Python calls")]
impl Survey {
    #[new]
    fn new(
        py: Python,
        values: Py<PyArray2<f64>>,
        baseline: Option<Array<f64>>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let baseline = baseline.map(|baseline| baseline.readonly().as_array().to_vec());
        let survey = Self { values, baseline, threads, moments: Vec::new() };
        Ok(Self { moments: survey.on_matrix(py, None, moments::survey)?, ..survey })
    }

    #[getter]
    fn finite<'py>(&self, py: Python<'py>) -> Array<'py, bool> {
        self.each(py, |moments| moments.finite)
    }

    #[getter]
    fn constant<'py>(&self, py: Python<'py>) -> Array<'py, bool> {
        self.each(py, |moments| moments.constant)
    }

    #[getter]
    fn evaluated<'py>(&self, py: Python<'py>) -> Array<'py, bool> {
        self.each(py, Moments::is_evaluated)
    }

    #[getter]
    fn minimum<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.each(py, |moments| moments.minimum)
    }

    #[getter]
    fn maximum<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.each(py, |moments| moments.maximum)
    }

    #[getter]
    fn mean<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.each(py, |moments| moments.mean)
    }

    #[getter]
    fn standard_deviation<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.each(py, |moments| moments.standard_deviation)
    }

    #[getter]
    fn autocorrelation<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.each(py, |moments| moments.autocorrelation)
    }

    #[getter]
    fn suspects(&self) -> Vec<usize> {
        moments::suspects(&self.moments)
    }

    #[getter]
    fn duplicates(&self) -> Vec<Vec<usize>> {
        moments::duplicates(&self.moments)
    }

    fn digest(&self, py: Python) -> PyResult<String> {
        self.on_matrix(py, None, digest::of_values)
    }

    fn correlations<'py>(&self, py: Python<'py>, panel: PanelFields, columns: Vec<usize>) -> PyResult<Array<'py, f64>> {
        Ok(frozen(
            py,
            self.on_evidence(py, &panel, |evidence, runner| cluster::correlations(evidence, &columns, runner))?,
        ))
    }

    fn deflated_sharpe<'py>(
        &self,
        py: Python<'py>,
        panel: PanelFields,
        effective_trials: Option<f64>,
        distance_threshold: f64,
        confidence: f64,
        error_model: &str,
        path_sharpes: Vec<PathSharpes>,
    ) -> FieldsAndEstimates<'py> {
        let (found, estimates) = self.on_evidence(py, &panel, |evidence, runner| {
            let estimates =
                Estimates::new(evidence, error_model.parse()?, &path_sharpes, panel.periods_per_year, runner)?;
            Ok((
                dsr::deflated_sharpe(evidence, &estimates, effective_trials, distance_threshold, confidence, runner)?,
                estimates,
            ))
        })?;
        Ok((results::deflated(py, found)?, results::estimates(py, estimates)?))
    }

    fn min_track_record<'py>(
        &self,
        py: Python<'py>,
        panel: PanelFields,
        reference_sharpe: f64,
        confidence: f64,
        error_model: &str,
    ) -> FieldsAndEstimates<'py> {
        let (found, estimates) = self.on_evidence(py, &panel, |evidence, runner| {
            let estimates = Estimates::new(evidence, error_model.parse()?, &[], panel.periods_per_year, runner)?;
            Ok((min_trl::min_track_record(evidence, &estimates, reference_sharpe, confidence)?, estimates))
        })?;
        Ok((results::track_record(py, found)?, results::estimates(py, estimates)?))
    }

    fn cluster_trials<'py>(&self, py: Python<'py>, panel: PanelFields, distance_threshold: f64) -> Fields<'py> {
        let found = self
            .on_evidence(py, &panel, |evidence, runner| cluster::cluster_trials(evidence, distance_threshold, runner));
        results::clusters(py, found?)
    }

    /// `metric` is "mean", "sharpe", or a function from (start, stop) runs of rows to an array of scores.
    fn pbo<'py>(
        &self,
        py: Python<'py>,
        panel: PanelFields,
        blocks: usize,
        metric: Py<PyAny>,
        threshold: f64,
    ) -> Fields<'py> {
        let name = metric.extract::<String>(py).ok();
        let mut metric_raised = None;
        let mut score = |rows: &[Range<usize>]| {
            let runs: Vec<(usize, usize)> = rows.iter().map(|run| (run.start, run.end)).collect();
            let scores =
                Python::attach(|py| Ok(metric.bind(py).call1((runs,))?.cast_into::<PyArray1<f64>>()?.to_vec()?));
            scores.map_err(|exception: PyErr| {
                metric_raised = Some(exception);
                Error::interrupted()
            })
        };
        let found = self.on_evidence(py, &panel, |evidence, runner| {
            let metric = match name.as_deref() {
                Some("mean") => Metric::Mean,
                Some("sharpe") => Metric::Sharpe,
                _ => Metric::Custom(&mut score),
            };
            cscv::pbo(evidence, blocks, metric, threshold, panel.strict, runner)
        });
        results::overfitting(py, found.map_err(|refusal| metric_raised.unwrap_or(refusal))?)
    }

    fn familywise_test<'py>(
        &self,
        py: Python<'py>,
        panel: PanelFields,
        confidence: f64,
        resamples: usize,
        seed: u64,
        block_length: Option<usize>,
    ) -> Fields<'py> {
        let bootstrap = Bootstrap { resamples, seed, block_length };
        let found = self.on_evidence(py, &panel, |evidence, runner| {
            familywise::familywise_test(evidence, confidence, bootstrap, runner)
        });
        results::familywise(py, found?)
    }

    fn haircut_sharpe<'py>(
        &self,
        py: Python<'py>,
        panel: PanelFields,
        method: &str,
        unseen_trials: usize,
    ) -> Fields<'py> {
        let found = self
            .on_evidence(py, &panel, |evidence, _| haircut::haircut_sharpe(evidence, method.parse()?, unseen_trials));
        results::haircuts(py, found?)
    }

    fn gate<'py>(
        &self,
        py: Python<'py>,
        panel: PanelFields,
        policy: PolicyFields,
        candidate: Option<usize>,
        unseen_trials: usize,
        path_sharpes: Vec<PathSharpes>,
    ) -> Fields<'py> {
        let submission = Submission {
            candidate,
            unseen_trials,
            path_sharpes: &path_sharpes,
            periods_per_year: panel.periods_per_year,
            has_baseline: panel.measured_against != "zero",
            strict: panel.strict,
        };
        let verdict =
            self.on_evidence(py, &panel, |evidence, runner| gate::gate(evidence, &policy.read()?, &submission, runner));
        results::verdict(py, verdict?, &panel.candidates)
    }
}
