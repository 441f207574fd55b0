//! The returns: how they are read, what is taken off them, what one scan tells, their correlations and their digests.

pub(crate) mod correlation;
mod design;
pub mod digest;
pub mod evidence;
pub mod exposures;
mod least_squares;
pub(crate) mod lives;
pub mod matrix;
pub mod moments;
pub(crate) mod product;
pub mod series;
