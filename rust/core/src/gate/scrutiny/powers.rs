//! The polynomials in a benchmark that are orthonormal over its periods, and to a constant.

/// A cubic holds a logarithm, or any leverage, to well within rounding.
pub const DEGREE: usize = 3;
/// A power with less than this share of its sum of squares new adds nothing, as of a benchmark with two values.
const NOTHING_NEW: f64 = 1e-10;

pub struct Powers<'a> {
    pub benchmark: &'a [f64],
    centre: f64,
    scale: f64,
    /// Each polynomial's coefficients, from the constant up.
    coefficients: [[f64; DEGREE + 1]; DEGREE + 1],
}

impl<'a> Powers<'a> {
    /// By Gram–Schmidt on the sums of powers, so that the benchmark is read only twice.
    pub fn new(benchmark: &'a [f64]) -> Self {
        let (total, largest) = benchmark.iter().fold((0.0, 0.0), |(total, largest), &it| {
            (total + it, if it.abs() > largest { it.abs() } else { largest })
        });
        let (centre, scale) = (total / benchmark.len() as f64, 1.0 / largest);
        let mut sums = [0.0; 2 * DEGREE + 1];
        for value in benchmark {
            sums.iter_mut().fold(1.0, |power, sum| {
                *sum += power;
                power * ((value - centre) * scale)
            });
        }
        let product = |one: &[f64; DEGREE + 1], other: &[f64; DEGREE + 1]| -> f64 {
            (0..=DEGREE).flat_map(|a| (0..=DEGREE).map(move |b| one[a] * other[b] * sums[a + b])).sum()
        };
        let mut coefficients = [[0.0; DEGREE + 1]; DEGREE + 1];
        for degree in 0..=DEGREE {
            let mut next = std::array::from_fn(|power| f64::from(power == degree));
            for earlier in &coefficients[..degree] {
                let along = product(&next, earlier);
                next = std::array::from_fn(|power| next[power] - along * earlier[power]);
            }
            let squares = product(&next, &next);
            if squares > NOTHING_NEW * sums[2 * degree] {
                coefficients[degree] = next.map(|it| it / squares.sqrt());
            }
        }
        Self { benchmark, centre, scale, coefficients }
    }

    /// All but the constant, at one of the benchmark's values.
    #[inline(always)]
    pub fn at(&self, value: f64) -> [f64; DEGREE] {
        let (x, [_, first, second, third]) = ((value - self.centre) * self.scale, &self.coefficients);
        [
            first[0] + x * first[1],
            second[0] + x * (second[1] + x * second[2]),
            third[0] + x * (third[1] + x * (third[2] + x * third[3])),
        ]
    }
}
