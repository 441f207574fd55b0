//! The statistics behind flukecheck, with no Python in them.
//!
//! A [`data::matrix::Matrix`] of returns is scanned once into [`data::evidence::Evidence`], which every statistic reads
//! and [`gate`] joins into a verdict. Each module below uses only those that follow it in this order: gate,
//! statistics, bootstrap, data, maths, runtime.
//!
//! Results have the same bits at any thread count and vector width, because every kernel keeps three rules: a lane
//! holds one whole sum, taken in a fixed order; a multiply-add is fused at every level or at none; and no function
//! comes from the platform's maths library.

pub mod bootstrap;
pub mod data;
pub mod gate;
mod maths;
pub mod runtime;
pub mod statistics;
