//! Closed forms, which know nothing of a panel.

pub mod hurdle;
pub mod normal;
pub mod psr;
pub mod serial;
pub mod standard_error;
pub mod student;
