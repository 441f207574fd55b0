//! Who wins a split, and how the winner ranks out of sample. Every metric goes through these rules.
//!
//! Each vector lane is one split. The candidates come by twice, in column order: first to find the winner, then to
//! rank it. So nothing is kept for a split and a candidate together.

use fearless_simd::prelude::*;

/// Scores closer than this share of their size are tied.
pub const TIE: f64 = 1e-12;

#[derive(Debug, Clone, Copy, Default)]
pub struct Outcome {
    pub in_sample: f64,
    pub out_of_sample: f64,
    /// The winner's position among the evaluated candidates.
    pub winner: u32,
    /// Twice the rank, since ties share the middle one.
    pub twice_rank: u32,
    /// The sign of the winner's out-of-sample return where its score tells it, and otherwise 0.
    pub sign_of_return: i8,
}

/// A score on one half, in a form that can be compared without a root or a division.
///
/// With `SHARPE` it is mean·|mean| and the centred sum of squares. Without, `top` is the sum and `bottom` is unused.
#[derive(Clone, Copy)]
pub struct Score<S: Simd, const SHARPE: bool> {
    pub top: S::f64s,
    pub bottom: S::f64s,
}

impl<S: Simd, const SHARPE: bool> Score<S, SHARPE> {
    #[inline(always)]
    fn value(self, rows: S::f64s) -> S::f64s {
        if SHARPE { (self.top.abs() * (rows - 1.0) / self.bottom).sqrt().copysign(self.top) } else { self.top / rows }
    }

    /// A value in the form that [`Self::above`] and [`Self::below`] take.
    #[inline(always)]
    fn bar(value: S::f64s, rows: S::f64s) -> S::f64s {
        if SHARPE { value * value.abs() / (rows - 1.0) } else { value * rows }
    }

    #[inline(always)]
    pub fn above(self, bar: S::f64s) -> S::mask64s {
        self.top.simd_gt(if SHARPE { bar * self.bottom } else { bar })
    }

    #[inline(always)]
    fn below(self, bar: S::f64s) -> S::mask64s {
        self.top.simd_lt(if SHARPE { bar * self.bottom } else { bar })
    }

    #[inline(always)]
    fn replace(&mut self, lanes: S::mask64s, other: Self) {
        self.top = lanes.select(other.top, self.top);
        if SHARPE {
            self.bottom = lanes.select(other.bottom, self.bottom);
        }
    }
}

#[inline(always)]
fn tie_margin<S: Simd>(value: S::f64s, size: S::f64s) -> S::f64s {
    value.abs().max(size) * TIE
}

/// The best candidate so far in sample. A later one takes over only if it is better by more than a tie.
#[derive(Clone, Copy)]
pub struct Leader<S: Simd, const SHARPE: bool> {
    pub bar: S::f64s,
    candidate: S::f64s,
    size: S::f64s,
    in_sample: S::f64s,
    out_of_sample: Score<S, SHARPE>,
}

impl<S: Simd, const SHARPE: bool> Leader<S, SHARPE> {
    #[inline(always)]
    pub fn nobody(simd: S) -> Self {
        let zero = S::f64s::splat(simd, 0.0);
        let out_of_sample = Score { top: zero, bottom: zero + 1.0 };
        Self { bar: zero - f64::INFINITY, candidate: zero, size: zero, in_sample: zero, out_of_sample }
    }

    /// `scores` are in and out of sample, and `size` is the scale of their rounding errors.
    #[inline(always)]
    pub fn challenge(&mut self, candidate: usize, size: S::f64s, scores: [Score<S, SHARPE>; 2], rows_in: S::f64s) {
        let (wins, value) = (scores[0].above(self.bar), scores[0].value(rows_in));
        self.bar = wins.select(Score::<S, SHARPE>::bar(value + tie_margin::<S>(value, size), rows_in), self.bar);
        self.candidate = wins.select(S::f64s::splat(size.token(), candidate as f64), self.candidate);
        self.size = wins.select(size, self.size);
        self.in_sample = wins.select(value, self.in_sample);
        self.out_of_sample.replace(wins, scores[1]);
    }

    #[inline(always)]
    pub fn start_ranking(&self, rows_out: S::f64s) -> Ranking<S, SHARPE> {
        let value = self.out_of_sample.value(rows_out);
        let margin = tie_margin::<S>(value, self.size);
        Ranking {
            low: Score::<S, SHARPE>::bar(value - margin, rows_out),
            high: Score::<S, SHARPE>::bar(value + margin, rows_out),
            wins: S::i64s::splat(value.token(), 0),
            losses: S::i64s::splat(value.token(), 0),
            // Hidden from the compiler, which would otherwise turn the masked additions back into longer code.
            one: S::i64s::splat(value.token(), std::hint::black_box(1)),
            value,
        }
    }
}

/// The winner's standing out of sample.
#[derive(Clone, Copy)]
pub struct Ranking<S: Simd, const SHARPE: bool> {
    low: S::f64s,
    high: S::f64s,
    wins: S::i64s,
    losses: S::i64s,
    one: S::i64s,
    value: S::f64s,
}

impl<S: Simd, const SHARPE: bool> Ranking<S, SHARPE> {
    #[inline(always)]
    pub fn compare(&mut self, rival: Score<S, SHARPE>) {
        let (lost, beaten) = (rival.above(self.high), rival.below(self.low));
        if S::f64s::LEN == 8 {
            // With mask registers, each of these is one instruction.
            self.wins = beaten.select(self.wins + self.one, self.wins);
            self.losses = lost.select(self.losses + self.one, self.losses);
        } else {
            // A true mask is −1.
            self.wins -= beaten.to_vector();
            self.losses -= lost.to_vector();
        }
    }

    #[inline(always)]
    pub fn outcome(&self, leader: &Leader<S, SHARPE>, lane: usize, candidates: usize) -> Outcome {
        Outcome {
            in_sample: leader.in_sample[lane],
            out_of_sample: self.value[lane],
            winner: leader.candidate[lane] as u32,
            twice_rank: (candidates as i64 + 1 + self.wins[lane] - self.losses[lane]) as u32,
            sign_of_return: i8::from(self.low[lane] > 0.0) - i8::from(self.high[lane] < 0.0),
        }
    }
}
