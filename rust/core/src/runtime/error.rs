//! Refusals: every way in which the core declines to give a number.

macro_rules! codes {
    ($($code:ident = $name:literal,)*) => {
        /// The kinds of fault that the core finds. Python's `ErrorCode` has each under the same name.
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Code {
            $($code,)*
        }

        impl Code {
            pub const NAMES: &[&str] = &[$($name,)*];
        }
    };
}

codes! {
    BadMetric = "bad_metric",
    CandidateLeftOut = "candidate_left_out",
    CarriedForward = "carried_forward",
    CashLike = "cash_like",
    CollinearFactors = "collinear_factors",
    FlatHalf = "flat_half",
    FollowsBenchmark = "follows_benchmark",
    ImpossibleKurtosis = "impossible_kurtosis",
    Interrupted = "interrupted",
    InvalidParameter = "invalid_parameter",
    LimitExceeded = "limit_exceeded",
    NotEquity = "not_equity",
    NotReturns = "not_returns",
    OneCluster = "one_cluster",
    OutOfMemory = "out_of_memory",
    OutOfRange = "out_of_range",
    RepeatedRows = "repeated_rows",
    TooDependent = "too_dependent",
    TooFewActivePeriods = "too_few_active_periods",
    TooFewCandidates = "too_few_candidates",
    TooFewResamples = "too_few_resamples",
    TooFewRows = "too_few_rows",
    TooManyFactors = "too_many_factors",
    UnequalLives = "unequal_lives",
    UnevenBlocks = "uneven_blocks",
    UnknownPolicyKey = "unknown_policy_key",
    ZeroStandardError = "zero_standard_error",
}

impl Code {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// Why no answer was given.
#[derive(Debug, Clone, PartialEq)]
pub struct Error {
    pub code: Code,
    /// The cause and the remedy. `{candidate}`, or `{name}` alone, stands for `column`, whose name the core does not know.
    pub message: String,
    pub column: Option<usize>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), column: None }
    }

    pub fn about(column: usize, code: Code, message: impl Into<String>) -> Self {
        Self { column: Some(column), ..Self::new(code, message) }
    }

    pub fn interrupted() -> Self {
        Self::new(Code::Interrupted, "The work was stopped.")
    }

    /// Whether this says something of the run and nothing of the evidence, so that no result may rest on it.
    pub fn is_transient(&self) -> bool {
        matches!(self.code, Code::Interrupted | Code::OutOfMemory)
    }
}

/// Refuses unless the condition holds, so that a NaN in a comparison refuses too.
macro_rules! ensure {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            use $crate::runtime::error::{Code, Error};
            return Err(Error::new(Code::$code, format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
