//! Which vector instructions the kernels may use.

use fearless_simd::Level;

use crate::error::{Error, Result};

/// The best level that this CPU has, held down by `FLUKECHECK_SIMD`.
pub fn level() -> Result<Level> {
    let best = Level::new();
    match std::env::var("FLUKECHECK_SIMD").unwrap_or_default().as_str() {
        "" | "avx512" => Ok(best),
        "avx2" => Ok(at_most_avx2(best)),
        "baseline" => Ok(Level::baseline()),
        other => Err(Error::new(
            "invalid_parameter",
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
