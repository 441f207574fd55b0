//! Which vector instructions the kernels may use.

use fearless_simd::Level;

use crate::runtime::error::{Code, Error, Result};

/// The best level that this CPU has, held down by `FLUKECHECK_SIMD`.
pub fn level() -> Result<Level> {
    let best = Level::new();
    match std::env::var("FLUKECHECK_SIMD").unwrap_or_default().as_str() {
        "" | "avx512" => Ok(best),
        "avx2" => Ok(at_most_avx2(best)),
        "baseline" => Ok(Level::baseline()),
        other => Err(Error::new(
            Code::InvalidParameter,
            format!("FLUKECHECK_SIMD must be baseline, avx2 or avx512, not {other:?}."),
        )),
    }
}

fn at_most_avx2(best: Level) -> Level {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = best.as_avx2() {
        return Level::Avx2(avx2);
    }
    best
}

/// Hints that `values[at]` will soon be read. `at` may be past the end.
#[inline(always)]
#[allow(unsafe_code, unused_variables, reason = "the intrinsic is x86's alone")]
pub fn prefetch<T>(values: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it cannot fault on any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(at).cast());
    }
}
