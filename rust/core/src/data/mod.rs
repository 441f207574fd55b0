//! The returns: how they are read, what one scan of them tells, their correlations and their digests.

pub(crate) mod correlation;
pub mod digest;
pub mod evidence;
pub mod matrix;
pub mod moments;
