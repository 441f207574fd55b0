//! What is left of each candidate once its exposure is taken off, and how much of that could be interest.

use crate::data::evidence::Evidence;
use crate::data::exposures::Exposures;
use crate::data::matrix::Matrix;
use crate::data::series::Series;
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

/// With less of its variance its own, a candidate is its exposure but for rounding and interest.
pub(super) const MIN_OWN_VARIANCE: f64 = 2e-4;

/// The baseline of the evidence, when that is a market.
#[derive(Clone, Copy)]
pub struct Benchmark<'a> {
    /// Its returns, less the risk-free return.
    pub excess: Series<'a>,
    pub risk_free: Option<Series<'a>>,
}

impl<'a> Benchmark<'a> {
    fn returns_of(&self, evidence: &Evidence<'a>) -> Matrix<'a> {
        Matrix::new(evidence.matrix.lines, self.risk_free)
    }

    pub(super) fn fit(&self, evidence: &Evidence<'a>, runner: &Runner) -> Result<Exposures> {
        Exposures::fit(self.returns_of(evidence), self.excess, evidence.moments, runner)
    }

    pub(super) fn net_of_beta(&self, evidence: &Evidence<'a>, exposures: &'a Exposures) -> Result<Evidence<'a>> {
        Evidence::net_of(self.returns_of(evidence), self.excess, exposures)
    }
}

/// Whether a column has a return of its own beside its beta.
pub(super) fn has_own_return(evidence: &Evidence, net_of_beta: &Evidence, column: usize) -> bool {
    let net = &net_of_beta.moments[column];
    let share = net.standard_deviation / evidence.moments[column].standard_deviation;
    net.is_evaluated() && share * share >= MIN_OWN_VARIANCE
}

/// The most that interest at `rate` a period could add to each column's alpha.
///
/// A benchmark's return includes interest, so only the part that is not in it counts. Factors include none.
pub(super) fn interest(rate: f64, exposures: &Exposures, has_benchmark: bool) -> Vec<f64> {
    let share = |column: usize| if has_benchmark { (1.0 - exposures.betas[column]).max(0.0) } else { 1.0 };
    (0..exposures.moments.len()).map(|column| rate * share(column)).collect()
}

/// A value for each column, NaN where no fit could be made.
#[derive(Debug, Clone)]
pub struct Alpha {
    pub alpha: Vec<f64>,
    /// Candidates by factors.
    pub betas: Vec<f64>,
}
