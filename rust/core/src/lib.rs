//! The statistics behind flukecheck, with no Python in them.
//!
//! A [`matrix::Matrix`] of returns is surveyed once into [`evidence::Evidence`], which every diagnostic reads and
//! [`gate`] joins into a verdict.
//!
//! Results have the same bits at any thread count and vector width, because every kernel keeps three rules: a lane
//! holds one whole sum, taken in a fixed order; a multiply-add is fused at every level or at none; and no function
//! comes from the platform's maths library.

pub mod cluster;
pub mod cscv;
pub mod digest;
pub mod dsr;
pub mod error;
pub mod estimates;
pub mod evidence;
pub mod familywise;
pub mod formulas;
pub mod gate;
pub mod haircut;
mod hurdle;
pub mod matrix;
mod memory;
pub mod min_trl;
pub mod moments;
mod normal;
pub mod parallel;
pub mod policy;
mod psr;
mod serial;
mod simd;
mod standard_error;
