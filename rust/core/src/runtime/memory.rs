//! Allocations that may be very large.

use bytemuck::Zeroable;

use crate::runtime::error::{Code, Error, Result};

/// A vector of zeros, or a refusal where the process would otherwise abort.
pub fn zeroed<T: Zeroable>(length: usize, purpose: &str) -> Result<Vec<T>> {
    let mut values = bytemuck::allocation::try_zeroed_vec(length).map_err(|()| {
        let megabytes = length * size_of::<T>() / 1_000_000;
        Error::new(Code::OutOfMemory, format!("{purpose} needs {megabytes} MB more memory than this process can get."))
    })?;
    ask_for_huge_pages(&mut values);
    Ok(values)
}

/// As NumPy does. It spares most page faults, and most misses of the address cache.
#[allow(unsafe_code, unused_variables, reason = "the call is Linux's alone")]
fn ask_for_huge_pages<T>(values: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        use rustix::mm::{Advice, madvise};

        const HUGE_PAGE: usize = 2 << 20;
        let start = values.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let length = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within `values`, and this advice changes no contents.
            unsafe { madvise(start.add(skipped).cast(), length, Advice::LinuxHugepage) }.ok();
        }
    }
}
