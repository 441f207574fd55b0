//! A file for each statistic, with its result's class and its call.

pub mod cluster;
pub mod dsr;
pub mod estimates;
pub mod familywise;
pub mod haircut;
pub mod min_trl;
pub mod pbo;
pub mod search;
pub mod steering;
