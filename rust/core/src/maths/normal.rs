//! The standard normal distribution, accurate far into the upper tail.

use std::f64::consts::{LN_2, LOG2_E};

/// P(Z > z)·exp(z²/2)/t as a polynomial in 2t − 1, where t = 4/(4 + z): a Chebyshev fit on 0 ≤ z ≤ 40.
const SCALED_TAIL: [f64; 22] = [
    0.18882128260393788,
    0.15197416049297272,
    0.09678435018555112,
    0.046630464489946725,
    0.01509914372284165,
    0.001885047240686353,
    -0.0008699230935233563,
    -0.00040770460030137236,
    3.333608972239273e-05,
    5.777362375506377e-05,
    -4.770958479727822e-07,
    -8.785655706940933e-06,
    1.7911734005859228e-07,
    1.4785383019422715e-06,
    -1.568428946878676e-07,
    -2.526648381161897e-07,
    6.622093583417735e-08,
    3.585198883079548e-08,
    -1.875955384544849e-08,
    -1.837974751003569e-09,
    2.9069864714888956e-09,
    -5.343260003204202e-10,
];
/// The tail beyond this is less than the smallest double.
const LAST_Z: f64 = 40.0;

/// P(Z > z). It has no branch or call, so that a loop over it vectorises; `libm::erfc` would not.
#[inline(always)]
pub fn upper_tail(z: f64) -> f64 {
    let distance = if z.abs() > LAST_Z { LAST_Z } else { z.abs() };
    let t = 4.0 / (4.0 + distance);
    let tail = times_exp(t * polynomial(&SCALED_TAIL, 2.0 * t - 1.0), -0.5 * distance * distance);
    if z < 0.0 { 1.0 - tail } else { tail }
}

/// `factor`·exp(x), for x from −800 to 0.
#[inline(always)]
fn times_exp(factor: f64, x: f64) -> f64 {
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut order) = ([1.0; 14], 1);
        while order < terms.len() {
            terms[order] = terms[order - 1] / order as f64;
            order += 1;
        }
        terms
    };
    // Adding 1.5·2⁵² rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const LN_2_HEAD: f64 = f64::from_bits(LN_2.to_bits() & !0xffff);
    const LN_2_TAIL: f64 = (LN_2 - LN_2_HEAD) + 2.319_046_813_846_299_6e-17;
    // The power of two is built 2⁵¹² too large, so that it is a normal number even where the answer is not.
    const BIAS: u64 = 512;
    let rounded = x * LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023 + BIAS) << 52);
    factor * polynomial(&TAYLOR, x - twos * LN_2_HEAD - twos * LN_2_TAIL) * power * f64::from_bits((1023 - BIAS) << 52)
}

/// Horner's rule on the even and the odd terms side by side. `N` is even, and the constant term is first.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, coefficients[N - 2], coefficients[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = even * square + coefficients[2 * pair];
        odd = odd * square + coefficients[2 * pair + 1];
    }
    even + odd * x
}

/// The z with P(Z > z) = `tail`, for a tail strictly between 0 and 1. The coefficients are Wichura's (AS 241, 1988).
#[allow(clippy::excessive_precision, reason = "the digits are as published")]
pub fn upper_quantile(tail: f64) -> f64 {
    const CENTRE: [[f64; 8]; 2] = [
        [
            3.3871328727963666080,
            133.14166789178437745,
            1971.5909503065514427,
            13731.693765509461125,
            45921.953931549871457,
            67265.770927008700853,
            33430.575583588128105,
            2509.0809287301226727,
        ],
        [
            1.0,
            42.313330701600911252,
            687.18700749205790830,
            5394.1960214247511077,
            21213.794301586595867,
            39307.895800092710610,
            28729.085735721942674,
            5226.4952788528545610,
        ],
    ];
    const NEAR: [[f64; 8]; 2] = [
        [
            1.42343711074968357734,
            4.63033784615654529590,
            5.76949722146069140550,
            3.64784832476320460504,
            1.27045825245236838258,
            2.41780725177450611770e-1,
            2.27238449892691845833e-2,
            7.74545014278341407640e-4,
        ],
        [
            1.0,
            2.05319162663775882187,
            1.67638483018380384940,
            6.89767334985100004550e-1,
            1.48103976427480074590e-1,
            1.51986665636164571966e-2,
            5.47593808499534494600e-4,
            1.05075007164441684324e-9,
        ],
    ];
    const FAR: [[f64; 8]; 2] = [
        [
            6.65790464350110377720,
            5.46378491116411436990,
            1.78482653991729133580,
            2.96560571828504891230e-1,
            2.65321895265761230930e-2,
            1.24266094738807843860e-3,
            2.71155556874348757815e-5,
            2.01033439929228813265e-7,
        ],
        [
            1.0,
            5.99832206555887937690e-1,
            1.36929880922735805310e-1,
            1.48753612908506148525e-2,
            7.86869131145613259100e-4,
            1.84631831751005468180e-5,
            1.42151175831644588870e-7,
            2.04426310338993978564e-15,
        ],
    ];
    let ratio = |[top, bottom]: &[[f64; 8]; 2], x| polynomial(top, x) / polynomial(bottom, x);
    let offset = 0.5 - tail;
    if offset.abs() <= 0.425 {
        return offset * ratio(&CENTRE, 0.180625 - offset * offset);
    }
    let depth = (-libm::log(tail.min(1.0 - tail))).sqrt();
    (if depth <= 5.0 { ratio(&NEAR, depth - 1.6) } else { ratio(&FAR, depth - 5.0) }).copysign(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_matches_erfc() {
        for z in (-900..3700).map(|step| f64::from(step) / 100.0) {
            let expected = 0.5 * libm::erfc(z * std::f64::consts::FRAC_1_SQRT_2);
            assert!((upper_tail(z) / expected - 1.0).abs() < 1e-15 * (2.0 + z * z), "at {z}");
        }
        assert_eq!([f64::NEG_INFINITY, 0.0, 39.0, f64::INFINITY].map(upper_tail), [1.0, 0.5, 0.0, 0.0]);
        assert!(upper_tail(f64::NAN).is_nan());
    }

    #[test]
    fn the_quantile_inverts_the_tail() {
        for z in (-300..3700).map(|step| f64::from(step) / 100.0) {
            assert!((upper_quantile(upper_tail(z)) - z).abs() < 1e-13, "at {z}");
        }
    }
}
