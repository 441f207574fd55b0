//! A module for each statistic.

pub mod cluster;
pub mod comparison;
pub mod confidence_set;
pub mod cscv;
pub mod dsr;
pub mod estimates;
pub mod familywise;
pub mod formulas;
mod hac;
pub mod haircut;
mod influence;
pub mod min_trl;
pub mod null_prices;
pub mod rerun;
pub mod shortlist;
pub mod steering;
