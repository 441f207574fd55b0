//! The normal equations of a regression on a few factors.

/// A factor with less of its variance its own is the others over again, but for the rounding in a file.
const MIN_OWN_SHARE: f64 = 1e-4;

/// A Cholesky factor of the factors' centred sums of products.
pub struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// From the lower triangle. The error is the first factor that is constant, or that the earlier ones explain.
    pub fn new(count: usize, product: impl Fn(usize, usize) -> f64) -> Result<Self, usize> {
        let mut lower = Self(Vec::with_capacity(count));
        for factor in 0..count {
            let mut row = lower.forward((0..factor).map(|earlier| product(factor, earlier)));
            let own = product(factor, factor) - row.iter().map(|it| it * it).sum::<f64>();
            let is_new = own > MIN_OWN_SHARE * product(factor, factor);
            row.push(is_new.then(|| own.sqrt()).ok_or(factor)?);
            lower.0.push(row);
        }
        Ok(lower)
    }

    fn forward(&self, right: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut found: Vec<f64> = Vec::with_capacity(self.0.len() + 1);
        for (row, value) in self.0.iter().zip(right) {
            let known: f64 = row.iter().zip(&found).map(|(one, other)| one * other).sum();
            found.push((value - known) / row[found.len()]);
        }
        found
    }

    pub fn solve(&self, right: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut found = self.forward(right);
        for at in (0..found.len()).rev() {
            let known: f64 = (at + 1..found.len()).map(|later| self.0[later][at] * found[later]).sum();
            found[at] = (found[at] - known) / self.0[at][at];
        }
        found
    }
}
