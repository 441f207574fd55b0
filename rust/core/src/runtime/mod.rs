//! What every kernel runs on: errors, threads, memory and the choice of vector instructions.

mod cores;
pub mod error;
pub(crate) mod memory;
pub mod parallel;
pub(crate) mod simd;
