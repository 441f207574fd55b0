//! The returns: how they are read, what one scan of them tells, and their digests.

pub mod digest;
pub mod evidence;
pub mod matrix;
pub mod moments;
