//! A file for each statistic, with its result's class and its call.

pub mod cluster;
pub mod comparison;
pub mod confidence_set;
pub mod dsr;
pub mod estimates;
pub mod expected;
pub mod familywise;
pub mod haircut;
pub mod min_trl;
pub mod pbo;
pub mod search;
pub mod steering;
