//! The core's results as Python objects with named, read-only fields, which `_core.pyi` declares.

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;

pub type Array<T> = Py<PyArray1<T>>;

pub fn read_only<T: Element>(py: Python, values: Vec<T>) -> Array<T> {
    let array = PyArray1::from_vec(py, values);
    array.readwrite().make_nonwriteable();
    array.unbind()
}

/// Declares a class with those fields of a core struct, and `new(py, found)`. Vectors become read-only arrays.
///
/// A field is taken from the one of the same name, unless `= expression` says otherwise.
macro_rules! result_class {
    (
        $class:ident($found:ident: $source:ty)
        arrays { $($array:ident: $element:ty $(= $elements:expr)?),* $(,)? }
        values { $($field:ident: $kind:ty $(= $value:expr)?),* $(,)? }
    ) => {
        #[pyclass(frozen, get_all, module = "flukecheck._core")]
        pub struct $class {
            $($array: $crate::convert::Array<$element>,)*
            $($field: $kind,)*
        }

        impl $class {
            #[allow(unused_variables, reason = "only arrays need Python")]
            pub fn new(py: Python, $found: $source) -> Self {
                Self {
                    $($field: result_class!(@either $($value,)? $found.$field),)*
                    $($array: $crate::convert::read_only(py, result_class!(@either $($elements,)? $found.$array)),)*
                }
            }
        }
    };
    (@either $first:expr $(, $otherwise:expr)?) => { $first };
}
pub(crate) use result_class;
