use flukecheck_core::statistics::steering;
use pyo3::prelude::*;

use crate::convert::result_class;

result_class! {
    Steering(found: steering::Steering)
    arrays {
        held: i64 = found.held.iter().map(|it| it.column as i64).collect(),
        t_statistic: f64 = found.held.iter().map(|it| it.t_statistic).collect(),
        bar: f64 = found.held.iter().map(|it| it.bar).collect(),
        blends: i64 = found.blends.iter().map(|&column| column as i64).collect(),
    }
    values { following_from: Option<usize>, probing_from: Option<usize> }
}
