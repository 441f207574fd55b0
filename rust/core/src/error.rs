//! Refusals: every way in which the core declines to give a number.

/// Why no answer was given.
#[derive(Debug, Clone, PartialEq)]
pub struct Error {
    /// A stable name for the kind of fault.
    pub code: &'static str,
    /// The cause and the remedy. `{candidate}` stands for the name of `column`, which the core does not know.
    pub message: String,
    pub column: Option<usize>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), column: None }
    }

    pub fn about(column: usize, code: &'static str, message: impl Into<String>) -> Self {
        Self { column: Some(column), ..Self::new(code, message) }
    }

    pub fn interrupted() -> Self {
        Self::new("interrupted", "The work was stopped.")
    }

    /// Whether this says something of the run and nothing of the evidence, so that no result may rest on it.
    pub fn is_accident(&self) -> bool {
        matches!(self.code, "interrupted" | "out_of_memory")
    }
}

/// Refuses unless the condition holds, so that a NaN in a comparison refuses too.
macro_rules! ensure {
    ($condition:expr, $code:literal, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::new($code, format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
