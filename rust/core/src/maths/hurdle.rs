//! The best Sharpe ratio that luck is expected to give in a number of trials.

use std::f64::consts::{E, EULER_GAMMA};

use crate::maths::normal::{upper_quantile, upper_tail};
use crate::runtime::error::{Result, ensure};

/// Near the most trials whose share, 1/(Ke), is still a double with all its digits; and the hurdle at about that many.
const MAX_TRIALS: f64 = 1e290;
const MAX_EXPECTED_Z: f64 = 36.0;

pub fn check_trials(name: &str, trials: f64) -> Result<()> {
    ensure!(
        (1.0..=MAX_TRIALS).contains(&trials),
        InvalidParameter,
        "{name} must be finite and at least 1, not {trials}."
    );
    Ok(())
}

/// The expected maximum of `trials` standard normal draws: (1 − γ)Φ⁻¹(1 − 1/K) + γΦ⁻¹(1 − 1/(Ke)), and never below 0.
pub fn expected_max_z(trials: f64) -> f64 {
    if trials <= 1.0 {
        return 0.0;
    }
    ((1.0 - EULER_GAMMA) * upper_quantile(1.0 / trials) + EULER_GAMMA * upper_quantile(1.0 / (trials * E))).max(0.0)
}

#[inline(always)]
pub fn expected_max_sharpe(sharpe_variance: f64, expected_max_z: f64) -> f64 {
    sharpe_variance.sqrt() * expected_max_z
}

/// The most trials whose hurdle is at most `sharpe`: 0 when even one is too many.
pub fn trials_at_hurdle(sharpe: f64, sharpe_variance: f64) -> f64 {
    if sharpe < 0.0 {
        return 0.0;
    }
    let target = sharpe / sharpe_variance.sqrt();
    if target.is_nan() || target > MAX_EXPECTED_Z {
        return f64::INFINITY;
    }
    // Newton's method on z = Φ⁻¹(1 − 1/K), in which the expected maximum is nearly linear.
    let mut z = target;
    for _ in 0..20 {
        let further = upper_quantile(upper_tail(z) / E);
        let slope = 1.0 - EULER_GAMMA + EULER_GAMMA * libm::exp((further * further - z * z) / 2.0 - 1.0);
        let step = (target - (1.0 - EULER_GAMMA) * z - EULER_GAMMA * further) / slope;
        z += step;
        if step.abs() < 1e-9 {
            break;
        }
    }
    1.0 / upper_tail(z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_trial_sets_no_hurdle() {
        assert_eq!([1.0, 1.1, 1.27].map(expected_max_z), [0.0; 3]);
        assert!((expected_max_z(10.0) - 1.574598).abs() < 5e-7);
    }

    #[test]
    fn the_trial_count_inverts_the_hurdle() {
        for trials in [1.3, 2.0, 46.5, 1e4, 1e30, 1e200] {
            let found = trials_at_hurdle(expected_max_sharpe(0.01, expected_max_z(trials)), 0.01);
            assert!((found / trials - 1.0).abs() < 1e-10, "{found} for {trials}");
        }
    }
}
