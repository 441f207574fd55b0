//! A t-statistic whose variance comes from overlapping blocks, and the normal value that is as unlikely.

/// The degrees of freedom that each whole block gives such a variance.
const FREEDOM_PER_BLOCK: f64 = 1.5;

/// Wallace's (1959) approximation to Student's distribution. Centring takes a block's worth from the variance.
pub fn to_normal(t: f64, blocks: f64) -> f64 {
    let freedom = FREEDOM_PER_BLOCK * blocks;
    (wallace(freedom) * (freedom * libm::log1p(t * t * (1.0 - 1.0 / blocks) / freedom)).sqrt()).copysign(t)
}

pub fn from_normal(z: f64, blocks: f64) -> f64 {
    let freedom = FREEDOM_PER_BLOCK * blocks;
    let size = z / wallace(freedom);
    (freedom * libm::expm1(size * size / freedom) / (1.0 - 1.0 / blocks)).sqrt().copysign(z)
}

fn wallace(freedom: f64) -> f64 {
    (8.0 * freedom + 1.0) / (8.0 * freedom + 3.0)
}
