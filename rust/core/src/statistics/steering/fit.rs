//! A trial regressed on a few parts, which are chosen one at a time, each the one that explains most of what is left.

use fearless_simd::dispatch;

use super::sketch::{Vector, add_scaled, dot, normalise};
use crate::runtime::error::Result;
use crate::runtime::parallel::Runner;

const MAX_PARTS: usize = 24;
const PARTS_PER_TASK: usize = 2048;
const NANOSECONDS_PER_PART: usize = 20;
/// A part must explain this much more, in units of chance, than the best of as many unrelated trials would.
const EVIDENCE_FOR_A_PART: f64 = 4.0;
/// Vectors that share all but this much of their variance are one and the same, and neither is a part of the other.
pub const SAME: f32 = 1e-3;

pub struct Fit {
    /// Each part's place, and its weight.
    pub chosen: Vec<(usize, f32)>,
    /// The share of the trial's variance that they leave.
    pub unexplained: f64,
}

impl Fit {
    /// The vectors have a length of 1, and `length` numbers in use.
    pub fn new(trial: &Vector, parts: &[&Vector], length: usize, runner: &Runner) -> Result<Self> {
        let with_each = |vector: &Vector| -> Result<Vec<f32>> {
            let products =
                runner.map(parts.chunks(PARTS_PER_TASK), NANOSECONDS_PER_PART * parts.len(), |(), parts| {
                    let mut products = vec![0.0; parts.len()];
                    dispatch!(runner.level, _ => {
                        for (product, part) in products.iter_mut().zip(parts) {
                            *product = dot(part, vector);
                        }
                    });
                    Ok(products)
                })?;
            Ok(products.concat())
        };
        let least_share = (2.0 * libm::log(parts.len().max(1) as f64) + EVIDENCE_FOR_A_PART) / length as f64;
        // For each part: its product with what is left of the trial, and how much of it the chosen parts leave.
        let mut open: Vec<(f32, f32)> =
            with_each(trial)?.into_iter().map(|it| (it, f32::from(it * it < 1.0 - SAME))).collect();
        let (mut rest, mut steps) = (*trial, Vec::<Step>::new());
        while steps.len() < MAX_PARTS {
            let unexplained = dot(&rest, &rest);
            let (mut best, mut most) = (None, least_share as f32 * unexplained.max(SAME));
            for (at, &(product, new)) in open.iter().enumerate() {
                if new > SAME && product * product > most * new {
                    (best, most) = (Some(at), product * product / new);
                }
            }
            let Some(at) = best else { break };
            let step = Step::new(at, parts[at], &steps, &mut rest);
            for ((product, new), along) in open.iter_mut().zip(with_each(&step.direction)?) {
                (*product, *new) = (*product - along * step.trial_along, *new - along * along);
            }
            steps.push(step);
        }
        Ok(Self { chosen: weights(&steps), unexplained: dot(&rest, &rest).into() })
    }
}

/// One step of Gram–Schmidt.
struct Step {
    part: usize,
    direction: Vector,
    /// The part's length along each earlier direction, and last along its own.
    part_along: Vec<f32>,
    trial_along: f32,
}

impl Step {
    /// Also takes the new direction out of `rest`.
    fn new(part: usize, vector: &Vector, earlier: &[Step], rest: &mut Vector) -> Self {
        let (mut direction, mut part_along) = (*vector, Vec::new());
        for step in earlier {
            let along = dot(&direction, &step.direction);
            add_scaled(&mut direction, -along, &step.direction);
            part_along.push(along);
        }
        part_along.push(normalise(&mut direction));
        let trial_along = dot(rest, &direction);
        add_scaled(rest, -trial_along, &direction);
        Self { part, direction, part_along, trial_along }
    }
}

/// By back-substitution.
fn weights(steps: &[Step]) -> Vec<(usize, f32)> {
    let mut weights = vec![(0, 0.0); steps.len()];
    for (at, step) in steps.iter().enumerate().rev() {
        let by_later: f32 = (at + 1..steps.len()).map(|later| weights[later].1 * steps[later].part_along[at]).sum();
        weights[at] = (step.part, (step.trial_along - by_later) / step.part_along[at]);
    }
    weights
}
