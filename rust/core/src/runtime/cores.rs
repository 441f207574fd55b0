//! How many cores the calling thread may use.

use std::cell::Cell;

thread_local! {
    /// The cores that the thread was allowed when it last asked, and the answer.
    static KNOWN: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// Reading a container's quota takes a fifth of a small call, so it is read again only if the thread's cores change.
pub fn available() -> usize {
    let ask = || std::thread::available_parallelism().map_or(1, usize::from);
    let Some(allowed) = allowed_cores() else { return ask() };
    let cores = KNOWN.get().filter(|it| it.0 == allowed).map_or_else(ask, |it| it.1);
    KNOWN.set(Some((allowed, cores)));
    cores
}

#[cfg(target_os = "linux")]
fn allowed_cores() -> Option<usize> {
    rustix::thread::sched_getaffinity(None).ok().map(|cores| cores.count() as usize)
}

#[cfg(not(target_os = "linux"))]
fn allowed_cores() -> Option<usize> {
    None
}
