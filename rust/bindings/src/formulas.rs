//! The closed forms, on numbers and on arrays.

use flukecheck_core::statistics::formulas::{self, MAX_OPERANDS};
use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};

use crate::call::{or_raise, released};

/// `None` unless every operand is a plain number.
#[pyfunction]
pub fn formula_of_numbers(formula: &str, operands: &Bound<PyTuple>) -> PyResult<Option<f64>> {
    let mut numbers = [0.0; MAX_OPERANDS];
    for (number, operand) in numbers.iter_mut().zip(operands.iter_borrowed()) {
        let is_plain = operand.is_instance_of::<PyFloat>() || operand.is_exact_instance_of::<PyInt>();
        match is_plain.then(|| operand.extract()) {
            Some(Ok(value)) => *number = value,
            _ => return Ok(None),
        }
    }
    or_raise(formulas::evaluate_one(formula, &numbers)).map(Some)
}

/// Fills `answers`. Each operand holds one value, or one for each answer.
#[pyfunction]
pub fn formula_of_arrays(
    py: Python,
    formula: &str,
    operands: Vec<PyReadonlyArray1<f64>>,
    mut answers: PyReadwriteArray1<f64>,
) -> PyResult<()> {
    let operands = operands.iter().map(|operand| operand.as_slice()).collect::<Result<Vec<_>, _>>()?;
    let answers = answers.as_slice_mut()?;
    released(py, None, None, |runner| formulas::evaluate_many(formula, &operands, answers, runner))
}
