use flukecheck_core::statistics::steering;
use pyo3::prelude::*;

use crate::convert::result_class;

result_class! {
    Steering(found: steering::Steering)
    arrays {
        t_statistic: f64 = found.held.iter().map(|it| it.t_statistic).collect(),
        bar: f64 = found.held.iter().map(|it| it.bar).collect(),
    }
    values {
        following_from: Option<usize>,
        probing_from: Option<usize>,
        blends: Vec<usize>,
        held: Vec<usize> = found.held.iter().map(|it| it.column).collect(),
    }
}
