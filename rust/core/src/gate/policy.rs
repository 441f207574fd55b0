//! The gate's limits and settings. A limit of `None` switches its criterion off.

use crate::bootstrap::Bootstrap;
use crate::runtime::error::{Result, ensure};
use crate::statistics::estimates::ErrorModel;

/// The confidence at which a diagnostic is reported when its criterion is off.
pub(super) const USUAL_CONFIDENCE: f64 = 0.95;

#[derive(Debug, Clone, Copy)]
pub struct Policy {
    pub min_dsr: Option<f64>,
    pub max_familywise_p: Option<f64>,
    pub min_active_periods: Option<usize>,
    pub max_pbo: Option<f64>,
    pub min_annual_sharpe: Option<f64>,
    pub error_model: ErrorModel,
    pub distance_threshold: f64,
    pub blocks: usize,
    pub bootstrap: Bootstrap,
}

impl Policy {
    /// The share of skill-less sweeps that may pass.
    pub fn level(&self) -> f64 {
        self.max_familywise_p.unwrap_or(1.0 - USUAL_CONFIDENCE)
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            self.min_dsr.is_some() || self.max_familywise_p.is_some(),
            InvalidParameter,
            "With both min_dsr and max_familywise_p off, nothing tests for luck. Switch at least one on."
        );
        if let Some(limit) = self.min_dsr {
            crate::maths::psr::critical_z("min_dsr", limit)?;
        }
        if let Some(limit) = self.max_familywise_p {
            ensure!(
                limit > 0.0 && limit < 0.5,
                InvalidParameter,
                "max_familywise_p must lie strictly between 0 and 0.5 (0.05 is usual), not {limit}."
            );
        }
        if let Some(limit) = self.max_pbo {
            ensure!((0.0..=1.0).contains(&limit), InvalidParameter, "max_pbo must be from 0 to 1, not {limit}.");
        }
        if let Some(limit) = self.min_annual_sharpe {
            ensure!(
                (0.0..f64::INFINITY).contains(&limit),
                InvalidParameter,
                "min_annual_sharpe must be finite and at least 0, not {limit}."
            );
        }
        crate::statistics::cluster::check_threshold(self.distance_threshold)?;
        crate::statistics::cscv::check_blocks(self.blocks)?;
        self.bootstrap.check()
    }
}
