//! Each candidate's Sharpe ratio with its standard error, under the chosen error model.

use crate::data::evidence::Evidence;
use crate::data::moments::ROUNDING;
use crate::maths::serial::lo_factor;
use crate::maths::standard_error::{Observed, standard_error};
use crate::runtime::error::{Code, Error, Result, ensure};
use crate::runtime::parallel::Runner;
use crate::statistics::hac::long_run_variance_factors;

/// A variance factor under this is zero but for rounding.
const NO_VARIANCE_FACTOR: f64 = 1e-12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ErrorModel {
    Iid,
    /// The larger of the HAC standard error and the plain one.
    Robust,
}

impl std::str::FromStr for ErrorModel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "iid" => Ok(Self::Iid),
            "robust" => Ok(Self::Robust),
            _ => Err(Error::new(
                Code::InvalidParameter,
                format!(r#"error_model must be "iid" or "robust", not {name:?}."#),
            )),
        }
    }
}

/// Which of the standard errors on offer was the largest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ErrorSource {
    NotEvaluated,
    Iid,
    Hac,
    Paths,
}

/// A column, and the per-period Sharpe ratios of its cross-validated paths.
pub type PathSharpes = (usize, Vec<f64>);

/// A value for each column, NaN for those left out.
#[derive(Debug, Clone)]
pub struct Estimates {
    pub sharpe: Vec<f64>,
    pub skewness: Vec<f64>,
    pub raw_kurtosis: Vec<f64>,
    pub autocorrelation: Vec<f64>,
    pub standard_error: Vec<f64>,
    pub error_source: Vec<ErrorSource>,
    /// NaN unless the periods in a year are known.
    pub annual_sharpe: Vec<f64>,
    pub annual_sharpe_lo: Vec<f64>,
}

impl Estimates {
    pub fn new(
        evidence: &Evidence,
        error_model: ErrorModel,
        paths: &[PathSharpes],
        periods_per_year: Option<f64>,
        runner: &Runner,
    ) -> Result<Self> {
        let moments = evidence.moments;
        let annual = |factor: &dyn Fn(usize, f64) -> f64| {
            evidence
                .per_candidate(|at| periods_per_year.map_or(f64::NAN, |count| moments[at].sharpe * factor(at, count)))
        };
        let mut estimates = Self {
            sharpe: evidence.per_candidate(|column| moments[column].sharpe),
            skewness: evidence.per_candidate(|column| moments[column].skewness),
            raw_kurtosis: evidence.per_candidate(|column| moments[column].raw_kurtosis),
            autocorrelation: evidence.per_candidate(|column| moments[column].autocorrelation),
            standard_error: vec![f64::NAN; evidence.candidates()],
            error_source: vec![ErrorSource::NotEvaluated; evidence.candidates()],
            annual_sharpe: annual(&|_, count| count.sqrt()),
            annual_sharpe_lo: annual(&|column, count| lo_factor(moments[column].autocorrelation, count)),
        };
        let mut path_factors = vec![0.0; evidence.candidates()];
        for (column, sharpes) in paths {
            path_factors[*column] = path_variance(sharpes).map_err(|error| Error { column: Some(*column), ..error })?
                * (moments[*column].periods - 1) as f64;
        }
        let serial_factors = match error_model {
            ErrorModel::Iid => vec![0.0; evidence.candidates()],
            ErrorModel::Robust => long_run_variance_factors(evidence, runner)?,
        };
        for &column in &evidence.evaluated {
            let observed = estimates.observed(column);
            let floor = path_factors[column].max(serial_factors[column]);
            if observed.variance_factor().max(floor) < NO_VARIANCE_FACTOR {
                let message = "{candidate} takes just two values, in a pattern that gives its Sharpe ratio a standard \
                               error of zero. Check that it holds returns.";
                return Err(Error::about(column, Code::ZeroStandardError, message));
            }
            let (observations, inflation) = (moments[column].periods as f64, moments[column].inflation);
            estimates.standard_error[column] = standard_error(observed, observations, floor) * inflation.sqrt();
            // At a bandwidth of one the HAC factor is the plain one, but for rounding.
            estimates.error_source[column] = match floor > observed.variance_factor() * (1.0 + ROUNDING) {
                false => ErrorSource::Iid,
                true if floor == path_factors[column] => ErrorSource::Paths,
                true => ErrorSource::Hac,
            };
        }
        Ok(estimates)
    }

    pub(crate) fn observed(&self, column: usize) -> Observed {
        Observed {
            sharpe: self.sharpe[column],
            skewness: self.skewness[column],
            raw_kurtosis: self.raw_kurtosis[column],
        }
    }
}

fn path_variance(sharpes: &[f64]) -> Result<f64> {
    let variance = sample_variance(sharpes);
    ensure!(
        sharpes.len() >= 2 && variance.is_finite(),
        InvalidParameter,
        "path_sharpes needs at least 2 finite Sharpe ratios for {{candidate}}."
    );
    Ok(variance)
}

pub(crate) fn sample_variance(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0)
}
